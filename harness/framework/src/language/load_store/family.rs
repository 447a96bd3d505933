//! A family of load or store functions, and the source of its kernel.

use super::access::{Access, BLOCK_LEN, LOCAL_SIZE, WINDOW_LEN};
use crate::source::{format_macro, format_switch_cases};
use clvet_core::Scalar;
use clvet_oracle::float::Rounding;

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Load,
    Store,
}

/// The overloads that differ only in their [`Access`].
#[derive(Clone, Copy)]
pub struct Family {
    pub direction: Direction,
    /// The pointee type. If `value` differs, these are the functions for halves.
    pub element: Scalar,
    /// The component type of the vectors that are returned or passed.
    pub value: Scalar,
    /// The rounding mode in the function's name.
    pub rounding: Option<Rounding>,
}

pub fn format_rounding_suffix(rounding: Option<Rounding>) -> String {
    rounding.map(|rounding| format!("_{}", rounding.suffix())).unwrap_or_default()
}

impl Family {
    pub(super) fn format_function_name(self, access: Access) -> String {
        let prefix = if self.direction == Direction::Load { "vload" } else { "vstore" };
        let aligned = if access.is_aligned { "a" } else { "" };
        let half = if self.element == self.value { "" } else { "_half" };
        let width = self.value.times(access.width).suffix();
        format!("{prefix}{aligned}{half}{width}{}", format_rounding_suffix(self.rounding))
    }

    pub(super) fn get_input_and_result_types(self) -> (Scalar, Scalar) {
        match self.direction {
            Direction::Load => (self.element, self.value),
            Direction::Store => (self.value, self.element),
        }
    }

    fn format_call(self, access: Access) -> String {
        let (function, vector) =
            (self.format_function_name(access), self.value.times(access.width));
        let macro_suffix = if access.width == 3 { "3" } else { "" };
        if self.direction == Direction::Load {
            let arguments = access.format_arguments(&format!("const {}", self.element));
            format!("PUT{macro_suffix}({vector}, {function}({arguments}))")
        } else {
            format!(
                "{function}(GET{macro_suffix}({vector}), {})",
                access.format_arguments(self.element.c_name())
            )
        }
    }

    /// Formats the pragma and the macros that precede the kernel template.
    pub(super) fn format_macros(self, accesses: &[Access]) -> String {
        let Self { direction, element, value, .. } = self;
        let macro_name = if direction == Direction::Load { "LOADS" } else { "STORES" };
        let calls = accesses.iter().map(|&access| self.format_call(access) + ";");
        // The functions for halves require no extension, so the kernel cannot use `half16`.
        let block = if element == value { element } else { element.unsigned() };
        format!(
            "{}#define BLOCK {block}16\n#define VALUE {value}\n#define GROUP {LOCAL_SIZE}\n\
             #define RUN {BLOCK_LEN}\n#define WINDOW {WINDOW_LEN}\n{}",
            value.pragma(),
            format_macro(macro_name, format_switch_cases(calls))
        )
    }
}
