//! The bit layout of `half`, `float` and `double`, and rounding to them in each mode.

use super::exponent::pow2;
use clvet_core::Scalar;
use half::f16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    NearestEven,
    TowardZero,
    Up,
    Down,
}

impl Rounding {
    pub const ALL: [Self; 4] = [Self::NearestEven, Self::TowardZero, Self::Up, Self::Down];

    /// The suffix in the names of builtins.
    pub fn suffix(self) -> &'static str {
        ["rte", "rtz", "rtp", "rtn"][self as usize]
    }

    /// Whether every inexact number with this sign is rounded away from zero.
    #[inline(always)]
    fn is_away_from_zero(self, negative: bool) -> bool {
        self == if negative { Self::Down } else { Self::Up }
    }

    /// Rounds `magnitude / 2^shift` to an integer. `magnitude` is below 2^62.
    #[inline(always)]
    pub fn shift_right(self, negative: bool, magnitude: u64, shift: u32) -> u64 {
        let shift = shift.min(63);
        let (quotient, remainder) = (magnitude >> shift, magnitude << 1 << (63 - shift));
        let increments = match self {
            Self::NearestEven => remainder > (1 << 63) - (quotient & 1),
            _ => (remainder != 0) & self.is_away_from_zero(negative),
        };
        quotient + u64::from(increments)
    }
}

/// `magnitude * 2^exponent`, with a sign.
#[derive(Clone, Copy, Debug)]
pub struct Dyadic {
    pub negative: bool,
    pub magnitude: u64,
    pub exponent: i32,
}

/// A binary interchange format of IEEE 754.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FloatFormat {
    pub scalar: Scalar,
    pub fraction_bits: u32,
    /// The exponent of the largest finite value.
    pub max_exponent: i32,
    /// The mask of the sign bit.
    pub sign: u64,
    /// The bits of +infinity, which are also the mask of the exponent field.
    pub infinity: u64,
}

impl FloatFormat {
    pub const HALF: Self = Self::of(Scalar::F16);
    pub const FLOAT: Self = Self::of(Scalar::F32);
    pub const DOUBLE: Self = Self::of(Scalar::F64);
    pub const ALL: [Self; 3] = [Self::HALF, Self::FLOAT, Self::DOUBLE];

    #[inline(always)]
    pub const fn of(scalar: Scalar) -> Self {
        let (fraction_bits, max_exponent) = match scalar {
            Scalar::F16 => (10, 15),
            Scalar::F32 => (23, 127),
            Scalar::F64 => (52, 1023),
            _ => panic!("`scalar` is not a floating-point type"),
        };
        let sign = 1 << (scalar.bits() - 1);
        Self { scalar, fraction_bits, max_exponent, sign, infinity: sign - (1 << fraction_bits) }
    }

    /// Selects the one of `values` that belongs to this format, in the order of [`Self::ALL`].
    #[inline]
    pub fn select<T: Copy>(self, values: [T; 3]) -> T {
        values[self.scalar.bytes() / 4]
    }

    /// The bits of the significand, including the implicit one.
    #[inline(always)]
    pub const fn precision(self) -> i32 {
        self.fraction_bits as i32 + 1
    }

    /// The exponent of the smallest normal value.
    #[inline(always)]
    pub fn min_exponent(self) -> i32 {
        1 - self.max_exponent
    }

    /// The exponent of the smallest subnormal value.
    #[inline(always)]
    pub fn min_subnormal_exponent(self) -> i32 {
        self.min_exponent() - self.fraction_bits as i32
    }

    /// The distance from 1 to the next larger value.
    #[inline(always)]
    pub fn epsilon(self) -> f64 {
        pow2(1 - self.precision())
    }

    #[inline(always)]
    pub fn max_finite(self) -> f64 {
        (2.0 - self.epsilon()) * pow2(self.max_exponent)
    }

    #[inline(always)]
    pub fn min_normal(self) -> f64 {
        pow2(self.min_exponent())
    }

    pub fn min_subnormal(self) -> f64 {
        self.scalar.decode_float(1)
    }

    /// The bit that is set in a quiet NaN and clear in a signalling one.
    #[inline(always)]
    pub fn quiet_bit(self) -> u64 {
        1 << (self.fraction_bits - 1)
    }

    /// The bits that every quiet NaN has.
    #[inline(always)]
    pub fn nan(self) -> u64 {
        self.infinity | self.quiet_bit()
    }

    #[inline(always)]
    pub fn is_nan(self, bits: u64) -> bool {
        bits & !self.sign > self.infinity
    }

    #[inline(always)]
    pub fn is_finite(self, bits: u64) -> bool {
        bits & !self.sign < self.infinity
    }

    #[inline(always)]
    pub fn is_subnormal(self, bits: u64) -> bool {
        (1..1 << self.fraction_bits).contains(&(bits & !self.sign))
    }

    /// Whether `value` is nonzero and below the normal range.
    #[inline]
    pub fn is_subnormal_value(self, value: f64) -> bool {
        value != 0.0 && value.abs() < self.min_normal()
    }

