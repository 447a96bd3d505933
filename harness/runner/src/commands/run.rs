//! `clvet run`: from the command line to the results of each device.

use super::gate::BaselineChecker;
use super::trials::TrialRunner;
use super::{base_driver, header, list};
use crate::cli::{self, RunArgs};
use crate::output::{self, OutputDirectory};
use crate::selection::{self, SelectedCase};
use crate::supervisor::{Launcher, RunError, stop};
use crate::terminal::{self, OutputOptions};
use crate::{Suite, devices, via};
use anyhow::{Result, ensure};
use clvet_framework::Registry;
use clvet_results::expectations::ExpectationSources;
use clvet_results::{Exit, Header, Run, Selection};
use libtest_mimic::{ColorSetting, FormatSetting};
use std::collections::HashSet;
use std::time::Instant;

pub fn run_suite(suite: &Suite, args: &RunArgs) -> Result<Exit> {
    let inputs = args.gate.list_paths().chain(&args.skips).cloned().collect();
    let output = args.output.as_deref().filter(|_| !args.libtest.list);
    let mut output =
        output.map(|path| OutputDirectory::lock(path, inputs, args.resume)).transpose()?;
    output.iter_mut().try_for_each(OutputDirectory::invalidate)?;
    let registry = crate::load_registry(&args.cases)?;
    let cases = selection::select_cases(registry, &create_selection(args), suite.callers)?;
    let cases = selection::select_shard(cases, args.shard.unwrap_or_default());
    if args.libtest.list {
        return list::list_cases(suite, args, cases);
    }
    let (job_count, output_options) =
        (cli::resolve_job_count(args.jobs.or(args.libtest.test_threads))?, configure_output(args));
    ensure!(!args.libtest.bench, "clvet has no --bench cases");
    ensure!(
        !args.libtest.ignored || list::is_under_nextest(),
        "no case is ignored: one that a device cannot run is a skip"
    );
    let sources = args.get_sources(suite)?;

    stop::install_signal_handlers()?;
    let mut launcher = args.program_format.create_launcher(&args.devices)?;
    launcher.is_in_process = args.in_process;
    let job_count = if args.in_process { 1 } else { job_count };
    let mut runs = create_runs(suite, args, registry, &launcher, &sources, cases.len())?;
    // A process has one offline compiler, for one device.
    ensure!(
        !args.in_process || launcher.offline_compiler.is_none() || runs.len() == 1,
        "--in-process with --via spirv takes one device: choose it with --device"
    );
    let base_devices = base_driver::find_base_devices(args, &sources, &mut runs)?;
    let mut gate = BaselineChecker::new(&runs, sources, registry, output_options)?;
    for (run, expectations) in runs.iter_mut().zip(&gate.expectations) {
        let patterns = expectations.skips.texts().chain(expectations.hazards.patterns());
        run.header.selection.skip_patterns = patterns.map(String::from).collect();
    }
    let mut logs = Vec::new().into_iter();
    if let Some(output) = &mut output {
        output.prepare_runs(&mut runs)?;
        // The records that were gated by a base driver keep their gates.
        let pairs = runs.iter_mut().zip(&gate.expectations).filter(|_| base_devices.is_empty());
        pairs.for_each(|(run, expectations)| expectations.classify_run(run));
        logs = output.open_logs(&runs)?.into_iter();
    }

    let is_sharded = args.shard.is_some_and(|shard| shard.count > 1);
    // One shard may hold nothing but skips, and under nextest so may one of several devices.
    let may_skip_all =
        is_sharded || list::is_under_nextest() && runs.len() > 1 && !args.libtest.ignored;
    let start = Instant::now();
    for (index, run) in runs.iter_mut().enumerate().take_while(|_| !stop::is_requested()) {
        gate.begin_device(run, Some(registry));
        let pending_cases = list_pending_cases(run, &cases);
        output_options.print(&format_plan(run, &pending_cases));
        let expectations = &gate.expectations[index];
        let runner = TrialRunner {
            args,
            job_count,
            output_options,
            launcher: &launcher,
            expectations,
            base: base_devices.get(index),
        };
        let mut result = runner.run_cases(run, pending_cases, logs.next());
        match &result {
            Ok(()) if stop::is_requested() && !stop::was_signalled() => {
                result = Err(RunError::FailFast)
            }
            Ok(()) => {}
            Err(error) => {
                terminal::print_error(error);
                if matches!(error, RunError::DeviceLost(_)) {
                    stop::cancel_request();
                }
            }
        }
        gate.end_device(run, result, may_skip_all);
    }
    let elapsed = start.elapsed();
    let write_result = output
        .map_or(Ok(()), |output| output.write_reports(&runs))
        .and_then(|()| output::write_cts_results(&runs));
    if stop::was_signalled() && !runs.iter().all(Run::is_finished) {
        let hint = if args.output.is_some() { "; add --resume to continue" } else { "" };
        terminal::print_error(&format!("interrupted{hint}"));
    }
    Ok(gate.finish_run(&runs, write_result, Some(elapsed)))
}

