//! Exponentials, logarithms, powers and the hyperbolic functions.

use super::*;
use crate::math::constants::{LN_2, LN_10, LOG2_E, LOG10_E};
use crate::math::elementary;

/// Above this, `e^-x` is negligible compared with `e^x`.
const EXP_DOMINANCE_THRESHOLD: f64 = 60.0;

/// `e^(factor * x)`, where the product may overflow `f64`.
fn exp_of_product(factor: DoubleDouble, x: f64) -> ExtendedFloat {
    elementary::exp(factor * x.clamp(-pow2(100), pow2(100)))
}

fn scaled_exp(x: f64, log_of_base: DoubleDouble) -> Reference {
    match x {
        0.0 => Exactly(1.0),
        _ if x.is_finite() => Near(exp_of_product(log_of_base, x)),
        _ => Exactly(if x < 0.0 { 0.0 } else { x }),
    }
}

pub fn exp(x: f64) -> Reference {
    scaled_exp(x, DoubleDouble::ONE)
}

pub fn exp2(x: f64) -> Reference {
    mark_exact_if(scaled_exp(x, LN_2), || is_integer(x))
}

pub fn exp10(x: f64) -> Reference {
    scaled_exp(x, LN_10)
}

pub fn expm1(x: f64) -> Reference {
    match x {
        0.0 => Exactly(x),
        f64::NEG_INFINITY => Exactly(-1.0),
        ..0.0 => mark_bounded(to_reference(elementary::expm1(x.into())), 0),
        ..EXP_DOMINANCE_THRESHOLD => to_reference(elementary::expm1(x.into())),
        _ => exp(x),
    }
}

fn scaled_log(x: f64, factor: DoubleDouble) -> Reference {
    match x {
        0.0 => Exactly(-INFINITY),
        INFINITY => Exactly(x),
        0.0.. => to_reference(elementary::log(x) * factor),
        _ => NAN,
    }
}

pub fn log(x: f64) -> Reference {
    scaled_log(x, DoubleDouble::ONE)
}

pub fn log2(x: f64) -> Reference {
    mark_exact_if(scaled_log(x, LOG2_E), || find_exact_log2(x).is_some())
}

pub fn log10(x: f64) -> Reference {
    mark_exact_if(scaled_log(x, LOG10_E), || [1e1, 1e2, 1e4, 1e8, 1e16].contains(&x))
}

pub fn log1p(x: f64) -> Reference {
    match x {
        0.0 => Exactly(x),
        _ if x > -1.0 && x < pow2(100) => to_reference(elementary::log1p(x.into())),
        _ => log(x + 1.0),
    }
}

fn half_exp(x: f64) -> Reference {
    if x.is_finite() {
        Near(exp_of_product(DoubleDouble::ONE, x).multiply(0.5))
    } else {
        Exactly(x)
    }
}

pub fn sinh(x: f64) -> Reference {
    evaluate_odd(x, DoubleDouble::ONE, |x| match x {
        ..EXP_DOMINANCE_THRESHOLD => {
            let exp_term = elementary::expm1(x.into());
            to_reference((exp_term + exp_term / (exp_term + 1.0)) * 0.5)
        }
        _ => half_exp(x),
    })
}

pub fn cosh(x: f64) -> Reference {
    match x.abs() {
        0.0 => Exactly(1.0),
        x @ ..EXP_DOMINANCE_THRESHOLD => {
            let exp_term = elementary::exp(x.into()).to_double_double();
            to_reference((exp_term + DoubleDouble::ONE / exp_term) * 0.5)
        }
        x => half_exp(x),
    }
}

pub fn tanh(x: f64) -> Reference {
    evaluate_odd(x, DoubleDouble::ONE, |x| {
        let exp_term = elementary::expm1((2.0 * x.min(EXP_DOMINANCE_THRESHOLD)).into());
        if x == INFINITY {
            Exactly(1.0)
        } else {
            mark_bounded(to_reference(exp_term / (exp_term + 2.0)), 0)
        }
    })
}

/// `log(2 x)`, the asymptote of the inverse hyperbolic functions.
fn log_of_twice(x: f64) -> Reference {
    if x == INFINITY { Exactly(x) } else { to_reference(elementary::log(x) + LN_2) }
}

pub fn asinh(x: f64) -> Reference {
    evaluate_odd(x, DoubleDouble::ONE, |x| {
        if x > pow2(60) {
            return log_of_twice(x);
        }
        let square = DoubleDouble::product(x, x);
        to_reference(elementary::log1p(square / ((square + 1.0).sqrt() + 1.0) + x))
    })
}

pub fn acosh(x: f64) -> Reference {
    let excess = DoubleDouble::sum(x, -1.0);
    match x {
        _ if x > pow2(60) => log_of_twice(x),
        1.0.. => to_reference(elementary::log1p(excess + (excess * (excess + 2.0)).sqrt())),
        _ => NAN,
    }
}

pub fn atanh(x: f64) -> Reference {
    evaluate_odd(x, DoubleDouble::ONE, |x| match x {
        1.0 => Exactly(INFINITY),
        ..1.0 => to_reference(
            elementary::log1p(DoubleDouble::from(2.0 * x) / DoubleDouble::sum(1.0, -x)) * 0.5,
        ),
        _ => NAN,
    })
}

/// `x^y` for `x` that is not negative, where the limit exists.
fn positive_power(x: f64, y: f64) -> Reference {
    match x {
        _ if x.is_nan() || y.is_nan() => NAN,
        _ if x == 0.0 || x == INFINITY || y.is_infinite() => {
            Exactly(if (x > 1.0) == (y > 0.0) { INFINITY } else { 0.0 })
        }
        _ => mark_exact_if(Near(exp_of_product(elementary::log(x), y)), || {
            let log = find_exact_log2(x).map(|log| DoubleDouble::product(log, y));
            log.is_some_and(|DoubleDouble(high, low)| is_integer(high) && low == 0.0)
        }),
    }
}

pub fn pow(x: f64, y: f64) -> Reference {
    match x {
        _ if y == 0.0 || x == 1.0 || x == -1.0 && y.is_infinite() => Exactly(1.0),
        _ if x < 0.0 && x.is_finite() && !is_integer(y) => NAN,
        _ => mul_sign(positive_power(x.abs(), y), if is_odd(y) { x } else { 1.0 }),
    }
}

/// Unlike `pow`, `pown` has no prescribed value for a base of 1.
pub fn pown(x: f64, n: f64) -> Reference {
    if x == 1.0 && n != 0.0 { mark_exact_if(to_reference(1.0), || true) } else { pow(x, n) }
}

pub fn powr(x: f64, y: f64) -> Reference {
    let is_indeterminate = y == 0.0 && (x == 0.0 || x == INFINITY) || x == 1.0 && y.is_infinite();
    if x < 0.0 || x.is_nan() || y.is_nan() || is_indeterminate { NAN } else { pow(x.abs(), y) }
}

pub fn rootn(x: f64, n: f64) -> Reference {
    let root = match x.abs() {
        _ if n == 0.0 || x < 0.0 && !is_odd(n) => NAN,
        x if x == 0.0 || !x.is_finite() => positive_power(x, n),
        x => mark_exact_if(Near(elementary::exp(elementary::log(x) / n)), || {
            find_exact_log2(x).is_some_and(|log| is_integer(log / n))
        }),
    };
    mul_sign(root, if is_odd(n) { x } else { 1.0 })
}

pub fn cbrt(x: f64) -> Reference {
    rootn(x, 3.0)
}
