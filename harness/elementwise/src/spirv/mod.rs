//! Element-wise instructions of SPIR-V and OpenCL.std.

mod instruction_test;
mod kernels;
mod math_rules;
#[cfg(test)]
mod tests;

pub use instruction_test::InstructionTest;
