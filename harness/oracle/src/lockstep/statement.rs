//! Compiles functions, declarations and statements.

use super::bytecode::{Function, INT, Module, Op, Result, Type, UINT, Variable};
use super::parser::{Binding, Parser};

const QUALIFIERS: [&str; 8] =
    ["kernel", "static", "global", "local", "private", "const", "volatile", "restrict"];

impl<'a> Parser<'a> {
    pub fn parse_module(mut self) -> Result<Module> {
        while !self.peek().is_empty() {
            self.parse_function()?;
        }
        if self.module.labels.contains(&usize::MAX) {
            return Err("a goto names an undefined label".into());
        }
        Ok(self.module)
    }

    /// Skips qualifiers and attributes, and returns whether they include `local`.
    fn parse_qualifiers(&mut self) -> bool {
        let start = self.token_index;
        loop {
            if self.eat("__attribute__") {
                while !matches!(self.next(), ")" | "") {}
                while self.eat(")") {}
            } else if !QUALIFIERS.iter().any(|qualifier| self.eat(qualifier)) {
                return self
                    .tokens
                    .get(start..self.token_index)
                    .is_some_and(|tokens| tokens.contains(&"local"));
            }
        }
    }

    pub fn parse_base_type(&mut self) -> Option<Type> {
        let types = [("int", INT), ("uint", UINT), ("void", UINT)];
        types.into_iter().find(|(name, _)| self.eat(name)).map(|(_, ty)| ty)
    }

    fn add_variable(&mut self, name: &str, len: usize, is_local: bool) -> usize {
        self.module.variables.push(Variable { name: name.into(), len, is_local });
        self.module.variables.len() - 1
    }

    fn parse_declarator(&mut self, base: Type, is_local: bool) -> Result<Binding> {
        let ty = Type { is_pointer: self.eat("*"), ..base };
        self.parse_qualifiers();
        let (name, is_array, mut len) = (self.next(), self.eat("["), 1);
        if is_array {
            let token = self.next();
            len = self.parse_number(token)? as usize;
            self.expect("]")?;
        }
        let variable = self.add_variable(name, len, is_local && !ty.is_pointer);
        let binding = Binding { variable, ty, is_array };
        self.bindings.push((name, binding));
        Ok(binding)
    }

    fn parse_function(&mut self) -> Result<()> {
        self.parse_qualifiers();
        let return_type =
            self.parse_base_type().ok_or_else(|| self.format_error("expected a function"))?;
        let (name, label, mut parameters) = (self.next(), self.create_label(), Vec::new());
        self.expect("(")?;
        self.eat("void");
        while !self.eat(")") {
            self.parse_qualifiers();
            let base =
                self.parse_base_type().ok_or_else(|| self.format_error("expected a parameter"))?;
            let Binding { variable, ty, .. } = self.parse_declarator(base, false)?;
            parameters.push((variable, ty));
            self.eat(",");
        }
        self.bind_label(label);
        for &(variable, ty) in parameters.iter().rev() {
            self.emit(&[Op::Convert(ty), Op::Set(variable)]);
        }
        self.parse_statement()?;
        self.emit(&[Op::Push(0), Op::Return]);
        self.module.functions.insert(name.into(), Function { label, parameters, return_type });
        self.bindings.clear();
        self.goto_labels.clear();
        Ok(())
    }

    /// Parses a declaration, an expression or nothing, and then the token `end`.
    fn parse_simple_statement(&mut self, end: &str) -> Result<()> {
        let is_local = self.parse_qualifiers();
        let base = self.parse_base_type();
        while !self.eat(end) {
            if let Some(base) = base {
                let Binding { variable, ty, .. } = self.parse_declarator(base, is_local)?;
                if self.eat("=") {
                    self.parse_expression()?;
                    self.emit(&[Op::Convert(ty), Op::Set(variable)]);
                }
            } else {
                self.parse_expression()?;
                self.emit(&[Op::Pop]);
            }
            self.eat(",");
        }
        Ok(())
    }

    fn parse_condition(&mut self, false_label: usize) -> Result<()> {
        self.expect("(")?;
        self.parse_expression()?;
        self.emit(&[Op::JumpIfZero(false_label)]);
        self.expect(")")
    }

    fn get_goto_label(&mut self, name: &'a str) -> usize {
        let label = self.goto_labels.get(name).copied().unwrap_or_else(|| self.create_label());
        self.goto_labels.insert(name, label);
        label
    }

