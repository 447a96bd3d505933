//! The group instructions, and the non-uniform ones of version 1.3.

use super::SPIRV_CORE_INSTRUCTIONS;
use clvet_core::Scalar::*;
use clvet_framework::prelude::*;
use clvet_framework::spirv::collective::CollectiveTest;
use clvet_framework::spirv::{Snippet, SpirvCase, format_label, requirements};
use clvet_oracle::collective::{Function, Operator, Span};

const SPANS: [(&str, Span); 3] =
    [("Reduce", Span::All), ("InclusiveScan", Span::Inclusive), ("ExclusiveScan", Span::Exclusive)];
const PREDICATE: &str = "(OpINotEqual bool %x #0)";

const ARITHMETIC: [(&str, Operator, &[Scalar]); 8] = [
    ("IAdd", Operator::Add, &[U32, U64]),
    ("FAdd", Operator::Add, &Scalar::FLOATS),
    ("UMin", Operator::Min, &[U32, U64]),
    ("SMin", Operator::Min, &[I32, I64]),
    ("FMin", Operator::Min, &Scalar::FLOATS),
    ("UMax", Operator::Max, &[U32, U64]),
    ("SMax", Operator::Max, &[I32, I64]),
    ("FMax", Operator::Max, &Scalar::FLOATS),
];
const NON_UNIFORM_ARITHMETIC: [(&str, Operator, &[Scalar]); 8] = [
    ("IMul", Operator::Mul, &[U32, U8]),
    ("FMul", Operator::Mul, &[F32]),
    ("BitwiseAnd", Operator::And, &[U32]),
    ("BitwiseOr", Operator::Or, &[U16]),
    ("BitwiseXor", Operator::Xor, &[U64]),
    ("LogicalAnd", Operator::LogicalAnd, &[U32]),
    ("LogicalOr", Operator::LogicalOr, &[U32]),
    ("LogicalXor", Operator::LogicalXor, &[U32]),
];

/// Each operator of `table` on each of its types, in all `spans`.
fn create_fold_tests(
    prefix: &str,
    table: &[(&str, Operator, &[Scalar])],
    spans: &[(&str, Span)],
) -> Vec<CollectiveTest> {
    let mut tests = Vec::new();
    for &(name, operator, types) in table {
        let (result, x) = if operator.is_logical() { ("bool", PREDICATE) } else { ("$T", "%x") };
        let format_instruction = |&(operation, span): &(&str, Span)| {
            let cluster =
                if let Span::Cluster(size) = span { format!(" #{size}") } else { String::new() };
            (
                format!("{prefix}{name} {result} $S {operation} {x}{cluster}"),
                Function::Fold(operator, span),
            )
        };
        let create_test = |&ty: &Scalar| {
            CollectiveTest::new(
                format!("{}_{}", format_label(name), ty.label()),
                ty,
                spans.iter().map(format_instruction),
            )
        };
        tests.extend(types.iter().map(create_test));
    }
    tests
}

fn create_vote_tests(prefix: &str) -> [CollectiveTest; 2] {
    [("All", Operator::LogicalAnd), ("Any", Operator::LogicalOr)].map(|(name, operator)| {
        CollectiveTest::from_instruction(
            &format!("{prefix}{name}"),
            U32,
            &format!("bool $S {PREDICATE}"),
            Function::Fold(operator, Span::All),
        )
    })
}

fn create_uniform_snippets(scope: &'static str) -> impl Iterator<Item = Snippet> {
    let lane = if scope == "Workgroup" {
        "(resize size_t (OpUMod uint #1 %size))"
    } else {
        "(OpUMod uint #1 %size)"
    };
    let broadcast = |ty| {
        CollectiveTest::from_instruction(
            "OpGroupBroadcast",
            ty,
            &format!("$T $S %x {lane}"),
            Function::Broadcast,
        )
    };
    let tests = create_fold_tests("OpGroup", &ARITHMETIC, &SPANS)
        .into_iter()
        .chain(create_vote_tests("OpGroup"))
        .chain([U32, U64, F32].map(broadcast));
    tests.map(move |test| {
        CollectiveTest { scope, preamble: "OpCapability Groups".into(), ..test }.into_snippet()
    })
}

