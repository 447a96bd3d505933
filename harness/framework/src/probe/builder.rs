//! Collects the code, inputs and expected results of a probe for one work-item.

use super::components::{
    encode_component, encode_components, format_typed_literal, sample_component, wrap_integer,
};
use crate::prelude::*;
use std::fmt::{self, Display, Write};
use std::ops::RangeInclusive;
use std::sync::Arc;

/// The alignment of the largest type, and so of each work-item's inputs and results.
pub(crate) const ALIGNMENT: usize = 128;

/// Called once for each work-item. It must generate the same code every time.
pub type Probe = Arc<dyn Fn(&mut ProbeBuilder) + Send + Sync>;

pub fn create_probe(generate: impl Fn(&mut ProbeBuilder) + Send + Sync + 'static) -> Probe {
    Arc::new(generate)
}

/// A variable of the probe, which is displayed as its name. Floating-point values are integers.
#[derive(Clone)]
pub struct Variable {
    name: String,
    pub ty: Type,
    pub components: Vec<i128>,
}

impl Display for Variable {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.name)
    }
}

pub(crate) struct Expectation {
    /// The offset from the work-item's `results`.
    pub offset: usize,
    pub ty: Type,
    /// The code that computes the result, for messages.
    pub code: String,
    /// The acceptable bits of each component.
    pub components: Vec<RangeInclusive<u64>>,
}

/// An additional kernel parameter of a probe, with its argument.
pub(crate) struct Parameter {
    pub declaration: String,
    pub bytes: Vec<u8>,
    pub is_buffer: bool,
}

pub struct ProbeBuilder {
    /// `None` only in unit tests.
    pub(crate) device: Option<Device>,
    pub depth: Depth,
    /// For choices that affect the code: the same in every work-item and with every seed.
    pub code_rng: Random,
    /// For values that all work-items share.
    pub uniform_rng: Random,
    varying_rng: Random,
    is_folded: bool,
    pub(crate) has_own_kernel: bool,
    pub(crate) definitions: Vec<String>,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) body: String,
    /// The offset in `body` of the code that the next expectation quotes.
    unquoted_offset: usize,
    pub(crate) inputs: Vec<u8>,
    variables: Vec<Variable>,
    pub(crate) expectations: Vec<Expectation>,
    /// The number of bytes of `results` in use.
    pub(crate) result_size: usize,
}

impl ProbeBuilder {
    pub(crate) fn new(
        label: &str,
        item_index: usize,
        depth: Depth,
        create_rng: impl Fn(&str) -> Random,
    ) -> Self {
        Self {
            device: None,
            depth,
            code_rng: Random::new(0, label),
            uniform_rng: create_rng(label),
            varying_rng: create_rng(&format!("{label}_{item_index}")),
            is_folded: false,
            has_own_kernel: false,
            definitions: Vec::new(),
            parameters: Vec::new(),
            body: String::new(),
            unquoted_offset: 0,
            inputs: Vec::new(),
            variables: Vec::new(),
            expectations: Vec::new(),
            result_size: 0,
        }
    }

    pub fn device(&self) -> &Device {
        self.device.as_ref().expect("ProbeRunner sets the device")
    }

    /// Makes later operands literals, which the compiler can constant-fold, instead of loads.
    pub fn enable_folding(&mut self) {
        self.is_folded = true;
    }

    pub fn is_folded(&self) -> bool {
        self.is_folded
    }

    /// Makes the probe the body of a kernel, so that it can declare local and constant variables.
    pub fn use_own_kernel(&mut self) {
        self.has_own_kernel = true;
    }

    /// Adds `code` at program scope. Equal definitions of several probes appear once.
    pub fn add_definition(&mut self, code: impl Display) {
        self.definitions.push(code.to_string());
    }

    pub fn add_line(&mut self, code: impl Display) {
        writeln!(self.body, "  {code}").unwrap();
    }

    /// Adds a kernel argument that passes `bytes` by value.
    pub fn add_value_argument(&mut self, declaration: String, bytes: Vec<u8>) {
        self.use_own_kernel();
        self.parameters.push(Parameter { declaration, bytes, is_buffer: false });
    }

    /// Adds a kernel argument that points to `bytes`.
    pub fn add_buffer_argument(&mut self, declaration: String, bytes: Vec<u8>) {
        self.use_own_kernel();
        self.parameters.push(Parameter { declaration, bytes, is_buffer: true });
    }

    /// The RNG for this work-item's values.
    pub fn value_rng(&mut self) -> &mut Random {
        if self.is_folded { &mut self.uniform_rng } else { &mut self.varying_rng }
    }

