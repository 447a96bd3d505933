//! Interceptions and queries that several faults share.

use crate::calls::*;
use clvet_cl::sys::*;
use std::ffi::CStr;
use std::ptr::null_mut;

/// Completes a `clGet*Info` call, with `bytes` as its value.
pub unsafe fn write_param_value(
    bytes: &[u8],
    size: usize,
    value: *mut c_void,
    size_ret: *mut usize,
) -> cl_int {
    if !value.is_null() && size < bytes.len() {
        return CL_INVALID_VALUE;
    }
    // SAFETY: `value` is null or has `size` bytes, and `size_ret` is null or writable.
    unsafe {
        if !value.is_null() {
            value.cast::<u8>().copy_from(bytes.as_ptr(), bytes.len());
        }
        if let Some(size_ret) = size_ret.as_mut() {
            *size_ret = bytes.len();
        }
    }
    CL_SUCCESS
}

/// The concatenated `call.strings`, or `None` if they are invalid.
pub unsafe fn read_source(call: &clCreateProgramWithSource) -> Option<String> {
    // SAFETY: a call with strings has `count` of them, each of its length or else terminated.
    unsafe {
        let pointers = std::slice::from_raw_parts(call.strings.as_ref()?, call.count as usize);
        if pointers.is_empty() || pointers.iter().any(|pointer| pointer.is_null()) {
            return None;
        }
        let mut source = Vec::new();
        for (index, &start) in pointers.iter().enumerate() {
            let length = if call.lengths.is_null() { 0 } else { *call.lengths.add(index) };
            source.extend_from_slice(match length {
                0 => CStr::from_ptr(start).to_bytes(),
                length => std::slice::from_raw_parts(start.cast(), length),
            });
        }
        Some(String::from_utf8_lossy(&source).into_owned())
    }
}

/// Forwards `call` with `source` instead of its strings.
pub unsafe fn forward_with_source(call: clCreateProgramWithSource, source: &str) -> cl_program {
    let source = format!("{source}\0");
    let strings = &mut source.as_ptr().cast();
    // SAFETY: there is one terminated string, and the caller guarantees the other arguments.
    unsafe {
        clCreateProgramWithSource { count: 1, strings, lengths: std::ptr::null(), ..call }.forward()
    }
}

/// A compiler bug: every program is built from `transform(source)`.
pub fn rewrite_source(transform: impl Fn(&str) -> String + Send + Sync + 'static) {
    // SAFETY: the arguments are the caller's own.
    clCreateProgramWithSource::intercept(move |call| unsafe {
        match read_source(&call) {
            Some(source) => forward_with_source(call, &transform(&source)),
            None => call.forward(),
        }
    });
}

/// A miscompilation, expressed as the change of source that has the same effect.
pub fn replace_in_source(original: &'static str, replacement: &'static str) {
    rewrite_source(move |source| source.replace(original, replacement));
}

/// A bug in a builtin: `definitions`, such as a macro of the builtin's name, precede every source.
pub fn prepend_source(definitions: &'static str) {
    rewrite_source(move |source| format!("{definitions}\n{source}"));
}

pub unsafe fn get_kernel_name(kernel: cl_kernel) -> String {
    let mut name = [0u8; 256];
    let (param_value_size, param_value) = (name.len(), name.as_mut_ptr().cast());
    let query = clGetKernelInfo {
        kernel,
        param_name: CL_KERNEL_FUNCTION_NAME,
        param_value_size,
        param_value,
        param_value_size_ret: null_mut(),
    };
    // SAFETY: the caller guarantees a valid `kernel`, and the size is that of the buffer.
    unsafe { query.forward() };
    clvet_cl::info::decode_string(&name)
}

/// Runs `hook` ahead of every launch of the kernel `kernel_name`.
pub fn run_before_launch(
    kernel_name: &'static str,
    hook: impl Fn(&mut clEnqueueNDRangeKernel) + Send + Sync + 'static,
) {
    // SAFETY: the arguments are the caller's own.
    clEnqueueNDRangeKernel::intercept(move |mut call| unsafe {
        if get_kernel_name(call.kernel) == kernel_name {
            hook(&mut call);
        }
        call.forward()
    });
}

/// Makes `clGetDeviceInfo` return `value` for `param_name`.
pub fn override_device_info(param_name: cl_device_info, value: impl Into<Vec<u8>>) {
    let value = value.into();
    // SAFETY: the arguments are the caller's own.
    clGetDeviceInfo::intercept(move |call| unsafe {
        if call.param_name != param_name {
            return call.forward();
        }
        write_param_value(
            &value,
            call.param_value_size,
            call.param_value,
            call.param_value_size_ret,
        )
    });
}
