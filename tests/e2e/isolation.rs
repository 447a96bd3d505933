//! A driver that crashes, hangs or floods its output costs no other result.

use crate::{AFFECTED_SUBCASE, UNAFFECTED_SUBCASE, create_faulty_sandbox};
use clvet_selftest::Sandbox;

fn assert_one_subcase_fails(fault: &str, status: &str, detail: &str) {
    let sandbox = create_faulty_sandbox(fault);
    sandbox
        .run(&format!(
            "{AFFECTED_SUBCASE} {UNAFFECTED_SUBCASE} copy_buffer_row --timeout 6 --output out"
        ))
        .assert_exit_code(1)
        .assert_output_contains(detail);
    let mut statuses = sandbox.read_statuses("out/results.csv");
    assert_eq!(statuses.remove(AFFECTED_SUBCASE).unwrap(), status);
    assert!(
        statuses.len() == 17 && statuses.values().all(|status| status == "Pass"),
        "{statuses:?}"
    );
}

#[test]
fn a_crash_costs_one_subcase() {
    assert_one_subcase_fails("crash", "Crash", "(SIGSEGV)");
}

#[test]
fn a_hang_costs_one_subcase() {
    assert_one_subcase_fails("hang", "Timeout", "in clEnqueueNDRangeKernel\n");
}

/// The seconds after which the hang in the log was declared one.
fn get_hang_limit(sandbox: &Sandbox) -> f64 {
    let log = sandbox.read_file("out/results.jsonl");
    let (_, rest) = log.split_once("no progress for ").expect("the log has a hang");
    rest.split(' ').next().unwrap().parse().unwrap()
}

#[test]
fn a_listed_hang_gets_seconds_of_the_default_timeout_wherever_it_happens() {
    for fault in ["hang", "kernel_creation_hangs"] {
        let sandbox = create_faulty_sandbox(fault);
        let run = format!("--exact {AFFECTED_SUBCASE} --baseline known.csv");
        sandbox.run(&format!("{run} --update-baseline --timeout 3")).assert_exit_code(0);
        sandbox
            .run(&format!("{run} --output out"))
            .assert_exit_code(0)
            .assert_output_contains("1 known failure");
        assert!(get_hang_limit(&sandbox) <= 3.0, "{fault}");
    }
}

#[test]
fn an_entry_point_that_always_hangs_costs_few_timeouts() {
    let sandbox = create_faulty_sandbox("fill_hangs");
    sandbox.run("runtime::buffer --timeout 5 --jobs 2 --output out").assert_exit_code(1);
    let log = sandbox.read_file("out/results.jsonl");
    let count_hangs =
        |limit| log.matches(&format!("no progress for {limit} s in clEnqueueFill")).count();
    assert!(count_hangs("5.0") <= 4 && count_hangs("0.1") >= 40, "{log}");
}

#[test]
fn noise_stays_with_its_case_bounded_and_harmless() {
    let sandbox = create_faulty_sandbox("noise");
    let run = sandbox
        .run(&format!(
            "{AFFECTED_SUBCASE} {UNAFFECTED_SUBCASE} --jobs 1 --output out --show-output"
        ))
        .assert_exit_code(0);
    assert!(run.stdout.contains("| <script>") && !run.stdout.contains(['\x1b', '\0']));
    for record in &sandbox.read_log("out/results.jsonl")[1..] {
        let output = record["output"].as_str().unwrap_or_default();
        assert_eq!(
            output.contains("bytes omitted"),
            AFFECTED_SUBCASE.starts_with(record["case"].as_str().unwrap())
        );
        assert!(output.len() < 40_000);
    }
    assert!(!sandbox.read_file("out/report.html").contains("<script>alert"));
}
