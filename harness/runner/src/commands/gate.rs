//! The gate of a run: what is expected of each device, its verdict, and the final verdict.

use crate::selection;
use crate::supervisor::RunError;
use crate::terminal::{self, OutputOptions};
use anyhow::{Result, ensure};
use clvet_framework::Registry;
use clvet_results::expectations::{ExpectationSources, Expectations, update_baselines};
use clvet_results::hazards::HAZARD_PREFIX;
use clvet_results::report::escape_unprintable;
use clvet_results::{Exit, Gate, Header, ProgramFormat, Run};
use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

pub struct BaselineChecker {
    /// One for each device.
    pub expectations: Vec<Arc<Expectations>>,
    sources: ExpectationSources,
    output_options: OutputOptions,
    /// Of the devices whose runs have ended, in order. An interrupted run is `Ok`.
    results: Vec<Result<(), RunError>>,
    exit: Exit,
}

/// Whether an error such as a lost device ended a run, so that nothing of it goes into a baseline.
/// A run that `--fail-fast` ended has its verdict without the remaining cases.
fn is_aborted(result: &Result<(), RunError>) -> bool {
    !matches!(result, Ok(()) | Err(RunError::FailFast))
}

impl BaselineChecker {
    /// Reads every file first, so that an invalid line is reported before any case runs.
    pub fn new(
        runs: &[Run],
        sources: ExpectationSources,
        registry: &Registry,
        output_options: OutputOptions,
    ) -> Result<Self> {
        let drivers: BTreeSet<_> =
            runs.iter().map(|run| run.header.device.format_own_driver_slug()).collect();
        ensure!(
            drivers.len() <= 1 || !sources.updating || sources.get_baseline_directory().is_some(),
            "one baseline file cannot record several drivers: give --baseline a directory, or choose a --device"
        );
        let (mut expectations, mut unused) = (Vec::new(), BTreeSet::new());
        for run in runs {
            let device_expectations = Expectations::read(&sources, &run.header)?;
            for patterns in [&device_expectations.flakes, &device_expectations.skips] {
                unused.extend(selection::check_patterns(registry, patterns)?);
            }
            expectations.push(Arc::new(device_expectations));
        }
        if !unused.is_empty() {
            terminal::print_notice(
                format!("patterns that match no subcase:\n{}", terminal::format_list(unused))
                    .trim_end(),
            );
        }
        Ok(Self { expectations, sources, output_options, results: Vec::new(), exit: Exit::Clean })
    }

    /// Prints the next device and its baseline, and the entries that `registry` has no subcase for.
    pub fn begin_device(&self, run: &Run, registry: Option<&Registry>) {
        let Expectations { paths, fallback_version, baseline, .. } =
            &*self.expectations[self.results.len()];
        let Header { device, base_device, via, offline_compiler, .. } = &run.header;
        let mut text = format!("\ndevice {}.{}: {device}\n", device.index.0, device.index.1);
        text.extend(base_device.iter().map(|base| format!("base: {base}\n")));
        match via {
            ProgramFormat::Source => {}
            ProgramFormat::Binary => text += "via: binary\n",
            ProgramFormat::Spirv => text += &format!("via: spirv ({offline_compiler})\n"),
        }
        if let Some(nearest) = fallback_version {
            let version = device.format_version_slug();
            text += &format!(
                "no baseline for version {version}: using the nearest version, {nearest}\n"
            );
        }
        text.extend(paths.iter().map(|path| format!("baseline: {}\n", path.display())));
        if let Some(path) = self.sources.baseline.as_ref().filter(|_| paths.is_empty()) {
            let (driver, path) = (device.format_own_driver_slug(), path.display());
            text += &format!("no baseline for {driver} in {path}: no failure is expected\n");
        }
        let unknown_names = registry
            .map(|registry| selection::find_unknown_names(registry, baseline.names()))
            .unwrap_or_default();
        if !unknown_names.is_empty() {
            text += &format!(
                "baseline entries that name no case or subcase:\n{}",
                terminal::format_list(unknown_names)
            );
        }
        self.output_options.print(&escape_unprintable(&text));
    }

