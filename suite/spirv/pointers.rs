//! Access chains, and conversions of pointers.

use clvet_framework::prelude::*;
use clvet_framework::spirv::{Snippet, SpirvCase, SpirvTest, format_label, requirements};

rules! {
    /// An access chain returns the address of the member, element or component that its indexes
    /// select, and its base if it has none.
    SPIRV_ACCESS_CHAIN: spirv("OpAccessChain", V1_2);
    /// `OpPtrAccessChain` and `OpInBoundsPtrAccessChain` move their base by `Element` objects, a
    /// signed integer of any width, before they apply their indexes.
    SPIRV_PTR_ACCESS_CHAIN: spirv("OpPtrAccessChain", V1_2);
    /// A structure may have a pointer to its own type that `OpTypeForwardPointer` declares, and
    /// that pointer can be stored, loaded and dereferenced.
    SPIRV_FORWARD_POINTER: spirv("OpTypeForwardPointer", V1_2);
    /// `OpConvertPtrToU` returns the byte address, truncated to its result type, and
    /// `OpConvertUToPtr` the pointer to a byte address.
    SPIRV_POINTER_TO_INTEGER: spirv("OpConvertPtrToU", V1_2);
    /// `OpBitcast` converts between a pointer and an integer of the same width, and preserves the
    /// address.
    SPIRV_POINTER_BITCAST: spirv("OpBitcast", V1_2);
    /// `OpSelect` returns the first of two pointers if its condition is true, and otherwise the
    /// second.
    SPIRV_POINTER_SELECT: spirv("OpSelect", V1_2);
    /// The address of an object differs from that of the null pointer of its storage class.
    SPIRV_NULL_POINTER: spirv("_null_pointers", V1_2);
    /// A private, local or global pointer addresses the same object after `OpPtrCastToGeneric`, and
    /// after `OpGenericCastToPtr` back to its storage class.
    SPIRV_GENERIC_POINTER: spirv("OpPtrCastToGeneric", V2_0);
    /// `OpGenericCastToPtrExplicit` to the storage class that a generic pointer came from returns
    /// the original pointer.
    SPIRV_EXPLICIT_CAST: spirv("OpGenericCastToPtrExplicit", V2_0);
    /// `OpGenericCastToPtrExplicit` to another storage class than the one that a generic pointer
    /// came from returns a null pointer.
    SPIRV_EXPLICIT_CAST_FAILS: spirv("OpGenericCastToPtrExplicit", V2_0).open("The text does not say when the cast fails, and a device with one flat memory can convert every pointer (OpenCL-CTS pull request 1963).");
    /// The result of `OpGenericPtrMemSemantics` has `WorkgroupMemory` for a pointer to local
    /// memory, and `CrossWorkgroupMemory` for one to global memory.
    SPIRV_GENERIC_MEMORY_SEMANTICS: spirv("OpGenericPtrMemSemantics", V2_0);
}

/// An index of any size is signed: `%lid` minus 20 addresses both sides of element 100.
fn create_signed_index_snippet(instruction: &str, ty: Scalar) -> Snippet {
    let label = format!("{}_{}", format_label(instruction), ty.label());
    let text = format!(
        "=> load ({instruction} global*uint (at %item_memory #100) (OpISub {ty} (resize {ty} %lid) {ty}:20))"
    );
    Snippet::per_item(label, text, |item| vec![item.memory[80 + item.local_id]])
        .with_rule(SPIRV_PTR_ACCESS_CHAIN)
        .with_requirements(requirement::scalar(ty))
}

