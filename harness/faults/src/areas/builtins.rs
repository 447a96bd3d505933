//! Bugs in integer, common, geometric and relational functions, operators and conversions.

use crate::Fault;
use crate::helpers::{replace_in_source, rewrite_source};

pub const FAULTS: &[Fault] = &[
    Fault {
        name: "clz_of_zero_is_31",
        caught_by: "integer::clz@u32_x3",
        install: || replace_builtin("clz", "(x) clz((x) | 1)"),
    },
    Fault {
        name: "hadd_overflows",
        caught_by: "integer::hadd@u64_x2",
        install: || replace_builtin("hadd", "(x, y) (((x) + (y)) >> 1)"),
    },
    Fault {
        name: "mad_sat_saturates_the_product",
        caught_by: "integer::mad_sat@i16_x8",
        install: || replace_builtin("mad_sat", "(x, y, z) add_sat(mad_sat(x, y, (x) ^ (x)), z)"),
    },
    Fault {
        name: "last_component_not_rotated",
        caught_by: "integer::rotate@u8_x16",
        install: || {
            replace_builtin(
                "rotate",
                "(x, n) (uchar16)(rotate(x, n).s01234567, rotate(x, n).s89ab, rotate(x, n).scde, (x).sf)",
            )
        },
    },
    Fault {
        name: "vector_shift_count_not_masked",
        caught_by: "operator::shift_right@u16_x4",
        install: || replace_in_source("x0 >> x1", "x0 >> min(x1, (ushort)15)"),
    },
    Fault {
        name: "unordered_compares_as_less_or_equal",
        caught_by: "relational::islessequal@f32_x4_edges",
        install: || replace_builtin("islessequal", "(x, y) ~isgreater(x, y)"),
    },
    Fault {
        name: "vector_select_tests_for_nonzero",
        caught_by: "relational::select@signed_f32_x8",
        install: || replace_builtin("select", "(a, b, c) select(a, b, (c) != 0)"),
    },
    Fault {
        name: "any_misses_the_third_component",
        caught_by: "relational::any@i32_x3",
        install: || replace_builtin("any", "(x) any((x).xy)"),
    },
    Fault {
        name: "degrees_has_a_float_factor",
        caught_by: "common::degrees@f64_x2",
        install: || replace_builtin("degrees", "(x) ((x) * 57.29578f)"),
    },
    Fault {
        name: "sign_loses_negative_zero",
        caught_by: "common::sign@f32_x4_edges",
        install: || replace_builtin("sign", "(x) (sign(x) + 0.0f)"),
    },
    Fault {
        name: "length_overflows",
        caught_by: "geometric::length@f32_x3_huge",
        install: || replace_builtin("length", "(p) sqrt(dot(p, p))"),
    },
    Fault {
        name: "normalize_divides_zero_by_zero",
        caught_by: "geometric::normalize@f32_x2_zero",
        install: || replace_builtin("normalize", "(p) ((p) / length(p))"),
    },
    Fault {
        name: "normalize_just_over_its_limit_at_a_power_of_two",
        caught_by: "geometric::normalize@f32_x1_huge",
        // Two representable values above 1 are 4 ulp, and the limit is 3.
        install: || replace_builtin("normalize", "(p) (sign(p) * 0x1.000004p0f)"),
    },
    Fault {
        name: "conversion_rounds_ties_away",
        caught_by: "convert::f32::i32@rte_x8",
        install: || replace_builtin("convert_int8_rte", "(x) convert_int8(round(x))"),
    },
    Fault {
        name: "conversion_rounds_twice",
        caught_by: "convert::u64::f32@rte_x2",
        install: || replace_builtin("convert_float2_rte", "(x) convert_float2(convert_double2(x))"),
    },
    Fault {
        name: "saturation_keeps_nan",
        caught_by: "convert::f32::i16@sat_x4_edges",
        install: || {
            replace_builtin(
                "convert_short4_sat",
                "(x) convert_short4(clamp(x, -32768.0f, 32767.0f))",
            )
        },
    },
    Fault {
        name: "saturation_turns_infinity_into_zero",
        caught_by: "convert::f32::i16@sat_x4_edges",
        // The results for NaN are wrong too, which alone is advisory before OpenCL 3.1.
        install: || {
            replace_builtin(
                "convert_short4_sat",
                "(x) convert_short4(isinf(x) ? 0.0f : clamp(x, -32768.0f, 32767.0f))",
            )
        },
    },
    Fault {
        name: "folded_popcount_extends_the_sign",
        caught_by: "integer::popcount@i8_x1_folded",
        install: || {
            replace_builtin(
                "popcount",
                "(x) (__builtin_constant_p(x) ? popcount((int)(x)) : popcount(x))",
            )
        },
    },
];

/// Replaces each call of `builtin` with a macro. `definition` is the macro's parameters and body.
fn replace_builtin(builtin: &'static str, definition: &'static str) {
    rewrite_source(move |source| {
        let source = source.replace(&format!(" {builtin}("), " FAULTY(");
        format!("#define FAULTY{definition}\n{source}")
    });
}
