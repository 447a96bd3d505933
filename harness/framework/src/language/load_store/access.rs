//! One overload of a load or store function, and the positions of its vectors in a window.

use clvet_core::AddressSpace;

/// The number of values that a work-item moves, which every vector width divides.
pub const BLOCK_LEN: usize = 48;
/// The number of elements of the window around a block.
pub const WINDOW_LEN: usize = 96;
pub const LOCAL_SIZE: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    /// The kernel's enum lists the address spaces in the order of [`AddressSpace`].
    pub space: AddressSpace,
    pub width: usize,
    /// A `vloada_` or `vstorea_` function.
    pub is_aligned: bool,
}

impl Access {
    /// The number of elements from one `offset` to the next.
    pub(super) fn stride(self) -> usize {
        if self.is_aligned { self.width.next_power_of_two() } else { self.width }
    }

    /// The alignment that the pointer requires, in elements.
    pub(super) fn alignment(self) -> usize {
        if self.is_aligned { self.stride() } else { 1 }
    }

    /// The contiguous segments of the block `block_index` in its window, as start and length.
    pub(super) fn list_segments(self, block_index: usize) -> impl Iterator<Item = (usize, usize)> {
        let start = (8 + block_index % 16) / self.alignment() * self.alignment();
        let len = if self.stride() == self.width { BLOCK_LEN } else { self.width };
        (0..BLOCK_LEN / len).map(move |index| (start + index * self.stride(), len))
    }

    /// Formats the arguments `offset` and `p`, a pointer to `pointee`.
    pub(super) fn format_arguments(self, pointee: &str) -> String {
        let cast = |variable| format!("({} {pointee} *){variable}", self.space);
        let pointer = match self.space {
            AddressSpace::Global => cast("windows"),
            AddressSpace::Local => cast("local_window"),
            AddressSpace::Private => cast("private_window"),
            AddressSpace::Constant => cast("constants"),
            AddressSpace::Generic => format!("GENERIC({pointee})"),
        };
        format!("at.y, {pointer} + at.x")
    }
}
