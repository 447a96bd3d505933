//! Runs that are stopped, killed and resumed.

use clvet_core::os::{Signal, is_process_running, send_signal};
use clvet_selftest::{ProcessOutput, Sandbox};
use std::time::{Duration, Instant};

fn create_sandbox() -> Sandbox {
    Sandbox::new(env!("CARGO_BIN_EXE_selftest"))
}

#[track_caller]
fn wait_until(condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(
            start.elapsed() < Duration::from_secs(120),
            "the condition is still false after 120 s"
        );
        std::thread::sleep(Duration::from_millis(2));
    }
}

#[test]
fn signal_leaves_the_finished_results_and_no_process() {
    for (signal, code) in
        [(Signal::Interrupt, Some(3)), (Signal::Terminate, Some(3)), (Signal::Kill, None)]
    {
        let sandbox = create_sandbox();
        let child = sandbox.spawn("plain waits --working-directory . --jobs 1 --output out");
        wait_until(|| sandbox.get_path("pids").exists());
        sandbox
            .run("plain --output out")
            .assert_exit_code(3)
            .assert_output_contains("another clvet is writing to out");
        send_signal(child.id(), signal).unwrap();
        assert_eq!(ProcessOutput::wait_for(child).code, code);
        wait_until(|| {
            !sandbox
                .read_file("pids")
                .split(' ')
                .any(|pid| is_process_running(pid.parse().unwrap()))
        });
        assert_eq!(sandbox.read_log("out/results.jsonl")[1]["case"], "plain");
        sandbox.run("report out").assert_exit_code(3).assert_output_contains("only 1 of 2 cases");

        sandbox.write_file("go", "");
        sandbox
            .run("plain waits --working-directory . --output out --resume")
            .assert_exit_code(0)
            .assert_output_contains("after 1 case already done")
            .assert_output_contains("2 passed");
    }
}

#[test]
fn interrupted_update_keeps_the_entries_of_cases_that_did_not_run() {
    let sandbox = create_sandbox();
    sandbox.write_file("known.csv", "waits,Fail\nplain,Fail\n");
    let child = sandbox
        .spawn("plain waits --working-directory . --jobs 1 --baseline known.csv --update-baseline");
    wait_until(|| sandbox.get_path("pids").exists());
    send_signal(child.id(), Signal::Interrupt).unwrap();
    ProcessOutput::wait_for(child).assert_exit_code(3);
    assert_eq!(sandbox.read_file("known.csv"), "waits,Fail\n");
}

#[test]
fn run_killed_at_any_moment_and_resumed_equals_an_uninterrupted_one() {
    const RUN: &str =
        "sleeps each@is_wrong each@aborts subcase_wrong inapplicable --jobs 2 --output";
    let sandbox = create_sandbox();
    let start = Instant::now();
    sandbox.run(&format!("{RUN} whole")).assert_exit_code(1);
    let duration = start.elapsed();
    for eighth in 0..8 {
        let mut child = sandbox.spawn(&format!("{RUN} cut{eighth}"));
        std::thread::sleep(duration * eighth / 8);
        child.kill().unwrap();
        child.wait().unwrap();
        sandbox.run(&format!("{RUN} cut{eighth} --resume")).assert_exit_code(1);
        assert_eq!(
            sandbox.read_statuses(&format!("cut{eighth}/results.csv")),
            sandbox.read_statuses("whole/results.csv")
        );
    }
}

#[test]
fn only_the_same_run_is_resumed() {
    let sandbox = create_sandbox();
    sandbox.run("plain --output out").assert_exit_code(0);
    let log = sandbox.read_file("out/results.jsonl");
    for (arguments, setting) in [
        ("--seed 1", "seed"),
        ("--depth full", "depth"),
        ("sleeps", "selection"),
        ("--shard 1/2", "number of shards"),
    ] {
        sandbox
            .run(&format!("plain {arguments} --output out --resume"))
            .assert_exit_code(3)
            .assert_output_contains(&format!("the {setting} differs"));
    }
    assert_eq!(sandbox.read_file("out/results.jsonl"), log);
    sandbox.run("plain --seed 1 --output out").assert_exit_code(0);
    assert_eq!(sandbox.read_file("out/results.previous.jsonl"), log);
}
