//! Vectorised loops over the errors that the fast path measures for a block of results.

use crate::verify_result::UNMEASURED;
use clvet_oracle::math::SIMD_BLOCK_LEN;
use clvet_oracle::simd::dispatch_simd;

/// The maximum of `errors`. They are not NaN, so their bits are ordered like signed integers.
pub fn find_max_error(errors: &[f32]) -> f32 {
    let bits = errors.iter().map(|error| error.to_bits() as i32);
    f32::from_bits(dispatch_simd(
        #[inline(always)]
        || bits.fold(UNMEASURED.to_bits() as i32, i32::max),
    ) as u32)
}

/// The index of the first of `errors` that equals `error`.
pub fn find_error_index(errors: &[f32], error: f32) -> usize {
    let to_index = |(index, &other)| if other == error { index } else { u32::MAX };
    dispatch_simd(
        #[inline(always)]
        || (0..SIMD_BLOCK_LEN as u32).zip(errors).map(to_index).fold(u32::MAX, u32::min),
    ) as usize
}

/// Replaces each of `errors` with `select(error, other)`.
pub fn combine_errors(
    errors: &mut [f32; SIMD_BLOCK_LEN],
    others: &[f32; SIMD_BLOCK_LEN],
    select: impl Fn(f32, f32) -> f32,
) {
    dispatch_simd(
        #[inline(always)]
        || errors.iter_mut().zip(others).for_each(|(error, other)| *error = select(*error, *other)),
    );
}
