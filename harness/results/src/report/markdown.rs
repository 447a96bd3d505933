//! A summary that fits in a comment on a merge request.

use crate::report::escape_unprintable;
use crate::triage::{self, Failure, Group};
use crate::{Exit, Run};
use anyhow::Result;
use std::io::Write;

/// How many groups are explained, over all devices, and how many characters each may take.
const MAX_EXPLAINED_COUNT: usize = 20;
const MAX_EXPLANATION_LENGTH: usize = 1200;

/// Text as a code span, where no markup, link or mention takes effect, even in a table.
fn format_code_span(text: &str) -> String {
    format!("`{}`", escape_unprintable(text).replace(['`', '|', '\n', '\\'], " ").trim())
}

/// Text as a code block, inside a fence that is longer than any in it.
fn format_code_block(text: &str) -> String {
    let max_run_length = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(max_run_length.max(2) + 1);
    format!("{fence}text\n{}\n{fence}", escape_unprintable(text).trim_end())
}

pub fn write(runs: &[Run], out: &mut dyn Write) -> Result<()> {
    writeln!(
        out,
        "## clvet\n\n| Device | Verdict | Passed | Failed | Improved | Known failures | Warnings | Skipped |"
    )?;
    writeln!(out, "|---|---|--:|--:|--:|--:|--:|--:|")?;
    for run in runs {
        let (device, status_counts) =
            (format_code_span(&run.header.device.to_string()), run.count_statuses());
        let verdict = match status_counts.get_exit() {
            _ if !run.is_finished() => "**incomplete**",
            _ if status_counts.is_all_skipped() => "**nothing tested**",
            Exit::Clean => "ok",
            Exit::Improved => "**improved**",
            _ => "**failed**",
        };
        let counts = [
            status_counts.passed,
            status_counts.failed,
            status_counts.improved,
            status_counts.known,
            status_counts.warned,
            status_counts.skipped,
        ]
        .map(|n| n.to_string());
        writeln!(out, "| {device} | {verdict} | {} |", counts.join(" | "))?;
    }
    let max_count = MAX_EXPLAINED_COUNT.div_ceil(runs.len().max(1));
    runs.iter().try_for_each(|run| write_notable(run, max_count, out))?;
    runs.iter().try_for_each(|run| write_untested(run, out))
}

/// Up to `max_count` groups of failures, and as many other results that fail the gate.
fn write_notable(run: &Run, max_count: usize, out: &mut dyn Write) -> Result<()> {
    let groups = triage::group_failures(run, |failure| run.header.is_notable(failure.subcase));
    let others =
        run.subcases().filter(|(_, it)| it.gate.is_unexpected() && !it.outcome.status.is_failure());
    let others: Vec<_> = others.collect();
    if groups.is_empty() && others.is_empty() {
        return Ok(());
    }
    writeln!(out, "\n### {}", format_code_span(&run.header.device.to_string()))?;
    let indices = triage::select_for_display(&groups, max_count);
    if !groups.is_empty() {
        writeln!(out, "\n| Class | Subcases | Likely cause |\n|---|--:|---|")?;
    }
    for Group { class, summary, failures } in indices.iter().map(|&index| &groups[index]) {
        writeln!(out, "| {class} | {} | {} |", failures.len(), format_code_span(summary))?;
    }
    for &index in &indices {
        write_group(run, &groups[index], out)?;
    }
    for (record, subcase) in others.iter().take(max_count) {
        let name = format_code_span(&record.format_subcase_name(subcase));
        let reason = subcase
            .gate
            .is_regression()
            .then(|| format!(" {}", format_code_span(&subcase.format_explanation())));
        writeln!(out, "\n**{}** {name}{}", subcase.gate, reason.unwrap_or_default())?;
    }
    let omitted_count = groups.len() - indices.len() + others.len().saturating_sub(max_count);
    if omitted_count > 0 {
        writeln!(out, "\nreport.html has {omitted_count} more.")?;
    }
    Ok(())
}

/// The simplest failure of `group`.
fn write_group(run: &Run, group: &Group, out: &mut dyn Write) -> Result<()> {
    let failure @ Failure { record, subcase } = group.get_simplest();
    let detail = subcase.format_explanation().chars().take(MAX_EXPLANATION_LENGTH).collect();
    let mut lines = vec![detail, record.format_citation(subcase)];
    lines.extend(group.find_comment().map(|comment| format!("baseline: {comment}")));
    lines.push(format!("rerun: {}", run.header.format_rerun_command(record, subcase)));
    lines.extend(
        run.header
            .list_debug_commands(failure)
            .iter()
            .map(|(name, command)| format!("{name}: {command}")),
    );
    let name = format_code_span(&failure.format_name());
    Ok(writeln!(out, "\n**{}** {name}\n\n{}", subcase.gate, format_code_block(&lines.join("\n")))?)
}

fn write_untested(run: &Run, out: &mut dyn Write) -> Result<()> {
    let names: Vec<_> =
        run.header.untested_extensions.iter().map(|name| format_code_span(name)).collect();
    if !names.is_empty() {
        let (device, names) = (format_code_span(&run.header.device.to_string()), names.join(", "));
        writeln!(out, "\nExtensions of {device} that clvet does not test: {names}.")?;
    }
    Ok(())
}
