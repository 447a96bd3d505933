//! `clvet explain`: prints what a subcase checks, and what it did on a device.

use super::recording::{RecordingSession, SubcaseArgs, format_skip_reason};
use super::rules::format_rule;
use crate::{Suite, terminal};
use anyhow::Result;
use clvet_framework::Case;
use clvet_results::report::escape_unprintable;
use clvet_results::{Exit, Outcome, Status};

fn print_escaped(text: &str) {
    terminal::print(&escape_unprintable(text));
}

fn indent(text: &str) -> String {
    text.lines().map(|line| format!("    {line}\n")).collect()
}

/// The declared requirements of `subcase`. Those of the fused subcase are the ones that all others
/// have.
fn list_requirements(case: &Case, subcase: usize) -> Vec<&str> {
    let list_names = |index| Vec::from_iter(case.get_requirements(index).map(|it| it.name()));
    let is_fused = case.fused_index() == Some(subcase);
    let mut names = Vec::new();
    for name in list_names(if is_fused { 0 } else { subcase }) {
        let is_shared = || case.runnable_subcases().all(|index| list_names(index).contains(&name));
        if !names.contains(&name) && (!is_fused || is_shared()) {
            names.push(name);
        }
    }
    names
}

/// The sections that need no device.
fn format_declaration(case: &Case, subcase: usize) -> String {
    let requirements = list_requirements(case, subcase).join("\n");
    format!(
        "{}\n\nRule:\n{}\nRequirements:\n{}",
        case.format_subcase_name(subcase),
        indent(&format_rule(case.get_rule(subcase))),
        indent(if requirements.is_empty() { "none" } else { &requirements })
    )
}

fn format_outcome(outcome: &Outcome) -> String {
    let status = match outcome.status {
        Status::Pass => return "passed".into(),
        Status::Skip => return format!("skipped: {}", format_skip_reason(outcome)),
        Status::Fail => "failed",
        Status::Crash => "crashed",
        Status::Timeout => "timed out",
    };
    // The source of a failed build has a section of its own.
    let detail = outcome.detail.split("\nsource:\n").next().unwrap_or_default().trim_end();
    let frames = outcome.backtrace.iter().map(|frame| format!("\n  at {frame}"));
    let finding = outcome.finding.iter().map(|finding| format!("\n{finding}"));
    format!("{status}: {detail}") + &String::from_iter(frames.chain(finding))
}

pub fn explain_subcase(suite: &Suite, args: &SubcaseArgs) -> Result<Exit> {
    let selected = args.select_case()?;
    let (case, session) = (selected.case, RecordingSession::open(suite, args));
    let mut subcase = selected.subcases[0];
    if let (Ok(session), subcase_count @ 2..) = (&session, selected.subcases.len()) {
        let failing = session.find_failing_subcase(&selected)?;
        subcase = failing.unwrap_or(subcase);
        let choice = if failing.is_some() { "the first that fails" } else { "the first" };
        terminal::print_notice(&format!(
            "{} has {subcase_count} subcases: this is {choice}",
            case.name
        ));
    }
    print_escaped(&format_declaration(case, subcase));
    let session = session?;
    let result = match session.find_hazard(case, subcase) {
        Some(reason) => format!("not run: it is {reason}"),
        None => {
            let recording = session.record_subcase(case, subcase)?;
            let unmet = recording.outcome.unmet.as_deref();
            if unmet.is_none_or(|unmet| !list_requirements(case, subcase).contains(&unmet)) {
                print_escaped(&clvet_repro::format_trace(&recording.trace));
            }
            format_outcome(&recording.outcome)
        }
    };
    print_escaped(&format!("\nResult on {}:\n{}", session.device, indent(&result)));
    Ok(Exit::Clean)
}
