//! Variables, loads, stores and copies, and the memory layout of types.

use clvet_core::Scalar::*;
use clvet_framework::prelude::*;
use clvet_framework::spirv::{Snippet, SnippetInputs, SpirvCase, SpirvTest, requirements};
use clvet_oracle::elements::Elements;
use clvet_oracle::layout::Shape::{self, *};

rules! {
    /// `OpLoad` returns the whole object that was last stored at its address, through a pointer of
    /// any type, and `OpStore` changes only its own object.
    SPIRV_LOAD_STORE: spirv("OpLoad", V1_2);
    /// `Volatile`, `Nontemporal` and an `Aligned` that holds do not change the value that `OpLoad`
    /// and `OpStore` transfer.
    SPIRV_MEMORY_OPERANDS: spirv("Memory_Operands", V1_2);
    /// `OpCopyMemory` copies one object of the pointee type between any storage classes, and
    /// changes nothing else.
    pub SPIRV_COPY_MEMORY: spirv("OpCopyMemory", V1_2);
    /// `OpCopyMemorySized` copies exactly `Size` bytes, where `Size` is an unsigned integer of any
    /// width and may be 0 at run time.
    pub SPIRV_COPY_MEMORY_SIZED: spirv("OpCopyMemorySized", V1_2);
    /// A load through one pointer parameter sees a store through another with the same address,
    /// unless one of them is `Restrict`.
    SPIRV_ALIASING: spirv("AliasingSection", V1_2);
    /// A `Function`, `UniformConstant` or `CrossWorkgroup` variable has the value of its
    /// initializer, which may be a pointer to another variable, until a store changes it.
    SPIRV_VARIABLE_INITIALIZER: spirv("OpVariable", V1_2);
    /// An element of a `Function` array of Booleans that `OpAccessChain` selects has the value that
    /// was last stored to it.
    SPIRV_BOOLEAN_ARRAY: spirv("OpTypeBool", V1_2).open("A stored Boolean may be used only with logical addressing operations, and every pointer of a kernel is physical.").decides_validity();
    /// The address of a vector variable is a multiple of the size of its type.
    SPIRV_VARIABLE_ALIGNMENT: env("_alignment_of_types", V3_0);
    /// The address of a variable with the decoration `Alignment` is a multiple of that alignment.
    SPIRV_ALIGNMENT_DECORATION: spirv("Decoration", V1_2).open("Alignment declares what is known about a pointer, and the text does not say that it constrains where a variable is allocated.");
    /// A variable keeps its stored value between `OpLifetimeStart` and `OpLifetimeStop`, also while
    /// the lifetime of another one starts or stops.
    SPIRV_LIFETIMES: spirv("OpLifetimeStart", V1_2);
    /// Each member of a structure is at the next multiple of its alignment, which for a scalar or a
    /// vector is its size, with 3 components counted as 4.
    SPIRV_STRUCT_LAYOUT: env("_alignment_of_types", V3_0);
    /// A structure with the decoration `CPacked` has an alignment of 1 and no padding.
    SPIRV_PACKED_LAYOUT: spirv("Decoration", V1_2);
}

/// Element 1 is copied to element 0, and element 3 gets `%a`.
fn create_access_snippet(label: &str, operands: &str) -> Snippet {
    let text = format!(
        "OpStore %item_memory (load (at %item_memory #1) {operands}) {operands}\nOpStore (at %item_memory #3) %a {operands}"
    );
    Snippet::per_item(label, text, |item| {
        (item.memory[0], item.memory[3]) = (item.memory[1], item.inputs[0]);
        Vec::new()
    })
    .with_rule(SPIRV_MEMORY_OPERANDS)
}

/// `text` copies `len` elements from `from` to `to`.
pub fn create_copy_snippet(label: &str, text: &str, [to, from, len]: [usize; 3]) -> Snippet {
    Snippet::per_item(label, text, move |item| {
        item.memory.copy_within(from..from + len, to);
        Vec::new()
    })
}

