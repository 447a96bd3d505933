//! Runs a batch of checks: builds their programs, groups them into passes, and reports each.

use crate::launch::{ChunkBuffers, EntryPoint};
use crate::pass::{Pass, fill_block};
use crate::source::{self, ProgramSpec, SwitchCase};
use crate::staging::StagingBuffer;
use crate::{BLOCK_LEN, Check, Column, ColumnMut, Lane, ROW_LEN, minimize, verifier};
use bytemuck::{cast_slice, cast_slice_mut};
use clvet_cl::sys::*;
use clvet_cl::{Buffer, Kernel, Program};
use clvet_framework::{Depth, Subcase, Test, TestError, TestResult};
use rand::Rng;
use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

/// Builds the program that runs some overloads.
pub type BuildFn = fn(&Test, &ProgramSpec) -> Result<Program, TestError>;

/// Runs each of `subcases` as the check that `create_check` returns for it.
pub fn run<S>(
    t: &mut Test,
    subcases: &[Subcase<S>],
    create_check: impl FnMut(&S) -> Check,
) -> TestResult {
    run_subcases(t, subcases, None, create_check)
}

/// Like [`run`], for overloads in a language other than OpenCL C.
pub fn run_with_builder<S>(
    t: &mut Test,
    subcases: &[Subcase<S>],
    build: BuildFn,
    create_check: impl FnMut(&S) -> Check,
) -> TestResult {
    run_subcases(t, subcases, Some(build), create_check)
}

/// `build` is `None` for OpenCL C.
fn run_subcases<S>(
    t: &mut Test,
    subcases: &[Subcase<S>],
    build: Option<BuildFn>,
    mut create_check: impl FnMut(&S) -> Check,
) -> TestResult {
    let checks: Vec<_> = subcases.iter().map(|subcase| create_check(subcase.value)).collect();
    let subcases: Vec<_> = subcases.iter().map(Subcase::without_value).collect();
    run_checks(t, &checks, &subcases, build)
}

/// The indices of `keys`, grouped by equal keys, in the order of their first appearance.
fn group_indices<K: Eq + Hash>(keys: impl Iterator<Item = K>) -> Vec<Vec<usize>> {
    let (mut indices_by_key, mut groups) = (HashMap::new(), Vec::<Vec<usize>>::new());
    for (index, key) in keys.enumerate() {
        let group_index = *indices_by_key.entry(key).or_insert(groups.len());
        groups.resize(groups.len().max(group_index + 1), Vec::new());
        groups[group_index].push(index);
    }
    groups
}

fn select_items<T: Copy>(items: &[T], indices: &[usize]) -> Vec<T> {
    indices.iter().map(|&index| items[index]).collect()
}

/// Checks with equal keys can share a pass.
fn get_pass_key(check: &Check) -> impl Eq + Hash {
    let Check { overload, inputs, verifier, is_folded, .. } = check;
    let columns: Vec<_> =
        overload.types().map(|ty| (ty.scalar, overload.width() / ty.width)).collect();
    let pointers = (Arc::as_ptr(inputs).cast::<()>(), Arc::as_ptr(verifier).cast::<()>());
    (pointers, columns, overload.args.len(), is_folded.then(|| overload.width()))
}

fn run_checks(
    t: &mut Test,
    checks: &[Check],
    subcases: &[Subcase<()>],
    build: Option<BuildFn>,
) -> TestResult {
    let seed = t.create_rng("inputs").next_u64();
    for indices in group_indices(checks.iter().map(|check| &check.options)) {
        let checks: Vec<_> = indices.iter().map(|&index| &checks[index]).collect();
        run_program(t, &checks, &select_items(subcases, &indices), seed, build)?;
    }
    Ok(())
}

/// The subcases that share a pass.
struct PassGroup<'a, 's> {
    pass: Pass<'a>,
    subcases: Vec<Subcase<'s, ()>>,
    entry_points: Vec<EntryPoint<'a>>,
}

impl<'s> AsRef<[Subcase<'s, ()>]> for &PassGroup<'_, 's> {
    fn as_ref(&self) -> &[Subcase<'s, ()>] {
        &self.subcases
    }
}

