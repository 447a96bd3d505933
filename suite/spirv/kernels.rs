//! Entry points in the API: names, arguments and execution modes.

use super::functions::SPIRV_DEBUG_NAMES;
use clvet_framework::prelude::*;
use clvet_framework::spirv::module_test::{expect_output, format_module, format_stores};
use clvet_framework::spirv::{ModuleTest, SpirvCase, SpirvTest};

rules! {
    /// A kernel parameter that is an integer, a `float`, a vector, or a pointer to global, local or
    /// constant memory has the value that `clSetKernelArg` set.
    SPIRV_KERNEL_ARGUMENTS: env("_kernel_arguments", V1_2);
    /// A kernel parameter may be a 64-bit integer or a 64-bit float, and has the value that
    /// `clSetKernelArg` set.
    SPIRV_KERNEL_WIDE_ARGUMENTS: env("_kernel_arguments", V3_0).decides_validity();
    /// A kernel parameter may have an `OpTypeStruct` as its type, and has the members that
    /// `clSetKernelArg` set.
    SPIRV_KERNEL_STRUCT_ARGUMENT: env("_kernel_arguments", V1_2);
    /// A kernel parameter that is a `ByVal` pointer to a `Function` structure points to the
    /// work-item's own copy of the bytes that `clSetKernelArg` set.
    SPIRV_KERNEL_BY_VAL_ARGUMENT: env("_kernel_arguments", V3_1).decides_validity();
    /// `CL_KERNEL_NUM_ARGS` is the number of parameters of the entry point's function.
    SPIRV_KERNEL_ARGUMENT_COUNT: api("CL_KERNEL_NUM_ARGS", V1_2).query();
    /// `clCreateKernel` with the name of an `OpEntryPoint` creates the kernel that runs its
    /// function.
    SPIRV_ENTRY_POINT: env("_kernels", V1_2);
    /// `CL_PROGRAM_KERNEL_NAMES` and `CL_KERNEL_FUNCTION_NAME` report the names of the
    /// `OpEntryPoint` instructions, and no exported or debug name.
    SPIRV_KERNEL_NAMES: api("CL_PROGRAM_KERNEL_NAMES", V1_2).query();
    /// A kernel with `LocalSize` or `LocalSizeId` runs with that local size, and `WorkgroupSize`
    /// equals it.
    SPIRV_LOCAL_SIZE_MODE: spirv("Execution_Mode", V1_2);
    /// A kernel with `LocalSizeHint`, `LocalSizeHintId` or `VecTypeHint` runs with a local size
    /// that differs from the hint.
    SPIRV_HINT_MODES: spirv("Execution_Mode", V1_2);
    /// `CL_KERNEL_COMPILE_WORK_GROUP_SIZE` is the size of `LocalSize` or `LocalSizeId`, and (0, 0,
    /// 0) for a kernel that has only a hint.
    SPIRV_COMPILE_WORK_GROUP_SIZE: api("CL_KERNEL_COMPILE_WORK_GROUP_SIZE", V1_2).query();
    /// `clEnqueueNDRangeKernel` returns `CL_INVALID_WORK_GROUP_SIZE` if `local_work_size` differs
    /// from the kernel's `LocalSize` or `LocalSizeId`.
    SPIRV_LOCAL_SIZE_MISMATCH: api("clEnqueueNDRangeKernel", V1_2).validation();
}

fn create_argument_tests() -> Vec<ModuleTest> {
    let create_test =
        |label, parameters, values: &[&str], check: fn(&Test, &Kernel) -> TestResult| {
            ModuleTest::new(
                label,
                format_module("", parameters, &format_stores(values)),
                move |t, program| check(t, &program.create_kernel("k")?),
            )
        };
    vec![
        create_test(
            "numbers",
            "uchar %a ushort3 %b uint %c float %d uchar16 %e",
            &[
                "resize uint %a",
                "resize uint (OpCompositeExtract ushort %b 2)",
                "%c",
                "cast uint %d",
                "resize uint (OpCompositeExtract uchar %e 15)",
            ],
            |t, kernel| {
                let bytes: [u8; 16] = std::array::from_fn(|index| index as u8);
                let args: [&dyn Arg; 5] =
                    [&0xf1u8, &[1u16, 2, 0xfff3, 0], &0x8000_0001u32, &1.0f32, &bytes];
                expect_output(
                    t,
                    kernel,
                    &[1],
                    &args,
                    &[0xf1, 0xfff3, 0x8000_0001, 0x3f80_0000, 15],
                )?;
                t.check_rule(SPIRV_KERNEL_ARGUMENT_COUNT, || {
                    let count = kernel.get_info(CL_KERNEL_NUM_ARGS).read_value::<cl_uint>()?;
                    t.expect_value("CL_KERNEL_NUM_ARGS", count, 6)
                })
            },
        ),
        create_test(
            "wide_numbers",
            "ulong %a double %b",
            &["resize uint (OpShiftRightLogical ulong %a ulong:32)", "OpConvertFToU uint %b"],
            |t, kernel| expect_output(t, kernel, &[1], &[&(7u64 << 32), &9.0f64], &[7, 9]),
        )
        .with_requirements([requirement::int64(), requirement::fp64()]),
        create_test(
            "structure",
            "{uint,{float,uint},uint} %s uint %after",
            &[
                "OpCompositeExtract uint %s 0",
                "OpCompositeExtract uint %s 1 1",
                "OpCompositeExtract uint %s 2",
                "%after",
            ],
            |t, kernel| expect_output(t, kernel, &[1], &[&[1u32, 0, 3, 4], &5u32], &[1, 3, 4, 5]),
        ),
        ModuleTest::new(
            "pointers",
            format_module(
                "",
                "constant*uint %table local*uint %tile",
                "OpStore (at %tile #2) (load (at %table #1)) Volatile\nOpStore %out (load (at %tile #2) Volatile)",
            ),
            |t, program| {
                expect_output(
                    t,
                    &program.create_kernel("k")?,
                    &[1],
                    &[&t.create_input_buffer(&[5u32, 6])?, &Local(12)],
                    &[6],
                )
            },
        ),
    ]
}

