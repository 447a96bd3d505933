//! The element-wise instructions of OpenCL.std.

use super::arithmetic::{create_instruction_test, full_profile};
use super::{FLOATS, SIGNED, SPIRV_OPENCL_STD, TYPES, UNSIGNED};
use clvet_core::AddressSpace;
use clvet_core::Scalar::*;
use clvet_elementwise::spirv::InstructionTest;
use clvet_elementwise::tables::TypeRole::*;
use clvet_elementwise::tables::domains::{
    map_to_unit_interval, order_float_bounds, order_integer_bounds, order_smoothstep_edges,
};
use clvet_elementwise::tables::{
    FloatSemantics, GeometricSemantics, InputClass, IntegerSemantics, VECTOR_WIDTHS,
};
use clvet_framework::prelude::*;
use clvet_framework::spirv::{
    SpirvCase, SpirvTest, create_instruction_rule, list_opencl_std_names,
};
use clvet_oracle::integer;
use clvet_oracle::math::{Function, list_functions};
use clvet_oracle::{common, geometric};

rules! {
    /// `length`, `distance` and `normalize` keep their error bounds where the squares of the
    /// components overflow or underflow.
    SPIRV_GEOMETRIC_RANGE: env("additional-requirements-beyond-isoiec-9899tc2", V1_2);
    /// `normalize` returns a vector of zeros unchanged, returns only NaNs if a component is a NaN,
    /// and otherwise treats infinite components as 1 or -1 and the finite ones beside them as 0.
    SPIRV_NORMALIZE_EDGE_CASES: env("additional-requirements-beyond-isoiec-9899tc2", V1_2);
}

fn create_math_tests(function: &'static Function) -> Vec<InstructionTest> {
    let (name, args) = (&function.name, ["$0", "$1", "$2"][..function.args.len()].join(" "));
    if function.results.len() == 1 {
        return vec![InstructionTest::from_math(
            name,
            function,
            format!("std.{name} $R {args}"),
            AddressSpace::Private,
        )];
    }
    let create_test = |label, space| {
        InstructionTest::from_math(
            format!("{name}_{label}"),
            function,
            format!("std.{name} $R {args} $p"),
            space,
        )
    };
    let other_spaces = [
        ("global", AddressSpace::Global),
        ("local", AddressSpace::Local),
        ("generic", AddressSpace::Generic),
    ];
    let other_spaces = other_spaces.map(|(label, space)| {
        create_test(label, space).restrict_types(&[F32]).with_kinds(&[InputClass::Main])
    });
    [create_test("private", AddressSpace::Private)].into_iter().chain(other_spaces).collect()
}

/// A case for each type and each family of functions. `half_` and `native_` variants have their own.
fn define_math_cases() -> Vec<SpirvCase> {
    let list_functions = || {
        list_functions()
            .iter()
            .filter(|function| list_opencl_std_names().any(|name| name == function.name))
    };
    let family = |function: &Function| match function.family {
        Some("powers" | "special") => "exponential",
        Some("arithmetic") => "parts",
        family => family.unwrap_or("variants"),
    };
    let mut cases = Vec::new();
    for name in ["parts", "circular", "exponential", "variants"] {
        for &ty in if name == "variants" { &[F32] } else { FLOATS } {
            let tests = list_functions()
                .filter(|function| family(function) == name)
                .flat_map(create_math_tests);
            let tests = tests.map(|test| test.restrict_types(&[ty]));
            let name = format!("opencl_std::math::{name}::{}", ty.label());
            cases.push(
                SpirvCase::new(name, SPIRV_OPENCL_STD, tests)
                    .with_requirements(requirement::scalar(ty)),
            );
        }
    }
    cases
}

