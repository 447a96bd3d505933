//! A crash, a hang or a nonzero status at a worker's exit, as the result `worker::exit`.

use super::execution::OutcomeCollector;
use super::{BoundedText, CapturedOutput, CaseRunner, EXTENDED_SCALE, RunError, Worker, stop};
use crate::protocol::Request;
use clvet_results::baseline::Baseline;
use clvet_results::{Outcome, Record, Status, SubcaseRecord, WORKER_EXIT};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

/// The timeout for the exit of a worker that has had a failure.
const TIMEOUT_AFTER_FAILURE: Duration = Duration::from_secs(2);
/// The timeout for an exit that is known to hang.
const KNOWN_HANG_TIMEOUT: Duration = Duration::from_millis(500);
/// How many of a worker's last cases the rerun command names.
const MAX_PRECEDING_CASES: usize = 20;

clvet_framework::rules! {
    /// A process that has used the driver exits when and how it asks to.
    PROCESS_EXIT: UNSPECIFIED;
}

pub struct AbnormalExit {
    pub outcome: Outcome,
    /// What the driver printed during the exit.
    pub output: String,
    /// The requests that the worker ran, with only the subcases that passed.
    history: Vec<Request>,
    /// The exit may be caused by a failure that has its own result, or by a short timeout.
    is_inconclusive: bool,
}

/// Shuts workers down, and collects the exits that are not clean.
#[derive(Default)]
pub struct ExitMonitor {
    abnormal_exits: Mutex<Vec<AbnormalExit>>,
    is_known_to_hang: AtomicBool,
}

impl ExitMonitor {
    pub fn expect_hang(&self) {
        self.is_known_to_hang.store(true, Relaxed);
    }

    pub fn retire_worker(&self, mut worker: Worker) {
        let short_timeout = match self.is_known_to_hang.load(Relaxed) {
            true => Some(KNOWN_HANG_TIMEOUT),
            false => worker.has_failed.then_some(TIMEOUT_AFTER_FAILURE),
        };
        let mut output = BoundedText::default();
        let Some(outcome) = worker.shut_down(short_timeout, &mut output) else { return };
        let is_hang = outcome.status == Status::Timeout;
        if is_hang && short_timeout.is_none() {
            self.expect_hang();
        }
        self.abnormal_exits.lock().unwrap().push(AbnormalExit {
            outcome,
            output: output.into_text(),
            history: std::mem::take(&mut worker.history),
            is_inconclusive: worker.has_failed || is_hang && short_timeout.is_some(),
        });
    }
}

impl CaseRunner {
    /// Shuts all workers down, and returns their abnormal exits, the easiest to reproduce first.
    fn take_abnormal_exits(&self) -> Vec<AbnormalExit> {
        self.pool.retire_idle_workers();
        let mut exits = std::mem::take(&mut *self.pool.exit_monitor.abnormal_exits.lock().unwrap());
        exits.sort_by_key(|exit| (exit.is_inconclusive, exit.history.len()));
        exits
    }

    /// Shuts all workers down, and returns the abnormal exits that have no other known cause. None
    /// is replayed.
    pub fn take_conclusive_exits(&self) -> Vec<AbnormalExit> {
        self.take_abnormal_exits().into_iter().filter(|exit| !exit.is_inconclusive).collect()
    }

    /// Shuts all workers down, and returns the record of their exits if one was abnormal. With
    /// `is_whole_suite`, clean exits get a record too if the baseline has an entry for them.
    pub fn check_exits(&self, is_whole_suite: bool) -> Result<Option<Record>, RunError> {
        let exits = self.take_abnormal_exits();
        let is_listed = self.expectations.baseline.get_expected_gate(WORKER_EXIT).is_some();
        let mut record = (is_listed && is_whole_suite).then(|| self.create_exit_record(None));
        let (mut runner, mut base_exits) = (self.clone(), Baseline::default());
        for mut exit in exits {
            exit.outcome = self.assign_rule(exit.outcome, &PROCESS_EXIT);
            if runner.expectations.classify(WORKER_EXIT, &exit.outcome).is_unexpected() {
                match self.replay_history(&exit.history)? {
                    Some(outcome) => exit.outcome = outcome,
                    None if exit.is_inconclusive => continue,
                    None => {
                        exit.outcome.flaky = true;
                        exit.outcome.detail +=
                            "\nthe failure did not recur when the cases were run again";
                    }
                }
                if let Some(base) = &self.base
                    && let Some(outcome) = base.replay_history(&exit.history)?
                {
                    base_exits.add_outcome(WORKER_EXIT, &outcome, false);
                    runner = self.with_baseline(base_exits.clone());
                }
            }
            if record.insert(runner.create_exit_record(Some(exit))).subcases[0].gate.is_unexpected()
            {
                break;
            }
        }
        if stop::is_requested() { Err(RunError::Interrupted) } else { Ok(record) }
    }

    /// Runs `history` in a fresh worker, and returns the failure at its exit.
    fn replay_history(&self, history: &[Request]) -> Result<Option<Outcome>, RunError> {
        let mut worker = self.pool.acquire_worker(true).map_err(RunError::or_interrupted)?;
        let mut collector = OutcomeCollector::new(self.create_timeout_policy(EXTENDED_SCALE));
        for request in history {
            let result = worker.execute(request, &mut CapturedOutput::default(), &mut collector);
            if result.map_err(|error| RunError::from(error).or_interrupted())?.must_retire_worker {
                return Ok(None);
            }
        }
        let failure = worker.shut_down(None, &mut BoundedText::default());
        Ok(failure.map(|outcome| self.assign_rule(outcome, &PROCESS_EXIT)))
    }

    fn create_exit_record(&self, exit: Option<AbnormalExit>) -> Record {
        let (outcome, output, history) =
            exit.map(|exit| (exit.outcome, exit.output, exit.history)).unwrap_or_default();
        let mut subcase = SubcaseRecord::new("", outcome);
        self.expectations.classify_subcase(WORKER_EXIT, &mut subcase);
        let mut preceding_cases: Vec<_> =
            history.into_iter().filter_map(Request::into_case_name).collect();
        preceding_cases.dedup();
        preceding_cases.drain(..preceding_cases.len().saturating_sub(MAX_PRECEDING_CASES));
        Record {
            case: WORKER_EXIT.into(),
            subcases: vec![subcase],
            output,
            preceding_cases,
            ..Record::default()
        }
    }
}
