//! Prints failures by their likely cause: at the end of a run, and for `clvet triage`.

use crate::cli::OutputFormat;
use crate::terminal;
use anyhow::Result;
use clvet_results::report::escape_unprintable;
use clvet_results::triage::{self, Group};
use clvet_results::{Class, Exit, Header, Run};
use serde_json::json;
use std::collections::BTreeMap;
use std::path::PathBuf;

/// How many groups of failures, and of warnings, end a run.
const MAX_GROUP_COUNTS: [usize; 2] = [12, 3];
/// Up to this many failures are all named.
const MAX_NAMED_FAILURES: usize = 12;

/// The class, the count and the summary of `group`, and `name_count` of its members.
fn format_group(group: &Group, name_count: usize) -> String {
    let mut text =
        format!("  {:<13} {:>4}  {}\n", group.class, group.failures.len(), group.summary);
    for failure in group.failures.iter().take(name_count) {
        text += &format!("    {} {}\n", failure.subcase.gate, failure.format_name());
    }
    let reason = group.get_simplest().get_finding().and_then(|it| it.advisory_reason.as_ref());
    text.extend(reason.map(|reason| format!("    {reason}\n")));
    text.extend(group.find_comment().map(|comment| format!("    baseline: {comment}\n")));
    text
}

fn format_commands(header: &Header, group: &Group, indent: &str) -> String {
    let commands = header.list_debug_commands(group.get_simplest());
    commands
        .iter()
        .map(|(name, command)| format!("{indent}{:<8} {command}\n", format!("{name}:")))
        .collect()
}

/// How many of `groups` each class has.
fn format_class_counts<'a>(groups: impl Iterator<Item = &'a Group<'a>>) -> String {
    let mut counts = BTreeMap::<Class, usize>::new();
    groups.for_each(|group| *counts.entry(group.class).or_default() += 1);
    counts.iter().map(|(class, count)| format!("{count} {class}")).collect::<Vec<_>>().join(", ")
}

/// The notable failures of `run`, in about one screen.
pub fn format_ending(run: &Run) -> String {
    let groups = triage::group_failures(run, |failure| run.header.is_notable(failure.subcase));
    let (failures, warnings) = groups
        .split_at(groups.partition_point(|it| it.get_simplest().subcase.gate.is_unexpected()));
    let titles = ["failures by likely cause", "warnings, which do not fail the gate"];
    let mut text = String::new();
    for ((title, groups), max_count) in
        titles.into_iter().zip([failures, warnings]).zip(MAX_GROUP_COUNTS)
    {
        let failure_count: usize = groups.iter().map(|group| group.failures.len()).sum();
        let name_count = if failure_count <= MAX_NAMED_FAILURES { failure_count } else { 1 };
        let indices = triage::select_for_display(groups, max_count);
        text.extend((!groups.is_empty()).then(|| format!("\n{title}:\n")));
        text.extend(indices.iter().map(|&index| format_group(&groups[index], name_count)));
        if indices.len() < groups.len() {
            let omitted = groups.iter().enumerate().filter(|(index, _)| !indices.contains(index));
            let counts = format_class_counts(omitted.map(|(_, group)| group));
            text += &format!(
                "  further groups: {counts}; `clvet triage DIR` lists all those of --output DIR\n"
            );
        }
    }
    text.extend(
        groups.first().map(|group| format!("\n{}", format_commands(&run.header, group, ""))),
    );
    escape_unprintable(&text).into_owned()
}

fn format_all_groups(run: &Run, groups: &[Group]) -> String {
    let counts = if groups.is_empty() {
        "no failures".into()
    } else {
        format!("groups: {}", format_class_counts(groups.iter()))
    };
    let mut text = format!("\n{}\n{counts}\n", run.header.device);
    if !run.is_finished() {
        text +=
            &format!("only {} of {} cases have a result\n", run.count_cases(), run.header.planned);
    }
    for group in groups {
        text += &format!("\n{}", format_group(group, 1));
        if let Some(finding) = group.get_simplest().get_finding() {
            text += &format!("    rule:    {}: {}\n", finding.rule, finding.text);
            text.extend(
                (!finding.url.is_empty()).then(|| format!("    spec:    {}\n", finding.url)),
            );
        }
        text += &format_commands(&run.header, group, "    ");
    }
    escape_unprintable(&text).into_owned()
}

fn to_json(header: &Header, group: &Group) -> serde_json::Value {
    let simplest = group.get_simplest();
    let mut object = json!({
        "device": header.device.to_string(),
        "class": group.class,
        "summary": group.summary,
        "subcases": Vec::from_iter(group.failures.iter().map(|failure| failure.format_name())),
        "new": group.count_new(),
        "finding": simplest.get_finding(),
        "comment": group.find_comment(),
    });
    for (name, command) in header.list_debug_commands(simplest) {
        object[name] = command.into();
    }
    object
}

/// Prints every group of the stored results in `paths`, known failures included.
pub fn triage_runs(paths: &[PathBuf], format: OutputFormat) -> Result<Exit> {
    let runs = super::report::load_runs(paths)?;
    let grouped = runs.iter().map(|run| (run, triage::group_failures(run, |_| true)));
    terminal::print(&match format {
        OutputFormat::Text => {
            grouped.map(|(run, groups)| format_all_groups(run, &groups)).collect()
        }
        OutputFormat::Json => {
            let objects = grouped
                .flat_map(|(run, groups)| groups.into_iter().map(|it| to_json(&run.header, &it)));
            format!("{:#}\n", objects.collect::<serde_json::Value>())
        }
    });
    Ok(Exit::Clean)
}
