//! Enumerates platforms and devices through opencl3. These calls are not under test, so a failed
//! query gives an empty value, and the cases report it.

use crate::entry::Entry;
use crate::sys::*;
use crate::{Result, check_code, heartbeat, loader};
use clvet_core::os;
use std::path::PathBuf;

/// Runs `call`, which calls `entry` through opencl3, and reports it to the heartbeat. A crash or a
/// hang in it then names `entry` and has that entry point's timeout.
pub fn monitor_call<T>(entry: Entry, call: impl FnOnce() -> opencl3::Result<T>) -> Result<T> {
    heartbeat::enter(entry as usize);
    let result = call();
    let code = result.as_ref().err().map_or(CL_SUCCESS, |error| error.0);
    heartbeat::leave(entry as usize, code);
    check_code(entry.name(), code)?;
    Ok(result.expect("opencl3 never returns CL_SUCCESS as an error"))
}

/// The string that `query` returns, trimmed, or an empty one if it fails.
fn query_trimmed_string(entry: Entry, query: impl FnOnce() -> opencl3::Result<Vec<u8>>) -> String {
    let bytes = monitor_call(entry, query).unwrap_or_default();
    let terminated = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
    String::from_utf8_lossy(terminated).trim().to_owned()
}

/// The platforms in the loader's order, which may repeat one. Call [`loader::load`] first.
pub fn list_platforms() -> Result<Vec<Platform>> {
    match monitor_call(Entry::clGetPlatformIDs, opencl3::platform::get_platforms) {
        Err(error) if error.code() == Some(CL_PLATFORM_NOT_FOUND_KHR) => Ok(Vec::new()),
        result => Ok(result?.into_iter().map(Platform).collect()),
    }
}

pub struct Platform(opencl3::platform::Platform);

impl Platform {
    pub fn id(&self) -> cl_platform_id {
        self.0.id()
    }

    pub fn query_string(&self, param_name: cl_platform_info) -> String {
        query_trimmed_string(Entry::clGetPlatformInfo, || self.0.get_data(param_name))
    }

    pub fn list_devices(&self) -> Result<Vec<RootDevice>> {
        match monitor_call(Entry::clGetDeviceIDs, || self.0.get_devices(CL_DEVICE_TYPE_ALL)) {
            Err(error) if error.code() == Some(CL_DEVICE_NOT_FOUND) => Ok(Vec::new()),
            result => Ok(result?.into_iter().map(|id| RootDevice(id.into())).collect()),
        }
    }

    /// The path of the driver's library.
    pub fn find_library_path(&self) -> Option<PathBuf> {
        let extensions = self.query_string(CL_PLATFORM_EXTENSIONS);
        extensions.split_whitespace().find(|&name| name == "cl_khr_icd")?;
        // SAFETY: the platform has cl_khr_icd, and every version has this entry point.
        os::find_library_containing(unsafe {
            loader::get_dispatch_address(Entry::clGetDeviceIDs, self.id())
        })
    }
}

/// A device that `clGetDeviceIDs` returned.
#[derive(Clone, Copy)]
pub struct RootDevice(opencl3::device::Device);

impl RootDevice {
    pub fn id(&self) -> cl_device_id {
        self.0.id()
    }

    pub fn query_string(&self, param_name: cl_device_info) -> String {
        query_trimmed_string(Entry::clGetDeviceInfo, || self.0.get_data(param_name))
    }

    /// `CL_DEVICE_TYPE`, or 0 if the query fails.
    pub fn query_type(&self) -> cl_device_type {
        monitor_call(Entry::clGetDeviceInfo, || self.0.dev_type()).unwrap_or(0)
    }

    /// The same device in the layer that cases use.
    pub fn open(&self) -> Result<crate::Device> {
        // SAFETY: root devices are never released.
        unsafe { crate::Device::new(self.id()) }
    }
}
