//! The directives of C99, and the pragmas of OpenCL C.

use super::declare_core_case;
use clvet_framework::prelude::*;
use clvet_framework::probe::BuildMode::*;
use clvet_framework::probe::sections::list_probes;

rules! {
    /// Macros, conditional directives, comments, spliced lines and digraphs are processed as in
    /// C99.
    LANGUAGE_PREPROCESSOR: c("preprocessor-directives-and-macros", V1_0);
    /// `__LINE__` and `__FILE__` give the current line and file name, which `#line` sets.
    LANGUAGE_LINE_AND_FILE: c("preprocessor-directives-and-macros", V1_0);
    /// An unrecognized pragma is ignored, and disabling an unknown extension causes at most a
    /// warning.
    LANGUAGE_UNKNOWN_PRAGMA: c("preprocessor-directives-and-macros", V1_0);
    /// `FP_CONTRACT` is accepted at the start of a block, and while it is `OFF` a product is
    /// rounded before it is added.
    LANGUAGE_FP_CONTRACT: c("floating-point-macros-and-pragmas", V1_0);
}

fn declare_cases(registry: &mut Registry) {
    let probes = list_probes(kernel_file!("language/preprocessor.cl"))
        .with_rule(&["line_and_file"], LANGUAGE_LINE_AND_FILE)
        .with_rule(&["unknown_pragmas_are_ignored"], LANGUAGE_UNKNOWN_PRAGMA)
        .with_rule(&["contraction_off", "contraction_on"], LANGUAGE_FP_CONTRACT);
    declare_core_case(registry, "preprocessor", LANGUAGE_PREPROCESSOR, &[Optimized], probes);
}
register_table!(declare_cases);
