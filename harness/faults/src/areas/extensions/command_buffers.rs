//! Revision 1.0.0 of cl_khr_command_buffer, emulated on a driver with an earlier one.
//!
//! Commands other than launches are recorded with the signatures of 0.9.5, so those need a driver
//! that has them.

use super::Bug;
use crate::calls::*;
use crate::helpers::write_param_value;
use clvet_cl::ext::*;
use clvet_cl::sys::*;
use std::collections::BTreeMap;
use std::ptr::null_mut;
use std::sync::Mutex;

/// The required and also the supported properties, so that a queue can violate either.
pub const QUEUE_PROPERTIES: cl_command_queue_properties = CL_QUEUE_PROFILING_ENABLE;

/// The arguments that a command buffer was created with.
#[derive(Clone, Copy)]
struct Creation {
    queue: usize,
    has_properties: bool,
}

/// By the handle of the command buffer. A reused handle replaces its entry.
static CREATIONS: Mutex<BTreeMap<usize, Creation>> = Mutex::new(BTreeMap::new());

fn find_creation(command_buffer: cl_command_buffer_khr) -> Option<Creation> {
    CREATIONS.lock().unwrap().get(&(command_buffer as usize)).copied()
}

/// `None` if `command_queue` is invalid.
unsafe fn query_properties(command_queue: cl_command_queue) -> Option<cl_command_queue_properties> {
    let mut properties: cl_command_queue_properties = 0;
    let query = clGetCommandQueueInfo {
        command_queue,
        param_name: CL_QUEUE_PROPERTIES,
        param_value_size: size_of_val(&properties),
        param_value: (&raw mut properties).cast(),
        param_value_size_ret: null_mut(),
    };
    // SAFETY: the caller guarantees a live or null queue, and the size is that of the value.
    (!command_queue.is_null() && unsafe { query.forward() } == CL_SUCCESS).then_some(properties)
}

/// An earlier revision enqueues a pending command buffer only with the flag for simultaneous use.
unsafe fn create_command_buffer(call: clCreateCommandBufferKHR) -> cl_command_buffer_khr {
    let simultaneous_use = [CL_COMMAND_BUFFER_FLAGS_KHR, CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR, 0];
    let has_properties = !call.properties.is_null();
    let properties = if has_properties { call.properties } else { simultaneous_use.as_ptr() };
    // SAFETY: the list is terminated, and a call that succeeds has a queue.
    unsafe {
        let handle = clCreateCommandBufferKHR { properties, ..call }.forward();
        if !handle.is_null() {
            let creation = Creation { queue: *call.queues as usize, has_properties };
            CREATIONS.lock().unwrap().insert(handle as usize, creation);
        }
        handle
    }
}

/// Runs the command buffer on the queue that it was created with, between two markers in
/// `command_queue`. An earlier revision rejects a queue with other properties.
unsafe fn enqueue_between_markers(
    call: clEnqueueCommandBufferKHR,
    command_queue: cl_command_queue,
) -> cl_int {
    let [mut start, mut end] = [null_mut(); 2];
    let marker = clEnqueueMarkerWithWaitList {
        command_queue,
        num_events_in_wait_list: call.num_events_in_wait_list,
        event_wait_list: call.event_wait_list,
        event: &raw mut start,
    };
    let (num_events_in_wait_list, event_wait_list) = (1, &raw const start);
    // SAFETY: the arguments are the caller's own, and each wait list has one event, which leaks.
    unsafe {
        marker.forward();
        let (num_queues, queues, event) = (0, null_mut(), &raw mut end);
        let call_on_own_queue = clEnqueueCommandBufferKHR { num_queues, queues, event, ..call };
        clEnqueueCommandBufferKHR { num_events_in_wait_list, event_wait_list, ..call_on_own_queue }
            .forward();
        let (event_wait_list, event) = (&raw const end, call.event);
        clEnqueueMarkerWithWaitList {
            command_queue,
            num_events_in_wait_list,
            event_wait_list,
            event,
        }
        .forward()
    }
}

unsafe fn enqueue_command_buffer(call: clEnqueueCommandBufferKHR, bug: Option<Bug>) -> cl_int {
    // SAFETY: the arguments are the caller's own, and a command buffer retains its queue.
    unsafe {
        let Some(creation) = find_creation(call.command_buffer) else { return call.forward() };
        let own_queue = creation.queue as cl_command_queue;
        let substitute = call.queues.as_ref().filter(|_| call.num_queues == 1).copied();
        let queue = substitute.unwrap_or(own_queue);
        let Some(properties) = query_properties(queue) else { return call.forward() };
        let is_checked = substitute.is_some() || bug != Some(Bug::DefaultQueueUnchecked);
        let is_identical = query_properties(own_queue) == Some(properties);
        if is_checked && properties != QUEUE_PROPERTIES
            || !is_identical && bug == Some(Bug::RequiresIdenticalQueue)
        {
            return CL_INCOMPATIBLE_COMMAND_QUEUE_KHR;
        }
        if is_identical { call.forward() } else { enqueue_between_markers(call, queue) }
    }
}

pub(super) fn install(bug: Option<Bug>) {
    // SAFETY: in each of these, the arguments are the caller's own.
    unsafe {
        clCreateCommandBufferKHR::intercept(|call| create_command_buffer(call));
        clEnqueueCommandBufferKHR::intercept(move |call| enqueue_command_buffer(call, bug));
        clGetCommandBufferInfoKHR::intercept(|call| {
            let is_hidden = call.param_name == CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR
                && find_creation(call.command_buffer)
                    .is_some_and(|creation| !creation.has_properties);
            let (size, value) = (call.param_value_size, call.param_value);
            match is_hidden {
                true => write_param_value(&[], size, value, call.param_value_size_ret),
                false => call.forward(),
            }
        });
    }
}
