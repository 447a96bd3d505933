//! Worked examples, and the guarantee that inputs never round or overflow.

use super::*;
use clvet_core::Scalar;
use half::f16;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// The results of the active lanes of a group of `int`, where a value of 0 is an inactive lane.
fn compute_results(function: Function, values: &[u64]) -> Vec<Option<u64>> {
    let lane = |value| Lane { is_active: value != [0], value, selector: 2 };
    let lanes = values.chunks(1).map(lane).collect();
    let group = CollectiveGroup { scalar: Scalar::I32, lanes, max_size: 8, selector: 1 };
    let result = |lane| match group.compute_expected(function).swap_remove(lane) {
        Expected::Bits(bits) => Some(bits[0]),
        Expected::Boolean(boolean) => Some(boolean.into()),
        _ => None,
    };
    (0..values.len()).filter(|&lane| values[lane] != 0).map(result).collect()
}

#[test]
fn inactive_and_missing_lanes_do_not_contribute() {
    let values = [0, 5, 2, 0, 9];
    for (function, expected) in [
        (Function::Fold(Operator::Add, Span::Inclusive), [5, 7, 16]),
        (Function::Fold(Operator::Min, Span::Exclusive), [0x7fff_ffff, 5, 2]),
        (Function::Fold(Operator::Max, Span::Exclusive), [0x8000_0000, 5, 5]),
        (Function::Fold(Operator::Mul, Span::Cluster(4)), [10, 10, 9]),
        (Function::Ballot, [0b10110; 3]),
        (Function::BroadcastFirst, [5; 3]),
        (Function::Elect, [1, 0, 0]),
        (Function::Mask([false, false, true]), [0xfc, 0xf8, 0xe0]),
    ] {
        assert_eq!(compute_results(function, &values), expected.map(Some), "{function:?}");
    }
    assert_eq!(compute_results(Function::Rotate(None), &values), [Some(2), None, None]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn sums_and_products_stay_exact(mut state: u64, item_count in 1..3000usize) {
        let mut random = || {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1);
            state.rotate_left(32)
        };
        let mut sample = |operator, scalar: Scalar| {
            generate_inputs(Function::Fold(operator, Span::All), scalar.times(1), item_count, 0, &mut random)
        };
        let half = |&bits: &u64| Scalar::F16.decode_float(bits).abs();
        let byte = |&bits: &u64| f64::from(bits as i8).abs();
        prop_assert!(sample(Operator::Add, Scalar::F16).iter().map(half).sum::<f64>() <= 2048.0);
        prop_assert!(sample(Operator::Mul, Scalar::F16).iter().map(half).product::<f64>() <= 2048.0);
        prop_assert!(sample(Operator::Add, Scalar::I8).iter().map(byte).sum::<f64>() <= 127.0);
        prop_assert!(sample(Operator::Mul, Scalar::I8).iter().map(byte).product::<f64>() <= 127.0);
    }

    #[test]
    fn normal_floats_are_normal(bits: u64) {
        prop_assert!(f16::from_bits(make_normal(Scalar::F16, bits) as u16).is_normal());
        prop_assert!(f32::from_bits(make_normal(Scalar::F32, bits) as u32).is_normal());
        prop_assert!(f64::from_bits(make_normal(Scalar::F64, bits)).is_normal());
    }
}
