//! The atomic instructions. All work-items of a work-group update one object, and any order of their
//! operations is accepted.

use super::SPIRV_CORE_INSTRUCTIONS;
use super::barriers::BARRIER;
use clvet_core::Scalar::*;
use clvet_framework::ordering::{Order, Scope};
use clvet_framework::prelude::*;
use clvet_framework::spirv::{
    Snippet, SnippetInputs, SpirvCase, SpirvTest, WorkGroup, create_instruction_rule, format_label,
    requirements,
};
use clvet_oracle::serial::{self, Transition, Update};

rules! {
    /// `OpAtomicLoad` returns the value of its object and `OpAtomicStore` replaces it, in each
    /// supported memory order.
    SPIRV_ATOMIC_LOAD_STORE: spirv("OpAtomicLoad", V2_0);
    /// After `OpAtomicFlagClear`, exactly one of the work-items that execute
    /// `OpAtomicFlagTestAndSet` gets false.
    SPIRV_ATOMIC_FLAG: spirv("OpAtomicFlagTestAndSet", V2_0);
    /// `OpAtomicIAdd` is atomic in each memory order and scope of
    /// `CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES`.
    SPIRV_ATOMIC_ORDERS_AND_SCOPES: env("validation-rules", V2_0);
    /// With the capability `GenericPointer`, an atomic instruction accepts a `Generic` pointer to
    /// global memory, and is atomic on it.
    SPIRV_ATOMIC_GENERIC_POINTER: env("validation-rules", V2_0);
}

/// The object's new value, from its type, its old value, `%a`, and the work-item's last result.
type UpdateFunction = fn(Scalar, u64, u64, u64) -> u64;

/// An instruction, its operands after the scope and the semantics, and its effect.
const UPDATES: [(&str, &str, UpdateFunction); 12] = [
    ("OpAtomicExchange", "%a", |_, _, a, _| a),
    ("OpAtomicIIncrement", "", |ty, old, _, _| Update::Add.apply(ty, old, 1)),
    ("OpAtomicIDecrement", "", |ty, old, _, _| Update::Sub.apply(ty, old, 1)),
    ("OpAtomicIAdd", "%a", |ty, old, a, _| Update::Add.apply(ty, old, a)),
    ("OpAtomicISub", "%a", |ty, old, a, _| Update::Sub.apply(ty, old, a)),
    ("OpAtomicSMin", "%a", |ty, old, a, _| Update::Min.apply(ty.signed(), old, a)),
    ("OpAtomicUMin", "%a", |ty, old, a, _| Update::Min.apply(ty, old, a)),
    ("OpAtomicSMax", "%a", |ty, old, a, _| Update::Max.apply(ty.signed(), old, a)),
    ("OpAtomicUMax", "%a", |ty, old, a, _| Update::Max.apply(ty, old, a)),
    ("OpAtomicAnd", "%a", |ty, old, a, _| Update::And.apply(ty, old, a)),
    ("OpAtomicOr", "%a", |ty, old, a, _| Update::Or.apply(ty, old, a)),
    ("OpAtomicXor", "%a", |ty, old, a, _| Update::Xor.apply(ty, old, a)),
];

const RELAXED: &str = "Workgroup Relaxed";

/// Wraps `body`, whose `%p` points to an object in `address_space`. The object is the first element of
/// `%group_memory`, or is copied from and to it.
fn format_with_object(address_space: AddressSpace, body: &str) -> String {
    let format_first_item_only = |name: &str, copy: &str| {
        format!(
            "OpBranchConditional (OpIEqual bool %lid #0) %{name} %{name}_done\n%{name}:\n{copy}\nOpBranch %{name}_done\n%{name}_done:"
        )
    };
    match address_space {
        AddressSpace::Global => format!("%p = at %group_memory #0\n{body}"),
        AddressSpace::Generic => {
            format!("%p = OpPtrCastToGeneric generic*$T %group_memory\n{body}")
        }
        _ => format!(
            "%p = OpVariable local*$T Workgroup\n{}\n{BARRIER}\n{body}\n{BARRIER}\n{}",
            format_first_item_only("copy_in", "OpStore %p (load %group_memory)"),
            format_first_item_only("copy_out", "OpStore %group_memory (load %p)"),
        ),
    }
}

