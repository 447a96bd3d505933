//! The references, against MPFR and the host's instructions.

use super::*;
use crate::float::ldexp;
use crate::math::exact_check::REFERENCE_ERROR;

fn parse_double(digits: &str) -> f64 {
    f64::from_bits(u64::from_str_radix(&format!("{digits:0<16}"), 16).unwrap())
}

fn is_same(actual: f64, expected: f64) -> bool {
    actual.to_bits() == expected.to_bits() || actual.is_nan() && expected.is_nan()
}

#[test]
fn references_agree_with_mpfr() {
    let mut mismatches = Vec::new();
    for line in read_fixture("vectors.tsv") {
        let [name, list, high, low, exponent] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{line}");
        };
        let (high, low, exponent) =
            (parse_double(high), parse_double(low), exponent.parse().unwrap());
        let mut args = Args::default();
        args.iter_mut().zip(list.split(',')).for_each(|(arg, digits)| *arg = parse_double(digits));
        let reference = find_row(name)
            .compute_reference(args, &create_spec(find_row(name), FloatFormat::DOUBLE))[0];
        let agrees = match reference {
            Reference::Exactly(value) => is_same(value, ldexp(high, exponent)) && low == 0.0,
            Reference::OneOf(values) => values.contains(&high),
            Reference::Near(exact) => {
                let actual = exact.significand.ldexp(exact.exponent - exponent);
                // The error of `lgamma` is unbounded, and is measured only to a fraction of an ulp.
                let max_error =
                    if name == "lgamma" { 64.0 * REFERENCE_ERROR } else { REFERENCE_ERROR };
                (actual - high - low).0.abs() <= max_error * high.abs()
            }
            _ => name == "lgamma" && exponent < -3,
        };
        if !agrees {
            mismatches.push(format!(
                "{name}{args:?} is {reference:?}, not ({high} + {low:e}) 2^{exponent}"
            ));
        }
    }
    assert!(mismatches.is_empty(), "{} disagree:\n{}", mismatches.len(), mismatches.join("\n"));
}

#[test]
fn rounded_operations_agree_with_the_host() {
    type Pair = (&'static str, fn(Args) -> f64, fn([f32; 3]) -> f32);
    let operations: [Pair; 6] = [
        ("add", |[x, y, _]| x + y, |[x, y, _]| x + y),
        ("multiply", |[x, y, _]| x * y, |[x, y, _]| x * y),
        ("divide", |[x, y, _]| x / y, |[x, y, _]| x / y),
        ("sqrt", |[x, ..]| x.sqrt(), |[x, ..]| x.sqrt()),
        ("fma", |[x, y, z]| x.mul_add(y, z), |[x, y, z]| x.mul_add(y, z)),
        ("contract_off", |[x, y, z]| x * y + z, |[x, y, z]| x * y + z),
    ];
    for (name, in_double, in_float) in operations {
        for format in [FloatFormat::FLOAT, FloatFormat::DOUBLE] {
            let spec = AccuracySpec::ieee(format, Tolerance::CorrectlyRounded);
            for args in generate_calls(find_row(name), format, 20_000) {
                let correct = match format {
                    FloatFormat::FLOAT => in_float(args.map(|arg| arg as f32)).into(),
                    _ => in_double(args),
                };
                for result in
                    [correct, -correct, format.add_ulps(correct, 1), format.add_ulps(correct, -1)]
                {
                    let accepted = accepts(find_row(name), &spec, args, [result; 2]);
                    assert_eq!(accepted, is_same(result, correct), "{name}{args:?}: {result:e}");
                }
            }
        }
    }
}

#[test]
fn constants_lie_between_neighbours() {
    use std::f64::consts::*;
    let values = [E, LOG2_E, LOG10_E, LN_2, LN_10, PI, FRAC_PI_2, FRAC_PI_4, FRAC_1_PI, FRAC_2_PI];
    let values = values.into_iter().chain([FRAC_2_SQRT_PI, SQRT_2, FRAC_1_SQRT_2]);
    for format in FloatFormat::ALL {
        for ((name, [below, above]), value) in list_math_macros(format).zip(values.clone()) {
            assert!((below..=above).contains(&value), "{name}");
        }
    }
}
