//! The result of verifying one block, and the totals of a subcase.

use crate::{Check, Column, Lane, Overload, verifier};
use clvet_framework::{Accuracy, Test, TestError, TestResult};

/// The maximum number of points in a curve of error against magnitude.
pub const CURVE_POINT_COUNT: usize = 64;
/// The maximum number of mismatches that a failure message lists.
const MAX_EXAMPLE_COUNT: usize = 4;
/// Less than every error.
pub(crate) const UNMEASURED: f32 = -1.0;

/// How the errors that a verifier measures are reported.
pub struct ErrorScale {
    /// As in [`Accuracy::unit`].
    pub unit: &'static str,
    pub limit: Option<f32>,
    /// The binary exponent of each point of the curve, ascending. Empty for no curve.
    pub exponents: Vec<i16>,
}

/// A result that a verifier rejected.
#[derive(Clone)]
pub(crate) struct Mismatch {
    pub is_secondary: bool,
    pub index: usize,
    pub expected: String,
}

/// The mismatches and errors of one block. Indices refer to the column of the first result.
#[derive(Clone)]
pub struct VerifyResult {
    mismatch_count: u64,
    /// The first few, with the secondary ones last.
    mismatches: Vec<Mismatch>,
    max_error: f32,
    max_error_index: usize,
    curve: [f32; CURVE_POINT_COUNT],
}

impl Default for VerifyResult {
    fn default() -> Self {
        Self {
            mismatch_count: 0,
            mismatches: Vec::new(),
            max_error: UNMEASURED,
            max_error_index: 0,
            curve: [UNMEASURED; CURVE_POINT_COUNT],
        }
    }
}

impl VerifyResult {
    /// Rejects the result at `index`. The text of `format_expected` follows the word "expected".
    #[cold]
    pub fn record_mismatch(&mut self, index: usize, format_expected: impl FnOnce() -> String) {
        self.record_classified_mismatch(index, false, format_expected);
    }

    /// Like [`Self::record_mismatch`]. If `is_secondary`, the result breaks only the
    /// [secondary rule](Check::with_secondary_rule) of a check that has one.
    #[cold]
    pub fn record_classified_mismatch(
        &mut self,
        index: usize,
        is_secondary: bool,
        format_expected: impl FnOnce() -> String,
    ) {
        self.mismatch_count += 1;
        let position = self.mismatches.partition_point(|other| other.is_secondary <= is_secondary);
        if position < MAX_EXAMPLE_COUNT {
            self.mismatches
                .insert(position, Mismatch { is_secondary, index, expected: format_expected() });
            self.mismatches.truncate(MAX_EXAMPLE_COUNT);
        }
    }

    /// Records the `error` of the result at `index`, which belongs to `point` of the curve.
    #[inline]
    pub fn record_error(&mut self, index: usize, error: f32, point: usize) {
        if error > self.curve[point] {
            self.curve[point] = error;
            if error > self.max_error {
                (self.max_error, self.max_error_index) = (error, index);
            }
        }
    }

    /// Adds `errors`, each with its point, to the curve only. None exceeds `max_error`.
    #[inline(never)]
    pub(crate) fn update_curve(&mut self, errors: impl Iterator<Item = (f32, usize)>) {
        for (error, point) in errors {
            let max = &mut self.curve[point % CURVE_POINT_COUNT];
            *max = if error > *max { error } else { *max };
        }
    }

    #[inline]
    pub(crate) fn max_error(&self) -> f32 {
        self.max_error
    }

    pub(crate) fn mismatches(&self) -> &[Mismatch] {
        &self.mismatches
    }

    pub fn mismatch_count(&self) -> u64 {
        self.mismatch_count
    }
}

/// The arguments and results of a block that was verified.
pub(crate) struct VerifiedBlock<'a> {
    pub overload: &'a Overload,
    /// The index of its first lane among all inputs.
    pub start: u64,
    pub args: &'a [Column<'a>],
    pub results: &'a [Column<'a>],
}

