//! Distinguishes a lost, hung or slow device from a driver's bug, so that the failures of such a
//! device are never recorded.

use super::execution::OutcomeCollector;
use super::{CapturedOutput, CaseRunner, EXTENDED_SCALE, RunError};
use crate::protocol::Request;
use clvet_results::{FailureKind, Outcome};

/// A device's slowdown is the time of its fastest launch in the health check divided by this.
const NOMINAL_LAUNCH_SECONDS: f64 = 0.02;
const MAX_SLOWDOWN: f64 = 100.0;

/// The result of the last health check that passed.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum DeviceHealth {
    #[default]
    Unverified,
    Verified {
        slowdown: f64,
    },
}

impl DeviceHealth {
    /// Whether `failure` of the health check means that the device is lost. If no check has passed,
    /// a crash, a wrong result or a rejected valid call is a driver's bug, which the cases report.
    fn indicates_loss(self, failure: &Outcome) -> bool {
        self != Self::Unverified
            || failure.signatures.iter().any(|signature| match signature.kind {
                FailureKind::Hang => true,
                FailureKind::FailedCall => !signature.description().contains("CL_INVALID_"),
                _ => false,
            })
    }
}

impl CaseRunner {
    /// Runs a trivial kernel, and returns [`RunError::DeviceLost`] if the device no longer can.
    pub(super) fn check_device(&self) -> Result<(), RunError> {
        let is_lost = |failure: &Outcome| self.health.lock().unwrap().indicates_loss(failure);
        if self.run_health_check(false)?.filter(is_lost).is_some()
            && let Some(failure) = self.run_health_check(true)?.filter(is_lost)
        {
            let first_line = failure.detail.lines().next().unwrap_or_default();
            return Err(RunError::DeviceLost(first_line.into()));
        }
        Ok(())
    }

    /// Returns the failure of the check, if any. With `is_confirmation`, the check has a fresh
    /// worker and extended timeouts.
    fn run_health_check(&self, is_confirmation: bool) -> Result<Option<Outcome>, RunError> {
        let mut worker = self.pool.acquire_worker(is_confirmation)?;
        let timeout_scale = if is_confirmation { EXTENDED_SCALE } else { 1.0 };
        let mut policy = self.create_timeout_policy(timeout_scale);
        policy.hung_calls.clear();
        let mut collector = OutcomeCollector::new(policy);
        let mut captured = CapturedOutput::default();
        let result = worker.execute(&Request::CheckDevice, &mut captured, &mut collector)?;
        self.call_history.lock().unwrap().record_successes(&captured.observed);
        let min_seconds = collector.outcomes.iter().map(|it| it.seconds).fold(f32::MAX, f32::min);
        let mut outcomes = collector.outcomes.into_iter().chain(result.failure);
        let failure = outcomes.find(|outcome| outcome.status.is_failure());
        if failure.is_none() {
            let slowdown =
                (f64::from(min_seconds) / NOMINAL_LAUNCH_SECONDS).clamp(1.0, MAX_SLOWDOWN);
            *self.health.lock().unwrap() = DeviceHealth::Verified { slowdown };
            self.pool.release_worker(worker);
        }
        Ok(failure)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use clvet_results::Signature;

    #[test]
    fn driver_bug_is_device_loss_only_after_a_passed_check() {
        for (signature, is_loss_if_unverified) in [
            (Signature::new(FailureKind::Hang, "clFinish"), true),
            (Signature::new(FailureKind::FailedCall, "CL_OUT_OF_RESOURCES"), true),
            (Signature::new(FailureKind::FailedCall, "CL_INVALID_VALUE"), false),
            (Signature::new(FailureKind::Crash, "SIGSEGV"), false),
        ] {
            let failure = Outcome::failed(signature, "");
            assert_eq!(DeviceHealth::Unverified.indicates_loss(&failure), is_loss_if_unverified);
            assert!(DeviceHealth::Verified { slowdown: 1.0 }.indicates_loss(&failure));
        }
    }
}
