//! The relational functions, and the comparison, logical and selection operators.

use clvet_core::Scalar::*;
use clvet_elementwise::tables::TypeRole::*;
use clvet_elementwise::tables::domains::make_selected_nans_quiet;
use clvet_elementwise::tables::{
    self, BuiltinSignature, FloatSemantics, IntegerSemantics, SignBitSemantics, TypeRole,
    VECTOR_WIDTHS,
};
use clvet_framework::prelude::*;
use clvet_oracle::integer as oracle;
use clvet_oracle::relational::{self, Predicate};

rules! {
    /// A comparison function returns 0 for false, and for true 1 as a scalar and -1 in a vector;
    /// with a NaN, only `isnotequal` and `isunordered` are true.
    RELATIONAL_COMPARISON: c("relational-functions", V1_0);
    /// `isfinite`, `isinf`, `isnan`, `isnormal` and `signbit` return 0 where their argument lacks
    /// that property, and otherwise 1 as a scalar and -1 in a vector.
    RELATIONAL_CLASSIFICATION: c("table-builtin-relational", V1_0);
    /// `any` returns 1 if some component has its most significant bit set, `all` if every component
    /// has, and both return 0 otherwise.
    RELATIONAL_ANY_ALL: c("table-builtin-relational", V1_0);
    /// `select` returns `b` where a scalar `c` is nonzero or a component of a vector `c` has its
    /// most significant bit set, and `a` elsewhere.
    RELATIONAL_SELECT: c("table-builtin-relational", V1_0);
    /// `bitselect` takes each bit from `b` where that bit of `c` is set, and from `a` elsewhere.
    RELATIONAL_BITSELECT: c("table-builtin-relational", V1_0);
    /// `<`, `<=`, `>` and `>=` give 0 for false, also with a NaN, and for true 1 as a scalar and -1
    /// in a vector.
    OPERATOR_RELATIONAL: c("operators-relational", V1_0);
    /// `==` and `!=` give 0 for false, and for true 1 as a scalar and -1 in a vector; a NaN equals
    /// nothing.
    OPERATOR_EQUALITY: c("operators-equality", V1_0);
    /// `&&` and `||` treat each nonzero component as true, and give 0 for false, and for true 1 as
    /// a scalar and -1 in a vector.
    OPERATOR_LOGICAL: c("operators-logical", V1_0);
    /// `!` gives 0 for a nonzero component, and for a zero 1 as a scalar and -1 in a vector.
    OPERATOR_NOT: c("operators-logical-unary", V1_0);
    /// `c ? b : a` gives `b` where a scalar `c` is nonzero or a component of a vector `c` has its
    /// most significant bit set, and `a` elsewhere.
    OPERATOR_TERNARY: c("operators-ternary-selection", V1_0);
}

/// The name, the number of arguments and the reference.
const PREDICATES: [(&str, usize, Predicate); 14] = [
    ("isequal", 2, relational::is_equal),
    ("isnotequal", 2, relational::is_not_equal),
    ("isgreater", 2, relational::is_greater),
    ("isgreaterequal", 2, relational::is_greater_equal),
    ("isless", 2, relational::is_less),
    ("islessequal", 2, relational::is_less_equal),
    ("islessgreater", 2, relational::is_less_greater),
    ("isordered", 2, relational::is_ordered),
    ("isunordered", 2, relational::is_unordered),
    ("isfinite", 1, relational::is_finite),
    ("isinf", 1, relational::is_infinite),
    ("isnan", 1, relational::is_nan),
    ("isnormal", 1, relational::is_normal),
    ("signbit", 1, relational::has_sign_bit),
];

/// The name, the symbol, the rule, and the references for floats and for integers.
type Operator = (&'static str, &'static str, Rule, Predicate, fn(i128, i128) -> bool);

const OPERATORS: [Operator; 8] = [
    ("less", "<", OPERATOR_RELATIONAL, relational::is_less, |x, y| x < y),
    ("less_equal", "<=", OPERATOR_RELATIONAL, relational::is_less_equal, |x, y| x <= y),
    ("greater", ">", OPERATOR_RELATIONAL, relational::is_greater, |x, y| x > y),
    ("greater_equal", ">=", OPERATOR_RELATIONAL, relational::is_greater_equal, |x, y| x >= y),
    ("equal", "==", OPERATOR_EQUALITY, relational::is_equal, |x, y| x == y),
    ("not_equal", "!=", OPERATOR_EQUALITY, relational::is_not_equal, |x, y| x != y),
    ("and", "&&", OPERATOR_LOGICAL, |_, [x, y, _]| x != 0.0 && y != 0.0, |x, y| x != 0 && y != 0),
    ("or", "||", OPERATOR_LOGICAL, |_, [x, y, _]| x != 0.0 || y != 0.0, |x, y| x != 0 || y != 0),
];

