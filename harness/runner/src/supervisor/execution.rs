//! Sends a worker one request to run subcases, and processes its replies.

use super::checker_report::{create_failure, print_unattributed};
use super::{BoundedText, TimeoutPolicy, Worker, WorkerError};
use crate::protocol::{Reply, Request};
use clvet_core::Rule;
use clvet_framework::ExecutionResult;
use clvet_results::{ApiUsage, Outcome, Status};

/// What all attempts at one case have printed and called.
#[derive(Default)]
pub struct CapturedOutput {
    pub driver_output: BoundedText,
    pub observed: ApiUsage,
}

/// Is notified of the progress of an execution.
pub trait ExecutionListener {
    /// Returns the timeout policy for as long as `subcases` are active.
    fn set_active_subcases(&mut self, subcases: Vec<usize>) -> TimeoutPolicy;
    /// A crash or a hang now violates `rule`, or with `None` the rule of its subcase.
    fn set_active_rule(&mut self, _rule: Option<Rule>) {}
    fn record_outcome(&mut self, subcase: usize, outcome: Outcome);
}

/// A listener that applies one policy and stores the outcomes.
pub struct OutcomeCollector {
    policy: TimeoutPolicy,
    pub outcomes: Vec<Outcome>,
}

impl OutcomeCollector {
    pub fn new(policy: TimeoutPolicy) -> Self {
        Self { policy, outcomes: Vec::new() }
    }
}

impl ExecutionListener for OutcomeCollector {
    fn set_active_subcases(&mut self, _: Vec<usize>) -> TimeoutPolicy {
        self.policy.clone()
    }

    fn record_outcome(&mut self, _: usize, outcome: Outcome) {
        self.outcomes.push(outcome);
    }
}

impl Worker {
    /// A crash, a hang or a checker's report is returned as [`ExecutionResult::failure`], not as an
    /// error. A report ends the worker too, since a checker prints each error once in a process.
    pub fn execute(
        &mut self,
        request: &Request,
        captured: &mut CapturedOutput,
        listener: &mut impl ExecutionListener,
    ) -> Result<ExecutionResult, WorkerError> {
        self.watchdog.was_slow = false;
        self.send_request(request);
        let (mut passed_subcases, mut has_started) = (Vec::new(), false);
        loop {
            let reply = self.receive_reply(&mut captured.driver_output);
            let is_boundary =
                matches!(reply, Ok(Reply::ActiveSubcases(_) | Reply::SubcaseOutcome(..)));
            if self.is_instrumented() && (is_boundary || matches!(reply, Ok(Reply::Done { .. }))) {
                let reports = self.take_reports(&mut captured.driver_output);
                if !std::mem::replace(&mut has_started, true) {
                    self.unattributed_reports.extend(reports);
                } else if matches!(request, Request::CheckDevice) {
                    print_unattributed(&reports);
                    self.has_suppressed_errors |= !reports.is_empty();
                } else if let Some(failure) = create_failure(&reports, get_outcome(&reply)) {
                    self.kill(&mut captured.driver_output);
                    return Ok(ExecutionResult {
                        failure: Some(failure),
                        must_retire_worker: true,
                    });
                }
                if is_boundary {
                    self.send_request(&Request::Continue);
                }
            }
            match reply {
                Ok(Reply::ActiveSubcases(subcases)) => {
                    self.watchdog.policy = listener.set_active_subcases(subcases);
                }
                Ok(Reply::ActiveRule(rule)) => listener.set_active_rule(rule),
                Ok(Reply::SubcaseOutcome(subcase, outcome, observed)) => {
                    captured.observed.add(observed);
                    self.has_failed |= outcome.status.is_failure();
                    passed_subcases.extend((outcome.status == Status::Pass).then_some(subcase));
                    listener.record_outcome(subcase, outcome);
                }
                Ok(Reply::Done { failure, must_retire_worker, observed }) => {
                    captured.observed.add(observed);
                    self.has_failed |= must_retire_worker || failure.is_some();
                    self.history.extend(request.with_subcases(passed_subcases));
                    return Ok(ExecutionResult { failure, must_retire_worker });
                }
                Ok(_) => return Err(WorkerError::UnexpectedReply),
                Err(WorkerError::Died(outcome)) => {
                    return Ok(ExecutionResult {
                        failure: Some(*outcome),
                        must_retire_worker: true,
                    });
                }
                Err(error) => return Err(error),
            }
        }
    }
}

fn get_outcome(reply: &Result<Reply, WorkerError>) -> Option<&Outcome> {
    match reply {
        Ok(Reply::SubcaseOutcome(_, outcome, _)) => Some(outcome),
        Ok(Reply::Done { failure, .. }) => failure.as_ref(),
        _ => None,
    }
}