fn create_access_chain_snippets() -> Vec<Snippet> {
    let sizes = [Scalar::I8, Scalar::I16, Scalar::I32, Scalar::I64];
    let mut snippets =
        Vec::from(sizes.map(|ty| create_signed_index_snippet("OpPtrAccessChain", ty)));
    snippets.push(create_signed_index_snippet("OpInBoundsPtrAccessChain", Scalar::I8));
    for (instruction, element) in [
        ("OpAccessChain", ""),
        ("OpInBoundsAccessChain", ""),
        ("OpPtrAccessChain", "#2"),
        ("OpInBoundsPtrAccessChain", "#2"),
    ] {
        // The structure has 28 words, and its array of vectors starts at the fourth.
        let text = format!(
            "%base = cast global*{{uint,uint4[2][3]}} %item_memory
            %row = OpUMod uint %a #3\n%column = resize ushort (OpBitwiseAnd uint %b #1)
            %p = {instruction} global*uint %base {element} #1 %row %column (OpBitwiseAnd uint %c #3)
            => load %p\nOpStore %p %d"
        );
        snippets.push(Snippet::per_item(format_label(instruction), text, move |item| {
            let [a, b, c, _] = item.inputs.map(|value| value as usize);
            let index = if element.is_empty() { 0 } else { 56 } + 4 + a % 3 * 8 + b % 2 * 4 + c % 4;
            vec![std::mem::replace(&mut item.memory[index], item.inputs[3])]
        }));
    }
    snippets.extend([
        Snippet::new("no_index", "=> load (OpAccessChain global*uint %in)", |[a, ..]| vec![a]),
        Snippet::new(
            "component_of_a_private_vector",
            "%v = OpVariable private*uint3 Function uint3:1,2,3
            OpStore (OpAccessChain private*uint %v (OpUMod uint %a #3)) %b\n=> load %v",
            |[a, b, ..]| (0..3).map(|index| if index == a % 3 { b } else { index + 1 }).collect(),
        ),
        Snippet::new(
            "linked_list",
            "OpTypeForwardPointer %next Function\n%node = OpTypeStruct uint %next\n%next = OpTypePointer Function %node
            %first = OpVariable %next Function\n%second = OpVariable %next Function
            OpStore %first (OpCompositeConstruct %node %a %second)\nOpStore %second (OpCompositeConstruct %node %b %first)
            %then = load (OpAccessChain private*%next %first #1)\n=> load (OpAccessChain private*uint %then #0)
            => OpCompositeExtract uint (load (OpCompositeExtract %next (load %then) 1)) 0",
            |[a, b, ..]| vec![b, a],
        ),
    ]);
    snippets
}

fn create_conversion_snippets() -> Vec<Snippet> {
    let round_trip = |label, to: &str, back: &str| {
        let text =
            format!("=> load ({back} global*uint (OpIAdd size_t ({to} size_t %in) size_t:8))");
        Snippet::new(label, text, |[_, _, c, _]| vec![c])
    };
    vec![
        round_trip("through_an_integer", "OpConvertPtrToU", "OpConvertUToPtr"),
        round_trip("bitcast_to_an_integer", "OpBitcast", "OpBitcast"),
        Snippet::new(
            "truncated",
            "=> OpISub uchar (OpConvertPtrToU uchar (at %item_memory #70)) (OpConvertPtrToU uchar %item_memory)",
            |_| vec![70 * 4],
        ),
        Snippet::new(
            "selected",
            "=> load (OpSelect global*uint (OpULessThan bool %a %b) (at %in #2) (at %in #3))",
            |[a, b, c, d]| vec![if a < b { c } else { d }],
        ),
        Snippet::new(
            "null_is_no_object",
            "%v = OpVariable local*uint Workgroup
            => OpIEqual bool (OpConvertPtrToU size_t %v) (OpConvertPtrToU size_t local*uint:null)
            => OpIEqual bool (OpConvertPtrToU size_t %item_memory) (OpConvertPtrToU size_t global*uint:null)",
            |_| vec![0, 0],
        ),
    ]
}

/// `%p` is a generic pointer to a copy of `%b` in the storage class that `%a` modulo 3 selects.
const GENERIC: &str = "%private = OpVariable private*uint Function
    %local = OpAccessChain local*uint (OpVariable local*uint[40] Workgroup) %lid
    %global = at %in #1\nOpStore %private %b\nOpStore %local %b\n%space_index = OpUMod uint %a #3
    %private_or_local = OpSelect generic*uint (OpIEqual bool %space_index #0) (OpPtrCastToGeneric generic*uint %private) \
        (OpPtrCastToGeneric generic*uint %local)
    %p = OpSelect generic*uint (OpIEqual bool %space_index #2) (OpPtrCastToGeneric generic*uint %global) %private_or_local\n";

fn create_generic_snippets() -> Vec<Snippet> {
    let classes = [("private", "Function"), ("local", "Workgroup"), ("global", "CrossWorkgroup")];
    let mut snippets =
        vec![Snippet::new("load", format!("{GENERIC}=> load %p"), |[_, b, ..]| vec![b])];
    for (space_index, (space, class)) in (0..).zip(classes) {
        let text = format!(
            "{GENERIC}%back = OpGenericCastToPtr {space}*uint (OpPtrCastToGeneric generic*uint %{space})\n=> load %back"
        );
        snippets.push(Snippet::new(format!("cast_to_{space}"), text, |[_, b, ..]| vec![b]));
        let text = format!(
            "{GENERIC}%back = OpConvertPtrToU size_t (OpGenericCastToPtrExplicit {space}*uint %p {class})
            => OpIEqual bool %back (OpConvertPtrToU size_t %{space})
            => OpIEqual bool %back (OpConvertPtrToU size_t {space}*uint:null)"
        );
        let snippet = Snippet::with_second_rule(
            format!("explicit_cast_to_{space}"),
            text,
            move |[a, ..]| vec![(a % 3 == space_index).into(), (a % 3 != space_index).into()],
            SPIRV_EXPLICIT_CAST_FAILS,
            move |[a, ..], _| a % 3 != space_index,
        );
        snippets.push(snippet.with_rule(SPIRV_EXPLICIT_CAST));
    }
    snippets
}

/// Private memory has no bit of its own, and other bits may be set too.
fn create_memory_semantics_snippet() -> Snippet {
    let text = format!(
        "{GENERIC}%bit = OpShiftLeftLogical uint %space_index #8
        => OpBitwiseAnd uint (OpGenericPtrMemSemantics uint %p) %bit"
    );
    Snippet::new("storage_class", text, |[a, ..]| vec![(a % 3) << 8])
}

pub fn define_cases() -> Vec<SpirvCase> {
    vec![
        SpirvCase::new("pointers::chains", SPIRV_ACCESS_CHAIN, create_access_chain_snippets())
            .with_rule(&["ptr_access_chain", "in_bounds_ptr_access_chain"], SPIRV_PTR_ACCESS_CHAIN)
            .with_rule(&["linked_list"], SPIRV_FORWARD_POINTER),
        SpirvCase::new(
            "pointers::memory_semantics",
            SPIRV_GENERIC_MEMORY_SEMANTICS,
            [create_memory_semantics_snippet()],
        )
        .with_requirements([requirements::generic_pointers()]),
        SpirvCase::new(
            "pointers::conversions",
            SPIRV_POINTER_TO_INTEGER,
            create_conversion_snippets(),
        )
        .with_rule(&["bitcast_to_an_integer"], SPIRV_POINTER_BITCAST)
        .with_rule(&["selected"], SPIRV_POINTER_SELECT)
        .with_rule(&["null_is_no_object"], SPIRV_NULL_POINTER),
        SpirvCase::new("pointers::generic", SPIRV_GENERIC_POINTER, create_generic_snippets())
            .with_requirements([requirements::generic_pointers()]),
    ]
}
