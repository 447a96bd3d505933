//! Creating kernels, and the queries of kernels and their work-groups.

use super::{ARGUMENTS, ATTRIBUTES};
use clvet_cl::{Object, ObjectKind, call, query};
use clvet_framework::prelude::*;
use std::ptr::null_mut;

rules! {
    /// clCreateKernel creates the kernel whose whole name is `kernel_name`, not one with the same
    /// prefix.
    KERNEL_CREATED_BY_NAME: api("clCreateKernel", V1_0);
    /// clCreateKernelsInProgram counts the kernels of a program and creates each exactly once, also
    /// if `num_kernels` is larger.
    KERNEL_ALL_CREATED: api("clCreateKernelsInProgram", V1_0);
    /// A kernel reports the name of its function, the number of its arguments, its context and its
    /// program.
    KERNEL_INFO: api("kernel-info-table", V1_0).query();
    /// `CL_KERNEL_ATTRIBUTES` has each attribute of the kernel as it was declared, without the
    /// white space around it and with spaces between.
    KERNEL_ATTRIBUTES: api("CL_KERNEL_ATTRIBUTES", V1_2).query();
    /// `CL_KERNEL_ATTRIBUTES` is empty for a kernel of a program that was created from a binary.
    KERNEL_ATTRIBUTES_OF_BINARY: api("CL_KERNEL_ATTRIBUTES", V2_1).query();
    /// `CL_KERNEL_COMPILE_WORK_GROUP_SIZE` is the `reqd_work_group_size` of the kernel's source,
    /// and all zeros without that attribute.
    KERNEL_REQUIRED_SIZE_REPORTED: api("CL_KERNEL_COMPILE_WORK_GROUP_SIZE", V1_0).query();
    /// A kernel reports its private memory size, a nonzero preferred multiple, and a work-group
    /// size from 1 to the device's maximum, also for a NULL `device` if it has only one.
    KERNEL_WORK_GROUP_INFO: api("kernel-workgroup-info-table", V1_0).query();
    /// `CL_KERNEL_LOCAL_MEM_SIZE` covers the local variables of the kernel and the current sizes of
    /// its local arguments.
    KERNEL_LOCAL_MEMORY_SIZE: api("CL_KERNEL_LOCAL_MEM_SIZE", V1_0).query();
}

const THREE_KERNELS: &str = kernel_file!("runtime/programs/three_kernels.cl");
const STEPS: [(&str, i32); 3] = [("step_", 0), ("step_1", 1), ("step_10", 10)];

/// Launches `kernel`, and returns its `CL_KERNEL_FUNCTION_NAME` and the value that it stored.
fn identify_kernel(t: &Test, kernel: &Kernel) -> Result<(String, i32), TestError> {
    let out = t.create_output_buffer::<i32>(1)?;
    t.launch(kernel, Range::new([1]), &[&out])?;
    Ok((kernel.get_info(CL_KERNEL_FUNCTION_NAME).read_string()?, out.read()?[0]))
}

fn by_name(t: &mut Test) -> TestResult {
    STEPS.iter().try_for_each(|&(name, step)| {
        t.expect_value(
            "CL_KERNEL_FUNCTION_NAME with the kernel's output",
            identify_kernel(t, &t.build_kernel(THREE_KERNELS, name)?)?,
            (name.into(), step),
        )
    })
}
register!(by_name, rule: KERNEL_CREATED_BY_NAME, requires: [requirement::compiler()]);

fn all_in_program(t: &mut Test, num_kernels: usize) -> TestResult {
    let (program, mut handles, mut count) =
        (t.build_program(THREE_KERNELS, "")?, [null_mut(); 8], 0);
    let mut actual = Vec::new();
    // SAFETY: `handles` has at least `num_kernels` elements, and the call fills it with new
    // kernels.
    unsafe {
        call!(clCreateKernelsInProgram(program.raw(), 0, null_mut(), &mut count))?;
        t.expect_value("num_kernels_ret of clCreateKernelsInProgram", count, 3)?;
        call!(clCreateKernelsInProgram(
            program.raw(),
            num_kernels as cl_uint,
            handles.as_mut_ptr(),
            null_mut()
        ))?;
        for &handle in &handles[..3] {
            let object = Object::adopt(ObjectKind::Kernel, "clCreateKernelsInProgram", handle)?;
            actual.push(identify_kernel(t, &Kernel::from_object(object, &program))?);
        }
    }
    actual.sort();
    t.expect_value("kernels[3..] of clCreateKernelsInProgram", &handles[3..], &[null_mut(); 5])?;
    t.expect_value(
        "the list of each CL_KERNEL_FUNCTION_NAME with the kernel's output",
        actual,
        STEPS.map(|(name, step)| (name.into(), step)).into(),
    )
}
register!(
    all_in_program,
    rule: KERNEL_ALL_CREATED,
    requires: [requirement::compiler()],
    subcases: numbered("room", [3, 7]),
);

fn info(t: &mut Test, (name, argument_count): (&str, u32)) -> TestResult {
    let kernel = t.build_kernel(ARGUMENTS, name)?;
    let function =
        t.query_string("CL_KERNEL_FUNCTION_NAME", kernel.get_info(CL_KERNEL_FUNCTION_NAME))?;
    t.expect_value("CL_KERNEL_FUNCTION_NAME", &*function, name)?;
    t.expect_query_value(
        "CL_KERNEL_NUM_ARGS",
        kernel.get_info(CL_KERNEL_NUM_ARGS),
        argument_count,
    )?;
    t.expect_query_value(
        "CL_KERNEL_CONTEXT",
        kernel.get_info(CL_KERNEL_CONTEXT),
        t.context().raw() as usize,
    )?;
    t.expect_query_value(
        "CL_KERNEL_PROGRAM",
        kernel.get_info(CL_KERNEL_PROGRAM),
        kernel.program().raw() as usize,
    )
}
register!(
    info,
    rule: KERNEL_INFO,
    requires: [requirement::compiler()],
    subcases: labelled(
        [("no_arguments", 0), ("unused_local", 2), ("areas", 6)],
        |(name, _)| name.to_string(),
    ),
);

