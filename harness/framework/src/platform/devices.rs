//! Devices other than the one under test: its sub-devices and the rest of its platform.

use super::param;
use crate::prelude::*;
use clvet_cl::{Object, ObjectKind, Result, call, create, query};
use std::ptr::null_mut;

/// A partition scheme, or one of its values.
pub type PartitionProperty = cl_device_partition_property;

/// The devices of `device_type` on the platform of `device`.
pub fn get_device_ids(device: &Device, device_type: cl_device_type) -> Result<Vec<cl_device_id>> {
    let (platform, mut count) = (device.platform(), 0);
    // SAFETY: `ids` has `num_entries` elements.
    unsafe {
        match call!(clGetDeviceIDs(platform, device_type, 0, null_mut(), &mut count)) {
            Err(error) if error.code() == Some(CL_DEVICE_NOT_FOUND) => return Ok(Vec::new()),
            result => result?,
        }
        let mut ids = vec![null_mut(); count as usize];
        call!(clGetDeviceIDs(platform, device_type, count, ids.as_mut_ptr(), null_mut()))?;
        Ok(ids)
    }
}

/// Whether the `CL_DEVICE_TYPE` of `device` has a bit of `device_type`.
///
/// # Safety
/// `device` is live.
pub unsafe fn has_device_type(device: cl_device_id, device_type: cl_device_type) -> Result<bool> {
    // SAFETY: the caller guarantees `device`.
    unsafe { query!(clGetDeviceInfo(device, CL_DEVICE_TYPE)) }
        .read_value()
        .map(|bits: u64| bits & device_type != 0)
}

/// A device type that no device of the platform has. Skips if there is none.
pub fn find_absent_device_type(t: &Test) -> std::result::Result<cl_device_type, TestError> {
    for device_type in [CL_DEVICE_TYPE_ACCELERATOR, CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_CPU] {
        let ids = get_device_ids(t.device(), CL_DEVICE_TYPE_ALL)?;
        // SAFETY: root devices are never released.
        let has_type = |id| unsafe { has_device_type(id, device_type) };
        if ids.into_iter().all(|id| matches!(has_type(id), Ok(false))) {
            return Ok(device_type);
        }
    }
    Err(TestError::unsupported("a platform that lacks a type of device"))
}

pub fn get_compute_unit_count(device: &Device) -> Result<PartitionProperty> {
    Ok(param!(CL_DEVICE_MAX_COMPUTE_UNITS).query_unsigned(device)? as PartitionProperty)
}

pub fn get_max_sub_device_count(device: &Device) -> Result<PartitionProperty> {
    Ok(param!(CL_DEVICE_PARTITION_MAX_SUB_DEVICES).query_unsigned(device)? as PartitionProperty)
}

/// Dereferences to its [`Device`], and releases it when dropped.
pub struct SubDevice {
    device: Device,
    _reference: Object,
}

impl std::ops::Deref for SubDevice {
    type Target = Device;

    fn deref(&self) -> &Device {
        &self.device
    }
}

/// Calls `clCreateSubDevices`. `properties` is zero-terminated.
pub fn create_sub_devices(
    device: &Device,
    properties: &[PartitionProperty],
) -> Result<Vec<SubDevice>> {
    assert_eq!(properties.last(), Some(&0));
    let (parent, properties, mut count) = (device.raw(), properties.as_ptr(), 0);
    // SAFETY: `properties` is terminated, `ids` has `count` elements, and each reference is owned
    // once.
    unsafe {
        call!(clCreateSubDevices(parent, properties, 0, null_mut(), &mut count))?;
        let mut ids = vec![null_mut(); count as usize];
        call!(clCreateSubDevices(parent, properties, count, ids.as_mut_ptr(), null_mut()))?;
        let adopt_device = |id| {
            let _reference = Object::adopt(ObjectKind::Device, "clCreateSubDevices", id)?;
            Ok(SubDevice { device: Device::new(id)?, _reference })
        };
        ids.into_iter().map(adopt_device).collect()
    }
}

