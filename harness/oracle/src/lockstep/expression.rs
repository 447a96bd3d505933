//! Compiles expressions.

use super::bytecode::{
    GLOBAL_FENCE, INDEX_BITS, INT, LOCAL_FENCE, Op, Result, Type, UINT, WORK_ITEM_FUNCTIONS,
};
use super::parser::Parser;

/// The binary operators, from the lowest precedence to the highest.
const PRECEDENCE_LEVELS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];
const COMPOUND_OPERATORS: [&str; 9] = ["+", "-", "*", "/", "&", "|", "^", "<<", ">>"];

/// The top of the stack: a value, or the address of one.
#[derive(Clone, Copy)]
enum Operand {
    RValue(Type),
    LValue(Type),
}

/// The usual arithmetic conversions.
fn get_common_type(left: Type, right: Type) -> Type {
    if left.is_pointer {
        left
    } else {
        Type { is_signed: left.is_signed && right.is_signed, is_pointer: false }
    }
}

impl Parser<'_> {
    pub fn push_address(variable: usize) -> Op {
        Op::Push((variable as i64) << INDEX_BITS)
    }

    /// Parses an assignment expression, and returns its type.
    pub fn parse_expression(&mut self) -> Result<Type> {
        let left = self.parse_binary(0)?;
        if self.eat("?") {
            self.emit_load(left);
            return self.parse_conditional();
        }
        let operator_prefix = self.peek().strip_suffix('=');
        let operator =
            COMPOUND_OPERATORS.into_iter().find(|&operator| Some(operator) == operator_prefix);
        if operator.is_none() && operator_prefix != Some("") {
            return Ok(self.emit_load(left));
        }
        self.next();
        let ty = self.require_lvalue(left)?;
        if operator.is_some() {
            self.emit(&[Op::Duplicate, Op::Load]);
        }
        let right = self.parse_expression()?;
        if let Some(operator) = operator {
            self.emit_binary(operator, ty, right);
        }
        self.emit(&[Op::Convert(ty), Op::Store]);
        Ok(ty)
    }

    fn require_lvalue(&self, operand: Operand) -> Result<Type> {
        match operand {
            Operand::LValue(ty) => Ok(ty),
            Operand::RValue(_) => Err(self.format_error("expected a variable")),
        }
    }

    fn emit_load(&mut self, operand: Operand) -> Type {
        if let Operand::LValue(_) = operand {
            self.emit(&[Op::Load]);
        }
        let (Operand::LValue(ty) | Operand::RValue(ty)) = operand;
        ty
    }

    fn parse_conditional(&mut self) -> Result<Type> {
        let (false_label, end) = (self.create_label(), self.create_label());
        self.emit(&[Op::JumpIfZero(false_label)]);
        let first = self.parse_expression()?;
        self.emit(&[Op::Jump(end)]);
        self.expect(":")?;
        self.bind_label(false_label);
        let ty = get_common_type(first, self.parse_expression()?);
        self.bind_label(end);
        self.emit(&[Op::Convert(ty)]);
        Ok(ty)
    }

    fn emit_binary(&mut self, operator: &'static str, left: Type, right: Type) -> Type {
        let ty = if matches!(operator, "<<" | ">>") { left } else { get_common_type(left, right) };
        self.emit(&[Op::Binary(operator, ty)]);
        if matches!(operator, "==" | "!=" | "<" | ">" | "<=" | ">=") { INT } else { ty }
    }

    fn parse_binary(&mut self, level: usize) -> Result<Operand> {
        let Some(operators) = PRECEDENCE_LEVELS.get(level) else { return self.parse_unary() };
        let mut left = self.parse_binary(level + 1)?;
        while let Some(&operator) = operators.iter().find(|operator| self.eat(operator)) {
            let ty = self.emit_load(left);
            left = Operand::RValue(match operator {
                "&&" | "||" => self.parse_short_circuit(operator == "||", level)?,
                _ => {
                    let right = self.parse_binary(level + 1)?;
                    let right = self.emit_load(right);
                    self.emit_binary(operator, ty, right)
                }
            });
        }
        Ok(left)
    }

    /// Parses the right operand of `&&` or `||`, which is skipped if the left one equals
    /// `skip_value`.
    fn parse_short_circuit(&mut self, skip_value: bool, level: usize) -> Result<Type> {
        let (skip, end) = (self.create_label(), self.create_label());
        let evaluates_right = Op::Binary(if skip_value { "==" } else { "!=" }, UINT);
        self.emit(&[Op::Push(0), evaluates_right, Op::JumpIfZero(skip)]);
        let right = self.parse_binary(level + 1)?;
        self.emit_load(right);
        self.emit(&[Op::Push(0), Op::Binary("!=", UINT), Op::Jump(end)]);
        self.bind_label(skip);
        self.emit(&[Op::Push(skip_value.into())]);
        self.bind_label(end);
        Ok(INT)
    }

    fn parse_unary(&mut self) -> Result<Operand> {
        let prefixes = ["!", "~", "-", "*", "&"];
        let Some(operator) = prefixes.into_iter().find(|prefix| self.eat(prefix)) else {
            return self.parse_postfix();
        };
        let operand = self.parse_unary()?;
        if operator == "&" {
            return Ok(Operand::RValue(Type { is_pointer: true, ..self.require_lvalue(operand)? }));
        }
        let ty = self.emit_load(operand);
        let (constant, operator) = match operator {
            "*" => return Ok(Operand::LValue(Type { is_pointer: false, ..ty })),
            "!" => (0, "=="),
            "~" => (-1, "^"),
            _ => (-1, "*"),
        };
        self.emit(&[Op::Push(constant)]);
        Ok(Operand::RValue(self.emit_binary(operator, ty, INT)))
    }

    fn parse_postfix(&mut self) -> Result<Operand> {
        let mut operand = self.parse_primary()?;
        if self.eat("[") {
            let ty = self.emit_load(operand);
            self.parse_expression()?;
            self.expect("]")?;
            self.emit(&[Op::Binary("+", ty)]);
            operand = Operand::LValue(Type { is_pointer: false, ..ty });
        }
        if let Some((_, step)) = [("++", 1), ("--", -1)].into_iter().find(|(t, _)| self.eat(t)) {
            let ty = self.require_lvalue(operand)?;
            self.emit(&[Op::Duplicate, Op::Load, Op::Push(step), Op::Binary("+", ty), Op::Store]);
            self.emit(&[Op::Push(step), Op::Binary("-", ty)]);
            operand = Operand::RValue(ty);
        }
        Ok(operand)
    }

    fn parse_primary(&mut self) -> Result<Operand> {
        let token = self.next();
        if token == "(" {
            let ty = self.parse_expression()?;
            self.expect(")")?;
            return Ok(Operand::RValue(ty));
        }
        if self.eat("(") {
            return self.parse_call(token).map(Operand::RValue);
        }
        if let Some(&(_, binding)) = self.bindings.iter().rfind(|(name, _)| *name == token) {
            self.emit(&[Self::push_address(binding.variable)]);
            let decayed = Operand::RValue(Type { is_pointer: true, ..binding.ty });
            return Ok(if binding.is_array { decayed } else { Operand::LValue(binding.ty) });
        }
        let constant = match token {
            "CLK_LOCAL_MEM_FENCE" => LOCAL_FENCE,
            "CLK_GLOBAL_MEM_FENCE" => GLOBAL_FENCE,
            _ if token.starts_with("memory_scope_") => 0,
            _ => self.parse_number(token)?,
        };
        self.emit(&[Op::Push(constant)]);
        Ok(Operand::RValue(if token.ends_with('u') { UINT } else { INT }))
    }

    fn parse_call(&mut self, name: &str) -> Result<Type> {
        let mut argument_count = 0;
        while !self.eat(")") {
            self.parse_expression()?;
            self.eat(",");
            argument_count += 1;
        }
        if let Some(query) = WORK_ITEM_FUNCTIONS.iter().position(|&query| query == name) {
            self.emit(&[Op::Query(query)]);
        } else if matches!(name, "barrier" | "work_group_barrier") {
            // Every scope includes the work-group.
            (1..argument_count).for_each(|_| self.emit(&[Op::Pop]));
            self.emit(&[Op::Barrier]);
        } else {
            let function = self.module.functions.get(name).cloned();
            let function = function.filter(|function| function.parameters.len() == argument_count);
            let function = function
                .ok_or_else(|| self.format_error("no function has this name and argument count"))?;
            self.emit(&[Op::Call(function.label), Op::Convert(function.return_type)]);
            return Ok(function.return_type);
        }
        Ok(UINT)
    }
}
