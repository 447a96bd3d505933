//! The inputs and the verifier of `nan`, which has no row in the table of math functions.

use crate::{Inputs, Verifier, inputs, verifier};
use clvet_framework::Depth;
use clvet_oracle::float::FloatFormat;
use rand::Rng;
use std::sync::Arc;

/// The values of `nancode`.
pub fn create_codes(format: FloatFormat, depth: Depth) -> Arc<dyn Inputs> {
    let code = format.scalar.unsigned();
    match code.bits() <= depth.select(16, 16, 32) {
        true => inputs::sweep(&[code]),
        // The shifts give zero, and codes that leave the quiet bit or the significand clear.
        false => inputs::from_sampler(1 << depth.select(16, 24, 28), |index, random| {
            [random.next_u64() >> (index % 61) << (index % 67 % 64), 0, 0, 0]
        }),
    }
}

/// Accepts any quiet NaN.
pub fn create_verifier(format: FloatFormat) -> Arc<dyn Verifier> {
    let quiet = format.nan();
    verifier::from_lane_check(move |_, [result, ..]| {
        if result & quiet == quiet { Ok(()) } else { Err("a quiet NaN".into()) }
    })
}
