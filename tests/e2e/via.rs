//! `--via`. A script and a fault emulate a failing compiler and a SPIR-V driver on PoCL 3.1. The
//! real tools run on Intel's CPU runtime.

use crate::faults::{assert_all_passed, run_on_intel};
use crate::{
    AFFECTED_SUBCASE, BASELINES, UNAFFECTED_SUBCASE, create_faulty_sandbox, create_sandbox,
};
use clvet_faults::areas::via::LAST_SOURCE;
use clvet_selftest::Sandbox;

const OFFSET_SUBCASE: &str = "runtime::kernels::ranges::given_local_size@2d_offset";
const BARRIER_SUBCASE: &str = "workloads::transpose::from_source@33x31";
const MOCK_SPIRV_FLAGS: &str = "--via spirv --spirv-compiler ./cc --jobs 1 --working-directory .";

fn was_called(sandbox: &Sandbox, entry_point: &str) -> bool {
    let log = sandbox.read_log("out/results.jsonl");
    log[1..].iter().any(|record| record["observed"]["calls"].get(entry_point).is_some())
}

/// Adds a compiler that runs the shell code `prologue`, with its input in `$source`, and then writes an empty module.
fn add_mock_compiler(sandbox: Sandbox, prologue: &str) -> Sandbox {
    let words = [0x0723_0203u32, 0x1_0000, 0, 1, 0, 2 << 16 | 17, 6];
    sandbox.write_file("empty.spv", words.map(u32::to_ne_bytes).concat());
    let body = format!(
        "source=${{2#--source=}}\n{prologue}\ncp \"$source\" {LAST_SOURCE}\ncp empty.spv \"${{3#--output=}}\""
    );
    for (name, body) in [("cc", &*body), ("spirv-val", "")] {
        sandbox.write_file(name, format!("#!/bin/sh\n{body}\n"));
        clvet_core::os::set_executable(&sandbox.get_path(name)).unwrap();
    }
    sandbox
}

#[test]
fn a_bug_of_binaries_is_detected_only_via_binary() {
    create_sandbox().run(&format!("{OFFSET_SUBCASE} --via binary")).assert_exit_code(0);
    let sandbox = create_faulty_sandbox("binary_ignores_offset");
    sandbox.run(OFFSET_SUBCASE).assert_exit_code(0);
    sandbox
        .run(&format!("{OFFSET_SUBCASE} --via binary"))
        .assert_exit_code(1)
        .assert_output_contains("--via binary");
}

#[test]
#[cfg_attr(not(target_arch = "x86_64"), ignore = "Intel's CPU runtime requires x86-64")]
fn cases_pass_through_clang_and_llvm_spirv() {
    let sandbox = create_sandbox();
    let filters =
        format!("{OFFSET_SUBCASE} {BARRIER_SUBCASE} integer::clz@u32_x3 math::sqrt::f32@edges_x4");
    run_on_intel(&sandbox, &format!("{filters} --via spirv")).assert_exit_code(0);
    assert_all_passed(&sandbox);
    assert!(was_called(&sandbox, "clCreateProgramWithIL"));
}

#[test]
#[cfg_attr(not(target_arch = "x86_64"), ignore = "Intel's CPU runtime requires x86-64")]
fn a_bug_of_the_spirv_front_end_is_detected_only_via_spirv() {
    let sandbox = create_faulty_sandbox("control_barrier_dropped");
    run_on_intel(&sandbox, BARRIER_SUBCASE).assert_exit_code(0);
    assert_all_passed(&sandbox);
    run_on_intel(&sandbox, &format!("{BARRIER_SUBCASE} --via spirv")).assert_exit_code(1);
    assert!(!sandbox.read_file("out/results.jsonl").contains("panicked"));
}

#[test]
fn cases_about_source_programs_stay_source() {
    let sandbox = create_sandbox();
    let cases = "argument_info::plain@by_value kernels::queries::attributes@required \
                 programs::options::define";
    sandbox
        .run(&format!("{cases} --via binary --output out --baseline {BASELINES}"))
        .assert_exit_code(0);
    assert!(!was_called(&sandbox, "clCreateProgramWithBinary"));
    sandbox.run(&format!("{OFFSET_SUBCASE} --via binary --output out")).assert_exit_code(0);
    assert!(was_called(&sandbox, "clCreateProgramWithBinary"));
}

#[test]
fn runs_with_different_program_formats_are_not_merged() {
    let sandbox = create_sandbox();
    let run =
        |flags: &str| sandbox.run(&format!("{AFFECTED_SUBCASE} {UNAFFECTED_SUBCASE} {flags}"));
    run("--shard 1/2 --output out/1").assert_exit_code(0);
    run("--shard 2/2 --output out/2 --via binary")
        .assert_exit_code(0)
        .assert_output_contains("via: binary");
    assert!(sandbox.read_log("out/1/results.jsonl")[0].get("via").is_none());
    sandbox
        .run("report out")
        .assert_exit_code(3)
        .assert_output_contains("the program format (--via) differs");
    run("--shard 1/2 --output out/1 --resume --via binary")
        .assert_exit_code(3)
        .assert_output_contains("source against binary");
    run("--shard 2/2 --output out/2 --resume --via binary").assert_exit_code(0);
}

