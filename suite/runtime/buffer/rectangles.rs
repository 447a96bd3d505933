//! The rectangular forms of read, write and copy.

use super::{BUFFER_COPY_RECT, BUFFER_READ_RECT, BUFFER_WRITE_RECT, SCRAMBLE};
use clvet_framework::memory::{Layout, Region, ShadowMemory, Storage};
use clvet_framework::prelude::*;

rules! {
    /// clEnqueueCopyBufferRect copies between regions of one buffer that share no byte, even if
    /// their rows interleave.
    BUFFER_COPY_RECT_INTERLEAVED: api("check-copy-overlap", V1_1);
}

const PACKED: Layout = Layout::new([0; 3], 0, 0);

/// A region, and the two layouts that it moves between.
type Shape = (Region, Layout, Layout);

const SHAPES: [(&str, Shape); 14] = [
    ("one_byte", ([1, 1, 1], Layout::new([2, 1, 1], 4, 8), PACKED)),
    ("one_row", ([37, 1, 1], Layout::new([3, 0, 0], 41, 0), PACKED)),
    ("one_column", ([1, 33, 2], Layout::new([4, 0, 0], 5, 0), PACKED)),
    ("one_row_a_slice", ([7, 1, 5], Layout::new([0, 1, 0], 8, 24), PACKED)),
    ("tight_2d", ([7, 5, 1], PACKED, PACKED)),
    ("tight_3d", ([5, 3, 4], PACKED, PACKED)),
    ("padded_rows", ([5, 3, 4], Layout::new([0; 3], 9, 0), PACKED)),
    ("padded_slices", ([5, 3, 4], Layout::new([0; 3], 0, 35), PACKED)),
    ("equal_padding", ([6, 3, 2], Layout::new([0; 3], 8, 32), Layout::new([0; 3], 8, 32))),
    ("origins", ([5, 3, 2], Layout::new([1, 2, 3], 7, 42), Layout::new([3, 1, 2], 11, 55))),
    (
        "origins_with_default_pitches",
        ([4, 3, 2], Layout::new([0, 0, 2], 0, 0), Layout::new([0, 0, 1], 0, 0)),
    ),
    ("origin_past_the_row", ([4, 3, 2], Layout::new([19, 0, 0], 8, 24), PACKED)),
    ("origin_past_the_slice", ([4, 3, 2], Layout::new([0, 7, 0], 8, 32), PACKED)),
    ("wide", ([4099, 3, 2], Layout::new([5, 1, 0], 70_001, 280_004), Layout::new([0; 3], 4100, 0))),
];

#[derive(Clone, Copy, Debug)]
enum Direction {
    Read,
    Write,
    Copy,
}

/// Transfers the region in both directions, in buffers of `size_factor` times the minimum size.
fn run_transfers(
    t: &Test,
    direction: Direction,
    (region, first, second): Shape,
    size_factor: usize,
) -> TestResult {
    let mut shadow = ShadowMemory::new(t, SCRAMBLE);
    for (src_layout, dst_layout) in [(first, second), (second, first)] {
        let source =
            shadow.allocate(Storage::Device, size_factor * src_layout.get_end_offset(region))?;
        let destination =
            shadow.allocate(Storage::Device, size_factor * dst_layout.get_end_offset(region))?;
        match direction {
            Direction::Read => shadow.read_rect((source, src_layout), dst_layout, region)?,
            Direction::Write => shadow.write_rect(src_layout, (destination, dst_layout), region)?,
            Direction::Copy => {
                shadow.copy_rect((source, src_layout), (destination, dst_layout), region)?
            }
        }
        shadow.verify()?;
        shadow.blocking = true;
    }
    Ok(())
}

fn directions() -> ParamSet<Direction> {
    variants([Direction::Read, Direction::Write, Direction::Copy])
        .with_rule(&["read"], BUFFER_READ_RECT)
        .with_rule(&["write"], BUFFER_WRITE_RECT)
}

fn shapes(t: &mut Test, direction: Direction, shape: Shape) -> TestResult {
    run_transfers(t, direction, shape, 2)
}
register!(
    shapes,
    rule: BUFFER_COPY_RECT,
    params: directions(),
    subcases: named(SHAPES),
    cost: 50,
);

/// A buffer may end with the region's last byte, without the padding of the last row and slice.
fn ends_with_the_buffer(t: &mut Test, direction: Direction) -> TestResult {
    SHAPES.into_iter().try_for_each(|(_, shape)| run_transfers(t, direction, shape, 1))
}
register!(ends_with_the_buffer, rule: BUFFER_COPY_RECT, subcases: directions(), cost: 50);

fn within_one_buffer(t: &mut Test, origin: [usize; 3]) -> TestResult {
    let (region, first, second) =
        ([4, 3, 2], Layout::new([0; 3], 8, 48), Layout::new(origin, 8, 48));
    let mut shadow = ShadowMemory::new(t, SCRAMBLE);
    for (src_layout, dst_layout) in [(first, second), (second, first)] {
        let buffer = shadow.allocate(Storage::Device, 2 * second.get_end_offset(region))?;
        shadow.copy_rect((buffer, src_layout), (buffer, dst_layout), region)?;
    }
    shadow.verify()
}
register!(
    within_one_buffer,
    rule: BUFFER_COPY_RECT_INTERLEAVED,
    subcases: named([
        ("next_columns", [4, 0, 0]),
        ("next_rows", [0, 3, 0]),
        ("next_slices", [0, 0, 2]),
        ("diagonal", [4, 1, 1]),
    ]),
    cost: 20,
);
