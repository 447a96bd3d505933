//! One pass over a set of inputs, for all the checks that share it. The inputs are double-buffered
//! in chunks: while the device computes one chunk, the host verifies the other.

use crate::launch::{ChunkBuffers, EntryPoint};
use crate::verify_result::{CheckTotals, VerifiedBlock};
use crate::{BLOCK_LEN, Check, Column, ColumnMut, VerifyResult, WIDTH_MULTIPLE, dedup};
use arrayvec::ArrayVec;
use clvet_cl::{Buffer, Event};
use clvet_framework::guard::find_overwritten_byte;
use clvet_framework::{POISON, Random, Subcase, Test, TestError};
use rayon::prelude::*;
use std::ops::Range;

/// The guard after each column of results. Its size keeps the columns aligned for any vector.
const GUARD_SIZE: usize = 384;
/// A chunk has about this many bytes for each core, so that it stays in the cache.
const BYTES_PER_CORE: usize = 3 << 20;
const MAX_CHUNK_BYTES: usize = 64 << 20;
/// A pass with fewer lanes stays on one thread, since other workers use the other cores.
const MIN_LONG_PASS_LANES: u64 = 1 << 19;
/// The maximum number of blocks in a chunk of a short pass, which keeps each launch well within
/// the timeout of a small one.
const MAX_SHORT_CHUNK_BLOCKS: usize = 12;
/// The number of lanes that are verified at once. With all their results, they fit the L2 cache.
const SLICE_LEN: usize = 4 * BLOCK_LEN;
/// The minimum number of slices in a thread's task.
const SLICES_PER_TASK: usize = 2;
/// From this many lanes on, the driver chooses the work-group size. That may cost another
/// compilation, but on a CPU small work-groups cost more than a cheap function does.
const MIN_SWEEP_LANES: u64 = 1 << 28;

/// The argument columns of up to [`SLICE_LEN`] lanes.
type WorkSlice<'a> = ArrayVec<ColumnMut<'a>, 4>;

pub(crate) struct Pass<'a> {
    /// They have the same inputs, verifier and column types.
    checks: Vec<&'a Check>,
    seed: u64,
    /// The number of lanes that are verified.
    lane_count: u64,
    /// The number of lanes in a chunk, a multiple of [`BLOCK_LEN`].
    chunk_len: usize,
    arg_stride: usize,
    result_stride: usize,
}

impl<'a> Pass<'a> {
    pub fn new(checks: Vec<&'a Check>, seed: u64) -> Self {
        let Check { overload, inputs, is_folded, .. } = checks[0];
        let granularity = if *is_folded { overload.width() } else { WIDTH_MULTIPLE };
        let lane_count = inputs.lane_count().next_multiple_of(granularity as u64);
        let [arg_size, result_size] = [&overload.args, &overload.results]
            .map(|types| types.iter().map(|ty| ty.scalar.bytes()).max().unwrap_or(1));
        let lane_size =
            arg_size * overload.args.len() + result_size * overload.results.len() * checks.len();
        let max_block_count = match lane_count < MIN_LONG_PASS_LANES {
            true => (BYTES_PER_CORE / lane_size / BLOCK_LEN).min(MAX_SHORT_CHUNK_BLOCKS),
            false => {
                let size = (BYTES_PER_CORE * rayon::current_num_threads()).min(MAX_CHUNK_BYTES);
                (size / lane_size).next_multiple_of(2 * SLICES_PER_TASK * SLICE_LEN) / BLOCK_LEN
            }
        };
        let block_count = lane_count.div_ceil(BLOCK_LEN as u64).min(max_block_count.max(1) as u64);
        let chunk_len = BLOCK_LEN * block_count as usize;
        let (arg_stride, result_stride) =
            (chunk_len * arg_size, chunk_len * result_size + GUARD_SIZE);
        Self { checks, seed, lane_count, chunk_len, arg_stride, result_stride }
    }

    pub fn checks(&self) -> &[&'a Check] {
        &self.checks
    }

