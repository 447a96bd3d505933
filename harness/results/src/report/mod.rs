//! Reports, all made from results alone. Text from drivers stays text in each format.

mod cts;
mod diff;
mod html;
mod junit;
mod markdown;
mod tables;
#[cfg(test)]
mod tests;

use crate::{Run, files};
use anyhow::Result;
use std::borrow::Cow;
use std::io::Write;
use std::path::Path;

pub use diff::Difference;

type WriteFn<T> = fn(&T, &mut dyn Write) -> Result<()>;

/// A file's name and contents.
pub type NamedFile = (&'static str, Vec<u8>);

const TABLES: [(&str, WriteFn<Run>); 2] =
    [("results.csv", tables::write_results), ("failures.csv", tables::write_failures)];
const REPORTS: [(&str, WriteFn<[Run]>); 3] =
    [("junit.xml", junit::write), ("summary.md", markdown::write), ("report.html", html::write)];

pub fn list_table_names() -> impl Iterator<Item = &'static str> {
    TABLES.iter().map(|(name, _)| *name)
}

pub fn list_report_names() -> impl Iterator<Item = &'static str> {
    REPORTS.iter().map(|(name, _)| *name)
}

pub fn list_file_names() -> impl Iterator<Item = &'static str> {
    list_table_names().chain(list_report_names())
}

fn render<T: ?Sized>(formats: &[(&'static str, WriteFn<T>)], input: &T) -> Result<Vec<NamedFile>> {
    let render_one = |(name, write): &(_, WriteFn<T>)| {
        let mut contents = Vec::new();
        write(input, &mut contents).map(|()| (*name, contents))
    };
    formats.iter().map(render_one).collect()
}

/// The CSV files of one device.
pub fn render_tables(run: &Run) -> Result<Vec<NamedFile>> {
    render(&TABLES, run)
}

/// The reports that cover all devices.
pub fn render_reports(runs: &[Run]) -> Result<Vec<NamedFile>> {
    render(&REPORTS, runs)
}

pub fn write_cts_json(path: &Path, runs: &[Run]) -> Result<()> {
    files::replace_file(path, |out| cts::write(runs, out))
}

/// Whether `text` has the form of the table or report called `name`.
pub fn is_generated(name: &str, text: &str) -> bool {
    match name {
        "junit.xml" => text.contains("<testsuites name=\"clvet\""),
        "summary.md" => text.starts_with("## clvet\n\n| Device | Verdict |"),
        "report.html" => {
            text.contains("<script id=\"data\" type=\"application/json\">{\"statuses\":")
        }
        _ => text.lines().all(tables::is_row),
    }
}

/// `text` with an escape for each character that a terminal would interpret, that XML forbids, or
/// that reorders the displayed text. Newlines and tabs stay.
pub fn escape_unprintable(text: &str) -> Cow<'_, str> {
    let is_unprintable = |c: char| {
        c.is_control() && c != '\n' && c != '\t'
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    if !text.contains(is_unprintable) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len());
    for c in text.replace("\r\n", "\n").chars() {
        if is_unprintable(c) { escaped.extend(c.escape_default()) } else { escaped.push(c) }
    }
    escaped.into()
}

/// Names the run at `index` of `runs`, for a column or a heading.
fn format_short_name(runs: &[Run], index: usize) -> String {
    let format_slug = |Run { header, .. }: &Run| match header.via {
        crate::ProgramFormat::Source => header.device.format_own_driver_slug(),
        via => format!("{} via {}", header.device.format_own_driver_slug(), via.name()),
    };
    let slug = format_slug(&runs[index]);
    let is_shared = runs.iter().filter(|run| format_slug(run) == slug).count() > 1;
    if is_shared { format!("{slug} ({})", index + 1) } else { slug }
}
