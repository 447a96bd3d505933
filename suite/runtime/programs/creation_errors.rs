//! Errors of the calls that create programs, configure them and query them.

use super::{ANSWER_SOURCE, ANSWER_SPIRV, FLAG_ID, NUMBER_ID};
use clvet_framework::negative::*;
use clvet_framework::prelude::*;
use clvet_framework::runtime::requirements::{built_in_kernels, no_il, spirv_1_0};
use clvet_framework::runtime::{
    DeviceListRows, assemble_module, create_failed_program, create_unbuilt_program,
    get_built_in_kernel_names, get_error_code,
};

rules! {
    /// `binary_status` gets `CL_INVALID_VALUE` for a binary that is NULL or has the length 0.
    BINARY_STATUS_OF_EMPTY: api("clCreateProgramWithBinary", V1_0).validation();
    /// clCreateProgramWithBuiltInKernels returns `CL_INVALID_VALUE` for a name that the device does
    /// not list, also if it lists none.
    BUILT_IN_KERNEL_UNLISTED: api("clCreateProgramWithBuiltInKernels", V1_2).validation();
    /// Without an intermediate language, clCreateProgramWithIL returns `CL_INVALID_OPERATION`, and
    /// clSetProgramSpecializationConstant returns that or `CL_INVALID_PROGRAM`.
    PROGRAM_IL_UNSUPPORTED: api("_intermediate_language_programs", V3_0).validation();
    /// clSetProgramReleaseCallback returns `CL_INVALID_PROGRAM` for a NULL `program` and
    /// `CL_INVALID_VALUE` for a NULL `pfn_notify`, or `CL_INVALID_OPERATION` for either.
    PROGRAM_RELEASE_CALLBACK_ERRORS: api("clSetProgramReleaseCallback", V2_2).validation();
}

fn with_source() -> NegativeTestTable<clCreateProgramWithSource> {
    NegativeTestTable::new(|s| {
        let strings = s.allocate_list(&[c"kernel void k".as_ptr(), c"(void) {}".as_ptr()]);
        Ok(clCreateProgramWithSource { context: s.context().raw(), count: 2, strings, ..default() })
    })
    .null_row("null_context", CL_INVALID_CONTEXT)
    .row("no_strings", "`count` is 0", CL_INVALID_VALUE, |c, _| c.count = 0)
    .row("null_list", "`strings` is NULL", CL_INVALID_VALUE, |c, _| c.strings = null_mut())
    .row("null_string", "`strings` holds NULL", CL_INVALID_VALUE, |c, s| {
        c.strings = s.allocate_list(&[c"".as_ptr(), null()])
    })
}
register_negative_tests!(with_source, spec: spec::api("clCreateProgramWithSource", V1_0));

/// A `binary_status` in which a rejected call must store `CL_INVALID_VALUE`.
fn allocate_checked_status(s: &CallFixture) -> *mut cl_int {
    let status = s.keep_alive(std::cell::Cell::new(1));
    let pointer = status.as_ptr();
    s.add_postcondition(move |t| {
        t.check_rule(BINARY_STATUS_OF_EMPTY, || {
            t.expect_code("binary_status", status.get(), &[CL_INVALID_VALUE])
        })
    });
    pointer
}

fn with_binary() -> NegativeTestTable<clCreateProgramWithBinary> {
    NegativeTestTable::new(|s| {
        let binary = s.keep_alive(s.build_program(ANSWER_SOURCE, "")?.get_binary()?);
        Ok(clCreateProgramWithBinary {
            context: s.context().raw(),
            num_devices: 1,
            device_list: s.allocate_list(&[s.device().raw()]),
            lengths: s.allocate_list(&[binary.len()]),
            binaries: s.allocate_list(&[binary.as_ptr()]),
            ..default()
        })
    })
    .null_row("null_context", CL_INVALID_CONTEXT)
    .add_device_list_rows()
    .row("null_lengths", "`lengths` is NULL", CL_INVALID_VALUE, |c, _| c.lengths = null())
    .row("null_binaries", "`binaries` is NULL", CL_INVALID_VALUE, |c, _| c.binaries = null_mut())
    .row("zero_length", "`lengths` holds 0", CL_INVALID_VALUE, |c, s| {
        c.lengths = s.allocate_list(&[0])
    })
    .row("null_binary", "`binaries` holds NULL", CL_INVALID_VALUE, |c, s| {
        c.binaries = s.allocate_list(&[null()])
    })
    .row(
        "status_of_zero_length",
        "`lengths` holds 0 and `binary_status` is given",
        CL_INVALID_VALUE,
        |c, s| {
            (c.lengths, c.binary_status) = (s.allocate_list(&[0]), allocate_checked_status(s));
        },
    )
    .row(
        "status_of_null_binary",
        "`binaries` holds NULL and `binary_status` is given",
        CL_INVALID_VALUE,
        |c, s| {
            (c.binaries, c.binary_status) =
                (s.allocate_list(&[null()]), allocate_checked_status(s));
        },
    )
}
register_negative_tests!(
    with_binary,
    spec: spec::api("clCreateProgramWithBinary", V1_0),
    requires: [requirement::compiler()],
);