fn create_case(name: &str, rule: Rule) -> Declare {
    Declare::new(module_path!(), name, rule)
}

fn declare_predicates(registry: &mut Registry) {
    for (name, arg_count, predicate) in PREDICATES {
        let signature = BuiltinSignature::call(
            &Scalar::FLOATS,
            name,
            &[Same; 2][..arg_count],
            Boolean,
            FloatSemantics::from_predicate(predicate),
        );
        let rule = if arg_count == 2 { RELATIONAL_COMPARISON } else { RELATIONAL_CLASSIFICATION };
        tables::declare_case(registry, create_case(name, rule), [signature]);
    }
}
register_table!(declare_predicates);

fn create_for_all_types(
    expression: &str,
    args: &[TypeRole],
    for_floats: Predicate,
    for_integers: fn(i128, i128) -> bool,
) -> [BuiltinSignature; 2] {
    let for_integers = IntegerSemantics::total(move |[x, y, ..]| for_integers(x, y).into());
    [
        BuiltinSignature::new(&Scalar::INTEGERS, expression, args, Boolean, for_integers),
        BuiltinSignature::new(
            &Scalar::FLOATS,
            expression,
            args,
            Boolean,
            FloatSemantics::from_predicate(for_floats),
        ),
    ]
}

fn declare_operators(registry: &mut Registry) {
    let variants =
        [("", [Same; 2]), ("scalar_right", [Same, Element]), ("scalar_left", [Element, Same])];
    for (name, symbol, rule, for_floats, for_integers) in OPERATORS {
        let signatures = variants.iter().flat_map(|&(label, args)| {
            create_for_all_types(&format!("$0 {symbol} $1"), &args, for_floats, for_integers)
                .map(|signature| signature.with_label(label))
        });
        tables::declare_case(registry, create_case(name, rule), signatures);
    }
    let not = create_for_all_types("!$0", &[Same], |_, [x, ..]| x == 0.0, |x, _| x == 0);
    tables::declare_case(registry, create_case("not", OPERATOR_NOT), not);
}
register_table!(declare_operators);

fn declare_reductions(registry: &mut Registry) {
    for (name, signs) in [
        ("any", SignBitSemantics(|set, _| set > 0)),
        ("all", SignBitSemantics(|set, all| set == all)),
    ] {
        let signature =
            BuiltinSignature::call(&[I8, I16, I32, I64], name, &[Same], ScalarOf(I32), signs);
        tables::declare_case(registry, create_case(name, RELATIONAL_ANY_ALL), [signature]);
    }
}
register_table!(declare_reductions);

fn create_selections(expression: &str) -> impl Iterator<Item = BuiltinSignature> {
    let by_value = IntegerSemantics::new(oracle::select_by_value);
    let by_sign_bit = IntegerSemantics::new(oracle::select_by_sign_bit);
    [("signed", Signed), ("unsigned", Unsigned)].into_iter().flat_map(move |(label, condition)| {
        [(&[1][..], by_value.clone()), (VECTOR_WIDTHS, by_sign_bit.clone())].map(
            |(widths, semantics)| {
                let semantics = semantics.with_domain(make_selected_nans_quiet);
                let signature = BuiltinSignature::new(
                    &Scalar::ALL,
                    expression,
                    &[Same, Same, condition],
                    Same,
                    semantics,
                );
                signature.with_label(label).with_widths(widths)
            },
        )
    })
}

fn declare_selections(registry: &mut Registry) {
    tables::declare_case(
        registry,
        create_case("select", RELATIONAL_SELECT),
        create_selections("select($0, $1, $2)"),
    );
    let ternary = create_selections("$2 ? $1 : $0");
    tables::declare_case(registry, create_case("ternary", OPERATOR_TERNARY), ternary);
    let by_bits = IntegerSemantics::new(oracle::bitselect);
    let bitselect = BuiltinSignature::call(&Scalar::ALL, "bitselect", &[Same; 3], Same, by_bits);
    tables::declare_case(registry, create_case("bitselect", RELATIONAL_BITSELECT), [bitselect]);
}
register_table!(declare_selections);
