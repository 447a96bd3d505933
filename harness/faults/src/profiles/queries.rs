//! Reads and changes the values of `clGet*Info` calls.

use crate::calls::*;
use clvet_cl::info::decode_string;
use clvet_cl::sys::*;

/// The complete value of the `clGet*Info` call `$call`, or its error code. Needs `unsafe`.
macro_rules! read_info {
    ($call:expr) => {{
        let (mut call, mut size) = ($call, 0);
        (call.param_value, call.param_value_size) = (std::ptr::null_mut(), 0);
        call.param_value_size_ret = &mut size;
        let mut code = call.forward();
        let mut bytes = vec![0u8; size];
        if code == CL_SUCCESS && size > 0 {
            (call.param_value, call.param_value_size) = (bytes.as_mut_ptr().cast(), size);
            code = call.forward();
        }
        if code == CL_SUCCESS { Ok(bytes) } else { Err(code) }
    }};
}
pub(super) use read_info;

/// Replaces each value of `$entry` whose `param_name` satisfies `$is_affected` with
/// `$transform(param_name, value)`. The driver still validates the other arguments.
macro_rules! transform_info {
    ($entry:ident, $is_affected:expr, $transform:expr) => {{
        let (is_affected, transform) = ($is_affected, $transform);
        // SAFETY: the arguments are the caller's own.
        $entry::intercept(move |call| unsafe {
            if !is_affected(call.param_name) {
                return call.forward();
            }
            match $crate::profiles::queries::read_info!(call) {
                Ok(value) => $crate::helpers::write_param_value(
                    &transform(call.param_name, value),
                    call.param_value_size,
                    call.param_value,
                    call.param_value_size_ret,
                ),
                Err(code) => code,
            }
        })
    }};
}
pub(super) use transform_info;

/// Decodes a `cl_uint`, a `cl_ulong` or a `size_t`.
pub fn decode_integer(bytes: &[u8]) -> u64 {
    match bytes.try_into() {
        Ok(bytes) => u32::from_ne_bytes(bytes).into(),
        Err(_) => bytes.try_into().map_or(0, u64::from_ne_bytes),
    }
}

/// Lowers each integer query in `limits` to its limit. A lower value of the driver stays.
pub fn limit_device_info(limits: impl IntoIterator<Item = (cl_device_info, u64)>) {
    let limits: &[_] = Vec::from_iter(limits).leak();
    let find_limit = move |param_name| limits.iter().find(|limit| limit.0 == param_name);
    transform_info!(
        clGetDeviceInfo,
        move |param_name| find_limit(param_name).is_some(),
        move |param_name, value: Vec<u8>| {
            let lowered = decode_integer(&value).min(find_limit(param_name).unwrap().1);
            match value.len() {
                4 => (lowered as u32).to_ne_bytes().to_vec(),
                _ => lowered.to_ne_bytes().to_vec(),
            }
        }
    );
}

pub fn transform_device_info(
    param_name: cl_device_info,
    transform: impl Fn(Vec<u8>) -> Vec<u8> + Send + Sync + 'static,
) {
    transform_info!(clGetDeviceInfo, move |name| name == param_name, move |_, value| transform(
        value
    ));
}

pub fn set_device_string(param_name: cl_device_info, text: &'static str) {
    transform_device_info(param_name, move |_| format!("{text}\0").into_bytes());
}

pub fn set_platform_string(param_name: cl_platform_info, text: &'static str) {
    let value = move |_, _| format!("{text}\0").into_bytes();
    transform_info!(clGetPlatformInfo, move |name| name == param_name, value);
}

/// Adds version 1.0.0 of `name` to both extension lists.
pub fn list_extension(name: &'static str) {
    transform_device_info(CL_DEVICE_EXTENSIONS, move |list| {
        [name.as_bytes(), b" ", &list].concat()
    });
    transform_device_info(CL_DEVICE_EXTENSIONS_WITH_VERSION, move |list| {
        let mut entry = [&(1u32 << 22).to_ne_bytes(), name.as_bytes()].concat();
        entry.resize(size_of::<cl_name_version>(), 0);
        [entry, list].concat()
    });
}

/// Removes `names` from the extension lists and from `CL_DEVICE_OPENCL_C_FEATURES`.
pub fn unlist_names(names: &'static [&str]) {
    transform_device_info(CL_DEVICE_EXTENSIONS, move |list| {
        let list = decode_string(&list);
        let kept: Vec<_> = list.split_whitespace().filter(|name| !names.contains(name)).collect();
        (kept.join(" ") + "\0").into_bytes()
    });
    for param_name in [CL_DEVICE_EXTENSIONS_WITH_VERSION, CL_DEVICE_OPENCL_C_FEATURES] {
        transform_device_info(param_name, move |list| {
            let (entries, _) = list.as_chunks::<{ size_of::<cl_name_version>() }>();
            let kept =
                entries.iter().filter(|entry| !names.contains(&&*decode_string(&entry[4..])));
            kept.flatten().copied().collect()
        });
    }
}

/// The source that the driver has for `program`, which is empty if there is none.
pub unsafe fn get_program_source(program: cl_program) -> String {
    let query = clGetProgramInfo { program, param_name: CL_PROGRAM_SOURCE, ..Default::default() };
    // SAFETY: the caller guarantees that `program` is valid or null.
    decode_value(unsafe { read_info!(query) }.unwrap_or_default())
}

/// Decodes a string without its terminator. Unlike `decode_string`, it is fast on a long value.
pub fn decode_value(mut bytes: Vec<u8>) -> String {
    bytes.pop();
    String::from_utf8_lossy_owned(bytes)
}

/// The source of the program of `kernel`.
pub unsafe fn get_kernel_source(kernel: cl_kernel) -> String {
    let query = clGetKernelInfo { kernel, param_name: CL_KERNEL_PROGRAM, ..Default::default() };
    // SAFETY: the caller guarantees that `kernel` is valid or null, and so is its program.
    unsafe { get_program_source(decode_integer(&read_info!(query).unwrap_or_default()) as _) }
}

/// The driver's value of `param_name` for the only device of `kernel`, or no bytes.
pub unsafe fn get_work_group_info(
    kernel: cl_kernel,
    param_name: cl_kernel_work_group_info,
) -> Vec<u8> {
    let query = clGetKernelWorkGroupInfo { kernel, param_name, ..Default::default() };
    // SAFETY: the caller guarantees that `kernel` is valid or null.
    unsafe { read_info!(query) }.unwrap_or_default()
}
