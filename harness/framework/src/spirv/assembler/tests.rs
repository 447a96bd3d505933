//! The assembler's shorthand, checked with rspirv's parser.

use super::assemble;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rspirv::binary::Disassemble;

fn round_trip(text: &str, address_bits: u32) -> String {
    let words = assemble(text, address_bits).unwrap().words;
    rspirv::dr::load_words(words).unwrap().disassemble()
}

fn count_word(disassembly: &str, word: &str) -> usize {
    disassembly.split_whitespace().filter(|&other| other == word).count()
}

const KERNEL: &str = "OpEntryPoint Kernel %k \"a (b); c\"
    %k = OpFunction void None global*uint %out
    OpStore %out (resize uint (OpCompositeExtract size_t @GlobalSize 0)) Volatile|Aligned 4
    OpStore %out (load %table) ; a comment
    OpReturn
    OpFunctionEnd";

fn format_module() -> String {
    format!("%table = OpVariable constant*uint UniformConstant #7\n{KERNEL}")
}

#[test]
fn the_width_of_addresses_decides_types_and_capabilities() {
    let [narrow, wide] = [32, 64].map(|bits| round_trip(&format_module(), bits));
    let counts = |disassembly| {
        ["Physical32", "Physical64", "Int64", "OpUConvert"]
            .map(|word| count_word(disassembly, word))
    };
    assert_eq!([counts(&narrow), counts(&wide)], [[1, 0, 0, 0], [0, 1, 1, 1]]);
    assert!(wide.contains("\"a (b); c\"") && wide.contains("Volatile|Aligned 4"), "{wide}");
}

#[test]
fn interfaces_follow_the_version() {
    for (version, variables) in [("1.3", 1), ("1.4", 2)] {
        let module = assemble(&format!("version {version}\n{}", format_module()), 64).unwrap();
        assert_eq!(module.instructions.entry_points[0].operands.len(), 3 + variables);
        assert!(module.disassemble().contains(&format!("Version: {version}")));
    }
}

#[test]
fn names_are_local_to_their_scope_unless_they_are_capitalised() {
    let text = |name| format!("%{name} = OpTypeStruct uint\n---\nOpTypeStruct %{name}");
    assert!(assemble(&text("Shared"), 64).is_ok());
    assert_eq!(assemble(&text("local"), 64).err().unwrap(), "%local is not defined");
}

#[test]
fn errors_quote_the_invalid_line() {
    for line in
        ["OpNope uint #1", "OpTypeStruct (uint", "OpCapability Nope", "OpReturn", "std.nope uint"]
    {
        assert!(assemble(line, 64).err().unwrap().ends_with(line));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(64) })]

    #[test]
    fn constants_keep_their_bits_and_are_declared_once(value: u64) {
        let text = format!("OpConstantComposite {{long,ulong,char}} long:{} ulong:{value:#x} char:{value}", value as i64);
        let disassembly = round_trip(&text, 64);
        prop_assert_eq!(count_word(&disassembly, "OpConstant"), 2);
        let constants = disassembly.lines().filter(|line| line.contains("OpConstant "));
        let values: Vec<u64> = constants.map(|line| line.rsplit(' ').next().unwrap().parse().unwrap()).collect();
        prop_assert_eq!(values, [value, value & 0xff]);
    }

    #[test]
    fn no_text_panics(words in prop::collection::vec(prop::sample::select(Vec::from_iter(KERNEL.split(' ').chain(["\n", "!", "{", "é:"]))), 0..12)) {
        let _ = assemble(&words.join(" "), 64);
    }
}
