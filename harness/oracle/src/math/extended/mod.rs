//! The fast path's approximations for `double`: in double-double arithmetic, a SIMD block at a
//! time, without branches, and with no table but the bits of 2/π.
//!
//! Arguments are finite with a magnitude of at least [`MIN_MAGNITUDE`]. The relative error is below
//! [`MAX_RELATIVE_ERROR`]. An infinity or a NaN is a result only if its low part is zero, so an
//! intermediate overflow, like [`UNKNOWN_PAIR`], defers to the exact check.

mod exponential;
mod special;
mod trigonometric;

pub use exponential::*;
pub use special::*;
pub use trigonometric::*;

use super::approximate::select;
use super::simd_block::{DoubleDoubleBlock, SIMD_BLOCK_LEN, SimdBlock};
use crate::float::{DoubleDouble, binade, invert_pow2, pow2};
use crate::simd::map_lanes;

pub const MAX_RELATIVE_ERROR: f64 = pow2(-61);
/// The low part of a much smaller value would underflow.
pub const MIN_MAGNITUDE: f64 = pow2(-960);

const UNKNOWN_PAIR: DoubleDouble = DoubleDouble(f64::NAN, f64::NAN);
const NAN: DoubleDouble = DoubleDouble(f64::NAN, 0.0);

/// Like [`select`], in a form that stays in vector registers.
#[inline(always)]
fn select_pair(
    condition: bool,
    if_true: impl Into<DoubleDouble>,
    if_false: impl Into<DoubleDouble>,
) -> DoubleDouble {
    let (if_true, if_false) = (if_true.into(), if_false.into());
    DoubleDouble(select(condition, if_true.0, if_false.0), select(condition, if_true.1, if_false.1))
}

/// The first `H` of `terms` as double-doubles. Each term is the reciprocal of a small integer.
const fn widen_terms<const H: usize, const N: usize>(terms: [f64; N]) -> [DoubleDouble; H] {
    let (mut head, mut index) = ([DoubleDouble::ONE; H], 0);
    while index < H {
        let (term, divisor) =
            (terms[index], (1.0 / terms[index] + 0.5f64.copysign(terms[index])) as i32);
        // Both products with the divisor are exact.
        let upper = f64::from_bits(term.to_bits() >> 26 << 26);
        let residual = 1.0 - upper * divisor as f64 - (term - upper) * divisor as f64;
        head[index] = DoubleDouble(term, residual * term);
        index += 1;
    }
    head
}

/// A power series whose first four terms are double-doubles. Each term exceeds the sum of all later
/// ones.
#[derive(Clone, Copy)]
struct Series<const N: usize>([DoubleDouble; 4], [f64; N]);

impl<const N: usize> Series<N> {
    const fn new(terms: [f64; N]) -> Self {
        Self(widen_terms(terms), terms)
    }

    #[inline(always)]
    fn evaluate(self, x: DoubleDouble) -> DoubleDouble {
        let (Self([a, b, c, d], terms), mut index) = (self, N - 1);
        let mut tail = terms[index];
        while index > 4 {
            index -= 1;
            tail = tail.mul_add(x.0, terms[index]);
        }
        let sum = horner_step(
            a,
            x,
            horner_step(
                b,
                x,
                horner_step(c, x, DoubleDouble::ordered_sum(d.0, x.0.mul_add(tail, d.1))),
            ),
        );
        DoubleDouble::ordered_sum(sum.0, sum.1)
    }
}

/// `term + x * tail`, where `term` is the larger summand. The result is not normalised.
#[inline(always)]
fn horner_step(term: DoubleDouble, x: DoubleDouble, tail: DoubleDouble) -> DoubleDouble {
    let DoubleDouble(product, error) = DoubleDouble::product(x.0, tail.0);
    let DoubleDouble(high, low) = DoubleDouble::ordered_sum(term.0, product);
    DoubleDouble(high, low + x.0.mul_add(tail.1, x.1.mul_add(tail.0, error + term.1)))
}

pub fn rsqrt(x: &SimdBlock) -> DoubleDoubleBlock {
    map_lanes!(|x| select_pair(x < 0.0, NAN, DoubleDouble::ONE / DoubleDouble::from(x).sqrt()))
}

pub fn hypot(x: &SimdBlock, y: &SimdBlock) -> DoubleDoubleBlock {
    map_lanes!(|x, y| {
        let unit = binade(x.abs().max(y.abs()).min(pow2(1000)));
        let (x, y) = (x * invert_pow2(unit), y * invert_pow2(unit));
        let DoubleDouble(high, low) =
            (DoubleDouble::product(x, x) + DoubleDouble::product(y, y)).sqrt();
        select_pair((high * unit).is_finite(), DoubleDouble(high * unit, low * unit), UNKNOWN_PAIR)
    })
}

/// Correctly rounded.
pub fn fma(x: &SimdBlock, y: &SimdBlock, z: &SimdBlock) -> DoubleDoubleBlock {
    map_lanes!(|x, y, z| DoubleDouble::from(x.mul_add(y, z)))
}

/// Correctly rounded twice.
pub fn unfused_multiply_add(x: &SimdBlock, y: &SimdBlock, z: &SimdBlock) -> DoubleDoubleBlock {
    map_lanes!(|x, y, z| DoubleDouble::from(x * y + z))
}
