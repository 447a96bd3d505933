//! Splits the lines of a baseline into cells and comments, as typed or as a spreadsheet saves them.

use crate::files::enumerate_lines;

const DELIMITERS: [char; 3] = [',', '\t', ';'];

pub struct Row {
    pub line_number: usize,
    /// Trimmed. Empty on a line that has only empty cells or a comment.
    pub cells: Vec<String>,
    /// From the `#` on.
    pub comment: Option<String>,
}

/// The line up to a `#` that no quote precedes, and the rest. Such a comment is not CSV.
fn split_plain_comment(line: &str) -> (&str, &str) {
    match line.find(['#', '"']) {
        Some(index) if line[index..].starts_with('#') => line.split_at(index),
        _ => (line, ""),
    }
}

/// The delimiter of the first line with cells. No name contains one.
fn find_delimiter(text: &str) -> char {
    let lines = enumerate_lines(text).map(|(_, line)| line);
    let mut rows = lines.filter(|line| !line.trim_start_matches('"').starts_with('#'));
    let delimiter = rows.find_map(|line| {
        let after_name = &line[line.find(DELIMITERS)?..];
        // A tab may only pad another delimiter.
        let unpadded = after_name.trim_start().chars().next().filter(|c| DELIMITERS.contains(c));
        unpadded.or(after_name.chars().next())
    });
    delimiter.unwrap_or(',')
}

/// One row for each line. An error has the number of the line and a message.
pub fn read_rows(text: &str) -> impl Iterator<Item = Result<Row, (usize, String)>> {
    let delimiter = find_delimiter(text);
    // The extra cell keeps the reader from skipping an empty line.
    let table: String = enumerate_lines(text)
        .flat_map(|(_, line)| split_plain_comment(line).0.chars().chain([delimiter, '\n']))
        .collect();
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter as u8).has_headers(false).flexible(true);
    let records = builder.from_reader(std::io::Cursor::new(table)).into_records();
    enumerate_lines(text).zip(records).map(move |((line_number, line), record)| {
        let record = record.map_err(|error| (line_number, error.to_string()))?;
        if record.as_slice().contains('\n') {
            return Err((line_number, "a quoted cell does not end on its line".into()));
        }
        let joined = record.iter().collect::<Vec<_>>().join("\n");
        let (cells, quoted_comment) = joined.split_at(joined.find('#').unwrap_or(joined.len()));
        // A comment that is not in cells stays as it was typed.
        let comment = quoted_comment.trim_end().replace('\n', ",") + split_plain_comment(line).1;
        // A quote after padding is not CSV's, but people type it.
        let cells = cells.trim_end().split_terminator('\n');
        Ok(Row {
            line_number,
            cells: cells.map(|cell| cell.trim().trim_matches('"').trim().to_owned()).collect(),
            comment: (!comment.is_empty()).then_some(comment),
        })
    })
}
