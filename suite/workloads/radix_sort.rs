//! Pairs are sorted by key, four bits at a time: count, scan, scatter.

use super::scan::{GROUP_SIZE, scan_in_place};
use clvet_framework::prelude::*;

rules! {
    /// Each launch uses the arguments that were last set and sees the writes of earlier launches,
    /// so the passes of a radix sort leave the pairs in stable order.
    WORKLOAD_ARGUMENTS_PER_LAUNCH: api("clSetKernelArg", V1_0);
}

const DIGIT_BITS: usize = 4;

fn radix_sort(t: &mut Test, len: usize) -> TestResult {
    let (keys, mut random) = (t.generate_random::<u32>(len), t.split_rng());
    let mut pairs: Vec<_> =
        (0..len as u32).map(|index| [*keys.choose(&mut random).unwrap(), index]).collect();
    let (mut from, mut to) =
        (t.create_inout_buffer(&pairs)?, t.create_output_buffer::<[u32; 2]>(len)?);
    let program = t.build_program(kernel_file!("workloads/radix_sort.cl"), "")?;
    let (count, scatter) =
        (program.create_kernel("count_digits")?, program.create_kernel("scatter")?);
    let range = Range::new([len.next_multiple_of(GROUP_SIZE)]).local([GROUP_SIZE]);
    let bin_count = len.div_ceil(GROUP_SIZE) << DIGIT_BITS;
    let offsets = t.create_output_buffer::<u32>(bin_count)?;
    for shift in (0..u32::BITS).step_by(DIGIT_BITS) {
        t.launch(&count, range, &[&offsets, &from, &(len as u32), &shift])?;
        scan_in_place(t, &offsets, bin_count)?;
        t.launch(&scatter, range, &[&offsets, &from, &(len as u32), &shift, &to])?;
        (from, to) = (to, from);
    }
    pairs.sort_by_key(|&[key, _]| key);
    t.expect_eq("`to` (kernel scatter)", &from.read()?, &pairs)
}
register!(
    radix_sort,
    rule: WORKLOAD_ARGUMENTS_PER_LAUNCH,
    requires: [requirement::compiler(), requirement::group_size(GROUP_SIZE)],
    cost: 1000,
    subcases: numbered("len", [1, 2, 63, 64, 65, 257, 1021, 20_011]),
);