fn create_ballot_tests() -> Vec<CollectiveTest> {
    let create_mask_test = |name: &str, operands: &str, function| CollectiveTest {
        ty: U32.times(4),
        ..CollectiveTest::from_instruction(
            &format!("OpGroupNonUniform{name}"),
            U32,
            operands,
            function,
        )
    };
    let counts = SPANS.map(|(name, span)| {
        (format!("OpGroupNonUniformBallotBitCount uint $S {name} %x"), Function::BitCount(span))
    });
    let masks = [("Eq", 0b010), ("Ge", 0b110), ("Gt", 0b100), ("Le", 0b011), ("Lt", 0b001)];
    let masks = masks.map(|(name, sides)| {
        (format!("@Subgroup{name}Mask"), Function::Mask([1, 2, 4].map(|bit| sides & bit != 0)))
    });
    vec![
        CollectiveTest::from_instruction(
            "OpGroupNonUniformBallot",
            U32,
            &format!("uint4 $S {PREDICATE}"),
            Function::Ballot,
        ),
        CollectiveTest::from_instruction(
            "OpGroupNonUniformBroadcastFirst",
            U32,
            "$T $S %x",
            Function::BroadcastFirst,
        ),
        CollectiveTest::from_instruction(
            "OpGroupNonUniformBroadcast",
            F32,
            "$T $S %x #1",
            Function::Broadcast,
        ),
        create_mask_test("InverseBallot", "bool $S %x", Function::InverseBallot),
        create_mask_test(
            "BallotBitExtract",
            "bool $S %x (OpUMod uint %choice %size)",
            Function::BitExtract,
        ),
        create_mask_test("BallotFindLSB", "uint $S %x", Function::FindLowest),
        create_mask_test("BallotFindMSB", "uint $S %x", Function::FindHighest),
        CollectiveTest { ty: U32.times(4), ..CollectiveTest::new("ballot_bit_count", U32, counts) },
        CollectiveTest::new("masks", U32, masks),
    ]
}

/// A case of version 1.3. The first `divergent_count` tests also run with some work-items inactive.
fn define_non_uniform_case(
    name: &str,
    capabilities: &[&str],
    requirement: Requirement,
    divergent_count: usize,
    create_tests: impl Fn() -> Vec<CollectiveTest>,
) -> SpirvCase {
    let mut preamble: String = capabilities
        .iter()
        .map(|suffix| format!("OpCapability GroupNonUniform{suffix}\n"))
        .collect();
    preamble += if name == "rotate" { "OpExtension \"SPV_KHR_subgroup_rotate\"" } else { "" };
    let divergent_tests = create_tests().into_iter().take(divergent_count).map(|test| {
        CollectiveTest { label: test.label + "_divergent", is_divergent: true, ..test }
    });
    let snippets = create_tests()
        .into_iter()
        .chain(divergent_tests)
        .map(|test| CollectiveTest { preamble: preamble.clone(), ..test }.into_snippet());
    let case =
        SpirvCase::new(format!("groups::non_uniform::{name}"), SPIRV_CORE_INSTRUCTIONS, snippets);
    case.with_minor_version(3).with_requirements([requirements::sub_group_scope(), requirement])
}

fn create_shuffle_tests(
    instructions: [(&'static str, &'static str, Function); 2],
) -> impl Fn() -> Vec<CollectiveTest> {
    move || {
        let create_for_type = |ty| {
            instructions.map(|(name, lane, function)| {
                CollectiveTest::from_instruction(
                    &format!("OpGroupNonUniform{name}"),
                    ty,
                    &format!("$T $S %x {lane}"),
                    function,
                )
            })
        };
        [U32, U8, U64, F32].into_iter().flat_map(create_for_type).collect()
    }
}

