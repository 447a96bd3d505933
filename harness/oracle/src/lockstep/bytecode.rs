//! The compiled form of a program: bytecode for a stack machine.

use std::collections::HashMap;

/// A compiled program. Each work-item runs it with a stack of its own.
#[derive(Default)]
pub struct Module {
    pub code: Vec<Op>,
    /// The index in `code` of each label.
    pub labels: Vec<usize>,
    pub variables: Vec<Variable>,
    pub functions: HashMap<String, Function>,
}

pub struct Variable {
    pub name: String,
    pub len: usize,
    pub is_local: bool,
}

#[derive(Clone)]
pub struct Function {
    pub label: usize,
    pub parameters: Vec<(usize, Type)>,
    pub return_type: Type,
}

/// For a pointer, `is_signed` describes the pointee.
#[derive(Clone, Copy, PartialEq)]
pub struct Type {
    pub is_signed: bool,
    pub is_pointer: bool,
}

pub const INT: Type = Type { is_signed: true, is_pointer: false };
pub const UINT: Type = Type { is_signed: false, is_pointer: false };

/// An address is `variable_index << INDEX_BITS | element_index`.
pub const INDEX_BITS: u32 = 40;
pub const LOCAL_FENCE: i64 = 1;
pub const GLOBAL_FENCE: i64 = 2;

#[derive(Clone, Copy)]
pub enum Op {
    Push(i64),
    Pop,
    Duplicate,
    Load,
    /// Pops an address and a value, and pushes the value.
    Store,
    /// Pops a value into this private variable.
    Set(usize),
    Convert(Type),
    Binary(&'static str, Type),
    Jump(usize),
    JumpIfZero(usize),
    Call(usize),
    Return,
    /// The work-item function at this index of [`WORK_ITEM_FUNCTIONS`].
    Query(usize),
    Barrier,
}

pub const WORK_ITEM_FUNCTIONS: [&str; 6] = [
    "get_local_id",
    "get_local_size",
    "get_group_id",
    "get_num_groups",
    "get_global_id",
    "get_global_size",
];

pub type Result<T> = std::result::Result<T, String>;
