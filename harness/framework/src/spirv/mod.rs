//! SPIR-V for cases: an assembler on top of rspirv, programs from its modules, and the kinds of test
//! that a [`SpirvCase`] consists of.
//!
//! `docs/areas/spirv.md` describes the assembly language.

mod assembler;
mod case;
pub mod collective;
pub mod instruction_rules;
pub mod module_test;
mod program;
pub mod requirements;
mod snippet;

pub use assembler::{Module, assemble, list_opencl_std_names};
pub use case::{SpirvCase, SpirvTest, format_label};
pub use instruction_rules::create_instruction_rule;
pub use module_test::ModuleTest;
pub use program::{Source, assemble_for, set_spec_constant};
pub use snippet::{ELEMENTS_PER_ITEM, Snippet, SnippetInputs, WorkGroup, WorkItem};
