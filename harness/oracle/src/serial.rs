//! Decides whether the atomic operations on one object are serializable.

use crate::float::FloatFormat;
use clvet_core::Scalar;
use std::collections::{HashMap, HashSet};

/// A read-modify-write operation. Values are the bits of a [`Scalar`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Update {
    Add,
    Sub,
    And,
    Or,
    Xor,
    Min,
    Max,
    Exchange,
}

/// The result of an arithmetic update, rounded to nearest. A minimum or a maximum ignores a quiet
/// NaN. An `f64` has enough precision that double rounding cannot change the result.
fn apply_float(update: Update, scalar: Scalar, old: u64, operand: u64) -> u64 {
    let format = FloatFormat::of(scalar);
    let (x, y) = (format.decode(old), format.decode(operand));
    match update {
        Update::Add => format.encode(x + y),
        Update::Sub => format.encode(x - y),
        Update::Min if x < y || y.is_nan() => old,
        Update::Max if x >= y || y.is_nan() => old,
        _ => operand,
    }
}

impl Update {
    pub fn apply(self, scalar: Scalar, old: u64, operand: u64) -> u64 {
        if scalar.is_float() {
            return apply_float(self, scalar, old, operand);
        }
        let sign = if scalar.is_signed_integer() { 1 << (scalar.bits() - 1) } else { 0 };
        scalar.mask()
            & match self {
                Self::Add => old.wrapping_add(operand),
                Self::Sub => old.wrapping_sub(operand),
                Self::And => old & operand,
                Self::Or => old | operand,
                Self::Xor => old ^ operand,
                Self::Min => (old ^ sign).min(operand ^ sign) ^ sign,
                Self::Max => (old ^ sign).max(operand ^ sign) ^ sign,
                Self::Exchange => operand,
            }
    }
}

/// One operation: the value that it read, and the value that it must have written.
#[derive(Clone, Copy, Debug)]
pub struct Transition {
    pub old_value: u64,
    pub new_value: u64,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Violation {
    /// No serial order provides the value that the transition at this index read.
    ImpossibleRead(usize),
    /// The transitions lead to this final value instead.
    FinalValue(u64),
}

/// Checks that an order of `transitions` leads from `initial_value` to `final_value`, in which each
/// reads what the previous one wrote. That is an Euler path, so degrees and connectivity decide.
pub fn check_serializable(
    initial_value: u64,
    transitions: &[Transition],
    final_value: u64,
) -> Result<(), Violation> {
    let mut unread_write_counts = HashMap::from([(initial_value, 1usize)]);
    let mut successors = HashMap::<u64, Vec<u64>>::new();
    for transition in transitions {
        *unread_write_counts.entry(transition.new_value).or_default() += 1;
        successors.entry(transition.old_value).or_default().push(transition.new_value);
    }
    let (mut reached, mut pending) = (HashSet::new(), vec![initial_value]);
    while let Some(value) = pending.pop() {
        reached.insert(value);
        pending.extend(successors.remove(&value).into_iter().flatten());
    }
    for (index, transition) in transitions.iter().enumerate() {
        match unread_write_counts.get_mut(&transition.old_value) {
            Some(count @ 1..) if reached.contains(&transition.old_value) => *count -= 1,
            _ => return Err(Violation::ImpossibleRead(index)),
        }
    }
    match unread_write_counts.into_iter().find(|&(_, count)| count > 0) {
        Some((last, _)) if last != final_value => Err(Violation::FinalValue(last)),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    fn has_serial_order(initial_value: u64, transitions: &[Transition], final_value: u64) -> bool {
        let can_be_first = |index: usize| {
            let remaining = [&transitions[..index], &transitions[index + 1..]].concat();
            transitions[index].old_value == initial_value
                && has_serial_order(transitions[index].new_value, &remaining, final_value)
        };
        if transitions.is_empty() {
            initial_value == final_value
        } else {
            (0..transitions.len()).any(can_be_first)
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(2000) })]

        #[test]
        fn agrees_with_exhaustive_search(pairs in prop::collection::vec((0..3u64, 0..3u64), 0..6), final_value in 0..3u64) {
            let transitions: Vec<_> = pairs.iter().map(|&(old, new)| Transition { old_value: old, new_value: new }).collect();
            prop_assert_eq!(check_serializable(0, &transitions, final_value).is_ok(), has_serial_order(0, &transitions, final_value));
        }

        #[test]
        fn updates_follow_the_type(a: i32, b: i32) {
            let bits = |value: i32| u64::from(value as u32);
            prop_assert_eq!(Update::Min.apply(Scalar::I32, bits(a), bits(b)), bits(a.min(b)));
            prop_assert_eq!(Update::Max.apply(Scalar::U32, bits(a), bits(b)), bits(a).max(bits(b)));
            prop_assert_eq!(Update::Sub.apply(Scalar::I32, bits(a), bits(b)), bits(a.wrapping_sub(b)));
        }
    }
}
