//! The description of a collective call, and of the work-items that make it.

use clvet_core::{Scalar, Type};
use clvet_oracle::collective::{Function, Span};

pub const INT: Type = Scalar::I32.times(1);
/// The bit of a work-item's selector that makes it active in [`ControlFlow::Divergent`].
pub(super) const ACTIVE_BIT_INDEX: u32 = 20;

/// The groups on which a collective function operates.
#[derive(Clone, Copy)]
pub enum GroupKind {
    WorkGroup,
    SubGroup,
}

/// The control flow around the calls.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ControlFlow {
    Converged,
    /// Only some work-items of a group make the call.
    Divergent,
    /// Only some groups make the call.
    PerGroup,
    Looped,
}

/// One overload of a builtin. A clustered one is run with every cluster size.
#[derive(Clone)]
pub struct CollectiveCall {
    pub name: String,
    pub function: Function,
    /// The type of the first argument.
    pub ty: Type,
}

impl CollectiveCall {
    pub(super) fn get_result_type(&self) -> Type {
        use Function::*;
        match self.function {
            Elect | AllEqual | InverseBallot | BitExtract => INT,
            Ballot | Mask(_) => Scalar::U32.times(4),
            BitCount(_) | FindLowest | FindHighest => Scalar::U32.times(1),
            _ => self.ty,
        }
    }

    /// Formats the call on `value`. The other arguments are in range, as [`Function`] describes.
    pub(super) fn format_expression(&self, value: &str, dimension_count: usize) -> String {
        use Function::*;
        let other_arguments = match self.function {
            Elect | Mask(_) => return format!("{}()", self.name),
            Fold(_, Span::Cluster(size)) => format!(", {size}"),
            Broadcast => match dimension_count {
                1 => ", shared % size",
                2 => ", shared % size % width, shared % size / width",
                _ => {
                    ", shared % size % width, shared % size / width % height, \
                      shared % size / width / height"
                }
            }
            .into(),
            Shuffle if self.name.ends_with("xor") => ", lane ^ own % size".into(),
            Shuffle | BitExtract => ", own % size".into(),
            ShuffleUp => ", own % (lane + 1)".into(),
            ShuffleDown => ", own % (size - lane)".into(),
            Rotate(None) => ", (int)(shared % most)".into(),
            Rotate(Some(size)) => format!(", (int)(shared % {size}), {size}"),
            _ => String::new(),
        };
        format!("{}({value}{other_arguments})", self.name)
    }
}
