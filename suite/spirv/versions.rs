//! The additions of each version, in modules of that version. Those of 1.3 are in `groups::non_uniform`,
//! and specialisation constants, which kernels have since 1.1, are in `specialisation`.

use super::control_flow::create_structured_loop;
use super::kernels::{create_hint_test, create_required_size_test};
use super::memory::{SPIRV_COPY_MEMORY, SPIRV_COPY_MEMORY_SIZED, create_copy_snippet};
use super::{SIGNED, UNSIGNED};
use clvet_elementwise::spirv::InstructionTest;
use clvet_elementwise::tables::IntegerSemantics;
use clvet_elementwise::tables::TypeRole::Same;
use clvet_framework::prelude::*;
use clvet_framework::spirv::module_test::{expect_output, format_module};
use clvet_framework::spirv::{
    ModuleTest, Snippet, SpirvCase, SpirvTest, format_label, requirements,
};
use clvet_oracle::integer;

rules! {
    /// A valid module of each SPIR-V version in `CL_DEVICE_IL_VERSION` builds and runs.
    SPIRV_VERSIONS: env("_supported_spir_v_versions", V1_2);
    /// A pointer with a `MaxByteOffset`, `MaxByteOffsetId` or `AlignmentId` that holds addresses
    /// the same memory as without it.
    SPIRV_POINTER_DECORATIONS: spirv("Decoration", V1_2);
    /// `clSetKernelArg` returns `CL_MAX_SIZE_RESTRICTION_EXCEEDED` if the buffer is larger than the
    /// `MaxByteOffset` of its parameter allows.
    SPIRV_MAX_BYTE_OFFSET_EXCEEDED: api("clSetKernelArg", V2_2).validation();
    /// `OpModuleProcessed` has no effect on execution.
    SPIRV_MODULE_PROCESSED: spirv("OpModuleProcessed", V1_2);
    /// `OpSizeOf` returns the size in bytes of the type that its operand points to.
    SPIRV_SIZE_OF: spirv("OpSizeOf", V1_2);
    /// A kernel with `SubgroupsPerWorkgroup` or `SubgroupsPerWorkgroupId` runs with that number of
    /// sub-groups, and `NumSubgroups` equals it.
    SPIRV_SUB_GROUP_COUNT_MODE: spirv("Execution_Mode", V2_2);
    /// `CL_KERNEL_COMPILE_NUM_SUB_GROUPS` is the operand of the kernel's `SubgroupsPerWorkgroup` or
    /// `SubgroupsPerWorkgroupId`.
    SPIRV_COMPILE_NUM_SUB_GROUPS: api("CL_KERNEL_COMPILE_NUM_SUB_GROUPS", V2_1).query();
    /// From SPIR-V 1.4, `OpSelect` with a scalar condition selects one of two whole vectors, arrays
    /// or structures.
    SPIRV_SELECT_COMPOSITE: spirv("OpSelect", V1_2);
    /// `OpCopyLogical` returns an object whose members equal those of its operand, also where the
    /// two types have different layouts.
    SPIRV_COPY_LOGICAL: spirv("OpCopyLogical", V1_2);
    /// `OpPtrEqual` is true exactly if two pointers have the same address, and `OpPtrNotEqual`
    /// exactly if they do not.
    SPIRV_POINTER_COMPARISON: spirv("OpPtrEqual", V1_2);
    /// `OpPtrDiff` returns the signed number of elements from its second operand to its first,
    /// truncated to its result type.
    SPIRV_POINTER_DIFFERENCE: spirv("OpPtrDiff", V1_2);
    /// From SPIR-V 1.4, a `Function` variable may be `NonWritable`, and has the value of its
    /// initializer.
    SPIRV_NON_WRITABLE: spirv("Decoration", V1_2);
    /// `UserSemantic` on an `Input` variable or on a member of a structure has no effect on
    /// execution.
    SPIRV_STRING_DECORATIONS: spirv("OpDecorateString", V1_2);
    /// From SPIR-V 1.4, `OpEntryPoint` lists every module-scope variable that the kernel uses, and
    /// the kernel can access each of them.
    SPIRV_ENTRY_POINT_INTERFACE: spirv("OpEntryPoint", V1_2);
    /// An instruction with `NoSignedWrap` or `NoUnsignedWrap` has its ordinary result wherever the
    /// overflow that the decoration excludes does not occur.
    SPIRV_NO_WRAP: spirv("Decoration", V1_2);
}

