//! A command buffer of random commands, with a host model of their effect on memory.

mod generate;
mod model;
mod resource;

pub use resource::create_small_image;

use crate::extension::{CommandBuffer, requirements};
use crate::memory::{HostBytes, SvmGranularity};
use crate::prelude::*;
use clvet_cl::ext::clCommandBarrierWithWaitListKHR;
use model::Effect;
use resource::{RESOURCE_SIZE, Resource, ResourceKind};

rules! {
    /// Each command of a command buffer has a `sync_point` that no other command of it has.
    COMMAND_BUFFER_SYNC_POINT_UNIQUE: api("clCommandBarrierWithWaitListKHR", V1_2);
    /// Recording commands and finalising their command buffer executes none of them.
    COMMAND_BUFFER_DEFERS: api("_command_buffers", V1_2);
}

const RESOURCES_PER_KIND: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Fill,
    Copy,
    CopyRect,
    Kernel,
    FillImage,
    CopyImage,
    BufferToImage,
    ImageToBuffer,
    SvmFill,
    SvmCopy,
    SvmKernel,
}

impl Command {
    pub const ON_BUFFERS: &[Self] = &[Self::Fill, Self::Copy, Self::CopyRect, Self::Kernel];
    pub const ON_IMAGES: &[Self] =
        &[Self::FillImage, Self::CopyImage, Self::BufferToImage, Self::ImageToBuffer];
    pub const ON_SVM: &[Self] = &[Self::SvmFill, Self::SvmCopy, Self::SvmKernel];

    pub fn get_requirements(self) -> Vec<Requirement> {
        match self {
            Self::Fill | Self::Copy | Self::CopyRect => Vec::new(),
            Self::Kernel => vec![requirement::compiler()],
            Self::SvmKernel => vec![requirement::compiler(), SvmGranularity::Coarse.requirement()],
            Self::SvmFill | Self::SvmCopy => {
                vec![requirements::command_buffers(4), SvmGranularity::Coarse.requirement()]
            }
            _ => vec![requirement::images()],
        }
    }
}

/// How a command is ordered after the earlier commands that access its memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// The queue is an in-order queue.
    Queue,
    SyncPoints,
    /// A barrier without a wait list.
    Barriers,
    /// A barrier that waits for the sync points.
    ListingBarriers,
}

impl Order {
    /// For a command with these `dependencies`: the wait list of the barrier that precedes it, if
    /// one does, and its own wait list.
    fn get_wait_lists(
        self,
        dependencies: &[cl_sync_point_khr],
    ) -> (Option<&[cl_sync_point_khr]>, &[cl_sync_point_khr]) {
        match self {
            Self::SyncPoints => (None, dependencies),
            Self::Barriers if !dependencies.is_empty() => (Some(&[]), &[]),
            Self::ListingBarriers if !dependencies.is_empty() => (Some(dependencies), &[]),
            _ => (None, &[]),
        }
    }
}

struct RecordedCommand {
    command: Command,
    effect: Effect,
    sync_point: cl_sync_point_khr,
}

pub struct ShadowCommandBuffer<'b, 't> {
    /// The first field, so that it is released before `resources`.
    command_buffer: Option<CommandBuffer>,
    t: &'b Test<'t>,
    /// Defines the kernel `scramble`.
    kernel_source: &'b str,
    order: Order,
    random: Random,
    kernels: Vec<Kernel>,
    resources: Vec<Resource>,
    /// The expected bytes of each of `resources`.
    expected_contents: Vec<Vec<u8>>,
    recorded: Vec<RecordedCommand>,
    /// The array arguments of the commands, which the driver must copy when it records them.
    arguments: Vec<HostBytes>,
}

impl<'b, 't> ShadowCommandBuffer<'b, 't> {
    pub fn new(
        t: &'b Test<'t>,
        kernel_source: &'b str,
        command_buffer: CommandBuffer,
        order: Order,
    ) -> Self {
        Self {
            command_buffer: Some(command_buffer),
            t,
            kernel_source,
            order,
            random: t.split_rng(),
            kernels: Vec::new(),
            resources: Vec::new(),
            expected_contents: Vec::new(),
            recorded: Vec::new(),
            arguments: Vec::new(),
        }
    }

    pub fn command_buffer(&self) -> &CommandBuffer {
        self.command_buffer.as_ref().expect("the command buffer is not released")
    }

    /// Releases the command buffer, and keeps the resources.
    pub fn release(&mut self) -> TestResult {
        Ok(self.command_buffer.take().expect("the command buffer is not released").release()?)
    }

