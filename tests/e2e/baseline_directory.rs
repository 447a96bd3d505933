//! Which files of a baseline directory apply to a device, and which of them an update writes.

use crate::gate::{REQUIRES_LOCAL_MEMORY, WRONG_RESULT_FAULT, assert_gate_status};
use crate::{
    AFFECTED_SUBCASE, POCL_DEVICE, UNAFFECTED_SUBCASE, create_faulty_sandbox, create_sandbox,
};
use clvet_faults::VARIABLE;
use clvet_selftest::Sandbox;

fn list_baselines(sandbox: &Sandbox) -> Vec<String> {
    let entries = sandbox.get_path("known").read_dir().unwrap();
    let mut names: Vec<_> =
        entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn another_version_uses_the_nearest_baseline_with_its_flakes_and_skips() {
    let sandbox = create_faulty_sandbox(WRONG_RESULT_FAULT);
    sandbox
        .run(&format!(
            "--exact {AFFECTED_SUBCASE} {REQUIRES_LOCAL_MEMORY} --baseline known/ --update-baseline"
        ))
        .assert_exit_code(0);
    sandbox.write_file("known/pocl-cpu-1.0.csv", "");
    let sandbox = sandbox.with_env(VARIABLE, format!("{WRONG_RESULT_FAULT},other_version"));
    assert_gate_status(&sandbox, AFFECTED_SUBCASE, "--baseline known", "ExpectedFail", 0)
        .assert_output_contains("no baseline for version 99.9: using the nearest version, 3.1");
    let sandbox = sandbox.with_env(VARIABLE, "other_version");
    assert_gate_status(
        &sandbox,
        AFFECTED_SUBCASE,
        "--baseline known",
        "UnexpectedImprovement(Pass)",
        2,
    );
    sandbox.write_file("known/pocl-cpu-3.1.flakes", "memcpy");
    sandbox.write_file("known/pocl-cpu-3.1.skips", "transpose");
    let expect_patterns_apply = || {
        assert_gate_status(&sandbox, AFFECTED_SUBCASE, "--baseline known", "KnownFlake", 0);
        assert_gate_status(&sandbox, REQUIRES_LOCAL_MEMORY, "--baseline known", "Skip", 0);
    };
    expect_patterns_apply();

    let old_baseline = sandbox.read_file("known/pocl-cpu-3.1.csv");
    sandbox
        .run(&format!("{UNAFFECTED_SUBCASE} --baseline known --update-baseline"))
        .assert_exit_code(0)
        .assert_output_contains("99.9.csv");
    assert_eq!(sandbox.read_file("known/pocl-cpu-3.1.csv"), old_baseline);
    expect_patterns_apply();
}

#[test]
fn a_directory_with_nothing_for_the_driver_is_an_error() {
    let sandbox = create_sandbox();
    sandbox.write_file("known/mesa-cpu-3.1.csv", "");
    sandbox
        .run(&format!("{AFFECTED_SUBCASE} --baseline known"))
        .assert_exit_code(3)
        .assert_output_contains("expected known/pocl-cpu-3.1.csv");
    sandbox
        .run(&format!("{AFFECTED_SUBCASE} --baseline known --update-baseline"))
        .assert_exit_code(0);
    sandbox.run(&format!("{AFFECTED_SUBCASE} --baseline known")).assert_exit_code(0);
}

#[test]
fn another_back_end_shares_no_file() {
    let sandbox = create_sandbox();
    sandbox
        .run(&format!("{AFFECTED_SUBCASE} --baseline known/ --update-baseline"))
        .assert_exit_code(0);
    let sandbox = sandbox.with_env("POCL_DEVICES", "basic");
    sandbox.run(&format!("{AFFECTED_SUBCASE} --baseline known")).assert_exit_code(3);
    sandbox
        .run(&format!("{AFFECTED_SUBCASE} --baseline known --update-baseline"))
        .assert_exit_code(0);
    assert_eq!(list_baselines(&sandbox), ["pocl-basic-cpu-3.1.csv", "pocl-cpu-3.1.csv"]);
}

#[test]
fn the_file_of_a_model_adds_to_that_of_its_driver() {
    let (sandbox, second) =
        (create_faulty_sandbox(WRONG_RESULT_FAULT), "workloads::memcpy::write_buffer@len_33");
    sandbox
        .run(&format!(
            "--exact {AFFECTED_SUBCASE} --baseline known/ --update-baseline --output out"
        ))
        .assert_exit_code(0);
    let name =
        sandbox.read_log("out/results.jsonl")[0]["device"]["name"].as_str().unwrap().to_lowercase();
    let words = name.split(|c: char| !c.is_ascii_alphanumeric() && c != '.');
    let model = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    let model_file = format!("known/pocl-cpu-3.1-{model:.64}.csv");
    sandbox.write_file(&model_file, "");
    let run = format!("--exact {AFFECTED_SUBCASE} {second} --baseline known");
    sandbox.run(&run).assert_exit_code(1).assert_output_contains("1 failed; 1 known failure");
    sandbox.run(&format!("{run} --update-baseline")).assert_exit_code(0);
    assert!(
        sandbox.read_file(&model_file).contains(second)
            && !sandbox.read_file(&model_file).contains(AFFECTED_SUBCASE)
    );
    sandbox.run(&run).assert_exit_code(0).assert_output_contains("2 known failures");
}

#[test]
fn each_of_two_devices_keeps_its_own_entries() {
    let devices = format!("{0} {0}", *POCL_DEVICE);
    let sandbox =
        create_faulty_sandbox("second_device_skips_launch").with_env("POCL_DEVICES", devices);
    let run = |arguments: &str| sandbox.run(&format!("--exact {AFFECTED_SUBCASE} {arguments}"));
    let stdout = run("").assert_exit_code(1).stdout;
    assert!(
        stdout
            .trim_end()
            .lines()
            .next_back()
            .unwrap()
            .starts_with("test result: FAILED. 1 passed; 1 failed")
    );

    run("--baseline known.csv --update-baseline")
        .assert_exit_code(3)
        .assert_output_contains("cannot record all devices");
    assert!(!sandbox.get_path("known.csv").exists());
    for _ in 0..2 {
        run("--baseline known/ --update-baseline").assert_exit_code(0);
        run("--baseline known")
            .assert_exit_code(0)
            .assert_output_contains("test result: ok. 1 passed; 0 failed; 1 known");
        run("--baseline known --device 0.1")
            .assert_exit_code(0)
            .assert_output_contains("1 known failure");
        assert_eq!(list_baselines(&sandbox).len(), 2);
    }
}