#[test]
fn a_program_format_records_only_its_differences_in_a_baseline_directory() {
    let sandbox = create_faulty_sandbox("binary_ignores_offset,write_drops_last_byte");
    let run = |flags: &str| {
        sandbox
            .run(&format!("--exact {AFFECTED_SUBCASE} {OFFSET_SUBCASE} --baseline base/ {flags}"))
    };
    run("--update-baseline").assert_exit_code(0);
    let source = sandbox.read_file("base/pocl-cpu-3.1.csv");
    run("--via binary").assert_exit_code(1).assert_output_contains("1 failed; 1 known failure");
    run("--via binary --update-baseline").assert_exit_code(0);
    let binary_baseline = sandbox.read_file("base/pocl-cpu-3.1.binary.csv");
    assert!(
        binary_baseline.contains(OFFSET_SUBCASE) && !binary_baseline.contains(AFFECTED_SUBCASE),
        "{binary_baseline}"
    );
    assert_eq!(sandbox.read_file("base/pocl-cpu-3.1.csv"), source);
    run("--via binary").assert_exit_code(0).assert_output_contains("2 known failures");
    run("").assert_exit_code(0);
}

#[test]
fn a_run_that_cannot_have_spirv_ends_before_any_case() {
    let assert_rejected = |sandbox: &Sandbox, flags: &str, reason: &str| {
        let run = sandbox
            .run(&format!("{AFFECTED_SUBCASE} {flags} --output out"))
            .assert_exit_code(3)
            .assert_output_contains(reason);
        assert!(!run.stdout.contains("running") && !sandbox.get_path("out/results.jsonl").exists());
    };
    assert_rejected(
        &create_sandbox().with_env("PATH", "/nowhere"),
        "--via spirv",
        "no working clang",
    );
    assert_rejected(&create_sandbox(), MOCK_SPIRV_FLAGS, "there is no such program");
    assert_rejected(&create_sandbox(), "--via binary --clang clang", "--clang needs --via spirv");
    let unvalidated =
        add_mock_compiler(create_faulty_sandbox("takes_spirv"), "").with_env("PATH", "/nowhere");
    std::fs::remove_file(unvalidated.get_path("spirv-val")).unwrap();
    assert_rejected(&unvalidated, MOCK_SPIRV_FLAGS, "spirv-val is not in PATH");
    assert_rejected(
        &add_mock_compiler(create_sandbox(), ""),
        MOCK_SPIRV_FLAGS,
        "the device takes no SPIR-V",
    );
    assert_rejected(
        &add_mock_compiler(create_faulty_sandbox("takes_spirv"), "exit 1"),
        MOCK_SPIRV_FLAGS,
        "fails on a trivial kernel",
    );
}

#[test]
fn a_compiler_failure_skips_only_the_affected_subcase_and_changes_no_baseline() {
    let rejection = "if grep -q short16 \"$source\"; then echo too wide; exit 1; fi";
    let sandbox = add_mock_compiler(create_faulty_sandbox("takes_spirv"), rejection);
    let (rejected, accepted) = ("builtins::integer::clz@i16_x16", "builtins::integer::clz@i16_x2");
    let baseline = format!("# clvet-baseline: 3\n\n{rejected},Fail\n");
    sandbox.write_file("base.csv", &baseline);
    let run = format!("--exact {rejected} {accepted} {MOCK_SPIRV_FLAGS} --baseline base.csv");
    sandbox
        .run(&format!("{run} --output out --show-output --save-spirv kept"))
        .assert_exit_code(0)
        .assert_output_contains("too wide")
        .assert_output_contains("skipped 1 of the subcases");
    let statuses = sandbox.read_statuses("out/results.csv");
    assert_eq!([&statuses[rejected], &statuses[accepted]], ["Skip", "Pass"]);
    assert!(was_called(&sandbox, "clCreateProgramWithIL"));
    assert_eq!(sandbox.get_path("kept").read_dir().unwrap().count(), 4);
    sandbox.run(&format!("{run} --update-baseline")).assert_exit_code(0);
    assert_eq!(sandbox.read_file("base.csv").trim_end(), baseline.trim_end());
}

#[test]
fn a_compiler_that_hangs_is_no_timeout_of_the_driver() {
    let hang = "grep -q trial \"$source\" || exec sleep 600";
    add_mock_compiler(create_faulty_sandbox("takes_spirv"), hang)
        .run(&format!("{OFFSET_SUBCASE} {MOCK_SPIRV_FLAGS} --timeout 8"))
        .assert_exit_code(3)
        .assert_output_contains("cc did not finish")
        .assert_output_contains("0 failed");
}

#[test]
fn devices_lists_the_missing_requirements_of_opencl_3_1() {
    let listing = create_sandbox()
        .run("devices --missing-for 3.1")
        .assert_exit_code(0)
        .assert_output_contains("SPIR-V 1.4")
        .stdout;
    let sandbox = create_faulty_sandbox("version_raised_too_early");
    sandbox.run("opencl_3_1::required --output out").assert_exit_code(1);
    let failures =
        sandbox.read_statuses("out/results.csv").into_values().filter(|status| status == "Fail");
    assert_eq!(listing.lines().filter(|line| line.starts_with("      ")).count(), failures.count());
    create_sandbox().run("devices --missing-for 4.0").assert_exit_code(3);
}
