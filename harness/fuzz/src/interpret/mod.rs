//! Runs a program on the host, and finds anything in it that is undefined.
//!
//! The work-items of a group execute each statement in lockstep. That is one of the orders that a
//! device may use, and a program without races gives the same result in all.

mod memory;
mod operation;

use crate::ast::*;
use memory::{Access, Address, Memory};
use operation::Lanes;
use std::collections::HashSet;

/// The maximum number of statements that all work-items together may execute.
const MAX_STEP_COUNT: usize = 60_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValidationError {
    Malformed,
    StepLimit,
    /// Overflow, division by zero, or a float that devices may treat differently.
    Arithmetic,
    OutOfBounds,
    Uninitialized,
    Race,
    DivergentBarrier,
}

type Result<T> = std::result::Result<T, ValidationError>;
/// Work-items, by their index in the group.
type WorkItems = Vec<usize>;

struct Interpreter<'a> {
    program: &'a Program,
    memory: Memory,
    group: usize,
    output: Vec<u32>,
    steps: usize,
    barriers_reached: HashSet<*const Stmt>,
}

/// The work-items that left a block before its end.
#[derive(Default)]
struct Exits {
    broke: WorkItems,
    continued: WorkItems,
    returned: Vec<(usize, Lanes)>,
}

/// The output buffer's final contents, and whether some barrier is never reached.
pub fn run_program(program: &Program) -> Result<(Vec<u32>, bool)> {
    let (memory, output) = (Memory::new(program), vec![0; program.count_work_items()]);
    let mut interpreter = Interpreter {
        program,
        memory,
        group: 0,
        output,
        steps: 0,
        barriers_reached: HashSet::new(),
    };
    for group in 0..program.group_count {
        interpreter.group = group;
        interpreter.memory.start_group();
        interpreter.run_block(
            &program.body,
            (0..program.get_group_size()).collect(),
            &mut Exits::default(),
        )?;
    }
    let barriers = crate::walk::list_reachable_statements(program)
        .iter()
        .filter(|statement| matches!(statement, Stmt::Barrier))
        .count();
    interpreter.output.extend(interpreter.memory.read_totals());
    Ok((interpreter.output, interpreter.barriers_reached.len() < barriers))
}