/// Runs `checks` that have the same build options.
fn run_program(
    t: &mut Test,
    checks: &[&Check],
    subcases: &[Subcase<()>],
    seed: u64,
    build: Option<BuildFn>,
) -> TestResult {
    t.set_active_subcases(subcases);
    let kernels = KernelSet::build(t, checks, seed, build)?;
    let groups = group_indices(checks.iter().map(|check| get_pass_key(check)));
    let groups = groups.iter().map(|indices| PassGroup {
        pass: Pass::new(select_items(checks, indices), seed),
        subcases: select_items(subcases, indices),
        entry_points: indices.iter().map(|&index| kernels.get_entry_point(index)).collect(),
    });
    let groups: Vec<_> = groups.collect();

    let [arg_size, result_size, scratch_size] = [0, 1, 2].map(|index| {
        groups.iter().map(|group| group.pass.get_buffer_sizes()[index]).fold(1, usize::max)
    });
    let set_count = if groups.iter().any(|group| group.pass.chunk_count() > 1) { 2 } else { 1 };
    let mut buffer_sets = Vec::new();
    for _ in 0..set_count {
        let args = StagingBuffer::new(t.queue(), arg_size)?;
        buffer_sets
            .push(ChunkBuffers { args, results: StagingBuffer::new(t.queue(), result_size)? });
    }
    let scratch = Buffer::new(t.queue(), CL_MEM_READ_WRITE, scratch_size)?;
    kernels.warm_up(&mut buffer_sets[0], &scratch)?;

    t.run_batch(
        &groups,
        |t, &group| {
            let PassGroup { pass, subcases, entry_points } = group;
            Ok((group, pass.run(t, subcases, entry_points, &mut buffer_sets, &scratch)?))
        },
        |t, (group, all_totals), index, _| {
            let (check, totals) = (group.pass.checks()[index], &all_totals[index]);
            let is_new_curve = all_totals[..index].iter().all(|other| other.curve != totals.curve);
            if let Some(scale) = check.verifier.get_error_scale()
                && let Some(accuracy) =
                    totals.to_accuracy(&scale, is_new_curve && check.inputs.is_dense())
            {
                t.record_accuracy(accuracy);
            }
            let group_size = group.entry_points[index].group_size;
            minimize::rerun_failed_calls(
                t,
                check,
                build,
                totals.list_failed_calls(),
                totals.has_only_secondary_mismatches(),
                group_size,
            );
            totals.expect_success(t, check)
        },
    )
}

/// The kernels of one program.
struct KernelSet {
    /// Each with its work-group size.
    kernels: Vec<(Kernel, usize)>,
    cases_per_kernel: usize,
    /// The switch case of each check, numbered through the whole program.
    case_indices: Vec<usize>,
}

impl KernelSet {
    fn build(
        t: &Test,
        checks: &[&Check],
        seed: u64,
        build: Option<BuildFn>,
    ) -> Result<Self, TestError> {
        let all_cases = checks.iter().map(|check| SwitchCase {
            overload: &check.overload,
            literals: check.is_folded.then(|| generate_literals(check, seed)),
        });
        let all_cases: Vec<_> = all_cases.collect();
        let (mut cases, mut case_indices) = (Vec::new(), vec![0; checks.len()]);
        for duplicates in group_indices(all_cases.iter()) {
            duplicates.iter().for_each(|&index| case_indices[index] = cases.len());
            cases.push(all_cases[duplicates[0]].clone());
        }
        // A vector of 128 bytes for each work-item may take half of the local memory.
        let capacity = t.device().get_info(CL_DEVICE_LOCAL_MEM_SIZE).read_value::<u64>()? / 256;
        let item_sizes = t.device().get_info(CL_DEVICE_MAX_WORK_ITEM_SIZES).read_list::<usize>()?;
        let max_group_size = capacity.min(ROW_LEN as u64) as usize;
        let max_group_size = item_sizes.into_iter().take(1).fold(max_group_size, usize::min).max(1);
        let cases_per_kernel = if t.depth() == Depth::Quick { cases.len() } else { 1 };
        let spec = ProgramSpec {
            cases: &cases,
            cases_per_kernel,
            max_group_size,
            options: &checks[0].options,
        };
        let program = match build {
            Some(build) => build(t, &spec)?,
            None => t.build_program(&source::format_program(&spec), spec.options)?,
        };
        let mut kernels = Vec::new();
        for index in 0..cases.len() / cases_per_kernel {
            let kernel = program.create_kernel(&format!("k{index}"))?;
            let group_size = 1 << kernel.get_max_group_size()?.clamp(1, max_group_size).ilog2();
            kernels.push((kernel, group_size));
        }
        Ok(Self { kernels, cases_per_kernel, case_indices })
    }

