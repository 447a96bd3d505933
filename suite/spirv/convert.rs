//! The conversion instructions, with their rounding and saturation decorations.

use super::{FLOATS, SIGNED, SPIRV_CORE_INSTRUCTIONS, TYPES, UNSIGNED};
use clvet_core::Scalar::*;
use clvet_elementwise::spirv::InstructionTest;
use clvet_elementwise::tables::TypeRole::*;
use clvet_elementwise::tables::{ConversionSemantics, IntegerSemantics};
use clvet_framework::prelude::*;
use clvet_framework::spirv::{
    Snippet, SpirvCase, SpirvTest, create_instruction_rule, requirements,
};
use clvet_oracle::elements::make_nan_quiet;
use clvet_oracle::float::Rounding;
use clvet_oracle::integer as oracle;

rules! {
    /// A conversion with `SaturatedConversion` rounds in its rounding mode, clamps the result to
    /// the range of the integer type, and converts a NaN to 0.
    SPIRV_SATURATED_CONVERSION: spirv("Decoration", V1_2);
    /// A conversion with `FPRoundingMode` is correctly rounded in that mode.
    SPIRV_CONVERSION_ROUNDING_MODE: env("_rounding_modes_for_conversions", V1_2);
    /// A conversion to a floating-point type without `FPRoundingMode` is correctly rounded to
    /// nearest even.
    SPIRV_CONVERSION_DEFAULT_ROUNDING: env("_rounding_modes_for_conversions", V1_2);
}

/// `None` for the default, and each rounding mode.
pub fn list_rounding_modes() -> impl Iterator<Item = Option<Rounding>> {
    [None].into_iter().chain(Rounding::ALL.map(Some))
}

pub fn select_instruction(from: Scalar, to: Scalar) -> &'static str {
    match (from.is_float(), to.is_float(), from.is_signed_integer(), to.is_signed_integer()) {
        (true, true, ..) => "OpFConvert",
        (true, _, _, true) => "OpConvertFToS",
        (true, ..) => "OpConvertFToU",
        (_, true, true, _) => "OpConvertSToF",
        (_, true, ..) => "OpConvertUToF",
        (_, _, true, true) => "OpSConvert",
        (_, _, true, false) => "OpSatConvertSToU",
        (_, _, false, true) => "OpSatConvertUToS",
        _ => "OpUConvert",
    }
}

/// A float that is out of range has no defined result, unless it is saturated.
pub fn create_semantics(
    from: Scalar,
    to: Scalar,
    saturate: bool,
    rounding: Option<Rounding>,
) -> ConversionSemantics {
    ConversionSemantics { from, to, saturate, rounding, is_cast: !saturate && !to.is_float() }
}

fn create_conversion_test(
    from: Scalar,
    to: Scalar,
    saturate: bool,
    rounding: Option<Rounding>,
) -> InstructionTest {
    let name = select_instruction(from, to);
    let (mut label, mut text) = (format!("to_{}", to.label()), format!("{name} $R $0"));
    if saturate {
        label += "_sat";
        text += if name.starts_with("OpSat") { "" } else { " !SaturatedConversion" };
    }
    if let Some(suffix) = rounding.map(Rounding::suffix) {
        label += &format!("_{suffix}");
        text += &format!(" !FPRoundingMode={}", suffix.to_uppercase());
    }
    let rule = match rounding {
        _ if saturate && !name.starts_with("OpSat") => SPIRV_SATURATED_CONVERSION,
        Some(_) => SPIRV_CONVERSION_ROUNDING_MODE,
        None if to.is_float() => SPIRV_CONVERSION_DEFAULT_ROUNDING,
        None => create_instruction_rule(name),
    };
    InstructionTest::new(
        label + "_from",
        &[from],
        text,
        &[Same],
        VectorOf(to),
        create_semantics(from, to, saturate, rounding),
    )
    .with_rule(rule)
    .with_requirements(requirements::default_round_to_nearest(to).filter(|_| rounding.is_none()))
}

