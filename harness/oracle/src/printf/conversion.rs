//! One conversion specification: its syntax, and the effect of its flags on a number.

use super::pattern::Pattern;

pub struct Conversion<'a> {
    pub flags: &'a str,
    pub width: usize,
    pub precision: Option<usize>,
    pub vector_size: Option<usize>,
    pub length_modifier: &'a str,
    pub specifier: char,
}

/// Removes and returns the longest prefix of `text` whose characters are in `set`.
fn take_prefix<'a>(text: &mut &'a str, set: &str) -> &'a str {
    let prefix;
    (prefix, *text) = text.split_at(text.find(|c| !set.contains(c)).unwrap_or(text.len()));
    prefix
}

fn take_number(text: &mut &str) -> usize {
    take_prefix(text, "0123456789").parse().unwrap_or(0)
}

impl<'a> Conversion<'a> {
    /// Parses the `text` after a `%`, and also returns the remainder of the format.
    pub fn parse(mut text: &'a str) -> (Self, &'a str) {
        let cursor = &mut text;
        let (flags, width) = (take_prefix(cursor, "-+ #0"), take_number(cursor));
        let precision = (take_prefix(cursor, ".") == ".").then(|| take_number(cursor));
        let vector_size = (take_prefix(cursor, "v") == "v").then(|| take_number(cursor));
        let length_modifier = take_prefix(cursor, "hlzt");
        let specifier = text.chars().next().expect("a conversion specifier");
        (Self { flags, width, precision, vector_size, length_modifier, specifier }, &text[1..])
    }

    pub fn has_flag(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }

    pub fn get_sign(&self, is_negative: bool) -> &'static str {
        match (is_negative, self.has_flag('+'), self.has_flag(' ')) {
            (true, ..) => "-",
            (_, true, _) => "+",
            (_, _, true) => " ",
            _ => "",
        }
    }

    /// Formats a number in the specifier's letter case. The `0` flag applies if
    /// `allows_zero_padding`.
    pub fn format_number(&self, prefix: &str, digits: &str, allows_zero_padding: bool) -> Pattern {
        let is_zero_padded = allows_zero_padding && self.has_flag('0') && !self.has_flag('-');
        let width = if is_zero_padded { self.width.saturating_sub(prefix.len()) } else { 0 };
        let mut text = format!("{prefix}{digits:0>width$}");
        if self.specifier.is_ascii_uppercase() {
            text.make_ascii_uppercase();
        }
        Pattern::Number(text.into())
    }
}
