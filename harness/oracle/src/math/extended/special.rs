//! The error and gamma functions.

use super::*;
use crate::math::approximate::{erf_coefficients, gamma_sign};
use crate::math::constants::{INV_PI, LN_SQRT_TWO_PI, PI, STIRLING, THIRD, TWO_OVER_SQRT_PI};
use crate::math::elementary::{ERFC_NODES, ERFC_STEP};
use crate::math::series::evaluate_polynomial;

/// `erf` for `|x| <= 0.5`.
fn small_erf(x: &SimdBlock) -> DoubleDoubleBlock {
    const SERIES: Series<14> = Series::new(erf_coefficients());
    map_lanes!(|x| TWO_OVER_SQRT_PI * x * SERIES.evaluate(DoubleDouble::product(x, x)))
}

/// `erfc` for `x` in [0.5, 30], by the rule of [`crate::math::elementary::erfc`].
fn large_erfc(x: &SimdBlock) -> DoubleDoubleBlock {
    let (square, (large, small)) =
        (map_lanes!(|x| DoubleDouble::product(x, x)), ERFC_NODES[..18].split_at(7));
    let mut tail = [0.0; SIMD_BLOCK_LEN];
    for &(node, weight) in small.iter().rev() {
        tail = map_lanes!(|tail, square| tail + weight.0 / (square.0 + node));
    }
    let mut sum = map_lanes!(|tail, square| DoubleDouble::from(0.5) / square + tail);
    for &(node, weight) in large {
        sum = map_lanes!(|sum, square| sum + weight / (square + node));
    }
    let decay = exp_pairs(&map_lanes!(|square| -square));
    let pole = expm1_pairs(&map_lanes!(|x| PI / ERFC_STEP * (2.0 * x)));
    map_lanes!(|x, sum, decay, pole| {
        let quadrature = decay * (sum * (INV_PI * (2.0 * ERFC_STEP)) * x);
        select_pair(x < PI.0 / ERFC_STEP, quadrature - DoubleDouble::from(2.0) / pole, quadrature)
    })
}

/// Above this, `erfc` is negligible compared with 1.
const ERF_SATURATION_THRESHOLD: f64 = 9.0;

pub fn erf(x: &SimdBlock) -> DoubleDoubleBlock {
    let (small, tail) =
        (small_erf(x), large_erfc(&map_lanes!(|x| x.abs().clamp(0.5, ERF_SATURATION_THRESHOLD))));
    map_lanes!(|x, small, tail| select_pair(
        x.abs() < 0.5,
        small,
        (DoubleDouble::ONE - tail).mul_sign(x)
    ))
}

pub fn erfc(x: &SimdBlock) -> DoubleDoubleBlock {
    let (small, tail) = (
        small_erf(x),
        large_erfc(&map_lanes!(|x| x.clamp(-ERF_SATURATION_THRESHOLD, 30.0).abs().max(0.5))),
    );
    map_lanes!(|x, small, tail| {
        select_pair(
            x.abs() < 0.5,
            DoubleDouble::ONE - small,
            select_pair(x < 0.0, -tail + 2.0, tail),
        )
    })
}

/// `log(|gamma(x)|)` away from the poles, with an absolute error below 2^-64 while gamma is in the
/// range of doubles.
fn log_gamma(x: &SimdBlock) -> DoubleDoubleBlock {
    /// Stirling's series is accurate enough from this argument on.
    const SHIFT: f64 = 12.0;
    let mut product = [DoubleDouble::ONE; SIMD_BLOCK_LEN];
    for n in (1..=SHIFT as u8).map(f64::from) {
        product = map_lanes!(|product, x| product * DoubleDouble::sum(x.abs(), n));
    }
    let shifted = map_lanes!(|x| DoubleDouble::sum(x.abs(), select(x.abs() < SHIFT, SHIFT, 0.0)));
    let (log, sine) = (log_pairs(&shifted), sinpi(x));
    let stirling = map_lanes!(|shifted, log| {
        let ([_, higher_terms @ ..], inverse) = (STIRLING, 1.0 / shifted.0);
        let tail =
            inverse * inverse * inverse * evaluate_polynomial(inverse * inverse, higher_terms);
        (shifted + 0.5) * log - shifted + LN_SQRT_TWO_PI + THIRD * 0.25 / shifted + tail
    });
    let divisor = log_pairs(&map_lanes!(|x, product, sine| {
        let product = select_pair(x.abs() < SHIFT, product, 1.0);
        select_pair(x < 0.0, sine.mul_sign(sine.0) * INV_PI / product, product * x)
    }));
    map_lanes!(|x, stirling, divisor| stirling.mul_sign(x) - divisor)
}

/// For positive numbers, with a small absolute error.
fn log_pairs(x: &DoubleDoubleBlock) -> DoubleDoubleBlock {
    let log = log_abs(&map_lanes!(|x| x.0));
    map_lanes!(|x, log| log + x.1 / x.0)
}

/// The result is unknown close to the zeros.
pub fn lgamma(x: &SimdBlock) -> DoubleDoubleBlock {
    let log = log_gamma(x);
    map_lanes!(|x, log| {
        select_pair(
            gamma_sign(x) == 0.0,
            f64::INFINITY,
            select_pair(log.0.abs() < 0.125, UNKNOWN_PAIR, log),
        )
    })
}

pub fn tgamma(x: &SimdBlock) -> DoubleDoubleBlock {
    let magnitude = exp_pairs(&log_gamma(&map_lanes!(|x| x.min(1000.0))));
    map_lanes!(|x, magnitude| select_pair(
        gamma_sign(x) == 0.0,
        NAN,
        magnitude.mul_sign(gamma_sign(x))
    ))
}
