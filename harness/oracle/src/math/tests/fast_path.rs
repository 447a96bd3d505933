//! The fast path, against the exact check.

use super::*;
use crate::float::pow2;
use crate::math::fast_path::{Approximations, ArgumentBlock, FastPath, UNDECIDED, Values};
use crate::math::function::ExtendedApproximation;
use crate::math::simd_block::{DoubleDoubleBlock, SimdBlock, UNKNOWN};

/// The rounded reference and its neighbours, the values around each end of the tolerance, and
/// special values.
pub(super) fn list_candidate_results(
    reference: Reference,
    kind: OperandType,
    spec: &AccuracySpec,
) -> Vec<f64> {
    let format = spec.config.format;
    let center = match reference {
        Reference::Exactly(value) | Reference::OneOf([value, ..]) | Reference::Quotient(value) => {
            value
        }
        Reference::Near(exact) => exact.round(format, false),
        Reference::Any => 1.0,
    };
    if kind == OperandType::Integer {
        return vec![center, center + 1.0, -center, 0.0];
    }
    let limit = if let Tolerance::Ulps(ulps) = spec.tolerance { ulps as i64 } else { 0 };
    let distances = [0, 1, limit / 2 + 1, limit - 1, limit, limit + 1, 2 * limit, 2 * limit + 1];
    let around = distances
        .into_iter()
        .flat_map(|distance| [distance, -distance])
        .map(|distance| format.add_ulps(center, distance));
    let special =
        [-center, 0.0, -0.0, format.max_finite(), f64::INFINITY, -f64::INFINITY, f64::NAN];
    [center].into_iter().chain(around).chain(special).collect()
}

fn to_blocks(calls: &[Args]) -> [SimdBlock; 3] {
    [0, 1, 2].map(|arg| std::array::from_fn(|index| calls[index % calls.len()][arg]))
}

/// Verifies candidate results for one block of `calls`. Returns how many correctly rounded ones the
/// fast path accepted.
fn verify_candidates(
    (function, spec): (&Function, &AccuracySpec),
    fast_path: FastPath,
    calls: &[Args],
    result_index: usize,
) -> usize {
    let (mut args, mut approximations) = (ArgumentBlock::default(), Approximations::default());
    to_blocks(calls)
        .iter()
        .enumerate()
        .for_each(|(index, values)| args.set(index, Values::F64(values)));
    fast_path.approximate(result_index, &args, &mut approximations);
    let references: Vec<_> =
        calls.iter().map(|&args| function.compute_reference(args, spec)).collect();
    let evaluate = |index: usize| -> Vec<_> {
        references
            .iter()
            .map(|references| {
                list_candidate_results(references[index], function.results[index], spec)
            })
            .collect()
    };
    let (all, others) =
        (evaluate(result_index), evaluate(function.results.len() - 1 - result_index));
    let mut accepted_count = 0;
    let create_block = |choice: usize| -> SimdBlock {
        std::array::from_fn(|index| all[index % all.len()][choice])
    };
    for (choice, results) in (0..all[0].len()).map(create_block).enumerate() {
        let mut errors = [0.0; SIMD_BLOCK_LEN];
        let (floats, integers) = (results.map(|x| x as f32), results.map(|x| x as i32));
        let (values, results) = match function.results[result_index] {
            OperandType::Integer => (Values::I32(&integers), integers.map(f64::from)),
            _ if spec.config.format == FloatFormat::DOUBLE => (Values::F64(&results), results),
            _ => (Values::F32(&floats), floats.map(f64::from)),
        };
        let worst = fast_path.measure(&approximations, values, &mut errors);
        assert_eq!(worst, errors.into_iter().fold(0.0, f32::max));
        for (index, &args) in
            calls.iter().enumerate().filter(|&(index, _)| errors[index] != UNDECIDED)
        {
            let mut pair = [others[index][0]; 2];
            pair[result_index] = results[index];
            let (accepted, error) = spec.verify(function, args, &references[index], pair);
            let call =
                || format!("{}{args:?} in {:?}: {pair:?}", function.name, spec.config.format);
            assert!(accepted, "{}", call());
            // The recorded error is the exact one, except for a rounded overflow, which has none.
            let error = error.filter(|_| results[index].is_finite());
            if let (Tolerance::Ulps(_), [_], Some(error)) =
                (spec.tolerance, function.results, error)
            {
                assert!((error - f64::from(errors[index])).abs() < 0.005, "{}: {error}", call());
            }
            accepted_count += usize::from(choice == 0);
        }
    }
    accepted_count
}

