//! The samples that the generator takes. Baselines name its seeds, so each sample uses exactly one
//! 64-bit word, whatever the range and the host's word size.

use clvet_core::Random;
use rand::RngExt;
use std::ops::RangeInclusive;

pub trait Sampling {
    /// An index below `bound`, which is not zero.
    fn sample_index(&mut self, bound: usize) -> usize;

    fn sample_inclusive(&mut self, range: RangeInclusive<usize>) -> usize {
        range.start() + self.sample_index(range.end() - range.start() + 1)
    }

    fn sample_item<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.sample_index(items.len())]
    }
}

impl Sampling for Random {
    fn sample_index(&mut self, bound: usize) -> usize {
        self.random_range(0..bound as u64) as usize
    }
}
