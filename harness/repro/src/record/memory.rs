//! Tracks the memory that both the host and the driver access, and which of them changed it.
//!
//! A program must repeat the host's stores and none of the driver's. A change between two calls is
//! the host's, unless a command that may have made it is pending.

use super::Log;
use super::commands::Commands;
use crate::parameter::{is_allocation, is_free};
use crate::trace::{Block, Call, Event, Location, MAX_BLOCK_SIZE, Pointee, Return, Usage};
use clvet_cl::raw::Entry;
use clvet_cl::sys::*;
use clvet_core::os::MemoryReader;
use std::io;
use std::ops::Range;

/// Changed bytes that are closer than this are one store, since a store may leave a byte unchanged.
const MAX_STORE_GAP: usize = 16;

/// Reads this process's memory without faulting, since cases pass sizes that are too large.
pub struct HostMemoryReader(MemoryReader);

impl HostMemoryReader {
    pub fn new() -> io::Result<Self> {
        MemoryReader::new().map(Self)
    }

    /// The `len` bytes at `address`, with zeros for those that are not mapped.
    pub fn read_bytes(&self, address: u64, len: usize) -> Vec<u8> {
        self.0.read_bytes(address as usize, len)
    }

    /// The C string at `address`, without its terminator.
    pub fn read_c_string(&self, address: u64) -> Vec<u8> {
        let mut lengths = std::iter::successors(Some(256), |len| {
            Some(len * 8).filter(|&len| len <= MAX_BLOCK_SIZE)
        });
        let read_terminated = |len| {
            let bytes = self.read_bytes(address, len);
            bytes.iter().position(|&byte| byte == 0).map(|end| bytes[..end].to_vec())
        };
        lengths.find_map(read_terminated).unwrap_or_default()
    }
}

struct TrackedBlock {
    block: Block,
    /// The ID of the call that first passed or returned the block.
    call: usize,
    /// The contents at the last read.
    shadow: Vec<u8>,
    /// The driver may have written data that the host has not yet been able to read.
    has_unread_data: bool,
    is_writable: bool,
    /// The memory object whose `host_ptr` the block is.
    mem_object: u64,
    /// The reference count of `mem_object`.
    reference_count: usize,
}

#[derive(Default)]
pub struct MemoryTracker {
    tracked_blocks: Vec<TrackedBlock>,
    block_count: usize,
}

fn find_changed_ranges(old: &[u8], new: &[u8]) -> Vec<Range<usize>> {
    let mut ranges = Vec::<Range<usize>>::new();
    for offset in (0..new.len()).filter(|&offset| old[offset] != new[offset]) {
        match ranges.last_mut() {
            Some(last) if offset - last.end < MAX_STORE_GAP => last.end = offset + 1,
            _ => ranges.push(offset..offset + 1),
        }
    }
    ranges
}

impl MemoryTracker {
    /// A tracker with no blocks that continues the block IDs of this one.
    pub fn create_successor(&self) -> Self {
        Self { tracked_blocks: Vec::new(), block_count: self.block_count }
    }

    fn add_block(
        &mut self,
        address: u64,
        len: usize,
        usage: Usage,
        call: usize,
        log: &mut Log,
    ) -> &mut TrackedBlock {
        self.block_count += 1;
        let block = Block { id: self.block_count, address, len, usage };
        log.write_data(0, &Event::Block(block));
        let (shadow, has_unread_data) =
            (Vec::new(), !matches!(usage, Usage::Source | Usage::HostPtr));
        let is_writable = usage != Usage::Target;
        self.tracked_blocks.push_mut(TrackedBlock {
            block,
            call,
            shadow,
            has_unread_data,
            is_writable,
            mem_object: 0,
            reference_count: 1,
        })
    }

    /// Resolves `address`, an argument of `call`, to a tracked block, which it adds if there is
    /// none.
    pub fn resolve_pointer(
        &mut self,
        address: u64,
        len: usize,
        usage: Usage,
        call: usize,
        reader: &HostMemoryReader,
        log: &mut Log,
    ) -> Location {
        let contains_range = |tracked: &&TrackedBlock| {
            let Block { address: start, len: capacity, usage, .. } = tracked.block;
            let is_in_bounds =
                || address - start + len.min(MAX_BLOCK_SIZE) as u64 <= capacity as u64;
            tracked.block.contains(address)
                && (matches!(usage, Usage::Mapping | Usage::Svm)
                    || (usage == Usage::HostPtr || tracked.call == call) && is_in_bounds())
        };
        if let Some(TrackedBlock { block, .. }) =
            self.tracked_blocks.iter().rev().find(contains_range)
        {
            return Location { block: block.id, offset: (address - block.address) as usize };
        }
        let new = self.add_block(address, len, usage, call, log);
        let location = Location { block: new.block.id, offset: 0 };
        if len <= MAX_BLOCK_SIZE {
            new.shadow = reader.read_bytes(address, len);
            log.write_data(len, &Event::HostStore { location, bytes: new.shadow.clone() });
        }
        location
    }

