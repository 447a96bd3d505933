//! The errors of map and unmap.

use super::{BufferRows, LEN, OVERFLOWING_OFFSET, UNKNOWN_FLAG};
use clvet_framework::memory::MemoryFixtures;
use clvet_framework::negative::*;
use clvet_framework::platform::OptionalFeature;
use clvet_framework::prelude::*;

fn create_map_call(s: &CallFixture, buffer: cl_mem, map_flags: cl_map_flags) -> clEnqueueMapBuffer {
    clEnqueueMapBuffer { command_queue: s.queue().raw(), buffer, map_flags, size: LEN, ..default() }
}

fn map_to_read() -> NegativeTestTable<clEnqueueMapBuffer> {
    NegativeTestTable::new(|s| Ok(create_map_call(s, s.create_buffer(0, LEN)?, CL_MAP_READ)))
        .enqueue_rows()
        .buffer_rows("buffer", LEN, |c| &mut c.buffer)
        .access_rows(CL_MEM_HOST_WRITE_ONLY, |c| &mut c.buffer)
        .row("offset_past_the_end", "the region ends outside `buffer`", CL_INVALID_VALUE, |c, _| {
            c.offset = 1
        })
        .row("no_bytes", "`size` is 0", CL_INVALID_VALUE, |c, _| c.size = 0)
        .since(V1_2)
        .row("unknown_flag", "`map_flags` has an undefined bit", CL_INVALID_VALUE, |c, _| {
            c.map_flags |= UNKNOWN_FLAG
        })
        .row(
            "and_invalidate",
            "`map_flags` combines CL_MAP_WRITE_INVALIDATE_REGION with another flag",
            CL_INVALID_VALUE,
            |c, _| c.map_flags |= CL_MAP_WRITE_INVALIDATE_REGION,
        )
        .since(V1_2)
        .with_valid_call(|s| {
            Ok(create_map_call(s, s.create_interior_sub_buffer(LEN)?, CL_MAP_READ))
        })
        .row("wrapping_offset", "`offset` + `size` overflows size_t", CL_INVALID_VALUE, |c, _| {
            c.offset = OVERFLOWING_OFFSET
        })
}
register_negative_tests!(map_to_read, spec: spec::api("clEnqueueMapBuffer", V1_0));

fn map_to_write() -> NegativeTestTable<clEnqueueMapBuffer> {
    NegativeTestTable::new(|s| Ok(create_map_call(s, s.create_buffer(0, LEN)?, CL_MAP_WRITE)))
        .access_rows(CL_MEM_HOST_READ_ONLY, |c| &mut c.buffer)
        .row(
            "and_invalidate",
            "`map_flags` combines CL_MAP_WRITE_INVALIDATE_REGION with another flag",
            CL_INVALID_VALUE,
            |c, _| c.map_flags |= CL_MAP_WRITE_INVALIDATE_REGION,
        )
        .since(V1_2)
        .with_valid_call(|s| {
            let (buffer, _) = s.create_mapped_buffer(2 * LEN, CL_MAP_WRITE, false)?;
            Ok(clEnqueueMapBuffer { offset: LEN, ..create_map_call(s, buffer, CL_MAP_WRITE) })
        })
        .row(
            "overlapping_another",
            "two mappings for writing would overlap",
            CL_INVALID_OPERATION,
            |c, _| c.offset = LEN - 1,
        )
        .since(V1_2)
}
register_negative_tests!(map_to_write, spec: spec::api("clEnqueueMapBuffer", V1_0));

fn map_to_invalidate() -> NegativeTestTable<clEnqueueMapBuffer> {
    NegativeTestTable::new(|s| {
        Ok(create_map_call(s, s.create_buffer(0, LEN)?, CL_MAP_WRITE_INVALIDATE_REGION))
    })
    .access_rows(CL_MEM_HOST_READ_ONLY, |c| &mut c.buffer)
}
register_negative_tests!(map_to_invalidate, spec: spec::api("clEnqueueMapBuffer", V1_0));

fn unmap() -> NegativeTestTable<clEnqueueUnmapMemObject> {
    NegativeTestTable::new(|s| {
        let (command_queue, (memobj, mapped_ptr)) =
            (s.queue().raw(), s.create_mapped_buffer(LEN, CL_MAP_READ, true)?);
        Ok(clEnqueueUnmapMemObject { command_queue, memobj, mapped_ptr, ..default() })
    })
    .enqueue_rows()
    .row("null_object", "`memobj` is NULL", CL_INVALID_MEM_OBJECT, |c, _| c.memobj = null_mut())
    .try_row("pipe", "`memobj` is a pipe", [CL_INVALID_MEM_OBJECT, CL_INVALID_VALUE], |c, s| {
        set(&mut c.memobj, s.create_small_pipe()?)
    })
    .since(V2_0)
    .with_requirements(OptionalFeature::Pipes.requirement())
    .try_row(
        "other_context_queue",
        "`command_queue` is of another context than `memobj`",
        CL_INVALID_CONTEXT,
        |c, s| set(&mut c.command_queue, s.get_foreign_queue()?.raw()),
    )
    .try_row(
        "unmapped_buffer",
        "`mapped_ptr` is a mapping of another buffer",
        CL_INVALID_VALUE,
        |c, s| set(&mut c.memobj, s.create_buffer(0, LEN)?),
    )
    .row("null_pointer", "`mapped_ptr` is NULL", CL_INVALID_VALUE, |c, _| c.mapped_ptr = null_mut())
    .row("unrelated_pointer", "no map call returned `mapped_ptr`", CL_INVALID_VALUE, |c, s| {
        c.mapped_ptr = s.allocate_host(LEN)
    })
    .row(
        "pointer_into_the_mapping",
        "`mapped_ptr` is 1 byte after the start of a mapping",
        CL_INVALID_VALUE,
        |c, _| c.mapped_ptr = c.mapped_ptr.wrapping_byte_add(1),
    )
}
register_negative_tests!(unmap, spec: spec::api("clEnqueueUnmapMemObject", V1_0));
