//! The fast path's approximations for `half` and `float`: in `f64` and without branches, so that
//! loops over them are vectorised.
//!
//! Arguments are finite, nonzero `float` values. The relative error is below
//! [`MAX_RELATIVE_ERROR`]. A result far outside the range of `float` is only some very large or
//! very small value.

use super::constants::{LN_SQRT_TWO_PI, STIRLING, split_two_over_pi};
use super::series::{evaluate_polynomial, inverse_factorials, inverse_integers};
use crate::float::pow2;
use std::f64::consts::*;

pub const MAX_RELATIVE_ERROR: f64 = pow2(-36);
/// Adding this to a small integer leaves it in the low bits.
pub(super) const SHIFTER: f64 = 1.5 * pow2(52);

/// Both values are already computed, so this compiles to a blend, not a branch.
#[inline(always)]
pub(super) fn select<T>(condition: bool, if_true: T, if_false: T) -> T {
    if condition { if_true } else { if_false }
}

/// Negated if `sign` is negative.
#[inline(always)]
fn mul_sign(value: f64, sign: f64) -> f64 {
    f64::from_bits(value.to_bits() ^ (sign.to_bits() & 1 << 63))
}

#[inline(always)]
pub(super) fn is_odd(x: f64) -> bool {
    (0.5 * x - (0.5 * x).floor()) == 0.5
}

/// `2^x` as `base * (1 + fraction)`, where `base` is a power of two.
#[inline(always)]
fn split_exp2(x: f64) -> (f64, f64) {
    let x = select(x > 300.0, 300.0, select(x < -300.0, -300.0, x));
    let shifted = x + (SHIFTER + 1023.0);
    let r = (x - (shifted - (SHIFTER + 1023.0))) * LN_2;
    (
        f64::from_bits(shifted.to_bits() << 52),
        r * evaluate_polynomial(r, const { inverse_factorials::<10>(1, 1, 1.0) }),
    )
}

#[inline(always)]
pub fn exp2(x: f64) -> f64 {
    let (base, fraction) = split_exp2(x);
    base.mul_add(fraction, base)
}

#[inline(always)]
pub fn exp(x: f64) -> f64 {
    exp2(x * LOG2_E)
}

#[inline(always)]
pub fn exp10(x: f64) -> f64 {
    exp2(x * LOG2_10)
}

#[inline(always)]
pub fn expm1(x: f64) -> f64 {
    let (base, fraction) = split_exp2(x * LOG2_E);
    base.mul_add(fraction, base - 1.0)
}

/// Splits a positive normal `x` into an exponent and a significand in `[√½, √2)`.
#[inline(always)]
pub(super) fn split_near_one(x: f64) -> (f64, f64) {
    let (bits, one) = (x.to_bits(), 1f64.to_bits());
    let field = bits.wrapping_add(one - FRAC_1_SQRT_2.to_bits()) >> 52;
    let exponent = f64::from_bits(field | pow2(52).to_bits()) - (pow2(52) + 1023.0);
    (exponent, f64::from_bits(bits.wrapping_sub(field << 52).wrapping_add(one)))
}

/// Accurate to 2^-48, which `pow` requires, for any `f64` that is not subnormal.
#[inline(always)]
pub fn log(x: f64) -> f64 {
    let (exponent, significand) = split_near_one(x);
    let s = (significand - 1.0) / (significand + 1.0);
    let value = exponent.mul_add(
        LN_2,
        2.0 * s * evaluate_polynomial(s * s, const { inverse_integers::<9>(1, 2, 1.0) }),
    );
    select(x > 0.0, select(x < f64::INFINITY, value, x), select(x == 0.0, -f64::INFINITY, f64::NAN))
}

#[inline(always)]
pub fn log2(x: f64) -> f64 {
    log(x) * LOG2_E
}

#[inline(always)]
pub fn log10(x: f64) -> f64 {
    log(x) * LOG10_E
}

#[inline(always)]
pub fn log1p(x: f64) -> f64 {
    let sum = 1.0 + x;
    log(sum) + select(x.abs() < 0.5, (x - (sum - 1.0)) * (2.0 - sum), 0.0)
}

#[inline(always)]
pub fn sinh(x: f64) -> f64 {
    let exp_term = expm1(x.abs());
    mul_sign(0.5 * (exp_term + exp_term / (exp_term + 1.0)), x)
}

#[inline(always)]
pub fn cosh(x: f64) -> f64 {
    let exp_term = exp(x);
    0.5 * (exp_term + 1.0 / exp_term)
}

#[inline(always)]
pub fn tanh(x: f64) -> f64 {
    let exp_term = expm1(2.0 * x.abs());
    mul_sign(exp_term / (exp_term + 2.0), x)
}

