//! Host queues.

use super::{OUT_OF_ORDER, PROPERTIES, expect_queue_info};
use crate::runtime::buffer::errors::UNKNOWN_FLAG;
use clvet_cl::enqueue;
use clvet_cl::format::{QueueProperties, format_code};
use clvet_cl::raw::{self, clReleaseCommandQueue, clRetainCommandQueue};
use clvet_framework::platform::{
    OptionalFeature, create_queue_with_properties, expect_reference_counts,
};
use clvet_framework::prelude::*;

rules! {
    /// `clCreateCommandQueue` creates a usable queue with any properties that the device supports.
    QUEUE_FROM_BITS: api("clCreateCommandQueue", V1_0);
    /// `clCreateCommandQueueWithProperties` creates a usable host queue from a list that is NULL,
    /// is empty, or has properties that the device supports.
    QUEUE_FROM_LIST: api("clCreateCommandQueueWithProperties", V2_0);
    /// `clRetainCommandQueue` adds 1 to `CL_QUEUE_REFERENCE_COUNT`, and `clReleaseCommandQueue`
    /// subtracts 1.
    QUEUE_REFERENCES: api("clRetainCommandQueue", V1_0).query();
    /// Releasing a queue flushes it, and its commands still complete.
    QUEUE_RELEASE_FLUSHES: api("clReleaseCommandQueue", V1_0);
    /// `clSetCommandQueueProperty` either returns an error, or sets the property and returns the
    /// previous ones.
    QUEUE_SET_PROPERTY: api("clSetCommandQueueProperty", V3_0).decides_validity();
    /// `clSetCommandQueueProperty` returns an error if `command_queue` is NULL or `properties` has
    /// an unknown bit.
    QUEUE_SET_INVALID_PROPERTY: api("clSetCommandQueueProperty", V3_0).validation();
    /// A `clSetCommandQueueProperty` that fails leaves `CL_QUEUE_PROPERTIES` unchanged.
    QUEUE_SET_PROPERTY_FAILURE: api("clSetCommandQueueProperty", V1_0).query().open("No general rule says that a call that fails has no effect.");
}

fn list_queue_properties() -> ParamSet<cl_command_queue_properties> {
    let both = OUT_OF_ORDER | CL_QUEUE_PROFILING_ENABLE;
    named([
        ("plain", 0),
        ("profiling", CL_QUEUE_PROFILING_ENABLE),
        ("out_of_order", OUT_OF_ORDER),
        ("both", both),
    ])
    .with_requirements(|bits| {
        (bits & OUT_OF_ORDER != 0).then(|| OptionalFeature::OutOfOrderQueues.requirement())
    })
}

fn expect_usable(t: &Test, queue: &Queue) -> TestResult {
    let (data, buffer) = (t.generate_random::<u8>(257), Buffer::new(queue, 0, 257)?);
    buffer.write(0, &data)?;
    queue.finish()?;
    t.expect_eq("clEnqueueReadBuffer on the new queue", &buffer.read()?, &data)
}

fn from_bits(t: &mut Test, bits: cl_command_queue_properties) -> TestResult {
    let queue = Queue::new(t.context(), bits)?;
    expect_usable(t, &queue)?;
    expect_queue_info(t, &queue, bits, &[])
}
register!(from_bits, rule: QUEUE_FROM_BITS, subcases: list_queue_properties(), cost: 20);

fn from_list(t: &mut Test, list: Vec<cl_queue_properties>) -> TestResult {
    let queue = create_queue_with_properties(t.context(), &list)?;
    expect_usable(t, &queue)?;
    expect_queue_info(t, &queue, list.get(1).copied().unwrap_or(0), &list)
}
register!(
    from_list,
    rule: QUEUE_FROM_LIST,
    requires: [requirement::version(2, 0)],
    subcases: list_queue_properties()
        .map(|bits| vec![PROPERTIES, bits, 0])
        .chain(named([("null", vec![]), ("empty", vec![0])])),
    cost: 20,
);

