//! One buffer that holds the arrays of every subcase of a fused kernel, whatever their types.

use crate::POISON;
use clvet_core::{Type, decode_bits};
use std::fmt::Display;

/// The contents of a kernel argument `global uchar *arena`.
#[derive(Clone, Default)]
pub struct Arena(pub Vec<u8>);

/// An array in an [`Arena`]. On the host its components are bits, in a `u64` each.
#[derive(Clone, Copy, Debug)]
pub struct Array {
    pub ty: Type,
    offset: usize,
    len: usize,
}

impl Arena {
    /// Allocates `len` poisoned elements.
    pub fn allocate(&mut self, ty: Type, len: usize) -> Array {
        let offset = self.0.len().next_multiple_of(ty.bytes());
        self.0.resize(offset + len * ty.bytes(), POISON);
        Array { ty, offset, len }
    }

    /// Writes `components` to the start of `array`.
    pub fn write(&mut self, array: Array, components: &[u64]) {
        assert!(components.len() <= array.len * array.ty.slots());
        let size = array.ty.scalar.bytes();
        for (bytes, bits) in self.0[array.offset..].chunks_mut(size).zip(components) {
            bytes.copy_from_slice(&bits.to_le_bytes()[..size]);
            if cfg!(target_endian = "big") {
                bytes.reverse();
            }
        }
    }

    /// Reads every component of `array`, with [`Type::slots`] of them for each element.
    pub fn read(&self, array: Array) -> Vec<u64> {
        let bytes = &self.0[array.offset..][..array.len * array.ty.bytes()];
        bytes.chunks(array.ty.scalar.bytes()).map(decode_bits).collect()
    }
}

impl Array {
    /// The offset of the element `index` in the arena, in bytes.
    pub fn get_offset(&self, index: usize) -> usize {
        self.offset + index * self.ty.bytes()
    }

    /// Formats the array as a pointer to `ty`, which must have the size of its elements.
    pub fn format_pointer_to(&self, ty: impl Display) -> String {
        format!("((global {ty} *)(arena + {}))", self.offset)
    }
}

/// A pointer to the first element, in OpenCL C.
impl Display for Array {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.format_pointer_to(self.ty))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use clvet_core::Scalar;

    #[test]
    fn arrays_are_aligned_poisoned_and_disjoint() {
        let mut arena = Arena::default();
        let bytes = arena.allocate(Scalar::U8.times(1), 3);
        let shorts = arena.allocate(Scalar::U16.times(3), 1);
        arena.write(shorts, &[0x1234, 0xf_0002]);
        assert_eq!(shorts.to_string(), "((global ushort3 *)(arena + 8))");
        assert_eq!(arena.read(shorts), [0x1234, 2, 0xa5a5, 0xa5a5]);
        assert_eq!(arena.read(bytes), [0xa5; 3]);
    }
}