    /// Splits the `bits` of a finite value into its sign, integer significand and exponent.
    #[inline(always)]
    pub fn split(self, bits: u64) -> Dyadic {
        let binade_index = ((bits & !self.sign) >> self.fraction_bits).max(1) - 1;
        Dyadic {
            negative: bits & self.sign != 0,
            magnitude: (bits & !self.sign) - (binade_index << self.fraction_bits),
            exponent: self.min_subnormal_exponent() + binade_index as i32,
        }
    }

    /// The bits of `number`, correctly rounded.
    #[inline(always)]
    pub fn round(self, number: Dyadic, rounding: Rounding) -> u64 {
        let Dyadic { negative, magnitude, exponent } = number;
        let sign = if negative { self.sign } else { 0 };
        let leading_zeros = (magnitude | 1).leading_zeros();
        let normalized = magnitude << leading_zeros;
        let exponent = exponent + 63 - leading_zeros as i32;
        let sticky = normalized >> 2 | u64::from(normalized & 3 != 0);
        let binade = exponent.max(self.min_exponent());
        let shift = 61 - self.fraction_bits + (binade - exponent) as u32;
        // A significand that rounds up to a power of two carries into the exponent.
        let binade_index = (binade.min(self.max_exponent + 1) - self.min_exponent()) as u64;
        let bits =
            (binade_index << self.fraction_bits) + rounding.shift_right(negative, sticky, shift);
        let overflows = rounding == Rounding::NearestEven || rounding.is_away_from_zero(negative);
        sign | if magnitude == 0 { 0 } else { bits.min(self.infinity - u64::from(!overflows)) }
    }

    /// Converts `bits` from the format `from`. A NaN keeps only its sign.
    #[inline(always)]
    pub fn convert(self, from: Self, bits: u64, rounding: Rounding) -> u64 {
        if from.is_finite(bits) {
            return self.round(from.split(bits), rounding);
        }
        let sign = if bits & from.sign != 0 { self.sign } else { 0 };
        sign | if from.is_nan(bits) { self.nan() } else { self.infinity }
    }

    /// As [`Scalar::decode_float`], but a NaN becomes quiet and keeps only its sign.
    #[inline]
    pub fn decode(self, bits: u64) -> f64 {
        if bits & self.infinity == 0 || !self.is_finite(bits) {
            return f64::from_bits(Self::DOUBLE.convert(self, bits, Rounding::TowardZero));
        }
        let shifted = (bits & !self.sign) << (52 - self.fraction_bits);
        let magnitude = shifted + (((1023 - self.max_exponent) as u64) << 52);
        f64::from_bits(u64::from(bits & self.sign != 0) << 63 | magnitude)
    }

    /// The bits of `value`, correctly rounded to nearest.
    #[inline]
    pub fn encode(self, value: f64) -> u64 {
        self.convert(Self::DOUBLE, value.to_bits(), Rounding::NearestEven)
    }

    /// Like [`Self::encode`], with the host's instruction. A `half` may be rounded twice.
    #[inline(always)]
    pub fn encode_fast(self, value: f64) -> u64 {
        match self.scalar {
            Scalar::F16 => f16::from_f64(value).to_bits().into(),
            Scalar::F32 => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        }
    }

    /// The value that is `count` representable values further from zero than `value`.
    #[inline(always)]
    pub fn add_ulps(self, value: f64, count: i64) -> f64 {
        let bits = self.encode_fast(value.abs()).saturating_add_signed(count);
        self.scalar.decode_float(bits.min(self.infinity)).copysign(value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::float::exponent::ldexp;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    const HALF: FloatFormat = FloatFormat::HALF;

    #[test]
    fn every_half_round_trips() {
        for bits in (0..=u16::MAX).filter(|&bits| !HALF.is_nan(bits.into())) {
            let value = HALF.decode(bits.into());
            assert_eq!(value.to_bits(), f16::from_bits(bits).to_f64().to_bits());
            assert_eq!(HALF.encode(value), bits.into());
        }
    }

    #[test]
    fn encode_rounds_once_with_ties_to_even() {
        let tie = 1.0 + ldexp(1.0, -11);
        let values = [tie, tie + ldexp(1.0, -40), 65519.9, 65520.0, ldexp(1.0, -25)];
        assert_eq!(values.map(|value| HALF.encode(value)), [0x3c00, 0x3c01, 0x7bff, 0x7c00, 0]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 4096, ..ProptestConfig::default() })]

        #[test]
        fn directed_roundings_enclose_the_value(mantissa: i64, shift in 0..63u32, exponent in -230..90) {
            let value = ldexp((mantissa >> shift << shift) as f64, exponent);
            let round = |mode| f32::from_bits(FloatFormat::FLOAT.convert(FloatFormat::DOUBLE, value.to_bits(), mode) as u32);
            let [nearest, toward_zero, up, down] = Rounding::ALL.map(round);
            prop_assert_eq!(nearest.to_bits(), (value as f32).to_bits());
            prop_assert!(f64::from(down) <= value && value <= f64::from(up));
            prop_assert_eq!(up, if f64::from(nearest) == value { down } else { down.next_up() });
            prop_assert_eq!(toward_zero, if value < 0.0 { up } else { down });
        }
    }
}
