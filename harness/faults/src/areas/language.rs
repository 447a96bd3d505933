//! Bugs in the compilation of OpenCL C, and in the values of work-item functions.

use crate::Fault;
use crate::calls::*;
use crate::helpers::{prepend_source, replace_in_source};
use clvet_cl::sys::*;

pub const FAULTS: &[Fault] = &[
    Fault {
        name: "swizzle_even_is_lo",
        caught_by: "language::vectors::i16@read_x8_loaded",
        install: || replace_in_source(".even", ".lo"),
    },
    Fault {
        name: "vector_logic_is_bitwise",
        caught_by: "language::vector_operators::i8@logical_x4_loaded",
        install: || replace_in_source(" || ", " | "),
    },
    Fault {
        name: "vec_step_of_three_is_three",
        caught_by: "language::types::sizes@f32_x3",
        install: || replace_in_source("vec_step(float3)", "3"),
    },
    Fault {
        name: "plain_char_is_unsigned",
        caught_by: "language::scalars::optimized@char_is_signed",
        install: || replace_in_source("  char ", "  uchar "),
    },
    Fault {
        name: "packed_attribute_ignored",
        caught_by: "language::aggregates::global::optimized@packed",
        install: || replace_in_source("__attribute__((packed))", ""),
    },
    Fault {
        name: "one_byte_argument_lost",
        caught_by: "language::aggregates::argument::optimized@one_byte",
        install: zero_byte_arguments,
    },
    Fault {
        name: "continue_leaves_the_loop",
        caught_by: "language::control_flow::groups_of_7@continue_in_do",
        install: || replace_in_source("continue;", "break;"),
    },
    Fault {
        name: "contraction_off_ignored_in_a_block",
        caught_by: "language::preprocessor::optimized@contraction_off",
        install: || replace_in_source("x * x - rounded_square", "fma(x, x, -rounded_square)"),
    },
    Fault {
        name: "feature_macro_not_listed",
        caught_by: "language::predefined::features@kernel_clock_scope_device",
        install: || prepend_source("#define __opencl_c_kernel_clock_scope_device 1"),
    },
    Fault {
        name: "epsilon_is_half_an_ulp",
        caught_by: "language::constants@flt_epsilon",
        install: || prepend_source("#undef FLT_EPSILON\n#define FLT_EPSILON 0x1p-24f"),
    },
    Fault {
        name: "standard_option_ignored",
        caught_by: "language::predefined::cl1_2@c_version",
        install: ignore_standard_option,
    },
    Fault {
        name: "front_end_error_reported_as_success",
        caught_by: "language::rejected::components@repeated_on_the_left",
        install: hide_build_failure,
    },
    Fault {
        name: "work_offset_dropped_in_z",
        caught_by: "language::work_items::uniform::d3_offset@global_offset_variable",
        install: drop_z_offset,
    },
    Fault {
        name: "group_id_has_16_bits",
        caught_by: "language::work_items::many_groups::y@group_id_literal",
        install: || replace_in_source("get_group_id(", "(ushort)get_group_id("),
    },
];

fn zero_byte_arguments() {
    // SAFETY: an argument of one byte is replaced by another.
    clSetKernelArg::intercept(|mut call| unsafe {
        if call.arg_size == 1 && !call.arg_value.is_null() {
            call.arg_value = c"".as_ptr().cast();
        }
        call.forward()
    });
}

fn ignore_standard_option() {
    // SAFETY: the options are a C string.
    clBuildProgram::intercept(|call| unsafe {
        clBuildProgram { options: c"-cl-std=CL3.0".as_ptr(), ..call }.forward()
    });
}

fn hide_build_failure() {
    // SAFETY: the arguments are the caller's own.
    clBuildProgram::intercept(|call| match unsafe { call.forward() } {
        CL_BUILD_PROGRAM_FAILURE => CL_SUCCESS,
        code => code,
    });
}

fn drop_z_offset() {
    // SAFETY: the offset of a three-dimensional launch is three numbers, which outlive the call.
    clEnqueueNDRangeKernel::intercept(|call| unsafe {
        if call.work_dim != 3 || call.global_work_offset.is_null() {
            return call.forward();
        }
        let offset = [*call.global_work_offset, *call.global_work_offset.add(1), 0];
        clEnqueueNDRangeKernel { global_work_offset: offset.as_ptr(), ..call }.forward()
    });
}
