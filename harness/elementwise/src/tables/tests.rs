//! The labels of a signature, and each semantics against correct and incorrect results.

use super::TypeRole::{Boolean, Element, Same, ScalarOf, VectorOf};
use super::*;
use crate::column::scatter_lanes;
use crate::{BLOCK_LEN, Column, ColumnMut, Lane, VerifyResult, verifier};
use bytemuck::{cast_slice, cast_slice_mut};
use clvet_core::Scalar::{F32, I8, I32, U8};
use clvet_oracle::float::{FloatFormat, FpConfig};
use clvet_oracle::{common, geometric, integer};

fn create_config(flushes_subnormals: bool) -> RunConfig {
    let fp_config = FpConfig { flushes_subnormals, ..FpConfig::ieee(FloatFormat::FLOAT) };
    RunConfig { depth: Depth::Quick, fp_configs: vec![fp_config] }
}

fn create_column(scalar: Scalar, lanes: &[Lane]) -> Vec<u64> {
    let mut words = vec![0u64; lanes.len()];
    let bytes = &mut cast_slice_mut(&mut words)[..lanes.len() * scalar.bytes()];
    scatter_lanes(lanes, &mut [ColumnMut { scalar, bytes }]);
    words
}

fn view_column(scalar: Scalar, words: &[u64]) -> Column<'_> {
    Column { scalar, bytes: &cast_slice(words)[..words.len() * scalar.bytes()] }
}

/// Whether the scalar `result` is accepted for the only argument, whose components are `arg`.
fn accepts(builtin: &BuiltinSignature, config: &RunConfig, arg: &[u64], result: u64) -> bool {
    let types = builtin.resolve_types(builtin.types[0].times(arg.len()));
    let arg = create_column(types.ty.scalar, &Vec::from_iter(arg.iter().map(|&bits| [bits; 4])));
    let result = create_column(types.result.scalar, &[[result; 4]]);
    let mut verify_results = [VerifyResult::default()];
    builtin.semantics.create_verifier(config, &types).verify(
        &[view_column(types.ty.scalar, &arg)],
        &[&[view_column(types.result.scalar, &result)]],
        &mut verify_results,
    );
    verify_results[0].mismatch_count() == 0
}

fn to_bits(value: f32) -> u64 {
    value.to_bits().into()
}

#[test]
fn labels_name_the_type_the_width_and_the_input_class() {
    let semantics = FloatSemantics::from_predicate(|_, [x, ..]| x.is_nan());
    let builtin =
        BuiltinSignature::call(&Scalar::FLOATS[..2], "isnan", &[Same], Boolean, semantics);
    let builtin = builtin.with_label("a").with_widths(&[1, 3]);
    let labels = Vec::from_iter(builtin.list_subcases().map(|(label, ..)| label).take(4));
    assert_eq!(labels, ["a_f16_x1", "a_f16_x1_edges", "a_f16_x1_folded", "a_f16_x3"]);
    let types = [1, 3].map(|width| builtin.resolve_types(Scalar::F16.times(width)));
    let results = types.map(|types| (types.result.to_string(), types.true_value));
    assert_eq!(results, [("int".into(), 1), ("short3".into(), -1)]);
}

#[test]
fn each_semantics_rejects_an_incorrect_result() {
    let conversion =
        ConversionSemantics { from: F32, to: U8, saturate: true, rounding: None, is_cast: false };
    let length = GeometricSemantics(geometric::length, &[]);
    let rows = [
        (
            BuiltinSignature::call(
                &[U8],
                "",
                &[Same],
                Same,
                IntegerSemantics::partial(integer::clz),
            ),
            vec![3],
            6,
            7,
        ),
        (
            BuiltinSignature::call(&[F32], "", &[Same], VectorOf(U8), conversion),
            vec![to_bits(2.75)],
            2,
            3,
        ),
        (
            BuiltinSignature::call(
                &[I8],
                "",
                &[Same],
                ScalarOf(I32),
                SignBitSemantics(|count, _| count > 0),
            ),
            vec![1, 0x80],
            1,
            0,
        ),
        (
            BuiltinSignature::call(&[F32], "", &[Same], Element, length),
            vec![to_bits(3.0), to_bits(4.0)],
            to_bits(5.0) + 3,
            to_bits(5.0) + 4,
        ),
    ];
    for (builtin, arg, correct, incorrect) in rows {
        assert!(accepts(&builtin, &create_config(false), &arg, correct), "arg = {arg:?}");
        assert!(!accepts(&builtin, &create_config(false), &arg, incorrect), "arg = {arg:?}");
    }
}

#[test]
fn subnormal_operand_counts_as_zero_only_if_the_device_flushes() {
    let sign = BuiltinSignature::call(
        &[F32],
        "sign",
        &[Same],
        Same,
        FloatSemantics::from_reference(common::sign),
    );
    for flushes_subnormals in [false, true] {
        let config = create_config(flushes_subnormals);
        assert!(accepts(&sign, &config, &[1], to_bits(1.0)));
        assert_eq!(accepts(&sign, &config, &[1], 0), flushes_subnormals);
    }
}

#[test]
fn undefined_operands_are_generated_only_on_request() {
    let has_zero_divisor = |semantics: IntegerSemantics| {
        let builtin = BuiltinSignature::new(&[U8], "$0 / $1", &[Same; 2], Same, semantics);
        let types = builtin.resolve_types(U8.times(1));
        let inputs =
            builtin.semantics.create_inputs(&create_config(false), &types, InputClass::Main);
        let mut memory = [[0; BLOCK_LEN]; 2];
        let mut columns = memory.each_mut().map(|bytes| ColumnMut { scalar: U8, bytes });
        inputs.fill(0, &mut Random::new(0, ""), &mut columns);
        let columns = memory.each_ref().map(|bytes| Column { scalar: U8, bytes });
        (0..BLOCK_LEN).any(|index| verifier::gather_lane(&columns, index)[1] == 0)
    };
    assert!(!has_zero_divisor(IntegerSemantics::partial(integer::divide)));
    assert!(has_zero_divisor(
        IntegerSemantics::partial(integer::divide).with_unspecified_operands()
    ));
}
