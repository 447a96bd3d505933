//! `--wrapper`, and the reports of valgrind and of sanitizers.

use crate::{
    AFFECTED_SUBCASE, SELFTEST, create_sandbox, list_signatures, read_failures, run_program,
};
use clvet_selftest::Sandbox;

/// A sandbox whose layer is built with AddressSanitizer.
fn create_asan_sandbox(bug: &str) -> Sandbox {
    create_sandbox(bug, "-g -fsanitize=address").with_env("LD_PRELOAD", "libasan.so.8")
}

/// Checks that `buffers` has failed in `out` with `description`, in the affected subcases only.
#[track_caller]
fn assert_affected_subcases_fail(sandbox: &Sandbox, description: &str) {
    let names = ["buffers::fused@size_13", AFFECTED_SUBCASE];
    let expected = names.map(|name| format!("{name}: wrong-result: {description}"));
    assert_eq!(list_signatures(sandbox), expected);
    for (_, outcome) in read_failures(sandbox) {
        assert_eq!(outcome["finding"]["rule"], "CHECKER_REPORT");
        assert_eq!(outcome["finding"]["class"], "crash");
    }
}

#[test]
fn valgrind_report_fails_its_subcase_and_the_rerun_keeps_the_wrapper() {
    let sandbox = create_sandbox("overrun_block", "-g");
    let arguments = ["buffers::serial", "--wrapper", "valgrind -q", "--output", "out"];
    run_program(&sandbox, SELFTEST, arguments)
        .assert_exit_code(1)
        .assert_output_contains("0 bytes after a block of size 8")
        .assert_output_contains("rerun: selftest --wrapper 'valgrind -q' --device pocl --exact");
    let signature = "wrong-result: valgrind Invalid write of size N in overrun_block";
    assert_eq!(list_signatures(&sandbox), [format!("{AFFECTED_SUBCASE}: {signature}")]);
}

#[test]
fn asan_report_fails_its_subcase_and_a_baseline_accepts_it() {
    let sandbox = create_asan_sandbox("overrun_block");
    sandbox
        .run("buffers --output out")
        .assert_exit_code(1)
        .assert_output_contains("WRITE of size 1");
    assert_affected_subcases_fail(
        &sandbox,
        "AddressSanitizer heap-buffer-overflow in overrun_block",
    );
    sandbox.run("report out --baseline known.csv --update-baseline").assert_exit_code(0);
    sandbox.run("buffers --baseline known.csv").assert_exit_code(0);
}

#[test]
fn report_of_a_driver_that_continues_fails_every_subcase_that_causes_it() {
    let sandbox = create_sandbox("overflow_integer", "-fsanitize=undefined");
    sandbox.run("buffers --jobs 1 --output out").assert_exit_code(1);
    let description = "UndefinedBehaviorSanitizer signed integer overflow in layer.c";
    assert_affected_subcases_fail(&sandbox, description);
}

#[test]
fn signal_keeps_its_signature_under_asan() {
    let sandbox = create_asan_sandbox("write_null");
    sandbox.run("buffers::serial --output out").assert_output_contains("in write_null");
    assert_eq!(list_signatures(&sandbox), [format!("{AFFECTED_SUBCASE}: crash: SIGSEGV")]);
}

#[test]
fn report_outside_the_cases_fails_only_the_exit() {
    let mut sandbox = create_sandbox("overflow_integer", "-fsanitize=undefined");
    for site in ["context", "exit"] {
        sandbox.set_env("BUG_SITE", site);
        sandbox.run("buffers --output out").assert_exit_code(1);
        let description = "UndefinedBehaviorSanitizer signed integer overflow in layer.c";
        assert_eq!(
            list_signatures(&sandbox),
            [format!("worker::exit: wrong-result: {description}")]
        );
    }
}

#[test]
fn leak_sanitizer_finds_the_drivers_leak_and_none_of_the_harness() {
    let run = create_asan_sandbox("").run("buffers --output out").assert_exit_code(0);
    assert_eq!(run.stderr, "");
    let sandbox = create_asan_sandbox("leak_block");
    sandbox.run("buffers --output out").assert_exit_code(1).assert_output_contains("in leak_block");
    assert_eq!(
        list_signatures(&sandbox),
        ["worker::exit: wrong-result: LeakSanitizer memory leak"]
    );
}

#[test]
fn programs_that_the_driver_starts_do_not_inherit_the_sanitizer() {
    create_asan_sandbox("run_tool").run("buffers::serial").assert_exit_code(0);
}

#[test]
fn wrapper_gets_its_words_unchanged_in_the_current_directory() {
    let sandbox = create_sandbox("write_null", "");
    sandbox.write_file("wrapper.sh", "printf %s \"$1\" >argument; shift; exec \"$@\"");
    let arguments = ["buffers::serial", "--wrapper", "sh wrapper.sh '$(a  b)'"];
    run_program(&sandbox, SELFTEST, arguments)
        .assert_exit_code(1)
        .assert_output_contains("write_null (layer.so)");
    assert_eq!(sandbox.read_file("argument"), "$(a  b)");
}

#[test]
fn wrapper_extends_the_timeout_of_a_call_to_the_given_one() {
    let sandbox = create_sandbox("deadlock", "");
    sandbox.write_file("known.csv", format!("{AFFECTED_SUBCASE},Timeout\n"));
    // Without a wrapper, a listed hang gets 0.5 s.
    sandbox
        .run(&format!(
            "{AFFECTED_SUBCASE} --wrapper env --timeout 2 --baseline known.csv --show-output"
        ))
        .assert_exit_code(0)
        .assert_output_contains("no progress for 2.0 s in clCreateBuffer");
}

#[test]
fn wrapper_that_starts_no_worker_is_not_blamed_on_the_driver() {
    for (wrapper, message) in [
        ("./absent", "cannot start --wrapper './absent'"),
        ("false", "the --wrapper command ended (exit status: 1) without starting a worker"),
        ("'", "a quote or an escape is not closed"),
    ] {
        let run = Sandbox::new(SELFTEST).run(&format!("plain --wrapper {wrapper}"));
        assert!(!run.assert_exit_code(3).assert_output_contains(message).stderr.contains("driver"));
    }
}
