//! The arithmetic and bit instructions.

use super::{FLOATS, SIGNED, SPIRV_CORE_INSTRUCTIONS, UNSIGNED};
use clvet_core::AddressSpace;
use clvet_core::Scalar::*;
use clvet_elementwise::spirv::InstructionTest;
use clvet_elementwise::tables::TypeRole::*;
use clvet_elementwise::tables::domains::{clamp_bit_field, replace_zero_divisor};
use clvet_elementwise::tables::{
    FloatSemantics, GeometricSemantics, InputClass, IntegerSemantics, VECTOR_WIDTHS,
};
use clvet_framework::prelude::*;
use clvet_framework::spirv::{
    SpirvCase, SpirvTest, create_instruction_rule, format_label, requirements,
};
use clvet_oracle::float::AcceptanceInterval;
use clvet_oracle::integer::{self as oracle, Operands};
use clvet_oracle::math::{self, Function};

rules! {
    /// `OpFMul` followed by `OpFAdd` gives the result of two correctly rounded operations, or of
    /// one correctly rounded fused multiply-add.
    SPIRV_CONTRACTION_ALLOWED: spirv("Execution_Mode", V1_2);
    /// Under the execution mode `ContractionOff`, the product of `OpFMul` is rounded before
    /// `OpFAdd` uses it.
    SPIRV_CONTRACTION_OFF: spirv("Execution_Mode", V1_2);
}

/// The remainder with the sign of the divisor.
fn compute_modulo(x: i128, y: i128) -> i128 {
    (x % y + y) % y
}

fn wrap_shift_amount(ty: Scalar, [x, count, ..]: Operands) -> Operands {
    [x, count.rem_euclid(ty.bits().into()), 0, 0]
}

/// An instruction with its types, its operand count and its semantics.
pub type Instruction = (&'static str, &'static [Scalar], usize, IntegerSemantics);

pub fn list_integer_instructions() -> [Instruction; 9] {
    let division = |function: oracle::Function| {
        IntegerSemantics::new(function).with_domain(replace_zero_divisor)
    };
    let s_mod = division(|ty, operands @ [x, y, ..]| {
        oracle::divide(ty, operands).map(|_| compute_modulo(x, y))
    });
    [
        ("OpIAdd", UNSIGNED, 2, IntegerSemantics::total(|[x, y, ..]| x + y)),
        ("OpISub", UNSIGNED, 2, IntegerSemantics::total(|[x, y, ..]| x - y)),
        ("OpIMul", UNSIGNED, 2, IntegerSemantics::total(|[x, y, ..]| x.wrapping_mul(y))),
        ("OpSNegate", SIGNED, 1, IntegerSemantics::total(|[x, ..]| -x)),
        ("OpUDiv", UNSIGNED, 2, division(oracle::divide)),
        ("OpSDiv", SIGNED, 2, division(oracle::divide)),
        ("OpUMod", UNSIGNED, 2, division(oracle::remainder)),
        ("OpSRem", SIGNED, 2, division(oracle::remainder)),
        ("OpSMod", SIGNED, 2, s_mod),
    ]
}

pub fn list_bit_instructions() -> [Instruction; 7] {
    let shift =
        |function: oracle::Function| IntegerSemantics::new(function).with_domain(wrap_shift_amount);
    [
        ("OpShiftLeftLogical", UNSIGNED, 2, shift(oracle::shift_left)),
        ("OpShiftRightLogical", UNSIGNED, 2, shift(oracle::shift_right)),
        ("OpShiftRightArithmetic", SIGNED, 2, shift(oracle::shift_right)),
        ("OpBitwiseAnd", UNSIGNED, 2, IntegerSemantics::new(oracle::bitwise_and)),
        ("OpBitwiseOr", UNSIGNED, 2, IntegerSemantics::new(oracle::bitwise_or)),
        ("OpBitwiseXor", UNSIGNED, 2, IntegerSemantics::new(oracle::bitwise_xor)),
        ("OpNot", UNSIGNED, 1, IntegerSemantics::new(oracle::bitwise_not)),
    ]
}

pub fn create_instruction_test((name, types, count, semantics): Instruction) -> InstructionTest {
    InstructionTest::from_name(name, types, &[Same; 3][..count], Same, semantics)
}

/// A shift amount or a bit count may have a different size than the operand.
fn create_mixed_size_tests() -> Vec<InstructionTest> {
    let shapes: [(_, _, &[usize]); 3] = [(U32, U8, &[1]), (U8, U64, &[1]), (I64, U32, &[4])];
    let mut tests = Vec::new();
    for ((name, _, _, semantics), (ty, count, widths)) in
        list_bit_instructions().into_iter().zip(shapes)
    {
        tests.push(
            InstructionTest::from_name(name, &[ty], &[Same, VectorOf(count)], Same, semantics)
                .with_widths(widths),
        );
    }
    for (ty, count) in [(U64, U8), (U8, U32)] {
        let semantics = IntegerSemantics::new(oracle::popcount);
        tests.push(
            InstructionTest::from_name("OpBitCount", &[ty], &[Same], VectorOf(count), semantics)
                .with_widths(&[1]),
        );
    }
    tests
}

