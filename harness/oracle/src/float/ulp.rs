//! The unit in the last place.
//!
//! Subnormals and zero have the ulp of the smallest normal value. The ulp keeps growing above the
//! largest finite value: a caller that measures an overflow in finite ulps clamps the argument.

use super::exponent::binade;
use super::format::FloatFormat;

/// The spacing of `format` in the binade of `value`, without branches: at a power of two, the larger
/// of its two gaps. Infinite if `value` is not finite.
#[inline(always)]
pub fn ulp(format: FloatFormat, value: f64) -> f64 {
    let (binade, min_normal) = (binade(value), format.min_normal());
    (if binade > min_normal { binade } else { min_normal }) * format.epsilon()
}

/// The unit in which OpenCL measures the error against the exact result `value`. It is the [`ulp`],
/// except that a power of two has the smaller of its two gaps, for errors in both directions.
pub fn reference_ulp(format: FloatFormat, value: f64) -> f64 {
    ulp(format, if value.abs() == binade(value) { value / 2.0 } else { value })
}

/// The exponent of the [`ulp`] at `2^exponent`, which may be outside the range of `f64`.
#[inline(always)]
pub fn ulp_exponent(format: FloatFormat, exponent: i32) -> i32 {
    exponent.max(format.min_exponent()) - format.fraction_bits as i32
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::float::exponent::{ilogb, ldexp};

    #[test]
    fn ulp_is_the_gap_to_the_next_larger_magnitude() {
        for format in FloatFormat::ALL {
            for exponent in format.min_subnormal_exponent()..=format.max_exponent {
                let power_of_two = ldexp(1.0, exponent);
                for value in [power_of_two, format.add_ulps(power_of_two, -1), -power_of_two] {
                    let gap = (format.add_ulps(value, 1) - value).abs();
                    assert_eq!(ulp(format, value), gap, "{value:e} in {}", format.scalar);
                    assert_eq!(ulp_exponent(format, ilogb(value)), ilogb(gap));
                }
            }
        }
    }

    #[test]
    fn reference_ulp_is_the_distance_to_the_nearest_other_value() {
        for format in FloatFormat::ALL {
            for exponent in format.min_subnormal_exponent() + 1..=format.max_exponent {
                let power_of_two = ldexp(1.0, exponent);
                for value in [-1, 0, 1].map(|count| format.add_ulps(-power_of_two, count)) {
                    let [below, above] =
                        [-1, 1].map(|count| (format.add_ulps(value, count) - value).abs());
                    assert_eq!(reference_ulp(format, value), below.min(above), "{value:e}");
                }
            }
        }
    }

    #[test]
    fn ulp_is_not_clamped_above_the_finite_range() {
        assert_eq!(ulp(FloatFormat::HALF, 65536.0), 64.0);
        assert_eq!(ulp(FloatFormat::HALF, f64::NAN), f64::INFINITY);
    }
}
