//! A generated program. Expressions have no side effects, so no order of evaluation matters.

use clvet_core::{AddressSpace, Scalar, Type};

pub const UINT: Type = Scalar::U32.times(1);
pub const INT: Type = Scalar::I32.times(1);
/// How many cells after the work-items' own the output has, for atomics.
pub const TOTAL_CELL_COUNT: usize = 2;

#[derive(Clone, Debug, PartialEq)]
pub enum Ty {
    Primitive(Type),
    Array(Box<Ty>, usize),
    /// An index into [`Program::records`].
    Record(usize),
}

/// The members of a union have one size and no padding, so each of its bytes is always defined.
#[derive(Clone, Debug)]
pub struct Record {
    pub is_union: bool,
    pub fields: Vec<Ty>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// Outside the private address space, an array with an element for each work-item of the group.
    Memory(AddressSpace),
    /// Points to a private object of the variable's type.
    Pointer,
    /// The cells of the output that all groups update atomically.
    Totals,
}

impl Storage {
    pub const PRIVATE: Self = Self::Memory(AddressSpace::Private);
    pub const LOCAL: Self = Self::Memory(AddressSpace::Local);
    pub const GLOBAL: Self = Self::Memory(AddressSpace::Global);
}

#[derive(Clone, Debug)]
pub struct Variable {
    /// For shared storage, the type of an element.
    pub ty: Ty,
    pub storage: Storage,
}

impl Variable {
    pub fn is_shared(&self) -> bool {
        !matches!(self.storage, Storage::PRIVATE | Storage::Pointer)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Field(usize),
    Index(Expr),
    Lane(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Lvalue {
    pub variable: usize,
    pub path: Vec<Step>,
}

/// A `uint` that is an ID, a size or an argument of the kernel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KernelValue {
    /// The work-item's linear index in its group.
    LocalLinearId,
    LocalId(usize),
    GroupId,
    GroupSize,
    /// An argument that is 0.
    Zero,
    /// An element of the input buffer.
    Input(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    /// `+ - * / % & | ^ << >>`
    Arithmetic(&'static str),
    /// `< <= == !=`
    Compare(&'static str),
    /// `&& ||`, on scalars
    Logic(&'static str),
    Complement,
    /// `?:` with a scalar condition
    Conditional,
    Builtin(&'static str),
    Convert {
        saturated: bool,
    },
    Reinterpret,
    Swizzle(Vec<usize>),
    /// A vector literal of smaller vectors or scalars.
    Construct,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    /// The bits of each lane.
    Constant(Vec<u64>),
    KernelValue(KernelValue),
    Load(Lvalue),
    Apply(Op, Vec<Expr>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub ty: Type,
    pub node: Node,
}

impl Expr {
    pub fn splat(ty: Type, bits: u64) -> Self {
        Self { ty, node: Node::Constant(vec![bits & ty.scalar.mask(); ty.width]) }
    }

    pub fn from_kernel_value(kernel_value: KernelValue) -> Self {
        Self { ty: UINT, node: Node::KernelValue(kernel_value) }
    }

    pub fn apply(ty: Type, op: Op, operands: impl Into<Vec<Expr>>) -> Self {
        Self { ty, node: Node::Apply(op, operands.into()) }
    }

    pub fn apply_binary(self, symbol: &'static str, other: Expr) -> Self {
        Self::apply(self.ty, Op::Arithmetic(symbol), [self, other])
    }

    pub fn apply_binary_constant(self, symbol: &'static str, bits: u64) -> Self {
        let other = Self::splat(self.ty, bits);
        self.apply_binary(symbol, other)
    }
}

pub type Block = Vec<Stmt>;

#[derive(Clone, Debug)]
pub enum Argument {
    Value(Expr),
    Address(Lvalue),
}

#[derive(Clone, Debug)]
pub enum Stmt {
    /// Without a value, the variable is all zeros.
    Declare(usize, Option<Expr>),
    /// Declares a pointer to the first lvalue if the condition holds, and else to the second.
    DeclarePointer(usize, Expr, [Lvalue; 2]),
    Assign(Lvalue, Expr),
    /// Assigns a whole struct or union.
    Copy(Lvalue, Lvalue),
    /// Mixes a `uint` into the work-item's cell of the output.
    Emit(Expr),
    If(Expr, Block, Block),
    /// Counts from 0 while the counter is below the bound, which is tested first or last.
    Loop {
        counter: usize,
        bound: Expr,
        tests_first: bool,
        body: Block,
    },
    /// Arms for 0, 1 and so on, the last being the default; each with whether it falls through.
    Switch(Expr, Vec<(Block, bool)>),
    Break,
    Continue,
    Return(Option<Expr>),
    Barrier,
    /// A commutative 32-bit atomic, by the suffix of its name.
    Atomic(&'static str, Lvalue, Expr),
    /// Declares the variable, holding what the function returns.
    Call(usize, usize, Vec<Argument>),
}

#[derive(Clone, Debug)]
pub struct Function {
    pub parameters: Vec<usize>,
    pub body: Block,
    /// Returned at the end of the body.
    pub result: Expr,
}

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub local_size: [usize; 3],
    pub group_count: usize,
    pub inputs: Vec<u32>,
    pub records: Vec<Record>,
    pub variables: Vec<Variable>,
    /// A function only calls those before it.
    pub functions: Vec<Function>,
    pub body: Block,
}

impl Program {
    pub fn get_group_size(&self) -> usize {
        self.local_size.iter().product()
    }

    pub fn count_work_items(&self) -> usize {
        self.get_group_size() * self.group_count
    }

    /// Excludes padding between fields, which no generated program can observe.
    pub fn compute_size(&self, ty: &Ty) -> usize {
        match ty {
            Ty::Primitive(ty) => ty.bytes(),
            Ty::Array(element, count) => self.compute_size(element) * count,
            Ty::Record(index) => {
                let Record { is_union, fields } = &self.records[*index];
                fields
                    .iter()
                    .take(if *is_union { 1 } else { fields.len() })
                    .map(|field| self.compute_size(field))
                    .sum()
            }
        }
    }

    /// The type of the whole variable.
    pub fn get_variable_type(&self, variable: usize) -> Ty {
        let Variable { ty, storage } = self.variables[variable].clone();
        match storage {
            Storage::PRIVATE | Storage::Pointer => ty,
            Storage::Memory(_) => Ty::Array(ty.into(), self.get_group_size()),
            Storage::Totals => Ty::Array(ty.into(), TOTAL_CELL_COUNT),
        }
    }
}
