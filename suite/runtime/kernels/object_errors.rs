//! Errors of creating, cloning and querying kernels.

use crate::runtime::programs::ANSWER_SOURCE;
use clvet_cl::{Object, ObjectKind};
use clvet_framework::negative::*;
use clvet_framework::prelude::*;
use clvet_framework::runtime::requirements::linker;
use clvet_framework::runtime::{compile_object, create_failed_program, create_unbuilt_program};
use std::cell::Cell;

const THREE_KERNELS: &str = kernel_file!("runtime/programs/three_kernels.cl");

fn create_kernel(s: &CallFixture) -> Result<cl_kernel, TestError> {
    Ok(s.keep_alive(
        s.build_program(ANSWER_SOURCE, "-cl-kernel-arg-info")?.create_kernel("answer")?,
    )
    .raw())
}

fn create() -> NegativeTestTable<clCreateKernel> {
    fn set_program(c: &mut clCreateKernel, program: cl_program) -> TestResult {
        (c.program, c.kernel_name) = (program, c"answer".as_ptr());
        Ok(())
    }
    NegativeTestTable::new(|s| {
        Ok(clCreateKernel {
            program: s.build_program(THREE_KERNELS, "")?.raw(),
            kernel_name: c"step_1".as_ptr(),
            ..default()
        })
    })
    .null_row("null_program", CL_INVALID_PROGRAM)
    .row("null_name", "`kernel_name` is NULL", CL_INVALID_VALUE, |c, _| c.kernel_name = null())
    .row("empty_name", "`kernel_name` is empty", CL_INVALID_KERNEL_NAME, |c, _| {
        c.kernel_name = c"".as_ptr()
    })
    .row(
        "shorter_name",
        "`kernel_name` is only a prefix of a kernel's name",
        CL_INVALID_KERNEL_NAME,
        |c, _| c.kernel_name = c"step".as_ptr(),
    )
    .row(
        "longer_name",
        "`kernel_name` only starts with a kernel's name",
        CL_INVALID_KERNEL_NAME,
        |c, _| c.kernel_name = c"step_100".as_ptr(),
    )
    .row(
        "other_case",
        "`kernel_name` differs in case from a kernel's name",
        CL_INVALID_KERNEL_NAME,
        |c, _| c.kernel_name = c"Step_1".as_ptr(),
    )
    .row(
        "plain_function",
        "`kernel_name` names a function that is not a kernel",
        CL_INVALID_KERNEL_NAME,
        |c, _| c.kernel_name = c"helper".as_ptr(),
    )
    .try_row("unbuilt", "`program` was never built", CL_INVALID_PROGRAM_EXECUTABLE, |c, s| {
        set_program(c, create_unbuilt_program(s, ANSWER_SOURCE)?)
    })
    .try_row(
        "failed_build",
        "the only build of `program` failed",
        CL_INVALID_PROGRAM_EXECUTABLE,
        |c, s| set_program(c, create_failed_program(s, ANSWER_SOURCE)?),
    )
    .try_row(
        "only_compiled",
        "`program` is a compiled object",
        CL_INVALID_PROGRAM_EXECUTABLE,
        |c, s| set_program(c, s.keep_alive(compile_object(s, ANSWER_SOURCE, "")?).raw()),
    )
    .with_requirements(linker())
}
register_negative_tests!(
    create,
    spec: spec::api("clCreateKernel", V1_0),
    requires: [requirement::compiler()],
);

