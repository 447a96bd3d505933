//! Pixels in host memory: the pitches that cases use, and the detection of out-of-bounds writes.

use crate::image::{Format, ImageType, Pitches, Pixels, Shape};
use crate::memory::{HostBytes, PAGE_SIZE};
use crate::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Padding {
    /// Both pitches are zero.
    None,
    /// The pitches are nonzero, and tightly packed.
    ExactPitches,
    /// The slice pitch is zero, so it follows from the row pitch.
    PaddedRows,
    /// The row pitch is zero.
    PaddedSlices,
    PaddedRowsAndSlices,
    /// The slice pitch is not a multiple of the row pitch, which only transfers allow.
    RaggedSlices,
}

impl Padding {
    /// The variants with a nonzero pitch.
    pub const ALL: [Self; 5] = [
        Self::ExactPitches,
        Self::PaddedRows,
        Self::PaddedSlices,
        Self::PaddedRowsAndSlices,
        Self::RaggedSlices,
    ];

    pub fn applies_to(self, kind: ImageType) -> bool {
        kind.has_slices() || matches!(self, Self::None | Self::ExactPitches | Self::PaddedRows)
    }

    pub fn get_pitches(self, shape: Shape, pixel_bytes: usize) -> Pitches {
        let packed = Pitches::default().resolve(shape, pixel_bytes);
        let (row, row_count) = (packed.row + 3 * pixel_bytes, shape.row_count());
        match self {
            Self::None => Pitches::default(),
            Self::ExactPitches => packed,
            Self::PaddedRows => Pitches { row, slice: 0 },
            Self::PaddedSlices => Pitches { row: 0, slice: packed.row * (row_count + 1) },
            Self::PaddedRowsAndSlices => Pitches { row, slice: row * (row_count + 2) },
            Self::RaggedSlices => Pitches { row, slice: row * row_count + pixel_bytes },
        }
    }
}

/// Pixels in guarded host memory, with poisoned padding between rows and slices.
pub struct HostImage {
    pub(crate) bytes: HostBytes,
    shape: Shape,
    format: Format,
    pitches: Pitches,
}

impl HostImage {
    /// Poisoned pixels that start `misalignment` pixels after a page boundary.
    pub fn poisoned(shape: Shape, format: Format, pitches: Pitches, misalignment: usize) -> Self {
        // A driver that uses the wrong pitch for an axis stays in the guards, and does not crash.
        let len = pitches.bytes(shape, format.bytes());
        let guard_sizes = [PAGE_SIZE, 2 * PAGE_SIZE + len];
        let bytes = HostBytes::with_guards(len, misalignment * format.bytes(), guard_sizes);
        Self { bytes, shape, format, pitches }
    }

    /// Like [`HostImage::poisoned`], with a copy of `pixels`.
    pub fn new(pixels: &Pixels, pitches: Pitches, misalignment: usize) -> Self {
        let mut host = Self::poisoned(pixels.shape, pixels.format, pitches, misalignment);
        pixels.store(host.bytes.as_mut_slice(), pitches);
        host
    }

    pub fn as_mut_ptr(&mut self) -> *mut u8 {
        self.bytes.get_pointer(0).cast()
    }

    /// Returns the pixels, or fails if the padding or a guard was written. `label` names the
    /// memory.
    pub fn read(&mut self, label: &str) -> Result<Pixels, TestError> {
        let Self { shape, format, pitches, .. } = *self;
        let (len, mut previous_end) = (pitches.bytes(shape, format.bytes()), 0);
        let rows = pitches.iter_rows(shape, format.bytes()).chain(Some(len..len));
        let gaps = rows.map(|row| std::mem::replace(&mut previous_end, row.end)..row.start);
        self.bytes.check_guards(label, gaps)?;
        Ok(Pixels::load(shape, format, self.bytes.as_mut_slice(), pitches))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::image::{DataType, Order};

    const FORMAT: Format = Format::new(Order::R, DataType::Uint16);

    #[test]
    fn paddings_give_the_documented_pitches() {
        let shape = ImageType::Image3d.shape([5, 3, 2]);
        let pitches = Padding::ALL.map(|padding| padding.get_pitches(shape, 4));
        let expected = [(20, 60), (32, 0), (0, 80), (32, 160), (32, 100)];
        assert_eq!(pitches, expected.map(|(row, slice)| Pitches { row, slice }));
    }

    #[test]
    fn read_fails_exactly_for_writes_outside_the_pixels() {
        for kind in ImageType::ALL {
            let shape = kind.shape([2, 2, 2]);
            let pixels = Pixels::zeroed(shape, FORMAT);
            for padding in Padding::ALL.into_iter().filter(|padding| padding.applies_to(kind)) {
                let pitches = padding.get_pitches(shape, FORMAT.bytes());
                assert_eq!(HostImage::new(&pixels, pitches, 1).read("ptr").unwrap(), pixels);
                for offset in 0..pitches.bytes(shape, FORMAT.bytes()) {
                    let mut host = HostImage::new(&pixels, pitches, 1);
                    host.bytes.write(offset, &[1]);
                    let is_in_pixel = shape.full_region().iter_positions().any(|position| {
                        pitches.get_offset(shape, FORMAT.bytes(), position) == offset & !1
                    });
                    assert_eq!(
                        host.read("ptr").is_ok(),
                        is_in_pixel,
                        "{shape}, {padding:?}, {offset}"
                    );
                }
            }
        }
    }
}
