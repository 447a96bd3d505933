//! Splits a line into words and parenthesised groups.

use super::Result;

#[derive(Clone, Debug, PartialEq)]
pub enum Token<'a> {
    Word(&'a str),
    Group(Vec<Token<'a>>),
}

impl<'a> Token<'a> {
    pub fn as_word(&self) -> Result<&'a str> {
        match self {
            Self::Word(word) => Ok(word),
            Self::Group(_) => Err("expected a word, found a nested instruction".into()),
        }
    }
}

/// A `;` starts a comment. Between quotes, no character is special.
pub fn tokenize(line: &str) -> Result<Vec<Token<'_>>> {
    let (mut outer, mut tokens, mut rest) = (Vec::new(), Vec::new(), line.trim_start());
    while let Some(first) = rest.chars().next().filter(|&first| first != ';') {
        let mut len = 1;
        match first {
            '(' => outer.push(std::mem::take(&mut tokens)),
            ')' => {
                let enclosing = outer.pop().ok_or("unmatched `)`")?;
                let group = std::mem::replace(&mut tokens, enclosing);
                tokens.push(Token::Group(group));
            }
            _ => {
                let mut is_quoted = false;
                let is_delimiter = |character: char| {
                    is_quoted ^= character == '"';
                    !is_quoted && (character.is_whitespace() || "();".contains(character))
                };
                len = rest.find(is_delimiter).unwrap_or(rest.len());
                tokens.push(Token::Word(&rest[..len]));
            }
        }
        rest = rest[len..].trim_start();
    }
    if outer.is_empty() { Ok(tokens) } else { Err("unmatched `(`".into()) }
}

/// A decimal or hexadecimal integer, modulo 2^64.
pub fn parse_integer(text: &str) -> Option<u64> {
    match (text.strip_prefix('-'), text.strip_prefix("0x")) {
        (Some(magnitude), _) => parse_integer(magnitude).map(u64::wrapping_neg),
        (_, Some(digits)) => u64::from_str_radix(digits, 16).ok(),
        _ => text.parse().ok(),
    }
}
