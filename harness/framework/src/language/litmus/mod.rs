//! The engine for litmus tests of the memory model. Thousands of instances of a test run at once,
//! and no work-item waits for another.

mod dialect;
mod runner;
mod source;

pub use dialect::{Dialect, Instruction, Placement, Threads};
pub use runner::run_litmus_tests;
