//! The errors of read, write, copy, fill and migrate.

use super::{BufferRows, LEN, OVERFLOWING_OFFSET, UNKNOWN_FLAG};
use clvet_framework::memory::{MemoryFixtures, get_base_address_alignment};
use clvet_framework::negative::*;
use clvet_framework::platform::{DEVICE_QUEUE, OptionalFeature, create_queue_with_properties};
use clvet_framework::prelude::*;

fn read() -> NegativeTestTable<clEnqueueReadBuffer> {
    let create_call = |s: &CallFixture, buffer| {
        let (command_queue, ptr) = (s.queue().raw(), s.allocate_host(LEN));
        Ok(clEnqueueReadBuffer { command_queue, buffer, size: LEN, ptr, ..default() })
    };
    NegativeTestTable::new(move |s| create_call(s, s.create_buffer(0, LEN)?))
        .enqueue_rows()
        .try_row(
            "event_failed_earlier",
            "it blocks and an event in `event_wait_list` has already failed",
            CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
            |c, s| {
                (c.blocking_read, c.num_events_in_wait_list) = (CL_TRUE, 1);
                set(&mut c.event_wait_list, s.allocate_list(&[s.create_user_event(s.queue(), -1)?]))
            },
        )
        .since(V1_1)
        .with_command_failure()
        .try_row(
            "device_queue",
            "`command_queue` is an on-device queue",
            CL_INVALID_COMMAND_QUEUE,
            |c, s| {
                let properties = [CL_QUEUE_PROPERTIES.into(), DEVICE_QUEUE, 0];
                set(
                    &mut c.command_queue,
                    s.keep_alive(create_queue_with_properties(s.context(), &properties)?).raw(),
                )
            },
        )
        .since(V2_0)
        .with_requirements(OptionalFeature::DeviceQueues.requirement())
        .buffer_rows("buffer", LEN, |c| &mut c.buffer)
        .access_rows(CL_MEM_HOST_WRITE_ONLY, |c| &mut c.buffer)
        .row("null_pointer", "`ptr` is NULL", CL_INVALID_VALUE, |c, _| c.ptr = null_mut())
        .row("offset_past_the_end", "the region ends outside `buffer`", CL_INVALID_VALUE, |c, _| {
            c.offset = 1
        })
        .with_valid_call(move |s| create_call(s, s.create_interior_sub_buffer(LEN)?))
        .row("wrapping_offset", "`offset` + `size` overflows size_t", CL_INVALID_VALUE, |c, _| {
            c.offset = OVERFLOWING_OFFSET
        })
}
register_negative_tests!(read, spec: spec::api("clEnqueueReadBuffer", V1_0));

fn write() -> NegativeTestTable<clEnqueueWriteBuffer> {
    let create_call = |s: &CallFixture, buffer| {
        let (command_queue, ptr) = (s.queue().raw(), s.allocate_host(LEN));
        Ok(clEnqueueWriteBuffer { command_queue, buffer, size: LEN, ptr, ..default() })
    };
    NegativeTestTable::new(move |s| create_call(s, s.create_buffer(0, LEN)?))
        .enqueue_rows()
        .buffer_rows("buffer", LEN, |c| &mut c.buffer)
        .access_rows(CL_MEM_HOST_READ_ONLY, |c| &mut c.buffer)
        .row("null_pointer", "`ptr` is NULL", CL_INVALID_VALUE, |c, _| c.ptr = null())
        .row("offset_past_the_end", "the region ends outside `buffer`", CL_INVALID_VALUE, |c, _| {
            c.offset = 1
        })
        .with_valid_call(move |s| create_call(s, s.create_interior_sub_buffer(LEN)?))
        .row("wrapping_offset", "`offset` + `size` overflows size_t", CL_INVALID_VALUE, |c, _| {
            c.offset = OVERFLOWING_OFFSET
        })
}
register_negative_tests!(write, spec: spec::api("clEnqueueWriteBuffer", V1_0));

