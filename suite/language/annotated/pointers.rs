//! Pointers into each named address space.

use super::declare_core_case;
use clvet_framework::prelude::*;
use clvet_framework::probe::BuildMode::*;
use clvet_framework::probe::sections::list_probes;

rules! {
    /// A pointer into a named address space designates the object whose address it was given, also
    /// after it is copied, stored in memory or passed to a function.
    LANGUAGE_POINTERS: c("operators-indirection", V1_0);
    /// Pointer sums, differences and comparisons work in units of the pointee, as in C99, with the
    /// value that the index has in its own type.
    LANGUAGE_POINTER_ARITHMETIC: c("the-opencl-c-programming-language", V1_0);
    /// In each address space a null pointer is false and the address of an object is true, and a
    /// dereference behind a failed test is not executed.
    LANGUAGE_NULL_POINTER: c("the-opencl-c-programming-language", V1_0);
    /// A pointer to `void` that is converted to `intptr_t` or `uintptr_t` and back points to the
    /// same object.
    LANGUAGE_POINTER_AS_INTEGER: c("table-builtin-scalar-types", V1_0);
    /// A store is visible through each pointer that C99 allows to alias it, where a vector counts
    /// as an array of its elements.
    LANGUAGE_ALIASING: c("aliasing-rules", V1_1);
    /// A pointer to the first member of a struct can be cast to a pointer to that struct, and has
    /// the same address.
    LANGUAGE_POINTER_CAST: c("pointer-casting", V1_0);
}

fn declare_cases(registry: &mut Registry) {
    let probes = list_probes(kernel_file!("language/pointers.cl"))
        .with_rule(
            &[
                "arithmetic_scales",
                "unsigned_index_wraps_before_it_widens",
                "strides_of_vectors_and_structs",
                "comparisons",
            ],
            LANGUAGE_POINTER_ARITHMETIC,
        )
        .with_rule(
            &["null_in_each_space", "null_is_not_read_behind_its_test"],
            LANGUAGE_NULL_POINTER,
        )
        .with_rule(&["round_trip_through_integers"], LANGUAGE_POINTER_AS_INTEGER)
        .with_rule(
            &[
                "stores_are_seen_through_aliases",
                "vectors_alias_their_elements",
                "overlapping_copy_goes_in_order",
            ],
            LANGUAGE_ALIASING,
        )
        .with_rule(&["first_member_shares_the_address"], LANGUAGE_POINTER_CAST);
    declare_core_case(
        registry,
        "pointers",
        LANGUAGE_POINTERS,
        &[Optimized, Unoptimized, NewestC],
        probes,
    );
}
register_table!(declare_cases);