    /// The sizes in bytes of the arguments, the results, and the scratch buffer for `global`
    /// pointers.
    pub fn get_buffer_sizes(&self) -> [usize; 3] {
        let overload = &self.checks[0].overload;
        [
            self.arg_stride * overload.args.len().max(1),
            self.result_stride * overload.results.len() * self.checks.len(),
            if overload.address_space.is_some() { 2 * self.result_stride } else { 1 },
        ]
    }

    pub fn chunk_count(&self) -> u64 {
        self.lane_count.div_ceil(self.chunk_len as u64)
    }

    fn is_short(&self) -> bool {
        self.lane_count < MIN_LONG_PASS_LANES
    }

    /// The first lane of `chunk`, and the number of its lanes that are verified.
    fn get_extent(&self, chunk: u64) -> (u64, usize) {
        let start = chunk * self.chunk_len as u64;
        (start, (self.lane_count - start).min(self.chunk_len as u64) as usize)
    }

    /// Runs and verifies every input. Each check has one of `subcases` and of `entry_points`.
    pub fn run(
        &self,
        t: &mut Test,
        subcases: &[Subcase<()>],
        entry_points: &[EntryPoint],
        buffer_sets: &mut [ChunkBuffers],
        scratch: &Buffer<u8>,
    ) -> Result<Vec<CheckTotals>, TestError> {
        let mut all_totals = vec![CheckTotals::default(); self.checks.len()];
        let [arg_size, result_size, _] = self.get_buffer_sizes();
        let set_count = buffer_sets.len() as u64;
        for chunk in 0..self.chunk_count() + set_count {
            buffer_sets.rotate_left(1);
            let (buffers, others) = buffer_sets.split_first_mut().expect("`buffer_sets` is empty");
            let [completed, next] = [chunk.checked_sub(set_count), Some(chunk)]
                .map(|chunk| chunk.filter(|&chunk| chunk < self.chunk_count()));
            // More threads only cost time while the device occupies every core.
            let is_serial = || {
                self.is_short() || others.iter().any(|other| other.results.occupies_host_cores())
            };
            let (args, results) =
                (buffers.args.wait_for_host_view()?, buffers.results.wait_for_host_view()?);
            self.verify_and_refill([completed, next], args, results, &mut all_totals, &is_serial);
            if next.is_none() {
                continue;
            }
            // Later chunks of a long pass start with the results of other inputs instead of poison.
            let poison_size = if chunk < set_count || self.is_short() { result_size } else { 0 };
            buffers.results.wait_for_host_view()?[..poison_size].fill(POISON);
            buffers.args.upload(arg_size)?;
            buffers.results.upload(poison_size)?;
            for (index, entry_point) in entry_points.iter().enumerate() {
                // The first launch of each check runs alone, which identifies the cause of a crash
                // or a hang.
                if chunk == 0 {
                    t.set_active_subcases(&subcases[index..=index]);
                }
                let event = self.launch(chunk, index, entry_point, buffers, scratch)?;
                if chunk == 0 {
                    if self.is_short() {
                        t.mark_warmed_up();
                    }
                    event.wait()?;
                }
            }
            if chunk == 0 {
                t.set_active_subcases(subcases);
            }
            buffers.args.download(0)?;
            buffers.results.download(result_size)?;
            t.queue().flush()?;
        }
        Ok(all_totals)
    }

    fn launch(
        &self,
        chunk: u64,
        check_index: usize,
        entry_point: &EntryPoint,
        buffers: &ChunkBuffers,
        scratch: &Buffer<u8>,
    ) -> Result<Event, TestError> {
        let Check { overload, is_folded, .. } = self.checks[check_index];
        let (_, lane_count) = self.get_extent(chunk);
        let row_count = match is_folded {
            true => 1,
            false => lane_count.div_ceil(BLOCK_LEN) * WIDTH_MULTIPLE / overload.width(),
        };
        let layout = [self.arg_stride, self.result_stride, check_index * overload.results.len()];
        // An overload with a pointer may have local memory for only `group_size` work-items. For a
        // shorter last chunk, the driver would choose another size and compile again.
        let has_local_size = self.lane_count < MIN_SWEEP_LANES
            || overload.address_space.is_some()
            || lane_count < self.chunk_len;
        entry_point.launch(buffers, scratch, layout, row_count, has_local_size)
    }

