//! Kernels that a device has built in. What they compute is implementation-defined.

use clvet_framework::prelude::*;
use clvet_framework::runtime::get_built_in_kernel_names;
use clvet_framework::runtime::requirements::built_in_kernels;

rules! {
    /// One program can be created from all the names in `CL_DEVICE_BUILT_IN_KERNELS`, and has that
    /// device.
    BUILT_IN_KERNELS_LOAD: api("clCreateProgramWithBuiltInKernels", V1_2);
    /// A program of built-in kernels cannot be built, so clCreateKernel creates each of its kernels
    /// by name without a build.
    BUILT_IN_KERNEL_WITHOUT_BUILD: api("clBuildProgram", V1_2);
    /// A built-in kernel reports a nonzero `CL_KERNEL_GLOBAL_WORK_SIZE`.
    BUILT_IN_KERNEL_GLOBAL_SIZE: api("CL_KERNEL_GLOBAL_WORK_SIZE", V1_2).query();
}

fn listed_names_load(t: &mut Test) -> TestResult {
    let program = Program::create_with_built_in_kernels(
        t.context(),
        &get_built_in_kernel_names(t.device())?.join(";"),
    )?;
    let devices = program.get_info(CL_PROGRAM_DEVICES).read_list::<usize>()?;
    t.expect_eq("CL_PROGRAM_DEVICES", &devices, &[t.device().raw() as usize])
}
register!(
    listed_names_load,
    rule: BUILT_IN_KERNELS_LOAD,
    requires: [built_in_kernels()],
);

fn need_no_build(t: &mut Test) -> TestResult {
    let name = &get_built_in_kernel_names(t.device())?[0];
    let kernel = Program::create_with_built_in_kernels(t.context(), name)?.create_kernel(name)?;
    t.expect_value(
        "CL_KERNEL_FUNCTION_NAME",
        &kernel.get_info(CL_KERNEL_FUNCTION_NAME).read_string()?,
        name,
    )?;
    t.check_rule(BUILT_IN_KERNEL_GLOBAL_SIZE, || {
        let sizes =
            kernel.get_work_group_info(CL_KERNEL_GLOBAL_WORK_SIZE).read_value::<[usize; 3]>()?;
        t.expect(sizes[0] > 0, || {
            format!("CL_KERNEL_GLOBAL_WORK_SIZE is {sizes:?}, expected a nonzero size")
        })
    })
}
register!(
    need_no_build,
    rule: BUILT_IN_KERNEL_WITHOUT_BUILD,
    requires: [built_in_kernels()],
);
