//! Checks what a compiler would: that names are in scope, and that exits have a loop to leave.

use crate::ast::*;

pub fn is_well_formed(program: &Program) -> bool {
    let list_shared = || {
        Vec::from_iter(
            (0..program.variables.len()).filter(|&index| program.variables[index].is_shared()),
        )
    };
    let mut program = program.clone();
    is_valid_block(&mut program.body, &mut list_shared(), false, false)
        && program.functions.iter_mut().all(|Function { parameters, body, result }| {
            let mut scope = [list_shared(), parameters.clone()].concat();
            is_valid_block(body, &mut scope, false, false) && is_valid_expression(result, &scope)
        })
}

fn is_valid_expression(expr: &mut Expr, scope: &[usize]) -> bool {
    let mut is_valid = true;
    expr.visit(&mut |expr| {
        is_valid &= !matches!(&expr.node, Node::Load(lvalue) if !scope.contains(&lvalue.variable))
    });
    is_valid
}

/// Adds the declarations of `block` to `scope`.
fn is_valid_block(
    block: &mut Block,
    scope: &mut Vec<usize>,
    may_break: bool,
    may_continue: bool,
) -> bool {
    block.iter_mut().all(|statement| {
        let (counter, declared, may_break, may_continue) = match *statement {
            Stmt::Break => return may_break,
            Stmt::Continue => return may_continue,
            Stmt::Loop { counter, .. } => (Some(counter), None, true, true),
            Stmt::Switch(..) => (None, None, false, may_continue),
            Stmt::Declare(variable, _)
            | Stmt::DeclarePointer(variable, ..)
            | Stmt::Call(variable, ..) => (None, Some(variable), false, false),
            _ => (None, None, may_break, may_continue),
        };
        let (values, lvalues, blocks) = statement.children_mut();
        let is_valid = values.into_iter().all(|value| is_valid_expression(value, scope))
            && lvalues.into_iter().all(|lvalue| {
                scope.contains(&lvalue.variable)
                    && lvalue.indices_mut().all(|index| is_valid_expression(index, scope))
            })
            && blocks.into_iter().all(|inner| {
                self::is_valid_block(
                    inner,
                    &mut scope.iter().copied().chain(counter).collect(),
                    may_break,
                    may_continue,
                )
            });
        scope.extend(declared);
        is_valid
    })
}
