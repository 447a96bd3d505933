//! Records the results of a run in a baseline.

use super::{Baseline, Entry};
use crate::signature::{SignatureFormat, add_uncovered, complete_partial, covers_any};
use crate::triage::{self, Failure};
use crate::{Gate, Outcome, Run, Signature, Status, USER_AREA};
use std::collections::{BTreeSet, HashSet};

/// The status of the entry for `outcome`. With `is_strict`, an advisory finding is a failure.
fn get_entry_status(outcome: &Outcome, is_strict: bool) -> Gate {
    if outcome.is_advisory() && !is_strict {
        Gate::Warn
    } else {
        Gate::from_status(outcome.status, None)
    }
}

impl Baseline {
    /// Expects `outcome` of the subcase `name`, beside any failure that it already expects.
    pub fn add_outcome(&mut self, name: &str, outcome: &Outcome, is_strict: bool) {
        self.groups.resize(self.groups.len().max(1), Vec::new());
        let expected = get_entry_status(outcome, is_strict);
        if outcome.status.is_failure() {
            self.add_signatures(&Self::default(), name, expected, outcome);
        } else if !self.entries.contains_key(name) {
            self.set_entry(name, expected, Vec::new());
        }
    }

    /// Records the results of `run` that differ from `base`, the baseline that this one overlays.
    ///
    /// Entries for what did not run stay, unless the whole suite ran and has no such name. Where
    /// `is_listed_flake` holds for a name, its entry only gains signatures. A partial signature
    /// that covers a result of `run` becomes a full one, unless it is in `base`.
    pub fn record(&mut self, base: &Self, run: &Run, is_listed_flake: impl Fn(&str) -> bool) {
        self.record_requirements(base, run);
        if !self.groups.last().is_some_and(Vec::is_empty) {
            self.groups.push(Vec::new());
        }
        let (mut seen, known_names) =
            (HashSet::new(), HashSet::<String>::from_iter(self.entries.keys().cloned()));
        let (unmet, met) = (self.unmet.clone(), self.met.clone());
        let requirements = Self { unmet: base.unmet.clone(), ..Self::default() }
            .with_overlay(&Self { unmet, met, ..Self::default() });
        for (name, outcome) in run.list_outcomes(SignatureFormat::CURRENT) {
            let outcome = &*outcome;
            if outcome.was_attempted() && !outcome.flaky {
                if let Some(entry) = self.entries.get_mut(&name) {
                    complete_partial(&mut entry.signatures, &outcome.signatures);
                }
                let expected = get_entry_status(outcome, run.header.policy.strict);
                let is_lost_feature = requirements.classify(&name, outcome) == Gate::Fail;
                if is_listed_flake(&name) && outcome.status != Status::Skip {
                    self.add_signatures(base, &name, expected, outcome);
                } else if outcome.status == Status::Skip && is_lost_feature {
                    self.set_entry(&name, Gate::Skip, Vec::new());
                } else {
                    self.replace_entry(base, &name, expected, outcome);
                }
            }
            if self.entries.contains_key(&name) {
                seen.insert(name);
            }
        }
        self.group_new_entries(run, &known_names);
        if run.is_whole_suite() {
            let has_files = run.records.iter().any(|record| record.get_area() == USER_AREA);
            let is_absent_file =
                |name: &str| !has_files && name.split("::").next() == Some(USER_AREA);
            self.entries.retain(|name, _| seen.contains(name) || is_absent_file(name));
        }
    }

    /// Puts the entries whose names are not in `known_names` under the summaries of their groups.
    /// Older results have no class to name.
    fn group_new_entries(&mut self, run: &Run, known_names: &HashSet<String>) {
        let is_new = |failure: Failure| {
            let name = failure.format_name();
            failure.get_finding().is_some()
                && self.entries.contains_key(&name)
                && !known_names.contains(&name)
        };
        for group in triage::group_failures(run, is_new) {
            for failure in &group.failures {
                let entry = self.entries.get_mut(&failure.format_name());
                entry.expect("`is_new` has found the entry").group = self.groups.len();
            }
            self.groups.push(vec![format!("# {}: {}", group.class, group.summary)]);
        }
    }

