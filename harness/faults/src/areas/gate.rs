//! Misbehavior that the gate must neither pass nor record.

use crate::Fault;
use crate::areas::harness::{KERNEL, MARKER_VARIABLE, hang};
use crate::calls::*;
use crate::helpers::{
    get_kernel_name, override_device_info, rewrite_source, run_before_launch, write_param_value,
};
use clvet_cl::sys::*;
use clvet_core::os;
use std::fs::File;
use std::io::Write;
use std::ptr::null_mut;
use std::sync::{Once, OnceLock};

/// The parameter of the faults that take one.
pub const ARGUMENT_VARIABLE: &str = "CLVET_FAULT_ARGUMENT";
/// The file that `drops_file` creates in its current directory.
pub const DROPPED_FILE: &str = "driver.dump";
/// How many launches succeed before the device is lost.
const HEALTHY_LAUNCH_COUNT: u64 = 3;

pub const FAULTS: &[Fault] = &[
    Fault::for_harness("crash_at_exit", || register_at_first_launch(crash_handler)),
    Fault::for_harness("hang_at_exit", || register_at_first_launch(hang_handler)),
    Fault::for_harness("status_at_exit", || register_at_first_launch(status_handler)),
    Fault::for_harness("device_lost", || lose_device(|| CL_OUT_OF_RESOURCES)),
    Fault::for_harness("device_hung", || lose_device(|| hang())),
    Fault::for_harness("slow_device", || clEnqueueNDRangeKernel::intercept(launch_slowly)),
    Fault::for_harness("fill_hangs", || clEnqueueFillBuffer::intercept(|_| hang())),
    Fault::for_harness("kernel_creation_hangs", || {
        clCreateKernel::intercept(hang_in_kernel_creation)
    }),
    Fault::for_harness("one_process", allow_one_process),
    Fault::for_harness("drops_file", || clCreateKernel::intercept(drop_file)),
    Fault::for_harness("second_device_skips_launch", skip_launch_on_second_device),
    Fault::for_harness("pocl_has_no_devices", hide_pocl_devices),
    Fault::for_harness("claims_nvidia", report_nvidia_platform),
    // The argument is OpenCL C that precedes every source.
    Fault::for_harness("prelude", || {
        rewrite_source(|source| format!("{}\n{source}", get_argument()))
    }),
    // The argument is the code of a call that fails anyway.
    Fault::for_harness("other_error_code", replace_error_codes),
    Fault::for_harness("reads_garbage", corrupt_reads),
];

fn get_argument() -> String {
    std::env::var(ARGUMENT_VARIABLE).expect("CLVET_FAULT_ARGUMENT is not set")
}

/// The file that all processes of a test share.
fn open_marker() -> File {
    let path = std::env::var_os(MARKER_VARIABLE).expect("CLVET_FAULT_MARKER is not set");
    File::options().append(true).create(true).open(path).unwrap()
}

extern "C" fn crash_handler() {
    os::raise_segfault();
}

extern "C" fn hang_handler() {
    hang()
}

extern "C" fn status_handler() {
    os::exit_immediately(7)
}

/// Registers `handler` at the first launch of the `memcpy` kernel.
fn register_at_first_launch(handler: extern "C" fn()) {
    static REGISTRATION: Once = Once::new();
    run_before_launch(KERNEL, move |_| {
        REGISTRATION.call_once(|| os::register_exit_handler(handler))
    });
}

/// After a few launches, `fail` replaces every launch of every process.
fn lose_device(fail: fn() -> cl_int) {
    clEnqueueNDRangeKernel::intercept(move |call| {
        let mut marker = open_marker();
        marker.write_all(b"x").unwrap();
        match marker.metadata().unwrap().len() > HEALTHY_LAUNCH_COUNT {
            true => fail(),
            // SAFETY: the arguments are the caller's own.
            false => unsafe { call.forward() },
        }
    });
}

/// Every launch takes long, and that of the `memcpy` kernel longer than its extended limit.
fn launch_slowly(call: clEnqueueNDRangeKernel) -> cl_int {
    // SAFETY: the arguments are the caller's own.
    unsafe {
        let milliseconds = if get_kernel_name(call.kernel) == KERNEL { 20_000 } else { 100 };
        std::thread::sleep(std::time::Duration::from_millis(milliseconds));
        call.forward()
    }
}

/// A hang outside any wait, in a call that may compile and so has the whole timeout.
fn hang_in_kernel_creation(call: clCreateKernel) -> cl_kernel {
    // SAFETY: the arguments are the caller's own, and the kernel is live.
    unsafe {
        let kernel = call.forward();
        if get_kernel_name(kernel) == KERNEL { hang() } else { kernel }
    }
}