    fn get_entry_point(&self, check_index: usize) -> EntryPoint<'_> {
        let index = self.case_indices[check_index];
        let &(ref kernel, group_size) = &self.kernels[index / self.cases_per_kernel];
        EntryPoint { kernel, case_index: (index % self.cases_per_kernel) as u32, group_size }
    }

    /// Launches each kernel with no case selected, for drivers that compile at the first launch.
    fn warm_up(&self, buffers: &mut ChunkBuffers, scratch: &Buffer<u8>) -> TestResult {
        buffers.args.upload(0)?;
        buffers.results.upload(0)?;
        for &(ref kernel, group_size) in &self.kernels {
            let idle = EntryPoint { kernel, case_index: u32::MAX, group_size };
            // Inlined builtins take far longer to compile than the length of the source suggests.
            clvet_cl::heartbeat::add_work(u64::MAX);
            idle.launch(buffers, scratch, [0; 3], 1, true)?.wait()?;
        }
        buffers.args.download(0)?;
        Ok(buffers.results.download(0)?)
    }
}

/// The inputs of a folded check: the same ones that its pass gives to the verifier.
fn generate_literals(check: &Check, seed: u64) -> Vec<Lane> {
    let lane_count = (check.inputs.lane_count() as usize).next_multiple_of(check.overload.width());
    assert!(
        lane_count <= BLOCK_LEN,
        "a folded check has {lane_count} lanes, at most {BLOCK_LEN} fit"
    );
    let scalars = || check.overload.args.iter().map(|ty| ty.scalar);
    let mut memory: Vec<_> =
        scalars().map(|scalar| vec![0u64; BLOCK_LEN * scalar.bytes() / 8]).collect();
    let args = scalars().zip(&mut memory);
    let args = args.map(|(scalar, words)| ColumnMut { scalar, bytes: cast_slice_mut(words) });
    fill_block(check, seed, 0, &mut args.collect::<Vec<_>>());
    let args = scalars().zip(&memory);
    let args = args.map(|(scalar, words)| Column { scalar, bytes: cast_slice(words) });
    let args: Vec<_> = args.collect();
    (0..lane_count).map(|index| verifier::gather_lane(&args, index)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Overload, inputs};
    use clvet_core::Scalar::U8;

    #[test]
    fn widths_share_a_pass_only_with_the_same_inputs_and_verifier() {
        let [inputs, other_inputs] = [(); 2].map(|()| inputs::sweep(&[U8]));
        let verifier = verifier::from_lane_reference(|[x, ..]| x);
        let create_check = |width, inputs| {
            Check::new(Overload::new("$0", &[U8.times(width)], U8.times(width)), inputs, &verifier)
        };
        let checks = [
            create_check(1, &inputs),
            create_check(1, &other_inputs),
            create_check(4, &inputs),
            create_check(4, &inputs).with_constant_folding(),
        ];
        assert_eq!(group_indices(checks.iter().map(get_pass_key)), [&[0, 2][..], &[1], &[3]]);
    }

    #[test]
    fn literals_are_padded_to_whole_calls_and_broadcast_scalars() {
        let inputs = inputs::from_list(vec![[1, 4, 0, 0], [2, 5, 0, 0], [3, 6, 0, 0]]);
        let overload = Overload::new("$0 + $1", &[U8.times(2), U8.times(1)], U8.times(2));
        let check = Check::new(overload, &inputs, &verifier::from_lane_reference(|_| 0))
            .with_constant_folding();
        let literals = generate_literals(&check, 0).into_iter().map(|[x, y, ..]| (x, y));
        assert_eq!(Vec::from_iter(literals), [(1, 4), (2, 4), (3, 6), (1, 6)]);
    }
}
