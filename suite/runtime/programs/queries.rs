//! The queries of a program, for each way to create one.

use super::{ANSWER_SOURCE, ANSWER_SPIRV};
use clvet_cl::format::{BinaryType, Bool, BuildStatus};
use clvet_framework::guard::{GUARD_BYTE_COUNT, check_guards};
use clvet_framework::platform::{InfoParam, param};
use clvet_framework::prelude::*;
use clvet_framework::runtime::requirements::{linker, spirv_1_0};
use clvet_framework::runtime::{assemble_module, compile_object, link_programs};

rules! {
    /// A program reports the context that it was created in, and the number and the list of its
    /// devices.
    PROGRAM_CONTEXT_AND_DEVICES: api("CL_PROGRAM_CONTEXT", V1_0).query();
    /// The build status, options, log and binary type can be queried, describe the last build,
    /// compilation or link, and are none or empty before the first.
    PROGRAM_BUILD_INFO: api("CL_PROGRAM_BUILD_STATUS", V1_0).query();
    /// `CL_PROGRAM_SOURCE` is the null-terminated source, or may be empty for a program from a
    /// binary or an intermediate language.
    PROGRAM_SOURCE: api("CL_PROGRAM_SOURCE", V1_0).query();
    /// `CL_PROGRAM_IL` is the module that a program was created from, and has the size 0 for a
    /// program from source or a binary.
    PROGRAM_IL: api("CL_PROGRAM_IL", V2_1).query();
    /// `CL_PROGRAM_BINARY_SIZES` is 0 until there is a binary and nonzero from then on, and
    /// `CL_PROGRAM_BINARIES` takes one pointer for each device and writes no more than that size to
    /// it.
    PROGRAM_BINARY_SIZE: api("CL_PROGRAM_BINARY_SIZES", V1_0).query();
    /// `CL_PROGRAM_NUM_KERNELS` counts the kernels of an executable and no other function, and
    /// `CL_PROGRAM_KERNEL_NAMES` lists them with semicolons between.
    PROGRAM_KERNEL_NAMES: api("CL_PROGRAM_NUM_KERNELS", V1_2).query();
    /// A program without program-scope variables reports `CL_FALSE` for the presence of
    /// constructors and of destructors.
    PROGRAM_NO_CONSTRUCTORS: api("CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT", V2_2).query();
    /// `CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE` is a `size_t` that covers the global variables
    /// of the program, and is 0 on a device that supports none.
    PROGRAM_GLOBAL_VARIABLE_SIZE: api("CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE", V2_0).query();
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Origin {
    Unbuilt,
    Built,
    Compiled,
    Library,
    Linked,
    Binary,
    Il,
}

fn list_origins() -> ParamSet<Origin> {
    use Origin::*;
    variants([Unbuilt, Built, Compiled, Library, Linked, Binary, Il]).with_requirements(|origin| {
        match origin {
            Unbuilt => vec![],
            Built | Binary => vec![requirement::compiler()],
            Compiled | Library | Linked => vec![linker()],
            Il => vec![spirv_1_0(), requirement::compiler()],
        }
    })
}

impl Origin {
    fn create_program(self, t: &Test) -> Result<Program, TestError> {
        Ok(match self {
            Self::Unbuilt => Program::create_with_source(t.context(), ANSWER_SOURCE)?,
            Self::Built => t.build_program(ANSWER_SOURCE, self.get_options())?,
            Self::Compiled => compile_object(t, ANSWER_SOURCE, self.get_options())?,
            Self::Library | Self::Linked => {
                link_programs(t, &[&compile_object(t, ANSWER_SOURCE, "")?], self.get_options())?
            }
            Self::Binary => Program::from_binary(
                t.context(),
                &t.build_program(ANSWER_SOURCE, "")?.get_binary()?,
                "",
            )?,
            Self::Il => {
                let program = Program::create_with_spirv(
                    t.context(),
                    &assemble_module(t.device(), ANSWER_SPIRV)?,
                )?;
                program.build("").map(|()| program)?
            }
        })
    }

    fn get_options(self) -> &'static str {
        match self {
            Self::Built | Self::Compiled => "-D VALUE",
            Self::Library => "-create-library",
            _ => "",
        }
    }

    fn get_binary_type(self) -> cl_program_binary_type {
        match self {
            Self::Unbuilt => CL_PROGRAM_BINARY_TYPE_NONE,
            Self::Compiled => CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
            Self::Library => CL_PROGRAM_BINARY_TYPE_LIBRARY,
            _ => CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
        }
    }
}

