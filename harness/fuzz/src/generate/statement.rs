//! Generates statements, with barriers wherever control is uniform.

use super::lvalue::index_owned_element;
use super::{
    ATOMICS, Callee, ControlFlow, Generator, MAX_FUNCTION_BARRIERS, MAX_KERNEL_BARRIERS, Phase,
};
use crate::ast::*;
use crate::sampling::Sampling;

const MAX_NESTING_DEPTH: usize = 3;
/// The variable that [`Storage::Totals`] has, and the first local array.
const TOTALS_VARIABLE: usize = 0;
const FIRST_ARRAY: usize = 1;

impl Generator<'_> {
    /// Up to `max_count` statements, in the current scope. A nested block ends in the phase that it
    /// began in, and so does a function.
    pub(super) fn generate_statements(&mut self, flow: ControlFlow, max_count: usize) -> Block {
        let (mut block, phase) = (Block::new(), self.phase);
        for _ in 0..max_count {
            if self.statement_budget == 0 {
                break;
            }
            self.statement_budget -= 1;
            block.extend(self.generate_statement(flow));
        }
        if flow.depth > 0 && self.phase != phase {
            block.push(self.enter_phase(phase));
        }
        block
    }

    fn generate_block(&mut self, flow: ControlFlow) -> Block {
        let (outer, max_count) = (self.scope.len(), self.random.sample_inclusive(1..=5));
        let mut block =
            self.generate_statements(ControlFlow { depth: flow.depth + 1, ..flow }, max_count);
        block.extend(self.emit_scope(outer));
        self.scope.truncate(outer);
        block
    }

    /// Makes the variables of the scope from `start_index` on contribute to the result.
    pub(super) fn emit_scope(&mut self, start_index: usize) -> Block {
        let end = self.scope.len();
        let emit = |index| {
            let value = self.generate_load(self.scope[index]);
            Stmt::Emit(self.hash_to_uint(value))
        };
        (start_index..end).map(emit).collect()
    }

    fn enter_phase(&mut self, phase: Phase) -> Stmt {
        self.phase = phase;
        self.barriers += 1;
        Stmt::Barrier
    }

    fn allows_barriers(&self, barriers: usize) -> bool {
        let max_count =
            if self.return_type.is_some() { MAX_FUNCTION_BARRIERS } else { MAX_KERNEL_BARRIERS };
        barriers == 0 || self.barriers + barriers <= max_count
    }

    pub(super) fn generate_declaration(&mut self, may_be_uniform: bool) -> Stmt {
        let is_uniform = may_be_uniform && self.sample_one_in(3);
        let ty = if is_uniform { Ty::Primitive(UINT) } else { self.sample_type() };
        let value = if let Ty::Primitive(ty) = ty {
            Some(self.generate_stored_value(ty, is_uniform))
        } else {
            None
        };
        Stmt::Declare(self.declare_variable(ty, Storage::PRIVATE, is_uniform), value)
    }

    /// Tries kinds of statement until one is possible.
    fn generate_statement(&mut self, flow: ControlFlow) -> Block {
        let (may_nest, synchronises) =
            (flow.depth < MAX_NESTING_DEPTH, flow.is_uniform && self.features.barriers);
        loop {
            let statement = match self.random.sample_index(28) {
                0..=2 => Some(self.generate_declaration(flow.is_uniform)),
                3..=6 => self.generate_assignment(flow),
                7..=9 => self.generate_shared_store(),
                10 => {
                    let value = self.generate_value(UINT, false);
                    Some(Stmt::Emit(value))
                }
                11..=14 if synchronises && self.allows_barriers(1) => {
                    let combining = Phase::Combining(self.sample_one_of(&ATOMICS));
                    let mut phases = vec![
                        Phase::Readable,
                        Phase::Readable,
                        Phase::Owned(0),
                        Phase::Owned(0),
                        Phase::Owned(3),
                    ];
                    phases.extend(self.features.atomics.then_some(combining));
                    let phase = *self.random.sample_item(&phases);
                    Some(self.enter_phase(phase))
                }
                15..=17 if may_nest => Some(self.generate_branch(flow)),
                18..=20 if may_nest => Some(self.generate_loop(flow)),
                21 if may_nest && self.features.switches => Some(self.generate_switch(flow)),
                22 if self.features.exits => self.generate_exit(flow),
                23 if self.features.unreached_barriers && self.allows_barriers(1) => {
                    let false_condition = if self.sample_one_in(2) {
                        Expr::from_kernel_value(KernelValue::Zero)
                    } else {
                        Expr::from_kernel_value(KernelValue::Zero)
                            .apply_binary("&", self.generate_simple_uint(false))
                    };
                    Some(Stmt::If(
                        false_condition,
                        vec![self.enter_phase(self.phase)],
                        Block::new(),
                    ))
                }
                24 if self.features.atomics => {
                    let cell = self.random.sample_index(TOTAL_CELL_COUNT);
                    let lvalue = Lvalue {
                        variable: TOTALS_VARIABLE,
                        path: vec![Step::Index(Expr::splat(UINT, cell as u64))],
                    };
                    Some(Stmt::Atomic(self.totals[cell], lvalue, self.generate_value(UINT, false)))
                }
                25 if self.features.pointers => self.generate_pointer_or_copy(),
                26 | 27 if !self.program.functions.is_empty() => match self.generate_call(flow) {
                    Some(block) => return block,
                    None => None,
                },
                _ => None,
            };
            if let Some(statement) = statement {
                return vec![statement];
            }
        }
    }

    fn generate_assignment(&mut self, flow: ControlFlow) -> Option<Stmt> {
        let binding = self.sample_binding(|binding| {
            !binding.is_constant && (flow.is_uniform || !binding.is_uniform)
        })?;
        let old = self.generate_load(binding);
        let Node::Load(lvalue) = old.node.clone() else {
            unreachable!("generate_load returns a load")
        };
        let mut value = self.generate_stored_value(old.ty, binding.is_uniform);
        if !old.ty.scalar.is_float() && self.sample_one_in(2) {
            let symbol = if old.ty.scalar.is_signed_integer() { "^" } else { "+" };
            value = old.apply_binary(symbol, value);
        }
        Some(Stmt::Assign(lvalue, value))
    }

    fn generate_shared_store(&mut self) -> Option<Stmt> {
        let arrays = self.list_shared_arrays();
        let array = *arrays.get(self.random.sample_index(arrays.len().max(1)))?;
        let Ty::Primitive(ty) = self.program.variables[array].ty else { return None };
        match self.phase {
            Phase::Owned(shift) => Some(Stmt::Assign(
                index_owned_element(array, shift),
                self.generate_stored_value(ty, false),
            )),
            Phase::Combining(atomic) => {
                let first =
                    Lvalue { variable: FIRST_ARRAY, path: vec![Step::Index(Expr::splat(UINT, 0))] };
                Some(Stmt::Atomic(atomic, first, self.generate_value(UINT, false)))
            }
            Phase::Readable => {
                let value = self.generate_shared_load(array)?;
                Some(Stmt::Declare(
                    self.declare_variable(Ty::Primitive(ty), Storage::PRIVATE, false),
                    Some(value),
                ))
            }
            Phase::Unknown => None,
        }
    }

    /// The flow inside a statement that may or may not split the work-items. Those that leave a
    /// uniform loop or function on their own would miss its barriers.
    fn sample_inner_flow(&mut self, flow: ControlFlow) -> ControlFlow {
        if flow.is_uniform && self.sample_one_in(3) {
            return ControlFlow {
                is_uniform: false,
                break_to: None,
                continue_to: None,
                may_return: None,
                ..flow
            };
        }
        flow
    }

    fn generate_branch(&mut self, flow: ControlFlow) -> Stmt {
        let flow = self.sample_inner_flow(flow);
        let (condition, then) =
            (self.generate_condition(flow.is_uniform), self.generate_block(flow));
        Stmt::If(
            condition,
            then,
            if self.sample_one_in(3) { self.generate_block(flow) } else { Block::new() },
        )
    }

    fn generate_loop(&mut self, flow: ControlFlow) -> Stmt {
        let flow = ControlFlow {
            break_to: Some(self.phase),
            continue_to: Some(self.phase),
            ..self.sample_inner_flow(flow)
        };
        let bound = match self.random.sample_index(3) {
            0 => Expr::splat(UINT, self.random.sample_inclusive(1..=4) as u64),
            1 => self.generate_simple_uint(flow.is_uniform).apply_binary_constant("%", 5),
            _ => self.generate_value(UINT, flow.is_uniform).apply_binary_constant("&", 3),
        };
        let counter = self.declare_variable(Ty::Primitive(UINT), Storage::PRIVATE, flow.is_uniform);
        self.scope.last_mut().expect("the counter is in scope").is_constant = true;
        let body = self.generate_block(flow);
        self.scope.pop();
        Stmt::Loop { counter, bound, tests_first: !self.sample_one_in(4), body }
    }

    fn generate_switch(&mut self, flow: ControlFlow) -> Stmt {
        let flow = ControlFlow { break_to: None, ..self.sample_inner_flow(flow) };
        let count = self.random.sample_inclusive(2..=4);
        let selector =
            self.generate_value(UINT, flow.is_uniform).apply_binary_constant("%", count as u64 + 1);
        Stmt::Switch(
            selector,
            (0..count).map(|_| (self.generate_block(flow), self.sample_one_in(4))).collect(),
        )
    }

    fn generate_exit(&mut self, flow: ControlFlow) -> Option<Stmt> {
        let current_phase = Some(self.phase);
        let exit = match self.random.sample_index(3) {
            0 if flow.break_to == current_phase => Stmt::Break,
            1 if flow.continue_to == current_phase => Stmt::Continue,
            2 if flow.may_return.is_some_and(|phase| phase.is_none() || phase == current_phase) => {
                Stmt::Return(self.return_type.map(|ty| self.generate_stored_value(ty, false)))
            }
            _ => return None,
        };
        Some(Stmt::If(self.generate_condition(flow.is_uniform), vec![exit], Block::new()))
    }

    fn generate_pointer_or_copy(&mut self) -> Option<Stmt> {
        let ty = self.sample_pointee_type();
        let (first, second) = (self.sample_private_object(&ty)?, self.sample_private_object(&ty)?);
        if matches!(ty, Ty::Record(_)) && self.sample_one_in(2) {
            return Some(Stmt::Copy(first, second));
        }
        let condition = self.generate_condition(false);
        Some(Stmt::DeclarePointer(
            self.declare_variable(ty, Storage::Pointer, false),
            condition,
            [first, second],
        ))
    }

    fn generate_call(&mut self, flow: ControlFlow) -> Option<Block> {
        let index = self.random.sample_index(self.program.functions.len());
        let Callee { synchronises, barriers, statements } = self.callees[index];
        if synchronises && !flow.is_uniform || !self.allows_barriers(barriers) {
            return None;
        }
        self.barriers += barriers;
        self.statement_budget = self.statement_budget.saturating_sub(statements / 2);
        let Function { parameters, result, .. } = self.program.functions[index].clone();
        let (mut block, mut arguments) = (Block::new(), Vec::new());
        if synchronises && self.phase != Phase::Owned(0) {
            block.push(self.enter_phase(Phase::Owned(0)));
        }
        for (parameter_index, parameter) in parameters.into_iter().enumerate() {
            arguments.push(match self.program.variables[parameter].clone() {
                Variable { ty: Ty::Primitive(ty), storage: Storage::PRIVATE } => Argument::Value(
                    self.generate_stored_value(ty, synchronises && parameter_index == 0),
                ),
                Variable { ty, .. } => {
                    Argument::Address(self.sample_private_object(&ty).unwrap_or_else(|| {
                        let variable = self.declare_variable(ty, Storage::PRIVATE, false);
                        block.push(Stmt::Declare(variable, None));
                        Lvalue { variable, path: Vec::new() }
                    }))
                }
            });
        }
        block.push(Stmt::Call(
            self.declare_variable(Ty::Primitive(result.ty), Storage::PRIVATE, false),
            index,
            arguments,
        ));
        Some(block)
    }
}