#[inline(always)]
pub fn asinh(x: f64) -> f64 {
    mul_sign(log1p(x.abs() + x * x / (1.0 + (1.0 + x * x).sqrt())), x)
}

#[inline(always)]
pub fn acosh(x: f64) -> f64 {
    select(x < 1.0, f64::NAN, log1p(x - 1.0 + ((x - 1.0) * (x + 1.0)).sqrt()))
}

#[inline(always)]
pub fn atanh(x: f64) -> f64 {
    mul_sign(0.5 * log1p(2.0 * x.abs() / (1.0 - x.abs())), x)
}

#[inline(always)]
pub fn powr(x: f64, y: f64) -> f64 {
    exp(y * log(x))
}

#[inline(always)]
pub fn pow(x: f64, y: f64) -> f64 {
    mul_sign(powr(select(y.floor() == y, x.abs(), x), y), select(is_odd(y), x, 1.0))
}

#[inline(always)]
pub fn rootn(x: f64, n: f64) -> f64 {
    mul_sign(powr(select(is_odd(n), x.abs(), x), 1.0 / n), x)
}

#[inline(always)]
pub fn cbrt(x: f64) -> f64 {
    rootn(x, 3.0)
}

/// An angle in quarter turns: an integer, and a remainder of at most about a half.
#[derive(Clone, Copy)]
struct ReducedAngle(f64, f64);

#[inline(always)]
fn reduce_radians(x: f64) -> ReducedAngle {
    /// 2/π in three terms, without its first `n` bits. Those add only full turns to a `float` with
    /// an exponent of `25 + n` or more.
    const fn get_factor(n: i32) -> [f64; 3] {
        let [high, middle, low] = split_two_over_pi(n);
        [high * pow2(-n), middle * pow2(-n), low * pow2(-n)]
    }
    let [mut high, mut middle, mut low] = const { get_factor(0) };
    let truncated_factors =
        const { [get_factor(21), get_factor(42), get_factor(63), get_factor(84)] };
    for (threshold, terms) in
        [pow2(46), pow2(67), pow2(88), pow2(109)].into_iter().zip(truncated_factors)
    {
        let is_large = x.abs() >= threshold;
        high = select(is_large, terms[0], high);
        middle = select(is_large, terms[1], middle);
        low = select(is_large, terms[2], low);
    }
    let integer = (x * high).round_ties_even();
    ReducedAngle(integer, x.mul_add(low, x.mul_add(middle, x.mul_add(high, -integer))))
}

#[inline(always)]
fn reduce_half_turns(x: f64) -> ReducedAngle {
    let quarters = 2.0 * select(x.abs() < pow2(30), x, 0.0);
    ReducedAngle(quarters.round_ties_even(), quarters - quarters.round_ties_even())
}

#[inline(always)]
fn sin_cos(ReducedAngle(integer, remainder): ReducedAngle) -> (f64, f64) {
    let (r, count) = (remainder * FRAC_PI_2, (integer + SHIFTER).to_bits());
    let sin = r * evaluate_polynomial(r * r, const { inverse_factorials::<7>(1, 2, -1.0) });
    let cos = evaluate_polynomial(r * r, const { inverse_factorials::<7>(0, 2, -1.0) });
    let (swaps, sign) = (count & 1 == 1, |count: u64| f64::from_bits(count << 62));
    let (sin, cos) = (select(swaps, cos, sin), select(swaps, sin, cos));
    (mul_sign(sin, sign(count)), mul_sign(cos, sign(count.wrapping_add(1))))
}

#[inline(always)]
pub fn sin(x: f64) -> f64 {
    sin_cos(reduce_radians(x)).0
}

#[inline(always)]
pub fn cos(x: f64) -> f64 {
    sin_cos(reduce_radians(x)).1
}

#[inline(always)]
pub fn tan(x: f64) -> f64 {
    let (sin, cos) = sin_cos(reduce_radians(x));
    sin / cos
}

/// Adding +0 makes a zero positive.
#[inline(always)]
pub fn sinpi(x: f64) -> f64 {
    mul_sign(sin_cos(reduce_half_turns(x.abs())).0 + 0.0, x)
}

#[inline(always)]
pub fn cospi(x: f64) -> f64 {
    sin_cos(reduce_half_turns(x)).1 + 0.0
}

#[inline(always)]
pub fn tanpi(x: f64) -> f64 {
    sinpi(x) / cospi(x)
}

