//! Arrays, structs and unions, and their initializers.

use super::declare_core_case;
use clvet_framework::prelude::*;
use clvet_framework::probe::BuildMode::*;
use clvet_framework::probe::sections::list_probes;

rules! {
    /// Arrays, structs and unions are initialized, indexed and copied as in C99, in each address
    /// space that can hold them.
    LANGUAGE_OBJECTS: c("the-opencl-c-programming-language", V1_0);
    /// Each time that it is reached, an initializer or a compound literal sets the members that it
    /// lists or designates, and sets all others to zero.
    LANGUAGE_INITIALIZERS: c("_initialization", V1_0);
    /// Reading a member of a union reinterprets the bytes last stored through another member, in
    /// the byte order that `__ENDIAN_LITTLE__` reports.
    LANGUAGE_UNION_REINTERPRETS: c("reinterpreting-types-using-unions", V1_0);
    /// A store of 1 or 2 bytes to global memory leaves the adjacent bytes unchanged.
    LANGUAGE_NARROW_STORES: c("cl_khr_byte_addressable_store", V1_1);
    /// A `constant` variable or a string literal holds the value that its source gives it.
    LANGUAGE_CONSTANT_VARIABLES: c("constant-or-constant", V1_0);
}

fn declare_cases(registry: &mut Registry) {
    let probes = list_probes(kernel_file!("language/objects.cl"))
        .with_rule(
            &[
                "missing_initializers_are_zero",
                "designated_initializers",
                "initializers_run_on_each_pass",
                "compound_literals",
            ],
            LANGUAGE_INITIALIZERS,
        )
        .with_rule(
            &[
                "unions_reinterpret",
                "unions_reinterpret_in_global_memory",
                "bytes_follow_the_endianness",
            ],
            LANGUAGE_UNION_REINTERPRETS,
        )
        .with_rule(&["narrow_stores_spare_their_neighbours"], LANGUAGE_NARROW_STORES)
        .with_rule(&["constant_tables", "strings"], LANGUAGE_CONSTANT_VARIABLES);
    declare_core_case(
        registry,
        "objects",
        LANGUAGE_OBJECTS,
        &[Optimized, Folded, Unoptimized],
        probes,
    );
}
register_table!(declare_cases);
