//! Errors of building and compiling.

use super::{ANSWER_SOURCE, FOREIGN_PROGRAM};
use clvet_framework::negative::*;
use clvet_framework::prelude::*;
use clvet_framework::runtime::requirements::{built_in_kernels, linker};
use clvet_framework::runtime::{
    DeviceListRows, compile_object, create_program_with_kernel, create_unbuilt_program,
    get_built_in_kernel_names, get_error_code, link_programs,
};

rules! {
    /// clBuildProgram and clCompileProgram return `CL_COMPILER_NOT_AVAILABLE` for source on a
    /// device without a compiler.
    BUILD_WITHOUT_COMPILER: api("clBuildProgram", V1_0).validation();
}

const UNKNOWN_OPTION: *const c_char = c"-cl-no-such-option".as_ptr();

fn reload_binary(s: &CallFixture, program: &Program) -> Result<cl_program, TestError> {
    Ok(s.keep_alive(Program::create_with_binary(s.context(), &program.get_binary()?)?).raw())
}

fn create_built_in_program(s: &CallFixture) -> Result<cl_program, TestError> {
    let name = &get_built_in_kernel_names(s.device())?[0];
    Ok(s.keep_alive(Program::create_with_built_in_kernels(s.context(), name)?).raw())
}

fn build() -> NegativeTestTable<clBuildProgram> {
    NegativeTestTable::new(|s| {
        let device_list = s.allocate_list(&[s.device().raw()]);
        Ok(clBuildProgram {
            program: create_unbuilt_program(s, ANSWER_SOURCE)?,
            num_devices: 1,
            device_list,
            ..default()
        })
    })
    .null_row("null_program", CL_INVALID_PROGRAM)
    .add_device_list_rows()
    .row(
        "data_without_callback",
        "`user_data` is not NULL and `pfn_notify` is NULL",
        CL_INVALID_VALUE,
        |c, s| c.user_data = s.allocate_host(1),
    )
    .row("unknown_option", "`options` has an unknown option", CL_INVALID_BUILD_OPTIONS, |c, _| {
        c.options = UNKNOWN_OPTION
    })
    .row(
        "unknown_language",
        "`-cl-std` names no version of OpenCL C",
        [CL_INVALID_BUILD_OPTIONS, CL_BUILD_PROGRAM_FAILURE],
        |c, _| {
            c.options = c"-cl-std=CL9.9".as_ptr();
        },
    )
    .try_row("kernel_attached", "`program` has a kernel object", CL_INVALID_OPERATION, |c, s| {
        set(&mut c.program, create_program_with_kernel(s, ANSWER_SOURCE, 7)?)
    })
    .try_row("linked_program", "clLinkProgram created `program`", CL_INVALID_OPERATION, |c, s| {
        set(
            &mut c.program,
            s.keep_alive(link_programs(s, &[&compile_object(s, ANSWER_SOURCE, "")?], "")?).raw(),
        )
    })
    .with_requirements(linker())
    .try_row(
        "built_in_kernels",
        "`program` consists of built-in kernels",
        CL_INVALID_OPERATION,
        |c, s| set(&mut c.program, create_built_in_program(s)?),
    )
    .with_requirements(built_in_kernels())
}
register_negative_tests!(
    build,
    spec: spec::api("clBuildProgram", V1_0),
    requires: [requirement::compiler()],
    cost: 1000,
);

fn compile() -> NegativeTestTable<clCompileProgram> {
    fn create_header_list(
        s: &CallFixture,
        context: &Context,
    ) -> Result<*const cl_program, TestError> {
        Ok(s.allocate_list(&[s
            .keep_alive(Program::create_with_source(context, "#define VALUE 21\n")?)
            .raw()]))
    }
    NegativeTestTable::new(|s| {
        let device_list = s.allocate_list(&[s.device().raw()]);
        Ok(clCompileProgram {
            program: create_unbuilt_program(s, ANSWER_SOURCE)?,
            num_devices: 1,
            device_list,
            ..default()
        })
    })
    .null_row("null_program", CL_INVALID_PROGRAM)
    .add_device_list_rows()
    .row(
        "data_without_callback",
        "`user_data` is not NULL and `pfn_notify` is NULL",
        CL_INVALID_VALUE,
        |c, s| c.user_data = s.allocate_host(1),
    )
    .row(
        "unknown_option",
        "`options` has an unknown option",
        CL_INVALID_COMPILER_OPTIONS,
        |c, _| c.options = UNKNOWN_OPTION,
    )
    .try_row("kernel_attached", "`program` has a kernel object", CL_INVALID_OPERATION, |c, s| {
        set(&mut c.program, create_program_with_kernel(s, ANSWER_SOURCE, 7)?)
    })
    .try_row(
        "from_binary",
        "`program` was created from the binary of an executable",
        CL_INVALID_OPERATION,
        |c, s| set(&mut c.program, reload_binary(s, &s.build_program(ANSWER_SOURCE, "")?)?),
    )
    .try_row(
        "uncounted_headers",
        "`input_headers` is not NULL and its count is 0",
        CL_INVALID_VALUE,
        |c, s| set(&mut c.input_headers, create_header_list(s, s.context())?),
    )
    .row(
        "uncounted_names",
        "`header_include_names` is not NULL and its count is 0",
        CL_INVALID_VALUE,
        |c, s| c.header_include_names = s.allocate_list(&[c"value.h".as_ptr()]),
    )
    .with_valid_call(|s| {
        Ok(clCompileProgram {
            program: create_unbuilt_program(s, ANSWER_SOURCE)?,
            num_input_headers: 1,
            input_headers: create_header_list(s, s.context())?,
            header_include_names: s.allocate_list(&[c"value.h".as_ptr()]),
            ..default()
        })
    })
    .row(
        "null_headers",
        "`input_headers` is NULL and its count is not 0",
        CL_INVALID_VALUE,
        |c, _| c.input_headers = null(),
    )
    .row(
        "null_names",
        "`header_include_names` is NULL and its count is not 0",
        CL_INVALID_VALUE,
        |c, _| c.header_include_names = null_mut(),
    )
    .try_row(
        "header_of_other_context",
        "a header is of another context than `program`",
        FOREIGN_PROGRAM,
        |c, s| set(&mut c.input_headers, create_header_list(s, s.get_foreign_queue()?.context())?),
    )
    .since(V3_1)
}
register_negative_tests!(
    compile,
    spec: spec::api("clCompileProgram", V1_2),
    requires: [requirement::compiler()],
    cost: 1000,
);

fn no_compiler(t: &mut Test) -> TestResult {
    let program = Program::create_with_source(t.context(), ANSWER_SOURCE)?;
    t.expect_code(
        "clBuildProgram",
        get_error_code(program.build(""))?,
        &[CL_COMPILER_NOT_AVAILABLE],
    )?;
    let code = get_error_code(program.compile("", &[]))?;
    t.expect_code("clCompileProgram", code, &[CL_COMPILER_NOT_AVAILABLE])
}
register!(
    no_compiler,
    rule: BUILD_WITHOUT_COMPILER,
    requires: [Requirement::new("a device without a compiler", |device| {
        Ok(device.get_info(CL_DEVICE_COMPILER_AVAILABLE).read_value::<cl_bool>()? == CL_FALSE)
    })],
);
