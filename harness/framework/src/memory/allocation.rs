//! Memory that is identified by its address, from the host's allocator or from the driver's.

use crate::memory::HostBytes;
use clvet_cl::Queue;
use std::ffi::c_void;

/// Frees memory that the driver allocated in the queue's context.
pub type FreeFunction = unsafe fn(&Queue, *mut c_void);

enum Owner {
    Driver(FreeFunction),
    Host(#[expect(dead_code, reason = "the field only keeps the memory allocated")] HostBytes),
}

/// Finishes its queue and frees its memory when dropped.
pub struct Allocation {
    pub queue: Queue,
    start: *mut c_void,
    pub len: usize,
    owner: Owner,
}

impl Allocation {
    /// `len` poisoned bytes from the host's allocator.
    pub fn from_host(queue: &Queue, len: usize) -> Self {
        let host = HostBytes::poisoned(len, 0);
        Self { queue: queue.clone(), start: host.get_pointer(0), len, owner: Owner::Host(host) }
    }

    /// # Safety
    /// `start` points to `len` bytes in the context of `queue`, and `free` may be called on it
    /// once.
    pub unsafe fn from_driver(
        queue: &Queue,
        start: *mut c_void,
        len: usize,
        free: FreeFunction,
    ) -> Self {
        Self { queue: queue.clone(), start, len, owner: Owner::Driver(free) }
    }

    pub fn get_pointer(&self, offset: usize) -> *mut c_void {
        assert!(offset <= self.len);
        self.start.wrapping_byte_add(offset)
    }

    /// Transfers ownership to the caller. Panics unless the driver allocated the memory.
    pub fn into_raw(mut self) -> *mut c_void {
        assert!(matches!(self.owner, Owner::Driver(_)));
        std::mem::take(&mut self.start)
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if self.queue.finish().is_ok()
            && !self.start.is_null()
            && let Owner::Driver(free) = self.owner
        {
            // SAFETY: the caller of `from_driver` guarantees `free`, and all commands are complete.
            unsafe { free(&self.queue, self.start) }
        }
    }
}
