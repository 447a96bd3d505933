//! The class and the rule of each failure, and the gate by class.

use clvet_selftest::Sandbox;

fn create_sandbox() -> Sandbox {
    Sandbox::new(env!("CARGO_BIN_EXE_selftest")).with_env("RUST_BACKTRACE", "0")
}

/// A line with the status, the class and the rule of each subcase in the directory `out`.
fn list_findings(sandbox: &Sandbox) -> Vec<String> {
    let mut lines = Vec::new();
    for record in &sandbox.read_log("out/results.jsonl")[1..] {
        for subcase in record["subcases"].as_array().unwrap() {
            let finding = &subcase["outcome"]["finding"];
            let fields = [
                &record["case"],
                &subcase["label"],
                &subcase["gate"],
                &finding["class"],
                &finding["rule"],
            ];
            lines.push(fields.map(|field| field.as_str().unwrap_or("-")).join(" "));
        }
    }
    lines.sort();
    lines
}

#[test]
fn each_failure_has_the_class_of_its_rule_and_its_kind() {
    let sandbox = create_sandbox();
    sandbox.run("classes several_rules crash_in_scope --output out").assert_exit_code(1);
    insta::assert_snapshot!("findings", list_findings(&sandbox).join("\n"));
}

#[test]
fn failures_of_a_batch_have_a_rule() {
    let sandbox = create_sandbox();
    sandbox.run("batch --output out").assert_exit_code(1);
    let mut findings = list_findings(&sandbox);
    findings.retain(|line| !line.ends_with("Pass - -"));
    assert_eq!(
        findings,
        [
            "batch::pair_crashes fused Crash crash BINDING",
            "batch::pair_wrong fused Fail wrong-result BINDING",
            "batch::subcase_crashes p_7 Crash crash BINDING",
            "batch::subcase_unbuildable p_7 Fail build-failure BINDING",
            "batch::subcase_wrong p_7 Fail wrong-result BINDING",
        ]
    );
}

#[test]
fn an_advisory_finding_fails_the_gate_only_with_strict() {
    let sandbox = create_sandbox();
    let selection = "--exact classes::newer@is_wrong";
    sandbox
        .run(&format!("{selection} --output out"))
        .assert_exit_code(0)
        .assert_output_contains(
            "class: advisory. The rule binds from OpenCL 99.0, and the device has",
        )
        .assert_output_contains("rule:  NEWER: The sum is right in a later version.")
        .assert_output_contains("/OpenCL_API.html#clFinish")
        .assert_output_contains("0 failed; 1 warned");
    assert_eq!(sandbox.read_statuses("out/results.csv")["classes::newer@is_wrong"], "Warn");
    assert_eq!(sandbox.read_file("out/failures.csv"), "");
    sandbox
        .run(&format!("{selection} --strict"))
        .assert_exit_code(1)
        .assert_output_contains("--exact --strict");
    sandbox.run("report out").assert_exit_code(0);
    sandbox.run("report out --strict").assert_exit_code(1);
}

#[test]
fn a_baseline_may_list_an_advisory_finding_as_a_failure() {
    let sandbox = create_sandbox();
    let arguments = "--exact classes::open@is_wrong --baseline known.csv";
    sandbox.write_file("known.csv", "classes::open@is_wrong,Fail\n");
    sandbox.run(arguments).assert_exit_code(0);
    sandbox.run(&format!("{arguments} --strict")).assert_exit_code(0);
    sandbox.run(&format!("{arguments} --update-baseline")).assert_exit_code(0);
    assert!(sandbox.read_file("known.csv").contains("@is_wrong,Warn,,wrong-result: sum"));
    sandbox.run(arguments).assert_exit_code(0);
    sandbox.run(&format!("{arguments} --strict")).assert_exit_code(1);
}

#[test]
fn class_selects_subcases_and_gates_only_its_failures() {
    let sandbox = create_sandbox();
    let listing = sandbox.run(
        "classes @is_wrong --skip @a --skip @o --skip @p --skip each --class validation --list",
    );
    assert_eq!(
        listing.assert_exit_code(0).stdout,
        "classes::invalid@is_wrong: test\nclasses::newer_invalid@is_wrong: test\n"
    );
    sandbox
        .run("classes::invalid --class valid-program")
        .assert_exit_code(3)
        .assert_output_contains("--class leaves");
    let selection = "--exact classes::query@is_wrong classes::query@aborts";
    sandbox.run(&format!("{selection} --class hang")).assert_exit_code(0);
    sandbox.run(&format!("{selection} --class crash,hang --output out")).assert_exit_code(1);
    assert_eq!(
        list_findings(&sandbox),
        ["classes::query aborts Crash crash QUERY", "classes::query is_wrong Warn query QUERY"]
    );
    sandbox.run("report out").assert_exit_code(1);
    sandbox.run("report out --class hang").assert_exit_code(0);
    sandbox
        .run("report out --class validation")
        .assert_exit_code(3)
        .assert_output_contains("did not select");
}

#[test]
fn a_new_warning_does_not_fail_a_difference() {
    let sandbox = create_sandbox();
    sandbox.run("--exact classes::open@is_wrong plain --output after").assert_exit_code(0);
    let mut log = sandbox.read_log("after/results.jsonl");
    for record in &mut log[1..] {
        record["subcases"][0]["outcome"] = serde_json::json!({ "status": "pass", "seconds": 0 });
    }
    sandbox.write_file(
        "before/results.jsonl",
        log.iter().map(|line| format!("{line}\n")).collect::<String>(),
    );
    sandbox
        .run("diff before after")
        .assert_exit_code(0)
        .assert_output_contains("@is_wrong: Pass -> Warn");
}
