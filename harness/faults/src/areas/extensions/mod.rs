//! Bugs in extensions, and emulations of extensions that the driver under the layer lacks.

mod command_buffers;
mod device_address;
mod device_info;
mod semaphores;

use crate::Fault;
use crate::calls::*;
use crate::extension_calls::replace_extension_function;
use crate::helpers::prepend_source;
use clvet_cl::ext::*;
use clvet_cl::sys::*;
use device_info::{
    DEVICE_ADDRESS, EXTENDED_VERSIONING, PCI_BUS_INFO, advertise_extensions,
    advertise_with_ratified_command_buffers,
};
use std::ptr::null;

/// A bug in an emulated extension.
#[derive(Clone, Copy, PartialEq)]
enum Bug {
    WaitsForFirstOnly,
    PayloadStaysZero,
    RoundsAddressDown,
    DefaultQueueUnchecked,
    RequiresIdenticalQueue,
}

pub const FAULTS: &[Fault] = &[
    Fault {
        name: "extension_function_missing",
        caught_by: "advertised::entry_points@clcommandfillbufferkhr command_buffer::commands@fill",
        install: || replace_extension_function("clCommandFillBufferKHR", 0),
    },
    Fault {
        name: "extension_without_its_base",
        caught_by: "advertised::dependencies@cl_khr_gl_depth_images",
        install: || advertise_extensions(&["cl_khr_gl_depth_images"], Vec::new()),
    },
    Fault {
        name: "extension_without_its_macro",
        caught_by: "advertised::macros@cl_khr_subgroup_named_barrier",
        install: || advertise_extensions(&["cl_khr_subgroup_named_barrier"], Vec::new()),
    },
    Fault {
        name: "recorded_launch_loses_offset",
        caught_by: "command_buffer::ranges@2d_offset",
        install: drop_recorded_offset,
    },
    Fault {
        name: "command_buffer_ignores_wait_list",
        caught_by: "command_buffer::submission::waits_for@wait_list",
        install: ignore_command_buffer_wait_list,
    },
    Fault {
        name: "command_buffer_runs_only_once",
        caught_by: "command_buffer::commands@kernel",
        install: run_command_buffer_once,
    },
    Fault {
        name: "command_buffer_release_leaks",
        caught_by: "command_buffer::queries::references",
        install: || clReleaseCommandBufferKHR::intercept(|_| CL_SUCCESS),
    },
    Fault {
        name: "pci_bus_info_packed",
        caught_by: "identifiers::pci_bus_info",
        install: || {
            advertise_extensions(
                &[PCI_BUS_INFO],
                vec![(CL_DEVICE_PCI_BUS_INFO_KHR, vec![0, 0x6500, 0, 0])],
            )
        },
    },
    Fault {
        name: "numeric_c_version_is_the_devices",
        caught_by: "extended_versioning::numbers@opencl_c",
        install: || {
            advertise_extensions(
                &[EXTENDED_VERSIONING],
                vec![(CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR, vec![3 << 22])],
            )
        },
    },
    Fault {
        name: "semaphore_wait_sees_first_only",
        caught_by: "semaphore::waits_for@last_signal",
        install: || emulate_extensions(Some(Bug::WaitsForFirstOnly)),
    },
    Fault {
        name: "semaphore_payload_stays_zero",
        caught_by: "semaphore::signal_and_wait",
        install: || emulate_extensions(Some(Bug::PayloadStaysZero)),
    },
    Fault {
        name: "device_address_rounded_down",
        caught_by: "device_address::as_argument@offset_1000",
        install: || emulate_extensions(Some(Bug::RoundsAddressDown)),
    },
    Fault {
        name: "command_buffer_default_queue_unchecked",
        caught_by: "command_buffer::errors::enqueue@default_queue_unsupported_property \
                    command_buffer::errors::enqueue@default_queue_missing_property",
        install: || emulate_extensions(Some(Bug::DefaultQueueUnchecked)),
    },
    Fault {
        name: "command_buffer_requires_identical_queue",
        caught_by: "command_buffer::submission::queue_properties@adds_profiling",
        install: || emulate_extensions(Some(Bug::RequiresIdenticalQueue)),
    },
];

