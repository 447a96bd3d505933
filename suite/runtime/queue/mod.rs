//! Command-queues as objects.

mod errors;
mod on_device;
mod on_host;

use clvet_cl::format::QueueProperties;
use clvet_framework::platform::PropertyList;
use clvet_framework::prelude::*;

rules! {
    /// A queue reports the context, the device and the `CL_QUEUE_PROPERTIES` that it was created
    /// with, and its reference count as a `cl_uint`.
    QUEUE_QUERIES: api("command-queue-info-table", V1_0).query();
    /// `CL_QUEUE_PROPERTIES_ARRAY` is exactly the list that the queue was created with, and has a
    /// size of 0 if there was none.
    QUEUE_PROPERTIES_ARRAY: api("CL_QUEUE_PROPERTIES_ARRAY", V3_0).query();
}

const PROPERTIES: cl_queue_properties = CL_QUEUE_PROPERTIES as cl_queue_properties;
const SIZE: cl_queue_properties = CL_QUEUE_SIZE as cl_queue_properties;
const OUT_OF_ORDER: cl_command_queue_properties = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;

/// Expects a queue to return its context, its device, its properties, and the list that it was
/// created with.
fn expect_queue_info(
    t: &Test,
    queue: &Queue,
    bits: cl_command_queue_properties,
    list: &[cl_queue_properties],
) -> TestResult {
    t.check_rule(QUEUE_QUERIES, || {
        t.expect_query_value(
            "CL_QUEUE_CONTEXT",
            queue.get_info(CL_QUEUE_CONTEXT),
            queue.context().raw() as usize,
        )?;
        t.expect_query_value(
            "CL_QUEUE_DEVICE",
            queue.get_info(CL_QUEUE_DEVICE),
            queue.device().raw() as usize,
        )?;
        t.expect_query_value(
            "CL_QUEUE_PROPERTIES",
            queue.get_info(CL_QUEUE_PROPERTIES),
            QueueProperties(bits),
        )?;
        t.query_value::<cl_uint>(
            "CL_QUEUE_REFERENCE_COUNT",
            queue.get_info(CL_QUEUE_REFERENCE_COUNT),
        )
        .map(drop)
    })?;
    if queue.device().version() < Version(3, 0) {
        return Ok(());
    }
    t.check_rule(QUEUE_PROPERTIES_ARRAY, || {
        let actual = t.query_list::<u64>(
            "CL_QUEUE_PROPERTIES_ARRAY",
            queue.get_info(CL_QUEUE_PROPERTIES_ARRAY),
        )?;
        t.expect_value("CL_QUEUE_PROPERTIES_ARRAY", PropertyList::from(&*actual), list.into())
    })
}
