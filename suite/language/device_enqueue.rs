//! Kernels that enqueue kernels. Each case has a context of its own, for its default queue.

use super::work_items::{self, non_uniform_groups};
use clvet_cl::{Object, create};
use clvet_framework::groups::sub_groups;
use clvet_framework::language::work_items::{Query, QueryRunner, list_queries};
use clvet_framework::prelude::*;
use clvet_framework::probe::sections::list_probes;
use clvet_framework::probe::{BuildMode, Probe, ProbeRunner};

rules! {
    /// `enqueue_kernel` returns `CLK_SUCCESS` and runs the block over its range, after its wait
    /// list, with the values that it captured.
    DEVICE_ENQUEUE_RUNS_BLOCK: c("table-builtin-kernel-enqueue", V2_0);
    /// With `CLK_ENQUEUE_FLAGS_WAIT_KERNEL` or `CLK_ENQUEUE_FLAGS_WAIT_WORK_GROUP`, a child sees
    /// all writes of its parent kernel or of the enqueuing work-group.
    DEVICE_ENQUEUE_FLAGS: c("table-kernel-enqueue-flags", V2_0);
    /// Each `local` pointer parameter of an enqueued block points to local memory of its own, of
    /// the size that `enqueue_kernel` was given.
    DEVICE_ENQUEUE_LOCAL_ARGUMENTS:
        c("arguments-that-are-a-pointer-type-to-local-address-space", V2_0);
    /// A retained event stays valid, and a child starts only after the user events and commands in
    /// its wait list are complete.
    DEVICE_ENQUEUE_EVENTS: c("table-builtin-event", V2_0);
    /// The event of `enqueue_marker` completes only after all events in its wait list.
    DEVICE_ENQUEUE_MARKER: c("table-builtin-other-enqueue", V2_0);
    /// A kernel's event completes only after all its descendants have, and their writes are then
    /// visible.
    DEVICE_ENQUEUE_COMPLETION: c("determining-when-a-parent-kernel-has-finished-execution", V2_0);
    /// The work-group size and the preferred multiple of a block are positive, and a work-group of
    /// that size runs.
    DEVICE_ENQUEUE_KERNEL_QUERIES: c("table-builtin-kernel-query", V2_0);
    /// Without `-g`, `enqueue_kernel` returns `CLK_ENQUEUE_FAILURE` if its wait list is `NULL` and
    /// the event count is not 0.
    DEVICE_ENQUEUE_NULL_WAIT_LIST: c("table-builtin-kernel-enqueue", V2_0).validation();
    /// Without `-g`, `enqueue_marker` returns `CLK_ENQUEUE_FAILURE` if its wait list is `NULL`.
    DEVICE_ENQUEUE_MARKER_WITHOUT_EVENTS: c("table-builtin-other-enqueue", V2_0).validation();
    /// `CLK_NULL_EVENT` is an event that is not valid, and `CLK_NULL_QUEUE` differs from an
    /// existing default queue.
    DEVICE_ENQUEUE_NULL_HANDLES: c("enqueuing-kernels", V2_0);
    /// The sub-group count and maximum sub-group size that a parent queries for a block and a range
    /// are those that the child sees.
    DEVICE_ENQUEUE_SUB_GROUP_QUERIES: c("table-kernel-query-functions", V2_0);
    /// The work-item functions of a child describe the global size, local size and offset that
    /// `ndrange_1D`, `ndrange_2D` or `ndrange_3D` was given.
    DEVICE_ENQUEUE_RANGE: c("table-builtin-helper", V2_0);
    /// `get_default_queue` returns `CLK_NULL_QUEUE` while no default device queue has been created.
    DEVICE_ENQUEUE_NO_DEFAULT_QUEUE: c("table-builtin-helper", V2_0);
    /// A kernel can enqueue to a device queue that is its argument, and its child can capture that
    /// queue and do the same.
    DEVICE_ENQUEUE_QUEUE_ARGUMENT: c("table-builtin-kernel-enqueue", V2_0);
    /// `capture_event_profiling_info` stores the times from a child's start to its end and to its
    /// completion, and the second is no shorter.
    DEVICE_ENQUEUE_PROFILING: c("table-builtin-event", V2_0);
}

