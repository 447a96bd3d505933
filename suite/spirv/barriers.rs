//! Barriers and asynchronous copies.

use clvet_framework::ordering::{Order, Scope};
use clvet_framework::prelude::*;
use clvet_framework::spirv::collective::split_into_sub_groups;
use clvet_framework::spirv::{ELEMENTS_PER_ITEM, Snippet, SpirvCase, WorkItem, requirements};

rules! {
    /// No work-item of a work-group passes `OpControlBarrier` before all have reached it, and their
    /// earlier stores to the memory that its semantics name are visible after it.
    SPIRV_CONTROL_BARRIER: spirv("OpControlBarrier", V2_0);
    /// After `OpControlBarrier` with the scope `Subgroup`, every work-item of the sub-group reads
    /// what one of them stored to local memory before it.
    SPIRV_SUB_GROUP_BARRIER: spirv("OpControlBarrier", V2_0);
    /// After `OpGroupWaitEvents`, `OpGroupAsyncCopy` has copied `Num Elements` elements between
    /// global and local memory, with `Stride` on the global side, and has changed nothing else.
    SPIRV_ASYNC_COPY: spirv("OpGroupAsyncCopy", V1_2);
}

/// A barrier that every device supports.
pub const BARRIER: &str =
    "OpControlBarrier Workgroup Workgroup AcquireRelease|WorkgroupMemory|CrossWorkgroupMemory";

