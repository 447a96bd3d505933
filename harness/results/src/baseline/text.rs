//! A baseline as text: `name,Status,,signature`, with a further cell for each further signature.
//!
//! deqp-runner reads the first two cells, and keeps a duration in the third.

use super::rows::{self, Row};
use super::{Baseline, Entry};
use crate::files::format_excerpt;
use crate::{Gate, Signature};
use clvet_core::signature::SignatureFormat;
use std::fmt;

const FORMAT: u32 = 3;
const FORMAT_KEY: &str = "clvet-baseline:";
/// Follows the format number in a file that has signatures but does not record requirements.
const SIGNATURES_ONLY: &str = "signatures-only";
const UNMET_KEY: &str = "unmet:";
const REVISION_KEY: &str = "suite-revision:";
const MET_KEY: &str = "met:";
/// The titles of the columns in a header row.
const NAME_TITLES: [&str; 5] = ["name", "test", "case", "subcase", "id"];
const STATUS_TITLES: [&str; 5] = ["status", "result", "expected", "expectation", "outcome"];

fn strip_key<'a>(comment: &'a str, key: &str) -> Option<&'a str> {
    let (start, value) =
        comment.trim_start_matches('#').trim_start().split_at_checked(key.len())?;
    start.eq_ignore_ascii_case(key).then(|| value.trim())
}

/// The indices of the columns of names and of statuses, if `cells` are a header row.
fn find_columns(cells: &[String]) -> Option<[usize; 2]> {
    let find_column = |titles: [&str; 5], excluded_index: Option<usize>| {
        let has_title = |cell: &str| cell.split([' ', '_', '-']).any(|word| titles.contains(&word));
        (0..cells.len())
            .find(|&index| Some(index) != excluded_index && has_title(&cells[index].to_lowercase()))
    };
    let is_entry = cells.iter().any(|cell| Gate::parse(cell).is_some());
    let status_index = find_column(STATUS_TITLES, None).filter(|_| !is_entry)?;
    Some([find_column(NAME_TITLES, Some(status_index))?, status_index])
}

fn parse_entry(row: Row, columns: [usize; 2], group: usize) -> Result<(String, Entry), String> {
    let Row { cells, comment, .. } = row;
    let [Some(name), Some(status)] = columns.map(|index| cells.get(index)) else {
        return Err(format!(
            "expected a name, a comma and a status, but found {}",
            format_excerpt(&cells[0])
        ));
    };
    if name.is_empty() || name.contains(|c: char| c.is_whitespace() || ",;\"".contains(c)) {
        return Err(format!("{} is not the name of a case", format_excerpt(name)));
    }
    let hint = "Fail, Crash and Timeout are the usual ones";
    let expected = Gate::parse(status)
        .ok_or_else(|| format!("{} is not a status; {hint}", format_excerpt(status)))?;
    let (mut signatures, mut user_cells) = (Vec::new(), Vec::new());
    let other_cells = cells.iter().enumerate().filter(|(index, _)| !columns.contains(index));
    for cell in other_cells.map(|(_, cell)| cell).filter(|cell| !cell.is_empty()) {
        if Signature::has_kind_prefix(cell) {
            signatures.push(cell.parse()?);
        } else if cell.replace(',', ".").parse::<f32>().is_err() {
            user_cells.push(cell.as_str());
        }
    }
    // A user's own column survives an update as a comment. A duration does not.
    let user_cells = (!user_cells.is_empty()).then(|| format!("# {}", user_cells.join(", ")));
    let trailing_comment = user_cells.into_iter().chain(comment).collect::<Vec<_>>().join(" ");
    Ok((name.clone(), Entry { expected, signatures, group, trailing_comment }))
}

