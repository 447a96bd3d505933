//! Pointers and atomics that the host and a kernel share.

use bytemuck::{Pod, Zeroable, bytes_of, pod_read_unaligned};
use clvet_cl::call;
use clvet_framework::memory::{Svm, SvmGranularity};
use clvet_framework::prelude::*;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

rules! {
    /// An SVM pointer that the host or a kernel stores refers to the same bytes for the other, in
    /// each allocation that is declared to the kernel.
    SVM_SHARED_POINTERS: api("_shared_virtual_memory", V2_0);
    /// No addition is lost if the host and a kernel add atomically to one counter in a
    /// `CL_MEM_SVM_ATOMICS` allocation at the same time.
    SVM_SHARED_ATOMICS: api("_memory_consistency_for_svm_allocations", V2_0);
}

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
struct Node {
    next: usize,
    previous: usize,
    value: u32,
    sum: u32,
}

/// The offset of each node in its allocation.
const NODE_OFFSET: usize = 64;

/// Declares the allocations that `kernel` accesses indirectly, through `pointers`.
fn set_indirect_pointers(
    kernel: &Kernel,
    granularity: SvmGranularity,
    pointers: &[usize],
) -> clvet_cl::Result<()> {
    let (name, value) = match granularity {
        SvmGranularity::System => (CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, bytes_of(&CL_TRUE)),
        _ => (CL_KERNEL_EXEC_INFO_SVM_PTRS, bytemuck::cast_slice(pointers)),
    };
    // SAFETY: `value` has `value.len()` bytes.
    unsafe { call!(clSetKernelExecInfo(kernel.raw(), name, value.len(), value.as_ptr().cast())) }
}

fn linked_list(t: &mut Test, granularity: SvmGranularity) -> TestResult {
    let allocations =
        (0..7).map(|_| Svm::new(t.queue(), granularity, 256)).collect::<Result<Vec<_>, _>>()?;
    let addresses: Vec<_> =
        allocations.iter().map(|allocation| allocation.get_pointer(NODE_OFFSET) as usize).collect();
    let (mut expected, mut previous, mut sum) = (Vec::new(), 0, 0u32);
    for (index, value) in t.generate_random::<u32>(allocations.len()).into_iter().enumerate() {
        let node = Node {
            next: addresses.get(index + 1).copied().unwrap_or(0),
            previous: 1,
            value,
            sum: 0,
        };
        allocations[index].write(NODE_OFFSET, bytes_of(&node))?;
        sum = sum.wrapping_add(value);
        expected.push(Node {
            previous: std::mem::replace(&mut previous, addresses[index]),
            sum,
            ..node
        });
    }
    let source = kernel_file!("runtime/memory/linked_list.cl");
    let kernel =
        t.build_program(source, &t.device().format_newest_c_option())?.create_kernel("walk")?;
    allocations[0].set_as_kernel_arg(&kernel, 0, NODE_OFFSET)?;
    set_indirect_pointers(&kernel, granularity, &addresses[1..])?;
    t.launch(&kernel, Range::new([1]).local([1]), &[])?;
    let read_node = |allocation: &Svm| {
        Ok(pod_read_unaligned(&allocation.read()?[NODE_OFFSET..][..size_of::<Node>()]))
    };
    t.expect_eq(
        "the linked list after the kernel walk",
        &allocations.iter().map(read_node).collect::<Result<Vec<Node>, TestError>>()?,
        &expected,
    )
}
register!(
    linked_list,
    rule: SVM_SHARED_POINTERS,
    requires: [requirement::compiler()],
    subcases: SvmGranularity::param_set(),
    cost: 400,
);

fn atomic_counter(t: &mut Test) -> TestResult {
    const WORK_ITEM_COUNT: u32 = 64;
    const INCREMENT_COUNT: u32 = 2000;
    const HOST_INCREMENT_COUNT: u32 = 200_000;
    let memory = Svm::new(t.queue(), SvmGranularity::Atomics, 4)?;
    // SAFETY: the allocation is aligned, and the host may use its atomics at any time.
    let counter = unsafe { AtomicU32::from_ptr(memory.get_pointer(0).cast()) };
    counter.store(0, Relaxed);
    let source = kernel_file!("runtime/memory/shared_counter.cl");
    let kernel =
        t.build_program(source, &t.device().format_newest_c_option())?.create_kernel("count")?;
    memory.set_as_kernel_arg(&kernel, 0, 0)?;
    INCREMENT_COUNT.set(&kernel, 1)?;
    let range = Range::new([WORK_ITEM_COUNT as usize]).local([1]);
    t.extend_timeout();
    // The first launch compiles the kernel, so that the second overlaps with the host's loop.
    t.launch(&kernel, range, &[])?;
    let launch = t.queue().enqueue_kernel(&kernel, range, &[])?;
    t.queue().flush()?;
    (0..HOST_INCREMENT_COUNT).for_each(|_| _ = counter.fetch_add(1, Relaxed));
    launch.wait()?;
    t.expect_value(
        "the counter shared with the kernel count",
        counter.load(Relaxed),
        2 * WORK_ITEM_COUNT * INCREMENT_COUNT + HOST_INCREMENT_COUNT,
    )
}
register!(
    atomic_counter,
    rule: SVM_SHARED_ATOMICS,
    requires: [
        SvmGranularity::Atomics.requirement(),
        requirement::c2_feature("__opencl_c_atomic_scope_all_devices"),
        requirement::compiler(),
    ],
    cost: 400,
);
