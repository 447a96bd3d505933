//! The cases, in modules that follow the specification, and the binary that runs them.

mod builtins;
mod coverage;
mod extensions;
mod generated;
mod images;
mod language;
mod runtime;
mod spirv;
mod workloads;

use clvet_runner::Suite;
use std::path::Path;

fn main() -> std::process::ExitCode {
    let baselines = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/baselines");
    clvet_runner::main(&Suite {
        version: env!("CARGO_PKG_VERSION"),
        command: if cfg!(test) { "cargo test --" } else { "clvet" },
        baseline: (cfg!(test) && baselines.is_dir()).then_some(baselines),
        hazards: include_str!("../fixtures/hazards.tsv"),
        additions: include_str!("additions.txt"),
        default_kernel: workloads::vec_io::ADD_ONE,
        reached: coverage::REACHED,
        callers: coverage::CALLERS,
        gaps: coverage::GAPS,
    })
}