/// Two sub-devices of one compute unit each. It requires partitioning by counts.
pub fn create_two_sub_devices(device: &Device) -> Result<Vec<SubDevice>> {
    create_sub_devices(device, &[CL_DEVICE_PARTITION_BY_COUNTS, 1, 1, 0, 0])
}

/// A device that `scheme` partitions into two or more sub-devices.
pub fn partitionable(scheme: PartitionProperty) -> Requirement {
    let description = match scheme {
        CL_DEVICE_PARTITION_EQUALLY => "equally",
        CL_DEVICE_PARTITION_BY_COUNTS => "by counts",
        _ => "by affinity domain",
    };
    Requirement::new(format!("a device that can be partitioned {description}"), move |device| {
        Ok(device
            .get_info(CL_DEVICE_PARTITION_PROPERTIES)
            .read_list::<PartitionProperty>()?
            .contains(&scheme)
            && device.get_info(CL_DEVICE_PARTITION_MAX_SUB_DEVICES).read_value::<cl_uint>()? >= 2)
    })
}

/// Another root device of the platform that can run kernels.
fn find_other_root_device(device: &Device) -> Result<Option<Device>> {
    for id in
        get_device_ids(device, CL_DEVICE_TYPE_ALL)?.into_iter().filter(|&id| id != device.raw())
    {
        // SAFETY: root devices are never released.
        let other = unsafe { Device::new(id) }?;
        let is_true =
            |param| Ok::<_, clvet_cl::Error>(other.get_info(param).read_value::<cl_bool>()? != 0);
        if is_true(CL_DEVICE_AVAILABLE)? && is_true(CL_DEVICE_COMPILER_AVAILABLE)? {
            return Ok(Some(other));
        }
    }
    Ok(None)
}

pub fn second_root_device() -> Requirement {
    Requirement::new("a second device on the platform", |device| {
        Ok(find_other_root_device(device)?.is_some())
    })
}

/// Two devices that can share a context.
#[derive(Clone, Copy, Debug)]
pub enum DevicePair {
    RootDevices,
    SubDevices,
}

impl DevicePair {
    /// Both kinds of pair, with their requirements.
    pub fn list_all() -> ParamSet<Self> {
        variants([Self::RootDevices, Self::SubDevices])
            .with_requirements(|pair| [pair.requirement()])
    }

    pub fn requirement(self) -> Requirement {
        match self {
            Self::RootDevices => second_root_device(),
            Self::SubDevices => partitionable(CL_DEVICE_PARTITION_BY_COUNTS),
        }
    }

    /// Sub-devices are never released. A driver that frees one while its own threads still use it
    /// would crash in the next case.
    pub fn get_devices(self, device: &Device) -> Result<Vec<Device>> {
        Ok(match self {
            Self::RootDevices => {
                [device.clone()].into_iter().chain(find_other_root_device(device)?).collect()
            }
            Self::SubDevices => clvet_core::leak(create_two_sub_devices(device)?)
                .iter()
                .map(|sub_device| sub_device.device.clone())
                .collect(),
        })
    }
}

/// A device that is not in the shared context, for a negative test. It has the requirement of
/// `pair`.
pub fn get_foreign_device(
    fixture: &crate::negative::CallFixture,
    pair: DevicePair,
) -> Result<cl_device_id> {
    Ok(pair.get_devices(fixture.device())?[1].raw())
}

/// Creates one context of all `devices`, and returns a wrapper of it for each device.
pub fn create_shared_context(devices: &[Device]) -> Result<Vec<Context>> {
    let ids: Vec<_> = devices.iter().map(Device::raw).collect();
    let properties = [CL_CONTEXT_PLATFORM, devices[0].platform() as cl_context_properties, 0];
    let (properties, count) = (properties.as_ptr(), ids.len() as cl_uint);
    // SAFETY: `properties` is zero-terminated, and the context has each of `devices`.
    unsafe {
        let object =
            create!(Context, clCreateContext(properties, count, ids.as_ptr(), None, null_mut()))?;
        Ok(devices.iter().map(|device| Context::from_object(object.clone(), device)).collect())
    }
}
