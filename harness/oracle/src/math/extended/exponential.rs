//! Exponentials, logarithms, powers and the hyperbolic functions.

use super::*;
use crate::math::approximate::{is_odd, split_near_one};
use crate::math::basic::pow2_lanes;
use crate::math::constants::{LN_2, LN_10, LOG2_E, LOG10_E};
use crate::math::series::{inverse_factorials, inverse_integers};

/// Above this, `e^-x` is negligible compared with `e^x`.
const EXP_DOMINANCE_THRESHOLD: f64 = 60.0;

/// `e^x` as `2^exponent * (1 + fraction)`.
#[inline(never)]
fn split_exp(x: &DoubleDoubleBlock) -> (SimdBlock, DoubleDoubleBlock) {
    const SERIES: Series<15> = Series::new(inverse_factorials(1, 1, 1.0));
    let exponent = map_lanes!(|x| (x.0 * LOG2_E.0).round_ties_even());
    let remainder = map_lanes!(|x, exponent| x - LN_2 * exponent);
    (exponent, map_lanes!(|remainder| remainder * SERIES.evaluate(remainder)))
}

/// `2^exponent * (1 + fraction)`. The result is unknown close to the limits of the range of `f64`.
#[inline(always)]
fn join_exp(exponent: f64, fraction: DoubleDouble) -> DoubleDouble {
    let (DoubleDouble(high, low), factor) = (fraction + 1.0, pow2_lanes(exponent));
    let out_of_range = select_pair(
        exponent > 1025.0,
        f64::INFINITY,
        select_pair(exponent < -1090.0, 0.0, UNKNOWN_PAIR),
    );
    select_pair(
        (exponent > -950.0) & (exponent < 1023.0),
        DoubleDouble(high * factor, low * factor),
        out_of_range,
    )
}

#[inline(never)]
pub(super) fn exp_pairs(x: &DoubleDoubleBlock) -> DoubleDoubleBlock {
    let (exponent, fraction) = split_exp(x);
    map_lanes!(|exponent, fraction| join_exp(exponent, fraction))
}

#[inline(never)]
pub(super) fn expm1_pairs(x: &DoubleDoubleBlock) -> DoubleDoubleBlock {
    let (exponent, fraction) = split_exp(x);
    map_lanes!(|exponent, fraction| {
        let exp_term = join_exp(exponent, fraction);
        select_pair(
            exponent == 0.0,
            fraction,
            select_pair(exponent > 200.0, exp_term, exp_term - 1.0),
        )
    })
}

/// `e^(x * factor)`, for a `factor` of about 1. Clamped arguments still overflow or underflow.
fn exp_of_product(x: &SimdBlock, factor: DoubleDouble) -> DoubleDoubleBlock {
    exp_pairs(&map_lanes!(|x| factor * x.clamp(-5000.0, 5000.0)))
}

pub fn exp(x: &SimdBlock) -> DoubleDoubleBlock {
    exp_of_product(x, DoubleDouble::ONE)
}

pub fn exp2(x: &SimdBlock) -> DoubleDoubleBlock {
    exp_of_product(x, LN_2)
}

pub fn exp10(x: &SimdBlock) -> DoubleDoubleBlock {
    exp_of_product(x, LN_10)
}

pub fn expm1(x: &SimdBlock) -> DoubleDoubleBlock {
    expm1_pairs(&map_lanes!(|x| DoubleDouble::from(x.clamp(-100.0, 5000.0))))
}

/// Accurate to 2^-74, which `pow` requires. The result is unknown for `x <= -1`.
#[inline(never)]
fn log1p_pairs(x: &DoubleDoubleBlock) -> DoubleDoubleBlock {
    const SERIES: Series<15> = Series::new(inverse_integers(1, 2, 1.0));
    let exponent = map_lanes!(|x| split_near_one((x + 1.0).0).0);
    let ratio = map_lanes!(|x, exponent| {
        let (DoubleDouble(high, low), factor) = (x + 1.0, pow2_lanes(-exponent));
        let excess =
            select_pair(exponent == 0.0, x, DoubleDouble(high * factor, low * factor) - 1.0);
        select_pair(
            (high >= MIN_MAGNITUDE) & (exponent < 1023.0),
            excess / (excess + 2.0),
            UNKNOWN_PAIR,
        )
    });
    let series = map_lanes!(|ratio| SERIES.evaluate(ratio * ratio));
    map_lanes!(|exponent, ratio, series| LN_2 * exponent
        + DoubleDouble(2.0 * ratio.0, 2.0 * ratio.1) * series)
}

#[inline(never)]
pub(super) fn log_abs(x: &SimdBlock) -> DoubleDoubleBlock {
    log1p_pairs(&map_lanes!(|x| DoubleDouble::sum(x.abs(), -1.0)))
}

fn scaled_log(x: &SimdBlock, factor: DoubleDouble) -> DoubleDoubleBlock {
    let log = log_abs(x);
    map_lanes!(|x, log| select_pair(x < 0.0, NAN, log * factor))
}

