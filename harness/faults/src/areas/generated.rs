//! Miscompilations that generated kernels must detect.

use crate::Fault;
use crate::helpers::{prepend_source, replace_in_source};

pub const FAULTS: &[Fault] = &[
    Fault {
        name: "do_loop_ends_early",
        caught_by: "generated::kernel::seed_8@ generated::kernel::seed_20@",
        install: || replace_in_source("while (++", "while (1 + ++"),
    },
    Fault {
        name: "generated_barriers_dropped",
        caught_by: "generated::kernel::seed_5@ generated::kernel::seed_11@",
        install: || prepend_source("#undef barrier\n#define barrier(flags)"),
    },
];