fn with_built_in_kernels() -> NegativeTestTable<clCreateProgramWithBuiltInKernels> {
    fn allocate_names(s: &CallFixture, suffix: &str) -> Result<*const c_char, TestError> {
        Ok(s.allocate_list(
            format!("{}{suffix}\0", get_built_in_kernel_names(s.device())?[0]).as_bytes(),
        )
        .cast())
    }
    NegativeTestTable::new(|s| {
        Ok(clCreateProgramWithBuiltInKernels {
            context: s.context().raw(),
            num_devices: 1,
            device_list: s.allocate_list(&[s.device().raw()]),
            kernel_names: allocate_names(s, "")?,
            ..default()
        })
    })
    .null_row("null_context", CL_INVALID_CONTEXT)
    .add_device_list_rows()
    .row("null_names", "`kernel_names` is NULL", CL_INVALID_VALUE, |c, _| c.kernel_names = null())
    .try_row(
        "longer_name",
        "a name only starts with that of a built-in kernel",
        CL_INVALID_VALUE,
        |c, s| set(&mut c.kernel_names, allocate_names(s, "_clvet")?),
    )
    .try_row(
        "second_unknown",
        "the second name is not that of a built-in kernel",
        CL_INVALID_VALUE,
        |c, s| set(&mut c.kernel_names, allocate_names(s, ";clvet")?),
    )
}
register_negative_tests!(
    with_built_in_kernels,
    spec: spec::api("clCreateProgramWithBuiltInKernels", V1_2),
    requires: [built_in_kernels()],
);

fn unlisted_built_in_kernel(t: &mut Test) -> TestResult {
    let code =
        get_error_code(Program::create_with_built_in_kernels(t.context(), "clvet_no_such_kernel"))?;
    t.expect_code("clCreateProgramWithBuiltInKernels", code, &[CL_INVALID_VALUE])
}
register!(unlisted_built_in_kernel, rule: BUILT_IN_KERNEL_UNLISTED);

fn with_il() -> NegativeTestTable<clCreateProgramWithIL> {
    NegativeTestTable::new(|s| {
        let words = assemble_module(s.device(), ANSWER_SPIRV)?;
        let (il, length) = (s.allocate_list(&words).cast(), size_of_val(&*words));
        Ok(clCreateProgramWithIL { context: s.context().raw(), il, length, ..default() })
    })
    .null_row("null_context", CL_INVALID_CONTEXT)
    .row("null_module", "`il` is NULL", CL_INVALID_VALUE, |c, _| c.il = null())
    .row("zero_length", "`length` is 0", CL_INVALID_VALUE, |c, _| c.length = 0)
    .row("not_a_module", "`il` is not a well-formed module", CL_INVALID_VALUE, |c, s| {
        c.il = s.allocate_list(&vec![b'?'; c.length]).cast()
    })
}
register_negative_tests!(
    with_il,
    spec: spec::api("clCreateProgramWithIL", V2_1),
    requires: [spirv_1_0()],
);

fn specialisation_constant() -> NegativeTestTable<clSetProgramSpecializationConstant> {
    NegativeTestTable::new(|s| {
        let program = s
            .keep_alive(Program::create_with_spirv(
                s.context(),
                &assemble_module(s.device(), ANSWER_SPIRV)?,
            )?)
            .raw();
        let spec_value = s.allocate_list(&[1u64]).cast();
        Ok(clSetProgramSpecializationConstant {
            program,
            spec_id: NUMBER_ID,
            spec_size: 4,
            spec_value,
        })
    })
    .null_row("null_program", CL_INVALID_PROGRAM)
    .try_row("from_source", "`program` was created from source", CL_INVALID_PROGRAM, |c, s| {
        set(&mut c.program, create_unbuilt_program(s, ANSWER_SOURCE)?)
    })
    .row("unknown_id", "no constant has the ID `spec_id`", CL_INVALID_SPEC_ID, |c, _| {
        c.spec_id = NUMBER_ID + 1
    })
    .row(
        "too_small",
        "`spec_size` is less than the size of the constant",
        CL_INVALID_VALUE,
        |c, _| c.spec_size = 2,
    )
    .row(
        "too_large",
        "`spec_size` is more than the size of the constant",
        CL_INVALID_VALUE,
        |c, _| c.spec_size = 8,
    )
    .row("wide_flag", "`spec_size` is not 1 for a Boolean constant", CL_INVALID_VALUE, |c, _| {
        c.spec_id = FLAG_ID
    })
    .row("null_value", "`spec_value` is NULL", CL_INVALID_VALUE, |c, _| c.spec_value = null())
}
register_negative_tests!(
    specialisation_constant,
    spec: spec::api("clSetProgramSpecializationConstant", V2_2),
    requires: [requirement::version(2, 2), spirv_1_0(), requirement::compiler()],
);

