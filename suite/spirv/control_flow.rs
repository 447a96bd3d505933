//! Control flow in shapes that a C front end does not emit. Irreducible flow is left out, since
//! the environment leaves it to the implementation.

use clvet_framework::prelude::*;
use clvet_framework::spirv::{Snippet, SnippetInputs, SpirvCase, SpirvTest};

rules! {
    /// `OpPhi` of any type returns the value that its variable had at the end of the parent block
    /// from which control came.
    SPIRV_PHI: spirv("OpPhi", V1_2);
    /// `OpPhi` has one pair of operands for a parent block that has several edges to its block, and
    /// returns that value on each of them.
    SPIRV_PHI_REPEATED_EDGES: spirv("OpPhi", V1_2);
    /// `OpSwitch` on an integer of any width branches to the label whose literal equals the
    /// selector, and otherwise to the default.
    SPIRV_SWITCH: spirv("OpSwitch", V1_2);
    /// A function executes exactly the blocks that its branches select, in any reducible
    /// control-flow graph, with any valid block order and with unreachable blocks.
    SPIRV_BRANCHES: spirv("Control-Flow", V1_2);
    /// `OpBranchConditional` follows its condition even to a target whose weight is 0.
    SPIRV_BRANCH_WEIGHTS: spirv("OpBranchConditional", V1_2);
    /// `OpLoopMerge` and `OpSelectionMerge`, with hints or with assertions that hold, do not change
    /// the results of a loop.
    SPIRV_MERGE_CONTROLS: spirv("Loop_Control", V1_2);
}

