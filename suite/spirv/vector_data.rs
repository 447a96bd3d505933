//! The instructions of OpenCL.std that move or print data.

use super::convert::{create_semantics, list_rounding_modes};
use super::{SPIRV_OPENCL_STD, TYPES};
use clvet_core::Scalar::*;
use clvet_elementwise::spirv::InstructionTest;
use clvet_elementwise::tables::TypeRole::*;
use clvet_elementwise::tables::VECTOR_WIDTHS;
use clvet_framework::prelude::*;
use clvet_framework::spirv::module_test::format_module;
use clvet_framework::spirv::{
    ModuleTest, Snippet, SpirvCase, SpirvTest, create_instruction_rule, requirements,
};
use clvet_oracle::float::{FloatFormat, Rounding};

rules! {
    /// `vloadn` and `vstoren` transfer exactly the n components at `p + offset * n`, in each
    /// storage class, where `p` is aligned only for one component.
    SPIRV_VECTOR_LOAD_STORE: opencl_std("vloadn", V1_2);
    /// The `vload_half` and `vstore_half` instructions transfer the n halves at `p + offset * n`,
    /// and their aligned forms use a stride of 4 for 3 components.
    SPIRV_HALF_LOAD_STORE: opencl_std("vload_half", V1_2);
    /// `prefetch` does not change the results of a kernel.
    SPIRV_PREFETCH: opencl_std("prefetch", V1_2);
    /// `printf` returns 0 if it succeeds.
    SPIRV_PRINTF_RESULT: opencl_std("printf", V1_2);
    /// `printf` prints 32-bit and 64-bit integers, 64-bit floats and vectors as their conversion
    /// specifications say.
    SPIRV_PRINTF_OPERANDS: env("_printf_operands", V1_2);
    /// `printf` prints a 32-bit float operand under `%f` and `%g`, also on a device that has 64-bit
    /// floats.
    SPIRV_PRINTF_FLOAT: env("_printf_operands", V3_0).decides_validity();
    /// `printf` prints the string in a `UniformConstant` array of 8-bit integers if the operand of
    /// `%s` points to that array.
    SPIRV_PRINTF_STRING: env("_printf_operands", V3_1).decides_validity();
    /// `printf` prints an integer of the address width under the length modifiers `z` and `t`.
    SPIRV_PRINTF_SIZES: env("_printf_operands", V3_1).decides_validity();
}

/// Halves are stored as `ushort`, which does not require `cl_khr_fp16`.
fn create_half_tests() -> Vec<InstructionTest> {
    const STORAGE: &str = "%_storage = OpVariable private*ushort$N Function";
    const ADDRESS_OPERANDS: &str = "size_t:0 (cast private*half %_storage)";
    let mut tests = Vec::new();
    for (name, widths) in
        [("_half", &[1][..]), ("_halfn", VECTOR_WIDTHS), ("a_halfn", VECTOR_WIDTHS)]
    {
        let count = if name == "_half" { "" } else { "$N" };
        let text = format!(
            "{STORAGE}\nOpStore %_storage $0\nstd.vload{name} $R {ADDRESS_OPERANDS} {count}"
        );
        let widened = create_semantics(F16, F32, false, None);
        tests.push(
            InstructionTest::new(
                format!("vload{name}"),
                &[U16],
                text,
                &[Same],
                VectorOf(F32),
                widened,
            )
            .with_rule(create_instruction_rule(&format!("std.vload{name}")))
            .with_widths(widths),
        );
        for (from, rounding) in [F32, F64]
            .into_iter()
            .flat_map(|from| list_rounding_modes().map(move |rounding| (from, rounding)))
        {
            let (r, mode) = rounding.map_or(("", ""), |rounding| ("_r", rounding.suffix()));
            let text = format!(
                "{STORAGE}\nstd.vstore{name}{r} void $0 {ADDRESS_OPERANDS} {}\nload %_storage",
                mode.to_uppercase()
            );
            let narrowed =
                create_semantics(from, F16, false, rounding.or(Some(Rounding::NearestEven)));
            let label = format!("vstore{name}_{mode}");
            let test = InstructionTest::new(
                label.trim_end_matches('_'),
                &[from],
                text,
                &[Same],
                VectorOf(U16),
                narrowed,
            )
            .with_rule(create_instruction_rule(&format!("std.vstore{name}{r}")))
            .with_sampled_widths(widths);
            tests.push(if rounding.is_none() {
                test.with_requirements([super::arithmetic::full_profile()])
            } else {
                test
            });
        }
    }
    tests
}

