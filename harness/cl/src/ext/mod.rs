//! Extension functions, as structs like those of [`crate::calls`], and the revisions of extensions.

mod revision;

pub use crate::structs::extensions::*;
pub use revision::{COMMAND_BUFFER, MUTABLE_DISPATCH, Revision};

use crate::device::Device;
use crate::raw::{self, Binding};
use crate::sys::*;

/// Sends later calls of extension functions to the platform of `device`, with the signatures of
/// the revisions that `device` has.
pub fn bind_device(device: &Device) {
    let revision = Revision::query_command_buffer(device).ok().flatten();
    *raw::BINDING.lock().unwrap() = Some(Binding {
        platform: device.platform() as usize,
        has_command_properties: revision.map(Revision::has_command_properties),
    });
}

/// The address of the extension function `name` on the platform of `device`, or null.
pub fn get_function_address(device: &Device, name: &str) -> *mut c_void {
    // SAFETY: platforms are never released.
    unsafe { raw::get_extension_address(device.platform(), name) }
}
