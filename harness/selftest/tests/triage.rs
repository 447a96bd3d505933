//! Failures by likely cause: in a run, in `clvet triage` and in a new baseline.

use clvet_selftest::Sandbox;
use serde_json::{Value, json};

const SELECTION: &str = "--exact each@is_wrong each@aborts classes::query@is_wrong classes::open@is_wrong similar --jobs 1";

fn create_sandbox() -> Sandbox {
    Sandbox::new(env!("CARGO_BIN_EXE_selftest"))
}

fn list_groups(sandbox: &Sandbox) -> Vec<Value> {
    serde_json::from_str(&sandbox.run("triage out --format json").assert_exit_code(0).stdout)
        .unwrap()
}

#[test]
fn a_run_prints_one_detail_for_a_group_and_ends_with_the_groups() {
    let output = create_sandbox()
        .run("--exact similar classes::open@is_wrong classes::query@is_wrong --jobs 1");
    let output = output.assert_exit_code(1).stdout;
    assert_eq!(output.matches("| the count is").count(), 1, "{output}");
    let (_, ending) = output.split_once("\nfailures by likely cause").unwrap();
    insta::assert_snapshot!("ending", ending.split_once("; finished").unwrap().0);
}

#[test]
fn stored_results_have_each_failure_in_one_group_and_severe_classes_first() {
    let sandbox = create_sandbox();
    sandbox.run(&format!("{SELECTION} --output out")).assert_exit_code(1);
    let get_fields =
        |group: &Value| json!([group["class"], group["subcases"].as_array().unwrap().len()]);
    assert_eq!(
        list_groups(&sandbox).iter().map(get_fields).collect::<Value>(),
        json!([
            ["wrong-result", 40],
            ["wrong-result", 1],
            ["crash", 1],
            ["query", 1],
            ["advisory", 1]
        ])
    );
    sandbox
        .run("triage out")
        .assert_exit_code(0)
        .assert_output_contains("selftest repro similar@rtn_0 --device");
    assert!(sandbox.read_file("out/summary.md").contains("| wrong-result | 40 | `similar@*rtn*: "));
}

#[test]
fn a_new_baseline_has_the_summaries_and_a_group_shows_its_comment() {
    let sandbox = create_sandbox();
    sandbox.run("--exact similar --baseline known.csv --update-baseline").assert_exit_code(0);
    let (baseline, summary) =
        (sandbox.read_file("known.csv"), "wrong-result: similar@*rtn*: violates BINDING");
    assert!(baseline.contains(&format!("\n# {summary}\nsimilar@rtn_0,Fail")), "{baseline}");
    sandbox.write_file("known.csv", baseline.replace(summary, "bug 12"));
    sandbox
        .run("--exact similar --baseline known.csv --update-baseline --output out")
        .assert_exit_code(0);
    assert_eq!(sandbox.read_file("known.csv"), baseline.replace(summary, "bug 12"));
    let group = &list_groups(&sandbox)[0];
    assert_eq!((&group["comment"], &group["new"]), (&json!("bug 12"), &json!(0)));
}
