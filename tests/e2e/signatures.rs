//! A known failure of the shipped baseline masks no other failure.

use crate::{BASELINES, create_faulty_sandbox, create_sandbox};
use clvet_faults::VARIABLE;
use clvet_faults::areas::gate::ARGUMENT_VARIABLE;

const SINPI: &str = "builtins::math::sinpi::f32@edges_x1";
/// Changes only the results that are wrong already, which are zeros of the wrong sign.
const LARGER_SINPI_ERROR: &str = "#undef sinpi
#define sinpi(x) (_cl_sinpi(x) == 0 && signbit(_cl_sinpi(x)) != signbit(x) ? 42 : _cl_sinpi(x))";
const CONSTANT_SINCOS: &str = "#undef sincos\n#define sincos(x, p) (_cl_sincos(x, p) * 0 + 42)";
const CONSTANT_ABS_DIFF: &str = "#undef abs_diff\n#define abs_diff(x, y) 42u";
const BUILD_ERROR: &str = "#error the compiler is broken";
const COMPILER_CRASH: &str = "#pragma clang __debug crash";

/// The subcase, the fault, its argument, and a substring of the expected signature.
const WORSE_FAILURES: [[&str; 4]; 12] = [
    [SINPI, "prelude", LARGER_SINPI_ERROR, "[835/6048 wrong] [error 3.4e38]"],
    ["builtins::math::sincos::f32@private_accuracy_x4", "prelude", CONSTANT_SINCOS, "[65568/65568"],
    ["builtins::integer::abs_diff@i32_x1_folded", "prelude", CONSTANT_ABS_DIFF, "[6/6 wrong]"],
    ["builtins::convert::i64::f64@rtz_x1_folded", "prelude", BUILD_ERROR, "build-failure"],
    [
        "builtins::printf::text@several_f64",
        "prelude",
        "#undef printf\n#define printf(...) 0",
        "[19/19",
    ],
    ["language::barriers::untaken@in_uneven_loop_even", "reads_garbage", "", "/384 wrong]"],
    ["generated::kernel::seed_9@optimised", "reads_garbage", "", "wrong-result"],
    [
        "images::errors::create::create_image@image2d_width_zero",
        "other_error_code",
        "-5",
        "CL_OUT_OF_RESOURCES",
    ],
    [
        "images::kernel::query::image1d_buffer@read_only_color",
        "prelude",
        COMPILER_CRASH,
        "in clBuildProgram",
    ],
    [
        "runtime::kernels::object_errors::create@only_compiled",
        "other_error_code",
        "-30",
        "CL_INVALID_VALUE",
    ],
    [
        "runtime::programs::linking::standard_options@cl_finite_math_only",
        "other_error_code",
        "-17",
        "CL_LINK_PROGRAM_FAILURE",
    ],
    [
        "extensions::command_buffer::recording_errors::launch@null_kernel",
        "prelude",
        COMPILER_CRASH,
        "in clBuildProgram",
    ],
];

#[test]
fn each_known_failure_that_gets_worse_fails_the_gate_and_prints_both_signatures() {
    for [name, fault, argument, signature] in WORSE_FAILURES {
        let arguments = format!("--exact {name} --baseline {BASELINES}");
        create_sandbox()
            .run(&arguments)
            .assert_exit_code(0)
            .assert_output_contains("1 known failure;");
        let sandbox = create_faulty_sandbox(fault).with_env(ARGUMENT_VARIABLE, argument);
        let stdout = sandbox
            .run(&arguments)
            .assert_exit_code(1)
            .assert_output_contains("|   before: ")
            .stdout;
        let after = stdout.lines().find(|line| line.contains("|   after: "));
        assert!(after.is_some_and(|line| line.contains(signature)), "{stdout}");
    }
}

#[test]
fn diff_reports_a_failure_that_got_worse() {
    let sandbox = create_faulty_sandbox("").with_env(ARGUMENT_VARIABLE, LARGER_SINPI_ERROR);
    sandbox.run(&format!("--exact {SINPI} --output before")).assert_exit_code(1);
    let sandbox = sandbox.with_env(VARIABLE, "prelude");
    sandbox.run(&format!("--exact {SINPI} --output after")).assert_exit_code(1);
    sandbox
        .run("diff before after")
        .assert_exit_code(1)
        .assert_output_contains("1 worse")
        .assert_output_contains("[error 3.4e38]");
    sandbox.run("diff after before").assert_exit_code(2);
}

#[test]
fn other_wrong_values_of_the_same_extent_are_no_regression() {
    let arguments = format!("--exact {SINPI} --baseline known.csv");
    let sandbox = create_faulty_sandbox("prelude").with_env(ARGUMENT_VARIABLE, LARGER_SINPI_ERROR);
    sandbox.run(&format!("{arguments} --update-baseline")).assert_exit_code(0);
    sandbox
        .with_env(ARGUMENT_VARIABLE, LARGER_SINPI_ERROR.replace("42", "-7e9f"))
        .run(&arguments)
        .assert_exit_code(0);
}
