//! Backtraces, gdb, valgrind and sanitizers, on PoCL under a layer with bugs that is written in C.

mod backtraces;
mod checkers;
mod in_process;

use clvet_selftest::{ProcessOutput, Sandbox};
use serde_json::Value;

const SELFTEST: &str = env!("CARGO_BIN_EXE_selftest");
/// The subcase in which the layer has its bug.
const AFFECTED_SUBCASE: &str = "buffers::serial@size_13";

/// A sandbox with the layer, compiled with `flags`, and its `bug`.
fn create_sandbox(bug: &str, flags: &str) -> Sandbox {
    let sandbox = Sandbox::new(SELFTEST);
    sandbox.write_file("layer.c", include_str!("../mocks/layer.c"));
    let arguments = format!("-shared -fPIC -pthread {flags} -o layer.so layer.c");
    run_program(&sandbox, "cc", arguments.split_whitespace()).assert_exit_code(0);
    let layer = sandbox.get_path("layer.so");
    // Other installed drivers would be loaded too, with reports of their own.
    sandbox
        .with_env("OCL_ICD_VENDORS", "pocl.icd")
        .with_env("OPENCL_LAYERS", layer)
        .with_env("BUG", bug)
}

fn run_program<'a>(
    sandbox: &Sandbox,
    program: &str,
    arguments: impl IntoIterator<Item = &'a str>,
) -> ProcessOutput {
    let child = sandbox.create_command(program).args(arguments).spawn();
    ProcessOutput::wait_for(child.unwrap_or_else(|error| panic!("{program}: {error}")))
}

/// The name and the outcome of each subcase in `out` that did not pass.
fn read_failures(sandbox: &Sandbox) -> Vec<(String, Value)> {
    let mut failures = Vec::new();
    for record in &sandbox.read_log("out/results.jsonl")[1..] {
        for subcase in
            record["subcases"].as_array().unwrap().iter().filter(|it| it["gate"] != "Pass")
        {
            let [case, label] = [&record["case"], &subcase["label"]].map(|it| it.as_str().unwrap());
            failures.push((clvet_core::format_full_name(case, label), subcase["outcome"].clone()));
        }
    }
    failures.sort_by(|a, b| a.0.cmp(&b.0));
    failures
}

/// `name: signature` for each failure in `out` that is no flake.
fn list_signatures(sandbox: &Sandbox) -> Vec<String> {
    let format_failure = |(name, outcome): (String, Value)| {
        assert!(outcome["flaky"].is_null(), "{name}: {outcome}");
        let signatures = outcome["signatures"].as_array().unwrap().iter();
        format!("{name}: {}", Vec::from_iter(signatures.map(|it| it.as_str().unwrap())).join(", "))
    };
    read_failures(sandbox).into_iter().map(format_failure).collect()
}
