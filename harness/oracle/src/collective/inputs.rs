//! Inputs for a work-group whose results depend neither on the order of evaluation nor on the
//! division into sub-groups.

use super::function::{Function, Operator};
use crate::float::FloatFormat;
use clvet_core::{Scalar, Type};

/// The input patterns. For votes they are: all true, all false, mostly true and mostly false.
pub const PATTERN_COUNT: usize = 4;

/// Nonzero predicates that become false if a driver tests only some of their bits.
const TRUE_PREDICATES: [u64; 6] = [1, 2, 0x100, 0x1_0000, 0x8000_0000, 0xffff_ffff];

/// Converts random `bits` to a value that every device preserves: a float becomes normal.
pub fn make_normal(scalar: Scalar, bits: u64) -> u64 {
    let bits = bits & scalar.mask();
    // The two highest bits of the exponent differ, so it is neither all ones nor all zeros.
    let second_exponent_bit = 1 << (scalar.bits() - 3);
    if scalar.is_float() {
        bits & !second_exponent_bit | !bits >> 1 & second_exponent_bit
    } else {
        bits
    }
}

/// The magnitude up to which `scalar` represents every integer.
fn get_exact_limit(scalar: Scalar) -> u64 {
    match scalar {
        Scalar::F16 => 1 << 11,
        Scalar::F32 => 1 << 24,
        Scalar::F64 => 1 << 53,
        _ => scalar.mask() >> 1,
    }
}

fn encode_integer(scalar: Scalar, magnitude: u64, is_negative: bool) -> u64 {
    let number = if is_negative { -(magnitude as i64) } else { magnitude as i64 };
    match scalar.is_float() {
        true => FloatFormat::of(scalar).encode(number as f64),
        false => number as u64 & scalar.mask(),
    }
}

/// Generates the values of `item_count` work-items, with [`Type::slots`] components each.
pub fn generate_inputs(
    function: Function,
    ty: Type,
    item_count: usize,
    pattern: usize,
    random: &mut dyn FnMut() -> u64,
) -> Vec<u64> {
    let (scalar, count) = (ty.scalar, item_count as u64);
    let wraps = !scalar.is_float() && !scalar.is_signed_integer();
    let (mut remaining_magnitude, uniform_bits) =
        (get_exact_limit(scalar), [(); 4].map(|()| random()));
    let sample_component = |index: usize| {
        let (bits, is_negative) = (random(), random() & 1 == 1);
        let is_outlier = pattern >= 2 && random().is_multiple_of(8);
        let one_bit = 1 << (bits % u64::from(scalar.bits()));
        let predicate = if pattern.is_multiple_of(2) != is_outlier {
            TRUE_PREDICATES[bits as usize % 6]
        } else {
            0
        };
        match function {
            Function::Fold(Operator::Add, _) if !wraps => {
                let magnitude =
                    (bits % (get_exact_limit(scalar).div_ceil(count) + 1)).min(remaining_magnitude);
                remaining_magnitude -= magnitude;
                encode_integer(scalar, magnitude, is_negative)
            }
            Function::Fold(Operator::Mul, _) if !wraps => {
                let is_factor = remaining_magnitude >= 3
                    && bits % count <= get_exact_limit(scalar).ilog2().into();
                let magnitude = if is_factor { 2 + random() % 2 } else { 1 };
                remaining_magnitude /= magnitude;
                encode_integer(scalar, magnitude, is_negative)
            }
            Function::Fold(Operator::Mul, _) => (bits | 1) & scalar.mask(),
            Function::Fold(Operator::And, _) => !one_bit & scalar.mask(),
            Function::Fold(Operator::Or, _) => one_bit,
            Function::Fold(operator, _) if operator.is_logical() => predicate,
            Function::Ballot => predicate,
            // Inputs of one sign expose a driver that uses zero as the identity.
            Function::Fold(Operator::Min | Operator::Max, _) if pattern < 2 => {
                let sign = (pattern as u64) << (scalar.bits() - 1);
                make_normal(scalar, bits & scalar.mask() >> 1 | sign)
            }
            Function::AllEqual => match pattern {
                1 if scalar.is_float() => u64::from(is_negative) << (scalar.bits() - 1),
                3 if scalar.is_float() => scalar.mask() >> 1,
                _ => make_normal(scalar, uniform_bits[0] ^ if is_outlier { one_bit } else { 0 }),
            },
            Function::InverseBallot => uniform_bits[index % 4] & scalar.mask(),
            _ => make_normal(scalar, bits),
        }
    };
    (0..item_count * ty.slots()).map(sample_component).collect()
}
