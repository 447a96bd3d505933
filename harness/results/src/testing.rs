//! Results for unit tests.

use crate::{Class, Finding, Outcome};

/// A failure of `class` whose detail is its `signature`.
pub fn create_failure(class: Class, signature: &str) -> Outcome {
    let finding = Finding {
        class,
        rule: "RULE".into(),
        text: "The rule's text.".into(),
        url: "https://registry.khronos.org/api.html#rule".into(),
        since: clvet_core::Version(1, 2),
        advisory_reason: (class == Class::Advisory).then(|| "The text is open.".into()),
    };
    Outcome {
        finding: Some(Box::new(finding)),
        ..Outcome::failed(signature.parse().unwrap(), signature)
    }
}
