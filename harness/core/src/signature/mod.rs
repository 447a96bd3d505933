//! How a subcase failed, in terms that are stable from run to run.
//!
//! A baseline stores a signature with each known failure, so that it masks no other failure.

mod partial;
#[cfg(test)]
mod tests;
mod text;

use crate::Status;
use serde::{Deserialize, Serialize};

pub use partial::{SignatureFormat, complete_partial};

/// From this magnitude on, an error is that of an arbitrary value, and is not compared.
const ARBITRARY_ERROR: f32 = 1e6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureKind {
    /// A check rejected a value or a status code.
    WrongResult,
    /// A call that had to succeed returned an error code.
    FailedCall,
    BuildFailure,
    Crash,
    Hang,
}

impl FailureKind {
    pub const ALL: [Self; 5] =
        [Self::WrongResult, Self::FailedCall, Self::BuildFailure, Self::Crash, Self::Hang];

    pub fn status(self) -> Status {
        match self {
            Self::WrongResult | Self::FailedCall | Self::BuildFailure => Status::Fail,
            Self::Crash => Status::Crash,
            Self::Hang => Status::Timeout,
        }
    }
}

/// How many of the values that a check compared are wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MismatchCount {
    pub wrong: u64,
    pub total: u64,
}

impl MismatchCount {
    /// Whether clearly more values are wrong than in `known`, scaled to the same total. The margin
    /// allows for another sample of inputs, and for undefined values that are right by chance.
    fn exceeds(self, known: Self) -> bool {
        let known_ratio = known.wrong as f64 / known.total as f64;
        let (wrong, total) = (self.wrong as f64, self.total as f64);
        let expected = known_ratio * total;
        let has_grown = wrong > 1.5 * expected + 3.0 * expected.sqrt() + 1.0;
        let is_now_total = wrong >= 0.99 * total && known_ratio <= 0.75 && wrong - expected >= 2.0;
        has_grown || is_now_total
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Signature {
    pub kind: FailureKind,
    /// The check, the call with its code, or the signal. It holds no measured value.
    description: String,
    /// `description` holds only some identifiers of the message.
    is_partial: bool,
    pub mismatches: Option<MismatchCount>,
    /// The largest error, in the unit of the subcase's accuracy, to three digits.
    max_error: Option<f32>,
}

impl Signature {
    /// The description is the first line of `message` without its values.
    pub fn new(kind: FailureKind, message: &str) -> Self {
        let description = text::remove_values(message);
        Self { kind, description, is_partial: false, mismatches: None, max_error: None }
    }

    pub fn with_mismatches(self, mismatches: Option<MismatchCount>) -> Self {
        Self { mismatches, ..self }
    }

    pub fn with_max_error(self, max_error: Option<f32>) -> Self {
        let round = |error: f32| format!("{:.2e}", error.abs().min(f32::MAX)).parse().ok();
        Self { max_error: max_error.and_then(round), ..self }
    }

    pub fn description(&self) -> &str {
        &self.description
    }

    /// Whether both come from the same check, call or signal, whatever their extent.
    pub fn has_same_cause(&self, other: &Self) -> bool {
        self.kind.status() == other.kind.status()
            && match (self.is_partial, other.is_partial) {
                (true, _) => self.matches_identifiers(other),
                (false, true) => other.matches_identifiers(self),
                (false, false) => self.description == other.description,
            }
    }

    /// Whether `actual` is this failure, with errors that are not clearly more or larger.
    pub fn covers(&self, actual: &Self) -> bool {
        let has_more_errors = (actual.mismatches.zip(self.mismatches))
            .is_some_and(|(actual, known)| actual.exceeds(known));
        // The larger an error is, the more it depends on the sample of inputs.
        let has_larger_error =
            actual.max_error.zip(self.max_error).is_some_and(|(error, known)| {
                known < ARBITRARY_ERROR && error > 2.0 * known.max(1.0).powf(1.25)
            });
        self.has_same_cause(actual) && !has_more_errors && !has_larger_error
    }
}

/// Whether one of the `known` signatures covers one of the `actual` ones.
pub fn covers_any(known: &[Signature], actual: &[Signature]) -> bool {
    known.iter().any(|known| actual.iter().any(|actual| known.covers(actual)))
}

/// Adds to `known` each of `new` that it does not cover yet.
pub fn add_uncovered(known: &mut Vec<Signature>, new: &[Signature]) {
    for signature in new {
        if !known.iter().any(|known| known.covers(signature)) {
            // A partial signature may stand for another check, so it neither replaces nor is
            // replaced.
            known.retain(|known| {
                known.is_partial || signature.is_partial || !signature.covers(known)
            });
            known.push(signature.clone());
        }
    }
}

/// Formats alternative `signatures` for a message.
pub fn format_list(signatures: &[Signature]) -> String {
    signatures.iter().map(Signature::to_string).collect::<Vec<_>>().join(", or ")
}
