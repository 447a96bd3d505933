//! The shapes, offsets and limits of an NDRange: each work-item runs once, with the correct IDs.

use super::ATTRIBUTES;
use clvet_cl::enqueue;
use clvet_framework::prelude::*;
use clvet_framework::runtime::nd_range::{WorkItemRecord, expect_work_items};
use clvet_framework::runtime::requirements::non_uniform_groups;
use clvet_framework::runtime::{get_max_local_sizes, get_size_max};
use std::ptr::null;

rules! {
    /// A launch runs each work-item exactly once, in groups of the local size, with the local and
    /// group IDs of its position and a global ID that starts at the offset.
    RANGE_WORK_ITEMS: api("clEnqueueNDRangeKernel", V1_1);
    /// With a NULL `local_work_size`, an OpenCL C 1.x kernel runs each work-item once, with correct
    /// IDs, in uniform groups that fit `CL_KERNEL_WORK_GROUP_SIZE`.
    RANGE_CHOSEN_LOCAL_SIZE: api("clEnqueueNDRangeKernel", V1_1);
    /// A launch runs each work-item once, with correct IDs, in groups as large along one dimension
    /// as the kernel and the device report.
    RANGE_LARGEST_GROUP: api("CL_KERNEL_WORK_GROUP_SIZE", V1_0);
    /// Global IDs are the offset plus the position of the work-item, across 2^31 and 2^32 and up to
    /// the end of the device's `size_t`.
    RANGE_LARGE_OFFSET: api("clEnqueueNDRangeKernel", V1_1);
    /// A launch of 2^24 or more work-items runs the last of every 65536 exactly once.
    RANGE_MANY_WORK_ITEMS: api("clEnqueueNDRangeKernel", V1_0);
    /// In a launch of 2^24 or more work-items, the last of every 65536 adds exactly 1 to a global
    /// counter with `atomic_inc`.
    RANGE_MANY_WORK_ITEMS_COUNTED: api("clEnqueueNDRangeKernel", V1_1).open(
        "The work-items that count are in different work-groups, and atomic_inc is only \
         guaranteed within one.",
    );
    /// With non-uniform work-groups each work-item runs once, with correct IDs, and only the last
    /// group along a dimension is smaller than the local size.
    RANGE_NON_UNIFORM: api("clEnqueueNDRangeKernel", V2_0);
    /// A launch whose `global_work_size` is NULL or holds 0 succeeds and runs no work-item.
    RANGE_EMPTY: api("clEnqueueNDRangeKernel", V2_1);
    /// A kernel runs with a `local_work_size` that equals its `reqd_work_group_size`, and sees that
    /// size.
    RANGE_REQUIRED_SIZE: api("clEnqueueNDRangeKernel", V1_0);
    /// With a NULL `local_work_size`, a kernel runs in groups of its `reqd_work_group_size`.
    RANGE_REQUIRED_SIZE_IMPLIED: api("clEnqueueNDRangeKernel", V2_2).decides_validity().open(
        "This launch is no longer listed as an error, but no text says which size it gets, and \
         OpenCL C asks for the required size as the argument (OpenCL-CTS issue 2501).",
    );
    /// clEnqueueTask runs one work-item in one dimension, with all IDs 0.
    RANGE_TASK: api("clEnqueueTask", V1_0);
}

pub const RANGES: &str = kernel_file!("runtime/kernels/ranges.cl");

fn list_ranges() -> ParamSet<Range> {
    named([
        ("one_item", Range::new([1]).local([1])),
        ("one_group", Range::new([7]).local([7])),
        ("1d", Range::new([7 * 31]).local([7])),
        ("1d_offset", Range::new([7 * 5]).local([7]).offset([1003])),
        ("2d", Range::new([15, 14]).local([5, 2])),
        ("2d_offset", Range::new([5, 6]).local([5, 2]).offset([0, 77])),
        ("3d", Range::new([4, 9, 10]).local([2, 3, 5])),
        ("3d_offset", Range::new([6, 3, 15]).local([2, 3, 5]).offset([3, 1 << 20, 11])),
        ("many_groups_along_x", Range::new([70_001]).local([1])),
        ("many_groups_along_y", Range::new([1, 70_001]).local([1, 1])),
        ("many_groups_along_z", Range::new([1, 1, 70_001]).local([1, 1, 1])),
    ])
}

