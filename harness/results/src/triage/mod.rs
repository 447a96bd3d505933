//! Groups failures by their likely cause, from the results alone.

mod links;
mod summary;
mod symptom;
#[cfg(test)]
mod tests;

use crate::{Class, FailureKind, Finding, Record, Run, Status, SubcaseRecord};
use std::cmp::Reverse;
use std::collections::BTreeMap;

pub use links::Grouper;

/// A subcase that failed, crashed or timed out.
#[derive(Clone, Copy)]
pub struct Failure<'a> {
    pub record: &'a Record,
    pub subcase: &'a SubcaseRecord,
}

impl<'a> Failure<'a> {
    /// `None` unless `subcase` has failed.
    pub fn new(record: &'a Record, subcase: &'a SubcaseRecord) -> Option<Self> {
        subcase.outcome.status.is_failure().then_some(Self { record, subcase })
    }

    pub fn format_name(self) -> String {
        self.record.format_subcase_name(self.subcase)
    }

    /// Older results have none.
    pub fn get_finding(self) -> Option<&'a Finding> {
        self.subcase.outcome.finding.as_deref()
    }

    /// The first line of the detail, after that which describes a flake.
    fn get_message(self) -> &'a str {
        let outcome = &self.subcase.outcome;
        outcome.detail.lines().take(1 + usize::from(outcome.flaky)).last().unwrap_or_default()
    }

    fn get_kind(self) -> FailureKind {
        let outcome = &self.subcase.outcome;
        match outcome.status {
            Status::Crash => FailureKind::Crash,
            Status::Timeout => FailureKind::Hang,
            _ => outcome.signatures.first().map_or(FailureKind::WrongResult, |it| it.kind),
        }
    }

    fn get_class(self) -> Class {
        let classify = || clvet_core::Subject::ValidProgram.classify(self.get_kind());
        self.subcase.outcome.get_class().unwrap_or_else(classify)
    }

    fn get_rule(self) -> &'a str {
        self.get_finding().map_or(&self.record.spec, |finding| &finding.rule)
    }

    /// Lower for a failure that is easier to debug: new, repeatable, alone in its program, and with
    /// small sizes.
    fn rate_complexity(self) -> impl Ord {
        let SubcaseRecord { label, gate, outcome, .. } = self.subcase;
        let sizes =
            label.split(|c: char| !c.is_ascii_digit()).filter_map(|it| it.parse::<u32>().ok());
        let size_sum: u64 = sizes.map(u64::from).sum();
        let name = self.format_name();
        (!gate.is_unexpected(), outcome.flaky, label == "fused", size_sum, name.len(), name)
    }
}

pub struct Group<'a> {
    pub class: Class,
    /// One line of printable text.
    pub summary: String,
    /// The simplest one is first.
    pub failures: Vec<Failure<'a>>,
}

impl<'a> Group<'a> {
    pub fn get_simplest(&self) -> Failure<'a> {
        self.failures[0]
    }

    /// How many of the failures the baseline does not list.
    pub fn count_new(&self) -> usize {
        let is_new =
            |subcase: &SubcaseRecord| !subcase.gate.is_known() && !subcase.is_known_warning;
        self.failures.iter().filter(|failure| is_new(failure.subcase)).count()
    }

    /// The baseline's comment on most of the failures.
    pub fn find_comment(&self) -> Option<&'a str> {
        let mut counts = BTreeMap::<_, usize>::new();
        let comments = self.failures.iter().map(|failure| &*failure.subcase.baseline_comment);
        comments.filter(|it| !it.is_empty()).for_each(|it| *counts.entry(it).or_default() += 1);
        counts.into_iter().max_by_key(|(_, count)| *count).map(|(comment, _)| comment)
    }
}

/// The groups of those failures of `run` that `is_included` accepts. Groups that fail the gate are
/// first, then the more severe classes, and then the larger groups.
pub fn group_failures<'a>(run: &'a Run, is_included: impl Fn(Failure) -> bool) -> Vec<Group<'a>> {
    let failures = run.subcases().filter_map(|(record, subcase)| Failure::new(record, subcase));
    let failures: Vec<_> = failures.filter(|failure| is_included(*failure)).collect();
    let (mut grouper, mut members) = (Grouper::default(), BTreeMap::<_, Vec<_>>::new());
    for failure in &failures {
        grouper.add_failure(*failure);
    }
    for (index, failure) in failures.into_iter().enumerate() {
        members.entry(grouper.find_root(index)).or_default().push(failure);
    }
    let create_group = |mut failures: Vec<Failure<'a>>| {
        failures.sort_by_cached_key(|failure| failure.rate_complexity());
        Group {
            class: failures[0].get_class(),
            summary: summary::format_summary(&failures),
            failures,
        }
    };
    let mut groups: Vec<_> = members.into_values().map(create_group).collect();
    groups.sort_by_cached_key(|group| {
        let simplest = group.get_simplest();
        (
            !simplest.subcase.gate.is_unexpected(),
            group.class,
            Reverse(group.failures.len()),
            simplest.format_name(),
        )
    });
    groups
}

/// The indices of at most `max_count` of `groups`, in ascending order. Each class gets its share,
/// so that many wrong results do not displace a crash.
pub fn select_for_display(groups: &[Group], max_count: usize) -> Vec<usize> {
    let mut counts = BTreeMap::<_, usize>::new();
    let mut rank = |(index, group): (usize, &Group)| {
        let count = counts.entry(group.class).or_default();
        *count += 1;
        (*count, index)
    };
    let mut ranks: Vec<_> = groups.iter().enumerate().map(&mut rank).collect();
    ranks.sort_unstable();
    let mut indices: Vec<_> = ranks.into_iter().take(max_count).map(|(_, index)| index).collect();
    indices.sort_unstable();
    indices
}