fn create_integer_tests() -> Vec<InstructionTest> {
    let mut tests = Vec::new();
    for (from, to) in
        Scalar::INTEGERS.into_iter().flat_map(|from| Scalar::INTEGERS.map(|to| (from, to)))
    {
        tests.extend((from != to).then(|| create_conversion_test(from, to, true, None)));
        // Without saturation, both instructions keep the low bits.
        if from != to && from.is_signed_integer() == to.is_signed_integer() {
            let name = select_instruction(from, to);
            let (label, text) = (format!("to_{}_from", to.label()), format!("{name} $R $0"));
            tests.push(
                InstructionTest::new(
                    label,
                    &[from],
                    text,
                    &[Same],
                    VectorOf(to),
                    IntegerSemantics::new(oracle::identity),
                )
                .with_rule(create_instruction_rule(name)),
            );
        }
    }
    tests
}

/// `OpBitcast` between different component counts. Lower-numbered components hold the low bits.
fn create_bitcast_snippet(from: Type, to: Type) -> Snippet {
    let loads = (0..from.width).map(|index| format!("(load (at %item_memory #{index}))"));
    let loads = loads.collect::<Vec<_>>().join(" ");
    let value =
        if from.width == 1 { loads } else { format!("(OpCompositeConstruct {from} {loads})") };
    let label = [from, to].map(|ty| format!("{}_x{}", ty.scalar.label(), ty.width)).join("_as_");
    let snippet = Snippet::per_item(label, format!("=> OpBitcast {to} {value}"), move |item| {
        let bytes = item.memory[..from.width]
            .iter()
            .flat_map(|bits| bits.to_le_bytes()[..from.scalar.bytes()].to_vec());
        let bytes: Vec<_> = bytes.collect();
        let component =
            |bytes: &[u8]| bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
        bytes.chunks(to.scalar.bytes()).map(component).collect()
    });
    snippet.with_type(from.scalar).with_requirements(requirement::scalar(to.scalar))
}

fn create_bitcast_snippets() -> impl Iterator<Item = Snippet> {
    let pairs = [
        (U32.times(1), U8.times(4)),
        (U8.times(2), U16.times(1)),
        (U64.times(1), U32.times(2)),
        (U16.times(4), U64.times(1)),
        (U64.times(2), U8.times(16)),
        (U8.times(16), U32.times(4)),
        (U32.times(16), U64.times(8)),
        (F32.times(4), U16.times(8)),
        (F32.times(2), U64.times(1)),
        (F64.times(2), U32.times(4)),
        (F16.times(2), U32.times(1)),
    ];
    pairs.into_iter().map(|(from, to)| create_bitcast_snippet(from, to))
}

pub fn define_cases() -> Vec<SpirvCase> {
    let mut cases =
        vec![SpirvCase::new("convert::integer", SPIRV_CORE_INSTRUCTIONS, create_integer_tests())];
    for &float in FLOATS {
        let modes = |from, to, saturate| {
            list_rounding_modes().map(move |mode| create_conversion_test(from, to, saturate, mode))
        };
        let integers = || SIGNED.iter().chain(UNSIGNED).copied();
        let others = FLOATS.iter().copied().filter(|&other| other != float);
        let directions: [(_, Vec<_>); 3] = [
            ("to_integer", integers().flat_map(|to| modes(float, to, false)).collect()),
            ("saturated", integers().flat_map(|to| modes(float, to, true)).collect()),
            (
                "to_float",
                integers().chain(others).flat_map(|from| modes(from, float, false)).collect(),
            ),
        ];
        cases.extend(directions.map(|(name, tests)| {
            SpirvCase::new(
                format!("convert::{name}::{}", float.label()),
                SPIRV_CORE_INSTRUCTIONS,
                tests,
            )
            .with_requirements(requirement::scalar(float))
        }));
    }
    let bitcasts = TYPES.iter().filter(|ty| ty.is_float()).flat_map(|&float| {
        let identity = IntegerSemantics::new(oracle::identity).with_domain(|ty, [x, ..]| {
            let float = FLOATS[ty.bytes().ilog2() as usize - 1];
            [make_nan_quiet(float, x as u64).into(), 0, 0, 0]
        });
        [(float, float.unsigned()), (float.unsigned(), float)].map(|(from, to)| {
            InstructionTest::new(
                format!("to_{}_from", to.label()),
                &[from],
                "OpBitcast $R $0",
                &[Same],
                VectorOf(to),
                identity.clone(),
            )
        })
    });
    cases.push(SpirvCase::new("convert::bitcast", create_instruction_rule("OpBitcast"), bitcasts));
    cases.push(SpirvCase::new(
        "convert::regrouped",
        create_instruction_rule("OpBitcast"),
        create_bitcast_snippets(),
    ));
    cases
}
