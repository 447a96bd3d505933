//! A crash or a hang has a backtrace, and the signature that it has without one.

use crate::{AFFECTED_SUBCASE, create_sandbox, list_signatures, read_failures, run_program};
use clvet_selftest::Sandbox;

/// Runs a case, checks the `signature` of its only failure, and returns that one's backtrace.
#[track_caller]
fn collect_backtrace(sandbox: &Sandbox, arguments: &str, signature: &str) -> Vec<String> {
    sandbox.run(&format!("buffers::serial --output out {arguments}")).assert_exit_code(1);
    assert_eq!(list_signatures(sandbox), [format!("{AFFECTED_SUBCASE}: {signature}")]);
    serde_json::from_value(read_failures(sandbox)[0].1["backtrace"].take()).unwrap_or_default()
}

#[test]
fn crash_has_its_frames_on_any_thread_and_under_any_handler() {
    let mut sandbox = create_sandbox("", "");
    for (bug, signal, innermost_frame) in [
        ("write_null", "SIGSEGV", "write_null (layer.so)"),
        ("call_null", "SIGSEGV", "?? (no code at 0x0)"),
        ("fail_assertion", "SIGABRT", "abort (libc.so.6)"),
        ("corrupt_heap", "SIGABRT", "abort (libc.so.6)"),
        ("exit_early", "exit_status_0", "exit (libc.so.6)"),
    ] {
        for (handler, thread, outermost_function) in
            [("", "", "trigger_bug"), ("llvm", "", "trigger_bug"), ("llvm", "driver", "call_bug")]
        {
            sandbox = sandbox.with_env("BUG", bug).with_env("BUG_HANDLER", handler);
            sandbox.set_env("BUG_THREAD", thread);
            let frames = collect_backtrace(&sandbox, "", &format!("crash: {signal}"));
            assert_eq!(frames[0], innermost_frame, "{frames:?}");
            for function in [bug, outermost_function] {
                assert!(frames.contains(&format!("{function} (layer.so)")), "{frames:?}");
            }
            assert!(!frames.iter().any(|frame| frame.contains("selftest")), "{frames:?}");
        }
    }
}

#[test]
fn stack_overflow_has_its_frames_and_its_signal() {
    let mut sandbox = create_sandbox("recurse", "");
    // Rust's runtime aborts, and a driver's thread has no stack for a handler.
    for (thread, handler, signal) in [("", "", "SIGABRT"), ("driver", "exit", "SIGSEGV")] {
        sandbox = sandbox.with_env("BUG_THREAD", thread).with_env("BUG_HANDLER", handler);
        let frames = collect_backtrace(&sandbox, "", &format!("crash: {signal}"));
        assert_eq!(frames, ["recurse (layer.so)", "... (recursion)"]);
    }
}

#[test]
fn fault_of_the_unwinder_does_not_change_the_signal() {
    let frames = collect_backtrace(&create_sandbox("corrupt_stack", ""), "", "crash: SIGILL");
    assert!(frames.contains(&"corrupt_stack (layer.so)".into()), "{frames:?}");
}

#[test]
fn handler_of_a_driver_still_decides_the_outcome() {
    create_sandbox("recover", "").run("buffers").assert_exit_code(0);
    let sandbox = create_sandbox("write_null", "").with_env("BUG_HANDLER", "exit");
    collect_backtrace(&sandbox, "", "crash: exit_status_11");
}

#[test]
fn debug_information_adds_lines_in_the_terminal_and_every_report() {
    let sandbox = create_sandbox("write_null", "-g");
    let source = sandbox.read_file("layer.c");
    let line = source.lines().position(|line| line.contains("void write_null")).unwrap() + 1;
    let frame = format!("write_null at layer.c:{line} (layer.so)");
    sandbox.run("buffers::serial --output out").assert_exit_code(1).assert_output_contains(&frame);
    for report in ["out/summary.md", "out/junit.xml", "out/report.html"] {
        assert!(sandbox.read_file(report).contains(&frame), "{report}");
    }
}

#[test]
fn stripped_library_has_offsets_for_addr2line() {
    let sandbox = create_sandbox("write_null", "-g");
    std::fs::copy(sandbox.get_path("layer.so"), sandbox.get_path("unstripped.so")).unwrap();
    run_program(&sandbox, "strip", ["layer.so"]).assert_exit_code(0);
    let frames = collect_backtrace(&sandbox, "", "crash: SIGSEGV");
    let offset = frames[0].strip_prefix("?? (layer.so+").unwrap().trim_end_matches(')');
    run_program(&sandbox, "addr2line", ["-fe", "unstripped.so", offset])
        .assert_output_contains("write_null");
}

#[test]
fn hang_shows_the_running_thread_and_then_the_caller() {
    let sandbox = create_sandbox("spin", "").with_env("BUG_THREAD", "driver");
    let frames = collect_backtrace(&sandbox, "--timeout 1", "hang: clCreateBuffer");
    assert_eq!(frames, ["spin (layer.so)", "call_bug (layer.so)"]);
    let caller = &read_failures(&sandbox)[0].1["other_threads"][0];
    assert!(caller["frames"].to_string().contains("run_in_thread (layer.so)"), "{caller}");
}

#[test]
fn deadlock_shows_both_threads() {
    let sandbox = create_sandbox("deadlock", "");
    let frames = collect_backtrace(&sandbox, "--timeout 1", "hang: clCreateBuffer");
    assert!(frames.contains(&"deadlock (layer.so)".into()), "{frames:?}");
    assert!(sandbox.read_file("out/junit.xml").contains("lock_mutex (layer.so)"));
}

#[test]
fn crash_outside_the_cases_has_a_backtrace() {
    for (site, exit_code) in [("context", 3), ("exit", 1)] {
        create_sandbox("write_null", "")
            .with_env("BUG_SITE", site)
            .run("plain")
            .assert_exit_code(exit_code)
            .assert_output_contains("write_null (layer.so)");
    }
}
