//! Which cases and subcases a command line selects.

mod features;
mod shard;
mod suggest;

use crate::coverage::Callers;
use anyhow::{Result, bail, ensure};
use clvet_core::{Class, FailureKind, Rule};
use clvet_framework::{Case, Registry};
use clvet_results::additions::Additions;
use clvet_results::patterns::Patterns;
use clvet_results::{Selection, SuiteId, USER_AREA, WORKER_EXIT};
use std::collections::{BTreeSet, HashMap};

pub use shard::select_shard;

#[derive(Clone)]
pub struct SelectedCase {
    pub case: &'static Case,
    /// The subcases that get a verdict, in ascending order.
    pub subcases: Vec<usize>,
    /// The subcases to execute. For the fused subcase, that is every other one that is not skipped.
    pub executed_subcases: Vec<usize>,
}

struct Filters<'a> {
    /// Whether each filter has matched a name.
    used: HashMap<&'a str, bool>,
    exact: bool,
}

impl<'a> Filters<'a> {
    fn new(filters: &'a [String], exact: bool) -> Self {
        Self { used: filters.iter().map(|filter| (filter.as_str(), false)).collect(), exact }
    }

    fn matches(&mut self, case: &str, name: &str) -> bool {
        let mut is_match = false;
        if self.exact {
            for full_name in [case, name] {
                is_match |= self.used.get_mut(full_name).map(|used| *used = true).is_some();
            }
        } else {
            for (_, used) in self.used.iter_mut().filter(|(filter, _)| name.contains(**filter)) {
                (*used, is_match) = (true, true);
            }
        }
        is_match
    }
}

/// Whether a subcase with `rule` can fail in one of `classes`, which are empty for all. Any check
/// can be advisory on an older device.
fn can_fail_in(rule: &Rule, classes: &BTreeSet<Class>) -> bool {
    classes.is_empty()
        || classes.contains(&Class::Advisory)
        || FailureKind::ALL
            .iter()
            .any(|&kind| classes.contains(&rule.clause.subject.classify(kind)))
}

/// The selected cases, by name. Every filter must match something. `callers_text` is
/// [`Suite::callers`](crate::Suite::callers).
pub fn select_cases(
    registry: &'static Registry,
    selection: &Selection,
    callers_text: &str,
) -> Result<Vec<SelectedCase>> {
    let Selection { extensions, entry_points, .. } = selection;
    // A filter that is the name of a feature selects its subcases too.
    let feature_filters: Vec<_> = selection
        .filters
        .iter()
        .filter(|it| !selection.exact && features::is_feature_name(it))
        .collect();
    let has_callers = !(entry_points.is_empty() && feature_filters.is_empty());
    let callers = Callers::parse(if has_callers { callers_text } else { "" });
    for (flag, names) in [("--extension", extensions), ("--entry-point", entry_points)] {
        names
            .iter()
            .try_for_each(|name| features::check_feature(registry, &callers, flag, name))?;
    }
    let mut filters = Filters::new(&selection.filters, selection.exact);
    let mut skips = Filters::new(&selection.skip, selection.exact);
    let mut selected = Vec::new();
    for case in registry.cases() {
        let (mut subcases, mut unskipped) = (Vec::new(), Vec::new());
        for index in 0..case.labels.len() {
            let name = case.format_subcase_name(index);
            let exercises =
                |feature: &String| features::exercises_feature(&callers, case, index, feature);
            let mut is_selected =
                selection.filters.is_empty() || filters.matches(&case.name, &name);
            for filter in feature_filters.iter().filter(|filter| exercises(filter)) {
                filters.used.insert(filter, true);
                is_selected = true;
            }
            let mut features = extensions.iter().chain(entry_points).peekable();
            is_selected &= (features.peek().is_none() || features.any(exercises))
                && can_fail_in(case.get_rule(index), &selection.classes);
            if !skips.matches(&case.name, &name) {
                unskipped.push(index);
                subcases.extend(is_selected.then_some(index));
            }
        }
        let mut executed_subcases = if subcases.last() == case.fused_index().as_ref() {
            unskipped
        } else {
            subcases.clone()
        };
        executed_subcases.retain(|index| case.runnable_subcases().contains(index));
        if !subcases.is_empty() && !executed_subcases.is_empty() {
            selected.push(SelectedCase { case, subcases, executed_subcases });
        }
    }
    if let Some(unused) = selection.filters.iter().find(|filter| !filters.used[filter.as_str()]) {
        let nearest = suggest::find_nearest_names(registry, unused).join("\n  ");
        bail!(
            "no case matches {}. The nearest names are:\n  {nearest}",
            clvet_results::files::format_excerpt(unused)
        );
    }
    let flags = [
        ("--class", selection.classes.len()),
        ("--extension", extensions.len()),
        ("--entry-point", entry_points.len()),
        ("--skip", selection.skip.len()),
    ];
    let flags: Vec<_> =
        flags.iter().filter(|(_, count)| *count > 0).map(|(flag, _)| *flag).collect();
    ensure!(!selected.is_empty(), "{} leaves nothing to run", flags.join(" with "));
    Ok(selected)
}

pub fn compute_suite_id(registry: &Registry, suite: &crate::Suite) -> Result<SuiteId> {
    let mut hash = xxhash_rust::xxh3::Xxh3::new();
    for case in registry.cases() {
        hash.update(format!("{} {} {}\n", case.name, case.cost, case.labels.join(" ")).as_bytes());
        case.definition.iter().for_each(|file| hash.update(file.text.as_bytes()));
    }
    let revision = Additions::parse(suite.additions)?.get_latest_revision();
    Ok(SuiteId {
        version: suite.version.into(),
        cases: format!("{:016x}", hash.digest()),
        revision,
    })
}

/// Rejects a pattern that matches every subcase, and describes those that match none.
pub fn check_patterns(registry: &Registry, patterns: &Patterns) -> Result<Vec<String>> {
    let cases = registry.cases().iter();
    let names =
        cases.flat_map(|case| (0..case.labels.len()).map(|index| case.format_subcase_name(index)));
    let mut unused = patterns.validate_against_names(names, WORKER_EXIT)?;
    if !has_user_cases(registry) {
        unused.retain(|description| !description.contains(&format!("{USER_AREA}::")));
    }
    Ok(unused)
}

fn has_user_cases(registry: &Registry) -> bool {
    registry.cases().iter().any(|case| case.definition.is_some())
}

/// Those of `names` that no subcase has, sorted.
pub fn find_unknown_names<'a>(
    registry: &Registry,
    names: impl Iterator<Item = &'a str>,
) -> Vec<&'a str> {
    let mut labels = HashMap::<&str, std::collections::HashSet<&str>>::new();
    let has_files = has_user_cases(registry);
    let is_unknown = |name: &&'a str| {
        let (case, label) =
            name.split_once('@').filter(|(_, label)| !label.is_empty()).unwrap_or((name, ""));
        let Some(case) = registry.find(case) else {
            return has_files || case.split("::").next() != Some(USER_AREA);
        };
        !labels
            .entry(&case.name)
            .or_insert_with(|| case.labels.iter().map(String::as_str).collect())
            .contains(label)
    };
    let mut unknown: Vec<_> =
        names.filter(|name| *name != WORKER_EXIT).filter(is_unknown).collect();
    unknown.sort_unstable();
    unknown
}
