//! The reference for kernels with barriers: an interpreter of a subset of OpenCL C.
//!
//! It supports `int` and `uint`, arrays of and pointers to them, functions, every statement, and
//! macros without parameters. It rejects a kernel with a data race, a divergent barrier, an
//! uninitialised read, an access out of bounds or a signed overflow.

mod bytecode;
mod expression;
mod machine;
mod parser;
mod statement;
#[cfg(test)]
mod tests;
mod token;

pub use machine::{Argument, Grid};

use bytecode::{Module, Result};

pub struct Interpreter(Module);

impl Interpreter {
    pub fn parse(source: &str) -> Result<Self> {
        parser::Parser::new(token::tokenize(source)).parse_module().map(Self)
    }

    /// Runs the kernel `kernel_name`, which updates the global buffers in `arguments`.
    pub fn run_kernel(
        &self,
        kernel_name: &str,
        grid: Grid,
        arguments: &mut [Argument],
    ) -> Result<()> {
        let kernel = self.0.functions.get(kernel_name);
        let kernel = kernel.ok_or_else(|| format!("the kernel {kernel_name} is not defined"))?;
        machine::run_kernel(&self.0, kernel, grid, arguments)
    }
}
