//! The reference of each function: the result that the specification prescribes for an edge case,
//! and otherwise the mathematical value.

pub mod arithmetic;
pub mod exact;
pub mod exponential;
pub mod special;
pub mod trigonometric;

use super::extended_float::ExtendedFloat;
use crate::float::{DoubleDouble, pow2};
use Reference::{Exactly, Near};

/// The mathematical result of a call, to which a `Tolerance` applies.
#[derive(Clone, Copy, Debug)]
pub enum Reference {
    /// This value, including the sign of a zero. A NaN stands for every NaN.
    Exactly(f64),
    /// This value, within the tolerance.
    Near(ExtendedFloat),
    OneOf([f64; 4]),
    /// An integer with this sign, whose magnitude has these seven low bits.
    Quotient(f64),
    Any,
}

impl Reference {
    fn either(first: f64, second: f64) -> Self {
        Self::OneOf([first, second, second, second])
    }
}

const NAN: Reference = Exactly(f64::NAN);
const INFINITY: f64 = f64::INFINITY;

/// The reference for a finite `value`, which is +0 if `value` is zero.
#[inline(always)]
fn to_reference(value: impl Into<DoubleDouble>) -> Reference {
    let value = value.into();
    if value.0 == 0.0 { Exactly(0.0) } else { Near(ExtendedFloat::new(value, 0)) }
}

/// Evaluates an odd function that has `slope` at zero. `positive` is called for `|x| >= 2^-80`.
#[inline(always)]
fn evaluate_odd(x: f64, slope: DoubleDouble, positive: impl FnOnce(f64) -> Reference) -> Reference {
    if x == 0.0 || x.is_nan() {
        return Exactly(x);
    }
    let linear = || Near(ExtendedFloat::new(x.abs(), 0).multiply(slope));
    mul_sign(if x.abs() < pow2(-80) { linear() } else { positive(x.abs()) }, x)
}

/// Negated if `sign` is negative.
#[inline(always)]
fn mul_sign(reference: Reference, sign: f64) -> Reference {
    match reference {
        Exactly(value) if sign.is_sign_negative() => Exactly(-value),
        Near(real) => Near(ExtendedFloat { significand: real.significand.mul_sign(sign), ..real }),
        other => other,
    }
}

/// Marks a `reference` next to a power of two as equal to it, if `is_exact`.
#[inline(always)]
fn mark_exact_if(reference: Reference, is_exact: impl FnOnce() -> bool) -> Reference {
    match reference {
        Near(real) => Near(real.bound_by_power_of_two(is_exact)),
        other => other,
    }
}

/// For a function whose magnitude never exceeds `2^exponent`.
#[inline(always)]
fn mark_bounded(reference: Reference, exponent: i32) -> Reference {
    match reference {
        Near(real) => Near(real.bound_by_power_of_two(|| real.exponent == exponent)),
        other => other,
    }
}

/// `log2(|x|)` for a finite, nonzero `x`, if that is an integer.
fn find_exact_log2(x: f64) -> Option<f64> {
    let real = ExtendedFloat::new(x, 0);
    (real.significand.0.abs() == 1.0).then_some(real.exponent.into())
}

/// Infinity counts as an integer.
fn is_integer(x: f64) -> bool {
    x.abs() >= pow2(52) || x as i64 as f64 == x
}

fn is_odd(x: f64) -> bool {
    x.abs() < pow2(53) && is_integer(x) && x as i64 % 2 != 0
}
