//! Callbacks on the statuses of events.

use super::{EVENT_COMMAND_EFFECT, MIX_SOURCE};
use clvet_cl::UserEvent;
use clvet_cl::format::ExecutionStatus;
use clvet_framework::CallLog;
use clvet_framework::prelude::*;
use clvet_framework::runtime::{
    CallbackAction, Command, CommandFixture, QueueOrder, StatusCallLog, list_commands,
    log_status_callbacks,
};
use std::sync::{Arc, Mutex};

rules! {
    /// A callback is called exactly once, with its event, when that has reached the registered
    /// status and not before, and one for `CL_COMPLETE` gets that status.
    EVENT_CALLBACK_CALLED_ONCE: api("clSetEventCallback", V1_1);
    /// A callback for `CL_SUBMITTED` or `CL_RUNNING` gets that status as its argument, even if the
    /// event has passed it.
    EVENT_CALLBACK_STATUS: api("clSetEventCallback", V2_2);
    /// Every callback of an event is called once with its own `user_data`, even if the event was
    /// released before its command ran.
    EVENT_CALLBACK_AFTER_RELEASE: api("clSetEventCallback", V1_1);
    /// A callback for `CL_COMPLETE` is called, sees its event complete, and may query it, set a
    /// user event, enqueue and flush.
    EVENT_CALLBACK_MAY_CALL_API: api("clSetEventCallback", V1_1);
}

fn list_callback_statuses() -> ParamSet<cl_int> {
    named([("submitted", CL_SUBMITTED), ("running", CL_RUNNING), ("complete", CL_COMPLETE)])
}

fn expect_one_call(t: &Test, calls: StatusCallLog, event: cl_event, status: cl_int) -> TestResult {
    let expected = vec![(event as usize, ExecutionStatus(status))];
    let calls = calls.wait_for_calls(1);
    let has_later_status = matches!(
        calls[..],
        [(handle, actual)] if handle == event as usize && (CL_COMPLETE..status).contains(&actual)
    );
    let actual = calls.into_iter().map(|(event, status)| (event, ExecutionStatus(status)));
    let label = "the list of arguments of the clSetEventCallback callback";
    let expect_calls = || t.expect_value(label, actual.collect(), expected);
    if has_later_status {
        t.check_rule(EVENT_CALLBACK_STATUS, expect_calls)
    } else {
        expect_calls()
    }
}

fn on_pending_command(t: &mut Test, status: cl_int, command: Command) -> TestResult {
    let (fixture, queue) =
        (CommandFixture::new(t, MIX_SOURCE, command)?, QueueOrder::InOrder.create_queue(t)?);
    let gate = UserEvent::new(t.context())?;
    let event = fixture.enqueue(&queue, &[&gate])?;
    let calls = log_status_callbacks(&event, status)?;
    fixture.randomize_buffers(t)?;
    if status != CL_SUBMITTED {
        t.expect_value(
            "the call count of the clSetEventCallback callback while the command is blocked",
            calls.get_calls().len(),
            0,
        )?;
    }
    gate.complete()?;
    event.wait()?;
    t.check_rule(EVENT_COMMAND_EFFECT, || fixture.expect_effect(t))?;
    expect_one_call(t, calls, event.raw(), status)
}
register!(
    on_pending_command,
    rule: EVENT_CALLBACK_CALLED_ONCE,
    params: list_callback_statuses(),
    subcases: list_commands()
        .filter(|command| matches!(command, Command::Read | Command::Kernel | Command::Marker)),
);

/// A callback for a status that the command has already passed is called too.
fn on_finished_command(t: &mut Test, status: cl_int) -> TestResult {
    let fixture = CommandFixture::new(t, MIX_SOURCE, Command::Fill)?;
    let event = fixture.enqueue(t.queue(), &[])?;
    event.wait()?;
    let (calls, handle) = (log_status_callbacks(&event, status)?, event.raw());
    // No change of status follows, so the call is only due before the event is destroyed.
    drop(event);
    expect_one_call(t, calls, handle, status)
}
register!(
    on_finished_command,
    rule: EVENT_CALLBACK_CALLED_ONCE,
    subcases: list_callback_statuses(),
);

/// A user event is `CL_SUBMITTED` from its creation, and `CL_COMPLETE` once it is set.
fn on_user_event(t: &mut Test, status: cl_int) -> TestResult {
    let event = UserEvent::new(t.context())?;
    let calls = log_status_callbacks(&event, status)?;
    if status != CL_SUBMITTED {
        t.expect_value(
            "the call count of the clSetEventCallback callback before clSetUserEventStatus",
            calls.get_calls().len(),
            0,
        )?;
    }
    event.complete()?;
    expect_one_call(t, calls, event.raw(), status)
}
register!(
    on_user_event,
    rule: EVENT_CALLBACK_CALLED_ONCE,
    subcases: list_callback_statuses().filter(|&status| status != CL_RUNNING),
);

fn many_on_released_event(t: &mut Test) -> TestResult {
    const CALLBACK_COUNT: usize = 100;
    let (fixture, calls) = (CommandFixture::new(t, MIX_SOURCE, Command::Fill)?, CallLog::leak());
    let gate = UserEvent::new(t.context())?;
    let event = fixture.enqueue(t.queue(), &[&gate])?;
    for index in 0..CALLBACK_COUNT {
        event.set_callback(CL_COMPLETE, move |_, _| calls.push(index))?;
    }
    drop(event);
    gate.complete()?;
    t.queue().finish()?;
    let mut indices = calls.wait_for_calls(CALLBACK_COUNT);
    indices.sort();
    t.expect_eq(
        "the sorted user_data of the clSetEventCallback callbacks",
        &indices,
        &Vec::from_iter(0..CALLBACK_COUNT),
    )
}
register!(many_on_released_event, rule: EVENT_CALLBACK_AFTER_RELEASE);

fn calls_back_in(t: &mut Test, action: CallbackAction) -> TestResult {
    let (fixture, queue) =
        (CommandFixture::new(t, MIX_SOURCE, Command::Fill)?, QueueOrder::InOrder.create_queue(t)?);
    let (user_event, results) = (Arc::new(UserEvent::new(t.context())?), CallLog::leak());
    let gate = UserEvent::new(t.context())?;
    let event = fixture.enqueue(&queue, &[&gate])?;
    // The callback is never freed, so it shares these objects only until its one call.
    let shared_objects =
        Arc::new(Mutex::new(Some((event.clone(), user_event.clone(), queue.clone()))));
    let callback_objects = shared_objects.clone();
    event.set_callback(CL_COMPLETE, move |_, _| {
        let Some((event, user_event, queue)) = &*callback_objects.lock().unwrap() else { return };
        results.push(action.run(event, user_event, queue));
    })?;
    gate.complete()?;
    event.wait()?;
    let result = results.wait_for_calls(1).pop();
    let message = "the clSetEventCallback callback was not called, or did not return";
    let result = result.ok_or(TestError::fatal(message))?;
    drop(shared_objects.lock().unwrap().take());
    queue.finish()?;
    let label = "CL_EVENT_COMMAND_EXECUTION_STATUS in the CL_COMPLETE callback";
    t.expect_value(label, ExecutionStatus(result?), ExecutionStatus(CL_COMPLETE))
}
register!(
    calls_back_in,
    rule: EVENT_CALLBACK_MAY_CALL_API,
    subcases: variants([
        CallbackAction::AskStatus,
        CallbackAction::SetUserEvent,
        CallbackAction::EnqueueAndFlush,
    ]),
);