    /// Adds and removes blocks after `call` has returned, having mapped `mapped_len` bytes.
    pub fn update_lifetimes(
        &mut self,
        call: &Call,
        returned: &Return,
        mapped_len: usize,
        log: &mut Log,
    ) {
        let (entry, has_succeeded) = (call.entry(), returned.code == CL_SUCCESS);
        let mut untrack = |pointee: &Pointee| {
            let locations = match pointee {
                Pointee::Location(location) => vec![*location],
                Pointee::Locations(locations) => locations.iter().flatten().copied().collect(),
                _ => Vec::new(),
            };
            self.tracked_blocks.retain(|tracked| {
                locations.iter().all(|location| location.block != tracked.block.id)
            });
        };
        match entry {
            _ if !has_succeeded => {
                let call_blocks =
                    self.tracked_blocks.iter_mut().filter(|tracked| tracked.call == call.id);
                call_blocks.for_each(|tracked| tracked.reference_count = 0);
            }
            _ if is_free(entry)
                || matches!(entry, Entry::clEnqueueUnmapMemObject | Entry::clEnqueueSVMFree) =>
            {
                call.pointees.values().for_each(&mut untrack);
            }
            Entry::clEnqueueMapBuffer | Entry::clEnqueueMapImage if returned.result != 0 => {
                let new = self.add_block(returned.result, mapped_len, Usage::Mapping, call.id, log);
                new.is_writable = call.get("map_flags") != CL_MAP_READ;
            }
            _ if is_allocation(entry) && returned.result != 0 => {
                self.add_block(
                    returned.result,
                    call.get("size") as usize,
                    Usage::Svm,
                    call.id,
                    log,
                );
            }
            _ => {
                for tracked in self
                    .tracked_blocks
                    .iter_mut()
                    .filter(|tracked| tracked.block.usage == Usage::HostPtr)
                {
                    let TrackedBlock { mem_object, reference_count, .. } = tracked;
                    match entry {
                        _ if tracked.call == call.id => *mem_object = returned.result,
                        Entry::clRetainMemObject if call.values[0] == *mem_object => {
                            *reference_count += 1
                        }
                        Entry::clReleaseMemObject if call.values[0] == *mem_object => {
                            *reference_count -= 1
                        }
                        _ => {}
                    }
                }
            }
        }
    }

    /// Logs the changed bytes: as the host's stores if `is_before_call`, or else as the driver's.
    pub fn log_changes(
        &mut self,
        commands: &Commands,
        is_before_call: bool,
        reader: &HostMemoryReader,
        log: &mut Log,
    ) {
        self.tracked_blocks.retain_mut(|tracked| {
            let Block { id, address, len, usage } = tracked.block;
            if usage == Usage::HostPtr && tracked.reference_count == 0 {
                return false;
            }
            let is_busy = match usage {
                Usage::Source => false,
                Usage::Target | Usage::Mapping => commands.is_pending(tracked.call),
                Usage::HostPtr | Usage::Svm => !commands.is_idle(),
            };
            tracked.has_unread_data |= is_busy;
            if !is_busy && len <= MAX_BLOCK_SIZE {
                let contents = reader.read_bytes(address, len);
                if std::mem::take(&mut tracked.has_unread_data)
                    || !is_before_call && contents != tracked.shadow
                {
                    log.write_data(
                        len,
                        &Event::Snapshot { block: id, bytes: contents.clone(), is_late: false },
                    );
                } else if tracked.is_writable && contents != tracked.shadow {
                    for range in find_changed_ranges(&tracked.shadow, &contents) {
                        let (location, bytes) =
                            (Location { block: id, offset: range.start }, contents[range].to_vec());
                        log.write_data(bytes.len(), &Event::HostStore { location, bytes });
                    }
                }
                tracked.shadow = contents;
            }
            !matches!(usage, Usage::Source | Usage::Target) || commands.is_pending(tracked.call)
        });
    }

    /// Logs the contents of the persistent blocks when a check fails.
    pub fn log_final_contents(&self, reader: &HostMemoryReader, log: &mut Log) {
        let is_persistent =
            |block: &Block| block.usage != Usage::Source && block.len <= MAX_BLOCK_SIZE;
        for Block { id, address, len, .. } in
            self.tracked_blocks.iter().map(|tracked| tracked.block).filter(is_persistent)
        {
            let bytes = reader.read_bytes(address, len);
            log.write_data(len, &Event::Snapshot { block: id, bytes, is_late: true });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn unmapped_memory_reads_as_zeros() {
        let (reader, text) = (HostMemoryReader::new().unwrap(), c"seven");
        assert_eq!(reader.read_c_string(text.as_ptr() as u64), b"seven");
        assert_eq!(reader.read_bytes(8, 5000), [0; 5000]);
    }

    proptest! {
        #![proptest_config(crate::text::tests::seeded())]

        #[test]
        fn changed_ranges_turn_old_bytes_into_new(pairs: Vec<(u8, Option<u8>)>) {
            let new: Vec<_> = pairs.iter().map(|&(old, new)| new.filter(|new| new % 8 == 0).unwrap_or(old)).collect();
            let mut old: Vec<_> = pairs.iter().map(|pair| pair.0).collect();
            for range in find_changed_ranges(&old.clone(), &new) {
                prop_assert!(old[range.start] != new[range.start] && old[range.end - 1] != new[range.end - 1]);
                old[range.clone()].copy_from_slice(&new[range]);
            }
            prop_assert_eq!(old, new);
        }
    }
}