/// Structures that a kernel receives through `ByVal` pointers.
fn create_by_val_tests() -> [ModuleTest; 4] {
    let format_parameter = |ty, name| format!("private*{ty} {name} !FuncParamAttr=ByVal");
    let create_test =
        |label, parameters: String, body: String, check: fn(&Test, &Kernel) -> TestResult| {
            ModuleTest::new(label, format_module("", &parameters, &body), move |t, program| {
                check(t, &program.create_kernel("k")?)
            })
        };
    [
        create_test(
            "nested",
            format_parameter("{uint,{float,uint},uint}", "%s"),
            format_stores(&[
                "load (OpAccessChain private*uint %s #0)",
                "load (OpAccessChain private*uint %s #1 #1)",
                "OpCompositeExtract uint (load %s) 2",
            ]),
            |t, kernel| expect_output(t, kernel, &[1], &[&[1u32, 0, 3, 4]], &[1, 3, 4]),
        ),
        // The members are at bytes 0, 16 and 32 of 48.
        create_test(
            "padded",
            format_parameter("{uchar,uint3,ushort}", "%s"),
            format_stores(&[
                "resize uint (load (OpAccessChain private*uchar %s #0))",
                "OpCompositeExtract uint (load (OpAccessChain private*uint3 %s #1)) 2",
                "resize uint (load (OpAccessChain private*ushort %s #2))",
            ]),
            |t, kernel| {
                let words: [u32; 12] =
                    std::array::from_fn(|index| 0x0101_0101 * (index as u32 + 1));
                expect_output(t, kernel, &[1], &[&words], &[1, 0x0707_0707, 0x0909])
            },
        ),
        create_test(
            "between_scalars",
            format!(
                "uchar %before {} {} uint %after",
                format_parameter("{ushort,ushort,ushort}", "%first"),
                format_parameter("{uint,uint}", "%second")
            ),
            format_stores(&[
                "resize uint %before",
                "resize uint (load (OpAccessChain private*ushort %first #2))",
                "load (OpAccessChain private*uint %second #1)",
                "%after",
            ]),
            |t, kernel| {
                let args: [&dyn Arg; 4] = [&1u8, &[2u16, 3, 4], &[5u32, 6], &7u32];
                expect_output(t, kernel, &[1], &args, &[1, 4, 6, 7])
            },
        ),
        // No store reaches another work-item, or the argument of the second launch.
        create_test(
            "private_copy",
            format_parameter("{uint,uint}", "%s"),
            "%gid = resize uint (OpCompositeExtract size_t @GlobalInvocationId 0)
            %member = OpAccessChain private*uint %s #1
            OpStore %member (OpIAdd uint (load %member Volatile) %gid) Volatile
            OpStore (at %out %gid) (load %member Volatile)"
                .into(),
            |t, kernel| {
                let expected = Vec::from_iter(100..164u32);

                [0u32, 100].set(kernel, 1)?;
                for _ in 0..2 {
                    let out = t.create_output_buffer::<u32>(expected.len())?;
                    t.launch(kernel, Range::new([expected.len()]), &[&out])?;
                    t.expect_eq("buffer out (ByVal argument)", &out.read()?, &expected)?;
                }
                Ok(())
            },
        ),
    ]
}

