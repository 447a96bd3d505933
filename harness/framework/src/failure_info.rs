//! What a failed check compared, for `clvet repro`. None of it is computed in a normal run.
//!
//! The shared checks record it themselves. An engine that verifies results by its own means calls
//! [`record_mismatches`] before its check, so that a reproducer has the acceptable values.

use crate::{Failure, TestError};
use clvet_core::Scalar;
pub use clvet_core::failure_info::*;
use clvet_oracle::collective::Expected;

pub fn is_recording() -> bool {
    clvet_cl::hook::get_installed().is_some()
}

pub fn record(create_info: impl FnOnce() -> FailureInfo) {
    if let Some(hook) = clvet_cl::hook::get_installed() {
        hook.record_annotation(&create_info());
    }
}

/// Records that the case checks the calls of its callbacks.
pub fn record_callbacks() {
    record(|| FailureInfo::Unobserved("callbacks".into()));
}

/// Records `failure`, and returns it as the error of a check.
pub(crate) fn record_failure(failure: impl Into<Failure>) -> TestError {
    let failure = failure.into();
    record(|| FailureInfo::Failed(failure.format_detail()));
    TestError::Mismatch(failure)
}

/// Records where `actual` is wrong, for the check that follows. An item of `mismatches` with an
/// acceptable value is dropped. The iterator is only used while calls are recorded.
pub fn record_mismatches(actual: &[u8], mismatches: impl IntoIterator<Item = Mismatch>) {
    if is_recording() {
        let is_wrong = |mismatch: &Mismatch| {
            !mismatch.accepted.is_empty() && !mismatch.accepts(mismatch.read_bits(actual))
        };
        let mismatches: Vec<_> =
            mismatches.into_iter().filter(is_wrong).take(MAX_MISMATCH_COUNT).collect();
        if !mismatches.is_empty() {
            let address = actual.as_ptr() as u64;
            record(|| FailureInfo::Bytes { address, actual: actual.to_vec(), mismatches });
        }
    }
}

/// Runs calls that repeat a failure on a smaller scale, and create every object that they use.
/// `rerun` returns whether the failure recurred, in which case it has recorded the mismatches.
pub fn run_diagnostic(rerun: impl FnOnce() -> Result<bool, TestError>) -> bool {
    record(|| FailureInfo::Diagnostic(true));
    let is_reproduced = rerun().unwrap_or(false);
    record(|| FailureInfo::Diagnostic(false));
    is_reproduced
}

/// The acceptable values of each component of a collective function's result, which is at `offset`.
pub(crate) fn list_collective_mismatches(
    label: &str,
    offset: usize,
    scalar: Scalar,
    expected: &Expected,
) -> Vec<Mismatch> {
    let hint = match *expected {
        Expected::Undefined => return Vec::new(),
        Expected::Bits(ref components) => {
            let create_mismatch = |(index, &bits): (usize, &u64)| {
                let label = format!("component {index} of {label}");
                Mismatch::exactly(label, offset + index * scalar.bytes(), scalar, bits)
            };
            return components.iter().enumerate().map(create_mismatch).collect();
        }
        Expected::Boolean(is_true) => is_true.into(),
        Expected::Float(value) if scalar == Scalar::F16 => {
            half::f16::from_f64(value).to_bits().into()
        }
        Expected::Float(value) if scalar == Scalar::F32 => (value as f32).to_bits().into(),
        Expected::Float(value) => value.to_bits(),
    };
    let accepts = |bits| expected.accepts(scalar, &[bits]);
    vec![Mismatch::search_accepted(label.into(), offset, scalar, &[hint], accepts)]
}
