//! The fast path's branch-free forms of the functions that need no series. Arguments are finite,
//! nonzero, and normal as `f64`.

use super::Args;
use super::approximate::{SHIFTER, select};
use super::simd_block::UNKNOWN;
use crate::float::{DoubleDouble, FloatFormat, pow2, ulp};

/// The `ulp` at `value`, or at the largest finite value if `value` is beyond that.
#[inline(always)]
pub fn clamped_ulp(format: FloatFormat, value: f64) -> f64 {
    let (own_ulp, max_ulp) = (ulp(format, value), ulp(format, format.max_finite()));
    select(own_ulp < max_ulp, own_ulp, max_ulp)
}

/// Rounds `value` to the nearest `half` or `float`.
#[inline(always)]
pub fn round_to_format(format: FloatFormat, value: f64) -> f64 {
    let shifter = clamped_ulp(format, value) * pow2(52);
    let magnitude = value.abs() + shifter - shifter;
    select(magnitude > format.max_finite(), f64::INFINITY, magnitude).copysign(value)
}

#[inline(always)]
pub fn fract(format: FloatFormat, [x, ..]: Args) -> f64 {
    (x - x.floor()).min(1.0 - format.epsilon() / 2.0)
}

#[inline(always)]
pub fn nextafter(format: FloatFormat, [x, y, _]: Args) -> f64 {
    let (up, down) =
        (clamped_ulp(format, x), clamped_ulp(format, f64::from_bits(x.to_bits().wrapping_sub(1))));
    select(x == y, y, (x.abs() + select((x < y) == (x > 0.0), up, -down)).copysign(x))
}

/// `x * y + z` on `half` or `float`, with the product rounded.
#[inline(always)]
pub fn unfused_multiply_add(format: FloatFormat, [x, y, z]: Args) -> f64 {
    round_to_format(format, x * y) + z
}

/// Rounded to odd, so that a second rounding to `float` is correct.
#[inline(always)]
pub fn fma(_: FloatFormat, [x, y, z]: Args) -> f64 {
    let DoubleDouble(sum, error) = DoubleDouble::sum(x * y, z);
    let toward_zero = sum.to_bits().wrapping_sub(u64::from(error * sum < 0.0));
    f64::from_bits(toward_zero | u64::from(error != 0.0))
}

#[inline(always)]
pub fn logb(x: f64) -> f64 {
    f64::from_bits(x.abs().to_bits() >> 52 | pow2(52).to_bits()) - (pow2(52) + 1023.0)
}

/// The first result of `frexp`.
#[inline(always)]
pub fn frexp_mantissa(x: f64) -> f64 {
    f64::from_bits(x.to_bits() & !(0x7ff << 52) | 0.5f64.to_bits())
}

/// `2^k`, for an integer `k` that is the exponent of a normal `f64`.
#[inline(always)]
pub fn pow2_lanes(k: f64) -> f64 {
    f64::from_bits((k + (SHIFTER + 1023.0)).to_bits() << 52)
}

/// Rounded at most once. For `|k| > 1022`, only a definite overflow or underflow is decided.
#[inline(always)]
pub fn ldexp(x: f64, k: f64) -> f64 {
    let exponent = logb(x) + k;
    let out_of_range =
        select(exponent > 1024.0, x * f64::INFINITY, select(exponent < -1076.0, x * 0.0, UNKNOWN));
    select(k.abs() <= 1022.0, x * pow2_lanes(k), out_of_range)
}

#[inline(always)]
pub fn maxmag(x: f64, y: f64) -> f64 {
    select(x.abs() == y.abs(), x.max(y), select(x.abs() > y.abs(), x, y))
}

#[inline(always)]
pub fn minmag(x: f64, y: f64) -> f64 {
    select(x.abs() == y.abs(), x.min(y), select(x.abs() < y.abs(), x, y))
}

/// Only one integer quotient leaves a remainder in `[0, |y|)`, and that remainder is exact. If the
/// rounded quotient is another, the exact check decides.
#[inline(always)]
pub fn fmod(x: f64, y: f64) -> f64 {
    let residual = (x / y).abs().trunc().mul_add(-y.abs(), x.abs());
    select((residual >= 0.0) & (residual < y.abs()), residual.copysign(x), UNKNOWN)
}

/// As for [`fmod`]. Ties are left to the exact check.
#[inline(always)]
pub fn remainder(x: f64, y: f64) -> f64 {
    let residual = (x / y).round_ties_even().mul_add(-y, x);
    select(2.0 * residual.abs() < y.abs(), select(residual == 0.0, 0.0 * x, residual), UNKNOWN)
}

/// The second result of `remquo`, if it has only the seven required bits.
#[inline(always)]
pub fn remquo_quotient(x: f64, y: f64) -> f64 {
    let count = (x / y).round_ties_even();
    select(remainder(x, y) == UNKNOWN, UNKNOWN, count - 128.0 * (count / 128.0).trunc())
}
