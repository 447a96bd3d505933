//! Interception for the structs of [`clvet_cl::ext`], by replacing their function addresses.

use crate::calls::*;
use clvet_cl::ext::*;
use clvet_cl::sys::*;
use std::collections::BTreeMap;
use std::ffi::CStr;
use std::sync::{Mutex, Once, OnceLock};

/// For each function name, the replacement's address and the driver's.
static ADDRESSES: Mutex<BTreeMap<&str, [usize; 2]>> = Mutex::new(BTreeMap::new());

/// Makes `replacement` the address of the function `name`, whether or not the driver has it.
pub fn replace_extension_function(name: &'static str, replacement: usize) {
    static INSTALL: Once = Once::new();
    ADDRESSES.lock().unwrap().insert(name, [replacement, 0]);
    INSTALL.call_once(|| {
        // SAFETY: the arguments are the caller's own, and the name is a C string.
        clGetExtensionFunctionAddressForPlatform::intercept(|call| unsafe {
            let (original, name) =
                (call.forward(), CStr::from_ptr(call.func_name).to_string_lossy());
            ADDRESSES.lock().unwrap().get_mut(&*name).map_or(original, |[replacement, next]| {
                *next = original as usize;
                *replacement as *mut c_void
            })
        });
    });
}

macro_rules! define {
    ($($name:ident($($arg:ident: $type:ty),*) -> $result:ty;)*) => {$(
        impl Intercept for $name {
            type Output = $result;

            unsafe fn forward(self) -> $result {
                type Function = unsafe extern "C" fn($($type),*) -> $result;
                let [_, next] = ADDRESSES.lock().unwrap()[stringify!($name)];
                // SAFETY: the address belongs to this name, and the caller guarantees valid arguments.
                unsafe { std::mem::transmute::<usize, Function>(next)($(self.$arg),*) }
            }

            fn intercept(hook: impl Fn(Self) -> $result + Send + Sync + 'static) {
                static HOOK: OnceLock<Box<dyn Fn($name) -> $result + Send + Sync>> = OnceLock::new();
                extern "C" fn enter($($arg: $type),*) -> $result {
                    HOOK.wait()($name { $($arg),* })
                }
                assert!(HOOK.set(Box::new(hook)).is_ok(), "two faults intercept one entry point");
                replace_extension_function(stringify!($name), enter as *const () as usize);
            }
        }
    )*};
}
clvet_cl::extension_entry_points!(define);
