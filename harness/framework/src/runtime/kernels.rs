//! The limits of a launch, and the objects that cases on kernels create.

use crate::negative::CallFixture;
use crate::prelude::*;
use clvet_cl::{Object, create};
use std::ptr::null_mut;

/// The maximum local size of `kernel` in each dimension, when the other dimensions are 1.
pub fn get_max_local_sizes(kernel: &Kernel) -> Result<[usize; 3], TestError> {
    let device = kernel.program().context().device();
    let item_sizes = device.get_info(CL_DEVICE_MAX_WORK_ITEM_SIZES).read_list::<usize>()?;
    let group_size = kernel.get_max_group_size()?;
    Ok([0, 1, 2].map(|dimension| item_sizes.get(dimension).map_or(1, |&size| size.min(group_size))))
}

/// The smallest `work_dim` above `CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS`.
pub fn get_invalid_work_dim(device: &Device) -> Result<cl_uint, TestError> {
    Ok(device.get_info(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS).read_value::<cl_uint>()? + 1)
}

/// The maximum `size_t` of `device`. Skips if that type is wider than the host's.
pub fn get_size_max(device: &Device) -> Result<usize, TestError> {
    let address_bits = device.get_info(CL_DEVICE_ADDRESS_BITS).read_value::<u32>()?;
    if address_bits > usize::BITS {
        return Err(TestError::unsupported("a host whose addresses are as wide as the device's"));
    }
    Ok(usize::MAX >> (usize::BITS - address_bits))
}

/// The kernel `name` of `source`, for a negative test. Its first argument is set to a buffer that a
/// rejected call must not change.
pub fn create_launchable_kernel(
    fixture: &CallFixture,
    source: &str,
    name: &str,
) -> Result<cl_kernel, TestError> {
    let kernel = fixture.keep_alive(fixture.build_kernel(source, name)?);
    kernel.set_args(&[&(fixture.create_buffer(0, 64)? as usize)])?;
    Ok(kernel.raw())
}

/// Calls `clCloneKernel`.
pub fn clone_kernel(kernel: &Kernel) -> Result<Kernel, TestError> {
    // SAFETY: `kernel` is live, and its clone belongs to the same program.
    Ok(unsafe {
        Kernel::from_object(create!(Kernel, clCloneKernel(kernel.raw()))?, kernel.program())
    })
}

/// An image of size 4 in each dimension, in a format that every device with images supports.
pub fn create_small_image(
    context: &Context,
    flags: cl_mem_flags,
    image_type: cl_mem_object_type,
) -> Result<Object, TestError> {
    let format =
        cl_image_format { image_channel_order: CL_RGBA, image_channel_data_type: CL_UNORM_INT8 };
    // SAFETY: a descriptor has only integers and a handle, which may all be zero.
    let zeroed: cl_image_desc = unsafe { std::mem::zeroed() };
    let descriptor = cl_image_desc {
        image_type,
        image_width: 4,
        image_height: 4,
        image_depth: 4,
        image_array_size: 4,
        ..zeroed
    };
    // SAFETY: `context` is live, and `host_ptr` is null.
    Ok(unsafe {
        create!(Memory, clCreateImage(context.raw(), flags, &format, &descriptor, null_mut()))
    }?)
}
