//! Errors of launching kernels. The kernels write only one element, so that a launch that is
//! wrongly accepted does no harm.

use super::{ARGUMENTS, ATTRIBUTES};
use clvet_framework::negative::*;
use clvet_framework::prelude::*;
use clvet_framework::runtime::requirements::{no_non_uniform_groups, non_uniform_groups};
use clvet_framework::runtime::{
    create_launchable_kernel, get_invalid_work_dim, get_max_local_sizes, get_size_max,
};

type Launch = clEnqueueNDRangeKernel;

/// A size along one dimension that is too large also exceeds the work-group size on most devices.
const TOO_WIDE: [cl_int; 2] = [CL_INVALID_WORK_ITEM_SIZE, CL_INVALID_WORK_GROUP_SIZE];

/// A launch of one work-item. The lists are long enough for too many dimensions.
fn create_launch(s: &CallFixture, kernel: cl_kernel) -> Launch {
    let (global_work_size, local_work_size) =
        (s.allocate_list(&[1; 64]), s.allocate_list(&[1; 64]));
    Launch {
        command_queue: s.queue().raw(),
        kernel,
        work_dim: 3,
        global_work_size,
        local_work_size,
        ..default()
    }
}

fn set_sizes(c: &mut Launch, s: &CallFixture, global: [usize; 3], local: [usize; 3]) -> TestResult {
    (c.global_work_size, c.local_work_size) = (s.allocate_list(&global), s.allocate_list(&local));
    Ok(())
}

/// The kernel `put`, with all but its last argument set.
fn create_incomplete_kernel(s: &CallFixture) -> Result<cl_kernel, TestError> {
    let kernel = s.keep_alive(s.build_kernel(ARGUMENTS, "put")?);
    kernel.set_args(&[&(s.create_buffer(0, 64)? as usize), &0u32])?;
    Ok(kernel.raw())
}

/// A launch of the kernel `no_arguments`, built as the newest OpenCL C.
fn create_newest_c_launch(s: &CallFixture, options: &str) -> Result<Launch, TestError> {
    let program =
        s.build_program(ARGUMENTS, &format!("{} {options}", s.device().format_newest_c_option()))?;
    Ok(create_launch(s, s.keep_alive(program.create_kernel("no_arguments")?).raw()))
}

fn before_2_1() -> Requirement {
    Requirement::new("a device before OpenCL 2.1", |device| Ok(device.version() < Version(2, 1)))
}

