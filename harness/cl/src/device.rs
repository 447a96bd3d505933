//! A device, and the properties that decide which cases apply.

use crate::format::Enum;
use crate::info::Query;
use crate::sys::*;
use crate::{Error, Result, call, query};
use clvet_core::Version;
use std::collections::BTreeSet;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Device(Arc<Properties>);

#[derive(Debug)]
struct Properties {
    id: usize,
    platform: usize,
    version: Version,
    c_versions: BTreeSet<Version>,
    extensions: BTreeSet<String>,
    features: BTreeSet<String>,
}

impl Device {
    /// # Safety
    /// `id` is a device that outlives the result.
    pub unsafe fn new(id: cl_device_id) -> Result<Self> {
        // SAFETY: the caller guarantees `id`.
        let get_info = |param| unsafe { query!(clGetDeviceInfo(id, param)) };
        let read_version = |param, prefix| {
            let text = get_info(param).read_string()?;
            let message =
                || format!("returned {text:?} for {}, expected \"{prefix}X.Y...\"", Enum(param));
            Version::parse(&text, prefix)
                .ok_or_else(|| Error::malformed("clGetDeviceInfo", message()))
        };
        let version = read_version(CL_DEVICE_VERSION, "OpenCL ")?;
        let (mut c_versions, mut features) = (BTreeSet::new(), BTreeSet::new());
        if version >= Version(3, 0) {
            let entries = get_info(CL_DEVICE_OPENCL_C_ALL_VERSIONS).read_name_versions()?;
            c_versions.extend(entries.iter().map(|(_, packed)| Version::unpack(*packed)));
            let entries = get_info(CL_DEVICE_OPENCL_C_FEATURES).read_name_versions()?;
            features.extend(entries.into_iter().map(|(name, _)| name));
        } else {
            let highest = read_version(CL_DEVICE_OPENCL_C_VERSION, "OpenCL C ")?;
            let all = [Version(1, 0), Version(1, 1), Version(1, 2), Version(2, 0)];
            c_versions.extend(all.into_iter().filter(|&version| version <= highest));
        }
        let extensions = get_info(CL_DEVICE_EXTENSIONS).read_string()?;
        Ok(Self(Arc::new(Properties {
            id: id as usize,
            platform: get_info(CL_DEVICE_PLATFORM).read_value()?,
            version,
            c_versions,
            extensions: extensions.split_whitespace().map(String::from).collect(),
            features,
        })))
    }

    pub fn raw(&self) -> cl_device_id {
        self.0.id as cl_device_id
    }

    pub fn platform(&self) -> cl_platform_id {
        self.0.platform as cl_platform_id
    }

    pub fn get_info(&self, param: cl_device_info) -> Query<'_> {
        // SAFETY: the device is live.
        unsafe { query!(clGetDeviceInfo(self.raw(), param)) }
    }

    pub fn get_platform_info(&self, param: cl_platform_info) -> Query<'_> {
        // SAFETY: platforms are never released.
        unsafe { query!(clGetPlatformInfo(self.platform(), param)) }
    }

    /// The OpenCL version.
    pub fn version(&self) -> Version {
        self.0.version
    }

    /// The OpenCL C versions that the compiler accepts.
    pub fn c_versions(&self) -> &BTreeSet<Version> {
        &self.0.c_versions
    }

    /// The build option that selects the newest OpenCL C version.
    pub fn format_newest_c_option(&self) -> String {
        let newest = self.0.c_versions.last().filter(|&&version| version > Version(1, 0));
        newest.map(|version| format!("-cl-std=CL{version}")).unwrap_or_default()
    }

    pub fn extensions(&self) -> &BTreeSet<String> {
        &self.0.extensions
    }

    pub fn has_extension(&self, name: &str) -> bool {
        self.0.extensions.contains(name)
    }

    /// The optional features of OpenCL C 3.0 and later that the device lists.
    pub fn features(&self) -> &BTreeSet<String> {
        &self.0.features
    }

    pub fn is_embedded(&self) -> Result<bool> {
        Ok(self.get_info(CL_DEVICE_PROFILE).read_string()? == "EMBEDDED_PROFILE")
    }

    /// Tells the platform that it may free its compiler.
    pub fn unload_compiler(&self) -> Result<()> {
        // SAFETY: platforms are never released.
        unsafe { call!(clUnloadPlatformCompiler(self.platform())) }
    }
}

#[cfg(test)]
mod tests {
    use super::Version;

    #[test]
    fn versions_are_read_from_strings_and_packed_numbers() {
        assert_eq!(Version::parse("OpenCL 3.0 CUDA", "OpenCL "), Some(Version(3, 0)));
        assert_eq!(Version::parse("OpenCL C 1.2", "OpenCL C "), Some(Version(1, 2)));
        assert_eq!(Version::parse("OpenCL C 1.2", "OpenCL "), None);
        assert_eq!(Version::parse("OpenCL 3", "OpenCL "), None);
        assert_eq!(Version::unpack(3 << 22 | 1 << 12 | 7), Version(3, 1));
    }
}
