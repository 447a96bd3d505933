//! Runs a dependency graph of [`clvet_oracle::graph`] on a device, and compares the result with the
//! sequential model.

use super::{expect_blocked, expect_complete};
use crate::prelude::*;
use clvet_cl::{UserEvent, enqueue};
use clvet_oracle::graph::{self, Action, Command};
use std::cell::Cell;

/// The number of buffers that a graph may access.
pub const BUFFER_COUNT: usize = 6;
/// The number of user events that a graph may wait for.
pub const USER_EVENT_COUNT: usize = 4;
/// All elements of a buffer hold the one value that the model has for it.
const ELEMENT_COUNT: usize = 256;
const BYTE_COUNT: usize = ELEMENT_COUNT * size_of::<u32>();

/// Enqueues `graph`, completes its user events in random order, and expects the model's result. No
/// command may start before the user events that it depends on are complete. `kernel` is `mix_in`.
pub fn run_graph(t: &Test, queues: &[Queue], kernel: &Kernel, graph: &[Command]) -> TestResult {
    let initial_values = t.generate_random::<u32>(BUFFER_COUNT);
    let create_buffer =
        |&value| Buffer::from_slice(t.queue(), CL_MEM_READ_WRITE, &[value; ELEMENT_COUNT]);
    let buffers = initial_values.iter().map(create_buffer).collect::<Result<Vec<_>, _>>()?;
    // Commands may outlive a failure, so this is freed only once they are known to be complete.
    let host_arrays = clvet_core::leak(vec![Cell::new([0u32; ELEMENT_COUNT]); graph.len()]);
    let user_events = (0..USER_EVENT_COUNT).map(|_| UserEvent::new(t.context()));
    let user_events = user_events.collect::<Result<Vec<_>, _>>()?;
    let mut events: Vec<Event> = Vec::new();
    for (command, host) in graph.iter().zip(&*host_arrays) {
        let mut wait_list: Vec<_> = command.wait_list.iter().map(|&index| &events[index]).collect();
        wait_list.extend(command.user_event.map(|index| &*user_events[index]));
        let queue = &queues[command.queue];
        let event = enqueue_action(queue, command.action, kernel, &buffers, host, &wait_list)?;
        events.push(event);
    }

    // The graph runs to its end even after a failed check, so that it cannot affect the next one.
    let (mut incomplete, mut result) = (Vec::from_iter(0..USER_EVENT_COUNT), Ok(()));
    t.split_rng().shuffle(&mut incomplete);
    while let Some(&next) = incomplete.last() {
        result = result.and(find_blocked_commands(graph, &incomplete).try_for_each(|index| {
            expect_blocked(t, &format_command(graph, index), &events[index])
        }));
        user_events[next].complete()?;
        incomplete.pop();
    }
    queues.iter().try_for_each(Queue::finish)?;
    result?;
    events.iter().try_for_each(|event| expect_complete(t, "a command after clFinish", event))?;

    let host_arrays = std::mem::take(host_arrays);
    let expected = graph::simulate_schedule(graph, 0..graph.len(), &initial_values);
    for (index, read_value) in expected.read_values.iter().enumerate() {
        if let Some(value) = *read_value {
            let label = format!("ptr of clEnqueueReadBuffer in {}", format_command(graph, index));
            t.expect_eq(&label, &host_arrays[index].get(), &[value; ELEMENT_COUNT])?;
        }
    }
    buffers.iter().zip(expected.buffers).enumerate().try_for_each(|(index, (buffer, value))| {
        let label = format!("buffer {index} after clFinish");
        t.expect_eq(&label, &buffer.read()?, &[value; ELEMENT_COUNT])
    })
}

/// The indices of the commands that depend on one of `user_events`, directly or transitively.
fn find_blocked_commands(graph: &[Command], user_events: &[usize]) -> impl Iterator<Item = usize> {
    let mask = user_events.iter().fold(0, |mask, index| mask | 1u128 << index);
    (0..graph.len()).filter(move |&index| graph[index].user_event_mask & mask != 0)
}

fn format_command(graph: &[Command], index: usize) -> String {
    let Command { action, queue, wait_list, user_event, .. } = &graph[index];
    let user_event = user_event.map(|event| format!(" and user event {event}")).unwrap_or_default();
    format!(
        "command {index} ({action:?} in queue {queue}, after commands {wait_list:?}{user_event})"
    )
}

/// Enqueues one command, and flushes `queue` so that other queues may wait for it.
fn enqueue_action(
    queue: &Queue,
    action: Action,
    kernel: &Kernel,
    buffers: &[Buffer<u32>],
    host: &Cell<[u32; ELEMENT_COUNT]>,
    wait_list: &[&Event],
) -> clvet_cl::Result<Event> {
    let (raw_queue, ptr) = (queue.raw(), host.as_ptr().cast());
    // SAFETY: the objects are live, and each buffer and `host` have `BYTE_COUNT` bytes.
    let event = unsafe {
        match action {
            Action::Fill { dst, value } => {
                let (dst, pattern) = (buffers[dst].raw(), std::ptr::from_ref(&value).cast());
                enqueue!(clEnqueueFillBuffer(raw_queue, dst, pattern, 4, 0, BYTE_COUNT), wait_list)
            }
            Action::Write { dst, value } => {
                host.set([value; ELEMENT_COUNT]);
                let dst = buffers[dst].raw();
                enqueue!(
                    clEnqueueWriteBuffer(raw_queue, dst, CL_FALSE, 0, BYTE_COUNT, ptr),
                    wait_list
                )
            }
            Action::Copy { dst, src } => {
                let (dst, src) = (buffers[dst].raw(), buffers[src].raw());
                enqueue!(clEnqueueCopyBuffer(raw_queue, src, dst, 0, 0, BYTE_COUNT), wait_list)
            }
            Action::Mix { dst, src, salt } => {
                kernel.set_args(&[&buffers[dst], &buffers[src], &salt])?;
                queue.enqueue_kernel(kernel, Range::new([ELEMENT_COUNT]), wait_list)
            }
            Action::Read { src } => {
                let src = buffers[src].raw();
                enqueue!(
                    clEnqueueReadBuffer(raw_queue, src, CL_FALSE, 0, BYTE_COUNT, ptr),
                    wait_list
                )
            }
            Action::Marker => queue.enqueue_marker(wait_list),
            Action::Barrier => queue.enqueue_barrier(wait_list),
        }
    }?;
    queue.flush().map(|()| event)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_command(user_event_mask: u128) -> Command {
        Command {
            action: Action::Read { src: 2 },
            queue: 1,
            wait_list: vec![0],
            user_event: Some(3),
            ancestor_mask: 1,
            user_event_mask,
        }
    }

    #[test]
    fn a_command_is_blocked_by_any_of_its_user_events() {
        let graph = [0b0001, 0b0000, 0b1010, 0b0011].map(create_command);
        let find = |user_events| Vec::from_iter(find_blocked_commands(&graph, user_events));
        assert_eq!(find(&[1]), [2, 3]);
        assert_eq!(find(&[3, 0]), [0, 2, 3]);
        assert!(find(&[2]).is_empty());
    }

    #[test]
    fn a_label_has_the_random_details_in_parentheses() {
        assert_eq!(
            format_command(&[0, 8].map(create_command), 1),
            "command 1 (Read { src: 2 } in queue 1, after commands [0] and user event 3)"
        );
    }
}