/// Expects that some order of the operations explains the results. All work-items of `groups` update
/// the object of the first work-group.
fn expect_serial_order(
    t: &Test,
    groups: &[WorkGroup],
    ty: Scalar,
    update: UpdateFunction,
) -> TestResult {
    let items = groups.iter().flat_map(|group| group.inputs.iter().zip(&group.results));
    let step = |(inputs, results): (&SnippetInputs, &Vec<u64>)| Transition {
        old_value: results[0],
        new_value: update(ty, results[0], inputs[0], results[results.len() - 1]),
    };
    let (steps, start, end): (Vec<_>, _, _) =
        (items.map(step).collect(), groups[0].initial_memory[0], groups[0].final_memory[0]);
    let violation = serial::check_serializable(start, &steps, end).err();
    t.expect(violation.is_none(), || {
        let [start, end] = [start, end].map(|bits| format_value(ty, bits));
        format!(
            "no order of the atomic operations changes the object from {start} to {end}\n\
             {violation:x?} in {steps:x?} (in hexadecimal)"
        )
    })?;
    t.expect_eq(
        "buffer memory beyond the atomic object",
        &groups[0].final_memory[1..],
        &groups[0].initial_memory[1..],
    )
}

fn create_contended_snippet(
    label: &str,
    ty: Scalar,
    text: String,
    update: UpdateFunction,
) -> Snippet {
    let text = if ty == U64 { format!("OpCapability Int64Atomics\n{text}") } else { text };
    Snippet::with_verifier(label, text, move |t, groups| {
        groups.chunks(1).try_for_each(|group| expect_serial_order(t, group, ty, update))
    })
    .with_type(ty)
}

fn create_update_snippets(ty: Scalar, address_space: AddressSpace) -> Vec<Snippet> {
    let mut snippets = Vec::from(UPDATES.map(|(name, operand, update)| {
        let text =
            format_with_object(address_space, &format!("=> {name} $T %p {RELAXED} {operand}"));
        create_contended_snippet(&format_label(name)["atomic_".len()..], ty, text, update)
            .with_rule(create_instruction_rule(name))
    }));
    // The weak form has the same semantics. Half of the comparators are a recent value.
    for name in ["OpAtomicCompareExchange", "OpAtomicCompareExchangeWeak"] {
        let body = format!(
            "%comparator = OpBitwiseXor $T (OpAtomicLoad $T %p {RELAXED}) (OpBitwiseAnd $T %b $T:1)
            => {name} $T %p {RELAXED} Relaxed %a %comparator\n=> %comparator"
        );
        let update: UpdateFunction =
            |_, old, a, comparator| if old == comparator { a } else { old };
        snippets.push(
            create_contended_snippet(
                &format_label(name)["atomic_".len()..],
                ty,
                format_with_object(address_space, &body),
                update,
            )
            .with_rule(create_instruction_rule(name)),
        );
    }
    snippets
}

fn create_load_store_snippet(
    label: &str,
    ty: Scalar,
    scope: &str,
    [load, store]: [&str; 2],
) -> Snippet {
    let capability = if ty == U64 { "OpCapability Int64Atomics" } else { "" };
    let text = format!(
        "{capability}\n=> OpAtomicLoad $T %item_memory {scope} {load}\nOpAtomicStore (at %item_memory #1) {scope} {store} %a"
    );
    let snippet = Snippet::per_item(label, text, |item| {
        item.memory[1] = item.inputs[0];
        vec![item.memory[0]]
    });
    snippet.with_type(ty).with_rule(SPIRV_ATOMIC_LOAD_STORE)
}

