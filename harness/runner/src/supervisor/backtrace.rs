//! Turns the recorded stacks of a worker into the backtraces of its outcome.

use super::symbols::symbolize_offsets;
use clvet_core::os::{self, CodeLocation, RecordedThread, StackDump};
use clvet_core::{Outcome, ThreadBacktrace};
use std::collections::HashMap;
use std::path::Path;

const MAX_FRAME_COUNT: usize = 24;
/// The limit for the frames of the harness, in a thread that is not in the driver.
const MAX_OWN_FRAME_COUNT: usize = 6;
/// The limits for the threads other than the one that crashed or hung.
const MAX_OTHER_STACK_COUNT: usize = 4;
const MAX_OTHER_FRAME_COUNT: usize = 10;
/// The longest recursion cycle that is printed once.
const MAX_CYCLE_LENGTH: usize = 8;
const MIN_CYCLE_COUNT: usize = 4;
/// The frames inside these functions of the C library only end the process.
const TERMINATING_FUNCTIONS: [&str; 3] = ["abort (", "exit (", "raise ("];

/// Sets the backtrace of `outcome`, and for a hang its other threads.
pub fn attach_backtraces(outcome: &mut Outcome, dump: StackDump) {
    let executable = os::find_own_executable();
    let count_driver_frames = |thread: &RecordedThread| {
        let is_in_driver = |frame: &CodeLocation| match frame {
            CodeLocation::File { path, .. } => *path != executable && !os::is_c_library(path),
            _ => true,
        };
        thread.frames.iter().rposition(is_in_driver).map(|index| index + 1)
    };
    let mut threads = dump.threads;
    threads.retain_mut(|thread| {
        // The frames that lead to the driver's outermost one are the harness's.
        let count = count_driver_frames(thread);
        let own_index = thread.frames.iter().position(
            |frame| matches!(frame, CodeLocation::File { path, .. } if *path == executable),
        );
        let own_end = own_index.map_or(usize::MAX, |index| index + MAX_OWN_FRAME_COUNT);
        thread.frames.truncate(count.unwrap_or(own_end));
        !thread.frames.is_empty() && (count.is_some() || thread.is_caller || thread.is_running)
    });
    // A thread that runs, as in an endless kernel, is why the calling thread waits.
    threads.sort_by_key(|thread| (!thread.is_running, !thread.is_caller));
    let Some((first, others)) = threads.split_first() else { return };
    outcome.backtrace = format_frames(&first.frames, MAX_FRAME_COUNT);

    let mut groups: Vec<(&RecordedThread, usize)> = Vec::new();
    // Threads that run the same code are at different instructions.
    for thread in others.iter().filter(|thread| thread.is_caller || !thread.is_running) {
        match groups.iter_mut().find(|(other, _)| other.frames == thread.frames) {
            Some((_, count)) => *count += 1,
            None => groups.push((thread, 1)),
        }
    }
    // A pool's idle threads share a stack, so they come last.
    groups.sort_by_key(|&(thread, count)| (!thread.is_caller, count));
    // A thread that the driver has not named inherits the caller's name.
    let format_name = |thread: &RecordedThread| {
        let is_inherited = threads.iter().any(|it| it.is_caller && it.name == thread.name);
        if is_inherited { String::new() } else { format!(" ({})", thread.name) }
    };
    let describe = |(thread, count): (&RecordedThread, usize)| ThreadBacktrace {
        description: match (count, format_name(thread)) {
            _ if thread.is_caller => "the calling thread".into(),
            (1, name) => format!("a waiting thread{name}"),
            (_, name) => format!("{count} waiting threads{name}"),
        },
        frames: format_frames(&thread.frames, MAX_OTHER_FRAME_COUNT),
    };
    outcome.other_threads = groups.into_iter().take(MAX_OTHER_STACK_COUNT).map(describe).collect();
}

fn format_frames(locations: &[CodeLocation], max_count: usize) -> Vec<String> {
    let mut offsets = HashMap::<&Path, Vec<u64>>::new();
    for location in locations {
        if let CodeLocation::File { path, offset } = location {
            offsets.entry(path).or_default().push(*offset);
        }
    }
    let symbols: HashMap<_, _> =
        offsets.iter().map(|(&path, offsets)| (path, symbolize_offsets(path, offsets))).collect();
    let format_location = |location: &CodeLocation| match location {
        CodeLocation::File { path, offset } => symbols[&**path][offset].clone(),
        CodeLocation::Generated => vec!["?? (generated code)".into()],
        CodeLocation::Invalid(address) => vec![format!("?? (no code at {address:#x})")],
    };
    abbreviate_frames(locations.iter().flat_map(format_location).collect(), max_count)
}

/// At most `max_count` of `frames`, without those that only end the process or repeat a recursion.
fn abbreviate_frames(frames: Vec<String>, max_count: usize) -> Vec<String> {
    let find_frame = |name| frames.iter().position(|frame| frame.starts_with(name));
    let mut rest = &frames[TERMINATING_FUNCTIONS.into_iter().find_map(find_frame).unwrap_or(0)..];
    let mut result = Vec::new();
    while !rest.is_empty() && result.len() < max_count {
        let count_cycles =
            |length| rest.chunks(length).take_while(|it| rest.starts_with(it)).count();
        let mut cycles = (1..=MAX_CYCLE_LENGTH).map(|length| (length, count_cycles(length)));
        let (length, count) = cycles.find(|&(_, count)| count >= MIN_CYCLE_COUNT).unwrap_or((1, 1));
        result.extend_from_slice(&rest[..length]);
        result.extend((count > 1).then(|| "... (recursion)".into()));
        rest = &rest[(length * count).min(rest.len())..];
    }
    result.extend((!rest.is_empty()).then(|| "... (more frames)".into()));
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    fn abbreviate(frames: &str, max_count: usize) -> String {
        abbreviate_frames(frames.split(',').map(String::from).collect(), max_count).join(",")
    }

    #[test]
    fn recursion_is_printed_once() {
        assert_eq!(abbreviate("x,a,b,a,b,a,b,a,b,y,y", 9), "x,a,b,... (recursion),y,y");
        assert_eq!(abbreviate("a,b,a,b,a,b,a,b,a", 9), "a,b,... (recursion)");
    }

    #[test]
    fn backtrace_starts_at_abort_and_is_bounded() {
        assert_eq!(abbreviate("raise (c),abort (c),f,g", 2), "abort (c),f,... (more frames)");
    }
}
