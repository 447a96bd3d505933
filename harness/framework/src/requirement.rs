//! What a case requires of a device. An unmet requirement makes a skip.
//!
//! Baselines record requirements by name, so a name stays as it is once it is released.

use clvet_cl::sys::*;
use clvet_cl::{Device, Queue, Result, Version};
use clvet_core::Scalar;
use std::sync::Arc;

type Check = dyn Fn(&Queue) -> Result<bool> + Send + Sync;

#[derive(Clone)]
pub struct Requirement {
    name: Arc<str>,
    check: Arc<Check>,
    /// A case with this requirement checks no more than that an extension is there.
    is_nominal: bool,
}

impl Requirement {
    /// A requirement that depends on the device's queries alone. `name` follows the word "needs", and one name
    /// always means one check.
    pub fn new(
        name: impl AsRef<str>,
        check: impl Fn(&Device) -> Result<bool> + Send + Sync + 'static,
    ) -> Self {
        Self::with_queue(name, move |queue| check(queue.device()))
    }

    /// A requirement whose check takes a context or a queue.
    pub fn with_queue(
        name: impl AsRef<str>,
        check: impl Fn(&Queue) -> Result<bool> + Send + Sync + 'static,
    ) -> Self {
        Self { name: name.as_ref().into(), check: Arc::new(check), is_nominal: false }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The extensions that a case with this requirement tests: those in its name.
    pub(crate) fn extensions(&self) -> impl Iterator<Item = &str> {
        let required_names = self.name.split("without ").next().filter(|_| !self.is_nominal);
        let words = required_names.unwrap_or_default().split([' ', ',']);
        words.filter(|word| word.starts_with("cl_") || word.starts_with("cles_"))
    }

    pub(crate) fn is_met(&self, queue: &Queue) -> Result<bool> {
        (self.check)(queue)
    }

    /// Met if either is. `other` is not checked where this one is met.
    pub fn or(self, other: Requirement) -> Self {
        let name = format!("{} or {}", self.name, other.name);
        Self::with_queue(name, move |queue| Ok(self.is_met(queue)? || other.is_met(queue)?))
    }
}

/// This OpenCL version or a later one.
pub fn version(major: u32, minor: u32) -> Requirement {
    let version = Version(major, minor);
    Requirement::new(format!("OpenCL {version}"), move |device| Ok(device.version() >= version))
}

/// Exactly this version of OpenCL C.
pub fn c_version(major: u32, minor: u32) -> Requirement {
    let version = Version(major, minor);
    Requirement::new(format!("OpenCL C {version}"), move |device| {
        Ok(device.c_versions().contains(&version))
    })
}

pub fn extension(name: &'static str) -> Requirement {
    Requirement::new(name, move |device| Ok(device.has_extension(name)))
}

/// Like [`extension`], for a case that only looks for its functions or macros. Reports go on
/// naming the extension as untested.
pub fn advertised(name: &'static str) -> Requirement {
    Requirement { is_nominal: true, ..extension(name) }
}

/// An optional feature of OpenCL C 3.0, by its macro's name, that the device lists.
pub fn feature(name: &'static str) -> Requirement {
    Requirement::new(name, move |device| Ok(device.features().contains(name)))
}

/// A feature that OpenCL C 2.0 requires and 3.0 made optional. Build with
/// [`Device::format_newest_c_option`].
pub fn c2_feature(name: &'static str) -> Requirement {
    Requirement::new(format!("{name} or OpenCL C 2.0"), move |device| {
        Ok(device.features().contains(name) || device.c_versions().last() == Some(&Version(2, 0)))
    })
}

fn flag(name: &str, param: cl_device_info) -> Requirement {
    Requirement::new(name, move |device| {
        Ok(device.get_info(param).read_value::<cl_bool>()? != CL_FALSE)
    })
}

/// [`crate::Test::build_program`] checks this itself.
pub fn compiler() -> Requirement {
    flag("a compiler", CL_DEVICE_COMPILER_AVAILABLE)
}

pub fn images() -> Requirement {
    flag("images", CL_DEVICE_IMAGE_SUPPORT)
}

pub fn fp16() -> Requirement {
    extension("cl_khr_fp16")
}

pub fn fp64() -> Requirement {
    extension("cl_khr_fp64")
}

/// `long` and `ulong`, which the embedded profile leaves optional.
pub fn int64() -> Requirement {
    Requirement::new("64-bit integers", |device| {
        Ok(!device.is_embedded()?
            || device.has_extension("cles_khr_int64")
            || device.features().contains("__opencl_c_int64"))
    })
}

/// The requirement for computing with `scalar`, if there is one.
pub fn scalar(scalar: Scalar) -> Option<Requirement> {
    match scalar {
        Scalar::F16 => Some(fp16()),
        Scalar::F64 => Some(fp64()),
        Scalar::I64 | Scalar::U64 => Some(int64()),
        _ => None,
    }
}

/// Work-groups of this many items along the first dimension. A kernel's own limit may be lower,
/// which [`crate::Test::launch`] checks.
pub fn group_size(items: usize) -> Requirement {
    Requirement::new(format!("work-groups of {items}"), move |device| {
        let max_sizes = device.get_info(CL_DEVICE_MAX_WORK_ITEM_SIZES).read_list::<usize>()?;
        let max_size = device.get_info(CL_DEVICE_MAX_WORK_GROUP_SIZE).read_value::<usize>()?;
        Ok(items <= max_size && max_sizes.first().is_some_and(|&max_width| items <= max_width))
    })
}

fn bytes(label: &str, param: cl_device_info, bytes: u64) -> Requirement {
    Requirement::new(format!("{label} of {bytes} bytes"), move |device| {
        Ok(device.get_info(param).read_value::<u64>()? >= bytes)
    })
}

pub fn local_memory(size: u64) -> Requirement {
    bytes("local memory", CL_DEVICE_LOCAL_MEM_SIZE, size)
}

pub fn allocation(size: u64) -> Requirement {
    bytes("an allocation", CL_DEVICE_MAX_MEM_ALLOC_SIZE, size)
}

/// What generated kernels assume: their interpreter rounds to nearest, and lays out unions with
/// the low byte first.
pub fn little_endian_full_profile() -> Requirement {
    Requirement::new("a little-endian device of the full profile", |device| {
        Ok(!device.is_embedded()?
            && device.get_info(CL_DEVICE_ENDIAN_LITTLE).read_value::<cl_bool>()? != CL_FALSE)
    })
}
