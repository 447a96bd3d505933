//! One pass over some subcases of a case. It continues after a crash, and bisects a failed batch.

use super::timeouts::{EXTENDED_SCALE, ListedHang, TimeoutPolicy};
use super::{CapturedOutput, CaseRunner, ExecutionListener, RunError};
use crate::protocol::Request;
use clvet_core::Rule;
use clvet_framework::{Case, ExecutionResult};
use clvet_results::{FailureKind, MismatchCount, Outcome, Signature, Status};
use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

/// The maximum number of subcases in one program, if a skips file lists the fused subcase.
const MAX_UNFUSED_BATCH_SIZE: usize = 12;
/// A failed batch with more subcases than this is split into groups before single subcases.
const MAX_UNGROUPED_BATCH_SIZE: usize = 16;

/// Outcomes by subcase index.
pub type Outcomes = BTreeMap<usize, Outcome>;

#[derive(Clone, Copy)]
pub struct AttemptOptions {
    /// Start in a worker that has run nothing.
    pub needs_fresh_worker: bool,
    /// The [`TimeoutPolicy::scale`]. With `None` it is 1, and listed hangs get shorter timeouts.
    pub timeout_scale: Option<f64>,
}

impl AttemptOptions {
    pub const FIRST: Self = Self { needs_fresh_worker: false, timeout_scale: None };
    /// For confirming the outcomes of an earlier attempt.
    pub const CONFIRMATION: Self =
        Self { needs_fresh_worker: true, timeout_scale: Some(EXTENDED_SCALE) };
}

pub struct Attempt<'a> {
    runner: &'a CaseRunner,
    case: &'a Case,
    captured: &'a mut CapturedOutput,
    options: AttemptOptions,
    /// A call exceeded its default timeout.
    pub was_slow: bool,
    pub outcomes: Outcomes,
    /// The subcases that got their outcome with no other subcase in the program.
    pub isolated_subcases: BTreeSet<usize>,
    /// The first failure that no subcase has in isolation.
    fused_failure: Option<Outcome>,
}

/// A failure that is not yet attributed to one subcase.
struct BatchFailure {
    /// The subcases that were active.
    candidates: Vec<usize>,
    outcome: Outcome,
}

impl<'a> Attempt<'a> {
    pub fn new(
        runner: &'a CaseRunner,
        case: &'a Case,
        captured: &'a mut CapturedOutput,
        options: AttemptOptions,
    ) -> Self {
        let (was_slow, outcomes, isolated_subcases, fused_failure) = Default::default();
        Self {
            runner,
            case,
            captured,
            options,
            was_slow,
            outcomes,
            isolated_subcases,
            fused_failure,
        }
    }

    /// Gives each of `subcases` an outcome, and the fused subcase too if the case has one.
    pub fn run(mut self, subcases: &[usize]) -> Result<Self, RunError> {
        let (expectations, case) = (&self.runner.expectations, self.case);
        // A subcase that is known to crash or hang would end the whole batch.
        let needs_isolation = |subcase: usize| {
            let name = case.format_subcase_name(subcase);
            let is_listed = |status| expectations.baseline.lists_status(&name, status);
            case.is_batch() && (is_listed(Status::Crash) || is_listed(Status::Timeout))
        };
        let (isolated, batched): (Vec<_>, Vec<_>) =
            subcases.iter().partition(|&&subcase| needs_isolation(subcase));
        let is_skipped = |subcase| expectations.skips.matches(&case.format_subcase_name(subcase));
        let max_batch_size = match case.fused_index().is_some_and(is_skipped) {
            true => MAX_UNFUSED_BATCH_SIZE,
            false => usize::MAX,
        };
        for group in batched.chunks(max_batch_size).chain(isolated.chunks(1)) {
            self.run_group(group)?;
        }
        if let Some(fused_index) = case.fused_index() {
            self.isolate_mismatches()?;
            let are_all_skipped = self.outcomes.values().all(|it| it.status == Status::Skip);
            let skip = self.outcomes.values().next().filter(|_| are_all_skipped);
            let outcome = self.fused_failure.take().or(skip.cloned()).unwrap_or_default();
            self.outcomes.insert(fused_index, outcome);
        }
        Ok(self)
    }

    /// Gives each of `subcases` the outcome that it has in a program of its own.
    pub fn run_isolated(mut self, subcases: &[usize]) -> Result<Self, RunError> {
        subcases.iter().try_for_each(|&subcase| self.run_group(&[subcase]).map(drop))?;
        Ok(self)
    }

