//! The launch of `clvet exec` for the `workloads::vec_io` cases. Their calls are under test, so
//! they go through `clvet_cl`, which records them and applies `--via`, and not through opencl3.

use super::{check_parameter_count, select_kernel_name};
use anyhow::Result;
use clvet_cl::sys::*;
use clvet_cl::{Arg, Buffer, Kernel, Program, Queue, Range};

/// Creates the kernel called `requested_name`, or else the only one, and checks its signature.
pub fn create_kernel(program: &Program, requested_name: Option<&str>) -> Result<Kernel> {
    let names = program.get_kernel_names()?;
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    let name = select_kernel_name(&names, requested_name)?;
    let kernel = program.create_kernel(name)?;
    check_parameter_count(name, kernel.get_info(CL_KERNEL_NUM_ARGS).read_value()?)?;
    Ok(kernel)
}

/// Runs `kernel` over `values` and returns them. Work-items past the last value get zeros.
pub fn launch_kernel(
    queue: &Queue,
    kernel: &Kernel,
    mut values: Vec<f32>,
    global_size: usize,
    local_size: usize,
) -> clvet_cl::Result<Vec<f32>> {
    let value_count = values.len();
    values.resize(value_count.max(global_size), 0.0);
    let buffer = Buffer::from_slice(queue, CL_MEM_READ_WRITE, &values)?;
    let args: [&dyn Arg; 2] = [&buffer, &(value_count as cl_uint)];
    let parameter_count = kernel.get_info(CL_KERNEL_NUM_ARGS).read_value::<cl_uint>()? as usize;
    kernel.set_args(&args[..parameter_count.min(args.len())])?;
    queue.enqueue_kernel(kernel, Range::new([global_size]).local([local_size]), &[])?.wait()?;
    values.truncate(value_count);
    buffer.read_into(0, &mut values)?;
    Ok(values)
}
