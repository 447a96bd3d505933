//! What a running case holds: the device, its inputs, and ways to build and launch.

use crate::batch::Progress;
use crate::requirement::{self, Requirement};
use crate::spec::Rule;
use crate::{Accuracy, Case, Depth, Failure, Random, Settings, Target, TestError, TestResult};
use bytemuck::Pod;
use clvet_cl::sys::*;
use clvet_cl::{Arg, Buffer, Context, Device, Event, Kernel, Program, Queue, Range, heartbeat};
use rand::Rng;
use std::cell::{Cell, RefCell};
use std::collections::HashMap;

type Programs = HashMap<(String, String), clvet_cl::Result<Program>>;

pub struct Test<'a> {
    pub(crate) case: &'a Case,
    pub(crate) target: &'a Target,
    pub(crate) settings: Settings,
    pub(crate) progress: Progress<'a>,
    pub(crate) random: RefCell<Random>,
    pub(crate) check_count: Cell<u64>,
    pub(crate) accuracy: Cell<Option<Accuracy>>,
    pub(crate) programs: RefCell<Programs>,
    /// That of the innermost [`Test::check_rule`].
    pub(crate) active_rule: RefCell<Option<Rule>>,
    /// The first advisory failure of the subcase that it went on after.
    pub(crate) advisory_failure: RefCell<Option<Failure>>,
}

impl<'a> Test<'a> {
    pub fn device(&self) -> &'a Device {
        self.queue().device()
    }

    /// The context that the worker's cases share.
    pub fn context(&self) -> &'a Context {
        self.queue().context()
    }

    /// The in-order queue that the worker's cases share.
    pub fn queue(&self) -> &'a Queue {
        self.target.queue()
    }

    /// A queue in a new context, for a case that makes a command fail. A context can take seconds
    /// to create.
    pub fn create_isolated_queue(
        &self,
        properties: cl_command_queue_properties,
    ) -> Result<Queue, TestError> {
        Ok(Queue::new(&Context::new(self.device())?, properties)?)
    }

    pub fn depth(&self) -> Depth {
        self.settings.depth
    }

    pub fn is_supported(&self, requirement: Requirement) -> Result<bool, TestError> {
        Ok(self.target.meets(&requirement)?)
    }

    /// Skips unless `requirement` is met. Prefer to declare requirements.
    pub fn require(&self, requirement: Requirement) -> TestResult {
        if self.target.meets(&requirement)? {
            Ok(())
        } else {
            Err(TestError::unsupported(requirement.name()))
        }
    }

    /// A generator of its own, split from the subcase's stream. In a batch, the stream is the
    /// case's: use [`Test::create_rng`] for a subcase, so that it gets the same inputs alone.
    pub fn split_rng(&self) -> Random {
        Random::new(self.random.borrow_mut().next_u64(), "")
    }

    /// The stream that `label` has in this case, independent of earlier samples.
    pub fn create_rng(&self, label: &str) -> Random {
        Random::new(self.settings.seed, &clvet_core::format_full_name(&self.case.name, label))
    }

    /// Values with every bit random, from the subcase's stream.
    pub fn generate_random<T: Pod>(&self, len: usize) -> Vec<T> {
        self.random.borrow_mut().generate_vec(len)
    }

    /// A buffer that kernels may only read, holding a copy of `data`.
    pub fn create_input_buffer<T: Pod>(&self, data: &[T]) -> Result<Buffer<T>, TestError> {
        Ok(Buffer::from_slice(self.queue(), CL_MEM_READ_ONLY, data)?)
    }

    /// Builds `source`, once for all subcases of the case. Give a case that changes its program
    /// one of its own, from [`Program::create_with_source`].
    pub fn build_program(&self, source: &str, options: &str) -> Result<Program, TestError> {
        const MAX_CACHED_PROGRAM_COUNT: usize = 32;
        self.require(requirement::compiler())?;
        let (mut programs, key) = (self.programs.borrow_mut(), (source.into(), options.into()));
        if programs.contains_key(&key) {
            heartbeat::add_code(source.len());
        } else if programs.len() == MAX_CACHED_PROGRAM_COUNT {
            programs.clear();
        }
        let build = || Program::from_source(self.context(), source, options);
        Ok(programs.entry(key).or_insert_with(build).clone()?)
    }

    /// A kernel of `source`, built with no options.
    pub fn build_kernel(&self, source: &str, name: &str) -> Result<Kernel, TestError> {
        Ok(self.build_program(source, "")?.create_kernel(name)?)
    }

    /// Sets the arguments, runs the kernel on the shared queue and waits for it.
    pub fn launch(
        &self,
        kernel: &Kernel,
        range: Range,
        args: &[&dyn Arg],
    ) -> Result<Event, TestError> {
        self.launch_on(self.queue(), kernel, range, args)
    }

    /// Like [`Test::launch`]. Skips where the device or the kernel cannot have the local size.
    pub fn launch_on(
        &self,
        queue: &Queue,
        kernel: &Kernel,
        range: Range,
        args: &[&dyn Arg],
    ) -> Result<Event, TestError> {
        kernel.set_args(args)?;
        if let Some(local @ [x, y, z]) = range.local {
            let limits =
                queue.device().get_info(CL_DEVICE_MAX_WORK_ITEM_SIZES).read_list::<usize>()?;
            let fits = local.iter().zip(&limits).all(|(size, limit)| size <= limit);
            if !fits || x * y * z > kernel.get_max_group_size()? {
                return Err(TestError::unsupported(format!(
                    "a kernel with work-groups of {x}x{y}x{z}"
                )));
            }
        }
        let event = queue.enqueue_kernel(kernel, range, &[])?;
        event.wait()?;
        Ok(event)
    }

    /// Like [`Test::launch`], for a kernel that a faulty driver may never finish. It has one more
    /// parameter, a `uint`, and changes nothing while that is 1. A first launch of that kind lets
    /// the driver compile, so that the second has a short timeout.
    pub fn launch_with_warm_up(
        &self,
        kernel: &Kernel,
        range: Range,
        args: &[&dyn Arg],
    ) -> TestResult {
        self.launch(kernel, range, &[args, &[&1u32]].concat())?;
        self.mark_warmed_up();
        self.launch(kernel, range, &[args, &[&0u32]].concat()).map(drop)
    }

    /// Declares that the kernels have run once with the local size they will have, so that the next
    /// launch compiles nothing and has a short timeout.
    pub fn mark_warmed_up(&self) {
        heartbeat::reset_work();
    }

    /// Gives the subcase's waits the whole timeout, for a small launch with long loops.
    pub fn extend_timeout(&self) {
        heartbeat::add_work(u64::MAX);
    }

    /// Stores the worst error with the subcase's result.
    pub fn record_accuracy(&self, accuracy: Accuracy) {
        self.accuracy.set(Some(accuracy));
    }
}
