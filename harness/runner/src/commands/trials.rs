//! Runs the cases of one device as libtest-mimic trials, each of which acquires a worker.

use super::base_driver::BaseDevice;
use super::libtest_output::run_with_relay;
use crate::cli::RunArgs;
use crate::selection::SelectedCase;
use crate::supervisor::{CaseRunner, Launcher, Pool, RunError, stop};
use crate::terminal::{self, OutputOptions, Progress};
use anyhow::anyhow;
use clvet_framework::Settings;
use clvet_results::expectations::Expectations;
use clvet_results::log::Writer;
use clvet_results::triage::Grouper;
use clvet_results::{Exit, Record, Run};
use libtest_mimic::{Completion, Failed, Trial};
use std::sync::{Arc, Mutex};

pub struct TrialRunner<'a> {
    pub args: &'a RunArgs,
    pub job_count: usize,
    pub output_options: OutputOptions,
    pub launcher: &'a Launcher,
    pub expectations: &'a Arc<Expectations>,
    pub base: Option<&'a BaseDevice>,
}

/// Passes each record to the terminal, the log and the run as its case ends.
struct RecordSink {
    run: Run,
    log: Option<Writer>,
    progress: Progress,
    fail_fast: bool,
    /// The first error other than an interruption.
    error: Option<RunError>,
    /// How many cases have no record yet.
    pending_count: usize,
    /// The record that finishes the run. It is stored after the result of the workers' exits, so
    /// that no log appears finished without that result.
    last_record: Option<Record>,
}

impl TrialRunner<'_> {
    /// Adds the records of `cases` to `run`. After an error or an interruption, which is no error,
    /// `run` has the records of the cases that ended before it.
    pub fn run_cases(
        &self,
        run: &mut Run,
        cases: Vec<SelectedCase>,
        log: Option<Writer>,
    ) -> Result<(), RunError> {
        let settings = Settings { seed: run.header.seed, depth: run.header.depth };
        let pool = Pool::new(self.launcher, &run.header.device);
        let base = self.base.map(|BaseDevice { launcher, device, expectations }| {
            CaseRunner::new(Pool::new(launcher, device), settings, expectations.clone())
        });
        let runner =
            Arc::new(CaseRunner::new(pool, settings, self.expectations.clone()).with_base(base));
        // The workers of a resumed run do not execute the cases that have a record.
        let is_whole_suite = run.records.is_empty() && run.header.selects_whole_suite();
        let sink = Arc::new(Mutex::new(RecordSink {
            run: std::mem::take(run),
            log,
            progress: Progress::new(self.output_options, cases.len()),
            fail_fast: self.args.fail_fast,
            error: None,
            pending_count: cases.len(),
            last_record: None,
        }));
        let create_trial = |selected: SelectedCase| {
            let (runner, sink) = (runner.clone(), sink.clone());
            Trial::ignorable_test(&selected.case.name, move || {
                let result = match stop::is_requested() {
                    true => Err(RunError::Interrupted),
                    false => runner.run_case(&selected),
                };
                sink.lock().unwrap().handle_case_result(result)
            })
        };
        let thread_count = self.job_count.min(cases.len()).max(1);
        let trials = cases.into_iter().map(create_trial).collect();
        // The verdict comes from the records, which account for baselines and subcases.
        let relay_result = run_with_relay(
            &self.args.libtest,
            self.output_options.quiet,
            thread_count,
            |arguments| {
                _ = libtest_mimic::run(arguments, trials);
            },
        );
        let mut sink = sink.lock().unwrap();
        let exit_result =
            relay_result.map_err(RunError::from).and_then(|()| runner.check_exits(is_whole_suite));
        drop(runner);
        sink.handle_exit_result(exit_result, self.output_options);
        *run = std::mem::take(&mut sink.run);
        run.sort();
        match sink.error.take() {
            Some(error @ RunError::OpenFailed(..)) if thread_count > 1 => {
                Err(self.explain_open_failure(error, run))
            }
            error => error.map_or(Ok(()), Err),
        }
    }

    /// Adds a hint to `error` if the device can be opened now that no other worker uses it.
    fn explain_open_failure(&self, error: RunError, run: &Run) -> RunError {
        stop::cancel_request();
        let is_exclusive = self.launcher.open_device(&run.header.device).is_ok();
        stop::request();
        if !is_exclusive {
            return error;
        }
        anyhow!("{error}\nThe driver seems to allow one process at a time: use --jobs 1.").into()
    }
}

impl RecordSink {
    fn handle_case_result(
        &mut self,
        result: Result<Record, RunError>,
    ) -> Result<Completion, Failed> {
        let record = match result {
            Ok(record) => record,
            Err(RunError::Interrupted) => {
                return Ok(Completion::ignored_with("the run stopped first"));
            }
            Err(error) => return Err(self.abort_run(error)),
        };
        self.progress.report_record(&self.run.header, &record);
        let status_counts = record.count_statuses();
        let completion = match status_counts.get_exit() {
            _ if status_counts.is_all_skipped() => {
                Ok(Completion::ignored_with(record.subcases[0].format_explanation()))
            }
            Exit::Clean => Ok(Completion::Completed),
            _ => {
                let details = terminal::format_details(
                    &self.run.header,
                    &record,
                    Some(&mut Grouper::default()),
                );
                Err(anstream::adapter::strip_str(&details).into())
            }
        };
        if self.fail_fast && status_counts.failed > 0 {
            stop::request();
        }
        self.pending_count -= 1;
        if self.pending_count == 0 {
            self.last_record = Some(record);
        } else {
            self.store_record(record);
        }
        completion
    }

    /// `result` is that of [`CaseRunner::check_exits`].
    fn handle_exit_result(
        &mut self,
        result: Result<Option<Record>, RunError>,
        options: OutputOptions,
    ) {
        let has_failed = |record: &Record| record.count_statuses().failed > 0;
        let last_record = self.last_record.take().filter(|it| result.is_ok() || has_failed(it));
        match result {
            Ok(Some(record)) => {
                self.progress.report_record(&self.run.header, &record);
                if options.quiet {
                    options.print(&terminal::format_details(
                        &self.run.header,
                        &record,
                        Some(&mut Grouper::default()),
                    ));
                }
                self.store_record(record);
            }
            Ok(None) | Err(RunError::Interrupted) => {}
            Err(error) => drop(self.abort_run(error)),
        }
        last_record.into_iter().for_each(|record| self.store_record(record));
    }

    fn store_record(&mut self, record: Record) {
        if let Some(Err(error)) = self.log.as_mut().map(|log| log.append(&record)) {
            // A record after a partially written one would corrupt the log.
            self.log = None;
            self.abort_run(error.into());
        }
        self.run.add_record(record);
    }

    fn abort_run(&mut self, error: RunError) -> Failed {
        stop::request();
        self.error.get_or_insert(error).to_string().into()
    }
}