fn nd_range() -> NegativeTestTable<Launch> {
    let exceed_dimension = |dimension: usize| {
        move |c: &mut Launch, s: &CallFixture| {
            let mut size = [1; 3];
            size[dimension] +=
                s.device().get_info(CL_DEVICE_MAX_WORK_ITEM_SIZES).read_list::<usize>()?[dimension];
            set_sizes(c, s, size, size)
        }
    };
    NegativeTestTable::new(|s| {
        Ok(create_launch(s, create_launchable_kernel(s, ATTRIBUTES, "plain")?))
    })
    .enqueue_rows()
    .row("null_kernel", "`kernel` is NULL", CL_INVALID_KERNEL, |c, _| c.kernel = null_mut())
    .try_row(
        "other_context",
        "`kernel` and `command_queue` are of different contexts",
        CL_INVALID_CONTEXT,
        |c, s| set(&mut c.command_queue, s.get_foreign_queue()?.raw()),
    )
    .try_row(
        "argument_unset",
        "an argument of `kernel` is not set",
        CL_INVALID_KERNEL_ARGS,
        |c, s| set(&mut c.kernel, create_incomplete_kernel(s)?),
    )
    .try_row(
        "local_argument_unset",
        "a local argument is not set, even if it is unused",
        CL_INVALID_KERNEL_ARGS,
        |c, s| set(&mut c.kernel, create_launchable_kernel(s, ARGUMENTS, "unused_local")?),
    )
    .row("no_dimensions", "`work_dim` is 0", CL_INVALID_WORK_DIMENSION, |c, _| c.work_dim = 0)
    .try_row(
        "too_many_dimensions",
        "`work_dim` exceeds CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS",
        CL_INVALID_WORK_DIMENSION,
        |c, s| set(&mut c.work_dim, get_invalid_work_dim(s.device())?),
    )
    .try_row(
        "offset_overflows",
        "a global offset plus its global size exceeds the device's `size_t`",
        CL_INVALID_GLOBAL_OFFSET,
        |c, s| {
            c.global_work_offset = s.allocate_list(&[0, get_size_max(s.device())?, 0]);
            set_sizes(c, s, [1, 2, 1], [1; 3])
        },
    )
    .row(
        "null_size",
        "`global_work_size` is NULL, before OpenCL 2.1",
        CL_INVALID_GLOBAL_WORK_SIZE,
        |c, _| c.global_work_size = null(),
    )
    .with_requirements(before_2_1())
    .try_row(
        "zero_size",
        "`global_work_size` holds 0, before OpenCL 2.1",
        CL_INVALID_GLOBAL_WORK_SIZE,
        |c, s| set_sizes(c, s, [1, 0, 1], [1; 3]),
    )
    .with_requirements(before_2_1())
    .try_row(
        "zero_local_size",
        "`local_work_size` is all zeros",
        CL_INVALID_WORK_GROUP_SIZE,
        |c, s| set_sizes(c, s, [1; 3], [0; 3]),
    )
    .since(V3_1)
    .try_row(
        "not_uniform_along_x",
        "the first local size does not divide its global size in OpenCL C 1.x",
        CL_INVALID_WORK_GROUP_SIZE,
        |c, s| set_sizes(c, s, [3, 1, 1], [2, 1, 1]),
    )
    .with_requirements(requirement::group_size(2))
    .try_row(
        "not_uniform_along_z",
        "the third local size does not divide its global size in OpenCL C 1.x",
        TOO_WIDE,
        |c, s| set_sizes(c, s, [1, 1, 3], [1, 1, 2]),
    )
    .try_row(
        "group_too_large",
        "the work-group exceeds CL_KERNEL_WORK_GROUP_SIZE",
        CL_INVALID_WORK_GROUP_SIZE,
        |c, s| {
            let kernel = s.build_kernel(ATTRIBUTES, "plain")?;
            let ([x, y, _], max_group_size) =
                (get_max_local_sizes(&kernel)?, kernel.get_max_group_size()?);
            if x * y <= max_group_size {
                return Err(TestError::unsupported("two dimensions that can exceed a work-group"));
            }
            set_sizes(c, s, [x, max_group_size / x + 1, 1], [x, max_group_size / x + 1, 1])
        },
    )
    .since(V2_0)
    .try_row(
        "too_wide_along_x",
        "the first local size exceeds its limit on the device",
        TOO_WIDE,
        exceed_dimension(0),
    )
    .try_row(
        "too_wide_along_z",
        "the third local size exceeds its limit on the device",
        TOO_WIDE,
        exceed_dimension(2),
    )
    .with_valid_call(|s| {
        let mut launch = create_launch(s, create_launchable_kernel(s, ATTRIBUTES, "required")?);
        set_sizes(&mut launch, s, [4, 4, 1], [4, 2, 1]).map(|()| launch)
    })
    .try_row(
        "smaller_than_required",
        "`local_work_size` is less than `reqd_work_group_size`",
        CL_INVALID_WORK_GROUP_SIZE,
        |c, s| set_sizes(c, s, [4, 4, 1], [4, 1, 1]),
    )
    .with_requirements(requirement::group_size(8))
    .try_row(
        "required_size_transposed",
        "`local_work_size` is `reqd_work_group_size` transposed",
        CL_INVALID_WORK_GROUP_SIZE,
        |c, s| set_sizes(c, s, [4, 4, 1], [2, 4, 1]),
    )
    .with_requirements(requirement::group_size(8))
    .row(
        "fewer_dimensions_than_required",
        "`work_dim` is 1 and the required size has two rows",
        CL_INVALID_WORK_GROUP_SIZE,
        |c, _| c.work_dim = 1,
    )
    .with_requirements(requirement::group_size(8))
    .with_valid_call(|s| create_newest_c_launch(s, "-cl-uniform-work-group-size"))
    .try_row(
        "built_for_uniform_groups",
        "a group is partial despite `-cl-uniform-work-group-size`",
        CL_INVALID_WORK_GROUP_SIZE,
        |c, s| set_sizes(c, s, [3, 1, 1], [2, 1, 1]),
    )
    .with_requirements(non_uniform_groups())
    .with_requirements(requirement::group_size(2))
    .with_valid_call(|s| create_newest_c_launch(s, ""))
    .try_row(
        "device_has_only_uniform_groups",
        "a group is partial on a device that cannot have that",
        CL_INVALID_WORK_GROUP_SIZE,
        |c, s| set_sizes(c, s, [3, 1, 1], [2, 1, 1]),
    )
    .with_requirements(no_non_uniform_groups())
    .with_requirements(requirement::group_size(2))
}
register_negative_tests!(
    nd_range,
    spec: spec::api("clEnqueueNDRangeKernel", V1_0),
    requires: [requirement::compiler()],
    cost: 1000,
);

fn task() -> NegativeTestTable<clEnqueueTask> {
    NegativeTestTable::new(|s| {
        Ok(clEnqueueTask {
            command_queue: s.queue().raw(),
            kernel: create_launchable_kernel(s, ATTRIBUTES, "plain")?,
            ..default()
        })
    })
    .enqueue_rows()
    .row("null_kernel", "`kernel` is NULL", CL_INVALID_KERNEL, |c, _| c.kernel = null_mut())
    .try_row(
        "other_context",
        "`kernel` and `command_queue` are of different contexts",
        CL_INVALID_CONTEXT,
        |c, s| set(&mut c.command_queue, s.get_foreign_queue()?.raw()),
    )
    .try_row(
        "argument_unset",
        "an argument of `kernel` is not set",
        CL_INVALID_KERNEL_ARGS,
        |c, s| set(&mut c.kernel, create_incomplete_kernel(s)?),
    )
    .try_row(
        "required_size",
        "`kernel` requires more than one work-item",
        CL_INVALID_WORK_GROUP_SIZE,
        |c, s| set(&mut c.kernel, create_launchable_kernel(s, ATTRIBUTES, "required")?),
    )
}
register_negative_tests!(
    task,
    spec: spec::api("clEnqueueTask", V1_0),
    requires: [requirement::compiler()],
);
