//! The types of commands that cases on events enqueue, and a host model of their effects.

use super::requirements::native_kernels;
use crate::prelude::*;
use clvet_oracle::graph::mix;

/// The pattern of a fill, and the `salt` argument of the kernel `mix_in`.
pub(super) const SALT: u32 = 0x1234_5678;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    Write,
    Read,
    Copy,
    WriteRect,
    ReadRect,
    CopyRect,
    Fill,
    Map,
    Unmap,
    Migrate,
    Kernel,
    /// A launch with a global size of zero.
    EmptyKernel,
    Task,
    Native,
    Marker,
    Barrier,
}

const COMMAND_TYPES: [(Command, cl_command_type); 16] = [
    (Command::Write, CL_COMMAND_WRITE_BUFFER),
    (Command::Read, CL_COMMAND_READ_BUFFER),
    (Command::Copy, CL_COMMAND_COPY_BUFFER),
    (Command::WriteRect, CL_COMMAND_WRITE_BUFFER_RECT),
    (Command::ReadRect, CL_COMMAND_READ_BUFFER_RECT),
    (Command::CopyRect, CL_COMMAND_COPY_BUFFER_RECT),
    (Command::Fill, CL_COMMAND_FILL_BUFFER),
    (Command::Map, CL_COMMAND_MAP_BUFFER),
    (Command::Unmap, CL_COMMAND_UNMAP_MEM_OBJECT),
    (Command::Migrate, CL_COMMAND_MIGRATE_MEM_OBJECTS),
    (Command::Kernel, CL_COMMAND_NDRANGE_KERNEL),
    (Command::EmptyKernel, CL_COMMAND_NDRANGE_KERNEL),
    (Command::Task, CL_COMMAND_TASK),
    (Command::Native, CL_COMMAND_NATIVE_KERNEL),
    (Command::Marker, CL_COMMAND_MARKER),
    (Command::Barrier, CL_COMMAND_BARRIER),
];

/// The contents of the memory that a [`Command`] accesses.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Contents {
    pub dst_buffer: Vec<u32>,
    pub src_buffer: Vec<u32>,
    pub host: Vec<u32>,
}

impl Command {
    /// The `CL_EVENT_COMMAND_TYPE` of the command's event.
    pub fn get_command_type(self) -> cl_command_type {
        let row = COMMAND_TYPES.iter().find(|(command, _)| *command == self);
        row.expect("COMMAND_TYPES lists every command").1
    }

    fn list_requirements(self) -> Vec<Requirement> {
        match self {
            Self::Kernel | Self::Task => vec![requirement::compiler()],
            Self::EmptyKernel => vec![requirement::compiler(), requirement::version(2, 1)],
            Self::Native => vec![native_kernels()],
            _ => vec![],
        }
    }

    /// Changes `contents` as the command changes the memory.
    pub(super) fn apply_to(self, contents: &mut Contents) {
        let Contents { dst_buffer, src_buffer, host } = contents;
        match self {
            Self::Write | Self::WriteRect => dst_buffer.clone_from(host),
            Self::Read | Self::ReadRect => host.clone_from(src_buffer),
            Self::Copy | Self::CopyRect | Self::Native => dst_buffer.clone_from(src_buffer),
            Self::Fill => dst_buffer.fill(SALT),
            Self::Kernel => {
                for (dst, &src) in dst_buffer.iter_mut().zip(&*src_buffer) {
                    *dst = mix(*dst, src, SALT);
                }
            }
            Self::Task => dst_buffer[0] = mix(dst_buffer[0], src_buffer[0], SALT),
            _ => {}
        }
    }
}

/// Every command, with its requirements.
pub fn list_commands() -> ParamSet<Command> {
    variants(COMMAND_TYPES.map(|(command, _)| command))
        .with_requirements(|command| command.list_requirements())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_command_changes_only_its_destination() {
        let initial = Contents { dst_buffer: vec![1, 2], src_buffer: vec![3, 4], host: vec![5, 6] };
        for (command, _) in COMMAND_TYPES {
            let (dst_buffer, host) = match command {
                Command::Write | Command::WriteRect => ([5, 6], [5, 6]),
                Command::Read | Command::ReadRect => ([1, 2], [3, 4]),
                Command::Copy | Command::CopyRect | Command::Native => ([3, 4], [5, 6]),
                Command::Fill => ([SALT; 2], [5, 6]),
                Command::Kernel => ([34 ^ SALT, 66 ^ SALT], [5, 6]),
                Command::Task => ([34 ^ SALT, 2], [5, 6]),
                _ => ([1, 2], [5, 6]),
            };
            let expected =
                Contents { dst_buffer: dst_buffer.into(), host: host.into(), ..initial.clone() };
            let mut actual = initial.clone();
            command.apply_to(&mut actual);
            assert_eq!(actual, expected, "{command:?}");
        }
    }

    #[test]
    fn only_launches_have_requirements() {
        let commands = list_commands().0;
        let restricted = commands.iter().filter(|param| !param.requirements.is_empty());
        let labels: Vec<_> = restricted.map(|param| &*param.label).collect();
        assert_eq!(labels, ["kernel", "empty_kernel", "task", "native"]);
    }
}
