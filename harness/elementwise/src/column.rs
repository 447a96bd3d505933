//! The lanes of one argument or result, contiguous in memory.

use crate::Lane;
use bytemuck::{Pod, cast_slice, cast_slice_mut};
use clvet_core::{Scalar, format_value};

#[derive(Clone, Copy, PartialEq)]
pub struct Column<'a> {
    pub scalar: Scalar,
    /// Aligned for `scalar`.
    pub bytes: &'a [u8],
}

pub struct ColumnMut<'a> {
    pub scalar: Scalar,
    /// Aligned for `scalar`.
    pub bytes: &'a mut [u8],
}

impl<'a> Column<'a> {
    #[inline]
    pub fn lane_count(&self) -> usize {
        self.bytes.len() >> self.scalar.bytes().ilog2()
    }

    /// The lanes as any type of their size.
    #[inline]
    pub fn values<T: Pod>(&self) -> &'a [T] {
        assert_eq!(size_of::<T>(), self.scalar.bytes());
        cast_slice(self.bytes)
    }

    /// The bits of a lane, zero-extended.
    #[inline(always)]
    pub fn get_bits(&self, index: usize) -> u64 {
        match self.scalar.bytes() {
            1 => self.bytes[index].into(),
            2 => self.values::<u16>()[index].into(),
            4 => self.values::<u32>()[index].into(),
            _ => self.values::<u64>()[index],
        }
    }

    pub(crate) fn format_lane(&self, index: usize) -> String {
        format_value(self.scalar, self.get_bits(index))
    }
}

impl ColumnMut<'_> {
    #[inline]
    pub fn lane_count(&self) -> usize {
        self.bytes.len() >> self.scalar.bytes().ilog2()
    }

    /// The lanes as any type of their size.
    #[inline]
    pub fn values<T: Pod>(&mut self) -> &mut [T] {
        assert_eq!(size_of::<T>(), self.scalar.bytes());
        cast_slice_mut(self.bytes)
    }

    /// `len` lanes from `start` on.
    pub(crate) fn slice(&mut self, start: usize, len: usize) -> ColumnMut<'_> {
        let (scalar, size) = (self.scalar, self.scalar.bytes());
        ColumnMut { scalar, bytes: &mut self.bytes[start * size..][..len * size] }
    }

    /// Sets each lane to the low bits of `get_bits(index)`.
    #[inline(always)]
    pub fn fill(&mut self, mut get_bits: impl FnMut(usize) -> u64) {
        match self.scalar.bytes() {
            1 => self
                .values()
                .iter_mut()
                .enumerate()
                .for_each(|(index, lane)| *lane = get_bits(index) as u8),
            2 => self
                .values()
                .iter_mut()
                .enumerate()
                .for_each(|(index, lane)| *lane = get_bits(index) as u16),
            4 => self
                .values()
                .iter_mut()
                .enumerate()
                .for_each(|(index, lane)| *lane = get_bits(index) as u32),
            _ => self
                .values()
                .iter_mut()
                .enumerate()
                .for_each(|(index, lane)| *lane = get_bits(index)),
        }
    }

    /// Copies the first of each `width` lanes to the others.
    pub(crate) fn broadcast(&mut self, width: usize) {
        fn broadcast_lanes<T: Copy>(lanes: &mut [T], width: usize) {
            lanes.chunks_mut(width).for_each(|call| call.fill(call[0]));
        }
        match self.scalar.bytes() {
            1 => broadcast_lanes::<u8>(self.values(), width),
            2 => broadcast_lanes::<u16>(self.values(), width),
            4 => broadcast_lanes::<u32>(self.values(), width),
            _ => broadcast_lanes::<u64>(self.values(), width),
        }
    }
}

/// Stores element `i` of each of `lanes` in column `i`.
pub(crate) fn scatter_lanes(lanes: &[Lane], columns: &mut [ColumnMut]) {
    for (index, column) in columns.iter_mut().enumerate() {
        column.fill(|lane| lanes[lane][index]);
    }
}
