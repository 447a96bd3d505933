//! Checks of the execution status of events, logs of their callbacks, and queues of either order.

use crate::CallLog;
use crate::platform::OptionalFeature;
use crate::prelude::*;
use clvet_cl::format::ExecutionStatus;
use clvet_cl::{UserEvent, raw};

const STATUS_QUERY: &str = "CL_EVENT_COMMAND_EXECUTION_STATUS";

/// The execution mode of a command-queue.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum QueueOrder {
    InOrder,
    OutOfOrder,
}

impl QueueOrder {
    pub fn requirement(self) -> Option<Requirement> {
        (self == Self::OutOfOrder).then(|| OptionalFeature::OutOfOrderQueues.requirement())
    }

    /// Creates a queue in the shared context.
    pub fn create_queue(self, t: &Test) -> Result<Queue, TestError> {
        let properties = match self {
            Self::InOrder => 0,
            Self::OutOfOrder => CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
        };
        Ok(Queue::new(t.context(), properties)?)
    }
}

/// Both execution modes, with their requirements.
pub fn list_queue_orders() -> ParamSet<QueueOrder> {
    variants([QueueOrder::InOrder, QueueOrder::OutOfOrder])
        .with_requirements(|order| order.requirement())
}

/// Expects `event`, which `label` names, to have the execution status `expected`.
pub fn expect_status(t: &Test, label: &str, event: &Event, expected: cl_int) -> TestResult {
    let (actual, expected) = (ExecutionStatus(event.get_status()?), ExecutionStatus(expected));
    t.expect_value(&format!("{STATUS_QUERY} of {label}"), actual, expected)
}

/// The status of an incomplete command depends on timing, so it is formatted in brackets, which
/// keep it out of the failure's signature.
pub fn expect_complete(t: &Test, label: &str, event: &Event) -> TestResult {
    let (actual, expected) = (ExecutionStatus(event.get_status()?), ExecutionStatus(CL_COMPLETE));
    t.expect_value(&format!("{STATUS_QUERY} of {label}"), [actual], [expected])
}

/// Expects that a command that depends on an incomplete user event has not started.
pub fn expect_blocked(t: &Test, label: &str, event: &Event) -> TestResult {
    let status = event.get_status()?;
    t.expect([CL_QUEUED, CL_SUBMITTED].contains(&status), || format_unblocked(label, status))
}

/// `status` is in brackets for the same reason as in [`expect_complete`].
fn format_unblocked(label: &str, status: cl_int) -> String {
    format!(
        "{STATUS_QUERY} of {label} is [{}], expected CL_QUEUED or CL_SUBMITTED while a \
         prerequisite user event is incomplete",
        ExecutionStatus(status)
    )
}

/// Expects `clWaitForEvents` to report an error for `event`, and its status to be negative.
pub fn expect_terminated(t: &Test, event: &Event) -> TestResult {
    // SAFETY: the list holds one live event.
    let code = unsafe { raw::clWaitForEvents(1, &event.raw()) };
    t.expect_code("clWaitForEvents", code, &[CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST])?;
    let status = event.get_status()?;
    t.expect(status < 0, || {
        format!("{STATUS_QUERY} is [{}], expected an error code", ExecutionStatus(status))
    })
}

/// The arguments `event` and `event_command_status` of each call of an event callback.
pub type StatusCallLog = &'static CallLog<(usize, cl_int)>;

/// Registers a callback for `status` on `event`, and returns the log of its calls.
pub fn log_status_callbacks(event: &Event, status: cl_int) -> Result<StatusCallLog, TestError> {
    let calls = CallLog::leak();
    event.set_callback(status, |event, status| calls.push((event as usize, status)))?;
    Ok(calls)
}

/// Non-blocking calls that an event callback may make.
#[derive(Clone, Copy, Debug)]
pub enum CallbackAction {
    AskStatus,
    SetUserEvent,
    EnqueueAndFlush,
}

impl CallbackAction {
    /// Makes the calls from the `CL_COMPLETE` callback of `event`. Returns the status of `event` or
    /// of `user_event`, or `CL_COMPLETE` if the action queries neither.
    pub fn run(
        self,
        event: &Event,
        user_event: &UserEvent,
        queue: &Queue,
    ) -> clvet_cl::Result<cl_int> {
        match self {
            Self::AskStatus => event.get_status(),
            Self::SetUserEvent => user_event.complete().and_then(|()| user_event.get_status()),
            Self::EnqueueAndFlush => {
                queue.enqueue_marker(&[]).and_then(|_| queue.flush()).map(|()| CL_COMPLETE)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use clvet_core::{FailureKind, Signature};

    #[test]
    fn the_signature_of_an_unblocked_command_is_independent_of_timing() {
        let messages = [CL_RUNNING, CL_COMPLETE].map(|status| format_unblocked("a marker", status));
        assert!(messages[0].contains("CL_RUNNING"));
        let [running, complete] =
            messages.map(|message| Signature::new(FailureKind::WrongResult, &message));
        assert_eq!(running, complete);
    }
}