/// Instructions that return a pair. A third operand selects each bit: 0 from the first member, and
/// 1 from the second.
fn define_pair_result_cases() -> impl Iterator<Item = SpirvCase> {
    type Exact = fn(i128, i128) -> i128;
    let instructions: [(_, _, Exact); 4] = [
        ("OpIAddCarry", UNSIGNED, |x, y| x + y),
        ("OpISubBorrow", UNSIGNED, |x, y| x - y),
        ("OpUMulExtended", UNSIGNED, i128::wrapping_mul),
        ("OpSMulExtended", SIGNED, i128::wrapping_mul),
    ];
    instructions.into_iter().map(|(name, types, exact)| {
        let semantics = IntegerSemantics::partial(move |ty, [x, y, mask, _]| {
            let high =
                if name == "OpISubBorrow" { (x < y).into() } else { exact(x, y) >> ty.bits() };
            Some(exact(x, y) & !mask | high & mask)
        });
        let text = format!(
            "%_pair = {name} {{$R,$R}} $0 $1
            %_low = OpBitwiseAnd $R (OpCompositeExtract $R %_pair 0) (OpNot $R $2)
            OpBitwiseOr $R %_low (OpBitwiseAnd $R (OpCompositeExtract $R %_pair 1) $2)"
        );
        let create_test = |types| {
            InstructionTest::new("members", types, &text, &[Same; 3], Same, semantics.clone())
        };
        let tests = [
            create_test(types).with_widths(&[1]),
            create_test(&types[2..3]).with_sampled_widths(VECTOR_WIDTHS),
        ];
        SpirvCase::new(
            format!("arithmetic::{}", format_label(name)),
            create_instruction_rule(name),
            tests,
        )
    })
}

pub fn find_math_function(name: &str) -> &'static Function {
    math::list_functions()
        .iter()
        .find(|function| function.name == name)
        .expect("`name` is a math function")
}

pub const FLOAT_INSTRUCTIONS: [(&str, &str, &str); 5] = [
    ("OpFAdd", "add", "$0 $1"),
    ("OpFSub", "subtract", "$0 $1"),
    ("OpFMul", "multiply", "$0 $1"),
    ("OpFDiv", "divide", "$0 $1"),
    ("OpFNegate", "negate", "$0"),
];

fn create_float_tests() -> Vec<InstructionTest> {
    let create_test = |label: &str, name, text: &str| {
        InstructionTest::from_math(label, find_math_function(name), text, AddressSpace::Private)
    };
    let mut tests = Vec::from(FLOAT_INSTRUCTIONS.map(|(name, oracle, args)| {
        create_test(&format_label(name), oracle, &format!("{name} $R {args}"))
    }));
    let scaled = create_test("vector_times_scalar", "multiply", "OpVectorTimesScalar $R $0 $1");
    tests.push(scaled.with_args(&[Same, Element]).with_widths(VECTOR_WIDTHS));
    tests.push(
        create_test("contraction_allowed", "contract_on", MULTIPLY_ADD)
            .with_rule(SPIRV_CONTRACTION_ALLOWED),
    );
    tests
}

const MULTIPLY_ADD: &str = "OpFAdd $R (OpFMul $R $0 $1) $2";

