//! The operators and roots. The high part of each value is correctly rounded and the low part has
//! the exact sign, so that rounding to any format is correct. A quotient or a square root is either
//! a power of two, or further than 2^-55 of its value from one.

use super::*;
use crate::float::{FloatFormat, Tolerance};
use crate::math::{AccuracySpec, Args};

fn is_finite_nonzero(x: f64) -> bool {
    x != 0.0 && x.is_finite()
}

/// Replaces a finite, nonzero `x` with ±1, where another operand alone determines the result.
fn reduce_to_sign(x: f64) -> f64 {
    if is_finite_nonzero(x) { x.signum() } else { x }
}

pub fn fma(x: f64, y: f64, z: f64) -> Reference {
    if !is_finite_nonzero(x) || !is_finite_nonzero(y) || !z.is_finite() {
        return Exactly(reduce_to_sign(x) * reduce_to_sign(y) + z);
    }
    let (x, y) = (ExtendedFloat::new(x, 0), ExtendedFloat::new(y, 0));
    let (product, exponent) =
        (DoubleDouble::product(x.significand.0, y.significand.0), x.exponent + y.exponent);
    if z == 0.0 {
        return Near(ExtendedFloat::new(product, exponent));
    }
    // Of a term that is far smaller than the other, only the sign matters.
    let z = ExtendedFloat::new(z, 0);
    let exponent_difference = (z.exponent - exponent).clamp(-300, 300);
    let (addend, exponent) = (
        z.significand.0 * pow2(exponent_difference),
        if exponent_difference > 0 { z.exponent - exponent_difference } else { exponent },
    );
    let rounded = x.significand.0.mul_add(y.significand.0, addend);
    // Boldo and Muller's exact error of a fused multiply-add.
    let low = DoubleDouble::sum(addend, product.1);
    let high = DoubleDouble::sum(product.0, low.0);
    let error = high.0 - rounded + high.1 + low.1;
    if rounded == 0.0 {
        Exactly(0.0)
    } else {
        Near(ExtendedFloat::new(DoubleDouble(rounded, error), exponent))
    }
}

pub fn add(x: f64, y: f64) -> Reference {
    fma(x, 1.0, y)
}

pub fn subtract(x: f64, y: f64) -> Reference {
    add(x, -y)
}

pub fn multiply(x: f64, y: f64) -> Reference {
    fma(x, y, -0.0)
}

pub fn divide(x: f64, y: f64) -> Reference {
    match is_finite_nonzero(x) && is_finite_nonzero(y) {
        true => {
            mark_exact_if(Near(ExtendedFloat::new(x, 0).divide(ExtendedFloat::new(y, 0))), || true)
        }
        false => Exactly(x / y),
    }
}

pub fn reciprocal(x: f64) -> Reference {
    divide(1.0, x)
}

pub fn fdim(x: f64, y: f64) -> Reference {
    if x <= y { Exactly(0.0) } else { subtract(x, y) }
}

fn extended_sqrt(x: ExtendedFloat) -> ExtendedFloat {
    ExtendedFloat::new(x.significand.ldexp(x.exponent & 1).sqrt(), x.exponent >> 1)
}

pub fn sqrt(x: f64) -> Reference {
    if is_finite_nonzero(x) && x > 0.0 {
        mark_exact_if(Near(extended_sqrt(ExtendedFloat::new(x, 0))), || true)
    } else {
        Exactly(x.sqrt())
    }
}

/// No clause gives the sign of its result for -0.
pub fn rsqrt(x: f64) -> Reference {
    match sqrt(x) {
        Near(root) => mark_exact_if(Near(ExtendedFloat::new(1.0, 0).divide(root)), || true),
        _ if x == 0.0 => Reference::either(1.0 / x, INFINITY),
        _ => Exactly(1.0 / x.sqrt()),
    }
}

pub fn hypot(x: f64, y: f64) -> Reference {
    match (x.abs(), y.abs()) {
        (INFINITY, _) | (_, INFINITY) => Exactly(INFINITY),
        (x, y) if !is_finite_nonzero(x) || !is_finite_nonzero(y) => Exactly(x + y),
        (x, y) => {
            let shift = ExtendedFloat::new(x.max(y), 0).exponent;
            let [x, y] = [x, y].map(|side| DoubleDouble::from(side).ldexp(-shift));
            Near(ExtendedFloat::new((x * x + y * y).sqrt(), shift))
        }
    }
}

/// Rounds `reference` to `format`, in the device's rounding mode.
pub fn round_reference(reference: Reference, format: FloatFormat, spec: &AccuracySpec) -> f64 {
    match reference {
        Near(real) => {
            real.round(format, spec.config.rounds_toward_zero && format == spec.config.format)
        }
        Exactly(value) => value,
        _ => unreachable!("an operator has one result"),
    }
}

/// `x * y + z` in two operations, and also in one if it `may_fuse`.
pub fn multiply_add([x, y, z]: Args, may_fuse: bool, spec: &AccuracySpec) -> Reference {
    let format = spec.config.format;
    if matches!(spec.tolerance, Tolerance::Unbounded) {
        return fma(x, y, z);
    }
    let sum = |product: f64| round_reference(add(product, z), format, spec);
    let product = round_reference(multiply(x, y), format, spec);
    if !spec.config.has_inf_nan && product.abs() >= format.max_finite() {
        return Reference::Any;
    }
    let mut results = [sum(product); 4];
    if may_fuse {
        results[1] = round_reference(fma(x, y, z), format, spec);
    }
    if spec.config.flushes_subnormals && product.abs() <= format.min_normal() {
        results[2] = z;
    }
    if format == FloatFormat::HALF {
        // Halves may be a format for storage only, and their product is exact in a float.
        let in_float = round_reference(fma(x, y, z), FloatFormat::FLOAT, spec);
        results[3] = round_reference(multiply(in_float, 1.0), format, spec);
    }
    Reference::OneOf(results)
}
