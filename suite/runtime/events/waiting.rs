//! Commands that wait for events or for their queue, and host calls that wait for commands.

use super::MIX_SOURCE;
use clvet_cl::{UserEvent, call};
use clvet_framework::prelude::*;
use clvet_framework::runtime::{
    Command, CommandFixture, QueueOrder, expect_complete, list_commands, list_queue_orders,
};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

rules! {
    /// A command stays queued or submitted until every event in its wait list is complete, and then
    /// runs on the contents that memory has at that time.
    EVENT_WAIT_LIST: api("_execution_model", V1_0);
    /// A command, even one with a complete wait list, stays queued or submitted until the previous
    /// command of an in-order queue or an earlier barrier is complete, and then runs.
    EVENT_QUEUE_ORDER: api("_execution_model", V1_0);
    /// clWaitForEvents returns only once every event in its list is complete and its command has
    /// had its effect.
    EVENT_HOST_WAIT: api("clWaitForEvents", V1_0);
    /// clFinish returns only once every command of the queue is complete and has had its effect.
    EVENT_FINISH: api("clFinish", V1_0);
}

fn for_user_event(t: &mut Test, order: QueueOrder, command: Command) -> TestResult {
    let (fixture, queue) = (CommandFixture::new(t, MIX_SOURCE, command)?, order.create_queue(t)?);
    let gate = UserEvent::new(t.context())?;
    fixture.expect_waits_for(t, &gate, &fixture.enqueue(&queue, &[&gate])?)
}
register!(
    for_user_event,
    rule: EVENT_WAIT_LIST,
    params: list_queue_orders(),
    subcases: list_commands(),
);

fn for_own_queue(t: &mut Test, order: QueueOrder, command: Command) -> TestResult {
    let previous = if order == QueueOrder::InOrder { Command::Fill } else { Command::Barrier };
    let (fixture, previous) = (
        CommandFixture::new(t, MIX_SOURCE, command)?,
        CommandFixture::new(t, MIX_SOURCE, previous)?,
    );
    let (queue, complete_event) = (order.create_queue(t)?, UserEvent::new(t.context())?);
    complete_event.complete()?;
    let gate = UserEvent::new(t.context())?;
    previous.enqueue(&queue, &[&gate])?;
    fixture.expect_waits_for(t, &gate, &fixture.enqueue(&queue, &[&complete_event])?)
}
register!(
    for_own_queue,
    rule: EVENT_QUEUE_ORDER,
    params: list_queue_orders(),
    subcases: list_commands(),
);

fn for_other_queue(t: &mut Test, command: Command) -> TestResult {
    let (fixture, previous) = (
        CommandFixture::new(t, MIX_SOURCE, command)?,
        CommandFixture::new(t, MIX_SOURCE, Command::Fill)?,
    );
    let (queue, other_queue) =
        (QueueOrder::InOrder.create_queue(t)?, QueueOrder::InOrder.create_queue(t)?);
    let gate = UserEvent::new(t.context())?;
    let first = previous.enqueue(&other_queue, &[&gate])?;
    fixture.expect_waits_for(t, &gate, &fixture.enqueue(&queue, &[&first])?)
}
register!(for_other_queue, rule: EVENT_WAIT_LIST, subcases: list_commands());

/// Every event of a long wait list is waited for, at any index and however often it is listed.
fn for_long_list(t: &mut Test, (last_index, repeat_count): (usize, usize)) -> TestResult {
    let (fixture, queue) =
        (CommandFixture::new(t, MIX_SOURCE, Command::Copy)?, QueueOrder::InOrder.create_queue(t)?);
    let gates = (0..300).map(|_| UserEvent::new(t.context())).collect::<Result<Vec<_>, _>>()?;
    let wait_list = gates.iter().map(|gate| &**gate).collect::<Vec<_>>().repeat(repeat_count);
    let event = fixture.enqueue(&queue, &wait_list)?;
    for index in (0..gates.len()).filter(|&index| index != last_index) {
        gates[index].complete()?;
    }
    fixture.expect_waits_for(t, &gates[last_index], &event)
}
register!(
    for_long_list,
    rule: EVENT_WAIT_LIST,
    subcases: named([
        ("first", (0, 1)),
        ("middle", (130, 1)),
        ("last", (299, 1)),
        ("twice", (7, 2)),
    ]),
);

