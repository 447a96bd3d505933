//! Each change of status against a baseline, and the exit code that it gives.

use crate::{AFFECTED_SUBCASE, UNAFFECTED_SUBCASE, create_faulty_sandbox, create_sandbox};
use clvet_selftest::{ProcessOutput, Sandbox};

pub const WRONG_RESULT_FAULT: &str = "write_drops_last_byte";
/// A subcase that the `local_memory_lost` fault makes a skip.
pub const REQUIRES_LOCAL_MEMORY: &str = "workloads::transpose::from_source@1x1";

#[track_caller]
pub fn assert_gate_status(
    sandbox: &Sandbox,
    name: &str,
    arguments: &str,
    status: &str,
    code: i32,
) -> ProcessOutput {
    let run = sandbox
        .run(&format!("--exact {name} {UNAFFECTED_SUBCASE} --output out {arguments}"))
        .assert_exit_code(code);
    assert_eq!(sandbox.read_statuses("out/results.csv")[name], status);
    let failures: Vec<_> = sandbox.read_statuses("out/failures.csv").into_keys().collect();
    assert_eq!(failures, [name][..usize::from(code != 0)]);
    run
}

#[test]
fn each_change_of_status() {
    for (fault, name, expected, status, code) in [
        ("", AFFECTED_SUBCASE, "Pass", "Pass", 0),
        (WRONG_RESULT_FAULT, AFFECTED_SUBCASE, "Pass", "Fail", 1),
        (WRONG_RESULT_FAULT, AFFECTED_SUBCASE, "Fail", "ExpectedFail", 0),
        (WRONG_RESULT_FAULT, AFFECTED_SUBCASE, "Crash", "UnexpectedImprovement(Fail)", 2),
        (WRONG_RESULT_FAULT, AFFECTED_SUBCASE, "Timeout", "UnexpectedImprovement(Fail)", 2),
        ("", AFFECTED_SUBCASE, "Fail", "UnexpectedImprovement(Pass)", 2),
        ("", AFFECTED_SUBCASE, "Crash", "UnexpectedImprovement(Pass)", 2),
        ("crash", AFFECTED_SUBCASE, "Fail", "Crash", 1),
        ("crash", AFFECTED_SUBCASE, "Crash", "ExpectedFail", 0),
        ("hang", AFFECTED_SUBCASE, "Timeout", "ExpectedFail", 0),
        ("hang", AFFECTED_SUBCASE, "Crash", "Timeout", 1),
        ("local_memory_lost", REQUIRES_LOCAL_MEMORY, "Fail", "UnexpectedImprovement(Skip)", 2),
        ("local_memory_lost", REQUIRES_LOCAL_MEMORY, "Skip", "Skip", 0),
    ] {
        let sandbox = create_faulty_sandbox(fault);
        sandbox.write_file(
            "known.csv",
            format!("\u{feff}# why\r\n {name} , {}", expected.to_lowercase()),
        );
        assert_gate_status(&sandbox, name, "--baseline known.csv --timeout 4", status, code);
    }
}

#[test]
fn an_intermittent_failure_fails_the_gate_unless_it_is_listed() {
    let sandbox = create_faulty_sandbox("crash_once");
    let reset_fault = || std::fs::remove_file(sandbox.get_path("marker")).unwrap();
    assert_gate_status(&sandbox, AFFECTED_SUBCASE, "", "Flake", 1)
        .assert_output_contains("Crash at first, then Pass");
    reset_fault();
    assert_gate_status(
        &sandbox,
        AFFECTED_SUBCASE,
        "--baseline known.csv --update-baseline",
        "Flake",
        1,
    );
    assert!(!sandbox.read_file("known.csv").contains(AFFECTED_SUBCASE));
    sandbox.write_file("flakes", "memcpy::.*@len_7\n");
    sandbox.run("report out --flakes flakes").assert_exit_code(0);
    reset_fault();
    assert_gate_status(&sandbox, AFFECTED_SUBCASE, "--flakes flakes", "KnownFlake", 0);
}