fn given_local_size(t: &mut Test, range: Range) -> TestResult {
    expect_work_items(t, &t.build_kernel(RANGES, "record")?, range).map(drop)
}
register!(
    given_local_size,
    rule: RANGE_WORK_ITEMS,
    requires: [requirement::compiler()],
    cost: 2000,
    subcases: list_ranges(),
);

fn chosen_local_size(t: &mut Test, range: Range) -> TestResult {
    let kernel = t.build_kernel(RANGES, "record")?;
    let (local, max_group_size) =
        (expect_work_items(t, &kernel, range)?, kernel.get_max_group_size()?);
    let divides = (0..3).all(|dimension| range.global[dimension].is_multiple_of(local[dimension]));
    t.expect(divides && local.iter().product::<usize>() <= max_group_size, || {
        format!(
            "the local size for a null local_work_size ({range:?}) is {local:?}, expected uniform \
             groups within CL_KERNEL_WORK_GROUP_SIZE ({max_group_size})"
        )
    })
}
register!(
    chosen_local_size,
    rule: RANGE_CHOSEN_LOCAL_SIZE,
    requires: [requirement::compiler()],
    cost: 1000,
    subcases: named([
        ("large_prime", Range::new([16_411])),
        ("2d_offset", Range::new([96, 35]).offset([5, 1])),
        ("3d", Range::new([3, 22, 130])),
    ]),
);

fn largest_group(t: &mut Test, dimension: usize) -> TestResult {
    let (kernel, mut local) = (t.build_kernel(RANGES, "record")?, [1; 3]);
    local[dimension] = get_max_local_sizes(&kernel)?[dimension];
    expect_work_items(t, &kernel, Range::new(local.map(|size| 2 * size)).local(local)).map(drop)
}
register!(
    largest_group,
    rule: RANGE_LARGEST_GROUP,
    requires: [requirement::compiler()],
    cost: 1000,
    subcases: named([("x", 0), ("y", 1), ("z", 2)]),
);

fn large_offset(t: &mut Test, offset: fn(usize) -> usize) -> TestResult {
    let range = Range::new([14]).local([7]).offset([offset(get_size_max(t.device())?)]);
    expect_work_items(t, &t.build_kernel(RANGES, "record")?, range).map(drop)
}
register!(
    large_offset,
    rule: RANGE_LARGE_OFFSET,
    requires: [requirement::compiler()],
    subcases: named::<fn(usize) -> usize>([
        ("across_2_31", (|_| (1 << 31) - 5) as fn(usize) -> usize),
        ("across_2_32_if_it_fits", |size_max| (u32::MAX as usize - 5).min(size_max - 14)),
        ("to_the_end", |size_max| size_max - 14),
    ]),
);

/// The number of rows of 2^16 work-items. From the full depth on they exceed 2^32 work-items.
fn select_row_count(t: &Test) -> Result<usize, TestError> {
    Ok(t.depth().select(1 << 8, (1 << 16) + 1, (1 << 16) + 1).min(get_size_max(t.device())? >> 16))
}

fn many_items_by_row(t: &mut Test) -> TestResult {
    let row_count = select_row_count(t)?;
    let kernel = t.build_kernel(kernel_file!("runtime/kernels/rows.cl"), "count_each_row")?;
    let out = t.create_inout_buffer(&vec![0u32; row_count])?;
    t.launch(&kernel, Range::new([row_count << 16]), &[&out])?;
    t.expect_eq("`out` of kernel count_each_row", &out.read()?, &vec![1; row_count])
}
register!(many_items_by_row, rule: RANGE_MANY_WORK_ITEMS, requires: [requirement::compiler()]);

