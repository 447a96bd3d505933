//! The numbers that are printed, as bits. They are fixed, so that no verdict depends on the seed.

use clvet_framework::prelude::*;
use clvet_oracle::float::FloatFormat;

/// The limits of `scalar`, and numbers of few and of many digits.
pub fn list_integers(scalar: Scalar) -> Vec<u64> {
    let top_bit = 1 << (scalar.bits() - 1);
    let small = [0, 1, -1, 7, 8, -9, 10, 42, -99, 100, 255, 1000, -12_345].map(|x: i64| x as u64);
    let large = [
        top_bit - 1,
        top_bit,
        top_bit + 1,
        top_bit >> 1,
        0x0123_4567_89ab_cdef,
        0xfedc_ba98_7654_3210,
    ];
    small.into_iter().chain(large).collect()
}

/// These are normal numbers in every floating-point type. None is near a tie at the precisions in
/// use.
pub const TYPICAL: &[f64] = &[
    1.0,
    -1.0,
    3.0,
    10.0,
    -42.0,
    100.0,
    1.234_567_891,
    -7.654_321_987,
    0.333_333_333_333,
    0.012_345_678_9,
    -0.000_712_345_67,
    123.456_789_12,
    -4_321.987_654,
    60_001.234_5,
];
pub const ZEROS: &[f64] = &[0.0, -0.0];
/// These round to zero, or carry into a new digit.
pub const CARRIES: &[f64] =
    &[-0.000_000_01, 0.96, 9.999_999_9, -99.96, 0.099_999_999, 999_999.7, 0.000_099_999_999, 1.999];
/// Halfway between two decimal or hexadecimal numbers with 0, 1 or 2 digits after the point.
pub const TIES: &[f64] =
    &[0.5, 1.5, 2.5, -3.5, 0.25, 0.375, 1.125, 1.031_25, -1.093_75, 1.001_953_125];
/// Just above or below such a decimal tie.
pub const NEAR_TIES: &[f64] =
    &[0.500_001, 2.499_999, 2.500_01, 0.250_001, 0.349_99, 1.125_01, -2.674_99];
/// On both sides of the thresholds at which `g` changes style and exponents gain a digit.
pub const MAGNITUDES: &[f64] =
    &[1.2e-10, 1.2e-9, 0.000_012, 0.000_12, 120_000.0, 1_200_000.0, 4.3e9, 1.2e10, -1.9e19, 3e25];
pub const INFINITIES: &[f64] = &[f64::INFINITY, f64::NEG_INFINITY];
pub const NANS: &[f64] = &[f64::NAN, -f64::NAN];

pub fn encode_floats(scalar: Scalar, values: &[f64]) -> Vec<u64> {
    values.iter().map(|&value| FloatFormat::of(scalar).encode(value)).collect()
}

/// Typical values of `scalar`.
pub fn list_typical_values(scalar: Scalar) -> Vec<u64> {
    if scalar.is_float() { encode_floats(scalar, TYPICAL) } else { list_integers(scalar) }
}
