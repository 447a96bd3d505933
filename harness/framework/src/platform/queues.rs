//! Queues created from a list of properties.

use crate::prelude::*;
use clvet_cl::{Result, create};

/// The minimal properties of an on-device queue.
pub const DEVICE_QUEUE: cl_command_queue_properties =
    CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;

/// `properties` is zero-terminated, or empty to pass null.
pub fn create_queue_with_properties(
    context: &Context,
    properties: &[cl_queue_properties],
) -> Result<Queue> {
    assert!(properties.last().is_none_or(|&last| last == 0));
    let list = if properties.is_empty() { std::ptr::null() } else { properties.as_ptr() };
    let device = context.device().raw();
    // SAFETY: `list` is null or terminated, and the queue is created for the context's device.
    unsafe {
        let object =
            create!(Queue, clCreateCommandQueueWithProperties(context.raw(), device, list))?;
        Ok(Queue::from_object(object, context))
    }
}
