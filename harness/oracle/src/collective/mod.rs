//! The reference for the collective functions of work-groups and sub-groups.
//!
//! A group is a work-group or a sub-group, and a lane is one of its work-items. Values are the bits
//! of a [`Scalar`](clvet_core::Scalar), one `u64` for each component.

mod function;
mod group;
mod inputs;
#[cfg(test)]
mod tests;

pub use function::{Function, Operator, Span};
pub use group::{CollectiveGroup, Expected, Lane};
pub use inputs::{PATTERN_COUNT, generate_inputs, make_normal};
