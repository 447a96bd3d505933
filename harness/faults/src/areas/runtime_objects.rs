//! Bugs in platforms, devices, contexts and queues.

use crate::Fault;
use crate::calls::*;
use crate::helpers::{override_device_info, write_param_value};
use clvet_cl::sys::*;

pub const FAULTS: &[Fault] = &[
    Fault {
        name: "size_query_has_32_bits",
        caught_by: "device::queries@printf_buffer_size",
        install: || override_device_info(CL_DEVICE_PRINTF_BUFFER_SIZE, (1u32 << 20).to_ne_bytes()),
    },
    Fault {
        name: "too_few_constant_arguments",
        caught_by: "device::limits::minimum@max_constant_args",
        install: || override_device_info(CL_DEVICE_MAX_CONSTANT_ARGS, 4u32.to_ne_bytes()),
    },
    Fault {
        name: "pipes_claimed_without_feature",
        caught_by: "device::consistency::features@pipes",
        install: || override_device_info(CL_DEVICE_PIPE_SUPPORT, CL_TRUE.to_ne_bytes()),
    },
    Fault {
        name: "platform_string_truncated",
        caught_by: "runtime::platform::queries@vendor",
        install: truncate_vendor_string,
    },
    Fault {
        name: "queue_release_leaks",
        caught_by: "queue::on_host::references",
        install: || clReleaseCommandQueue::intercept(|_| CL_SUCCESS),
    },
    Fault {
        name: "queue_property_list_dropped",
        caught_by: "queue::on_host::from_list@profiling",
        install: drop_queue_properties,
    },
    Fault {
        name: "partition_ignores_counts",
        caught_by: "device::partition::by_counts@one_unit",
        install: ignore_partition_counts,
    },
    Fault {
        name: "context_destructor_runs_twice",
        caught_by: "context::lifetime::destructors@reference",
        install: register_destructor_twice,
    },
];

/// A string is truncated to fit a buffer that is too short.
fn truncate_vendor_string() {
    // SAFETY: the arguments are the caller's own.
    clGetPlatformInfo::intercept(|call| unsafe {
        match call.forward() {
            CL_INVALID_VALUE if call.param_name == CL_PLATFORM_VENDOR => write_param_value(
                b"\0",
                call.param_value_size,
                call.param_value,
                call.param_value_size_ret,
            ),
            code => code,
        }
    });
}

fn drop_queue_properties() {
    // SAFETY: a queue needs no properties.
    clCreateCommandQueueWithProperties::intercept(|call| unsafe {
        clCreateCommandQueueWithProperties { properties: std::ptr::null(), ..call }.forward()
    });
}

fn ignore_partition_counts() {
    // SAFETY: the new list is terminated.
    clCreateSubDevices::intercept(|call| unsafe {
        let properties = [CL_DEVICE_PARTITION_BY_COUNTS, 2, 0, 0];
        clCreateSubDevices { properties: properties.as_ptr(), ..call }.forward()
    });
}

fn register_destructor_twice() {
    // SAFETY: the arguments are the caller's own, whose callback outlives a first call.
    clSetContextDestructorCallback::intercept(|call| unsafe { call.forward().min(call.forward()) });
}
