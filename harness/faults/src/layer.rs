//! The interface between the loader and this layer, from cl_loader_layers.

use crate::{VARIABLE, areas};
use clvet_cl::raw::Entry;
use clvet_cl::sys::cl_layer::{CL_LAYER_API_VERSION, CL_LAYER_API_VERSION_100};
use clvet_cl::sys::*;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const SLOT_COUNT: usize = size_of::<cl_icd_dispatch>() / size_of::<usize>();

/// The loader skips slots that stay zero.
static DISPATCH_TABLE: [AtomicUsize; SLOT_COUNT] = [const { AtomicUsize::new(0) }; SLOT_COUNT];
static NEXT_DISPATCH_TABLE: OnceLock<Vec<usize>> = OnceLock::new();

fn get_slot_index(entry: Entry) -> usize {
    entry.dispatch_offset() / size_of::<usize>()
}

pub fn get_next_function(entry: Entry) -> usize {
    NEXT_DISPATCH_TABLE.wait()[get_slot_index(entry)]
}

pub fn replace_function(entry: Entry, function: usize) {
    DISPATCH_TABLE[get_slot_index(entry)].store(function, Relaxed);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clGetLayerInfo(
    param_name: cl_uint,
    param_value_size: usize,
    param_value: *mut c_void,
    param_value_size_ret: *mut usize,
) -> cl_int {
    if param_name != CL_LAYER_API_VERSION {
        return CL_INVALID_VALUE;
    }
    // SAFETY: the loader passes the arguments of a `clGet*Info` call.
    unsafe {
        crate::helpers::write_param_value(
            &CL_LAYER_API_VERSION_100.to_ne_bytes(),
            param_value_size,
            param_value,
            param_value_size_ret,
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clInitLayer(
    count: cl_uint,
    next: *const usize,
    count_ret: *mut cl_uint,
    table_ret: *mut *const AtomicUsize,
) -> cl_int {
    // SAFETY: the loader passes a table of `count` slots and two writable pointers.
    unsafe {
        NEXT_DISPATCH_TABLE
            .get_or_init(|| std::slice::from_raw_parts(next, count as usize).to_vec());
        *count_ret = count.min(SLOT_COUNT as cl_uint);
        *table_ret = DISPATCH_TABLE.as_ptr();
    }
    for name in
        std::env::var(VARIABLE).unwrap_or_default().split(',').filter(|name| !name.is_empty())
    {
        let fault = areas::list_faults().find(|fault| fault.name == name);
        (fault.unwrap_or_else(|| panic!("{VARIABLE} names the unknown fault {name}")).install)();
    }
    CL_SUCCESS
}