fn list_requirements() -> [Requirement; 2] {
    [requirement::compiler(), requirement::c2_feature("__opencl_c_device_enqueue")]
}

/// A queue on the device, in the context of `host_queue`.
fn create_device_queue(
    host_queue: &Queue,
    properties: cl_queue_properties,
) -> Result<Object, TestError> {
    let properties = properties | CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    let property_list = [CL_QUEUE_PROPERTIES.into(), properties, 0];
    let (context, device) = (host_queue.context().raw(), host_queue.device().raw());
    // SAFETY: the objects are live, and `property_list` is terminated by zero.
    Ok(unsafe {
        create!(Queue, clCreateCommandQueueWithProperties(context, device, property_list.as_ptr()))
    }?)
}

fn list_child_probes() -> ParamSet<Probe> {
    list_probes(kernel_file!("language/device_enqueue.cl"))
        .with_rule(&["waits_for_the_kernel", "waits_for_the_work_group"], DEVICE_ENQUEUE_FLAGS)
        .with_rule(
            &["local_arguments", "local_argument_with_events", "typed_local_argument"],
            DEVICE_ENQUEUE_LOCAL_ARGUMENTS,
        )
        .with_rule(&["user_event_holds_a_child_back", "chain_of_events"], DEVICE_ENQUEUE_EVENTS)
        .with_rule(&["marker_joins_events"], DEVICE_ENQUEUE_MARKER)
        .with_rule(
            &["event_covers_the_grandchildren", "kernel_enqueues_itself"],
            DEVICE_ENQUEUE_COMPLETION,
        )
        .with_rule(&["largest_group_of_a_block_runs"], DEVICE_ENQUEUE_KERNEL_QUERIES)
        .with_rule(&["refuses_a_missing_wait_list"], DEVICE_ENQUEUE_NULL_WAIT_LIST)
        .with_rule(&["refuses_a_marker_without_events"], DEVICE_ENQUEUE_MARKER_WITHOUT_EVENTS)
}

fn children(t: &mut Test, mode: BuildMode, subcases: &[Subcase<Probe>]) -> TestResult {
    let host_queue = t.create_isolated_queue(0)?;
    let _default_queue = create_device_queue(&host_queue, CL_QUEUE_ON_DEVICE_DEFAULT)?;
    ProbeRunner::new(t, mode).with_newest_c().with_queue(&host_queue).run(t, subcases)
}
register!(
    children,
    rule: DEVICE_ENQUEUE_RUNS_BLOCK,
    requires: list_requirements(),
    params: variants([BuildMode::Optimized, BuildMode::Unoptimized]),
    batch: list_child_probes(),
);

fn null_handles(t: &mut Test, subcases: &[Subcase<Probe>]) -> TestResult {
    children(t, BuildMode::Optimized, subcases)
}
register!(
    null_handles,
    rule: DEVICE_ENQUEUE_NULL_HANDLES,
    requires: list_requirements(),
    batch: list_probes(kernel_file!("language/null_handles.cl")),
);

fn sub_group_queries(t: &mut Test, subcases: &[Subcase<Probe>]) -> TestResult {
    children(t, BuildMode::Optimized, subcases)
}
register!(
    sub_group_queries,
    rule: DEVICE_ENQUEUE_SUB_GROUP_QUERIES,
    requires: list_requirements().into_iter().chain([sub_groups()]),
    batch: list_probes(kernel_file!("language/block_sub_groups.cl")),
);

/// Formats statements that declare `range` as an `ndrange_t` of the same name.
fn format_ndrange(range: Range) -> String {
    let (dimensions, mut code, mut arguments) = (range.dimensions, String::new(), Vec::new());
    let optional_sizes =
        [("offset", range.offset), ("size", Some(range.global)), ("group", range.local)];
    for (name, sizes) in optional_sizes {
        let Some([x, y, z]) = sizes else { continue };
        code += &format!("const size_t {name}[3] = {{{x}, {y}, {z}}}; ");
        arguments.push(if dimensions == 1 { format!("{name}[0]") } else { name.into() });
    }
    format!("{code}ndrange_t range = ndrange_{dimensions}D({});", arguments.join(", "))
}

