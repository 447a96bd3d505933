//! Subtle bugs in math builtins and in the compiler's handling of them.

use crate::Fault;
use crate::helpers::{prepend_source, replace_in_source, rewrite_source};

pub const FAULTS: &[Fault] = &[
    Fault {
        name: "exp_just_over_its_limit_in_a_narrow_range",
        caught_by: "math::exp::f32@accuracy_x4",
        install: || {
            insert_after(
                "float4 r = exp(x0);",
                "r = as_float4(as_int4(r) + (3 & (x0 > 10.25f & x0 < 10.5f)));",
            )
        },
    },
    Fault {
        name: "double_log_just_over_its_limit_near_one",
        caught_by: "math::log::f64@accuracy_x2",
        install: || {
            insert_after(
                "double2 r = log(x0);",
                "r = as_double2(as_long2(r) + (3 & (fabs(x0 - 1) < 1e-9)));",
            )
        },
    },
    Fault {
        name: "sqrt_just_over_its_limit_at_a_power_of_two",
        caught_by: "math::sqrt::f32@edges_x1",
        // Two representable values above 0.5 are 4 ulp, and the limit is 3.
        install: || insert_after("float r = sqrt(x0);", "r = x0 == 0.25f ? 0x1.000004p-1f : r;"),
    },
    Fault {
        name: "one_lane_of_sqrt_is_approximate",
        caught_by: "math::sqrt::f32@accuracy_x16",
        install: || insert_after("float16 r = sqrt(x0);", "r.sd = as_float(as_int(r.sd) & ~7);"),
    },
    Fault {
        name: "one_lane_of_ceil_loses_negative_zero",
        caught_by: "math::ceil::f32@edges_x3",
        install: || insert_after("float3 r = ceil(x0);", "r.z += 0.0f;"),
    },
    Fault {
        name: "sine_reduced_with_too_few_digits",
        caught_by: "math::sin::f32@accuracy_x1",
        install: || {
            replace_in_source(
                "float r = sin(x0)",
                "float r = sin(fabs(x0) > 1e30f ? fmod(x0, 2 * M_PI_F) : x0)",
            )
        },
    },
    Fault {
        name: "fma_rounds_its_product",
        caught_by: "math::fma::f64@accuracy_x2",
        install: || {
            prepend_source(
                "#pragma OPENCL FP_CONTRACT OFF\n#undef fma\n#define fma(x, y, z) (x * y + z)",
            )
        },
    },
    Fault {
        name: "contraction_pragma_ignored",
        caught_by: "math::contract_off::f32@accuracy_x2",
        install: || replace_in_source("x0 * x1 + x2", "fma(x0, x1, x2)"),
    },
    Fault {
        name: "subnormal_products_flushed",
        caught_by: "math::multiply::f32@edges_x8",
        install: || insert_after("float8 r = x0 * x1;", "r = fabs(r) < FLT_MIN ? 0 * r : r;"),
    },
    Fault {
        name: "folded_rint_rounds_ties_away",
        caught_by: "math::rint::f32@folded_x4",
        install: || replace_in_source("r = rint((", "r = round(("),
    },
    Fault {
        name: "modf_stores_floor",
        caught_by: "math::modf::f32@local_accuracy_x2",
        install: || insert_after("float2 r = modf(x0, p);", "*p = floor(x0);"),
    },
    Fault {
        name: "relaxed_log_too_coarse",
        caught_by: "relaxed::exponential@log2_x2",
        install: || insert_after("float2 r = log2(x0);", "r += 0x1p-20f;"),
    },
    Fault {
        name: "pi_has_six_digits",
        caught_by: "math::constants@m_pi_f",
        install: || prepend_source("#undef M_PI_F\n#define M_PI_F 3.14159f"),
    },
];

/// Inserts `corruption`, which changes the result, after each `statement`.
fn insert_after(statement: &'static str, corruption: &'static str) {
    rewrite_source(move |source| source.replace(statement, &format!("{statement} {corruption}")));
}