/// Either argument may be zero, or any `f64` of moderate magnitude.
#[inline(always)]
pub fn atan2(y: f64, x: f64) -> f64 {
    let is_swapped = y.abs() > x.abs();
    let (small, large) = (select(is_swapped, x, y).abs(), select(is_swapped, y, x).abs());
    let is_above_pi_8 = small > (SQRT_2 - 1.0) * large;
    let t =
        select(is_above_pi_8, small - large, small) / select(is_above_pi_8, small + large, large);
    let series = evaluate_polynomial(t * t, const { inverse_integers::<14>(1, 2, -1.0) });
    let angle = t.mul_add(series, select(is_above_pi_8, FRAC_PI_4, 0.0));
    let angle = select(is_swapped, FRAC_PI_2 - angle, angle);
    mul_sign(select(x < 0.0, PI - angle, angle), y)
}

#[inline(always)]
pub fn atan(x: f64) -> f64 {
    atan2(x, 1.0)
}

#[inline(always)]
pub fn asin(x: f64) -> f64 {
    atan2(x, x.mul_add(-x, 1.0).sqrt())
}

#[inline(always)]
pub fn acos(x: f64) -> f64 {
    atan2(x.mul_add(-x, 1.0).sqrt(), x)
}

#[inline(always)]
pub fn asinpi(x: f64) -> f64 {
    asin(x) * FRAC_1_PI
}

#[inline(always)]
pub fn acospi(x: f64) -> f64 {
    acos(x) * FRAC_1_PI
}

#[inline(always)]
pub fn atanpi(x: f64) -> f64 {
    atan(x) * FRAC_1_PI
}

#[inline(always)]
pub fn atan2pi(y: f64, x: f64) -> f64 {
    atan2(y, x) * FRAC_1_PI
}

/// The coefficients of `erf(x) / x` in `x²`, up to a constant factor.
pub(super) const fn erf_coefficients<const N: usize>() -> [f64; N] {
    let (mut terms, mut index) = (inverse_factorials::<N>(0, 1, -1.0), 0);
    while index < N {
        terms[index] /= (2 * index + 1) as f64;
        index += 1;
    }
    terms
}

/// `erf` for `|x| <= 0.5`.
#[inline(always)]
fn small_erf(x: f64) -> f64 {
    FRAC_2_SQRT_PI * x * evaluate_polynomial(x * x, const { erf_coefficients::<9>() })
}

/// `erfc` for `x >= 0.5`, by the rule of [`super::elementary::erfc`] with a step of 0.5.
#[inline(always)]
fn large_erfc(x: f64) -> f64 {
    /// `e^(-1/4)`
    const DECAY: f64 = 0.7788007830714049;
    let x = x.min(12.0);
    let (mut numerator, mut denominator, mut weight, mut ratio) = (0.5f64, x * x, 1.0, DECAY);
    for n in 1..11 {
        (weight, ratio) = (weight * ratio, ratio * DECAY * DECAY);
        let divisor = x * x + f64::from(n) * f64::from(n) / 4.0;
        (numerator, denominator) =
            (numerator.mul_add(divisor, weight * denominator), denominator * divisor);
    }
    FRAC_1_PI * x * exp(-x * x) * numerator / denominator
        - select(x < TAU, 2.0 / expm1(2.0 * TAU * x), 0.0)
}

#[inline(always)]
pub fn erf(x: f64) -> f64 {
    select(x.abs() < 0.5, small_erf(x), mul_sign(1.0 - large_erfc(x.abs()), x))
}

#[inline(always)]
pub fn erfc(x: f64) -> f64 {
    let tail = large_erfc(x.abs());
    select(x.abs() < 0.5, 1.0 - small_erf(x), select(x < 0.0, 2.0 - tail, tail))
}

/// `log(|gamma(x)|)`, with an absolute error below 2^-42 while gamma is in the range of `float`.
#[inline(always)]
fn log_gamma(x: f64) -> f64 {
    let (z, mut product) = (x.abs(), 1.0);
    for n in 1..9 {
        product *= z + f64::from(n);
    }
    let (w, product) = (select(z < 8.0, z + 8.0, z), select(z < 8.0, product, 1.0));
    let series = evaluate_polynomial(1.0 / (w * w), STIRLING) / w;
    let stirling = (w + 0.5) * log(w) - w + LN_SQRT_TWO_PI.0 + series;
    let divisor = select(x < 0.0, sinpi(x).abs() * FRAC_1_PI / product, product * z);
    mul_sign(stirling, x) - log(divisor)
}

/// Returns zero close to its zeros, which defers the result to the exact check.
#[inline(always)]
pub fn lgamma(x: f64) -> f64 {
    let value = log_gamma(x);
    select(value.abs() < pow2(-6), 0.0, value)
}

#[inline(always)]
pub fn gamma_sign(x: f64) -> f64 {
    select(x > 0.0, 1.0, select(x.floor() == x, 0.0, select(is_odd(x.floor()), -1.0, 1.0)))
}

#[inline(always)]
pub fn tgamma(x: f64) -> f64 {
    select(gamma_sign(x) == 0.0, f64::NAN, gamma_sign(x) * exp(log_gamma(x)))
}