fn attributes(t: &mut Test, (name, expected): (&str, &[&str])) -> TestResult {
    let kernel = t.build_kernel(ATTRIBUTES, name)?;
    let text = t.query_string("CL_KERNEL_ATTRIBUTES", kernel.get_info(CL_KERNEL_ATTRIBUTES))?;
    let mut actual: Vec<_> = text.split_whitespace().collect();
    actual.sort();
    t.expect_value("the sorted CL_KERNEL_ATTRIBUTES", &actual[..], expected)
}
register!(
    attributes,
    rule: KERNEL_ATTRIBUTES,
    as_source: true,
    requires: [requirement::compiler()],
    subcases: labelled::<(&str, &[&str])>(
        [
            ("plain", &[][..]),
            ("required", &["reqd_work_group_size(4,2,1)"]),
            ("size_hint", &["work_group_size_hint(2,1,1)"]),
            ("type_hint", &["vec_type_hint(float4)"]),
            ("several", &["reqd_work_group_size(1,1,1)", "vec_type_hint(int)"]),
        ],
        |(name, _)| name.to_string(),
    ),
);

fn attributes_from_binary(t: &mut Test) -> TestResult {
    let binary = t.build_program(ATTRIBUTES, "")?.get_binary()?;
    let kernel = Program::from_binary(t.context(), &binary, "")?.create_kernel("required")?;
    let size = kernel.get_work_group_info(CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
    t.check_rule(KERNEL_REQUIRED_SIZE_REPORTED, || {
        t.expect_query_value("CL_KERNEL_COMPILE_WORK_GROUP_SIZE", size, [4usize, 2, 1])
    })?;
    t.expect_value(
        "CL_KERNEL_ATTRIBUTES",
        &*kernel.get_info(CL_KERNEL_ATTRIBUTES).read_string()?,
        "",
    )
}
register!(
    attributes_from_binary,
    rule: KERNEL_ATTRIBUTES_OF_BINARY,
    requires: [requirement::version(2, 1), requirement::compiler()],
);

fn work_group_info(t: &mut Test, (name, required_size): (&str, [usize; 3])) -> TestResult {
    let kernel = t.build_kernel(ATTRIBUTES, name)?;
    let info = |param| kernel.get_work_group_info(param);
    t.check_rule(KERNEL_REQUIRED_SIZE_REPORTED, || {
        t.expect_query_value(
            "CL_KERNEL_COMPILE_WORK_GROUP_SIZE",
            info(CL_KERNEL_COMPILE_WORK_GROUP_SIZE),
            required_size,
        )
    })?;
    t.query_value::<u64>("CL_KERNEL_PRIVATE_MEM_SIZE", info(CL_KERNEL_PRIVATE_MEM_SIZE))?;
    let multiple = info(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE);
    let multiple =
        t.query_value::<usize>("CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE", multiple)?;
    t.expect(multiple > 0, || {
        "CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE is 0, expected at least 1".into()
    })?;
    let size =
        t.query_value::<usize>("CL_KERNEL_WORK_GROUP_SIZE", info(CL_KERNEL_WORK_GROUP_SIZE))?;
    let max_size = t.device().get_info(CL_DEVICE_MAX_WORK_GROUP_SIZE).read_value::<usize>()?;
    t.expect((1..=max_size).contains(&size), || {
        format!("CL_KERNEL_WORK_GROUP_SIZE is {size}, expected 1 to {max_size}")
    })?;
    // SAFETY: the kernel is live, and has one device.
    let null_device_query = unsafe {
        query!(clGetKernelWorkGroupInfo(kernel.raw(), null_mut(), CL_KERNEL_WORK_GROUP_SIZE))
    };
    t.expect_value(
        "CL_KERNEL_WORK_GROUP_SIZE for a null device",
        null_device_query.read_value()?,
        size,
    )
}
register!(
    work_group_info,
    rule: KERNEL_WORK_GROUP_INFO,
    requires: [requirement::compiler()],
    subcases: labelled(
        [("plain", [0; 3]), ("size_hint", [0; 3]), ("required", [4, 2, 1])],
        |(name, _)| name.to_string(),
    ),
);

/// The kernel has 256 bytes of local variables.
fn local_memory_size(t: &mut Test, argument_size: u64) -> TestResult {
    let kernel = t.build_kernel(ATTRIBUTES, "with_local")?;
    let query_size = || {
        t.query_value::<u64>(
            "CL_KERNEL_LOCAL_MEM_SIZE",
            kernel.get_work_group_info(CL_KERNEL_LOCAL_MEM_SIZE),
        )
    };
    if argument_size > 0 {
        // Only the size that was set last is included.
        Local(1).set(&kernel, 1)?;
        query_size()?;
        Local(argument_size as usize).set(&kernel, 1)?;
    }
    let (size, min_size) = (query_size()?, 256 + argument_size);
    t.expect(size >= min_size, || {
        format!("CL_KERNEL_LOCAL_MEM_SIZE is {size}, expected {min_size} or more")
    })
}
register!(
    local_memory_size,
    rule: KERNEL_LOCAL_MEMORY_SIZE,
    requires: [requirement::compiler()],
    subcases: named([("variables", 0), ("variables_and_argument", 700)]),
);
