//! Tests of the references against MPFR and the host's instructions, of the exact check against
//! results around each tolerance, and of the fast path against the exact check.

mod exact_check;
mod fast_path;
mod reference;
mod segments;

use super::*;
use crate::float::{DoubleDouble, FloatFormat, FpConfig, Tolerance, ilogb};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

/// Calls whose result is a power of two in every format, and is not prescribed as an edge case.
const EXACT_POWERS_OF_TWO: &[(&str, [f64; 2], f64)] = &[
    ("divide", [3.0, -6.0], -0.5),
    ("recip", [8.0, 0.0], 0.125),
    ("sqrt", [4.0, 0.0], 2.0),
    ("half_sqrt", [4.0, 0.0], 2.0),
    ("rsqrt", [4.0, 0.0], 0.5),
    ("cbrt", [-64.0, 0.0], -4.0),
    ("exp2", [-7.0, 0.0], 0.0078125),
    ("log2", [16.0, 0.0], 4.0),
    ("log10", [100.0, 0.0], 2.0),
    ("pow", [16.0, 0.75], 8.0),
    ("powr", [0.5, -3.0], 8.0),
    ("pown", [-2.0, 5.0], -32.0),
    ("pown", [1.0, 7.0], 1.0),
    ("rootn", [1024.0, -5.0], 0.25),
    ("sinpi", [1.5, 0.0], -1.0),
    ("cospi", [3.0, 0.0], -1.0),
    ("tanpi", [0.75, 0.0], -1.0),
    ("asinpi", [-1.0, 0.0], -0.5),
    ("acospi", [0.0, 0.0], 0.5),
    ("acospi", [-1.0, 0.0], 1.0),
    ("atanpi", [1.0, 0.0], 0.25),
    ("atan2pi", [-3.0, 3.0], -0.25),
    ("erfc", [0.0, 0.0], 1.0),
    ("tgamma", [1.0, 0.0], 1.0),
    ("tgamma", [3.0, 0.0], 2.0),
];

/// The lines of a file in `fixtures/math`, without its comments.
fn read_fixture(name: &str) -> Vec<String> {
    let path = format!("{}/../../fixtures/math/{name}", env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(path).unwrap();
    text.lines().filter(|line| !line.starts_with('#')).map(String::from).collect()
}

fn find_row(name: &str) -> &'static Function {
    let found = list_functions().iter().find(|row| row.name == name);
    found.unwrap_or_else(|| panic!("{name} has no row"))
}

fn create_spec(function: &Function, format: FloatFormat) -> AccuracySpec {
    AccuracySpec::ieee(format, function.get_tolerance(format, false))
}

/// `sample_count` samples of `function`, followed by its edge cases and its exact powers of two.
fn generate_calls(function: &Function, format: FloatFormat, sample_count: u64) -> Vec<Args> {
    let sampler = samples::Sampler::new(function, format);
    let mut random = TestRng::deterministic_rng(RngAlgorithm::XorShift);
    let sampled = (0..sample_count).step_by(samples::BATCH_LEN).flat_map(|start| {
        let (mut batch, mut columns) =
            (samples::SampleBatch::default(), [[0.0; samples::BATCH_LEN]; 3]);
        sampler.sample(start, &mut |words| words.fill_with(|| random.next_u64()), &mut batch);
        columns
            .iter_mut()
            .enumerate()
            .for_each(|(arg, column)| batch.write_column(arg, |value| value, column));
        (0..samples::BATCH_LEN).map(move |index| columns.each_ref().map(|column| column[index]))
    });
    let sampled = sampled.take(sample_count as usize);
    let powers = EXACT_POWERS_OF_TWO.iter().filter(|(name, ..)| *name == function.name);
    sampled
        .chain(sampler.list_edge_cases())
        .chain(powers.map(|&(_, [x, y], _)| [x, y, 0.0]))
        .collect()
}

fn accepts(function: &Function, spec: &AccuracySpec, args: Args, results: [f64; 2]) -> bool {
    spec.verify(function, args, &function.compute_reference(args, spec), results).0
}

#[test]
fn every_function_of_the_specification_has_a_row() {
    // The result of `nan` is verified by its bits, so it has a case of its own.
    for name in read_fixture("functions.txt").iter().filter(|&name| name != "nan") {
        assert!(find_row(name).expression.starts_with(&format!("{name}(")));
    }
}

#[test]
fn inputs_are_representable_and_cover_every_exponent() {
    for (function, format) in list_functions()
        .iter()
        .flat_map(|function| FloatFormat::ALL.map(|format| (function, format)))
    {
        for args in generate_calls(function, format, 500) {
            for (arg, kind) in args.into_iter().zip(function.args) {
                let stored = match kind {
                    OperandType::Float => format.scalar.decode_float(format.encode_fast(arg)),
                    OperandType::Integer => (arg as i32).into(),
                };
                assert!(stored == arg || arg.is_nan(), "{} {args:?}", function.name);
            }
        }
    }
    let samples = &generate_calls(find_row("log"), FloatFormat::FLOAT, 1 << 16)[..1 << 16];
    let exponents = samples.iter().map(|args| ilogb(args[0]));
    assert_eq!(exponents.collect::<std::collections::BTreeSet<_>>().len(), 149 + 128);
}
