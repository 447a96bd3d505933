//! The functions that decompose a number or select one of two, and so need no rounding.

use super::arithmetic::{round_reference, subtract};
use super::*;
use crate::float;
use crate::math::AccuracySpec;

/// Selects `y` if `prefers_y` or `x` is a NaN. Zeros of opposite signs allow either result.
fn select_operand(x: f64, y: f64, prefers_y: bool) -> Reference {
    match x == y {
        true => Reference::either(x, y),
        false => Exactly(if prefers_y || x.is_nan() { y } else { x }),
    }
}

pub fn fmax(x: f64, y: f64) -> Reference {
    select_operand(x, y, x < y)
}

pub fn fmin(x: f64, y: f64) -> Reference {
    select_operand(x, y, y < x)
}

pub fn maxmag(x: f64, y: f64) -> Reference {
    select_operand(x, y, (x.abs(), x) < (y.abs(), y))
}

pub fn minmag(x: f64, y: f64) -> Reference {
    select_operand(x, y, (y.abs(), y) < (x.abs(), x))
}

/// A NaN argument need not keep its sign.
pub fn copysign(x: f64, y: f64) -> Reference {
    if y.is_nan() { Reference::either(x, -x) } else { Exactly(x.copysign(y)) }
}

pub fn nextafter(x: f64, y: f64, spec: &AccuracySpec) -> Reference {
    let format = spec.config.format;
    match x {
        _ if x.is_nan() || y.is_nan() => NAN,
        _ if x == y => Exactly(y),
        0.0 if spec.config.flushes_subnormals => {
            Reference::either(format.min_subnormal().copysign(y), format.min_normal().copysign(y))
        }
        0.0 => Exactly(format.min_subnormal().copysign(y)),
        _ => Exactly(format.add_ulps(x, if (x < y) == (x > 0.0) { 1 } else { -1 })),
    }
}

pub fn fract(x: f64, spec: &AccuracySpec) -> [Reference; 2] {
    let fraction = match x.abs() {
        INFINITY => 0f64.copysign(x),
        _ if x == 0.0 || x.is_nan() => x,
        _ => {
            let below_one = 1.0 - spec.config.format.epsilon() / 2.0;
            round_reference(subtract(x, x.floor()), spec.config.format, spec).min(below_one)
        }
    };
    [Exactly(fraction), Exactly(x.floor())]
}

pub fn modf(x: f64) -> [Reference; 2] {
    let fraction = if x.is_infinite() { 0.0 } else { x - x.trunc() };
    [Exactly(fraction.copysign(x)), Exactly(x.trunc())]
}

pub fn frexp(x: f64) -> [Reference; 2] {
    let exponent = if x == 0.0 || !x.is_finite() { 0 } else { float::ilogb(x) + 1 };
    [Exactly(float::ldexp(x, -exponent)), Exactly(exponent.into())]
}

pub fn logb(x: f64) -> Reference {
    match x {
        0.0 => Exactly(-INFINITY),
        _ => Exactly(if x.is_finite() { float::ilogb(x).into() } else { x.abs() }),
    }
}

pub fn ilogb(x: f64) -> Reference {
    let (min, max) = (f64::from(i32::MIN), f64::from(i32::MAX));
    match x.abs() {
        0.0 => Reference::either(min, -max),
        INFINITY => Exactly(max),
        _ if x.is_nan() => Reference::either(min, max),
        _ => logb(x),
    }
}

/// A device that rounds toward zero may do so here, though `ldexp` is not among the functions that
/// must.
pub fn ldexp(x: f64, k: f64, spec: &AccuracySpec) -> Reference {
    if x == 0.0 || !x.is_finite() {
        return Exactly(x);
    }
    let real = ExtendedFloat::new(x, k.clamp(-5000.0, 5000.0) as i32);
    let rounded = |toward_zero| real.round(spec.config.format, toward_zero);
    if spec.config.rounds_toward_zero {
        Reference::either(rounded(false), rounded(true))
    } else {
        Near(real)
    }
}

/// The remainder of `x / y` and the low bits of the quotient, for `x >= 0` and `y > 0`.
fn divide_exactly(x: f64, y: f64) -> (f64, u64) {
    if x < y {
        return (x, 0);
    }
    let to_significand = |value: f64| float::ldexp(value, 52 - float::ilogb(value)) as u64;
    let (divisor, mut remaining_bits) = (to_significand(y), float::ilogb(x) - float::ilogb(y));
    let (mut count, mut residual) = (to_significand(x) / divisor, to_significand(x) % divisor);
    while remaining_bits > 0 {
        let shift = remaining_bits.min(62);
        let dividend = u128::from(residual) << shift;
        let quotient = (dividend / u128::from(divisor)) as u64;
        residual = (dividend as u64).wrapping_sub(quotient.wrapping_mul(divisor));
        (count, remaining_bits) = ((count << shift).wrapping_add(quotient), remaining_bits - shift);
    }
    (float::ldexp(residual as f64, float::ilogb(y) - 52), count)
}

fn has_remainder(x: f64, y: f64) -> bool {
    x.is_finite() && y != 0.0 && !y.is_nan()
}

pub fn fmod(x: f64, y: f64) -> Reference {
    if has_remainder(x, y) { Exactly(divide_exactly(x.abs(), y.abs()).0.copysign(x)) } else { NAN }
}

pub fn remquo(x: f64, y: f64) -> [Reference; 2] {
    if !has_remainder(x, y) {
        return [NAN, Exactly(0.0)];
    }
    let (residual, count) = divide_exactly(x.abs(), y.abs());
    let rounds_up = 2.0 * residual > y.abs() || 2.0 * residual == y.abs() && count % 2 == 1;
    let residual = if rounds_up { residual - y.abs() } else { residual };
    let low_bits = (count.wrapping_add(rounds_up.into()) % 128) as f64;
    [mul_sign(Exactly(residual), x), Reference::Quotient(low_bits * x.signum() * y.signum())]
}

pub fn remainder(x: f64, y: f64) -> Reference {
    remquo(x, y)[0]
}
