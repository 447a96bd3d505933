//! Bugs in shuffles, in vector loads and stores, and in `printf`.

use crate::Fault;
use crate::calls::*;
use crate::helpers::{prepend_source, replace_in_source};

pub const FAULTS: &[Fault] = &[
    Fault {
        name: "shuffle_clamps_its_mask",
        caught_by: "shuffle::u32@shuffle_x4_to_x4_loaded",
        install: || {
            prepend_source("#undef shuffle\n#define shuffle(x, m) shuffle2(x, x, min(m, 3u))")
        },
    },
    Fault {
        name: "shuffle2_ignores_second_input",
        caught_by: "shuffle::i8@shuffle2_x16_to_x2_literal",
        install: || prepend_source("#undef shuffle2\n#define shuffle2(x, y, m) shuffle(x, m)"),
    },
    Fault {
        name: "vload4_assumes_alignment",
        caught_by: "vload::f32@local_x4",
        install: || {
            prepend_source(
                "#undef vload4\n#define vload4(n, p) ((local const float4 *)((size_t)(p) & ~15))[n]",
            )
        },
    },
    Fault {
        name: "vload_offset_has_8_bits",
        caught_by: "vload::i16@constant_x2",
        install: || {
            prepend_source(
                "#undef vload2\n#define vload2(n, p) (short2)((p)[2 * (uchar)(n)], (p)[2 * (uchar)(n) + 1])",
            )
        },
    },
    Fault {
        name: "vstore3_writes_four",
        caught_by: "vstore::u8@private_x3",
        install: || {
            prepend_source(
                "#undef vstore3\n#define vstore3(v, n, p) vstore4((v).xyzz, 0, (p) + 3 * (n))",
            )
        },
    },
    Fault {
        name: "vloada_half3_is_packed",
        caught_by: "vload_half@aligned_global_x3_exact",
        install: || replace_in_source("vloada_half3", "vload_half3"),
    },
    Fault {
        name: "vload_half_flushes_subnormals",
        caught_by: "vload_half@packed_private_x1_edges",
        install: || {
            prepend_source(
                "float flushed(float x) { return fabs(x) < 0x1p-14f ? copysign(0.0f, x) : x; }
                 #undef vload_half\n#define vload_half(n, p) flushed(vload_half2(0, (p) + (n)).x)",
            )
        },
    },
    Fault {
        name: "vstore_half_rounds_twice",
        caught_by: "vstore_half::f64_rte@packed_global_x1_rounded",
        install: || {
            prepend_source(
                "#undef vstore_half_rte\n#define vstore_half_rte(v, n, p) vstore_half((float)(v), n, p)",
            )
        },
    },
    Fault {
        name: "vstore_half_rtn_truncates",
        caught_by: "vstore_half::f32_rtn@aligned_local_x8_rounded",
        install: || replace_in_source("half8_rtn", "half8_rtz"),
    },
    Fault {
        name: "printf_doubles_percent_signs",
        caught_by: "printf::text@percent_between",
        install: || replace_in_source("%% ", "%%%% "),
    },
    Fault {
        name: "printf_ignores_hh",
        caught_by: "printf::integers@x_hh",
        install: || replace_in_source("%hh", "%"),
    },
    Fault {
        name: "printf_g_keeps_zeros",
        caught_by: "printf::floats@g_float",
        install: || replace_in_source("%g", "%#g"),
    },
    Fault {
        name: "printf_returns_a_count",
        caught_by: "printf::output@returns_zero",
        install: || replace_in_source("= printf(", "= 5 + printf("),
    },
    Fault {
        name: "printf_output_is_repeated",
        caught_by: "printf::output@flushed_by_finish",
        install: repeat_output,
    },
];

/// As if the buffer were flushed twice without being emptied.
fn repeat_output() {
    // SAFETY: both launches have the caller's own arguments, and only one gives an event.
    clEnqueueNDRangeKernel::intercept(|call| unsafe {
        clEnqueueNDRangeKernel { event: std::ptr::null_mut(), ..call }.forward();
        call.forward()
    });
}
