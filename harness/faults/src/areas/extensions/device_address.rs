//! The part of cl_ext_buffer_device_address that kernel arguments need, emulated with SVM.

use crate::calls::*;
use clvet_cl::ext::*;
use clvet_cl::sys::*;
use std::ptr::{null, without_provenance};

/// `clSetKernelArgDevicePointerEXT` rounds each address down to a multiple of `alignment`.
pub fn install(alignment: u64) {
    // SAFETY: `properties` is null or terminated. The allocation has `size` bytes and is never freed.
    clCreateBufferWithProperties::intercept(|call| unsafe {
        let clCreateBufferWithProperties { context, flags, size, .. } = call;
        if call.properties.as_ref() != Some(&CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT) {
            return call.forward();
        }
        let host_ptr = clSVMAlloc { context, flags, size, alignment: 0 }.forward();
        let flags = flags | CL_MEM_USE_HOST_PTR;
        clCreateBufferWithProperties { properties: null(), flags, host_ptr, ..call }.forward()
    });
    clGetMemObjectInfo::intercept(|mut call| {
        if call.param_name == CL_MEM_DEVICE_ADDRESS_EXT {
            call.param_name = CL_MEM_HOST_PTR;
        }
        // SAFETY: on a 64-bit host, both values have the same size.
        unsafe { call.forward() }
    });
    clSetKernelArgDevicePointerEXT::intercept(move |call| {
        let arg_value = without_provenance((call.arg_value / alignment * alignment) as usize);
        let (kernel, arg_index) = (call.kernel, call.arg_index);
        // SAFETY: an allocation starts at an aligned address, so `arg_value` is still inside it.
        unsafe { clSetKernelArgSVMPointer { kernel, arg_index, arg_value }.forward() }
    });
}