#[test]
fn fast_path_accepts_nothing_that_the_exact_check_rejects() {
    for (function, format) in list_functions()
        .iter()
        .flat_map(|function| function.formats.iter().map(move |&format| (function, format)))
    {
        let spec = create_spec(function, format);
        let calls = generate_calls(function, format, 3000);
        let first = FastPath::new(function, &spec).unwrap();
        for fast_path in [Some(first), first.get_alternative()].into_iter().flatten() {
            for result_index in 0..function.results.len() {
                let evaluate =
                    |block| verify_candidates((function, &spec), fast_path, block, result_index);
                let accepted_count: usize = calls.chunks(SIMD_BLOCK_LEN).map(evaluate).sum();
                assert!(
                    accepted_count > calls.len() / 3,
                    "{} is rarely accepted by the fast path",
                    function.name
                );
            }
        }
    }
}

/// The approximations of the first result, unless they are correctly rounded, and their bound.
fn compute_approximations(
    function: &Function,
    format: FloatFormat,
    args: &[SimdBlock; 3],
) -> Option<(DoubleDoubleBlock, f64)> {
    match (format, function.extended_approximations.first()?) {
        (FloatFormat::DOUBLE, ExtendedApproximation::Unary(compute)) => {
            Some((compute(&args[0]), extended::MAX_RELATIVE_ERROR))
        }
        (FloatFormat::DOUBLE, ExtendedApproximation::Binary(compute)) => {
            Some((compute(&args[0], &args[1]), extended::MAX_RELATIVE_ERROR))
        }
        (FloatFormat::DOUBLE, _) => None,
        _ => {
            let mut values = [0.0; SIMD_BLOCK_LEN];
            function.approximations.first()?(args, format, &mut values);
            Some((values.map(DoubleDouble::from), approximate::MAX_RELATIVE_ERROR))
        }
    }
}

#[test]
fn approximations_keep_their_bound() {
    let rows = list_functions().iter().filter(|row| row.family.is_some());
    for (function, format) in
        rows.flat_map(|function| [(function, FloatFormat::FLOAT), (function, FloatFormat::DOUBLE)])
    {
        let spec = create_spec(function, format);
        let range = if format == FloatFormat::DOUBLE { -1080..1024 } else { -160..130 };
        for calls in generate_calls(function, format, 20_000).chunks(SIMD_BLOCK_LEN) {
            let Some((values, bound)) = compute_approximations(function, format, &to_blocks(calls))
            else {
                break;
            };
            for (&args, value) in calls.iter().zip(values) {
                let Reference::Near(exact) = function.compute_reference(args, &spec)[0] else {
                    continue;
                };
                let is_regular =
                    |arg: &f64| arg.abs() >= extended::MIN_MAGNITUDE && arg.is_finite();
                let is_deferred = value.1.is_nan()
                    || value.0 == UNKNOWN
                    || value.0 == 0.0 && function.name.starts_with("lgamma");
                let is_covered = args[..function.args.len()].iter().all(is_regular) && !is_deferred;
                if is_covered && range.contains(&exact.exponent) {
                    let error =
                        (value.ldexp(-exact.exponent) - exact.significand).0 / exact.significand.0;
                    // The bound must hold with a margin, to cover the arguments between the
                    // samples.
                    let bound = bound * pow2(-1);
                    assert!(error.abs() < bound, "{}{args:?}: {error:e}", function.name);
                }
            }
        }
    }
}
