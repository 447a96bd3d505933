//! The set of acceptable results of one operation.

use super::config::FpConfig;
use super::double_double::DoubleDouble;
use super::exponent::{binade, ilogb, ldexp};
use super::format::FloatFormat;
use super::ulp::ulp_exponent;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AcceptanceInterval {
    Any,
    /// This value, including the sign of a zero. A NaN stands for every NaN.
    Exactly(f64),
    /// Like `Exactly`, but a zero may have either sign.
    Equal(f64),
    /// A closed range in which -0 is below +0, or every NaN if `low` is a NaN.
    Range {
        low: f64,
        high: f64,
        /// A zero of either sign is also acceptable.
        or_zero: bool,
    },
    /// `(center ± radius) * 2^exponent`, which may be outside the range of `f64`.
    Near {
        center: DoubleDouble,
        radius: f64,
        exponent: i32,
    },
}

impl AcceptanceInterval {
    /// From `a` to `b`, in either order. The sign of a zero is ignored.
    pub fn between(a: f64, b: f64) -> Self {
        let (low, high) = (a.min(b), a.max(b));
        Self::Range { low, high, or_zero: low <= 0.0 && high >= 0.0 }
    }

    /// From `value - error` to `value + error`.
    pub fn around(value: f64, error: f64) -> Self {
        Self::between(value - error, value + error)
    }

    /// Within `ulps` of `center * 2^exponent`. At a power of two, the ulp is the smaller gap.
    pub fn within_ulps(
        format: FloatFormat,
        ulps: f64,
        center: DoubleDouble,
        exponent: i32,
    ) -> Self {
        let DoubleDouble(high, low) = center;
        let is_in_lower_binade = high.abs() == binade(high) && low * high.signum() <= 0.0;
        let binade = if high == 0.0 {
            i32::MIN
        } else {
            ilogb(high) + exponent - i32::from(is_in_lower_binade)
        };
        let radius = ldexp(ulps, ulp_exponent(format, binade) - exponent);
        Self::Near { center, radius, exponent }
    }

    /// Adds the zeros of both signs if `may_flush`.
    pub fn or_zero(self, may_flush: bool) -> Self {
        if !may_flush || self == Self::Any {
            return self;
        }
        let (low, high) = self.bounds();
        Self::Range { low, high, or_zero: true }
    }

    /// Adds `count * 2^unit_exponent` to the radius of a `Near`. Other variants are unchanged.
    pub fn widen(mut self, count: f64, unit_exponent: i32) -> Self {
        if let Self::Near { radius, exponent, .. } = &mut self {
            *radius += ldexp(count, unit_exponent - *exponent);
        }
        self
    }

    /// Whether `result` approximates the center of a `Near`, however coarsely: to within an eighth
    /// of its magnitude, or 16 times the radius.
    pub fn is_approximated_by(self, result: f64) -> bool {
        let Self::Near { center, radius, exponent } = self else { return false };
        let radius = (16.0 * radius).max(center.0.abs() / 8.0);
        Self::Near { center, radius, exponent }.contains(result)
    }

    /// The lower and the upper bound, without the zeros that `or_zero` adds.
    #[inline]
    pub fn bounds(self) -> (f64, f64) {
        match self {
            Self::Any => (f64::NEG_INFINITY, f64::INFINITY),
            Self::Exactly(value) | Self::Equal(value) => (value, value),
            Self::Range { low, high, .. } => (low, high),
            Self::Near { center, radius, exponent } => {
                (ldexp(center.0 - radius, exponent), ldexp(center.0 + radius, exponent))
            }
        }
    }

    #[inline]
    pub fn contains(self, result: f64) -> bool {
        match self {
            Self::Any => true,
            Self::Exactly(value) | Self::Equal(value) | Self::Range { low: value, .. }
                if value.is_nan() =>
            {
                result.is_nan()
            }
            Self::Exactly(value) => value.to_bits() == result.to_bits(),
            Self::Equal(value) => value == result,
            Self::Range { low, high, or_zero } => {
                or_zero && result == 0.0
                    || !result.is_nan()
                        && low.total_cmp(&result).is_le()
                        && result.total_cmp(&high).is_le()
            }
            Self::Near { center: DoubleDouble(high, low), radius, exponent } => {
                (ldexp(result, -exponent) - high - low).abs() <= radius
            }
        }
    }

