//! Bugs of a SPIR-V front end, made by rewriting a module before the driver gets it.
//!
//! They require a driver that accepts SPIR-V, so they are in `OPTIONAL_AREAS`.

use crate::Fault;
use crate::calls::*;
use clvet_cl::sys::*;
use std::sync::Mutex;

const EXT_INST: u32 = 12;
const DECORATE: u32 = 71;

/// `transform` gets the opcode and the operands of each instruction, and returns whether to keep it.
fn rewrite_module(transform: impl Fn(&mut u32, &mut Vec<u32>) -> bool + Send + Sync + 'static) {
    clCreateProgramWithIL::intercept(move |mut call| {
        // SAFETY: the cases that run under these faults pass an aligned module of the given length.
        let module = unsafe { std::slice::from_raw_parts(call.il.cast::<u32>(), call.length / 4) };
        let (mut words, mut rest) = (module[..5].to_vec(), &module[5..]);
        while let Some(first) = rest.first() {
            let (instruction, after) = rest.split_at(*first as usize >> 16);
            let (mut opcode, mut operands) = (first & 0xffff, instruction[1..].to_vec());
            if transform(&mut opcode, &mut operands) {
                words.push((1 + operands.len() as u32) << 16 | opcode);
                words.extend(operands);
            }
            rest = after;
        }
        (call.il, call.length) = (words.as_ptr().cast(), size_of_val(&words[..]));
        // SAFETY: the new module has the new length.
        unsafe { call.forward() }
    });
}

/// Applies `transform` to the instructions whose opcode is `target_opcode`.
fn rewrite_instructions(
    target_opcode: u32,
    transform: impl Fn(&mut u32, &mut Vec<u32>) + Send + Sync + 'static,
) {
    rewrite_module(move |opcode, operands| {
        if *opcode == target_opcode {
            transform(opcode, operands);
        }
        true
    });
}

fn replace_opcode(opcode: u32, replacement: u32) {
    rewrite_instructions(opcode, move |opcode, _| *opcode = replacement);
}

fn replace_opencl_std_instruction(number: u32, replacement: u32) {
    rewrite_instructions(EXT_INST, move |_, operands| {
        operands[3] = if operands[3] == number { replacement } else { operands[3] }
    });
}

fn ignore_decoration(decoration: u32) {
    rewrite_module(move |opcode, operands| *opcode != DECORATE || operands[1] != decoration);
}

/// Passes the values of specialization constants to the driver only in `clBuildProgram`.
fn defer_specialization_to_build() {
    static PENDING_CONSTANTS: Mutex<Vec<(usize, cl_uint, Vec<u8>)>> = Mutex::new(Vec::new());
    clSetProgramSpecializationConstant::intercept(|call| {
        // SAFETY: the cases that run under this fault pass `spec_size` bytes.
        let value = unsafe { std::slice::from_raw_parts(call.spec_value.cast(), call.spec_size) };
        PENDING_CONSTANTS.lock().unwrap().push((call.program.addr(), call.spec_id, value.to_vec()));
        CL_SUCCESS
    });
    clBuildProgram::intercept(|call| {
        let (program, mut constants) = (call.program, PENDING_CONSTANTS.lock().unwrap());
        for (_, spec_id, value) in constants.extract_if(.., |entry| entry.0 == program.addr()) {
            let (spec_size, spec_value) = (value.len(), value.as_ptr().cast());
            // SAFETY: `program` is live, and `spec_value` has `spec_size` bytes.
            unsafe {
                clSetProgramSpecializationConstant { program, spec_id, spec_size, spec_value }
                    .forward()
            };
        }
        // SAFETY: the call is unchanged.
        unsafe { call.forward() }
    });
}