    /// The index of a random resource of this `kind`, other than `excluded_index`.
    fn choose_resource(
        &mut self,
        kind: ResourceKind,
        excluded_index: Option<usize>,
    ) -> Result<usize, TestError> {
        if self.resources.iter().all(|resource| resource.kind() != kind) {
            for _ in 0..RESOURCES_PER_KIND {
                let resource = Resource::new(self.t.queue(), kind)?;
                let bytes = self.random.generate_vec(RESOURCE_SIZE);
                resource.write(&bytes)?;
                self.resources.push(resource);
                self.expected_contents.push(bytes);
            }
        }
        let candidates: Vec<_> = (0..self.resources.len())
            .filter(|&index| self.resources[index].kind() == kind && Some(index) != excluded_index)
            .collect();
        Ok(*candidates.choose(&mut self.random).expect("there are several of each kind"))
    }

    /// A copy of `values` that is overwritten once the command is recorded.
    fn allocate_argument<T: bytemuck::Pod>(&mut self, values: &[T]) -> *const T {
        self.arguments.push(HostBytes::new(bytemuck::cast_slice(values), 0));
        self.arguments[self.arguments.len() - 1].get_pointer(0).cast_const().cast()
    }

    /// Records `command` on random ranges of random resources.
    pub fn record(&mut self, command: Command) -> TestResult {
        let first_argument_index = self.arguments.len();
        let (effect, mut call) = self.generate_command(command)?;
        let dependencies: Vec<_> = (self.recorded.iter())
            .filter(|earlier| earlier.effect.conflicts_with(&effect))
            .map(|earlier| earlier.sync_point)
            .collect();
        let (barrier_wait_list, wait_list) = self.order.get_wait_lists(&dependencies);
        // SAFETY: the resources are live, the ranges are in bounds, and `self` owns the arguments.
        let sync_point = unsafe {
            if let Some(barrier_wait_list) = barrier_wait_list {
                let mut barrier = clCommandBarrierWithWaitListKHR::default();
                self.command_buffer().record(&mut barrier, barrier_wait_list)?;
            }
            self.command_buffer().record(&mut *call, wait_list)?
        };
        self.arguments[first_argument_index..].iter().for_each(HostBytes::overwrite);
        let is_unique = self.recorded.iter().all(|earlier| earlier.sync_point != sync_point);
        self.recorded.push(RecordedCommand { command, effect, sync_point });
        let result = self.t.expect(is_unique, || {
            let name = call.entry().name();
            format!("sync_point is {sync_point}, as for an earlier command (of {name})")
        });
        result.map_err(|error| error.with_rule(COMMAND_BUFFER_SYNC_POINT_UNIQUE))
    }

    /// Finalises the command buffer, and expects that no command has run.
    pub fn finalize(&self) -> TestResult {
        self.command_buffer().finalize()?;
        self.command_buffer().queue().finish()?;
        self.verify().map_err(|error| {
            error.with_context("before clEnqueueCommandBufferKHR").with_rule(COMMAND_BUFFER_DEFERS)
        })
    }

    fn randomize_contents(&mut self) -> TestResult {
        for (resource, bytes) in self.resources.iter().zip(&mut self.expected_contents) {
            self.random.fill_bytes(bytes);
            resource.write(bytes)?;
        }
        Ok(self.t.queue().finish()?)
    }

    /// Runs the commands once on the host model.
    pub fn simulate_run(&mut self) {
        self.recorded
            .iter()
            .for_each(|recorded| recorded.effect.apply(&mut self.expected_contents));
    }

    /// Expects every byte of every resource to match the host model.
    pub fn verify(&self) -> TestResult {
        for (index, resource) in self.resources.iter().enumerate() {
            let label = format!("resource {index} ({:?}) of the command buffer", resource.kind());
            self.t
                .expect_eq(&label, &resource.read()?, &self.expected_contents[index])
                .map_err(|error| error.append_lines(&self.format_commands()))?;
        }
        Ok(())
    }

    fn format_commands(&self) -> String {
        let format_line = |recorded: &RecordedCommand| {
            format!("\n  {:?} {:?}", recorded.command, recorded.effect)
        };
        format!("recorded commands:{}", self.recorded.iter().map(format_line).collect::<String>())
    }

    /// Runs the command buffer on new random contents, and verifies the result.
    pub fn run_and_verify(&mut self) -> TestResult {
        self.randomize_contents()?;
        self.command_buffer().run()?;
        self.simulate_run();
        self.verify()
    }
}

#[cfg(test)]
mod tests {
    use super::Order;

    #[test]
    fn each_order_uses_only_its_own_mechanism() {
        let (dependencies, empty) = (&[3, 5][..], &[][..]);
        assert_eq!(Order::Queue.get_wait_lists(dependencies), (None, empty));
        assert_eq!(Order::SyncPoints.get_wait_lists(dependencies), (None, dependencies));
        assert_eq!(Order::Barriers.get_wait_lists(dependencies), (Some(empty), empty));
        assert_eq!(
            Order::ListingBarriers.get_wait_lists(dependencies),
            (Some(dependencies), empty)
        );
        assert_eq!(Order::Barriers.get_wait_lists(empty), (None, empty));
    }
}
