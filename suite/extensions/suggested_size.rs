//! cl_khr_suggested_local_work_size. `runtime::kernels::suggested_size` compares it with a launch.

use crate::runtime::kernels::suggested_size::create_negative_tests;
use clvet_cl::execute;
use clvet_cl::ext::clGetKernelSuggestedLocalWorkSizeKHR;
use clvet_framework::negative::*;
use clvet_framework::prelude::*;

rules! {
    /// `clGetKernelSuggestedLocalWorkSizeKHR` writes `work_dim` sizes that a launch could have:
    /// divisors of the global size, within the limits of the device and the kernel.
    SUGGESTED_SIZE_KHR_IS_VALID: api("clGetKernelSuggestedLocalWorkSizeKHR", V1_0).query();
    /// The suggested local size of a kernel with `reqd_work_group_size` is that size.
    SUGGESTED_SIZE_KHR_REQUIRED: api("clGetKernelSuggestedLocalWorkSizeKHR", V3_0).query().decides_validity().open(
        "The suggestion is the size of a launch with a NULL local size, and no text says which size \
         such a launch of this kernel gets (OpenCL-CTS issue 2501).",
    );
}

const NAME: &str = "cl_khr_suggested_local_work_size";
const ATTRIBUTES: &str = kernel_file!("runtime/kernels/attributes.cl");

/// Queries the suggested local size, and expects the driver to write only `work_dim` elements.
fn query_suggested_size(
    t: &Test,
    kernel: &Kernel,
    global: &[usize],
) -> Result<Vec<usize>, TestError> {
    let mut sizes = [usize::MAX; 4];
    // SAFETY: the objects are live, and each array holds a size for each dimension.
    unsafe {
        execute(&mut clGetKernelSuggestedLocalWorkSizeKHR {
            command_queue: t.queue().raw(),
            kernel: kernel.raw(),
            work_dim: global.len() as cl_uint,
            global_work_offset: null(),
            global_work_size: global.as_ptr(),
            suggested_local_work_size: sizes.as_mut_ptr(),
        })
    }?;
    let (sizes, rest) = sizes.split_at(global.len());
    t.expect_eq("suggested_local_work_size past work_dim", rest, &vec![usize::MAX; rest.len()])?;
    Ok(sizes.into())
}

fn is_valid(t: &mut Test, dimensions: usize) -> TestResult {
    let (kernel, out) = (t.build_kernel(ATTRIBUTES, "plain")?, t.create_output_buffer::<u32>(1)?);
    kernel.set_args(&[&out])?;
    let limits = t.device().get_info(CL_DEVICE_MAX_WORK_ITEM_SIZES).read_list::<usize>()?;
    let (mut random, max_group_size) = (t.split_rng(), kernel.get_max_group_size()?);
    for _ in 0..t.depth().select(200, 5000, 5000) {
        let mut sample_size =
            || random.random_range(1..=31) << random.random_range(0..1 + 15 / dimensions);
        let global: Vec<_> = (0..dimensions).map(|_| sample_size()).collect();
        let local = query_suggested_size(t, &kernel, &global)?;
        let fits =
            |axis: usize| local[axis] <= limits[axis] && global[axis].is_multiple_of(local[axis]);
        let is_valid =
            (0..dimensions).all(fits) && local.iter().product::<usize>() <= max_group_size;
        t.expect(is_valid, || {
            format!(
                "suggested_local_work_size is {local:?} for global_work_size {global:?}, expected \
                 divisors within {limits:?} whose product is at most {max_group_size}"
            )
        })?;
    }
    Ok(())
}
register!(
    is_valid,
    rule: SUGGESTED_SIZE_KHR_IS_VALID,
    requires: [requirement::extension(NAME), requirement::compiler()],
    subcases: numbered("dimensions", 1..=3),
);

fn required_size(t: &mut Test) -> TestResult {
    let (kernel, out) =
        (t.build_kernel(ATTRIBUTES, "required")?, t.create_output_buffer::<u32>(3)?);
    kernel.set_args(&[&out])?;
    t.expect_value(
        "suggested_local_work_size",
        &*query_suggested_size(t, &kernel, &[64, 16])?,
        &[4, 2],
    )
}
register!(
    required_size,
    rule: SUGGESTED_SIZE_KHR_REQUIRED,
    requires: [requirement::extension(NAME), requirement::compiler(), requirement::group_size(8)],
);

fn errors() -> NegativeTestTable<clGetKernelSuggestedLocalWorkSizeKHR> {
    create_negative_tests()
}
register_negative_tests!(
    errors,
    spec: spec::api("clGetKernelSuggestedLocalWorkSizeKHR", V1_0),
    requires: [requirement::extension(NAME), requirement::compiler()],
);
