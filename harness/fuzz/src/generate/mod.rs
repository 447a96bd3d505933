//! Generates programs that are valid by construction.
//!
//! Two invariants keep them free of races and of divergent barriers. A [`ControlFlow`] knows
//! whether control is uniform, and uniform control flow depends only on uniform values. And between
//! two barriers, shared memory is in one [`Phase`].

mod expression;
mod lvalue;
mod statement;

use crate::ast::*;
use crate::sampling::Sampling;
use clvet_core::Random;
use clvet_core::{Scalar, Type, WIDTHS};
use rand::Rng;

const LOCAL_SIZES: [[usize; 3]; 14] = [
    [1, 1, 1],
    [2, 1, 1],
    [3, 1, 1],
    [8, 1, 1],
    [8, 1, 1],
    [13, 1, 1],
    [16, 1, 1],
    [32, 1, 1],
    [64, 1, 1],
    [4, 4, 1],
    [3, 5, 1],
    [2, 3, 4],
    [1, 6, 1],
    [2, 1, 3],
];
const INPUT_COUNT: usize = 4;
/// How many barriers a function and the kernel may contain, with those of their callees. Some
/// compilers copy all that follows a conditional barrier, so their time doubles with each.
const MAX_FUNCTION_BARRIERS: usize = 2;
const MAX_KERNEL_BARRIERS: usize = 5;

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    /// Each work-item may use the element at this offset from its own, and no other.
    Owned(u64),
    /// Any element may be read, and none written.
    Readable,
    /// The work-items combine values into element 0 of the first `uint` array, with this atomic.
    Combining(&'static str),
    /// Shared memory is not accessed.
    Unknown,
}

/// The control flow at the statement that is being generated.
#[derive(Clone, Copy)]
struct ControlFlow {
    /// All work-items of a group reach this statement together.
    is_uniform: bool,
    depth: usize,
    /// The phase of the loop that `break` and `continue` may leave from here.
    break_to: Option<Phase>,
    continue_to: Option<Phase>,
    /// Work-items may return from here, in this phase if one is given.
    may_return: Option<Option<Phase>>,
}

/// A variable in scope.
#[derive(Clone, Copy)]
struct Binding {
    variable: usize,
    /// It has one value in all work-items of a group.
    is_uniform: bool,
    is_constant: bool,
}

/// Each program omits some features, so that the others are combined more often.
struct Features {
    vectors: bool,
    floats: bool,
    aggregates: bool,
    pointers: bool,
    barriers: bool,
    unreached_barriers: bool,
    atomics: bool,
    exits: bool,
    switches: bool,
    /// How deep expressions nest.
    height: usize,
}

/// The constraints and costs of a call to a function.
#[derive(Clone, Copy)]
struct Callee {
    /// It may execute barriers, so control must be uniform.
    synchronises: bool,
    barriers: usize,
    statements: usize,
}

struct Generator<'a> {
    random: &'a mut Random,
    features: Features,
    program: Program,
    scalars: Vec<Scalar>,
    callees: Vec<Callee>,
    /// The atomic that each cell of the totals is updated with.
    totals: [&'static str; TOTAL_CELL_COUNT],
    scope: Vec<Binding>,
    phase: Phase,
    /// The return type of the current function; `None` in the kernel.
    return_type: Option<Type>,
    /// How many more statements may be generated.
    statement_budget: usize,
    /// How many barriers the current function has, with those of its callees.
    barriers: usize,
}

const ATOMICS: [&str; 6] = ["add", "min", "max", "and", "or", "xor"];

pub fn generate_program(random: &mut Random) -> Program {
    let mut sample_one_in = |n| random.sample_index(n) == 0;
    let features = Features {
        vectors: sample_one_in(2),
        floats: sample_one_in(3),
        aggregates: sample_one_in(2),
        pointers: sample_one_in(2),
        barriers: !sample_one_in(5),
        unreached_barriers: sample_one_in(5),
        atomics: sample_one_in(3),
        exits: sample_one_in(2),
        switches: sample_one_in(3),
        height: random.sample_inclusive(1..=3),
    };
    let inputs =
        (0..INPUT_COUNT)
            .map(|index| {
                if index % 2 == 0 {
                    random.sample_index(5) as u32
                } else {
                    random.next_u64() as u32
                }
            })
            .collect();
    let program = Program {
        local_size: *random.sample_item(&LOCAL_SIZES),
        group_count: random.sample_inclusive(1..=3),
        inputs,
        ..Program::default()
    };
    let mut scalars = vec![
        Scalar::U32,
        Scalar::I32,
        *random.sample_item(&Scalar::INTEGERS),
        *random.sample_item(&Scalar::INTEGERS),
    ];
    scalars.extend(features.floats.then_some(Scalar::F32));
    // The totals start at 0, where `min` and `and` would leave them.
    let totals = [(); TOTAL_CELL_COUNT].map(|()| *random.sample_item(&["add", "max", "or", "xor"]));
    let (callees, scope) = Default::default();
    Generator {
        random,
        features,
        program,
        scalars,
        callees,
        totals,
        scope,
        phase: Phase::Unknown,
        return_type: None,
        statement_budget: 0,
        barriers: 0,
    }
    .finish()
}

