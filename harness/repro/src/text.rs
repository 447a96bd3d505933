//! Text and data as C source. Whatever a driver or a user wrote stays a string or a comment.

use crate::trace::decode_words;
use std::fmt::Write;
use std::ops::Range;

const MAX_LINE_WIDTH: usize = 100;
/// Fewer equal bytes than this are not worth a `memset`.
const MIN_MEMSET_LENGTH: usize = 64;

/// A string literal on one line.
pub fn format_string(bytes: impl AsRef<[u8]>) -> String {
    let mut text = String::from('"');
    for &byte in bytes.as_ref() {
        match byte {
            b'"' | b'\\' => write!(text, "\\{}", byte as char).unwrap(),
            // Two of these would start a trigraph.
            b'?' if text.ends_with('?') => text += "\\?",
            b'\n' => text += "\\n",
            b' '..=b'~' => text.push(byte as char),
            _ => write!(text, "\\{byte:03o}").unwrap(),
        }
    }
    text + "\""
}

/// A string literal with each line on a new one.
pub fn format_multiline_string(bytes: &[u8]) -> String {
    let lines = bytes.split_inclusive(|&byte| byte == b'\n');
    let text: String = lines.map(|line| format!("\n    {}", format_string(line))).collect();
    if text.is_empty() { " \"\"".into() } else { text }
}

/// A string literal that continues on a new line after a line break, where it would be too wide.
pub fn format_wrapped_string(bytes: impl AsRef<[u8]>) -> String {
    let mut lines = vec![Vec::new()];
    for line in bytes.as_ref().split_inclusive(|&byte| byte == b'\n') {
        let last = lines.last_mut().expect("lines is not empty");
        match !last.is_empty() && last.len() + line.len() > MAX_LINE_WIDTH - 24 {
            true => lines.push(line.into()),
            false => last.extend(line),
        }
    }
    Vec::from_iter(lines.iter().map(format_string)).join("\n    ")
}

/// Declares `name` with the type `ty`.
pub fn format_declaration(ty: &str, name: &str) -> String {
    format!("{ty}{}{name}", if ty.ends_with('*') { "" } else { " " })
}

/// The lines of a block comment, without its ends.
pub fn format_comment(text: &str) -> String {
    let mut safe = String::new();
    for line in text.split('\n') {
        safe += if line.is_empty() { " *" } else { " * " };
        for c in line.chars() {
            if matches!(
                (safe.chars().next_back(), c),
                (Some('*'), '/') | (Some('/'), '*') | (Some('?'), '?')
            ) {
                safe.push(' ');
            }
            if (' '..='~').contains(&c) { safe.push(c) } else { safe.extend(c.escape_default()) }
        }
        safe.push('\n');
    }
    safe
}

/// `head`, the items with commas between them, and `tail`, in lines of limited width.
pub fn wrap_list(head: &str, items: &[String], tail: &str) -> String {
    let (mut text, mut column) = (head.to_owned(), head.len());
    for (index, item) in items.iter().enumerate() {
        if index > 0 {
            let is_full = column + item.len() + 4 > MAX_LINE_WIDTH;
            text += if is_full { ",\n    " } else { ", " };
            column = if is_full { 4 } else { column + 2 };
        }
        text += item;
        column = item.rsplit_once('\n').map_or(column + item.len(), |(_, last)| last.len());
    }
    text + tail
}

/// The type and the elements of an array with these bytes.
pub fn format_array(bytes: &[u8]) -> (&'static str, Vec<String>) {
    let (ty, size) = if bytes.len().is_multiple_of(4) { ("cl_uint", 4) } else { ("cl_uchar", 1) };
    let format_word = |word: u64| if word < 10 { word.to_string() } else { format!("{word:#x}") };
    let elements = decode_words(bytes, size).into_iter().map(format_word);
    (ty, if bytes.is_empty() { vec!["0".into()] } else { elements.collect() })
}