    /// Returns an expression for a global pointer to a copy of `bytes`.
    pub fn add_input(&mut self, pointee: impl Display, alignment: usize, bytes: &[u8]) -> String {
        let offset = self.inputs.len().next_multiple_of(alignment);
        self.inputs.resize(offset, 0);
        self.inputs.extend(bytes);
        format!("((global const {pointee} *)(inputs + {offset}))")
    }

    /// Returns an expression with these `components`: a load, or a literal if folding is enabled.
    pub fn add_operand(&mut self, ty: Type, components: &[i128]) -> String {
        if self.is_folded {
            return format_typed_literal(ty, components);
        }
        let mut bytes = encode_components(ty.scalar, components);
        bytes.resize(ty.bytes(), 0);
        self.add_input(ty, ty.bytes(), &bytes) + "[0]"
    }

    /// Declares a variable whose components come from `sample`.
    pub fn declare_variable(
        &mut self,
        ty: Type,
        mut sample: impl FnMut(&mut Random) -> i128,
    ) -> Variable {
        let components: Vec<_> =
            (0..ty.width).map(|_| wrap_integer(ty.scalar, sample(self.value_rng()))).collect();
        let name = format!("v{}", self.variables.len());
        let operand = self.add_operand(ty, &components);
        self.add_line(format_args!("{ty} {name} = {operand};"));
        self.unquoted_offset = self.body.len();
        let variable = Variable { name, ty, components };
        self.variables.push(variable.clone());
        variable
    }

    /// Declares a variable whose components come from [`sample_component`].
    pub fn declare_random(&mut self, ty: Type) -> Variable {
        self.declare_variable(ty, |random| sample_component(ty.scalar, random))
    }

    /// Reserves `size` bytes of this work-item's `results`, and returns their offset.
    pub fn reserve_results(&mut self, size: usize, alignment: usize) -> usize {
        let offset = self.result_size.next_multiple_of(alignment);
        self.result_size = offset + size;
        offset
    }

    /// Returns an expression for a pointer to `size` bytes of this work-item's global memory.
    pub fn allocate_scratch(&mut self, pointee: impl Display, size: usize) -> String {
        format!("((global {pointee} *)(results + {}))", self.reserve_results(size, ALIGNMENT))
    }

    /// Expects the probe to store `components` at `offset` from `results`.
    pub fn expect_stored(&mut self, offset: usize, ty: Type, label: &str, components: &[i128]) {
        let components = to_exact_ranges(ty, components);
        self.expectations.push(Expectation { offset, ty, code: label.into(), components });
    }

    /// Expects `expression` to have type `ty` and these `components`. Omitted ones are undefined.
    pub fn expect(&mut self, ty: Type, expression: impl Display, components: &[i128]) {
        self.expect_bits(ty, expression, to_exact_ranges(ty, components));
    }

    pub fn expect_int(&mut self, expression: impl Display, expected: usize) {
        self.expect(Scalar::I32.times(1), expression, &[expected as i128]);
    }

    /// Like [`ProbeBuilder::expect`], with a range of bits for each component.
    pub fn expect_bits(
        &mut self,
        ty: Type,
        expression: impl Display,
        components: Vec<RangeInclusive<u64>>,
    ) {
        let lines = self.body[self.unquoted_offset..].lines();
        let preceding_code: String = lines.map(|line| format!("{} ", line.trim())).collect();
        let lvalue = self.add_expectation(ty, format!("{preceding_code}{expression}"), components);
        self.add_line(format_args!("{lvalue} = ({expression});"));
        self.unquoted_offset = self.body.len();
    }

    /// Returns the l-value to which the probe must assign the result.
    pub(crate) fn add_expectation(
        &mut self,
        ty: Type,
        code: String,
        components: Vec<RangeInclusive<u64>>,
    ) -> String {
        let offset = self.reserve_results(ty.bytes(), ty.bytes());
        self.expectations.push(Expectation { offset, ty, code, components });
        format!("*(global {ty} *)(results + {offset})")
    }

    /// Formats the variables that `code` names, with their values.
    pub(crate) fn format_variables(&self, code: &str) -> String {
        let is_named = |variable: &&Variable| {
            code.split(|c: char| !c.is_ascii_alphanumeric()).any(|token| token == variable.name)
        };
        let format_variable = |variable: &Variable| {
            format!(", {} {variable} = {:?}", variable.ty, variable.components)
        };
        self.variables.iter().filter(is_named).map(format_variable).collect()
    }
}

fn to_exact_ranges(ty: Type, components: &[i128]) -> Vec<RangeInclusive<u64>> {
    components
        .iter()
        .map(|&value| encode_component(ty.scalar, value))
        .map(|bits| bits..=bits)
        .collect()
}
