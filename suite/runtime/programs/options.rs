//! The standard compiler options.

use super::ANSWER_SOURCE;
use clvet_framework::prelude::*;
use clvet_framework::runtime::{
    HeaderDirectory, expect_stored_value, get_error_code, label_options,
};

rules! {
    /// Each `-D name=definition` defines a macro as `#define` does, and `-D name` defines it as 1.
    OPTION_DEFINES_MACRO: api("preprocessor-options", V1_0);
    /// Each build searches the directory of `-I` for headers, and reads their current contents.
    OPTION_INCLUDE_DIRECTORY: api("preprocessor-options", V1_0);
    /// The directory of `-I` may be in double quotes, and then may have spaces in its name.
    OPTION_INCLUDE_QUOTED: api("preprocessor-options", V2_2).decides_validity();
    /// A build with standard compiler options of the device's OpenCL version gives a working
    /// executable.
    OPTION_STANDARD_ACCEPTED: api("compiler-options", V1_0);
    /// A build with `-cl-fp32-correctly-rounded-divide-sqrt` succeeds on a device that reports
    /// `CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT`.
    OPTION_CORRECT_ROUNDING_ACCEPTED: api("math-intrinsics-options", V1_2);
    /// A build with `-cl-fp32-correctly-rounded-divide-sqrt` fails on a device that does not report
    /// `CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT`.
    OPTION_CORRECT_ROUNDING_REJECTED: api("math-intrinsics-options", V1_2).validation();
    /// `-cl-std` accepts each version of OpenCL C from 1.1 on that the device reports.
    OPTION_C_VERSION_ACCEPTED: api("opencl-c-version", V1_1);
    /// A build fails if `-cl-std` names a version of OpenCL C that the device does not report.
    OPTION_C_VERSION_REJECTED: api("opencl-c-version", V1_1).validation();
    /// A build fails if `-cl-std` names a version that `CL_DEVICE_OPENCL_C_ALL_VERSIONS` lacks,
    /// although `CL_DEVICE_OPENCL_C_VERSION` is at least as high.
    OPTION_C_VERSION_UNLISTED: api("opencl-c-version", V3_0).validation().open(
        "For versions up to 2.0 a failure is required only if CL_DEVICE_OPENCL_C_VERSION is \
         lower too.",
    );
    /// `-w` and `-Werror` are accepted, and a build that succeeds with one of them has no warning
    /// in its log.
    OPTION_WARNINGS: api("_options_to_request_or_suppress_warnings", V1_0);
}

fn list_definitions() -> ParamSet<(String, i32)> {
    let chain = (0..300).map(|n| format!("-D STEP_{n}=STEP_{} ", n + 1)).collect::<String>();
    named([
        ("no_value", ("-D VALUE".into(), 1)),
        ("expression", ("-D SIX=6 -D VALUE=(SIX*-7)".into(), -42)),
        ("equals_signs", ("-D VALUE=(3==3)+4".into(), 5)),
        ("extra_spaces", ("   -D   VALUE=9    -D OTHER  ".into(), 9)),
        ("hundreds", (chain + "-D STEP_300=11 -D VALUE=STEP_0", 11)),
    ])
}

fn define(t: &mut Test, (options, value): (String, i32)) -> TestResult {
    expect_stored_value(t, &t.build_program(ANSWER_SOURCE, &options)?, value)
}
register!(
    define,
    rule: OPTION_DEFINES_MACRO,
    requires: [requirement::compiler()],
    cost: 1500,
    subcases: list_definitions(),
);

fn include_folder(t: &mut Test, prefix: &str) -> TestResult {
    let directory = HeaderDirectory::new(prefix, 21);
    expect_stored_value(
        t,
        &t.build_program(ANSWER_SOURCE, &format!("-D HEADER {}", directory.format_option()))?,
        21,
    )
}
register!(
    include_folder,
    rule: OPTION_INCLUDE_DIRECTORY,
    requires: [requirement::compiler()],
    subcases: named([("plain", "clvet"), ("quoted_with_space", "clvet with space")])
        .with_rule(&["quoted_with_space"], OPTION_INCLUDE_QUOTED),
);

/// A build reads a header again, although source and options are the same as before.
fn changed_header(t: &mut Test) -> TestResult {
    let directory = HeaderDirectory::new("clvet", 21);
    let options = format!("-D HEADER {}", directory.format_option());
    expect_stored_value(t, &Program::from_source(t.context(), ANSWER_SOURCE, &options)?, 21)?;
    directory.write_header(22);
    expect_stored_value(t, &Program::from_source(t.context(), ANSWER_SOURCE, &options)?, 22)
}
register!(changed_header, rule: OPTION_INCLUDE_DIRECTORY, requires: [requirement::compiler()]);