/// Bugs in extensions that PoCL 3.1 lacks.
pub const OPTIONAL_FAULTS: &[Fault] = &[
    Fault {
        name: "update_stops_after_first_config",
        caught_by: "mutable_dispatch::sequence",
        install: apply_first_config_only,
    },
    Fault {
        name: "float_minimum_compares_bits",
        caught_by: "float_atomics::fetch_min@f32_global float_atomics::values@fetch_min_f32_global",
        install: || {
            prepend_source(
                "#define atomic_fetch_min_explicit(p, x, ...) \
                 as_float(atomic_fetch_min_explicit((volatile global atomic_int *)(p), as_int(x), __VA_ARGS__))",
            )
        },
    },
    Fault {
        name: "usm_fill_repeats_first_word",
        caught_by: "usm::commands::fill@device",
        install: truncate_usm_fill_pattern,
    },
    Fault {
        name: "clock_halves_swapped",
        caught_by: "kernel_clock::advances@device",
        install: || prepend_source("#define clock_read_hilo_device() clock_read_hilo_device().yx"),
    },
];

/// No bug: the device gains semaphores, device addresses, PCI bus information and extended
/// versioning, and its command buffers gain revision 1.0.0.
pub const EMULATED_EXTENSIONS: Fault =
    Fault::for_harness("stand_in_extensions", || emulate_extensions(None));

fn emulate_extensions(bug: Option<Bug>) {
    let queue_properties: Vec<_> =
        (command_buffers::QUEUE_PROPERTIES.to_ne_bytes().as_chunks().0.iter())
            .map(|&word| u32::from_ne_bytes(word))
            .collect();
    let param_values = vec![
        (CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR, queue_properties.clone()),
        (CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR, queue_properties),
        (CL_DEVICE_PCI_BUS_INFO_KHR, vec![0, 0x65, 3, 1]),
        (CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR, vec![1 << 22 | 2 << 12]),
        (CL_DEVICE_SEMAPHORE_TYPES_KHR, vec![CL_SEMAPHORE_TYPE_BINARY_KHR]),
    ];
    advertise_with_ratified_command_buffers(
        &["cl_khr_semaphore", DEVICE_ADDRESS, PCI_BUS_INFO, EXTENDED_VERSIONING],
        param_values,
    );
    command_buffers::install(bug);
    semaphores::install(bug);
    device_address::install(if bug == Some(Bug::RoundsAddressDown) { 16 } else { 1 });
}

fn drop_recorded_offset() {
    // SAFETY: a launch needs no offset, and stays inside its grid without one.
    clCommandNDRangeKernelKHR::intercept(|call| unsafe {
        clCommandNDRangeKernelKHR { global_work_offset: null(), ..call }.forward()
    });
}

fn ignore_command_buffer_wait_list() {
    // SAFETY: an enqueue needs no wait list.
    clEnqueueCommandBufferKHR::intercept(|call| unsafe {
        clEnqueueCommandBufferKHR { num_events_in_wait_list: 0, event_wait_list: null(), ..call }
            .forward()
    });
}

/// Running a command buffer consumes its commands.
fn run_command_buffer_once() {
    let last_handle = std::sync::Mutex::new(0);
    clEnqueueCommandBufferKHR::intercept(move |call| {
        let handle = call.command_buffer as usize;
        if std::mem::replace(&mut *last_handle.lock().unwrap(), handle) == handle
            && call.event.is_null()
        {
            return CL_SUCCESS;
        }
        // SAFETY: the arguments are the caller's own.
        unsafe { call.forward() }
    });
}

fn apply_first_config_only() {
    // SAFETY: the lists are only made shorter.
    clUpdateMutableCommandsKHR::intercept(|call| unsafe {
        clUpdateMutableCommandsKHR { num_configs: call.num_configs.min(1), ..call }.forward()
    });
}

fn truncate_usm_fill_pattern() {
    // SAFETY: the pattern is only made shorter.
    clEnqueueMemFillINTEL::intercept(|call| unsafe {
        clEnqueueMemFillINTEL { pattern_size: call.pattern_size.min(8), ..call }.forward()
    });
}
