//! The engine for the vector load and store functions.
//!
//! Each work-item moves one block of values between a plain array and a window: memory in the
//! address space under test, with a margin around the block. The kernel calls a block a `run`.

mod access;
mod family;
mod runner;
#[cfg(test)]
mod tests;
mod vectors;

pub use access::Access;
pub use family::{Direction, Family, format_rounding_suffix};
pub use runner::{Batches, LoadStoreRunner};
pub use vectors::Reference;
