//! Misbehaviour that the harness itself must survive. Most of it affects the `memcpy` kernel.

use crate::Fault;
use crate::calls::*;
use crate::helpers::{override_device_info, run_before_launch};
use clvet_cl::sys::*;
use clvet_core::os::raise_segfault;

pub(crate) const KERNEL: &str = "copy_ints";
/// The absolute path of a file in which a fault keeps state for all processes.
pub const MARKER_VARIABLE: &str = "CLVET_FAULT_MARKER";
/// The output of the `noise` fault: markup, a terminal escape, and bytes that are not UTF-8.
pub const NOISE: &[u8] =
    b"<script>alert(1)</script> ]]> ``` \"a\",b \x1b[31m \0\xff\n{\"Ready\":null}\n";

pub const FAULTS: &[Fault] = &[
    Fault::for_harness("crash", || run_before_launch(KERNEL, |_| raise_segfault())),
    Fault::for_harness("hang", || run_before_launch(KERNEL, |_| hang())),
    Fault::for_harness("noise", || {
        run_before_launch(KERNEL, |_| (0..20_000).for_each(|_| write_to_stdout(NOISE)))
    }),
    Fault::for_harness("crash_once", || {
        run_before_launch(KERNEL, |_| is_first_call().then(raise_segfault).unwrap_or_default())
    }),
    Fault::for_harness("crash_while_listing", || {
        clGetDeviceIDs::intercept(|_| std::process::abort())
    }),
    Fault::for_harness("no_devices", || clGetDeviceIDs::intercept(|_| CL_DEVICE_NOT_FOUND)),
    Fault::for_harness("devices_unlistable", || {
        clGetDeviceIDs::intercept(|_| CL_OUT_OF_HOST_MEMORY)
    }),
    Fault::for_harness("no_context", fail_context_creation),
    Fault::for_harness("local_memory_lost", || {
        override_device_info(CL_DEVICE_LOCAL_MEM_SIZE, 1024u64.to_ne_bytes().to_vec())
    }),
    Fault::for_harness("other_version", || {
        override_device_info(CL_DRIVER_VERSION, b"99.9 <b>&\"\0".to_vec())
    }),
];

pub(crate) fn hang() -> ! {
    write_to_stdout(b"hanging\n");
    loop {
        std::thread::park();
    }
}

fn write_to_stdout(bytes: &[u8]) {
    std::io::Write::write_all(&mut std::io::stdout(), bytes).ok();
}

/// Whether this is the first call in any process of the test.
fn is_first_call() -> bool {
    std::env::var_os(MARKER_VARIABLE)
        .is_some_and(|marker| std::fs::File::create_new(marker).is_ok())
}

fn fail_context_creation() {
    clCreateContext::intercept(|call| {
        // SAFETY: `errcode_ret` is null or writable.
        if let Some(code) = unsafe { call.errcode_ret.as_mut() } {
            *code = CL_DEVICE_NOT_AVAILABLE;
        }
        std::ptr::null_mut()
    });
}
