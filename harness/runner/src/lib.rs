//! The command line, selection, supervisor and workers.
//!
//! The process that the user starts never loads a driver. It starts copies of itself as workers.
//! The exception is `--in-process`.

mod cli;
mod commands;
mod coverage;
mod devices;
pub mod exec;
mod offline;
mod output;
mod protocol;
mod selection;
mod supervisor;
mod terminal;
mod via;
mod worker;

use clvet_framework::Registry;
use clvet_results::Exit;
use std::path::PathBuf;
use std::process::ExitCode;

clvet_core::interpose_signal_functions!();

/// What a binary passes to the runner, besides the cases that it registers.
#[derive(Default)]
pub struct Suite {
    pub version: &'static str,
    /// How a user starts this binary, up to its own arguments.
    pub command: &'static str,
    /// The baseline that applies unless the user names one.
    pub baseline: Option<PathBuf>,
    /// The subcases that can crash a machine, as `clvet_results::hazards` reads them.
    pub hazards: &'static str,
    /// The revision that added each case, as `clvet_results::additions` reads them.
    pub additions: &'static str,
    /// The kernel of `clvet exec` when the user gives none.
    pub default_kernel: &'static str,
    /// What the cases are known to reach, as `clvet coverage --list` prints it for their runs.
    pub reached: &'static str,
    /// The cases that call each entry point, as `clvet coverage --callers` prints them.
    pub callers: &'static str,
    /// Lines of the form `item: reason`, for the items that no case reaches.
    pub gaps: &'static str,
}

pub fn main(suite: &Suite) -> ExitCode {
    let result = match std::env::args_os().nth(1) {
        Some(first) if first == protocol::WORKER_FLAG => worker::main(),
        _ => commands::dispatch_command(suite),
    };
    let exit = result.unwrap_or_else(|error| {
        terminal::print_error(&error);
        Exit::Unfinished
    });
    worker::in_process::mark_run_finished();
    ExitCode::from(get_exit_code(exit))
}

fn get_exit_code(exit: Exit) -> u8 {
    // The flag also applies where the other arguments do not parse.
    let is_bisecting = std::env::args_os().any(|argument| argument == "--bisect");
    if is_bisecting { exit.get_bisect_code() } else { exit.code() }
}

/// The compiled-in cases and those of the user's `files`, for the life of the process.
fn load_registry(files: &[PathBuf]) -> anyhow::Result<&'static Registry> {
    let mut registry = Registry::gather();
    files
        .iter()
        .try_for_each(|path| clvet_framework::kernel_test::declare_path(&mut registry, path))?;
    let registry = registry.finish();
    registry.validate().map_err(anyhow::Error::msg)?;
    Ok(clvet_core::leak(registry))
}

/// A registry of the one case that a file defines.
fn create_file_registry(
    name: &str,
    definition: clvet_framework::Definition,
) -> anyhow::Result<Registry> {
    let mut registry = Registry::default();
    clvet_framework::kernel_test::declare(&mut registry, name, definition)?;
    Ok(registry)
}