fn many_items(t: &mut Test) -> TestResult {
    let row_count = select_row_count(t)?;
    let out = t.create_inout_buffer(&[0u32])?;
    t.launch(&t.build_kernel(RANGES, "count_rows")?, Range::new([row_count << 16]), &[&out])?;
    t.expect_value("`out[0]` of kernel count_rows", out.read()?[0] as usize, row_count)
}
register!(many_items, rule: RANGE_MANY_WORK_ITEMS_COUNTED, requires: [requirement::compiler()]);

fn non_uniform(t: &mut Test, range: Range) -> TestResult {
    let kernel =
        t.build_program(RANGES, &t.device().format_newest_c_option())?.create_kernel("record")?;
    expect_work_items(t, &kernel, range).map(drop)
}
register!(
    non_uniform,
    rule: RANGE_NON_UNIFORM,
    requires: [requirement::compiler(), non_uniform_groups()],
    subcases: named([
        ("one_left", Range::new([33]).local([16])),
        ("one_short", Range::new([47]).local([16]).offset([9])),
        ("less_than_a_group", Range::new([5]).local([16])),
        ("2d_one_edge", Range::new([8, 7]).local([4, 3])),
        ("2d_four_sizes", Range::new([9, 8]).local([4, 3])),
        ("3d_eight_sizes", Range::new([7, 8, 5]).local([4, 3, 2]).offset([1, 2, 3])),
        ("chosen", Range::new([1021, 3])),
    ]),
);

fn empty(t: &mut Test, global: Option<[usize; 3]>) -> TestResult {
    let (kernel, out) = (t.build_kernel(ATTRIBUTES, "plain")?, t.create_inout_buffer(&[0u32])?);
    kernel.set_args(&[&out])?;
    let (queue, sizes) = (t.queue().raw(), global.as_ref().map_or(null(), |sizes| sizes.as_ptr()));
    // SAFETY: the objects are live, and `sizes` is null or has three elements.
    unsafe {
        enqueue!(clEnqueueNDRangeKernel(queue, kernel.raw(), 3, null(), sizes, null()), &[])
    }?
    .wait()?;
    t.expect_eq("`out` of kernel plain", &out.read()?, &[0])
}
register!(
    empty,
    rule: RANGE_EMPTY,
    requires: [requirement::version(2, 1), requirement::compiler()],
    subcases: named([
        ("null_size", None),
        ("zero_x", Some([0, 1, 1])),
        ("zero_z", Some([1, 1, 0])),
    ]),
);

fn required_size(t: &mut Test) -> TestResult {
    let out = t.create_output_buffer::<u32>(3)?;
    t.launch(
        &t.build_kernel(ATTRIBUTES, "required")?,
        Range::new([8, 6, 1]).local([4, 2, 1]),
        &[&out],
    )?;
    t.expect_eq("the local size that kernel `required` stored", &out.read()?, &[4, 2, 1])
}
register!(required_size, rule: RANGE_REQUIRED_SIZE, requires: [requirement::compiler()]);

fn required_size_implied(t: &mut Test, range: Range) -> TestResult {
    let out = t.create_output_buffer::<u32>(3)?;
    t.launch(&t.build_kernel(ATTRIBUTES, "required")?, range, &[&out])?;
    t.expect_eq("the local size that kernel `required` stored", &out.read()?, &[4, 2, 1])
}
register!(
    required_size_implied,
    rule: RANGE_REQUIRED_SIZE_IMPLIED,
    requires: [requirement::version(2, 2), requirement::compiler(), requirement::group_size(8)],
    subcases: named([
        ("one_group", Range::new([4, 2])),
        ("room_for_larger_groups", Range::new([256, 64])),
        ("3d", Range::new([12, 10, 1])),
    ]),
);

fn task(t: &mut Test) -> TestResult {
    let (kernel, out) =
        (t.build_kernel(RANGES, "record")?, t.create_inout_buffer(&[WorkItemRecord::default()])?);
    kernel.set_args(&[&out])?;
    t.queue().enqueue_task(&kernel, &[])?.wait()?;
    t.expect_eq(
        "`out` of kernel record after clEnqueueTask",
        &out.read()?,
        &[[1, 1, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0]],
    )
}
register!(task, rule: RANGE_TASK, requires: [requirement::compiler()]);
