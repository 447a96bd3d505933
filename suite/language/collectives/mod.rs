//! Functions that the work-items of a work-group or a sub-group call together.

mod sub_group;
mod sub_group_layout;
mod work_group;

use clvet_framework::language::collectives::{CollectiveCall, INT};
use clvet_framework::prelude::*;
use clvet_oracle::collective::{Function, Operator, Span};

const ARITHMETIC_OPERATORS: [(&str, Operator); 3] =
    [("add", Operator::Add), ("min", Operator::Min), ("max", Operator::Max)];
/// The operators that extensions add.
const EXTENDED_OPERATORS: [(&str, Operator); 7] = [
    ("mul", Operator::Mul),
    ("and", Operator::And),
    ("or", Operator::Or),
    ("xor", Operator::Xor),
    ("logical_and", Operator::LogicalAnd),
    ("logical_or", Operator::LogicalOr),
    ("logical_xor", Operator::LogicalXor),
];
const SPANS: [(&str, Span); 3] = [
    ("reduce", Span::All),
    ("scan_inclusive", Span::Inclusive),
    ("scan_exclusive", Span::Exclusive),
];
const VOTES: [(&str, Function); 2] = [
    ("all", Function::Fold(Operator::LogicalAnd, Span::All)),
    ("any", Function::Fold(Operator::LogicalOr, Span::All)),
];

fn list_scalar_types() -> ParamSet<Type> {
    scalars(Scalar::ALL).map(|scalar| scalar.times(1))
}

/// Whether collective functions support `ty` without cl_khr_subgroup_extended_types.
fn is_core_type(ty: &Type) -> bool {
    ty.width == 1 && (ty.scalar.is_float() || ty.scalar.bytes() >= 4)
}

/// Builtins with one overload, each named `prefix` and its label.
fn list_calls(prefix: &str, builtins: &[(&str, Function)], ty: Type) -> ParamSet<CollectiveCall> {
    named(builtins.iter().map(|&(suffix, function)| {
        (suffix, CollectiveCall { name: [prefix, suffix].concat(), function, ty })
    }))
}

/// Builtins with an overload for each of `types`.
fn list_overloads(
    prefix: &str,
    builtins: &[(&str, Function)],
    types: ParamSet<Type>,
) -> ParamSet<CollectiveCall> {
    list_calls(prefix, builtins, INT).cross(types).map(|(call, ty)| CollectiveCall { ty, ..call })
}

/// Reductions and scans, on those of `types` that each operator takes.
fn list_folds(
    prefix: &str,
    spans: &[(&str, Span)],
    operators: &[(&str, Operator)],
    types: ParamSet<Type>,
) -> ParamSet<CollectiveCall> {
    let pairs =
        spans.iter().flat_map(|span| operators.iter().map(move |operator| (span, operator)));
    let suffixes: Vec<_> = pairs
        .map(|(&(span_name, span), &(suffix, operator))| {
            (format!("{span_name}_{suffix}"), Function::Fold(operator, span))
        })
        .collect();
    let builtins: Vec<_> =
        suffixes.iter().map(|(suffix, function)| (suffix.as_str(), *function)).collect();
    list_overloads(prefix, &builtins, types).filter(|call| match call.function {
        Function::Fold(operator, _) if operator.is_logical() => call.ty == INT,
        Function::Fold(Operator::And | Operator::Or | Operator::Xor, _) => {
            !call.ty.scalar.is_float()
        }
        _ => true,
    })
}

/// A call of each kind that every device with such groups supports.
fn list_core_calls(prefix: &str) -> ParamSet<CollectiveCall> {
    let types = scalars([Scalar::U32]).map(|scalar| scalar.times(1));
    list_folds(prefix, &SPANS, &ARITHMETIC_OPERATORS[..1], types.clone())
        .chain(list_overloads(prefix, &[("broadcast", Function::Broadcast)], types))
        .chain(list_calls(prefix, &VOTES, INT))
}
