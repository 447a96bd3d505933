//! Traversals of the syntax tree.

use crate::ast::*;
use std::collections::BTreeSet;

impl Stmt {
    pub fn list_blocks(&self) -> Vec<&Block> {
        match self {
            Self::If(_, then, otherwise) => vec![then, otherwise],
            Self::Loop { body, .. } => vec![body],
            Self::Switch(_, arms) => arms.iter().map(|(body, _)| body).collect(),
            _ => Vec::new(),
        }
    }

    /// The expressions, lvalues and blocks that are direct children of the statement.
    pub fn children_mut(&mut self) -> (Vec<&mut Expr>, Vec<&mut Lvalue>, Vec<&mut Block>) {
        match self {
            Self::Declare(_, value) | Self::Return(value) => {
                (value.iter_mut().collect(), vec![], vec![])
            }
            Self::DeclarePointer(_, condition, lvalues) => {
                (vec![condition], lvalues.iter_mut().collect(), vec![])
            }
            Self::Assign(lvalue, value) | Self::Atomic(_, lvalue, value) => {
                (vec![value], vec![lvalue], vec![])
            }
            Self::Copy(to, from) => (vec![], vec![to, from], vec![]),
            Self::Emit(value) => (vec![value], vec![], vec![]),
            Self::If(condition, then, otherwise) => {
                (vec![condition], vec![], vec![then, otherwise])
            }
            Self::Loop { bound, body, .. } => (vec![bound], vec![], vec![body]),
            Self::Switch(selector, arms) => {
                (vec![selector], vec![], arms.iter_mut().map(|(body, _)| body).collect())
            }
            Self::Break | Self::Continue | Self::Barrier => Default::default(),
            Self::Call(_, _, arguments) => {
                let (mut values, mut lvalues) = (Vec::new(), Vec::new());
                for argument in arguments {
                    match argument {
                        Argument::Value(value) => values.push(value),
                        Argument::Address(lvalue) => lvalues.push(lvalue),
                    }
                }
                (values, lvalues, vec![])
            }
        }
    }
}

impl Lvalue {
    pub fn indices_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        self.path
            .iter_mut()
            .filter_map(|step| if let Step::Index(index) = step { Some(index) } else { None })
    }
}

impl Expr {
    /// Visits this expression, then those inside it.
    pub fn visit(&mut self, visit: &mut dyn FnMut(&mut Expr)) {
        visit(self);
        match &mut self.node {
            Node::Load(lvalue) => lvalue.indices_mut().for_each(|index| index.visit(visit)),
            Node::Apply(_, operands) => {
                operands.iter_mut().for_each(|operand| operand.visit(visit))
            }
            _ => {}
        }
    }
}

impl Program {
    /// Visits each block before those inside it, the kernel's first.
    pub fn visit_blocks(&mut self, visit: &mut dyn FnMut(&mut Block)) {
        fn descend(block: &mut Block, visit: &mut dyn FnMut(&mut Block)) {
            visit(block);
            block
                .iter_mut()
                .flat_map(|statement| statement.children_mut().2)
                .for_each(|inner| descend(inner, visit));
        }
        descend(&mut self.body, visit);
        self.functions.iter_mut().for_each(|function| descend(&mut function.body, visit));
    }

    pub fn visit_expressions(&mut self, visit: &mut dyn FnMut(&mut Expr)) {
        self.visit_blocks(&mut |block| {
            for (values, lvalues, _) in block.iter_mut().map(Stmt::children_mut) {
                values
                    .into_iter()
                    .chain(lvalues.into_iter().flat_map(Lvalue::indices_mut))
                    .for_each(|value| value.visit(visit));
            }
        });
        self.functions.iter_mut().for_each(|function| function.result.visit(visit));
    }
}

/// The statements of the kernel and of the functions that it can reach.
pub fn list_reachable_statements(program: &Program) -> Vec<&Stmt> {
    let (mut statements, mut called, mut next_index) =
        (Vec::from_iter(&program.body), BTreeSet::new(), 0);
    while let Some(&statement) = statements.get(next_index) {
        statements.extend(statement.list_blocks().into_iter().flatten());
        if let Stmt::Call(_, function, _) = statement
            && called.insert(*function)
        {
            statements.extend(&program.functions[*function].body);
        }
        next_index += 1;
    }
    statements
}

pub fn has_atomic_on_totals(program: &Program) -> bool {
    list_reachable_statements(program).iter().any(|statement| {
        matches!(statement, Stmt::Atomic(_, cell, _) if program.variables[cell.variable].storage == Storage::Totals)
    })
}

/// The kinds of control flow in a program with barriers, and also the builtins in any other.
pub fn list_features(program: &Program) -> Vec<&'static str> {
    let get_feature = |statement: &&Stmt| match statement {
        Stmt::Barrier => Some("barrier"),
        Stmt::If(..) | Stmt::Switch(..) => Some("branch"),
        Stmt::Loop { .. } => Some("loop"),
        Stmt::Break | Stmt::Continue | Stmt::Return(_) => Some("exit"),
        Stmt::Atomic(..) => Some("atomic"),
        Stmt::Call(..) => Some("call"),
        _ => None,
    };
    let mut features: BTreeSet<_> =
        list_reachable_statements(program).iter().filter_map(get_feature).collect();
    if !features.contains("barrier") {
        let source = crate::render::render_source(program);
        let builtins = [
            "min", "max", "add_sat", "sub_sat", "hadd", "mul_hi", "rotate", "clz", "popcount",
            "select", "fma", "union",
        ];
        features.extend(
            builtins.into_iter().filter(|name| crate::render::contains_identifier(&source, name)),
        );
    }
    features.into_iter().collect()
}
