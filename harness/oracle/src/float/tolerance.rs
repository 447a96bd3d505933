//! Bounds on the error of a result.

#![allow(unpredictable_function_pointer_comparisons, reason = "`PerCall` is never compared")]

use super::format::FloatFormat;
use super::interval::AcceptanceInterval;
use super::ulp::reference_ulp;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tolerance {
    /// Correctly rounded, which is exact where the value needs no rounding.
    CorrectlyRounded,
    Ulps(f64),
    Absolute(f64),
    /// The larger of the two.
    UlpsOrAbsolute {
        ulps: f64,
        absolute: f64,
    },
    /// A tolerance that depends on the arguments, the exact result, and whether the profile is
    /// embedded. The function returns another variant.
    PerCall(fn([f64; 3], f64, bool) -> Tolerance),
    /// Any error, except in the edge cases that the specification lists.
    EdgeCasesOnly,
    /// Any result.
    Unbounded,
}

impl Tolerance {
    /// The tolerance of one call, which is never [`Tolerance::PerCall`].
    #[inline]
    pub fn resolve(self, args: [f64; 3], exact_result: f64, is_embedded: bool) -> Self {
        match self {
            Self::PerCall(compute) => compute(args, exact_result, is_embedded),
            _ => self,
        }
    }

    /// The bound in ulps and the absolute bound, of which the larger applies.
    #[inline]
    pub fn to_bounds(self) -> (f64, f64) {
        match self {
            Self::CorrectlyRounded => (0.0, 0.0),
            Self::Ulps(ulps) => (ulps, 0.0),
            Self::Absolute(absolute) => (0.0, absolute),
            Self::UlpsOrAbsolute { ulps, absolute } => (ulps, absolute),
            Self::EdgeCasesOnly | Self::Unbounded => (f64::INFINITY, 0.0),
            Self::PerCall(_) => panic!("`Tolerance::PerCall` has no bounds until it is resolved"),
        }
    }

    /// The results within this tolerance of `expected`, a value of `format`. The sign of a zero is
    /// ignored, and an infinity or a NaN matches only itself.
    pub fn to_interval(self, format: FloatFormat, expected: f64) -> AcceptanceInterval {
        if !expected.is_finite() {
            return AcceptanceInterval::Equal(expected);
        }
        let (ulps, absolute) = self.to_bounds();
        let radius = (ulps * reference_ulp(format, expected)).max(absolute).max(0.0);
        AcceptanceInterval::Near { center: expected.into(), radius, exponent: 0 }
    }
}

/// To follow the word "within".
impl fmt::Display for Tolerance {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::CorrectlyRounded => f.write_str("correct rounding"),
            Self::Ulps(ulps) | Self::UlpsOrAbsolute { ulps, absolute: 0.0 } => {
                write!(f, "{ulps} ulp")
            }
            Self::Absolute(absolute) => write!(f, "{absolute:?}"),
            Self::UlpsOrAbsolute { ulps, absolute } => write!(f, "{ulps} ulp or {absolute:?}"),
            Self::PerCall(_) => f.write_str("a bound that depends on the arguments"),
            Self::EdgeCasesOnly | Self::Unbounded => f.write_str("any error"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn interval_ends_at_the_bound() {
        let (format, epsilon) = (FloatFormat::FLOAT, FloatFormat::FLOAT.epsilon());
        let both = Tolerance::UlpsOrAbsolute { ulps: 1.0, absolute: 2.0 * epsilon };
        for tolerance in [Tolerance::Ulps(2.0), Tolerance::Absolute(2.0 * epsilon), both] {
            let contains = |ulps| tolerance.to_interval(format, 1.5).contains(1.5 + ulps * epsilon);
            assert_eq!([-2.5, -2.0, 2.0, 3.0].map(contains), [false, true, true, false]);
        }
    }

    #[test]
    fn power_of_two_has_the_smaller_ulp() {
        let format = FloatFormat::FLOAT;
        let contains = |count| {
            Tolerance::Ulps(3.0).to_interval(format, 2.0).contains(format.add_ulps(2.0, count))
        };
        assert_eq!([-4, -3, 1, 2].map(contains), [false, true, true, false]);
    }

    #[test]
    fn nonfinite_value_matches_only_itself() {
        let interval = |expected| Tolerance::Ulps(9.0).to_interval(FloatFormat::HALF, expected);
        assert!(interval(f64::NAN).contains(-f64::NAN) && !interval(f64::NAN).contains(0.0));
        assert!(!interval(f64::INFINITY).contains(65504.0));
        assert!(!interval(65504.0).contains(f64::INFINITY));
    }
}
