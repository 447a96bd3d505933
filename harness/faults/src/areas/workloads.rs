//! Wrong data for each workload.

use crate::Fault;
use crate::calls::*;
use crate::helpers::{prepend_source, replace_in_source, rewrite_source};
use clvet_cl::sys::*;

pub const FAULTS: &[Fault] = &[
    Fault {
        name: "write_drops_last_byte",
        caught_by: "memcpy::write_buffer",
        install: drop_last_written_byte,
    },
    Fault {
        name: "use_host_ptr_ignored",
        caught_by: "memcpy::use_host_ptr",
        install: ignore_use_host_ptr,
    },
    Fault {
        name: "loop_runs_once_more",
        caught_by: "memcpy::copy_host_ptr",
        install: || {
            rewrite_source(|source| {
                source.replace("i < count", "i <= count").replace("from[i]", "from[i % count]")
            })
        },
    },
    Fault {
        name: "map_is_stale",
        caught_by: "copy_buffer_row::per_column",
        install: corrupt_mapping,
    },
    Fault {
        name: "early_return_dropped",
        caught_by: "copy_buffer_row::per_element",
        install: || replace_in_source("return;", ";"),
    },
    Fault {
        name: "barrier_dropped",
        caught_by: "transpose::from_source transpose::from_binary",
        install: || prepend_source("#undef barrier\n#define barrier(flags)"),
    },
    Fault {
        name: "conversion_truncates",
        caught_by: "rng_stream_transfer@streams_255",
        install: || {
            prepend_source("#undef convert_float_rte\n#define convert_float_rte convert_float_rtz")
        },
    },
    Fault {
        name: "profiling_start_is_zero",
        caught_by: "rng_stream_transfer@streams_8",
        install: report_zero_start_time,
    },
    Fault {
        name: "last_group_lost",
        caught_by: "vec_io::add_one vec_io::add_halves",
        install: drop_last_group,
    },
];

fn drop_last_written_byte() {
    // SAFETY: the write only gets shorter.
    clEnqueueWriteBuffer::intercept(|call| unsafe {
        clEnqueueWriteBuffer { size: call.size - 1, ..call }.forward()
    });
}

fn ignore_use_host_ptr() {
    clCreateBuffer::intercept(|mut call| {
        if call.flags & CL_MEM_USE_HOST_PTR != 0 {
            (call.flags, call.host_ptr) = (call.flags & !CL_MEM_USE_HOST_PTR, std::ptr::null_mut());
        }
        // SAFETY: a buffer needs no host pointer.
        unsafe { call.forward() }
    });
}

fn corrupt_mapping() {
    // SAFETY: a blocking map that succeeded holds `size` bytes.
    clEnqueueMapBuffer::intercept(|call| unsafe {
        let mapped = call.forward();
        if !mapped.is_null() && call.size > 4096 {
            mapped.byte_add(4096).write_bytes(0, 1);
        }
        mapped
    });
}

fn report_zero_start_time() {
    // SAFETY: a query that succeeded wrote a time to its value, if it has one.
    clGetEventProfilingInfo::intercept(|call| unsafe {
        let code = call.forward();
        if code == CL_SUCCESS
            && call.param_name == CL_PROFILING_COMMAND_START
            && !call.param_value.is_null()
        {
            call.param_value.cast::<u64>().write_unaligned(0);
        }
        code
    });
}

fn drop_last_group() {
    // SAFETY: the sizes of a one-dimensional launch are one number each, and it only gets smaller.
    clEnqueueNDRangeKernel::intercept(|mut call| unsafe {
        let shorter = call.local_work_size.as_ref().map(|local| *call.global_work_size - local);
        if let Some(global) = shorter.as_ref().filter(|&&global| call.work_dim == 1 && global > 64)
        {
            call.global_work_size = global;
        }
        call.forward()
    });
}
