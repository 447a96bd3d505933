//! A nine-point stencil steps between two grids, with all its steps enqueued at once.

use clvet_framework::prelude::*;

rules! {
    /// On an in-order queue, each launch sees the writes of the one before, and uses the arguments
    /// that it had when it was enqueued.
    WORKLOAD_LAUNCHES_IN_ORDER:
        api("_out_of_order_execution_of_kernels_and_memory_object_commands", V1_0);
}

const TILE_SIZE: [usize; 2] = [16, 4];
const STEP_COUNT: usize = 9;
/// Only the middle weight is odd. So a step is one-to-one, and no wrong cell is lost.
const WEIGHTS: [[u32; 3]; 3] = [[2, 4, 6], [8, 1, 10], [12, 14, 16]];
/// Columns and rows.
const SHAPES: [[usize; 2]; 8] =
    [[1, 1], [1, 37], [37, 1], [16, 4], [15, 5], [17, 3], [33, 31], [251, 127]];

fn stencil(t: &mut Test, [columns, rows]: [usize; 2]) -> TestResult {
    let mut grid = t.generate_random::<u32>(columns * rows);
    let (mut from, mut to) =
        (t.create_inout_buffer(&grid)?, t.create_output_buffer::<u32>(grid.len())?);
    let kernel = t.build_kernel(kernel_file!("workloads/stencil.cl"), "stencil_step")?;
    let range =
        Range::new([columns.next_multiple_of(TILE_SIZE[0]), rows.next_multiple_of(TILE_SIZE[1])]);
    for step in 0..STEP_COUNT {
        let args: [&dyn Arg; 4] = [&to, &from, &(columns as i32), &(rows as i32)];
        if step == 0 {
            // This one shows that the kernel can have the local size.
            t.launch(&kernel, range.local(TILE_SIZE), &args)?;
        } else {
            kernel.set_args(&args)?;
            t.queue().enqueue_kernel(&kernel, range.local(TILE_SIZE), &[])?;
        }
        (from, to) = (to, from);
    }
    (0..STEP_COUNT).for_each(|_| grid = compute_step(&grid, columns, rows));
    t.expect_eq_with_inputs("`to` (kernel stencil_step)", &from.read()?, &grid, |index| {
        format!("row {}, column {}", index / columns, index % columns)
    })
}
register!(
    stencil,
    rule: WORKLOAD_LAUNCHES_IN_ORDER,
    requires: [requirement::compiler(), requirement::group_size(TILE_SIZE[0] * TILE_SIZE[1])],
    subcases: labelled(SHAPES, |[columns, rows]| format!("{columns}x{rows}")),
);

fn compute_step(grid: &[u32], columns: usize, rows: usize) -> Vec<u32> {
    let clamp_neighbour =
        |index: usize, side: usize, size: usize| (index + side).clamp(1, size) - 1;
    let term = |index: usize, v: usize, u: usize| {
        let cell = grid[clamp_neighbour(index / columns, v, rows) * columns
            + clamp_neighbour(index % columns, u, columns)];
        cell.wrapping_mul(WEIGHTS[v][u])
    };
    let cell = |index| (0..9).map(|k| term(index, k / 3, k % 3)).fold(0, u32::wrapping_add);
    (0..grid.len()).map(cell).collect()
}
