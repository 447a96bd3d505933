//! Faults for the tests of `--via`.

use crate::Fault;
use crate::calls::*;
use crate::helpers::override_device_info;
use clvet_cl::sys::*;
use std::ptr::{null, null_mut};
use std::sync::Mutex;

/// The file, in the current directory, that `takes_spirv` builds instead of each module.
pub const LAST_SOURCE: &str = "last.cl";

pub const FAULTS: &[Fault] = &[
    Fault::for_harness("binary_ignores_offset", ignore_offset_in_binaries),
    Fault::for_harness("takes_spirv", emulate_spirv_support),
];

/// A binary only contains code for a global offset of zero.
fn ignore_offset_in_binaries() {
    static LOADED: Mutex<Vec<usize>> = Mutex::new(Vec::new());
    clCreateProgramWithBinary::intercept(|call| {
        // SAFETY: the arguments are the caller's own.
        let program = unsafe { call.forward() };
        LOADED.lock().unwrap().push(program as usize);
        program
    });
    // SAFETY: the query has the size of a handle, and the offset is optional.
    clEnqueueNDRangeKernel::intercept(|mut call| unsafe {
        let mut program = 0usize;
        clGetKernelInfo {
            kernel: call.kernel,
            param_name: CL_KERNEL_PROGRAM,
            param_value_size: size_of_val(&program),
            param_value: (&raw mut program).cast(),
            param_value_size_ret: null_mut(),
        }
        .forward();
        if LOADED.lock().unwrap().contains(&program) {
            call.global_work_offset = null();
        }
        call.forward()
    });
}

/// Emulates SPIR-V on a driver without it, given a compiler that copies its input to [`LAST_SOURCE`].
fn emulate_spirv_support() {
    override_device_info(CL_DEVICE_IL_VERSION, b"SPIR-V_1.0\0".to_vec());
    clCreateProgramWithIL::intercept(|clCreateProgramWithIL { context, errcode_ret, .. }| {
        let source = std::fs::read(LAST_SOURCE).unwrap_or_default();
        let (strings, lengths) = (&mut source.as_ptr().cast(), &source.len());
        // SAFETY: there is one string, of the given length.
        unsafe {
            clCreateProgramWithSource { context, count: 1, strings, lengths, errcode_ret }.forward()
        }
    });
}