/// A kernel has the name of its entry point, whatever function name `declarations` contains.
fn create_name_test(label: &str, declarations: &str) -> ModuleTest {
    let text = format!(
        "{}\n---\nOpEntryPoint Kernel %second \"Second_1\"\n{declarations}
        %second = OpFunction void None global*uint %out\nOpStore %out #2\nOpReturn\nOpFunctionEnd",
        format_module("", "", "OpStore %out #1")
    );
    ModuleTest::new(label, text, |t, program| {
        t.check_rule(SPIRV_KERNEL_NAMES, || {
            let mut names = program.get_kernel_names()?;
            names.sort();
            t.expect_value("CL_PROGRAM_KERNEL_NAMES", &*names.join(";"), "Second_1;k")
        })?;
        let second = program.create_kernel("Second_1")?;
        t.check_rule(SPIRV_KERNEL_NAMES, || {
            let name = second.get_info(CL_KERNEL_FUNCTION_NAME).read_string()?;
            t.expect_value("CL_KERNEL_FUNCTION_NAME", &*name, "Second_1")
        })?;
        expect_output(t, &second, &[1], &[], &[2])
    })
}

const LOCAL_SIZE: [&str; 3] = [
    "resize uint (OpCompositeExtract size_t @WorkgroupSize 0)",
    "resize uint (OpCompositeExtract size_t @WorkgroupSize 1)",
    "resize uint (OpCompositeExtract size_t @WorkgroupSize 2)",
];

/// The first work-item stores the size of its work-group.
fn format_local_size_module(mode: &str) -> String {
    let is_first = "(OpAll bool (OpIEqual bool3 @LocalInvocationId size_t3:0))";
    format_module(
        mode,
        "",
        &format!(
            "OpBranchConditional {is_first} %first %end\n%first:\n{}OpBranch %end\n%end:",
            format_stores(&LOCAL_SIZE)
        ),
    )
}

fn expect_compile_work_group_size(t: &Test, kernel: &Kernel, expected: [usize; 3]) -> TestResult {
    t.check_rule(SPIRV_COMPILE_WORK_GROUP_SIZE, || {
        let size =
            kernel.get_work_group_info(CL_KERNEL_COMPILE_WORK_GROUP_SIZE).read_list::<usize>()?;
        t.expect_eq("CL_KERNEL_COMPILE_WORK_GROUP_SIZE", &size, &expected)
    })
}

/// `mode` requires work-groups of 4 by 2, which the kernel reports and a launch must have.
pub fn create_required_size_test(label: &str, mode: &str) -> ModuleTest {
    let test = ModuleTest::new(label, format_local_size_module(mode), |t, program| {
        let kernel = program.create_kernel("k")?;
        expect_compile_work_group_size(t, &kernel, [4, 2, 1])?;
        expect_output(t, &kernel, &[4, 2], &[], &[4, 2, 1])?;
        let out = t.create_output_buffer::<u32>(3)?;
        kernel.set_args(&[&out])?;
        t.check_rule(SPIRV_LOCAL_SIZE_MISMATCH, || {
            let launch_error =
                t.queue().enqueue_kernel(&kernel, Range::new([4, 2]).local([2, 2]), &[]).err();
            let code = launch_error.and_then(|error| error.code()).unwrap_or(CL_SUCCESS);
            t.expect_code(
                "clEnqueueNDRangeKernel with a local_work_size that differs from LocalSize",
                code,
                &[CL_INVALID_WORK_GROUP_SIZE],
            )
        })
    });
    test.with_rule(SPIRV_LOCAL_SIZE_MODE).with_requirements([requirement::group_size(8)])
}

/// `mode` is a hint, so any local size is valid.
pub fn create_hint_test(label: &str, mode: &str) -> ModuleTest {
    ModuleTest::new(label, format_local_size_module(mode), |t, program| {
        let kernel = program.create_kernel("k")?;
        expect_compile_work_group_size(t, &kernel, [0; 3])?;
        expect_output(t, &kernel, &[3], &[], &[3, 1, 1])
    })
    .with_rule(SPIRV_HINT_MODES)
}

pub fn define_cases() -> Vec<SpirvCase> {
    let exported = "OpFunction void None !LinkageAttributes=\"f\"=Export\nOpReturn\nOpFunctionEnd";
    let names = [
        create_name_test("beside_an_export", exported),
        create_name_test("debug_name", "OpName %second \"other\""),
    ];
    let hints = "OpExecutionMode %k LocalSizeHint 8 1 1\nOpExecutionMode %k VecTypeHint 0x40005";
    let modes = [
        create_required_size_test("local_size", "OpExecutionMode %k LocalSize 4 2 1"),
        create_hint_test("hints", hints),
    ];
    vec![
        SpirvCase::new("kernels::arguments", SPIRV_KERNEL_ARGUMENTS, create_argument_tests())
            .with_rule(&["wide_numbers"], SPIRV_KERNEL_WIDE_ARGUMENTS)
            .with_rule(&["structure"], SPIRV_KERNEL_STRUCT_ARGUMENT),
        SpirvCase::new(
            "kernels::by_val_arguments",
            SPIRV_KERNEL_BY_VAL_ARGUMENT,
            create_by_val_tests(),
        ),
        SpirvCase::new("kernels::names", SPIRV_ENTRY_POINT, names)
            .with_rule(&["debug_name"], SPIRV_DEBUG_NAMES),
        SpirvCase::new("kernels::modes", SPIRV_LOCAL_SIZE_MODE, modes),
    ]
}
