//! The names of cases and subcases.

/// The area of the cases that come from users' files, and that only some runs have.
pub const USER_AREA: &str = "user";

/// The name of a subcase in filters, baselines and reports: `case`, then `@` and `label`.
pub fn format_full_name(case: &str, label: &str) -> String {
    if label.is_empty() { case.to_owned() } else { [case, "@", label].concat() }
}

/// Whether `word` may be a label, or a segment of a case's name. Such names need no quoting
/// anywhere.
pub fn is_name_segment(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'))
}
