//! The rules of the specification that cases check, and the class that a violation has.

use crate::{Class, FailureKind, Finding, Version};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

type Text = Cow<'static, str>;

/// What a rule constrains.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Subject {
    ValidProgram,
    /// A property or a limit that the driver reports.
    Query,
    /// The response to an invalid call.
    Validation,
}

impl Subject {
    /// The class of a failure of `kind` under a rule that binds.
    pub fn classify(self, kind: FailureKind) -> Class {
        match (self, kind) {
            (Self::Validation, _) => Class::Validation,
            (_, FailureKind::Crash) => Class::Crash,
            (_, FailureKind::Hang) => Class::Hang,
            (_, FailureKind::BuildFailure) => Class::BuildFailure,
            (Self::Query, _) => Class::Query,
            (Self::ValidProgram, _) => Class::WrongResult,
        }
    }
}

/// Where a rule is in the specification, and which devices it binds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Clause {
    /// Empty for a rule that no specification states.
    document_url: Text,
    anchor: Text,
    /// The lowest `CL_DEVICE_VERSION` that the rule binds, where the requirements of its case are met.
    pub since: Version,
    pub subject: Subject,
    /// Why the text does not clearly require it.
    pub open_reason: Option<Text>,
    /// Where the rule does not bind, the calls of its case may be invalid.
    decides_validity: bool,
}

impl Clause {
    pub const fn new(document_url: &'static str, anchor: &'static str, since: Version) -> Self {
        Self {
            document_url: Cow::Borrowed(document_url),
            anchor: Cow::Borrowed(anchor),
            since,
            subject: Subject::ValidProgram,
            open_reason: None,
            decides_validity: false,
        }
    }

    /// For an anchor that is computed, such as the name of an instruction.
    pub fn with_anchor(self, anchor: impl Into<Text>) -> Self {
        Self { anchor: anchor.into(), ..self }
    }

    /// Marks a rule about a property or a limit that the driver reports.
    pub const fn query(mut self) -> Self {
        self.subject = Subject::Query;
        self
    }

    /// Marks a rule about the response to an invalid call.
    pub const fn validation(mut self) -> Self {
        self.subject = Subject::Validation;
        self
    }

    /// Marks a rule that the text does not clearly state, so that it is advisory on every device.
    pub const fn open(mut self, reason: &'static str) -> Self {
        // A `const fn` cannot drop the previous value.
        std::mem::forget(self.open_reason.replace(Cow::Borrowed(reason)));
        self
    }

    /// Marks a rule that makes the calls or the program of its case valid. Where it does not bind,
    /// a crash, a hang and a failed call or build are advisory too, and not only a wrong value.
    pub const fn decides_validity(mut self) -> Self {
        self.decides_validity = true;
        self
    }

    pub fn anchor(&self) -> &str {
        &self.anchor
    }

    pub fn format_url(&self) -> String {
        match &*self.anchor {
            "" => self.document_url.to_string(),
            anchor => format!("{}#{anchor}", self.document_url),
        }
    }

    /// Why a failure of `kind` is only advisory on a device of `device_version`, if it is.
    pub fn find_advisory_reason(
        &self,
        kind: FailureKind,
        device_version: Version,
    ) -> Option<String> {
        let may_be_undefined = self.decides_validity || self.subject == Subject::Validation;
        if kind != FailureKind::WrongResult && !may_be_undefined {
            return None;
        }
        let since = self.since;
        self.open_reason.as_deref().map(str::to_owned).or_else(|| {
            (device_version < since).then(|| {
                format!("The rule binds from OpenCL {since}, and the device has {device_version}.")
            })
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rule {
    pub id: Text,
    text: Text,
    pub clause: Clause,
}

impl Rule {
    /// For a rule that a table computes. `text` is one sentence, in our own words.
    pub fn new(id: impl Into<Text>, text: impl Into<Text>, clause: Clause) -> Self {
        Self { id: id.into(), text: text.into(), clause }
    }

    pub const fn from_static(id: &'static str, text: &'static str, clause: Clause) -> Self {
        Self { id: Cow::Borrowed(id), text: Cow::Borrowed(text.trim_ascii()), clause }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The finding for a failure of `kind` on a device of `device_version`.
    pub fn create_finding(&self, kind: FailureKind, device_version: Version) -> Finding {
        let finding = self.create_binding_finding(kind);
        match self.clause.find_advisory_reason(kind, device_version) {
            None => finding,
            advisory_reason => Finding { class: Class::Advisory, advisory_reason, ..finding },
        }
    }

    /// The finding for a failure of `kind` that no reading of the rule allows.
    pub fn create_binding_finding(&self, kind: FailureKind) -> Finding {
        Finding {
            class: self.clause.subject.classify(kind),
            rule: self.id.to_string(),
            text: self.text.to_string(),
            url: self.clause.format_url(),
            since: self.clause.since,
            advisory_reason: None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use FailureKind::WrongResult;

    const CLAUSE: Clause = Clause::new("https://example.org/api.html", "clFinish", Version(3, 1));

    fn list_classes(clause: Clause, device_version: Version) -> [&'static str; 5] {
        let rule = Rule::new("ID", "Text.", clause);
        FailureKind::ALL.map(|kind| rule.create_finding(kind, device_version).class.name())
    }

    #[test]
    fn the_class_follows_the_subject_and_the_kind() {
        let version = Version(3, 1);
        assert_eq!(
            list_classes(CLAUSE, version),
            ["wrong-result", "wrong-result", "build-failure", "crash", "hang"]
        );
        assert_eq!(
            list_classes(CLAUSE.query(), version),
            ["query", "query", "build-failure", "crash", "hang"]
        );
        assert_eq!(list_classes(CLAUSE.validation(), version), ["validation"; 5]);
    }

    #[test]
    fn a_valid_program_must_run_even_where_its_result_is_advisory() {
        let expected = ["advisory", "wrong-result", "build-failure", "crash", "hang"];
        assert_eq!(list_classes(CLAUSE, Version(3, 0)), expected);
        assert_eq!(list_classes(CLAUSE.open("Open."), Version(3, 1)), expected);
    }

    #[test]
    fn every_failure_is_advisory_where_the_calls_may_be_undefined() {
        for clause in [CLAUSE.validation(), CLAUSE.decides_validity()] {
            assert_eq!(list_classes(clause, Version(3, 0)), ["advisory"; 5]);
        }
    }

    #[test]
    fn a_finding_has_the_url_and_the_reason() {
        let finding =
            Rule::from_static("ID", " Text.", CLAUSE).create_finding(WrongResult, Version(1, 2));
        assert_eq!(
            (&*finding.text, &*finding.url),
            ("Text.", "https://example.org/api.html#clFinish")
        );
        assert_eq!(
            finding.advisory_reason.unwrap(),
            "The rule binds from OpenCL 3.1, and the device has 1.2."
        );
    }
}
