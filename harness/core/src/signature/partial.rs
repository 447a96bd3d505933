//! Partial signatures, which stand for failures that a release with other messages recorded.
//!
//! The description of a partial signature holds only identifiers: the words that do not depend on
//! the wording of a message.

use super::{FailureKind, Signature};
use serde::{Deserialize, Serialize};

/// The revision of the failure messages. It is that of the first baseline format with them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SignatureFormat(pub u32);

impl SignatureFormat {
    pub const CURRENT: Self = Self(3);

    /// The format of a file that does not state one.
    pub fn unstated() -> Self {
        Self(2)
    }

    pub fn is_unstated(&self) -> bool {
        *self == Self::unstated()
    }
}

impl Default for SignatureFormat {
    fn default() -> Self {
        Self::CURRENT
    }
}

fn is_entry_point(word: &str) -> bool {
    word.strip_prefix("cl").is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_uppercase()))
}

pub(super) fn is_error_code(word: &str) -> bool {
    word.parse().is_ok_and(|code: i32| (-9999..0).contains(&code))
}

/// Whether `word` is an entry point, a constant, a signal, an exit status or an error code.
pub(super) fn is_identifier(word: &str) -> bool {
    let is_numbered =
        |prefix| word.strip_prefix(prefix).is_some_and(|it| it.parse::<u16>().is_ok());
    is_entry_point(word)
        || is_error_code(word)
        || ["CL_", "SIG"].iter().any(|prefix| word.starts_with(prefix))
        || ["signal_", "exit_status_", "UNKNOWN_ERROR_"].into_iter().any(is_numbered)
}

impl Signature {
    /// The identifiers of the description in order, each once and in one spelling.
    fn list_identifiers(&self) -> Vec<String> {
        // A negative test tells an accepted call from a wrong code by this phrase.
        let description = self.description.replace("succeeded expected CL_", "CL_SUCCESS CL_");
        let mut identifiers = Vec::new();
        for word in description.split(' ').filter(|word| is_identifier(word)) {
            let identifier = word.replace("UNKNOWN_ERROR_", "-");
            if !identifiers.contains(&identifier) {
                identifiers.push(identifier);
            }
        }
        identifiers
    }

    /// This signature with only the identifiers of its description.
    pub fn to_partial(&self) -> Self {
        Self { description: self.list_identifiers().join(" "), is_partial: true, ..self.clone() }
    }

    pub fn is_partial(&self) -> bool {
        self.is_partial
    }

    /// Whether `other`, which has the same status, has the identifiers of this partial signature.
    pub(super) fn matches_identifiers(&self, other: &Self) -> bool {
        let (required, actual) = (self.list_identifiers(), other.list_identifiers());
        // A signal in the compiler is not the same signal at run time.
        if matches!(self.kind, FailureKind::Crash | FailureKind::Hang) {
            return required == actual;
        }
        // A case may report a failed call under any kind, but wrong values are no failed call.
        if self.kind != other.kind && !required.iter().any(|word| is_entry_point(word)) {
            return false;
        }
        // A message may print the name of a code where it printed the number.
        let has_code_name = !actual.iter().any(|word| is_error_code(word))
            && actual.iter().any(|word| word.starts_with("CL_") && !required.contains(word));
        required.iter().all(|word| actual.contains(word) || is_error_code(word) && has_code_name)
    }
}

/// For each full signature in `actual` that only partial ones in `known` cover, gives the closest
/// of those its description. The others may stand for other checks or hosts, so they stay.
pub fn complete_partial(known: &mut [Signature], actual: &[Signature]) {
    for actual in actual.iter().filter(|actual| !actual.is_partial) {
        if known.iter().any(|known| !known.is_partial && known.covers(actual)) {
            continue;
        }
        let candidates = known.iter_mut().filter(|known| known.covers(actual));
        let closest = candidates.max_by_key(|known| {
            let has_same_extent =
                known.mismatches == actual.mismatches && known.max_error == actual.max_error;
            (has_same_extent, actual.covers(known), known.description.len())
        });
        if let Some(known) = closest {
            // The recorded extent stays, so that updates do not let it grow by steps.
            *known = Signature {
                mismatches: actual.mismatches.map(|count| known.mismatches.unwrap_or(count)),
                max_error: actual.max_error.map(|error| known.max_error.unwrap_or(error)),
                ..actual.clone()
            };
        }
    }
}
