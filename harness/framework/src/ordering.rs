//! The memory orders and scopes of OpenCL C, and their requirements.

use crate::groups;
use crate::requirement::{self, Requirement};
use clvet_cl::Version;
use clvet_cl::sys::*;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Relaxed,
    Acquire,
    Release,
    AcqRel,
    SeqCst,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    SubGroup,
    WorkGroup,
    Device,
    AllSvmDevices,
    AllDevices,
}

/// Requires `bit` in `CL_DEVICE_ATOMIC_FENCE_CAPABILITIES`. Devices before OpenCL 3.0 have all
/// bits.
fn require_fence_capability(name: &str, bit: cl_device_atomic_capabilities) -> Requirement {
    Requirement::new(format!("fences with {name}"), move |device| {
        Ok(device.version() < Version(3, 0)
            || device.get_info(CL_DEVICE_ATOMIC_FENCE_CAPABILITIES).read_value::<u64>()? & bit != 0)
    })
}

impl Order {
    pub const ALL: [Self; 5] =
        [Self::Relaxed, Self::Acquire, Self::Release, Self::AcqRel, Self::SeqCst];

    /// The requirement of an atomic operation with this argument.
    pub fn requirement(self) -> Option<Requirement> {
        match self {
            Self::Relaxed => None,
            Self::SeqCst => Some(requirement::c2_feature("__opencl_c_atomic_order_seq_cst")),
            _ => Some(requirement::c2_feature("__opencl_c_atomic_order_acq_rel")),
        }
    }

    pub fn fence_requirements(self) -> Vec<Requirement> {
        let capability =
            require_fence_capability("sequential consistency", CL_DEVICE_ATOMIC_ORDER_SEQ_CST);
        self.requirement()
            .into_iter()
            .chain([capability])
            .filter(|_| self == Self::SeqCst)
            .collect()
    }
}

impl Scope {
    pub const ALL: [Self; 5] =
        [Self::SubGroup, Self::WorkGroup, Self::Device, Self::AllSvmDevices, Self::AllDevices];

    /// The requirement of an atomic operation with this argument.
    pub fn requirement(self) -> Option<Requirement> {
        const ALL_DEVICES: &str = "__opencl_c_atomic_scope_all_devices";
        match self {
            Self::SubGroup => Some(groups::sub_groups()),
            Self::WorkGroup => None,
            Self::Device => Some(requirement::c2_feature("__opencl_c_atomic_scope_device")),
            Self::AllSvmDevices => Some(requirement::c2_feature(ALL_DEVICES)),
            Self::AllDevices => Some(requirement::feature(ALL_DEVICES)),
        }
    }

    pub fn fence_requirements(self) -> Vec<Requirement> {
        let capability = match self {
            Self::SubGroup | Self::WorkGroup => None,
            Self::Device => {
                Some(require_fence_capability("device scope", CL_DEVICE_ATOMIC_SCOPE_DEVICE))
            }
            _ => Some(require_fence_capability(
                "all-devices scope",
                CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES,
            )),
        };
        self.requirement().into_iter().chain(capability).collect()
    }
}

/// As in OpenCL C.
impl fmt::Display for Order {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let names = ["relaxed", "acquire", "release", "acq_rel", "seq_cst"];
        write!(f, "memory_order_{}", names[*self as usize])
    }
}

/// As in OpenCL C.
impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let names = ["sub_group", "work_group", "device", "all_svm_devices", "all_devices"];
        write!(f, "memory_scope_{}", names[*self as usize])
    }
}
