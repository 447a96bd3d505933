//! `clvet coverage`.

use crate::create_sandbox;
use std::collections::{BTreeMap, BTreeSet};

/// Parses the output of `clvet coverage --list` into the case of each item.
fn parse_witnesses(listing: &str) -> BTreeMap<&str, &str> {
    let rows = listing.lines().map(|line| line.split_once(": ").unwrap());
    rows.map(|(item, case)| (item.trim_end_matches(" (loader)"), case)).collect()
}

/// `suite/coverage/reached.txt` has every item that a real run reaches, and the run reaches each
/// item of the list whose case passed with no subcase skipped.
#[test]
#[ignore = "needs the output directory of a run of the suite in SUITE_OUTPUT_DIRECTORY"]
fn the_list_of_reached_items_agrees_with_a_real_run() {
    let directory = std::env::var("SUITE_OUTPUT_DIRECTORY").expect("SUITE_OUTPUT_DIRECTORY is set");
    let sandbox = create_sandbox();
    let log = std::fs::read(format!("{directory}/results.jsonl")).unwrap();
    sandbox.write_file("out/results.jsonl", log);
    let has_passed = |record: &&serde_json::Value| {
        let subcases = record["subcases"].as_array();
        subcases.is_some_and(|all| all.iter().all(|it| it["outcome"]["status"] == "pass"))
    };
    let records = sandbox.read_log("out/results.jsonl");
    let passed_cases: BTreeSet<_> =
        records.iter().filter(has_passed).filter_map(|record| record["case"].as_str()).collect();

    let listings =
        ["", "out"].map(|run| sandbox.run(&format!("coverage --list {run}")).assert_exit_code(0));
    let [listed, reached] = [0, 1].map(|index| parse_witnesses(&listings[index].stdout));
    let unlisted: Vec<_> = reached.keys().filter(|item| !listed.contains_key(*item)).collect();
    assert!(unlisted.is_empty(), "reached.txt lacks {unlisted:#?}");
    let expected: Vec<_> = listed.iter().filter(|(_, case)| passed_cases.contains(*case)).collect();
    assert!(!expected.is_empty(), "no case of reached.txt passed");
    let lost: Vec<_> = expected.iter().filter(|(item, _)| !reached.contains_key(*item)).collect();
    assert!(lost.is_empty(), "these cases no longer reach their items: {lost:#?}");
}

/// `--entry-point` selects by `suite/coverage/callers.txt`. A case that fails or skips may make
/// other calls on each host, so only those that pass are compared.
#[test]
#[ignore = "needs the output directory of a run of the suite in SUITE_OUTPUT_DIRECTORY"]
fn the_index_of_callers_has_every_call_of_a_real_run() {
    let directory = std::env::var("SUITE_OUTPUT_DIRECTORY").expect("SUITE_OUTPUT_DIRECTORY is set");
    let sandbox = create_sandbox();
    let log = std::fs::read_to_string(format!("{directory}/results.jsonl")).unwrap();
    let has_passed = |line: &&str| {
        line.matches(r#""status":"#).count() == line.matches(r#""status":"pass""#).count()
    };
    sandbox.write_file(
        "out/results.jsonl",
        log.split_inclusive('\n').filter(has_passed).collect::<String>(),
    );
    let [listed, updated] = ["", "out"]
        .map(|run| sandbox.run(&format!("coverage --callers {run}")).assert_exit_code(0).stdout);
    let changed = updated.lines().filter(|line| !listed.lines().any(|listed| listed == *line));
    let entries: Vec<_> = changed.filter_map(|line| Some(line.split_once(':')?.0)).collect();
    assert!(
        entries.is_empty(),
        "callers.txt lacks cases that call {entries:?}: see docs/coverage.md"
    );
}

#[test]
fn every_gap_has_a_reason_and_every_item_a_case() {
    let report = create_sandbox().run("coverage").assert_exit_code(0).stdout;
    assert!(!report.contains("no reason is recorded"), "{report}");
    let cases = create_sandbox().run("--list --format terse").stdout;
    for line in create_sandbox().run("coverage --list").assert_exit_code(0).stdout.lines() {
        assert!(cases.contains(&format!("{}: test\n", line.split_once(": ").unwrap().1)), "{line}");
    }
}

#[test]
fn a_run_reaches_what_its_calls_and_programs_show() {
    let sandbox = create_sandbox();
    let rows = "linear::copy@null_queue linear::copy@overlapping_sub_buffers";
    sandbox.run(&format!("transpose::from_source@1x1 {rows} --output out"));
    let reached = sandbox.run("coverage --list out").assert_exit_code(0).stdout;
    for item in [
        "clUnloadPlatformCompiler: ",
        "barrier: ",
        "clEnqueueCopyBuffer CL_INVALID_COMMAND_QUEUE (loader): ",
    ] {
        assert!(reached.lines().any(|line| line.starts_with(item)), "{item} is not in:\n{reached}");
    }
    sandbox
        .run("coverage out")
        .assert_exit_code(0)
        .assert_output_contains("not reached by these runs")
        .assert_output_contains("did not run");
    assert!(!reached.contains("clCreatePipe"));
}

/// PoCL 3.1 crashes on the second of these rows.
#[test]
fn a_crash_does_not_lose_what_earlier_subcases_reached() {
    let sandbox = create_sandbox();
    let rows = "with_built_in_kernels@null_context with_built_in_kernels@null_device";
    sandbox.run(&format!("{rows} --output out"));
    let item = "clCreateProgramWithBuiltInKernels CL_INVALID_CONTEXT";
    sandbox.run("coverage --list out").assert_exit_code(0).assert_output_contains(item);
}
