//! Double-double arithmetic, which has about 104 bits of precision.

use super::exponent::ldexp;
use std::ops::{Add, Div, Mul, Neg, Sub};

/// An unevaluated sum: the high part, and the rounding error of the high part.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct DoubleDouble(pub f64, pub f64);

impl DoubleDouble {
    pub const ONE: Self = Self(1.0, 0.0);

    /// The exact sum (2Sum), unless `|y|` is `f64::MAX`: an intermediate may then overflow.
    #[inline(always)]
    pub fn sum(x: f64, y: f64) -> Self {
        let high = x + y;
        let y_rounded = high - x;
        Self(high, (x - (high - y_rounded)) + (y - y_rounded))
    }

    /// The exact product.
    #[inline(always)]
    pub fn product(x: f64, y: f64) -> Self {
        Self(x * y, x.mul_add(y, -(x * y)))
    }

    /// The exact sum (Fast2Sum), where `|large| >= |small|`.
    #[inline(always)]
    pub(crate) fn ordered_sum(large: f64, small: f64) -> Self {
        Self(large + small, small - (large + small - large))
    }

    /// `self * 2^exponent`
    #[inline(always)]
    pub fn ldexp(self, exponent: i32) -> Self {
        Self(ldexp(self.0, exponent), ldexp(self.1, exponent))
    }

    /// Negated if `sign` is negative.
    #[inline(always)]
    pub fn mul_sign(self, sign: f64) -> Self {
        let flip = |value: f64| f64::from_bits(value.to_bits() ^ sign.to_bits() & 1 << 63);
        Self(flip(self.0), flip(self.1))
    }

    #[inline(always)]
    pub fn sqrt(self) -> Self {
        let root = self.0.sqrt();
        let residual = root.mul_add(-root, self.0) + self.1;
        match (root, self.1) {
            (0.0, _) => self,
            // The square root of an `f64` is already correctly rounded, even close to a tie.
            (_, 0.0) => Self(root, residual / (2.0 * root)),
            _ => Self::ordered_sum(root, residual / (2.0 * root)),
        }
    }
}

impl From<f64> for DoubleDouble {
    #[inline(always)]
    fn from(value: f64) -> Self {
        Self(value, 0.0)
    }
}

impl Neg for DoubleDouble {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(-self.0, -self.1)
    }
}

impl<T: Into<DoubleDouble>> Add<T> for DoubleDouble {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: T) -> Self {
        let other = other.into();
        let Self(high, low) = Self::sum(self.0, other.0);
        Self::ordered_sum(high, low + (self.1 + other.1))
    }
}

impl<T: Into<DoubleDouble>> Sub<T> for DoubleDouble {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: T) -> Self {
        self + -other.into()
    }
}

impl<T: Into<DoubleDouble>> Mul<T> for DoubleDouble {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: T) -> Self {
        let other = other.into();
        let Self(high, low) = Self::product(self.0, other.0);
        Self::ordered_sum(high, self.0.mul_add(other.1, self.1.mul_add(other.0, low)))
    }
}

impl<T: Into<DoubleDouble>> Div<T> for DoubleDouble {
    type Output = Self;

    #[inline(always)]
    fn div(self, other: T) -> Self {
        let other = other.into();
        let quotient = self.0 / other.0;
        let residual = quotient.mul_add(-other.0, self.0) + quotient.mul_add(-other.1, self.1);
        // For two `f64`, the high part is the rounded quotient and the low part has the exact sign.
        Self::ordered_sum(quotient, residual / other.0)
    }
}