#[test]
fn a_listed_flake_that_fails_in_every_attempt_is_excused_only_by_its_signature() {
    let sandbox = create_faulty_sandbox(WRONG_RESULT_FAULT);
    sandbox.write_file("list", "memcpy");
    assert_gate_status(&sandbox, AFFECTED_SUBCASE, "--flakes list", "Fail", 1);
    sandbox.run("report out --flakes list").assert_exit_code(1);
    assert_gate_status(&sandbox, AFFECTED_SUBCASE, "--skips list", "Skip", 0);
    let gated = "--flakes list --baseline known.csv";
    sandbox
        .run(&format!("--exact {AFFECTED_SUBCASE} {gated} --update-baseline"))
        .assert_exit_code(0);
    assert_gate_status(&sandbox, AFFECTED_SUBCASE, gated, "ExpectedFail", 0);
    let sandbox = sandbox.with_env(clvet_faults::VARIABLE, "");
    assert_gate_status(&sandbox, AFFECTED_SUBCASE, gated, "KnownFlake", 0);
    assert_gate_status(
        &sandbox.with_env(clvet_faults::VARIABLE, "crash"),
        AFFECTED_SUBCASE,
        gated,
        "Crash",
        1,
    );
}

#[test]
fn a_pattern_that_matches_everything_is_refused_and_one_that_matches_nothing_is_reported() {
    let sandbox = create_sandbox();
    sandbox.write_file("list", "memcpy\nmemcopy\n");
    assert_gate_status(&sandbox, AFFECTED_SUBCASE, "--flakes list", "Pass", 0)
        .assert_output_contains("match no subcase:\n    list:2: \"memcopy\"");
    sandbox.write_file("list", "memcpy|\n");
    sandbox
        .run(&format!("{AFFECTED_SUBCASE} --flakes list"))
        .assert_exit_code(3)
        .assert_output_contains("list:1: \"memcpy|\" matches the name of every");
}

#[test]
fn a_lost_feature_is_a_regression_until_it_is_recorded() {
    let sandbox = create_faulty_sandbox("");
    assert_gate_status(
        &sandbox,
        REQUIRES_LOCAL_MEMORY,
        "--baseline known.csv --update-baseline",
        "Pass",
        0,
    );
    let sandbox = sandbox.with_env(clvet_faults::VARIABLE, "local_memory_lost");
    assert_gate_status(&sandbox, REQUIRES_LOCAL_MEMORY, "--baseline known.csv", "Fail", 1)
        .assert_output_contains("lost a feature");
    sandbox.run("report out --baseline known.csv --update-baseline").assert_exit_code(0);
    assert_gate_status(&sandbox, REQUIRES_LOCAL_MEMORY, "--baseline known.csv", "Skip", 0);
    // The update was filtered, so it excuses no other subcase with that requirement.
    assert_gate_status(
        &sandbox,
        "workloads::transpose::from_binary@1x1",
        "--baseline known.csv",
        "Fail",
        1,
    );
    assert_gate_status(
        &sandbox,
        REQUIRES_LOCAL_MEMORY,
        "--baseline new.csv --update-baseline",
        "Skip",
        0,
    );
    assert!(sandbox.read_file("new.csv").contains("# unmet: local memory of 4224 bytes"));
}

#[test]
fn a_filtered_update_leaves_a_baseline_of_deqp_runner_indifferent_to_skips() {
    let sandbox = create_faulty_sandbox("local_memory_lost");
    sandbox.write_file("known.csv", "runtime::platform::version,Fail\n");
    assert_gate_status(
        &sandbox,
        AFFECTED_SUBCASE,
        "--baseline known.csv --update-baseline",
        "Pass",
        0,
    );
    assert_gate_status(&sandbox, REQUIRES_LOCAL_MEMORY, "--baseline known.csv", "Skip", 0);
}

#[test]
fn an_update_that_was_cut_short_has_no_verdict() {
    let arguments =
        "workloads::memcpy workloads::vec_io --jobs 1 --baseline known.csv --update-baseline";
    create_faulty_sandbox("crash")
        .run(&format!("{arguments} copy_buffer_row --fail-fast"))
        .assert_exit_code(3)
        .assert_output_contains("INCOMPLETE");
}

