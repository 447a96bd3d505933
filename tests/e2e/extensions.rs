//! The cases of extensions that the driver may lack, and the report of extensions without a case.

use crate::faults::{assert_all_passed, run_on_intel};
use crate::{AFFECTED_SUBCASE, create_faulty_sandbox};
use clvet_faults::areas::extensions::EMULATED_EXTENSIONS;

#[test]
fn cases_pass_on_emulated_extensions() {
    let sandbox = create_faulty_sandbox(EMULATED_EXTENSIONS.name);
    let filters = "extensions::semaphore extended_versioning pci_bus_info device_address::as_argument \
         command_buffer::errors::enqueue queue_properties@adds_profiling queue_properties@removes_out_of_order";
    sandbox.run(&format!("{filters} --output out")).assert_exit_code(0);
    assert_all_passed(&sandbox);
    assert!(sandbox.read_statuses("out/results.csv").len() > 40);
    let log = sandbox.read_file("out/results.jsonl");
    assert!(
        log.contains(r#""clEnqueueWaitSemaphoresKHR":[0]"#),
        "results.jsonl records no call of clEnqueueWaitSemaphoresKHR"
    );
}

#[test]
#[cfg_attr(not(target_arch = "x86_64"), ignore = "Intel's CPU runtime requires x86-64")]
fn cases_pass_on_revision_1_0_0_of_command_buffers() {
    let sandbox = create_faulty_sandbox(EMULATED_EXTENSIONS.name);
    run_on_intel(&sandbox, "command_buffer::commands back_to_back").assert_exit_code(0);
    assert_all_passed(&sandbox);
}

#[test]
fn reports_name_an_extension_that_has_no_case() {
    let sandbox = create_faulty_sandbox("extension_without_its_base");
    sandbox.run(&format!("{AFFECTED_SUBCASE} --output out")).assert_exit_code(0);
    let header = &sandbox.read_log("out/results.jsonl")[0];
    let contains =
        |list: &serde_json::Value, name: &str| list.as_array().unwrap().contains(&name.into());
    assert!(contains(&header["untested_extensions"], "cl_khr_gl_depth_images"));
    assert!(contains(&header["device"]["extensions"], "cl_khr_fp64"));
    assert!(!contains(&header["untested_extensions"], "cl_khr_fp64"));
    assert!(sandbox.read_file("out/summary.md").contains("`cl_khr_gl_depth_images`"));
}
