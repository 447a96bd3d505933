//! The queries of an event, and its lifetime.

use super::{EVENT_COMMAND_EFFECT, MIX_SOURCE};
use clvet_cl::UserEvent;
use clvet_cl::format::{Enum, ExecutionStatus};
use clvet_framework::prelude::*;
use clvet_framework::runtime::{
    Command, CommandFixture, QueueOrder, expect_complete, list_commands,
};
use clvet_framework::wait_until;

rules! {
    /// After a wait, the event of a command reports its queue, its context, `CL_COMPLETE` and the
    /// command type of the entry point that enqueued it.
    EVENT_INFO_OF_COMMAND: api("event-info-table", V1_0).query();
    /// A user event reports a NULL queue, its context, `CL_COMMAND_USER`, and `CL_SUBMITTED` until
    /// it is set to `CL_COMPLETE`.
    EVENT_INFO_OF_USER_EVENT: api("event-info-table", V1_1).query();
    /// A flushed command runs without a blocking call once its wait list is complete, and its
    /// status only moves from `CL_QUEUED` towards `CL_COMPLETE`.
    EVENT_COMPLETES_AFTER_FLUSH: api("_execution_model", V1_0);
    /// Commands still wait and run in order if their events, and those in their wait lists, are
    /// released before they start.
    EVENT_RELEASED_EARLY: api("clReleaseEvent", V1_0);
    /// A command completes after its queue was released, and its event can still be queried and
    /// waited for.
    EVENT_OUTLIVES_QUEUE: api("clReleaseCommandQueue", V1_0);
}

fn expect_info(
    t: &Test,
    event: &Event,
    queue: usize,
    command_type: cl_command_type,
    status: cl_int,
) -> TestResult {
    t.expect_query_value("CL_EVENT_COMMAND_QUEUE", event.get_info(CL_EVENT_COMMAND_QUEUE), queue)?;
    t.expect_query_value(
        "CL_EVENT_CONTEXT",
        event.get_info(CL_EVENT_CONTEXT),
        t.context().raw() as usize,
    )?;
    let status_query = event.get_info(CL_EVENT_COMMAND_EXECUTION_STATUS);
    t.expect_query_value(
        "CL_EVENT_COMMAND_EXECUTION_STATUS",
        status_query,
        ExecutionStatus(status),
    )?;
    t.expect_query_value(
        "CL_EVENT_COMMAND_TYPE",
        event.get_info(CL_EVENT_COMMAND_TYPE),
        Enum(command_type),
    )
}

fn of_command(t: &mut Test, command: Command) -> TestResult {
    let fixture = CommandFixture::new(t, MIX_SOURCE, command)?;
    let event = fixture.enqueue(t.queue(), &[])?;
    event.wait()?;
    t.check_rule(EVENT_COMMAND_EFFECT, || fixture.expect_effect(t))?;
    expect_info(t, &event, t.queue().raw() as usize, command.get_command_type(), CL_COMPLETE)
}
register!(of_command, rule: EVENT_INFO_OF_COMMAND, subcases: list_commands());

fn of_user_event(t: &mut Test) -> TestResult {
    let event = UserEvent::new(t.context())?;
    expect_info(t, &event, 0, CL_COMMAND_USER, CL_SUBMITTED)?;
    event.complete()?;
    event.wait()?;
    expect_info(t, &event, 0, CL_COMMAND_USER, CL_COMPLETE)
}
register!(of_user_event, rule: EVENT_INFO_OF_USER_EVENT);

fn fall_after_flush(t: &mut Test, command: Command) -> TestResult {
    let fixture = CommandFixture::new(t, MIX_SOURCE, command)?;
    let gate = UserEvent::new(t.context())?;
    let event = fixture.enqueue(t.queue(), &[&gate])?;
    let mut observed = vec![CL_QUEUED, event.get_status()?];
    gate.complete()?;
    wait_until(|| {
        event.get_status().map(|status| observed.push(status)).map(|()| observed.last() <= Some(&0))
    })?;
    observed.dedup();
    t.expect(observed.is_sorted_by(|a, b| a > b) && observed.last() == Some(&CL_COMPLETE), || {
        let statuses: Vec<_> = observed.iter().copied().map(ExecutionStatus).collect();
        format!(
            "CL_EVENT_COMMAND_EXECUTION_STATUS went through {statuses:?}, expected it to \
             decrease from CL_QUEUED to CL_COMPLETE"
        )
    })?;
    event.wait()?;
    fixture.expect_effect(t)
}
register!(
    fall_after_flush,
    rule: EVENT_COMPLETES_AFTER_FLUSH,
    subcases: list_commands()
        .filter(|command| matches!(command, Command::Read | Command::Fill | Command::Kernel)),
);

fn released_early(t: &mut Test) -> TestResult {
    let (fixture, queue) =
        (CommandFixture::new(t, MIX_SOURCE, Command::Copy)?, QueueOrder::InOrder.create_queue(t)?);
    let other_queue = QueueOrder::InOrder.create_queue(t)?;
    let gate = UserEvent::new(t.context())?;
    let first = other_queue.enqueue_marker(&[&gate])?;
    other_queue.flush()?;
    drop((fixture.enqueue(&queue, &[&first])?, first));
    fixture.randomize_buffers(t)?;
    drop(gate);
    queue.finish()?;
    fixture.expect_effect(t)
}
register!(released_early, rule: EVENT_RELEASED_EARLY);

fn outlives_its_queue(t: &mut Test) -> TestResult {
    let fixture = CommandFixture::new(t, MIX_SOURCE, Command::Fill)?;
    let event = fixture.enqueue(&QueueOrder::InOrder.create_queue(t)?, &[])?;
    t.queue().enqueue_marker(&[&event])?.wait()?;
    event.wait()?;
    expect_complete(t, "clEnqueueFillBuffer", &event)?;
    fixture.expect_effect(t)
}
register!(outlives_its_queue, rule: EVENT_OUTLIVES_QUEUE);
