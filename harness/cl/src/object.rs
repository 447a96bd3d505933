//! Ownership of one reference to an OpenCL object.

use crate::call::{Call, execute_for_pointer};
use crate::sys::c_void;
use crate::{Error, Result, call};
use std::sync::{Arc, Mutex};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ObjectKind {
    Context,
    Device,
    Event,
    Kernel,
    Memory,
    Program,
    Queue,
    Sampler,
}

/// Releases its reference when the last clone is dropped. Cloning does not retain it.
#[derive(Clone, Debug)]
pub struct Object(Arc<Reference>);

#[derive(Debug)]
struct Reference {
    kind: ObjectKind,
    address: usize,
}

static RELEASE_FAILURE: Mutex<Option<Error>> = Mutex::new(None);

/// The first release that failed since the last call. Destructors cannot report it themselves.
pub fn take_release_failure() -> Option<Error> {
    RELEASE_FAILURE.lock().unwrap().take()
}

impl Object {
    /// Takes ownership of the reference `raw`, which the entry point `entry_name` returned.
    ///
    /// # Safety
    /// `raw` is null or an object of this `kind`, and nothing else releases this reference.
    pub unsafe fn adopt(
        kind: ObjectKind,
        entry_name: &'static str,
        raw: *mut c_void,
    ) -> Result<Self> {
        if raw.is_null() {
            return Err(Error::malformed(
                entry_name,
                "reported success but returned a NULL object",
            ));
        }
        Ok(Self(Arc::new(Reference { kind, address: raw as usize })))
    }

    /// Makes a `call` that returns an object of this `kind`, and owns that reference.
    ///
    /// # Safety
    /// As for [`execute`](crate::execute).
    pub unsafe fn create(kind: ObjectKind, call: &mut dyn Call) -> Result<Self> {
        // SAFETY: the caller guarantees the arguments, and the result is a new reference.
        unsafe { Self::adopt(kind, call.entry().name(), execute_for_pointer(call)?) }
    }

    pub fn raw(&self) -> *mut c_void {
        self.0.address as *mut c_void
    }
}

/// [Creates](Object::create) an object, given its kind and every argument but `errcode_ret`.
/// Needs an `unsafe` block.
#[macro_export]
macro_rules! create {
    ($kind:ident, $name:ident($($arg:expr),* $(,)?)) => {
        $crate::Object::create(
            $crate::ObjectKind::$kind,
            &mut $crate::structs::$name::new($($arg,)* std::ptr::null_mut()),
        )
    };
}

impl Drop for Reference {
    fn drop(&mut self) {
        let raw = self.address as *mut c_void;
        // SAFETY: this is the only release of the reference that `adopt` owns.
        let result = unsafe {
            match self.kind {
                ObjectKind::Context => call!(clReleaseContext(raw)),
                ObjectKind::Device => call!(clReleaseDevice(raw)),
                ObjectKind::Event => call!(clReleaseEvent(raw)),
                ObjectKind::Kernel => call!(clReleaseKernel(raw)),
                ObjectKind::Memory => call!(clReleaseMemObject(raw)),
                ObjectKind::Program => call!(clReleaseProgram(raw)),
                ObjectKind::Queue => call!(clReleaseCommandQueue(raw)),
                ObjectKind::Sampler => call!(clReleaseSampler(raw)),
            }
        };
        if let Err(error) = result {
            RELEASE_FAILURE.lock().unwrap().get_or_insert(error);
        }
    }
}
