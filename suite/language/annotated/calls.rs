//! Calls of the program's own functions and kernels.

use super::declare_core_case;
use clvet_framework::prelude::*;
use clvet_framework::probe::BuildMode::*;
use clvet_framework::probe::sections::list_probes;

rules! {
    /// A call behaves as in C99: arguments and results are converted and copied, arrays decay to
    /// pointers, and each call has its own variables.
    LANGUAGE_CALLS: c("the-opencl-c-programming-language", V1_0);
    /// A scalar that is passed or returned as a vector is converted to the element type and
    /// replicated.
    LANGUAGE_CALL_WIDENS_SCALARS: c("implicit-conversions", V1_1);
    /// The work-item functions return the same values in a called function as in the kernel.
    LANGUAGE_WORK_ITEM_FUNCTIONS_IN_CALLEES: c("table-work-item-functions", V1_0);
    /// A kernel can call another kernel like any other function.
    LANGUAGE_KERNEL_CALLS_KERNEL: c("kernel-or-kernel", V1_0);
    /// A program can define and call its own functions with names from the C library, such as
    /// `abort` and `sinf`.
    LANGUAGE_C_LIBRARY_NAMES: c("restrictions", V1_0).open(
        "The text says that the C library is not available, but not whether its names stay \
         reserved as they are in C99.",
    ).decides_validity();
}

fn declare_cases(registry: &mut Registry) {
    let probes = list_probes(kernel_file!("language/calls.cl"))
        .with_rule(&["scalars_widen_to_vector_parameters"], LANGUAGE_CALL_WIDENS_SCALARS)
        .with_rule(&["work_item_functions_in_callees"], LANGUAGE_WORK_ITEM_FUNCTIONS_IN_CALLEES)
        .with_rule(&["kernel_calls_kernel"], LANGUAGE_KERNEL_CALLS_KERNEL)
        .with_rule(&["names_of_the_c_library"], LANGUAGE_C_LIBRARY_NAMES);
    declare_core_case(
        registry,
        "calls",
        LANGUAGE_CALLS,
        &[Optimized, Unoptimized, NewestC],
        probes,
    );
}
register_table!(declare_cases);