pub fn log(x: &SimdBlock) -> DoubleDoubleBlock {
    scaled_log(x, DoubleDouble::ONE)
}

pub fn log2(x: &SimdBlock) -> DoubleDoubleBlock {
    scaled_log(x, LOG2_E)
}

pub fn log10(x: &SimdBlock) -> DoubleDoubleBlock {
    scaled_log(x, LOG10_E)
}

pub fn log1p(x: &SimdBlock) -> DoubleDoubleBlock {
    let log = log1p_pairs(&map_lanes!(|x| DoubleDouble::from(x)));
    map_lanes!(|x, log| select_pair(x < -1.0, NAN, log))
}

pub fn sinh(x: &SimdBlock) -> DoubleDoubleBlock {
    let magnitude = map_lanes!(|x| x.abs().min(5000.0));
    let exp_term = expm1_pairs(&map_lanes!(|magnitude| select_pair(
        magnitude > EXP_DOMINANCE_THRESHOLD,
        -LN_2 + magnitude,
        magnitude
    )));
    map_lanes!(|x, exp_term| {
        select_pair(
            x.abs() > EXP_DOMINANCE_THRESHOLD,
            exp_term,
            (exp_term + exp_term / (exp_term + 1.0)) * 0.5,
        )
        .mul_sign(x)
    })
}

pub fn cosh(x: &SimdBlock) -> DoubleDoubleBlock {
    let half = exp_pairs(&map_lanes!(|x| -LN_2 + x.abs().min(5000.0)));
    map_lanes!(|x, half| select_pair(
        x.abs() > EXP_DOMINANCE_THRESHOLD,
        half,
        half + DoubleDouble::from(0.25) / half
    ))
}

pub fn tanh(x: &SimdBlock) -> DoubleDoubleBlock {
    let exp_term = expm1_pairs(&map_lanes!(|x| DoubleDouble::from(
        2.0 * x.abs().min(EXP_DOMINANCE_THRESHOLD)
    )));
    map_lanes!(|x, exp_term| (exp_term / (exp_term + 2.0)).mul_sign(x))
}

/// Above this, the inverse hyperbolic functions are `log(1 + 2 x)`.
const ASYMPTOTE_THRESHOLD: f64 = pow2(64);

pub fn asinh(x: &SimdBlock) -> DoubleDoubleBlock {
    let log = log1p_pairs(&map_lanes!(|x| {
        let (magnitude, square) = (x.abs(), DoubleDouble::product(x, x));
        select_pair(
            magnitude > ASYMPTOTE_THRESHOLD,
            2.0 * magnitude,
            square / ((square + 1.0).sqrt() + 1.0) + magnitude,
        )
    }));
    map_lanes!(|x, log| log.mul_sign(x))
}

pub fn acosh(x: &SimdBlock) -> DoubleDoubleBlock {
    let log = log1p_pairs(&map_lanes!(|x| {
        let excess = DoubleDouble::sum(x, -1.0);
        select_pair(x > ASYMPTOTE_THRESHOLD, 2.0 * x, excess + (excess * (excess + 2.0)).sqrt())
    }));
    map_lanes!(|x, log| select_pair(x < 1.0, NAN, log))
}

pub fn atanh(x: &SimdBlock) -> DoubleDoubleBlock {
    let log = log1p_pairs(&map_lanes!(
        |x| DoubleDouble::from(2.0 * x.abs()) / DoubleDouble::sum(1.0, -x.abs())
    ));
    map_lanes!(|x, log| select_pair(x.abs() > 1.0, NAN, (log * 0.5).mul_sign(x)))
}

/// `|x|^y`
fn pow_abs(x: &SimdBlock, y: &SimdBlock) -> DoubleDoubleBlock {
    let log = log_abs(x);
    exp_pairs(&map_lanes!(|log, y| log * y.clamp(-pow2(100), pow2(100))))
}

pub fn pow(x: &SimdBlock, y: &SimdBlock) -> DoubleDoubleBlock {
    let magnitude = pow_abs(x, y);
    map_lanes!(|x, y, magnitude| {
        select_pair(
            (x < 0.0) & (y.floor() != y),
            NAN,
            magnitude.mul_sign(select(is_odd(y), x, 1.0)),
        )
    })
}

pub fn powr(x: &SimdBlock, y: &SimdBlock) -> DoubleDoubleBlock {
    let magnitude = pow_abs(x, y);
    map_lanes!(|x, magnitude| select_pair(x < 0.0, NAN, magnitude))
}

pub fn rootn(x: &SimdBlock, n: &SimdBlock) -> DoubleDoubleBlock {
    let log = log_abs(x);
    let magnitude = exp_pairs(&map_lanes!(|log, n| log / n));
    map_lanes!(|x, n, magnitude| select_pair((x < 0.0) & !is_odd(n), NAN, magnitude.mul_sign(x)))
}

pub fn cbrt(x: &SimdBlock) -> DoubleDoubleBlock {
    rootn(x, &[3.0; SIMD_BLOCK_LEN])
}