    fn parse_statement(&mut self) -> Result<()> {
        let (start, scope) = (self.token_index, self.bindings.len());
        match self.next() {
            "{" => {
                while !self.eat("}") {
                    self.parse_statement()?;
                }
            }
            "if" => self.parse_if()?,
            keyword @ ("for" | "while" | "do") => self.parse_loop(keyword)?,
            "switch" => self.parse_switch()?,
            keyword @ ("break" | "continue" | "goto" | "return") => self.parse_jump(keyword)?,
            keyword @ ("case" | "default") => {
                let token = (keyword == "case").then(|| self.next());
                let (value, label) =
                    (token.map(|t| self.parse_number(t)).transpose()?, self.create_label());
                self.cases.push((value, label));
                self.bind_label(label);
                self.expect(":")?;
            }
            name if self.eat(":") => {
                let label = self.get_goto_label(name);
                self.bind_label(label);
            }
            _ => {
                self.token_index = start;
                return self.parse_simple_statement(";");
            }
        }
        self.bindings.truncate(scope);
        Ok(())
    }

    fn parse_if(&mut self) -> Result<()> {
        let (false_label, end) = (self.create_label(), self.create_label());
        self.parse_condition(false_label)?;
        self.parse_statement()?;
        self.emit(&[Op::Jump(end)]);
        self.bind_label(false_label);
        if self.eat("else") {
            self.parse_statement()?;
        }
        self.bind_label(end);
        Ok(())
    }

    fn parse_loop(&mut self, keyword: &str) -> Result<()> {
        let [top, next, end] = [(); 3].map(|()| self.create_label());
        match keyword {
            "for" => self.parse_for_header(top, next, end)?,
            "while" => {
                self.bind_label(next);
                self.parse_condition(end)?;
            }
            _ => {}
        }
        self.bind_label(top);
        self.break_labels.push(end);
        self.continue_labels.push(next);
        self.parse_statement()?;
        self.break_labels.pop();
        self.continue_labels.pop();
        if keyword == "do" {
            self.bind_label(next);
            self.expect("while")?;
            self.parse_condition(end)?;
            self.expect(";")?;
        }
        self.emit(&[Op::Jump(if keyword == "do" { top } else { next })]);
        self.bind_label(end);
        Ok(())
    }

    fn parse_for_header(&mut self, body: usize, step: usize, end: usize) -> Result<()> {
        self.expect("(")?;
        self.parse_simple_statement(";")?;
        let test = self.create_label();
        self.bind_label(test);
        if self.peek() != ";" {
            self.parse_expression()?;
            self.emit(&[Op::JumpIfZero(end)]);
        }
        self.expect(";")?;
        self.emit(&[Op::Jump(body)]);
        self.bind_label(step);
        self.parse_simple_statement(")")?;
        self.emit(&[Op::Jump(test)]);
        Ok(())
    }

    fn parse_switch(&mut self) -> Result<()> {
        let (dispatch, end) = (self.create_label(), self.create_label());
        let selector = self.add_variable("switch", 1, false);
        self.expect("(")?;
        self.parse_expression()?;
        self.expect(")")?;
        self.emit(&[Op::Set(selector), Op::Jump(dispatch)]);
        let outer_cases = std::mem::take(&mut self.cases);
        self.break_labels.push(end);
        self.parse_statement()?;
        self.break_labels.pop();
        self.emit(&[Op::Jump(end)]);
        self.bind_label(dispatch);
        let mut default = end;
        for (value, label) in std::mem::replace(&mut self.cases, outer_cases) {
            let Some(value) = value else {
                default = label;
                continue;
            };
            self.emit(&[Self::push_address(selector), Op::Load, Op::Push(value)]);
            self.emit(&[Op::Binary("!=", UINT), Op::JumpIfZero(label)]);
        }
        self.emit(&[Op::Jump(default)]);
        self.bind_label(end);
        Ok(())
    }

    fn parse_jump(&mut self, keyword: &str) -> Result<()> {
        let target = match keyword {
            "break" => self.break_labels.last().copied(),
            "continue" => self.continue_labels.last().copied(),
            "goto" => {
                let name = self.next();
                Some(self.get_goto_label(name))
            }
            _ => {
                if self.peek() == ";" {
                    self.emit(&[Op::Push(0)]);
                } else {
                    self.parse_expression()?;
                }
                self.emit(&[Op::Return]);
                return self.expect(";");
            }
        };
        self.emit(&[Op::Jump(
            target
                .ok_or_else(|| self.format_error("break or continue outside a loop or switch"))?,
        )]);
        self.expect(";")
    }
}
