//! The macros for the limits of each type and for mathematical constants.

use clvet_framework::prelude::*;
use clvet_framework::probe::{BuildMode, Probe, ProbeBuilder, create_probe, run_probes};
use half::f16;
use std::f64::consts::*;

rules! {
    /// The macros for the limits of each type and for mathematical constants have their prescribed
    /// types and values.
    MACRO_CONSTANTS: c("floating-point-macros-and-pragmas", V1_0);
    /// `CHAR_BIT` and the macros for the limits of the integer types have their prescribed types
    /// and values, also in `#if`.
    MACRO_INTEGER_LIMITS: c("integer-macros", V1_0);
    /// The `FLT_`, `DBL_` and `HALF_` macros have the types and values of their IEEE 754 formats,
    /// and those that are integers also work in `#if`.
    MACRO_FLOAT_LIMITS: c("floating-point-macros-and-pragmas", V1_0);
    /// Each `M_` constant has the type that its suffix names, and is within 1 ulp of the nearest
    /// value of that type.
    MACRO_MATH_CONSTANTS: c("floating-point-macros-and-pragmas", V1_1);
}

/// A macro, the type that it promotes to, and its value.
const INTEGERS: [(&str, Scalar, i128); 15] = [
    ("CHAR_BIT", Scalar::I32, 8),
    ("CHAR_MAX", Scalar::I32, i8::MAX as i128),
    ("CHAR_MIN", Scalar::I32, i8::MIN as i128),
    ("SCHAR_MAX", Scalar::I32, i8::MAX as i128),
    ("SCHAR_MIN", Scalar::I32, i8::MIN as i128),
    ("UCHAR_MAX", Scalar::I32, u8::MAX as i128),
    ("SHRT_MAX", Scalar::I32, i16::MAX as i128),
    ("SHRT_MIN", Scalar::I32, i16::MIN as i128),
    ("USHRT_MAX", Scalar::I32, u16::MAX as i128),
    ("INT_MAX", Scalar::I32, i32::MAX as i128),
    ("INT_MIN", Scalar::I32, i32::MIN as i128),
    ("UINT_MAX", Scalar::U32, u32::MAX as i128),
    ("LONG_MAX", Scalar::I64, i64::MAX as i128),
    ("LONG_MIN", Scalar::I64, i64::MIN as i128),
    ("ULONG_MAX", Scalar::U64, u64::MAX as i128),
];

/// For half, float and double.
const FORMAT_PARAMETERS: [(&str, [i128; 3]); 7] = [
    ("DIG", [3, 6, 15]),
    ("MANT_DIG", [11, 24, 53]),
    ("MAX_10_EXP", [4, 38, 308]),
    ("MAX_EXP", [16, 128, 1024]),
    ("MIN_10_EXP", [-4, -37, -307]),
    ("MIN_EXP", [-13, -125, -1021]),
    ("RADIX", [2, 2, 2]),
];

const EXTREMES: [(&str, [u64; 3]); 3] = [
    ("MAX", [0x7bff, 0x7f7f_ffff, f64::MAX.to_bits()]),
    ("MIN", [0x0400, 0x0080_0000, f64::MIN_POSITIVE.to_bits()]),
    ("EPSILON", [0x1400, 0x3400_0000, f64::EPSILON.to_bits()]),
];

const MATHEMATICAL: [(&str, f64); 13] = [
    ("E", E),
    ("LOG2E", LOG2_E),
    ("LOG10E", LOG10_E),
    ("LN2", LN_2),
    ("LN10", LN_10),
    ("PI", PI),
    ("PI_2", FRAC_PI_2),
    ("PI_4", FRAC_PI_4),
    ("1_PI", FRAC_1_PI),
    ("2_PI", FRAC_2_PI),
    ("2_SQRTPI", FRAC_2_SQRT_PI),
    ("SQRT2", SQRT_2),
    ("SQRT1_2", FRAC_1_SQRT_2),
];

/// The macro has its value, size and sign in expressions, and its value in `#if`.
fn expect_integer_macro(builder: &mut ProbeBuilder, name: &str, scalar: Scalar, value: i128) {
    builder.expect(scalar.times(1), name, &[value]);
    builder.expect_int(format_args!("sizeof({name})"), scalar.bytes());
    builder.expect_int(format_args!("{name} * 0 - 1 < 0"), scalar.is_signed_integer().into());
    let (adjusted, suffix) =
        (value + i128::from(value < 0), if value > 1 << 31 { "u" } else { "" });
    builder.add_line(format_args!("#if {name} + {} == {adjusted}{suffix}", u8::from(value < 0)));
    builder.expect_int("1", 1);
    builder.add_line("#endif");
}

/// The macro is of this type, and at most `max_ulps` representable values away from `bits`.
fn expect_float_macro(
    builder: &mut ProbeBuilder,
    name: &str,
    scalar: Scalar,
    bits: u64,
    max_ulps: u64,
) {
    let range = bits - max_ulps..=bits + max_ulps;
    builder.expect_bits(scalar.times(1), name, vec![range]);
    builder.expect_int(format_args!("sizeof({name})"), scalar.bytes());
}

fn list_macros() -> ParamSet<Probe> {
    let mut rows: Vec<(String, Scalar, Probe)> = Vec::new();
    for (name, scalar, value) in INTEGERS {
        rows.push((
            name.into(),
            scalar,
            create_probe(move |builder| expect_integer_macro(builder, name, scalar, value)),
        ));
    }
    for (index, scalar) in Scalar::FLOATS.into_iter().enumerate() {
        let (prefix, suffix) = [("HALF", "_H"), ("FLT", "_F"), ("DBL", "")][index];
        for (name_suffix, values) in
            FORMAT_PARAMETERS.into_iter().filter(|row| (prefix, row.0) != ("DBL", "RADIX"))
        {
            let name = format!("{prefix}_{name_suffix}");
            rows.push((
                name.clone(),
                scalar,
                create_probe(move |builder| {
                    expect_integer_macro(builder, &name, Scalar::I32, values[index])
                }),
            ));
        }
        let extremes =
            EXTREMES.map(|(name_suffix, bits)| (format!("{prefix}_{name_suffix}"), bits[index], 0));
        let mathematical = MATHEMATICAL.map(|(stem, x)| {
            let bits =
                [f16::from_f64(x).to_bits().into(), (x as f32).to_bits().into(), x.to_bits()];
            (format!("M_{stem}{suffix}"), bits[index], 1)
        });
        for (name, bits, max_ulps) in extremes.into_iter().chain(mathematical) {
            rows.push((
                name.clone(),
                scalar,
                create_probe(move |builder| {
                    expect_float_macro(builder, &name, scalar, bits, max_ulps)
                }),
            ));
        }
    }
    labelled(rows, |row| row.0.to_lowercase())
        .with_requirements(|row| requirement::scalar(row.1))
        .with_rules(|(name, scalar, _)| match scalar.is_float() {
            true if name.starts_with("M_") => MACRO_MATH_CONSTANTS,
            true => MACRO_FLOAT_LIMITS,
            false => MACRO_INTEGER_LIMITS,
        })
        .map(|row| row.2)
}

fn constants(t: &mut Test, subcases: &[Subcase<Probe>]) -> TestResult {
    run_probes(t, BuildMode::Optimized, subcases)
}
register!(
    constants,
    rule: MACRO_CONSTANTS,
    requires: [requirement::compiler()],
    batch: list_macros(),
);
