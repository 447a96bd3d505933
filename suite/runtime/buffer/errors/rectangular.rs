//! The errors of the rectangular forms of read, write and copy.

use super::{BufferRows, LEN};
use clvet_framework::memory::{MemoryFixtures, get_base_address_alignment};
use clvet_framework::negative::*;
use clvet_framework::prelude::*;

const REGION: [usize; 3] = [4, 3, 2];
const ROW_PITCH: usize = 8;
const SLICE_PITCH: usize = 32;
/// The offset just past the region's last byte.
const REGION_END: usize = SLICE_PITCH + 2 * ROW_PITCH + 4;

/// The origin, row pitch and slice pitch of the source or the destination.
type Operand<'a> = (&'a mut *const usize, &'a mut usize, &'a mut usize);
type Mutation = fn(Operand);

/// The prefix of the parameters of the operand `name`.
fn get_parameter_prefix(name: &str) -> &str {
    match name {
        "source" => "src",
        "target" => "dst",
        _ => name,
    }
}

trait RectangleRows<C>: Sized {
    fn region_rows(self, region: fn(&mut C) -> &mut *const usize) -> Self;
    /// `name` is `host`, `buffer`, `source` or `target`.
    fn operand_rows(self, name: &str, operand: fn(&mut C) -> Operand) -> Self;
    /// For an operand that is a buffer.
    fn bounds_rows(self, name: &str, operand: fn(&mut C) -> Operand) -> Self;
}

impl<C: Call + Default> RectangleRows<C> for NegativeTestTable<C> {
    fn region_rows(self, region: fn(&mut C) -> &mut *const usize) -> Self {
        let table = self
            .try_row("null_region", "`region` is NULL", CL_INVALID_VALUE, move |c, _| {
                set(region(c), null())
            })
            .since(V3_0);
        let rows = [("no_width", [0, 3, 2]), ("no_height", [4, 0, 2]), ("no_depth", [4, 3, 0])];
        rows.into_iter().fold(table, |table, (label, empty)| {
            table.try_row(label, "an element of `region` is 0", CL_INVALID_VALUE, move |c, s| {
                set(region(c), s.allocate_list(&empty))
            })
        })
    }

    fn operand_rows(self, name: &str, operand: fn(&mut C) -> Operand) -> Self {
        let prefix = get_parameter_prefix(name);
        // Until OpenCL 3.1, a read or a write must reject only a slice pitch that has both defects.
        let slice_since = if matches!(name, "host" | "buffer") { V3_1 } else { V1_1 };
        let rows: [(&str, &str, Version, Mutation); 4] = [
            ("null_origin", "origin` is NULL", V3_0, |(origin, ..)| *origin = null()),
            ("row_pitch_too_small", "row_pitch` is below `region[0]`", V1_1, |(_, row, _)| {
                *row = 2
            }),
            (
                "slice_pitch_too_small",
                "slice_pitch` is below `region[1]` rows",
                slice_since,
                |(.., slice)| *slice = 2 * ROW_PITCH,
            ),
            (
                "slice_pitch_between_rows",
                "slice_pitch` is not a multiple of the row pitch",
                slice_since,
                |(.., slice)| *slice = SLICE_PITCH + 1,
            ),
        ];
        rows.into_iter().fold(self, |table, (label, condition, since, mutate)| {
            table
                .try_row(
                    &format!("{name}_{label}"),
                    &format!("`{prefix}_{condition}"),
                    CL_INVALID_VALUE,
                    move |c, _| {
                        mutate(operand(c));
                        Ok(())
                    },
                )
                .since(since)
        })
    }

    fn bounds_rows(self, name: &str, operand: fn(&mut C) -> Operand) -> Self {
        let prefix = get_parameter_prefix(name);
        let rows = [
            ("rows_past_the_end", "the last row ends outside the buffer", [0, 2, 0]),
            ("slices_past_the_end", "the last slice is outside the buffer", [0, 0, 1]),
            (
                "wrapping_origin",
                "the offset overflows size_t",
                [0, 0, usize::MAX / SLICE_PITCH + 1],
            ),
        ];
        rows.into_iter().fold(
            self.operand_rows(name, operand),
            |table, (label, condition, origin)| {
                table.try_row(
                    &format!("{name}_{label}"),
                    &format!("{condition} at `{prefix}_origin`"),
                    CL_INVALID_VALUE,
                    move |c, s| set(operand(c).0, s.allocate_list(&origin)),
                )
            },
        )
    }
}

/// The table of a read or a write, whose arguments have the same names.
macro_rules! transfer {
    ($name:ident, $forbidding:expr) => {
        NegativeTestTable::new(|s| {
            Ok($name {
                command_queue: s.queue().raw(),
                buffer: s.create_buffer(0, LEN)?,
                buffer_origin: s.allocate_list(&[0; 3]),
                host_origin: s.allocate_list(&[0; 3]),
                region: s.allocate_list(&REGION),
                buffer_row_pitch: ROW_PITCH,
                buffer_slice_pitch: SLICE_PITCH,
                host_row_pitch: ROW_PITCH,
                host_slice_pitch: SLICE_PITCH,
                ptr: s.allocate_host(LEN),
                ..default()
            })
        })
        .enqueue_rows()
        .buffer_rows("buffer", REGION_END, |c| &mut c.buffer)
        .access_rows($forbidding, |c| &mut c.buffer)
        .row("null_pointer", "`ptr` is NULL", CL_INVALID_VALUE, |c, _| c.ptr = null_mut())
        .region_rows(|c| &mut c.region)
        .operand_rows("host", |c| {
            (&mut c.host_origin, &mut c.host_row_pitch, &mut c.host_slice_pitch)
        })
        .bounds_rows("buffer", |c| {
            (&mut c.buffer_origin, &mut c.buffer_row_pitch, &mut c.buffer_slice_pitch)
        })
    };
}