impl VerifiedBlock<'_> {
    /// Formats the arguments of result `index`: one lane of each, or all that are reduced to it.
    fn format_args(&self, index: usize) -> Vec<String> {
        let lane_count = self.overload.width() / self.overload.results[0].width;
        let format_arg = |arg: &Column| {
            let lanes = index * lane_count..(index + 1) * lane_count;
            let text = lanes.map(|lane| arg.format_lane(lane)).collect::<Vec<_>>().join(", ");
            if lane_count > 1 { format!("({text})") } else { text }
        };
        self.args.iter().map(format_arg).collect()
    }

    #[cold]
    fn create_example(&self, mismatch: &Mismatch) -> Example {
        let &Mismatch { is_secondary, index, ref expected } = mismatch;
        let (width, result_width) = (self.overload.width(), self.overload.results[0].width);
        let results: Vec<_> = self.results.iter().map(|column| column.format_lane(index)).collect();
        let component = match result_width {
            1 => String::new(),
            _ => format!(" in component {}", index % result_width),
        };
        let call = self.overload.substitute_args(&self.format_args(index));
        let first_lane = index / result_width * width;
        let lanes = first_lane..first_lane + width;
        Example {
            sort_key: (is_secondary, self.start, index),
            message: format!(
                "{call}{component} gave {}, expected {expected}",
                results.join(" and ")
            ),
            call: lanes.map(|lane| verifier::gather_lane(self.args, lane)).collect(),
        }
    }
}

/// A mismatch that the failure message lists.
#[derive(Clone)]
struct Example {
    /// Whether it is secondary, the start of its block, and its index there.
    sort_key: (bool, u64, usize),
    message: String,
    /// Every lane of the call's arguments.
    call: Vec<Lane>,
}

/// The totals of one check. They do not depend on the order in which blocks are added.
#[derive(Clone)]
pub(crate) struct CheckTotals {
    result_count: u64,
    mismatch_count: u64,
    /// The first mismatches, sorted by `sort_key`.
    examples: Vec<Example>,
    max_error: f32,
    /// The start of the first block that has `max_error`.
    max_error_start: u64,
    max_error_input: String,
    pub curve: [f32; CURVE_POINT_COUNT],
    /// The offset of an overwritten byte in the guard that follows the results.
    pub overwritten_guard_offset: Option<usize>,
}

impl Default for CheckTotals {
    fn default() -> Self {
        Self {
            result_count: 0,
            mismatch_count: 0,
            examples: Vec::new(),
            max_error: UNMEASURED,
            max_error_start: 0,
            max_error_input: String::new(),
            curve: [UNMEASURED; CURVE_POINT_COUNT],
            overwritten_guard_offset: None,
        }
    }
}

impl CheckTotals {
    pub fn add(&mut self, result: &VerifyResult, block: &VerifiedBlock) {
        self.result_count += block.results[0].lane_count() as u64;
        self.mismatch_count += result.mismatch_count;
        for mismatch in &result.mismatches {
            let last = self.examples.get(MAX_EXAMPLE_COUNT - 1);
            if last.is_none_or(|last| {
                (mismatch.is_secondary, block.start, mismatch.index) < last.sort_key
            }) {
                self.insert_example(block.create_example(mismatch));
            }
        }
        if self.is_new_max(result.max_error, block.start) {
            (self.max_error, self.max_error_start) = (result.max_error, block.start);
            self.max_error_input = block.format_args(result.max_error_index).join(", ");
        }
        self.merge_curve(&result.curve);
    }

    fn insert_example(&mut self, example: Example) {
        let index = self.examples.partition_point(|other| other.sort_key < example.sort_key);
        self.examples.insert(index, example);
        self.examples.truncate(MAX_EXAMPLE_COUNT);
    }

    /// Of equal errors, that of the earlier block is kept.
    fn is_new_max(&self, error: f32, start: u64) -> bool {
        (error, self.max_error_start) > (self.max_error, start)
    }

    fn merge_curve(&mut self, curve: &[f32; CURVE_POINT_COUNT]) {
        for (max, &error) in self.curve.iter_mut().zip(curve) {
            *max = if error > *max { error } else { *max };
        }
    }

    /// Empty totals for another thread, to be merged into these. They start from the maximum error
    /// so far, which avoids formatting the inputs of smaller ones.
    pub fn fork(&self) -> Self {
        Self { max_error: self.max_error, max_error_start: self.max_error_start, ..Self::default() }
    }

    pub fn merge(&mut self, other: Self) {
        self.result_count += other.result_count;
        self.mismatch_count += other.mismatch_count;
        other.examples.into_iter().for_each(|example| self.insert_example(example));
        if self.is_new_max(other.max_error, other.max_error_start) {
            (self.max_error, self.max_error_start) = (other.max_error, other.max_error_start);
            self.max_error_input = other.max_error_input;
        }
        self.merge_curve(&other.curve);
    }

