//! The error and gamma functions.

use super::*;
use crate::math::AccuracySpec;
use crate::math::constants::{PI, TWO_OVER_SQRT_PI};
use crate::math::elementary::{self, Angle};

pub fn erf(x: f64) -> Reference {
    let reference = evaluate_odd(x, TWO_OVER_SQRT_PI, |x| match x {
        INFINITY => Exactly(1.0),
        ..0.5 => to_reference(elementary::erf_over_x(x) * x),
        9.0.. => to_reference(1.0),
        _ => to_reference(DoubleDouble::ONE - elementary::erfc(x).to_double_double()),
    });
    mark_bounded(reference, 0)
}

pub fn erfc(x: f64) -> Reference {
    match (x, x >= 0.5) {
        (INFINITY, _) => Exactly(0.0),
        (0.0, _) => mark_exact_if(to_reference(1.0), || true),
        (_, true) => Near(elementary::erfc(x)),
        _ => match erf(x) {
            Near(erf) => mark_bounded(to_reference(DoubleDouble::ONE - erf.to_double_double()), 1),
            _ => Exactly(if x.is_nan() { x } else { 2.0 }),
        },
    }
}

fn is_pole(x: f64) -> bool {
    x <= 0.0 && is_integer(x)
}

/// `log(|gamma(x)|)` and gamma's sign, away from the poles and for `x` up to 2^900.
fn log_gamma(x: f64) -> (DoubleDouble, f64) {
    if x > -pow2(-80) {
        return (elementary::log_factorial(x.abs()) - elementary::log(x.abs()), x.signum());
    }
    let sine = -Angle::from_half_turns(-x).sin_cos().0;
    (elementary::log(PI / sine.mul_sign(sine.0)) - elementary::log_factorial(-x), sine.0.signum())
}

pub fn tgamma(x: f64) -> Reference {
    match x {
        0.0 => Exactly(INFINITY.copysign(x)),
        INFINITY => Exactly(x),
        _ if x.is_nan() || is_pole(x) => NAN,
        _ => {
            let (log, sign) = log_gamma(x.min(1000.0));
            mark_exact_if(mul_sign(Near(elementary::exp(log)), sign), || is_integer(x))
        }
    }
}

/// The value and the sign of gamma. Close to its zeros the value is not known to an ulp, so any
/// result is accepted.
pub fn lgamma_r(x: f64, spec: &AccuracySpec) -> [Reference; 2] {
    match x {
        _ if !x.is_finite() => [Exactly(x.abs()), Reference::Any],
        _ if is_pole(x) && spec.has_exact_edge_cases => [Exactly(INFINITY), Exactly(0.0)],
        _ if is_pole(x) => [Exactly(INFINITY), Reference::Any],
        1.0 | 2.0 => [Exactly(0.0), Exactly(1.0)],
        _ if x > pow2(900) => {
            [Near(ExtendedFloat::new(x, 0).multiply(elementary::log(x) - 1.0)), Exactly(1.0)]
        }
        _ => {
            let (log, sign) = log_gamma(x);
            let is_known = log.0.abs() > pow2(spec.config.format.precision() - 58);
            [if is_known { to_reference(log) } else { Reference::Any }, Exactly(sign)]
        }
    }
}
