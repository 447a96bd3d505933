//! Bugs in events and in the order of commands.

use crate::Fault;
use crate::calls::*;
use clvet_cl::sys::*;
use std::ptr::null;

pub const FAULTS: &[Fault] = &[
    Fault {
        name: "copy_ignores_wait_list",
        caught_by: "events::waiting::for_other_queue@copy events::graphs@three_in_order_lists",
        install: ignore_wait_list_in_copy,
    },
    Fault {
        name: "wait_list_holds_256_events",
        caught_by: "events::waiting::for_long_list@last",
        install: truncate_wait_list,
    },
    Fault {
        name: "barrier_is_a_marker",
        caught_by: "events::fences::barrier::out_of_order@after_list",
        install: replace_barrier_with_marker,
    },
    Fault {
        name: "wait_covers_first_event",
        caught_by: "events::waiting::on_the_host::in_order@for_events",
        install: wait_for_first_event_only,
    },
    Fault {
        name: "finish_only_flushes",
        caught_by: "events::waiting::on_the_host::in_order@finish",
        install: replace_finish_with_flush,
    },
    Fault {
        name: "event_callback_registered_twice",
        caught_by: "events::callbacks::on_finished_command@complete",
        install: register_event_callback_twice,
    },
    Fault {
        name: "user_event_failure_is_success",
        caught_by: "events::failure::of_user_event",
        install: replace_error_status_with_complete,
    },
    Fault {
        name: "profiling_in_microseconds",
        caught_by: "events::profiling::count_nanoseconds",
        install: report_microseconds,
    },
    Fault {
        name: "retain_lost_off_the_first_thread",
        caught_by: "runtime::threads::reference_counts",
        install: drop_one_retain,
    },
];

fn ignore_wait_list_in_copy() {
    // SAFETY: a wait list is optional.
    clEnqueueCopyBuffer::intercept(|call| unsafe {
        clEnqueueCopyBuffer { num_events_in_wait_list: 0, event_wait_list: null(), ..call }
            .forward()
    });
}

fn truncate_wait_list() {
    clEnqueueCopyBuffer::intercept(|mut call| {
        call.num_events_in_wait_list = call.num_events_in_wait_list.min(256);
        // SAFETY: the list only gets shorter.
        unsafe { call.forward() }
    });
}

fn replace_barrier_with_marker() {
    clEnqueueBarrierWithWaitList::intercept(|call| {
        let marker = clEnqueueMarkerWithWaitList {
            command_queue: call.command_queue,
            num_events_in_wait_list: call.num_events_in_wait_list,
            event_wait_list: call.event_wait_list,
            event: call.event,
        };
        // SAFETY: both functions take the same arguments.
        unsafe { marker.forward() }
    });
}

fn wait_for_first_event_only() {
    // SAFETY: the list only gets shorter.
    clWaitForEvents::intercept(|call| unsafe {
        clWaitForEvents { num_events: call.num_events.min(1), ..call }.forward()
    });
}

fn replace_finish_with_flush() {
    // SAFETY: the queue is the caller's own.
    clFinish::intercept(|call| unsafe { clFlush { command_queue: call.command_queue }.forward() });
}

fn register_event_callback_twice() {
    // SAFETY: the arguments are the caller's own.
    clSetEventCallback::intercept(|call| unsafe { call.forward().min(call.forward()) });
}

fn replace_error_status_with_complete() {
    // SAFETY: the event is the caller's own.
    clSetUserEventStatus::intercept(|call| unsafe {
        clSetUserEventStatus { execution_status: call.execution_status.max(0), ..call }.forward()
    });
}

fn report_microseconds() {
    // SAFETY: a query that succeeded wrote a time to its value, if it has one.
    clGetEventProfilingInfo::intercept(|call| unsafe {
        let (code, time) = (call.forward(), call.param_value.cast::<u64>());
        if code == CL_SUCCESS && !time.is_null() {
            time.write_unaligned(time.read_unaligned() / 1000);
        }
        code
    });
}

/// Drops one retain on a second thread, as a non-atomic reference count occasionally does.
fn drop_one_retain() {
    let (first_thread_id, drop_once) = (std::sync::OnceLock::new(), std::sync::Once::new());
    clRetainEvent::intercept(move |call| {
        let (thread_id, mut is_dropped) = (std::thread::current().id(), false);
        if *first_thread_id.get_or_init(|| thread_id) != thread_id {
            drop_once.call_once(|| is_dropped = true);
        }
        // SAFETY: the event is the caller's own.
        if is_dropped { CL_SUCCESS } else { unsafe { call.forward() } }
    });
}