/// The environment gives remainders no accuracy, so the operands are small integers.
pub fn list_remainder_instructions() -> [(&'static str, FloatSemantics); 2] {
    let to_small_integers = |[x, y, _]: [f64; 3]| {
        let small = |value: f64, bound| {
            let bits = value.to_bits();
            (((bits >> 42) ^ (bits >> 53)) % bound) as f64
        };
        [small(x, 200).copysign(x), (1.0 + small(y, 13)).copysign(y), 0.0]
    };
    let f_rem = FloatSemantics::from_reference(|_, [x, y, _]| {
        AcceptanceInterval::Equal((x as i64 % y as i64) as f64)
    });
    let f_mod = FloatSemantics::from_reference(|_, [x, y, _]| {
        AcceptanceInterval::Equal(compute_modulo(x as i128, y as i128) as f64)
    });
    [
        ("OpFRem", f_rem.with_domain(to_small_integers)),
        ("OpFMod", f_mod.with_domain(to_small_integers)),
    ]
}

fn create_bit_field_tests() -> [InstructionTest; 4] {
    let (offset, insert) = (
        ScalarOf(U32),
        IntegerSemantics::new(oracle::bitfield_insert).with_domain(clamp_bit_field::<2>),
    );
    let extract = |name, function: oracle::Function| {
        let semantics = IntegerSemantics::new(function).with_domain(clamp_bit_field::<1>);
        InstructionTest::from_name(name, UNSIGNED, &[Same, offset, offset], Same, semantics)
    };
    [
        InstructionTest::from_name(
            "OpBitFieldInsert",
            UNSIGNED,
            &[Same, Same, offset, offset],
            Same,
            insert,
        ),
        extract("OpBitFieldSExtract", oracle::bitfield_extract_signed),
        extract("OpBitFieldUExtract", oracle::bitfield_extract_unsigned),
        create_instruction_test((
            "OpBitReverse",
            UNSIGNED,
            1,
            IntegerSemantics::new(oracle::bit_reverse),
        )),
    ]
    .map(|test| {
        test.with_preamble("OpCapability BitInstructions\nOpExtension \"SPV_KHR_bit_instructions\"")
    })
}

fn create_dot_product_tests() -> Vec<InstructionTest> {
    let mut tests = Vec::new();
    for (signs, factors) in [("U", [U8, U8]), ("S", [I8, I8]), ("SU", [I8, U8])] {
        for (suffix, accumulator) in [("", ""), ("AccSat", " $2")] {
            let (name, result) =
                (format!("Op{signs}Dot{suffix}"), VectorOf(oracle::get_dot_result_type(factors)));
            let args = &[Same, Same, result][..if suffix.is_empty() { 2 } else { 3 }];
            let form = |form, operands: String, capability| {
                let semantics =
                    IntegerSemantics::total(move |operands| oracle::dot_4x8(factors, operands));
                let (label, text) =
                    (format!("{}_{form}", format_label(&name)), format!("{name} $R {operands}"));
                InstructionTest::new(label, &[U32], text, args, result, semantics)
                    .with_rule(create_instruction_rule(&name))
                    .with_widths(&[1])
                    .with_preamble(format!(
                        "OpCapability DotProduct\nOpCapability {capability}
                    OpExtension \"SPV_KHR_integer_dot_product\""
                    ))
            };
            let packed = format!("$0 $1{accumulator} PackedVectorFormat4x8Bit");
            tests.push(form("packed", packed, "DotProductInput4x8BitPacked"));
            let vectors = format!("(cast uchar4 $0) (cast uchar4 $1){accumulator}");
            let requirement = requirement::feature("__opencl_c_integer_dot_product_input_4x8bit");
            tests.push(
                form("vectors", vectors, "DotProductInput4x8Bit").with_requirements([requirement]),
            );
        }
    }
    tests
}

pub fn full_profile() -> Requirement {
    Requirement::new("the full profile", |device| Ok(!device.is_embedded()?))
}

pub fn define_cases() -> Vec<SpirvCase> {
    let every_width = |instruction| create_instruction_test(instruction).with_widths(&WIDTHS);
    let count = create_instruction_test((
        "OpBitCount",
        UNSIGNED,
        1,
        IntegerSemantics::new(oracle::popcount),
    ));
    let remainders = list_remainder_instructions().map(|(name, semantics)| {
        InstructionTest::from_name(name, FLOATS, &[Same; 2], Same, semantics)
            .with_kinds(&[InputClass::Main])
    });
    let dot =
        GeometricSemantics(clvet_oracle::geometric::dot, &[InputClass::Main, InputClass::Zero]);
    let dot = InstructionTest::from_name("OpDot", FLOATS, &[Same; 2], Element, dot)
        .with_widths(&[2, 3, 4]);
    let unfused = InstructionTest::from_math(
        "multiply_add",
        find_math_function("contract_off"),
        MULTIPLY_ADD,
        AddressSpace::Private,
    );
    let unfused =
        unfused.with_rule(SPIRV_CONTRACTION_OFF).with_preamble("OpExecutionMode $K ContractionOff");
    let mut cases = vec![
        SpirvCase::new(
            "arithmetic::integer",
            SPIRV_CORE_INSTRUCTIONS,
            list_integer_instructions().map(every_width),
        ),
        SpirvCase::new(
            "arithmetic::float",
            SPIRV_CORE_INSTRUCTIONS,
            create_float_tests().into_iter().chain([dot.with_requirements([full_profile()])]),
        ),
        SpirvCase::new("arithmetic::remainder", SPIRV_CORE_INSTRUCTIONS, remainders),
        SpirvCase::new("arithmetic::contraction_off", SPIRV_CONTRACTION_OFF, [unfused]),
        SpirvCase::new(
            "arithmetic::dot_product",
            SPIRV_CORE_INSTRUCTIONS,
            create_dot_product_tests(),
        )
        .with_requirements([requirements::promoted("cl_khr_integer_dot_product")]),
        SpirvCase::new(
            "bits::same_size",
            SPIRV_CORE_INSTRUCTIONS,
            list_bit_instructions().map(create_instruction_test).into_iter().chain([count]),
        ),
        SpirvCase::new("bits::mixed_sizes", SPIRV_CORE_INSTRUCTIONS, create_mixed_size_tests()),
        SpirvCase::new("bits::fields", SPIRV_CORE_INSTRUCTIONS, create_bit_field_tests())
            .with_requirements([requirements::promoted("cl_khr_extended_bit_ops")]),
    ];
    cases.extend(define_pair_result_cases());
    cases
}
