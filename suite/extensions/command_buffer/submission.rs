//! A command buffer among the other commands and events of a queue.

use super::{COMMAND_BUFFER_RETAINS, record_commands, select_retention_rule};
use clvet_cl::UserEvent;
use clvet_cl::ext::*;
use clvet_cl::format::{Enum, ExecutionStatus};
use clvet_framework::extension::requirements::{
    command_buffers, out_of_order_recording, simultaneous_use,
};
use clvet_framework::extension::{
    Command, CommandBuffer, DelayedEvent, Order, ShadowCommandBuffer, create_recording_queue,
};
use clvet_framework::negative::default;
use clvet_framework::platform::OptionalFeature;
use clvet_framework::prelude::*;
use clvet_oracle::memory::scramble;

rules! {
    /// No command of a submission runs before its wait list and the earlier commands of its
    /// in-order queue are complete, and all have run once its event is complete.
    COMMAND_BUFFER_WAITS: api("clEnqueueCommandBufferKHR", V1_2);
    /// The event of a submission reports `CL_COMMAND_COMMAND_BUFFER_KHR`, the queue of the
    /// submission and its context, and `CL_COMPLETE` after a wait.
    COMMAND_BUFFER_EVENT_QUERIES: api("CL_COMMAND_COMMAND_BUFFER_KHR", V1_2).query();
    /// On a queue with profiling, the event of a complete submission has timestamps from
    /// `CL_PROFILING_COMMAND_QUEUED` to `CL_PROFILING_COMMAND_END` that do not decrease.
    COMMAND_BUFFER_PROFILING: api("clEnqueueCommandBufferKHR", V1_2).query();
    /// The submission of a command buffer without commands completes after the events in its wait
    /// list, and not before.
    COMMAND_BUFFER_EMPTY_WAITS: api("clEnqueueCommandBufferKHR", V1_2);
    /// A command buffer that is enqueued again on an in-order queue before its earlier submissions
    /// are complete runs once for each submission.
    COMMAND_BUFFER_RESUBMISSION: api("_command_buffers", V1_2);
    /// A submission still runs after the last reference to its command buffer is released.
    COMMAND_BUFFER_RELEASED_EARLY: api("clReleaseCommandBufferKHR", V1_2);
    /// In an in-order queue, a submission runs after the earlier commands and before the later
    /// ones.
    COMMAND_BUFFER_IN_ORDER_QUEUE: api("_command_buffers", V1_2);
    /// A command buffer can be enqueued on any queue of its device and context that has the
    /// required properties and only supported ones, and its commands keep the order that they were
    /// recorded with.
    COMMAND_BUFFER_OTHER_QUEUE_PROPERTIES: api("_command_buffers", V1_2);
}

/// Records commands whose effect depends on how often they run.
fn record_kernels_and_copies<'b, 't>(
    t: &'b Test<'t>,
    buffer: CommandBuffer,
) -> Result<ShadowCommandBuffer<'b, 't>, TestError> {
    use Command::*;
    record_commands(t, buffer, Order::Queue, &[Kernel, Copy, Kernel, Kernel, Copy, Kernel, Kernel])
}

fn get_requirements() -> [Requirement; 2] {
    [command_buffers(0), requirement::compiler()]
}

/// Expects that `event`, of a submission that depends on an unset user event, has not ended.
fn expect_blocked(t: &Test, event: &Event) -> TestResult {
    let status = event.get_status()?;
    t.expect(status > CL_COMPLETE, || {
        format!(
            "CL_EVENT_COMMAND_EXECUTION_STATUS of clEnqueueCommandBufferKHR is {} while a user \
             event that it depends on is CL_SUBMITTED",
            ExecutionStatus(status)
        )
    })
}

fn expect_complete(t: &Test, event: &Event) -> TestResult {
    let [actual, expected] = [event.get_status()?, CL_COMPLETE].map(ExecutionStatus);
    t.expect_value("CL_EVENT_COMMAND_EXECUTION_STATUS", actual, expected)
}

/// What a submission of a command buffer depends on.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Dependency {
    WaitList,
    EarlierCommand,
    /// An earlier command in a queue that replaces the one that the command buffer was created for.
    SubstituteQueue,
}

