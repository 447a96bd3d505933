//! Errors of the calls for events, markers, barriers, flushing and finishing.

use clvet_cl::UserEvent;
use clvet_framework::negative::*;
use clvet_framework::prelude::*;
use clvet_framework::runtime::expect_status;

rules! {
    /// The status of a user event changes only once, so a second clSetUserEventStatus leaves it as
    /// it is.
    EVENT_USER_STATUS_FINAL: api("clSetUserEventStatus", V1_1).validation();
}

fn create_complete_event(s: &CallFixture) -> Result<cl_event, TestError> {
    s.create_user_event(s.queue(), CL_COMPLETE)
}

fn create_foreign_event(s: &CallFixture) -> Result<cl_event, TestError> {
    s.create_user_event(s.get_foreign_queue()?, CL_COMPLETE)
}

/// The event of a completed command in a new queue.
fn create_command_event(
    s: &CallFixture,
    properties: cl_command_queue_properties,
) -> Result<cl_event, TestError> {
    let queue = s.keep_alive(Queue::new(s.context(), properties)?);
    let (buffer, ptr) = (s.create_buffer(0, 4)?, s.allocate_list(&[0u32]).cast());
    // SAFETY: the read blocks, and `buffer` and `ptr` both have four bytes.
    let event = unsafe {
        clvet_cl::enqueue!(clEnqueueReadBuffer(queue.raw(), buffer, CL_TRUE, 0, 4, ptr), &[])
    }?;
    event.wait()?;
    Ok(s.keep_alive(event).raw())
}

/// The event of a command that a user event blocks, in a new queue with profiling.
fn create_blocked_event(s: &CallFixture) -> Result<cl_event, TestError> {
    let queue = s.keep_alive(Queue::new(s.context(), CL_QUEUE_PROFILING_ENABLE)?);
    let gate = UserEvent::new(s.context())?;
    let event = s.keep_alive(queue.enqueue_marker(&[&gate])?).raw();
    s.add_cleanup(move |_| gate.complete().and_then(|()| queue.finish()));
    Ok(event)
}

/// A user event whose status a rejected call must not change.
fn create_checked_event(s: &CallFixture, status: cl_int) -> Result<cl_event, TestError> {
    let event = s.keep_alive(UserEvent::new(s.context())?);
    if status != CL_SUBMITTED {
        event.set_status(status)?;
    }
    let raw = event.raw();
    s.add_postcondition(move |t| {
        let expect_unchanged = || expect_status(t, "the user event", &event, status);
        if status == CL_SUBMITTED {
            expect_unchanged()
        } else {
            t.check_rule(EVENT_USER_STATUS_FINAL, expect_unchanged)
        }
    });
    Ok(raw)
}

fn create_user_event() -> NegativeTestTable<clCreateUserEvent> {
    NegativeTestTable::new(|s| Ok(clCreateUserEvent { context: s.context().raw(), ..default() }))
        .null_row("null_context", CL_INVALID_CONTEXT)
}
register_negative_tests!(create_user_event, spec: spec::api("clCreateUserEvent", V1_1));

fn set_status() -> NegativeTestTable<clSetUserEventStatus> {
    NegativeTestTable::new(|s| {
        Ok(clSetUserEventStatus {
            event: create_checked_event(s, CL_SUBMITTED)?,
            execution_status: CL_COMPLETE,
        })
    })
    .null_row("null_event", CL_INVALID_EVENT)
    .try_row("event_of_a_command", "`event` is not a user event", CL_INVALID_EVENT, |c, s| {
        set(&mut c.event, create_command_event(s, 0)?)
    })
    .row("running", "`execution_status` is CL_RUNNING", CL_INVALID_VALUE, |c, _| {
        c.execution_status = CL_RUNNING
    })
    .row("submitted", "`execution_status` is CL_SUBMITTED", CL_INVALID_VALUE, |c, _| {
        c.execution_status = CL_SUBMITTED
    })
    .row(
        "large_status",
        "`execution_status` is positive and names no status",
        CL_INVALID_VALUE,
        |c, _| c.execution_status = 77,
    )
    .try_row(
        "completed_twice",
        "a complete event is completed again",
        CL_INVALID_OPERATION,
        |c, s| set(&mut c.event, create_complete_event(s)?),
    )
    .try_row(
        "failed_after_completing",
        "a complete event is given an error status",
        CL_INVALID_OPERATION,
        |c, s| {
            c.execution_status = CL_OUT_OF_RESOURCES;
            set(&mut c.event, create_checked_event(s, CL_COMPLETE)?)
        },
    )
    .try_row(
        "completed_after_failing",
        "an event with an error status is completed",
        CL_INVALID_OPERATION,
        |c, s| set(&mut c.event, s.create_user_event(s.queue(), CL_OUT_OF_RESOURCES)?),
    )
    .with_command_failure()
}
register_negative_tests!(set_status, spec: spec::api("clSetUserEventStatus", V1_1));

