//! A run with default settings does the machine no harm.

use crate::{AFFECTED_SUBCASE, create_faulty_sandbox, create_sandbox};

const HAZARD: &str = "builtins::math::remainder::f32";

#[test]
fn a_hazard_is_skipped_with_its_reason_unless_it_is_asked_for() {
    let sandbox = create_faulty_sandbox("claims_nvidia");
    sandbox
        .run(&format!("--exact {HAZARD} {AFFECTED_SUBCASE} --output out"))
        .assert_exit_code(0)
        .assert_output_contains("known hazards");
    let log = sandbox.read_log("out/results.jsonl");
    let record = log.iter().find(|line| line["case"] == HAZARD).unwrap();
    assert!(record["observed"]["calls"].as_object().unwrap().is_empty());
    for subcase in record["subcases"].as_array().unwrap() {
        assert!(
            subcase["outcome"]["detail"].as_str().unwrap().contains("remainder(FLT_MAX, 1.0f)")
        );
    }
    sandbox
        .run(&format!("repro {HAZARD}@folded_x1"))
        .assert_exit_code(3)
        .assert_output_contains("hazardous on this driver");
    let one_subcase = format!("--exact {HAZARD}@edges_x1");
    sandbox
        .run(&format!("{one_subcase} --run-hazardous"))
        .assert_exit_code(0)
        .assert_output_contains("1 passed");
    create_sandbox().run(&one_subcase).assert_exit_code(0).assert_output_contains("1 passed");
}

#[test]
fn each_hazard_matches_a_subcase() {
    let rows = include_str!("../../fixtures/hazards.tsv").lines();
    let patterns: Vec<_> = rows.filter_map(|row| row.split('\t').nth(1)).collect();
    let sandbox = create_sandbox();
    sandbox.write_file("patterns", patterns.join("\n"));
    let stderr =
        sandbox.run(&format!("{AFFECTED_SUBCASE} --skips patterns")).assert_exit_code(0).stderr;
    assert!(!patterns.is_empty() && !stderr.contains("match no subcase"), "{stderr}");
}

#[test]
fn fuzzing_leaves_nothing_in_the_cache_of_the_driver() {
    let sandbox = create_sandbox().with_env("POCL_CACHE_DIR", "cache").with_env("TMPDIR", "tmp");
    sandbox.write_file("tmp/.keep", "");
    sandbox.run("fuzz --seed 1 --kernels 1").assert_exit_code(0);
    assert!(!sandbox.get_path("cache").exists());
    assert_eq!(sandbox.get_path("tmp").read_dir().unwrap().count(), 1);
}
