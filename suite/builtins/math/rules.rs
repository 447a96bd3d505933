//! The rules of each math function in each type.

use clvet_elementwise::math::TypedFunction;
use clvet_framework::prelude::*;
use clvet_oracle::float::FloatFormat;
use clvet_oracle::math::Function;

rules! {
    /// `exp10` and `half_exp10` return exactly 1 for a zero of either sign.
    pub MATH_EXP10_OF_ZERO: c("additional-requirements-beyond-c99-tc2", V1_0)
        .open("OpenCL C 1.2, OpenCL C 2.0 and the SPIR-V environment prescribe this result, but the current OpenCL C specification omits it.");
}

rules! {
    /// In the full profile, `mad` on `float` equals either `fma` or a correctly rounded product
    /// followed by a correctly rounded sum.
    MATH_MAD_IS_FUSED_OR_ROUNDED_TWICE: c("table-ulp-float-math", V2_0);
    /// By default, `x * y + z` equals either `fma` or a correctly rounded product followed by a
    /// correctly rounded sum.
    MATH_CONTRACTION_ON: c("floating-point-macros-and-pragmas", V1_0);
    /// Under `#pragma OPENCL FP_CONTRACT OFF`, `x * y + z` is a correctly rounded product followed
    /// by a correctly rounded sum.
    MATH_CONTRACTION_OFF: c("floating-point-macros-and-pragmas", V1_0);
    /// Unary `-` on a floating-point value changes only its sign, that of a zero too.
    MATH_NEGATION: c("operators-unary", V1_0);
}

/// The name and the expression of each operator.
const OPERATORS: [(&str, &str); 7] = [
    ("add", "x + y"),
    ("subtract", "x - y"),
    ("multiply", "x * y"),
    ("divide", "x / y"),
    ("recip", "1 / x"),
    ("contract_on", "x * y + z"),
    ("negate", "-x"),
];

/// The name of the builtin, or the expression of an operator.
pub fn get_subject(function: &Function) -> &str {
    let name = function.name.trim_start_matches("correctly_rounded_");
    OPERATORS
        .iter()
        .find(|(operator, _)| *operator == name)
        .map_or(name, |(_, expression)| expression)
}

/// The section that prescribes the results of `function` for special arguments.
fn get_edge_case_anchor(function: &Function) -> &'static str {
    match &*function.name {
        "modf" => "changes-to-c99-tc2-behavior",
        "fma" | "fmax" | "fmin" | "maxmag" | "minmag" | "rsqrt" => "table-builtin-math",
        "acospi" | "asinpi" | "atanpi" | "atan2pi" | "cospi" | "sinpi" | "tanpi" | "exp10"
        | "fract" | "frexp" | "lgamma_r" | "pown" | "powr" | "remquo" | "rootn" => {
            "additional-requirements-beyond-c99-tc2"
        }
        name if name.starts_with("half_") => "additional-requirements-beyond-c99-tc2",
        _ if function.is_operator => "floating-point-exceptions",
        _ => "edge-case-behavior",
    }
}

/// The rule for the accuracy of a function, and that for its edge cases if it is another one.
pub fn create_rules(typed_function: TypedFunction) -> (Rule, Option<Rule>) {
    let TypedFunction { function, format } = typed_function;
    let name = &*function.name;
    match name {
        "mad" if format == FloatFormat::FLOAT => return (MATH_MAD_IS_FUSED_OR_ROUNDED_TWICE, None),
        "contract_on" => return (MATH_CONTRACTION_ON, None),
        "contract_off" => return (MATH_CONTRACTION_OFF, None),
        "negate" => return (MATH_NEGATION, None),
        _ => {}
    }
    let create_rule = |aspect: &str, predicate: String, clause| {
        let option = match typed_function.get_build_options() {
            "" => String::new(),
            option => format!("With `{option}`, "),
        };
        let text =
            format!("{option}`{}` on `{}` {predicate}.", get_subject(function), format.scalar);
        Rule::new(format!("MATH_{aspect}.{name}.{}", format.scalar.label()), text, clause)
    };
    let ulp_table =
        format.select(["table-ulp-half-math", "table-ulp-float-math", "table-ulp-double"]);
    let (predicate, clause) = match typed_function.format_limit() {
        Some(limit) if function.requires_rounding_option => {
            (format!("is {limit}"), spec::api("math-intrinsics-options", V1_2))
        }
        Some(limit) => (format!("is {limit}"), spec::c(ulp_table, V1_0)),
        None if name == "lgamma" => (
            "is a value of any accuracy, but an infinity at each pole".into(),
            spec::c("table-builtin-math", V1_0),
        ),
        None if name == "lgamma_r" => {
            ("stores the sign of the gamma function".into(), spec::c("table-builtin-math", V1_0))
        }
        None => {
            let predicate = "builds and returns a value, of any accuracy".into();
            return (create_rule("ACCURACY", predicate, spec::c(ulp_table, V1_0)), None);
        }
    };
    let edges = create_rule(
        "EDGES",
        format!(
            "gives exactly each result that is prescribed for special arguments, including the sign of a zero, and otherwise {predicate}"
        ),
        spec::c(get_edge_case_anchor(function), clause.since),
    );
    (create_rule("ACCURACY", predicate, clause), Some(edges))
}