/// One user event unblocks commands in many queues.
fn many_for_one(t: &mut Test) -> TestResult {
    let create_target = |_| {
        Ok((
            CommandFixture::new(t, MIX_SOURCE, Command::Copy)?,
            QueueOrder::InOrder.create_queue(t)?,
        ))
    };
    let targets = (0..12).map(create_target).collect::<Result<Vec<_>, TestError>>()?;
    let gate = UserEvent::new(t.context())?;
    for (fixture, queue) in &targets {
        fixture.enqueue(queue, &[&gate])?;
    }
    targets.iter().try_for_each(|(fixture, _)| fixture.randomize_buffers(t))?;
    gate.complete()?;
    targets
        .iter()
        .try_for_each(|(fixture, queue)| queue.finish().map(|()| fixture.expect_effect(t))?)
}
register!(many_for_one, rule: EVENT_WAIT_LIST);

#[derive(Clone, Copy, Debug)]
enum Wait {
    Finish,
    ForEvent,
    /// The last event of a list whose other events are complete.
    ForEvents,
    ForUserEvent,
}

/// A blocking call does not return before another thread has completed `gate`.
fn on_the_host(t: &mut Test, order: QueueOrder, wait: Wait) -> TestResult {
    let (fixture, queue, is_complete) = (
        CommandFixture::new(t, MIX_SOURCE, Command::Read)?,
        order.create_queue(t)?,
        AtomicBool::new(false),
    );
    let complete_event = t.queue().enqueue_marker(&[])?;
    complete_event.wait()?;
    let gate = UserEvent::new(t.context())?;
    let event = fixture.enqueue(&queue, &[&gate])?;
    let was_complete = std::thread::scope(|scope| {
        let thread = scope.spawn(|| {
            // The delay only gives a call that returns too early the time to do so.
            std::thread::sleep(Duration::from_millis(30));
            is_complete.store(true, SeqCst);
            gate.complete()
        });
        match wait {
            Wait::Finish => queue.finish(),
            Wait::ForEvent => event.wait(),
            // SAFETY: the list holds two live events.
            Wait::ForEvents => unsafe {
                call!(clWaitForEvents(2, [complete_event.raw(), event.raw()].as_ptr()))
            },
            Wait::ForUserEvent => gate
                .wait()
                .and_then(|()| if is_complete.load(SeqCst) { event.wait() } else { Ok(()) }),
        }?;
        let was_complete = is_complete.load(SeqCst);
        thread.join().expect("the thread only calls the driver").map(|()| was_complete)
    })?;
    let entry_point = if let Wait::Finish = wait { "clFinish" } else { "clWaitForEvents" };
    t.expect(was_complete, || {
        format!("{entry_point} returned before clSetUserEventStatus was called")
    })?;
    expect_complete(t, "clEnqueueReadBuffer", &event)?;
    fixture.expect_effect(t)
}
register!(
    on_the_host,
    rule: EVENT_HOST_WAIT,
    params: list_queue_orders(),
    subcases: variants([Wait::Finish, Wait::ForEvent, Wait::ForEvents, Wait::ForUserEvent])
        .with_rule(&["finish"], EVENT_FINISH),
);

fn finish_covers_all(t: &mut Test, order: QueueOrder) -> TestResult {
    let queue = order.create_queue(t)?;
    let fixtures = (0..40)
        .map(|_| CommandFixture::new(t, MIX_SOURCE, Command::Read))
        .collect::<Result<Vec<_>, _>>()?;
    let events = fixtures
        .iter()
        .map(|fixture| fixture.enqueue(&queue, &[]))
        .collect::<Result<Vec<_>, _>>()?;
    queue.finish()?;
    events
        .iter()
        .try_for_each(|event| expect_complete(t, "clEnqueueReadBuffer after clFinish", event))?;
    fixtures.iter().try_for_each(|fixture| fixture.expect_effect(t))
}
register!(finish_covers_all, rule: EVENT_FINISH, subcases: list_queue_orders());
