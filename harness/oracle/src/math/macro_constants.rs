//! The values of the `M_` macros of OpenCL C.

use super::constants::*;
use super::elementary;
use super::extended_float::ExtendedFloat;
use crate::float::{DoubleDouble, FloatFormat};

/// The name of each macro, without `M_` and the type's suffix, and the two values of `format` that
/// enclose it.
pub fn list_math_macros(format: FloatFormat) -> impl Iterator<Item = (&'static str, [f64; 2])> {
    let sqrt_2 = DoubleDouble::from(2.0).sqrt();
    let values = [
        ("E", elementary::exp(DoubleDouble::ONE).to_double_double()),
        ("LOG2E", LOG2_E),
        ("LOG10E", LOG10_E),
        ("LN2", LN_2),
        ("LN10", LN_10),
        ("PI", PI),
        ("PI_2", HALF_PI),
        ("PI_4", PI * 0.25),
        ("1_PI", INV_PI),
        ("2_PI", INV_PI * 2.0),
        ("2_SQRTPI", TWO_OVER_SQRT_PI),
        ("SQRT2", sqrt_2),
        ("SQRT1_2", sqrt_2 * 0.5),
    ];
    values.into_iter().map(move |(name, value)| {
        let below = ExtendedFloat::new(value, 0).round(format, true);
        (name, [below, format.add_ulps(below, 1)])
    })
}
