//! Bugs in barriers, local memory, asynchronous copies, atomics and fences.

use crate::Fault;
use crate::calls::*;
use crate::helpers::{prepend_source, replace_in_source, rewrite_source};

pub const FAULTS: &[Fault] = &[
    Fault {
        name: "global_barrier_is_only_a_fence",
        caught_by: "barriers::straight@global_read_then_overwritten_odd",
        install: || {
            replace_in_source("barrier(CLK_GLOBAL_MEM_FENCE)", "mem_fence(CLK_GLOBAL_MEM_FENCE)")
        },
    },
    Fault {
        name: "barrier_in_callee_lost",
        caught_by: "barriers::calls@bare_odd",
        install: || replace_in_source("void wait(void) { SYNC; }", "void wait(void) {}"),
    },
    Fault {
        name: "local_load_sinks_below_barrier",
        caught_by: "barriers::straight@fixed_slot_read_then_overwritten_odd",
        install: || replace_in_source("= seen + tile[", "= tile[0] + tile["),
    },
    Fault {
        name: "private_array_shared_by_group",
        caught_by: "barriers::straight@array_alive_odd",
        install: || replace_in_source("  uint own[5];", "  local uint own[5];"),
    },
    Fault {
        name: "first_item_decides_return",
        caught_by: "barriers::returns@items_after_barrier_odd",
        install: || replace_in_source("if (me & 1) return;", ""),
    },
    Fault {
        name: "odd_local_argument_halved",
        caught_by: "local_memory::neighbours@groups_1",
        install: halve_odd_local_argument,
    },
    Fault {
        name: "async_copy_ignores_stride",
        caught_by: "async_copies::lengths::group_64@strided_to_global_u32",
        install: || replace_in_source("count, stride, 0)", "count, 1, 0)"),
    },
    Fault {
        name: "async_copy_rounds_count_up",
        caught_by: "async_copies::lengths::group_64@packed_to_local_u8",
        install: || replace_in_source("count, 0)", "(count + 1) & ~1, 0)"),
    },
    Fault {
        name: "atomic_add_returns_new_value",
        caught_by: "atomics::legacy::atomic@add_u32_global",
        install: || {
            replace_in_source(
                "atomic_add(object, operand)",
                "atomic_add(object, operand) + operand",
            )
        },
    },
    Fault {
        name: "atomic_min_ignores_sign",
        caught_by: "atomics::legacy::atomic@min_i32_local",
        install: || {
            replace_in_source(
                "atomic_min(object, ",
                "atomic_min((volatile local uint *)object, (uint)",
            )
        },
    },
    Fault {
        name: "wide_increment_loses_carry",
        caught_by: "atomics::legacy::atom_64@inc_u64_global",
        install: || {
            replace_in_source(
                "atom_inc(object)",
                "*object; atomic_inc((volatile global uint *)object)",
            )
        },
    },
    Fault {
        name: "failed_comparison_keeps_expected",
        caught_by: "atomics::c11::compare_exchange_strong@i32_global",
        install: || replace_in_source("(object, &found,", "(object, (int[]){found},"),
    },
    Fault {
        name: "flag_clear_does_nothing",
        caught_by: "atomics::c11::flag_clear@flag_global",
        install: || prepend_source("#undef atomic_flag_clear\n#define atomic_flag_clear(flag)"),
    },
    Fault {
        name: "store_buffer_never_drains",
        caught_by: "litmus::global_in_group@message_passing_plain",
        install: || replace_in_source("x[slot] = 1;", ""),
    },
    Fault {
        name: "relaxed_stores_swap_places",
        caught_by: "litmus::across_groups@coherent_write_write",
        install: || {
            rewrite_source(|source| {
                source.replace("slot, 1u", "slot, 0x2u").replace("slot, 2u", "slot, 1u")
            })
        },
    },
];

/// The next argument in local memory then overlaps this one.
fn halve_odd_local_argument() {
    clSetKernelArg::intercept(|mut call| {
        if call.arg_value.is_null() && call.arg_size % 4 == 2 {
            call.arg_size /= 2;
        }
        // SAFETY: a local argument takes any size.
        unsafe { call.forward() }
    });
}
