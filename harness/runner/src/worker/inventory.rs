//! Describes the platforms and devices that the loader enumerates.

use crate::protocol::{Inventory, Platform};
use anyhow::{Context, Result, anyhow};
use clvet_cl::discovery::{self, RootDevice};
use clvet_cl::loader;
use clvet_cl::sys::*;
use clvet_core::os::{self, SharedLibrary};
use clvet_results::{DeviceInfo, Library};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

const DEVICE_TYPES: [(cl_device_type, &str); 4] = [
    (CL_DEVICE_TYPE_CPU, "cpu"),
    (CL_DEVICE_TYPE_GPU, "gpu"),
    (CL_DEVICE_TYPE_ACCELERATOR, "accelerator"),
    (CL_DEVICE_TYPE_CUSTOM, "custom"),
];

fn load_icd_loader() -> Result<Option<PathBuf>> {
    loader::load().map_err(|message| {
        anyhow!(
            "no OpenCL loader: {message}\nInstall one (Debian and Ubuntu: apt install \
             ocl-icd-libopencl1), or set {} to a {}.",
            loader::PATH_VARIABLE,
            os::OPENCL_LOADER_NAME
        )
    })
}

/// `icd` is the driver that the user named. With `with_hashes`, each library is hashed.
pub fn query_inventory(icd: Option<&Path>, with_hashes: bool) -> Result<Inventory> {
    let loader = describe_library(load_icd_loader()?, with_hashes)?;
    let mut platforms = Vec::new();
    let mut loader_platforms = BTreeSet::new();
    for (platform_index, platform) in discovery::list_platforms()?.iter().enumerate() {
        // ocl-icd repeats a platform for each file or variable that names its driver.
        if !loader_platforms.insert(platform.id()) {
            continue;
        }
        let info = describe_platform(platform_index, platform, with_hashes)?;
        let result = platform.list_devices();
        let devices = result.iter().flatten().enumerate();
        let devices =
            devices.map(|(index, device)| describe_device(&info, index, device)).collect();
        platforms.push(Platform { devices, info, error: result.err().map(|it| it.to_string()) });
    }
    let mut absent_drivers = Vec::new();
    if let Some(icd) = icd {
        // The loader reports no error when it cannot open a driver.
        SharedLibrary::open(icd).map_err(|message| anyhow!("cannot load the driver: {message}"))?;
        // Some loaders enumerate the installed drivers in addition to `icd`.
        let is_from_icd = |platform: &Platform| Path::new(&platform.info.library.path) == icd;
        if platforms.iter().any(is_from_icd) {
            platforms.retain(is_from_icd);
        }
    } else {
        absent_drivers = super::installed::find_absent_drivers(&loader_platforms);
    }
    Ok(Inventory { loader, platforms, absent_drivers })
}

/// The device that an earlier inventory described as `info`.
pub fn find_device(info: &DeviceInfo) -> Result<RootDevice> {
    load_icd_loader()?;
    let (platform_index, device_index) = info.index;
    let format_error =
        || format!("the device is no longer at index {platform_index}.{device_index}");
    let platforms = discovery::list_platforms()?;
    let devices = platforms.get(platform_index).with_context(format_error)?.list_devices()?;
    let device = devices.get(device_index).copied();
    device.filter(|it| it.query_string(CL_DEVICE_NAME) == info.name).with_context(format_error)
}

fn describe_platform(
    index: usize,
    platform: &discovery::Platform,
    with_hashes: bool,
) -> Result<DeviceInfo> {
    Ok(DeviceInfo {
        index: (index, 0),
        platform: platform.query_string(CL_PLATFORM_NAME),
        platform_vendor: platform.query_string(CL_PLATFORM_VENDOR),
        platform_version: platform.query_string(CL_PLATFORM_VERSION),
        icd_suffix: platform.query_string(CL_PLATFORM_ICD_SUFFIX_KHR),
        library: describe_library(platform.find_library_path(), with_hashes)?,
        ..DeviceInfo::default()
    })
}

fn describe_device(platform: &DeviceInfo, index: usize, device: &RootDevice) -> DeviceInfo {
    let device_type = device.query_type();
    let extensions: BTreeSet<_> =
        device.query_string(CL_DEVICE_EXTENSIONS).split_whitespace().map(String::from).collect();
    DeviceInfo {
        index: (platform.index.0, index),
        name: device.query_string(CL_DEVICE_NAME),
        vendor: device.query_string(CL_DEVICE_VENDOR),
        types: DEVICE_TYPES
            .iter()
            .filter(|(bit, _)| device_type & bit != 0)
            .map(|(_, name)| name.to_string())
            .collect(),
        version: device.query_string(CL_DEVICE_VERSION),
        driver_version: device.query_string(CL_DRIVER_VERSION),
        extensions: extensions.into_iter().collect(),
        ..platform.clone()
    }
}

fn describe_library(path: Option<PathBuf>, with_hashes: bool) -> Result<Library> {
    let Some(path) = path else { return Ok(Library::default()) };
    let hash = if with_hashes { super::libraries::hash_file(&path)? } else { String::new() };
    Ok(Library { path: path.to_string_lossy().into_owned(), hash })
}
