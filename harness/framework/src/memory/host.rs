//! Host memory that a driver may read and write, between guard bytes.

use crate::POISON;
use crate::guard::{GUARD_BYTE_COUNT, check_guards};
use crate::prelude::*;
use clvet_cl::call;
use std::ops::Range;
use std::sync::Arc;

/// No device requires a stricter alignment of `host_ptr`.
pub(crate) const PAGE_SIZE: usize = 4096;
/// The value of each byte of memory that the driver must no longer use.
const STALE_BYTE: u8 = 0x5c;

/// A poisoned allocation with a guard on each side. Its owner accesses it only while no command
/// does.
pub struct HostBytes {
    block: *mut [u8],
    /// The offset in `block` of the first byte after the leading guard.
    start: usize,
    len: usize,
    /// The sizes of the leading and the trailing guard.
    guard_sizes: [usize; 2],
}

// SAFETY: `block` is owned, and a driver's thread only overwrites and drops it after its last use.
unsafe impl Send for HostBytes {}
// SAFETY: as above.
unsafe impl Sync for HostBytes {}

impl HostBytes {
    /// A copy of `bytes` that starts `misalignment` bytes after a page boundary.
    pub fn new(bytes: &[u8], misalignment: usize) -> Self {
        let host = Self::poisoned(bytes.len(), misalignment);
        host.write(0, bytes);
        host
    }

    /// `len` poisoned bytes that start `misalignment` bytes after a page boundary.
    pub fn poisoned(len: usize, misalignment: usize) -> Self {
        Self::with_guards(len, misalignment, [GUARD_BYTE_COUNT; 2])
    }

    /// Like [`HostBytes::poisoned`], with the sizes of the leading and the trailing guard.
    pub fn with_guards(len: usize, misalignment: usize, guard_sizes: [usize; 2]) -> Self {
        let [leading, trailing] = guard_sizes;
        let block_size = leading + PAGE_SIZE + misalignment + len + trailing;
        let block = Box::into_raw(vec![POISON; block_size].into_boxed_slice());
        let padding = block.cast::<u8>().wrapping_add(leading).align_offset(PAGE_SIZE);
        Self { block, start: leading + padding + misalignment, len, guard_sizes }
    }

    pub fn get_pointer(&self, offset: usize) -> *mut c_void {
        assert!(offset <= self.len);
        self.block.cast::<u8>().wrapping_add(self.start + offset).cast()
    }

    pub fn to_vec(&self) -> Vec<u8> {
        // SAFETY: the range is inside `block`.
        unsafe { read_bytes(self.get_pointer(0), self.len) }
    }

    pub fn write(&self, offset: usize, bytes: &[u8]) {
        assert!(offset + bytes.len() <= self.len);
        // SAFETY: the range is inside `block`.
        unsafe { write_bytes(self.get_pointer(offset), bytes) }
    }

    /// The bytes between the guards.
    pub fn as_mut_slice(&mut self) -> &mut [u8] {
        // SAFETY: the range is inside `block`, and no command uses it during the owner's access.
        unsafe { std::slice::from_raw_parts_mut(self.get_pointer(0).cast(), self.len) }
    }

    /// Overwrites the bytes, as an application may once a call has copied them. A driver that reads
    /// them later then produces a wrong result.
    pub fn overwrite(&self) {
        // SAFETY: the range is inside `block`.
        unsafe { self.get_pointer(0).write_bytes(STALE_BYTE, self.len) };
        // The stores must not be optimised away if a drop follows.
        std::hint::black_box(self.block);
    }

    /// Fails unless both guards, and the `gaps` between them, are still poisoned. Offsets in `gaps`
    /// are those of [`HostBytes::get_pointer`]. `label` names the memory.
    pub fn check_guards(
        &self,
        label: &str,
        gaps: impl IntoIterator<Item = Range<usize>>,
    ) -> TestResult {
        let [leading, trailing] = self.guard_sizes;
        let (end, first_byte) =
            (leading + self.len, self.get_pointer(0).wrapping_byte_sub(leading));
        // SAFETY: the guards are inside `block`, and no command uses it during the owner's access.
        let memory = unsafe { std::slice::from_raw_parts(first_byte.cast(), end + trailing) };
        let gaps = gaps.into_iter().map(|gap| leading + gap.start..leading + gap.end);
        let guards: Vec<_> = gaps.chain([0..leading, end..end + trailing]).collect();
        let Err(TestError::Mismatch(first)) = check_guards(label, memory, guards.clone()) else {
            return Ok(());
        };
        // The count is in the signature, so that a baseline detects a failure that gets worse.
        let bytes = guards.into_iter().flat_map(|guard| &memory[guard]);
        let overwritten_count = bytes.filter(|&&byte| byte != POISON).count();
        Err(TestError::mismatch(Failure::mismatches(
            &format!("the guard bytes of {label}"),
            overwritten_count as u64,
            memory.len() as u64,
            format!("\n  {}\n  offset {leading} is the pointer argument", first.format_detail()),
        )))
    }

