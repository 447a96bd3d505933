//! Makes a device advertise more extensions, and implement their queries.

use crate::calls::*;
use crate::helpers::write_param_value;
use clvet_cl::ext::{COMMAND_BUFFER, MUTABLE_DISPATCH};
use clvet_cl::sys::*;
use std::ptr::null_mut;

pub const DEVICE_ADDRESS: &str = "cl_ext_buffer_device_address";
pub const PCI_BUS_INFO: &str = "cl_khr_pci_bus_info";
pub const EXTENDED_VERSIONING: &str = "cl_khr_extended_versioning";

/// The driver's complete value for `call.param_name`.
unsafe fn query_driver(call: clGetDeviceInfo) -> Vec<u8> {
    let mut size = 0;
    // SAFETY: the caller guarantees a valid `device`, and the size is that of the buffer.
    unsafe {
        clGetDeviceInfo { param_value: null_mut(), param_value_size_ret: &mut size, ..call }
            .forward();
        let mut bytes = vec![0u8; size];
        let (param_value, param_value_size_ret) = (bytes.as_mut_ptr().cast(), null_mut());
        clGetDeviceInfo { param_value_size: size, param_value, param_value_size_ret, ..call }
            .forward();
        bytes
    }
}

/// `version` is a `cl_version`.
fn encode_name_version(name: &str, version: u32) -> Vec<u8> {
    let mut entry = [&version.to_ne_bytes(), name.as_bytes()].concat();
    entry.resize(size_of::<cl_name_version>(), 0);
    entry
}

/// The entry of an emulated extension. The cases require revision 1.0.2 of `DEVICE_ADDRESS`.
fn encode_emulated_entry(name: &str) -> Vec<u8> {
    encode_name_version(name, 1 << 22 | if name == DEVICE_ADDRESS { 2 } else { 0 })
}

/// Gives the driver's command buffers revision 1.0.0, and its mutable dispatch 0.9.4, the first
/// that goes with that one.
fn raise_revision(entry: &[u8]) -> Vec<u8> {
    let revisions = [(COMMAND_BUFFER, 1 << 22), (MUTABLE_DISPATCH, 9 << 12 | 4)];
    let entry_name = entry[size_of::<u32>()..].split(|&byte| byte == 0).next();
    let revision = revisions.into_iter().find(|(name, _)| Some(name.as_bytes()) == entry_name);
    revision.map_or(entry.into(), |(name, version)| encode_name_version(name, version))
}

/// Adds `names` to the extension lists, and returns the given value for each query in
/// `param_values`.
pub fn advertise_extensions(names: &'static [&str], param_values: Vec<(cl_device_info, Vec<u32>)>) {
    intercept_queries(names, param_values, <[u8]>::to_vec);
}

/// Like [`advertise_extensions`], and reports revision 1.0.0 of command buffers.
pub fn advertise_with_ratified_command_buffers(
    names: &'static [&str],
    param_values: Vec<(cl_device_info, Vec<u32>)>,
) {
    intercept_queries(names, param_values, raise_revision);
}

/// `map_entry` changes each `cl_name_version` of the driver's own extensions.
fn intercept_queries(
    names: &'static [&str],
    param_values: Vec<(cl_device_info, Vec<u32>)>,
    map_entry: fn(&[u8]) -> Vec<u8>,
) {
    // SAFETY: the arguments are the caller's own.
    clGetDeviceInfo::intercept(move |call| unsafe {
        let bytes = match call.param_name {
            CL_DEVICE_EXTENSIONS => {
                [names.join(" ").as_bytes(), b" ", &query_driver(call)].concat()
            }
            CL_DEVICE_EXTENSIONS_WITH_VERSION => names
                .iter()
                .flat_map(|name| encode_emulated_entry(name))
                .chain(query_driver(call).chunks(size_of::<cl_name_version>()).flat_map(map_entry))
                .collect(),
            param_name => match param_values.iter().find(|(key, _)| *key == param_name) {
                Some((_, words)) => words.iter().flat_map(|word| word.to_ne_bytes()).collect(),
                None => return call.forward(),
            },
        };
        write_param_value(
            &bytes,
            call.param_value_size,
            call.param_value,
            call.param_value_size_ret,
        )
    });
}
