//! The fixed-length arrays on which the fast path operates.

use crate::float::{DoubleDouble, pow2};

/// The number of lanes that are processed at once. Their `f64` values fit the L1 cache.
pub const SIMD_BLOCK_LEN: usize = 256;

pub type SimdBlock = [f64; SIMD_BLOCK_LEN];
pub type DoubleDoubleBlock = [DoubleDouble; SIMD_BLOCK_LEN];

/// The sentinel for a lane that has no approximation, and is deferred to the exact check.
pub const UNKNOWN: f64 = pow2(1000);
