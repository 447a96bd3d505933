//! Shrinks a sample while it stays valid and still fails.

use crate::Sample;
use crate::ast::*;
use std::collections::HashSet;

struct Reducer<'a> {
    best: Sample,
    length: usize,
    tried: HashSet<String>,
    still_fails: &'a mut dyn FnMut(&Sample) -> Option<bool>,
}

impl Sample {
    /// `still_fails` is only called with valid samples, and ends the search with `None`.
    pub fn reduce(self, still_fails: &mut dyn FnMut(&Sample) -> Option<bool>) -> Sample {
        let mut reducer = Reducer {
            length: self.render_source().len(),
            best: self,
            tried: HashSet::new(),
            still_fails,
        };
        loop {
            let before = reducer.get_size();
            if reducer.run_passes().is_none() || reducer.get_size() == before {
                return reducer.best;
            }
        }
    }
}

/// `program` with `change` applied to the block at `index` in visiting order, and the original
/// block.
fn edit_block(
    program: &Program,
    index: usize,
    change: impl Fn(&mut Block),
) -> Option<(Program, Block)> {
    let (mut program, mut visited_count, mut original) = (program.clone(), 0, None);
    program.visit_blocks(&mut |block| {
        if visited_count == index {
            original = Some(block.clone());
            change(block);
        }
        visited_count += 1;
    });
    Some((program, original?))
}

fn replace_expression(
    program: &Program,
    index: usize,
    replacement: Option<&Expr>,
) -> Option<(Program, Expr)> {
    let (mut program, mut visited_count, mut original) = (program.clone(), 0, None);
    program.visit_expressions(&mut |expr| {
        if visited_count == index {
            original = Some(std::mem::replace(expr, replacement.unwrap_or(expr).clone()));
        }
        visited_count += 1;
    });
    Some((program, original?))
}

impl Reducer<'_> {
    fn get_size(&self) -> (usize, usize) {
        (self.best.program.count_work_items(), self.length)
    }

    /// Accepts `program` if it is smaller, valid and still failing.
    fn try_candidate(&mut self, program: Program) -> Option<bool> {
        let source = crate::render::render_source(&program);
        let length = source.len();
        if (program.count_work_items(), length) >= self.get_size()
            || !self
                .tried
                .insert(format!("{:?}{}{source}", program.local_size, program.group_count))
        {
            return Some(false);
        }
        let Ok(sample) = Sample::from_program(program) else { return Some(false) };
        let fails = (self.still_fails)(&sample)?;
        if fails {
            (self.best, self.length) = (sample, length);
        }
        Some(fails)
    }

    fn run_passes(&mut self) -> Option<()> {
        self.delete_statements()?;
        self.unwrap_statements()?;
        self.shrink_range()?;
        // A constant that replaces a load may leave a declaration unused.
        self.simplify_expressions(true)?;
        self.delete_statements()?;
        self.drop_parameters()?;
        self.simplify_expressions(false)
    }

    fn get_block(&self, index: usize) -> Option<Block> {
        Some(edit_block(&self.best.program, index, |_| {})?.1)
    }

    fn splice_block(
        &mut self,
        block: usize,
        range: std::ops::Range<usize>,
        replacement: &[Stmt],
    ) -> Option<bool> {
        let changed = edit_block(&self.best.program, block, |block| {
            drop(block.splice(range.clone(), replacement.iter().cloned()))
        });
        self.try_candidate(changed?.0)
    }

    /// Deletes ever smaller chunks from the end of each block, where no statement depends on them.
    fn delete_statements(&mut self) -> Option<()> {
        for index in 0.. {
            let Some(block) = self.get_block(index) else { break };
            let mut chunk_length = block.len().div_ceil(2);
            while chunk_length > 0 {
                let mut end = self.get_block(index)?.len();
                while end > 0 {
                    let start = end.saturating_sub(chunk_length);
                    self.splice_block(index, start..end, &[])?;
                    end = start;
                }
                chunk_length /= 2;
            }
        }
        Some(())
    }

    /// Replaces a compound statement with one of its blocks.
    fn unwrap_statements(&mut self) -> Option<()> {
        for index in 0.. {
            let Some(block) = self.get_block(index) else { break };
            for (position, statement) in block.iter().enumerate().rev() {
                let candidates = match statement {
                    Stmt::Loop { counter, body, .. } => {
                        vec![body.clone(), [&[Stmt::Declare(*counter, None)], &body[..]].concat()]
                    }
                    Stmt::Call(result, ..) => vec![vec![Stmt::Declare(*result, None)]],
                    _ => statement.list_blocks().into_iter().cloned().collect(),
                };
                for candidate in candidates {
                    if self.splice_block(index, position..position + 1, &candidate)? {
                        break;
                    }
                }
            }
        }
        Some(())
    }

    /// Removes each parameter from its function and from the calls to it. The first one stays.
    fn drop_parameters(&mut self) -> Option<()> {
        for function in 0..self.best.program.functions.len() {
            for index in (1..self.best.program.functions[function].parameters.len()).rev() {
                let mut program = self.best.program.clone();
                program.functions[function].parameters.remove(index);
                program.visit_blocks(&mut |block| {
                    for statement in block {
                        if let Stmt::Call(_, callee, arguments) = statement
                            && *callee == function
                        {
                            arguments.remove(index);
                        }
                    }
                });
                self.try_candidate(program)?;
            }
        }
        Some(())
    }

    fn shrink_range(&mut self) -> Option<()> {
        self.try_candidate(Program { group_count: 1, ..self.best.program.clone() })?;
        for size in [1, 2, 4, 8, 16] {
            self.try_candidate(Program { local_size: [size, 1, 1], ..self.best.program.clone() })?;
        }
        // Where the bug needs several dimensions, their sizes may still shrink.
        for dimension in 0..3 {
            for size in [1, 2] {
                let mut program = self.best.program.clone();
                program.local_size[dimension] = size;
                self.try_candidate(program)?;
            }
        }
        Some(())
    }

    /// With `only_loads`, it only replaces expressions that read a variable.
    fn simplify_expressions(&mut self, only_loads: bool) -> Option<()> {
        let mut index = 0;
        while let Some((_, mut expr)) = replace_expression(&self.best.program, index, None) {
            let (ty, mut subexpressions) = (expr.ty, Vec::new());
            expr.visit(&mut |inner| subexpressions.push(inner.clone()));
            let one = if ty.scalar.is_float() { 1f32.to_bits().into() } else { 1 };
            let mut candidates = vec![Expr::splat(ty, one), Expr::splat(ty, 0)];
            candidates
                .extend((ty == UINT).then(|| Expr::from_kernel_value(KernelValue::LocalLinearId)));
            let is_candidate = !only_loads
                || subexpressions.iter().any(|inner| matches!(inner.node, Node::Load(_)));
            candidates.extend(
                subexpressions
                    .into_iter()
                    .skip(1)
                    .filter(|inner| inner.ty == ty)
                    .take(if only_loads { 0 } else { 4 }),
            );
            let mut changed = false;
            for candidate in candidates.iter().filter(|_| is_candidate) {
                changed = self.try_candidate(
                    replace_expression(&self.best.program, index, Some(candidate))?.0,
                )?;
                if changed {
                    break;
                }
            }
            index += usize::from(!changed);
        }
        Some(())
    }
}
