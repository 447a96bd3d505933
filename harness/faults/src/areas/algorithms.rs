//! A bug for each workload that is a whole algorithm.

use crate::Fault;
use crate::calls::*;
use crate::helpers::{get_kernel_name, prepend_source, replace_in_source};
use clvet_cl::sys::*;
use std::collections::BTreeSet;
use std::sync::Mutex;

pub const FAULTS: &[Fault] = &[
    Fault {
        name: "local_size_rounded_to_even",
        caught_by: "reduction::group_37@len_255",
        install: || replace_in_source("get_local_size(0)", "(get_local_size(0) & ~1)"),
    },
    Fault {
        name: "barrier_in_loop_dropped",
        caught_by: "workloads::scan@len_129",
        install: || replace_in_source("    barrier(CLK_LOCAL_MEM_FENCE);", ""),
    },
    Fault {
        name: "changed_argument_ignored",
        caught_by: "radix_sort@len_65",
        install: ignore_changed_argument,
    },
    Fault {
        name: "atomic_add_overwrites",
        caught_by: "workloads::histogram@equal_len_625",
        install: || prepend_source("#undef atomic_add\n#define atomic_add atomic_xchg"),
    },
    Fault {
        name: "second_group_id_is_the_first",
        caught_by: "matrix_product@17x31x65",
        install: || replace_in_source("get_group_id(1)", "get_group_id(0)"),
    },
    Fault {
        name: "factors_keep_16_bits",
        caught_by: "workloads::fft@len_1024",
        install: || replace_in_source("roots[turn]", "as_float2(as_uint2(roots[turn]) & ~0xffu)"),
    },
    Fault {
        name: "clamp_excludes_its_maximum",
        caught_by: "workloads::stencil@33x31",
        install: || {
            prepend_source("#undef clamp\n#define clamp(x, low, high) max(min(x, (high) - 1), low)")
        },
    },
    Fault {
        name: "rotate_extends_the_sign",
        caught_by: "sha256@messages_15",
        install: || {
            prepend_source(
                "#undef rotate\n#define rotate(x, n) ((x) << (n) | (int)(x) >> (32 - (n)))",
            )
        },
    },
];

/// The kernel `scatter` keeps the first value of each of its `uint` arguments.
fn ignore_changed_argument() {
    static SET_ARGUMENTS: Mutex<BTreeSet<(usize, cl_uint)>> = Mutex::new(BTreeSet::new());
    // SAFETY: the arguments are the caller's own.
    clSetKernelArg::intercept(|call| unsafe {
        let is_ignored = call.arg_size == size_of::<cl_uint>()
            && get_kernel_name(call.kernel) == "scatter"
            && !SET_ARGUMENTS.lock().unwrap().insert((call.kernel as usize, call.arg_index));
        if is_ignored { CL_SUCCESS } else { call.forward() }
    });
}
