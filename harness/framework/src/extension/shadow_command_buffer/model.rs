//! The effect of a recorded command on the host's copy of each resource.

use crate::memory::{Layout, Region};
use clvet_oracle::memory::scramble;

/// The data that a command writes. A `usize` is the index of a resource.
#[derive(Debug)]
pub enum Source {
    Pattern(Vec<u8>),
    Copied(usize, Layout),
    /// The output of the kernel `scramble`, with its key.
    Scrambled(usize, Layout, u8),
}

#[derive(Debug)]
pub struct Effect {
    pub source: Source,
    pub dst_index: usize,
    pub dst_layout: Layout,
    pub region: Region,
}

impl Effect {
    fn reads(&self, resource_index: usize) -> bool {
        matches!(
            self.source,
            Source::Copied(index, _) | Source::Scrambled(index, ..) if index == resource_index
        )
    }

    /// Concurrent commands may not write one memory object, even in disjoint ranges.
    pub fn conflicts_with(&self, other: &Self) -> bool {
        self.dst_index == other.dst_index
            || self.reads(other.dst_index)
            || other.reads(self.dst_index)
    }

    /// Updates `contents`, which has the bytes of each resource.
    pub fn apply(&self, contents: &mut [Vec<u8>]) {
        let gather = |index: usize, layout: Layout| layout.gather(self.region, &contents[index]);
        let bytes = match self.source {
            Source::Pattern(ref pattern) => {
                pattern.repeat(self.region.iter().product::<usize>() / pattern.len())
            }
            Source::Copied(index, layout) => gather(index, layout),
            Source::Scrambled(index, layout, key) => scramble(&gather(index, layout), key),
        };
        self.dst_layout.scatter(self.region, &bytes, &mut contents[self.dst_index]);
    }
}

/// The layout of a region whose rows are contiguous, starting at `offset`.
pub fn create_linear_layout(offset: usize) -> Layout {
    Layout::new([offset, 0, 0], 0, 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_effect(source: Source, dst_index: usize, offset: usize, size: usize) -> Effect {
        Effect { source, dst_index, dst_layout: create_linear_layout(offset), region: [size, 1, 1] }
    }

    #[test]
    fn effects_change_only_their_destination_range() {
        let mut contents = vec![vec![0; 6], vec![9; 6]];
        create_effect(Source::Pattern(vec![1, 2]), 0, 1, 4).apply(&mut contents);
        create_effect(Source::Copied(0, create_linear_layout(2)), 1, 0, 3).apply(&mut contents);
        assert_eq!(contents, [[0, 1, 2, 1, 2, 0], [2, 1, 2, 9, 9, 9]]);
        create_effect(Source::Scrambled(1, create_linear_layout(0), 7), 0, 4, 2)
            .apply(&mut contents);
        assert_eq!(contents[0], [vec![0, 1, 2, 1], scramble(&[2, 1], 7)].concat());
    }

    #[test]
    fn commands_conflict_if_one_writes_a_resource_of_the_other() {
        let create_copy = |src_index, dst_index, offset| {
            create_effect(Source::Copied(src_index, create_linear_layout(0)), dst_index, offset, 1)
        };
        let copy = create_copy(0, 1, 0);
        assert!(copy.conflicts_with(&create_copy(2, 1, 5)), "write after write");
        assert!(copy.conflicts_with(&create_copy(1, 2, 0)), "read after write");
        assert!(copy.conflicts_with(&create_copy(2, 0, 0)), "write after read");
        assert!(!copy.conflicts_with(&create_copy(0, 2, 0)), "read after read");
    }
}
