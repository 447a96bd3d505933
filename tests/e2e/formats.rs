//! Files that an earlier release wrote, and files at the stated limits.

use crate::{AFFECTED_SUBCASE, CLVET, create_faulty_sandbox, create_sandbox};
use clvet_faults::areas::gate::ARGUMENT_VARIABLE;
use clvet_selftest::{ProcessOutput, Sandbox};

/// The output directory and the baseline of one run of commit b9bd963 on PoCL 3.1.
const OLD_RUN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/formats/b9bd963");
const OLD_SELECTION: &str = "builtins::math::sinpi::f32@edges_x1 runtime::queue::errors::create@ \
                             images::errors::create::create_image@ workloads::memcpy::write_buffer@len_7";

/// An excerpt of the baseline of PoCL 3.1, and a log of some of its subcases, from commit 18b24b6.
const FORMAT_2_BASELINE: &str = include_str!("../../fixtures/formats/baseline-2.csv");
const FORMAT_2_LOG: &str = include_str!("../../fixtures/formats/results-1-signatures-2.jsonl");
const FORMAT_2_SELECTION: &str = "--exact builtins::math::sinpi::f32@edges_x1 \
                                  images::errors::create::create_image@image2d_width_zero \
                                  images::errors::create::create_image@levels \
                                  runtime::queue::errors::create@on_device";

fn copy_old_run() -> Sandbox {
    let sandbox = create_sandbox();
    for entry in std::fs::read_dir(OLD_RUN).unwrap().flatten() {
        let name = entry.file_name().into_string().unwrap();
        sandbox.write_file(&format!("old/{name}"), std::fs::read(entry.path()).unwrap());
    }
    sandbox
}

#[test]
fn old_results_open_whole() {
    let sandbox = copy_old_run();
    sandbox.run("report old --output new").assert_exit_code(1);
    for name in ["results.csv", "failures.csv", "junit.xml"] {
        assert_eq!(
            sandbox.read_file(&format!("new/{name}")).replace("spec:  ", "spec: "),
            sandbox.read_file(&format!("old/{name}"))
        );
    }
    let groups = sandbox.run("triage old --format json").assert_exit_code(0).stdout;
    for name in sandbox.read_statuses("old/failures.csv").keys() {
        assert!(groups.contains(&format!("\"{name}\"")), "no group has {name}");
    }
    let mut old_records = sandbox.read_log("old/results.jsonl").split_off(1);
    old_records.sort_by_key(|record| record["case"].to_string());
    assert_eq!(sandbox.read_log("new/results.jsonl")[1..], old_records);
    sandbox.run("report old --baseline old/baseline.csv").assert_exit_code(0);
    sandbox.run("diff old new").assert_exit_code(0);
}

#[test]
fn an_old_baseline_gates_and_an_update_only_adds_signatures_and_marks_warnings() {
    let sandbox = copy_old_run();
    let (before, log) =
        (sandbox.read_file("old/baseline.csv"), sandbox.read_file("old/results.jsonl"));
    let arguments = format!("{OLD_SELECTION} --baseline old/baseline.csv --output old");
    sandbox.run(&arguments).assert_exit_code(0);
    assert_eq!(sandbox.read_file("old/results.previous.jsonl"), log);
    sandbox.run(&format!("{arguments} --update-baseline")).assert_exit_code(0);
    let after = sandbox.read_file("old/baseline.csv");
    let entries = after.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    assert!(
        entries.clone().count() > 1 && entries.clone().all(|line| line.contains(",,")),
        "{after}"
    );
    // deqp-runner reads the first two cells.
    let before = before.replace("clvet-baseline: 1", "clvet-baseline: 3");
    assert_eq!(after.lines().count(), before.lines().count(), "{after}");
    for (new_line, old_line) in after.lines().zip(before.lines()) {
        let first_cells = new_line.split(",,").next().unwrap();
        match first_cells.strip_suffix(",Warn") {
            Some(name) => assert_eq!(old_line.split(',').next(), Some(name)),
            None => assert_eq!(first_cells, old_line),
        }
    }
}

