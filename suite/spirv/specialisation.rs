//! Specialisation constants, and the operations on them.

use super::arithmetic::{self, FLOAT_INSTRUCTIONS, Instruction, find_math_function};
use super::{TYPES, convert, relational};
use clvet_core::AddressSpace;
use clvet_core::Scalar::*;
use clvet_elementwise::spirv::InstructionTest;
use clvet_elementwise::tables::TypeRole::*;
use clvet_elementwise::tables::{InputClass, IntegerSemantics};
use clvet_framework::prelude::*;
use clvet_framework::spirv::instruction_rules::create_spec_constant_op_rule;
use clvet_framework::spirv::module_test::{expect_output, format_module, format_stores};
use clvet_framework::spirv::{
    ModuleTest, Snippet, SpirvCase, SpirvTest, format_label, requirements, set_spec_constant,
};
use clvet_oracle::integer as oracle;

rules! {
    /// After `clBuildProgram`, each specialization constant has the value that
    /// `clSetProgramSpecializationConstant` set for its `SpecId`, or else its default.
    SPIRV_SPEC_CONSTANT_VALUE: api("clSetProgramSpecializationConstant", V2_2);
    /// `OpSpecConstantComposite` consists of the specialized values of its constituents, also as
    /// the initializer of a variable.
    SPIRV_SPEC_CONSTANT_COMPOSITE: spirv("OpSpecConstantComposite", V2_2);
    /// An array whose `Length` is a specialization constant has the size that follows from the
    /// specialized value.
    SPIRV_SPEC_CONSTANT_ARRAY_LENGTH: spirv("OpTypeArray", V2_2);
    /// A module with many specialization constants and `OpSpecConstantOp` instructions
    /// builds, and each has its specialized value.
    SPIRV_SPEC_CONSTANT_OPERATIONS: spirv("SpecializationSection", V2_2);
    /// `clCompileProgram` gives each specialization constant the value that was last set for that
    /// program before the call, or else its default, and linking keeps that value.
    SPIRV_SPEC_CONSTANT_COMPILE: api("clSetProgramSpecializationConstant", V3_1);
}

fn format_spec_constant_op(name: &str, ty: &str, operands: &str) -> String {
    format!("OpSpecConstantOp {ty} {} {operands}", &name[2..])
}

/// Runs `test` on constants, as a scalar and in one vector width.
fn use_constant_inputs(test: InstructionTest) -> InstructionTest {
    test.with_sampled_widths(&[1, 2, 3]).with_kinds(&[InputClass::Folded])
}

fn create_integer_tests() -> Vec<InstructionTest> {
    let create_test = |(name, types, count, semantics): Instruction,
                       text: &dyn Fn(&str) -> String| {
        let text = text(&["$0", "$1"][..count].join(" "));
        let test = InstructionTest::new(
            format_label(name),
            types,
            text,
            &[Same; 2][..count],
            Same,
            semantics,
        );
        use_constant_inputs(test.restrict_types(&[U8, I8, U32, I32]))
            .with_rule(create_spec_constant_op_rule(name))
    };
    let format_as_integer = |condition: String| {
        format_spec_constant_op("OpSelect", "$R", &format!("({condition}) $R:1 $R:0"))
    };
    let format_is_odd = |arg| {
        format!(
            "({})",
            format_spec_constant_op(
                "OpINotEqual",
                "bool$N",
                &format!(
                    "({}) $T:0",
                    format_spec_constant_op("OpBitwiseAnd", "$T", &format!("{arg} $T:1"))
                )
            )
        )
    };
    let numeric = arithmetic::list_integer_instructions()
        .into_iter()
        .chain(arithmetic::list_bit_instructions());
    let mut tests: Vec<_> = numeric
        .map(|instruction @ (name, ..)| {
            create_test(instruction, &|args| format_spec_constant_op(name, "$R", args))
        })
        .collect();
    tests.extend(relational::list_comparisons().map(|instruction @ (name, ..)| {
        create_test(instruction, &|args| {
            format_as_integer(format_spec_constant_op(name, "bool$N", args))
        })
        .restrict_types(&[U32, I32])
    }));
    tests.extend(relational::list_logical_instructions().map(
        |instruction @ (name, _, count, _)| {
            create_test(instruction, &|_| {
                format_as_integer(format_spec_constant_op(
                    name,
                    "bool$N",
                    &["$0", "$1"].map(format_is_odd)[..count].join(" "),
                ))
            })
        },
    ));
    tests
}

