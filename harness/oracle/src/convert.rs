//! Conversions between all scalar types, on zero-extended bits.

use crate::float::{Dyadic, FloatFormat, Rounding};
use crate::integer;
use crate::simd::dispatch_simd;
use clvet_core::Scalar;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Conversion {
    pub from: Scalar,
    pub to: Scalar,
    pub saturate: bool,
    pub rounding: Rounding,
}

/// A result must have `bits` wherever `mask` has ones. An empty `mask` is implementation-defined,
/// and the `mask` of a NaN covers the bits that all quiet NaNs share.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MaskedBits {
    pub bits: u64,
    pub mask: u64,
}

impl Conversion {
    pub fn apply(self, source: u64) -> MaskedBits {
        let (mut bits, mut mask) = ([source], [0]);
        self.apply_all(&mut bits, &mut mask);
        MaskedBits { bits: bits[0], mask: mask[0] }
    }

    /// Replaces each of `values` with the bits of its result, and writes its mask to `masks`.
    pub fn apply_all(self, values: &mut [u64], masks: &mut [u64]) {
        // A loop for each mode has no branch, and so is vectorised.
        dispatch_simd(
            #[inline(always)]
            || match self.rounding {
                Rounding::NearestEven => {
                    self.apply_with_rounding(Rounding::NearestEven, values, masks)
                }
                Rounding::TowardZero => {
                    self.apply_with_rounding(Rounding::TowardZero, values, masks)
                }
                Rounding::Up => self.apply_with_rounding(Rounding::Up, values, masks),
                Rounding::Down => self.apply_with_rounding(Rounding::Down, values, masks),
            },
        );
    }

    #[inline(always)]
    fn apply_with_rounding(self, rounding: Rounding, values: &mut [u64], masks: &mut [u64]) {
        let (pairs, full_mask) = (values.iter_mut().zip(masks), self.to.mask());
        let format = |ty: Scalar| ty.is_float().then(|| FloatFormat::of(ty));
        let sign = u64::from(self.from.is_signed_integer()) << (self.from.bits() - 1);
        match (format(self.from), format(self.to)) {
            (None, None) => {
                // In C99, converting an out-of-range value to a signed type is
                // implementation-defined.
                let is_always_defined = self.saturate || !self.to.is_signed_integer();
                let limits = MagnitudeLimits::of(self.to);
                for (value, mask) in pairs {
                    let Dyadic { negative, magnitude, .. } = split_integer(sign, *value);
                    let limit = limits.get_for_sign(negative);
                    let magnitude = if self.saturate { magnitude.min(limit) } else { magnitude };
                    *mask = if is_always_defined | (magnitude <= limit) { full_mask } else { 0 };
                    *value = apply_sign(negative, magnitude) & *mask;
                }
            }
            (None, Some(to)) => {
                for (value, mask) in pairs {
                    (*value, *mask) = (to.round(split_integer(sign, *value), rounding), full_mask);
                }
            }
            (Some(from), Some(to)) => {
                for (value, mask) in pairs {
                    *mask = if from.is_nan(*value) { to.nan() } else { full_mask };
                    *value = to.convert(from, *value, rounding) & *mask;
                }
            }
            (Some(from), None) => {
                let limits = MagnitudeLimits::of(self.to);
                let float_limits = limits.round_toward_zero(from);
                for (value, mask) in pairs {
                    let Dyadic { negative, magnitude, exponent } = from.split(*value);
                    let is_in_range = *value & !from.sign <= float_limits.get_for_sign(negative);
                    let integer_part =
                        rounding.shift_right(negative, magnitude, (-exponent).max(0) as u32);
                    let rounded = integer_part << exponent.clamp(0, 63);
                    let limit = if from.is_nan(*value) { 0 } else { limits.get_for_sign(negative) };
                    *mask = if is_in_range | self.saturate { full_mask } else { 0 };
                    *value =
                        apply_sign(negative, if is_in_range { rounded } else { limit }) & *mask;
                }
            }
        }
    }
}

