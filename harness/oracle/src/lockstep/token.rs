//! Splits source into tokens and expands its macros.

use std::collections::HashMap;

const OPERATORS: [&str; 19] = [
    "<<=", ">>=", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "++", "--", "+=", "-=", "*=",
    "/=", "&=", "|=", "^=",
];

pub fn tokenize(source: &str) -> Vec<&str> {
    let (mut macros, mut tokens) = (HashMap::<&str, Vec<&str>>::new(), Vec::new());
    let mut current_macro = None;
    for line in source.lines() {
        let mut line_tokens = split_line(line.split("//").next().unwrap_or(line));
        if let ["#", "define", name, ..] = line_tokens[..] {
            current_macro = Some(name);
            line_tokens.drain(..3);
        }
        let continues = line_tokens.pop_if(|last| *last == "\\").is_some();
        let expand = |token| macros.get(token).cloned().unwrap_or(vec![token]);
        let line_tokens: Vec<_> = line_tokens.into_iter().flat_map(expand).collect();
        match current_macro {
            Some(name) => macros.entry(name).or_default().extend(line_tokens),
            None => tokens.extend(line_tokens),
        }
        current_macro = current_macro.filter(|_| continues);
    }
    tokens
}

fn split_line(line: &str) -> Vec<&str> {
    let (mut remaining, mut line_tokens) = (line.trim(), Vec::new());
    while let Some(first) = remaining.chars().next() {
        let len = match remaining.find(|c: char| !c.is_ascii_alphanumeric() && c != '_') {
            Some(0) => {
                let operator = OPERATORS.iter().find(|&operator| remaining.starts_with(operator));
                operator.map_or(first.len_utf8(), |operator| operator.len())
            }
            end => end.unwrap_or(remaining.len()),
        };
        line_tokens.push(&remaining[..len]);
        remaining = remaining[len..].trim_start();
    }
    line_tokens
}
