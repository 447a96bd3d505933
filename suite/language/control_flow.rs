//! Branches and loops on which neighbouring work-items diverge.
//!
//! Each section of the kernel file is a function of two random words, and has its reference here.

use clvet_framework::prelude::*;
use clvet_framework::probe::sections::list_sections;
use clvet_framework::probe::{BuildMode, Probe, ProbeRunner, create_probe};

rules! {
    /// Branches, loops, `switch` and `goto` execute as in C99 in each work-item, whichever path the
    /// other work-items take.
    LANGUAGE_CONTROL_FLOW: c("the-opencl-c-programming-language", V1_0);
}

fn mix(state: u32, value: u32) -> u32 {
    state.wrapping_mul(31).wrapping_add(value)
}

fn is_bit_set(word: u32, index: u32) -> bool {
    word >> index & 1 == 1
}

fn get_reference(label: &str) -> fn(u32, u32) -> u32 {
    match label {
        "else_if_chain" => |a, b| mix(b, (a | 16).trailing_zeros()),
        "dangling_else" => {
            |a, b| if is_bit_set(a, 0) { mix(b, 2 - u32::from(is_bit_set(a, 1))) } else { b }
        }
        "short_circuit" => short_circuit,
        "nested_ternary" => |a, b| [b, !b, b >> 3, a ^ b][a as usize & 3],
        "switch_dense" => |a, b| [7, 1, 8, 2, 8, 1, 8, 3].get(a as usize % 11).map_or(b, |&x| x),
        "switch_sparse" => switch_sparse,
        "switch_fall_through" => |a, b| (a % 6..4).fold(b, mix),
        "switch_in_loop" => switch_in_loop,
        "for_count" | "while_count" | "goto_loop" => |a, b| (0..a % 19).fold(b, mix),
        "do_while" => |a, b| (0..(a % 5).max(1)).fold(b, mix),
        "count_down" => |a, b| (0..=a % 23).rev().step_by(3).fold(b, mix),
        "narrow_counter" => |a, b| (0..a % 13).map(|step| (250 + step) % 256).fold(b, mix),
        "sum_in_closed_form" => |a, b| (0..a % 100).fold(b, |sum, i| sum.wrapping_add(i * i)),
        "break_early" | "return_from_loop" => {
            |a, b| (0..(a & b | 1 << 20).trailing_zeros()).fold(b, mix)
        }
        "continue_in_for" | "continue_in_do" => {
            |a, b| (0..12).filter(|&i| is_bit_set(a, i)).fold(b, mix)
        }
        "triangular_nest" => {
            |a, b| (0..a % 7).flat_map(|i| (0..i).map(move |j| i ^ j)).fold(b, mix)
        }
        "goto_out_of_nest" => |a, b| (0..16).take_while(|&i| a >> i & 7 != 7).fold(b, mix),
        "goto_forward" => |a, b| (a % 4..3).fold(b, mix),
        "invariant_branch" => {
            |a, b| (0..a % 9).map(|i| if is_bit_set(b, 0) { i } else { !i }).fold(b, mix)
        }
        "rotating_variables" => |a, b| [a, b, a ^ b][a as usize % 10 % 3],
        "value_from_last_round" => |a, b| (0..a % 8).fold(b, mix) ^ (0..=a % 8).fold(b, mix),
        "greatest_common_divisor" => |a, b| gcd(a % 1000, b % 1000),
        "guarded_division" => |a, b| b.checked_div(a % 3).unwrap_or(77),
        "insertion_sort" => insertion_sort,
        _ => panic!("{label} has no reference"),
    }
}

fn short_circuit(a: u32, b: u32) -> u32 {
    let mut trace = b;
    let mut test = |index| {
        trace = mix(trace, index);
        is_bit_set(a, index)
    };
    let condition = test(0) && (test(1) || !test(2)) || test(3) && test(4);
    mix(trace, condition.into())
}

fn switch_sparse(a: u32, b: u32) -> u32 {
    match 1u32 << (a % 32) {
        1 => b ^ 1,
        0x100 | 0x200 => b ^ 2,
        0x1_0000 => b ^ 3,
        0x8000_0000 => b ^ 4,
        _ => b,
    }
}

fn switch_in_loop(a: u32, mut b: u32) -> u32 {
    for iteration in 0..8 {
        match a >> (3 * iteration) & 7 {
            0 | 1 => continue,
            2 => b = mix(b, 100),
            3 => return b,
            _ => {}
        }
        b = mix(b, iteration);
    }
    b
}

fn gcd(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { gcd(b, a % b) }
}

fn insertion_sort(a: u32, b: u32) -> u32 {
    let mut digits: Vec<_> = (0..8).map(|index| a >> (4 * index) & 15).collect();
    digits.sort();
    digits.into_iter().fold(b, mix)
}

fn list_probes() -> ParamSet<Probe> {
    list_sections(kernel_file!("language/control_flow.cl")).map(|section| {
        let (uint, reference) = (Scalar::U32.times(1), get_reference(section.label));
        create_probe(move |builder| {
            builder.add_definition(section.shared);
            builder.add_definition(section.text);
            for _ in 0..if builder.is_folded() { 4 } else { 1 } {
                let (a, b) = (builder.declare_random(uint), builder.declare_random(uint));
                let expected = reference(a.components[0] as u32, b.components[0] as u32);
                builder.expect(
                    uint,
                    format_args!("{}({a}, {b})", section.label),
                    &[expected.into()],
                );
            }
        })
    })
}

fn control_flow(
    t: &mut Test,
    (mode, local_size): (BuildMode, usize),
    subcases: &[Subcase<Probe>],
) -> TestResult {
    let global_size =
        if mode == BuildMode::Folded { local_size } else { t.depth().select(8, 128, 128) * 64 };
    ProbeRunner::new(t, mode)
        .with_work_size(global_size.next_multiple_of(local_size), local_size)
        .run(t, subcases)
}
register!(
    control_flow,
    rule: LANGUAGE_CONTROL_FLOW,
    requires: [requirement::compiler()],
    params: named([
        ("groups_of_64", (BuildMode::Optimized, 64)),
        ("groups_of_7", (BuildMode::Optimized, 7)),
        ("folded", (BuildMode::Folded, 1)),
        ("unoptimized", (BuildMode::Unoptimized, 16)),
    ])
    .with_requirements(|&(_, local_size)| [requirement::group_size(local_size)]),
    batch: list_probes(),
);