fn create_resize_tests() -> [InstructionTest; 4] {
    [(I8, I32), (I32, I16), (U8, U64), (U32, U8)].map(|(from, to)| {
        let name = convert::select_instruction(from, to);
        let (label, text) =
            (format!("to_{}_from", to.label()), format_spec_constant_op(name, "$R", "$0"));
        let test = InstructionTest::new(
            label,
            &[from],
            text,
            &[Same],
            VectorOf(to),
            IntegerSemantics::new(oracle::identity),
        );
        use_constant_inputs(test)
            .with_rule(create_spec_constant_op_rule(name))
            .with_widths(if from == I32 { &[1, 2] } else { &[1] })
    })
}

fn create_float_tests() -> Vec<InstructionTest> {
    let tests = FLOAT_INSTRUCTIONS.map(|(name, oracle, args)| {
        InstructionTest::from_math(
            format_label(name),
            find_math_function(oracle),
            format_spec_constant_op(name, "$R", args),
            AddressSpace::Private,
        )
        .with_rule(create_spec_constant_op_rule(name))
    });
    let remainders = arithmetic::list_remainder_instructions().map(|(name, semantics)| {
        InstructionTest::new(
            format_label(name),
            &[F32],
            format_spec_constant_op(name, "$R", "$0 $1"),
            &[Same; 2],
            Same,
            semantics,
        )
        .with_rule(create_spec_constant_op_rule(name))
    });
    let width = |(index, test): (usize, InstructionTest)| {
        use_constant_inputs(test.restrict_types(&[F32])).with_widths(if index == 1 {
            &[3]
        } else {
            &[1]
        })
    };
    tests.into_iter().chain(remainders).enumerate().map(width).collect()
}

fn create_conversion_tests() -> Vec<InstructionTest> {
    let pairs = [(F32, I32), (F32, U8), (I16, F32), (U32, F32), (F32, F64), (F64, F32)];
    let mut tests = Vec::from(pairs.map(|(from, to)| {
        let name = convert::select_instruction(from, to);
        let text = format_spec_constant_op(name, "$R", "$0");
        let semantics = convert::create_semantics(from, to, false, None);
        InstructionTest::new(
            format!("to_{}_from", to.label()),
            &[from],
            text,
            &[Same],
            VectorOf(to),
            semantics,
        )
        .with_rule(create_spec_constant_op_rule(name))
        .with_requirements(requirements::default_round_to_nearest(to))
    }));
    let bitcast = format_spec_constant_op("OpBitcast", "$R", "$0");
    tests.push(
        InstructionTest::new(
            "bitcast",
            &[F32],
            bitcast,
            &[Same],
            Unsigned,
            IntegerSemantics::new(oracle::identity),
        )
        .with_rule(create_spec_constant_op_rule("OpBitcast")),
    );
    tests.into_iter().map(|test| use_constant_inputs(test).with_widths(&[1])).collect()
}

/// One constant of the type is set, and another keeps its default.
fn create_scalar_snippet(ty: Scalar) -> Snippet {
    let (id, bits) = (100 + 2 * ty as u32, 0xc123_4567_89ab_cdef_u64 >> (64 - ty.bits()));
    let text = format!(
        "=> OpSpecConstant $T 0x0 !SpecId={id}\n=> OpSpecConstant $T {:#x} !SpecId={}",
        bits >> 1,
        id + 1
    );
    Snippet::new(ty.label(), text, move |_| vec![bits, bits >> 1])
        .with_type(ty)
        .with_spec_constant(id, ty, bits)
}