/// A loop of 1 to 8 iterations in one block. `phis` may name `%entry` and `%loop` as parents.
fn format_loop(phis: &str, body: &str) -> String {
    format!(
        "OpBranch %loop
        %loop:
        %i = OpPhi uint #0 %entry %next %loop
        {phis}
        {body}
        %next = OpIAdd uint %i #1
        OpBranchConditional (OpULessThan bool %i (OpBitwiseAnd uint %d #7)) %loop %after
        %after:"
    )
}

/// A branch to `%odd` or `%even`, by the parity of `%a`. Both successors branch to `%join`.
const DIAMOND: &str =
    "OpBranchConditional (OpINotEqual bool (OpBitwiseAnd uint %a #1) #0) %odd %even
    %odd:\nOpBranch %join\n%even:\nOpBranch %join\n%join:";

fn create_diamond_snippet(
    label: &str,
    before: &str,
    after: &str,
    odd: fn(SnippetInputs) -> Vec<u64>,
    even: fn(SnippetInputs) -> Vec<u64>,
) -> Snippet {
    Snippet::new(label, [before, DIAMOND, after].join("\n"), move |inputs| {
        if inputs[0] % 2 == 1 { odd(inputs) } else { even(inputs) }
    })
}

fn create_phi_snippets() -> Vec<Snippet> {
    vec![
        create_diamond_snippet(
            "parents_reversed",
            "",
            "%x = OpPhi uint %c %even %b %odd\n=> %x",
            |[_, b, ..]| vec![b],
            |[_, _, c, _]| vec![c],
        ),
        create_diamond_snippet(
            "booleans",
            "%less = OpULessThan bool %b %c",
            "%x = OpPhi bool %less %odd bool:true %even
            %y = OpPhi bool2 bool2:true,false %odd bool2:null %even\n=> %x\n=> %y",
            |[_, b, c, _]| vec![(b < c).into(), 1, 0],
            |_| vec![1, 0, 0],
        ),
        create_diamond_snippet(
            "vectors",
            "%v = OpCompositeConstruct uint3 %b %c %d",
            "%x = OpPhi uint3 %v %odd uint3:1,2,3 %even
            %y = OpPhi float2 float2:1,-2 %odd float2:null %even\n=> %x\n=> %y",
            |[_, b, c, d]| vec![b, c, d, 0x3f80_0000, 0xc000_0000],
            |_| vec![1, 2, 3, 0, 0],
        ),
        create_diamond_snippet(
            "aggregates",
            "%s = OpCompositeConstruct {uchar,uint[2]} uchar:9 (OpCompositeConstruct uint[2] %b %c)",
            "%x = OpPhi {uchar,uint[2]} %s %odd {uchar,uint[2]}:null %even
            => OpCompositeExtract uchar %x 0\n=> OpCompositeExtract uint %x 1 1",
            |[_, _, c, _]| vec![9, c],
            |_| vec![0, 0],
        ),
        create_diamond_snippet(
            "private_pointers",
            "%p = OpVariable private*uint Function #1\n%q = OpVariable private*uint Function #2",
            "%x = OpPhi private*uint %p %odd %q %even\nOpStore %x %b\n=> load %p\n=> load %q",
            |[_, b, ..]| vec![b, 2],
            |[_, b, ..]| vec![1, b],
        ),
        create_diamond_snippet(
            "undefined_on_one_side",
            "",
            "%x = OpPhi uint %b %odd uint:undef %even
            => OpSelect uint (OpINotEqual bool (OpBitwiseAnd uint %a #1) #0) %x %c",
            |[_, b, ..]| vec![b],
            |[_, _, c, _]| vec![c],
        ),
        // The phis of a block all read their operands before any of them changes.
        Snippet::new(
            "swap",
            format_loop(
                "%x = OpPhi uint %a %entry %y %loop\n%y = OpPhi uint %b %entry %x %loop",
                "",
            ) + "\n=> %x\n=> %y",
            |[a, b, _, d]| if d % 2 == 0 { vec![a, b] } else { vec![b, a] },
        ),
        Snippet::new(
            "rotation",
            format_loop(
                "%x = OpPhi uint %a %entry %y %loop
                %y = OpPhi uint %b %entry %z %loop
                %z = OpPhi uint %c %entry %x %loop",
                "",
            ) + "\n=> %x\n=> %y\n=> %z",
            |[a, b, c, d]| (0..3).map(|index| [a, b, c][(index + d as usize % 8) % 3]).collect(),
        ),
        Snippet::new(
            "old_value_after_the_loop",
            format_loop("%x = OpPhi uint %a %entry %y %loop", "%y = OpIAdd uint %x %b")
                + "\n=> %x\n=> %y",
            |[a, b, _, d]| vec![a + d % 8 * b, a + (d % 8 + 1) * b],
        ),
        Snippet::new(
            "its_own_operand",
            format_loop("%x = OpPhi uint %a %entry %x %loop", "") + "\n=> %x",
            |[a, ..]| vec![a],
        ),
        Snippet::per_item(
            "moving_pointer",
            format_loop(
                "%p = OpPhi global*uint %item_memory %entry %q %loop",
                "OpStore %p %i\n%q = at %p #3",
            ),
            |item| {
                (0..=item.inputs[3] % 8).for_each(|i| item.memory[3 * i as usize] = i);
                Vec::new()
            },
        ),
        Snippet::new(
            "one_parent",
            "OpBranch %only\n%only:\n%x = OpPhi uint %a %entry\n=> %x",
            |[a, ..]| vec![a],
        ),
    ]
}

/// A switch on `%a`, in which the case with index n gives n and the default 99.
fn create_switch_snippet(label: &str, ty: Scalar, literals: &'static [u64]) -> Snippet {
    let suffix = if ty.bytes() == 8 { "L" } else { "" };
    let format_each_case = |format_case: &dyn Fn(usize) -> String| {
        (0..literals.len()).map(format_case).collect::<String>()
    };
    let text = format!(
        "OpSwitch %a %default {}\n{}%default:\nOpBranch %join\n%join:
        %x = OpPhi uint #99 %default {}\n=> %x",
        format_each_case(&|index| format!("{}{suffix} %case{index} ", literals[index])),
        format_each_case(&|index| format!("%case{index}:\nOpBranch %join\n")),
        format_each_case(&|index| format!("#{index} %case{index} ")),
    );
    let reference = |[a, ..]: SnippetInputs| {
        vec![literals.iter().position(|&literal| literal == a).map_or(99, |index| index as u64)]
    };
    Snippet::new(label, text, reference).with_type(ty).with_input_generator(
        move |random, _, size| {
            let mut sample_near_literal = |index: usize| {
                let flipped = if index % 2 == 1 {
                    1 << random.random_range(0..ty.bits() as usize)
                } else {
                    0
                };
                [literals[index / 2 % literals.len()] ^ flipped, 0, 0, 0]
            };
            (0..size).map(&mut sample_near_literal).collect()
        },
    )
}

fn create_switch_snippets() -> Vec<Snippet> {
    use Scalar::*;
    vec![
        create_switch_snippet("u8", U8, &[0, 0x7f, 0x80, 0xff, 1]),
        create_switch_snippet("u16", U16, &[0xffff, 0xff, 0x8000, 0x100, 0]),
        create_switch_snippet("u32_dense", U32, &[3, 1, 4, 0, 5, 9, 2, 6, 8, 10, 12, 11]),
        create_switch_snippet("u32_sparse", U32, &[0x8000_0000, 0xffff_ffff, 0x7fff_ffff, 1000, 0]),
        create_switch_snippet("u64", U64, &[1, 1 << 32, 1 << 32 | 1, u64::MAX, 0xffff_ffff, 1 << 63]),
        Snippet::new("no_case", "OpSwitch %a %only\n%only:\n=> %b", |[_, b, ..]| vec![b]),
        Snippet::new(
            "falling_through",
            "OpSwitch (OpBitwiseAnd uint %a #3) %third 2 %first 0 %second
            %first:\nOpBranch %second
            %second:\n%x = OpPhi uint %b %first %c %entry\n%y = OpNot uint %x\nOpBranch %third
            %third:\n%z = OpPhi uint %y %second %d %entry\n=> %z",
            |[a, b, c, d]| vec![[!c, d, !b, d][a as usize % 4]],
        ),
        Snippet::new(
            "unreachable_default",
            "OpSwitch (OpUMod uint %a #3) %never 0 %zero 1 %one 2 %join
            %never:\nOpUnreachable\n%zero:\nOpBranch %join\n%one:\nOpBranch %join
            %join:\n%x = OpPhi uint %b %zero %c %one %d %entry\n=> %x",
            |[a, b, c, d]| vec![[b, c, d][a as usize % 3]],
        ),
        Snippet::new(
            "as_back_edge",
            "OpBranch %loop
            %loop:\n%x = OpPhi uint %a %entry %rest %loop %rest %count\n%sum = OpPhi uint #0 %entry %sum %loop %more %count
            %rest = OpShiftRightLogical uint %x #2
            OpSwitch (OpBitwiseAnd uint %x #3) %count 0 %after 1 %loop
            %count:\n%more = OpIAdd uint %sum %b\nOpBranch %loop
            %after:\n=> %sum",
            |[a, b, ..]| {
                let digits = (0..17).map(|index| a >> (2 * index) & 3).take_while(|&digit| digit != 0);
                vec![digits.filter(|&digit| digit > 1).count() as u64 * b]
            },
        ),
    ]
}

/// A phi names each parent once, however many edges lead from it.
fn create_repeated_edge_snippets() -> [Snippet; 3] {
    let format_join = |terminator: &str| {
        format!(
            "{terminator}\n%other:\nOpBranch %join\n%join:\n%x = OpPhi uint %b %entry %c %other\n=> %x"
        )
    };
    [
        Snippet::new(
            "two_cases",
            format_join("OpSwitch (OpBitwiseAnd uint %a #3) %other 1 %join 2 %join"),
            |[a, b, c, _]| vec![[c, b, b, c][a as usize % 4]],
        ),
        Snippet::new(
            "case_and_default",
            format_join("OpSwitch (OpBitwiseAnd uint %a #3) %join 1 %join 2 %other"),
            |[a, b, c, _]| vec![[b, b, c, b][a as usize % 4]],
        ),
        Snippet::new(
            "both_sides_of_a_branch",
            "OpBranchConditional (OpULessThan bool %a %b) %join %join\n%join:\n%x = OpPhi uint %c %entry\n=> %x",
            |[_, _, c, _]| vec![c],
        ),
    ]
}

/// A loop of 2, 4, 6 or 8 independent iterations, which contains a selection.
pub fn create_structured_loop(label: &str, loop_control: &str, selection_control: &str) -> Snippet {
    let text = format!(
        "%iteration_count = OpIAdd uint (OpBitwiseAnd uint %a #6) #2\nOpBranch %header
        %header:\n%i = OpPhi uint #0 %entry %next %continue
        OpLoopMerge %merge %continue {loop_control}\nOpBranch %body
        %body:\n%stores = OpULessThan bool %i (OpBitwiseAnd uint %b #7)
        OpSelectionMerge %joined {selection_control}\nOpBranchConditional %stores %then %joined 3 1
        %then:\nOpStore (at %item_memory %i) (OpIAdd uint %c %i)\nOpBranch %joined
        %joined:\nOpBranch %continue
        %continue:\n%next = OpIAdd uint %i #1
        OpBranchConditional (OpULessThan bool %next %iteration_count) %header %merge
        %merge:\n=> %next"
    );
    Snippet::per_item(label, text, |item| {
        let [a, b, c, _] = item.inputs;
        (0..((a & 6) + 2).min(b % 8)).for_each(|i| item.memory[i as usize] = (c + i) & 0xffff_ffff);
        vec![(a & 6) + 2]
    })
    .with_rule(SPIRV_MERGE_CONTROLS)
}

fn create_block_snippets() -> Vec<Snippet> {
    vec![
        create_structured_loop("merges", "None", "None"),
        create_structured_loop("unroll_flatten", "Unroll", "Flatten"),
        create_structured_loop("dont_unroll_dont_flatten", "DontUnroll", "DontFlatten"),
        Snippet::new(
            "weight_of_zero",
            "OpBranchConditional (OpULessThan bool %a %b) %rare %join 0 1\n%rare:\nOpBranch %join
            %join:\n%x = OpPhi uint %a %rare %b %entry\n=> %x",
            |[a, b, ..]| vec![a.min(b)],
        ),
        Snippet::new(
            "dead_parent",
            "OpBranch %join\n%dead:\n%y = OpIAdd uint %a %b\nOpStore %item_memory %y\nOpBranch %join
            %join:\n%x = OpPhi uint %y %dead %c %entry\n=> %x",
            |[_, _, c, _]| vec![c],
        ),
        Snippet::new(
            "dead_loop",
            "OpBranch %live\n%dead:\n%x = OpPhi uint %y %dead\n%y = OpIAdd uint %x #1
            OpStore %item_memory %y\nOpBranch %dead\n%live:\n=> %a",
            |[a, ..]| vec![a],
        ),
        Snippet::new(
            "unreachable_side",
            "OpBranchConditional (OpULessThan bool %lid %n) %live %never
            %never:\nOpUnreachable\n%live:\n=> %a",
            |[a, ..]| vec![a],
        ),
        Snippet::per_item(
            "unreachable_merge",
            "%is_less = OpULessThan bool %a %b
            OpSelectionMerge %merge None\nOpBranchConditional %is_less %less %more
            %merge:\nOpUnreachable\n%less:\nOpStore %item_memory %a\nOpReturn\n%more:\nOpStore (at %item_memory #1) %b",
            |item| {
                let side = usize::from(item.inputs[0] >= item.inputs[1]);
                item.memory[side] = item.inputs[side];
                Vec::new()
            },
        ),
        Snippet::new(
            "exit_before_its_parents",
            "OpBranchConditional (OpULessThan bool %a %b) %first %second
            %join:\n%x = OpPhi uint %y %first %z %second\nOpBranch %end
            %second:\n%z = OpISub uint %a %b\nOpBranch %join
            %first:\n%y = OpISub uint %b %a\nOpBranch %join\n%end:\n=> %x",
            |[a, b, ..]| vec![a.abs_diff(b)],
        ),
        Snippet::new(
            "out_of_two_loops",
            "OpBranch %outer
            %outer:\n%i = OpPhi uint #0 %entry %i1 %latch\nOpBranch %inner
            %inner:\n%j = OpPhi uint #0 %outer %j1 %step
            OpBranchConditional (OpIEqual bool (OpIMul uint %i %j) (OpBitwiseAnd uint %a #15)) %found %step
            %step:\n%j1 = OpIAdd uint %j #1\nOpBranchConditional (OpULessThanEqual bool %j1 %i) %inner %latch
            %latch:\n%i1 = OpIAdd uint %i #1\nOpBranchConditional (OpULessThan bool %i1 #6) %outer %found
            %found:\n%x = OpPhi uint %j %inner #99 %latch\n=> %i\n=> %x",
            |[a, ..]| {
                let mut pairs = (0..6).flat_map(|i| (0..=i).map(move |j| vec![i, j]));
                pairs.find(|pair| pair[0] * pair[1] == a % 16).unwrap_or(vec![5, 99])
            },
        ),
        Snippet::new(
            "two_back_edges",
            "%start = OpIAdd uint (OpBitwiseAnd uint %a #31) #1\nOpBranch %loop
            %loop:\n%x = OpPhi uint %start %entry %half %even %less %odd
            %steps = OpPhi uint #0 %entry %more %even %more %odd\n%more = OpIAdd uint %steps #1
            OpBranchConditional (OpIEqual bool (OpBitwiseAnd uint %x #1) #0) %even %odd
            %even:\n%half = OpUDiv uint %x #2\nOpBranch %loop
            %odd:\n%less = OpISub uint %x #1\nOpBranchConditional (OpIEqual bool %less #0) %after %loop
            %after:\n=> %more",
            |[a, ..]| vec![((a % 32 + 1).ilog2() + (a % 32 + 1).count_ones()).into()],
        ),
    ]
}

pub fn define_cases() -> Vec<SpirvCase> {
    vec![
        SpirvCase::new("control_flow::phi", SPIRV_PHI, create_phi_snippets()),
        SpirvCase::new("control_flow::switch", SPIRV_SWITCH, create_switch_snippets()),
        SpirvCase::new(
            "control_flow::repeated_edges",
            SPIRV_PHI_REPEATED_EDGES,
            create_repeated_edge_snippets(),
        ),
        SpirvCase::new("control_flow::blocks", SPIRV_BRANCHES, create_block_snippets())
            .with_rule(&["weight_of_zero"], SPIRV_BRANCH_WEIGHTS),
    ]
}
