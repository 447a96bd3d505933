//! A native kernel that copies a buffer.

use crate::prelude::*;
use clvet_cl::enqueue;

/// The `args` of [`enqueue_copy`]. The driver replaces the handles with addresses.
#[repr(C)]
#[derive(Clone, Copy)]
struct CopyArguments {
    dst: *mut c_void,
    byte_count: usize,
    src: *mut c_void,
}

/// # Safety
/// `args` points to a [`CopyArguments`] whose `dst` and `src` both have `byte_count` bytes.
unsafe extern "C" fn copy_bytes(args: *mut c_void) {
    // SAFETY: the caller guarantees it.
    unsafe {
        let CopyArguments { dst, byte_count, src } = args.cast::<CopyArguments>().read_unaligned();
        dst.copy_from(src, byte_count);
    }
}

/// Enqueues a native kernel that copies `src` to `dst`, which has the same length.
pub fn enqueue_copy(
    queue: &Queue,
    dst: &Buffer<u32>,
    src: &Buffer<u32>,
    wait_list: &[&Event],
) -> clvet_cl::Result<Event> {
    assert_eq!(dst.len(), src.len());
    let mut arguments = CopyArguments { dst: dst.raw(), byte_count: 4 * dst.len(), src: src.raw() };
    // `mem_list` has the buffers in the opposite order to `args`.
    let (buffers, args) = ([src.raw(), dst.raw()], &raw mut arguments);
    // SAFETY: `locations` has the addresses of the two handles inside `args`.
    unsafe {
        let mut locations = [(&raw const (*args).src).cast(), (&raw const (*args).dst).cast()];
        let (mem_list, args_mem_loc) = (buffers.as_ptr(), locations.as_mut_ptr());
        let (queue, args, size) = (queue.raw(), args.cast(), size_of::<CopyArguments>());
        enqueue!(
            clEnqueueNativeKernel(queue, Some(copy_bytes), args, size, 2, mem_list, args_mem_loc),
            wait_list
        )
    }
}
