//! CPU references: pure functions that call neither OpenCL nor the host's libm.

pub mod collective;
pub mod common;
pub mod convert;
pub mod elements;
pub mod float;
pub mod float_atomic;
pub mod fourier;
pub mod geometric;
pub mod graph;
pub mod image;
pub mod integer;
pub mod interleaving;
pub mod layout;
pub mod lockstep;
pub mod math;
pub mod memory;
pub mod mrg31k3p;
pub mod printf;
pub mod relational;
pub mod serial;
pub mod sha256;
pub mod simd;
