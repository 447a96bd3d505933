//! The interface of `cl_khr_icd` between a loader and a driver, used without the loader.
//!
//! In revision 1.0, each object points to a table of its driver's functions. In revision 2.0, that
//! table may hold only tags, and the loader queries the functions by name. The layout of the
//! loader's own table is not specified, and it has stubs for absent functions, so it is not read.

use crate::check_code;
use crate::entry::Entry;
use crate::sys::*;
use clvet_core::os::{self, SharedLibrary};
use std::ffi::{CStr, CString};
use std::mem::transmute;
use std::path::Path;
use std::ptr::null_mut;
use std::sync::LazyLock;

type GetExtensionAddress = unsafe extern "C" fn(*const c_char) -> *mut c_void;
type GetPlatforms = unsafe extern "C" fn(cl_uint, *mut cl_platform_id, *mut cl_uint) -> cl_int;
type GetFunctionAddress = unsafe extern "C" fn(cl_platform_id, *const c_char) -> *mut c_void;

/// `CL_ICD2_TAG_KHR`, which is the low half of this value on a 32-bit host.
const ICD2_TAG: usize = 0x4F50_454E_434C_3331_u64 as usize;

/// A platform of revision 2.0.
struct ManagedPlatform {
    id: usize,
    get_function_address: GetFunctionAddress,
}

/// The loader has loaded every driver before the first object exists.
static MANAGED_PLATFORMS: LazyLock<Vec<ManagedPlatform>> = LazyLock::new(|| {
    let libraries = os::list_loaded_libraries();
    libraries.iter().filter_map(|path| list_managed_platforms(path).ok()).flatten().collect()
});

fn find_icd_function(library_path: &Path, name: &CStr) -> Result<*mut c_void, String> {
    let symbol = SharedLibrary::open(library_path)?
        .find_symbol("clGetExtensionFunctionAddress")
        .map_err(|_| "the library does not export clGetExtensionFunctionAddress")?;
    // SAFETY: cl_khr_icd gives the function this type.
    let address = unsafe { transmute::<*mut c_void, GetExtensionAddress>(symbol)(name.as_ptr()) };
    match address.is_null() {
        true => Err(format!("the library has no {}", name.to_string_lossy())),
        false => Ok(address),
    }
}

/// The platforms of the driver at `library_path`, from `clIcdGetPlatformIDsKHR`. opencl3 only calls
/// the loader, which does not report the drivers that it rejects.
pub fn query_platforms(library_path: &Path) -> Result<Vec<cl_platform_id>, String> {
    let address = find_icd_function(library_path, c"clIcdGetPlatformIDsKHR")?;
    // SAFETY: cl_khr_icd gives the function this type, and `platforms` has `count` elements.
    unsafe {
        let get_platforms = transmute::<*mut c_void, GetPlatforms>(address);
        let mut count = 0;
        let mut code = get_platforms(0, null_mut(), &mut count);
        let mut platforms = vec![null_mut(); if code == CL_SUCCESS { count as usize } else { 0 }];
        if !platforms.is_empty() {
            code = get_platforms(count, platforms.as_mut_ptr(), null_mut());
        }
        if code != CL_PLATFORM_NOT_FOUND_KHR {
            check_code("clIcdGetPlatformIDsKHR", code).map_err(|error| error.to_string())?;
        }
        Ok(platforms)
    }
}

fn list_managed_platforms(library_path: &Path) -> Result<Vec<ManagedPlatform>, String> {
    let address = find_icd_function(library_path, c"clIcdGetFunctionAddressForPlatformKHR")?;
    // SAFETY: cl_khr_icd gives the function this type.
    let get_function_address = unsafe { transmute::<*mut c_void, GetFunctionAddress>(address) };
    let mut ids = query_platforms(library_path)?;
    // SAFETY: platforms are never released.
    ids.retain(|&id| !id.is_null() && unsafe { read_managed_header(id) }.is_some());
    Ok(ids.iter().map(|&id| ManagedPlatform { id: id as usize, get_function_address }).collect())
}

/// # Safety
/// `object` is live, and its dispatch table has `entry`.
pub(crate) unsafe fn read_dispatch_table(entry: Entry, object: *mut c_void) -> *mut c_void {
    // SAFETY: cl_khr_icd puts a pointer to the dispatch table first in every object.
    unsafe { *(*object.cast::<*const *mut c_void>()).byte_add(entry.dispatch_offset()) }
}

/// The fields `dispatch` and `dispatch_data` of a live `object`, if it is of revision 2.0.
unsafe fn read_managed_header(object: *mut c_void) -> Option<[usize; 2]> {
    // SAFETY: every table has `clGetPlatformIDs`, and an object with the tag has both fields.
    unsafe {
        let is_tagged = read_dispatch_table(Entry::clGetPlatformIDs, object) as usize == ICD2_TAG;
        is_tagged.then(|| *object.cast())
    }
}

/// What the driver of `object` returns for the name of `entry`, if it is of revision 2.0.
///
/// # Safety
/// `object` is live.
pub(crate) unsafe fn find_managed_address(
    entry: Entry,
    object: *mut c_void,
) -> Option<*mut c_void> {
    // SAFETY: the caller guarantees `object`, and platforms are never released.
    unsafe {
        let [table, data] = read_managed_header(object)?;
        let find_platform = |field_index: usize, value: usize| {
            MANAGED_PLATFORMS.iter().find(|platform| {
                read_managed_header(platform.id as cl_platform_id)
                    .is_some_and(|header| value != 0 && header[field_index] == value)
            })
        };
        // Platforms may share a table, but a loader of revision 1.0 sets no `dispatch_data`.
        let platform = find_platform(1, data).or_else(|| find_platform(0, table))?;
        let name = CString::new(entry.name()).expect("a function name has no zero byte");
        Some((platform.get_function_address)(platform.id as cl_platform_id, name.as_ptr()))
    }
}
