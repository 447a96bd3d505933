//! A signature as text: `wrong-result: sin [12/4096 wrong] [error 4.5]`.
//!
//! The text holds no comma, semicolon, quote or `#`, so it is a plain cell of a baseline. The
//! description of a partial signature starts with `*`: `failed-call: * clFinish CL_INVALID_VALUE`.

use super::partial::{is_error_code, is_identifier};
use super::{FailureKind, MismatchCount, Signature};
use crate::files::format_excerpt;
use std::fmt;
use std::str::FromStr;

const KIND_NAMES: [(FailureKind, &str); 5] = [
    (FailureKind::WrongResult, "wrong-result"),
    (FailureKind::FailedCall, "failed-call"),
    (FailureKind::BuildFailure, "build-failure"),
    (FailureKind::Crash, "crash"),
    (FailureKind::Hang, "hang"),
];
/// After this many words, a description keeps only identifiers, and at most as many again.
const MAX_WORD_COUNT: usize = 40;
/// How the OpenCL layer prints a status code that has no name, up to its magnitude.
const UNNAMED_CODE: &str = "UNKNOWN_ERROR (-";

/// The words of the first line of `message`, with `N` for each number, and without anything in
/// brackets or quotes. Those hold addresses, sizes and undefined values.
pub(super) fn remove_values(message: &str) -> String {
    let line = message.lines().next().unwrap_or_default().replace(UNNAMED_CODE, "UNKNOWN_ERROR_");
    let (mut text, mut depth, mut is_quoted, mut is_escaped) = (String::new(), 0u32, false, false);
    for character in line.chars() {
        match character {
            '"' if !is_escaped => is_quoted = !is_quoted,
            _ if is_quoted => {}
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        is_escaped = is_quoted && !is_escaped && character == '\\';
        let is_in_word = character.is_ascii_alphanumeric() || "_-+.".contains(character);
        text.push(if depth == 0 && !is_quoted && is_in_word { character } else { ' ' });
    }
    let words = text.split_whitespace().map(|word| word.trim_end_matches('.'));
    let words = words.filter(|word| !word.is_empty());
    let mut words: Vec<_> = words.map(|word| if is_number(word) { "N" } else { word }).collect();
    words.dedup_by(|word, previous| *word == "N" && *previous == "N");
    let excess = words.split_off(words.len().min(MAX_WORD_COUNT));
    words.extend(excess.into_iter().filter(|word| is_identifier(word)).take(MAX_WORD_COUNT));
    words.join(" ")
}

/// A small negative integer does not count, since it is likely an error code.
fn is_number(word: &str) -> bool {
    if is_error_code(word) {
        return false;
    }
    let magnitude = word.trim_start_matches(['-', '+']);
    magnitude.starts_with(|first: char| first.is_ascii_digit())
        || ["nan", "inf"].iter().any(|name| magnitude.eq_ignore_ascii_case(name))
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:", KIND_NAMES[self.kind as usize].1)?;
        if self.is_partial {
            write!(f, " *")?;
        }
        if !self.description.is_empty() {
            write!(f, " {}", self.description)?;
        }
        if let Some(MismatchCount { wrong, total }) = self.mismatches {
            write!(f, " [{wrong}/{total} wrong]")?;
        }
        match self.max_error {
            Some(error) if error == 0.0 || (1e-3..1e6).contains(&error) => {
                write!(f, " [error {error}]")
            }
            Some(error) => write!(f, " [error {error:e}]"),
            None => Ok(()),
        }
    }
}

fn parse_kind(text: &str) -> Option<FailureKind> {
    KIND_NAMES.iter().find(|(_, name)| name.eq_ignore_ascii_case(text)).map(|(kind, _)| *kind)
}

fn parse_signature(text: &str) -> Option<Signature> {
    let (kind_name, rest) = text.split_once(':')?;
    let mut fields = rest.split('[');
    let description = fields.next()?.trim_start();
    let mut signature = Signature::new(parse_kind(kind_name)?, description);
    signature.is_partial = description.starts_with('*');
    if signature.is_partial && !signature.description.split_whitespace().all(is_identifier) {
        return None;
    }
    for field in fields {
        let field = field.trim().strip_suffix(']')?;
        if let Some(error) = field.strip_prefix("error ") {
            let error = error.parse().ok().filter(|error: &f32| error.is_finite())?;
            signature = signature.with_max_error(Some(error));
        } else {
            let (wrong, total) = field.strip_suffix(" wrong")?.split_once('/')?;
            let count = MismatchCount { wrong: wrong.parse().ok()?, total: total.parse().ok()? };
            signature.mismatches = Some(Some(count).filter(|count| count.total > 0)?);
        }
    }
    Some(signature)
}

impl Signature {
    /// Whether `text` starts with a kind and a colon, and so must parse as a signature.
    pub fn has_kind_prefix(text: &str) -> bool {
        text.split_once(':').is_some_and(|(name, _)| parse_kind(name).is_some())
    }
}

impl FromStr for Signature {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        parse_signature(text.trim()).ok_or_else(|| {
            format!(
                "{} is not a signature such as \"wrong-result: sin [12/4096 wrong] [error 4.5]\"",
                format_excerpt(text)
            )
        })
    }
}

impl TryFrom<String> for Signature {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Signature> for String {
    fn from(signature: Signature) -> Self {
        signature.to_string()
    }
}
