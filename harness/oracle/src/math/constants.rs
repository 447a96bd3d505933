//! Mathematical constants.

use crate::float::{DoubleDouble, pow2};
use std::f64::consts as rounded;

pub(super) const PI: DoubleDouble = DoubleDouble(rounded::PI, 1.2246467991473532e-16);
pub(super) const HALF_PI: DoubleDouble = DoubleDouble(PI.0 / 2.0, PI.1 / 2.0);
pub(super) const INV_PI: DoubleDouble = DoubleDouble(rounded::FRAC_1_PI, -1.9678676675182486e-17);
pub(super) const LN_2: DoubleDouble = DoubleDouble(rounded::LN_2, 2.3190468138462996e-17);
pub(super) const LN_10: DoubleDouble = DoubleDouble(rounded::LN_10, -2.1707562233822494e-16);
pub(super) const LOG2_E: DoubleDouble = DoubleDouble(rounded::LOG2_E, 2.0355273740931033e-17);
pub(super) const LOG10_E: DoubleDouble = DoubleDouble(rounded::LOG10_E, 1.098319650216765e-17);
pub(super) const TWO_OVER_SQRT_PI: DoubleDouble =
    DoubleDouble(rounded::FRAC_2_SQRT_PI, 1.533545961316588e-17);
pub(super) const LN_SQRT_TWO_PI: DoubleDouble =
    DoubleDouble(0.9189385332046728, -3.8782941580672414e-17);
pub(super) const THIRD: DoubleDouble = DoubleDouble(1.0 / 3.0, 1.850371707708594e-17);

/// The coefficients of `1/z`, `1/z³` and so on in Stirling's series for `log(gamma(z))`.
pub(super) const STIRLING: [f64; 9] = [
    1.0 / 12.0,
    -1.0 / 360.0,
    1.0 / 1260.0,
    -1.0 / 1680.0,
    1.0 / 1188.0,
    -691.0 / 360360.0,
    1.0 / 156.0,
    -3617.0 / 122400.0,
    43867.0 / 244188.0,
];

/// The 64 bits of 2/π from `bit_offset` after the binary point.
pub(super) const fn get_two_over_pi_bits(bit_offset: i32) -> u64 {
    const WORDS: [u64; 21] = [
        0,
        0xa2f9836e4e441529,
        0xfc2757d1f534ddc0,
        0xdb6295993c439041,
        0xfe5163abdebbc561,
        0xb7246e3a424dd2e0,
        0x06492eea09d1921c,
        0xfe1deb1cb129a73e,
        0xe88235f52ebb4484,
        0xe99c7026b45f7e41,
        0x3991d639835339f4,
        0x9c845f8bbdf9283b,
        0x1ff897ffde05980f,
        0xef2f118b5a0a6d1f,
        0x6d367ecf27cb09b7,
        0x4f463f669e5fea2d,
        0x7527bac7ebe5f17b,
        0x3d0739f78a5292ea,
        0x6bfb5fb11f8d5d08,
        0x56033046fc7b6bab,
        0xf0cfbc209af4361d,
    ];
    let (word, bit) = ((bit_offset + 64) as usize / 64, (bit_offset + 64) % 64);
    (((WORDS[word] as u128) << 64 | WORDS[word + 1] as u128) << bit >> 64) as u64
}

/// The 159 bits of 2/π from `bit_offset`, as a fraction that is the sum of three `f64`.
pub(super) const fn split_two_over_pi(bit_offset: i32) -> [f64; 3] {
    const fn get_term(bit_offset: i32, term_offset: i32) -> f64 {
        (get_two_over_pi_bits(bit_offset + term_offset) >> 11) as f64 * pow2(-53 - term_offset)
    }
    [get_term(bit_offset, 0), get_term(bit_offset, 53), get_term(bit_offset, 106)]
}
