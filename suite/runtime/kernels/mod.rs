//! Kernel objects: their arguments, their queries and their launches.

mod argument_errors;
mod argument_info;
mod capture;
mod launch_errors;
mod memory_arguments;
mod native;
mod object_errors;
mod queries;
mod ranges;
mod sub_groups;
pub mod suggested_size;
mod values;

use clvet_framework::prelude::*;

rules! {
    /// A scalar, vector, struct or union that is set with the size of its type reaches the kernel
    /// unchanged, and so do the arguments around it.
    KERNEL_ARG_VALUE: api("clSetKernelArg", V1_0);
    /// A kernel gets all its arguments unchanged while they fit `CL_DEVICE_MAX_PARAMETER_SIZE` and,
    /// for constant pointers, `CL_DEVICE_MAX_CONSTANT_ARGS`.
    KERNEL_ARG_LIMITS: api("CL_DEVICE_MAX_PARAMETER_SIZE", V1_0);
}

const ARGUMENTS: &str = kernel_file!("runtime/kernels/arguments.cl");
const ATTRIBUTES: &str = kernel_file!("runtime/kernels/attributes.cl");