/// Splits `bytes` into ranges, each with its byte value if that is constant.
pub fn split_runs(bytes: &[u8]) -> Vec<(Range<usize>, Option<u8>)> {
    let (mut chunks, mut done, mut index) = (Vec::new(), 0, 0);
    for run in bytes.chunk_by(|a, b| a == b) {
        let end = index + run.len();
        if run.len() >= MIN_MEMSET_LENGTH || run.len() == bytes.len() {
            // The data around it keeps whole words.
            let (start, end) =
                (index.next_multiple_of(4), if end == bytes.len() { end } else { end / 4 * 4 });
            chunks.extend((done < start).then_some((done..start, None)));
            chunks.push((start..end, Some(run[0])));
            done = end;
        }
        index = end;
    }
    chunks.extend((done < bytes.len()).then_some((done..bytes.len(), None)));
    chunks
}

/// `source` without its strings and comments.
pub fn strip_strings_and_comments(mut source: &str) -> String {
    let mut code = String::new();
    while let Some(index) = source.find(['"', '/']) {
        code += &source[..index];
        let rest = &source[index + 1..];
        let mut is_escaped = false;
        let ends_string = |c| {
            let was_escaped = std::mem::replace(&mut is_escaped, false);
            is_escaped = c == '\\' && !was_escaped;
            c == '"' && !was_escaped
        };
        source = match &source[index..=index] {
            "/" if rest.starts_with('*') => rest.split_once("*/").map_or("", |(_, after)| after),
            "/" => rest,
            _ => rest.split_once(ends_string).map_or("", |(_, after)| after),
        };
        code.push(' ');
    }
    code + source
}

pub fn is_identifier(code: &str) -> bool {
    !code.is_empty() && code.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// Whether `code` has the identifier `name`.
pub fn contains_identifier(code: &str, name: &str) -> bool {
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let is_whole_word = |index: usize| {
        !code[..index].ends_with(is_word) && !code[index + name.len()..].starts_with(is_word)
    };
    code.match_indices(name).any(|(index, _)| is_whole_word(index))
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;
    use proptest::prelude::*;

    pub fn seeded() -> ProptestConfig {
        ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        }
    }

    /// What a C compiler reads in a string literal.
    fn parse_literal(literal: &str) -> Vec<u8> {
        let (mut rest, mut bytes) = (&literal.as_bytes()[1..literal.len() - 1], Vec::new());
        while !rest.is_empty() {
            let (byte, len) = match *rest {
                [b'\\', b'n', ..] => (b'\n', 2),
                [b'\\', a @ b'0'..=b'3', b, c, ..] => ((a & 7) << 6 | (b & 7) << 3 | c & 7, 4),
                [b'\\', byte @ (b'"' | b'\\' | b'?'), ..] => (byte, 2),
                [byte, ..] if !b"\"\\\n".contains(&byte) => (byte, 1),
                _ => panic!("{literal} is not one literal"),
            };
            bytes.push(byte);
            rest = &rest[len..];
        }
        bytes
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_string_literal_round_trips(text in r#"[?/"\\\n\r\x00-\x09 %0-9né]*"#) {
            prop_assert!(!format_string(&text).contains("??"));
            prop_assert_eq!(strip_strings_and_comments(&format!("f({}, /* \" */x)", format_string(&text))), "f( ,  x)");
            prop_assert_eq!(parse_literal(&format_string(&text)), text.as_bytes());
        }

        #[test]
        fn no_text_ends_a_comment(text in r"[?/*\\\n\r\u{202e} a]*") {
            let safe = format_comment(&text);
            let joined = safe.replace("\\\n", "");
            prop_assert!(safe.is_ascii() && !["*/", "/*", "??", "\r"].iter().any(|bad| joined.contains(bad)));
        }

        #[test]
        fn runs_cover_every_byte(runs: Vec<(u8, u8)>) {
            let bytes: Vec<_> = runs.iter().flat_map(|&(byte, len)| vec![byte % 3; len.into()]).collect();
            let mut joined = Vec::new();
            for (range, value) in split_runs(&bytes) {
                prop_assert_eq!(range.start, joined.len());
                joined.extend(range.map(|index| value.unwrap_or(bytes[index])));
            }
            prop_assert_eq!(joined, bytes);
        }
    }
}