#[test]
fn a_deeper_run_records_only_its_differences_in_a_directory() {
    let (wrong, full) =
        (create_faulty_sandbox(WRONG_RESULT_FAULT), "--baseline known --depth full");
    wrong
        .run(&format!("--exact {AFFECTED_SUBCASE} --baseline known/ --update-baseline"))
        .assert_exit_code(0);
    let quick = wrong.read_file("known/pocl-cpu-3.1.csv");
    assert_gate_status(&wrong, AFFECTED_SUBCASE, full, "ExpectedFail", 0);
    let sandbox = wrong.with_env(clvet_faults::VARIABLE, "");
    sandbox
        .run(&format!("--exact {AFFECTED_SUBCASE} {full} --update-baseline"))
        .assert_exit_code(0);
    assert!(
        sandbox
            .read_file("known/pocl-cpu-3.1.full.csv")
            .contains(&format!("{AFFECTED_SUBCASE},Pass"))
    );
    assert_eq!(sandbox.read_file("known/pocl-cpu-3.1.csv"), quick);
    assert_gate_status(&sandbox, AFFECTED_SUBCASE, full, "Pass", 0);
    assert_gate_status(
        &sandbox,
        AFFECTED_SUBCASE,
        "--baseline known",
        "UnexpectedImprovement(Pass)",
        2,
    );
}

#[test]
fn mistakes_in_a_baseline_are_reported() {
    let sandbox = create_sandbox();
    sandbox
        .run(&format!("{AFFECTED_SUBCASE} --baseline absent.csv"))
        .assert_exit_code(3)
        .assert_output_contains("cannot read absent.csv");
    sandbox.write_file("bad.csv", "# fine\na,Fail\nb,Broken\n");
    sandbox
        .run(&format!("{AFFECTED_SUBCASE} --baseline bad.csv"))
        .assert_exit_code(3)
        .assert_output_contains("bad.csv:3: \"Broken\" is not a status");
    sandbox.write_file("old.csv", format!("gone,Fail\n{AFFECTED_SUBCASE}7,Fail\n"));
    sandbox
        .run(&format!("{AFFECTED_SUBCASE} --baseline old.csv"))
        .assert_exit_code(0)
        .assert_output_contains(&format!(
            "no case or subcase:\n    gone\n    {AFFECTED_SUBCASE}7\n"
        ));
}

#[test]
fn an_unwritable_path_is_an_error_that_damages_nothing() {
    let sandbox = create_faulty_sandbox(WRONG_RESULT_FAULT);
    let baseline = "# a comment that makes the file longer than a block\n".repeat(40);
    sandbox.write_file("known.csv", &baseline);
    sandbox
        .run(&format!("{AFFECTED_SUBCASE} --output known.csv/out"))
        .assert_exit_code(3)
        .assert_output_contains("cannot use known.csv/out for output");
    sandbox.run(&format!("{AFFECTED_SUBCASE} --output out")).assert_exit_code(1);

    // A limit on the size of files fails writes as a full disk does, and needs no privilege.
    let limited = |arguments: &str| {
        let script = format!("trap '' XFSZ; ulimit -f 1; exec \"$0\" {arguments}");
        ProcessOutput::wait_for(
            sandbox.create_command("sh").args(["-c", &script, crate::CLVET]).spawn().unwrap(),
        )
    };
    limited("report out --baseline known.csv --update-baseline")
        .assert_exit_code(3)
        .assert_output_contains("cannot write known.csv");
    limited("report out --output merged")
        .assert_exit_code(3)
        .assert_output_contains("cannot write merged/results.jsonl");
    assert_eq!(sandbox.read_file("known.csv"), baseline);
    let sandbox = sandbox.with_env("CL_CONFORMANCE_RESULTS_FILENAME", "/dev/full");
    sandbox.run("report out").assert_exit_code(3).assert_output_contains("No space left on device");
}

#[test]
fn runs_are_compared_and_written_as_the_cts_writes_them() {
    let sandbox = create_faulty_sandbox("").with_env("CL_CONFORMANCE_RESULTS_FILENAME", "cts.json");
    sandbox.run(&format!("{AFFECTED_SUBCASE} --output good")).assert_exit_code(0);
    let sandbox = sandbox.with_env(clvet_faults::VARIABLE, WRONG_RESULT_FAULT);
    sandbox.run(&format!("{AFFECTED_SUBCASE} --output bad")).assert_exit_code(1);
    assert!(sandbox.read_file("cts.json").contains(&format!("\"{AFFECTED_SUBCASE}\": \"fail\"")));
    sandbox
        .run("diff good bad")
        .assert_exit_code(1)
        .assert_output_contains(&format!("{AFFECTED_SUBCASE}: Pass -> Fail"));
    sandbox.run("diff bad good").assert_exit_code(2);
    sandbox.run("diff bad bad").assert_exit_code(0);
}