    /// Verifies the chunk `completed`, and overwrites its arguments with those of `next`. Both
    /// happen a slice at a time, while the slice is in the cache: on this thread as long as
    /// `is_serial`, and from then on with every core.
    fn verify_and_refill(
        &self,
        [completed, next]: [Option<u64>; 2],
        args: &mut [u8],
        results: &[u8],
        all_totals: &mut Vec<CheckTotals>,
        is_serial: &dyn Fn() -> bool,
    ) {
        if completed.is_some() {
            self.check_guards(results, all_totals);
        }
        let [(completed_start, completed_len), (next_start, next_len)] =
            [completed, next].map(|chunk| chunk.map_or((0, 0), |chunk| self.get_extent(chunk)));
        let process = |mut all_totals: Vec<CheckTotals>, (offset, mut args): (usize, WorkSlice)| {
            if offset < completed_len {
                let lanes = offset..completed_len.min(offset + SLICE_LEN);
                self.verify_slice(completed_start, lanes, &args, results, &mut all_totals);
            }
            for index in (offset..next_len.min(offset + SLICE_LEN)).step_by(BLOCK_LEN) {
                let block = args.iter_mut().map(|arg| arg.slice(index - offset, BLOCK_LEN));
                let block = &mut block.collect::<WorkSlice>();
                fill_block(self.checks[0], self.seed, next_start + index as u64, block);
            }
            all_totals
        };
        let mut slices = self.split_slices(args, completed_len.max(next_len)).into_iter();
        let serial_slices = std::iter::from_fn(|| is_serial().then(|| slices.next())?);
        *all_totals = serial_slices.fold(std::mem::take(all_totals), process);
        if slices.len() == 0 {
            return;
        }
        let fork_totals = || all_totals.iter().map(CheckTotals::fork).collect();
        let tasks = slices.collect::<Vec<_>>().into_par_iter().with_min_len(SLICES_PER_TASK);
        for forks in tasks.fold(fork_totals, process).collect::<Vec<_>>() {
            all_totals.iter_mut().zip(forks).for_each(|(totals, fork)| totals.merge(fork));
        }
    }

    /// Splits the first `lane_count` lanes of a chunk's arguments into slices with their offsets.
    fn split_slices<'m>(
        &self,
        memory: &'m mut [u8],
        lane_count: usize,
    ) -> Vec<(usize, WorkSlice<'m>)> {
        let offsets = (0..lane_count).step_by(SLICE_LEN);
        let mut slices: Vec<_> = offsets.map(|offset| (offset, WorkSlice::new())).collect();
        for (column, ty) in memory.chunks_mut(self.arg_stride).zip(&self.checks[0].overload.args) {
            let column_slices = column.chunks_mut(SLICE_LEN * ty.scalar.bytes());
            for ((_, slice), bytes) in slices.iter_mut().zip(column_slices) {
                slice.push(ColumnMut { scalar: ty.scalar, bytes });
            }
        }
        slices
    }

    fn check_guards(&self, results: &[u8], all_totals: &mut [CheckTotals]) {
        let size_per_check = self.result_stride * self.checks[0].overload.results.len();
        for (totals, memory) in all_totals.iter_mut().zip(results.chunks(size_per_check)) {
            let mut columns = memory.chunks(self.result_stride);
            let offset = columns
                .find_map(|column| find_overwritten_byte(&column[column.len() - GUARD_SIZE..]));
            totals.overwritten_guard_offset = totals.overwritten_guard_offset.or(offset);
        }
    }

    /// Verifies `lanes` of the chunk that begins at lane `chunk_start`.
    fn verify_slice(
        &self,
        chunk_start: u64,
        lanes: Range<usize>,
        args: &WorkSlice,
        results: &[u8],
        all_totals: &mut [CheckTotals],
    ) {
        let Check { overload, verifier, .. } = self.checks[0];
        let start = chunk_start + lanes.start as u64;
        let args = args.iter().map(|&ColumnMut { scalar, ref bytes }| Column {
            scalar,
            bytes: &bytes[..lanes.len() * scalar.bytes()],
        });
        let args: ArrayVec<_, 4> = args.collect();
        let types = (0..self.checks.len()).flat_map(|_| &overload.results);
        let results = results.chunks(self.result_stride).zip(types).map(|(memory, ty)| {
            let to_size = |count| count / (overload.width() / ty.width) * ty.scalar.bytes();
            let bytes = &memory[to_size(lanes.start)..][..to_size(lanes.len())];
            Column { scalar: ty.scalar, bytes }
        });
        let results: Vec<_> = results.collect();
        let (distinct, indices) = dedup::find_distinct_results(&results, overload.results.len());
        let mut verify_results = vec![VerifyResult::default(); distinct.len()];
        verifier.verify(&args, &distinct, &mut verify_results);
        for ((totals, check), index) in all_totals.iter_mut().zip(&self.checks).zip(indices) {
            let (overload, results) = (&check.overload, distinct[index]);
            let block = VerifiedBlock { overload, start, args: &args, results };
            totals.add(&verify_results[index], &block);
        }
    }
}

