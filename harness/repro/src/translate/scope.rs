//! The variables of the program, and the object or address that each had in the recorded process.

use crate::text;
use crate::trace::{Block, Location, MAX_BLOCK_SIZE, Usage};
use std::collections::{BTreeMap, HashMap};

/// An expression, with the variables in it.
#[derive(Clone, Default)]
pub struct Expression {
    pub code: String,
    pub uses: Vec<String>,
}

impl Expression {
    pub fn constant(code: impl Into<String>) -> Self {
        Self { code: code.into(), uses: Vec::new() }
    }

    pub fn variable(name: String) -> Self {
        Self { uses: vec![name.clone()], code: name }
    }

    pub fn map(self, change: impl FnOnce(&str) -> String) -> Self {
        Self { code: change(&self.code), uses: self.uses }
    }

    pub fn add_offset(self, offset: usize) -> Self {
        if offset == 0 { self } else { self.map(|code| format!("{code} + {offset}")) }
    }
}

/// A binary that the driver returned. It differs between drivers.
pub struct Binary {
    pub bytes: Vec<u8>,
    pub pointer: Expression,
    pub size: String,
}

#[derive(Default)]
pub struct Scope {
    counts: HashMap<String, usize>,
    /// Each with its type. An address that is used again stands for its latest object.
    objects: HashMap<u64, (Expression, &'static str)>,
    /// Each with its variable and its guard.
    blocks: BTreeMap<usize, (Block, String, String)>,
    pub binaries: Vec<Binary>,
    /// The variable of each sync point, by its value and its command buffer.
    pub sync_points: BTreeMap<(u64, u64), String>,
    /// The variable that holds each `CL_MEM_DEVICE_ADDRESS_EXT`, by its value.
    pub device_addresses: BTreeMap<u64, String>,
    /// The variable and the value of `param_value_size_ret` for each query.
    pub sizes: HashMap<(usize, Vec<u64>), (String, u64)>,
    /// The variables that each argument of each kernel was last set to.
    pub kernel_arguments: HashMap<String, BTreeMap<u64, Vec<String>>>,
}

impl Scope {
    pub fn start(&mut self, objects: [u64; 4]) {
        let types = ["cl_platform_id", "cl_device_id", "cl_context", "cl_command_queue"];
        for (object, ty) in objects.into_iter().zip(types) {
            let name = crate::parameter::get_variable_prefix(ty).expect("ty is an object type");
            self.objects.insert(object, (Expression::constant(name), ty));
        }
    }

    /// A new variable name that starts with `prefix`.
    pub fn allocate_name(&mut self, prefix: &str) -> String {
        let count = self.counts.entry(prefix.into()).or_default();
        *count += 1;
        format!("{prefix}{count}")
    }

    /// The platform and the device keep their names when a call lists them.
    pub fn add_object(&mut self, object: u64, expression: Expression, ty: &'static str) {
        let is_predefined = self.objects.get(&object).is_some_and(|(old, _)| old.uses.is_empty());
        if object != 0 && !is_predefined {
            self.objects.insert(object, (expression, ty));
        }
    }

    pub fn find_object(&self, object: u64) -> Option<(Expression, &'static str)> {
        self.objects.get(&object).cloned()
    }

    pub fn add_block(&mut self, block: Block, name: String, guard: String) {
        self.blocks.insert(block.id, (block, name, guard));
    }

    pub fn format_location(&self, location: Location) -> Option<Expression> {
        Some(
            Expression::variable(self.blocks.get(&location.block)?.1.clone())
                .add_offset(location.offset),
        )
    }

    pub fn get_address(&self, block: usize) -> u64 {
        self.blocks[&block].0.address
    }

    pub fn get_guard(&self, block: usize) -> String {
        self.blocks[&block].2.clone()
    }

    /// An address at most `MAX_BLOCK_SIZE` bytes after one that `CL_MEM_DEVICE_ADDRESS_EXT` returned.
    pub fn resolve_device_address(&self, address: u64) -> Option<Expression> {
        let (start, name) = self.device_addresses.range(..=address).next_back()?;
        let offset = usize::try_from(address - start).ok().filter(|&it| it <= MAX_BLOCK_SIZE)?;
        Some(
            Expression::variable(name.clone())
                .map(|name| format!("*(cl_ulong *){name}"))
                .add_offset(offset),
        )
    }

    /// Whether `address` is one that kernels can use, and so differs between runs.
    pub fn is_device_pointer(&self, address: u64) -> bool {
        self.resolve_device_address(address).is_some()
            || address >> 16 != 0
                && self
                    .blocks
                    .values()
                    .any(|(block, ..)| block.usage == Usage::Svm && block.contains(address))
    }

    /// The object or the pointer into persistent memory that a word holds, if it holds one.
    pub fn resolve_word(&self, word: u64) -> Option<Expression> {
        let contains_word = |block: &Block| {
            matches!(block.usage, Usage::HostPtr | Usage::Svm) && block.contains(word)
        };
        self.find_object(word).map(|(expression, _)| expression).or_else(|| {
            let (block, ..) = self.blocks.values().rfind(|(block, ..)| contains_word(block))?;
            self.format_location(Location {
                block: block.id,
                offset: (word - block.address) as usize,
            })
        })
    }

    /// A pointer to these bytes. A long array is added to `globals`.
    pub fn format_data(&mut self, bytes: &[u8], globals: &mut String) -> String {
        let (ty, elements) = text::format_array(bytes);
        if elements.len() <= 4 {
            return format!("({ty}[]){{{}}}", elements.join(", "));
        }
        let name = self.allocate_name("data");
        *globals += &format!(
            "{}\n\n",
            text::wrap_list(&format!("static {ty} {name}[] = {{"), &elements, "};")
        );
        name
    }
}
