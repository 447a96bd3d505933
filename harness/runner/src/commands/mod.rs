//! The subcommands.

mod base_driver;
mod exec;
mod explain;
mod fuzz;
mod gate;
mod header;
mod libtest_output;
mod list;
mod missing;
pub mod recording;
mod report;
pub mod repro;
mod rules;
mod run;
mod triage;
mod trials;

use crate::cli::{self, Cli, Command, DeviceArgs};
use crate::supervisor::Launcher;
use crate::{Suite, devices, terminal};
use anyhow::Result;
use clap::FromArgMatches;
use clvet_results::Exit;

pub fn dispatch_command(suite: &Suite) -> Result<Exit> {
    let mut parser = cli::create_parser(suite.version);
    let parsed = parser.try_get_matches_from_mut(std::env::args_os());
    let cli = match parsed.and_then(|matches| Cli::from_arg_matches(&matches)) {
        Ok(cli) => cli,
        Err(message) => {
            message.print().ok();
            return Ok(if message.use_stderr() { Exit::Unfinished } else { Exit::Clean });
        }
    };
    match cli.command.unwrap_or(Command::Run(Box::new(cli.run))) {
        Command::Run(args) => run::run_suite(suite, &args),
        Command::Devices { missing_for: None, devices } => list_devices(&devices),
        Command::Devices { missing_for: Some(_), devices } => {
            missing::list_missing_features(&devices)
        }
        Command::Exec(args) => exec::execute_kernel(suite, &args),
        Command::Fuzz(args) => fuzz::run_campaign(suite, &args),
        Command::Explain(args) => explain::explain_subcase(suite, &args),
        Command::Repro(args) => repro::write_reproducer(suite, &args),
        Command::Report(args) => report::report_runs(suite, &args),
        Command::Triage { runs, format } => triage::triage_runs(&runs, format),
        Command::Diff { before, after } => report::diff_runs(&before, &after),
        Command::Coverage { runs, list, callers } => {
            report::print_coverage(suite, &runs, list, callers)
        }
        Command::Rules { filter, format } => rules::list_rules(&filter, format),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut parser, "clvet", &mut script);
            terminal::print(&String::from_utf8_lossy(&script));
            Ok(Exit::Clean)
        }
    }
}

fn list_devices(args: &DeviceArgs) -> Result<Exit> {
    let inventory = devices::query_inventory(&Launcher::new(args)?, false)?;
    let selected = if args.device.is_empty() {
        None
    } else {
        Some(devices::select_devices(&inventory, args)?)
    };
    let listing = devices::format_listing(&inventory, |device| {
        selected.as_ref().is_none_or(|selected| selected.contains(device))
    });
    terminal::print(&clvet_results::report::escape_unprintable(&listing));
    let has_devices = inventory.platforms.iter().any(|platform| !platform.devices.is_empty());
    Ok(if has_devices { Exit::Clean } else { Exit::Unfinished })
}