fn wait() -> NegativeTestTable<clWaitForEvents> {
    NegativeTestTable::new(|s| {
        Ok(clWaitForEvents {
            num_events: 2,
            event_list: s.allocate_list(&[create_complete_event(s)?, create_complete_event(s)?]),
        })
    })
    .row("no_events", "`num_events` is 0", CL_INVALID_VALUE, |c, _| c.num_events = 0)
    .row("null_list", "`event_list` is NULL", CL_INVALID_VALUE, |c, _| c.event_list = null())
    .try_row("null_event", "`event_list` holds NULL", CL_INVALID_EVENT, |c, s| {
        set(&mut c.event_list, s.allocate_list(&[create_complete_event(s)?, null_mut()]))
    })
    .try_row("two_contexts", "the events are of different contexts", CL_INVALID_CONTEXT, |c, s| {
        set(
            &mut c.event_list,
            s.allocate_list(&[create_complete_event(s)?, create_foreign_event(s)?]),
        )
    })
    .try_row(
        "one_failed",
        "one of the events has a negative status",
        CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
        |c, s| {
            set(
                &mut c.event_list,
                s.allocate_list(&[
                    s.create_user_event(s.queue(), CL_OUT_OF_RESOURCES)?,
                    create_complete_event(s)?,
                ]),
            )
        },
    )
    .with_command_failure()
}
register_negative_tests!(wait, spec: spec::api("clWaitForEvents", V1_0));

fn info() -> NegativeTestTable<clGetEventInfo> {
    NegativeTestTable::new(|s| {
        Ok(clGetEventInfo {
            event: create_complete_event(s)?,
            param_name: CL_EVENT_COMMAND_TYPE,
            ..default()
        })
    })
    .query_rows(CL_INVALID_EVENT)
}
register_negative_tests!(info, spec: spec::api("clGetEventInfo", V1_0));

fn set_callback() -> NegativeTestTable<clSetEventCallback> {
    extern "C" fn ignore_status(_: cl_event, _: cl_int, _: *mut c_void) {}
    NegativeTestTable::new(|s| {
        Ok(clSetEventCallback {
            event: create_complete_event(s)?,
            pfn_notify: Some(ignore_status),
            ..default()
        })
    })
    .null_row("null_event", CL_INVALID_EVENT)
    .row("null_callback", "`pfn_notify` is NULL", CL_INVALID_VALUE, |c, _| c.pfn_notify = None)
    .row("queued", "`command_exec_callback_type` is CL_QUEUED", CL_INVALID_VALUE, |c, _| {
        c.command_exec_callback_type = CL_QUEUED
    })
    .row(
        "negative_status",
        "`command_exec_callback_type` is negative",
        CL_INVALID_VALUE,
        |c, _| c.command_exec_callback_type = -1,
    )
}
register_negative_tests!(set_callback, spec: spec::api("clSetEventCallback", V1_1));

