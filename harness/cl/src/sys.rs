//! The types and constants of the C API, with those that opencl-sys lacks or has wrong.

pub use opencl_sys::cl_icd::cl_icd_dispatch;
pub use opencl_sys::*;
pub use std::ffi::{c_char, c_void};

/// Shadows the constant of opencl-sys, which has the wrong value 0x1287.
pub const CL_COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS_KHR: cl_command_buffer_properties_khr = 0x12B7;
/// A capability of command buffers before revision 0.9.6.
pub const CL_COMMAND_BUFFER_CAPABILITY_OUT_OF_ORDER_KHR: cl_bitfield = 1 << 3;

pub const CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT: cl_device_info = 0x4231;
pub const CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT: cl_device_info = 0x4232;
pub const CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT: cl_device_info = 0x4233;
