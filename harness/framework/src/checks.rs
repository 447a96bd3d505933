//! Checks. A subcase that made none fails.

use crate::failure_info::{self, FailureInfo, Mismatch};
use crate::{Failure, Test, TestResult};
use bytemuck::{Pod, bytes_of, cast_slice};
use clvet_cl::format_code;
use clvet_cl::sys::cl_int;
use clvet_core::{Scalar, decode_bits, format_pod};
use std::fmt::{Debug, Write};

/// How many wrong values a failure lists.
const MAX_EXAMPLE_COUNT: usize = 4;

fn describe_value_mismatch(label: &str, size: usize, actual: String, expected: String) -> String {
    let message = format!("{label} is {actual}, expected {expected}");
    failure_info::record(|| FailureInfo::Value { label: label.into(), size, actual, expected });
    message
}

/// Records the words that differ in two arrays whose elements have `size` bytes.
fn record_differing_words(label: &str, actual: &[u8], expected: &[u8], size: usize) {
    let word = match size {
        8 => Scalar::U64,
        _ if size.is_multiple_of(4) => Scalar::U32,
        _ if size.is_multiple_of(2) => Scalar::U16,
        _ => Scalar::U8,
    };
    let pairs = actual.chunks(word.bytes()).zip(expected.chunks(word.bytes()));
    let differing = (0..).step_by(word.bytes()).zip(pairs).filter(|(_, (a, b))| a != b);
    let mismatches = differing.map(|(offset, (_, expected))| {
        let label = format!("{label}, element {}", offset / size);
        Mismatch::exactly(label, offset, word, decode_bits(expected))
    });
    failure_info::record_mismatches(actual, mismatches);
}

impl Test<'_> {
    /// Counts values that the case compared by its own means.
    pub fn record_checks(&self, value_count: u64) {
        self.check_count.set(self.check_count.get().saturating_add(value_count));
        clvet_cl::heartbeat::beat();
    }

    /// Expects `condition`. `describe` names the actual value and the acceptable ones.
    pub fn expect(&self, condition: bool, describe: impl FnOnce() -> String) -> TestResult {
        self.record_checks(1);
        if condition { Ok(()) } else { Err(failure_info::record_failure(describe())) }
    }

    pub fn expect_value<T: PartialEq + Debug>(
        &self,
        label: &str,
        actual: T,
        expected: T,
    ) -> TestResult {
        self.expect(actual == expected, || {
            describe_value_mismatch(
                label,
                size_of::<T>(),
                format!("{actual:?}"),
                format!("{expected:?}"),
            )
        })
    }

    /// Expects the status code of the call `label` to be one of `allowed`.
    /// A failure lists the arguments of the call, if `label` names its entry point.
    pub fn expect_code(&self, label: &str, actual: cl_int, allowed: &[cl_int]) -> TestResult {
        self.expect_code_without_arguments(label, actual, allowed).map_err(|error| {
            match clvet_cl::format_recent_arguments(label, actual) {
                Some(arguments) => error.append_lines(&arguments),
                None => error,
            }
        })
    }

    /// For a caller that lists the arguments itself.
    pub(crate) fn expect_code_without_arguments(
        &self,
        label: &str,
        actual: cl_int,
        allowed: &[cl_int],
    ) -> TestResult {
        self.expect(allowed.contains(&actual), || {
            failure_info::record(|| FailureInfo::Code {
                label: label.into(),
                actual,
                allowed: allowed.into(),
            });
            let allowed: Vec<_> = allowed.iter().map(|&code| format_code(code)).collect();
            format!("{label} returned {}, expected {}", format_code(actual), allowed.join(" or "))
        })
    }

    /// Expects the same bits in every element.
    pub fn expect_eq<T: Pod + Debug>(
        &self,
        label: &str,
        actual: &[T],
        expected: &[T],
    ) -> TestResult {
        self.expect_eq_with_inputs(label, actual, expected, |_| String::new())
    }

    /// Like [`Test::expect_eq`], where `input` describes what an element was computed from.
    pub fn expect_eq_with_inputs<T: Pod + Debug>(
        &self,
        label: &str,
        actual: &[T],
        expected: &[T],
        input: impl Fn(usize) -> String,
    ) -> TestResult {
        if actual.len() != expected.len() {
            return self.expect_value(
                &format!("the length of {label}"),
                actual.len(),
                expected.len(),
            );
        }
        if cast_slice::<T, u8>(actual) == cast_slice::<T, u8>(expected) {
            self.record_checks(actual.len() as u64);
            return Ok(());
        }
        record_differing_words(label, cast_slice(actual), cast_slice(expected), size_of::<T>());
        let is_correct = |index: usize| bytes_of(&actual[index]) == bytes_of(&expected[index]);
        self.expect_all(label, actual.len(), is_correct, |index| {
            let input = input(index);
            let from = if input.is_empty() { "" } else { ", from " };
            format!(
                "got {}, expected {}{from}{input}",
                format_pod(&actual[index]),
                format_pod(&expected[index])
            )
        })
    }

    /// Expects `is_correct` of every index below `len`. For the first few other indices,
    /// `describe` gives the input, the result and the acceptable results.
    pub fn expect_all(
        &self,
        label: &str,
        len: usize,
        is_correct: impl Fn(usize) -> bool,
        describe: impl Fn(usize) -> String,
    ) -> TestResult {
        let (mut wrong, mut examples) = (0, String::new());
        for index in (0..len).filter(|&index| !is_correct(index)) {
            wrong += 1;
            if wrong <= MAX_EXAMPLE_COUNT {
                write!(examples, "\n  [{index}] {}", describe(index)).unwrap();
            }
        }
        self.expect_no_mismatches(wrong as u64, len as u64, || (label.into(), examples))
    }

    /// Expects `wrong_count` to be zero, of `total_count` values that the case compared by its own
    /// means. `describe` returns their label and the examples of [`Failure::mismatches`].
    pub fn expect_no_mismatches(
        &self,
        wrong_count: u64,
        total_count: u64,
        describe: impl FnOnce() -> (String, String),
    ) -> TestResult {
        self.record_checks(total_count);
        if wrong_count == 0 {
            return Ok(());
        }
        let (label, examples) = describe();
        Err(failure_info::record_failure(Failure::mismatches(
            &label,
            wrong_count,
            total_count,
            examples,
        )))
    }
}