/// A pointer with a `decoration` whose assertion is true.
fn create_decoration_snippet(label: &str, decoration: &str) -> Snippet {
    Snippet::per_item(
        label,
        format!("{decoration}\n%p = at %item_memory #16\n=> load (at %p #3)"),
        |item| vec![item.memory[19]],
    )
    .with_rule(SPIRV_POINTER_DECORATIONS)
}

fn create_size_of_snippet() -> Snippet {
    Snippet::new(
        "types",
        "=> OpSizeOf uint %item_memory\n=> OpSizeOf uint (cast global*uint3 %item_memory)
            => OpSizeOf uint (cast global*{uchar,uint,ushort}[3] %item_memory)",
        |_| vec![4, 16, 36],
    )
}

fn create_1_1_snippets() -> Vec<Snippet> {
    vec![
        create_decoration_snippet("max_byte_offset", "OpDecorate %p MaxByteOffset 64"),
        create_decoration_snippet("module_processed", "OpModuleProcessed \"clvet\""),
        create_structured_loop("dependency_infinite", "DependencyInfinite", "None"),
        create_structured_loop("dependency_length", "DependencyLength 2", "None"),
    ]
}

/// A buffer that is larger than its parameter's maximum byte offset is rejected.
fn create_size_restriction_test(label: &str, decoration: &str) -> ModuleTest {
    let text = format_module(decoration, "global*uint %from", "OpStore %out (load %from)");
    let test = ModuleTest::new(label, text, |t, program| {
        let kernel = program.create_kernel("k")?;
        expect_output(t, &kernel, &[1], &[&t.create_input_buffer(&[7u32; 8])?], &[7])?;
        let large_buffer = t.create_input_buffer(&[0u32; 1024])?;
        t.check_rule(SPIRV_MAX_BYTE_OFFSET_EXCEEDED, || {
            let set_arg_error = large_buffer.set(&kernel, 1).err();
            let code = set_arg_error.and_then(|error| error.code()).unwrap_or(CL_SUCCESS);
            t.expect_code(
                "clSetKernelArg with a buffer that exceeds MaxByteOffset",
                code,
                &[CL_MAX_SIZE_RESTRICTION_EXCEEDED],
            )
        })
    });
    test.with_rule(SPIRV_POINTER_DECORATIONS).with_requirements([requirement::version(2, 2)])
}

/// `mode` requests one sub-group, which the kernel reports.
fn create_sub_group_count_test(label: &str, mode: &str) -> ModuleTest {
    let text = format_module(
        &format!("OpCapability SubgroupDispatch\n{mode}"),
        "",
        "OpStore %out @NumSubgroups",
    );
    let test = ModuleTest::new(label, text, |t, program| {
        let kernel = program.create_kernel("k")?;
        t.check_rule(SPIRV_COMPILE_NUM_SUB_GROUPS, || {
            let (device, mut count) = (t.device().raw(), usize::MAX);
            let (param_name, size, value) =
                (CL_KERNEL_COMPILE_NUM_SUB_GROUPS, size_of::<usize>(), (&raw mut count).cast());
            let (no_input, no_size) = (std::ptr::null(), std::ptr::null_mut());
            // SAFETY: the objects are live, and `value` has `size` bytes.
            unsafe {
                clvet_cl::call!(clGetKernelSubGroupInfo(
                    kernel.raw(),
                    device,
                    param_name,
                    0,
                    no_input,
                    size,
                    value,
                    no_size
                ))
            }?;
            t.expect_value("CL_KERNEL_COMPILE_NUM_SUB_GROUPS", count, 1)
        })?;
        expect_output(t, &kernel, &[1], &[], &[1])
    });
    test.with_rule(SPIRV_SUB_GROUP_COUNT_MODE)
        .with_requirements([requirement::version(2, 2), requirements::sub_group_scope()])
}