impl Baseline {
    /// On failure, returns the number of the bad line and a message.
    pub(crate) fn parse(text: &str) -> Result<Self, (usize, String)> {
        let mut baseline = Self::default();
        let (mut in_group, mut has_entries, mut columns) = (false, false, [0, 1]);
        let mut formats = Vec::new();
        for row in rows::read_rows(text) {
            let row = row?;
            let (line_number, is_entry) = (row.line_number, !row.cells.is_empty());
            let locate = |message| (line_number, message);
            if baseline.entries.is_empty()
                && let Some(header_columns) = find_columns(&row.cells)
            {
                columns = header_columns;
                continue;
            }
            match &row.comment {
                // Excel names the delimiter in such a line.
                _ if line_number == 1 && row.cells == ["sep="] => continue,
                _ if is_entry => {}
                None => {
                    in_group = false;
                    continue;
                }
                Some(comment)
                    if baseline.read_directive(comment, &mut formats).map_err(locate)? =>
                {
                    continue;
                }
                Some(_) => {}
            }
            if !in_group || has_entries && !is_entry {
                baseline.groups.push(Vec::new());
                (in_group, has_entries) = (true, false);
            }
            let group = baseline.groups.len() - 1;
            if !is_entry {
                baseline.groups[group].extend(row.comment);
                continue;
            }
            has_entries = true;
            let (name, entry) = parse_entry(row, columns, group).map_err(locate)?;
            match baseline.entries.get_mut(&name) {
                None => drop(baseline.entries.insert(name, entry)),
                Some(earlier) if earlier.expected == entry.expected => {
                    crate::signature::add_uncovered(&mut earlier.signatures, &entry.signatures);
                }
                Some(Entry { expected, .. }) => {
                    return Err(locate(format!(
                        "{} is already listed as {expected}",
                        format_excerpt(&name)
                    )));
                }
            }
        }
        let format = formats.into_iter().min().map_or(SignatureFormat::unstated(), SignatureFormat);
        if format < SignatureFormat::CURRENT {
            // Equal results stay, since each may stand for another check.
            let signatures = baseline.entries.values_mut().flat_map(|entry| &mut entry.signatures);
            signatures.for_each(|signature| *signature = signature.to_partial());
        }
        Ok(baseline)
    }

    /// Returns whether `comment` is a directive. Adds a format number to `formats`.
    fn read_directive(&mut self, comment: &str, formats: &mut Vec<u32>) -> Result<bool, String> {
        // A spreadsheet splits a comment at its commas, and saves it with its own delimiter.
        let comment = comment.replace([';', '\t'], ",");
        let comment = comment.trim_end_matches(',');
        if let Some(value) = strip_key(comment, FORMAT_KEY) {
            let number = value.strip_suffix(SIGNATURES_ONLY).unwrap_or(value);
            let format = number.trim_end().parse().ok().filter(|it| (1..=FORMAT).contains(it));
            formats.push(format.ok_or_else(|| {
                format!(
                    "this clvet reads baseline formats 1 to {FORMAT}, not {}",
                    format_excerpt(value)
                )
            })?);
            if number == value {
                self.unmet.get_or_insert_default();
            }
        } else if let Some(requirement) = strip_key(comment, UNMET_KEY) {
            self.unmet.get_or_insert_default().insert(requirement.to_owned());
        } else if let Some(revision) = strip_key(comment, REVISION_KEY) {
            let format_error = |_| format!("{} is not a revision number", format_excerpt(revision));
            self.suite_revision = revision.parse().map_err(format_error)?;
        } else if let Some(requirement) = strip_key(comment, MET_KEY) {
            self.met.insert(requirement.to_owned());
        } else {
            return Ok(false);
        }
        Ok(true)
    }
}

/// Entries are sorted within their group, so that each stays under its comment. Those under no
/// comment form one group at the end.
impl fmt::Display for Baseline {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut paragraphs = self.groups.clone();
        paragraphs.push(Vec::new());
        let mut entries: Vec<_> = self.entries.iter().collect();
        entries.sort_unstable_by_key(|(name, _)| *name);
        for (name, Entry { expected, signatures, group, trailing_comment }) in entries {
            let group = if self.groups[*group].is_empty() { self.groups.len() } else { *group };
            let cells: String = signatures.iter().map(|it| format!(",{it}")).collect();
            // deqp-runner takes everything up to the next comma for the status.
            let separator = if cells.is_empty() && trailing_comment.is_empty() { "" } else { "," };
            let line = format!("{name},{expected}{separator}{cells} {trailing_comment}");
            paragraphs[group].push(line.trim_end().to_owned());
        }
        if let Some(unmet) = &self.unmet {
            paragraphs.insert(0, vec![format!("# {FORMAT_KEY} {FORMAT}")]);
            let revision = (self.suite_revision > 0)
                .then(|| format!("# {REVISION_KEY} {}", self.suite_revision));
            let requirements = unmet.iter().map(|it| format!("# {UNMET_KEY} {it}"));
            paragraphs.push(revision.into_iter().chain(requirements).collect());
        } else if self.entries.values().any(|entry| !entry.signatures.is_empty()) {
            paragraphs.insert(0, vec![format!("# {FORMAT_KEY} {FORMAT} {SIGNATURES_ONLY}")]);
        }
        paragraphs.push(self.met.iter().map(|it| format!("# {MET_KEY} {it}")).collect());
        let paragraphs = paragraphs.iter().filter(|lines| !lines.is_empty());
        paragraphs.enumerate().try_for_each(|(index, lines)| {
            writeln!(f, "{}{}", if index == 0 { "" } else { "\n" }, lines.join("\n"))
        })
    }
}