/// The instructions that have a signed and an unsigned form.
fn create_integer_tests(sign: &str, types: &[Scalar]) -> Vec<InstructionTest> {
    let difference = IntegerSemantics::new(integer::abs_diff);
    let fast =
        IntegerSemantics::new(integer::mad24).with_domain(|_, [x, y, z, _]| [x >> 8, y >> 8, z, 0]);
    let instructions = [
        ("abs", types, 1, difference.clone()),
        ("abs_diff", types, 2, difference),
        ("add_sat", types, 2, IntegerSemantics::new(integer::add_sat)),
        ("sub_sat", types, 2, IntegerSemantics::new(integer::sub_sat)),
        ("hadd", types, 2, IntegerSemantics::new(integer::hadd)),
        ("rhadd", types, 2, IntegerSemantics::new(integer::rhadd)),
        ("max", types, 2, IntegerSemantics::new(integer::max)),
        ("min", types, 2, IntegerSemantics::new(integer::min)),
        (
            "clamp",
            types,
            3,
            IntegerSemantics::new(integer::clamp).with_domain(order_integer_bounds),
        ),
        ("mul_hi", types, 2, IntegerSemantics::new(integer::mad_hi)),
        ("mad_hi", types, 3, IntegerSemantics::new(integer::mad_hi)),
        ("mad_sat", types, 3, IntegerSemantics::new(integer::mad_sat)),
        ("mul24", &types[2..3], 2, fast.clone()),
        ("mad24", &types[2..3], 3, fast),
    ];
    let mut tests = Vec::from(instructions.map(|(name, types, count, semantics)| {
        InstructionTest::from_name(
            &format!("std.{sign}_{name}"),
            types,
            &[Same; 3][..count],
            Same,
            semantics,
        )
    }));
    let concatenation = IntegerSemantics::new(integer::upsample);
    tests.push(InstructionTest::from_name(
        &format!("std.{sign}_upsample"),
        &types[..3],
        &[Same, Unsigned],
        Doubled,
        concatenation,
    ));
    tests
}

fn create_bit_tests() -> [InstructionTest; 7] {
    let by_value = IntegerSemantics::new(integer::select_by_value);
    let by_sign_bit =
        IntegerSemantics::partial(|ty, [a, b, c, _]| Some([a, b][(c >> (ty.bits() - 1)) as usize]));
    let select = |semantics| {
        InstructionTest::from_name("std.select", TYPES, &[Same, Same, Unsigned], Same, semantics)
    };
    [
        create_instruction_test(("std.clz", UNSIGNED, 1, IntegerSemantics::new(integer::clz))),
        create_instruction_test(("std.ctz", UNSIGNED, 1, IntegerSemantics::new(integer::ctz))),
        create_instruction_test((
            "std.popcount",
            UNSIGNED,
            1,
            IntegerSemantics::new(integer::popcount),
        )),
        create_instruction_test((
            "std.rotate",
            UNSIGNED,
            2,
            IntegerSemantics::new(integer::rotate),
        )),
        create_instruction_test((
            "std.bitselect",
            TYPES,
            3,
            IntegerSemantics::new(integer::bitselect),
        )),
        select(by_value).with_widths(&[1]),
        select(by_sign_bit).with_sampled_widths(VECTOR_WIDTHS),
    ]
}

/// A quiet NaN has all exponent bits and the quiet bit set. The other bits are unspecified.
fn create_nan_test(ty: Scalar) -> InstructionTest {
    let quiet = clvet_oracle::float::FloatFormat::of(ty).nan();
    let text = format!("OpBitwiseAnd $R (OpBitcast $R (std.nan {ty}$N $0)) $R:{quiet}");
    let semantics = IntegerSemantics::total(move |_| quiet.into());
    InstructionTest::new("nan", &[ty.unsigned()], text, &[Same], Same, semantics)
        .with_rule(create_instruction_rule("std.nan"))
}

