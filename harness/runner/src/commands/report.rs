//! `clvet report`, `diff` and `coverage`, which work on stored results.

use super::gate::BaselineChecker;
use crate::cli::{GateArgs, ReportArgs};
use crate::coverage::{Callers, CoveredItems, Report};
use crate::output::{self, OutputDirectory};
use crate::terminal::{self, OutputOptions};
use crate::{Suite, selection};
use anyhow::{Result, bail, ensure};
use clvet_results::files::resolve_path;
use clvet_results::triage::Grouper;
use clvet_results::{Exit, Run, merge, stored};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// How many cases of one device get their details printed. The reports have them all.
const MAX_DETAILED_CASES: usize = 20;

/// Each log in `paths` once, with its path.
fn read_logs(paths: &[impl AsRef<Path>]) -> Result<Vec<(PathBuf, Run)>> {
    let (mut logs, mut seen) = (Vec::new(), HashSet::new());
    for path in paths {
        logs.extend(stored::read_all(path.as_ref())?);
    }
    logs.retain(|(path, _)| seen.insert(resolve_path(path)));
    Ok(logs)
}

pub fn load_runs(paths: &[impl AsRef<Path>]) -> Result<Vec<Run>> {
    merge::merge_shards(read_logs(paths)?)
}

/// The runs of `args`, with the headers that their logs get in `--output`.
fn load_for_report(args: &ReportArgs) -> Result<Vec<Run>> {
    let mut logs = read_logs(&args.runs)?;
    if let Some(output) = args.output.as_deref().map(resolve_path) {
        // An earlier report inside an input directory is no input.
        if !args.runs.iter().any(|path| resolve_path(path).starts_with(&output)) {
            logs.retain(|(path, run)| {
                !(run.header.merged && resolve_path(path).starts_with(&output))
            });
            ensure!(
                !logs.is_empty(),
                "the only results are an earlier report in {}",
                output.display()
            );
        }
        let device_logs = stored::find_device_logs(&output).unwrap_or_default();
        for (path, Run { header, .. }) in &mut logs {
            let path = resolve_path(path);
            if path.parent() != Some(&output) && device_logs.iter().all(|log| log.path != path) {
                (header.merged, header.start_time) = (true, output::get_current_time());
            }
        }
    }
    let mut runs = merge::merge_shards(logs)?;
    let policy = args.gate.get_policy();
    for Run { header, .. } in &mut runs {
        let (selected, requested) = (&header.selection.classes, &policy.classes);
        if let Some(class) = requested.difference(selected).next().filter(|_| !selected.is_empty())
        {
            bail!("the run on {} did not select the class {class}", header.device);
        }
        header.policy.strict |= policy.strict;
        if !requested.is_empty() {
            header.policy.classes = requested.clone();
        }
    }
    Ok(runs)
}

pub fn report_runs(suite: &Suite, args: &ReportArgs) -> Result<Exit> {
    let (registry, output_options) =
        (crate::load_registry(&[])?, OutputOptions { quiet: false, verbose: false });
    let loaded = load_for_report(args).and_then(|runs| {
        let gate = BaselineChecker::new(
            &runs,
            args.gate.get_sources(suite, None)?,
            registry,
            output_options,
        )?;
        Ok((runs, gate))
    });
    // Reports of an earlier run are stale even if this one fails, unless they are its inputs.
    let overlaps_inputs = |output: &Path| {
        let (output, mut inputs) =
            (resolve_path(output), args.runs.iter().map(|it| resolve_path(it)));
        inputs.any(|input| input.starts_with(&output) || output.starts_with(&input))
    };
    let lock = |path| OutputDirectory::lock(path, args.gate.list_paths().cloned().collect(), false);
    if let Some(path) = args.output.as_deref().filter(|it| loaded.is_err() && !overlaps_inputs(it))
    {
        lock(path)
            .and_then(|mut output| output.invalidate())
            .unwrap_or_else(|it| terminal::print_error(&it));
    }
    let (mut runs, mut gate) = loaded?;

    let GateArgs { baseline, no_baseline, .. } = &args.gate;
    for (run, expectations) in runs.iter_mut().zip(&gate.expectations) {
        if baseline.is_some() || *no_baseline {
            expectations.classify_run(run);
        } else {
            expectations.adjust_gates(run);
        }
    }
    if let Some(mut output) = args.output.as_deref().map(lock).transpose()? {
        output.prepare_runs(&mut runs)?;
        output.open_logs(&runs)?;
        output.write_reports(&runs)?;
    }
    let write_result = output::write_cts_results(&runs);

    let suite_id = selection::compute_suite_id(registry, suite)?;
    for run in &runs {
        gate.begin_device(run, (run.header.suite == suite_id).then_some(registry));
        let mut grouper = Grouper::default();
        let details = run
            .records
            .iter()
            .map(|record| terminal::format_details(&run.header, record, Some(&mut grouper)));
        details
            .filter(|text| !text.is_empty())
            .take(MAX_DETAILED_CASES)
            .for_each(|text| terminal::print(&text));
        gate.end_device(run, Ok(()), false);
    }
    Ok(gate.finish_run(&runs, write_result, None))
}

pub fn diff_runs(before: &Path, after: &Path) -> Result<Exit> {
    let (before, after) = (load_runs(&[before])?, load_runs(&[after])?);
    let counts = (before.len(), after.len());
    ensure!(
        counts.0 == counts.1,
        "the runs have {} and {} devices: name the directory of one device in each",
        counts.0,
        counts.1
    );
    let mut exit = Exit::Clean;
    for (before, after) in before.iter().zip(&after) {
        let difference = clvet_results::report::Difference::between(before, after);
        terminal::print(&clvet_results::report::escape_unprintable(&difference.to_string()));
        exit = exit.max(difference.exit());
    }
    Ok(exit)
}

pub fn print_coverage(suite: &Suite, paths: &[PathBuf], list: bool, callers: bool) -> Result<Exit> {
    // The items of all runs are united, so shards may be missing.
    let stored = paths.iter().map(|path| stored::read_all(path)).collect::<Result<Vec<_>>>()?;
    let runs: Vec<_> = stored.into_iter().flatten().map(|(_, run)| run).collect();
    let suite_items = CoveredItems::parse(suite.reached);
    let text = match (list, runs.is_empty()) {
        _ if callers => {
            let cases = crate::load_registry(&[])?.cases().iter().map(|case| case.name.as_str());
            Callers::parse(suite.callers).add_runs(&Vec::from_iter(cases), &runs).to_string()
        }
        (true, true) => suite_items.to_string(),
        (true, false) => CoveredItems::from_runs(&runs).to_string(),
        (false, _) => Report { suite: &suite_items, gaps: suite.gaps, runs: &runs }.to_string(),
    };
    terminal::print(&clvet_results::report::escape_unprintable(&text));
    Ok(Exit::Clean)
}
