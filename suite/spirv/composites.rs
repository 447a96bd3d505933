//! Vectors, arrays and structures as values, and constants of every kind.

use super::TYPES;
use clvet_core::Scalar::*;
use clvet_elementwise::tables::VECTOR_WIDTHS;
use clvet_framework::prelude::*;
use clvet_framework::spirv::{Snippet, SpirvCase};

rules! {
    /// `OpCompositeExtract` and `OpVectorExtractDynamic` return the indexed component of a vector,
    /// and `OpCompositeInsert` and `OpVectorInsertDynamic` a copy in which only that component
    /// differs.
    SPIRV_VECTOR_COMPONENTS: spirv("Composite", V1_2);
    /// `OpVectorShuffle` returns the listed components of the concatenation of two vectors, whose
    /// lengths may differ from each other and from that of the result.
    SPIRV_VECTOR_SHUFFLE: spirv("OpVectorShuffle", V1_2);
    /// `OpCompositeConstruct` returns a vector, an array or a structure of its operands in order,
    /// and the operands for a vector may be vectors.
    SPIRV_COMPOSITE_CONSTRUCT: spirv("OpCompositeConstruct", V1_2);
    /// The indexes of `OpCompositeExtract` and `OpCompositeInsert` descend through structures and
    /// arrays, down to a component of a vector.
    SPIRV_COMPOSITE_EXTRACT: spirv("OpCompositeExtract", V1_2);
    /// `OpCompositeInsert` returns a copy of a composite in which only the indexed part differs,
    /// and leaves its operand unchanged.
    SPIRV_COMPOSITE_INSERT: spirv("OpCompositeInsert", V1_2);
    /// `OpCopyObject` returns the value of its operand, of any type.
    SPIRV_COPY_OBJECT: spirv("OpCopyObject", V1_2);
    /// A constant has the bits of its literal or the values of its constituents, and a null
    /// constant is zero or false in every part.
    SPIRV_CONSTANTS: spirv("Constant-Creation", V1_2);
}

/// A vector from the elements of `%item_memory` that start at `start`, a multiple of 16.
fn format_vector_load(ty: Type, start: usize) -> String {
    format!("(load (cast global*{ty} (at %item_memory #{start})))")
}

/// A component is read and another replaced, by a literal index and by a variable one.
fn create_component_snippet(ty: Type) -> Snippet {
    let (width, last) = (ty.width, ty.width - 1);
    let text = format!(
        "%v = OpCopyObject {ty} {}\n%index = OpUMod uint %lid #{width}
        => OpCompositeExtract $T %v {last}\n=> OpCompositeInsert {ty} %a %v 1
        => OpVectorExtractDynamic $T %v %index\n=> OpVectorInsertDynamic {ty} %v %b (resize uchar %index)",
        format_vector_load(ty, 0)
    );
    let snippet = Snippet::per_item(format!("{}_x{width}", ty.scalar.label()), text, move |item| {
        let (v, index) = (&item.memory[..width], item.local_id % width);
        let replace = |index: usize, value| [&v[..index], &[value], &v[index + 1..]].concat();
        [vec![v[last]], replace(1, item.inputs[0]), vec![v[index]], replace(index, item.inputs[1])]
            .concat()
    });
    snippet.with_type(ty.scalar)
}

/// The two vectors and the result may all differ in length.
fn create_shuffle_snippet(
    scalar: Scalar,
    [first, second]: [usize; 2],
    selectors: &'static [usize],
) -> Snippet {
    let list: Vec<_> = selectors.iter().map(usize::to_string).collect();
    let (left, right) =
        (format_vector_load(scalar.times(first), 0), format_vector_load(scalar.times(second), 16));
    let text = format!(
        "=> OpVectorShuffle {} {left} {right} {}",
        scalar.times(selectors.len()),
        list.join(" ")
    );
    let label = format!("{}_x{first}_x{second}_to_x{}", scalar.label(), selectors.len());
    let snippet = Snippet::per_item(label, text, move |item| {
        selectors
            .iter()
            .map(|&index| item.memory[if index < first { index } else { index - first + 16 }])
            .collect()
    });
    snippet.with_type(scalar)
}