fn il_unsupported(t: &mut Test) -> TestResult {
    let code = get_error_code(Program::create_with_spirv(
        t.context(),
        &assemble_module(t.device(), ANSWER_SPIRV)?,
    ))?;
    t.expect_code("clCreateProgramWithIL", code, &[CL_INVALID_OPERATION])?;
    let (program, value) =
        (Program::create_with_source(t.context(), ANSWER_SOURCE)?, [0u8].as_ptr().cast());
    // SAFETY: the program is live, and the value is one byte.
    let code =
        unsafe { clvet_cl::raw::clSetProgramSpecializationConstant(program.raw(), 1, 1, value) };
    t.expect_code(
        "clSetProgramSpecializationConstant",
        code,
        &[CL_INVALID_OPERATION, CL_INVALID_PROGRAM],
    )
}
register!(il_unsupported, rule: PROGRAM_IL_UNSUPPORTED, requires: [no_il()]);

/// No valid call is guaranteed to succeed: a driver may reject release callbacks whatever else is
/// wrong.
fn release_callback(t: &mut Test, has_program: bool) -> TestResult {
    extern "C" fn ignore_release(_: cl_program, _: *mut c_void) {}
    let program = Program::create_with_source(t.context(), ANSWER_SOURCE)?;
    let call = clSetProgramReleaseCallback { pfn_notify: Some(ignore_release), ..default() };
    let (call, code) = match has_program {
        true => (
            clSetProgramReleaseCallback { program: program.raw(), pfn_notify: None, ..call },
            CL_INVALID_VALUE,
        ),
        false if clvet_cl::loader::is_exported(call.entry()) => (call, CL_INVALID_PROGRAM),
        false => {
            return Err(TestError::unsupported(
                "a loader that exports clSetProgramReleaseCallback",
            ));
        }
    };
    // SAFETY: the program is null or live.
    let actual = unsafe { call.call() };
    t.expect_code(call.entry().name(), actual, &[code, CL_INVALID_OPERATION])
}
register!(
    release_callback,
    rule: PROGRAM_RELEASE_CALLBACK_ERRORS,
    requires: [requirement::version(2, 2)],
    subcases: named([("null_program", false), ("null_callback", true)]),
);

fn info() -> NegativeTestTable<clGetProgramInfo> {
    let query_unbuilt = |param_name| {
        move |c: &mut clGetProgramInfo, s: &CallFixture| {
            (c.program, c.param_name) = (create_unbuilt_program(s, ANSWER_SOURCE)?, param_name);
            Ok(())
        }
    };
    NegativeTestTable::new(|s| {
        let (program, param_name) =
            (s.build_program(ANSWER_SOURCE, "")?.raw(), CL_PROGRAM_NUM_KERNELS);
        Ok(clGetProgramInfo {
            program,
            param_name,
            param_value_size: 64,
            param_value: s.allocate_list(&[0u64; 8]).cast(),
            ..default()
        })
    })
    .query_rows(CL_INVALID_PROGRAM)
    .row(
        "short_list_of_binaries",
        "`param_value_size` is too small for the pointers of CL_PROGRAM_BINARIES",
        CL_INVALID_VALUE,
        |c, _| {
            (c.param_name, c.param_value_size) = (CL_PROGRAM_BINARIES, 1);
        },
    )
    .try_row(
        "unbuilt_num_kernels",
        "CL_PROGRAM_NUM_KERNELS is queried before a build",
        CL_INVALID_PROGRAM_EXECUTABLE,
        query_unbuilt(CL_PROGRAM_NUM_KERNELS),
    )
    .try_row(
        "unbuilt_kernel_names",
        "CL_PROGRAM_KERNEL_NAMES is queried before a build",
        CL_INVALID_PROGRAM_EXECUTABLE,
        query_unbuilt(CL_PROGRAM_KERNEL_NAMES),
    )
    .try_row(
        "failed_build",
        "CL_PROGRAM_NUM_KERNELS is queried after the only build failed",
        CL_INVALID_PROGRAM_EXECUTABLE,
        |c, s| set(&mut c.program, create_failed_program(s, ANSWER_SOURCE)?),
    )
}
register_negative_tests!(
    info,
    spec: spec::api("clGetProgramInfo", V1_0),
    requires: [requirement::compiler()],
);

fn build_info() -> NegativeTestTable<clGetProgramBuildInfo> {
    NegativeTestTable::new(|s| {
        let (program, device) = (create_unbuilt_program(s, ANSWER_SOURCE)?, s.device().raw());
        Ok(clGetProgramBuildInfo {
            program,
            device,
            param_name: CL_PROGRAM_BUILD_STATUS,
            ..default()
        })
    })
    .query_rows(CL_INVALID_PROGRAM)
    .row("null_device", "`device` is NULL", CL_INVALID_DEVICE, |c, _| c.device = null_mut())
}
register_negative_tests!(build_info, spec: spec::api("clGetProgramBuildInfo", V1_0));