fn references(t: &mut Test) -> TestResult {
    let queue = Queue::new(t.context(), 0)?;
    let count = queue.get_info(CL_QUEUE_REFERENCE_COUNT);
    // SAFETY: the queue is live.
    unsafe {
        expect_reference_counts(
            t,
            queue.raw(),
            count,
            [clRetainCommandQueue, clReleaseCommandQueue],
            1,
        )
    }
}
register!(references, rule: QUEUE_REFERENCES, cost: 20);

fn commands_outlive_a_release(t: &mut Test, bits: cl_command_queue_properties) -> TestResult {
    const CHUNK_SIZE: usize = 1 << 16;
    let data = t.generate_random::<u8>(16 * CHUNK_SIZE);
    let (source, target, queue) = (
        t.create_input_buffer(&data)?,
        t.create_output_buffer::<u8>(data.len())?,
        Queue::new(t.context(), bits)?,
    );
    let (raw, src, dst, mut events) =
        (queue.raw(), source.raw(), target.buffer().raw(), Vec::new());
    for offset in (0..data.len()).step_by(CHUNK_SIZE) {
        let wait_list = Vec::from_iter(events.last());
        // SAFETY: the chunk is inside both buffers.
        let event = unsafe {
            enqueue!(clEnqueueCopyBuffer(raw, src, dst, offset, offset, CHUNK_SIZE), &wait_list)
        }?;
        events.push(event);
    }
    drop(queue);
    events.iter().try_for_each(Event::wait)?;
    t.expect_eq("dst_buffer of clEnqueueCopyBuffer", &target.read()?, &data)
}
register!(commands_outlive_a_release, rule: QUEUE_RELEASE_FLUSHES, subcases: list_queue_properties(), cost: 50);

fn set_property(t: &mut Test, bit: cl_command_queue_properties) -> TestResult {
    let (queue, mut old_properties) = (Queue::new(t.context(), 0)?, !0);
    // SAFETY: the queue is live, and `old_properties` is writable.
    let code =
        unsafe { raw::clSetCommandQueueProperty(queue.raw(), bit, CL_TRUE, &mut old_properties) };
    let new_properties = queue.get_info(CL_QUEUE_PROPERTIES).read_value::<u64>()?;
    if code != CL_SUCCESS {
        return t
            .expect_value(
                "CL_QUEUE_PROPERTIES after clSetCommandQueueProperty failed",
                QueueProperties(new_properties),
                QueueProperties(0),
            )
            .map_err(|error| error.with_rule(QUEUE_SET_PROPERTY_FAILURE));
    }
    t.expect(bit != UNKNOWN_FLAG, || {
        format!("clSetCommandQueueProperty accepted properties = {}", QueueProperties(bit))
    })?;
    t.expect_value(
        "old_properties of clSetCommandQueueProperty",
        QueueProperties(old_properties),
        QueueProperties(0),
    )?;
    t.expect_value(
        "CL_QUEUE_PROPERTIES after clSetCommandQueueProperty",
        QueueProperties(new_properties),
        QueueProperties(bit),
    )
}
register!(
    set_property,
    rule: QUEUE_SET_PROPERTY,
    subcases: named([("profiling", CL_QUEUE_PROFILING_ENABLE), ("unknown", UNKNOWN_FLAG)])
        .with_rule(&["unknown"], QUEUE_SET_INVALID_PROPERTY),
    cost: 20,
);

fn set_property_of_null(t: &mut Test) -> TestResult {
    let null = std::ptr::null_mut();
    // SAFETY: the queue may be invalid, and `old_properties` is null.
    let code = unsafe {
        raw::clSetCommandQueueProperty(null, CL_QUEUE_PROFILING_ENABLE, CL_TRUE, null.cast())
    };
    t.expect(code < CL_SUCCESS, || {
        format!("clSetCommandQueueProperty(NULL) returned {}, expected an error", format_code(code))
    })
}
register!(set_property_of_null, rule: QUEUE_SET_INVALID_PROPERTY, cost: 20);
