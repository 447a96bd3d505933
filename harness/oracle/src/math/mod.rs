//! The math functions: their references, their tolerances and their inputs.
//!
//! [`functions`] is the table. A result first takes the [`fast_path`], which is vectorised and
//! never rejects. The exact check, [`Rules::verify`], compares each result that is still undecided
//! with the function's [`Reference`].

mod accuracy;
mod approximate;
mod basic;
mod constants;
mod elementary;
mod exact_check;
mod extended;
mod extended_float;
pub mod fast_path;
mod function;
mod macro_constants;
mod reference;
mod relaxed;
pub mod samples;
pub mod segments;
mod series;
mod simd_block;
mod table;
#[cfg(test)]
mod tests;

pub use accuracy::AccuracySpec;
pub use function::{Function, OperandType, ScalarArgs};
pub use macro_constants::list_math_macros;
pub use reference::Reference;
pub use simd_block::SIMD_BLOCK_LEN;
pub use table::list_functions;

/// The arguments of one call. An `f64` holds every `half`, `float` and `int` exactly.
pub type Args = [f64; 3];
