//! Runs one case and builds its record. An unexpected outcome is confirmed by further attempts.

use super::attempt::{Attempt, Outcomes};
use super::health::DeviceHealth;
use super::retries::Retries;
use super::timeouts::{CallHistory, TimeoutPolicy};
use super::{AttemptOptions, CapturedOutput, Pool, RunError};
use crate::selection::SelectedCase;
use clvet_core::Rule;
use clvet_framework::{Case, Settings};
use clvet_results::expectations::Expectations;
use clvet_results::{Outcome, Record, Status, SubcaseRecord, WORKER_EXIT};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};
use std::time::Instant;

/// Runs cases on one device, from any number of threads. Clones share their workers.
#[derive(Clone)]
pub struct CaseRunner {
    pub(super) pool: Arc<Pool>,
    pub(super) settings: Settings,
    pub(super) expectations: Arc<Expectations>,
    pub(super) call_history: Arc<Mutex<CallHistory>>,
    pub(super) health: Arc<Mutex<DeviceHealth>>,
    /// Runs the driver whose failures are the expected ones, instead of a baseline's.
    pub(super) base: Option<Arc<CaseRunner>>,
}

impl CaseRunner {
    pub fn new(pool: Pool, settings: Settings, expectations: Arc<Expectations>) -> Self {
        if expectations.baseline.lists_status(WORKER_EXIT, Status::Timeout) {
            pool.exit_monitor.expect_hang();
        }
        let (call_history, health) = Default::default();
        Self { pool: Arc::new(pool), settings, expectations, call_history, health, base: None }
    }

    pub fn with_base(self, base: Option<CaseRunner>) -> Self {
        Self { base: base.map(Arc::new), ..self }
    }

    pub fn run_case(&self, selected: &SelectedCase) -> Result<Record, RunError> {
        let (case, start, mut captured) =
            (selected.case, Instant::now(), CapturedOutput::default());
        let (outcomes, expectations) =
            self.run_attempts(selected, &mut captured).map_err(RunError::or_interrupted)?;
        let subcases = outcomes.into_iter().map(|(index, outcome)| {
            let mut subcase = SubcaseRecord::new(&case.labels[index], outcome);
            expectations.classify_subcase(&case.format_subcase_name(index), &mut subcase);
            subcase
        });
        Ok(Record {
            case: case.name.clone(),
            spec: case.rule.clause.format_url(),
            subcases: subcases.collect(),
            seconds: start.elapsed().as_secs_f32(),
            output: captured.driver_output.into_text(),
            observed: captured.observed,
            preceding_cases: Vec::new(),
        })
    }

    /// Runs the first subcase of `case` once, and returns its outcome and the driver's output.
    pub fn run_first_subcase(
        &self,
        case: &Case,
        options: AttemptOptions,
    ) -> Result<(Outcome, String), RunError> {
        let mut captured = CapturedOutput::default();
        let attempt = Attempt::new(self, case, &mut captured, options).run(&[0]);
        let outcome = attempt.map_err(RunError::or_interrupted)?.outcomes.remove(&0);
        Ok((outcome.expect("each subcase gets an outcome"), captured.driver_output.into_text()))
    }

    /// The policy with `scale`, adjusted for the slowdown and the hung calls seen so far.
    pub(super) fn create_timeout_policy(&self, scale: f64) -> TimeoutPolicy {
        let slowdown = match *self.health.lock().unwrap() {
            DeviceHealth::Verified { slowdown } if !self.pool.launcher.is_timeout_fixed => slowdown,
            _ => 1.0,
        };
        TimeoutPolicy {
            slowdown,
            hung_calls: self.call_history.lock().unwrap().list_hung_calls(),
            ..TimeoutPolicy::with_scale(scale)
        }
    }

    pub(super) fn is_unexpected(&self, case: &Case, subcase: usize, outcome: &Outcome) -> bool {
        self.expectations.classify(&case.format_subcase_name(subcase), outcome).is_unexpected()
    }

    pub(super) fn is_new_failure(&self, case: &Case, subcase: usize, outcome: &Outcome) -> bool {
        self.expectations.is_new_failure(&case.format_subcase_name(subcase), outcome)
    }

    /// Makes `outcome` a violation of `rule`, if it is a failure that has no finding yet.
    pub(super) fn assign_rule(&self, mut outcome: Outcome, rule: &Rule) -> Outcome {
        let version = self.pool.device.parse_version().unwrap_or(rule.clause.since);
        let kind = outcome.signatures.first().map(|signature| signature.kind);
        let create_finding = || kind.map(|kind| Box::new(rule.create_finding(kind, version)));
        outcome.finding = outcome.finding.take().or_else(create_finding);
        outcome
    }

