//! Bugs that the cases about OpenCL 3.1 must detect.

use crate::Fault;
use crate::helpers::override_device_info;
use clvet_cl::sys::*;

pub const FAULTS: &[Fault] = &[Fault {
    name: "version_raised_too_early",
    caught_by: "opencl_3_1::required@sub_groups opencl_3_1::required@spirv_1_4 \
                opencl_3_1::dot_acceleration memory_arguments::empty_local_among_others",
    install: || override_device_info(CL_DEVICE_VERSION, b"OpenCL 3.1 \0"),
}];
