//! Allocating and freeing.

use crate::runtime::buffer::MEMORY_EVENT_QUERIES;
use clvet_cl::{UserEvent, enqueue, raw};
use clvet_framework::memory::{Svm, SvmGranularity, expect_command_type};
use clvet_framework::prelude::*;
use std::ptr::null_mut;
use std::sync::Mutex;

rules! {
    /// clSVMAlloc returns separate memory at a multiple of `alignment`, or for 0 of the size of the
    /// device's largest type.
    SVM_ALLOC_ALIGNMENT: api("clSVMAlloc", V2_0);
    /// A kernel can read a `CL_MEM_READ_ONLY` SVM allocation, and write a `CL_MEM_WRITE_ONLY` one.
    SVM_ALLOC_ACCESS: api("svm-flags-table", V2_0);
    /// clSVMFree of NULL does nothing, and clEnqueueSVMFree frees its allocations only after the
    /// earlier commands of an in-order queue.
    SVM_FREE_ORDER: api("clEnqueueSVMFree", V2_0);
    /// clEnqueueSVMFree calls `pfn_free_func` once, when the command runs, with the queue and the
    /// pointers that `svm_pointers` held at the call.
    SVM_FREE_FUNCTION: api("clEnqueueSVMFree", V2_0);
}

fn alignment(t: &mut Test, granularity: SvmGranularity, alignment: u32) -> TestResult {
    let max_type_size = if t.is_supported(requirement::int64())? { 128 } else { 64 };
    let (expected_alignment, mut allocations) =
        (if alignment == 0 { max_type_size } else { alignment as usize }, Vec::new());
    for len in [1, 3, 129, 4097, 1] {
        let (memory, data) = (
            Svm::with_flags(t.queue(), granularity.flags(), len, alignment)?,
            t.generate_random(len),
        );
        let start = memory.get_pointer(0);
        t.expect(start.addr().is_multiple_of(expected_alignment), || {
            format!("clSVMAlloc returned [{start:?}], expected a multiple of {expected_alignment}")
        })?;
        memory.write(0, &data)?;
        allocations.push((memory, data));
    }
    allocations.iter().try_for_each(|(memory, data)| {
        t.expect_eq("an allocation of clSVMAlloc", &memory.read()?, data)
    })
}
register!(
    alignment,
    rule: SVM_ALLOC_ALIGNMENT,
    params: SvmGranularity::buffer_param_set(),
    subcases: numbered("of", [0, 1, 2, 4, 8, 16, 32, 64, 128])
        .with_requirements(|&alignment| (alignment == 128).then(requirement::int64)),
    cost: 20,
);

fn access(t: &mut Test, granularity: SvmGranularity) -> TestResult {
    let data = t.generate_random::<u8>(257);
    let source = Svm::with_flags(t.queue(), CL_MEM_READ_ONLY | granularity.flags(), data.len(), 0)?;
    let destination =
        Svm::with_flags(t.queue(), CL_MEM_WRITE_ONLY | granularity.flags(), data.len(), 0)?;
    source.write(0, &data)?;
    let kernel = t.build_kernel(crate::runtime::buffer::SCRAMBLE, "scramble")?;
    destination.set_as_kernel_arg(&kernel, 0, 0)?;
    source.set_as_kernel_arg(&kernel, 2, 0)?;
    [1, 3].into_iter().try_for_each(|index| 0u32.set(&kernel, index))?;
    7u8.set(&kernel, 4)?;
    t.launch(&kernel, Range::new([data.len()]).local([1]), &[])?;
    t.expect_eq(
        "the CL_MEM_WRITE_ONLY allocation after the kernel scramble",
        &destination.read()?,
        &clvet_oracle::memory::scramble(&data, 7),
    )
}
register!(access, rule: SVM_ALLOC_ACCESS, requires: [requirement::compiler()], subcases: SvmGranularity::buffer_param_set());

fn enqueued_free(t: &mut Test, granularity: SvmGranularity) -> TestResult {
    let (data, mut copy) = (t.generate_random::<u8>(1 << 16), vec![0u8; 1 << 16]);
    let [first, second] =
        [Svm::new(t.queue(), granularity, data.len())?, Svm::new(t.queue(), granularity, 1)?];
    first.write(0, &data)?;
    let mut pointers = [first.into_raw(), second.into_raw()];
    let (queue, user_event, dst_ptr) =
        (t.queue().raw(), UserEvent::new(t.context())?, copy.as_mut_ptr().cast());
    // SAFETY: the copy comes before the free, and `copy` outlives it.
    let free = unsafe {
        raw::clSVMFree(t.context().raw(), null_mut());
        enqueue!(
            clEnqueueSVMMemcpy(queue, CL_FALSE, dst_ptr, pointers[0], data.len()),
            &[&user_event]
        )?;
        enqueue!(clEnqueueSVMFree(queue, 2, pointers.as_mut_ptr(), None, null_mut()), &[])
    };
    std::hint::black_box(&mut pointers).fill(null_mut());
    user_event.complete()?;
    t.queue().finish()?;
    t.expect_eq("dst_ptr of a clEnqueueSVMMemcpy before clEnqueueSVMFree", &copy, &data)?;
    let free = free?;
    t.check_rule(MEMORY_EVENT_QUERIES, || expect_command_type(t, &free, CL_COMMAND_SVM_FREE))
}
register!(enqueued_free, rule: SVM_FREE_ORDER, subcases: SvmGranularity::buffer_param_set(), cost: 20);

/// The queue and the pointers of each call of a free function.
type FreeCallLog = Mutex<Vec<(usize, Vec<usize>)>>;

unsafe extern "C" fn record_free_call(
    queue: cl_command_queue,
    count: u32,
    list: *mut *mut c_void,
    log: *mut c_void,
) {
    // SAFETY: the driver passes `count` pointers, and the log is never freed.
    unsafe {
        let pointers = std::slice::from_raw_parts(list.cast::<usize>(), count as usize);
        (*log.cast::<FreeCallLog>()).lock().unwrap().push((queue as usize, pointers.to_vec()));
    }
}

fn free_function(t: &mut Test, granularity: SvmGranularity) -> TestResult {
    let allocations = [Svm::new(t.queue(), granularity, 64)?, Svm::new(t.queue(), granularity, 1)?];
    let (mut pointers, log) = (
        allocations.each_ref().map(|memory| memory.get_pointer(0)),
        &*clvet_core::leak(FreeCallLog::default()),
    );
    let expected = [(t.queue().raw() as usize, pointers.map(|pointer| pointer as usize).to_vec())];
    let (queue, user_event) = (t.queue().raw(), UserEvent::new(t.context())?);
    let (list, user_data) = (pointers.as_mut_ptr(), std::ptr::from_ref(log).cast_mut().cast());
    // SAFETY: the list holds two allocations, which `record_free_call` does not free.
    let free = unsafe {
        enqueue!(
            clEnqueueSVMFree(queue, 2, list, Some(record_free_call), user_data),
            &[&user_event]
        )
    }?;
    std::hint::black_box(&mut pointers).fill(null_mut());
    t.expect_value(
        "the number of pfn_free_func calls while clEnqueueSVMFree is blocked",
        log.lock().unwrap().len(),
        0,
    )?;
    user_event.complete()?;
    free.wait()?;
    clvet_framework::platform::wait_for_callback(|| !log.lock().unwrap().is_empty());
    t.expect_value(
        "the list of pfn_free_func calls (queue, svm_pointers)",
        &**log.lock().unwrap(),
        &expected,
    )
}
register!(free_function, rule: SVM_FREE_FUNCTION, subcases: SvmGranularity::param_set(), cost: 20);
