//! `--resume` and `clvet report` never take an earlier run's results for the latest.

use crate::{
    AFFECTED_SUBCASE, POCL_DEVICE, UNAFFECTED_SUBCASE, create_faulty_sandbox, create_sandbox,
};
use clvet_faults::VARIABLE;
use clvet_selftest::Sandbox;

fn run_shards(sandbox: &Sandbox) {
    for index in 1..=2 {
        sandbox.run(&format!(
            "--exact {AFFECTED_SUBCASE} {UNAFFECTED_SUBCASE} --shard {index}/2 --output out/{index}"
        ));
    }
}

#[test]
fn a_merged_log_does_not_hide_newer_shards() {
    for merged in ["out", "out/report"] {
        let sandbox = create_faulty_sandbox("");
        run_shards(&sandbox);
        sandbox.run(&format!("report out --output {merged}")).assert_exit_code(0);
        let sandbox = sandbox.with_env(VARIABLE, "crash");
        run_shards(&sandbox);
        sandbox.run("report out").assert_exit_code(1);
        sandbox
            .run(&format!("report out --output {merged}"))
            .assert_exit_code(1)
            .assert_output_contains("test result: FAILED. 1 passed");
    }
}

#[test]
fn a_log_that_is_older_than_the_runs_below_it_is_refused() {
    let sandbox = create_sandbox();
    sandbox.run(&format!("{AFFECTED_SUBCASE} --output out")).assert_exit_code(0);
    run_shards(&sandbox);
    sandbox
        .run("report out")
        .assert_exit_code(3)
        .assert_output_contains("out/results.jsonl is older than out/1/results.jsonl");
    sandbox.run("report out/1 out/2").assert_exit_code(0);
}

#[test]
fn a_run_that_fails_to_start_leaves_nothing_that_passes() {
    for arguments in ["", "--resume"] {
        let sandbox = create_faulty_sandbox("");
        for name in ["a", "b"] {
            sandbox.run(&format!("{AFFECTED_SUBCASE} --output out/{name}")).assert_exit_code(0);
        }
        let sandbox = sandbox.with_env(VARIABLE, "no_devices");
        sandbox.run(&format!("{AFFECTED_SUBCASE} --output out/b {arguments}")).assert_exit_code(3);
        for path in ["out", "out/b"] {
            sandbox
                .run(&format!("report {path}"))
                .assert_exit_code(3)
                .assert_output_contains("latest run in out/b did not start");
        }
        assert!(!sandbox.get_path("out/b/junit.xml").exists());
        let sandbox = sandbox.with_env(VARIABLE, "");
        sandbox.run(&format!("{AFFECTED_SUBCASE} --output out/b {arguments}")).assert_exit_code(0);
        sandbox.run("report out").assert_exit_code(0);
    }
}

#[test]
fn other_driver_variables_make_another_run() {
    let sandbox = create_sandbox();
    let resume = format!("{AFFECTED_SUBCASE} --output out --resume");
    sandbox.run(&resume).assert_exit_code(0);
    let sandbox = sandbox.with_env("CUDA_VISIBLE_DEVICES", "1");
    sandbox.run(&resume).assert_exit_code(0).assert_output_contains("1 case already done");
    let sandbox = sandbox.with_env("POCL_WORK_GROUP_METHOD", "loops");
    sandbox
        .run(&resume)
        .assert_exit_code(3)
        .assert_output_contains("the variable POCL_WORK_GROUP_METHOD differs");
}

#[test]
fn a_rebuilt_library_that_the_driver_loads_makes_another_run() {
    let sandbox = create_sandbox();
    sandbox.run(&format!("{AFFECTED_SUBCASE} --output installed")).assert_exit_code(0);
    let device = &sandbox.read_log("installed/results.jsonl")[0]["device"];
    let library = std::path::Path::new(device["library"]["path"].as_str().unwrap());
    // PoCL opens the module of its device at run time, from a directory beside its library.
    for module in library.with_file_name("pocl").read_dir().unwrap().flatten() {
        let name = format!("pocl/{}", module.file_name().display());
        sandbox.write_file(&name, std::fs::read(module.path()).unwrap());
    }
    sandbox.write_file("libpocl.so.2", std::fs::read(library).unwrap());
    let resume = "runtime::platform::version --icd libpocl.so.2 --output out --resume";
    sandbox.run(resume).assert_exit_code(0);
    let module = "pocl/libpocl-devices-pthread.so";
    sandbox
        .write_file(module, [std::fs::read(sandbox.get_path(module)).unwrap(), vec![0]].concat());
    sandbox
        .run(resume)
        .assert_exit_code(3)
        .assert_output_contains("the library libpocl-devices-pthread.so differs");
}

#[test]
fn shards_that_ran_on_several_devices_are_found() {
    let sandbox = create_sandbox().with_env("POCL_DEVICES", format!("{0} {0}", *POCL_DEVICE));
    run_shards(&sandbox);
    sandbox
        .run("report out")
        .assert_exit_code(0)
        .assert_output_contains("test result: ok. 4 passed");
    for index in 1..=2 {
        std::fs::remove_dir_all(sandbox.get_path(format!("out/{index}/0.1-pocl-cpu-3.1"))).unwrap();
    }
    sandbox.run("report out").assert_exit_code(3).assert_output_contains("only 1 of 2 devices");
}