    /// Runs `group` until each of its subcases has an outcome. Returns whether there was a
    /// [`BatchFailure`].
    fn run_group(&mut self, group: &[usize]) -> Result<bool, RunError> {
        group.iter().for_each(|subcase| drop(self.outcomes.remove(subcase)));
        let (mut pending, mut has_failed) = (group.to_vec(), false);
        while !pending.is_empty() {
            if let Some(failure) = self.execute_in_worker(&pending)? {
                self.bisect_failure(failure)?;
                has_failed = true;
            }
            pending.retain(|subcase| !self.outcomes.contains_key(subcase));
        }
        Ok(has_failed)
    }

    /// Attributes `failure` to the candidates that have it in isolation, or else to the fused
    /// subcase.
    fn bisect_failure(&mut self, failure: BatchFailure) -> Result<(), RunError> {
        let BatchFailure { candidates, outcome } = failure;
        // In isolation, each candidate would hang in the same entry point.
        if candidates.len() == 1 || self.runner.is_in_hung_call(&outcome) {
            for &subcase in &candidates {
                let rule = self.case.get_rule(subcase);
                self.outcomes.insert(subcase, self.runner.assign_rule(outcome.clone(), rule));
            }
            self.isolated_subcases.extend(candidates);
            return Ok(());
        }
        let count = candidates.len();
        let group_size = if count > MAX_UNGROUPED_BATCH_SIZE { count.isqrt() } else { 1 };
        let mut is_reproduced = false;
        for group in candidates.chunks(group_size) {
            is_reproduced |= self.run_group(group)?;
        }
        if !is_reproduced {
            self.record_fused_failure(outcome);
        }
        Ok(())
    }

    fn record_fused_failure(&mut self, outcome: Outcome) {
        let detail = format!("only with the subcases in one program: {}", outcome.detail);
        let outcome = self.runner.assign_rule(outcome, &self.case.rule);
        // An advisory finding, or a program that the offline compiler rejected, must not hide a
        // failure of another fused program.
        self.fused_failure.take_if(|failure| {
            failure.status == Status::Skip || failure.is_advisory() && outcome.status.is_failure()
        });
        self.fused_failure.get_or_insert(Outcome { detail, accuracy: None, ..outcome });
    }

    /// A subcase that fails in the batch but passes in isolation is a failure of the fused subcase.
    /// Each isolated run costs a build, so the others are only rerun if the first one passes.
    fn isolate_mismatches(&mut self) -> Result<(), RunError> {
        let baseline = &self.runner.expectations.baseline;
        let is_candidate = |&(&subcase, outcome): &(&usize, &Outcome)| {
            outcome.status == Status::Fail
                && !self.isolated_subcases.contains(&subcase)
                && !baseline.lists_status(&self.case.format_subcase_name(subcase), Status::Fail)
                && self.runner.is_unexpected(self.case, subcase, outcome)
        };
        let candidates = self.outcomes.iter().filter(is_candidate);
        let candidates: Vec<_> = candidates.map(|(&subcase, it)| (subcase, it.clone())).collect();
        let mut fused_failures = Vec::new();
        for (index, (subcase, mut batched)) in candidates.into_iter().enumerate() {
            self.run_group(&[subcase])?;
            let isolated = self.outcomes.get_mut(&subcase).expect("`run_group` sets the outcome");
            if isolated.status == Status::Pass {
                batched.detail = format!("@{}: {}", self.case.labels[subcase], batched.detail);
                fused_failures.push(batched);
                continue;
            }
            // Once the baseline lists this failure, the subcase only runs in the batch.
            if isolated.status == Status::Fail && isolated.signatures != batched.signatures {
                isolated.signatures.extend(batched.signatures);
            }
            if index == 0 {
                break;
            }
        }
        if let Some(first) = fused_failures.first() {
            let subcase_count = self.case.runnable_subcases().len();
            let signatures = vec![sum_fused_failures(&fused_failures, subcase_count)];
            self.record_fused_failure(Outcome { signatures, ..first.clone() });
        }
        Ok(())
    }

