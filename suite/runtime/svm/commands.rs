//! Every command at each granularity, at boundary offsets and sizes.

use crate::runtime::buffer::commands::{LEN, pattern_sizes, run_blocked, sweep_fills, sweep_spans};
use crate::runtime::buffer::{MEMORY_EVENT_QUERIES, SCRAMBLE};
use clvet_cl::format::Bool;
use clvet_framework::memory::{Operation, ShadowMemory, Storage, SvmGranularity};
use clvet_framework::prelude::*;

rules! {
    /// clEnqueueSVMMemcpy copies the current bytes between SVM or host regions that do not overlap,
    /// and changes no other memory.
    SVM_COPY: api("clEnqueueSVMMemcpy", V2_0);
    /// clEnqueueSVMMemFill repeats the pattern that it was called with through its region, and
    /// changes no other memory.
    SVM_FILL: api("clEnqueueSVMMemFill", V2_0);
    /// A mapped SVM region holds the current bytes unless the mapping invalidates them, and later
    /// commands see the host's writes once it is unmapped.
    SVM_MAP: api("clEnqueueSVMMap", V2_0);
    /// An SVM allocation stays usable after a migration, and keeps its contents unless the flags
    /// make them undefined.
    SVM_MIGRATE: api("clEnqueueSVMMigrateMem", V2_1);
    /// A kernel reads what earlier commands stored at an SVM pointer, also inside an allocation,
    /// and later commands read what the kernel stored.
    SVM_KERNEL_ACCESS: api("shared-virtual-memory", V2_0);
    /// Between commands, the host reads and writes fine-grained SVM without mapping it.
    SVM_FINE_GRAIN_HOST_ACCESS:
        api("_svm_sharing_granularity_coarse_and_fine_grained_sharing", V2_0);
    /// A buffer that uses an SVM allocation as its `host_ptr`, and each of its sub-buffers, has
    /// that allocation as its storage.
    SVM_BUFFER_SHARES_STORAGE: api("clCreateBufferWithProperties", V2_0);
    /// `CL_MEM_USES_SVM_POINTER` is `CL_TRUE` for a buffer that uses an SVM allocation as its
    /// `host_ptr`, and for its sub-buffers.
    SVM_USES_SVM_POINTER_QUERY: api("CL_MEM_USES_SVM_POINTER", V2_0).query();
}

fn operations(granularity: SvmGranularity) -> ParamSet<Operation> {
    variants(Operation::all_for_svm(granularity))
        .with_requirements(|operation| operation.is_migration().then(|| requirement::version(2, 1)))
        .with_rules(get_operation_rule)
}

fn get_operation_rule(operation: &Operation) -> Rule {
    use Operation::*;
    match operation {
        Fill => SVM_FILL,
        MapRead | MapWrite | MapReadWrite | MapInvalidate => SVM_MAP,
        Migrate | MigrateToHost | MigrateUndefined => SVM_MIGRATE,
        KernelFrom | KernelTo => SVM_KERNEL_ACCESS,
        HostAccess => SVM_FINE_GRAIN_HOST_ACCESS,
        _ => SVM_COPY,
    }
}

fn commands(t: &mut Test, granularity: SvmGranularity, operation: Operation) -> TestResult {
    let mut shadow = ShadowMemory::new(t, SCRAMBLE);
    let allocation = shadow.allocate(Storage::Svm(granularity), LEN)?;
    sweep_spans(&mut shadow, allocation, operation)
}
register_table!(|registry| {
    let granularities = [
        ("coarse", SvmGranularity::Coarse),
        ("fine", SvmGranularity::Fine),
        ("atomics", SvmGranularity::Atomics),
        ("system", SvmGranularity::System),
    ];
    for (name, granularity) in granularities {
        Declare::new(module_path!(), name, SVM_KERNEL_ACCESS)
            .requires([granularity.requirement(), requirement::compiler()])
            .subcases(operations(granularity))
            .add(registry, move |t, operation| commands(t, granularity, operation));
    }
});

