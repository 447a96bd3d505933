//! `clvet rules`: lists the rules that the cases check. It needs no driver.

use crate::cli::OutputFormat;
use crate::terminal;
use anyhow::{Result, ensure};
use clvet_core::{Rule, Subject};
use clvet_results::Exit;
use serde_json::json;

/// Prints the rules whose identifier or text contains `filter`.
pub fn list_rules(filter: &str, format: OutputFormat) -> Result<Exit> {
    let mut rules = crate::load_registry(&[])?.list_rules();
    rules.retain(|rule| rule.id.contains(filter) || rule.text().contains(filter));
    ensure!(!rules.is_empty(), "no rule matches {}", clvet_core::files::format_excerpt(filter));
    terminal::print(&match format {
        OutputFormat::Text => rules.iter().map(format_rule).collect::<Vec<_>>().join("\n"),
        OutputFormat::Json => {
            format!("{:#}\n", rules.iter().map(to_json).collect::<serde_json::Value>())
        }
    });
    Ok(Exit::Clean)
}

pub fn format_rule(rule: &Rule) -> String {
    let clause = &rule.clause;
    let subject = match clause.subject {
        Subject::ValidProgram => "valid programs",
        Subject::Query => "query",
        Subject::Validation => "validation",
    };
    let advisory = clause.open_reason.as_ref().map(|reason| format!("Advisory: {reason}"));
    let lines = [rule.text().into(), advisory.unwrap_or_default(), clause.format_url()];
    let lines = lines.iter().filter(|line| !line.is_empty()).map(|line| format!("    {line}\n"));
    format!("{} ({subject}, from OpenCL {})\n{}", rule.id, clause.since, String::from_iter(lines))
}

fn to_json(rule: &Rule) -> serde_json::Value {
    json!({
        "rule": rule.id,
        "text": rule.text(),
        "url": rule.clause.format_url(),
        "since": rule.clause.since,
        "subject": rule.clause.subject,
        "open_reason": rule.clause.open_reason,
    })
}