    /// A requirement line affects every subcase, so a filtered run adds none to a baseline that
    /// exists, and only a run of the whole suite makes one start to check skips.
    fn record_requirements(&mut self, base: &Self, run: &Run) {
        let is_new = [base, &*self].iter().all(|it| it.unmet.is_none() && it.entries.is_empty());
        let checks_skips = base.unmet.is_some() || self.unmet.is_some();
        if !(is_new || checks_skips || run.is_whole_suite()) {
            return;
        }
        let unmet = self.unmet.get_or_insert_default();
        if !is_new && !run.header.selection.is_everything() {
            return;
        }
        if is_new || run.is_whole_suite() {
            self.suite_revision = run.header.suite.revision;
        }
        let outcomes = || run.subcases().map(|(_, subcase)| &subcase.outcome);
        let reported: BTreeSet<_> =
            outcomes().filter_map(|outcome| outcome.unmet.clone()).collect();
        let inherited = base.unmet.clone().unwrap_or_default();
        if run.is_whole_suite() {
            self.met = &inherited - &reported;
            if outcomes().all(Outcome::was_attempted) {
                unmet.clear();
            }
        }
        self.met = &self.met - &reported;
        *unmet = &(&*unmet | &reported) - &inherited;
    }

    fn set_entry(&mut self, name: &str, expected: Gate, signatures: Vec<Signature>) {
        let group = self.groups.len() - 1;
        let new =
            Entry { expected, signatures: Vec::new(), group, trailing_comment: String::new() };
        let entry = self.entries.entry(name.to_owned()).or_insert(new);
        (entry.expected, entry.signatures) = (expected, signatures);
    }

    fn replace_entry(&mut self, base: &Self, name: &str, expected: Gate, outcome: &Outcome) {
        let is_inherited = match base.entries.get(name) {
            Some(entry) => entry.describes(expected, outcome),
            None => !outcome.status.is_failure(),
        };
        if is_inherited {
            self.entries.remove(name);
        } else if !self.entries.get(name).is_some_and(|entry| entry.describes(expected, outcome)) {
            let mut signatures = Vec::new();
            add_uncovered(&mut signatures, &outcome.signatures);
            self.set_entry(name, expected, signatures);
        }
    }

    fn add_signatures(&mut self, base: &Self, name: &str, expected: Gate, outcome: &Outcome) {
        if !outcome.status.is_failure() {
            return;
        }
        let known = self.entries.get(name).or(base.entries.get(name));
        let known = known.filter(|entry| !entry.signatures.is_empty());
        if let Some(entry) = known.filter(|entry| !entry.has_severity_of(expected, outcome)) {
            // A warning does not replace the failures that other hosts have.
            let has_other_cause =
                |known: &Signature| !outcome.signatures.iter().any(|it| it.has_same_cause(known));
            if expected != Gate::Warn || !entry.signatures.iter().any(has_other_cause) {
                self.replace_entry(base, name, expected, outcome);
            }
            return;
        }
        let mut signatures = known.map(|entry| entry.signatures.clone()).unwrap_or_default();
        add_uncovered(&mut signatures, &outcome.signatures);
        match known {
            Some(entry) if outcome.signatures.is_empty() || entry.signatures == signatures => {}
            Some(entry) => self.set_entry(name, entry.expected, signatures),
            None => self.set_entry(name, expected, signatures),
        }
    }
}

impl Entry {
    /// Whether the entry is a warning exactly if `expected`, the status for `outcome`, is one. Older
    /// results have no class.
    fn has_severity_of(&self, expected: Gate, outcome: &Outcome) -> bool {
        outcome.finding.is_none() || (self.expected == Gate::Warn) == (expected == Gate::Warn)
    }

    /// Whether recording `outcome` would add no information. A failure that has clearly shrunk is
    /// recorded anew, so that the gate keeps the improvement. Several signatures stand for several
    /// hosts.
    fn describes(&self, expected: Gate, outcome: &Outcome) -> bool {
        match (&self.signatures[..], &outcome.signatures[..]) {
            (_, []) => self.expected == expected,
            _ if !self.has_severity_of(expected, outcome) => false,
            (known @ [_], actual) => covers_any(known, actual) && covers_any(actual, known),
            (known, actual) => covers_any(known, actual),
        }
    }
}
