//! A context, and the device of it that is under test.

use crate::info::Query;
use crate::sys::*;
use crate::{Device, Object, Result, create, query};
use std::ptr::null_mut;

#[derive(Clone, Debug)]
pub struct Context {
    object: Object,
    device: Device,
}

impl Context {
    pub fn new(device: &Device) -> Result<Self> {
        let properties = [CL_CONTEXT_PLATFORM, device.platform() as cl_context_properties, 0];
        // SAFETY: the properties end in zero, and the list holds one live device.
        let object = unsafe {
            create!(
                Context,
                clCreateContext(properties.as_ptr(), 1, &device.raw(), None, null_mut())
            )
        }?;
        // SAFETY: the context was created for this device.
        Ok(unsafe { Self::from_object(object, device) })
    }

    /// # Safety
    /// `object` is a context that holds `device`.
    pub unsafe fn from_object(object: Object, device: &Device) -> Self {
        Self { object, device: device.clone() }
    }

    pub fn raw(&self) -> cl_context {
        self.object.raw()
    }

    pub fn device(&self) -> &Device {
        &self.device
    }

    pub fn get_info(&self, param: cl_context_info) -> Query<'_> {
        // SAFETY: the context is live.
        unsafe { query!(clGetContextInfo(self.raw(), param)) }
    }
}
