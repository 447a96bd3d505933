//! Runs the work-items of each group one after another, from barrier to barrier.

use super::bytecode::{Function, GLOBAL_FENCE, INDEX_BITS, LOCAL_FENCE, Module, Op, Result, Type};
use std::collections::HashMap;

/// Sizes in work-items. The last group along a dimension may be smaller than `local`.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    pub global: [usize; 3],
    pub local: [usize; 3],
}

pub enum Argument<'a> {
    Value(u32),
    Global(&'a mut [u32]),
    /// This many words of local memory.
    Local(usize),
}

/// A work-item that executes more operations between two barriers is in an infinite loop.
const MAX_STEP_COUNT: usize = 1 << 20;

/// The work-item that made an access. `epoch` counts the earlier fences on that address space.
#[derive(Clone, Copy)]
struct AccessRecord {
    group: usize,
    item: usize,
    epoch: usize,
}

impl AccessRecord {
    fn races_with(self, current: AccessRecord) -> bool {
        self.group != current.group || self.epoch == current.epoch && self.item != current.item
    }
}

#[derive(Clone, Copy, Default)]
struct Cell {
    value: Option<i64>,
    write: Option<AccessRecord>,
    /// The earliest read that a write may still race with.
    read: Option<AccessRecord>,
}

/// A variable or a buffer that work-items share.
struct SharedMemory {
    cells: Vec<Cell>,
    fence: i64,
}

#[derive(Default)]
struct WorkItem {
    index: usize,
    /// The results of the work-item functions, in each dimension.
    query_results: [[usize; 6]; 3],
    program_counter: usize,
    stack: Vec<i64>,
    return_addresses: Vec<usize>,
    private: HashMap<i64, i64>,
}

struct Machine<'a> {
    module: &'a Module,
    /// Indexed by variable, and then by kernel argument.
    shared: Vec<Option<SharedMemory>>,
    group: usize,
    /// Indexed by fence flag.
    epochs: [usize; 3],
}

fn to_coordinates(index: usize, [x, y, _]: [usize; 3]) -> [usize; 3] {
    [index % x, index / x % y, index / x / y]
}

pub fn run_kernel(
    module: &Module,
    kernel: &Function,
    grid: Grid,
    args: &mut [Argument],
) -> Result<()> {
    let local = |len| SharedMemory { cells: vec![Cell::default(); len], fence: LOCAL_FENCE };
    let mut shared: Vec<_> =
        module.variables.iter().map(|v| v.is_local.then(|| local(v.len))).collect();
    let mut stack = Vec::new();
    for argument in args.iter() {
        let cell = |&word: &u32| Cell { value: Some(word.into()), ..Cell::default() };
        let address = (shared.len() as i64) << INDEX_BITS;
        stack.push(if let Argument::Value(value) = *argument { value.into() } else { address });
        shared.push(match argument {
            Argument::Value(_) => None,
            Argument::Local(len) => Some(local(*len)),
            Argument::Global(words) => {
                Some(SharedMemory { cells: words.iter().map(cell).collect(), fence: GLOBAL_FENCE })
            }
        });
    }
    let mut machine = Machine { module, shared, group: 0, epochs: [0; 3] };
    let group_counts = [0, 1, 2].map(|d| grid.global[d].div_ceil(grid.local[d]));
    for group in 0..group_counts.iter().product() {
        let group_id = to_coordinates(group, group_counts);
        let first_id = [0, 1, 2].map(|d| group_id[d] * grid.local[d]);
        let size = [0, 1, 2].map(|d| grid.local[d].min(grid.global[d] - first_id[d]));
        let item = |index| {
            let id = to_coordinates(index, size);
            let query_results = [0, 1, 2].map(|d| {
                [id[d], size[d], group_id[d], group_counts[d], first_id[d] + id[d], grid.global[d]]
            });
            let program_counter = module.labels[kernel.label];
            WorkItem {
                index,
                query_results,
                program_counter,
                stack: stack.clone(),
                ..WorkItem::default()
            }
        };
        machine.run_group(group, (0..size.iter().product()).map(item).collect())?;
    }
    for (argument, shared) in args.iter_mut().zip(&machine.shared[module.variables.len()..]) {
        if let (Argument::Global(words), Some(shared)) = (argument, shared) {
            let values = shared.cells.iter().filter_map(|cell| cell.value);
            words.iter_mut().zip(values).for_each(|(word, value)| *word = value as u32);
        }
    }
    Ok(())
}

