//! Finding devices, and the messages when there are none.

use crate::{AFFECTED_SUBCASE, POCL_DEVICE, create_faulty_sandbox, create_sandbox, find_oclgrind};
use clvet_selftest::Sandbox;

#[test]
fn each_way_to_have_no_device_gets_its_remedy() {
    let no_loader = create_sandbox().with_env("OPENCL_DYLIB_PATH", "/no/libOpenCL.so.1");
    no_loader
        .run(AFFECTED_SUBCASE)
        .assert_exit_code(3)
        .assert_output_contains("no OpenCL loader")
        .assert_output_contains("ocl-icd-libopencl1");
    let no_platform =
        create_sandbox().with_env("OCL_ICD_VENDORS", "vendors").with_env("OCL_ICD_FILENAMES", "");
    no_platform.write_file("vendors/README", "");
    no_platform
        .run(AFFECTED_SUBCASE)
        .assert_exit_code(3)
        .assert_output_contains("no OpenCL platform")
        .assert_output_contains("pocl-opencl-icd");
    no_platform.run("devices").assert_exit_code(3);
    create_faulty_sandbox("no_devices")
        .run(AFFECTED_SUBCASE)
        .assert_exit_code(3)
        .assert_output_contains("Portable Computing Language has no device");
    create_faulty_sandbox("no_devices")
        .with_env("CLVET_DEVICE", "")
        .run(AFFECTED_SUBCASE)
        .assert_exit_code(3)
        .assert_output_contains("has no device");
    create_faulty_sandbox("devices_unlistable")
        .run(AFFECTED_SUBCASE)
        .assert_exit_code(3)
        .assert_output_contains("CL_OUT_OF_HOST_MEMORY");
    create_faulty_sandbox("crash_while_listing")
        .run(AFFECTED_SUBCASE)
        .assert_exit_code(3)
        .assert_output_contains("crashed or hung")
        .assert_output_contains("pocl.icd alone")
        .assert_output_contains("--icd");
    create_faulty_sandbox("no_context")
        .run(AFFECTED_SUBCASE)
        .assert_exit_code(3)
        .assert_output_contains("cannot create a context")
        .assert_output_contains("CL_DEVICE_NOT_AVAILABLE");
    create_sandbox()
        .run(&format!("{AFFECTED_SUBCASE} --device pocl --device nonesuch"))
        .assert_exit_code(3)
        .assert_output_contains("no device matches \"nonesuch\"")
        .assert_output_contains("--device pocl");
}

/// Makes PoCL and Oclgrind the installed drivers, and selects neither.
fn install_two_drivers(sandbox: Sandbox) -> Sandbox {
    sandbox.write_file("vendors/pocl.icd", std::fs::read("/etc/OpenCL/vendors/pocl.icd").unwrap());
    sandbox.write_file("vendors/oclgrind.icd", find_oclgrind());
    sandbox.with_env("OCL_ICD_VENDORS", "vendors").with_env("CLVET_DEVICE", "")
}

#[test]
fn an_installed_driver_that_does_not_load_is_an_error_unless_it_is_left_out() {
    let sandbox = install_two_drivers(create_sandbox());
    sandbox
        .run(AFFECTED_SUBCASE)
        .assert_exit_code(0)
        .assert_output_contains("test result: ok. 2 passed");
    for (library, reason) in
        [("/absent/libpocl.so", "No such file"), ("libm.so.6", "does not export")]
    {
        sandbox.write_file("vendors/pocl.icd", library);
        for selection in ["", "--device 0", "--device cpu"] {
            sandbox
                .run(&format!("{AFFECTED_SUBCASE} {selection}"))
                .assert_exit_code(3)
                .assert_output_contains("pocl.icd")
                .assert_output_contains(reason);
        }
        sandbox
            .run(&format!("{AFFECTED_SUBCASE} --device oclgrind"))
            .assert_exit_code(0)
            .assert_output_contains("does not load");
    }
}

