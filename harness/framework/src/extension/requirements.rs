//! Requirements on the revisions and capabilities of extensions. Signatures differ by revision, so
//! a case calls an extension function only if its requirement is met.

use crate::prelude::*;
use clvet_cl::Result;
use clvet_cl::ext::*;
use std::ops::Range;

/// A revision of `extension` in `range`.
pub fn revisions(extension: &'static str, range: Range<Revision>) -> Requirement {
    let name = format!("{extension} from {} and before {}", range.start, range.end);
    Requirement::new(name, move |device| {
        Ok(Revision::query(device, extension)?.is_some_and(|revision| range.contains(&revision)))
    })
}

/// Command buffers in a known revision, from `0.9.patch` on.
pub fn command_buffers(patch: u32) -> Requirement {
    command_buffers_from(Revision(0, 9, patch))
}

/// Command buffers in a known revision, from `min_revision` on.
pub fn command_buffers_from(min_revision: Revision) -> Requirement {
    Requirement::new(
        format!("{COMMAND_BUFFER} in a known revision from {min_revision}"),
        move |device| Ok(Revision::query_command_buffer(device)? >= Some(min_revision)),
    )
}

/// Mutable dispatch in a known revision, from `0.9.patch` on. `clUpdateMutableCommandsKHR` had
/// another signature before 0.9.2.
pub fn mutable_dispatch(patch: u32) -> Requirement {
    let known = Revision(0, 9, patch.max(2))..=Revision::NEWEST_MUTABLE_DISPATCH;
    let name = format!("{MUTABLE_DISPATCH} in a known revision from {}", known.start());
    Requirement::new(name, move |device| {
        Ok(Revision::query_command_buffer(device)?.is_some()
            && Revision::query(device, MUTABLE_DISPATCH)?
                .is_some_and(|revision| known.contains(&revision)))
    })
}

/// A device whose value of `param` has all of `bits`. List it after the extension's requirement.
pub fn capability(name: impl AsRef<str>, param: cl_device_info, bits: cl_bitfield) -> Requirement {
    Requirement::new(name, move |device| {
        Ok(device.get_info(param).read_value::<cl_bitfield>()? & bits == bits)
    })
}

pub fn simultaneous_use() -> Requirement {
    capability(
        "simultaneous use of command buffers",
        CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR,
        CL_COMMAND_BUFFER_CAPABILITY_SIMULTANEOUS_USE_KHR,
    )
}

pub fn out_of_order_recording() -> Requirement {
    fn is_supported(device: &Device) -> Result<bool> {
        const OUT_OF_ORDER: cl_bitfield = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
        let has_bit =
            |param, bit| Ok(device.get_info(param).read_value::<cl_bitfield>()? & bit != 0);
        if !has_bit(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES, OUT_OF_ORDER)? {
            return Ok(false);
        }
        let has_property_query =
            Revision::query(device, COMMAND_BUFFER)? >= Some(Revision(0, 9, 6));
        let param = CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR;
        has_property_query
            .then(|| has_bit(param, OUT_OF_ORDER))
            .filter(Result::is_ok)
            .unwrap_or_else(|| {
                let bit = CL_COMMAND_BUFFER_CAPABILITY_OUT_OF_ORDER_KHR;
                has_bit(CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR, bit)
            })
    }
    Requirement::new("command buffers on out-of-order queues", is_supported)
}

/// The properties that host queues may have, and that command buffers cannot be enqueued with.
/// The query requires revision 0.9.6.
pub fn query_unsupported_queue_properties(device: &Device) -> Result<cl_command_queue_properties> {
    let query = |param| device.get_info(param).read_value::<cl_bitfield>();
    let core_properties = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;
    let supported = query(CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR)?;
    Ok(query(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES)? & core_properties & !supported)
}

pub fn unsupported_queue_property() -> Requirement {
    Requirement::new("a queue property that command buffers do not support", |device| {
        Ok(query_unsupported_queue_properties(device)? != 0)
    })
}

pub fn required_queue_property() -> Requirement {
    Requirement::new("a queue property that command buffers require", |device| {
        let query = device.get_info(CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR);
        Ok(query.read_value::<cl_bitfield>()? != 0)
    })
}