/// `%own_slot` and `%next_slot` are the work-item's and its successor's elements in local memory.
const LOCAL_SLOTS: &str = "%tile = OpVariable local*uint[40] Workgroup
    %successor = OpUMod uint (OpIAdd uint %lid #1) %n
    %own_slot = OpAccessChain local*uint %tile %lid\n%next_slot = OpAccessChain local*uint %tile %successor";

/// `%a` of the work-item whose local ID is `distance` higher, modulo the local size.
fn get_neighbour_input(item: &WorkItem, distance: usize) -> u64 {
    item.group.inputs[(item.local_id + distance) % item.group.inputs.len()][0]
}

fn exchange_through_local(label: &str, barrier: &str) -> Snippet {
    Snippet::per_item(
        label,
        format!("{LOCAL_SLOTS}\nOpStore %own_slot %a\n{barrier}\n=> load %next_slot"),
        |item| vec![get_neighbour_input(&item, 1)],
    )
}

fn exchange_through_global(label: &str, barrier: &str) -> Snippet {
    let text = format!(
        "{LOCAL_SLOTS}\nOpStore %item_memory %a\n{barrier}\n=> load (at %group_memory (OpIMul uint %successor #{ELEMENTS_PER_ITEM}))"
    );
    Snippet::per_item(label, text, |item| {
        item.memory[0] = item.inputs[0];
        vec![get_neighbour_input(&item, 1)]
    })
}

fn create_barrier_snippets() -> Vec<Snippet> {
    let control =
        |scope: &str, semantics: &str| format!("OpControlBarrier Workgroup {scope} {semantics}");
    let fenced = "OpMemoryBarrier Workgroup Release|WorkgroupMemory
        OpControlBarrier Workgroup Workgroup AcquireRelease|WorkgroupMemory
        OpMemoryBarrier Workgroup Acquire|WorkgroupMemory";
    vec![
        exchange_through_local("local", &control("Workgroup", "AcquireRelease|WorkgroupMemory")),
        exchange_through_global("global", &control("Workgroup", "AcquireRelease|CrossWorkgroupMemory")),
        exchange_through_local("sequentially_consistent", &control("Workgroup", "SequentiallyConsistent|WorkgroupMemory"))
            .with_requirements(Order::SeqCst.fence_requirements()),
        exchange_through_global("device_scope", &control("Device", "AcquireRelease|CrossWorkgroupMemory"))
            .with_requirements(Scope::Device.fence_requirements()),
        exchange_through_local("between_memory_barriers", fenced),
        exchange_through_local(
            "in_a_function",
            &format!("%wait = OpFunction void DontInline\n{BARRIER}\nOpReturn\nOpFunctionEnd\nOpFunctionCall void %wait"),
        ),
        Snippet::per_item(
            "in_a_loop_of_phis",
            format!(
                "{LOCAL_SLOTS}\nOpBranch %loop
                %loop:\n%x = OpPhi uint %a %entry %y %loop\n%i = OpPhi uint #0 %entry %next %loop
                OpStore %own_slot %x\n{BARRIER}\n%y = load %next_slot\n{BARRIER}\n%next = OpIAdd uint %i #1
                OpBranchConditional (OpULessThan bool %i %group) %loop %after\n%after:\n=> %x\n=> %y"
            ),
            |item| vec![get_neighbour_input(&item, item.group.index), get_neighbour_input(&item, item.group.index + 1)],
        ),
        Snippet::per_item(
            "in_a_switch",
            format!(
                "{LOCAL_SLOTS}\nOpSwitch %group %join 1 %exchange 2 %exchange
                %exchange:\nOpStore %own_slot %a\n{BARRIER}\n%y = load %next_slot\nOpBranch %join
                %join:\n%x = OpPhi uint %a %entry %y %exchange\n=> %x"
            ),
            |item| vec![get_neighbour_input(&item, (1..=2).contains(&item.group.index).into())],
        ),
        // The last lane of each sub-group writes, and all of its lanes read.
        Snippet::with_verifier(
            "sub_group",
            "%slot = OpAccessChain local*uint (OpVariable local*uint[40] Workgroup) @SubgroupId
            OpBranchConditional (OpIEqual bool (OpIAdd uint @SubgroupLocalInvocationId #1) @SubgroupSize) %last %all
            %last:\nOpStore %slot %a\nOpBranch %all
            %all:\nOpControlBarrier Subgroup Subgroup AcquireRelease|WorkgroupMemory
            => @SubgroupId\n=> @SubgroupLocalInvocationId\n=> load %slot",
            |t, groups| {
                groups.iter().try_for_each(|group| {
                    split_into_sub_groups(t, group)?.iter().try_for_each(|local_ids| {
                        let actual: Vec<_> = local_ids.iter().map(|&local_id| group.results[local_id][2]).collect();
                        t.expect_eq("the local memory values read after a Subgroup OpControlBarrier", &actual, &vec![group.inputs[local_ids[local_ids.len() - 1]][0]; local_ids.len()])
                    })
                })
            },
        )
        .with_requirements([requirements::sub_group_scope()]),
    ]
}

/// Each group gathers 12 elements into local memory, and scatters them 128 elements further on.
fn create_async_copy_snippet(label: &str, ty: Type, stride: usize) -> Snippet {
    let wait = "OpStore %events %event\nOpGroupWaitEvents Workgroup #1 %events";
    let text = format!(
        "%events = OpVariable private*event Function\n%from = cast global*{ty} %group_memory
        %tile = cast local*{ty} (OpVariable local*{ty}[12] Workgroup)
        %begun = OpGroupAsyncCopy event Workgroup %tile %from size_t:5 size_t:{stride} event:null
        %event = OpGroupAsyncCopy event Workgroup (at %tile #5) (at %from #{}) size_t:7 size_t:{stride} %begun
        {wait}\n=> load (at %tile (OpUMod uint %lid #12))
        %back = OpGroupAsyncCopy event Workgroup (cast global*{ty} (at %group_memory #128)) %tile size_t:12 size_t:{stride} event:null
        {}",
        5 * stride,
        wait.replace("%event\n", "%back\n"),
    );
    let snippet = Snippet::per_item(label, text, move |item| {
        let element = |index: usize| index * stride * ty.width..(index * stride + 1) * ty.width;
        for index in (0..12).filter(|_| item.local_id == 0) {
            item.memory.copy_within(element(index), 128 + element(index).start);
        }
        item.group.initial_memory[element(item.local_id % 12)].to_vec()
    });
    snippet.with_type(ty.scalar)
}

pub fn define_cases() -> Vec<SpirvCase> {
    let copies = [
        create_async_copy_snippet("u32", Scalar::U32.times(1), 1),
        create_async_copy_snippet("u8_strided", Scalar::U8.times(1), 3),
        create_async_copy_snippet("f32_x4_strided", Scalar::F32.times(4), 2),
    ];
    vec![
        SpirvCase::new("barriers", SPIRV_CONTROL_BARRIER, create_barrier_snippets())
            .with_rule(&["sub_group"], SPIRV_SUB_GROUP_BARRIER),
        SpirvCase::new("async_copies", SPIRV_ASYNC_COPY, copies),
    ]
}
