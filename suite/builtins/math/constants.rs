//! The floating-point constants and macros.

use clvet_core::format_value;
use clvet_elementwise::{Check, Overload, inputs, verifier};
use clvet_framework::prelude::*;
use clvet_oracle::float::FloatFormat;
use clvet_oracle::math::list_math_macros;

rules! {
    /// The `FLT_`, `DBL_` and `HALF_` macros have the type and the value of that limit of the IEEE
    /// 754 format, and the integer ones also work in `#if`.
    MATH_MACRO_LIMIT: c("floating-point-macros-and-pragmas", V1_0);
    /// An `M_` macro has the type that its suffix names, and is one of the two values of that type
    /// next to the mathematical constant.
    MATH_MACRO_CONSTANT: c("floating-point-macros-and-pragmas", V1_1);
    /// `MAXFLOAT` is the largest finite `float`, `HUGE_VALF` and `INFINITY` are a `float` infinity,
    /// `HUGE_VAL` is a `double` infinity, and `NAN` is a quiet `float` NaN.
    MATH_MACRO_SPECIAL_VALUE: c("table-builtin-half-native-math", V1_0);
    /// `FP_ILOGB0` is `INT_MIN` or `-INT_MAX`, `FP_ILOGBNAN` is `INT_MIN` or `INT_MAX`, and `ilogb`
    /// returns them for zero and for a NaN.
    MATH_MACRO_ILOGB: c("floating-point-macros-and-pragmas", V1_0);
}

#[derive(Clone)]
struct Constant {
    name: String,
    /// The format that a device must support for the macro to exist.
    format: FloatFormat,
    value: Value,
}

impl Constant {
    fn to_label(&self) -> String {
        self.name.to_lowercase()
    }

    fn get_rule(&self) -> Rule {
        match self.name.split('_').next() {
            Some("FLT" | "DBL" | "HALF") => MATH_MACRO_LIMIT,
            Some("M") => MATH_MACRO_CONSTANT,
            Some("FP") => MATH_MACRO_ILOGB,
            _ => MATH_MACRO_SPECIAL_VALUE,
        }
    }
}

#[derive(Clone, Copy)]
enum Value {
    /// Of the format's type, and equal to either of these.
    Float([f64; 2]),
    /// Usable in `#if`.
    Integer(i32),
    /// The result of `ilogb` for this argument, which is one of these values.
    Exponent(f64, [i32; 2]),
}

fn list_constants(format: FloatFormat) -> Vec<Constant> {
    let (prefix, suffix, [digits, max_10_exp, min_10_exp]) = match format.scalar {
        Scalar::F16 => ("HALF", "_H", [3, 4, -4]),
        Scalar::F32 => ("FLT", "_F", [6, 38, -37]),
        _ => ("DBL", "", [15, 308, -307]),
    };
    let exactly = |value| Value::Float([value; 2]);
    let limits = [
        ("DIG", Value::Integer(digits)),
        ("MANT_DIG", Value::Integer(format.precision())),
        ("MAX_10_EXP", Value::Integer(max_10_exp)),
        ("MAX_EXP", Value::Integer(format.max_exponent + 1)),
        ("MIN_10_EXP", Value::Integer(min_10_exp)),
        ("MIN_EXP", Value::Integer(format.min_exponent() + 1)),
        ("MAX", exactly(format.max_finite())),
        ("MIN", exactly(format.min_normal())),
        ("EPSILON", exactly(format.epsilon())),
    ];
    let others: &[_] = match format.scalar {
        Scalar::F16 => &[("HALF_RADIX", Value::Integer(2))],
        Scalar::F32 => &[
            ("FLT_RADIX", Value::Integer(2)),
            ("MAXFLOAT", exactly(format.max_finite())),
            ("HUGE_VALF", exactly(f64::INFINITY)),
            ("INFINITY", exactly(f64::INFINITY)),
            ("NAN", exactly(f64::NAN)),
            ("FP_ILOGB0", Value::Exponent(0.0, [i32::MIN, -i32::MAX])),
            ("FP_ILOGBNAN", Value::Exponent(f64::NAN, [i32::MIN, i32::MAX])),
        ],
        _ => &[("HUGE_VAL", exactly(f64::INFINITY))],
    };
    let numbers = list_math_macros(format);
    numbers
        .map(|(name, neighbours)| (format!("M_{name}{suffix}"), Value::Float(neighbours)))
        .chain(limits.map(|(name, value)| (format!("{prefix}_{name}"), value)))
        .chain(others.iter().map(|&(name, value)| (name.into(), value)))
        .map(|(name, value)| Constant { name, format, value })
        .collect()
}

/// Each expression is 0 if its condition fails.
fn constants(t: &mut Test, subcases: &[Subcase<Constant>]) -> TestResult {
    clvet_elementwise::run(t, subcases, |&Constant { ref name, format, value }| {
        let (float, int) = (format.scalar, Scalar::I32);
        let (result, arg, expression, preamble, allowed) = match value {
            Value::Float(values) => {
                let typed = format!("sizeof({name}) == sizeof({float}) ? {name} : 0");
                (float, 0.0, typed, String::new(), values.map(|value| format.encode(value)))
            }
            Value::Integer(value) => {
                let test =
                    format!("#if {name} == {value}\nint same = 1;\n#else\nint same = 0;\n#endif");
                (int, 0.0, format!("same ? {name} : 0"), test, [u64::from(value as u32); 2])
            }
            Value::Exponent(arg, values) => {
                let expression = format!("ilogb($0) == {name} ? {name} : 0");
                (int, arg, expression, String::new(), values.map(|value| u64::from(value as u32)))
            }
        };
        let is_nan = move |bits| result == float && format.scalar.decode_float(bits).is_nan();
        let is_quiet = move |bits| is_nan(bits) && bits & format.quiet_bit() != 0;
        let verifier = verifier::from_lane_check(move |_, [bits, ..]| {
            match allowed.contains(&bits) || is_nan(allowed[0]) && is_quiet(bits) {
                true => Ok(()),
                false => Err(allowed.map(|bits| format_value(result, bits)).join(" or ")),
            }
        });
        let overload =
            Overload::new(expression, &[float.times(1)], result.times(1)).with_preamble(preamble);
        Check::new(overload, &inputs::from_list(vec![[format.encode(arg); 4]]), &verifier)
    })
}
register!(
    constants,
    rule: MATH_MACRO_LIMIT,
    batch: labelled(FloatFormat::ALL.into_iter().flat_map(list_constants), Constant::to_label)
        .with_requirements(|constant| requirement::scalar(constant.format.scalar))
        .with_rules(Constant::get_rule),
);
