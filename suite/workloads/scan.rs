//! Prefix sums in place: each block by a work-group, then the blocks' totals in the same way.

use crate::language::BARRIER_SYNCHRONIZES;
use clvet_framework::prelude::*;

const SOURCE: &str = kernel_file!("workloads/scan.cl");
pub const GROUP_SIZE: usize = 64;
const BLOCK_SIZE: usize = 2 * GROUP_SIZE;

/// Barriers in consecutive loops order both sweeps, and each launch sees what the last one wrote.
fn scan(t: &mut Test, len: usize) -> TestResult {
    let data = t.generate_random::<u32>(len);
    let sums = t.create_inout_buffer(&data)?;
    scan_in_place(t, &sums, len)?;
    let before =
        |sum: &mut u32, &value: &u32| Some(std::mem::replace(sum, sum.wrapping_add(value)));
    let expected: Vec<_> = data.iter().scan(0, before).collect();
    t.expect_eq_with_inputs(
        "`data` (kernels scan_blocks and add_totals)",
        &sums.read()?,
        &expected,
        |index| format!("the first {index} values"),
    )
}
register!(
    scan,
    rule: BARRIER_SYNCHRONIZES,
    requires: [requirement::compiler(), requirement::group_size(GROUP_SIZE)],
    subcases: numbered("len", BOUNDARY_LENGTHS.into_iter().chain([127, 128, 129, 16_385])),
);

/// Replaces each element by the sum of those before it.
pub fn scan_in_place(t: &Test, data: &Output<u32>, len: usize) -> TestResult {
    let block_count = len.div_ceil(BLOCK_SIZE);
    let totals = t.create_output_buffer::<u32>(block_count)?;
    let run = |name, items: usize| {
        let range = Range::new([items]).local([GROUP_SIZE]);
        t.launch(&t.build_kernel(SOURCE, name)?, range, &[data, &totals, &(len as u32)])
    };
    run("scan_blocks", block_count * GROUP_SIZE)?;
    if block_count > 1 {
        scan_in_place(t, &totals, block_count)?;
        run("add_totals", block_count * BLOCK_SIZE)?;
    }
    totals.read().map(drop)
}