fn create_shuffle_snippets() -> Vec<Snippet> {
    vec![
        create_shuffle_snippet(U32, [4, 4], &[7, 0, 4, 3]),
        create_shuffle_snippet(U8, [16, 16], &[31, 0, 16]),
        create_shuffle_snippet(F32, [3, 3], &[5, 2, 3, 3, 0, 1, 4, 5]),
        create_shuffle_snippet(U64, [2, 2], &[3, 2, 1, 0, 0, 1, 2, 3, 1, 1, 3, 3, 2, 0, 2, 0]),
        create_shuffle_snippet(U16, [2, 8], &[9, 1, 2, 0]),
        create_shuffle_snippet(F64, [4, 3], &[6, 3]),
        Snippet::new(
            "undefined_parts",
            "%v = OpVectorShuffle uint4 (OpCompositeConstruct uint2 %a %b) uint2:undef 1 0xffffffff 2 0
            => OpCompositeExtract uint %v 0\n=> OpCompositeExtract uint %v 3",
            |[a, b, ..]| vec![b, a],
        ),
        Snippet::new(
            "booleans",
            "%less = OpULessThan bool2 (OpCompositeConstruct uint2 %a %b) (OpCompositeConstruct uint2 %c %d)
            => OpVectorShuffle bool3 %less bool2:true,false 1 2 0",
            |[a, b, c, d]| vec![(b < d).into(), 1, (a < c).into()],
        ),
    ]
}

/// Vectors whose components are not all reached directly.
fn create_nested_vector_snippets() -> [Snippet; 2] {
    [
        Snippet::new(
            "vector_of_vectors",
            "%pair = OpCompositeConstruct uint2 %a %b\n%triple = OpCompositeConstruct uint3 %c %pair
            => OpCompositeConstruct uint8 %pair %d %triple uint2:5,6",
            |[a, b, c, d]| vec![a, b, d, c, a, b, 5, 6],
        ),
        Snippet::new(
            "component_of_a_member",
            "%s = OpCompositeConstruct {uint,uint2} %a (OpCompositeConstruct uint2 %b %c)
            => OpCompositeExtract uint %s 1 1
            => OpCompositeExtract uint2 (OpCompositeInsert {uint,uint2} %d %s 1 0) 1",
            |[_, _, c, d]| vec![c, d, c],
        ),
    ]
}

const NESTED: &str = "{uchar,{uint2,uint[2]}[2],uint}";