    pub fn to_accuracy(&self, scale: &ErrorScale, has_curve: bool) -> Option<Accuracy> {
        let points = scale.exponents.iter().zip(self.curve);
        let points = points.filter(|&(_, error)| has_curve && error != UNMEASURED);
        (self.max_error != UNMEASURED).then(|| Accuracy {
            unit: scale.unit.into(),
            worst: self.max_error.min(f32::MAX),
            input: self.max_error_input.clone(),
            limit: scale.limit,
            curve: points.map(|(&exponent, error)| (exponent, error.min(f32::MAX))).collect(),
        })
    }

    /// The arguments of the calls that the failure message lists.
    pub fn list_failed_calls(&self) -> Vec<Vec<Lane>> {
        self.examples.iter().map(|example| example.call.clone()).collect()
    }

    pub fn has_only_secondary_mismatches(&self) -> bool {
        self.examples.first().is_some_and(|example| example.sort_key.0)
    }

    pub fn expect_success(&self, t: &Test, check: &Check) -> TestResult {
        let Check { overload, secondary_rule, .. } = check;
        let format_call = || {
            overload.substitute_args(&Vec::from_iter(overload.args.iter().map(|ty| ty.to_string())))
        };
        t.expect(self.overwritten_guard_offset.is_none(), || {
            let (call, offset) = (format_call(), self.overwritten_guard_offset.unwrap_or(0));
            format!("{call} wrote past the end of its results (guard byte offset = {offset})")
        })
        .map_err(TestError::into_binding)?;
        let result = t.expect_no_mismatches(self.mismatch_count, self.result_count, || {
            let lines = self.examples.iter().flat_map(|example| ["\n  ", &example.message]);
            (format_call(), lines.collect())
        });
        result.map_err(|error| match secondary_rule {
            Some(rule) if self.has_only_secondary_mismatches() => error.with_rule(rule.clone()),
            _ => error,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use clvet_core::Scalar;

    /// Adds the block at `start`, with mismatches at 1 and 2, and with `error` at 3.
    fn add_block(totals: &mut CheckTotals, start: u64, error: f32) {
        let (ty, bytes) = (Scalar::U8.times(2), [0, 1, 2, 3].map(|lane| start as u8 + lane));
        let columns = [Column { scalar: ty.scalar, bytes: &bytes }];
        let mut result = VerifyResult::default();
        (1..3).for_each(|index| result.record_mismatch(index, || "9".into()));
        result.record_error(3, error, 0);
        let overload = &Overload::new("f($0)", &[ty], ty);
        totals.add(&result, &VerifiedBlock { overload, start, args: &columns, results: &columns });
    }

    #[test]
    fn secondary_mismatches_hide_no_other_mismatch() {
        let (ty, bytes) = (Scalar::U8.times(1), Vec::from_iter(0..10));
        let (overload, columns) =
            (&Overload::new("f($0)", &[ty], ty), [Column { scalar: ty.scalar, bytes: &bytes }]);
        let mut totals = CheckTotals::default();
        for (start, primary_index) in [(0, None), (10, Some(9))] {
            let mut result = VerifyResult::default();
            for index in 0..10 {
                result.record_classified_mismatch(index, Some(index) != primary_index, String::new);
            }
            let mut forked = totals.fork();
            forked.add(
                &result,
                &VerifiedBlock { overload, start, args: &columns, results: &columns },
            );
            totals.merge(forked);
            assert_eq!(totals.has_only_secondary_mismatches(), primary_index.is_none());
        }
        assert_eq!((totals.mismatch_count, totals.list_failed_calls()[0][0][0]), (20, 9));
    }

    #[test]
    fn totals_do_not_depend_on_the_order_of_blocks() {
        let blocks = [(0, 1.0), (4, 2.0), (8, 2.0)];
        for order in [[0, 1, 2], [2, 1, 0], [1, 2, 0]] {
            let [first, second, third] = order.map(|index| blocks[index]);
            let mut totals = CheckTotals::default();
            add_block(&mut totals, first.0, first.1);
            let mut forked = totals.fork();
            add_block(&mut forked, second.0, second.1);
            add_block(&mut forked, third.0, third.1);
            totals.merge(forked);
            assert_eq!((totals.mismatch_count, totals.result_count), (6, 12));
            assert_eq!((totals.max_error, &totals.max_error_input[..]), (2.0, "7 [0x07]"));
            let first_lanes = totals.list_failed_calls().into_iter().map(|call| call[0][0]);
            assert_eq!(Vec::from_iter(first_lanes), [0, 2, 4, 6]);
            let message = "f(1 [0x01]) in component 1 gave 1 [0x01], expected 9";
            assert_eq!(totals.examples[0].message, message);
        }
    }
}