#[test]
fn a_format_2_baseline_gates_and_an_update_completes_the_signatures_that_it_saw() {
    let sandbox = create_sandbox();
    sandbox.write_file("known.csv", FORMAT_2_BASELINE);
    let arguments = format!("{FORMAT_2_SELECTION} --baseline known.csv");
    sandbox
        .run(&arguments)
        .assert_exit_code(0)
        .assert_output_contains("1 warned; 3 known failures");
    sandbox.run(&format!("{arguments} --update-baseline")).assert_exit_code(0);
    let updated = sandbox.read_file("known.csv");
    assert!(updated.starts_with("# clvet-baseline: 3\n"), "{updated}");
    assert_eq!(updated.lines().count(), FORMAT_2_BASELINE.lines().count());
    for (entry, signatures) in updated.lines().filter_map(|line| line.split_once(",,")) {
        let has_run = FORMAT_2_SELECTION.contains(entry.split(',').next().unwrap());
        assert_eq!(signatures.contains('*'), !has_run, "{entry},,{signatures}");
    }
    sandbox.run(&arguments).assert_exit_code(0);
}

#[test]
fn a_format_2_baseline_masks_no_other_error_code() {
    let sandbox = create_faulty_sandbox("other_error_code").with_env(ARGUMENT_VARIABLE, "-5");
    sandbox.write_file("known.csv", FORMAT_2_BASELINE);
    let name = "images::errors::create::create_image@image2d_width_zero";
    let finished = sandbox.run(&format!("--exact {name} --baseline known.csv"));
    finished
        .assert_exit_code(1)
        .assert_output_contains("before: wrong-result: * clCreateImage CL_INVALID_BUFFER_SIZE");
}

#[test]
fn results_with_older_messages_are_compared_but_not_resumed() {
    let sandbox = create_sandbox();
    sandbox.write_file("old.jsonl", FORMAT_2_LOG);
    sandbox.write_file(
        "other.jsonl",
        FORMAT_2_LOG.replace("CL_INVALID_BUFFER_SIZE", "CL_MAP_FAILURE"),
    );
    let arguments = format!("{FORMAT_2_SELECTION} --baseline known.csv --output new");
    sandbox.run(&format!("{arguments} --update-baseline")).assert_exit_code(0);
    sandbox.run("report old.jsonl --baseline known.csv").assert_exit_code(0);
    sandbox
        .run("diff old.jsonl new")
        .assert_exit_code(0)
        .assert_output_contains("compared as partial");
    sandbox.run("report other.jsonl --baseline known.csv").assert_exit_code(1);
    sandbox.run("diff other.jsonl new").assert_exit_code(1).assert_output_contains("1 worse");

    let log = sandbox.read_file("new/results.jsonl").replace("\"signature_format\":3,", "");
    sandbox.write_file("new/results.jsonl", log);
    sandbox
        .run(&format!("{arguments} --resume"))
        .assert_exit_code(3)
        .assert_output_contains("signature format");
}

#[test]
fn the_max_number_of_flake_patterns_fits_in_500_megabytes() {
    let sandbox = create_faulty_sandbox("crash_once");
    sandbox.run(&format!("{AFFECTED_SUBCASE} --output out")).assert_exit_code(1);
    let patterns =
        (1..100_000).map(|index| format!("^builtins::math::f{index}::f(32|64)@\\w+_x\\d+$\n"));
    sandbox.write_file("flakes", patterns.collect::<String>() + r"memcpy::\w+@len_\d$");
    let script = "ulimit -v 488281; exec \"$0\" report out --flakes flakes";
    ProcessOutput::wait_for(
        sandbox.create_command("sh").args(["-c", script, CLVET]).spawn().unwrap(),
    )
    .assert_exit_code(0);
}
