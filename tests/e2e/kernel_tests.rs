//! `--cases`, and the findings of `clvet fuzz`, which are such cases.

use crate::{AFFECTED_SUBCASE, create_faulty_sandbox, create_sandbox};

/// The example of the manual.
fn read_manual_example() -> &'static str {
    let page = include_str!("../../docs/kernel-tests.md");
    page.split("```c\n").nth(1).unwrap().split("```").next().unwrap()
}

#[test]
fn files_run_as_cases_with_baselines_and_rerun_commands() {
    let sandbox = create_sandbox();
    sandbox.write_file(
        "mine/math/Add-2.cl",
        format!("\u{feff}{}", read_manual_example().replace('\n', "\r\n")),
    );
    sandbox.write_file("mine/wrong.cl", read_manual_example().replace("2.5", "2.75"));
    sandbox.write_file(
        "mine/overrun.cl",
        read_manual_example().replace("global_size: 3", "global_size: 4"),
    );
    sandbox.write_file("mine/header.cl", "#error not a test");
    sandbox.write_file(
        "mine/rejected.program_test",
        "[config]\nexpect_build_fail: true\nprogram_source_file: header.cl",
    );
    sandbox.write_file(
        "mine/elsewhere.cl",
        read_manual_example().replace("[config]", "[config]\ndevice_regex: ^nonesuch"),
    );
    sandbox
        .run("--cases mine user:: --output out --baseline known.csv --update-baseline")
        .assert_exit_code(0)
        .assert_output_contains("[1] got 2.5 [0x40200000], expected 2.75 [0x40300000] within 1 ulp")
        .assert_output_contains("--cases mine --exact user::wrong@small");
    let statuses: Vec<_> = sandbox
        .read_statuses("out/results.csv")
        .into_iter()
        .map(|(name, status)| format!("{name} {status}"))
        .collect();
    assert_eq!(
        statuses,
        [
            "user::elsewhere@small Skip",
            "user::math::add_2@small Pass",
            "user::overrun@small Fail",
            "user::rejected Pass",
            "user::wrong@small Fail"
        ]
    );
    sandbox
        .run("--cases mine/wrong.cl user:: --baseline known.csv")
        .assert_exit_code(0)
        .assert_output_contains("1 known failure");
    assert!(
        !sandbox
            .run(&format!("{AFFECTED_SUBCASE} --baseline known.csv"))
            .assert_exit_code(0)
            .stdout
            .contains("user::")
    );
}

#[test]
fn a_malformed_file_is_named_with_its_line() {
    let sandbox = create_sandbox();
    sandbox.write_file("bad.cl", read_manual_example().replace("1 2 3", "1 2"));
    sandbox
        .run("--cases bad.cl")
        .assert_exit_code(3)
        .assert_output_contains("bad.cl:9: expected 3 values, but found 2");
    sandbox.write_file("empty/notes.txt", "");
    sandbox.run("--cases empty").assert_exit_code(3).assert_output_contains("contains no .cl");
}

#[test]
fn the_fuzzer_reduces_a_miscompile_to_a_regression_test() {
    let sandbox = create_faulty_sandbox("do_loop_ends_early");
    sandbox
        .run("fuzz --seed 20 --kernels 1")
        .assert_exit_code(1)
        .assert_output_contains("wrong-loop");
    let finding = sandbox.read_file("clvet-findings/wrong-loop/seed_20.cl");
    assert!(finding.split("!*/").nth(1).unwrap().lines().count() < 30, "{finding}");
    sandbox.run("--cases clvet-findings user::").assert_exit_code(1);
    sandbox
        .with_env(clvet_faults::VARIABLE, "")
        .run("--cases clvet-findings user::")
        .assert_exit_code(0);
}