impl Machine<'_> {
    fn run_group(&mut self, group: usize, mut items: Vec<WorkItem>) -> Result<()> {
        self.group = group;
        for shared in self.shared.iter_mut().flatten().filter(|s| s.fence == LOCAL_FENCE) {
            shared.cells.fill(Cell::default());
        }
        loop {
            let mut barriers = Vec::new();
            for item in &mut items {
                let flags = self.run_to_barrier(item)?;
                barriers.push(
                    flags.map(|flags| (flags, item.program_counter, item.return_addresses.clone())),
                );
            }
            if barriers.iter().any(|barrier| *barrier != barriers[0]) {
                return Err("divergent barrier: not all work-items of the group reach it".into());
            }
            let Some((flags, ..)) = barriers[0] else { return Ok(()) };
            for fence in [LOCAL_FENCE, GLOBAL_FENCE] {
                self.epochs[fence as usize] += usize::from(flags & fence != 0);
            }
        }
    }

    /// Runs up to a barrier and returns its flags, or runs to the end of the kernel.
    fn run_to_barrier(&mut self, item: &mut WorkItem) -> Result<Option<i64>> {
        let module = self.module;
        for _ in 0..MAX_STEP_COUNT {
            let op = module.code[item.program_counter];
            item.program_counter += 1;
            let top = match op {
                Op::Push(_) | Op::Jump(_) | Op::Call(_) => 0,
                _ => item.stack.pop().ok_or("too few arguments")?,
            };
            let result = match op {
                Op::Push(value) => Some(value),
                Op::Pop => None,
                Op::Duplicate => {
                    item.stack.push(top);
                    Some(top)
                }
                Op::Load => Some(self.access_memory(item, top, None)?),
                Op::Store => {
                    let address = item.stack.pop().ok_or("stack underflow in a store")?;
                    Some(self.access_memory(item, address, Some(top))?)
                }
                Op::Set(variable) => {
                    self.access_memory(item, (variable as i64) << INDEX_BITS, Some(top))?;
                    None
                }
                Op::Convert(ty) => Some(convert_value(top, ty)),
                Op::Binary(operator, ty) => Some(apply_binary(
                    operator,
                    item.stack.pop().ok_or("stack underflow in a binary operator")?,
                    top,
                    ty,
                )?),
                Op::Jump(label) | Op::JumpIfZero(label) | Op::Call(label) => {
                    item.return_addresses
                        .extend(matches!(op, Op::Call(_)).then_some(item.program_counter));
                    item.program_counter =
                        if top == 0 { module.labels[label] } else { item.program_counter };
                    None
                }
                Op::Return => {
                    let Some(caller) = item.return_addresses.pop() else { return Ok(None) };
                    item.program_counter = caller;
                    Some(top)
                }
                Op::Query(query) => Some(
                    item.query_results.get(top as usize).ok_or("dimindx is greater than 2")?[query]
                        as i64,
                ),
                Op::Barrier => {
                    item.stack.push(0);
                    return Ok(Some(top));
                }
            };
            item.stack.extend(result);
        }
        Err("infinite loop".into())
    }

    /// Stores `new_value`, if given, and returns the value at `address`.
    fn access_memory(
        &mut self,
        item: &mut WorkItem,
        address: i64,
        new_value: Option<i64>,
    ) -> Result<i64> {
        let (variable_index, index) = (address >> INDEX_BITS, address & ((1 << INDEX_BITS) - 1));
        let variable = self.module.variables.get(variable_index as usize);
        let format_error = |message: &str| {
            format!("{message}: {}[{index}]", variable.map_or("an argument", |v| &v.name))
        };
        let value = if let Some(Some(shared)) = self.shared.get_mut(variable_index as usize) {
            let epoch = self.epochs[shared.fence as usize];
            let current = AccessRecord { group: self.group, item: item.index, epoch };
            let races = |record: Option<AccessRecord>| {
                record.is_some_and(|record| record.races_with(current))
            };
            let cell = shared.cells.get_mut(index as usize);
            let cell = cell.ok_or_else(|| format_error("out of bounds"))?;
            if races(cell.write) || new_value.is_some() && races(cell.read) {
                return Err(format_error("data race"));
            }
            if new_value.is_some() {
                (cell.value, cell.write) = (new_value, Some(current));
            } else if !races(cell.read) {
                cell.read = Some(current);
            }
            cell.value
        } else if variable.is_some_and(|variable| (index as usize) < variable.len) {
            item.private.extend(new_value.map(|value| (address, value)));
            item.private.get(&address).copied()
        } else {
            return Err(format_error("out of bounds"));
        };
        value.ok_or_else(|| format_error("uninitialised read"))
    }
}

fn convert_value(value: i64, ty: Type) -> i64 {
    match ty {
        Type { is_pointer: true, .. } => value,
        Type { is_signed: true, .. } => (value as i32).into(),
        Type { is_signed: false, .. } => (value as u32).into(),
    }
}

fn apply_binary(operator: &str, left: i64, right: i64, ty: Type) -> Result<i64> {
    let (a, b) = (convert_value(left, ty), convert_value(right, ty));
    let exact = match operator {
        "+" => a + b,
        "-" => a - b,
        "*" => a.wrapping_mul(b),
        "/" => a.checked_div(b).ok_or("division by zero")?,
        "%" => a.checked_rem(b).ok_or("division by zero")?,
        "&" => a & b,
        "|" => a | b,
        "^" => a ^ b,
        "<<" => a << (b & 31),
        ">>" => a >> (b & 31),
        "==" => (a == b).into(),
        "!=" => (a != b).into(),
        "<" => (a < b).into(),
        ">" => (a > b).into(),
        "<=" => (a <= b).into(),
        _ => (a >= b).into(),
    };
    let result = convert_value(exact, ty);
    if ty.is_signed && result != exact { Err("signed overflow".into()) } else { Ok(result) }
}
