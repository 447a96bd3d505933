//! The tolerances and the rules of the math instructions, computed from the table of math functions.

use crate::tables::InputClass;
use clvet_core::Scalar;
use clvet_framework::spec::{self, Rule, V1_2};
use clvet_framework::spirv::instruction_rules::{ERROR_BOUNDS, create_definition_clause};
use clvet_oracle::float::{FloatFormat, Tolerance};
use clvet_oracle::math::Function;

/// The functions whose edge cases are all in "Additional Requirements Beyond ISO/IEC 9899:TC2".
const FUNCTIONS_BEYOND_C99: [&str; 14] = [
    "acospi", "asinpi", "atanpi", "atan2pi", "cospi", "exp10", "fract", "lgamma_r", "pown", "powr",
    "remquo", "rootn", "sinpi", "tanpi",
];

/// In the embedded profile, the environment gives `double` the bounds of `float`.
pub fn get_tolerance(function: &Function, scalar: Scalar, is_embedded: bool) -> Tolerance {
    let scalar = if is_embedded && scalar == Scalar::F64 { Scalar::F32 } else { scalar };
    function.get_tolerance(FloatFormat::of(scalar), is_embedded)
}

/// The rule for `instruction`, which computes `function`, on the inputs of `input_class`.
pub fn create_math_rule(
    instruction: &str,
    function: &Function,
    scalar: Scalar,
    input_class: InputClass,
) -> Rule {
    let name = instruction.trim_start_matches("std.");
    let [full, embedded] = [false, true].map(|profile| get_tolerance(function, scalar, profile));
    if input_class == InputClass::Edges && !function.is_operator && full != Tolerance::Unbounded {
        return create_edge_case_rule(name);
    }
    let embedded_bound = match embedded {
        Tolerance::Ulps(ulps) if embedded != full => format!(" ({ulps} in the embedded profile)"),
        _ => String::new(),
    };
    let (description, clause) = match full {
        _ if name == "mad" => (
            "is a correctly rounded `fma`, or a product and a sum that are each correctly rounded".into(),
            ERROR_BOUNDS,
        ),
        Tolerance::Ulps(ulps) => (
            format!("is within {ulps} ulp{embedded_bound} of the exact result, or is the infinity or NaN that the operands prescribe"),
            ERROR_BOUNDS,
        ),
        Tolerance::CorrectlyRounded if matches!(embedded, Tolerance::Ulps(_)) => (
            "has the correctly rounded result, and in the embedded profile the error bound of `float`".into(),
            ERROR_BOUNDS,
        ),
        Tolerance::CorrectlyRounded => (
            "has the exact result, correctly rounded where necessary, or the special value that the operands prescribe".into(),
            create_definition_clause(instruction),
        ),
        Tolerance::EdgeCasesOnly => (
            "has its prescribed results at poles, infinities and NaNs, and may have any error elsewhere".into(),
            spec::env("_edge_case_behavior", V1_2),
        ),
        _ => ("runs and returns a value, with any error".into(), create_definition_clause(instruction)),
    };
    let id = format!("SPIRV_MATH_ACCURACY.{name}.{}", scalar.label());
    Rule::new(id, format!("`{name}` on `{scalar}` {description}."), clause)
}

fn create_edge_case_rule(name: &str) -> Rule {
    let clause = if FUNCTIONS_BEYOND_C99.contains(&name) {
        spec::env("additional-requirements-beyond-isoiec-9899tc2", V1_2)
    } else if name.starts_with("half_") {
        spec::env("_edge_case_behavior", V1_2)
            .open("Only OpenCL C, and not the SPIR-V environment, gives the half_ functions the edge cases of the functions without that prefix.")
    } else {
        spec::env("_edge_case_behavior", V1_2)
    };
    let text = format!(
        "At zeros, infinities, NaNs and other special operands, `{name}` has exactly the prescribed \
         results, with the sign of a zero, and otherwise stays within its error bound."
    );
    Rule::new(format!("SPIRV_MATH_EDGE_CASES.{name}"), text, clause)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find_function(name: &str) -> &'static Function {
        clvet_oracle::math::list_functions().iter().find(|function| function.name == name).unwrap()
    }

    #[test]
    fn embedded_doubles_have_the_bounds_of_floats() {
        let tolerances =
            [false, true].map(|profile| get_tolerance(find_function("sqrt"), Scalar::F64, profile));
        assert_eq!(tolerances, [Tolerance::CorrectlyRounded, Tolerance::Ulps(4.0)]);
    }

    #[test]
    fn the_rule_depends_on_the_input_class() {
        let [accuracy, edges] = [InputClass::Main, InputClass::Edges]
            .map(|class| create_math_rule("std.exp", find_function("exp"), Scalar::F32, class));
        assert!(accuracy.text().starts_with("`exp` on `float` is within 3 ulp (4 in the embedded"));
        assert_eq!(edges.id, "SPIRV_MATH_EDGE_CASES.exp");
    }
}
