//! Every fault is detected by the cases in its `caught_by`.

use crate::{BASELINES, CLVET, create_faulty_sandbox, create_sandbox};
use clvet_faults::Fault;
use clvet_faults::areas::{ADVISORY_FAULT_NAMES, AREAS, Area, OPTIONAL_AREAS};
use clvet_selftest::{ProcessOutput, Sandbox};
use std::path::Path;

/// The library that `ci/install-intel-runtime.sh` installs.
const INTEL_RUNTIME: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/ci/drivers/intel/lib/libintelocl.so");

/// Runs with the baselines in fixtures/, and writes the results to `out`. `filters_and_flags` are
/// separated by spaces.
fn run_with_baselines(
    sandbox: &Sandbox,
    filters_and_flags: &str,
    driver: &[&str],
) -> ProcessOutput {
    let mut command = sandbox.create_command(CLVET);
    command.args(filters_and_flags.split_whitespace()).args(driver);
    ProcessOutput::wait_for(
        command.args(["--output", "out", "--baseline", BASELINES]).spawn().unwrap(),
    )
}

fn run_on_pocl(sandbox: &Sandbox, filters_and_flags: &str) -> ProcessOutput {
    run_with_baselines(sandbox, filters_and_flags, &[])
}

/// Like [`run_on_pocl`], on a driver with SPIR-V and the extensions that PoCL 3.1 lacks.
pub fn run_on_intel(sandbox: &Sandbox, filters_and_flags: &str) -> ProcessOutput {
    assert!(
        Path::new(INTEL_RUNTIME).exists(),
        "{INTEL_RUNTIME} does not exist: run `ci/setup.sh --tests`"
    );
    run_with_baselines(sandbox, filters_and_flags, &["--icd", INTEL_RUNTIME, "--device", "intel"])
}

/// Asserts that the last run had subcases, and that none of them failed or was skipped.
#[track_caller]
pub fn assert_all_passed(sandbox: &Sandbox) {
    let statuses = sandbox.read_statuses("out/results.csv");
    let all_passed = statuses.values().all(|status| status == "Pass");
    assert!(!statuses.is_empty() && all_passed, "{statuses:#?}");
}

/// `CLVET_FAULTS_ONLY` narrows the tests to an area, or to the faults whose names contain it.
fn select_faults(areas: &[Area]) -> Vec<&'static Fault> {
    let pattern = std::env::var("CLVET_FAULTS_ONLY").unwrap_or_default();
    let select_from = |areas: &[Area]| -> Vec<_> {
        let faults = areas.iter().flat_map(|&(area, faults)| faults.iter().map(move |f| (area, f)));
        let faults =
            faults.filter(|(area, fault)| *area == pattern || fault.name.contains(&pattern));
        faults.map(|(_, fault)| fault).collect()
    };
    let has_match = !select_from(&[AREAS, OPTIONAL_AREAS].concat()).is_empty();
    assert!(has_match, "CLVET_FAULTS_ONLY={pattern} matches no area and no fault");
    select_from(areas)
}

fn assert_detected(faults: &[&Fault], run_filter: fn(&Sandbox, &str) -> ProcessOutput) {
    let mut undetected = Vec::new();
    for fault in faults {
        assert!(!fault.caught_by.is_empty(), "caught_by of {} is empty", fault.name);
        for filter in fault.caught_by.split_whitespace() {
            let sandbox = create_faulty_sandbox(fault.name);
            let run = run_filter(&sandbox, &format!("{filter} --fail-fast"));
            // A panic in the layer or in a case does not show that the case checks anything.
            let is_reported = match ADVISORY_FAULT_NAMES.contains(&fault.name) {
                true => run.code == Some(0) && run.stdout.contains("class: advisory"),
                false => run.code == Some(1),
            };
            let is_detected =
                is_reported && !sandbox.read_file("out/results.jsonl").contains("panicked");
            if !is_detected {
                undetected
                    .push(format!("{} by {filter}:\n{}{}", fault.name, run.stdout, run.stderr));
            }
        }
    }
    assert!(undetected.is_empty(), "not detected: {}", undetected.join("\n"));
}

#[test]
fn each_fault_is_detected() {
    assert_detected(&select_faults(AREAS), run_on_pocl);
}

#[test]
#[cfg_attr(not(target_arch = "x86_64"), ignore = "Intel's CPU runtime requires x86-64")]
fn each_fault_in_an_optional_feature_is_detected() {
    let faults = select_faults(OPTIONAL_AREAS);
    assert_detected(&faults, run_on_intel);

    // The control: the same cases pass without the faults.
    let filters: Vec<_> = faults.iter().map(|fault| fault.caught_by).collect();
    // Without a filter, the whole suite would run.
    if !filters.is_empty() {
        let sandbox = create_sandbox();
        run_on_intel(&sandbox, &filters.join(" ")).assert_exit_code(0);
        assert_all_passed(&sandbox);
    }
}

#[test]
fn fault_names_are_unique() {
    let mut seen = std::collections::HashSet::new();
    let mut names = clvet_faults::areas::list_faults().map(|fault| fault.name);
    assert_eq!(names.find(|name| !seen.insert(*name)), None);
}
