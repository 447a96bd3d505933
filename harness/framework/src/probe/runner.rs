//! Builds probes into one program and runs its kernels.

use super::builder::{Parameter, Probe, ProbeBuilder};
use super::program::{GeneratedProbe, ProbeKernel, assign_kernels, format_program};
use super::verify::verify_results;
use crate::prelude::*;
use crate::{POISON, groups};

const DEFAULT_LOCAL_SIZE: usize = 4;

/// The requirement of a probe with a kernel of its own, which may depend on the local size.
pub fn get_kernel_requirement() -> Requirement {
    requirement::group_size(DEFAULT_LOCAL_SIZE)
}

/// The ways to compile the same probes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuildMode {
    /// Operands are loaded from memory.
    Optimized,
    /// Operands are literals.
    Folded,
    /// With `-cl-opt-disable`, which tends to preserve calls and private variables.
    Unoptimized,
    /// As the newest OpenCL C of the device, where pointers may be generic.
    NewestC,
}

/// Runs `subcases` with the defaults of [`ProbeRunner::new`].
pub fn run_probes(t: &mut Test, mode: BuildMode, subcases: &[Subcase<Probe>]) -> TestResult {
    ProbeRunner::new(t, mode).run(t, subcases)
}

pub struct ProbeRunner {
    queue: Queue,
    options: String,
    is_folded: bool,
    global_size: usize,
    local_size: usize,
}

impl ProbeRunner {
    /// Two work-groups of four work-items, on the shared queue.
    pub fn new(t: &Test, mode: BuildMode) -> Self {
        let (queue, is_folded) = (t.queue().clone(), mode == BuildMode::Folded);
        let runner = Self {
            queue,
            options: String::new(),
            is_folded,
            global_size: 8,
            local_size: DEFAULT_LOCAL_SIZE,
        };
        match mode {
            BuildMode::Optimized | BuildMode::Folded => runner,
            BuildMode::Unoptimized => runner.with_option("-cl-opt-disable"),
            BuildMode::NewestC => runner.with_newest_c(),
        }
    }

    pub fn with_option(self, option: &str) -> Self {
        Self { options: format!("{} {option}", self.options).trim().into(), ..self }
    }

    pub fn with_newest_c(self) -> Self {
        let option = self.queue.device().format_newest_c_option();
        self.with_option(&option)
    }

    pub fn with_work_size(self, global_size: usize, local_size: usize) -> Self {
        Self { global_size, local_size, ..self }
    }

    pub fn with_queue(self, queue: &Queue) -> Self {
        Self { queue: queue.clone(), ..self }
    }

    pub fn run(&self, t: &mut Test, subcases: &[Subcase<Probe>]) -> TestResult {
        t.require(requirement::compiler())?;
        let kernels =
            assign_kernels(subcases.iter().map(|subcase| self.generate_probe(t, *subcase)));
        let optional_scalars = [("cl_khr_fp16", Scalar::F16), ("cl_khr_fp64", Scalar::F64)]
            .into_iter()
            .filter_map(|(name, scalar)| t.device().has_extension(name).then_some(scalar));
        let source = format_program(optional_scalars, &kernels);
        let program = Program::from_source(self.queue.context(), &source, &self.options)?;
        t.run_batch(
            &kernels,
            |t, &kernel| Ok((kernel, self.launch_kernel(t, &program, kernel)?)),
            |t, (kernel, results), index, _| {
                let get_size = |probe: &GeneratedProbe| self.global_size * probe.result_stride();
                let offset: usize = kernel.probes[..index].iter().map(get_size).sum();
                let probe = &kernel.probes[index];
                verify_results(t, probe, &results[offset..][..get_size(probe)])
            },
        )
    }

    fn generate_probe<'a>(&self, t: &Test, subcase: Subcase<'a, Probe>) -> GeneratedProbe<'a> {
        let generate_item = |index| {
            let mut builder =
                ProbeBuilder::new(subcase.label, index, t.depth(), |label| t.create_rng(label));
            builder.device = Some(t.device().clone());
            if self.is_folded {
                builder.enable_folding();
            }
            (subcase.value)(&mut builder);
            builder
        };
        let items: Vec<_> = (0..self.global_size).map(generate_item).collect();
        let is_uniform = items.iter().all(|item| item.body == items[0].body);
        assert!(is_uniform, "the code of {} differs between work-items", subcase.label);
        GeneratedProbe { subcase, items }
    }

    /// Returns the contents of the buffer `results`.
    fn launch_kernel(
        &self,
        t: &Test,
        program: &Program,
        kernel: &ProbeKernel,
    ) -> Result<Vec<u8>, TestError> {
        let (mut inputs, mut result_size) = (Vec::new(), 0);
        for probe in &kernel.probes {
            for item in &probe.items {
                let end = inputs.len() + probe.input_stride();
                inputs.extend(&item.inputs);
                inputs.resize(end, 0);
                result_size += probe.result_stride();
            }
        }
        let inputs = Buffer::from_slice(&self.queue, CL_MEM_READ_ONLY, &inputs)?;
        let results =
            Buffer::from_slice(&self.queue, CL_MEM_READ_WRITE, &vec![POISON; result_size])?;
        let parameters = kernel.probes[0].first_item().parameters.iter();
        let extra_args = parameters.map(|parameter| self.create_argument(t, parameter));
        let extra_args = extra_args.collect::<Result<Vec<_>, _>>()?;
        let mut args: Vec<&dyn Arg> = vec![&inputs, &results];
        args.extend(extra_args.iter().map(|arg| &**arg));
        let is_fused = !kernel.probes[0].first_item().has_own_kernel;
        let kernel = program.create_kernel(&kernel.format_name())?;
        // The probes that share a kernel do not depend on the local size.
        let falls_back = is_fused
            && groups::fit_local_size(t, &kernel, &[self.local_size])? != [self.local_size];
        let local_size = if falls_back { 1 } else { self.local_size };
        t.launch_on(
            &self.queue,
            &kernel,
            Range::new([self.global_size]).local([local_size]),
            &args,
        )?;
        Ok(results.read()?)
    }

    fn create_argument(&self, t: &Test, parameter: &Parameter) -> Result<Box<dyn Arg>, TestError> {
        let Parameter { bytes, is_buffer, .. } = parameter;
        if *is_buffer {
            return Ok(Box::new(Buffer::from_slice(&self.queue, CL_MEM_READ_ONLY, bytes)?));
        }
        let max_size = t.device().get_info(CL_DEVICE_MAX_PARAMETER_SIZE).read_value::<usize>()?;
        if 2 * bytes.len() + 16 > max_size {
            return Err(TestError::unsupported("room for a large argument"));
        }
        Ok(Box::new(ByValue(bytes.clone())))
    }
}

struct ByValue(Vec<u8>);

impl Arg for ByValue {
    fn set(&self, kernel: &Kernel, index: u32) -> clvet_cl::Result<()> {
        let (size, value) = (self.0.len(), self.0.as_ptr().cast());
        // SAFETY: `value` points to `size` bytes.
        unsafe { clvet_cl::call!(clSetKernelArg(kernel.raw(), index, size, value)) }
    }
}
