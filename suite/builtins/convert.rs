//! Explicit conversions, casts, implicit conversions and reinterpretation.

use clvet_elementwise::tables::TypeRole::*;
use clvet_elementwise::tables::{
    self, BuiltinSignature, ConversionSemantics, FloatSemantics, IntegerSemantics,
};
use clvet_framework::prelude::*;
use clvet_oracle::float::Rounding;
use clvet_oracle::integer as oracle;

rules! {
    /// A conversion between integer types keeps a value that is in range, and wraps any other
    /// modulo the size of an unsigned destination.
    CONVERT_INTEGER: c("data-types", V1_0);
    /// A conversion of a floating-point value in range to an integer type rounds in the mode of its
    /// suffix, and toward zero without one.
    CONVERT_TO_INTEGER: c("rounding-modes", V1_0);
    /// A conversion to a floating-point type is correctly rounded in the mode of its suffix, or in
    /// the default mode without one, and keeps infinities and NaNs.
    CONVERT_TO_FLOAT: c("rounding-modes", V1_0);
    /// A conversion with `_sat` rounds in the mode of its suffix, toward zero without one, and
    /// gives the nearest limit of the destination for a value out of range, infinities included.
    CONVERT_SATURATED: c("out-of-range-behavior", V1_0);
    /// A conversion with `_sat` turns a NaN into 0.
    CONVERT_SATURATED_NAN: c("out-of-range-behavior", V3_1);
    /// A cast of a scalar converts its value, toward zero for an integer type and in the default
    /// rounding mode otherwise, and puts it into every component of a vector type.
    CAST_SCALAR: c("explicit-casts", V1_0);
    /// An implicit conversion between scalar types converts the value, toward zero for an integer
    /// type and in the default rounding mode otherwise.
    CAST_IMPLICIT: c("implicit-conversions", V1_0);
    /// A scalar that is cast to `bool` is 0 if it equals zero, and 1 otherwise.
    CAST_TO_BOOL: c("table-builtin-scalar-types", V1_0);
    /// A `bool` that is cast to a vector of integers sets all bits of each component if it is true,
    /// and none otherwise.
    CAST_BOOL_TO_VECTOR: c("explicit-casts", V1_0);
    /// `as_type` keeps all bits between types with the same number of components, and from four
    /// components to three.
    AS_TYPE_KEEPS_BITS: c("reinterpreting-types-using-as_type-and-as_typen", V1_0);
}

fn create_case(name: &str, rule: Rule, types: &[Scalar]) -> Declare {
    let name = types.iter().fold(name.to_owned(), |name, ty| format!("{name}::{}", ty.label()));
    let requirements = types.iter().filter_map(|&ty| requirement::scalar(ty));
    Declare::new("clvet::builtins", &name, rule).requires(requirements)
}

/// Every source with every destination.
fn list_type_pairs() -> impl Iterator<Item = (Scalar, Scalar)> {
    Scalar::ALL.into_iter().flat_map(|from| Scalar::ALL.map(|to| (from, to)))
}

fn create_conversion(
    semantics @ ConversionSemantics { from, to, saturate, rounding, .. }: ConversionSemantics,
) -> BuiltinSignature {
    let words = saturate.then_some("sat").into_iter().chain(rounding.map(Rounding::suffix));
    let suffix: String = words.flat_map(|word| ["_", word]).collect();
    let signature = BuiltinSignature::new(
        &[from],
        format!("convert_$R{suffix}($0)"),
        &[Same],
        VectorOf(to),
        semantics,
    );
    let signature = signature.with_label(suffix.trim_start_matches('_'));
    match saturate {
        true => signature.with_rule(CONVERT_SATURATED).with_secondary_rule(CONVERT_SATURATED_NAN),
        false => signature,
    }
}

fn declare_conversions(registry: &mut Registry) {
    for (from, to) in list_type_pairs() {
        let saturations = if to.is_float() { &[false][..] } else { &[false, true] };
        let signatures = saturations.iter().flat_map(|&saturate| {
            let roundings = [None].into_iter().chain(Rounding::ALL.map(Some));
            roundings.map(move |rounding| ConversionSemantics {
                from,
                to,
                saturate,
                rounding,
                is_cast: false,
            })
        });
        let rule = match (from.is_float(), to.is_float()) {
            (_, true) => CONVERT_TO_FLOAT,
            (true, false) => CONVERT_TO_INTEGER,
            (false, false) => CONVERT_INTEGER,
        };
        let case = create_case("convert", rule, &[from, to]);
        tables::declare_case(registry, case, signatures.map(create_conversion));
    }
}
register_table!(declare_conversions);

/// A scalar is cast to each scalar and vector, and converts to each scalar implicitly.
fn declare_casts(registry: &mut Registry) {
    for from in Scalar::ALL {
        let signatures = Scalar::ALL.into_iter().flat_map(|to| {
            let semantics =
                ConversionSemantics { from, to, saturate: false, rounding: None, is_cast: true };
            let signature = |expression| {
                BuiltinSignature::new(&[from], expression, &[Element], VectorOf(to), semantics)
            };
            let implicit =
                signature("$0").with_label(format!("implicit_{}", to.label())).with_widths(&[1]);
            [
                signature("($R)$0").with_label(to.label()).with_widths(&WIDTHS),
                implicit.with_folded_width(None).with_rule(CAST_IMPLICIT),
            ]
        });
        tables::declare_case(registry, create_case("cast", CAST_SCALAR, &[from]), signatures);
    }
}
register_table!(declare_casts);

fn declare_bool_casts(registry: &mut Registry) {
    let (integers, is_true) = (&Scalar::INTEGERS, "(bool)$0");
    let to_bool = |one: i128| IntegerSemantics::total(move |[x, ..]| if x != 0 { one } else { 0 });
    let signatures = [
        BuiltinSignature::new(integers, is_true, &[Same], Same, to_bool(1)).with_widths(&[1]),
        BuiltinSignature::new(integers, "($R)(bool)$0", &[Element], Same, to_bool(-1))
            .with_rule(CAST_BOOL_TO_VECTOR),
        BuiltinSignature::new(
            &Scalar::FLOATS,
            is_true,
            &[Same],
            Boolean,
            FloatSemantics::from_predicate(|_, [x, ..]| x != 0.0),
        )
        .with_widths(&[1]),
    ];
    tables::declare_case(registry, create_case("cast::bool", CAST_TO_BOOL, &[]), signatures);
}
register_table!(declare_bool_casts);

fn declare_reinterpretations(registry: &mut Registry) {
    let signatures =
        list_type_pairs().filter(|(from, to)| from.bits() == to.bits()).flat_map(|(from, to)| {
            let signature = |expression: &str, suffix: &str| {
                let signature = BuiltinSignature::new(
                    &[from],
                    expression,
                    &[Same],
                    VectorOf(to),
                    IntegerSemantics::new(oracle::identity),
                );
                signature.with_label(format!("{}{suffix}_as_{}", from.label(), to.label()))
            };
            [
                signature("as_$R($0)", ""),
                signature(&format!("as_$R(({from}4)($0, $0.x))"), "_x4").with_widths(&[3]),
            ]
        });
    tables::declare_case(registry, create_case("as_type", AS_TYPE_KEEPS_BITS, &[]), signatures);
}
register_table!(declare_reinterpretations);
