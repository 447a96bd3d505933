//! Atomic functions and fences.

mod c11;
mod fences;
mod legacy;

pub use c11::run_float_overloads;
