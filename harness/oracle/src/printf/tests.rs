//! The oracle against outputs derived from the specification, and against the C library.

use super::*;
use clvet_core::Scalar;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;
use std::ffi::{CString, c_char, c_int};

fn create_double(value: f64) -> Value {
    Value::Numbers(Scalar::F64, vec![value.to_bits()])
}

#[track_caller]
fn assert_outputs(format: &str, value: Value, accepted: &[&str], rejected: &[&str]) {
    let pattern = create_pattern(format, &[value]);
    accepted.iter().for_each(|text| assert!(pattern.matches(text.as_bytes()), "rejects {text:?}"));
    rejected.iter().for_each(|text| assert!(!pattern.matches(text.as_bytes()), "accepts {text:?}"));
}

#[test]
fn only_the_allowed_outputs_match() {
    let infinity = || create_double(f64::INFINITY);
    assert_outputs(
        "%05f",
        infinity(),
        &["  inf", "infinity"],
        &["00inf", "inf", "  INF", " infinity"],
    );
    assert_outputs(
        "%-9F|",
        create_double(f64::NAN),
        &["NAN      |", "-NAN(x_1)|"],
        &["nan      |", "NAN|"],
    );
    assert_outputs("%.0f", create_double(2.5), &["2", "3"], &["2.", "2.5"]);
    assert_outputs("%.2f", create_double(2.675), &["2.67"], &["2.68"]);
    assert_outputs("%.1f", create_double(-0.01), &["-0.0"], &["0.0"]);
    assert_outputs(
        "%.17f",
        create_double(0.1),
        &["0.10000000000000001", "0.10000000000000000"],
        &["0.1"],
    );
    assert_outputs("%.12f", create_double(0.1), &["0.100000000000"], &["0.100000001490"]);
    assert_outputs("%g", create_double(999_999.7), &["1e+06"], &["1000000", "1.00000e+06", "1e+6"]);
    assert_outputs("%#g", create_double(999_999.7), &["1.00000e+06"], &["1.e+06"]);
    assert_outputs(
        "%a",
        create_double(1.5),
        &["0x1.8p+0", "0xcp-3", "0x1.8000p+0"],
        &["0x0.cp+1", "0x1.8p0"],
    );
    assert_outputs(
        "%.1a",
        create_double(1.984375),
        &["0x2.0p+0", "0x1.0p+1", "0xf.ep-3"],
        &["0x1.fp+0"],
    );
    assert_outputs("%.1a", create_double(1.03125), &["0x1.0p+0", "0x8.4p-3"], &["0x1.1p+0"]);
    assert_outputs(
        "%a",
        create_double(5e-324),
        &["0x1p-1074", "0x0.0000000000001p-1022"],
        &["0x0p+0"],
    );
    assert_outputs("<%p>", Value::Pointer, &["<0x10>", "<(nil)>"], &["<>", "<\n>"]);
    assert_outputs("%4.2s%%", Value::Text("abc"), &["  ab%"], &["  ab%%", " abc%", "ab  %"]);
}

#[test]
fn vectors_are_joined_by_commas() {
    let chars = || Value::Numbers(Scalar::I8, vec![0xfa, 1]);
    assert_outputs("%#v2hhx", chars(), &["0xfa,0x1"], &["0xfffffffa,0x1", "0xfa, 0x1", "0xfa"]);
    assert_outputs("%5v2hhd", chars(), &["   -6,    1", " -6,1"], &["-6,1", "   -6,1"]);
}

#[test]
#[should_panic(expected = "does not match")]
fn an_undefined_call_panics() {
    create_pattern("%v2hx", &[Value::Numbers(Scalar::U32, vec![1, 2])]);
}

unsafe extern "C" {
    fn snprintf(text: *mut c_char, size: usize, format: *const c_char, ...) -> c_int;
}

fn call_snprintf(format: &str, scalar: Scalar, bits: u64) -> Vec<u8> {
    let (format, mut text) = (CString::new(format).unwrap(), vec![0u8; 512]);
    let (buffer, size, format) = (text.as_mut_ptr().cast(), text.len(), format.as_ptr());
    // SAFETY: the size is that of the buffer, and the format takes one argument of this type.
    let len = unsafe {
        match scalar {
            Scalar::F64 => snprintf(buffer, size, format, f64::from_bits(bits)),
            Scalar::I64 => snprintf(buffer, size, format, bits),
            _ => snprintf(buffer, size, format, bits as c_int),
        }
    };
    text.truncate(len as usize);
    text
}

fn generate_options(flags: &str) -> impl Strategy<Value = String> + use<> {
    let flags = subsequence(Vec::from_iter(flags.chars()), 0..=flags.len());
    (flags, "([1-3]?[1-9])?(\\.(1?[0-9])?)?")
        .prop_map(|(flags, sizes)| String::from_iter(flags) + &sizes)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn integers_match_snprintf(options in generate_options("-+ #0"), length in "(hh|h|l)?", specifier in "[diouxX]", bits: u64, shift in 0..=64u32) {
        let options = if "diu".contains(&specifier) { options.replace('#', "") } else { options };
        let (format, bits) = (format!("%{options}{length}{specifier}"), bits.unbounded_shr(shift));
        let scalar = if length == "l" { Scalar::I64 } else { Scalar::I32 };
        let (pattern, text) = (create_pattern(&format, &[Value::Numbers(scalar, vec![bits])]), call_snprintf(&format, scalar, bits));
        prop_assert!(pattern.matches(&text));
        prop_assert_eq!(pattern.format_example(), text);
    }

    #[test]
    fn floats_match_snprintf(options in generate_options("-+ #0"), specifier in "[aefgAEFG]", any in prop::num::f64::ANY, small: i16, scale in select(&[0.0, 1e-7, 0.001, 0.125, 1e9][..])) {
        let value = if scale == 0.0 { any } else { f64::from(small) * scale };
        let format = format!("%{options}{specifier}");
        let (pattern, mut text) = (create_pattern(&format, &[create_double(value)]), call_snprintf(&format, Scalar::F64, value.to_bits()));
        prop_assert!(pattern.matches(&text), "{}", text.escape_ascii());
        if let Some(digit) = text.iter_mut().find(|digit| (b'1'..=b'7').contains(digit)) {
            *digit += 2;
            prop_assert!(!pattern.matches(&text), "{}", text.escape_ascii());
        }
    }
}
