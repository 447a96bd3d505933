//! The address space of a compound literal.

use super::declare_core_case;
use clvet_framework::prelude::*;
use clvet_framework::probe::BuildMode::*;
use clvet_framework::probe::sections::list_probes;

rules! {
    /// A compound literal in a function is a modifiable object in the private address space, so a
    /// `private` pointer can point to it.
    LANGUAGE_COMPOUND_LITERAL_IS_PRIVATE: c("addr-spaces-inference", V3_0).decides_validity();
}

fn declare_cases(registry: &mut Registry) {
    let probes = list_probes(kernel_file!("language/compound_literal.cl"));
    declare_core_case(
        registry,
        "compound_literal",
        LANGUAGE_COMPOUND_LITERAL_IS_PRIVATE,
        &[Optimized],
        probes,
    );
}
register_table!(declare_cases);
