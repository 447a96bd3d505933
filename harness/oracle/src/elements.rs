//! Arrays whose element type is known only at run time, stored as the bytes of a buffer.

use crate::float::FloatFormat;
use clvet_core::{Scalar, decode_bits};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Elements {
    pub scalar: Scalar,
    pub bytes: Vec<u8>,
}

impl Elements {
    /// Keeps the low bits of each value.
    pub fn new(scalar: Scalar, values: &[u64]) -> Self {
        let values = values.iter();
        let bytes = match scalar.bytes() {
            1 => values.map(|&bits| bits as u8).collect(),
            2 => values.flat_map(|&bits| (bits as u16).to_ne_bytes()).collect(),
            4 => values.flat_map(|&bits| (bits as u32).to_ne_bytes()).collect(),
            _ => values.flat_map(|&bits| bits.to_ne_bytes()).collect(),
        };
        Self { scalar, bytes }
    }

    /// The bits of an element.
    pub fn get(&self, index: usize) -> u64 {
        let size = self.scalar.bytes();
        decode_bits(&self.bytes[index * size..][..size])
    }
}

/// `bits` as an element that every device must copy unchanged: a NaN is made quiet, because
/// signalling NaNs need not be supported.
pub fn make_nan_quiet(scalar: Scalar, bits: u64) -> u64 {
    let bits = bits & scalar.mask();
    let format = scalar.is_float().then(|| FloatFormat::of(scalar));
    format.filter(|format| format.is_nan(bits)).map_or(bits, |format| bits | format.nan())
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    #[test]
    fn only_signalling_nans_are_changed() {
        let halves = [0x7c00, 0xfc01, 0x7e01, 0x8001].map(|bits| make_nan_quiet(Scalar::F16, bits));
        assert_eq!(halves, [0x7c00, 0xfe01, 0x7e01, 0x8001]);
        assert_eq!(make_nan_quiet(Scalar::F32, 0x7f80_0001), 0x7fc0_0001);
        assert_eq!(make_nan_quiet(Scalar::U32, 0x1_7f80_0001), 0x7f80_0001);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn elements_keep_their_low_bits(scalar in prop::sample::select(&Scalar::ALL[..]), values: [u64; 5]) {
            let elements = Elements::new(scalar, &values);
            prop_assert_eq!(elements.bytes.len(), 5 * scalar.bytes());
            prop_assert_eq!([0, 1, 2, 3, 4].map(|index| elements.get(index)), values.map(|bits| bits & scalar.mask()));
        }
    }
}