    /// Whether `outcome` is a hang in an entry point that always hangs, which needs no
    /// confirmation.
    pub(super) fn is_in_hung_call(&self, outcome: &Outcome) -> bool {
        outcome.status == Status::Timeout && {
            let hung_calls = self.call_history.lock().unwrap().list_hung_calls();
            outcome.signatures.iter().any(|it| hung_calls.contains(&it.description()))
        }
    }

    pub(super) fn is_skipped(&self, case: &Case, subcase: usize) -> bool {
        self.expectations.find_skip_reason(&case.format_subcase_name(subcase)).is_some()
    }

    /// Returns the outcomes of `selected`, and what was expected of them.
    fn run_attempts(
        &self,
        selected: &SelectedCase,
        captured: &mut CapturedOutput,
    ) -> Result<(Outcomes, Arc<Expectations>), RunError> {
        let case = selected.case;
        let find_skip_reason =
            |index: usize| self.expectations.find_skip_reason(&case.format_subcase_name(index));
        let is_skipped = |index: &usize| self.is_skipped(case, *index);
        let subcases: Vec<_> =
            selected.executed_subcases.iter().copied().filter(|index| !is_skipped(index)).collect();
        // A fused failure is a real bug even where the filters did not select that subcase.
        let is_reported = |index: &usize, outcome: &mut Outcome| {
            let is_fused_failure =
                Some(*index) == case.fused_index() && outcome.status.is_failure();
            (is_fused_failure || selected.subcases.binary_search(index).is_ok())
                && !is_skipped(index)
        };
        let (mut outcomes, mut isolated_subcases) = (Outcomes::new(), BTreeSet::new());
        if !subcases.is_empty() {
            let first = Attempt::new(self, case, captured, AttemptOptions::FIRST).run(&subcases)?;
            (outcomes, isolated_subcases) = (first.outcomes, first.isolated_subcases);
            outcomes.retain(is_reported);
        }
        let runner = match &self.base {
            Some(base) => self.compare_with_base(base, selected, &outcomes)?,
            None => self.clone(),
        };
        let has_new_failure =
            outcomes.iter().any(|(&index, it)| runner.is_new_failure(case, index, it));
        runner.confirm_outcomes(case, &subcases, &isolated_subcases, &mut outcomes, captured)?;
        if has_new_failure {
            self.check_device()?;
        }
        for &index in &selected.subcases {
            // The fused subcase has no outcome if all other subcases are skipped.
            let find_reason = || {
                [index]
                    .iter()
                    .chain(&selected.executed_subcases)
                    .find_map(|&it| find_skip_reason(it))
            };
            outcomes
                .entry(index)
                .or_insert_with(|| Outcome::skipped(find_reason().unwrap_or_default()));
        }
        Ok((outcomes, runner.expectations))
    }

    /// Replaces each unexpected one of `outcomes` with the outcome of its further attempts. The
    /// subcases in `isolated_subcases` had a program to themselves, and the others shared that of
    /// `subcases`.
    fn confirm_outcomes(
        &self,
        case: &Case,
        subcases: &[usize],
        isolated_subcases: &BTreeSet<usize>,
        outcomes: &mut Outcomes,
        captured: &mut CapturedOutput,
    ) -> Result<(), RunError> {
        let is_unconfirmed = |&index: &usize, outcome: &mut Outcome| {
            self.expectations.needs_confirmation(&case.format_subcase_name(index), outcome)
                && !self.is_in_hung_call(outcome)
        };
        let mut pending: BTreeMap<_, _> = outcomes
            .extract_if(.., is_unconfirmed)
            .map(|(index, first)| {
                (index, Retries::new(&self.expectations, case.format_subcase_name(index), first))
            })
            .collect();
        while !pending.is_empty() {
            let allows_short_timeout = pending.values().all(Retries::allows_short_timeout);
            let options = if allows_short_timeout {
                AttemptOptions { needs_fresh_worker: true, ..AttemptOptions::FIRST }
            } else {
                AttemptOptions::CONFIRMATION
            };
            let indices: Vec<_> = pending.keys().copied().collect();
            let attempt = Attempt::new(self, case, captured, options);
            // Each subcase gets the program that it failed in.
            let mut attempt = match case.is_batch() {
                true if indices.iter().all(|it| isolated_subcases.contains(it)) => {
                    attempt.run_isolated(&indices)?
                }
                true => attempt.run(subcases)?,
                false => attempt.run(&indices)?,
            };
            for (index, retries) in &mut pending {
                let outcome = attempt.outcomes.remove(index).expect("each subcase gets an outcome");
                retries.record_attempt(outcome, attempt.was_slow);
            }
            let finished = pending.extract_if(.., |_, retries| retries.is_final());
            outcomes.extend(finished.map(|(index, retries)| (index, retries.into_outcome())));
        }
        Ok(())
    }
}
