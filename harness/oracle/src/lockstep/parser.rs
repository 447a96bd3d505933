//! The state of the single-pass compiler: the token cursor, the scopes and the emitted code.

use super::bytecode::{Module, Op, Result, Type};
use std::collections::HashMap;

/// The variable that an identifier refers to.
#[derive(Clone, Copy)]
pub struct Binding {
    pub variable: usize,
    pub ty: Type,
    pub is_array: bool,
}

#[derive(Default)]
pub struct Parser<'a> {
    pub tokens: Vec<&'a str>,
    pub token_index: usize,
    pub module: Module,
    pub bindings: Vec<(&'a str, Binding)>,
    pub goto_labels: HashMap<&'a str, usize>,
    pub break_labels: Vec<usize>,
    pub continue_labels: Vec<usize>,
    /// The labels of the innermost `switch`, each with its value, or none for `default`.
    pub cases: Vec<(Option<i64>, usize)>,
}

impl<'a> Parser<'a> {
    pub fn new(tokens: Vec<&'a str>) -> Self {
        Self { tokens, ..Self::default() }
    }

    pub fn peek(&self) -> &'a str {
        self.tokens.get(self.token_index).copied().unwrap_or_default()
    }

    pub fn next(&mut self) -> &'a str {
        let token = self.peek();
        self.token_index += 1;
        token
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let is_next = self.peek() == token;
        self.token_index += usize::from(is_next);
        is_next
    }

    pub fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.format_error(&format!("expected {token}"))) }
    }

    pub fn format_error(&self, message: &str) -> String {
        let end = self.tokens.len().min(self.token_index + 1);
        format!("{message} at the end of `{}`", self.tokens[end.saturating_sub(12)..end].join(" "))
    }

    pub fn emit(&mut self, ops: &[Op]) {
        self.module.code.extend(ops);
    }

    pub fn create_label(&mut self) -> usize {
        self.module.labels.push(usize::MAX);
        self.module.labels.len() - 1
    }

    pub fn bind_label(&mut self, label: usize) {
        self.module.labels[label] = self.module.code.len();
    }

    pub fn parse_number(&self, token: &str) -> Result<i64> {
        token.trim_end_matches('u').parse().map_err(|_| self.format_error("expected a number"))
    }
}
