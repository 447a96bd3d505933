//! Every entry point with its C signature. All calls of the driver pass through here, and are
//! reported to the heartbeat, the observations and the call hook.
//!
//! An extension function is that of the [bound](crate::ext::bind_device) device's platform.
//!
//! # Safety
//! Each function has the preconditions of the C function. An `errcode_ret` is null or initialised.
#![allow(non_snake_case, clippy::too_many_arguments, clippy::missing_safety_doc)]

pub use crate::entry::Entry;

use crate::entry_points::recording_entry_points;
use crate::sys::*;
use crate::{heartbeat, hook, loader, observe, recent_calls};
use std::any::Any;
use std::ffi::CString;
use std::mem::transmute;
use std::ptr::null_mut;
use std::sync::Mutex;

/// The code of a call of an extension function that the platform lacks. No driver returns it.
pub const FUNCTION_NOT_AVAILABLE: cl_int = opencl3::error_codes::DLOPEN_FUNCTION_NOT_AVAILABLE;

/// The driver that receives the calls of extension functions.
#[derive(Clone, Copy)]
pub(crate) struct Binding {
    pub platform: usize,
    /// Whether recording functions take `properties`. `None` if their signatures are unknown.
    pub has_command_properties: Option<bool>,
}

pub(crate) static BINDING: Mutex<Option<Binding>> = Mutex::new(None);

macro_rules! define_functions {
    ($($name:ident($($arg:ident: $type:ty),*) $(-> $result:ty)?;)*) => {$(
        pub unsafe fn $name($($arg: $type),*) $(-> $result)? {
            type Function = unsafe extern "C" fn($($type),*) $(-> $result)?;
            // SAFETY: the address has this signature, and the caller guarantees the arguments.
            unsafe {
                dispatch(Entry::$name, &[$(&$arg),*], |address| {
                    transmute::<*mut c_void, Function>(address)($($arg),*)
                })
            }
        }
    )*};
}
crate::entry_points!(define_functions);
crate::extension_entry_points!(define_functions);

/// Defines functions that omit their third argument for a driver with an older revision.
macro_rules! define_recording_functions {
    ($($name:ident(
        $buffer:ident: $buffer_type:ty, $queue:ident: $queue_type:ty,
        $properties:ident: $properties_type:ty, $($arg:ident: $type:ty),*
    ) -> $result:ty;)*) => {$(
        pub unsafe fn $name(
            $buffer: $buffer_type, $queue: $queue_type, $properties: $properties_type,
            $($arg: $type),*
        ) -> $result {
            type Old = unsafe extern "C" fn($buffer_type, $queue_type, $($type),*) -> $result;
            type Current = unsafe extern "C" fn(
                $buffer_type, $queue_type, $properties_type, $($type),*
            ) -> $result;
            let Some(is_current) = get_binding().has_command_properties else {
                return FUNCTION_NOT_AVAILABLE;
            };
            // SAFETY: the address has this signature, and the caller guarantees the arguments.
            unsafe {
                dispatch(Entry::$name, &[&$buffer, &$queue, &$properties, $(&$arg),*], |address| {
                    match is_current {
                        true => transmute::<*mut c_void, Current>(address)(
                            $buffer, $queue, $properties, $($arg),*
                        ),
                        false => transmute::<*mut c_void, Old>(address)($buffer, $queue, $($arg),*),
                    }
                })
            }
        }
    )*};
}
recording_entry_points!(define_recording_functions);

/// The return type of an entry point.
trait ReturnType: Any {
    /// The result of a function that the platform lacks.
    const UNAVAILABLE: Self;
}

impl ReturnType for cl_int {
    const UNAVAILABLE: Self = FUNCTION_NOT_AVAILABLE;
}

impl ReturnType for *mut c_void {
    const UNAVAILABLE: Self = null_mut();
}

impl ReturnType for () {
    const UNAVAILABLE: Self = ();
}

fn get_binding() -> Binding {
    BINDING.lock().unwrap().expect("no device is bound: Target::new calls ext::bind_device")
}

/// The address of the extension function `name` on `platform`, or null.
pub(crate) unsafe fn get_extension_address(platform: cl_platform_id, name: &str) -> *mut c_void {
    let name = CString::new(name).expect("a function name has no zero byte");
    // SAFETY: the caller guarantees `platform`, and `name` is a C string.
    unsafe { clGetExtensionFunctionAddressForPlatform(platform, name.as_ptr()) }
}

/// Calls `invoke` with the address of `entry`, whose arguments are `args`.
unsafe fn dispatch<R: ReturnType>(
    entry: Entry,
    args: &[&dyn Any],
    invoke: impl Fn(*mut c_void) -> R,
) -> R {
    // SAFETY: the caller guarantees the arguments.
    let Some((address, hook_call_id)) = (unsafe { enter(entry, args) }) else {
        return R::UNAVAILABLE;
    };
    let result = invoke(address);
    // SAFETY: as above.
    unsafe { leave(entry, args, &result, hook_call_id) };
    result
}

fn get_errcode_ret(args: &[&dyn Any]) -> *mut cl_int {
    args.last().and_then(|last| last.downcast_ref()).copied().unwrap_or(null_mut())
}

/// Returns the address of `entry` and the hook's ID for the call, unless the platform lacks
/// `entry`.
unsafe fn enter(entry: Entry, args: &[&dyn Any]) -> Option<(*mut c_void, Option<usize>)> {
    // SAFETY: a first argument of this type is an OpenCL object or null, platforms are never
    // released, and `errcode_ret` is null or initialised.
    unsafe {
        let address = match entry.is_core() {
            true => loader::resolve_address(
                entry,
                args.first().and_then(|arg| arg.downcast_ref()).copied(),
            ),
            false => get_extension_address(get_binding().platform as cl_platform_id, entry.name()),
        };
        if address.is_null() {
            if let Some(code) = get_errcode_ret(args).as_mut() {
                *code = FUNCTION_NOT_AVAILABLE;
            }
            return None;
        }
        let hook = hook::get_installed().filter(|hook| hook.accepts(entry));
        let hook_call_id = hook.map(|hook| hook.enter(entry, args));
        heartbeat::enter(entry as usize);
        Some((address, hook_call_id))
    }
}

unsafe fn leave(entry: Entry, args: &[&dyn Any], result: &dyn Any, hook_call_id: Option<usize>) {
    // SAFETY: `errcode_ret` is null or initialised.
    let errcode = unsafe { get_errcode_ret(args).as_ref() };
    let code = result.downcast_ref().or(errcode).copied().unwrap_or(CL_SUCCESS);
    heartbeat::leave(entry as usize, code);
    observe::record_call(entry, args, code);
    recent_calls::record(entry, args, code);
    if let Some((call_id, hook)) = hook_call_id.zip(hook::get_installed()) {
        hook.leave(call_id, result, code);
    }
}
