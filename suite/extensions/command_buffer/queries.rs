//! The queries of cl_khr_command_buffer, on a device and on a command buffer.

use clvet_cl::ext::*;
use clvet_cl::format::{CommandBufferState, Enum, QueueProperties};
use clvet_framework::extension::requirements::{command_buffers, revisions};
use clvet_framework::extension::{CommandBuffer, create_recording_queue};
use clvet_framework::platform::expect_reference_counts;
use clvet_framework::prelude::*;

rules! {
    /// The capabilities and the required queue properties of command buffers are bitfields, and
    /// host queues support each required property.
    COMMAND_BUFFER_DEVICE_QUERIES: api("CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR", V1_2).query();
    /// The queue properties that command buffers support include `CL_QUEUE_PROFILING_ENABLE` and
    /// those that they require.
    COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES:
        api("CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR", V1_2).query();
    /// A command buffer reports the number and the list of the queues that it was created with, by
    /// the size conventions of queries.
    COMMAND_BUFFER_QUEUES_QUERY: api("CL_COMMAND_BUFFER_NUM_QUEUES_KHR", V1_2).query();
    /// `CL_COMMAND_BUFFER_CONTEXT_KHR` is the context of the queue that the command buffer was
    /// created with.
    COMMAND_BUFFER_CONTEXT_QUERY: api("CL_COMMAND_BUFFER_CONTEXT_KHR", V1_2).query();
    /// A command buffer can be created with a null, an empty or a valid list of properties, and
    /// reports that list by the size conventions of queries; for a null list it reports no bytes or
    /// a single 0.
    COMMAND_BUFFER_PROPERTIES_QUERY: api("CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR", V1_2).query();
    /// A command buffer is in the recording state until it is finalised, and then in the executable
    /// state.
    COMMAND_BUFFER_STATE_QUERY: api("CL_COMMAND_BUFFER_STATE_KHR", V1_2).query();
    /// A command buffer whose submissions are complete is in the executable state, and can be
    /// enqueued again.
    COMMAND_BUFFER_STATE_AFTER_SUBMISSION:
        api("CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR", V1_2).query();
    /// Before revision 0.9.8 (specification v3.0.19 and earlier), a command buffer with an
    /// incomplete submission is in the pending state.
    COMMAND_BUFFER_PENDING_STATE: api("cl_khr_command_buffer", V1_2).query();
    /// Before revision 0.9.8 (specification v3.0.19 and earlier), enqueuing a pending command
    /// buffer that lacks the flag for simultaneous use returns `CL_INVALID_OPERATION`.
    COMMAND_BUFFER_PENDING_REJECTED: api("cl_khr_command_buffer", V1_2).validation();
    /// The reference count of a command buffer starts at 1, and each retain or release changes it
    /// by 1.
    COMMAND_BUFFER_REFERENCE_COUNT: api("CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR", V1_2).query();
}

fn query_bitfield(t: &Test, param: cl_device_info) -> Result<cl_bitfield, TestError> {
    t.query_value(&Enum(param).to_string(), t.device().get_info(param))
}

fn device(t: &mut Test) -> TestResult {
    query_bitfield(t, CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR)?;
    let param = CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR;
    let required = query_bitfield(t, param)?;
    let supported =
        t.device().get_info(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES).read_value::<cl_bitfield>()?;
    t.expect(required & !supported == 0, || {
        let [required, supported] = [required, supported].map(QueueProperties);
        format!(
            "{} ({required}) is not a subset of CL_DEVICE_QUEUE_ON_HOST_PROPERTIES ({supported})",
            Enum(param)
        )
    })
}
register!(device, rule: COMMAND_BUFFER_DEVICE_QUERIES, requires: [command_buffers(0)], cost: 20);

fn supported_properties(t: &mut Test) -> TestResult {
    let required = t.device().get_info(CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR);
    let mandatory = required.read_value::<cl_bitfield>()? | CL_QUEUE_PROFILING_ENABLE;
    let param = CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR;
    let supported = query_bitfield(t, param)?;
    t.expect(supported & mandatory == mandatory, || {
        let [supported, mandatory] = [supported, mandatory].map(QueueProperties);
        format!("{} ({supported}) lacks a mandatory property of ({mandatory})", Enum(param))
    })
}
register!(
    supported_properties,
    rule: COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES,
    requires: [command_buffers(6)],
    cost: 20,
);

fn queues(t: &mut Test) -> TestResult {
    let buffer = CommandBuffer::new(t.context(), 0)?;
    t.expect_query_value(
        "CL_COMMAND_BUFFER_NUM_QUEUES_KHR",
        buffer.get_info(CL_COMMAND_BUFFER_NUM_QUEUES_KHR),
        1u32,
    )?;
    let queue = buffer.queue().raw() as usize;
    t.expect_query_value(
        "CL_COMMAND_BUFFER_QUEUES_KHR",
        buffer.get_info(CL_COMMAND_BUFFER_QUEUES_KHR),
        queue,
    )
}
register!(queues, rule: COMMAND_BUFFER_QUEUES_QUERY, requires: [command_buffers(0)], cost: 20);

