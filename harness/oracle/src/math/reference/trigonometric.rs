//! The trigonometric functions and their inverses.

use super::*;
use crate::math::constants::{HALF_PI, INV_PI, PI};
use crate::math::elementary::{self, Angle};

fn evaluate_if_finite(x: f64, value: impl FnOnce() -> Reference) -> Reference {
    if x.is_finite() { value() } else { NAN }
}

fn compute_tangent(angle: Angle) -> Reference {
    let (sin, cos) = angle.sin_cos();
    to_reference(sin / cos)
}

pub fn sin(x: f64) -> Reference {
    evaluate_odd(x, DoubleDouble::ONE, |x| {
        evaluate_if_finite(x, || mark_bounded(to_reference(Angle::from_radians(x).sin_cos().0), 0))
    })
}

pub fn cos(x: f64) -> Reference {
    match x {
        0.0 => Exactly(1.0),
        _ => evaluate_if_finite(x, || {
            mark_bounded(to_reference(Angle::from_radians(x.abs()).sin_cos().1), 0)
        }),
    }
}

pub fn tan(x: f64) -> Reference {
    evaluate_odd(x, DoubleDouble::ONE, |x| {
        evaluate_if_finite(x, || compute_tangent(Angle::from_radians(x)))
    })
}

pub fn sinpi(x: f64) -> Reference {
    evaluate_odd(x, PI, |x| {
        evaluate_if_finite(x, || {
            mark_bounded(to_reference(Angle::from_half_turns(x).sin_cos().0), 0)
        })
    })
}

pub fn cospi(x: f64) -> Reference {
    match x {
        0.0 => Exactly(1.0),
        _ => evaluate_if_finite(x, || {
            mark_bounded(to_reference(Angle::from_half_turns(x.abs()).sin_cos().1), 0)
        }),
    }
}

pub fn tanpi(x: f64) -> Reference {
    let positive = |angle: Angle| match angle.get_exact_quarters() {
        Some(count) => Exactly([0.0, INFINITY, -0.0, -INFINITY][count as usize]),
        None => mark_exact_if(compute_tangent(angle), || is_integer(4.0 * x)),
    };
    evaluate_odd(x, PI, |x| evaluate_if_finite(x, || positive(Angle::from_half_turns(x))))
}

/// `sqrt(1 - x²)`
fn sqrt_one_minus_square(x: f64) -> DoubleDouble {
    (DoubleDouble::sum(1.0, -x) * DoubleDouble::sum(1.0, x)).sqrt()
}

fn divide_by_pi(radians: Reference) -> Reference {
    match radians {
        Near(real) => Near(real.multiply(INV_PI)),
        other => other,
    }
}

pub fn asin(x: f64) -> Reference {
    evaluate_odd(x, DoubleDouble::ONE, |x| {
        if x > 1.0 {
            NAN
        } else {
            to_reference(elementary::atan2(x.into(), sqrt_one_minus_square(x)))
        }
    })
}

pub fn acos(x: f64) -> Reference {
    if !(-1.0..=1.0).contains(&x) {
        return NAN;
    }
    let angle = elementary::atan2(sqrt_one_minus_square(x), x.abs().into());
    to_reference(if x < 0.0 { PI - angle } else { angle })
}

pub fn atan(x: f64) -> Reference {
    atan2(x, 1.0)
}

pub fn atan2(y: f64, x: f64) -> Reference {
    let first_quadrant = match (y.abs(), x.abs()) {
        _ if x.is_nan() || y.is_nan() => return NAN,
        (INFINITY, INFINITY) => to_reference(PI * 0.25),
        (0.0, _) | (_, INFINITY) => Exactly(0.0),
        (INFINITY, _) | (_, 0.0) => to_reference(HALF_PI),
        (y, x) => match ExtendedFloat::new(y, 0).divide(ExtendedFloat::new(x, 0)) {
            slope if slope.exponent < -80 => Near(slope),
            slope if slope.exponent > 80 => to_reference(HALF_PI),
            slope => to_reference(elementary::atan2(slope.to_double_double(), DoubleDouble::ONE)),
        },
    };
    let upper_half = match first_quadrant {
        _ if x.is_sign_positive() => first_quadrant,
        Near(angle) => to_reference(PI - angle.to_double_double()),
        _ => to_reference(PI),
    };
    mul_sign(upper_half, y)
}

pub fn asinpi(x: f64) -> Reference {
    mark_bounded(divide_by_pi(asin(x)), -1)
}

pub fn acospi(x: f64) -> Reference {
    mark_exact_if(divide_by_pi(acos(x)), || is_integer(x))
}

pub fn atanpi(x: f64) -> Reference {
    atan2pi(x, 1.0)
}

pub fn atan2pi(y: f64, x: f64) -> Reference {
    let is_edge = [x, y].iter().any(|&value| value == 0.0 || value.is_infinite());
    match divide_by_pi(atan2(y, x)) {
        Near(turns) if is_edge => Exactly((turns.to_f64() * 4.0).round_ties_even() / 4.0),
        other if x.abs() == y.abs() => mark_exact_if(other, || true),
        other => mark_bounded(other, if x > 0.0 { -1 } else { 0 }),
    }
}
