//! Programs in a context of two devices.
//!
//! The cases are isolated: a driver may keep using a sub-device after its release.

use super::ANSWER_SOURCE;
use clvet_cl::format::{BuildStatus, format_code};
use clvet_cl::raw;
use clvet_framework::platform::{DevicePair, OptionalFeature};
use clvet_framework::prelude::*;
use clvet_framework::runtime::{build_for_all_devices, create_shared_program, get_error_code};
use std::ptr::{null, null_mut};

rules! {
    /// A program has both devices of its context, and a build for one of them changes neither the
    /// status nor the code of the other.
    BUILD_FOR_EACH_DEVICE: api("clBuildProgram", V1_0);
    /// A build with a NULL `device_list` gives a working executable for each device of the program.
    BUILD_FOR_ALL_DEVICES: api("clBuildProgram", V1_0);
    /// A kernel runs on a device that its program was built for, even if it was not built for the
    /// other devices.
    LAUNCH_ON_BUILT_DEVICE: api("clCreateKernelsInProgram", V1_0);
    /// A launch returns `CL_INVALID_PROGRAM_EXECUTABLE` if the program was built neither for the
    /// device of the queue nor for a parent of it.
    LAUNCH_ON_UNBUILT_DEVICE: api("clEnqueueNDRangeKernel", V1_0).validation();
    /// clCreateKernel returns `CL_INVALID_KERNEL_DEFINITION` if the kernel has a different number
    /// of arguments on two devices.
    KERNEL_DEFINITIONS_DIFFER: api("clCreateKernel", V1_0).validation();
    /// For a kernel of two devices, clGetKernelWorkGroupInfo accepts either as `device` and returns
    /// `CL_INVALID_DEVICE` for NULL.
    KERNEL_WORK_GROUP_QUERY_DEVICE: api("clGetKernelWorkGroupInfo", V1_0).validation();
    /// For a kernel of two devices, clGetKernelSubGroupInfo accepts either as `device` and returns
    /// `CL_INVALID_DEVICE` for NULL.
    KERNEL_SUB_GROUP_QUERY_DEVICE: api("clGetKernelSubGroupInfo", V2_1).validation();
}

/// Launches the kernel `answer` on the device of `program`. Returns the value that it stores, or
/// the error code of the launch.
fn launch_kernel(program: &Program, as_task: bool) -> Result<Result<i32, cl_int>, TestError> {
    let queue = Queue::new(program.context(), 0)?;
    let (kernel, out) = (program.create_kernel("answer")?, Buffer::from_slice(&queue, 0, &[0i32])?);
    kernel.set_args(&[&out])?;
    let launch = if as_task {
        queue.enqueue_task(&kernel, &[])
    } else {
        queue.enqueue_kernel(&kernel, Range::new([1]), &[])
    };
    Ok(match get_error_code(launch)? {
        CL_SUCCESS => Ok(out.read()?[0]),
        code => Err(code),
    })
}

/// Expects the kernel `answer` to store `expected` on the device of `program`, which `label` names.
fn expect_output(
    t: &Test,
    label: &str,
    program: &Program,
    as_task: bool,
    expected: i32,
) -> TestResult {
    let actual = launch_kernel(program, as_task)?.map_err(format_code);
    t.expect_value(&format!("`out[0]` of kernel answer on {label}"), actual, Ok(expected))
}

fn built_apart(t: &mut Test, pair: DevicePair) -> TestResult {
    let [first, second] = create_shared_program(t, pair, ANSWER_SOURCE)?;
    t.expect_query_value("CL_PROGRAM_NUM_DEVICES", first.get_info(CL_PROGRAM_NUM_DEVICES), 2u32)?;
    first.build("")?;
    let (actual, expected) = (BuildStatus(second.get_build_status()?), BuildStatus(CL_BUILD_NONE));
    t.expect_value("CL_PROGRAM_BUILD_STATUS of the second device", actual, expected)?;
    second.build("-D VALUE")?;
    expect_output(t, "the first device", &first, false, 7)?;
    expect_output(t, "the second device", &second, false, 1)
}
register!(
    built_apart,
    rule: BUILD_FOR_EACH_DEVICE,
    requires: [requirement::compiler()],
    isolated: true,
    params: DevicePair::list_all(),
);

