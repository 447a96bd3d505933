//! The tolerances under `-cl-unsafe-math-optimizations`. Where a function may be derived from
//! others, its tolerance is the larger of its own and the error that the formula accumulates.
//!
//! Each public function is a [`Tolerance::PerCall`], named after the builtins that it applies to.

use super::Args;
use super::approximate;
use crate::float::Tolerance::{self, Ulps};
use crate::float::pow2;
use std::f64::consts::PI;

/// The largest ratio of an ulp to its value.
const EPSILON: f64 = pow2(-23);
/// The tolerance in ulps of an implementation that is not derived.
const DEFAULT_ULPS: f64 = 8192.0;
const SINE_ERROR: f64 = pow2(-11);

fn default_or_absolute(absolute: f64) -> Tolerance {
    Tolerance::UlpsOrAbsolute { ulps: DEFAULT_ULPS, absolute }
}

fn bound_if(is_defined: bool, bound: Tolerance) -> Tolerance {
    if is_defined { bound } else { Tolerance::Unbounded }
}

fn is_magnitude_within(x: f64, exponent: i32) -> bool {
    (pow2(-exponent)..=pow2(exponent)).contains(&x.abs())
}

/// The absolute error of a logarithm whose result is `value`.
fn log_error(value: f64) -> f64 {
    pow2(-21).max(4.0 * EPSILON * value.abs())
}

/// The relative error of an exponential of `x`.
fn exp_error(x: f64) -> f64 {
    (4.0 + 2.0 * x.abs()) * EPSILON
}

pub fn default(_: Args, _: f64, _: bool) -> Tolerance {
    Ulps(DEFAULT_ULPS)
}

pub fn inverse_trigonometric(_: Args, _: f64, _: bool) -> Tolerance {
    Ulps(4096.0)
}

/// A product can double an error in ulps, and has two roundings of its own.
pub fn inverse_trigonometric_pi(_: Args, _: f64, _: bool) -> Tolerance {
    Ulps(DEFAULT_ULPS + 2.0)
}

pub fn reciprocal([x, ..]: Args, _: f64, is_embedded: bool) -> Tolerance {
    bound_if(is_magnitude_within(x, 126), Ulps(if is_embedded { 3.0 } else { 2.5 }))
}

pub fn divide([x, y, _]: Args, _: f64, is_embedded: bool) -> Tolerance {
    bound_if(
        is_magnitude_within(x, 62) && is_magnitude_within(y, 62),
        Ulps(if is_embedded { 3.0 } else { 2.5 }),
    )
}

pub fn atan2([y, x, _]: Args, _: f64, _: bool) -> Tolerance {
    bound_if(is_magnitude_within(x, 62) && is_magnitude_within(y, 62), Ulps(DEFAULT_ULPS))
}

pub fn atan2pi([y, x, _]: Args, _: f64, _: bool) -> Tolerance {
    bound_if(
        is_magnitude_within(x, 62) && is_magnitude_within(y, 62),
        Ulps(2.0 * DEFAULT_ULPS + 2.0),
    )
}

pub fn acosh([x, ..]: Args, value: f64, _: bool) -> Tolerance {
    let cancellation_error = EPSILON * x / (x * x - 1.0).sqrt();
    bound_if(
        x < pow2(63),
        default_or_absolute(log_error(value) + 6.0 * EPSILON + cancellation_error),
    )
}

pub fn asinh([x, ..]: Args, value: f64, _: bool) -> Tolerance {
    let sum_error = 6.0 * EPSILON * if x < 0.0 { 2.0 * (1.0 + x * x) } else { 1.0 };
    bound_if(
        x < pow2(63) && sum_error < 0.5,
        default_or_absolute(log_error(value) + 2.0 * sum_error),
    )
}

pub fn atanh(_: Args, value: f64, _: bool) -> Tolerance {
    default_or_absolute(if value.abs() < pow2(-10) {
        0.0
    } else {
        log_error(value) + 2.0 * EPSILON
    })
}

pub fn sine([x, ..]: Args, _: f64, _: bool) -> Tolerance {
    bound_if(x.abs() <= PI, Tolerance::Absolute(SINE_ERROR))
}

pub fn sine_pi([x, ..]: Args, value: f64, is_embedded: bool) -> Tolerance {
    sine([x * PI; 3], value, is_embedded)
}

pub fn tan([x, ..]: Args, value: f64, _: bool) -> Tolerance {
    // The slack covers the roundings, and that of the argument of `tanpi`.
    let (cosine, error) = (1.0 / (1.0 + value * value).sqrt(), 1.01 * SINE_ERROR);
    let absolute = error * (1.0 + value.abs()) / (cosine - error);
    bound_if(x.abs() <= PI && cosine > 2.0 * error, default_or_absolute(absolute))
}

pub fn tanpi([x, ..]: Args, value: f64, is_embedded: bool) -> Tolerance {
    // The rounded product may leave the range in which the sine is bounded.
    bound_if(x.abs() < 1.0, tan([x * PI; 3], value, is_embedded))
}

pub fn hyperbolic([x, ..]: Args, _: f64, _: bool) -> Tolerance {
    bound_if(
        x.abs() <= 88.0,
        default_or_absolute(if x.abs() < pow2(-10) { 0.0 } else { 2.0 * exp_error(x) }),
    )
}

/// Above 42, the formula's quotient leaves the domain in which division is bounded.
pub fn tanh(args: Args, value: f64, is_embedded: bool) -> Tolerance {
    bound_if(args[0].abs() <= 42.0, hyperbolic(args, value, is_embedded))
}

pub fn exp([x, ..]: Args, _: f64, is_embedded: bool) -> Tolerance {
    Ulps(if is_embedded { 4.0 } else { 3.0 } + (2.0 * x).abs().floor())
}

pub fn expm1([x, ..]: Args, value: f64, _: bool) -> Tolerance {
    default_or_absolute(exp_error(x) * (1.0 + value) + EPSILON * value.abs())
}

pub fn log([x, ..]: Args, _: f64, is_embedded: bool) -> Tolerance {
    match x {
        0.5..=2.0 => Tolerance::Absolute(pow2(-21)),
        _ => Ulps(if is_embedded { 4.0 } else { 3.0 }),
    }
}

pub fn log1p(_: Args, value: f64, _: bool) -> Tolerance {
    default_or_absolute(log_error(value) + EPSILON)
}

pub fn pow([x, y, _]: Args, value: f64, _: bool) -> Tolerance {
    let log = approximate::log2(x.abs());
    let exponent_error = y.abs() * log_error(log) + 2.0 * EPSILON * (y * log).abs();
    let relative = approximate::exp2(exponent_error) * (1.0 + exp_error(y * log)) - 1.0;
    let is_defined = x > 0.0 || x < 0.0 && y.abs() <= pow2(24);
    bound_if(is_defined && exponent_error < 0.5, default_or_absolute(relative * value.abs()))
}
