//! The acceptable results of the common functions. Each reference is named after its builtin.

use crate::float::AcceptanceInterval::{self, Any, Equal, Exactly, Near};
use crate::float::{DoubleDouble, FpConfig, ilogb, ldexp};

/// Operands that a function does not have are zero.
pub type Function = fn(FpConfig, [f64; 3]) -> AcceptanceInterval;

const DEGREES_PER_RADIAN: DoubleDouble = DoubleDouble(57.29577951308232, -1.9878495670576283e-15);
const RADIANS_PER_DEGREE: DoubleDouble = DoubleDouble(0.017453292519943295, 2.9486522708701687e-19);

pub fn clamp(_: FpConfig, [x, minval, maxval]: [f64; 3]) -> AcceptanceInterval {
    if minval > maxval { Any } else { Equal(x.max(minval).min(maxval)) }
}

pub fn max(_: FpConfig, [x, y, _]: [f64; 3]) -> AcceptanceInterval {
    if x.is_finite() && y.is_finite() { Equal(x.max(y)) } else { Any }
}

pub fn min(_: FpConfig, [x, y, _]: [f64; 3]) -> AcceptanceInterval {
    if x.is_finite() && y.is_finite() { Equal(x.min(y)) } else { Any }
}

fn multiply_by_constant(config: FpConfig, x: f64, factor: DoubleDouble) -> AcceptanceInterval {
    if !x.is_finite() {
        return Exactly(x);
    }
    let exponent = ilogb(x);
    AcceptanceInterval::within_ulps(config.format, 2.0, factor * ldexp(x, -exponent), exponent)
}

pub fn degrees(config: FpConfig, [x, ..]: [f64; 3]) -> AcceptanceInterval {
    multiply_by_constant(config, x, DEGREES_PER_RADIAN)
}

pub fn radians(config: FpConfig, [x, ..]: [f64; 3]) -> AcceptanceInterval {
    multiply_by_constant(config, x, RADIANS_PER_DEGREE)
}

fn may_overflow(config: FpConfig, value: f64) -> bool {
    !value.is_finite() || ilogb(value) >= config.format.max_exponent
}

/// The absolute tolerance grows by the rounding error of the defining formula on large operands.
pub fn mix(config: FpConfig, [x, y, a]: [f64; 3]) -> AcceptanceInterval {
    let magnitude = x.abs() + y.abs();
    if !(0.0..=1.0).contains(&a) || may_overflow(config, magnitude) {
        return Any;
    }
    let rounding_error = ldexp(magnitude, 3 - config.format.fraction_bits as i32);
    let radius = config.format.select([1.0 / 32.0, 1e-3, 1e-3f64]).max(rounding_error);
    Near { center: (x + (y - x) * a).into(), radius, exponent: 0 }
}

pub fn step(_: FpConfig, [edge, x, _]: [f64; 3]) -> AcceptanceInterval {
    Equal(if x < edge { 0.0 } else { 1.0 })
}

/// Any result is accepted where the differences in the defining formula overflow or are flushed.
pub fn smoothstep(config: FpConfig, [start, end, x]: [f64; 3]) -> AcceptanceInterval {
    let (span, format) = (end - start, config.format);
    if may_overflow(config, span) || span <= 0.0 || x.is_nan() {
        return Any;
    }
    if config.flushes_subnormals
        && ilogb(span) < format.min_exponent() + format.fraction_bits as i32
    {
        return Any;
    }
    let t = ((x - start) / span).clamp(0.0, 1.0);
    let radius = config.format.select([1.0 / 32.0, 1e-5, 1e-5]);
    Near { center: (t * t * (3.0 - 2.0 * t)).into(), radius, exponent: 0 }
}

pub fn sign(_: FpConfig, [x, ..]: [f64; 3]) -> AcceptanceInterval {
    if x.is_nan() { Equal(0.0) } else { Exactly(if x == 0.0 { x } else { x.signum() }) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::float::FloatFormat;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    const SINGLE: FpConfig = FpConfig::ieee(FloatFormat::FLOAT);

    #[test]
    fn angle_factors_agree_with_pi() {
        let pi = DoubleDouble(std::f64::consts::PI, 1.2246467991473532e-16);
        for half_turn in [DEGREES_PER_RADIAN * pi, pi / RADIANS_PER_DEGREE] {
            assert!((half_turn - 180.0).0.abs() < 1e-28);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 4096, ..ProptestConfig::default() })]

        #[test]
        fn single_precision_formulas_are_accepted(x: f32, y: f32, z: f32, a in 0.0..=1.0f32) {
            let t = ((z - x) / (y - x)).clamp(0.0, 1.0);
            let formulas: [(Function, f32, f32); 4] = [
                (mix, a, x + (y - x) * a),
                (smoothstep, z, t * t * (3.0 - 2.0 * t)),
                (degrees, z, x * 57.29578),
                (radians, z, x * 0.017453292),
            ];
            for (function, third, result) in formulas {
                let interval = function(SINGLE, [x, y, third].map(f64::from));
                prop_assert!(interval.accepts(SINGLE, false, result.into()), "{result} is not {interval}");
            }
        }

        #[test]
        fn wrong_interpolation_is_rejected(x in 0.01..0.49f64) {
            prop_assert!(!smoothstep(SINGLE, [0.0, 1.0, x]).accepts(SINGLE, false, x));
            prop_assert!(!mix(SINGLE, [0.0, 1.0, x]).accepts(SINGLE, false, x + 0.002));
        }
    }
}