fn waits_for(t: &mut Test, dependency: Dependency) -> TestResult {
    let mut shadow = record_kernels_and_copies(t, CommandBuffer::new(t.context(), 0)?)?;
    // The kernels are compiled now, so that a run that starts too early is detected.
    shadow.run_and_verify()?;
    let substitute = create_recording_queue(t.context(), 0)?;
    let substitute = (dependency == Dependency::SubstituteQueue).then_some(&substitute);
    let queue = substitute.unwrap_or(shadow.command_buffer().queue()).clone();
    let user_event = UserEvent::new(t.context())?;
    let wait_list: &[&Event] =
        if dependency == Dependency::WaitList { &[&user_event] } else { &[] };
    if wait_list.is_empty() {
        queue.enqueue_marker(&[&user_event])?;
    }
    let event = shadow.command_buffer().enqueue(substitute, wait_list)?;
    queue.flush()?;
    DelayedEvent::new(t.context())?.wait()?;
    expect_blocked(t, &event)?;
    shadow
        .verify()
        .map_err(|error| error.with_context("while a user event blocks the submission"))?;
    user_event.complete()?;
    event.wait()?;
    shadow.simulate_run();
    shadow.verify()
}
register!(
    waits_for,
    rule: COMMAND_BUFFER_WAITS,
    requires: get_requirements(),
    subcases: variants([
        Dependency::WaitList,
        Dependency::EarlierCommand,
        Dependency::SubstituteQueue,
    ]),
);

fn event(t: &mut Test, is_substituted: bool) -> TestResult {
    let shadow = record_kernels_and_copies(t, CommandBuffer::new(t.context(), 0)?)?;
    let other = create_recording_queue(t.context(), 0)?;
    let queue = if is_substituted { &other } else { shadow.command_buffer().queue() };
    let event = shadow.command_buffer().enqueue(Some(queue), &[])?;
    event.wait()?;
    t.expect_query_value(
        "CL_EVENT_COMMAND_TYPE",
        event.get_info(CL_EVENT_COMMAND_TYPE),
        Enum(CL_COMMAND_COMMAND_BUFFER_KHR),
    )?;
    t.expect_query_value(
        "CL_EVENT_COMMAND_QUEUE",
        event.get_info(CL_EVENT_COMMAND_QUEUE),
        queue.raw() as usize,
    )?;
    t.expect_query_value(
        "CL_EVENT_CONTEXT",
        event.get_info(CL_EVENT_CONTEXT),
        t.context().raw() as usize,
    )?;
    expect_complete(t, &event)
}
register!(
    event,
    rule: COMMAND_BUFFER_EVENT_QUERIES,
    requires: get_requirements(),
    subcases: named([("own_queue", false), ("substitute_queue", true)]),
);

fn expect_ordered_timestamps(t: &Test, event: &Event) -> TestResult {
    let timestamps = (CL_PROFILING_COMMAND_QUEUED..=CL_PROFILING_COMMAND_END)
        .map(|param| event.get_profiling_info(param).read_value::<u64>())
        .collect::<Result<Vec<_>, _>>()?;
    t.expect(timestamps.is_sorted(), || {
        format!(
            "CL_PROFILING_COMMAND_QUEUED to CL_PROFILING_COMMAND_END are not in order: \
             {timestamps:?}"
        )
    })
}

fn profiling(t: &mut Test) -> TestResult {
    let queue = create_recording_queue(t.context(), CL_QUEUE_PROFILING_ENABLE)?;
    let shadow = record_kernels_and_copies(t, CommandBuffer::with_queue(&queue, &[])?)?;
    let event = shadow.command_buffer().enqueue(None, &[])?;
    queue.finish()?;
    expect_ordered_timestamps(t, &event)
}
register!(profiling, rule: COMMAND_BUFFER_PROFILING, requires: get_requirements());

/// How the queue of a submission differs from the one that the command buffer was created with.
#[derive(Clone, Copy, Debug, PartialEq)]
enum QueueChange {
    AddsProfiling,
    AddsOutOfOrder,
    RemovesOutOfOrder,
}

/// Only the queue of the submission needs properties that command buffers support.
fn queue_properties(t: &mut Test, change: QueueChange) -> TestResult {
    const OUT_OF_ORDER: cl_bitfield = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    let (recording_properties, order, submission_properties) = match change {
        QueueChange::AddsProfiling => (0, Order::Queue, CL_QUEUE_PROFILING_ENABLE),
        QueueChange::AddsOutOfOrder => (0, Order::Queue, OUT_OF_ORDER),
        QueueChange::RemovesOutOfOrder => (OUT_OF_ORDER, Order::SyncPoints, 0),
    };
    let buffer = CommandBuffer::with_queue(&Queue::new(t.context(), recording_properties)?, &[])?;
    let mut shadow = record_commands(t, buffer, order, &[Command::Kernel; 12])?;
    let queue = create_recording_queue(t.context(), submission_properties)?;
    let event = shadow.command_buffer().enqueue(Some(&queue), &[])?;
    event.wait()?;
    shadow.simulate_run();
    shadow.verify()?;
    if change == QueueChange::AddsProfiling {
        t.check_rule(COMMAND_BUFFER_PROFILING, || expect_ordered_timestamps(t, &event))?;
    }
    Ok(())
}
register!(
    queue_properties,
    rule: COMMAND_BUFFER_OTHER_QUEUE_PROPERTIES,
    requires: [command_buffers(7), requirement::compiler()],
    subcases: variants([
        QueueChange::AddsProfiling,
        QueueChange::AddsOutOfOrder,
        QueueChange::RemovesOutOfOrder,
    ])
    .with_requirements(|change| match change {
        QueueChange::AddsProfiling => None,
        QueueChange::AddsOutOfOrder => Some(out_of_order_recording()),
        QueueChange::RemovesOutOfOrder => Some(OptionalFeature::OutOfOrderQueues.requirement()),
    }),
);