/// Options with the version that introduced them.
const STANDARD: [(&str, Version); 6] = [
    ("-cl-opt-disable", Version(1, 0)),
    ("-cl-fast-relaxed-math", Version(1, 0)),
    ("-cl-kernel-arg-info", Version(1, 2)),
    ("-cl-uniform-work-group-size", Version(2, 0)),
    ("-g", Version(2, 0)),
    ("-cl-no-subgroup-ifp", Version(2, 1)),
];

const OTHER_MATH: &str = "-cl-single-precision-constant -cl-denorms-are-zero -cl-mad-enable \
                          -cl-no-signed-zeros -cl-unsafe-math-optimizations -cl-finite-math-only";

fn standard(t: &mut Test, option: &str) -> TestResult {
    expect_stored_value(t, &t.build_program(ANSWER_SOURCE, option)?, 7)
}
register!(
    standard,
    rule: OPTION_STANDARD_ACCEPTED,
    requires: [requirement::compiler()],
    cost: 2000,
    subcases: label_options(&STANDARD).chain(named([("other_math_options", OTHER_MATH)])),
);

fn correctly_rounded(t: &mut Test) -> TestResult {
    const OPTION: &str = "-cl-fp32-correctly-rounded-divide-sqrt";
    let config =
        t.device().get_info(CL_DEVICE_SINGLE_FP_CONFIG).read_value::<cl_device_fp_config>()?;
    if config & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT != 0 {
        return expect_accepted(t, OPTION);
    }
    t.check_rule(OPTION_CORRECT_ROUNDING_REJECTED, || expect_rejected(t, OPTION))
}
register!(
    correctly_rounded,
    rule: OPTION_CORRECT_ROUNDING_ACCEPTED,
    requires: [requirement::compiler()],
);

fn language_version(t: &mut Test, version: Version) -> TestResult {
    let option = format!("-cl-std=CL{version}");
    if t.device().c_versions().contains(&version) {
        return expect_accepted(t, &option);
    }
    let reported = t.device().get_info(CL_DEVICE_OPENCL_C_VERSION).read_string()?;
    let is_implied =
        version <= Version(2, 0) && Version::parse(&reported, "OpenCL C ") >= Some(version);
    let rule = if is_implied { OPTION_C_VERSION_UNLISTED } else { OPTION_C_VERSION_REJECTED };
    t.check_rule(rule, || expect_rejected(t, &option))
}
register!(
    language_version,
    rule: OPTION_C_VERSION_ACCEPTED,
    requires: [requirement::compiler()],
    subcases: labelled(
        [Version(1, 1), Version(1, 2), Version(2, 0), Version(3, 0), Version(3, 1)],
        |Version(major, minor)| format!("cl{major}_{minor}"),
    ),
);

fn expect_accepted(t: &Test, option: &str) -> TestResult {
    let code = get_error_code(Program::from_source(t.context(), ANSWER_SOURCE, option))?;
    t.expect_code(&format!("clBuildProgram with {option}"), code, &[CL_SUCCESS])
}

fn expect_rejected(t: &Test, option: &str) -> TestResult {
    let code = get_error_code(Program::from_source(t.context(), ANSWER_SOURCE, option))?;
    let label = format!("clBuildProgram with {option}, which the device does not report,");
    t.expect_code(&label, code, &[CL_BUILD_PROGRAM_FAILURE, CL_INVALID_BUILD_OPTIONS])
}

fn warnings(t: &mut Test, option: &str) -> TestResult {
    let program = Program::create_with_source(t.context(), ANSWER_SOURCE)?;
    let code = get_error_code(program.build(&format!("-D SUSPECT {option}")))?;
    // A compiler may also reject `#warning` as unknown.
    t.expect_code("clBuildProgram", code, &[CL_SUCCESS, CL_BUILD_PROGRAM_FAILURE])?;
    let log = program.get_build_log()?;
    t.expect(code != CL_SUCCESS || !log.contains("suspect_on_purpose"), || {
        format!(
            "clBuildProgram with {option} succeeded with a warning in CL_PROGRAM_BUILD_LOG:\n{log}"
        )
    })
}
register!(
    warnings,
    rule: OPTION_WARNINGS,
    requires: [requirement::compiler()],
    subcases: named([("w", "-w"), ("werror", "-Werror")]),
);