#[inline(always)]
fn apply_sign(negative: bool, magnitude: u64) -> u64 {
    if negative { magnitude.wrapping_neg() } else { magnitude }
}

/// `sign` is the sign bit of the integer's type, or zero if it is unsigned.
#[inline(always)]
fn split_integer(sign: u64, bits: u64) -> Dyadic {
    let (negative, extended) = (bits & sign != 0, (bits ^ sign).wrapping_sub(sign));
    Dyadic { negative, magnitude: apply_sign(negative, extended), exponent: 0 }
}

/// The magnitudes of the minimum and the maximum of an integer type.
#[derive(Clone, Copy)]
struct MagnitudeLimits(u64, u64);

impl MagnitudeLimits {
    fn of(ty: Scalar) -> Self {
        let (min, max) = integer::get_limits(ty);
        Self(min.unsigned_abs() as u64, max as u64)
    }

    /// The bits of the floats of largest magnitude within these limits.
    fn round_toward_zero(self, format: FloatFormat) -> Self {
        let round = |limit| format.round(split_integer(0, limit), Rounding::TowardZero);
        Self(round(self.0), round(self.1))
    }

    #[inline(always)]
    fn get_for_sign(self, negative: bool) -> u64 {
        if negative { self.0 } else { self.1 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::float::ldexp;
    use Rounding::*;
    use Scalar::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    fn convert(from: Scalar, to: Scalar, saturate: bool, mode: Rounding, bits: u64) -> Option<u64> {
        let expected = Conversion { from, to, saturate, rounding: mode }.apply(bits);
        (expected.mask != 0).then_some(expected.bits)
    }

    #[test]
    fn only_saturation_defines_out_of_range_results() {
        for (value, saturated) in [(f64::NAN, 0), (127.5, 127), (f64::NEG_INFINITY, 0x80)] {
            assert_eq!(convert(F64, I8, true, Up, value.to_bits()), Some(saturated));
            assert_eq!(convert(F64, I8, false, Up, value.to_bits()), None);
        }
        assert_eq!(convert(F16, U64, true, Down, 0x7c00), Some(u64::MAX));
        assert_eq!(convert(F16, U8, false, Down, 0x8000), Some(0));
        assert_eq!(convert(I32, I8, false, Up, 300), None);
        assert_eq!(convert(I32, U8, false, Up, 300), Some(44));
        assert_eq!(convert(U32, F16, false, TowardZero, 70_000), Some(0x7bff));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 4096, ..ProptestConfig::default() })]

        #[test]
        fn conversions_agree_with_those_of_rust(bits: i64, shift in 0..64u32, exponent in -8..8) {
            let integer = bits >> shift;
            let (bits, value) = (integer as u64, ldexp(integer as f64, exponent));
            let rounded = [value.round_ties_even(), value.trunc(), value.ceil(), value.floor()];
            for (mode, rounded) in Rounding::ALL.into_iter().zip(rounded) {
                let to = |to| convert(F64, to, true, mode, value.to_bits()).unwrap();
                prop_assert_eq!([to(I64), to(U64)], [rounded as i64 as u64, rounded as u64]);
                prop_assert_eq!([to(I16), to(U32)], [(rounded as i16 as u16).into(), u64::from(rounded as u32)]);
            }
            prop_assert_eq!(convert(I64, F32, false, NearestEven, bits), Some((integer as f32).to_bits().into()));
            prop_assert_eq!(convert(U64, F64, false, NearestEven, bits), Some((bits as f64).to_bits()));
            prop_assert_eq!(convert(I32, I64, false, Up, bits as u32 as u64), Some(integer as i32 as u64));
            prop_assert_eq!(convert(I64, U16, true, Up, bits), Some(integer.clamp(0, 0xffff) as u64));
        }
    }
}