fn built_together(t: &mut Test, pair: DevicePair) -> TestResult {
    let programs = create_shared_program(t, pair, ANSWER_SOURCE)?;

    build_for_all_devices(&programs[0])?;
    programs.iter().try_for_each(|program| expect_output(t, "a device", program, false, 7))
}
register!(
    built_together,
    rule: BUILD_FOR_ALL_DEVICES,
    requires: [requirement::compiler()],
    isolated: true,
    params: DevicePair::list_all(),
);

fn not_built_for_queue(t: &mut Test, pair: DevicePair, as_task: bool) -> TestResult {
    let [first, second] = create_shared_program(t, pair, ANSWER_SOURCE)?;
    first.build("")?;
    t.check_rule(LAUNCH_ON_BUILT_DEVICE, || {
        expect_output(t, "the first device", &first, as_task, 7)
    })?;
    let code = launch_kernel(&second, as_task)?.err().unwrap_or(CL_SUCCESS);
    let entry_point = if as_task { "clEnqueueTask" } else { "clEnqueueNDRangeKernel" };
    t.expect_code(
        &format!("{entry_point} on the second device"),
        code,
        &[CL_INVALID_PROGRAM_EXECUTABLE],
    )
}
register!(
    not_built_for_queue,
    rule: LAUNCH_ON_UNBUILT_DEVICE,
    requires: [requirement::compiler()],
    isolated: true,
    params: DevicePair::list_all(),
    subcases: named([("nd_range", false), ("task", true)]),
);

fn definitions_differ(t: &mut Test, pair: DevicePair) -> TestResult {
    let [first, second] =
        create_shared_program(t, pair, kernel_file!("runtime/programs/two_definitions.cl"))?;
    first.build("")?;
    second.build("-D EXTRA")?;
    t.expect_code(
        "clCreateKernel",
        get_error_code(first.create_kernel("differs"))?,
        &[CL_INVALID_KERNEL_DEFINITION],
    )
}
register!(
    definitions_differ,
    rule: KERNEL_DEFINITIONS_DIFFER,
    requires: [requirement::compiler()],
    isolated: true,
    params: DevicePair::list_all(),
);

fn query_names_no_device(t: &mut Test, pair: DevicePair, of_sub_groups: bool) -> TestResult {
    let [program, second] = create_shared_program(t, pair, ANSWER_SOURCE)?;

    build_for_all_devices(&program)?;
    let (kernel, mut size) = (program.create_kernel("answer")?, 0usize);
    let (kernel, value_size, value) = (kernel.raw(), size_of::<usize>(), (&raw mut size).cast());
    // SAFETY: the kernel is live, and `value` points to a `size_t`.
    let query_device = |device| unsafe {
        match of_sub_groups {
            true => raw::clGetKernelSubGroupInfo(
                kernel,
                device,
                CL_KERNEL_MAX_NUM_SUB_GROUPS,
                0,
                null(),
                value_size,
                value,
                null_mut(),
            ),
            false => raw::clGetKernelWorkGroupInfo(
                kernel,
                device,
                CL_KERNEL_WORK_GROUP_SIZE,
                value_size,
                value,
                null_mut(),
            ),
        }
    };
    let entry_point =
        if of_sub_groups { "clGetKernelSubGroupInfo" } else { "clGetKernelWorkGroupInfo" };
    t.expect_code(entry_point, query_device(second.context().device().raw()), &[CL_SUCCESS])?;
    t.expect_code(
        &format!("{entry_point} with a null device"),
        query_device(null_mut()),
        &[CL_INVALID_DEVICE],
    )
}
register!(
    query_names_no_device,
    rule: KERNEL_WORK_GROUP_QUERY_DEVICE,
    requires: [requirement::compiler()],
    isolated: true,
    params: DevicePair::list_all(),
    subcases: named([("work_group", false), ("sub_group", true)])
        .with_rule(&["sub_group"], KERNEL_SUB_GROUP_QUERY_DEVICE)
        .with_requirements(|&of_sub_groups| {
            of_sub_groups.then(|| OptionalFeature::SubGroups.requirement())
        }),
);