fn create_access_snippets() -> Vec<Snippet> {
    vec![
        create_access_snippet("volatile", "Volatile"),
        create_access_snippet("aligned", "Aligned 4"),
        create_access_snippet("nontemporal", "Nontemporal"),
        create_access_snippet("all_operands", "Volatile|Aligned|Nontemporal 4"),
        create_copy_snippet("whole_array", "OpStore (cast global*uint[7] (at %item_memory #9)) (load (cast global*uint[7] %item_memory))", [9, 0, 7]),
        create_copy_snippet("copy_scalar", "OpCopyMemory (at %item_memory #5) (at %item_memory #2) Aligned 4", [5, 2, 1]),
        create_copy_snippet(
            "copy_through_each_class",
            "%private = OpVariable private*uint[5] Function
            %local = OpAccessChain local*uint[5] (OpVariable local*uint[5][40] Workgroup) %lid
            OpCopyMemory %private (cast global*uint[5] (at %item_memory #1))\nOpCopyMemory %local %private Volatile
            OpCopyMemory (cast global*uint[5] (at %item_memory #20)) %local",
            [20, 1, 5],
        ),
        create_copy_snippet("copy_sized", "OpCopyMemorySized (at %item_memory #101) (at %item_memory #3) size_t:37", [101, 3, 37]).with_type(U8),
        create_copy_snippet(
            "copy_sized_between_types",
            "OpCopyMemorySized (cast global*ushort (at %item_memory #8)) (cast global*uint2 %item_memory) #12 Aligned 8",
            [8, 0, 3],
        ),
        // The size is unsigned, and may be zero.
        Snippet::per_item("copy_variable_size", "OpCopyMemorySized (at %item_memory #128) %item_memory (OpUMod uchar %a uchar:129)", |item| {
            item.memory.copy_within(..item.inputs[0] as usize % 129, 128);
            Vec::new()
        })
        .with_type(U8),
        Snippet::new(
            "copy_from_constant",
            "%from = OpVariable constant*uint[3] UniformConstant uint[3]:4,5,6
            %to = OpVariable private*uint[3] Function uint[3]:null\nOpCopyMemorySized %to %from size_t:8
            => load (OpAccessChain private*uint %to (OpUMod uint %a #3))",
            |[a, ..]| vec![[4, 5, 0][a as usize % 3]],
        ),
        // Two parameters may be the same pointer, unless they are restricted.
        Snippet::per_item(
            "aliased_parameters",
            "%f = OpFunction uint DontInline global*uint %p !Aliased global*uint %q global*uint %r !Restrict
            OpStore %p #1\nOpStore %q (load %r)\nOpReturnValue (load %p)\nOpFunctionEnd
            => OpFunctionCall uint %f %item_memory %item_memory %in",
            |item| {
                item.memory[0] = item.inputs[0];
                vec![item.inputs[0]]
            },
        ),
        // SPIR-V has no rule against accessing memory as another type.
        Snippet::new(
            "no_strict_aliasing",
            "%v = OpVariable private*uint Function\nOpStore %v %a
            OpStore (cast private*float %v) float:1\n=> load %v",
            |_| vec![0x3f80_0000],
        ),
    ]
}

fn create_variable_snippets() -> Vec<Snippet> {
    let format_table = |class: &str, space: &str| {
        format!(
            "%row = OpConstantComposite {{uchar,uint3}} uchar:7 uint3:1,2,3
            %table = OpVariable {space}*{{uchar,uint3}}[2] {class} (OpConstantComposite {{uchar,uint3}}[2] {{uchar,uint3}}:null %row)
            => load (OpAccessChain {space}*uint3 %table (OpBitwiseAnd uint %a #1) #1)"
        )
    };
    let reference = |[a, ..]: SnippetInputs| [1, 2, 3].map(|value| value * (a % 2)).into();
    vec![
        Snippet::new("private_initialiser", format_table("Function", "private"), reference),
        Snippet::new("constant_initialiser", format_table("UniformConstant", "constant"), reference),
        Snippet::new("global_initialiser", format_table("CrossWorkgroup", "global"), reference).with_requirements([requirements::global_variables()]),
        Snippet::new(
            "pointer_initialiser",
            "%target = OpVariable constant*uint UniformConstant #42 !Constant
            => load (load (OpVariable constant*constant*uint UniformConstant %target))",
            |_| vec![42],
        ),
        Snippet::new(
            "global_written",
            "%slot = OpAccessChain global*uint (OpVariable global*uint[160] CrossWorkgroup uint[160]:null) %gid
            => load %slot Volatile\nOpStore %slot %a Volatile\n=> load %slot Volatile",
            |[a, ..]| vec![0, a],
        )
        .with_requirements([requirements::global_variables()]),
        Snippet::new(
            "booleans",
            "%flags = OpVariable private*bool[3] Function bool[3]:true,false,true
            OpStore (OpAccessChain private*bool %flags (OpUMod uint %a #3)) (OpULessThan bool %b %c)
            => load (OpAccessChain private*bool %flags (OpUMod uint %d #3))",
            |[a, b, c, d]| vec![if a % 3 == d % 3 { b < c } else { d % 3 != 1 }.into()],
        ),
        Snippet::with_second_rule(
            "alignment",
            "%byte = OpVariable private*uchar Function !Alignment=64\n%wide = OpVariable private*uint8 Function
            %shared = OpVariable local*uchar Workgroup !Alignment=128
            => OpBitwiseAnd uint (OpConvertPtrToU uint %byte) #63\n=> OpBitwiseAnd uint (OpConvertPtrToU uint %wide) #31
            => OpBitwiseAnd uint (OpConvertPtrToU uint %shared) #127",
            |_| vec![0; 3],
            SPIRV_ALIGNMENT_DECORATION,
            |_, component_index| component_index != 1,
        ),
        Snippet::new(
            "lifetimes",
            "%x = OpVariable private*uint[4] Function\n%y = OpVariable private*uint[4] Function
            %index = OpBitwiseAnd uint %d #3\nOpLifetimeStart %x 0\nOpStore %x (OpCompositeConstruct uint[4] %a %b %c %d)
            OpLifetimeStart %y 0\nOpStore %y uint[4]:1,2,3,4\n=> load (OpAccessChain private*uint %x %index)\nOpLifetimeStop %x 0
            => load (OpAccessChain private*uint %y %index)\nOpLifetimeStop %y 0",
            |inputs| vec![inputs[inputs[3] as usize % 4], inputs[3] % 4 + 1],
        ),
    ]
}

/// Appends the declarations of `shape` to `text`, and returns its type.
fn declare_type(shape: &Shape, text: &mut String) -> String {
    match shape {
        Plain(ty) => ty.to_string(),
        Array(element, len) => format!("{}[{len}]", declare_type(element, text)),
        Struct(members) | Packed(members) | Union(members) => {
            let members: Vec<_> = members.iter().map(|member| declare_type(member, text)).collect();
            let name = format!("%s{}", text.lines().count());
            let decoration = if matches!(shape, Packed(_)) { "!CPacked" } else { "" };
            *text += &format!("{name} = OpTypeStruct {} {decoration}\n", members.join(" "));
            name
        }
    }
}

/// The second element of an array of the shape is loaded as one value. Each leaf must equal the
/// bytes at its offset, and its address must have that offset.
fn create_layout_snippet(label: &str, shape: Shape) -> Snippet {
    let (mut text, leaves, size) = (String::new(), shape.list_leaves(), shape.size());
    let ty = declare_type(&shape, &mut text);
    text += &format!("%p = at (cast global*{ty} %item_memory) #1\n%value = load %p\n");
    for leaf in &leaves {
        let path = leaf
            .path
            .split(|character: char| !character.is_ascii_digit())
            .filter(|digits| !digits.is_empty());
        let (literals, ids): (String, String) =
            path.map(|index| (format!(" {index}"), format!(" #{index}"))).unzip();
        let address =
            format!("(OpConvertPtrToU uint (OpInBoundsAccessChain global*{} %p{ids}))", leaf.ty);
        text += &format!("=> OpISub uint {address} (OpConvertPtrToU uint %item_memory)\n");
        text += &format!("=> OpCompositeExtract {} %value{literals}\n", leaf.ty);
    }
    let requirements: Vec<_> =
        leaves.iter().filter_map(|leaf| requirement::scalar(leaf.ty.scalar)).collect();
    let snippet = Snippet::per_item(label, text, move |item| {
        let mut results = Vec::new();
        for leaf in &leaves {
            let bytes = item.memory[size + leaf.offset..].iter().map(|&byte| byte as u8).collect();
            let elements = Elements { scalar: leaf.ty.scalar, bytes };
            results.push((size + leaf.offset) as u64);
            results.extend((0..leaf.ty.width).map(|index| elements.get(index)));
        }
        results
    });
    snippet.with_type(U8).with_requirements(requirements)
}

fn create_layout_snippets() -> [Snippet; 6] {
    let [byte, short, word, long] =
        [U8, U16, U32, U64].map(|ty| move |width| Plain(ty.times(width)));
    let mixed = || vec![byte(1), word(1), short(1), word(2), byte(1)];
    [
        create_layout_snippet("padding", Struct(mixed())),
        create_layout_snippet("packed", Packed(mixed())),
        create_layout_snippet(
            "three_components",
            Struct(vec![byte(3), byte(1), word(3), short(3), byte(1)]),
        ),
        create_layout_snippet("wide", Struct(vec![byte(1), long(1), word(8), byte(16)])),
        create_layout_snippet(
            "nested",
            Struct(vec![byte(1), Array(Box::new(Struct(vec![word(1), byte(1)])), 2), short(1)]),
        ),
        create_layout_snippet(
            "packed_inside",
            Struct(vec![byte(1), Packed(vec![byte(1), word(1)]), word(1)]),
        ),
    ]
}

pub fn define_cases() -> Vec<SpirvCase> {
    vec![
        SpirvCase::new("memory::access", SPIRV_LOAD_STORE, create_access_snippets())
            .with_rule(&["copy_scalar", "copy_through_each_class"], SPIRV_COPY_MEMORY)
            .with_rule(
                &[
                    "copy_sized",
                    "copy_sized_between_types",
                    "copy_variable_size",
                    "copy_from_constant",
                ],
                SPIRV_COPY_MEMORY_SIZED,
            )
            .with_rule(&["aliased_parameters"], SPIRV_ALIASING),
        SpirvCase::new("memory::variables", SPIRV_VARIABLE_INITIALIZER, create_variable_snippets())
            .with_rule(&["alignment"], SPIRV_VARIABLE_ALIGNMENT)
            .with_rule(&["booleans"], SPIRV_BOOLEAN_ARRAY)
            .with_rule(&["lifetimes"], SPIRV_LIFETIMES),
        SpirvCase::new("memory::layout", SPIRV_STRUCT_LAYOUT, create_layout_snippets())
            .with_rule(&["packed", "packed_inside"], SPIRV_PACKED_LAYOUT),
    ]
}
