//! User events that fail, and the commands that they terminate.
//!
//! Each case has a context of its own, which a terminated command may leave unusable.

use super::MIX_SOURCE;
use clvet_cl::UserEvent;
use clvet_cl::format::ExecutionStatus;
use clvet_framework::prelude::*;
use clvet_framework::runtime::{
    Command, CommandFixture, StatusCallLog, expect_status, expect_terminated, list_commands,
    log_status_callbacks,
};

rules! {
    /// A user event takes and keeps a negative status, and clWaitForEvents then returns
    /// `CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST` for it.
    EVENT_USER_FAILURE: api("clSetUserEventStatus", V1_1);
    /// A user event that a command waits for can be given a negative status, and the command then
    /// does not run.
    EVENT_TERMINATED_DOES_NOT_RUN: api("CL_RUNNING", V1_1);
    /// A command that waits for a failed user event gets a negative status, and clWaitForEvents
    /// returns `CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST` for it.
    EVENT_TERMINATED_STATUS: api("clSetUserEventStatus", V1_1).decides_validity().open(
        "Once a command is terminated, every call that uses its context is \
         implementation-defined.",
    );
    /// A callback for `CL_COMPLETE` is called exactly once if its user event fails or its command
    /// is terminated.
    EVENT_CALLBACK_ON_FAILURE: api("clSetEventCallback", V1_1);
    /// A callback for `CL_COMPLETE` gets a negative status if its user event fails or its command
    /// is terminated.
    EVENT_CALLBACK_ERROR_STATUS: api("clSetEventCallback", V1_1).open(
        "The error code is promised for a terminated command, which a user event is not, and \
         the state of a context after a termination is implementation-defined.",
    );
}

const ERROR_STATUS: cl_int = CL_OUT_OF_RESOURCES;

fn expect_error_callback(t: &Test, calls: StatusCallLog) -> TestResult {
    let statuses: Vec<_> =
        calls.wait_for_calls(1).iter().map(|&(_, status)| ExecutionStatus(status)).collect();
    let rule =
        if statuses.len() == 1 { EVENT_CALLBACK_ERROR_STATUS } else { EVENT_CALLBACK_ON_FAILURE };
    t.check_rule(rule, || {
        t.expect(matches!(statuses[..], [ExecutionStatus(..0)]), || {
            format!(
                "the event callback was called with {statuses:?}, expected once with an error code"
            )
        })
    })
}

fn of_user_event(t: &mut Test) -> TestResult {
    t.run_in_new_context(|t| {
        let event = UserEvent::new(t.context())?;
        event.set_status(ERROR_STATUS)?;
        expect_status(t, "the user event", &event, ERROR_STATUS)?;
        expect_terminated(t, &event)
    })
}
register!(of_user_event, rule: EVENT_USER_FAILURE);

fn terminates(t: &mut Test, command: Command) -> TestResult {
    t.run_in_new_context(|t| {
        let fixture = CommandFixture::new(t, MIX_SOURCE, command)?;
        let gate = UserEvent::new(t.context())?;
        let event = fixture.enqueue(t.queue(), &[&gate])?;
        t.check_rule(EVENT_TERMINATED_DOES_NOT_RUN, || Ok(gate.set_status(ERROR_STATUS)?))?;
        t.check_rule(EVENT_TERMINATED_STATUS, || expect_terminated(t, &event))?;
        t.check_rule(EVENT_TERMINATED_DOES_NOT_RUN, || fixture.expect_host_unchanged(t))
    })
}
register!(
    terminates,
    rule: EVENT_TERMINATED_STATUS,
    isolated: true,
    subcases: list_commands()
        .filter(|command| matches!(command, Command::Read | Command::Kernel | Command::Marker)),
);

fn calls_back_for_user_event(t: &mut Test) -> TestResult {
    t.run_in_new_context(|t| {
        let event = UserEvent::new(t.context())?;
        let calls = log_status_callbacks(&event, CL_COMPLETE)?;
        event.set_status(ERROR_STATUS)?;
        drop(event);
        expect_error_callback(t, calls)
    })
}
register!(calls_back_for_user_event, rule: EVENT_CALLBACK_ON_FAILURE);

fn calls_back_for_command(t: &mut Test) -> TestResult {
    t.run_in_new_context(|t| {
        let fixture = CommandFixture::new(t, MIX_SOURCE, Command::Fill)?;
        let gate = UserEvent::new(t.context())?;
        let event = fixture.enqueue(t.queue(), &[&gate])?;
        let calls = log_status_callbacks(&event, CL_COMPLETE)?;
        t.check_rule(EVENT_TERMINATED_DOES_NOT_RUN, || Ok(gate.set_status(ERROR_STATUS)?))?;
        t.check_rule(EVENT_TERMINATED_STATUS, || expect_terminated(t, &event))?;
        // The callback may be deferred until the event is destroyed.
        drop(event);
        expect_error_callback(t, calls)
    })
}
register!(calls_back_for_command, rule: EVENT_TERMINATED_STATUS, isolated: true);
