//! Edge values and random values, as bits.

use super::OverloadTypes;
use crate::column::scatter_lanes;
use crate::{Column, Inputs, Lane, inputs, verifier};
use clvet_core::Scalar;
use clvet_framework::Random;
use clvet_oracle::float::FloatFormat;
use rand::Rng;
use std::ops::RangeInclusive;
use std::sync::Arc;

/// The most important values come first.
pub fn list_integer_edges(ty: Scalar) -> [u64; 13] {
    let (ones, sign_bit, middle) = (ty.mask(), 1 << (ty.bits() - 1), 1 << (ty.bits() / 2));
    let [byte_signs, byte_magnitudes] = [0x80, 0x7f].map(|byte| ones / 0xff * byte);
    [
        0,
        sign_bit,
        ones,
        1,
        sign_bit - 1,
        2,
        byte_signs,
        byte_magnitudes,
        ones - 1,
        sign_bit + 1,
        sign_bit - 2,
        middle,
        middle - 1,
    ]
}

/// Random bits, which half of the time end in a run of zeros, a run of ones, or zeros and a one.
/// Those are the ties of rounding, their neighbours, and the longest carries.
#[inline]
fn sample_bits(random: &mut Random, bits: u32) -> u64 {
    let (value, choice) = (random.next_u64(), random.next_u64());
    let run = ((choice >> 32) * u64::from(bits)) >> 32;
    let with_run =
        (value >> run << run).wrapping_add([0, 0, 1, u64::MAX][choice as usize >> 1 & 3]);
    (if choice & 1 == 0 { value } else { with_run }) & u64::MAX >> (64 - bits)
}

/// An integer of either sign, half of the time with fewer significant bits than `ty`.
#[inline]
pub fn sample_integer(random: &mut Random, ty: Scalar) -> u64 {
    let choice = random.next_u64();
    let unused = (choice >> 2) as u32 % ty.bits() * (choice & 1) as u32;
    (sample_bits(random, ty.bits() - unused) ^ (choice >> 1 & 1).wrapping_neg()) & ty.mask()
}

/// A finite value of either sign. `exponents` is clamped to the range of `format`.
#[inline]
pub fn sample_float(
    random: &mut Random,
    format: FloatFormat,
    exponents: RangeInclusive<i32>,
) -> u64 {
    let min_exponent = format.min_subnormal_exponent().max(*exponents.start());
    let max_exponent = format.max_exponent.min(*exponents.end()).max(min_exponent);
    let choice = random.next_u64();
    let exponent =
        min_exponent + (((choice >> 32) * (max_exponent - min_exponent + 1) as u64) >> 32) as i32;
    let significand = 1 << format.fraction_bits | sample_bits(random, format.fraction_bits);
    let magnitude = match exponent - format.min_exponent() {
        steps @ 0.. => ((steps as u64) << format.fraction_bits) + significand,
        steps => significand >> -steps,
    };
    (format.sign * (choice & 1)) | magnitude
}

/// Every exponent, for [`sample_float`].
pub const ALL_EXPONENTS: RangeInclusive<i32> = i32::MIN..=i32::MAX;

/// Zeros, ones, the limits of each range, and a quiet NaN of each sign.
pub fn list_float_edges(format: FloatFormat) -> Vec<u64> {
    let (normal, one) = (1 << format.fraction_bits, format.encode(1.0));
    let signed = [0, one, format.infinity, format.nan(), format.infinity - 1, 1];
    let signed = signed.into_iter().flat_map(|bits| [bits, bits | format.sign]);
    signed.chain([one - 1, one + 1, normal, normal - 1, format.encode(0.5)]).collect()
}

/// A few calls for constant folding, in which each argument has its own stride through its list.
pub fn create_literals(lists: &[&[u64]]) -> Arc<dyn Inputs> {
    let value = |arg: usize, call: usize| {
        lists.get(arg).map_or(0, |list| list[call * (arg + 1) % list.len().min(7)])
    };
    inputs::from_list((0..6).map(|call| std::array::from_fn(|arg| value(arg, call))).collect())
}

/// Applies `map_lane` to the `unconstrained` inputs, after scalar arguments are broadcast. The
/// mapped value of a scalar argument may depend only on scalar arguments.
pub fn map_inputs(
    unconstrained: Arc<dyn Inputs>,
    signature: &OverloadTypes,
    map_lane: impl Fn(Lane) -> Lane + Send + Sync + 'static,
) -> Arc<dyn Inputs> {
    let (types, width) = (signature.args.clone(), signature.ty.width);
    inputs::from_fn(unconstrained.lane_count(), move |start, random, args| {
        unconstrained.fill(start, random, args);
        let scalars = args.iter_mut().zip(&types).filter(|(_, ty)| ty.width < width);
        scalars.for_each(|(arg, _)| arg.broadcast(width));
        let columns: Vec<_> =
            args.iter().map(|arg| Column { scalar: arg.scalar, bytes: arg.bytes }).collect();
        let lanes =
            (0..args[0].lane_count()).map(|index| map_lane(verifier::gather_lane(&columns, index)));
        let lanes: Vec<_> = lanes.collect();
        scatter_lanes(&lanes, args);
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use clvet_oracle::float::ilogb;
    use std::collections::BTreeSet;

    #[test]
    fn floats_have_exactly_the_requested_exponents() {
        let (format, mut random) = (FloatFormat::of(Scalar::F32), Random::new(0, ""));
        for (requested, expected) in [(ALL_EXPONENTS, -149..=127), (-3..=5, -3..=5)] {
            let sample =
                |_| ilogb(format.decode(sample_float(&mut random, format, requested.clone())));
            assert!((0..10_000).map(sample).collect::<BTreeSet<_>>().into_iter().eq(expected));
        }
    }

    #[test]
    fn integers_have_every_length() {
        let mut random = Random::new(0, "");
        let lengths =
            (0..1 << 13).map(|_| sample_integer(&mut random, Scalar::U64).leading_zeros());
        assert!(lengths.collect::<BTreeSet<_>>().into_iter().eq(0..=64));
    }
}