#[test]
fn a_driver_with_a_baseline_and_no_device_is_an_error_unless_it_is_left_out() {
    let sandbox = install_two_drivers(create_faulty_sandbox(""));
    sandbox
        .run(&format!("{AFFECTED_SUBCASE} --baseline known/ --update-baseline"))
        .assert_exit_code(0);
    let sandbox = sandbox.with_env(clvet_faults::VARIABLE, "pocl_has_no_devices");
    let run =
        |selection: &str| sandbox.run(&format!("{AFFECTED_SUBCASE} --baseline known {selection}"));
    run("")
        .assert_exit_code(3)
        .assert_output_contains("has no device")
        .assert_output_contains("known/pocl-cpu-3.1.csv");
    run("--device cpu").assert_exit_code(3);
    run("--device oclgrind").assert_exit_code(0);
    std::fs::remove_file(sandbox.get_path("known/pocl-cpu-3.1.csv")).unwrap();
    run("").assert_exit_code(0).assert_output_contains("has no device");
}

#[test]
fn flags_win_over_variables() {
    let sandbox = create_sandbox().with_env("CL_PLATFORM_INDEX", "99");
    sandbox.run(AFFECTED_SUBCASE).assert_exit_code(0);
    let sandbox = sandbox.with_env("CLVET_DEVICE", "");
    sandbox
        .run(AFFECTED_SUBCASE)
        .assert_exit_code(3)
        .assert_output_contains("no device matches CL_PLATFORM_INDEX=99");
    sandbox
        .with_env("CLVET_DEVICE", "nonesuch")
        .run(&format!("{AFFECTED_SUBCASE} --device POCL"))
        .assert_exit_code(0);
}

#[test]
fn a_driver_that_is_not_installed_is_tested_and_known_by_its_file() {
    let sandbox = create_sandbox();
    sandbox.run(&format!("{AFFECTED_SUBCASE} --output out")).assert_exit_code(0);
    let library = sandbox.read_log("out/results.jsonl")[0]["device"]["library"]["path"]
        .as_str()
        .unwrap()
        .to_owned();
    let sandbox = sandbox.with_env("OCL_ICD_VENDORS", "/none");
    sandbox
        .run(&format!("{AFFECTED_SUBCASE} --icd {library} --output out --resume"))
        .assert_exit_code(0)
        .assert_output_contains("1 case already done");
    // PoCL looks for its modules beside its library.
    let modules = std::path::Path::new(&library).with_file_name("pocl");
    clvet_core::os::create_symlink(&modules, &sandbox.get_path("pocl")).unwrap();
    sandbox.write_file("rebuilt.so", [std::fs::read(&library).unwrap(), vec![0]].concat());
    sandbox
        .run(&format!("{AFFECTED_SUBCASE} --icd rebuilt.so --output out --resume"))
        .assert_exit_code(3)
        .assert_output_contains("the driver library differs");
    sandbox.write_file("text.so", "not a library");
    sandbox
        .run("devices --icd text.so")
        .assert_exit_code(3)
        .assert_output_contains("cannot load the driver");
    sandbox
        .run("devices --icd absent.so")
        .assert_exit_code(3)
        .assert_output_contains("--icd absent.so");
}

#[test]
fn several_devices_get_a_directory_each() {
    let sandbox = create_sandbox().with_env("POCL_DEVICES", format!("{0} {0}", *POCL_DEVICE));
    sandbox.run(&format!("{AFFECTED_SUBCASE} --output out")).assert_exit_code(0);
    let directories: Vec<_> = sandbox
        .get_path("out")
        .read_dir()
        .unwrap()
        .flatten()
        .filter(|entry| entry.path().join("results.csv").exists())
        .collect();
    assert_eq!(directories.len(), 2);
    let stdout = sandbox.run("report out").assert_exit_code(0).stdout;
    assert_eq!(["device result: ok", "test result:"].map(|it| stdout.matches(it).count()), [2, 1]);
    assert_eq!(sandbox.read_file("out/summary.md").matches("| ok |").count(), 2);
}

#[test]
fn only_opencl_variables_are_recorded() {
    let sandbox = create_sandbox()
        .with_env("POCL_MAX_PTHREAD_COUNT", "2")
        .with_env("DEPLOY_TARGET", "private")
        .with_env("POCL_CI_TOKEN", "private");
    sandbox.run(&format!("{AFFECTED_SUBCASE} --output out")).assert_exit_code(0);
    assert_eq!(
        sandbox.read_log("out/results.jsonl")[0]["environment"]["POCL_MAX_PTHREAD_COUNT"],
        "2"
    );
    assert!(!sandbox.read_file("out/results.jsonl").contains("private"));
}
