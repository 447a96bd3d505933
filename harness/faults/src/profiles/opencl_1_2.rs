//! The profile of a platform and a device that support OpenCL 1.2 and nothing newer.

use super::compiler::{COMPILER_FAILURES, define_macro, refuse_options};
use super::launches::{Launch, check_launches};
use super::queries::{set_device_string, set_platform_string};
use super::refuse_call;
use crate::calls::*;
use clvet_cl::sys::*;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static IS_INSTALLED: AtomicBool = AtomicBool::new(false);

pub fn is_installed() -> bool {
    IS_INSTALLED.load(Relaxed)
}

fn check_launch(launch: &mut Launch) -> Result<(), (cl_int, String)> {
    if launch.global_size.as_ref().is_none_or(|sizes| sizes.contains(&0)) {
        let reason = "OpenCL 1.2 requires a global_work_size above zero";
        return Err((CL_INVALID_GLOBAL_WORK_SIZE, reason.into()));
    }
    if launch.local_size.is_none() && launch.get_required_size().iter().any(|&size| size > 0) {
        let reason = "OpenCL 1.2 requires a local_work_size for a kernel with reqd_work_group_size";
        return Err((CL_INVALID_WORK_GROUP_SIZE, reason.into()));
    }
    Ok(())
}

fn refuse_newer_queries() {
    macro_rules! refuse {
        ($($entry:ident: $pattern:pat,)*) => {$(
            $entry::intercept(|call| match call.param_name {
                $pattern => refuse_call(CL_INVALID_VALUE, "param_name is newer than OpenCL 1.2"),
                // SAFETY: the arguments are the caller's own.
                _ => unsafe { call.forward() },
            });
        )*};
    }
    refuse! {
        clGetPlatformInfo: CL_PLATFORM_HOST_TIMER_RESOLUTION..=CL_PLATFORM_EXTENSIONS_WITH_VERSION,
        clGetDeviceInfo: CL_DEVICE_IMAGE_PITCH_ALIGNMENT..=CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT
            | CL_DEVICE_OPENCL_C_FEATURES..=CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED,
        clGetCommandQueueInfo: CL_QUEUE_SIZE | CL_QUEUE_DEVICE_DEFAULT | CL_QUEUE_PROPERTIES_ARRAY,
        clGetMemObjectInfo: CL_MEM_USES_SVM_POINTER | CL_MEM_PROPERTIES,
        clGetSamplerInfo: CL_SAMPLER_PROPERTIES,
        clGetProgramInfo: CL_PROGRAM_IL..=CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT,
        clGetProgramBuildInfo: CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE,
        clGetEventProfilingInfo: CL_PROFILING_COMMAND_COMPLETE,
    }
    // SAFETY: the arguments are the caller's own.
    clGetSupportedImageFormats::intercept(|call| unsafe {
        match call.flags & CL_MEM_KERNEL_READ_AND_WRITE {
            0 => call.forward(),
            _ => refuse_call(
                CL_INVALID_VALUE,
                "CL_MEM_KERNEL_READ_AND_WRITE is newer than OpenCL 1.2",
            ),
        }
    });
}

/// The dispatch table of a real driver ends before these entry points, so a call crashes.
fn remove_newer_entry_points() {
    macro_rules! remove {
        ($($entry:ident)*) => {$(
            $entry::intercept(|_| {
                eprintln!("device profile: {} is newer than OpenCL 1.2", stringify!($entry));
                std::process::abort()
            });
        )*};
    }
    remove!(
        clCreateCommandQueueWithProperties clCreatePipe clGetPipeInfo clSVMAlloc clSVMFree
        clCreateSamplerWithProperties clSetKernelArgSVMPointer clSetKernelExecInfo clEnqueueSVMFree
        clEnqueueSVMMemcpy clEnqueueSVMMemFill clEnqueueSVMMap clEnqueueSVMUnmap
        clSetDefaultDeviceCommandQueue clGetDeviceAndHostTimer clGetHostTimer clCreateProgramWithIL
        clCloneKernel clGetKernelSubGroupInfo clEnqueueSVMMigrateMem
        clSetProgramSpecializationConstant clSetProgramReleaseCallback
        clSetContextDestructorCallback clCreateBufferWithProperties clCreateImageWithProperties
    );
}

pub fn install() {
    IS_INSTALLED.store(true, Relaxed);
    set_platform_string(CL_PLATFORM_VERSION, "OpenCL 1.2 profile");
    set_device_string(CL_DEVICE_VERSION, "OpenCL 1.2 profile");
    set_device_string(CL_DEVICE_OPENCL_C_VERSION, "OpenCL C 1.2 profile");
    define_macro("__OPENCL_VERSION__", "120");
    refuse_newer_queries();
    remove_newer_entry_points();
    refuse_options(COMPILER_FAILURES, |options| {
        ["-cl-std=CL2.", "-cl-std=CL3."].iter().any(|option| options.contains(option))
    });
    refuse_options([CL_INVALID_BUILD_OPTIONS, CL_INVALID_COMPILER_OPTIONS], |options| {
        let newer_options = ["-g", "-cl-uniform-work-group-size", "-cl-no-subgroup-ifp"];
        options.split_whitespace().any(|option| newer_options.contains(&option))
    });
    check_launches(check_launch);
}