pub fn define_cases() -> Vec<SpirvCase> {
    use requirement::extension;
    let prefix = "OpGroupNonUniform";
    let vote = || {
        let elect = CollectiveTest::from_instruction(
            "OpGroupNonUniformElect",
            U32,
            "bool $S",
            Function::Elect,
        );
        let equal = [U32, F32].map(|ty| {
            CollectiveTest::from_instruction(
                "OpGroupNonUniformAllEqual",
                ty,
                "bool $S %x",
                Function::AllEqual,
            )
        });
        [elect].into_iter().chain(create_vote_tests(prefix)).chain(equal).collect()
    };
    let arithmetic =
        || create_fold_tests(prefix, &[ARITHMETIC, NON_UNIFORM_ARITHMETIC].concat(), &SPANS);
    let clustered = || {
        create_fold_tests(
            prefix,
            &[ARITHMETIC[0], ARITHMETIC[4], NON_UNIFORM_ARITHMETIC[4]],
            &[("ClusteredReduce", Span::Cluster(2))],
        )
    };
    let shuffles = create_shuffle_tests([
        ("Shuffle", "(OpUMod uint %choice %size)", Function::Shuffle),
        ("ShuffleXor", "(OpBitwiseXor uint %lane (OpUMod uint %choice %size))", Function::Shuffle),
    ]);
    let relative = create_shuffle_tests([
        ("ShuffleUp", "(OpUMod uint %choice (OpIAdd uint %lane #1))", Function::ShuffleUp),
        ("ShuffleDown", "(OpUMod uint %choice (OpISub uint %size %lane))", Function::ShuffleDown),
    ]);
    let rotate = || {
        let rotation = |operands: &str, cluster| {
            [(format!("OpGroupNonUniformRotateKHR $T $S %x {operands}"), Function::Rotate(cluster))]
        };
        vec![
            CollectiveTest::new("whole", U32, rotation("#1", None)),
            CollectiveTest::new("clustered", F32, rotation("#1 #2", Some(2))),
        ]
    };
    vec![
        SpirvCase::new(
            "groups::work_group",
            SPIRV_CORE_INSTRUCTIONS,
            create_uniform_snippets("Workgroup"),
        )
        .with_requirements([requirements::work_group_scope()]),
        SpirvCase::new(
            "groups::sub_group",
            SPIRV_CORE_INSTRUCTIONS,
            create_uniform_snippets("Subgroup"),
        )
        .with_requirements([requirements::sub_group_scope()]),
        define_non_uniform_case(
            "vote",
            &["", "Vote"],
            extension("cl_khr_subgroup_non_uniform_vote"),
            4,
            vote,
        ),
        define_non_uniform_case(
            "ballot",
            &["Ballot"],
            extension("cl_khr_subgroup_ballot"),
            2,
            create_ballot_tests,
        ),
        define_non_uniform_case(
            "arithmetic",
            &["Arithmetic"],
            extension("cl_khr_subgroup_non_uniform_arithmetic"),
            3,
            arithmetic,
        ),
        define_non_uniform_case(
            "clustered",
            &["Clustered"],
            extension("cl_khr_subgroup_clustered_reduce"),
            1,
            clustered,
        ),
        define_non_uniform_case(
            "shuffle",
            &["Shuffle"],
            requirements::promoted("cl_khr_subgroup_shuffle"),
            1,
            shuffles,
        ),
        define_non_uniform_case(
            "relative",
            &["ShuffleRelative"],
            requirements::promoted("cl_khr_subgroup_shuffle_relative"),
            1,
            relative,
        ),
        define_non_uniform_case(
            "rotate",
            &["RotateKHR"],
            requirements::promoted("cl_khr_subgroup_rotate"),
            0,
            rotate,
        ),
    ]
}
