//! Program objects: creating, building, compiling, linking and querying them.

mod binaries;
mod build_errors;
mod building;
mod built_in;
mod callbacks;
mod creation_errors;
mod il;
mod link_errors;
mod linking;

mod options;
mod queries;
mod source;
mod two_devices;

use clvet_framework::prelude::*;

rules! {
    /// After a build or a compilation has failed at an `#error`, `CL_PROGRAM_BUILD_LOG` has the
    /// text of that directive.
    BUILD_LOG_HAS_ERROR: api("CL_PROGRAM_BUILD_LOG", V1_0).query().open(
        "C99 requires a diagnostic with that text, but OpenCL does not say what the build log \
         contains.",
    );
}

/// Its kernel `answer` stores the macro `VALUE`, which is 7 unless it is defined.
pub const ANSWER_SOURCE: &str = kernel_file!("runtime/programs/answer.cl");

/// Its kernel `answer` stores `NUMBER + BYTE + (FLAG ? 1000 : 0)`. These are specialisation
/// constants, whose defaults are 7, 0 and false.
const ANSWER_SPIRV: &str = kernel_file!("runtime/programs/answer.spirv");
const NUMBER_ID: cl_uint = 10;
const FLAG_ID: cl_uint = 20;
const BYTE_ID: cl_uint = 30;

/// Earlier specifications have no separate error code for a program of another context.
const FOREIGN_PROGRAM: [cl_int; 2] = [CL_INVALID_CONTEXT, CL_INVALID_PROGRAM];

// These cases choose for themselves how each program is created.
register_table!(|registry| registry.keep_as_source(module_path!()));