fn create_1_4_snippets() -> Vec<Snippet> {
    let less = "(OpULessThan bool %a %b)";
    vec![
        Snippet::new(
            "select_aggregate",
            format!(
                "%s = OpCompositeConstruct {{uchar,uint[2]}} uchar:1 (OpCompositeConstruct uint[2] %c %d)
                => OpCompositeExtract uint (OpSelect {{uchar,uint[2]}} {less} %s {{uchar,uint[2]}}:null) 1 1"
            ),
            |[a, b, _, d]| vec![if a < b { d } else { 0 }],
        ),
        Snippet::new("select_vector_by_scalar", format!("=> OpSelect uint3 {less} uint3:1,2,3 uint3:null"), |[a, b, ..]| {
            [1, 2, 3].map(|value| value * u64::from(a < b)).into()
        }),
        Snippet::new(
            "copy_between_twins",
            "%duplicate = OpTypeStruct uchar uint
            => OpCompositeExtract uint (OpCopyLogical %duplicate (OpCompositeConstruct {uchar,uint} uchar:3 %a)) 1",
            |[a, ..]| vec![a],
        ),
        Snippet::new(
            "copy_logical",
            "%inner = OpTypeStruct uchar uint !CPacked\n%packed = OpTypeStruct uchar %inner[2] !CPacked
            %pair = OpCompositeConstruct {uchar,uint}[2] {uchar,uint}:null (OpCompositeConstruct {uchar,uint} uchar:3 %a)
            %copy = OpCopyLogical %packed (OpCompositeConstruct {uchar,{uchar,uint}[2]} uchar:9 %pair)
            => OpCompositeExtract uchar %copy 0\n=> OpCompositeExtract uint %copy 1 1 1",
            |[a, ..]| vec![9, a],
        ),
        Snippet::new(
            "pointer_comparison",
            "%p = at %item_memory (OpBitwiseAnd uint %a #1)\n%q = at %item_memory (OpBitwiseAnd uint %b #1)
            => OpPtrEqual bool %p %q\n=> OpPtrNotEqual bool %p %q\n=> OpPtrEqual bool %p global*uint:null",
            |[a, b, ..]| vec![!(a ^ b) & 1, (a ^ b) & 1, 0],
        ),
        Snippet::new(
            "pointer_difference",
            "%first = cast global*uint[3] %item_memory
            %p = at %first (OpBitwiseAnd uint %a #63)\n%q = at %first (OpBitwiseAnd uint %b #63)
            => OpPtrDiff size_t %p %q\n=> OpPtrDiff uchar %q %p",
            |[a, b, ..]| vec![(a % 64).wrapping_sub(b % 64), (b % 64).wrapping_sub(a % 64)],
        ),
        create_copy_snippet("copy_with_two_masks", "OpCopyMemory (at %item_memory #8) (at %item_memory #1) Aligned 32 Volatile|Aligned 4", [8, 1, 1]),
        create_copy_snippet("copy_sized_with_two_masks", "OpCopyMemorySized (at %item_memory #33) %item_memory #64 Aligned 4 Aligned 64", [33, 0, 16]),
        create_structured_loop("iteration_bounds", "MinIterations|MaxIterations|IterationMultiple 2 8 2", "None"),
        create_structured_loop("peel_and_partial_count", "PeelCount|PartialCount 1 3", "None"),
        Snippet::new(
            "non_writable_table",
            "%table = OpVariable private*uint[3] Function uint[3]:4,5,6 !NonWritable
            => load (OpAccessChain private*uint %table (OpUMod uint %a #3))",
            |[a, ..]| vec![4 + a % 3],
        ),
        Snippet::new(
            "string_decorations",
            "%pair = OpTypeStruct uint uint\n%v = OpVariable private*%pair Function
            %dimension_count = OpVariable (OpTypePointer Input uint) Input !BuiltIn=WorkDim
            OpDecorateString %dimension_count UserSemantic \"one\"\nOpMemberDecorateString %pair 1 UserSemantic \"two\"
            OpStore (OpAccessChain private*uint %v #1) %a\n=> OpCompositeExtract uint (load %v) 1\n=> load %dimension_count",
            |[a, ..]| vec![a, 1],
        ),
        Snippet::new(
            "all_variables_in_the_interface",
            "%slot = OpAccessChain local*uint (OpVariable local*uint[40] Workgroup) %lid
            OpStore %slot (OpIAdd uint %a (load (OpVariable constant*uint UniformConstant #5)))\n=> load %slot Volatile",
            |[a, ..]| vec![a + 5],
        ),
    ]
}

/// Each decoration excludes one kind of overflow, and must not affect the other.
fn create_no_wrap_tests(extension: &str) -> Vec<InstructionTest> {
    let instructions: [(_, _, integer::Function); 6] = [
        ("OpIAdd", 2, |_, [x, y, ..]| Some(x + y)),
        ("OpISub", 2, |_, [x, y, ..]| Some(x - y)),
        ("OpIMul", 2, |_, [x, y, ..]| x.checked_mul(y)),
        ("OpShiftLeftLogical", 2, |ty, [x, y, ..]| {
            (0..ty.bits().into()).contains(&y).then(|| x << y)
        }),
        ("OpSNegate", 1, |_, [x, ..]| Some(-x)),
        ("std.s_abs", 1, |_, [x, ..]| Some(x.abs())),
    ];
    let mut tests = Vec::new();
    for (decoration, types, instructions) in [
        ("NoSignedWrap", SIGNED, &instructions[..]),
        ("NoUnsignedWrap", UNSIGNED, &instructions[..4]),
    ] {
        for &(name, count, exact) in instructions {
            let semantics = IntegerSemantics::partial(move |ty, operands| {
                exact(ty, operands).filter(|&result| integer::saturate(ty, result) == result)
            });
            let text = format!("{name} $R {} !{decoration}", ["$0", "$1"][..count].join(" "));
            let test = InstructionTest::new(
                format_label(name),
                &[types[1], types[2]],
                text,
                &[Same; 2][..count],
                Same,
                semantics,
            );
            tests.push(test.with_preamble(extension));
        }
    }
    tests
}

pub fn define_cases() -> Vec<SpirvCase> {
    let kernels_1_1 = [
        create_size_restriction_test("max_byte_offset", "OpDecorate %from MaxByteOffset 64"),
        create_sub_group_count_test(
            "subgroups_per_workgroup",
            "OpExecutionMode %k SubgroupsPerWorkgroup 1",
        ),
    ];
    let kernels_1_2 = [
        create_size_restriction_test(
            "max_byte_offset_id",
            "OpDecorateId %from MaxByteOffsetId #64",
        ),
        create_sub_group_count_test(
            "subgroups_per_workgroup_id",
            "OpExecutionModeId %k SubgroupsPerWorkgroupId #1",
        ),
        create_required_size_test("local_size_id", "OpExecutionModeId %k LocalSizeId #4 #2 #1"),
        create_hint_test("local_size_hint_id", "OpExecutionModeId %k LocalSizeHintId #8 #1 #1"),
    ];
    let snippets_1_2 = [
        create_decoration_snippet("alignment_id", "OpDecorateId %p AlignmentId #64"),
        create_decoration_snippet("max_byte_offset_id", "OpDecorateId %p MaxByteOffsetId #64"),
    ];
    let extension = "cl_khr_spirv_no_integer_wrap_decoration";
    vec![
        SpirvCase::new("v1_1::instructions", SPIRV_VERSIONS, create_1_1_snippets())
            .with_rule(&["module_processed"], SPIRV_MODULE_PROCESSED)
            .with_minor_version(1),
        SpirvCase::new("v1_1::size_of", SPIRV_SIZE_OF, [create_size_of_snippet()])
            .with_minor_version(1),
        SpirvCase::new("v1_1::kernels", SPIRV_VERSIONS, kernels_1_1).with_minor_version(1),
        SpirvCase::new("v1_2::instructions", SPIRV_VERSIONS, snippets_1_2).with_minor_version(2),
        SpirvCase::new("v1_2::kernels", SPIRV_VERSIONS, kernels_1_2).with_minor_version(2),
        SpirvCase::new(
            "v1_3::instructions",
            SPIRV_VERSIONS,
            [create_structured_loop("loop", "None", "None")],
        )
        .with_rule(&["loop"], SPIRV_VERSIONS)
        .with_minor_version(3),
        SpirvCase::new("v1_4::instructions", SPIRV_VERSIONS, create_1_4_snippets())
            .with_rule(&["select_aggregate", "select_vector_by_scalar"], SPIRV_SELECT_COMPOSITE)
            .with_rule(&["copy_between_twins", "copy_logical"], SPIRV_COPY_LOGICAL)
            .with_rule(&["pointer_comparison"], SPIRV_POINTER_COMPARISON)
            .with_rule(&["pointer_difference"], SPIRV_POINTER_DIFFERENCE)
            .with_rule(&["copy_with_two_masks"], SPIRV_COPY_MEMORY)
            .with_rule(&["copy_sized_with_two_masks"], SPIRV_COPY_MEMORY_SIZED)
            .with_rule(&["non_writable_table"], SPIRV_NON_WRITABLE)
            .with_rule(&["string_decorations"], SPIRV_STRING_DECORATIONS)
            .with_rule(&["all_variables_in_the_interface"], SPIRV_ENTRY_POINT_INTERFACE)
            .with_minor_version(4),
        SpirvCase::new("v1_4::no_wrap", SPIRV_NO_WRAP, create_no_wrap_tests(""))
            .with_minor_version(4),
        SpirvCase::new(
            "arithmetic::no_wrap",
            SPIRV_NO_WRAP,
            create_no_wrap_tests("OpExtension \"SPV_KHR_no_integer_wrap_decoration\""),
        )
        .with_requirements([requirement::extension(extension)]),
    ]
}
