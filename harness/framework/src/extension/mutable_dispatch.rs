//! Mutable launches of the kernel `mark`, with a host model of the grids that they write.

use crate::extension::{CommandBuffer, requirements};
use crate::prelude::*;
use clvet_cl::as_ptr_or_null;

rules! {
    /// With mutable dispatch, recording a launch stores a handle of the command in
    /// `mutable_handle`.
    MUTABLE_DISPATCH_HANDLE: api("clCommandNDRangeKernelKHR", V1_2);
}

/// The number of elements in a grid of the kernel `mark`.
pub const GRID_LEN: usize = 16 * 16 * 4;

pub type DispatchConfig = cl_mutable_dispatch_config_khr;
pub type DispatchArg = cl_mutable_dispatch_arg_khr;

/// Applies a launch of `mark` with the argument `value` to `grid`. `range` has a local size.
pub fn simulate_mark(grid: &mut [[u32; 4]], range: Range, value: u32) {
    let offset = range.offset.unwrap_or_default();
    let local = range.local.expect("`range` has a local size");
    let pack = |[x, y, z]: [usize; 3]| (x | y << 8 | z << 16) as u32;
    for (index, element) in grid.iter_mut().enumerate() {
        let id = [index % 16, index / 16 % 16, index / 256];
        if (0..3).all(|axis| (offset[axis]..offset[axis] + range.global[axis]).contains(&id[axis]))
        {
            *element = [value, pack(offset), pack(range.global), pack(local)];
        }
    }
}

/// A field that an update can change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Field {
    Offset,
    GlobalSize,
    LocalSize,
    Arguments,
    ExecInfo,
}

impl Field {
    /// The fields that affect the output of `mark`.
    pub const OF_MARK: [Self; 4] =
        [Self::Offset, Self::GlobalSize, Self::LocalSize, Self::Arguments];

    pub fn to_flag(self) -> cl_mutable_dispatch_fields_khr {
        match self {
            Self::Offset => CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR,
            Self::GlobalSize => CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR,
            Self::LocalSize => CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR,
            Self::Arguments => CL_MUTABLE_DISPATCH_ARGUMENTS_KHR,
            Self::ExecInfo => CL_MUTABLE_DISPATCH_EXEC_INFO_KHR,
        }
    }

    pub fn requirement(self) -> Requirement {
        let name = format!("the mutable field {self:?}");
        requirements::capability(name, CL_DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR, self.to_flag())
    }
}

/// Creates an update of `command` that changes nothing.
pub fn create_empty_config(command: cl_mutable_command_khr) -> DispatchConfig {
    // SAFETY: every member is a number or a pointer.
    DispatchConfig { command, ..unsafe { std::mem::zeroed() } }
}

/// Creates an update of `command` that sets `args`.
pub fn create_args_config(command: cl_mutable_command_khr, args: &[DispatchArg]) -> DispatchConfig {
    let (num_args, arg_list) = (args.len() as cl_uint, as_ptr_or_null(args));
    DispatchConfig { num_args, arg_list, ..create_empty_config(command) }
}

pub fn create_arg<T>(arg_index: cl_uint, value: &T) -> DispatchArg {
    DispatchArg { arg_index, arg_size: size_of::<T>(), arg_value: std::ptr::from_ref(value).cast() }
}

/// The expected state of one recorded launch of `mark`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Launch {
    pub handle: cl_mutable_command_khr,
    pub range: Range,
    grid_index: usize,
    value: u32,
}

impl Launch {
    /// Gives `field` a different value.
    fn mutate(&mut self, field: Field, random: &mut Random) {
        let mut choose_other = |old: [usize; 3], choices: &[[usize; 3]]| {
            let others: Vec<_> = choices.iter().copied().filter(|&choice| choice != old).collect();
            *others.choose(random).expect("there are several choices")
        };
        let range = &mut self.range;
        match field {
            Field::Offset => {
                let choices = [[0, 0, 0], [4, 1, 0], [2, 7, 0]];
                range.offset = range.offset.map(|old| choose_other(old, &choices));
            }
            Field::GlobalSize => {
                range.global = choose_other(range.global, &[[12, 8, 1], [2, 2, 1], [6, 4, 1]]);
            }
            Field::LocalSize => {
                range.local = range.local.map(|old| choose_other(old, &[[2, 1, 1], [1, 2, 1]]));
            }
            _ => (self.grid_index, self.value) = (1 - self.grid_index, self.value + 100),
        }
    }

    /// Creates an update of only `fields`. It points into `self` and `args`.
    fn create_config(&self, fields: &[Field], args: &[DispatchArg]) -> DispatchConfig {
        let select = |field, sizes: &[[usize; 3]]| match fields.contains(&field) {
            true => sizes.as_ptr().cast(),
            false => std::ptr::null(),
        };
        let args = if fields.contains(&Field::Arguments) { args } else { &[] };
        DispatchConfig {
            work_dim: if fields == [Field::Arguments] { 0 } else { self.range.dimensions },
            global_work_offset: select(Field::Offset, self.range.offset.as_slice()),
            global_work_size: select(Field::GlobalSize, std::slice::from_ref(&self.range.global)),
            local_work_size: select(Field::LocalSize, self.range.local.as_slice()),
            ..create_args_config(self.handle, args)
        }
    }
}

/// Launches of `mark` in a command buffer, and two grids for them to write.
pub struct DispatchFixture {
    pub command_buffer: CommandBuffer,
    pub kernel: Kernel,
    grids: [Output<[u32; 4]>; 2],
    pub launches: Vec<Launch>,
}

