//! The relational and logical instructions.

use super::arithmetic::Instruction;
use super::{FLOATS, SIGNED, SPIRV_CORE_INSTRUCTIONS, TYPES, UNSIGNED};
use clvet_core::Scalar::*;
use clvet_elementwise::spirv::InstructionTest;
use clvet_elementwise::tables::TypeRole::*;
use clvet_elementwise::tables::{
    FloatSemantics, IntegerSemantics, SignBitSemantics, VECTOR_WIDTHS,
};
use clvet_framework::prelude::*;
use clvet_framework::spirv::{SpirvCase, SpirvTest, create_instruction_rule, format_label};
use clvet_oracle::relational::{self as oracle, Predicate};

/// Converts the Boolean `condition` to 1 or 0.
fn format_as_integer(condition: String) -> String {
    format!("OpSelect $R ({condition}) $R:1 $R:0")
}

/// The lowest bit of an argument, as a Boolean.
fn format_is_odd(arg: &str) -> String {
    format!("(OpINotEqual bool$N (OpBitwiseAnd $T {arg} $T:1) $T:0)")
}

fn from_relation(relation: fn(&i128, &i128) -> bool) -> IntegerSemantics {
    IntegerSemantics::total(move |[x, y, ..]| relation(&x, &y).into())
}

pub fn list_comparisons() -> [Instruction; 10] {
    [
        ("OpIEqual", UNSIGNED, 2, from_relation(i128::eq)),
        ("OpINotEqual", UNSIGNED, 2, from_relation(i128::ne)),
        ("OpULessThan", UNSIGNED, 2, from_relation(i128::lt)),
        ("OpSLessThan", SIGNED, 2, from_relation(i128::lt)),
        ("OpULessThanEqual", UNSIGNED, 2, from_relation(i128::le)),
        ("OpSLessThanEqual", SIGNED, 2, from_relation(i128::le)),
        ("OpUGreaterThan", UNSIGNED, 2, from_relation(i128::gt)),
        ("OpSGreaterThan", SIGNED, 2, from_relation(i128::gt)),
        ("OpUGreaterThanEqual", UNSIGNED, 2, from_relation(i128::ge)),
        ("OpSGreaterThanEqual", SIGNED, 2, from_relation(i128::ge)),
    ]
}

/// Their semantics use the lowest bit of each operand.
pub fn list_logical_instructions() -> [Instruction; 5] {
    [
        ("OpLogicalAnd", &[U8], 2, IntegerSemantics::total(|[x, y, ..]| x & y & 1)),
        ("OpLogicalOr", &[U8], 2, IntegerSemantics::total(|[x, y, ..]| (x | y) & 1)),
        ("OpLogicalEqual", &[U8], 2, IntegerSemantics::total(|[x, y, ..]| !(x ^ y) & 1)),
        ("OpLogicalNotEqual", &[U8], 2, IntegerSemantics::total(|[x, y, ..]| (x ^ y) & 1)),
        ("OpLogicalNot", &[U8], 1, IntegerSemantics::total(|[x, ..]| !x & 1)),
    ]
}

/// An unordered comparison is the negation of the opposite ordered one.
const FLOAT_PREDICATES: [(&str, usize, Predicate); 20] = [
    ("OpFOrdEqual", 2, oracle::is_equal),
    ("OpFOrdNotEqual", 2, oracle::is_less_greater),
    ("OpFOrdLessThan", 2, oracle::is_less),
    ("OpFOrdLessThanEqual", 2, oracle::is_less_equal),
    ("OpFOrdGreaterThan", 2, oracle::is_greater),
    ("OpFOrdGreaterThanEqual", 2, oracle::is_greater_equal),
    ("OpFUnordEqual", 2, |config, args| !oracle::is_less_greater(config, args)),
    ("OpFUnordNotEqual", 2, oracle::is_not_equal),
    ("OpFUnordLessThan", 2, |config, args| !oracle::is_greater_equal(config, args)),
    ("OpFUnordLessThanEqual", 2, |config, args| !oracle::is_greater(config, args)),
    ("OpFUnordGreaterThan", 2, |config, args| !oracle::is_less_equal(config, args)),
    ("OpFUnordGreaterThanEqual", 2, |config, args| !oracle::is_less(config, args)),
    ("OpLessOrGreater", 2, oracle::is_less_greater),
    ("OpOrdered", 2, oracle::is_ordered),
    ("OpUnordered", 2, oracle::is_unordered),
    ("OpIsNan", 1, oracle::is_nan),
    ("OpIsInf", 1, oracle::is_infinite),
    ("OpIsFinite", 1, oracle::is_finite),
    ("OpIsNormal", 1, oracle::is_normal),
    ("OpSignBitSet", 1, oracle::has_sign_bit),
];

fn create_logical_tests() -> Vec<InstructionTest> {
    let mut tests =
        Vec::from(list_logical_instructions().map(|(name, types, count, semantics)| {
            let text = format_as_integer(format!(
                "{name} bool$N {}",
                ["$0", "$1"].map(format_is_odd)[..count].join(" ")
            ));
            InstructionTest::new(
                format_label(name),
                types,
                text,
                &[Same; 2][..count],
                Same,
                semantics,
            )
            .with_rule(create_instruction_rule(name))
            .with_widths(&WIDTHS)
        }));
    for (name, signs) in [
        ("OpAny", SignBitSemantics(|set, _| set > 0)),
        ("OpAll", SignBitSemantics(|set, total| set == total)),
    ] {
        let text = format_as_integer(format!("{name} bool (OpSLessThan bool$N $0 $T:0)"));
        tests.push(
            InstructionTest::new(format_label(name), &[I32], text, &[Same], ScalarOf(U32), signs)
                .with_rule(create_instruction_rule(name))
                .with_widths(VECTOR_WIDTHS),
        );
    }
    let text = "OpSelect $R (OpULessThan bool$N $2 uchar$N:128) $0 $1";
    let select = IntegerSemantics::total(|[x, y, choice, _]| if choice < 128 { x } else { y });
    tests.push(
        InstructionTest::new("select", TYPES, text, &[Same, Same, VectorOf(U8)], Same, select)
            .with_rule(create_instruction_rule("OpSelect"))
            .with_widths(&WIDTHS),
    );
    tests
}

pub fn define_cases() -> Vec<SpirvCase> {
    let integers = list_comparisons().map(|(name, types, _, semantics)| {
        let text = format_as_integer(format!("{name} bool$N $0 $1"));
        InstructionTest::new(format_label(name), types, text, &[Same; 2], Unsigned, semantics)
            .with_rule(create_instruction_rule(name))
    });
    let floats = FLOAT_PREDICATES.map(|(name, count, predicate)| {
        let text = format_as_integer(format!("{name} bool$N {}", ["$0", "$1"][..count].join(" ")));
        InstructionTest::new(
            format_label(name),
            FLOATS,
            text,
            &[Same; 2][..count],
            VectorOf(U32),
            FloatSemantics::from_predicate(predicate),
        )
        .with_rule(create_instruction_rule(name))
    });
    vec![
        SpirvCase::new("relational::integer", SPIRV_CORE_INSTRUCTIONS, integers),
        SpirvCase::new("relational::float", SPIRV_CORE_INSTRUCTIONS, floats),
        SpirvCase::new("relational::logical", SPIRV_CORE_INSTRUCTIONS, create_logical_tests()),
    ]
}
