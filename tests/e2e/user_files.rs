//! clvet replaces and deletes only what it wrote, and drivers write nothing among the user's files.

use crate::gate::WRONG_RESULT_FAULT;
use crate::{
    AFFECTED_SUBCASE, POCL_DEVICE, UNAFFECTED_SUBCASE, create_faulty_sandbox, create_sandbox,
};
use clvet_faults::areas::gate::DROPPED_FILE;

#[test]
fn sibling_runs_stay_and_the_device_directories_of_an_earlier_run_do_not() {
    let sandbox = create_sandbox();
    let siblings = ["24.1-rc1", "0.0-pocl-cpu-3.0"];
    for name in siblings {
        sandbox.run(&format!("{AFFECTED_SUBCASE} --output out/{name}")).assert_exit_code(0);
    }
    let sandbox = sandbox.with_env("POCL_DEVICES", format!("{0} {0}", *POCL_DEVICE));
    sandbox.run(&format!("{AFFECTED_SUBCASE} --output out")).assert_exit_code(0);
    sandbox.run(&format!("{UNAFFECTED_SUBCASE} --device 0.0 --output out")).assert_exit_code(0);
    for name in siblings {
        assert_eq!(
            sandbox.read_statuses(&format!("out/{name}/results.csv"))[AFFECTED_SUBCASE],
            "Pass"
        );
        sandbox.run(&format!("report out/{name}")).assert_exit_code(0);
    }
    assert!(!sandbox.get_path("out/0.1-pocl-cpu-3.1/results.csv").exists());
    sandbox
        .run("report out")
        .assert_exit_code(0)
        .assert_output_contains("test result: ok. 1 passed");
}

#[test]
fn a_file_that_the_user_wrote_or_edited_is_never_replaced() {
    for name in ["summary.md", "failures.csv", "results.jsonl", "results.previous.jsonl"] {
        let (sandbox, path) = (create_sandbox(), format!("out/{name}"));
        sandbox.run(&format!("{AFFECTED_SUBCASE} --output out")).assert_exit_code(0);
        let generated = if name == "summary.md" { sandbox.read_file(&path) } else { String::new() };
        let contents = generated + "my notes\n";
        sandbox.write_file(&path, &contents);
        sandbox
            .run(&format!("{AFFECTED_SUBCASE} --output out"))
            .assert_exit_code(3)
            .assert_output_contains(&path);
        assert_eq!(sandbox.read_file(&path), contents);
    }
}

#[test]
fn a_baseline_in_the_output_directory_is_never_replaced() {
    let sandbox = create_faulty_sandbox(WRONG_RESULT_FAULT);
    sandbox.run(&format!("{AFFECTED_SUBCASE} --output out")).assert_exit_code(1);
    let baseline = sandbox.read_file("out/failures.csv");
    for command in ["report out", AFFECTED_SUBCASE] {
        sandbox.run("report out").assert_exit_code(1);
        sandbox
            .run(&format!("{command} --baseline ./out/failures.csv --output out"))
            .assert_exit_code(3)
            .assert_output_contains("is an input of this run");
        assert_eq!(sandbox.read_file("out/failures.csv"), baseline);
    }
}

#[test]
fn a_baseline_beside_the_results_is_updated_and_kept() {
    let sandbox = create_faulty_sandbox(WRONG_RESULT_FAULT);
    let run = format!("{AFFECTED_SUBCASE} --baseline out/known.csv --output out");
    sandbox.run(&format!("{run} --update-baseline")).assert_exit_code(0);
    sandbox.run(&run).assert_exit_code(0).assert_output_contains("1 known failure");
}

#[test]
fn a_driver_writes_into_a_scratch_directory_that_is_deleted() {
    let sandbox = create_faulty_sandbox("drops_file");
    sandbox.write_file("tmp/.keep", "");
    let sandbox = sandbox.with_env("TMPDIR", "tmp").with_env("POCL_CACHE_DIR", "cache");
    sandbox.run(AFFECTED_SUBCASE).assert_exit_code(0);
    sandbox.run_with_stdin("exec", "1").assert_exit_code(0);
    assert!(!sandbox.get_path(DROPPED_FILE).exists() && sandbox.get_path("cache").is_dir());
    assert_eq!(sandbox.get_path("tmp").read_dir().unwrap().count(), 1);
    sandbox.run(&format!("{AFFECTED_SUBCASE} --working-directory tmp")).assert_exit_code(0);
    assert!(sandbox.get_path("tmp").join(DROPPED_FILE).exists());
}

#[test]
fn a_kernel_includes_files_relative_to_the_current_directory() {
    let sandbox = create_sandbox();
    sandbox.write_file("headers/value.h", "#define VALUE 5\n");
    let kernel = "kernel void k(global float *v) { *v = VALUE; }";
    sandbox.write_file("k.cl", format!("#include \"headers/value.h\"\n{kernel}"));
    assert_eq!(
        sandbox.run_with_stdin("exec k.cl", "1").assert_exit_code(0).stdout,
        "5.000000e+00\n"
    );
    let config =
        "[config]\nbuild_options: -I headers\n[test]\nkernel_name: k\narg_out: 0 buffer float[1] 5";
    sandbox.write_file("test.cl", format!("/*!\n{config}\n!*/\n#include <value.h>\n{kernel}"));
    sandbox.run("--cases test.cl user::").assert_exit_code(0);
}

#[test]
fn a_reproducer_does_not_replace_one_that_was_edited() {
    let (sandbox, stem) =
        (create_faulty_sandbox(WRONG_RESULT_FAULT), "workloads-memcpy-write_buffer-len_7");
    sandbox.write_file(&format!("{stem}.c"), "edited");
    sandbox
        .run(&format!("repro {AFFECTED_SUBCASE}"))
        .assert_exit_code(0)
        .assert_output_contains(&format!("wrote {stem}_2.c"));
    assert_eq!(sandbox.read_file(&format!("{stem}.c")), "edited");
}
