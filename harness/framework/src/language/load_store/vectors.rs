//! The inputs and expected results of one launch.

use super::access::{Access, BLOCK_LEN, WINDOW_LEN};
use super::family::{Direction, Family};
use crate::failure_info::{self, Mismatch};
use crate::guard::check_guards;
use crate::prelude::*;
use clvet_oracle::elements::Elements;

/// This many consecutive blocks cover each alignment with a zero and with a nonzero `offset`.
pub const BLOCK_COUNT_MULTIPLE: usize = 32;

/// The conversion that a [`Family`] applies to each value. All values are bits.
pub trait Reference {
    fn compute_expected(&self, input: u64) -> u64;

    /// Whether the specification allows `_result` instead of the expected result.
    fn allows_alternative(&self, _input: u64, _result: u64) -> bool {
        false
    }

    fn allows(&self, input: u64, result: u64) -> bool {
        result == self.compute_expected(input) || self.allows_alternative(input, result)
    }
}

pub struct TestVectors<'a> {
    direction: Direction,
    reference: &'a dyn Reference,
    pub block_count: usize,
    /// A window for each block of a load, and only the block for a store.
    pub inputs: Elements,
    /// One element for each of `inputs`.
    expected: Elements,
}

/// The indices of one moved value.
#[derive(Clone, Copy)]
struct Move {
    input_index: usize,
    result_index: usize,
    /// The index in its window, which is aligned to 16 elements.
    window_index: usize,
}

impl<'a> TestVectors<'a> {
    /// Repeats `values` up to a multiple of [`BLOCK_COUNT_MULTIPLE`] blocks.
    pub fn new(family: Family, values: &[u64], reference: &'a dyn Reference) -> Self {
        let ((input_type, result_type), block_count) = (
            family.get_input_and_result_types(),
            values.len().div_ceil(BLOCK_COUNT_MULTIPLE * BLOCK_LEN) * BLOCK_COUNT_MULTIPLE,
        );
        let mut inputs: Vec<_> =
            values.iter().copied().cycle().take(block_count * BLOCK_LEN).collect();
        if family.direction == Direction::Load {
            // Wherever a block starts in its window, it covers each of its values.
            inputs = inputs
                .chunks(BLOCK_LEN)
                .flat_map(|block| block.repeat(WINDOW_LEN / BLOCK_LEN))
                .collect();
        }
        let expected: Vec<_> =
            inputs.iter().map(|&input| reference.compute_expected(input)).collect();
        let (inputs, expected) =
            (Elements::new(input_type, &inputs), Elements::new(result_type, &expected));
        Self { direction: family.direction, reference, block_count, inputs, expected }
    }

    pub fn get_result_size(&self) -> usize {
        let len_per_block = if self.direction == Direction::Load { BLOCK_LEN } else { WINDOW_LEN };
        self.block_count * len_per_block * self.expected.scalar.bytes()
    }

    pub fn verify_results(&self, access: Access, bytes: Vec<u8>) -> TestResult {
        let results = Elements { scalar: self.expected.scalar, bytes };
        let wrong_moves = self.find_wrong_moves(access, &results);
        if wrong_moves.is_empty() {
            let is_store = self.direction == Direction::Store;
            return if is_store { check_window_guards(access, &results) } else { Ok(()) };
        }
        let format_example = |&Move { input_index, result_index, window_index }: &Move| {
            format!(
                "\n  got {}, expected {}, from {}, at element {window_index} of an aligned window",
                format_value(results.scalar, results.get(result_index)),
                format_value(results.scalar, self.expected.get(input_index)),
                format_value(self.inputs.scalar, self.inputs.get(input_index))
            )
        };
        let examples = wrong_moves.iter().take(4).map(format_example).collect();
        let label = match self.direction {
            Direction::Load => "the loaded values",
            Direction::Store => "the stored values",
        };
        let total_count = (self.block_count * BLOCK_LEN) as u64;
        let mismatches = wrong_moves.iter().map(|&Move { input_index, result_index, .. }| {
            Mismatch::search_accepted(
                format!("element {result_index} of {label}"),
                result_index * results.scalar.bytes(),
                results.scalar,
                &[self.expected.get(input_index)],
                |bits| self.reference.allows(self.inputs.get(input_index), bits),
            )
        });
        failure_info::record_mismatches(&results.bytes, mismatches);
        Err(failure_info::record_failure(Failure::mismatches(
            label,
            wrong_moves.len() as u64,
            total_count,
            examples,
        )))
    }

    fn find_wrong_moves(&self, access: Access, results: &Elements) -> Vec<Move> {
        let (size, mut moves) = (results.scalar.bytes(), Vec::new());
        for block_index in 0..self.block_count {
            for (segment_index, (start, len)) in access.list_segments(block_index).enumerate() {
                let (array_offset, window_offset) = (
                    block_index * BLOCK_LEN + segment_index * len,
                    block_index * WINDOW_LEN + start,
                );
                let (input, result) = match self.direction {
                    Direction::Load => (window_offset, array_offset),
                    Direction::Store => (array_offset, window_offset),
                };
                let expected = &self.expected.bytes[input * size..][..len * size];
                if !results.bytes[result * size..].starts_with(expected) {
                    moves.extend((0..len).map(|offset| Move {
                        input_index: input + offset,
                        result_index: result + offset,
                        window_index: start + offset,
                    }));
                }
            }
        }
        moves.retain(|&Move { input_index, result_index, .. }| {
            !self.reference.allows(self.inputs.get(input_index), results.get(result_index))
        });
        moves
    }
}

/// A store does not change the remainder of its window, except for the padding of an aligned vector
/// of 3.
fn check_window_guards(access: Access, windows: &Elements) -> TestResult {
    let size = windows.scalar.bytes();
    for (block_index, window) in windows.bytes.chunks(WINDOW_LEN * size).enumerate() {
        let (start, _) = access.list_segments(block_index).next().unwrap();
        let end = start + BLOCK_LEN / access.width * access.stride();
        let guards = [0..start * size, end * size..window.len()];
        check_guards("the window", window, guards).map_err(|error| {
            error.with_context(&format!("stores to elements {start}..{end} of an aligned window"))
        })?;
    }
    Ok(())
}
