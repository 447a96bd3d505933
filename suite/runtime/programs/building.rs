//! Building a program, building it again, and unloading the compiler in between.

use super::{ANSWER_SOURCE, BUILD_LOG_HAS_ERROR};
use clvet_framework::prelude::*;
use clvet_framework::runtime::{
    build_for_all_devices, expect_build_status, expect_stored_value, rebuild_program,
};

rules! {
    /// clBuildProgram with NULL for `device_list` and `options` builds a working executable for the
    /// device of the program.
    BUILD_NULL_ARGUMENTS: api("clBuildProgram", V1_0);
    /// `CL_PROGRAM_BUILD_OPTIONS` has no option after a build whose `options` was NULL.
    BUILD_NULL_OPTIONS_REPORTED: api("CL_PROGRAM_BUILD_OPTIONS", V1_0).query();
    /// Each build of a program succeeds or fails by its own options, whatever the earlier builds
    /// did, and new kernels run the code of the last one.
    BUILD_LAST_COUNTS: api("clBuildProgram", V1_0);
    /// The build status, options and log of a program are those of its last build alone.
    BUILD_INFO_OF_LAST: api("CL_PROGRAM_BUILD_STATUS", V1_0).query();
    /// Two programs of one source that are built with different options each run their own code.
    BUILD_PROGRAMS_INDEPENDENT: api("clBuildProgram", V1_0);
    /// Unloading the compiler succeeds, leaves built programs usable, and does not prevent later
    /// builds.
    BUILD_AFTER_UNLOAD: api("_unloading_the_opencl_compiler", V1_0);
}

fn null_list_and_options(t: &mut Test) -> TestResult {
    let program = Program::create_with_source(t.context(), ANSWER_SOURCE)?;

    build_for_all_devices(&program)?;
    t.check_rule(BUILD_NULL_OPTIONS_REPORTED, || {
        let options = program.get_build_info(CL_PROGRAM_BUILD_OPTIONS).read_string()?;
        t.expect_value("CL_PROGRAM_BUILD_OPTIONS", options.trim(), "")
    })?;
    expect_stored_value(t, &program, 7)
}
register!(
    null_list_and_options,
    rule: BUILD_NULL_ARGUMENTS,
    requires: [requirement::compiler()],
);

/// The options of a build, and the value that its kernel stores unless the build fails.
type Step = (&'static str, Option<i32>);
const PLAIN: Step = ("", Some(7));
const DEFINED: Step = ("-D VALUE", Some(1));
const BROKEN: Step = ("-D BROKEN", None);

fn last_build_counts(t: &mut Test, steps: &[Step]) -> TestResult {
    let program = Program::create_with_source(t.context(), ANSWER_SOURCE)?;
    (1..).zip(steps).try_for_each(|(build_number, &step)| {
        expect_build(t, &program, step)
            .map_err(|error| error.with_context(&format!("build {build_number}, {:?}", step.0)))
    })
}
register!(
    last_build_counts,
    rule: BUILD_LAST_COUNTS,
    requires: [requirement::compiler()],
    subcases: named::<&[Step]>([
        ("failure", &[BROKEN][..]),
        ("option_added", &[PLAIN, DEFINED]),
        ("option_removed", &[DEFINED, PLAIN]),
        ("success_after_failure", &[BROKEN, DEFINED]),
        ("failure_after_success", &[PLAIN, BROKEN, PLAIN]),
    ]),
);

fn expect_build(t: &Test, program: &Program, (options, expected): Step) -> TestResult {
    let (code, status) = match expected {
        Some(_) => (CL_SUCCESS, CL_BUILD_SUCCESS),
        None => (CL_BUILD_PROGRAM_FAILURE, CL_BUILD_ERROR),
    };
    t.expect_code("clBuildProgram", rebuild_program(program, options)?, &[code])?;
    t.check_rule(BUILD_INFO_OF_LAST, || {
        expect_build_status(t, program, status)?;
        let actual_options = program.get_build_info(CL_PROGRAM_BUILD_OPTIONS).read_string()?;
        t.expect_value("CL_PROGRAM_BUILD_OPTIONS", actual_options.trim(), options)
    })?;
    let log = program.get_build_log()?;
    let log_rule = if expected.is_none() { BUILD_LOG_HAS_ERROR } else { BUILD_INFO_OF_LAST };
    t.check_rule(log_rule, || {
        t.expect(log.contains("broken_on_purpose") == expected.is_none(), || {
            format!(
                "CL_PROGRAM_BUILD_LOG is {log:?}, expected the #error message only after a failed \
                 build"
            )
        })
    })?;
    expected.map_or(Ok(()), |expected| expect_stored_value(t, program, expected))
}

fn programs_are_independent(t: &mut Test) -> TestResult {
    let [first, second] =
        [PLAIN, DEFINED].map(|(options, _)| t.build_program(ANSWER_SOURCE, options));
    expect_stored_value(t, &first?, 7)?;
    expect_stored_value(t, &second?, 1)
}
register!(
    programs_are_independent,
    rule: BUILD_PROGRAMS_INDEPENDENT,
    requires: [requirement::compiler()],
);

#[derive(Clone, Copy, Debug)]
enum Unload {
    PlatformCompiler,
    Compiler,
}

fn unload(t: &mut Test, unload: Unload) -> TestResult {
    let (built, unbuilt) = (
        t.build_program(ANSWER_SOURCE, "")?,
        Program::create_with_source(t.context(), ANSWER_SOURCE)?,
    );
    match unload {
        Unload::PlatformCompiler => t.device().unload_compiler()?,
        // SAFETY: there are no arguments.
        Unload::Compiler => unsafe { clvet_cl::call!(clUnloadCompiler()) }?,
    }
    expect_stored_value(t, &built, 7)?;
    unbuilt.build("-D VALUE")?;
    expect_stored_value(t, &unbuilt, 1)
}
register!(
    unload,
    rule: BUILD_AFTER_UNLOAD,
    requires: [requirement::compiler()],
    isolated: true,
    subcases: variants([Unload::PlatformCompiler, Unload::Compiler]),
);
