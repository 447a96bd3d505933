//! Loaders that repeat a platform, and drivers whose dispatch table holds only tags.

use crate::{AFFECTED_SUBCASE, create_sandbox};
use clvet_selftest::{ProcessOutput, Sandbox};

const DRIVER_SOURCE: &str = include_str!("mocks/driver.c");
const LOADER_SOURCE: &str = include_str!("mocks/loader.c");
const RUN_IS_PRESENT: &str = "suggested_size::is_present --icd driver.so --output out";

/// Compiles `source` into `name.so`.
fn compile_library(sandbox: &Sandbox, name: &str, source: &str) {
    sandbox.write_file(&format!("{name}.c"), source);
    let arguments = format!("-shared -fPIC -o {name}.so {name}.c -ldl");
    let compiler = sandbox.create_command("cc").args(arguments.split(' ')).spawn().unwrap();
    ProcessOutput::wait_for(compiler).assert_exit_code(0);
}

/// `CLVET_TEST_LOADER` names a loader of `cl_khr_icd` 2.0 that replaces the mock.
fn create_mock_sandbox(driver_source: &str) -> Sandbox {
    let sandbox = create_sandbox().with_env("CLVET_DEVICE", "");
    compile_library(&sandbox, "driver", driver_source);
    compile_library(&sandbox, "loader", LOADER_SOURCE);
    let loader = std::env::var_os("CLVET_TEST_LOADER");
    let loader = loader.unwrap_or(sandbox.get_path("loader.so").into());
    sandbox.with_env("OPENCL_DYLIB_PATH", loader)
}

#[test]
fn a_driver_with_only_tags_is_identified_and_tested_once() {
    let sandbox = create_mock_sandbox(DRIVER_SOURCE);
    sandbox
        .run(RUN_IS_PRESENT)
        .assert_exit_code(0)
        .assert_output_contains("test result: ok. 1 passed");
    let library = &sandbox.read_log("out/results.jsonl")[0]["device"]["library"];
    assert_eq!(
        library["path"].as_str(),
        sandbox.get_path("driver.so").canonicalize().unwrap().to_str()
    );
    assert_eq!(library["hash"].as_str().unwrap().len(), 32);
}

#[test]
fn a_function_that_a_driver_with_only_tags_lacks_is_a_failure() {
    create_mock_sandbox(&format!("#define WITHOUT_SUGGESTED_SIZE\n{DRIVER_SOURCE}"))
        .run(RUN_IS_PRESENT)
        .assert_exit_code(1)
        .assert_output_contains("has null for clGetKernelSuggestedLocalWorkSize");
}

#[test]
fn a_driver_that_two_icd_files_name_is_tested_once() {
    let sandbox = create_sandbox().with_env("OCL_ICD_VENDORS", "vendors");
    let icd_file = std::fs::read("/etc/OpenCL/vendors/pocl.icd").unwrap();
    sandbox.write_file("vendors/first.icd", &icd_file);
    sandbox.write_file("vendors/second.icd", &icd_file);
    sandbox
        .run(AFFECTED_SUBCASE)
        .assert_exit_code(0)
        .assert_output_contains("test result: ok. 1 passed");
}
