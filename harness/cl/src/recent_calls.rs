//! The latest calls of each thread, so that a check of a bare status code can list the arguments.

use crate::entry::Entry;
use crate::format::{self, Readable};
use crate::sys::cl_int;
use std::any::Any;
use std::cell::RefCell;

/// A case makes a few queries and releases between a call and the check of its code.
const CAPACITY: usize = 8;
/// No entry point has more parameters.
const MAX_ARGUMENT_COUNT: usize = 20;

#[derive(Clone, Copy)]
struct RecordedCall {
    entry: Entry,
    code: cl_int,
    values: [u64; MAX_ARGUMENT_COUNT],
}

struct RingBuffer {
    calls: [Option<RecordedCall>; CAPACITY],
    next_index: usize,
}

thread_local! {
    static RECENT_CALLS: RefCell<RingBuffer> =
        const { RefCell::new(RingBuffer { calls: [None; CAPACITY], next_index: 0 }) };
}

pub(crate) fn record(entry: Entry, args: &[&dyn Any], code: cl_int) {
    let mut values = [0; MAX_ARGUMENT_COUNT];
    for (value, &argument) in values.iter_mut().zip(args) {
        // SAFETY: these are the arguments of an entry point.
        *value = unsafe { format::read_argument_bits(argument) };
    }
    RECENT_CALLS.with_borrow_mut(|ring| {
        ring.calls[ring.next_index] = Some(RecordedCall { entry, code, values });
        ring.next_index = (ring.next_index + 1) % CAPACITY;
    });
}

/// Formats the arguments of this thread's latest call that returned `code`, of an entry point that
/// `label` names. Pointers print as addresses, since their memory may be freed by now.
pub fn format_recent_arguments(label: &str, code: cl_int) -> Option<String> {
    let is_match = |call: &RecordedCall| {
        let mut words = label.split(|character: char| !character.is_ascii_alphanumeric());
        call.code == code && words.any(|word| word == call.entry.name())
    };
    let call = RECENT_CALLS.with_borrow(|ring| {
        let indices = (0..CAPACITY).rev().map(|offset| (ring.next_index + offset) % CAPACITY);
        indices.filter_map(|index| ring.calls[index]).find(is_match)
    })?;
    let parameters = call.entry.parameters();
    let values = &call.values[..parameters.len()];
    // SAFETY: no pointer is read through.
    let arguments = unsafe { format::format_arguments(parameters, values, Readable::Nothing) };
    Some(format::wrap_arguments(&arguments))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sys::*;

    #[test]
    fn the_latest_call_with_the_name_and_the_code_is_found() {
        let null = std::ptr::null_mut::<c_void>();
        for size in 0..=CAPACITY {
            let args: [&dyn Any; 5] = [&null, &CL_MEM_READ_ONLY, &size, &null, &null];
            record(Entry::clCreateBuffer, &args, CL_INVALID_VALUE);
        }
        record(Entry::clFinish, &[&null], CL_INVALID_VALUE);
        let arguments =
            format_recent_arguments("clCreateBuffer (twice)", CL_INVALID_VALUE).unwrap();
        assert!(arguments.contains("flags = CL_MEM_READ_ONLY, size = 8,"), "{arguments}");
        assert_eq!(format_recent_arguments("clCreateBuffer", CL_SUCCESS), None);
        assert_eq!(format_recent_arguments("clCreateBufferWithProperties", CL_INVALID_VALUE), None);
    }

    #[test]
    fn the_arguments_of_every_entry_point_fit() {
        let mut entries = (0..).map_while(Entry::from_index);
        assert!(entries.all(|entry| entry.parameters().len() <= MAX_ARGUMENT_COUNT));
    }
}
