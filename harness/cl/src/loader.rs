//! Opens the ICD loader at run time and resolves the addresses of entry points.

use crate::entry::Entry;
use crate::icd;
use clvet_core::os::{self, SharedLibrary};
use std::ffi::c_void;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

/// The variable that overrides the path of the loader. opencl3 reads it too.
pub const PATH_VARIABLE: &str = "OPENCL_DYLIB_PATH";

/// The address of each entry point, or 0 where the loader does not export it.
static ADDRESSES: LazyLock<Result<Vec<usize>, String>> = LazyLock::new(|| {
    let path = std::env::var_os(PATH_VARIABLE).filter(|path| !path.is_empty());
    let library = SharedLibrary::open(Path::new(&path.unwrap_or(os::OPENCL_LOADER_NAME.into())))?;
    let find_address = |entry: &Entry| library.find_symbol(entry.name()).map(|it| it as usize);
    find_address(&Entry::clGetPlatformIDs)?;
    Ok(Entry::CORE.iter().map(|entry| find_address(entry).unwrap_or(0)).collect())
});

/// Loads the ICD loader and returns its path. The error is the dynamic linker's.
pub fn load() -> Result<Option<PathBuf>, String> {
    let addresses = ADDRESSES.as_ref()?;
    Ok(os::find_library_containing(addresses[Entry::clGetPlatformIDs as usize] as *mut c_void))
}

/// Whether calls to `entry` pass through the loader, and so through its layers.
pub fn is_exported(entry: Entry) -> bool {
    ADDRESSES.as_ref().is_ok_and(|addresses| addresses[entry as usize] != 0)
}

/// The loader's function for `entry`, or that of the driver of `object` if the loader is too old to
/// export it.
pub(crate) unsafe fn resolve_address(entry: Entry, object: Option<*mut c_void>) -> *mut c_void {
    let addresses = ADDRESSES.as_ref().expect("a worker checks its loader before any call");
    let function = match (addresses[entry as usize], object) {
        // SAFETY: the caller passes a live object of a driver that has this entry point.
        (0, Some(object)) if !object.is_null() => unsafe { get_dispatch_address(entry, object) },
        (function, _) => function as *mut c_void,
    };
    assert!(!function.is_null(), "neither the loader nor the driver has {}", entry.name());
    function
}

/// The function for `entry` in the driver of `object`, or null if it has none.
///
/// # Safety
/// `object` is a live OpenCL object, and its driver's version has `entry`.
pub unsafe fn get_dispatch_address(entry: Entry, object: *mut c_void) -> *mut c_void {
    // SAFETY: the caller guarantees `object` and `entry`.
    unsafe {
        icd::find_managed_address(entry, object)
            .unwrap_or_else(|| icd::read_dispatch_table(entry, object))
    }
}
