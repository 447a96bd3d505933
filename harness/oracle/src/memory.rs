//! The reference for rectangular transfers, and for the kernel `scramble`.

/// Width in bytes, height in rows and depth in slices.
pub type Region = [usize; 3];

/// The position of a region in linear memory. A pitch of 0 means tightly packed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    pub origin: [usize; 3],
    pub row_pitch: usize,
    pub slice_pitch: usize,
}

impl Layout {
    pub const fn new(origin: [usize; 3], row_pitch: usize, slice_pitch: usize) -> Self {
        Self { origin, row_pitch, slice_pitch }
    }

    /// The offset of a row of the region.
    fn get_row_offset(&self, [width, height, _]: Region, row: usize, slice: usize) -> usize {
        let row_pitch = if self.row_pitch == 0 { width } else { self.row_pitch };
        let slice_pitch = if self.slice_pitch == 0 { height * row_pitch } else { self.slice_pitch };
        let [x, y, z] = self.origin;
        x + (y + row) * row_pitch + (z + slice) * slice_pitch
    }

    /// The offset just past the region's last byte.
    pub fn get_end_offset(&self, region: Region) -> usize {
        self.get_row_offset(region, region[1] - 1, region[2] - 1) + region[0]
    }

    fn iter_rows(self, region: Region) -> impl Iterator<Item = std::ops::Range<usize>> {
        (0..region[1] * region[2]).map(move |index| {
            let start = self.get_row_offset(region, index % region[1], index / region[1]);
            start..start + region[0]
        })
    }

    /// The bytes of the region, row after row.
    pub fn gather(self, region: Region, memory: &[u8]) -> Vec<u8> {
        self.iter_rows(region).map(|row| &memory[row]).collect::<Vec<_>>().concat()
    }

    /// The inverse of [`Layout::gather`]: stores `bytes` in the region of `memory`.
    pub fn scatter(self, region: Region, bytes: &[u8], memory: &mut [u8]) {
        for (row, bytes) in self.iter_rows(region).zip(bytes.chunks(region[0])) {
            memory[row].copy_from_slice(bytes);
        }
    }
}

impl std::fmt::Display for Layout {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self { origin, row_pitch, slice_pitch } = self;
        write!(f, "origin = {origin:?}, row_pitch = {row_pitch}, slice_pitch = {slice_pitch}")
    }
}

/// The output of the kernel `scramble`. It is injective, so an earlier error stays detectable.
pub fn scramble(bytes: &[u8], key: u8) -> Vec<u8> {
    let scramble_byte =
        |(index, byte): (usize, &u8)| byte.wrapping_mul(5).wrapping_add(key) ^ index as u8;
    bytes.iter().enumerate().map(scramble_byte).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    #[test]
    fn gather_applies_origin_and_pitches() {
        let memory: Vec<u8> = (0..64).collect();
        assert_eq!(Layout::new([1, 1, 1], 4, 16).gather([2, 2, 1], &memory), [21, 22, 25, 26]);
        assert_eq!(Layout::new([0, 1, 1], 0, 0).gather([2, 2, 1], &memory), [6, 7, 8, 9]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn scatter_writes_only_the_region(
            region in [1..6usize, 1..6usize, 1..6usize],
            origin in [0..4usize, 0..4usize, 0..4usize],
            padding in [0..3usize, 0..3usize],
        ) {
            let row_pitch = region[0] + padding[0];
            let layout = Layout::new(origin, row_pitch, row_pitch * (region[1] + padding[1]));
            let bytes: Vec<u8> = (1..=region.iter().product::<usize>() as u8).collect();
            let mut memory = vec![0; layout.get_end_offset(region)];
            layout.scatter(region, &bytes, &mut memory);
            prop_assert_eq!(&layout.gather(region, &memory), &bytes);
            prop_assert_eq!(memory.last(), bytes.last());
            memory.retain(|&byte| byte != 0);
            prop_assert_eq!(memory, bytes);
        }

        #[test]
        fn scramble_is_injective(a: u8, b: u8, key: u8) {
            prop_assert_eq!(scramble(&[0, a], key) == scramble(&[0, b], key), a == b);
        }
    }
}
