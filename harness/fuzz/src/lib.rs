//! Random OpenCL C kernels whose exact result the host knows, and a reducer for them.
//!
//! The generator avoids undefined behaviour and races by construction. The interpreter detects
//! them, which is what lets the reducer try any change and keep only those that stay valid.

mod ast;
mod generate;
mod interpret;
mod reduce;
mod render;
mod sampling;
mod scope;
#[cfg(test)]
mod tests;
mod walk;

use ast::Program;
use interpret::ValidationError;

/// A valid program, with the contents that its output buffer must have at the end.
#[derive(Clone)]
pub struct Sample {
    program: Program,
    expected: Vec<u32>,
    /// Some barrier in it is never reached.
    has_unreached_barrier: bool,
}

impl Sample {
    pub fn generate(seed: u64) -> Self {
        let mut random = clvet_core::Random::new(seed, "kernel");
        loop {
            match Self::from_program(generate::generate_program(&mut random)) {
                Ok(sample) => return sample,
                Err(ValidationError::StepLimit) => {}
                Err(invalid) => {
                    panic!("the generator produced an invalid kernel for seed {seed}: {invalid:?}")
                }
            }
        }
    }

    fn from_program(program: Program) -> Result<Self, ValidationError> {
        if !scope::is_well_formed(&program) {
            return Err(ValidationError::Malformed);
        }
        let (expected, has_unreached_barrier) = interpret::run_program(&program)?;
        Ok(Self { program, expected, has_unreached_barrier })
    }

    pub fn render_source(&self) -> String {
        render::render_source(&self.program)
    }

    /// A kernel test in piglit's format. `comment` goes into its header.
    pub fn render_test_file(&self, build_options: &str, comment: &str) -> String {
        render::render_test_file(&self.program, &self.expected, build_options, comment)
    }

    /// The local size, and the number of work-groups along dimension 0.
    pub fn get_work_groups(&self) -> ([usize; 3], usize) {
        (self.program.local_size, self.program.group_count)
    }

    /// The contents of the kernel's buffer `in`.
    pub fn inputs(&self) -> &[u32] {
        &self.program.inputs
    }

    /// The contents of the buffer `out`: a result for each work-item, and then the totals.
    pub fn expected(&self) -> &[u32] {
        &self.expected
    }

    /// Whether several work-groups may apply atomics of OpenCL C 1.x to the same cell.
    pub fn has_atomics_across_groups(&self) -> bool {
        self.program.group_count > 1 && walk::has_atomic_on_totals(&self.program)
    }

    /// The language features that the kernel uses. Reduced kernels of one bug tend to have the
    /// same.
    pub fn list_features(&self) -> Vec<&'static str> {
        let mut traits = walk::list_features(&self.program);
        if self.has_unreached_barrier {
            // Which other statements lead to such a barrier matters little.
            traits.retain(|word| *word == "loop");
            traits.insert(0, "unreached_barrier");
        }
        traits
    }
}
