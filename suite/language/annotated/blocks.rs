//! Blocks that are called like functions.

use super::declare_feature_case;
use clvet_framework::prelude::*;
use clvet_framework::probe::sections::list_probes;

rules! {
    /// A block, also a nested one or one at program scope, is called like a function, and `return`
    /// leaves only the block.
    BLOCK_CALL: c("blocks", V2_0);
    /// A block captures a copy of each automatic variable that it uses, at the time that its
    /// literal is evaluated.
    BLOCK_CAPTURES_COPIES: c("block-literal-expressions", V2_0);
    /// A block captures an array by reference, so it sees later changes to the elements.
    BLOCK_CAPTURES_ARRAYS: c("restrictions-1", V2_2).decides_validity();
}

fn declare_cases(registry: &mut Registry) {
    let probes = list_probes(kernel_file!("language/blocks.cl"))
        .with_rule(
            &[
                "variables_are_copied_at_the_literal",
                "pointers_reach_the_original",
                "each_pass_captures_afresh",
            ],
            BLOCK_CAPTURES_COPIES,
        )
        .with_rule(&["arrays_are_captured_by_reference"], BLOCK_CAPTURES_ARRAYS);
    declare_feature_case(registry, "blocks", BLOCK_CALL, "__opencl_c_device_enqueue", probes);
}
register_table!(declare_cases);