fn create_common_tests() -> Vec<InstructionTest> {
    let mix = FloatSemantics::from_reference(common::mix)
        .with_domain(|[x, y, a]| [x, y, map_to_unit_interval(a)]);
    let smoothstep =
        FloatSemantics::from_reference(common::smoothstep).with_domain(order_smoothstep_edges);
    let create_test = |name, count, semantics| {
        InstructionTest::from_name(name, FLOATS, &[Same; 3][..count], Same, semantics)
    };
    let mut tests = vec![
        create_test(
            "std.fclamp",
            3,
            FloatSemantics::from_reference(common::clamp)
                .with_domain(order_float_bounds)
                .with_nan_subcase(),
        ),
        create_test("std.degrees", 1, FloatSemantics::from_reference(common::degrees)),
        create_test("std.radians", 1, FloatSemantics::from_reference(common::radians)),
        create_test("std.fmax_common", 2, FloatSemantics::from_reference(common::max)),
        create_test("std.fmin_common", 2, FloatSemantics::from_reference(common::min)),
        create_test("std.sign", 1, FloatSemantics::from_reference(common::sign)),
        create_test("std.step", 2, FloatSemantics::from_reference(common::step).with_nan_subcase()),
        // The environment bounds their error for `float` alone.
        create_test("std.mix", 3, mix).restrict_types(&[F32]).with_requirements([full_profile()]),
        create_test("std.smoothstep", 3, smoothstep)
            .restrict_types(&[F32])
            .with_requirements([full_profile()]),
    ];
    tests.extend(
        Scalar::FLOATS.map(|ty| create_nan_test(ty).with_requirements(requirement::scalar(ty))),
    );
    tests
}

fn create_geometric_tests() -> [InstructionTest; 7] {
    use InputClass::*;
    let all_kinds: &[InputClass] = &[Main, Zero, Huge, Tiny, Infinite, Nan];
    let create_test =
        |name, types: &[Scalar], count, result, function: geometric::Function, kinds| {
            InstructionTest::from_name(
                name,
                types,
                &[Same; 2][..count],
                result,
                GeometricSemantics(function, kinds),
            )
            .with_sampled_widths(&[1, 2, 3, 4])
            .with_input_class_rule(&[Huge, Tiny], SPIRV_GEOMETRIC_RANGE)
        };
    [
        create_test("std.cross", FLOATS, 2, Same, geometric::cross, &all_kinds[..2])
            .with_widths(&[3, 4]),
        create_test("std.distance", FLOATS, 2, Element, geometric::distance, all_kinds),
        create_test("std.length", FLOATS, 1, Element, geometric::length, all_kinds),
        create_test("std.normalize", FLOATS, 1, Same, geometric::normalize, all_kinds)
            .with_input_class_rule(&[Zero, Infinite, Nan], SPIRV_NORMALIZE_EDGE_CASES),
        create_test(
            "std.fast_distance",
            &[F32],
            2,
            Element,
            geometric::fast_distance,
            &all_kinds[..2],
        ),
        create_test("std.fast_length", &[F32], 1, Element, geometric::fast_length, &all_kinds[..2]),
        create_test(
            "std.fast_normalize",
            &[F32],
            1,
            Same,
            geometric::fast_normalize,
            &all_kinds[..2],
        ),
    ]
}

pub fn define_cases() -> Vec<SpirvCase> {
    let mut cases = vec![
        SpirvCase::new("opencl_std::signed", SPIRV_OPENCL_STD, create_integer_tests("s", SIGNED)),
        SpirvCase::new(
            "opencl_std::unsigned",
            SPIRV_OPENCL_STD,
            create_integer_tests("u", UNSIGNED),
        ),
        SpirvCase::new("opencl_std::bits", SPIRV_OPENCL_STD, create_bit_tests()),
        SpirvCase::new("opencl_std::common", SPIRV_OPENCL_STD, create_common_tests()),
        SpirvCase::new("opencl_std::geometric", SPIRV_OPENCL_STD, create_geometric_tests())
            .with_requirements([full_profile()]),
    ];
    cases.extend(define_math_cases());
    cases
}
