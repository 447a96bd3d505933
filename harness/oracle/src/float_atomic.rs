//! The acceptable values of the object after each atomic function of cl_ext_float_atomics.

use crate::float::FloatFormat;
use crate::serial::Update;
use clvet_core::Scalar;

/// Whether the object may hold `actual` after the update. Neither input is a signalling NaN.
pub fn accepts_result(update: Update, scalar: Scalar, old: u64, operand: u64, actual: u64) -> bool {
    let (format, expected) = (FloatFormat::of(scalar), update.apply(scalar, old, operand));
    let is_either_zero = matches!(update, Update::Min | Update::Max)
        && (old | operand) & !format.sign == 0
        && (actual == old || actual == operand);
    actual == expected || is_either_zero || format.is_nan(actual) && format.is_nan(expected)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    fn accepts_floats(update: Update, values: [f32; 3]) -> bool {
        let [old, operand, actual] = values.map(|value| value.to_bits().into());
        accepts_result(update, Scalar::F32, old, operand, actual)
    }

    #[test]
    fn min_and_max_ignore_nan_and_accept_either_zero() {
        for update in [Update::Min, Update::Max] {
            assert!(
                accepts_floats(update, [f32::NAN, 1.0, 1.0])
                    && accepts_floats(update, [1.0, f32::NAN, 1.0])
            );
            assert!(!accepts_floats(update, [1.0, f32::NAN, f32::NAN]));
            assert!(
                accepts_floats(update, [0.0, -0.0, 0.0])
                    && accepts_floats(update, [0.0, -0.0, -0.0])
            );
            assert!(!accepts_floats(update, [0.0, 0.0, -0.0]));
        }
        assert!(accepts_floats(Update::Sub, [f32::INFINITY, f32::INFINITY, -f32::NAN]));
        assert!(!accepts_floats(Update::Add, [-0.0, -0.0, 0.0]));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn agrees_with_single_precision(x: f32, y in -1e3f32..1e3) {
            prop_assert!(accepts_floats(Update::Add, [x, y, x + y]) && accepts_floats(Update::Sub, [x, y, x - y]));
            prop_assert!(accepts_floats(Update::Min, [x, y, x.min(y)]));
            prop_assert!(accepts_floats(Update::Max, [x, y, x.max(y)]));
            prop_assert!(x == y || !accepts_floats(Update::Max, [x, y, x.min(y)]));
        }
    }
}
