//! Random kernels from fixed seeds, checked against an interpreter. `clvet fuzz` tries new ones.

use crate::language::ATOMIC_LEGACY_ACROSS_GROUPS;
use clvet_framework::kernel_test;
use clvet_framework::prelude::*;
use clvet_fuzz::Sample;

rules! {
    /// A kernel without undefined behavior or data races gives the one result that its source
    /// defines.
    GENERATED_KERNEL_RESULT: c("the-opencl-c-programming-language", V1_2);
    /// A kernel without undefined behavior or data races gives the one result that its source
    /// defines, also if it has loops and a barrier that no work-item executes.
    GENERATED_KERNEL_WITH_UNEXECUTED_BARRIER: c("table-builtin-synchronization", V3_0)
        .decides_validity();
}

const SEED_COUNT: u64 = 24;

/// Runs `sample`, and returns whether its results are right apart from the totals.
fn are_item_results_correct(
    t: &Test,
    sample: &Sample,
    build_options: &str,
) -> Result<bool, TestError> {
    let options = format!("-cl-std=CL1.2 {build_options}");
    let kernel =
        t.build_program(&sample.render_source(), options.trim())?.create_kernel("generated")?;
    let ([x, y, z], group_count) = sample.get_work_groups();
    let range = Range::new([x * group_count, y, z]).local([x, y, z]);
    let (item_count, expected) = (range.count_work_items(), sample.expected());
    let out = t.create_inout_buffer(&vec![0u32; expected.len()])?;
    let scratch = t.create_inout_buffer(&vec![0u32; item_count])?;
    t.launch(&kernel, range, &[&out, &scratch, &t.create_input_buffer(sample.inputs())?, &0u32])?;
    Ok(out.read()?[..item_count] == expected[..item_count])
}

/// A mismatch that is only in the totals of several work-groups gets the rule for their atomics.
fn verify_sample(t: &Test, sample: &Sample, build_options: &str) -> TestResult {
    let text = sample.render_test_file(build_options, "");
    let kernel_test = kernel_test::parse("generated.cl".as_ref(), &text);
    let result = kernel_test.expect("Sample renders a valid kernel test file").run_all(t);
    let is_only_in_totals = matches!(result, Err(TestError::Mismatch(_)))
        && sample.has_atomics_across_groups()
        && matches!(are_item_results_correct(t, sample, build_options), Ok(true));
    match result {
        Err(error) if is_only_in_totals => Err(error.with_rule(ATOMIC_LEGACY_ACROSS_GROUPS)),
        result => result,
    }
}

/// Greater depths add seeds, starting from `first_seed`.
fn kernel(t: &mut Test, first_seed: u64, build_options: &'static str) -> TestResult {
    for seed in
        (0..t.depth().select(1, 10, 100)).map(|iteration| first_seed + iteration * SEED_COUNT)
    {
        let sample = Sample::generate(seed);
        let rule = match sample.list_features()[..] {
            ["unreached_barrier", "loop"] => GENERATED_KERNEL_WITH_UNEXECUTED_BARRIER,
            _ => GENERATED_KERNEL_RESULT,
        };
        let context = format!("`clvet fuzz --seed {seed} --kernels 1` reduces this kernel");
        t.check_rule(rule, || {
            verify_sample(t, &sample, build_options).map_err(|error| error.with_context(&context))
        })?;
    }
    Ok(())
}
register!(
    kernel,
    rule: GENERATED_KERNEL_RESULT,
    requires: [requirement::compiler(), requirement::c_version(1, 2), clvet_framework::requirement::little_endian_full_profile()],
    cost: 800,
    params: numbered("seed", 0..SEED_COUNT),
    subcases: named([("optimised", ""), ("unoptimised", "-cl-opt-disable")]),
);
