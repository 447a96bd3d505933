//! The math functions and the arithmetic operators: a case for each row of the table in each type.

mod constants;
mod nan;
pub mod rules;

use clvet_core::AddressSpace;
use clvet_elementwise::Check;
use clvet_elementwise::math::{OverloadVariant, SecondaryMismatch, TypedFunction};
use clvet_framework::prelude::*;
use clvet_oracle::math::{AccuracySpec, Function, ScalarArgs, list_functions};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Aspect {
    /// Special values give exactly the prescribed results.
    Edges,
    /// Results are within the tolerance.
    Accuracy,
    /// The same holds for arguments that are compile-time constants.
    Folded,
}

type SubcaseParams = (OverloadVariant, Aspect, usize);

fn run_function(
    t: &mut Test,
    typed_function: TypedFunction,
    subcases: &[Subcase<SubcaseParams>],
) -> TestResult {
    let (spec, depth) = (typed_function.query_accuracy_spec(t)?, t.depth());
    // The samples include some edge cases. Leaving those to their own subcase keeps a wrong sign of
    // zero from hiding a loss of accuracy.
    let exact_edges = depth == Depth::Exhaustive;
    let is_exp10 = typed_function.function.name.ends_with("exp10");
    let [strict, lenient] = [true, exact_edges].map(|has_exact_edge_cases| {
        typed_function.create_classifying_verifier(
            AccuracySpec { has_exact_edge_cases, ..spec },
            is_exp10.then_some(SecondaryMismatch::InexactAtZero),
        )
    });
    let (edges, samples, literals) = (
        typed_function.create_edge_cases(),
        typed_function.create_samples(depth),
        typed_function.create_literals(depth),
    );
    let newest_c_option = t.device().format_newest_c_option();
    clvet_elementwise::run(t, subcases, |&(variant, aspect, width)| {
        let overload = typed_function.create_overload(variant, width);
        let check = match aspect {
            Aspect::Edges => Check::new(overload, &edges, &strict),
            Aspect::Accuracy => Check::new(overload, &samples, &lenient),
            Aspect::Folded => Check::new(overload, &literals, &strict).with_constant_folding(),
        };
        check.with_secondary_rule(is_exp10.then_some(rules::MATH_EXP10_OF_ZERO)).with_options(
            match variant {
                OverloadVariant::Pointer(AddressSpace::Generic) => &newest_c_option,
                _ => typed_function.get_build_options(),
            },
        )
    })
}

/// Each overload variant of `function`, with the prefix of its labels.
fn list_variants(function: &Function) -> Vec<(&'static str, OverloadVariant)> {
    let (uniform, second) =
        (("", OverloadVariant::Uniform), ("scalar_second_", OverloadVariant::Scalar(1)));
    match function.scalar_args {
        _ if function.results.len() == 2 => vec![
            ("private_", OverloadVariant::Pointer(AddressSpace::Private)),
            ("global_", OverloadVariant::Pointer(AddressSpace::Global)),
            ("local_", OverloadVariant::Pointer(AddressSpace::Local)),
            ("generic_", OverloadVariant::Pointer(AddressSpace::Generic)),
        ],
        ScalarArgs::Neither => vec![uniform],
        ScalarArgs::Second => vec![uniform, second],
        ScalarArgs::Either => vec![uniform, ("scalar_first_", OverloadVariant::Scalar(0)), second],
    }
}

fn list_subcases(function: &Function) -> ParamSet<SubcaseParams> {
    let (variants, mut all) = (list_variants(function), Vec::new());
    for &(prefix, variant) in &variants {
        let widths = &WIDTHS[usize::from(matches!(variant, OverloadVariant::Scalar(_)))..];
        for (label, aspect) in [("edges", Aspect::Edges), ("accuracy", Aspect::Accuracy)] {
            all.extend(
                widths
                    .iter()
                    .map(|&width| (format!("{prefix}{label}_x{width}"), (variant, aspect, width))),
            );
        }
    }
    all.extend(
        [1, 4].map(|width| (format!("folded_x{width}"), (variants[0].1, Aspect::Folded, width))),
    );
    named(all).with_requirements(|&(variant, ..)| {
        let is_generic = variant == OverloadVariant::Pointer(AddressSpace::Generic);
        is_generic.then(|| requirement::c2_feature("__opencl_c_generic_address_space"))
    })
}

fn require_rounded_divide_sqrt() -> Requirement {
    Requirement::new("correctly rounded divide and sqrt", |device| {
        let config =
            device.get_info(CL_DEVICE_SINGLE_FP_CONFIG).read_value::<cl_device_fp_config>()?;
        Ok(config & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT != 0)
    })
}

fn declare_functions(registry: &mut Registry) {
    for row in list_functions() {
        let subcases = list_subcases(row);
        for &format in row.formats {
            let typed_function = TypedFunction { function: row, format };
            let (accuracy_rule, edges_rule) = rules::create_rules(typed_function);
            let subcases = subcases.clone().with_rules(|&(_, aspect, _)| {
                edges_rule.as_ref().filter(|_| aspect != Aspect::Accuracy).cloned()
            });
            Declare::new(
                module_path!(),
                &format!("{}::{}", row.name, format.scalar.label()),
                accuracy_rule,
            )
            .requires(row.requires_rounding_option.then(require_rounded_divide_sqrt))
            .requires(requirement::scalar(format.scalar))
            .cost(500 * row.results.len() as u32)
            .batch(subcases)
            .add(registry, move |t, subcases| run_function(t, typed_function, subcases));
        }
    }
}
register_table!(declare_functions);
