//! What a failure means: its class, and the rule that it violates.

use crate::Version;
use serde::{Deserialize, Serialize};
use std::fmt;

/// From the most to the least severe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Class {
    WrongResult,
    Crash,
    Hang,
    BuildFailure,
    /// A reported property or limit is wrong.
    Query,
    /// An invalid call is accepted, gets the wrong code, or crashes.
    Validation,
    /// The text is open, or the rule is newer than the device's version.
    Advisory,
}

impl Class {
    pub const ALL: [Self; 7] = [
        Self::WrongResult,
        Self::Crash,
        Self::Hang,
        Self::BuildFailure,
        Self::Query,
        Self::Validation,
        Self::Advisory,
    ];
    /// The classes in which a valid program is mishandled.
    pub const VALID_PROGRAM: [Self; 4] =
        [Self::WrongResult, Self::Crash, Self::Hang, Self::BuildFailure];

    pub fn name(self) -> &'static str {
        match self {
            Self::WrongResult => "wrong-result",
            Self::Crash => "crash",
            Self::Hang => "hang",
            Self::BuildFailure => "build-failure",
            Self::Query => "query",
            Self::Validation => "validation",
            Self::Advisory => "advisory",
        }
    }
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The field names are those of `results.jsonl`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub class: Class,
    /// The identifier of the rule.
    pub rule: String,
    pub text: String,
    /// Empty for a rule that no specification states.
    pub url: String,
    pub since: Version,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub advisory_reason: Option<String>,
}

/// The class, the rule and any URL, on a labelled line each.
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { class, rule, text, url, since, advisory_reason } = self;
        write!(f, "class: {class}")?;
        advisory_reason.iter().try_for_each(|reason| write!(f, ". {reason}"))?;
        write!(f, "\nrule:  {rule}: {text}")?;
        if url.is_empty() { Ok(()) } else { write!(f, "\nspec:  {url} (from OpenCL {since})") }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_class_has_one_spelling_in_text_and_json() {
        for class in Class::ALL {
            assert_eq!(serde_json::to_value(class).unwrap(), class.name());
        }
    }
}
