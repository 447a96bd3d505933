//! Seeded random sequences of memory commands, checked against a host model.

use super::buffer::SCRAMBLE;
use clvet_framework::memory::{Operation, ShadowMemory, Storage, SvmGranularity, View};
use clvet_framework::platform::{DevicePair, OptionalFeature, create_shared_context};
use clvet_framework::prelude::*;

rules! {
    /// A buffer command that an in-order queue or an event orders after others runs after them, and
    /// sees what they stored.
    MEMORY_ORDERED_COMMANDS: api("_host_side_and_device_side_commands", V1_2);
    /// A buffer command that events order after commands on another device of the context runs
    /// after them, and sees what they stored.
    MEMORY_SHARED_BY_DEVICES: api("shared-opencl-objects", V1_2);
    /// An SVM command that an in-order queue or an event orders after others runs after them, and
    /// sees what they stored.
    SVM_ORDERED_COMMANDS: api("_memory_consistency_for_svm_allocations", V2_0);
}

#[derive(Clone, Copy, Debug)]
enum QueueConfig {
    InOrder,
    OutOfOrder,
    ThreeQueues,
}

impl QueueConfig {
    fn param_set() -> ParamSet<Self> {
        variants([Self::InOrder, Self::OutOfOrder, Self::ThreeQueues]).with_requirements(|queues| {
            matches!(queues, Self::OutOfOrder)
                .then(|| OptionalFeature::OutOfOrderQueues.requirement())
        })
    }

    fn create_shadow_memory<'b, 't>(
        self,
        t: &'b Test<'t>,
    ) -> Result<ShadowMemory<'b, 't>, TestError> {
        let properties: &[_] = match self {
            Self::InOrder => return Ok(ShadowMemory::new(t, SCRAMBLE)),
            Self::OutOfOrder => &[CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE],
            Self::ThreeQueues => &[0, CL_QUEUE_PROFILING_ENABLE, 0],
        };
        let queues = properties.iter().map(|&properties| Queue::new(t.context(), properties));
        Ok(ShadowMemory::with_queues(t, SCRAMBLE, queues.collect::<Result<_, _>>()?))
    }
}

/// `SubBuffers` omits rectangles and migrations, so that a driver that fails those on
/// sub-buffers is still checked on the rest.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Workload {
    Buffers,
    SubBuffers,
    Everything,
}

fn workloads() -> ParamSet<Workload> {
    variants([Workload::Buffers, Workload::SubBuffers, Workload::Everything])
}

fn get_round_count(t: &Test) -> usize {
    t.depth().select(40, 1000, 5000)
}

/// Buffers of every storage and of random sizes, and sub-buffers of them that may overlap.
fn create_views(
    t: &Test,
    shadow: &mut ShadowMemory,
    workload: Workload,
) -> Result<Vec<View>, TestError> {
    let (mut random, alignment, mut views) = (t.split_rng(), shadow.get_alignment()?, Vec::new());
    for storage in [Storage::Device, Storage::Device, Storage::AllocHostPtr, Storage::UseHostPtr] {
        let parent = shadow.allocate(storage, 4 * alignment + random.random_range(1..=9000))?;
        views.push(parent);
        for _ in 0..if workload == Workload::Buffers { 0 } else { 3 } {
            let origin = random.random_range(0..parent.len.div_ceil(alignment)) * alignment;
            views.push(shadow.create_sub_buffer(
                parent.span(origin, random.random_range(1..=parent.len - origin)),
            )?);
        }
    }
    Ok(views)
}

fn run_workload(t: &Test, mut shadow: ShadowMemory, workload: Workload) -> TestResult {
    let (views, mut operations) =
        (create_views(t, &mut shadow, workload)?, Operation::all_for_buffers());
    operations.retain(|operation| {
        workload != Workload::SubBuffers
            || !(operation.is_rectangular() || operation.is_migration())
    });
    shadow.run_sequence(&views, &operations, get_round_count(t))
}

fn buffers(t: &mut Test, queues: QueueConfig, workload: Workload) -> TestResult {
    run_workload(t, queues.create_shadow_memory(t)?, workload)
}
register!(
    buffers,
    rule: MEMORY_ORDERED_COMMANDS,
    requires: [requirement::compiler()],
    params: QueueConfig::param_set(),
    subcases: workloads(),
    cost: 500,
);

fn create_queues(devices: &[Device]) -> clvet_cl::Result<Vec<Queue>> {
    create_shared_context(devices)?.iter().map(|context| Queue::new(context, 0)).collect()
}

/// Runs every pair of operations, the first on one device and the second on the other.
fn handover(t: &mut Test, group: DevicePair, storage: Storage) -> TestResult {
    let devices = group.get_devices(t.device())?;
    let mut shadow = ShadowMemory::with_queues(t, SCRAMBLE, create_queues(&devices)?);
    let (buffer, other) = (shadow.allocate(storage, 300)?, shadow.allocate(Storage::Device, 300)?);
    for first in Operation::all_for_buffers() {
        for second in Operation::all_for_buffers() {
            for (queue_index, operation, offset) in
                [(0, first, 0), (1, second, 100), (1, Operation::MapRead, 50)]
            {
                shadow.queue_index = queue_index;
                operation.apply_with(&mut shadow, buffer.span(offset, 200), other.span(0, 200))?;
            }
            shadow.verify()?;
        }
    }
    Ok(())
}
register!(
    handover,
    rule: MEMORY_SHARED_BY_DEVICES,
    requires: [requirement::compiler()],
    params: DevicePair::list_all(),
    subcases: variants([Storage::Device, Storage::AllocHostPtr, Storage::UseHostPtr]),
    cost: 1500,
);

fn several_devices(t: &mut Test, group: DevicePair, workload: Workload) -> TestResult {
    let devices = group.get_devices(t.device())?;
    run_workload(t, ShadowMemory::with_queues(t, SCRAMBLE, create_queues(&devices)?), workload)
}
register!(
    several_devices,
    rule: MEMORY_SHARED_BY_DEVICES,
    requires: [requirement::compiler()],
    params: DevicePair::list_all(),
    subcases: workloads().filter(|&workload| workload != Workload::Everything),
    cost: 1500,
);

fn svm(t: &mut Test, queues: QueueConfig, granularity: SvmGranularity) -> TestResult {
    let (mut shadow, mut operations) =
        (queues.create_shadow_memory(t)?, Operation::all_for_svm(granularity));
    operations
        .retain(|operation| !operation.is_migration() || t.device().version() >= Version(2, 1));
    let views = [1021, 4096, 9001].map(|len| shadow.allocate(Storage::Svm(granularity), len));
    let views = views.into_iter().collect::<Result<Vec<_>, _>>()?;
    shadow.run_sequence(&views, &operations, get_round_count(t))
}
register!(
    svm,
    rule: SVM_ORDERED_COMMANDS,
    requires: [requirement::compiler()],
    params: QueueConfig::param_set(),
    subcases: SvmGranularity::param_set(),
    cost: 500,
);