/// Copies a vector between two offsets, from an address that is aligned for a component only.
fn create_vector_copy_snippet(ty: Type) -> Snippet {
    let width = ty.width;
    let text = format!(
        "%offset = resize size_t (OpBitwiseAnd uint %lid #3)
        %value = std.vloadn {ty} %offset (at %item_memory #1) {width}
        => %value
        std.vstoren void %value %offset (at %item_memory #101)"
    );
    let snippet = Snippet::per_item(format!("{}_x{width}", ty.scalar.label()), text, move |item| {
        let start = 1 + item.local_id % 4 * width;
        item.memory.copy_within(start..start + width, start + 100);
        item.memory[start..][..width].to_vec()
    });
    snippet.with_type(ty.scalar)
}

/// Halves round-trip through `float` unchanged. The aligned forms have a stride of 4 for width 3.
fn create_half_copy_snippet(name: &'static str, width: usize) -> Snippet {
    let (ty, count) = (F32.times(width), F32.times(width).suffix());
    let (step, start) = if name == "a_halfn" { (ty.slots(), 16) } else { (width, 1) };
    let format_make_normal = |index| {
        format!(
            "%bits{index} = OpBitwiseAnd ushort (load (at %first #{index})) ushort:0xbfff
            OpStore (at %first #{index}) (OpBitwiseOr ushort %bits{index} ushort:0x2000)\n"
        )
    };
    let text = format!(
        "%offset = OpBitwiseAnd uint %lid #3
        %start = at %item_memory #{start}
        %first = at %start (OpIMul uint %offset #{step})
        {}
        %value = std.vload{name} {ty} (resize size_t %offset) (cast global*half %start) {count}
        => %value
        std.vstore{name} void %value (resize size_t %offset) (cast global*half (at %start #128))
        {}",
        (0..width).map(format_make_normal).collect::<String>(),
        // The padding may be written.
        if step > width { "OpStore (at %first #131) ushort:0" } else { "" },
    );
    let snippet = Snippet::per_item(
        format!("{}_x{width}", name.trim_start_matches('_')),
        text,
        move |item| {
            let start = start + item.local_id % 4 * step;
            item.memory[start..][..width]
                .iter_mut()
                .for_each(|bits| *bits = *bits & 0xbfff | 0x2000);
            item.memory.copy_within(start..start + width, start + 128);
            item.memory[start + 128..][width..step].fill(0);
            let widen = |&bits| FloatFormat::of(F32).encode(FloatFormat::of(F16).decode(bits));
            item.memory[start..][..width].iter().map(widen).collect()
        },
    );
    snippet.with_type(U16).with_rule(SPIRV_HALF_LOAD_STORE)
}

/// Five elements, whose last four are stored and loaded as a vector.
fn create_address_space_snippet(label: &str, pointer: &str) -> Snippet {
    let text = format!(
        "%p = at {pointer} #1
        std.vstoren void (OpCompositeConstruct uint4 %a %b %c %d) size_t:0 %p
        => load (at %p #2)
        => std.vloadn uint2 size_t:1 %p 2"
    );
    Snippet::new(label, text, |[_, _, c, d]| vec![c, c, d])
}

fn create_load_store_snippets() -> Vec<Snippet> {
    let widths = VECTOR_WIDTHS.iter().cycle();
    let types =
        TYPES.iter().flat_map(|&ty| [ty; 2]).zip(widths).map(|(ty, &width)| ty.times(width));
    let mut snippets: Vec<_> = types.map(create_vector_copy_snippet).collect();
    snippets.push(create_half_copy_snippet("_half", 1));
    snippets.extend(
        [3, 4].into_iter().flat_map(|width| {
            ["_halfn", "a_halfn"].map(|name| create_half_copy_snippet(name, width))
        }),
    );
    let private = "(cast private*uint (OpVariable private*uint[5] Function))";
    let local =
        "(at (cast local*uint (OpVariable local*uint[200] Workgroup)) (OpIMul uint %lid #5))";
    snippets.extend([
        create_address_space_snippet("private", private),
        create_address_space_snippet("local", local),
        create_address_space_snippet(
            "generic",
            &format!("(OpPtrCastToGeneric generic*uint {local})"),
        )
        .with_requirements([requirements::generic_pointers()]),
        Snippet::new(
            "constant",
            "%table = OpVariable constant*uint[7] UniformConstant uint[7]:10,11,12,13,14,15,16
            %first = at (cast constant*uint %table) #1
            => std.vloadn uint3 (resize size_t (OpBitwiseAnd uint %a #1)) %first 3",
            |[a, ..]| (0..3).map(|index| 11 + a % 2 * 3 + index).collect(),
        ),
        Snippet::per_item(
            "prefetch",
            "std.prefetch void %item_memory size_t:8\n=> load (at %item_memory #7)",
            |item| vec![item.memory[7]],
        ),
    ]);
    snippets
}

/// The mask is read from memory, so its upper bits are arbitrary.
fn create_shuffle_snippet(scalar: Scalar, source_count: usize, from: usize, to: usize) -> Snippet {
    let (source, mask) = (scalar.times(from), scalar.unsigned().times(to));
    let load =
        |ty: Type, index: usize| format!("(load (cast global*{ty} (at %item_memory #{index})))");
    let name = ["shuffle", "shuffle2"][source_count - 1];
    let operands = [load(source, 0), load(source, from)][..source_count].join(" ");
    let text = format!("=> std.{name} {} {operands} {}", scalar.times(to), load(mask, 32));
    let snippet = Snippet::per_item(
        format!("{name}_{}_x{from}_to_x{to}", scalar.label()),
        text,
        move |item| {
            item.memory[32..][..to]
                .iter()
                .map(|&selector| item.memory[selector as usize % (source_count * from)])
                .collect()
        },
    );
    snippet.with_type(scalar).with_rule(create_instruction_rule(&format!("std.{name}")))
}

fn create_shuffle_snippets() -> impl Iterator<Item = Snippet> {
    let widths = [2, 4, 8, 16].into_iter().flat_map(|from| [2, 4, 8, 16].map(|to| (from, to)));
    let shapes = widths.zip(TYPES.iter().cycle()).enumerate();
    shapes.map(|(index, ((from, to), &scalar))| {
        create_shuffle_snippet(scalar, 1 + (index + index / 4) % 2, from, to)
    })
}

/// A pointer to a constant array that holds `text`.
fn format_string_variable(text: &str) -> String {
    let bytes: Vec<_> = text.bytes().chain([0]).map(|byte| byte.to_string()).collect();
    let (ty, bytes) = (format!("uchar[{}]", bytes.len()), bytes.join(","));
    format!("(OpVariable constant*{ty} UniformConstant {ty}:{bytes} !Constant)")
}

/// Operands have the types of the environment's table, in which a `float` is not promoted. If
/// `expected` is empty, the return value is checked instead of the output.
fn create_printf_test(
    label: &str,
    format: &str,
    operands: &str,
    expected: &'static str,
) -> ModuleTest {
    let format =
        format!("(OpInBoundsAccessChain constant*uchar {} #0)", format_string_variable(format));
    let body = format!("OpStore %out (std.printf uint {format} {operands})");
    ModuleTest::new(label, format_module("", "", &body), move |t, program| {
        let (kernel, status) = (program.create_kernel("k")?, t.create_output_buffer::<i32>(1)?);
        let bytes =
            t.read_printf_output(|| t.launch(&kernel, Range::new([1]), &[&status]).map(drop))?;
        match expected {
            "" => t.expect_eq("the return value of OpenCL.std printf", &status.read()?, &[0]),
            _ => t.expect_value(
                "the output of OpenCL.std printf",
                &*String::from_utf8_lossy(&bytes),
                expected,
            ),
        }
    })
}

fn create_printf_tests() -> [ModuleTest; 7] {
    [
        create_printf_test("returns_zero", "%d\n", "#1", ""),
        create_printf_test("integers", "%d %#x %hhd\n", "#-5 #255 #0x180", "-5 0xff -128\n"),
        create_printf_test(
            "string",
            "%s %d\n",
            &(format_string_variable("text") + " #7"),
            "text 7\n",
        ),
        create_printf_test(
            "sizes",
            "%zu %td %d\n",
            "size_t:4000000000 size_t:-2 #7",
            "4000000000 -2 7\n",
        )
        .with_requirements([requirement::version(3, 1)]),
        create_printf_test("float", "%.2f %d %g\n", "float:1.25 #7 float:-0.5", "1.25 7 -0.5\n"),
        create_printf_test(
            "wide",
            "%lx %.1e\n",
            "ulong:0x123456789a double:1500",
            "123456789a 1.5e+03\n",
        )
        .with_requirements([requirement::int64(), requirement::fp64()]),
        create_printf_test(
            "vectors",
            "%v3hhu %v2hd %.1v4hlf\n",
            "uchar3:1,2,255 short2:-1,2 float4:0.5,1",
            "1,2,255 -1,2 0.5,1.0,0.5,1.0\n",
        ),
    ]
}

pub fn define_cases() -> Vec<SpirvCase> {
    vec![
        SpirvCase::new("opencl_std::halves", SPIRV_OPENCL_STD, create_half_tests()),
        SpirvCase::new(
            "opencl_std::load_store",
            SPIRV_VECTOR_LOAD_STORE,
            create_load_store_snippets(),
        )
        .with_rule(&["prefetch"], SPIRV_PREFETCH),
        SpirvCase::new("opencl_std::shuffle", SPIRV_OPENCL_STD, create_shuffle_snippets()),
        SpirvCase::new("opencl_std::printf", SPIRV_PRINTF_OPERANDS, create_printf_tests())
            .with_rule(&["returns_zero"], SPIRV_PRINTF_RESULT)
            .with_rule(&["float"], SPIRV_PRINTF_FLOAT)
            .with_rule(&["string"], SPIRV_PRINTF_STRING)
            .with_rule(&["sizes"], SPIRV_PRINTF_SIZES),
    ]
}
