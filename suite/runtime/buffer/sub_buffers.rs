//! The rules that are specific to sub-buffers. `commands` runs every command on them.

use super::{BUFFER_COPY, HOST_ACCESS, KERNEL_ACCESS, SCRAMBLE, expect_flags, list_operations};
use clvet_cl::format::MemFlags;
use clvet_framework::memory::{Operation, ShadowMemory, Storage, create_sub_buffer};
use clvet_framework::prelude::*;

rules! {
    /// A sub-buffer may narrow the kernel and host access of its parent, and inherits each group of
    /// flags that it omits.
    SUB_BUFFER_FLAGS: api("clCreateSubBuffer", V1_2);
    /// A write to a buffer or one of its sub-buffers is visible to later commands on each of them
    /// that has those bytes.
    SUB_BUFFER_SHARES_STORAGE: api("CL_BUFFER_CREATE_TYPE_REGION", V1_1);
    /// A sub-buffer with an aligned origin can be created and used, whatever the alignment of its
    /// parent's `host_ptr`.
    SUB_BUFFER_OF_UNALIGNED_HOST_PTR: api("CL_BUFFER_CREATE_TYPE_REGION", V1_1);
}

fn flags(t: &mut Test, (kernel, host): (cl_mem_flags, cl_mem_flags)) -> TestResult {
    let parent = Buffer::<u8>::new(t.queue(), kernel | host | CL_MEM_ALLOC_HOST_PTR, 64)?;
    let is_kernel_access_valid = |&sub_flags: &cl_mem_flags| {
        [0, kernel].contains(&sub_flags) || kernel & !CL_MEM_READ_WRITE == 0
    };
    let is_host_access_valid = |&sub_flags: &cl_mem_flags| {
        [0, host, CL_MEM_HOST_NO_ACCESS].contains(&sub_flags) || host == 0
    };
    let inherit = |sub_flags, inherited| if sub_flags == 0 { inherited } else { sub_flags };
    for sub_kernel in KERNEL_ACCESS.map(|(_, flag)| flag).into_iter().filter(is_kernel_access_valid)
    {
        for sub_host in HOST_ACCESS.map(|(_, flag)| flag).into_iter().filter(is_host_access_valid) {
            let sub_flags = sub_kernel | sub_host;
            let expected =
                inherit(sub_kernel, kernel) | inherit(sub_host, host) | CL_MEM_ALLOC_HOST_PTR;
            let check_flags =
                || expect_flags(t, &create_sub_buffer(&parent, sub_flags, 0..32)?, expected);
            check_flags().map_err(|error| {
                error.with_context(&format!(
                    "clCreateSubBuffer with flags = {}",
                    MemFlags(sub_flags)
                ))
            })?;
        }
    }
    Ok(())
}
register!(
    flags,
    rule: SUB_BUFFER_FLAGS,
    subcases: named(KERNEL_ACCESS).cross(named(HOST_ACCESS)),
    cost: 20,
);

/// Two regions of a parent, as multiples of the alignment plus bytes.
type RegionPair = [((usize, usize), (usize, usize)); 2];

const PAIRS: [(&str, RegionPair); 5] = [
    ("identical", [((1, 0), (3, 5)), ((1, 0), (3, 5))]),
    ("overlapping", [((0, 0), (2, 1)), ((1, 0), (4, 3))]),
    ("nested", [((0, 0), (4, 3)), ((2, 0), (2, 7))]),
    ("adjacent", [((0, 0), (2, 0)), ((2, 0), (4, 3))]),
    ("single_bytes", [((0, 0), (0, 1)), ((4, 0), (4, 1))]),
];

fn share_their_bytes(t: &mut Test, storage: Storage, pair: RegionPair) -> TestResult {
    let mut shadow = ShadowMemory::new(t, SCRAMBLE);
    let alignment = shadow.get_alignment()?;
    let parent = shadow.allocate(storage, 4 * alignment + 3)?;
    let mut views = vec![parent];
    for (start, end) in pair {
        let [start, end] = [start, end].map(|(multiple, bytes)| multiple * alignment + bytes);
        views.push(shadow.create_sub_buffer(parent.span(start, end - start))?);
    }
    for operation in [Operation::KernelTo, Operation::Write, Operation::MapWrite, Operation::Fill] {
        for written_view in &views {
            operation.apply(&mut shadow, written_view.full_span())?;
            views.iter().try_for_each(|read_view| {
                Operation::KernelFrom.apply(&mut shadow, read_view.full_span())
            })?;
        }
    }
    shadow.verify()
}
register!(
    share_their_bytes,
    rule: SUB_BUFFER_SHARES_STORAGE,
    requires: [requirement::compiler()],
    params: variants([Storage::Device, Storage::UseHostPtr]),
    subcases: named(PAIRS),
);

/// Sub-buffers of one parent that do not overlap may be the source and the destination of one
/// command.
fn siblings(t: &mut Test, operation: Operation) -> TestResult {
    let mut shadow = ShadowMemory::new(t, SCRAMBLE);
    let len = 256usize.next_multiple_of(shadow.get_alignment()?);
    let parent = shadow.allocate(Storage::Device, 3 * len)?;
    let first = shadow.create_sub_buffer(parent.span(len, len))?;
    let second = shadow.create_sub_buffer(parent.span(2 * len, len))?;
    operation.apply_with(&mut shadow, first.full_span(), second.full_span())?;
    shadow.write(first.full_span())?;
    operation.apply_with(&mut shadow, second.span(3, 100), first.span(3, 100))?;
    shadow.verify()
}
register!(
    siblings,
    rule: BUFFER_COPY,
    requires: [requirement::compiler()],
    subcases: list_operations([Operation::CopyFrom, Operation::CopyRectFrom, Operation::KernelFrom]),
);

fn of_unaligned_host_memory(t: &mut Test) -> TestResult {
    let mut shadow = ShadowMemory::new(t, SCRAMBLE);
    let buffer = shadow.create_interior_sub_buffer(Storage::UseUnalignedHostPtr, 1021)?;
    [Operation::Write, Operation::Fill, Operation::CopyTo, Operation::MapReadWrite]
        .into_iter()
        .try_for_each(|operation| operation.apply(&mut shadow, buffer.span(4, 1000)))?;
    shadow.verify()
}
register!(of_unaligned_host_memory, rule: SUB_BUFFER_OF_UNALIGNED_HOST_PTR, cost: 20);