fn create_aggregate_snippets() -> Vec<Snippet> {
    vec![
        Snippet::new(
            "constants_and_variables",
            "=> OpCompositeConstruct uint4 #1 %a #3 %b
            => OpCompositeExtract uint (OpCompositeConstruct uint[3] #1 #2 #3) 2
            => OpCompositeExtract uint2 (OpCompositeConstruct {uint,uint2} %c uint2:8,9) 1",
            |[a, b, ..]| vec![1, a, 3, b, 3, 8, 9],
        ),
        // An insertion makes a copy, and leaves its operand alone.
        Snippet::new(
            "nested_insertion",
            format!(
                "%x = OpCompositeInsert {NESTED} %a {NESTED}:null 1 1 1 0
                %y = OpCompositeInsert {NESTED} %b %x 1 0 1 1\n%z = OpCompositeInsert {NESTED} %c %y 1 1 1 0
                => OpCompositeExtract uint %z 1 1 1 0\n=> OpCompositeExtract uint %y 1 1 1 0
                => OpCompositeExtract uint %z 1 0 1 1\n=> OpCompositeExtract uint %x 1 0 1 1"
            ),
            |[a, b, c, _]| vec![c, a, b, 0],
        ),
        Snippet::new(
            "built_on_undef",
            "%s = OpCompositeInsert {uint,uint[2]} (OpCompositeInsert uint[2] %a uint[2]:undef 1) (OpUndef {uint,uint[2]}) 1
            => OpCompositeExtract uint (OpCopyObject {uint,uint[2]} %s) 1 1",
            |[a, ..]| vec![a],
        ),
        Snippet::new(
            "booleans_and_pointers",
            "%s = OpCompositeConstruct {bool,global*uint} (OpULessThan bool %a %b) (at %in #2)
            => OpCompositeExtract bool %s 0\n=> load (OpCompositeExtract global*uint %s 1)",
            |[a, b, c, _]| vec![(a < b).into(), c],
        ),
        Snippet::new(
            "copied_objects",
            "=> OpCopyObject uint %a\n=> OpCopyObject uint3 uint3:1,2,3
            => load (OpCopyObject global*uint (at %in #1))\n=> OpCopyObject bool (OpULessThan bool %c %d)",
            |[a, b, c, d]| vec![a, 1, 2, 3, b, (c < d).into()],
        ),
    ]
}

/// Constants with the highest bit set, and the null of the type.
fn create_constant_snippet(ty: Scalar) -> Snippet {
    let bits = 0xc123_4567_89ab_cdef_u64 >> (64 - ty.bits());
    let text =
        format!("=> $T:{bits:#x}\n=> $T3:{bits:#x},null,{:#x}\n=> $T:null\n=> $T4:null", bits >> 1);
    Snippet::new(ty.label(), text, move |_| [&[bits, bits, 0, bits >> 1][..], &[0; 5]].concat())
        .with_type(ty)
}

fn create_constant_snippets() -> Vec<Snippet> {
    let mut snippets: Vec<_> = TYPES.iter().copied().map(create_constant_snippet).collect();
    snippets.extend([
        Snippet::new(
            "booleans",
            "=> bool:true\n=> bool:false\n=> bool:null\n=> bool3:true,null",
            |_| vec![1, 0, 0, 1, 0, 1],
        ),
        Snippet::new(
            "aggregates",
            "%s = OpConstantComposite {uchar,uint[2],uint2} uchar:1 uint[2]:2,3 uint2:null
            %pair = OpConstantComposite {uchar,uint[2],uint2}[2] {uchar,uint[2],uint2}:null %s
            => OpCompositeExtract uint %pair 1 1 1\n=> OpCompositeExtract uint %pair 0 1 1
            => OpCompositeExtract uchar %pair 1 0",
            |_| vec![3, 0, 1],
        ),
        Snippet::new(
            "partly_undefined",
            "=> OpCompositeExtract uint uint3:undef,4,undef 1",
            |_| vec![4],
        ),
        Snippet::new("signed_zero", "=> OpBitcast uint float:0x80000000", |_| vec![1 << 31]),
    ]);
    snippets
}

pub fn define_cases() -> Vec<SpirvCase> {
    let types = TYPES.iter().flat_map(|&ty| [ty; 2]).zip(VECTOR_WIDTHS.iter().cycle());
    let vectors = types.map(|(ty, &width)| create_component_snippet(ty.times(width)));
    vec![
        SpirvCase::new("composites::components", SPIRV_VECTOR_COMPONENTS, vectors),
        SpirvCase::new("composites::shuffle", SPIRV_VECTOR_SHUFFLE, create_shuffle_snippets()),
        SpirvCase::new(
            "composites::vectors_inside",
            SPIRV_COMPOSITE_CONSTRUCT,
            create_nested_vector_snippets(),
        )
        .with_rule(&["component_of_a_member"], SPIRV_COMPOSITE_EXTRACT),
        SpirvCase::new(
            "composites::aggregates",
            SPIRV_COMPOSITE_CONSTRUCT,
            create_aggregate_snippets(),
        )
        .with_rule(&["nested_insertion", "built_on_undef"], SPIRV_COMPOSITE_INSERT)
        .with_rule(&["copied_objects"], SPIRV_COPY_OBJECT),
        SpirvCase::new("composites::constants", SPIRV_CONSTANTS, create_constant_snippets()),
    ]
}
