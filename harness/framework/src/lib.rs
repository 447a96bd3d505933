//! What a case is written with: registration, requirements, inputs and checks.
//!
//! `docs/writing-cases.md` walks through it. A case file starts with `use clvet_framework::prelude::*`.

pub mod arena;
mod batch;
mod call_log;
mod capture;
mod checks;
mod contexts;
mod declare;
mod execute;
pub mod extension;
pub mod failure_info;
pub mod fuse;
pub mod groups;
pub mod guard;
pub mod image;
pub mod kernel_test;
pub mod language;
pub mod memory;
pub mod negative;
pub mod ordering;
mod output;
mod param_set;
pub mod platform;
pub mod probe;
mod queries;
mod registry;
pub mod requirement;
mod rule_scope;
pub mod runtime;
pub mod source;
pub mod spec;
pub mod spirv;
mod target;
mod test;
mod test_error;

pub use batch::Subcase;
pub use call_log::{CallLog, wait_until};
pub use clvet_core::{Accuracy, Depth, POISON, Random};
pub use declare::Declare;
pub use execute::{ExecutionResult, Observer, Settings};
pub use output::Output;
pub use param_set::ParamSet;
pub use registry::{Case, Definition, FUSED, Registry};
pub use target::Target;
pub use test::Test;
pub use test_error::{Failure, TestError, TestResult};

#[doc(hidden)]
pub use {linkme, registry::ENTRIES};

/// Lengths that find mistakes at boundaries: 1, primes, and both sides of powers of two.
pub const BOUNDARY_LENGTHS: [usize; 14] =
    [1, 2, 3, 7, 31, 32, 33, 255, 256, 257, 1021, 4095, 4097, 65_537];

pub mod prelude {
    pub use crate::param_set::{labelled, named, numbered, scalars, variants, widths};
    pub use crate::requirement::{self, Requirement};
    pub use crate::spec::{Clause, Rule, V1_0, V1_1, V1_2, V2_0, V2_1, V2_2, V3_0, V3_1};
    pub use crate::{
        BOUNDARY_LENGTHS, Declare, Depth, Output, ParamSet, Random, Registry, Subcase,
    };
    pub use crate::{
        Failure, Test, TestError, TestResult, kernel_file, register, register_table, rules, spec,
    };
    pub use clvet_cl::sys::*;
    pub use clvet_cl::{
        Arg, Buffer, Context, Device, Event, Kernel, Local, Program, Queue, Range, Version,
    };
    pub use clvet_core::{AddressSpace, Scalar, Type, WIDTHS, format_value};
    pub use rand::seq::IndexedRandom as _;
    pub use rand::{Rng as _, RngExt as _};
}

/// The text of a file under the package's `kernels/`, embedded at build time.
#[macro_export]
macro_rules! kernel_file {
    ($path:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/kernels/", $path))
    };
}

/// Registers the function beside it as a case. The keys are the methods of [`Declare`].
///
/// ```
/// use clvet_framework::prelude::*;
///
/// rules! {
///     /// A buffer created with `CL_MEM_COPY_HOST_PTR` starts with the bytes at `host_ptr`.
///     BUFFER_COPY_HOST_PTR: api("CL_MEM_COPY_HOST_PTR", V1_0);
/// }
///
/// fn copies(t: &mut Test, len: usize) -> TestResult {
///     let data = t.generate_random::<u32>(len);
///     t.expect_eq("the buffer from `host_ptr`", &t.create_input_buffer(&data)?.read()?, &data)
/// }
/// register!(copies, rule: BUFFER_COPY_HOST_PTR, subcases: numbered("len", [1, 7]));
/// ```
#[macro_export]
macro_rules! register {
    ($function:ident, rule: $rule:expr $(, $key:ident: $value:expr)* $(,)?) => {
        $crate::register_table!(|registry| {
            $crate::Declare::new(module_path!(), stringify!($function), $rule)
                $(.$key($value))*
                .add(registry, $function)
        });
    };
}

/// Registers a `fn(&mut Registry)` that declares many cases, such as one for each row of a table.
#[macro_export]
macro_rules! register_table {
    ($declare:expr) => {
        const _: () = {
            #[$crate::linkme::distributed_slice($crate::ENTRIES)]
            #[linkme(crate = $crate::linkme)]
            static ENTRY: fn(&mut $crate::Registry) = $declare;
        };
    };
}