    /// Sends `pending` to one worker.
    fn execute_in_worker(&mut self, pending: &[usize]) -> Result<Option<BatchFailure>, RunError> {
        let (runner, case) = (self.runner, self.case);
        let is_fresh = std::mem::take(&mut self.options.needs_fresh_worker) || case.isolated;
        let mut worker = runner.pool.acquire_worker(is_fresh)?;
        let mut state = AttemptState {
            runner,
            case,
            timeout_scale: self.options.timeout_scale,
            active_subcases: pending[..1].to_vec(),
            start_time: Instant::now(),
            active_rule: None,
            outcomes: Outcomes::new(),
        };
        let request = Request::run(case, pending, runner.settings);
        let ExecutionResult { failure, must_retire_worker } =
            worker.execute(&request, self.captured, &mut state)?;
        let AttemptState { active_subcases, active_rule, start_time, mut outcomes, .. } = state;
        let failure = match active_rule {
            Some(rule) => failure.map(|outcome| runner.assign_rule(outcome, &rule)),
            None => failure,
        };
        self.was_slow |= worker.watchdog.was_slow;
        // A hang under a shortened timeout says little about its entry point.
        let hang = failure.as_ref().filter(|it| it.status == Status::Timeout);
        let hang = hang.filter(|_| !worker.watchdog.policy.is_shortened());
        let mut call_history = runner.call_history.lock().unwrap();
        call_history.record_successes(&self.captured.observed);
        if let Some(call) = hang.and(worker.get_unproven_call()) {
            call_history.record_hang(call);
        }
        drop(call_history);
        let is_new_failure = |&(&subcase, outcome): &(&usize, &Outcome)| {
            runner.is_new_failure(case, subcase, outcome)
        };
        if must_retire_worker || case.isolated || outcomes.iter().any(|it| is_new_failure(&it)) {
            runner.pool.retire_worker(worker);
        } else {
            runner.pool.release_worker(worker);
        }
        // On a lost device, each further subcase would cost another timeout or another worker.
        let active_failures = failure
            .iter()
            .flat_map(|outcome| active_subcases.iter().map(move |subcase| (subcase, outcome)));
        let mut new_failures = outcomes.iter().chain(active_failures).filter(is_new_failure);
        if new_failures.any(|(_, it)| may_be_device_loss(it) && !runner.is_in_hung_call(it)) {
            runner.check_device()?;
        }
        self.outcomes.append(&mut outcomes);
        let has_run = |subcase: &usize| {
            self.outcomes.get(subcase).is_none_or(|outcome| outcome.status != Status::Skip)
        };
        if let [subcase] = pending.iter().copied().filter(has_run).collect::<Vec<_>>()[..] {
            self.isolated_subcases.insert(subcase);
        }
        Ok(failure.map(|outcome| {
            let mut candidates = active_subcases.clone();
            candidates.retain(|subcase| !self.outcomes.contains_key(subcase));
            // If every active subcase has an outcome, the release of their objects failed.
            if candidates.is_empty() {
                candidates = active_subcases;
            }
            let seconds = start_time.elapsed().as_secs_f32();
            BatchFailure { candidates, outcome: Outcome { seconds, ..outcome } }
        }))
    }
}

fn may_be_device_loss(outcome: &Outcome) -> bool {
    let mut kinds = outcome.signatures.iter().map(|signature| signature.kind);
    kinds.any(|kind| matches!(kind, FailureKind::Hang | FailureKind::FailedCall))
}

/// One signature for all `failures` that occur only in a fused program of `subcase_count` subcases.
fn sum_fused_failures(failures: &[Outcome], subcase_count: usize) -> Signature {
    let signatures = failures.iter().flat_map(|failure| &failure.signatures);
    let counts = signatures.map(|it| it.mismatches.unwrap_or(MismatchCount { wrong: 1, total: 1 }));
    let wrong = counts.clone().map(|count| count.wrong).sum();
    let total = counts.map(|count| count.total).max().unwrap_or(1) * subcase_count as u64;
    Signature::new(FailureKind::WrongResult, "only in a fused program")
        .with_mismatches(Some(MismatchCount { wrong, total }))
}

/// The progress of the execution in one worker.
struct AttemptState<'a> {
    runner: &'a CaseRunner,
    case: &'a Case,
    timeout_scale: Option<f64>,
    active_subcases: Vec<usize>,
    /// The rule that a crash or a hang violates, if it is not that of the subcase.
    active_rule: Option<Rule>,
    /// When `active_subcases` last changed.
    start_time: Instant,
    outcomes: Outcomes,
}

impl ExecutionListener for AttemptState<'_> {
    fn set_active_subcases(&mut self, subcases: Vec<usize>) -> TimeoutPolicy {
        (self.active_subcases, self.start_time) = (subcases, Instant::now());
        let mut policy = self.runner.create_timeout_policy(self.timeout_scale.unwrap_or(1.0));
        if self.timeout_scale.is_none() {
            policy.listed_hang =
                ListedHang::find(&self.runner.expectations, self.case, &self.active_subcases);
        }
        policy
    }

    fn set_active_rule(&mut self, rule: Option<Rule>) {
        self.active_rule = rule;
    }

    fn record_outcome(&mut self, subcase: usize, outcome: Outcome) {
        self.outcomes.insert(subcase, outcome);
    }
}