    /// Prints the summary of the current device. `may_skip_all` allows it to have only skips.
    pub fn end_device(&mut self, run: &Run, result: Result<(), RunError>, may_skip_all: bool) {
        self.print_summary(run);
        let status_counts = run.count_statuses();
        let mut exit = status_counts.get_exit();
        if self.sources.updating {
            // No baseline can record an intermittent result.
            let has_flakes = run.subcases().any(|(_, subcase)| subcase.gate == Gate::Flake);
            exit = if has_flakes { Exit::Failed } else { Exit::Clean };
        }
        let has_verdict = if !run.is_finished() {
            let (count, planned) = (run.count_cases(), run.header.planned);
            terminal::print_notice(&format!("only {count} of {planned} cases have a result"));
            matches!(result, Err(RunError::FailFast)) && !self.sources.updating
        } else if status_counts.is_all_skipped() && !may_skip_all {
            terminal::print_notice(
                "nothing was tested: every selected subcase was skipped on this device",
            );
            false
        } else {
            !is_aborted(&result)
        };
        if !has_verdict {
            exit = Exit::Unfinished;
        }
        if self.expectations.len() > 1 {
            self.output_options.print(&terminal::format_result(
                "device",
                status_counts,
                exit,
                None,
            ));
        }
        self.exit = self.exit.max(exit);
        self.results.push(result);
    }

    fn print_summary(&self, run: &Run) {
        let untested = &run.header.untested_extensions;
        if run.header.selection.is_everything() && !untested.is_empty() {
            let text = format!("\nextensions that clvet does not test: {}\n", untested.join(" "));
            self.output_options.print(&escape_unprintable(&text));
        }
        let unexpected = run.subcases().filter(|(_, subcase)| {
            subcase.gate.is_unexpected() && !subcase.outcome.status.is_failure()
        });
        let names = terminal::format_list(unexpected.map(|(record, subcase)| {
            format!("{} {}", subcase.gate, record.format_subcase_name(subcase))
        }));
        if !names.is_empty() {
            self.output_options.print(&format!("\nnot as expected:\n{names}"));
        }
        self.output_options.print(&super::triage::format_ending(run));
        let causes = [
            (clvet_cl::NOT_COMPILED, "the offline compiler's failures"),
            (HAZARD_PREFIX, "known hazards of this driver"),
        ];
        for (marker, cause) in causes {
            let outcomes = run.subcases().map(|(_, subcase)| &subcase.outcome);
            let skips = outcomes.filter(|it| !it.was_attempted() && it.detail.contains(marker));
            if let count @ 1.. = skips.count() {
                terminal::print_notice(&format!(
                    "{cause} skipped {count} of the subcases; --show-output gives the reasons"
                ));
            }
        }
    }

    /// Updates the baseline with `--update-baseline`, and prints the verdict on all devices.
    /// `write_result` is the result of writing the reports.
    pub fn finish_run(
        self,
        runs: &[Run],
        write_result: Result<()>,
        elapsed: Option<Duration>,
    ) -> Exit {
        let mut exit = self.exit;
        // If a device did not run, there is a verdict only after `--fail-fast`.
        let has_failed_fast = self.results.iter().any(|it| matches!(it, Err(RunError::FailFast)));
        if self.results.len() < runs.len() && (self.sources.updating || !has_failed_fast) {
            exit = Exit::Unfinished;
        }
        for error in
            [self.update_baseline_files(runs), write_result].into_iter().filter_map(Result::err)
        {
            terminal::print_error(&error);
            exit = Exit::Unfinished;
        }
        let status_counts =
            runs.iter().flat_map(Run::subcases).map(|(_, subcase)| subcase.gate).collect();
        self.output_options.print(&terminal::format_result("test", status_counts, exit, elapsed));
        exit
    }

    fn update_baseline_files(&self, runs: &[Run]) -> Result<()> {
        let ended = runs.iter().zip(&self.expectations).zip(&self.results);
        let recorded: Vec<_> = ended
            .filter(|(_, result)| self.sources.updating && !is_aborted(result))
            .map(|((run, expectations), _)| (run, &**expectations))
            .collect();
        for path in update_baselines(&self.sources, &recorded)? {
            self.output_options
                .print(&format!("\nupdated {}\n", escape_unprintable(&path.to_string_lossy())));
        }
        Ok(())
    }
}
