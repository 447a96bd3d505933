//! Bugs in building programs, and in setting up and launching kernels.

use crate::Fault;
use crate::calls::*;
use crate::helpers::write_param_value;
use clvet_cl::sys::*;
use std::collections::{HashMap, HashSet};
use std::ptr::{null, null_mut};
use std::sync::Mutex;

pub const FAULTS: &[Fault] = &[
    Fault {
        name: "only_first_string_loaded",
        caught_by: "programs::source::strings_are_joined@alternating",
        install: load_first_string_only,
    },
    Fault {
        name: "rebuild_skipped",
        caught_by: "programs::building::last_build_counts@option_added",
        install: skip_rebuild,
    },
    Fault {
        name: "build_log_accumulates",
        caught_by: "programs::building::last_build_counts@success_after_failure",
        install: accumulate_build_log,
    },
    Fault {
        name: "only_first_header_seen",
        caught_by: "programs::linking::embedded_headers@nested",
        install: use_first_header_only,
    },
    Fault {
        name: "build_callback_too_early",
        caught_by: "programs::callbacks::when_done@build_succeeds",
        install: call_build_callback_early,
    },
    Fault {
        name: "binary_status_not_set",
        caught_by: "programs::binaries::damaged@text",
        install: leave_binary_status_unset,
    },
    Fault {
        name: "wrong_argument_size_accepted",
        caught_by: "kernels::argument_errors::size@int",
        install: accept_wrong_argument_size,
    },
    Fault {
        name: "large_argument_cut_short",
        caught_by: "kernels::values::largest_struct",
        install: truncate_large_argument,
    },
    Fault {
        name: "null_buffer_keeps_the_old_one",
        caught_by: "kernels::memory_arguments::null_buffers@null_value",
        install: ignore_null_buffer_argument,
    },
    Fault {
        name: "clone_is_the_source",
        caught_by: "kernels::capture::clones_are_independent",
        install: return_source_kernel_as_clone,
    },
    Fault {
        name: "local_memory_size_is_zero",
        caught_by: "kernels::queries::local_memory_size@variables",
        install: report_zero_local_memory_size,
    },
    Fault {
        name: "type_qualifiers_lost",
        caught_by: "kernels::argument_info::plain@to_const",
        install: report_no_type_qualifiers,
    },
    Fault {
        name: "offset_only_along_x",
        caught_by: "kernels::ranges::given_local_size@2d_offset",
        install: keep_x_offset_only,
    },
    Fault {
        name: "groups_counted_in_16_bits",
        caught_by: "kernels::ranges::given_local_size@many_groups_along_y",
        install: truncate_y_global_size,
    },
    Fault {
        name: "global_size_has_24_bits",
        caught_by: "kernels::ranges::many_items_by_row",
        install: truncate_x_global_size,
    },
];

/// The faults that require a driver with SPIR-V.
pub const OPTIONAL_FAULTS: &[Fault] = &[Fault {
    name: "compile_ignores_specialisation",
    caught_by: "programs::il::specialisation_at_compile@link",
    install: specialise_only_in_build,
}];

fn load_first_string_only() {
    // SAFETY: the list only gets shorter.
    clCreateProgramWithSource::intercept(|call| unsafe {
        clCreateProgramWithSource { count: call.count.min(1), ..call }.forward()
    });
}

fn skip_rebuild() {
    let built = Mutex::new(HashSet::new());
    clBuildProgram::intercept(move |call| {
        match built.lock().unwrap().insert(call.program as usize) {
            // SAFETY: the arguments are the caller's own.
            true => unsafe { call.forward() },
            false => CL_SUCCESS,
        }
    });
}

/// Reports the longest log that a program has had, as a driver does that never clears it.
fn accumulate_build_log() {
    let logs = Mutex::new(HashMap::<usize, Vec<u8>>::new());
    // SAFETY: the arguments are the caller's own, and `log` has the size that the driver reported.
    clGetProgramBuildInfo::intercept(move |call| unsafe {
        if call.param_name != CL_PROGRAM_BUILD_LOG {
            return call.forward();
        }
        let (mut logs, mut size) = (logs.lock().unwrap(), 0);
        let size_query = clGetProgramBuildInfo {
            param_value_size: 0,
            param_value: null_mut(),
            param_value_size_ret: &mut size,
            ..call
        };
        size_query.forward();
        let log = logs.entry(call.program as usize).or_default();
        if size > log.len() {
            log.resize(size, 0);
            clGetProgramBuildInfo {
                param_value_size: size,
                param_value: log.as_mut_ptr().cast(),
                ..size_query
            }
            .forward();
        }
        write_param_value(log, call.param_value_size, call.param_value, call.param_value_size_ret)
    });
}

