//! The initial values of variables in the global address space.

use super::declare_feature_case;
use crate::language::LANGUAGE_TYPE_ALIGNMENT;
use clvet_framework::prelude::*;
use clvet_framework::probe::sections::list_probes;

rules! {
    /// A program-scope variable in global memory starts with the value of its constant initializer,
    /// which may be an address, or else with zero.
    GLOBAL_VARIABLE_INITIALIZER: c("_initialization", V2_0);
    /// A `static` or `extern` variable in a function is in global memory, is initialized once, and
    /// keeps its value between calls.
    GLOBAL_VARIABLE_IN_FUNCTION: c("global-or-global", V2_0);
}

fn declare_cases(registry: &mut Registry) {
    let probes = list_probes(kernel_file!("language/program_scope.cl"))
        .with_rule(&["static_in_a_function", "extern_in_a_function"], GLOBAL_VARIABLE_IN_FUNCTION)
        .with_rule(&["alignment"], LANGUAGE_TYPE_ALIGNMENT);
    declare_feature_case(
        registry,
        "program_scope::initial",
        GLOBAL_VARIABLE_INITIALIZER,
        "__opencl_c_program_scope_global_variables",
        probes,
    );
}
register_table!(declare_cases);
