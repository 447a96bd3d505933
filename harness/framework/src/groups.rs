//! Requirements, parameter sets and local sizes for the cases on work-groups.

use crate::param_set::{ParamSet, labelled, scalars, widths};
use crate::requirement::{self, Requirement};
use crate::{Test, TestError};
use clvet_cl::sys::*;
use clvet_cl::{Error, Kernel, Range, Version};
use clvet_core::{Scalar, Type};

/// C11 atomics and `work_group_barrier`. Build with [`clvet_cl::Device::format_newest_c_option`].
pub fn memory_model() -> Requirement {
    Requirement::new("the OpenCL C 2.0 memory model", |device| {
        Ok(device.c_versions().last() >= Some(&Version(2, 0)))
    })
}

pub fn sub_groups() -> Requirement {
    requirement::feature("__opencl_c_subgroups").or(requirement::extension("cl_khr_subgroups"))
}

/// The pragma that a program requires before it uses sub-groups.
pub const SUB_GROUP_PRAGMA: &str =
    "#ifdef cl_khr_subgroups\n#pragma OPENCL EXTENSION cl_khr_subgroups : enable\n#endif\n";

/// Non-uniform work-groups: the last group of a dimension may be smaller.
pub fn trailing_groups() -> Requirement {
    Requirement::new("smaller trailing work-groups", |device| {
        if device.version() < Version(3, 0) {
            return Ok(device.c_versions().contains(&Version(2, 0)));
        }
        Ok(device.get_info(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT).read_value::<cl_bool>()?
            != CL_FALSE)
    })
}

/// Every scalar and vector type, labelled like `f32_x4`.
pub fn types() -> ParamSet<Type> {
    scalars(Scalar::ALL).cross(widths()).map(|(scalar, width)| scalar.times(width))
}

/// The names of the kernels in `source`.
pub fn list_kernels(source: &'static str) -> ParamSet<&'static str> {
    let headers = source.lines().filter(|line| line.starts_with("kernel "));
    let names = headers.filter_map(|line| line.split_once("void ")?.1.split('(').next());
    labelled(names, |&name| name.into())
}

/// Reduces the local size `shape` to the limits of the device and of `kernel`.
pub fn fit_local_size(t: &Test, kernel: &Kernel, shape: &[usize]) -> Result<Vec<usize>, TestError> {
    let limits = t.device().get_info(CL_DEVICE_MAX_WORK_ITEM_SIZES).read_list::<usize>()?;
    let mut remaining_item_count = kernel.get_max_group_size()?;
    let fit = |(&requested, limit): (&usize, usize)| {
        let size = requested.min(limit).min(remaining_item_count).max(1);
        remaining_item_count /= size;
        size
    };
    Ok(shape.iter().zip(limits).map(fit).collect())
}

/// A range of `group_count` groups along dimension 0, and the work-item count of each. The local
/// size is `shape` after [`fit_local_size`].
pub fn create_group_range(
    t: &Test,
    kernel: &Kernel,
    group_count: usize,
    shape: &[usize],
) -> Result<(Range, usize), TestError> {
    let local = fit_local_size(t, kernel, shape)?;
    let mut global = local.clone();
    global[0] *= group_count;
    Ok((Range::new(global).local(&local), local.iter().product()))
}

/// Adds the global and local size of `range` to a failure's message.
pub fn with_range_context(range: Range) -> impl Fn(TestError) -> TestError {
    move |error| {
        let dimensions = range.dimensions as usize;
        let (global, local) = (range.global, range.local.unwrap_or_default());
        let (global, local) = (&global[..dimensions], &local[..dimensions]);
        error.with_context(&format!("global_work_size = {global:?}, local_work_size = {local:?}"))
    }
}

/// Runs a kernel whose arguments are set, and returns whether it ran: the driver may reject it with
/// `CL_OUT_OF_RESOURCES`, which counts as a check.
pub fn run_unless_too_large(t: &Test, kernel: &Kernel, range: Range) -> Result<bool, TestError> {
    t.extend_timeout();
    match t.queue().enqueue_kernel(kernel, range, &[]) {
        Err(Error::Code { code, .. }) => {
            t.expect_code("clEnqueueNDRangeKernel", code, &[CL_OUT_OF_RESOURCES]).map(|()| false)
        }
        event => Ok(event?.wait().map(|()| true)?),
    }
}