fn context(t: &mut Test) -> TestResult {
    let (buffer, context) = (CommandBuffer::new(t.context(), 0)?, t.context().raw() as usize);
    t.expect_query_value(
        "CL_COMMAND_BUFFER_CONTEXT_KHR",
        buffer.get_info(CL_COMMAND_BUFFER_CONTEXT_KHR),
        context,
    )
}
register!(context, rule: COMMAND_BUFFER_CONTEXT_QUERY, requires: [command_buffers(2)], cost: 20);

fn properties(t: &mut Test, given: &[cl_properties]) -> TestResult {
    let buffer = CommandBuffer::with_queue(&create_recording_queue(t.context(), 0)?, given)?;
    let query = buffer.get_info(CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR);
    let actual = t.query_list::<cl_properties>("CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR", query)?;
    t.expect(actual == given || given.is_empty() && actual == [0], || {
        format!("CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR is {actual:x?}, expected {given:x?}")
    })
}
register!(
    properties,
    rule: COMMAND_BUFFER_PROPERTIES_QUERY,
    requires: [command_buffers(0)],
    subcases: named([
        ("null", &[][..]),
        ("empty", &[0]),
        ("no_flags", &[CL_COMMAND_BUFFER_FLAGS_KHR, 0, 0]),
    ]),
    cost: 20,
);

fn expect_state(t: &Test, buffer: &CommandBuffer, when: &str, state: cl_uint) -> TestResult {
    let [actual, expected] = [buffer.get_state()?, state].map(CommandBufferState);
    t.expect_value(&format!("CL_COMMAND_BUFFER_STATE_KHR {when}"), actual, expected)
}

fn record_barrier(t: &Test) -> Result<CommandBuffer, TestError> {
    let buffer = CommandBuffer::new(t.context(), 0)?;
    // SAFETY: a barrier has no other arguments.
    unsafe { buffer.record(&mut clCommandBarrierWithWaitListKHR::default(), &[]) }?;
    Ok(buffer)
}

fn states(t: &mut Test) -> TestResult {
    let buffer = record_barrier(t)?;
    expect_state(
        t,
        &buffer,
        "after clCreateCommandBufferKHR",
        CL_COMMAND_BUFFER_STATE_RECORDING_KHR,
    )?;
    buffer.finalize()?;
    expect_state(
        t,
        &buffer,
        "after clFinalizeCommandBufferKHR",
        CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR,
    )
}
register!(states, rule: COMMAND_BUFFER_STATE_QUERY, requires: [command_buffers(0)], cost: 20);

fn state_after_a_run(t: &mut Test) -> TestResult {
    let buffer = record_barrier(t)?;
    buffer.finalize()?;
    (0..100).try_for_each(|_| {
        buffer.enqueue(None, &[])?;
        buffer.queue().finish()?;
        expect_state(t, &buffer, "after clFinish", CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR)
    })
}
register!(
    state_after_a_run,
    rule: COMMAND_BUFFER_STATE_AFTER_SUBMISSION,
    requires: [command_buffers(0)],
    cost: 20,
);

fn pending(t: &mut Test) -> TestResult {
    let buffer = record_barrier(t)?;
    buffer.finalize()?;
    let user_event = clvet_cl::UserEvent::new(t.context())?;
    buffer.enqueue(None, &[&user_event])?;
    expect_state(t, &buffer, "while a user event blocks the submission", CommandBuffer::PENDING)?;
    t.check_rule(COMMAND_BUFFER_PENDING_REJECTED, || {
        // SAFETY: the command buffer is live.
        let code = unsafe {
            clEnqueueCommandBufferKHR { command_buffer: buffer.raw(), ..Default::default() }.call()
        };
        let label = "clEnqueueCommandBufferKHR of a pending command buffer";
        t.expect_code(label, code, &[CL_INVALID_OPERATION])
    })
}
register!(
    pending,
    rule: COMMAND_BUFFER_PENDING_STATE,
    requires: [revisions(COMMAND_BUFFER, Revision(0, 9, 0)..Revision(0, 9, 8))],
    cost: 20,
);

fn references(t: &mut Test) -> TestResult {
    let buffer = CommandBuffer::new(t.context(), 0)?;
    let count = buffer.get_info(CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR);
    // SAFETY: the command buffer is live, and these are its functions.
    unsafe {
        let retain = |command_buffer| clRetainCommandBufferKHR { command_buffer }.call();
        let release = |command_buffer| clReleaseCommandBufferKHR { command_buffer }.call();
        expect_reference_counts(t, buffer.raw(), count, [retain, release], 1)
    }
}
register!(
    references,
    rule: COMMAND_BUFFER_REFERENCE_COUNT,
    requires: [command_buffers(0)],
    cost: 20,
);