impl Interpreter<'_> {
    /// Returns those of `items` that reach the end of `block`.
    fn run_block(
        &mut self,
        block: &Block,
        mut items: WorkItems,
        exits: &mut Exits,
    ) -> Result<WorkItems> {
        for statement in block {
            self.steps += items.len();
            if self.steps > MAX_STEP_COUNT {
                return Err(ValidationError::StepLimit);
            }
            if !items.is_empty() {
                items = self.run_statement(statement, items, exits)?;
            }
        }
        Ok(items)
    }

    /// Splits `items` into those for which `test` holds and the others.
    fn partition_items(
        &mut self,
        items: WorkItems,
        test: impl Fn(&mut Self, usize) -> Result<bool>,
    ) -> Result<(WorkItems, WorkItems)> {
        let (mut taken, mut not_taken) = (WorkItems::new(), WorkItems::new());
        for item in items {
            if test(self, item)? { taken.push(item) } else { not_taken.push(item) }
        }
        Ok((taken, not_taken))
    }

    fn run_statement(
        &mut self,
        statement: &Stmt,
        items: WorkItems,
        exits: &mut Exits,
    ) -> Result<WorkItems> {
        match statement {
            Stmt::If(condition, then, otherwise) => {
                let (taken, not_taken) = self.partition_items(items, |this, item| {
                    Ok(this.evaluate(condition, item)?[0] != 0)
                })?;
                return Ok([
                    self.run_block(then, taken, exits)?,
                    self.run_block(otherwise, not_taken, exits)?,
                ]
                .concat());
            }
            Stmt::Loop { counter, bound, tests_first, body } => {
                return self.run_loop(*counter, bound, *tests_first, body, items, exits);
            }
            Stmt::Switch(selector, arms) => {
                let chosen = items
                    .iter()
                    .map(|&item| Ok((item, self.evaluate(selector, item)?[0])))
                    .collect::<Result<Vec<_>>>()?;
                let (mut done, mut inside) = (WorkItems::new(), WorkItems::new());
                for (index, (body, falls_through)) in arms.iter().enumerate() {
                    inside.extend(
                        chosen
                            .iter()
                            .filter(|(_, arm)| (*arm as usize).min(arms.len() - 1) == index)
                            .map(|(item, _)| item),
                    );
                    inside = self.run_block(body, inside, exits)?;
                    if !falls_through {
                        done.append(&mut inside);
                    }
                }
                return Ok([done, inside].concat());
            }
            Stmt::Break => exits.broke.extend(items),
            Stmt::Continue => exits.continued.extend(items),
            Stmt::Return(value) => {
                for item in items {
                    exits.returned.push((
                        item,
                        value
                            .as_ref()
                            .map_or(Ok(Lanes::default()), |value| self.evaluate(value, item))?,
                    ));
                }
            }
            Stmt::Barrier if items.len() < self.program.get_group_size() => {
                return Err(ValidationError::DivergentBarrier);
            }
            Stmt::Barrier => {
                self.barriers_reached.insert(statement);
                self.memory.record_barrier();
                return Ok(items);
            }
            Stmt::Call(result, function, arguments) => {
                return self.run_call(
                    *result,
                    &self.program.functions[*function],
                    arguments,
                    items,
                );
            }
            _ => {
                return items
                    .iter()
                    .try_for_each(|&item| self.run_simple_statement(statement, item))
                    .map(|()| items);
            }
        }
        Ok(WorkItems::new())
    }

    fn run_loop(
        &mut self,
        counter: usize,
        bound: &Expr,
        tests_first: bool,
        body: &Block,
        mut items: WorkItems,
        exits: &mut Exits,
    ) -> Result<WorkItems> {
        let (mut done, mut inner) = (WorkItems::new(), Exits::default());
        for iteration in 0.. {
            if iteration > 0 || tests_first {
                let (staying, leaving) = self.partition_items(items, |this, item| {
                    Ok(iteration < this.evaluate(bound, item)?[0])
                })?;
                done.extend(leaving);
                items = staying;
            }
            if items.is_empty() {
                break;
            }
            if iteration > 16 {
                return Err(ValidationError::StepLimit);
            }
            items
                .iter()
                .try_for_each(|&item| self.store_variable(counter, item, UINT, &[iteration; 16]))?;
            items = self.run_block(body, items, &mut inner)?;
            items.append(&mut inner.continued);
        }
        exits.returned.extend(inner.returned);
        Ok([done, inner.broke].concat())
    }

    fn run_call(
        &mut self,
        result: usize,
        function: &Function,
        arguments: &[Argument],
        items: WorkItems,
    ) -> Result<WorkItems> {
        for &item in &items {
            for (&parameter, argument) in function.parameters.iter().zip(arguments) {
                match argument {
                    Argument::Value(value) => {
                        let lanes = self.evaluate(value, item)?;
                        self.store_variable(parameter, item, value.ty, &lanes)?;
                    }
                    Argument::Address(lvalue) => {
                        let target = self.resolve_lvalue(lvalue, item)?.0;
                        self.memory.set_pointer(parameter, item, target);
                    }
                }
            }
        }
        let mut exits = Exits::default();
        for item in self.run_block(&function.body, items.clone(), &mut exits)? {
            exits.returned.push((item, self.evaluate(&function.result, item)?));
        }
        exits.returned.iter().try_for_each(|(item, lanes)| {
            self.store_variable(result, *item, function.result.ty, lanes)
        })?;
        Ok(items)
    }

    /// Executes for `item` a `statement` that is not control flow.
    fn run_simple_statement(&mut self, statement: &Stmt, item: usize) -> Result<()> {
        match statement {
            Stmt::Declare(variable, Some(value)) => {
                let lanes = self.evaluate(value, item)?;
                self.store_variable(*variable, item, value.ty, &lanes)?;
            }
            Stmt::Declare(variable, None) => {
                let size = self.program.compute_size(&self.program.variables[*variable].ty);
                self.memory
                    .access_bytes(
                        self.memory.get_address(*variable, item),
                        size,
                        item,
                        Access::Write,
                    )?
                    .fill(0);
            }
            Stmt::DeclarePointer(pointer, condition, lvalues) => {
                let choice = usize::from(self.evaluate(condition, item)?[0] == 0);
                let target = self.resolve_lvalue(&lvalues[choice], item)?.0;
                self.memory.set_pointer(*pointer, item, target);
            }
            Stmt::Assign(lvalue, value) => {
                let (lanes, address) =
                    (self.evaluate(value, item)?, self.resolve_lvalue(lvalue, item)?.0);
                self.memory.store(address, value.ty, &lanes, item, Access::Write)?;
            }
            Stmt::Copy(to, from) => {
                let ((to, ty), (from, _)) =
                    (self.resolve_lvalue(to, item)?, self.resolve_lvalue(from, item)?);
                let bytes = self
                    .memory
                    .access_bytes(from, self.program.compute_size(&ty), item, Access::Read)?
                    .to_vec();
                self.memory
                    .access_bytes(to, bytes.len(), item, Access::Write)?
                    .copy_from_slice(&bytes);
            }
            Stmt::Emit(value) => {
                let value = self.evaluate(value, item)?[0] as u32;
                let cell = &mut self.output[self.group * self.program.get_group_size() + item];
                *cell = cell.wrapping_mul(31).wrapping_add(value);
            }
            Stmt::Atomic(name, lvalue, value) => {
                let (operand, address) =
                    (self.evaluate(value, item)?[0], self.resolve_lvalue(lvalue, item)?.0);
                let old = self.memory.load(address, UINT, item, Access::Atomic(name))?[0];
                self.memory.store(
                    address,
                    UINT,
                    &[operation::apply_atomic(name, old, operand); 16],
                    item,
                    Access::Atomic(name),
                )?;
            }
            _ => unreachable!("run_statement handles control flow"),
        }
        Ok(())
    }

    fn store_variable(
        &mut self,
        variable: usize,
        item: usize,
        ty: clvet_core::Type,
        lanes: &Lanes,
    ) -> Result<()> {
        self.memory.store(self.memory.get_address(variable, item), ty, lanes, item, Access::Write)
    }

    fn resolve_lvalue(&mut self, lvalue: &Lvalue, item: usize) -> Result<(Address, Ty)> {
        let program = self.program;
        let (mut address, mut ty) = (
            self.memory.get_address(lvalue.variable, item),
            program.get_variable_type(lvalue.variable),
        );
        for step in &lvalue.path {
            let (offset, inner) = match (step, ty) {
                (Step::Index(index), Ty::Array(element, count)) => {
                    let index = Some(self.evaluate(index, item)?[0] as usize)
                        .filter(|&index| index < count);
                    (
                        index.ok_or(ValidationError::OutOfBounds)? * program.compute_size(&element),
                        *element,
                    )
                }
                (&Step::Field(field), Ty::Record(record)) => {
                    let Record { is_union, fields } = &program.records[record];
                    let before = fields[..field].iter().map(|field| program.compute_size(field));
                    (if *is_union { 0 } else { before.sum() }, fields[field].clone())
                }
                (Step::Lane(lane), Ty::Primitive(ty)) => {
                    (lane * ty.scalar.bytes(), Ty::Primitive(ty.scalar.times(1)))
                }
                _ => return Err(ValidationError::Malformed),
            };
            (address, ty) = (address + offset, inner);
        }
        Ok((address, ty))
    }

    /// Every operand is evaluated, also one that C would short-circuit, so each must be defined.
    fn evaluate(&mut self, expr: &Expr, item: usize) -> Result<Lanes> {
        let (mut lanes, [x, y, _]) = (Lanes::default(), self.program.local_size);
        match &expr.node {
            Node::Constant(bits) => lanes[..bits.len()].copy_from_slice(bits),
            Node::KernelValue(kernel_value) => {
                lanes[0] = match *kernel_value {
                    KernelValue::LocalLinearId => item,
                    KernelValue::LocalId(dimension) => {
                        [item % x, item / x % y, item / (x * y)][dimension]
                    }
                    KernelValue::GroupId => self.group,
                    KernelValue::GroupSize => self.program.get_group_size(),
                    KernelValue::Zero => 0,
                    KernelValue::Input(index) => self.program.inputs[index] as usize,
                } as u64;
            }
            Node::Load(lvalue) => {
                let address = self.resolve_lvalue(lvalue, item)?.0;
                lanes = self.memory.load(address, expr.ty, item, Access::Read)?;
            }
            Node::Apply(op, operands) => {
                let mut values = [(expr.ty, lanes); 3];
                for (value, operand) in values.iter_mut().zip(operands) {
                    *value = (operand.ty, self.evaluate(operand, item)?);
                }
                lanes = operation::apply(op, expr.ty, &values[..operands.len()])
                    .ok_or(ValidationError::Arithmetic)?;
            }
        }
        Ok(lanes)
    }
}