fn allow_one_process() {
    static LOCK_FILE: OnceLock<File> = OnceLock::new();
    // SAFETY: the arguments are the caller's own, and `errcode_ret` is null or writable.
    clCreateContext::intercept(|call| unsafe {
        if LOCK_FILE.get_or_init(open_marker).try_lock().is_ok() {
            return call.forward();
        }
        if let Some(code) = call.errcode_ret.as_mut() {
            *code = CL_DEVICE_NOT_AVAILABLE;
        }
        null_mut()
    });
}

fn drop_file(call: clCreateKernel) -> cl_kernel {
    std::fs::write(DROPPED_FILE, "dump").unwrap();
    // SAFETY: the arguments are the caller's own.
    unsafe { call.forward() }
}

/// The `memcpy` kernel does not run on the platform's second device.
fn skip_launch_on_second_device() {
    // SAFETY: each query has the capacity for its value.
    clEnqueueNDRangeKernel::intercept(|call| unsafe {
        let (mut device, mut devices) = (0usize, [0usize; 2]);
        clGetCommandQueueInfo {
            command_queue: call.command_queue,
            param_name: CL_QUEUE_DEVICE,
            param_value_size: size_of_val(&device),
            param_value: (&raw mut device).cast(),
            param_value_size_ret: null_mut(),
        }
        .forward();
        let mut platform: cl_platform_id = null_mut();
        clGetDeviceInfo {
            device: device as cl_device_id,
            param_name: CL_DEVICE_PLATFORM,
            param_value_size: size_of_val(&platform),
            param_value: (&raw mut platform).cast(),
            param_value_size_ret: null_mut(),
        }
        .forward();
        let (devices_ret, device_type) = (devices.as_mut_ptr().cast(), CL_DEVICE_TYPE_ALL);
        clGetDeviceIDs {
            platform,
            device_type,
            num_entries: 2,
            devices: devices_ret,
            num_devices: null_mut(),
        }
        .forward();
        if device != devices[1] || get_kernel_name(call.kernel) != KERNEL {
            return call.forward();
        }
        let clEnqueueNDRangeKernel {
            command_queue,
            num_events_in_wait_list,
            event_wait_list,
            event,
            ..
        } = call;
        clEnqueueMarkerWithWaitList {
            command_queue,
            num_events_in_wait_list,
            event_wait_list,
            event,
        }
        .forward()
    });
}

fn hide_pocl_devices() {
    // SAFETY: the arguments are the caller's own, and the query has the size of its buffer.
    clGetDeviceIDs::intercept(|call| unsafe {
        let mut suffix = [0u8; 64];
        clGetPlatformInfo {
            platform: call.platform,
            param_name: CL_PLATFORM_ICD_SUFFIX_KHR,
            param_value_size: suffix.len(),
            param_value: suffix.as_mut_ptr().cast(),
            param_value_size_ret: null_mut(),
        }
        .forward();
        if suffix.starts_with(b"POCL") { CL_DEVICE_NOT_FOUND } else { call.forward() }
    });
}

/// Reports the driver family `nv-gpu`.
fn report_nvidia_platform() {
    override_device_info(CL_DEVICE_TYPE, CL_DEVICE_TYPE_GPU.to_ne_bytes().to_vec());
    // SAFETY: the arguments are the caller's own.
    clGetPlatformInfo::intercept(|call| unsafe {
        let text: &[u8] = match call.param_name {
            CL_PLATFORM_ICD_SUFFIX_KHR => b"NV\0",
            CL_PLATFORM_VENDOR => b"pocl, as AuthenticAMD GenuineIntel ARM\0",
            _ => return call.forward(),
        };
        write_param_value(text, call.param_value_size, call.param_value, call.param_value_size_ret)
    });
}

fn replace_error_codes() {
    let replacement: cl_int = get_argument().parse().unwrap();
    macro_rules! replace_in {
        ($($name:ident),*) => {$(
            // SAFETY: the arguments are the caller's own, and `errcode_ret` is null or writable.
            $name::intercept(move |call| unsafe {
                let (errcode_ret, object) = (call.errcode_ret, call.forward());
                if let Some(code) = errcode_ret.as_mut().filter(|code| **code != CL_SUCCESS) {
                    *code = replacement;
                }
                object
            });
        )*};
    }
    replace_in!(clCreateKernel, clCreateImage, clLinkProgram);
}

/// Every byte that a blocking read returns is inverted.
fn corrupt_reads() {
    // SAFETY: a blocking read that succeeds has filled `size` bytes.
    clEnqueueReadBuffer::intercept(|call| unsafe {
        let (pointer, size, is_blocking) = (call.ptr.cast::<u8>(), call.size, call.blocking_read);
        let code = call.forward();
        if code == CL_SUCCESS && is_blocking != CL_FALSE && size > 16 {
            let bytes = std::slice::from_raw_parts_mut(pointer, size);
            bytes.iter_mut().filter(|byte| **byte != 0xa5).for_each(|byte| *byte = !*byte);
        }
        code
    });
}