fn owners(t: &mut Test, origin: Origin) -> TestResult {
    let program = origin.create_program(t)?;
    t.expect_query_value(
        "CL_PROGRAM_CONTEXT",
        program.get_info(CL_PROGRAM_CONTEXT),
        t.context().raw() as usize,
    )?;
    t.expect_query_value("CL_PROGRAM_NUM_DEVICES", program.get_info(CL_PROGRAM_NUM_DEVICES), 1u32)?;
    t.expect_query_value(
        "CL_PROGRAM_DEVICES",
        program.get_info(CL_PROGRAM_DEVICES),
        t.device().raw() as usize,
    )
}
register!(owners, rule: PROGRAM_CONTEXT_AND_DEVICES, subcases: list_origins());

fn build_info(t: &mut Test, origin: Origin) -> TestResult {
    let program = origin.create_program(t)?;
    let status = if origin == Origin::Unbuilt { CL_BUILD_NONE } else { CL_BUILD_SUCCESS };
    let info = |param| program.get_build_info(param);
    t.expect_query_value(
        "CL_PROGRAM_BUILD_STATUS",
        info(CL_PROGRAM_BUILD_STATUS),
        BuildStatus(status),
    )?;
    t.expect_query_value(
        "CL_PROGRAM_BINARY_TYPE",
        info(CL_PROGRAM_BINARY_TYPE),
        BinaryType(origin.get_binary_type()),
    )?;
    let options = t.query_string("CL_PROGRAM_BUILD_OPTIONS", info(CL_PROGRAM_BUILD_OPTIONS))?;
    t.expect_value("CL_PROGRAM_BUILD_OPTIONS", options.trim(), origin.get_options())?;
    let log = t.query_string("CL_PROGRAM_BUILD_LOG", info(CL_PROGRAM_BUILD_LOG))?;
    t.expect(origin != Origin::Unbuilt || log.is_empty(), || {
        format!("CL_PROGRAM_BUILD_LOG before any build is {log:?}, expected \"\"")
    })
}
register!(build_info, rule: PROGRAM_BUILD_INFO, subcases: list_origins());

fn source(t: &mut Test, origin: Origin) -> TestResult {
    let program = origin.create_program(t)?;
    let bytes = t.query_info("CL_PROGRAM_SOURCE", program.get_info(CL_PROGRAM_SOURCE))?;
    let is_source = bytes.strip_suffix(&[0]) == Some(ANSWER_SOURCE.as_bytes());
    let may_be_empty = matches!(origin, Origin::Binary | Origin::Il);
    t.expect(is_source || may_be_empty && matches!(bytes[..], [] | [0]), || {
        format!(
            "CL_PROGRAM_SOURCE is {:?}, expected {ANSWER_SOURCE:?}",
            String::from_utf8_lossy(&bytes)
        )
    })
}
register!(
    source,
    rule: PROGRAM_SOURCE,
    subcases: list_origins().filter(|origin| !matches!(origin, Origin::Library | Origin::Linked)),
);

fn il(t: &mut Test, origin: Origin) -> TestResult {
    let program = origin.create_program(t)?;
    let expected =
        if origin == Origin::Il { assemble_module(t.device(), ANSWER_SPIRV)? } else { Vec::new() };
    let words = t.query_list::<u32>("CL_PROGRAM_IL", program.get_info(CL_PROGRAM_IL))?;
    t.expect_eq("CL_PROGRAM_IL", &words, &expected)
}
register!(
    il,
    rule: PROGRAM_IL,
    requires: [requirement::version(2, 1)],
    subcases: list_origins()
        .filter(|origin| matches!(origin, Origin::Built | Origin::Binary | Origin::Il)),
);

