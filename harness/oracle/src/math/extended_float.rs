//! Reference values with an unbounded exponent, to round or to measure a result against.

use crate::float::{DoubleDouble, FloatFormat, ilogb, ldexp, pow2, ulp_exponent};

/// Within this relative distance of a power of two, a reference may be on the wrong side of it.
const POWER_OF_TWO_MARGIN: f64 = pow2(-64);

/// `significand * 2^exponent`, nonzero. The magnitude of the high part of `significand` is in [1,
/// 2).
#[derive(Clone, Copy, Debug)]
pub struct ExtendedFloat {
    pub(super) significand: DoubleDouble,
    pub(super) exponent: i32,
    /// The true magnitude is known to be at most `2^exponent`. `significand` is not accurate enough
    /// to distinguish a power of two from a slightly larger value, whose ulp is twice as large.
    pub(super) is_at_most_power_of_two: bool,
}

impl ExtendedFloat {
    /// `value * 2^shift`, for a finite, nonzero `value`.
    #[inline(always)]
    pub(super) fn new(value: impl Into<DoubleDouble>, shift: i32) -> Self {
        let value = value.into();
        let value_exponent = ilogb(value.0);
        Self {
            significand: value.ldexp(-value_exponent),
            exponent: value_exponent + shift,
            is_at_most_power_of_two: false,
        }
    }

    /// Records that the value does not exceed the power of two next to it, if it is within
    /// [`POWER_OF_TWO_MARGIN`] of one and `is_bounded`.
    #[inline(always)]
    pub(super) fn bound_by_power_of_two(self, is_bounded: impl FnOnce() -> bool) -> Self {
        let DoubleDouble(high, low) = self.significand;
        let is_close = high.abs() == 1.0 && low.abs() <= POWER_OF_TWO_MARGIN;
        Self { is_at_most_power_of_two: is_close && is_bounded(), ..self }
    }

    #[inline(always)]
    pub(super) fn multiply(self, factor: impl Into<DoubleDouble>) -> Self {
        Self::new(self.significand * factor, self.exponent)
    }

    #[inline(always)]
    pub(super) fn divide(self, other: Self) -> Self {
        Self::new(self.significand / other.significand, self.exponent - other.exponent)
    }

    /// For a value well within the range of `f64`.
    #[inline(always)]
    pub(super) fn to_double_double(self) -> DoubleDouble {
        self.significand.ldexp(self.exponent)
    }

    #[inline]
    pub fn to_f64(self) -> f64 {
        ldexp(self.significand.0, self.exponent)
    }

    /// `exponent`, minus one if the value is more than `threshold` below a power of two.
    #[inline]
    fn get_binade(self, threshold: f64) -> i32 {
        let DoubleDouble(high, low) = self.significand;
        self.exponent - i32::from(high.abs() == 1.0 && high * low < -threshold)
    }

    /// Rounds to `format`: to nearest with ties to even, or `toward_zero`.
    #[inline]
    pub fn round(self, format: FloatFormat, toward_zero: bool) -> f64 {
        let DoubleDouble(high, low) = self.significand;
        let unit_exponent = ulp_exponent(format, self.get_binade(0.0));
        let ulps = high.abs() * pow2((self.exponent - unit_exponent).max(-3));
        let integer = ulps as i64;
        let (fraction, residual) = (ulps - integer as f64, low * high.signum());
        let increment = match toward_zero {
            true => -i64::from(fraction == 0.0 && residual < 0.0),
            false if fraction != 0.5 => i64::from(fraction > 0.5),
            false if residual != 0.0 => i64::from(residual > 0.0),
            false => integer & 1,
        };
        let magnitude = ldexp((integer + increment) as f64, unit_exponent);
        let overflow = if toward_zero { format.max_finite() } else { f64::INFINITY };
        if magnitude > format.max_finite() { overflow } else { magnitude }.copysign(high)
    }

    /// The exponent of the ulp. A power of two has the smaller of its two gaps, a value that may be
    /// just above one the larger, and a value beyond the finite range the ulp of the largest one.
    #[inline]
    pub(super) fn get_ulp_exponent(self, format: FloatFormat) -> i32 {
        let binade = self.get_binade(POWER_OF_TWO_MARGIN) - i32::from(self.is_at_most_power_of_two);
        ulp_exponent(format, binade.min(format.max_exponent))
    }

    /// The error of `result` in ulps. Infinity counts as the successor of the largest finite value.
    #[inline]
    pub fn measure_error(self, result: f64, format: FloatFormat) -> f64 {
        let (unit_exponent, overflow_exponent) =
            (self.get_ulp_exponent(format), format.max_exponent + 1);
        let ulps = match result.is_infinite() {
            true if self.exponent >= overflow_exponent && result * self.significand.0 > 0.0 => {
                return 0.0;
            }
            true => ldexp(result.signum(), overflow_exponent - unit_exponent),
            false if result.is_nan() => return f64::INFINITY,
            false => ldexp(result, -unit_exponent),
        };
        let DoubleDouble(high, low) =
            self.significand.ldexp((self.exponent - unit_exponent).clamp(-200, 200));
        (ulps - high - low).abs()
    }
}