/// `OpAtomicFlagTestAndSet` on a cleared flag returns false in exactly one work-item.
fn create_flag_snippet() -> Snippet {
    let text = format!(
        "OpAtomicFlagClear %item_memory {RELAXED}\n{BARRIER}\n=> OpAtomicFlagTestAndSet bool %group_memory {RELAXED}"
    );
    Snippet::with_verifier("flag", text, |t, groups| {
        let count_false_results =
            |group: &WorkGroup| group.results.iter().filter(|results| results[0] == 0).count();
        groups.iter().try_for_each(|group| {
            t.expect_value(
                "the count of false results from OpAtomicFlagTestAndSet",
                count_false_results(group),
                1,
            )
        })
    })
}

fn create_ordering_snippets() -> Vec<Snippet> {
    let (_, _, add) = UPDATES[3];
    let format_semantics = |order: &str| format!("{order}|CrossWorkgroupMemory");
    let mut snippets = vec![
        create_flag_snippet().with_rule(SPIRV_ATOMIC_FLAG),
        create_load_store_snippet("load_store", U32, "Workgroup", ["Relaxed"; 2]),
    ];
    for (order, name) in Order::ALL[1..].iter().zip([
        "Acquire",
        "Release",
        "AcquireRelease",
        "SequentiallyConsistent",
    ]) {
        let text =
            format!("=> OpAtomicIAdd uint %group_memory Workgroup {} %a", format_semantics(name));
        snippets.push(
            create_contended_snippet(&format_label(name), U32, text, add)
                .with_requirements(order.requirement()),
        );
    }
    for (scope, name) in [(Scope::Device, "Device"), (Scope::AllSvmDevices, "CrossDevice")] {
        let text = format!("=> OpAtomicIAdd uint %memory {name} Relaxed %a");
        let verifier =
            move |t: &Test, groups: &[WorkGroup]| expect_serial_order(t, groups, U32, add);
        snippets.push(
            Snippet::with_verifier(format_label(name), text, verifier)
                .with_requirements(scope.requirement()),
        );
    }
    let orders = ["Acquire", "Release"].map(format_semantics);
    snippets.push(
        create_load_store_snippet(
            "acquire_load_release_store",
            U32,
            "Workgroup",
            [&orders[0], &orders[1]],
        )
        .with_requirements(Order::AcqRel.requirement()),
    );
    let text =
        format_with_object(AddressSpace::Generic, &format!("=> OpAtomicIAdd uint %p {RELAXED} %a"));
    snippets.push(
        create_contended_snippet("generic", U32, text, add)
            .with_rule(SPIRV_ATOMIC_GENERIC_POINTER)
            .with_requirements([requirements::generic_pointers()]),
    );
    snippets
}

pub fn define_cases() -> Vec<SpirvCase> {
    let mut cases = vec![SpirvCase::new(
        "atomics::semantics",
        SPIRV_ATOMIC_ORDERS_AND_SCOPES,
        create_ordering_snippets(),
    )];
    for address_space in [AddressSpace::Global, AddressSpace::Local] {
        cases.push(SpirvCase::new(
            format!("atomics::{address_space}::u32"),
            SPIRV_CORE_INSTRUCTIONS,
            create_update_snippets(U32, address_space),
        ));
        let mut snippets_64 = create_update_snippets(U64, address_space);
        snippets_64
            .extend((address_space == AddressSpace::Global).then(|| {
                create_load_store_snippet("load_store", U64, "Workgroup", ["Relaxed"; 2])
            }));
        let requirements = ["cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics"]
            .map(requirement::extension);
        cases.push(
            SpirvCase::new(
                format!("atomics::{address_space}::u64"),
                SPIRV_CORE_INSTRUCTIONS,
                snippets_64,
            )
            .with_requirements(requirements),
        );
    }
    cases
}
