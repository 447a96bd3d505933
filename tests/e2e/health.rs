//! Devices that are lost during a run, and workers that do not exit cleanly.

use crate::{AFFECTED_SUBCASE, UNAFFECTED_SUBCASE, create_faulty_sandbox};
use clvet_faults::VARIABLE;

#[test]
fn a_lost_or_hung_device_ends_the_run_and_is_not_recorded() {
    for fault in ["device_lost", "device_hung"] {
        let sandbox = create_faulty_sandbox(fault);
        sandbox.write_file("known.csv", "# unchanged\n");
        let run = "workloads::vec_io workloads::memcpy --timeout 3 --jobs 2 --output out";
        sandbox
            .run(&format!("{run} --baseline known.csv --update-baseline"))
            .assert_exit_code(3)
            .assert_output_contains("the device is lost or hung");
        assert_eq!(sandbox.read_file("known.csv"), "# unchanged\n");
        assert!(sandbox.read_statuses("out/failures.csv").is_empty());
        // Each launch adds a byte: three that succeed, and for each job one in a case and two checks.
        assert!(sandbox.read_file("marker").len() <= 3 + 2 * 3, "{fault}");
        sandbox.run("report out").assert_exit_code(3);
    }
}

#[test]
fn a_slow_device_gets_more_time_unless_the_timeout_is_given() {
    let sandbox = create_faulty_sandbox("slow_device");
    sandbox.run(&format!("--exact {AFFECTED_SUBCASE}")).assert_exit_code(0);
    sandbox
        .run(&format!("--exact {AFFECTED_SUBCASE} --timeout 3"))
        .assert_exit_code(1)
        .assert_output_contains("no progress for 3.0 s");
}

#[test]
fn a_driver_that_allows_one_process_gets_a_hint_that_works() {
    let sandbox = create_faulty_sandbox("one_process");
    let run = "workloads::vec_io workloads::memcpy --output out";
    sandbox
        .run(&format!("{run} --jobs 2"))
        .assert_exit_code(3)
        .assert_output_contains("use --jobs 1");
    sandbox.run(&format!("{run} --jobs 1")).assert_exit_code(0);
}

#[test]
fn a_failure_at_the_exit_of_a_worker_is_a_result() {
    for (fault, status, message) in [
        ("crash_at_exit", "Crash", "(SIGSEGV)"),
        ("status_at_exit", "Crash", "exit status: 7"),
        ("hang_at_exit", "Timeout", "no progress for 3.0 s"),
    ] {
        let sandbox = create_faulty_sandbox(fault);
        sandbox
            .run(&format!(
                "--exact {AFFECTED_SUBCASE} {UNAFFECTED_SUBCASE} --timeout 3 --jobs 2 --output out"
            ))
            .assert_exit_code(1)
            .assert_output_contains(message)
            .assert_output_contains("--jobs 1 workloads::memcpy::write_buffer");
        assert_eq!(sandbox.read_statuses("out/failures.csv")["worker::exit"], status);
        sandbox.run("report out").assert_exit_code(1);
        sandbox.run("report out --baseline known.csv --update-baseline").assert_exit_code(0);
        let gate = format!("--exact {AFFECTED_SUBCASE} --baseline known.csv");
        sandbox.run(&gate).assert_exit_code(0).assert_output_contains("1 known failure");
        let other_fault = if fault == "crash_at_exit" { "status_at_exit" } else { "crash_at_exit" };
        sandbox.with_env(VARIABLE, other_fault).run(&gate).assert_exit_code(1);
    }
}

#[test]
fn a_failure_at_exit_survives_shards_and_shows_in_a_difference() {
    let sandbox = create_faulty_sandbox("");
    sandbox.run("workloads::memcpy --output good").assert_exit_code(0);
    let sandbox = sandbox.with_env(VARIABLE, "crash_at_exit");
    for index in 1..=2 {
        sandbox
            .run(&format!("workloads::memcpy --shard {index}/2 --output bad/{index}"))
            .assert_exit_code(1);
    }
    sandbox.run("report bad").assert_exit_code(1).assert_output_contains("1 failed");
    sandbox
        .run("diff good bad")
        .assert_exit_code(1)
        .assert_output_contains("worker::exit: Pass -> Crash");
}
