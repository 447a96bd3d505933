//! The verdict for each way in which a case can end.

use clvet_selftest::Sandbox;

fn create_sandbox() -> Sandbox {
    Sandbox::new(env!("CARGO_BIN_EXE_selftest")).with_env("RUST_BACKTRACE", "0")
}

/// The subcases that did not pass, as `name Status` lines.
fn list_non_passing(sandbox: &Sandbox) -> Vec<String> {
    let statuses =
        sandbox.read_statuses("out/results.csv").into_iter().filter(|(_, status)| status != "Pass");
    statuses.map(|(name, status)| format!("{name} {status}")).collect()
}

#[test]
fn every_subcase_gets_its_own_verdict() {
    let sandbox = create_sandbox();
    sandbox.run("each --output out").assert_exit_code(1);
    let log = sandbox.read_log("out/results.jsonl");
    let line = |subcase: &serde_json::Value| {
        let [detail, signatures] = ["detail", "signatures"].map(|key| &subcase["outcome"][key]);
        format!("{} {} {signatures} {detail}\n", subcase["label"], subcase["gate"])
    };
    insta::assert_snapshot!(
        "each",
        log[1]["subcases"].as_array().unwrap().iter().map(line).collect::<String>()
    );
}

#[test]
fn terminal_failure_has_details_specification_and_rerun_command() {
    let run = create_sandbox()
        .run("each@is_wrong plain inapplicable --jobs 1 --seed 5")
        .assert_exit_code(1);
    let (_, text) = run.stdout.split_once("running").unwrap();
    insta::assert_snapshot!(
        "terminal",
        format!("running{}", text.split_once("; finished").unwrap().0)
    );
}

#[test]
fn batch_is_split_only_to_bisect_a_failure() {
    let sandbox = create_sandbox();
    sandbox
        .run("batch --output out")
        .assert_exit_code(1)
        .assert_output_contains("   1 | kernel void k() { syntax error }")
        .assert_output_contains("build log:");
    assert_eq!(
        list_non_passing(&sandbox),
        [
            "batch::pair_crashes@fused Crash",
            "batch::pair_wrong@fused Fail",
            "batch::subcase_crashes@p_7 Crash",
            "batch::subcase_unbuildable@p_7 Fail",
            "batch::subcase_wrong@p_7 Fail",
        ]
    );
    assert_eq!(sandbox.read_statuses("out/results.csv").len(), 6 * 21);
    let log = sandbox.read_log("out/results.jsonl");
    assert_eq!(
        log.iter().find(|line| line["case"] == "batch::passing").unwrap()["output"],
        "program of 20\n"
    );
}

#[test]
fn fused_failure_reruns_by_its_name_and_its_subcases_pass_in_isolation() {
    let sandbox = create_sandbox();
    for case in ["batch::pair_wrong", "batch::pair_crashes"] {
        sandbox
            .run(&format!("--exact {case}@fused"))
            .assert_exit_code(1)
            .assert_output_contains("0 passed; 1 failed");
        sandbox
            .run(&format!("--exact {case}@p_7"))
            .assert_exit_code(0)
            .assert_output_contains("1 passed; 0 failed");
    }
}

#[test]
fn baseline_changes_no_outcome_of_a_batch() {
    let sandbox = create_sandbox();
    sandbox.run("batch --skip passing --baseline known.csv --update-baseline").assert_exit_code(0);
    sandbox
        .run("batch --skip passing --baseline known.csv")
        .assert_exit_code(0)
        .assert_output_contains("5 known failures");
}

#[test]
fn skips_file_keeps_a_subcase_out_of_the_fused_program() {
    let sandbox = create_sandbox();
    sandbox.write_file("skips", "crashes@p_7$");
    sandbox.run("subcase_crashes --skips skips --output out").assert_exit_code(0);
    assert_eq!(list_non_passing(&sandbox), ["batch::subcase_crashes@p_7 Skip"]);
}

