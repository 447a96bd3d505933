//! The SPIR-V instruction sets, extensions and capabilities that a device lists, with OpenCL 3.1 or
//! `cl_khr_spirv_queries`.

use crate::prelude::*;
use clvet_cl::{Error, Result};
use std::ffi::CStr;
use std::fmt;

#[derive(Clone, Copy, Debug)]
pub enum SpirvFeature {
    InstructionSet(&'static str),
    Extension(&'static str),
    /// The name and the value of a capability.
    Capability(&'static str, u32),
}

/// Reads a query that returns an array of pointers to strings.
fn query_strings(device: &Device, param: cl_device_info) -> Result<Vec<String>> {
    let read_string = |address: usize| {
        if address == 0 {
            return Err(Error::malformed("clGetDeviceInfo", "listed a null pointer as a string"));
        }
        // SAFETY: these queries return C strings. A driver that returns anything else crashes a
        // worker.
        Ok(unsafe { CStr::from_ptr(address as *const c_char) }.to_string_lossy().into_owned())
    };
    device.get_info(param).read_list::<usize>()?.into_iter().map(read_string).collect()
}

impl SpirvFeature {
    pub fn name(self) -> &'static str {
        let (Self::InstructionSet(name) | Self::Extension(name) | Self::Capability(name, _)) = self;
        name
    }

    pub fn is_listed(self, device: &Device) -> Result<bool> {
        let is_in_list =
            |param| Ok(query_strings(device, param)?.iter().any(|name| name == self.name()));
        match self {
            Self::InstructionSet(_) => is_in_list(CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS),
            Self::Extension(_) => is_in_list(CL_DEVICE_SPIRV_EXTENSIONS),
            Self::Capability(_, token) => Ok(device
                .get_info(CL_DEVICE_SPIRV_CAPABILITIES)
                .read_list::<u32>()?
                .contains(&token)),
        }
    }
}

impl fmt::Display for SpirvFeature {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let query_suffix = match self {
            Self::InstructionSet(_) => "EXTENDED_INSTRUCTION_SETS",
            Self::Extension(_) => "EXTENSIONS",
            Self::Capability(..) => "CAPABILITIES",
        };
        write!(f, "{} in CL_DEVICE_SPIRV_{query_suffix}", self.name())
    }
}
