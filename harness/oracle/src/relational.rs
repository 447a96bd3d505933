//! The predicates on floating-point values.

use crate::float::FpConfig;

/// Operands that a predicate does not have are zero.
pub type Predicate = fn(FpConfig, [f64; 3]) -> bool;

pub fn is_equal(_: FpConfig, [x, y, _]: [f64; 3]) -> bool {
    x == y
}

pub fn is_not_equal(_: FpConfig, [x, y, _]: [f64; 3]) -> bool {
    x != y
}

pub fn is_greater(_: FpConfig, [x, y, _]: [f64; 3]) -> bool {
    x > y
}

pub fn is_greater_equal(_: FpConfig, [x, y, _]: [f64; 3]) -> bool {
    x >= y
}

pub fn is_less(_: FpConfig, [x, y, _]: [f64; 3]) -> bool {
    x < y
}

pub fn is_less_equal(_: FpConfig, [x, y, _]: [f64; 3]) -> bool {
    x <= y
}

pub fn is_less_greater(_: FpConfig, [x, y, _]: [f64; 3]) -> bool {
    x.partial_cmp(&y).is_some_and(|order| order.is_ne())
}

pub fn is_ordered(_: FpConfig, [x, y, _]: [f64; 3]) -> bool {
    !x.is_nan() && !y.is_nan()
}

pub fn is_unordered(_: FpConfig, [x, y, _]: [f64; 3]) -> bool {
    x.is_nan() || y.is_nan()
}

pub fn is_finite(_: FpConfig, [x, ..]: [f64; 3]) -> bool {
    x.is_finite()
}

pub fn is_infinite(_: FpConfig, [x, ..]: [f64; 3]) -> bool {
    x.is_infinite()
}

pub fn is_nan(_: FpConfig, [x, ..]: [f64; 3]) -> bool {
    x.is_nan()
}

pub fn is_normal(config: FpConfig, [x, ..]: [f64; 3]) -> bool {
    x.is_normal() && !config.is_subnormal(x)
}

pub fn has_sign_bit(_: FpConfig, [x, ..]: [f64; 3]) -> bool {
    x.is_sign_negative()
}
