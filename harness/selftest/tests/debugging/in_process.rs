//! `--in-process`, alone and under gdb.

use crate::{AFFECTED_SUBCASE, SELFTEST, create_sandbox, run_program};
use clvet_selftest::Sandbox;

#[test]
fn gdb_stops_at_a_breakpoint_and_at_a_crash_in_the_driver() {
    let sandbox = create_sandbox("write_null", "-g");
    let commands =
        ["set breakpoint pending on", "break trigger_bug", "run", "continue", "backtrace"];
    let arguments =
        ["-nx", "-batch"].into_iter().chain(commands.into_iter().flat_map(|it| ["-ex", it]));
    let command = ["--args", SELFTEST, "--in-process", "--exact", AFFECTED_SUBCASE];
    run_program(&sandbox, "gdb", arguments.chain(command))
        .assert_output_contains("hit Breakpoint 1, trigger_bug ()")
        .assert_output_contains("received signal SIGSEGV")
        .assert_output_contains("#0  write_null () at layer.c:")
        .assert_output_contains("size=13");
}

#[test]
fn results_and_gate_are_those_of_a_run_with_workers() {
    const SELECTION: &str = "each@is_wrong each@panics subcase_wrong inapplicable buffers --jobs 2";
    let sandbox = Sandbox::new(SELFTEST);
    sandbox.run(&format!("{SELECTION} --output workers")).assert_exit_code(1);
    sandbox.run(&format!("{SELECTION} --output out --in-process")).assert_exit_code(1);
    assert_eq!(
        sandbox.read_statuses("out/results.csv"),
        sandbox.read_statuses("workers/results.csv")
    );
    let [expected, actual] =
        ["workers", "out"].map(|it| sandbox.read_log(&format!("{it}/results.jsonl")));
    assert_eq!(actual[0]["device"], expected[0]["device"]);
    sandbox.run("report workers --baseline known.csv --update-baseline").assert_exit_code(0);
    sandbox.run(&format!("{SELECTION} --baseline known.csv --in-process")).assert_exit_code(0);
}

#[test]
fn icd_selects_the_driver() {
    let sandbox = Sandbox::new(SELFTEST);
    sandbox.run("plain --output out").assert_exit_code(0);
    let header = &sandbox.read_log("out/results.jsonl")[0];
    let library = header["device"]["library"]["path"].as_str().unwrap();
    let sandbox = sandbox.with_env("OCL_ICD_VENDORS", "/dev/null");
    sandbox.run("plain --in-process").assert_exit_code(3);
    sandbox.run(&format!("plain --in-process --icd {library}")).assert_exit_code(0);
}

#[test]
fn timeout_does_not_apply() {
    Sandbox::new(SELFTEST).run("pauses --in-process --timeout 0.1").assert_exit_code(0);
}

#[test]
fn exit_in_the_driver_is_no_pass() {
    create_sandbox("exit_early", "")
        .run("buffers --in-process")
        .assert_exit_code(3)
        .assert_output_contains("called exit()");
}
