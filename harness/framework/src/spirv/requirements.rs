//! The requirements of SPIR-V modules.

use crate::prelude::*;

/// Modules of version 1.`minor_version`, through `clCreateProgramWithIL`.
pub fn version(minor_version: u8) -> Requirement {
    Requirement::new(format!("SPIR-V 1.{minor_version} through the core API"), move |device| {
        let name = format!("SPIR-V_1.{minor_version}");
        Ok(device.version() >= Version(2, 1)
            && device
                .get_info(CL_DEVICE_IL_VERSION)
                .read_string()?
                .split_whitespace()
                .any(|il| il == name))
    })
}

/// A feature that OpenCL 3.0 made optional, and that the Boolean query `param_name` reports.
fn optional_feature(name: &str, param_name: cl_device_info) -> Requirement {
    Requirement::new(name, move |device| {
        Ok(device.version() < Version(3, 0)
            || device.get_info(param_name).read_value::<cl_bool>()? != CL_FALSE)
    })
}

pub fn generic_pointers() -> Requirement {
    optional_feature("the capability GenericPointer", CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT)
}

pub fn work_group_scope() -> Requirement {
    let param_name = CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT;
    optional_feature("group instructions with the scope Workgroup", param_name)
}

pub fn sub_group_scope() -> Requirement {
    Requirement::new("the scope Subgroup", |device| {
        Ok(device.get_info(CL_DEVICE_MAX_NUM_SUB_GROUPS).read_value::<cl_uint>()? != 0)
    })
}

pub fn global_variables() -> Requirement {
    Requirement::new("variables of the storage class CrossWorkgroup", |device| {
        Ok(device.get_info(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE).read_value::<usize>()? != 0)
    })
}

pub fn linker() -> Requirement {
    Requirement::new("a linker", |device| {
        Ok(device.get_info(CL_DEVICE_LINKER_AVAILABLE).read_value::<cl_bool>()? != CL_FALSE)
    })
}

/// For a conversion to `scalar` without `FPRoundingMode`. Where the default rounding mode of
/// `scalar` is toward zero, the environment specifies both that and round to nearest even.
pub fn default_round_to_nearest(scalar: Scalar) -> Option<Requirement> {
    let param_name = match scalar {
        Scalar::F16 => CL_DEVICE_HALF_FP_CONFIG,
        Scalar::F32 => CL_DEVICE_SINGLE_FP_CONFIG,
        _ => return None,
    };
    Some(Requirement::new(format!("CL_FP_ROUND_TO_NEAREST for {scalar}"), move |device| {
        let config = device.get_info(param_name).read_value::<cl_device_fp_config>()?;
        Ok(config & CL_FP_ROUND_TO_NEAREST != 0)
    }))
}

/// An extension that OpenCL 3.1 made core.
pub fn promoted(extension: &'static str) -> Requirement {
    requirement::version(3, 1).or(requirement::extension(extension))
}