impl DispatchFixture {
    /// Records `launch_count` launches with `properties` in a command buffer with `flags`, and does
    /// not finalise it. `source` defines `mark`.
    pub fn record(
        t: &Test,
        source: &str,
        flags: cl_command_buffer_flags_khr,
        launch_count: u32,
        properties: &[cl_properties],
    ) -> Result<Self, TestError> {
        let command_buffer = CommandBuffer::new(t.context(), flags)?;
        let kernel = t.build_kernel(source, "mark")?;
        let grids = [t.create_output_buffer(GRID_LEN)?, t.create_output_buffer(GRID_LEN)?];
        let mut launches = Vec::new();
        for value in 0..launch_count {
            let range = Range::new([4, 4]).local([2, 1]).offset([1, 2 + value as usize]);
            kernel.set_args(&[&grids[0], &value])?;
            let handle = command_buffer.record_launch(&kernel, range, Some(properties))?;
            t.expect(!handle.is_null(), || {
                "clCommandNDRangeKernelKHR left mutable_handle NULL".into()
            })
            .map_err(|error| error.with_rule(MUTABLE_DISPATCH_HANDLE))?;
            launches.push(Launch { handle, range, grid_index: 0, value });
        }
        Ok(Self { command_buffer, kernel, grids, launches })
    }

    /// [Records](Self::record) the launches in a mutable command buffer, and finalises it.
    pub fn new(
        t: &Test,
        source: &str,
        launch_count: u32,
        properties: &[cl_properties],
    ) -> Result<Self, TestError> {
        let fixture =
            Self::record(t, source, CL_COMMAND_BUFFER_MUTABLE_KHR, launch_count, properties)?;
        fixture.command_buffer.finalize()?;
        Ok(fixture)
    }

    /// Gives `fields` of the launches with these `indices` different values, in one call.
    pub fn update_launches(
        &mut self,
        indices: &[usize],
        fields: &[Field],
        random: &mut Random,
    ) -> TestResult {
        let mut arg_values = Vec::new();
        for &index in indices {
            let launch = &mut self.launches[index];
            fields.iter().for_each(|&field| launch.mutate(field, random));
            arg_values.push((self.grids[launch.grid_index].buffer().raw(), launch.value));
        }
        let arg_lists: Vec<_> = (arg_values.iter())
            .map(|(grid, value)| [create_arg(1, value), create_arg(0, grid)])
            .collect();
        let mut configs: Vec<_> = (indices.iter().zip(&arg_lists))
            .map(|(&index, args)| self.launches[index].create_config(fields, args))
            .collect();
        // SAFETY: everything that `configs` points to outlives the call.
        Ok(unsafe { self.command_buffer.update(&mut configs) }?)
    }

    /// Expects the grids to hold only the output of `launches`, and poisons them again.
    pub fn verify_grids(&self, t: &Test, launches: &[Launch]) -> TestResult {
        for (index, grid) in self.grids.iter().enumerate() {
            let poisoned = vec![Output::poison(); GRID_LEN];
            let mut expected = poisoned.clone();
            for launch in launches.iter().filter(|launch| launch.grid_index == index) {
                simulate_mark(&mut expected, launch.range, launch.value);
            }
            t.expect_eq(&format!("grid {index} of kernel mark"), &grid.read()?, &expected)?;
            grid.buffer().write(0, &poisoned)?;
        }
        Ok(t.queue().finish()?)
    }

    pub fn run_and_verify(&self, t: &Test) -> TestResult {
        self.command_buffer.run()?;
        self.verify_grids(t, &self.launches)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_launch() -> Launch {
        let range = Range::new([4, 4]).local([2, 1]).offset([1, 2]);
        Launch { handle: std::ptr::null_mut(), range, grid_index: 0, value: 7 }
    }

    #[test]
    fn a_launch_marks_exactly_its_range() {
        let mut grid = vec![[0; 4]; GRID_LEN];
        simulate_mark(&mut grid, Range::new([2, 1, 1]).local([2]).offset([3, 1, 2]), 7);
        let marked: Vec<_> = (0..GRID_LEN).filter(|&index| grid[index] != [0; 4]).collect();
        assert_eq!(marked, [531, 532]);
        assert_eq!(grid[531], [7, 0x02_01_03, 0x01_01_02, 0x01_01_02]);
    }

    #[test]
    fn every_mutation_changes_the_launch_and_keeps_it_valid() {
        let (mut launch, mut random) = (create_launch(), Random::new(1, ""));
        for field in Field::OF_MARK.repeat(100) {
            let previous = launch;
            launch.mutate(field, &mut random);
            assert_ne!(launch, previous);
            let Range { global, local, offset, .. } = launch.range;
            for (axis, size) in global.into_iter().enumerate() {
                assert!(size.is_multiple_of(local.unwrap()[axis]));
                assert!(offset.unwrap()[axis] + size <= 16);
            }
        }
    }

    #[test]
    fn a_config_sets_only_the_given_fields() {
        let (launch, args) = (create_launch(), [create_arg(1, &7u32)]);
        let config = launch.create_config(&[Field::GlobalSize], &args);
        assert_eq!((config.work_dim, config.num_args), (2, 0));
        assert_eq!(config.global_work_size, launch.range.global.as_ptr());
        assert!(config.global_work_offset.is_null() && config.local_work_size.is_null());
        let config = launch.create_config(&[Field::Arguments], &args);
        assert_eq!((config.work_dim, config.num_args), (0, 1));
    }
}
