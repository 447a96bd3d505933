//! The operators on integers. A scalar result keeps its promoted type, which verifies the integer
//! promotion.

use clvet_elementwise::tables::TypeRole::*;
use clvet_elementwise::tables::domains::replace_zero_divisor;
use clvet_elementwise::tables::{self, BuiltinSignature, IntegerSemantics};
use clvet_framework::prelude::*;
use clvet_oracle::integer::{self as oracle, Function};

rules! {
    /// `+`, `-`, `*`, `/` and `%` on integers, and their assignments, give the result of C99 in
    /// each component, after the integer promotion of scalars only, and wrap for unsigned types.
    OPERATOR_ARITHMETIC: c("operators-arithmetic", V1_0);
    /// An integer division by zero, or one that overflows, raises no exception and leaves the other
    /// components of the result correct.
    OPERATOR_DIVISION_DOES_NOT_TRAP: c("operators-arithmetic", V1_0);
    /// `&`, `|`, `^` and `~` on integers, and their assignments, operate on each bit of each
    /// component, after the integer promotion of scalars only.
    OPERATOR_BITWISE: c("operators-bitwise", V1_0);
    /// `<<` and `>>` take their count modulo the width of the component or of the promoted scalar,
    /// and fill with zeros, except that `>>` fills a negative value with ones.
    OPERATOR_SHIFT: c("operators-shift", V1_0);
    /// Unary `+` keeps and unary `-` negates each integer component, after the integer promotion of
    /// a scalar.
    OPERATOR_SIGN: c("operators-unary", V1_0);
    /// `++` and `--` change each integer component by 1, and yield the new value as a prefix and
    /// the old value as a suffix.
    OPERATOR_INCREMENT: c("operators-prepost", V1_0);
}

const ALL: &[Scalar] = &Scalar::INTEGERS;

const BINARY: [(&str, &str, Rule, Function); 10] = [
    ("add", "+", OPERATOR_ARITHMETIC, oracle::add),
    ("subtract", "-", OPERATOR_ARITHMETIC, oracle::subtract),
    ("multiply", "*", OPERATOR_ARITHMETIC, oracle::multiply),
    ("divide", "/", OPERATOR_ARITHMETIC, oracle::divide),
    ("remainder", "%", OPERATOR_ARITHMETIC, oracle::remainder),
    ("and", "&", OPERATOR_BITWISE, oracle::bitwise_and),
    ("or", "|", OPERATOR_BITWISE, oracle::bitwise_or),
    ("xor", "^", OPERATOR_BITWISE, oracle::bitwise_xor),
    ("shift_left", "<<", OPERATOR_SHIFT, oracle::shift_left),
    ("shift_right", ">>", OPERATOR_SHIFT, oracle::shift_right),
];

fn create_case(name: &str, rule: Rule) -> Declare {
    Declare::new(module_path!(), name, rule)
}

fn declare_binary_operators(registry: &mut Registry) {
    for (name, symbol, rule, function) in BINARY {
        let semantics = || match symbol {
            "/" | "%" => {
                IntegerSemantics::new(function).with_promotion().with_domain(replace_zero_divisor)
            }
            _ => IntegerSemantics::new(function).with_promotion(),
        };
        let signature = |args| {
            BuiltinSignature::new(ALL, format!("$0 {symbol} $1"), args, Promoted, semantics())
        };
        let assign = BuiltinSignature::new(
            ALL,
            format!("($0 {symbol}= $1, $0)"),
            &[Same; 2],
            Same,
            semantics(),
        );
        let mut signatures = vec![
            signature(&[Same, Same]),
            signature(&[Same, Element]).with_label("scalar_right"),
            assign.with_label("assign").with_folded_width(None),
        ];
        // A scalar cannot be shifted by a vector.
        signatures.extend(
            (!name.starts_with("shift"))
                .then(|| signature(&[Element, Same]).with_label("scalar_left")),
        );
        tables::declare_case(registry, create_case(name, rule), signatures);
    }
}
register_table!(declare_binary_operators);

fn declare_divide_unspecified(registry: &mut Registry) {
    let semantics =
        IntegerSemantics::new(oracle::divide).with_promotion().with_unspecified_operands();
    let signature = BuiltinSignature::new(ALL, "$0 / $1", &[Same; 2], Promoted, semantics)
        .with_folded_width(None);
    tables::declare_case(
        registry,
        create_case("divide_unspecified", OPERATOR_DIVISION_DOES_NOT_TRAP),
        [signature],
    );
}
register_table!(declare_divide_unspecified);

fn declare_unary_operators(registry: &mut Registry) {
    let signature = |expression, function: Function| {
        BuiltinSignature::new(
            ALL,
            expression,
            &[Same],
            Promoted,
            IntegerSemantics::new(function).with_promotion(),
        )
    };
    let plus = signature("+$0", oracle::identity).with_label("plus");
    let minus = signature("-$0", oracle::negate).with_label("minus");
    tables::declare_case(registry, create_case("sign", OPERATOR_SIGN), [plus, minus]);
    tables::declare_case(
        registry,
        create_case("complement", OPERATOR_BITWISE),
        [signature("~$0", oracle::bitwise_not)],
    );
}
register_table!(declare_unary_operators);

/// The last argument is a mask that selects each bit of the result: from the expression's value
/// where it is 0, and from the variable's final value where it is 1.
fn declare_increment_and_decrement(registry: &mut Registry) {
    for (name, symbol, step) in [("increment", "++", 1), ("decrement", "--", -1)] {
        let signature = |label, operation: String, is_prefix: bool| {
            let semantics =
                IntegerSemantics::partial(oracle::create_step_function(step, is_prefix));
            let expression = format!("($1 = {operation}, ($1 & ~$2) | ($0 & $2))");
            BuiltinSignature::new(ALL, expression, &[Same; 3], Same, semantics)
                .with_label(label)
                .with_folded_width(None)
        };
        let signatures = [
            signature("pre", format!("{symbol}$0"), true),
            signature("post", format!("$0{symbol}"), false),
        ];
        tables::declare_case(registry, create_case(name, OPERATOR_INCREMENT), signatures);
    }
}
register_table!(declare_increment_and_decrement);