/// A run without records for each selected device.
fn create_runs(
    suite: &Suite,
    args: &RunArgs,
    registry: &Registry,
    launcher: &Launcher,
    sources: &ExpectationSources,
    case_count: usize,
) -> Result<Vec<Run>> {
    let inventory = devices::query_inventory(launcher, args.output.is_some())?;
    let template = Header {
        format: clvet_results::log::FORMAT,
        suite: selection::compute_suite_id(registry, suite)?,
        loader: inventory.loader.clone(),
        seed: args.seed,
        depth: args.depth,
        via: args.program_format.via,
        offline_compiler: launcher
            .offline_compiler
            .as_ref()
            .map(|compiler| compiler.description.clone())
            .unwrap_or_default(),
        selection: create_selection(args),
        policy: args.gate.get_policy(),
        shard: args.shard.unwrap_or_default(),
        planned: case_count,
        start_time: output::get_current_time(),
        environment: clvet_results::environment::capture_variables(),
        ..Header::default()
    };
    let settings = clvet_framework::Settings { seed: args.seed, depth: args.depth };
    let mut runs = Vec::new();
    for mut device in devices::select_devices_for_gate(&inventory, &args.devices, sources)? {
        via::check_offline_compiler(launcher, &device)?;
        let mut rerun = header::format_rerun_prefix(
            suite,
            settings,
            &args.program_format,
            &args.cases,
            launcher,
            &inventory,
            &device,
        );
        if template.policy.strict {
            rerun += " --strict";
        }
        if args.output.is_some() {
            device.dependencies = header::hash_dependencies(launcher, &device)?;
        }
        let untested_extensions = registry.find_untested_extensions(&device.extensions);
        let header = Header { device, rerun, untested_extensions, ..template.clone() };
        runs.push(Run { header, records: Vec::new() });
    }
    Ok(runs)
}

fn create_selection(args: &RunArgs) -> Selection {
    let sort_and_dedup = |mut texts: Vec<String>| {
        texts.sort();
        texts.dedup();
        texts
    };
    Selection {
        filters: sort_and_dedup(
            args.libtest.filter.iter().chain(&args.more_filters).cloned().collect(),
        ),
        exact: args.libtest.exact,
        skip: sort_and_dedup(args.libtest.skip.clone()),
        extensions: sort_and_dedup(args.extension.clone()),
        entry_points: sort_and_dedup(args.entry_point.clone()),
        classes: args.gate.get_policy().classes,
        skip_patterns: Vec::new(),
    }
}

fn configure_output(args: &RunArgs) -> OutputOptions {
    let libtest = &args.libtest;
    match libtest.color {
        Some(ColorSetting::Always) => anstream::ColorChoice::Always.write_global(),
        Some(ColorSetting::Never) => anstream::ColorChoice::Never.write_global(),
        _ => {}
    }
    let quiet =
        libtest.quiet || libtest.format.is_some_and(|format| format != FormatSetting::Pretty);
    OutputOptions { quiet, verbose: libtest.show_output || libtest.nocapture }
}

/// Those of `cases` that have no record in `run` yet.
fn list_pending_cases(run: &Run, cases: &[SelectedCase]) -> Vec<SelectedCase> {
    let recorded: HashSet<_> = run.records.iter().map(|record| &record.case).collect();
    cases.iter().filter(|selected| !recorded.contains(&selected.case.name)).cloned().collect()
}

/// The line that precedes the results of `pending_cases`.
fn format_plan(run: &Run, pending_cases: &[SelectedCase]) -> String {
    let subcase_count = pending_cases.iter().map(|selected| selected.subcases.len()).sum();
    let resume_suffix = match run.records.is_empty() {
        true => String::new(),
        false => format!(", after {} already done", format_count(run.count_cases(), "case")),
    };
    let cases = format_count(pending_cases.len(), "case");
    format!("\nrunning {cases} ({}){resume_suffix}\n", format_count(subcase_count, "subcase"))
}

fn format_count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