fn create_value_snippets() -> Vec<Snippet> {
    let mut snippets: Vec<_> = TYPES.iter().copied().map(create_scalar_snippet).collect();
    snippets.extend([
        Snippet::new(
            "booleans",
            "=> OpSpecConstantTrue bool !SpecId=1\n=> OpSpecConstantFalse bool !SpecId=2
            => OpSpecConstantTrue bool !SpecId=3\n=> OpSpecConstantFalse bool !SpecId=4",
            |_| vec![0, 1, 1, 0],
        )
        .with_spec_constant(1, U8, 0)
        .with_spec_constant(2, U8, 1),
        Snippet::new("without_an_identifier", "=> OpSpecConstant uint 9", |_| vec![9]),
        Snippet::new("first_and_last_identifier", "=> OpSpecConstant uint 1 !SpecId=0\n=> OpSpecConstant uint 2 !SpecId=0xffffffff", |_| vec![5, 6])
            .with_spec_constant(0, U32, 5)
            .with_spec_constant(u32::MAX, U32, 6),
        Snippet::new(
            "composite",
            "%x = OpSpecConstant uint 1 !SpecId=10\n%v = OpSpecConstantComposite uint3 #7 %x %x
            => OpCompositeExtract uint3 (OpSpecConstantComposite {uchar,uint3} uchar:1 %v) 1",
            |_| vec![7, 50, 50],
        )
        .with_spec_constant(10, U32, 50),
        Snippet::new(
            "initialiser",
            "%values = OpSpecConstantComposite uint[2] #3 (OpSpecConstant uint 1 !SpecId=11)
            => load (OpAccessChain constant*uint (OpVariable constant*uint[2] UniformConstant %values) (OpBitwiseAnd uint %a #1))",
            |[a, ..]| vec![[3, 60][a as usize % 2]],
        )
        .with_spec_constant(11, U32, 60),
        Snippet::new(
            "selector",
            "OpSwitch (OpSpecConstant uint 1 !SpecId=12) %join 2 %two\n%two:\nOpBranch %join
            %join:\n%x = OpPhi uint %a %entry %b %two\n=> %x",
            |[_, b, ..]| vec![b],
        )
        .with_spec_constant(12, U32, 2),
    ]);
    snippets
}

/// The stride of an array follows its specialised length, which `expression` computes as `len`.
fn create_array_length_snippet(label: &str, id: u32, expression: &str, len: usize) -> Snippet {
    let text = format!(
        "%x = OpSpecConstant uint 1 !SpecId={id}\n%array = OpTypeArray uint {expression}
        => load (OpPtrAccessChain global*uint (cast global*%array %item_memory) #2 #1)"
    );
    Snippet::per_item(label, text, move |item| vec![item.memory[2 * len + 1]])
        .with_spec_constant(id, U32, 5)
        .with_rule(SPIRV_SPEC_CONSTANT_ARRAY_LENGTH)
}

fn create_structural_snippets() -> Vec<Snippet> {
    let create_snippet = |label, id, text: &str, expected: &'static [u64]| {
        // The outermost `OpSpecConstantOp` is followed by its type and its opcode.
        let words = text.rsplit("=>").next().unwrap_or_default().split_whitespace();
        let opcode = words.skip_while(|word| !word.ends_with("OpSpecConstantOp")).nth(2);
        let rule = create_spec_constant_op_rule(&format!("Op{}", opcode.unwrap_or_default()));
        let text = format!(
            "%x = OpSpecConstant uint 1 !SpecId={id}\n%v = OpSpecConstantComposite uint2 #7 %x
            %table = OpVariable constant*uint[4] UniformConstant uint[4]:10,11,12,13\n{text}"
        );
        Snippet::new(label, text, |_| expected.to_vec())
            .with_spec_constant(id, U32, 3)
            .with_rule(rule)
    };
    vec![
        create_array_length_snippet("array_length", 1, "%x", 5),
        create_array_length_snippet("computed_array_length", 2, "(OpSpecConstantOp uint IMul %x #3)", 15),
        create_snippet("vector_shuffle", 3, "=> OpSpecConstantOp uint3 VectorShuffle %v uint2:8,9 1 2 0", &[3, 8, 7]),
        create_snippet("composite_extract", 4, "=> OpSpecConstantOp uint CompositeExtract %v 1", &[3]),
        create_snippet("composite_insert", 5, "=> OpSpecConstantOp uint2 CompositeInsert %x uint2:8,9 0", &[3, 9]),
        create_snippet("access_chain", 6, "=> load (OpSpecConstantOp constant*uint AccessChain %table %x)", &[13]),
        create_snippet("in_bounds_access_chain", 7, "=> load (OpSpecConstantOp constant*uint InBoundsAccessChain %table %x)", &[13]),
        create_snippet("ptr_access_chain", 8, "=> load (OpSpecConstantOp constant*uint PtrAccessChain %table #0 %x)", &[13]),
        create_snippet(
            "through_an_integer",
            9,
            "%p = OpSpecConstantOp constant*uint InBoundsPtrAccessChain %table #0 %x
            => load (OpSpecConstantOp constant*uint ConvertUToPtr (OpSpecConstantOp size_t ConvertPtrToU %p))",
            &[13],
        ),
    ]
}

/// Links `programs`, and expects their kernel to store `expected`.
fn expect_linked_output(t: &Test, programs: &[Program], expected: &[u32]) -> TestResult {
    let executable = Program::link(t.context(), &Vec::from_iter(programs), "")?;
    expect_output(t, &executable.create_kernel("k")?, &[1], &[], expected)
}

/// Specialization through `clCompileProgram`. The defaults of the constants 1 and 2 are 10 and 20.
fn create_compile_tests() -> [ModuleTest; 5] {
    const FIRST: &str = "OpSpecConstant uint 10 !SpecId=1";
    const SECOND: &str = "OpSpecConstant uint 20 !SpecId=2";
    let create_test = |label, check: fn(&Test, &[Program]) -> TestResult| {
        let module = format_module("", "", &format_stores(&[FIRST, SECOND]));
        ModuleTest::from_unbuilt_modules(label, vec![module], check)
    };
    let caller = format_module(
        "%f = OpFunction uint None !LinkageAttributes=\"f\"=Import\nOpFunctionEnd",
        "",
        &format_stores(&[FIRST, "OpFunctionCall uint %f"]),
    );
    let library = format!(
        "OpFunction uint None !LinkageAttributes=\"f\"=Export\nOpReturnValue ({FIRST})\nOpFunctionEnd"
    );
    [
        create_test("set_before_compile", |t, programs| {
            set_spec_constant(&programs[0], 1, U32, 11)?;
            programs[0].compile("", &[])?;
            expect_linked_output(t, programs, &[11, 20])
        }),
        create_test("set_twice", |t, programs| {
            set_spec_constant(&programs[0], 2, U32, 21)?;
            set_spec_constant(&programs[0], 2, U32, 22)?;
            programs[0].compile("", &[])?;
            expect_linked_output(t, programs, &[10, 22])
        }),
        create_test("set_after_compile", |t, programs| {
            programs[0].compile("", &[])?;
            set_spec_constant(&programs[0], 1, U32, 11)?;
            expect_linked_output(t, programs, &[10, 20])
        }),
        create_test("compiled_again", |t, programs| {
            for value in [11, 12] {
                set_spec_constant(&programs[0], 1, U32, value)?;
                programs[0].compile("", &[])?;
            }
            expect_linked_output(t, programs, &[12, 20])
        }),
        ModuleTest::from_unbuilt_modules(
            "same_id_in_two_modules",
            vec![caller, library],
            |t, programs| {
                for (program, value) in programs.iter().zip([11, 12]) {
                    set_spec_constant(program, 1, U32, value)?;
                    program.compile("", &[])?;
                }
                expect_linked_output(t, programs, &[11, 12])
            },
        ),
    ]
}

pub fn define_cases() -> Vec<SpirvCase> {
    let cases = [
        SpirvCase::new(
            "specialisation::values",
            SPIRV_SPEC_CONSTANT_VALUE,
            create_value_snippets(),
        )
        .with_rule(&["composite", "initialiser"], SPIRV_SPEC_CONSTANT_COMPOSITE),
        SpirvCase::new(
            "specialisation::compiled",
            SPIRV_SPEC_CONSTANT_COMPILE,
            create_compile_tests(),
        )
        .with_requirements([requirements::linker()]),
        SpirvCase::new(
            "specialisation::structural",
            SPIRV_SPEC_CONSTANT_OPERATIONS,
            create_structural_snippets(),
        ),
        SpirvCase::new(
            "specialisation::integer",
            SPIRV_SPEC_CONSTANT_OPERATIONS,
            create_integer_tests(),
        ),
        SpirvCase::new(
            "specialisation::resize",
            SPIRV_SPEC_CONSTANT_OPERATIONS,
            create_resize_tests(),
        ),
        SpirvCase::new(
            "specialisation::convert",
            SPIRV_SPEC_CONSTANT_OPERATIONS,
            create_conversion_tests(),
        ),
        SpirvCase::new(
            "specialisation::float",
            SPIRV_SPEC_CONSTANT_OPERATIONS,
            create_float_tests(),
        ),
    ];
    cases
        .map(|case| case.with_minor_version(1).with_requirements([requirement::version(2, 2)]))
        .into()
}