/// Defers each specialisation constant to `clBuildProgram`, so that a compilation has the defaults.
fn specialise_only_in_build() {
    type Constant = (usize, cl_uint, Vec<u8>);
    static CONSTANTS: Mutex<Vec<Constant>> = Mutex::new(Vec::new());
    clSetProgramSpecializationConstant::intercept(|call| {
        // SAFETY: the cases that run under this fault pass a value of `spec_size` bytes.
        let value = unsafe { std::slice::from_raw_parts(call.spec_value.cast(), call.spec_size) };
        CONSTANTS.lock().unwrap().push((call.program as usize, call.spec_id, value.to_vec()));
        CL_SUCCESS
    });
    // SAFETY: the arguments are the caller's own, and each value has its size.
    clBuildProgram::intercept(|call| unsafe {
        let mut constants = CONSTANTS.lock().unwrap();
        for (_, spec_id, value) in
            constants.extract_if(.., |entry| entry.0 == call.program as usize)
        {
            let (spec_size, spec_value) = (value.len(), value.as_ptr().cast());
            clSetProgramSpecializationConstant {
                program: call.program,
                spec_id,
                spec_size,
                spec_value,
            }
            .forward();
        }
        call.forward()
    });
}

fn use_first_header_only() {
    // SAFETY: the lists only get shorter.
    clCompileProgram::intercept(|call| unsafe {
        clCompileProgram { num_input_headers: call.num_input_headers.min(1), ..call }.forward()
    });
}

fn call_build_callback_early() {
    // SAFETY: the callback gets the program and the data that it was registered with.
    clBuildProgram::intercept(|call| unsafe {
        if let Some(notify) = call.pfn_notify {
            notify(call.program, call.user_data);
        }
        clBuildProgram { pfn_notify: None, user_data: null_mut(), ..call }.forward()
    });
}

fn leave_binary_status_unset() {
    // SAFETY: the status is optional.
    clCreateProgramWithBinary::intercept(|call| unsafe {
        clCreateProgramWithBinary { binary_status: null_mut(), ..call }.forward()
    });
}

fn accept_wrong_argument_size() {
    // SAFETY: the arguments are the caller's own.
    clSetKernelArg::intercept(|call| match unsafe { call.forward() } {
        CL_INVALID_ARG_SIZE => CL_SUCCESS,
        code => code,
    });
}

fn truncate_large_argument() {
    // SAFETY: a value holds `arg_size` bytes, and so does its copy.
    clSetKernelArg::intercept(|call| unsafe {
        if call.arg_value.is_null() || call.arg_size <= 512 {
            return call.forward();
        }
        let mut copy = std::slice::from_raw_parts(call.arg_value.cast::<u8>(), 512).to_vec();
        copy.resize(call.arg_size, 0);
        clSetKernelArg { arg_value: copy.as_ptr().cast(), ..call }.forward()
    });
}

fn ignore_null_buffer_argument() {
    clSetKernelArg::intercept(|call| {
        if call.arg_value.is_null() && call.arg_size == size_of::<cl_mem>() && call.arg_index == 2 {
            return CL_SUCCESS;
        }
        // SAFETY: the arguments are the caller's own.
        unsafe { call.forward() }
    });
}

fn return_source_kernel_as_clone() {
    // SAFETY: the arguments are the caller's own, and `errcode_ret` is null or writable.
    clCloneKernel::intercept(|call| unsafe {
        let code = clRetainKernel { kernel: call.source_kernel }.forward();
        if let Some(errcode_ret) = call.errcode_ret.as_mut() {
            *errcode_ret = code;
        }
        call.source_kernel
    });
}

fn report_zero_local_memory_size() {
    // SAFETY: the arguments are the caller's own.
    clGetKernelWorkGroupInfo::intercept(|call| unsafe {
        if call.param_name != CL_KERNEL_LOCAL_MEM_SIZE {
            return call.forward();
        }
        write_param_value(
            &[0; 8],
            call.param_value_size,
            call.param_value,
            call.param_value_size_ret,
        )
    });
}

fn report_no_type_qualifiers() {
    // SAFETY: the arguments are the caller's own.
    clGetKernelArgInfo::intercept(|call| unsafe {
        if call.param_name != CL_KERNEL_ARG_TYPE_QUALIFIER {
            return call.forward();
        }
        write_param_value(
            &[0; 8],
            call.param_value_size,
            call.param_value,
            call.param_value_size_ret,
        )
    });
}

fn keep_x_offset_only() {
    // SAFETY: an offset has at least one entry, and its replacement has three.
    clEnqueueNDRangeKernel::intercept(|call| unsafe {
        let offset = call.global_work_offset.as_ref().map(|&x| [x, 0, 0]);
        let global_work_offset = offset.as_ref().map_or(null(), |offset| offset.as_ptr());
        clEnqueueNDRangeKernel { global_work_offset, ..call }.forward()
    });
}

fn truncate_y_global_size() {
    // SAFETY: a launch of two dimensions has two sizes, and it only gets smaller.
    clEnqueueNDRangeKernel::intercept(|call| unsafe {
        if call.work_dim != 2 || call.global_work_size.is_null() {
            return call.forward();
        }
        let global = [*call.global_work_size, *call.global_work_size.add(1) & 0xffff];
        clEnqueueNDRangeKernel { global_work_size: global.as_ptr(), ..call }.forward()
    });
}

fn truncate_x_global_size() {
    // SAFETY: a launch of one dimension has one size, and it only gets smaller.
    clEnqueueNDRangeKernel::intercept(|call| unsafe {
        match call.global_work_size.as_ref() {
            Some(&size) if call.work_dim == 1 && call.local_work_size.is_null() => {
                clEnqueueNDRangeKernel {
                    global_work_size: &size.min((1 << 24) - (1 << 16)),
                    ..call
                }
                .forward()
            }
            _ => call.forward(),
        }
    });
}