fn binary(t: &mut Test, origin: Origin) -> TestResult {
    let program = origin.create_program(t)?;
    let size: usize =
        t.query_value("CL_PROGRAM_BINARY_SIZES", program.get_info(CL_PROGRAM_BINARY_SIZES))?;
    t.expect_value("CL_PROGRAM_BINARY_SIZES > 0", size > 0, origin != Origin::Unbuilt)?;
    let (mut bytes, mut returned_size) =
        (vec![clvet_framework::POISON; size + GUARD_BYTE_COUNT], 0);
    let mut list = [bytes.as_mut_ptr()];
    let (list_size, value) = (size_of_val(&list), list.as_mut_ptr().cast());
    // SAFETY: the list holds one pointer, to more bytes than `CL_PROGRAM_BINARY_SIZES`.
    unsafe {
        clvet_cl::call!(clGetProgramInfo(
            program.raw(),
            CL_PROGRAM_BINARIES,
            list_size,
            value,
            &mut returned_size
        ))
    }?;
    t.expect_value("the size of CL_PROGRAM_BINARIES", returned_size, list_size)?;
    check_guards("the buffer for CL_PROGRAM_BINARIES", &bytes, Some(size..bytes.len()))
}
register!(binary, rule: PROGRAM_BINARY_SIZE, subcases: list_origins());

fn kernels(t: &mut Test, through_binary: bool) -> TestResult {
    let mut program = t.build_program(kernel_file!("runtime/programs/three_kernels.cl"), "")?;
    if through_binary {
        program = Program::from_binary(t.context(), &program.get_binary()?, "")?;
    }
    t.expect_query_value(
        "CL_PROGRAM_NUM_KERNELS",
        program.get_info(CL_PROGRAM_NUM_KERNELS),
        3usize,
    )?;
    let names =
        t.query_string("CL_PROGRAM_KERNEL_NAMES", program.get_info(CL_PROGRAM_KERNEL_NAMES))?;
    let mut names: Vec<_> = names.split(';').collect();
    names.sort();
    t.expect_value("the sorted CL_PROGRAM_KERNEL_NAMES", names, vec!["step_", "step_1", "step_10"])
}
register!(
    kernels,
    rule: PROGRAM_KERNEL_NAMES,
    requires: [requirement::compiler()],
    subcases: named([("built", false), ("binary", true)]),
);

fn no_initialisers(t: &mut Test, param: InfoParam) -> TestResult {
    t.expect_query_value(
        param.name,
        t.build_program(ANSWER_SOURCE, "")?.get_info(param.id),
        Bool(CL_FALSE),
    )
}
register!(
    no_initialisers,
    rule: PROGRAM_NO_CONSTRUCTORS,
    requires: [requirement::version(2, 2), requirement::compiler()],
    subcases: named([
        ("ctors", param!(CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT)),
        ("dtors", param!(CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT)),
    ]),
);

fn global_variable_size(t: &mut Test) -> TestResult {
    let has_global_variables =
        t.is_supported(requirement::c2_feature("__opencl_c_program_scope_global_variables"))?;
    let source = if has_global_variables {
        kernel_file!("runtime/programs/global_variable.cl")
    } else {
        ANSWER_SOURCE
    };
    let program = t.build_program(source, &t.device().format_newest_c_option())?;
    let InfoParam { name, id } = param!(CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE);
    let size: usize = t.query_value(name, program.get_build_info(id))?;
    if !has_global_variables {
        return t.expect_value(&format!("{name} of a device without global variables"), size, 0);
    }
    t.expect(size >= 1024, || format!("{name} is {size} for 256 ints, expected at least 1024"))
}
register!(
    global_variable_size,
    rule: PROGRAM_GLOBAL_VARIABLE_SIZE,
    requires: [requirement::version(2, 0), requirement::compiler()],
);