fn ranges(t: &mut Test, range: Range, subcases: &[Subcase<Query>]) -> TestResult {
    let host_queue = t.create_isolated_queue(0)?;
    let _default_queue = create_device_queue(&host_queue, CL_QUEUE_ON_DEVICE_DEFAULT)?;
    let parent = format!(
        "{} enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, range, ^{{ RECORD; }});",
        format_ndrange(range)
    );
    QueryRunner {
        source: work_items::SOURCE,
        queue: &host_queue,
        range,
        is_newest_c: true,
        parent: Some(parent),
    }
    .run(t, subcases)
}
register!(
    ranges,
    rule: DEVICE_ENQUEUE_RANGE,
    requires: list_requirements(),
    params: list_child_ranges().with_requirements(work_items::get_local_size_requirement),
    batch: list_queries(true),
);

fn list_child_ranges() -> ParamSet<Range> {
    let (global, local, offset) = ([8, 9, 10], [4, 3, 2], [30, 20, 10]);
    let forms = named([("global", 1), ("local", 2), ("offset", 3)]);
    let uniform = labelled(1..=3, |d| format!("d{d}")).cross(forms).map(|(d, arguments)| {
        let range = Range::new(&global[..d]);
        [range, range.local(&local[..d]), range.local(&local[..d]).offset(&offset[..d])]
            [arguments - 1]
    });
    let non_uniform = named([("non_uniform", Range::new([9, 8, 5]).local(local).offset(offset))]);
    uniform.chain(non_uniform.with_requirements(|_| [non_uniform_groups()]))
}

/// Runs one work-item of the kernel `parent`, and returns its first argument, a buffer of four
/// `uint`s. `extra_args` are the remaining arguments.
fn run_parent_kernel(
    t: &Test,
    host_queue: &Queue,
    source: &str,
    extra_args: &[&dyn Arg],
) -> Result<Vec<u32>, TestError> {
    let options = t.device().format_newest_c_option();
    let kernel =
        Program::from_source(host_queue.context(), source, &options)?.create_kernel("parent")?;
    let words = Buffer::from_slice(host_queue, CL_MEM_READ_WRITE, &[Output::<u32>::poison(); 4])?;
    t.launch_on(
        host_queue,
        &kernel,
        Range::new([1]),
        &[&[&words as &dyn Arg], extra_args].concat(),
    )?;
    Ok(words.read()?)
}

fn no_default_queue(t: &mut Test) -> TestResult {
    let words = run_parent_kernel(
        t,
        &t.create_isolated_queue(0)?,
        kernel_file!("language/no_default_queue.cl"),
        &[],
    )?;
    t.expect_value("get_default_queue() == CLK_NULL_QUEUE", words[0], 1)
}
register!(no_default_queue, rule: DEVICE_ENQUEUE_NO_DEFAULT_QUEUE, requires: list_requirements());

fn queue_argument(t: &mut Test, properties: cl_queue_properties) -> TestResult {
    let host_queue = t.create_isolated_queue(0)?;
    let queue = create_device_queue(&host_queue, properties)?;
    let words = run_parent_kernel(
        t,
        &host_queue,
        kernel_file!("language/three_generations.cl"),
        &[&queue],
    )?;
    t.expect_eq("buffer words (one for each nesting level)", &words[..3], &[1, 2, 3])
}
register!(
    queue_argument,
    rule: DEVICE_ENQUEUE_QUEUE_ARGUMENT,
    requires: list_requirements(),
    subcases: named([("default", CL_QUEUE_ON_DEVICE_DEFAULT), ("not_default", 0)]),
);

fn profiling(t: &mut Test) -> TestResult {
    let host_queue = t.create_isolated_queue(CL_QUEUE_PROFILING_ENABLE)?;
    let _default_queue =
        create_device_queue(&host_queue, CL_QUEUE_ON_DEVICE_DEFAULT | CL_QUEUE_PROFILING_ENABLE)?;
    let times: Vec<u64> = bytemuck::pod_collect_to_vec(&run_parent_kernel(
        t,
        &host_queue,
        kernel_file!("language/profiled_child.cl"),
        &[],
    )?);
    t.expect(times[0] <= times[1] && !times.contains(&Output::poison()), || {
        format!(
            "capture_event_profiling_info stored {times:x?}, expected two times in ascending order"
        )
    })
}
register!(profiling, rule: DEVICE_ENQUEUE_PROFILING, requires: list_requirements());