    /// Like [`Self::contains`], but allows for overflow and flushing under `config`.
    /// `is_operand_flushed` leaves the sign of a zero unspecified.
    pub fn accepts(self, config: FpConfig, is_operand_flushed: bool, result: f64) -> bool {
        let may_be_flushed = config.flushes_subnormals && result == 0.0;
        match self {
            Self::Exactly(0.0) if is_operand_flushed => result == 0.0,
            Self::Exactly(value) | Self::Equal(value) => {
                self.contains(result) || may_be_flushed && config.is_subnormal(value)
            }
            Self::Near { center: DoubleDouble(high, _), radius, exponent } => {
                let (format, max_finite) = (config.format, config.format.max_finite());
                if result.is_infinite() || config.rounds_toward_zero && result.abs() == max_finite {
                    return high * result.signum() + radius >= ldexp(max_finite, -exponent);
                }
                self.contains(result)
                    || may_be_flushed
                        && high.abs() - radius < ldexp(1.0, format.min_exponent() - exponent)
            }
            Self::Any | Self::Range { .. } => self.contains(result),
        }
    }
}

/// To follow the word "expected".
impl fmt::Display for AcceptanceInterval {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Any => f.write_str("any value"),
            Self::Exactly(value) | Self::Equal(value) => write!(f, "{value:?}"),
            Self::Range { low, high, or_zero } => {
                write!(f, "{low:?}")?;
                if low < high {
                    write!(f, " to {high:?}")?;
                }
                f.write_str(if or_zero && (low > 0.0 || high < 0.0) { " or 0" } else { "" })
            }
            Self::Near { center, radius, exponent } => {
                let (center, radius) = (ldexp(center.0, exponent), ldexp(radius, exponent));
                write!(f, "{center:?} to within {radius:.3e}")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::AcceptanceInterval::{self, Equal, Exactly};
    use super::*;

    const SINGLE: FpConfig = FpConfig::ieee(FloatFormat::FLOAT);

    fn create_interval(exponent: i32) -> AcceptanceInterval {
        AcceptanceInterval::within_ulps(SINGLE.format, 2.0, 1.5.into(), exponent)
    }

    #[test]
    fn interval_ends_at_its_ulp_bound() {
        let contains = |ulps| create_interval(40).contains(ldexp(1.5 + ldexp(ulps, -23), 40));
        let errors = [-3.0, -2.0, 2.0, 3.0, f64::NAN];
        assert_eq!(errors.map(contains), [false, true, true, false, false]);
    }

    #[test]
    fn ulp_doubles_only_above_a_power_of_two() {
        for (low, max_count_above) in [(-1e-30, 1), (0.0, 1), (1e-30, 3)] {
            let interval =
                AcceptanceInterval::within_ulps(SINGLE.format, 3.0, DoubleDouble(1.0, low), 5);
            let contains = |count| interval.contains(SINGLE.format.add_ulps(32.0, count));
            assert!(contains(max_count_above) && !contains(max_count_above + 1), "low = {low:e}");
        }
    }

    #[test]
    fn only_results_at_the_limits_of_the_format_overflow_or_flush() {
        let flushing = FpConfig { flushes_subnormals: true, ..SINGLE };
        let accepts =
            |config, exponent, result| create_interval(exponent).accepts(config, false, result);
        assert!(accepts(SINGLE, 128, f64::INFINITY) && !accepts(SINGLE, 127, f64::INFINITY));
        assert!(!accepts(SINGLE, 128, f64::NEG_INFINITY) && !accepts(SINGLE, 128, f32::MAX.into()));
        assert!(accepts(flushing, -127, 0.0) && !accepts(flushing, -126, 0.0));
        assert!(!accepts(SINGLE, -127, 0.0));
        assert!(!Exactly(-0.0).accepts(flushing, false, 0.0));
        assert!(Exactly(-0.0).accepts(flushing, true, 0.0));
    }

    #[test]
    fn variants_differ_in_the_sign_of_zero() {
        assert!(!Exactly(0.0).contains(-0.0) && Equal(0.0).contains(-0.0));
        assert!(AcceptanceInterval::between(1.0, 0.0).contains(-0.0));
        let flushable = Exactly(1e-40).or_zero(true);
        assert_eq!(
            [-0.0, 1e-40, 1e-41].map(|result| flushable.contains(result)),
            [true, true, false]
        );
        assert_eq!(flushable.to_string(), "1e-40 or 0");
    }
}