fn profiling_info() -> NegativeTestTable<clGetEventProfilingInfo> {
    const UNAVAILABLE: cl_int = CL_PROFILING_INFO_NOT_AVAILABLE;
    NegativeTestTable::new(|s| {
        Ok(clGetEventProfilingInfo {
            event: create_command_event(s, CL_QUEUE_PROFILING_ENABLE)?,
            param_name: CL_PROFILING_COMMAND_QUEUED,
            param_value_size: 8,
            param_value: s.allocate_list(&[0u64]).cast(),
            ..default()
        })
    })
    .query_rows(CL_INVALID_EVENT)
    .try_row("not_enabled", "the queue has no profiling", UNAVAILABLE, |c, s| {
        set(&mut c.event, create_command_event(s, 0)?)
    })
    .try_row("user_event", "`event` is a user event", UNAVAILABLE, |c, s| {
        set(&mut c.event, create_complete_event(s)?)
    })
    .try_row(
        "queued_time_before_completion",
        "the queued time of an incomplete command is queried",
        UNAVAILABLE,
        |c, s| set(&mut c.event, create_blocked_event(s)?),
    )
    .try_row(
        "end_time_before_completion",
        "the end time of an incomplete command is queried",
        UNAVAILABLE,
        |c, s| {
            c.param_name = CL_PROFILING_COMMAND_END;
            set(&mut c.event, create_blocked_event(s)?)
        },
    )
}
register_negative_tests!(
    profiling_info,
    spec: spec::api("clGetEventProfilingInfo", V1_0),
);

fn marker() -> NegativeTestTable<clEnqueueMarkerWithWaitList> {
    NegativeTestTable::new(|s| {
        Ok(clEnqueueMarkerWithWaitList { command_queue: s.queue().raw(), ..default() })
    })
    .enqueue_rows()
}
register_negative_tests!(marker, spec: spec::api("clEnqueueMarkerWithWaitList", V1_2));

fn barrier() -> NegativeTestTable<clEnqueueBarrierWithWaitList> {
    NegativeTestTable::new(|s| {
        Ok(clEnqueueBarrierWithWaitList { command_queue: s.queue().raw(), ..default() })
    })
    .enqueue_rows()
}
register_negative_tests!(barrier, spec: spec::api("clEnqueueBarrierWithWaitList", V1_2));

fn deprecated_marker() -> NegativeTestTable<clEnqueueMarker> {
    NegativeTestTable::new(|s| Ok(clEnqueueMarker { command_queue: s.queue().raw(), ..default() }))
        .null_row("null_queue", CL_INVALID_COMMAND_QUEUE)
        .row("nowhere_for_the_event", "`event` is NULL", CL_INVALID_VALUE, |c, _| {
            c.event = null_mut()
        })
}
register_negative_tests!(deprecated_marker, spec: spec::api("clEnqueueMarker", V1_0));

fn deprecated_barrier() -> NegativeTestTable<clEnqueueBarrier> {
    NegativeTestTable::new(|s| Ok(clEnqueueBarrier { command_queue: s.queue().raw() }))
        .null_row("null_queue", CL_INVALID_COMMAND_QUEUE)
}
register_negative_tests!(deprecated_barrier, spec: spec::api("clEnqueueBarrier", V1_0));

fn enqueue_wait() -> NegativeTestTable<clEnqueueWaitForEvents> {
    NegativeTestTable::new(|s| {
        let (command_queue, event_list) =
            (s.queue().raw(), s.allocate_list(&[create_complete_event(s)?]));
        Ok(clEnqueueWaitForEvents { command_queue, num_events: 1, event_list })
    })
    .null_row("null_queue", CL_INVALID_COMMAND_QUEUE)
    .row("no_events", "`num_events` is 0", CL_INVALID_VALUE, |c, _| c.num_events = 0)
    .row("null_list", "`event_list` is NULL", CL_INVALID_VALUE, |c, _| c.event_list = null())
    .try_row(
        "other_context",
        "an event is of another context than `command_queue`",
        CL_INVALID_CONTEXT,
        |c, s| set(&mut c.event_list, s.allocate_list(&[create_foreign_event(s)?])),
    )
}
register_negative_tests!(enqueue_wait, spec: spec::api("clEnqueueWaitForEvents", V1_0));

fn flush() -> NegativeTestTable<clFlush> {
    NegativeTestTable::new(|s| Ok(clFlush { command_queue: s.queue().raw() }))
        .null_row("null_queue", CL_INVALID_COMMAND_QUEUE)
}
register_negative_tests!(flush, spec: spec::api("clFlush", V1_0));

fn finish() -> NegativeTestTable<clFinish> {
    NegativeTestTable::new(|s| Ok(clFinish { command_queue: s.queue().raw() }))
        .null_row("null_queue", CL_INVALID_COMMAND_QUEUE)
}
register_negative_tests!(finish, spec: spec::api("clFinish", V1_0));
