//! Markers and barriers, in their current and their deprecated forms.

use super::MIX_SOURCE;
use clvet_cl::calls::clEnqueueMarker;
use clvet_cl::{UserEvent, call};
use clvet_framework::prelude::*;
use clvet_framework::runtime::{
    Command, CommandFixture, QueueOrder, expect_blocked, expect_complete, list_queue_orders,
};

rules! {
    /// The event of a marker or a barrier completes only after the events in its wait list or,
    /// without a list, after all earlier commands of its queue.
    EVENT_MARKER_WAITS: api("clEnqueueMarkerWithWaitList", V1_0);
    /// No command after a barrier starts until the events in the barrier's wait list or, without a
    /// list, all earlier commands of the queue are complete.
    EVENT_BARRIER_BLOCKS: api("clEnqueueBarrierWithWaitList", V1_0);
    /// The deprecated clEnqueueWaitForEvents succeeds, and no later command of its queue starts
    /// until its events are complete.
    EVENT_ENQUEUED_WAIT_BLOCKS: api("clEnqueueWaitForEvents", V1_0);
    /// A marker or a barrier in an empty queue completes, and its `event` may be NULL.
    EVENT_FENCE_IN_EMPTY_QUEUE: api("markers-barriers-waiting-for-events", V1_2);
}

#[derive(Clone, Copy, Debug)]
enum Marker {
    AfterAll,
    AfterList,
    Deprecated,
    /// The event of a barrier behaves like that of a marker.
    BarrierAfterAll,
}

fn marker(t: &mut Test, order: QueueOrder, marker: Marker) -> TestResult {
    let (blocked, unblocked) = (
        CommandFixture::new(t, MIX_SOURCE, Command::Read)?,
        CommandFixture::new(t, MIX_SOURCE, Command::Fill)?,
    );
    let queue = order.create_queue(t)?;
    let gate = UserEvent::new(t.context())?;
    let first = blocked.enqueue(&queue, &[&gate])?;
    let second = unblocked.enqueue(&queue, &[])?;
    let event = match marker {
        Marker::AfterAll => queue.enqueue_marker(&[]),
        Marker::AfterList => queue.enqueue_marker(&[&second, &first]),
        // SAFETY: the queue is live, and the call stores an event.
        Marker::Deprecated => unsafe {
            Event::enqueue(&mut clEnqueueMarker::new(queue.raw(), std::ptr::null_mut()), &[])
        },
        Marker::BarrierAfterAll => queue.enqueue_barrier(&[]),
    }?;
    queue.flush()?;
    blocked.expect_waits_for(t, &gate, &event)?;
    expect_complete(t, "the clEnqueueReadBuffer before the marker", &first)?;
    expect_complete(t, "the clEnqueueFillBuffer before the marker", &second)
}
register!(
    marker,
    rule: EVENT_MARKER_WAITS,
    params: list_queue_orders(),
    subcases: variants([
        Marker::AfterAll,
        Marker::AfterList,
        Marker::Deprecated,
        Marker::BarrierAfterAll,
    ]),
);

#[derive(Clone, Copy, Debug)]
enum Barrier {
    AfterAll,
    AfterList,
    Deprecated,
    WaitForEvents,
}

fn barrier(t: &mut Test, order: QueueOrder, barrier: Barrier) -> TestResult {
    let [before_barrier, after_barrier, last] = [Command::Fill, Command::Copy, Command::Read]
        .map(|c| CommandFixture::new(t, MIX_SOURCE, c));
    let (before_barrier, after_barrier, last) = (before_barrier?, after_barrier?, last?);
    let (queue, other_queue) = (order.create_queue(t)?, order.create_queue(t)?);
    let gate = UserEvent::new(t.context())?;
    let has_wait_list = matches!(barrier, Barrier::AfterList | Barrier::WaitForEvents);
    let first =
        before_barrier.enqueue(if has_wait_list { &other_queue } else { &queue }, &[&gate])?;
    // SAFETY: the queue is live, and the list holds one live event.
    unsafe {
        match barrier {
            Barrier::AfterAll => queue.enqueue_barrier(&[]).map(drop),
            Barrier::AfterList => queue.enqueue_barrier(&[&first]).map(drop),
            Barrier::Deprecated => call!(clEnqueueBarrier(queue.raw())),
            Barrier::WaitForEvents => call!(clEnqueueWaitForEvents(queue.raw(), 1, &first.raw())),
        }
    }?;
    let (second, third) = (after_barrier.enqueue(&queue, &[])?, last.enqueue(&queue, &[])?);
    after_barrier.randomize_buffers(t)?;
    expect_blocked(t, "the clEnqueueCopyBuffer after the barrier", &second)?;
    last.expect_waits_for(t, &gate, &third)?;
    second.wait()?;
    after_barrier.expect_effect(t)
}
register!(
    barrier,
    rule: EVENT_BARRIER_BLOCKS,
    params: list_queue_orders(),
    subcases: variants([
        Barrier::AfterAll,
        Barrier::AfterList,
        Barrier::Deprecated,
        Barrier::WaitForEvents,
    ])
    .with_rule(&["wait_for_events"], EVENT_ENQUEUED_WAIT_BLOCKS),
);

fn in_empty_queue(t: &mut Test, order: QueueOrder) -> TestResult {
    let (queue, null) = (order.create_queue(t)?, std::ptr::null_mut::<cl_event>());
    let (marker, barrier) =
        (queue.enqueue_marker(&[])?, order.create_queue(t)?.enqueue_barrier(&[])?);
    for (label, event) in
        [("clEnqueueMarkerWithWaitList", marker), ("clEnqueueBarrierWithWaitList", barrier)]
    {
        event.wait()?;
        expect_complete(t, label, &event)?;
    }
    // SAFETY: the queue is live, and all other arguments are optional.
    unsafe {
        call!(clEnqueueMarkerWithWaitList(queue.raw(), 0, null, null))?;
        call!(clEnqueueBarrierWithWaitList(queue.raw(), 0, null, null))?;
    }
    Ok(queue.finish()?)
}
register!(in_empty_queue, rule: EVENT_FENCE_IN_EMPTY_QUEUE, subcases: list_queue_orders());
