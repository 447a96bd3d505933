//! A baseline: the failures that a driver is known to have, and the requirements it does not meet.
//!
//! The file is deqp-runner's. What clvet adds is in further cells and in comments.

mod record;
mod rows;
#[cfg(test)]
mod tests;
mod text;

use crate::files::{self, MAX_LIST_MIB};
use crate::signature::covers_any;
use crate::{Gate, Outcome, Signature, Status};
use anyhow::Result;
use std::collections::{BTreeSet, HashMap};
use std::path::Path;

#[derive(Clone, Debug, PartialEq)]
struct Entry {
    expected: Gate,
    /// The ways in which the subcase is known to fail. With none, its status alone is compared.
    signatures: Vec<Signature>,
    /// The index of the comment above the entry.
    group: usize,
    /// The comment at the end of its line.
    trailing_comment: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Baseline {
    entries: HashMap<String, Entry>,
    /// The comment lines above each group of entries. A blank line ends a group.
    groups: Vec<Vec<String>>,
    /// `None` in a file that does not record requirements, such as one written for deqp-runner.
    unmet: Option<BTreeSet<String>>,
    /// In an overlay, the requirements that are met although its base lists them as unmet.
    met: BTreeSet<String>,
    /// The revision of the suite whose unmet requirements it lists.
    pub(crate) suite_revision: u32,
}

impl Baseline {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = files::read_file(path, MAX_LIST_MIB)?;
        Self::parse(&files::decode_text(&bytes))
            .map_err(|(line, message)| anyhow::anyhow!("{}:{line}: {message}", path.display()))
    }

    pub fn get_expected_gate(&self, name: &str) -> Option<Gate> {
        self.entries.get(name).map(|entry| entry.expected)
    }

    pub fn get_signatures(&self, name: &str) -> &[Signature] {
        self.entries.get(name).map_or(&[], |entry| &entry.signatures)
    }

    /// The comments above and after the entry of `name`, as one line of bounded length.
    pub fn format_comment(&self, name: &str) -> String {
        const MAX_COMMENT_LENGTH: usize = 400;
        let Some(entry) = self.entries.get(name) else { return String::new() };
        let lines = self.groups[entry.group].iter().chain([&entry.trailing_comment]);
        let words = lines.flat_map(|line| line.trim_start_matches('#').split_whitespace());
        words
            .flat_map(|word| [' '].into_iter().chain(word.chars()))
            .skip(1)
            .take(MAX_COMMENT_LENGTH)
            .collect()
    }

    /// Whether the subcase is known to end with `status`, always or on some hosts.
    pub fn lists_status(&self, name: &str, status: Status) -> bool {
        self.get_expected_gate(name) == Some(Gate::from_status(status, None))
            || self.get_signatures(name).iter().any(|known| known.kind.status() == status)
    }

    /// Whether it has no entry and no requirement.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty() && self.met.is_empty() && self.unmet.iter().all(BTreeSet::is_empty)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.keys().map(String::as_str)
    }

    /// Classifies the repeatable `outcome` of the subcase `name`.
    pub fn classify(&self, name: &str, outcome: &Outcome) -> Gate {
        let (expected, known) = (self.get_expected_gate(name), self.get_signatures(name));
        if outcome.status == Status::Skip && self.has_lost_feature(expected, outcome) {
            return Gate::Fail;
        }
        // A listed warning may have the signature of a failure that binds. Older results have no
        // class.
        if expected == Some(Gate::Warn) && outcome.finding.is_some() {
            return Gate::from_status(outcome.status, None);
        }
        if covers_any(known, &outcome.signatures) {
            return Gate::ExpectedFail;
        }
        // Older baselines and older results have no signatures.
        let has_changed = !known.is_empty() && !outcome.signatures.is_empty();
        match Gate::from_status(outcome.status, expected) {
            Gate::ExpectedFail if has_changed => Gate::from_status(outcome.status, None),
            gate => gate,
        }
    }

    /// Whether the entry of `name` describes the failure `outcome`, even if only as a warning.
    pub fn lists_failure(&self, name: &str, outcome: &Outcome) -> bool {
        self.classify(name, outcome) == Gate::ExpectedFail
            || outcome.is_advisory() && covers_any(self.get_signatures(name), &outcome.signatures)
    }

    fn has_lost_feature(&self, expected: Option<Gate>, skip: &Outcome) -> bool {
        let was_met = |unmet: &BTreeSet<String>| !skip.unmet.iter().any(|it| unmet.contains(it));
        match expected {
            None | Some(Gate::Warn) => self.unmet.as_ref().is_some_and(was_met),
            Some(expected) => expected == Gate::Pass,
        }
    }

    /// This baseline, with the entries of `overlay` replacing its own.
    pub fn with_overlay(mut self, overlay: &Self) -> Self {
        let group_offset = self.groups.len();
        self.groups.extend_from_slice(&overlay.groups);
        for (name, entry) in &overlay.entries {
            self.entries
                .insert(name.clone(), Entry { group: group_offset + entry.group, ..entry.clone() });
        }
        self.suite_revision = self.suite_revision.max(overlay.suite_revision);
        let inherited = self.unmet.map(|unmet| &unmet - &overlay.met);
        self.unmet = inherited.into_iter().chain(overlay.unmet.clone()).reduce(|a, b| &a | &b);
        self
    }
}