fn empty(t: &mut Test) -> TestResult {
    let (buffer, user_event) = (CommandBuffer::new(t.context(), 0)?, UserEvent::new(t.context())?);
    buffer.finalize()?;
    let event = buffer.enqueue(None, &[&user_event])?;
    buffer.queue().flush()?;
    DelayedEvent::new(t.context())?.wait()?;
    expect_blocked(t, &event)?;
    user_event.complete()?;
    event.wait()?;
    expect_complete(t, &event)
}
register!(empty, rule: COMMAND_BUFFER_EMPTY_WAITS, requires: [command_buffers(0)], cost: 20);

/// Before revision 0.9.8, this requires the flag for simultaneous use.
fn back_to_back(t: &mut Test, flags: cl_command_buffer_flags_khr) -> TestResult {
    let mut shadow = record_kernels_and_copies(t, CommandBuffer::new(t.context(), flags)?)?;
    let user_event = UserEvent::new(t.context())?;
    for _ in 0..3 {
        shadow.command_buffer().enqueue(None, &[&user_event])?;
        shadow.simulate_run();
    }
    user_event.complete()?;
    shadow.command_buffer().queue().finish()?;
    shadow.verify()
}
register!(
    back_to_back,
    rule: COMMAND_BUFFER_RESUBMISSION,
    requires: get_requirements(),
    subcases: named([("plain", 0), ("simultaneous_use", CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR)])
        .with_requirements(|&flags| {
            [if flags == 0 { command_buffers(8) } else { simultaneous_use() }]
        }),
);

fn released_early(t: &mut Test) -> TestResult {
    let mut shadow = record_kernels_and_copies(t, CommandBuffer::new(t.context(), 0)?)?;
    let (queue, user_event) =
        (shadow.command_buffer().queue().clone(), UserEvent::new(t.context())?);
    shadow.command_buffer().enqueue(None, &[&user_event])?;
    shadow.release()?;
    user_event.complete()?;
    queue.finish()?;
    shadow.simulate_run();
    shadow.verify()
}
register!(released_early, rule: COMMAND_BUFFER_RELEASED_EARLY, requires: get_requirements());

fn keeps_its_buffers(t: &mut Test) -> TestResult {
    let (data, target) = (t.generate_random::<u8>(4096), t.create_output_buffer::<u8>(4096)?);
    let (buffer, source) = (CommandBuffer::new(t.context(), 0)?, t.create_input_buffer(&data)?);
    let (src_buffer, dst_buffer) = (source.raw(), target.buffer().raw());
    let mut copy = clCommandCopyBufferKHR { src_buffer, dst_buffer, size: 4096, ..default() };
    // SAFETY: both buffers hold `size` bytes.
    unsafe { buffer.record(&mut copy, &[]) }?;
    t.check_rule(select_retention_rule(t)?, || {
        drop(source);
        let _next_allocation = t.create_input_buffer(&t.generate_random::<u8>(4096))?;
        buffer.finalize()?;
        buffer.run()?;
        t.expect_eq("dst_buffer of clCommandCopyBufferKHR", &target.read()?, &data)
    })
}
register!(
    keeps_its_buffers,
    rule: COMMAND_BUFFER_RETAINS,
    requires: [command_buffers(0)],
    cost: 20,
);

fn between_commands(t: &mut Test) -> TestResult {
    let mut expected = t.generate_random::<u8>(4096);
    let (data, range) = (t.create_inout_buffer(&expected)?, Range::new([4096]).local([1]));
    let create_kernel_with_key = |key: u8| {
        let kernel = t.build_kernel(super::SCRAMBLE, "scramble")?;
        kernel.set_args(&[&data, &0u32, &data, &0u32, &key])?;
        Ok::<_, TestError>(kernel)
    };
    let (before, recorded, after) =
        (create_kernel_with_key(1)?, create_kernel_with_key(2)?, create_kernel_with_key(3)?);
    let buffer = CommandBuffer::new(t.context(), 0)?;
    buffer.record_launch(&recorded, range, None)?;
    buffer.finalize()?;
    let delayed_event = DelayedEvent::new(t.context())?;
    buffer.queue().enqueue_kernel(&before, range, &[&delayed_event])?;
    buffer.enqueue(None, &[])?;
    buffer.queue().enqueue_kernel(&after, range, &[])?.wait()?;
    (1..=3).for_each(|key| expected = scramble(&expected, key));
    t.expect_eq("buffer to of kernel scramble", &data.read()?, &expected)
}
register!(between_commands, rule: COMMAND_BUFFER_IN_ORDER_QUEUE, requires: get_requirements());
