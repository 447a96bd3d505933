//! Devices that are legal but minimal, and that enforce what they report.
//!
//! A profile is selected like a fault, and any profiles can be combined. The suite must have no
//! failure on a profile that it does not have on the underlying driver.

mod compiler;
mod declarations;
mod embedded;
mod features;
mod group_size;
mod images;
mod launches;
mod opencl_1_2;
mod queries;
mod tokens;

use crate::Fault;
use clvet_cl::sys::cl_int;
use std::ptr::null_mut;

/// `no_int64` implies `embedded` and `no_fp64`, and `no_compiler` implies `embedded`.
pub const PROFILES: &[Fault] = &[
    Fault::for_harness("embedded", embedded::install),
    Fault::for_harness("no_fp64", features::remove_fp64),
    Fault::for_harness("no_int64", features::remove_int64),
    Fault::for_harness("no_images", images::remove_images),
    Fault::for_harness("group_size_1", group_size::install),
    Fault::for_harness("no_compiler", features::remove_compiler),
    Fault::for_harness("opencl_1_2", opencl_1_2::install),
];

/// Prints `reason`, which the suite shows with a failure, and returns `code`.
fn refuse_call(code: cl_int, reason: &str) -> cl_int {
    eprintln!("device profile: {reason}");
    code
}

/// Like [`refuse_call`], for an entry point that returns an object.
unsafe fn refuse_creation<T>(errcode_ret: *mut cl_int, code: cl_int, reason: &str) -> *mut T {
    let code = refuse_call(code, reason);
    // SAFETY: the caller guarantees that `errcode_ret` is null or writable.
    if let Some(errcode_ret) = unsafe { errcode_ret.as_mut() } {
        *errcode_ret = code;
    }
    null_mut()
}
