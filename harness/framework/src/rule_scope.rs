//! Assigns each failure its rule and its class.

use crate::spec::Rule;
use crate::{Failure, Test, TestError, TestResult};
use clvet_core::Outcome;

impl Test<'_> {
    /// Runs `check` under `rule` instead of the subcase's rule, for a subcase that checks several.
    ///
    /// Where the mismatch that `check` returns is advisory, this returns `Ok`: the subcase goes on,
    /// and reports the mismatch unless it also violates a rule that binds. Each call sends the
    /// supervisor two messages, so keep it out of loops over values.
    pub fn check_rule(&self, rule: Rule, check: impl FnOnce() -> TestResult) -> TestResult {
        let outer_rule = self.set_active_rule(Some(rule.clone()));
        let result = check();
        self.set_active_rule(outer_rule);
        match result.map_err(|error| error.with_rule(rule)) {
            Err(TestError::Mismatch(failure)) if failure.is_advisory(self.device().version()) => {
                self.advisory_failure.borrow_mut().get_or_insert(failure);
                Ok(())
            }
            result => result,
        }
    }

    /// Attributes a crash or a hang to `rule` from now on, and returns the previous one.
    pub(crate) fn set_active_rule(&self, rule: Option<Rule>) -> Option<Rule> {
        if *self.active_rule.borrow() != rule {
            self.progress.observer.borrow_mut().set_active_rule(rule.as_ref());
        }
        self.active_rule.replace(rule)
    }

    /// The result of a subcase whose code returned `result`, with any advisory failure that
    /// [`Test::check_rule`] has deferred.
    pub(crate) fn merge_advisory_failure(&self, result: TestResult) -> TestResult {
        match (result, self.advisory_failure.take()) {
            (Ok(()) | Err(TestError::Unsupported(_)), Some(failure)) => {
                Err(TestError::Mismatch(failure))
            }
            (result, _) => result,
        }
    }

    /// The outcome of `failure` in the subcase `index`.
    pub(crate) fn create_outcome(
        &self,
        failure: Failure,
        index: usize,
        max_error: Option<f32>,
    ) -> Outcome {
        let finding = failure.create_finding(self.case.get_rule(index), self.device().version());
        Outcome { finding: Some(Box::new(finding)), ..failure.into_outcome(max_error) }
    }
}
