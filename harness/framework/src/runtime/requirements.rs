//! The requirements that only the cases on the runtime have.

use super::get_built_in_kernel_names;
use crate::prelude::*;
use clvet_cl::Result;

pub fn linker() -> Requirement {
    Requirement::new("a compiler and a linker", |device| {
        let is_true =
            |param| device.get_info(param).read_value::<cl_bool>().map(|flag| flag != CL_FALSE);
        Ok(is_true(CL_DEVICE_COMPILER_AVAILABLE)? && is_true(CL_DEVICE_LINKER_AVAILABLE)?)
    })
}

pub fn spirv_1_0() -> Requirement {
    crate::spirv::requirements::version(0)
}

pub fn no_il() -> Requirement {
    Requirement::new("OpenCL 3.0 without intermediate languages", |device| {
        Ok(device.version() >= Version(3, 0)
            && device.get_info(CL_DEVICE_IL_VERSION).read_string()?.trim().is_empty())
    })
}

pub fn built_in_kernels() -> Requirement {
    Requirement::new(
        "built-in kernels",
        |device| Ok(!get_built_in_kernel_names(device)?.is_empty()),
    )
}

fn has_native_kernels(device: &Device) -> Result<bool> {
    Ok(device.get_info(CL_DEVICE_EXECUTION_CAPABILITIES).read_value::<u64>()?
        & CL_EXEC_NATIVE_KERNEL
        != 0)
}

pub fn native_kernels() -> Requirement {
    Requirement::new("native kernels", has_native_kernels)
}

pub fn no_native_kernels() -> Requirement {
    Requirement::new("a device without native kernels", |device| Ok(!has_native_kernels(device)?))
}

fn has_non_uniform_groups(device: &Device) -> Result<bool> {
    if device.version() < Version(3, 0) {
        return Ok(device.c_versions().contains(&Version(2, 0)));
    }
    Ok(device.get_info(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT).read_value::<cl_bool>()?
        != CL_FALSE)
}

pub fn non_uniform_groups() -> Requirement {
    Requirement::new("non-uniform work-groups", has_non_uniform_groups)
}

pub fn no_non_uniform_groups() -> Requirement {
    Requirement::new("a device without non-uniform work-groups", |device| {
        Ok(!has_non_uniform_groups(device)?)
    })
}

/// Custom devices are exempt from the minimum capabilities.
pub fn not_custom() -> Requirement {
    Requirement::new("a device that is not custom", |device| {
        Ok(device.get_info(CL_DEVICE_TYPE).read_value::<cl_device_type>()? & CL_DEVICE_TYPE_CUSTOM
            == 0)
    })
}