impl Generator<'_> {
    fn sample_one_in(&mut self, n: usize) -> bool {
        self.random.sample_index(n) == 0
    }

    fn sample_one_of(&mut self, words: &[&'static str]) -> &'static str {
        self.random.sample_item::<&str>(words)
    }

    fn finish(mut self) -> Program {
        self.add_variable(Ty::Primitive(UINT), Storage::Totals);
        if self.features.barriers {
            self.add_variable(Ty::Primitive(UINT), Storage::LOCAL);
            let ty = Ty::Primitive(self.sample_primitive());
            self.add_variable(ty, Storage::LOCAL);
            if self.sample_one_in(3) {
                self.add_variable(Ty::Primitive(UINT), Storage::GLOBAL);
            }
        }
        for _ in 0..3 * usize::from(self.features.aggregates) {
            let record = self.generate_record();
            self.program.records.push(record);
        }
        for _ in 0..self.random.sample_index(3) {
            self.generate_function();
        }
        self.program.body = self.generate_kernel();
        self.program
    }

    fn add_variable(&mut self, ty: Ty, storage: Storage) -> usize {
        self.program.variables.push(Variable { ty, storage });
        self.program.variables.len() - 1
    }

    fn declare_variable(&mut self, ty: Ty, storage: Storage, is_uniform: bool) -> usize {
        let variable = self.add_variable(ty, storage);
        self.scope.push(Binding { variable, is_uniform, is_constant: false });
        variable
    }

    /// The arrays that the work-items of a group share.
    fn list_shared_arrays(&self) -> Vec<usize> {
        let is_array = |index: &usize| {
            matches!(self.program.variables[*index].storage, Storage::LOCAL | Storage::GLOBAL)
        };
        (0..self.program.variables.len()).filter(is_array).collect()
    }

    fn sample_primitive(&mut self) -> Type {
        let width = if self.features.vectors && self.sample_one_in(2) {
            *self.random.sample_item(&WIDTHS)
        } else {
            1
        };
        self.random.sample_item(&self.scalars).times(width)
    }

    fn sample_type(&mut self) -> Ty {
        let records = self.program.records.len();
        let ty = if records > 0 && self.sample_one_in(3) {
            Ty::Record(self.random.sample_index(records))
        } else {
            Ty::Primitive(self.sample_primitive())
        };
        if self.features.aggregates && self.sample_one_in(4) {
            Ty::Array(ty.into(), self.random.sample_inclusive(1..=4))
        } else {
            ty
        }
    }

    fn generate_record(&mut self) -> Record {
        if self.sample_one_in(3) {
            let (scalar, other) = (
                *self.random.sample_item(&Scalar::INTEGERS),
                *self.random.sample_item(&Scalar::INTEGERS),
            );
            let array = Ty::Array(Ty::Primitive(other.times(1)).into(), 16 / other.bytes());
            return Record {
                is_union: true,
                fields: vec![Ty::Primitive(scalar.times(16 / scalar.bytes())), array],
            };
        }
        Record {
            is_union: false,
            fields: (0..self.random.sample_inclusive(1..=4)).map(|_| self.sample_type()).collect(),
        }
    }

    /// A function with barriers starts and ends in the phase `Owned(0)`.
    fn generate_function(&mut self) {
        let synchronises = self.features.barriers && self.sample_one_in(2);
        let result = self.sample_primitive();
        let statements = self.random.sample_inclusive(3..=9);
        (self.scope, self.return_type, self.statement_budget, self.barriers) =
            (Vec::new(), Some(result), statements, 0);
        self.phase = if synchronises { Phase::Owned(0) } else { Phase::Unknown };
        // The first parameter is a `uint`, which is uniform in a function with barriers.
        let mut parameters =
            vec![self.declare_variable(Ty::Primitive(UINT), Storage::PRIVATE, synchronises)];
        for _ in 0..self.random.sample_index(3) {
            let is_pointer = self.features.pointers && self.sample_one_in(2);
            let ty = if is_pointer {
                self.sample_pointee_type()
            } else {
                Ty::Primitive(self.sample_primitive())
            };
            parameters.push(self.declare_variable(
                ty,
                if is_pointer { Storage::Pointer } else { Storage::PRIVATE },
                false,
            ));
        }
        let flow = ControlFlow {
            is_uniform: synchronises,
            depth: 1,
            break_to: None,
            continue_to: None,
            may_return: Some(Some(self.phase)),
        };
        let body = self.generate_statements(flow, usize::MAX);
        let result = self.generate_stored_value(result, false);
        self.program.functions.push(Function { parameters, body, result });
        self.callees.push(Callee { synchronises, barriers: self.barriers, statements });
    }

    fn generate_kernel(&mut self) -> Block {
        (self.scope, self.return_type, self.phase, self.barriers) =
            (Vec::new(), None, Phase::Unknown, 0);
        let mut body = Block::new();
        for array in self.list_shared_arrays() {
            let Ty::Primitive(ty) = self.program.variables[array].ty else {
                unreachable!("shared arrays hold primitives")
            };
            body.push(Stmt::Assign(
                lvalue::index_owned_element(array, 0),
                self.generate_stored_value(ty, false),
            ));
        }
        self.phase = Phase::Owned(0);
        for _ in 0..self.random.sample_inclusive(2..=5) {
            body.push(self.generate_declaration(true));
        }
        let flow = ControlFlow {
            is_uniform: true,
            depth: 0,
            break_to: None,
            continue_to: None,
            may_return: Some(None),
        };
        self.statement_budget = self.random.sample_inclusive(8..=32);
        body.extend(self.generate_statements(flow, usize::MAX));
        body.extend(self.emit_scope(0));
        // Past the last barrier, work-items may leave one by one.
        self.statement_budget = self.random.sample_inclusive(0..=6);
        body.extend(
            self.generate_statements(ControlFlow { is_uniform: false, ..flow }, usize::MAX),
        );
        for array in self.list_shared_arrays() {
            let value = self.generate_shared_load(array);
            body.extend(value.map(|value| Stmt::Emit(self.hash_to_uint(value))));
        }
        body
    }
}
