//! Runs collective calls, many in one kernel, with several local sizes.

use super::call::{ACTIVE_BIT_INDEX, CollectiveCall, ControlFlow, GroupKind, INT};
use super::layout::LaneInfo;
use super::source::format_program;
use super::verify::{Launch, list_groups};
use crate::arena::{Arena, Array};
use crate::fuse::{CheckedCount, run_fused_calls};
use crate::groups;
use crate::prelude::*;
use clvet_oracle::collective::{Function, PATTERN_COUNT, Span, generate_inputs};

const QUICK_LOCAL_SIZE_COUNT: usize = 3;
/// Each input pattern is run with a dense and with a sparse set of active work-items.
const WORK_GROUP_COUNT: usize = 2 * PATTERN_COUNT;
const CALLS_PER_PROGRAM: usize = 48;

#[derive(Clone, Copy)]
pub struct CollectiveRunner {
    pub group_kind: GroupKind,
    pub control_flow: ControlFlow,
    /// The quick depth uses only the first three.
    pub local_sizes: &'static [&'static [usize]],
}

impl CollectiveRunner {
    pub fn run(&self, t: &mut Test, subcases: &[Subcase<CollectiveCall>]) -> TestResult {
        let list_calls = |t: &Test, call: &CollectiveCall| match call.function {
            Function::Fold(operator, Span::Cluster(_)) => {
                self.list_clustered_calls(t, call, |size| {
                    Function::Fold(operator, Span::Cluster(size))
                })
            }
            Function::Rotate(Some(_)) => {
                self.list_clustered_calls(t, call, |size| Function::Rotate(Some(size)))
            }
            _ => Ok(vec![call.clone()]),
        };
        run_fused_calls(t, subcases, CALLS_PER_PROGRAM, list_calls, |t, calls| {
            self.run_program(t, calls)
        })
    }

    /// `call` with each cluster size up to the sub-group size of a kernel without calls. The quick
    /// depth uses every size only for `int`.
    fn list_clustered_calls(
        &self,
        t: &Test,
        call: &CollectiveCall,
        with_cluster_size: impl Fn(usize) -> Function,
    ) -> Result<Vec<CollectiveCall>, TestError> {
        let kernel = self.build_kernel(t, std::iter::empty())?;
        let (range, _) =
            groups::create_group_range(t, &kernel, WORK_GROUP_COUNT, self.local_sizes[0])?;
        let max_power =
            self.launch_kernel(t, &kernel, range, Arena(vec![0]))?.max_group_size.ilog2();
        let uses_one_size = t.depth() == Depth::Quick && call.ty != INT;
        let powers = (0..=max_power).filter(|&power| !uses_one_size || power == max_power.min(2));
        let functions = powers.map(|power| with_cluster_size(1 << power));
        Ok(functions.map(|function| CollectiveCall { function, ..call.clone() }).collect())
    }

    fn build_kernel<'a>(
        &self,
        t: &Test,
        calls: impl Iterator<Item = (&'a CollectiveCall, [Array; 2])> + Clone,
    ) -> Result<Kernel, TestError> {
        let work_dim = self.local_sizes[0].len();
        let source = format_program(self.group_kind, self.control_flow, work_dim, calls);
        Ok(t.build_program(&source, &t.device().format_newest_c_option())?
            .create_kernel("collectives")?)
    }

    fn run_program(
        &self,
        t: &Test,
        calls: &mut [(CollectiveCall, Random)],
    ) -> Result<Vec<CheckedCount>, TestError> {
        let size_count = t.depth().select(QUICK_LOCAL_SIZE_COUNT, usize::MAX, usize::MAX);
        let local_sizes = self.local_sizes.iter().take(size_count);
        let max_size = local_sizes.clone().map(|size| size.iter().product()).max().unwrap_or(1);
        let device_limit =
            t.device().get_info(CL_DEVICE_MAX_WORK_GROUP_SIZE).read_value::<usize>()?;
        let array_len = WORK_GROUP_COUNT * device_limit.min(max_size);
        let mut poisoned = Arena::default();
        let allocate_arrays = |(call, _): &(CollectiveCall, _)| {
            [call.ty, call.get_result_type()].map(|ty| poisoned.allocate(ty, array_len))
        };
        let arrays: Vec<_> = calls.iter().map(allocate_arrays).collect();
        let kernel =
            self.build_kernel(t, calls.iter().map(|(call, _)| call).zip(arrays.iter().copied()))?;
        let mut results = vec![Ok(0); calls.len()];
        for local_size in local_sizes {
            let (range, item_count) =
                groups::create_group_range(t, &kernel, WORK_GROUP_COUNT, local_size)?;
            let mut before = poisoned.clone();
            for ((call, random), [values, _]) in calls.iter_mut().zip(&arrays) {
                let generate_values = |group_id| {
                    let pattern = group_id % PATTERN_COUNT;
                    generate_inputs(call.function, call.ty, item_count, pattern, &mut || {
                        random.next_u64()
                    })
                };
                before.write(
                    *values,
                    &Vec::from_iter((0..WORK_GROUP_COUNT).flat_map(generate_values)),
                );
            }
            let add_context = groups::with_range_context(range);
            let launch = self.launch_kernel(t, &kernel, range, before).map_err(&add_context)?;
            for (((call, _), &arrays), result) in calls.iter().zip(&arrays).zip(&mut results) {
                if let Ok(previous_count) = *result {
                    let verified = launch.verify_call(t, call, arrays).map_err(&add_context);
                    *result = verified.map(|count| previous_count + count);
                }
            }
        }
        Ok(results)
    }

    fn launch_kernel(
        &self,
        t: &Test,
        kernel: &Kernel,
        range: Range,
        before: Arena,
    ) -> Result<Launch, TestError> {
        let (item_count, mut random) = (range.count_work_items(), t.create_rng("choices"));
        let sample_selector = |item| {
            let is_active = random.random_range(0..4) < if item < item_count / 2 { 3 } else { 1 };
            random.random_range(0..1usize << ACTIVE_BIT_INDEX) as u32
                | u32::from(is_active) << ACTIVE_BIT_INDEX
        };
        let selectors: Vec<_> = (0..item_count).map(sample_selector).collect();
        let arena = t.create_inout_buffer(&before.0)?;
        let lane_infos = t.create_output_buffer::<LaneInfo>(item_count)?;
        t.launch(
            kernel,
            range,
            &[&arena, &lane_infos, &t.create_input_buffer(&selectors)?, &2u32],
        )?;
        let (lane_infos, local_size) = (lane_infos.read()?, item_count / WORK_GROUP_COUNT);
        let groups = list_groups(self.control_flow, local_size, &lane_infos, &selectors)?;
        let max_group_size = lane_infos[0][3] as usize;
        Ok(Launch { before, after: Arena(arena.read()?), max_group_size, groups })
    }
}