fn fill(t: &mut Test, granularity: SvmGranularity, size: usize) -> TestResult {
    let mut shadow = ShadowMemory::new(t, SCRAMBLE);
    let allocation = shadow.allocate(Storage::Svm(granularity), 70_016)?;
    sweep_fills(&mut shadow, allocation, size)
}
register!(fill, rule: SVM_FILL, params: SvmGranularity::param_set(), subcases: pattern_sizes(), cost: 50);

/// A blocked command uses the pattern that it was enqueued with, and the data that earlier commands
/// wrote.
fn held_back(t: &mut Test, operation: Operation) -> TestResult {
    let (mut shadow, storage) = (
        ShadowMemory::with_queues(t, SCRAMBLE, vec![t.queue().clone()]),
        Storage::Svm(SvmGranularity::Coarse),
    );
    let views = [shadow.allocate(storage, LEN)?, shadow.allocate(storage, LEN)?];
    run_blocked(&mut shadow, views, operation)
}
register!(
    held_back,
    rule: SVM_KERNEL_ACCESS,
    requires: [SvmGranularity::Coarse.requirement(), requirement::compiler()],
    subcases: operations(SvmGranularity::Coarse).filter(|operation| !operation.is_synchronous()),
);

fn buffer_over_svm(t: &mut Test, granularity: SvmGranularity, operation: Operation) -> TestResult {
    let mut shadow = ShadowMemory::new(t, SCRAMBLE);
    let origin = shadow.get_alignment()?;
    let allocation = shadow.allocate(Storage::Svm(granularity), origin + 1000)?;
    let buffer = shadow.create_buffer_from_svm(allocation)?;
    let sub_buffer = shadow.create_sub_buffer(buffer.span(origin, 900))?;
    for view in [buffer, sub_buffer] {
        shadow.run_kernel(allocation.full_span(), allocation.full_span())?;
        operation.apply(&mut shadow, view.span(5, 800))?;
        shadow.verify()?;
    }
    Ok(())
}
register!(
    buffer_over_svm,
    rule: SVM_BUFFER_SHARES_STORAGE,
    requires: [requirement::compiler()],
    params: SvmGranularity::buffer_param_set().filter(|&granularity| granularity != SvmGranularity::Atomics),
    subcases: variants([
        Operation::Read,
        Operation::Write,
        Operation::MapReadWrite,
        Operation::KernelFrom,
        Operation::KernelTo,
    ]),
);

fn uses_svm_pointer(t: &mut Test, is_sub_buffer: bool) -> TestResult {
    let mut shadow = ShadowMemory::new(t, SCRAMBLE);
    let allocation = shadow.allocate(Storage::Svm(SvmGranularity::Coarse), 256)?;
    let buffer = shadow.create_buffer_from_svm(allocation)?;
    let view = if is_sub_buffer { shadow.create_sub_buffer(buffer.span(0, 64))? } else { buffer };
    let query = shadow.get_buffer(view).get_info(CL_MEM_USES_SVM_POINTER);
    t.expect_query_value("CL_MEM_USES_SVM_POINTER", query, Bool(CL_TRUE))
}
register!(
    uses_svm_pointer,
    rule: SVM_USES_SVM_POINTER_QUERY,
    requires: [SvmGranularity::Coarse.requirement()],
    subcases: named([("buffer", false), ("sub_buffer", true)]),
    cost: 20,
);

fn event_type(t: &mut Test, operation: Operation) -> TestResult {
    let mut shadow = ShadowMemory::with_queues(t, SCRAMBLE, vec![t.queue().clone()]);
    let allocation = shadow.allocate(Storage::Svm(SvmGranularity::Coarse), 256)?;
    operation.apply(&mut shadow, allocation.span(0, 128))?;
    shadow.expect_events()
}
register!(
    event_type,
    rule: MEMORY_EVENT_QUERIES,
    requires: [SvmGranularity::Coarse.requirement()],
    subcases: variants([
        Operation::CopyWithin,
        Operation::Fill,
        Operation::MapRead,
        Operation::Migrate,
    ])
    .with_requirements(|operation| operation.is_migration().then(|| requirement::version(3, 0))),
    cost: 20,
);