fn read() -> NegativeTestTable<clEnqueueReadBufferRect> {
    transfer!(clEnqueueReadBufferRect, CL_MEM_HOST_WRITE_ONLY)
}
register_negative_tests!(read, spec: spec::api("clEnqueueReadBufferRect", V1_1));

fn write() -> NegativeTestTable<clEnqueueWriteBufferRect> {
    transfer!(clEnqueueWriteBufferRect, CL_MEM_HOST_READ_ONLY)
}
register_negative_tests!(write, spec: spec::api("clEnqueueWriteBufferRect", V1_1));

fn create_copy_call(
    s: &CallFixture,
    buffers: [cl_mem; 2],
    dst_origin: [usize; 3],
) -> clEnqueueCopyBufferRect {
    clEnqueueCopyBufferRect {
        command_queue: s.queue().raw(),
        src_buffer: buffers[0],
        dst_buffer: buffers[1],
        src_origin: s.allocate_list(&[0; 3]),
        dst_origin: s.allocate_list(&dst_origin),
        region: s.allocate_list(&REGION),
        src_row_pitch: ROW_PITCH,
        src_slice_pitch: SLICE_PITCH,
        dst_row_pitch: ROW_PITCH,
        dst_slice_pitch: SLICE_PITCH,
        ..default()
    }
}

fn copy() -> NegativeTestTable<clEnqueueCopyBufferRect> {
    NegativeTestTable::new(|s| {
        Ok(create_copy_call(s, [s.create_buffer(0, LEN)?, s.create_buffer(0, LEN)?], [0; 3]))
    })
    .enqueue_rows()
    .buffer_rows("source", REGION_END, |c| &mut c.src_buffer)
    .buffer_rows("target", REGION_END, |c| &mut c.dst_buffer)
    .region_rows(|c| &mut c.region)
    .bounds_rows("source", |c| (&mut c.src_origin, &mut c.src_row_pitch, &mut c.src_slice_pitch))
    .bounds_rows("target", |c| (&mut c.dst_origin, &mut c.dst_row_pitch, &mut c.dst_slice_pitch))
    .row(
        "onto_itself",
        "the source and the destination are the same region",
        CL_MEM_COPY_OVERLAP,
        |c, _| c.dst_buffer = c.src_buffer,
    )
    .try_row(
        "overlapping_sub_buffers",
        "the regions overlap in the parent of two sub-buffers",
        CL_MEM_COPY_OVERLAP,
        |c, s| {
            let origin = get_base_address_alignment(s.device())?;
            [c.src_buffer, c.dst_buffer] =
                s.create_sub_buffers([0..origin + LEN, origin..origin + LEN])?;
            set(&mut c.src_origin, s.allocate_list(&[0, 0, origin / SLICE_PITCH]))
        },
    )
    .since(V1_2)
    .with_valid_call(|s| Ok(create_copy_call(s, [s.create_buffer(0, 16 * LEN)?; 2], [0, 0, 4])))
    .row(
        "overlap_of_a_column",
        "the regions share a column of one buffer",
        CL_MEM_COPY_OVERLAP,
        |c, s| c.dst_origin = s.allocate_list(&[3, 0, 0]),
    )
    .row(
        "overlap_of_a_row",
        "the regions share a row of one buffer",
        CL_MEM_COPY_OVERLAP,
        |c, s| c.dst_origin = s.allocate_list(&[0, 2, 0]),
    )
    .row(
        "overlap_of_a_byte",
        "the regions share a byte of one buffer",
        CL_MEM_COPY_OVERLAP,
        |c, s| c.dst_origin = s.allocate_list(&[3, 2, 1]),
    )
    .row(
        "overlap_into_the_next_row",
        "each destination row extends into the next source row",
        CL_MEM_COPY_OVERLAP,
        |c, s| c.dst_origin = s.allocate_list(&[5, 0, 0]),
    )
    .row(
        "two_pitches_in_one_buffer",
        "both pitches differ in a copy within one buffer",
        CL_INVALID_VALUE,
        |c, _| (c.dst_row_pitch, c.dst_slice_pitch) = (2 * ROW_PITCH, 2 * SLICE_PITCH),
    )
    .row(
        "two_row_pitches_in_one_buffer",
        "the row pitches differ in a copy within one buffer",
        CL_INVALID_VALUE,
        |c, _| c.dst_row_pitch = ROW_PITCH / 2,
    )
    .since(V3_1)
    .row(
        "two_slice_pitches_in_one_buffer",
        "the slice pitches differ in a copy within one buffer",
        CL_INVALID_VALUE,
        |c, _| c.dst_slice_pitch = 2 * SLICE_PITCH,
    )
    .since(V3_1)
}
register_negative_tests!(copy, spec: spec::api("clEnqueueCopyBufferRect", V1_1));