fn create_all() -> NegativeTestTable<clCreateKernelsInProgram> {
    NegativeTestTable::new(|s| {
        let list = s.keep_alive([const { Cell::new(null_mut()) }; 3]);
        let kernels = list.as_ptr().cast_mut().cast();
        s.add_cleanup(move |succeeded| {
            // SAFETY: a call that succeeds fills the list with new kernels.
            let release = |kernel: &Cell<cl_kernel>| unsafe {
                Object::adopt(ObjectKind::Kernel, "clCreateKernelsInProgram", kernel.get())
                    .map(drop)
            };
            if succeeded { list.iter().try_for_each(release) } else { Ok(()) }
        });
        Ok(clCreateKernelsInProgram {
            program: s.build_program(THREE_KERNELS, "")?.raw(),
            num_kernels: 3,
            kernels,
            ..default()
        })
    })
    .null_row("null_program", CL_INVALID_PROGRAM)
    .row(
        "short_list",
        "`num_kernels` is less than the number of kernels",
        CL_INVALID_VALUE,
        |c, _| c.num_kernels = 2,
    )
    .row("empty_list", "`kernels` is not NULL and `num_kernels` is 0", CL_INVALID_VALUE, |c, _| {
        c.num_kernels = 0
    })
    .try_row("unbuilt", "`program` was never built", CL_INVALID_PROGRAM_EXECUTABLE, |c, s| {
        set(&mut c.program, create_unbuilt_program(s, ANSWER_SOURCE)?)
    })
    .try_row(
        "failed_build",
        "the only build of `program` failed",
        CL_INVALID_PROGRAM_EXECUTABLE,
        |c, s| set(&mut c.program, create_failed_program(s, ANSWER_SOURCE)?),
    )
}
register_negative_tests!(
    create_all,
    spec: spec::api("clCreateKernelsInProgram", V1_0),
    requires: [requirement::compiler()],
);

fn clone() -> NegativeTestTable<clCloneKernel> {
    NegativeTestTable::new(|s| Ok(clCloneKernel { source_kernel: create_kernel(s)?, ..default() }))
        .null_row("null_kernel", CL_INVALID_KERNEL)
}
register_negative_tests!(
    clone,
    spec: spec::api("clCloneKernel", V2_1),
    requires: [requirement::version(2, 1), requirement::compiler()],
);

fn info() -> NegativeTestTable<clGetKernelInfo> {
    NegativeTestTable::new(|s| {
        Ok(clGetKernelInfo {
            kernel: create_kernel(s)?,
            param_name: CL_KERNEL_NUM_ARGS,
            ..default()
        })
    })
    .query_rows(CL_INVALID_KERNEL)
}
register_negative_tests!(
    info,
    spec: spec::api("clGetKernelInfo", V1_0),
    requires: [requirement::compiler()],
);

fn work_group_info() -> NegativeTestTable<clGetKernelWorkGroupInfo> {
    NegativeTestTable::new(|s| {
        let (kernel, device) = (create_kernel(s)?, s.device().raw());
        Ok(clGetKernelWorkGroupInfo {
            kernel,
            device,
            param_name: CL_KERNEL_WORK_GROUP_SIZE,
            ..default()
        })
    })
    .query_rows(CL_INVALID_KERNEL)
    .try_row(
        "global_size_of_source_kernel",
        "CL_KERNEL_GLOBAL_WORK_SIZE is queried for a kernel that is not built in",
        CL_INVALID_VALUE,
        |c, s| {
            if s.device().get_info(CL_DEVICE_TYPE).read_value::<u64>()? & CL_DEVICE_TYPE_CUSTOM != 0
            {
                return Err(TestError::unsupported("a device that is not a custom one"));
            }
            set(&mut c.param_name, CL_KERNEL_GLOBAL_WORK_SIZE)
        },
    )
}
register_negative_tests!(
    work_group_info,
    spec: spec::api("clGetKernelWorkGroupInfo", V1_0),
    requires: [requirement::compiler()],
);

fn argument_info() -> NegativeTestTable<clGetKernelArgInfo> {
    NegativeTestTable::new(|s| {
        Ok(clGetKernelArgInfo {
            kernel: create_kernel(s)?,
            param_name: CL_KERNEL_ARG_NAME,
            ..default()
        })
    })
    .query_rows(CL_INVALID_KERNEL)
    .row(
        "index_past_the_end",
        "`arg_index` is the number of arguments",
        CL_INVALID_ARG_INDEX,
        |c, _| c.arg_index = 1,
    )
    .row(
        "largest_index",
        "`arg_index` is the largest `cl_uint`",
        CL_INVALID_ARG_INDEX,
        |c, _| c.arg_index = u32::MAX,
    )
}
register_negative_tests!(
    argument_info,
    spec: spec::api("clGetKernelArgInfo", V1_2),
    as_source: true,
    requires: [requirement::compiler()],
);