    /// Keeps the memory allocated until the driver destroys `memobj`, and then overwrites it. It
    /// leaks if the driver rejects the destructor callback.
    ///
    /// # Safety
    /// `memobj` is a valid memory object.
    pub unsafe fn keep_until_destroyed(self: Arc<Self>, memobj: cl_mem) -> clvet_cl::Result<()> {
        unsafe extern "C" fn release_host_bytes(_: cl_mem, user_data: *mut c_void) {
            // SAFETY: `user_data` is the reference leaked below, and the driver calls back once.
            unsafe { Arc::from_raw(user_data.cast::<HostBytes>()) }.overwrite();
        }
        let user_data = Arc::into_raw(self).cast_mut().cast();
        // SAFETY: the caller guarantees that `memobj` is valid.
        unsafe {
            call!(clSetMemObjectDestructorCallback(memobj, Some(release_host_bytes), user_data))
        }
    }

    /// Creates a buffer with `flags | CL_MEM_USE_HOST_PTR` and this memory as `host_ptr`.
    pub fn create_buffer(
        self: &Arc<Self>,
        queue: &Queue,
        flags: cl_mem_flags,
    ) -> Result<Buffer<u8>, TestError> {
        let flags = flags | CL_MEM_USE_HOST_PTR;
        // SAFETY: the memory has `len` bytes, and stays allocated as long as the buffer exists.
        unsafe {
            let buffer = Buffer::create(queue, flags, self.len, self.get_pointer(0).cast())?;
            self.clone().keep_until_destroyed(buffer.raw())?;
            Ok(buffer)
        }
    }
}

impl Drop for HostBytes {
    fn drop(&mut self) {
        // SAFETY: `block` came from `Box::into_raw`.
        drop(unsafe { Box::from_raw(self.block) });
    }
}

/// # Safety
/// `source` is valid for reads of `len` bytes.
pub(crate) unsafe fn read_bytes(source: *const c_void, len: usize) -> Vec<u8> {
    // SAFETY: the caller guarantees the range.
    unsafe { std::slice::from_raw_parts(source.cast::<u8>(), len) }.to_vec()
}

/// # Safety
/// `destination` is valid for writes of `bytes.len()` bytes.
pub(crate) unsafe fn write_bytes(destination: *mut c_void, bytes: &[u8]) {
    // SAFETY: the caller guarantees the range.
    unsafe { destination.cast::<u8>().copy_from(bytes.as_ptr(), bytes.len()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pointer_has_the_requested_misalignment() {
        for misalignment in [0, 1, 67] {
            let host = HostBytes::new(&[1, 2, 3], misalignment);
            assert_eq!(host.get_pointer(0).addr() % PAGE_SIZE, misalignment);
            assert_eq!(host.to_vec(), [1, 2, 3]);
        }
    }

    #[test]
    fn check_guards_detects_a_write_to_either_end_of_either_guard() {
        let passes_after_write = |offset: isize| {
            let host = HostBytes::with_guards(10, 1, [4, 6]);
            // SAFETY: every offset below is inside the guards or between them.
            unsafe { write_bytes(host.get_pointer(0).wrapping_byte_offset(offset), &[0]) };
            host.check_guards("host_ptr", []).is_ok()
        };
        let results = [-4, -1, 0, 9, 10, 15].map(passes_after_write);
        assert_eq!(results, [false, false, true, true, false, false]);
    }

    #[test]
    fn check_guards_detects_a_write_to_a_gap() {
        let host = HostBytes::poisoned(10, 0);
        host.write(4, &[0]);
        assert!(host.check_guards("host_ptr", [0..4, 5..10]).is_ok());
        let Err(TestError::Mismatch(failure)) = host.check_guards("host_ptr", Some(3..6)) else {
            panic!("the write to offset 4 was accepted");
        };
        let detail = failure.format_detail();
        assert!(detail.starts_with("the guard bytes of host_ptr: 1 of 522 "), "{detail}");
    }

    #[test]
    fn overwrite_changes_every_byte_and_no_guard() {
        let host = HostBytes::new(&[7; 5], 3);
        host.overwrite();
        assert_eq!(host.to_vec(), [STALE_BYTE; 5]);
        assert!(host.check_guards("host_ptr", []).is_ok());
    }
}
