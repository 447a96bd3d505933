//! Large private data in the largest group that a kernel advertises.

use clvet_framework::groups::{self, list_kernels};
use clvet_framework::prelude::*;

rules! {
    /// `CL_KERNEL_WORK_GROUP_SIZE` allows for the kernel's private memory, so a work-group of that
    /// size runs correctly or its enqueue returns `CL_OUT_OF_RESOURCES`.
    KERNEL_LARGEST_WORK_GROUP_RUNS: api("CL_KERNEL_WORK_GROUP_SIZE", V1_0);
}

const SOURCE: &str = kernel_file!("language/barriers/private_data.cl");

fn private_data(t: &mut Test, (name, bytes): (&str, u32)) -> TestResult {
    let word_count = bytes / 4;
    let kernel =
        t.build_program(SOURCE, &format!("-D WORDS={word_count}u"))?.create_kernel(name)?;
    let (range, _) = groups::create_group_range(t, &kernel, 2, &[usize::MAX])?;
    let seeds = t.generate_random::<u32>(range.count_work_items());
    let data = t.create_inout_buffer(&seeds)?;
    kernel.set_args(&[&data])?;
    if !groups::run_unless_too_large(t, &kernel, range)? {
        return Ok(());
    }
    let compute_word = |seed: u32, index: u32| seed.wrapping_mul(2 * (index % word_count) + 1);
    let compute_sum =
        |&seed: &u32| compute_word(seed, seed).wrapping_add(compute_word(seed, seed >> 16));
    let expected: Vec<_> = seeds.iter().map(compute_sum).collect();
    t.expect_eq_with_inputs("buffer data", &data.read()?, &expected, |index| {
        format!("seed {}", seeds[index])
    })
    .map_err(groups::with_range_context(range))
}
register!(
    private_data,
    rule: KERNEL_LARGEST_WORK_GROUP_RUNS,
    requires: [requirement::compiler()],
    // A stack that overflows may corrupt the worker's memory without a crash.
    isolated: true,
    cost: 1500,
    subcases: list_kernels(SOURCE).cross(numbered("bytes", [64, 1024, 4096])),
);
