//! Which commands the host has not yet seen to complete. Until then they may change its memory.

use crate::trace::{Call, Return};
use clvet_cl::raw::Entry;
use clvet_cl::sys::*;
use clvet_core::decode_bits;
use std::collections::{BTreeMap, HashMap, HashSet};

struct Command {
    queue: u64,
    event: u64,
    wait_list: Vec<u64>,
    /// It completes after every earlier command of its queue.
    is_ordered: bool,
}

#[derive(Default)]
pub struct Commands {
    /// By the ID of their call.
    pending: BTreeMap<usize, Command>,
    out_of_order: HashSet<u64>,
    /// The first queue of each command buffer.
    default_queues: HashMap<u64, u64>,
}

impl Commands {
    pub fn is_pending(&self, call: usize) -> bool {
        self.pending.contains_key(&call)
    }

    pub fn is_idle(&self) -> bool {
        self.pending.is_empty()
    }

    /// Updates the pending commands after a `call` that succeeded.
    pub fn record_call(&mut self, call: &Call, returned: &Return) {
        let (entry, listed_queue) = (call.entry(), call.get_list("queues").first().copied());
        let default_queue = self.default_queues.get(&call.get("command_buffer")).copied();
        let queue = listed_queue.or(default_queue).unwrap_or(call.get("command_queue"));
        let is_status = call.get("param_name") == u64::from(CL_EVENT_COMMAND_EXECUTION_STATUS);
        match entry {
            Entry::clCreateCommandQueue | Entry::clCreateCommandQueueWithProperties => {
                let list = crate::trace::decode_words(call.get_bytes("properties"), 8);
                let listed = list
                    .as_chunks()
                    .0
                    .iter()
                    .find(|[name, _]| *name == u64::from(CL_QUEUE_PROPERTIES));
                let flags = match entry {
                    Entry::clCreateCommandQueue => call.get("properties"),
                    _ => listed.map_or(0, |&[_, flags]| flags),
                };
                match flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE {
                    0 => self.out_of_order.remove(&returned.result),
                    _ => self.out_of_order.insert(returned.result),
                };
            }
            Entry::clCreateCommandBufferKHR => {
                self.default_queues.insert(returned.result, queue);
            }
            Entry::clFinish => self.retire(|_, command| command.queue == queue),
            Entry::clWaitForEvents => {
                let events = call.get_list("event_list");
                self.retire(|_, command| events.contains(&command.event));
            }
            Entry::clGetEventInfo
                if is_status && returned.output(call, "param_value") == [0; 4] =>
            {
                self.retire(|_, command| command.event == call.get("event"));
            }
            _ if entry.name().starts_with("clEnqueue") => {
                let (event, wait_list) =
                    (decode_bits(returned.output(call, "event")), call.get_list("event_wait_list"));
                let is_fence = ["Marker", "Barrier"].iter().any(|word| entry.name().contains(word));
                let is_ordered =
                    !self.out_of_order.contains(&queue) || is_fence && wait_list.is_empty();
                // The address of an event that was released may be reused.
                self.pending
                    .values_mut()
                    .filter(|old| old.event == event)
                    .for_each(|old| old.event = 0);
                self.pending.insert(call.id, Command { queue, event, wait_list, is_ordered });
                if call.is_blocking() {
                    self.retire(|id, _| id == call.id);
                }
            }
            _ => {}
        }
    }

    /// Removes the commands for which `is_complete` holds, and all that they waited for.
    fn retire(&mut self, is_complete: impl Fn(usize, &Command) -> bool) {
        let (mut queues, mut events, mut completed_ids) =
            (HashSet::new(), HashSet::new(), Vec::new());
        for (&id, command) in self.pending.iter().rev() {
            if is_complete(id, command)
                || queues.contains(&command.queue)
                || events.contains(&command.event)
            {
                queues.extend(command.is_ordered.then_some(command.queue));
                events.extend(command.wait_list.iter().copied());
                completed_ids.push(id);
            }
        }
        completed_ids.iter().for_each(|id| drop(self.pending.remove(id)));
    }
}
