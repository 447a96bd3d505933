//! The math functions under the build options that relax their accuracy. A case has many functions,
//! which share the cost of a program.

use super::math::rules::get_subject;
use super::require_opencl_c_2;
use clvet_elementwise::math::{OverloadVariant, SecondaryMismatch, TypedFunction};
use clvet_elementwise::{Check, Inputs, Verifier};
use clvet_framework::prelude::*;
use clvet_oracle::float::{FloatFormat, FpConfig};
use clvet_oracle::math::{AccuracySpec, Function, list_functions};
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

rules! {
    /// Under unsafe math optimizations, each math function on `float` keeps its relaxed limit, or
    /// its usual one if it has none.
    MATH_UNSAFE_ACCURACY: c("table-float-ulp-relaxed", V2_0);
    /// Under unsafe math optimizations, a math function keeps its limit for zero and subnormal
    /// arguments, which it may flush.
    MATH_UNSAFE_TINY_ARGUMENT: c("table-float-ulp-relaxed", V2_0)
        .open("Unsafe math optimizations may violate edge case behavior, and the results for zero and subnormal arguments are part of that.");
    /// With `-cl-denorms-are-zero`, each math function gives the result for its arguments, with or
    /// without subnormal arguments and results flushed to zero.
    MATH_FLUSH_TO_ZERO: c("edge-case-behavior-in-flush-to-zero-mode", V1_0);
}

const FUSED_OR_ROUNDED_TWICE: &str =
    "either `fma` or a correctly rounded product followed by a correctly rounded sum";

type SubcaseParams = (TypedFunction, usize);
type InputsAndVerifier = (Arc<dyn Inputs>, Arc<dyn Verifier>);

/// The functions that `filter` selects, labelled by their names.
fn list_typed_functions(
    format: FloatFormat,
    filter: impl Fn(&Function) -> bool,
) -> ParamSet<TypedFunction> {
    let rows = list_functions().iter().filter(|row| row.family.is_some() && filter(row));
    labelled(rows, |row| row.name.clone()).map(|function| TypedFunction { function, format })
}

fn list_scalar_width() -> ParamSet<usize> {
    widths().filter(|&width| width == 1)
}

fn run_with_options(
    t: &mut Test,
    subcases: &[Subcase<SubcaseParams>],
    options: &str,
    secondary_rule: Option<Rule>,
    create_inputs_and_verifier: impl Fn(TypedFunction, AccuracySpec) -> InputsAndVerifier,
) -> TestResult {
    let mut shared = HashMap::new();
    for &(typed_function, _) in subcases.iter().map(|subcase| subcase.value) {
        shared.insert(
            &typed_function.function.name,
            create_inputs_and_verifier(typed_function, typed_function.query_accuracy_spec(t)?),
        );
    }
    clvet_elementwise::run(t, subcases, |&(typed_function, width)| {
        let (inputs, verifier) = &shared[&typed_function.function.name];
        Check::new(
            typed_function.create_overload(OverloadVariant::Uniform, width),
            inputs,
            verifier,
        )
        .with_options(options)
        .with_secondary_rule(secondary_rule.clone())
    })
}

fn run_unsafe_math(t: &mut Test, subcases: &[Subcase<SubcaseParams>], option: &str) -> TestResult {
    let (options, depth) = (format!("{} {option}", t.device().format_newest_c_option()), t.depth());
    run_with_options(
        t,
        subcases,
        &options,
        Some(MATH_UNSAFE_TINY_ARGUMENT),
        |typed_function, default_spec| {
            let tolerance =
                typed_function.function.relaxed_tolerance.unwrap_or(default_spec.tolerance);
            let config =
                FpConfig { flushes_subnormals: true, has_inf_nan: false, ..default_spec.config };
            let spec = AccuracySpec { config, tolerance, has_exact_edge_cases: false };
            let secondary_mismatch = Some(SecondaryMismatch::ZeroOrSubnormalArgument);
            (
                typed_function.create_samples(depth),
                typed_function.create_classifying_verifier(spec, secondary_mismatch),
            )
        },
    )
}

/// The limit of `name` under unsafe math, to follow the word "is".
fn get_relaxed_limit(name: &str) -> &'static str {
    match name {
        "divide" => {
            "within 2.5 ulp (3 ulp in the embedded profile) for magnitudes from 2^-62 to 2^62"
        }
        "recip" => {
            "within 2.5 ulp (3 ulp in the embedded profile) for magnitudes from 2^-126 to 2^126"
        }
        "contract_on" => FUSED_OR_ROUNDED_TWICE,
        "asin" | "acos" | "atan" => "within 4096 ulp",
        "sin" | "cos" | "sincos" => "within 2^-11 of the exact result for arguments from -pi to pi",
        "sinpi" | "cospi" => "within 2^-11 of the exact result for arguments from -1 to 1",
        "exp" | "exp2" => "within 3 + floor(|2x|) ulp (1 ulp more in the embedded profile)",
        "log" | "log2" | "log10" => {
            "within 2^-21 of the exact result for arguments from 0.5 to 2, and elsewhere within 3 ulp (4 ulp in the embedded profile)"
        }
        _ => "within 8192 ulp, or within the error of the formula from which it may be derived",
    }
}

