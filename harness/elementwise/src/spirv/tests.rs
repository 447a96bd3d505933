//! The subcases and the modules of instruction tests.

use super::InstructionTest;
use crate::tables::TypeRole::Same;
use crate::tables::{InputClass, IntegerSemantics};
use clvet_core::Scalar::*;
use clvet_framework::spirv::{SpirvTest, assemble};

fn create_test(text: &str) -> InstructionTest {
    let semantics = IntegerSemantics::total(|[x, ..]| !x);
    InstructionTest::new("not", &[U8, U32], text, &[Same], Same, semantics)
        .with_kinds(&[InputClass::Main])
}

#[test]
fn each_type_has_a_scalar_and_one_sampled_vector_width() {
    let test = create_test("OpNot $R $0");
    let labels = Vec::from_iter(test.list_subcases().map(|(label, ..)| label));
    assert_eq!(labels, ["not_u8_x1", "not_u8_x4", "not_u32_x1", "not_u32_x16"]);
    assert_eq!(test.with_widths(&[2, 3, 4]).list_subcases().count(), 6);
}

#[test]
fn a_vector_of_three_is_stored_by_component() {
    for (widths, store_count) in [(&[3], 3), (&[4], 1)] {
        let test = create_test("OpNot $R $0").restrict_types(&[U8]).with_widths(widths);
        let module = assemble(&InstructionTest::generate_sources(&[test])[0].text, 64).unwrap();
        assert_eq!(module.disassemble().matches("OpStore").count(), store_count);
    }
}

#[test]
fn a_specialisation_constant_defaults_to_the_complement_of_its_value() {
    let test = create_test("OpSpecConstantOp $R Not $0").restrict_types(&[U8]).with_widths(&[2]);
    let source =
        InstructionTest::generate_sources(&[test.with_kinds(&[InputClass::Folded])]).remove(0);
    assert_eq!(source.constants, [(0, U8, 1), (1, U8, 1)]);
    assert!(source.text.contains("OpSpecConstant uchar 0xfffffffffffffffe !SpecId=1"));
}