pub const FAULTS: &[Fault] = &[
    Fault {
        name: "s_mod_is_s_rem",
        caught_by: "spirv::arithmetic::integer@s_mod_i32_x1",
        install: || replace_opcode(139, 138),
    },
    Fault {
        name: "arithmetic_shift_is_logical",
        caught_by: "spirv::bits::same_size@shift_right_arithmetic_i8",
        install: || replace_opcode(195, 194),
    },
    Fault {
        name: "unordered_less_is_ordered",
        caught_by: "spirv::relational::float@f_unord_less_than_f32",
        install: || replace_opcode(185, 184),
    },
    Fault {
        name: "rounding_decoration_ignored",
        caught_by: "spirv::convert::to_float::f32@to_f32_rtp_from_i32",
        install: || ignore_decoration(39),
    },
    Fault {
        name: "saturation_decoration_ignored",
        caught_by: "spirv::convert::integer@to_u8_sat_from_u32",
        install: || ignore_decoration(28),
    },
    Fault {
        name: "c_packed_ignored",
        caught_by: "spirv::memory::layout@packed_inside",
        install: || ignore_decoration(10),
    },
    Fault {
        name: "s_max_is_u_max",
        caught_by: "spirv::opencl_std::signed@s_max_i64",
        install: || replace_opencl_std_instruction(156, 157),
    },
    Fault {
        name: "round_is_rint",
        caught_by: "spirv::opencl_std::math::parts::f32@round_f32_x1",
        install: || replace_opencl_std_instruction(55, 53),
    },
    Fault {
        name: "vector_shuffle_swaps_its_vectors",
        caught_by: "spirv::composites::shuffle@u32_x4_x4",
        install: || rewrite_instructions(79, |_, operands| operands.swap(2, 3)),
    },
    Fault {
        name: "phi_pairs_values_by_position",
        caught_by: "spirv::control_flow::phi@parents_reversed",
        install: || rewrite_instructions(245, |_, operands| operands.swap(2, 4)),
    },
    Fault {
        name: "switch_loses_its_last_case",
        caught_by: "spirv::control_flow::switch@u32_sparse",
        install: || {
            rewrite_instructions(251, |_, operands| {
                *operands.iter_mut().nth_back(1).unwrap() ^= 0x4000_0000
            })
        },
    },
    Fault {
        name: "atomic_s_min_is_unsigned",
        caught_by: "spirv::atomics::global::u32@s_min",
        install: || replace_opcode(236, 237),
    },
    Fault {
        name: "control_barrier_dropped",
        caught_by: "spirv::barriers@local transpose::from_spirv@33x31",
        install: || rewrite_module(|opcode, _| *opcode != 224),
    },
    Fault {
        name: "exclusive_scan_is_inclusive",
        caught_by: "spirv::groups::work_group@i_add_u32",
        install: || rewrite_instructions(264, |_, operands| operands[3] = operands[3].min(1)),
    },
    Fault {
        name: "specialisation_ignored",
        caught_by: "spirv::specialisation::values@u32 spirv::specialisation::integer@i_add_u32_x1",
        install: || clSetProgramSpecializationConstant::intercept(|_| CL_SUCCESS),
    },
    Fault {
        name: "compiled_module_keeps_default_constants",
        caught_by: "spirv::specialisation::compiled@set_before_compile",
        install: defer_specialization_to_build,
    },
    Fault {
        name: "by_val_attribute_ignored",
        caught_by: "spirv::kernels::by_val_arguments@padded",
        install: || ignore_decoration(38),
    },
    Fault {
        name: "linked_constant_loses_its_initialiser",
        caught_by: "spirv::linkage@constant",
        install: || {
            rewrite_instructions(44, |opcode, operands| (*opcode, _) = (46, operands.split_off(2)))
        },
    },
    Fault {
        name: "local_size_mode_is_a_hint",
        caught_by: "spirv::kernels::modes@local_size",
        install: || {
            rewrite_instructions(16, |_, operands| operands[1] += u32::from(operands[1] == 17))
        },
    },
    Fault {
        name: "ptr_equal_inverted",
        caught_by: "spirv::v1_4::instructions@pointer_comparison",
        install: || replace_opcode(401, 402),
    },
];
