//! Moves values through many overloads of a load or store function, which share one kernel.

use super::access::{Access, BLOCK_LEN, LOCAL_SIZE, WINDOW_LEN};
use super::family::{Direction, Family};
use super::vectors::{BLOCK_COUNT_MULTIPLE, Reference, TestVectors};
use crate::fuse::CheckedCount;
use crate::prelude::*;
use std::collections::BTreeSet;

/// The minimum of `CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE` in the full profile.
const CONSTANT_BUFFER_SIZE: usize = 65_536;
const MAX_STORE_BLOCK_COUNT: usize = 1024;

/// Input values as bits, generated a batch at a time.
pub type Batches = Box<dyn Iterator<Item = Vec<u64>>>;

pub struct LoadStoreRunner<'a> {
    pub family: Family,
    /// The text of `kernels/builtins/load_store.cl`.
    pub template: &'a str,
    pub reference: &'a dyn Reference,
}

/// Kernels with a `switch` case for each of `accesses`, in order.
struct Kernels {
    accesses: Vec<Access>,
    kernels: Vec<Kernel>,
    accesses_per_kernel: usize,
}

impl LoadStoreRunner<'_> {
    /// The requirements of a case that uses this runner.
    pub fn list_requirements() -> [Requirement; 4] {
        let name = format!("constant buffers of {CONSTANT_BUFFER_SIZE} bytes");
        let constant_buffer = Requirement::new(name, |device| {
            let max_size =
                device.get_info(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE).read_value::<u64>()?;
            Ok(max_size >= CONSTANT_BUFFER_SIZE as u64)
        });
        [
            requirement::compiler(),
            requirement::group_size(LOCAL_SIZE),
            requirement::local_memory((LOCAL_SIZE * WINDOW_LEN * size_of::<u64>()) as u64),
            constant_buffer,
        ]
    }

    /// Runs `subcases`, each an access with a class of inputs. `generate_inputs` is called once for
    /// each class in each program.
    ///
    /// Generic pointers require a newer OpenCL C, in which the other overloads may not exist, so
    /// they have a program of their own. At the full depth, each overload has one.
    pub fn run<C: Copy + Ord>(
        &self,
        t: &mut Test,
        subcases: &[Subcase<(Access, C)>],
        generate_inputs: impl Fn(C) -> Batches,
    ) -> TestResult {
        let (generic, named): (Vec<Subcase<_>>, Vec<_>) =
            subcases.iter().partition(|subcase| subcase.0.space == AddressSpace::Generic);
        t.run_batch(
            [named, generic].into_iter().filter(|group| !group.is_empty()),
            |t, group| {
                let kernels =
                    self.build_kernels(t, group.iter().map(|subcase| subcase.0).collect())?;
                let mut results = vec![Ok(0); group.len()];
                for class in BTreeSet::from_iter(group.iter().map(|subcase| subcase.1)) {
                    let members =
                        group.iter().zip(&mut results).filter(|(subcase, _)| subcase.1 == class);
                    let mut members: Vec<_> =
                        members.map(|(subcase, result)| (subcase.0, result)).collect();
                    self.move_values(t, &kernels, generate_inputs(class), &mut members)?;
                }
                Ok(results)
            },
            |t, results, index, _| {
                results[index].clone().map(|count| t.record_checks(count as u64))
            },
        )
    }

    fn build_kernels(&self, t: &Test, mut accesses: Vec<Access>) -> Result<Kernels, TestError> {
        accesses.dedup();
        let is_generic = accesses[0].space == AddressSpace::Generic;
        let options = if is_generic { t.device().format_newest_c_option() } else { String::new() };
        let accesses_per_kernel = if t.depth() == Depth::Full { 1 } else { accesses.len() };
        let name = if self.family.direction == Direction::Load { "loads" } else { "stores" };
        let build = |accesses| {
            let source = self.family.format_macros(accesses) + self.template;
            Ok(t.build_program(&source, &options)?.create_kernel(name)?)
        };
        let kernels =
            accesses.chunks(accesses_per_kernel).map(build).collect::<Result<_, TestError>>()?;
        Ok(Kernels { accesses, kernels, accesses_per_kernel })
    }

    /// Moves every value of `batches` with each of `accesses`, until that access has failed.
    fn move_values(
        &self,
        t: &Test,
        kernels: &Kernels,
        batches: Batches,
        accesses: &mut [(Access, &mut CheckedCount)],
    ) -> TestResult {
        let max_block_count = match self.family.direction {
            Direction::Load => CONSTANT_BUFFER_SIZE / (WINDOW_LEN * self.family.element.bytes()),
            Direction::Store => MAX_STORE_BLOCK_COUNT,
        };
        let values_per_launch =
            max_block_count / BLOCK_COUNT_MULTIPLE * BLOCK_COUNT_MULTIPLE * BLOCK_LEN;
        for batch in batches {
            // A long sweep has many consecutive batches with no value of a class.
            clvet_cl::heartbeat::beat();
            for values in batch.chunks(values_per_launch) {
                let vectors = TestVectors::new(self.family, values, self.reference);
                let input = t.create_input_buffer(&vectors.inputs.bytes)?;
                for (access, result) in &mut *accesses {
                    let Ok(previous_count) = **result else { continue };
                    let output = t.create_output_buffer(vectors.get_result_size())?;
                    self.launch_kernel(t, kernels, *access, vectors.block_count, &input, &output)?;
                    **result =
                        (output.read().and_then(|bytes| vectors.verify_results(*access, bytes)))
                            .map(|()| previous_count + values.len())
                            .map_err(|error| {
                                error.with_context(&self.family.format_function_name(*access))
                            });
                }
            }
        }
        Ok(())
    }

    fn launch_kernel(
        &self,
        t: &Test,
        kernels: &Kernels,
        access: Access,
        block_count: usize,
        input: &Buffer<u8>,
        output: &Output<u8>,
    ) -> TestResult {
        let index = kernels.accesses.iter().position(|&other| other == access).unwrap();
        let kernel = &kernels.kernels[index / kernels.accesses_per_kernel];
        let case_index = index % kernels.accesses_per_kernel;
        let scalar_args =
            [case_index, access.space as usize, access.width, access.stride(), access.alignment()];
        let scalar_args = scalar_args.map(|value| value as u32);
        let mut args: Vec<_> = scalar_args.iter().map(|value| value as &dyn Arg).collect();
        args.extend([output as &dyn Arg, input]);
        if self.family.direction == Direction::Load {
            args.push(input);
        }
        t.launch(kernel, Range::new([block_count]).local([LOCAL_SIZE]), &args).map(drop)
    }
}
