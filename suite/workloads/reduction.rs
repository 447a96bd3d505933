//! An array is reduced in two launches, each with a tree in local memory.

use crate::language::BARRIER_SYNCHRONIZES;
use clvet_framework::prelude::*;

const MAX_GROUP_COUNT: usize = 41;

/// A barrier in a loop orders the levels of a tree, also in a group that is no power of two.
fn reduction(t: &mut Test, group_size: usize, len: usize) -> TestResult {
    let data = t.generate_random::<u32>(len);
    let leaves =
        t.create_input_buffer(&data.iter().map(|&value| [value; 4]).collect::<Vec<_>>())?;
    let group_count = len.div_ceil(group_size).min(MAX_GROUP_COUNT);
    let (partial, total) =
        (t.create_output_buffer::<[u32; 4]>(group_count)?, t.create_output_buffer::<u32>(4)?);
    let kernel = t.build_kernel(kernel_file!("workloads/reduction.cl"), "reduce")?;
    let (range, tree) = (
        |group_count| Range::new([group_count * group_size]).local([group_size]),
        Local(16 * group_size),
    );
    t.launch(&kernel, range(group_count), &[&partial, &leaves, &(len as u32), &tree])?;
    t.launch(&kernel, range(1), &[&total, &partial, &(group_count as u32), &tree])?;

    partial.read()?;
    let expected = data.iter().fold([0, u32::MAX, 0, 0], |[sum, min, max, xor], &value| {
        [sum.wrapping_add(value), min.min(value), max.max(value), xor ^ value]
    });
    let names = ["sum", "minimum", "maximum", "exclusive or"];
    t.expect_eq_with_inputs("`to` (kernel reduce)", &total.read()?, &expected, |index| {
        format!("the {} of {len} random values", names[index])
    })
}
register!(
    reduction,
    rule: BARRIER_SYNCHRONIZES,
    requires: [requirement::compiler()],
    params: numbered("group", [37, 64]).with_requirements(|&group_size| [requirement::group_size(group_size)]),
    subcases: numbered("len", BOUNDARY_LENGTHS),
);
