//! The engine for atomic functions. Work-items contend for a few objects, and the values that
//! their calls return must be consistent with one serial order of the operations on each object.

mod call;
mod inputs;
mod runner;
mod source;
#[cfg(test)]
mod tests;
mod verify;

pub use call::{AtomicCall, Effect, LOCAL_SIZE, OBJECT_COUNT, ObjectKind, ObjectSpace, Sharing};
pub use runner::{LARGE_GROUP_COUNT, SMALL_GROUP_COUNT, run_atomic_calls};