fn create_unsafe_math_rule(typed_function: &TypedFunction) -> Rule {
    let TypedFunction { function, .. } = typed_function;
    let (name, subject) = (&*function.name, get_subject(function));
    // Before OpenCL C 2.2, the limits were those of `-cl-fast-relaxed-math` alone, and `sinh` had
    // none for small arguments.
    let (limit, clause) = match function.relaxed_tolerance {
        Some(_) => {
            let since = if name == "sinh" { V2_2 } else { V2_0 };
            (get_relaxed_limit(name).into(), spec::c("table-float-ulp-relaxed", since))
        }
        None => (format_default_limit(typed_function), spec::c("table-ulp-float-math", V2_2)),
    };
    let text = format!(
        "Under unsafe math optimizations, a finite result of `{subject}` on finite `float` arguments is {limit}."
    );
    Rule::new(format!("MATH_UNSAFE_ACCURACY.{name}"), text, clause)
}

/// The limit of `typed_function` without a build option, to follow the word "is".
fn format_default_limit(typed_function: &TypedFunction) -> String {
    match &*typed_function.function.name {
        "mad" | "contract_on" if typed_function.format_limit().is_some() => {
            FUSED_OR_ROUNDED_TWICE.into()
        }
        "contract_off" => "a correctly rounded product followed by a correctly rounded sum".into(),
        "lgamma_r" => "of any accuracy, with the sign of the gamma function stored".into(),
        _ => typed_function.format_limit().unwrap_or_else(|| "of any accuracy".into()),
    }
}

fn create_flush_to_zero_rule(typed_function: &TypedFunction) -> Rule {
    let TypedFunction { function, format } = *typed_function;
    let text = format!(
        "With `-cl-denorms-are-zero`, `{}` on `{}` gives the result for its arguments, with or without subnormal arguments and results flushed to zero: a prescribed one, or one that is {}.",
        get_subject(function),
        format.scalar,
        format_default_limit(typed_function)
    );
    let since = if function.name == "mad" && format == FloatFormat::FLOAT { V2_0 } else { V1_0 };
    let id = format!("MATH_FLUSH_TO_ZERO.{}.{}", function.name, format.scalar.label());
    Rule::new(id, text, spec::c("edge-case-behavior-in-flush-to-zero-mode", since))
}

fn declare_unsafe_math(registry: &mut Registry) {
    let case = |name| {
        Declare::new(module_path!(), name, MATH_UNSAFE_ACCURACY).requires([require_opencl_c_2()])
    };
    let listed = list_functions().iter().filter(|row| row.relaxed_tolerance.is_some());
    for family in listed.filter_map(|row| row.family).collect::<BTreeSet<_>>() {
        let rows = list_typed_functions(FloatFormat::FLOAT, |row| {
            row.relaxed_tolerance.is_some() && row.family == Some(family)
        });
        case(family)
            .cost(3000)
            .batch(rows.with_rules(create_unsafe_math_rule).cross(widths()))
            .add(registry, |t, subcases| run_unsafe_math(t, subcases, "-cl-fast-relaxed-math"));
    }
    // The option lets the compiler contract, whatever a pragma says.
    let unlisted = list_typed_functions(FloatFormat::FLOAT, |row| {
        row.relaxed_tolerance.is_none() && row.pragma.is_empty()
    });
    case("unlisted")
        .cost(1500)
        .batch(unlisted.with_rules(create_unsafe_math_rule).cross(list_scalar_width()))
        .add(registry, |t, subcases| run_unsafe_math(t, subcases, "-cl-unsafe-math-optimizations"));
}
register_table!(declare_unsafe_math);

/// Flush-to-zero mode leaves the sign of a zero unspecified, so only the cases without the option
/// verify it.
fn run_denorms_are_zero(t: &mut Test, subcases: &[Subcase<SubcaseParams>]) -> TestResult {
    run_with_options(t, subcases, "-cl-denorms-are-zero", None, |typed_function, default_spec| {
        let config = FpConfig { flushes_subnormals: true, ..default_spec.config };
        (
            typed_function.create_edge_cases(),
            typed_function.create_verifier(AccuracySpec {
                config,
                has_exact_edge_cases: false,
                ..default_spec
            }),
        )
    })
}

fn declare_denorms_are_zero(registry: &mut Registry) {
    for format in [FloatFormat::FLOAT, FloatFormat::DOUBLE] {
        let name = format!("denorms_are_zero::{}", format.scalar.label());
        Declare::new(module_path!(), &name, MATH_FLUSH_TO_ZERO)
            .requires(requirement::scalar(format.scalar))
            .cost(2000)
            .batch(
                list_typed_functions(format, |_| true)
                    .with_rules(create_flush_to_zero_rule)
                    .cross(list_scalar_width()),
            )
            .add(registry, run_denorms_are_zero);
    }
}
register_table!(declare_denorms_are_zero);
