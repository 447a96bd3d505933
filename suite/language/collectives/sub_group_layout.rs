//! How work-groups are divided into sub-groups, and the barrier of a sub-group.

use clvet_framework::groups::{self, SUB_GROUP_PRAGMA};
use clvet_framework::language::collectives::{LaneInfo, partition_work_group};
use clvet_framework::ordering::Scope;
use clvet_framework::prelude::*;

rules! {
    /// Sub-groups partition a work-group, have one size except for a smaller last one, and are the
    /// same in all work-groups of one size.
    SUB_GROUP_LAYOUT: api("_mapping_work_items_onto_an_nd_range", V1_2);
    /// `get_num_sub_groups` is the number of sub-groups in this work-group, and
    /// `get_enqueued_num_sub_groups` that in a work-group of the enqueued size.
    SUB_GROUP_COUNT_FUNCTIONS: c("table-subgroup-work-item-functions", V1_2);
    /// `get_max_sub_group_size` has the same value in all work-groups of a launch.
    SUB_GROUP_MAX_SIZE_FUNCTION: c("table-subgroup-work-item-functions", V1_2);
    /// After `sub_group_barrier`, a work-item sees what its sub-group wrote to the fenced memory,
    /// however often other sub-groups reach the barrier.
    SUB_GROUP_BARRIER: c("table-synchronization-functions", V1_2);
}

const GROUP_COUNT: usize = 3;

fn build_kernel(t: &Test, definitions: &str, name: &str) -> Result<Kernel, TestError> {
    let source = [SUB_GROUP_PRAGMA, definitions, kernel_file!("language/sub_groups.cl")].concat();
    Ok(t.build_program(&source, &t.device().format_newest_c_option())?.create_kernel(name)?)
}

fn queries(t: &mut Test, (shape, is_non_uniform): (&[usize], bool)) -> TestResult {
    let kernel = build_kernel(t, "", "queries")?;
    let (mut range, local_size) = groups::create_group_range(t, &kernel, GROUP_COUNT, shape)?;
    if is_non_uniform {
        range.global[0] -= range.global[0] / GROUP_COUNT * 2 / 3;
    }
    let (lane_infos, counts) = (
        t.create_output_buffer::<LaneInfo>(range.count_work_items())?,
        t.create_output_buffer::<[u32; 2]>(range.count_work_items())?,
    );
    t.launch(&kernel, range, &[&lane_infos, &counts, &(local_size as u32)])?;
    let (all_lane_infos, counts) = (lane_infos.read()?, counts.read()?);
    let enqueued_count = partition_work_group(&all_lane_infos[..local_size])?.len();
    for (lane_infos, counts) in all_lane_infos.chunks(local_size).zip(counts.chunks(local_size)) {
        let sizes: Vec<_> = partition_work_group(lane_infos)?.iter().map(Vec::len).collect();
        let has_equal_sizes = sizes.array_windows().rev().skip(1).all(|[size, next]| size == next);
        t.expect(has_equal_sizes && sizes.last() <= sizes.first(), || {
            format!("get_sub_group_size is {sizes:?}, expected equal sizes or a smaller last one")
        })?;
        let expected = vec![[sizes.len() as u32, enqueued_count as u32]; counts.len()];
        t.expect_eq("get_num_sub_groups and get_enqueued_num_sub_groups", counts, &expected)
            .map_err(|error| error.with_rule(SUB_GROUP_COUNT_FUNCTIONS))?;
        t.expect_value(
            "get_max_sub_group_size in a later work-group",
            lane_infos[0][3],
            all_lane_infos[0][3],
        )
        .map_err(|error| error.with_rule(SUB_GROUP_MAX_SIZE_FUNCTION))?;
        if lane_infos.len() == local_size {
            t.expect_eq(
                "the sub-group IDs and sizes in a later work-group",
                lane_infos,
                &all_lane_infos[..local_size],
            )?;
        }
    }
    Ok(())
}
register!(
    queries,
    rule: SUB_GROUP_LAYOUT,
    requires: [requirement::compiler(), groups::sub_groups()],
    subcases: named([
        ("1", &[1][..]),
        ("7", &[7]),
        ("64", &[64]),
        ("101", &[101]),
        ("most", &[usize::MAX]),
        ("8x8", &[8, 8]),
        ("5x3x2", &[5, 3, 2]),
    ])
    .cross(
        named([("whole", false), ("cut_short", true)])
            .with_requirements(|is_non_uniform| is_non_uniform.then(groups::trailing_groups)),
    ),
);

fn barrier(t: &mut Test, (definitions, iteration_spread): (String, u32)) -> TestResult {
    let kernel = build_kernel(t, &definitions, "exchange")?;
    for shape in [&[67][..], &[8, 6]] {
        let (range, local_size) = groups::create_group_range(t, &kernel, GROUP_COUNT, shape)?;
        let mut expected = t.generate_random::<u32>(range.count_work_items());
        let (lane_infos, data) = (
            t.create_output_buffer::<LaneInfo>(range.count_work_items())?,
            t.create_inout_buffer(&expected)?,
        );
        t.launch(
            &kernel,
            range,
            &[&lane_infos, &data, &(local_size as u32), &Local(4 * local_size), &iteration_spread],
        )?;
        for (lane_infos, values) in
            lane_infos.read()?.chunks(local_size).zip(expected.chunks_mut(local_size))
        {
            for (sub_group_id, items) in partition_work_group(lane_infos)?.iter().enumerate() {
                for iteration in 0..2 + sub_group_id % iteration_spread as usize {
                    let received = values[items[(items.len() - 1 + iteration) % items.len()]];
                    items.iter().for_each(|&item| {
                        values[item] = values[item].wrapping_mul(31).wrapping_add(received)
                    });
                }
            }
        }
        t.expect_eq("buffer data of kernel exchange", &data.read()?, &expected)
            .map_err(groups::with_range_context(range))?;
    }
    Ok(())
}
register!(
    barrier,
    rule: SUB_GROUP_BARRIER,
    requires: [requirement::compiler(), groups::sub_groups()],
    cost: 1000,
    subcases: named([("local", ("tile", "LOCAL")), ("global", ("(data + first)", "GLOBAL"))])
        .cross(named([("no_scope", String::new())]).chain(
            variants([Scope::SubGroup, Scope::WorkGroup, Scope::Device])
                .with_requirements(|scope| scope.fence_requirements())
                .map(|scope| format!(", {scope}")),
        ))
        .map(|((slots, space), scope)| {
            format!("#define SLOTS {slots}\n#define FENCE CLK_{space}_MEM_FENCE{scope}\n")
        })
        .cross(named([("in_step", 1), ("out_of_step", 3)])),
);