fn copy() -> NegativeTestTable<clEnqueueCopyBuffer> {
    let create_call = |s: &CallFixture,
                       [src_buffer, dst_buffer]: [cl_mem; 2],
                       [src_offset, dst_offset]: [usize; 2]| {
        let (command_queue, size) = (s.queue().raw(), LEN);
        let call = clEnqueueCopyBuffer { command_queue, src_buffer, dst_buffer, size, ..default() };
        Ok(clEnqueueCopyBuffer { src_offset, dst_offset, ..call })
    };
    NegativeTestTable::new(move |s| {
        create_call(s, [s.create_buffer(0, LEN)?, s.create_buffer(0, LEN)?], [0, 0])
    })
    .enqueue_rows()
    .buffer_rows("source", LEN, |c| &mut c.src_buffer)
    .buffer_rows("target", LEN, |c| &mut c.dst_buffer)
    .row(
        "source_offset_past_the_end",
        "the region ends outside `src_buffer`",
        CL_INVALID_VALUE,
        |c, _| c.src_offset = 1,
    )
    .row(
        "target_offset_past_the_end",
        "the region ends outside `dst_buffer`",
        CL_INVALID_VALUE,
        |c, _| c.dst_offset = 1,
    )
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
            set(&mut c.src_offset, origin)
        },
    )
    .since(V1_2)
    .with_valid_call(move |s| {
        create_call(
            s,
            [s.create_interior_sub_buffer(LEN)?, s.create_interior_sub_buffer(LEN)?],
            [0, 0],
        )
    })
    .row(
        "wrapping_source_offset",
        "`src_offset` + `size` overflows size_t",
        CL_INVALID_VALUE,
        |c, _| c.src_offset = OVERFLOWING_OFFSET,
    )
    .row(
        "wrapping_target_offset",
        "`dst_offset` + `size` overflows size_t",
        CL_INVALID_VALUE,
        |c, _| c.dst_offset = OVERFLOWING_OFFSET,
    )
    .with_valid_call(move |s| create_call(s, [s.create_buffer(0, 3 * LEN)?; 2], [LEN, 0]))
    .row(
        "overlap_at_the_start",
        "the destination overlaps the first byte of the source",
        CL_MEM_COPY_OVERLAP,
        |c, _| c.dst_offset = 1,
    )
    .row(
        "overlap_at_the_end",
        "the destination overlaps the last byte of the source",
        CL_MEM_COPY_OVERLAP,
        |c, _| c.dst_offset = 2 * LEN - 1,
    )
    .with_valid_call(move |s| create_call(s, [s.create_interior_sub_buffer(2 * LEN)?; 2], [LEN, 0]))
    .row(
        "overlap_in_a_sub_buffer",
        "the regions overlap in one sub-buffer",
        CL_MEM_COPY_OVERLAP,
        |c, _| c.dst_offset = 1,
    )
    .since(V1_2)
}
register_negative_tests!(copy, spec: spec::api("clEnqueueCopyBuffer", V1_0));

fn fill() -> NegativeTestTable<clEnqueueFillBuffer> {
    let create_call = |s: &CallFixture, buffer, size| {
        let (command_queue, pattern) = (s.queue().raw(), s.allocate_host(256));
        Ok(clEnqueueFillBuffer {
            command_queue,
            buffer,
            pattern,
            pattern_size: 4,
            size,
            ..default()
        })
    };
    NegativeTestTable::new(move |s| create_call(s, s.create_buffer(0, LEN)?, LEN))
        .enqueue_rows()
        .buffer_rows("buffer", LEN, |c| &mut c.buffer)
        .row("offset_past_the_end", "the region ends outside `buffer`", CL_INVALID_VALUE, |c, _| {
            c.offset = 4
        })
        .row("null_pattern", "`pattern` is NULL", CL_INVALID_VALUE, |c, _| c.pattern = null())
        .with_valid_call(move |s| create_call(s, s.create_interior_sub_buffer(1024)?, 768))
        .row("pattern_of_0", "`pattern_size` is 0", CL_INVALID_VALUE, |c, _| c.pattern_size = 0)
        .row("pattern_of_3", "`pattern_size` is 3", CL_INVALID_VALUE, |c, _| c.pattern_size = 3)
        .row("pattern_of_12", "`pattern_size` is 12", CL_INVALID_VALUE, |c, _| c.pattern_size = 12)
        .row("pattern_of_256", "`pattern_size` is 256", CL_INVALID_VALUE, |c, _| {
            c.pattern_size = 256
        })
        .row(
            "offset_between_patterns",
            "`offset` is not a multiple of `pattern_size`",
            CL_INVALID_VALUE,
            |c, _| c.offset = 2,
        )
        .row(
            "size_between_patterns",
            "`size` is not a multiple of `pattern_size`",
            CL_INVALID_VALUE,
            |c, _| c.size -= 2,
        )
        .row("wrapping_offset", "`offset` + `size` overflows size_t", CL_INVALID_VALUE, |c, _| {
            c.offset = OVERFLOWING_OFFSET
        })
}
register_negative_tests!(fill, spec: spec::api("clEnqueueFillBuffer", V1_2));

fn migrate() -> NegativeTestTable<clEnqueueMigrateMemObjects> {
    let create_object_list = |s: &CallFixture, second| {
        Ok::<_, TestError>(s.allocate_list(&[s.create_buffer(0, LEN)?, second]).cast_const())
    };
    NegativeTestTable::new(move |s| {
        let (command_queue, mem_objects) =
            (s.queue().raw(), create_object_list(s, s.create_buffer(0, LEN)?)?);
        Ok(clEnqueueMigrateMemObjects {
            command_queue,
            num_mem_objects: 2,
            mem_objects,
            ..default()
        })
    })
    .enqueue_rows()
    .row("no_objects", "`num_mem_objects` is 0", CL_INVALID_VALUE, |c, _| c.num_mem_objects = 0)
    .row("null_list", "`mem_objects` is NULL", CL_INVALID_VALUE, |c, _| c.mem_objects = null())
    .row("unknown_flag", "`flags` has an undefined bit", CL_INVALID_VALUE, |c, _| {
        c.flags = UNKNOWN_FLAG
    })
    .try_row("null_object", "`mem_objects` holds NULL", CL_INVALID_MEM_OBJECT, move |c, s| {
        set(&mut c.mem_objects, create_object_list(s, null_mut())?)
    })
    .try_row(
        "other_context_object",
        "`mem_objects` holds an object of another context",
        CL_INVALID_CONTEXT,
        move |c, s| set(&mut c.mem_objects, create_object_list(s, s.create_foreign_buffer(LEN)?)?),
    )
}
register_negative_tests!(migrate, spec: spec::api("clEnqueueMigrateMemObjects", V1_2));