/// Generates the block of the inputs of `check` that begins at lane `start`.
pub(crate) fn fill_block(check: &Check, seed: u64, start: u64, args: &mut [ColumnMut]) {
    check.inputs.fill(start, &mut Random::new(seed ^ start, "block"), args);
    let width = check.overload.width();
    let scalars = args.iter_mut().zip(&check.overload.args).filter(|(_, ty)| ty.width < width);
    scalars.for_each(|(arg, _)| arg.broadcast(width));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Overload, inputs, verifier};
    use clvet_core::Scalar::U8;

    /// The host acts as the device for two widths of `$0 ^ $1`, and corrupts the second.
    #[test]
    fn mismatch_and_guard_write_are_attributed_to_their_check() {
        let inputs = inputs::sweep(&[U8; 2]);
        let verifier = verifier::from_lane_reference(|[x, y, ..]| x ^ y);
        let checks = [1, 4]
            .map(|width| U8.times(width))
            .map(|ty| Check::new(Overload::new("$0 ^ $1", &[ty, ty], ty), &inputs, &verifier));
        let pass = Pass::new(checks.iter().collect(), 0);
        assert_eq!(pass.chunk_count(), 2);
        let [arg_size, result_size, _] = pass.get_buffer_sizes();
        for is_serial in [true, false] {
            let (mut args, mut results) = (vec![0; arg_size], vec![POISON; result_size]);
            let mut totals = vec![CheckTotals::default(); 2];
            pass.verify_and_refill([None, Some(0)], &mut args, &results, &mut totals, &|| {
                is_serial
            });
            for (chunk, next) in [(0, Some(1)), (1, None)] {
                for column in results.chunks_mut(pass.result_stride) {
                    for lane in 0..pass.chunk_len {
                        column[lane] = args[lane] ^ args[pass.arg_stride + lane];
                    }
                }
                if chunk == 1 {
                    results[pass.result_stride + SLICE_LEN + 5] ^= 1;
                    results[result_size - 1] = 0;
                }
                let chunks = [Some(chunk), next];
                pass.verify_and_refill(chunks, &mut args, &results, &mut totals, &|| is_serial);
            }
            let first_lane = (pass.chunk_len + SLICE_LEN + 4) as u64;
            let call = (first_lane..first_lane + 4).map(|lane| [lane & 0xff, lane >> 8, 0, 0]);
            assert!(totals[0].list_failed_calls().is_empty());
            assert_eq!(totals[1].list_failed_calls(), [Vec::from_iter(call)]);
            let offsets = [0, 1].map(|index| totals[index].overwritten_guard_offset);
            assert_eq!(offsets, [None, Some(GUARD_SIZE - 1)]);
        }
    }
}
