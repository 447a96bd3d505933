//! `--base-icd`: derives the baseline of each case from the same subcases on another driver.

use super::attempt::{Attempt, Outcomes};
use super::{AttemptOptions, CapturedOutput, CaseRunner, RunError};
use crate::selection::SelectedCase;
use clvet_framework::Case;
use clvet_results::baseline::Baseline;
use clvet_results::{Outcome, Status};
use std::sync::Arc;

/// How often a subcase runs on the base driver before its failure counts as a regression. The base
/// driver may have that failure only intermittently.
const MAX_BASE_ATTEMPTS: usize = 3;

impl CaseRunner {
    /// This runner, with `baseline` instead of its own.
    pub(super) fn with_baseline(&self, baseline: Baseline) -> Self {
        Self { expectations: Arc::new(self.expectations.with_baseline(baseline)), ..self.clone() }
    }

    /// This runner, with a baseline of what `base` does in the subcases of `selected` that have
    /// failed or were skipped in `outcomes`.
    pub(super) fn compare_with_base(
        &self,
        base: &CaseRunner,
        selected: &SelectedCase,
        outcomes: &Outcomes,
    ) -> Result<Self, RunError> {
        let case = selected.case;
        let mut pending = outcomes.clone();
        pending.retain(|_, outcome| outcome.status != Status::Pass && outcome.was_attempted());
        let (mut runner, mut baseline) = (self.clone(), Baseline::default());
        for attempt_index in 0..MAX_BASE_ATTEMPTS {
            // A failure may depend on the other subcases in its program.
            let has_fused = case.fused_index().is_some_and(|index| pending.contains_key(&index));
            let mut subcases = match has_fused || case.is_batch() && attempt_index == 1 {
                true => selected.executed_subcases.clone(),
                false => pending.keys().copied().collect(),
            };
            subcases
                .retain(|&index| !base.is_skipped(case, index) && !self.is_skipped(case, index));
            if pending.is_empty() || subcases.is_empty() {
                break;
            }
            // The short timeout of a listed hang would make a slow base driver excuse a hang.
            let options =
                AttemptOptions { needs_fresh_worker: attempt_index > 0, timeout_scale: Some(1.0) };
            // The base driver need not isolate the failures that this one has.
            let expected = create_baseline(case, &pending, self.expectations.policy.strict);
            let (base, mut captured) = (base.with_baseline(expected), CapturedOutput::default());
            let base_outcomes =
                Attempt::new(&base, case, &mut captured, options).run(&subcases)?.outcomes;
            for (index, outcome) in
                base_outcomes.iter().filter(|(index, _)| pending.contains_key(index))
            {
                baseline.add_outcome(
                    &case.format_subcase_name(*index),
                    outcome,
                    self.expectations.policy.strict,
                );
            }
            runner = self.with_baseline(baseline.clone());
            pending.retain(|&index, outcome| {
                outcome.status.is_failure() && runner.is_unexpected(case, index, outcome)
            });
        }
        Ok(runner)
    }
}

/// A baseline that expects the failures in `outcomes`.
fn create_baseline(case: &Case, outcomes: &Outcomes, is_strict: bool) -> Baseline {
    let mut baseline = Baseline::default();
    let is_failure = |(_, outcome): &(_, &Outcome)| outcome.status.is_failure();
    for (&index, outcome) in outcomes.iter().filter(is_failure) {
        baseline.add_outcome(&case.format_subcase_name(index), outcome, is_strict);
    }
    baseline
}
