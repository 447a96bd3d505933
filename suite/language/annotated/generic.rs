//! Pointers to the generic address space.

use super::declare_feature_case;
use clvet_framework::prelude::*;
use clvet_framework::probe::sections::list_probes;

rules! {
    /// A generic pointer accesses the global, local or private object that it was made from, also
    /// where that is decided at run time.
    GENERIC_POINTER: c("the-generic-address-space", V2_0);
    /// A conversion between a generic pointer and a pointer to the object's own address space keeps
    /// the address, and a null pointer stays null.
    GENERIC_POINTER_CONVERSION: c("addr-spaces-conversions", V2_0);
    /// `to_global`, `to_local` and `to_private` return a pointer to the object if it is in their
    /// address space.
    GENERIC_TO_OWN_SPACE: c("table-builtin-address-qualifier", V2_0);
    /// `to_global`, `to_local` and `to_private` return `NULL` for an object in another address
    /// space.
    GENERIC_TO_OTHER_SPACE: c("table-builtin-address-qualifier", V2_0).open(
        "The text requires NULL only where the function cannot cast the pointer, which a device \
         with one flat memory arguably always can (OpenCL-CTS pull request 1963).",
    );
    /// `get_fence` returns no bits other than `CLK_GLOBAL_MEM_FENCE` and `CLK_LOCAL_MEM_FENCE`.
    GENERIC_GET_FENCE: c("table-builtin-address-qualifier", V2_0);
}

fn declare_cases(registry: &mut Registry) {
    let probes = list_probes(kernel_file!("language/generic.cl"))
        .with_rule(
            &[
                "casts_back_to_named_spaces",
                "compared_with_named_pointers",
                "null_converts_to_null",
            ],
            GENERIC_POINTER_CONVERSION,
        )
        .with_rule(&["to_the_own_space", "to_a_program_scope_variable"], GENERIC_TO_OWN_SPACE)
        .with_rule(&["to_another_space_is_null"], GENERIC_TO_OTHER_SPACE)
        .with_rule(&["fences_are_valid"], GENERIC_GET_FENCE);
    declare_feature_case(
        registry,
        "generic",
        GENERIC_POINTER,
        "__opencl_c_generic_address_space",
        probes,
    );
}
register_table!(declare_cases);
