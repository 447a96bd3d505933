//! The engine for the collective functions of work-groups and sub-groups.
//!
//! The kernel reports which work-items form each group, and every result is verified against the
//! inputs of its group.

mod call;
mod layout;
mod runner;
mod source;
#[cfg(test)]
mod tests;
mod verify;

pub use call::{CollectiveCall, ControlFlow, GroupKind, INT};
pub use layout::{LaneInfo, partition_work_group};
pub use runner::CollectiveRunner;