#[test]
fn batch_whose_fused_subcase_is_skipped_runs_in_small_programs() {
    let sandbox = create_sandbox();
    sandbox.write_file("skips", "@fused$");
    sandbox.run("batch::passing --skips skips --output out").assert_exit_code(0);
    assert_eq!(list_non_passing(&sandbox), ["batch::passing@fused Skip"]);
    assert_eq!(sandbox.read_log("out/results.jsonl")[1]["output"], "program of 12\nprogram of 8\n");
}

#[test]
fn run_with_only_skips_is_incomplete() {
    create_sandbox()
        .run("inapplicable")
        .assert_exit_code(3)
        .assert_output_contains("skipped, needs OpenCL 99.0")
        .assert_output_contains("nothing was tested");
}

#[test]
fn inputs_depend_on_the_seed_and_the_name_only() {
    let get_sample = |arguments: &str| {
        let stdout =
            create_sandbox().run(&format!("{arguments} --show-output")).assert_exit_code(0).stdout;
        stdout.lines().find(|line| line.contains("1 sampled")).unwrap().to_owned()
    };
    assert_eq!(get_sample("inputs"), get_sample("inputs@n_1"));
    assert_ne!(get_sample("inputs"), get_sample("inputs --seed 1"));
}

#[test]
fn timeout_bounds_time_without_progress() {
    let sandbox = create_sandbox();
    sandbox
        .run("steady waits --timeout 2 --output out")
        .assert_exit_code(1)
        .assert_output_contains("no progress for 2.0 s");
    assert_eq!(list_non_passing(&sandbox), ["waits Timeout"]);
}

#[test]
fn polling_does_not_count_as_progress() {
    create_sandbox()
        .run("polls --timeout 1")
        .assert_exit_code(1)
        .assert_output_contains("no progress for 1.0 s in a polling loop");
}

#[test]
fn worker_is_replaced_once_it_has_grown_by_half_a_gibibyte() {
    let sandbox = create_sandbox();
    sandbox.run("leaks --jobs 1 --output out").assert_exit_code(0);
    let log = sandbox.read_log("out/results.jsonl");
    let [first, second, third] = [1, 2, 3].map(|line| &log[line]["output"]);
    assert!(first == second && second != third, "{first} {second} {third}");
}

#[test]
fn fail_fast_stops_with_its_verdict() {
    create_sandbox()
        .run("each@is_wrong sleeps --jobs 1 --fail-fast")
        .assert_exit_code(1)
        .assert_output_contains("only 1 of 13 cases");
}

#[test]
fn libtest_formats_have_a_result_for_each_trial() {
    let stdout = create_sandbox()
        .run("plain each@is_wrong inapplicable --format json")
        .assert_exit_code(1)
        .stdout;
    let events: Vec<serde_json::Value> =
        stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let last = events.last().unwrap();
    assert_eq!([&last["passed"], &last["failed"], &last["ignored"]], [1, 1, 1]);
}

#[test]
fn nextest_gets_skips_as_ignored_tests() {
    let list_ignored = |sandbox: Sandbox| {
        sandbox.run("--list --format terse --ignored").assert_exit_code(0).stdout
    };
    assert_eq!(list_ignored(create_sandbox().with_env("NEXTEST", "1")), "inapplicable: test\n");
    assert_eq!(list_ignored(create_sandbox()), "");
}

#[test]
fn nextest_runs_a_case_whose_feature_is_lost_and_not_one_that_is_skipped() {
    let sandbox = create_sandbox().with_env("NEXTEST", "1");
    sandbox.write_file("known.csv", "# clvet-baseline: 2\n");
    sandbox.write_file("skips", "^plain$");
    let run = sandbox.run("--list --format terse --ignored --baseline known.csv --skips skips");
    assert_eq!(run.assert_exit_code(0).stdout, "plain: test\n");
}
