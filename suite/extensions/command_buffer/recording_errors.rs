//! The errors of recording: those that all commands share, and some that each inherits from its
//! `clEnqueue...` function.

use super::errors::{create_finalized_buffer, create_queue_in, create_recording_buffer};
use crate::extensions::{DISPATCH, UNKNOWN_PROPERTY};
use clvet_cl::ext::*;
use clvet_framework::extension::mutable_dispatch::GRID_LEN;
use clvet_framework::extension::requirements::command_buffers;
use clvet_framework::extension::{CommandBuffer, create_small_image};
use clvet_framework::memory::{MemoryFixtures, SvmGranularity};
use clvet_framework::negative::*;
use clvet_framework::prelude::*;

const INVALID_WAIT_LIST: cl_int = CL_INVALID_SYNC_POINT_WAIT_LIST_KHR;

fn set_wait_list(call: &mut dyn Call, count: cl_uint, list: *const cl_uint) -> TestResult {
    set_argument(call, "num_sync_points_in_wait_list", count)?;
    set_argument(call, "sync_point_wait_list", list)
}

/// The shared rows, for a valid call whose `command_buffer` is not set yet.
fn create_table<C: Call + Default>(
    create_call: fn(&CallFixture) -> Result<C, TestError>,
) -> NegativeTestTable<C> {
    NegativeTestTable::new(move |s| {
        let mut call = create_call(s)?;
        set_argument(&mut call, "command_buffer", create_recording_buffer(s)?).map(|()| call)
    })
    .null_row("null_command_buffer", CL_INVALID_COMMAND_BUFFER_KHR)
    .try_row(
        "unlisted_queue",
        "`command_queue` is not a queue that `command_buffer` was created with",
        CL_INVALID_COMMAND_QUEUE,
        |c, s| set_argument(c, "command_queue", create_queue_in(s, s.context())?),
    )
    .try_row("finalized", "`command_buffer` is finalised", CL_INVALID_OPERATION, |c, s| {
        set_argument(c, "command_buffer", create_finalized_buffer(s)?)
    })
    .try_row(
        "null_wait_list",
        "`sync_point_wait_list` is NULL and its count is not 0",
        INVALID_WAIT_LIST,
        |c, _| set_wait_list(c, 1, null()),
    )
    .try_row(
        "uncounted_wait_list",
        "`sync_point_wait_list` is not NULL and its count is 0",
        INVALID_WAIT_LIST,
        |c, s| set_wait_list(c, 0, s.allocate_list(&[0])),
    )
    .try_row(
        "unknown_sync_point",
        "`sync_point_wait_list` holds a value that no command returned",
        INVALID_WAIT_LIST,
        |c, s| set_wait_list(c, 1, s.allocate_list(&[0x7fff_fff0])),
    )
    .try_row("mutable_handle", "`mutable_handle` is not NULL", CL_INVALID_VALUE, |c, s| {
        set_argument(c, "mutable_handle", s.allocate_list(&[null_mut::<c_void>()]))
    })
    .try_row("unknown_property", "`properties` has an unknown name", CL_INVALID_VALUE, |c, s| {
        set_argument(c, "properties", s.allocate_list(&[UNKNOWN_PROPERTY, 1, 0]).cast_const())
    })
    .with_requirements(command_buffers(5))
}

fn create_image(s: &CallFixture) -> Result<cl_mem, TestError> {
    Ok(s.keep_alive(create_small_image(s.queue())?).raw())
}

fn create_foreign_image(s: &CallFixture) -> Result<cl_mem, TestError> {
    Ok(s.keep_alive(create_small_image(s.get_foreign_queue()?)?).raw())
}

/// Allocates a zero origin and a region of 4 by 4.
fn allocate_region(s: &CallFixture) -> (*const usize, *const usize) {
    (s.allocate_list(&[0; 3]), s.allocate_list(&[4, 4, 1]))
}

fn get_image_requirements() -> [Requirement; 2] {
    [command_buffers(0), requirement::images()]
}

fn get_svm_requirements() -> [Requirement; 2] {
    [command_buffers(4), SvmGranularity::Coarse.requirement()]
}

fn barrier() -> NegativeTestTable<clCommandBarrierWithWaitListKHR> {
    create_table(|_| Ok(default()))
}
register_negative_tests!(
    barrier,
    spec: spec::api("clCommandBarrierWithWaitListKHR", V1_2),
    requires: [command_buffers(0)],
    cost: 20,
);

fn copy() -> NegativeTestTable<clCommandCopyBufferKHR> {
    create_table(|s| {
        let (src_buffer, dst_buffer) = (s.create_buffer(0, 64)?, s.create_buffer(0, 64)?);
        Ok(clCommandCopyBufferKHR { src_buffer, dst_buffer, size: 64, ..default() })
    })
    .row("null_source", "`src_buffer` is NULL", CL_INVALID_MEM_OBJECT, |c, _| {
        c.src_buffer = null_mut()
    })
    .row("null_target", "`dst_buffer` is NULL", CL_INVALID_MEM_OBJECT, |c, _| {
        c.dst_buffer = null_mut()
    })
    .try_row("other_context", "`dst_buffer` is of another context", CL_INVALID_CONTEXT, |c, s| {
        set(&mut c.dst_buffer, s.create_foreign_buffer(64)?)
    })
    .row("past_the_source", "the region ends outside `src_buffer`", CL_INVALID_VALUE, |c, _| {
        c.src_offset = 1
    })
    .row("past_the_target", "the region ends outside `dst_buffer`", CL_INVALID_VALUE, |c, _| {
        c.dst_offset = 1
    })
    .row("overlap", "the source and the destination overlap", CL_MEM_COPY_OVERLAP, |c, _| {
        (c.dst_buffer, c.dst_offset, c.size) = (c.src_buffer, 8, 16)
    })
}
register_negative_tests!(
    copy,
    spec: spec::api("clCommandCopyBufferKHR", V1_2),
    requires: [command_buffers(0)],
    cost: 20,
);

fn copy_rect() -> NegativeTestTable<clCommandCopyBufferRectKHR> {
    create_table(|s| {
        let (src_buffer, dst_buffer) = (s.create_buffer(0, 64)?, s.create_buffer(0, 64)?);
        let (src_origin, region) = allocate_region(s);
        let call = clCommandCopyBufferRectKHR { src_buffer, dst_buffer, region, ..default() };
        Ok(clCommandCopyBufferRectKHR { src_origin, dst_origin: src_origin, ..call })
    })
    .row("null_source", "`src_buffer` is NULL", CL_INVALID_MEM_OBJECT, |c, _| {
        c.src_buffer = null_mut()
    })
    .try_row("other_context", "`dst_buffer` is of another context", CL_INVALID_CONTEXT, |c, s| {
        set(&mut c.dst_buffer, s.create_foreign_buffer(64)?)
    })
    .row("past_the_target", "the region ends outside `dst_buffer`", CL_INVALID_VALUE, |c, s| {
        c.dst_origin = s.allocate_list(&[0, 0, 4])
    })
    .row("empty_region", "an element of `region` is 0", CL_INVALID_VALUE, |c, s| {
        c.region = s.allocate_list(&[4, 0, 1])
    })
    .row(
        "short_pitch",
        "`src_row_pitch` is not 0 and is less than `region[0]`",
        CL_INVALID_VALUE,
        |c, _| c.src_row_pitch = 3,
    )
}
register_negative_tests!(
    copy_rect,
    spec: spec::api("clCommandCopyBufferRectKHR", V1_2),
    requires: [command_buffers(0)],
    cost: 20,
);

fn fill() -> NegativeTestTable<clCommandFillBufferKHR> {
    create_table(|s| {
        let (buffer, pattern) = (s.create_buffer(0, 64)?, s.allocate_host(4));
        Ok(clCommandFillBufferKHR { buffer, pattern, pattern_size: 4, size: 48, ..default() })
    })
    .row("null_buffer", "`buffer` is NULL", CL_INVALID_MEM_OBJECT, |c, _| c.buffer = null_mut())
    .try_row("other_context", "`buffer` is of another context", CL_INVALID_CONTEXT, |c, s| {
        set(&mut c.buffer, s.create_foreign_buffer(64)?)
    })
    .row("past_the_end", "the region ends outside `buffer`", CL_INVALID_VALUE, |c, _| c.offset = 20)
    .row("null_pattern", "`pattern` is NULL", CL_INVALID_VALUE, |c, _| c.pattern = null())
    .row("pattern_of_three", "`pattern_size` is 3", CL_INVALID_VALUE, |c, _| c.pattern_size = 3)
    .row(
        "unaligned_offset",
        "`offset` is not a multiple of `pattern_size`",
        CL_INVALID_VALUE,
        |c, _| c.offset = 2,
    )
}
register_negative_tests!(
    fill,
    spec: spec::api("clCommandFillBufferKHR", V1_2),
    requires: [command_buffers(0)],
    cost: 20,
);

fn fill_image() -> NegativeTestTable<clCommandFillImageKHR> {
    create_table(|s| {
        let ((origin, region), fill_color) = (allocate_region(s), s.allocate_host(16));
        Ok(clCommandFillImageKHR {
            image: create_image(s)?,
            fill_color,
            origin,
            region,
            ..default()
        })
    })
    .row("null_image", "`image` is NULL", CL_INVALID_MEM_OBJECT, |c, _| c.image = null_mut())
    .try_row("other_context", "`image` is of another context", CL_INVALID_CONTEXT, |c, s| {
        set(&mut c.image, create_foreign_image(s)?)
    })
    .row("null_color", "`fill_color` is NULL", CL_INVALID_VALUE, |c, _| c.fill_color = null())
    .row("past_the_edge", "the region ends outside `image`", CL_INVALID_VALUE, |c, s| {
        c.origin = s.allocate_list(&[29, 0, 0])
    })
}
register_negative_tests!(
    fill_image,
    spec: spec::api("clCommandFillImageKHR", V1_2),
    requires: get_image_requirements(),
    cost: 20,
);

fn copy_image() -> NegativeTestTable<clCommandCopyImageKHR> {
    create_table(|s| {
        let ((src_origin, region), src_image, dst_image) =
            (allocate_region(s), create_image(s)?, create_image(s)?);
        let call = clCommandCopyImageKHR { src_image, dst_image, region, ..default() };
        Ok(clCommandCopyImageKHR { src_origin, dst_origin: src_origin, ..call })
    })
    .row("null_source", "`src_image` is NULL", CL_INVALID_MEM_OBJECT, |c, _| {
        c.src_image = null_mut()
    })
    .try_row("other_context", "`dst_image` is of another context", CL_INVALID_CONTEXT, |c, s| {
        set(&mut c.dst_image, create_foreign_image(s)?)
    })
    .try_row(
        "other_format",
        "the two images have different formats",
        CL_IMAGE_FORMAT_MISMATCH,
        |c, s| set(&mut c.dst_image, s.create_small_image()?),
    )
    .row("past_the_edge", "the region ends outside `dst_image`", CL_INVALID_VALUE, |c, s| {
        c.dst_origin = s.allocate_list(&[0, 29, 0])
    })
}
register_negative_tests!(
    copy_image,
    spec: spec::api("clCommandCopyImageKHR", V1_2),
    requires: get_image_requirements(),
    cost: 20,
);

fn buffer_to_image() -> NegativeTestTable<clCommandCopyBufferToImageKHR> {
    create_table(|s| {
        let ((dst_origin, region), src_buffer, dst_image) =
            (allocate_region(s), s.create_buffer(0, 64)?, create_image(s)?);
        Ok(clCommandCopyBufferToImageKHR { src_buffer, dst_image, dst_origin, region, ..default() })
    })
    .row("null_image", "`dst_image` is NULL", CL_INVALID_MEM_OBJECT, |c, _| {
        c.dst_image = null_mut()
    })
    .try_row("other_context", "`dst_image` is of another context", CL_INVALID_CONTEXT, |c, s| {
        set(&mut c.dst_image, create_foreign_image(s)?)
    })
    .row("past_the_buffer", "the region ends outside `src_buffer`", CL_INVALID_VALUE, |c, _| {
        c.src_offset = 4
    })
    .row("past_the_edge", "the region ends outside `dst_image`", CL_INVALID_VALUE, |c, s| {
        c.dst_origin = s.allocate_list(&[29, 0, 0])
    })
}
register_negative_tests!(
    buffer_to_image,
    spec: spec::api("clCommandCopyBufferToImageKHR", V1_2),
    requires: get_image_requirements(),
    cost: 20,
);

fn image_to_buffer() -> NegativeTestTable<clCommandCopyImageToBufferKHR> {
    create_table(|s| {
        let ((src_origin, region), src_image, dst_buffer) =
            (allocate_region(s), create_image(s)?, s.create_buffer(0, 64)?);
        Ok(clCommandCopyImageToBufferKHR { src_image, dst_buffer, src_origin, region, ..default() })
    })
    .row("null_image", "`src_image` is NULL", CL_INVALID_MEM_OBJECT, |c, _| {
        c.src_image = null_mut()
    })
    .try_row("other_context", "`src_image` is of another context", CL_INVALID_CONTEXT, |c, s| {
        set(&mut c.src_image, create_foreign_image(s)?)
    })
    .row("past_the_buffer", "the region ends outside `dst_buffer`", CL_INVALID_VALUE, |c, _| {
        c.dst_offset = 4
    })
    .row("past_the_edge", "the region ends outside `src_image`", CL_INVALID_VALUE, |c, s| {
        c.src_origin = s.allocate_list(&[29, 0, 0])
    })
}
register_negative_tests!(
    image_to_buffer,
    spec: spec::api("clCommandCopyImageToBufferKHR", V1_2),
    requires: get_image_requirements(),
    cost: 20,
);

fn svm_copy() -> NegativeTestTable<clCommandSVMMemcpyKHR> {
    create_table(|s| {
        Ok(clCommandSVMMemcpyKHR {
            dst_ptr: s.allocate_svm(64)?,
            src_ptr: s.allocate_svm(64)?,
            size: 64,
            ..default()
        })
    })
    .row("null_source", "`src_ptr` is NULL", CL_INVALID_VALUE, |c, _| c.src_ptr = null_mut())
    .row("null_target", "`dst_ptr` is NULL", CL_INVALID_VALUE, |c, _| c.dst_ptr = null_mut())
    .row("overlap", "the source and the destination overlap", CL_MEM_COPY_OVERLAP, |c, _| {
        c.dst_ptr = c.src_ptr.wrapping_byte_add(8)
    })
}
register_negative_tests!(
    svm_copy,
    spec: spec::api("clCommandSVMMemcpyKHR", V2_0),
    requires: get_svm_requirements(),
    cost: 20,
);

fn svm_fill() -> NegativeTestTable<clCommandSVMMemFillKHR> {
    create_table(|s| {
        let (svm_ptr, pattern) = (s.allocate_svm(64)?, s.allocate_host(4));
        Ok(clCommandSVMMemFillKHR { svm_ptr, pattern, pattern_size: 4, size: 48, ..default() })
    })
    .row("null_target", "`svm_ptr` is NULL", CL_INVALID_VALUE, |c, _| c.svm_ptr = null_mut())
    .row("null_pattern", "`pattern` is NULL", CL_INVALID_VALUE, |c, _| c.pattern = null())
    .row("pattern_of_three", "`pattern_size` is 3", CL_INVALID_VALUE, |c, _| c.pattern_size = 3)
    .row(
        "partial_pattern",
        "`size` is not a multiple of `pattern_size`",
        CL_INVALID_VALUE,
        |c, _| c.size = 6,
    )
}
register_negative_tests!(
    svm_fill,
    spec: spec::api("clCommandSVMMemFillKHR", V2_0),
    requires: get_svm_requirements(),
    cost: 20,
);

fn launch() -> NegativeTestTable<clCommandNDRangeKernelKHR> {
    let immutable = Requirement::new(format!("a device without {MUTABLE_DISPATCH}"), |device| {
        Ok(!device.has_extension(MUTABLE_DISPATCH))
    });
    create_table(|s| {
        let (grid, kernel) =
            (s.create_buffer(0, 16 * GRID_LEN)?, s.keep_alive(s.build_kernel(DISPATCH, "mark")?));
        kernel.set_args(&[&(grid as usize), &7u32])?;
        let (kernel, global_work_size) = (kernel.raw(), s.allocate_list(&[3; 64]));
        Ok(clCommandNDRangeKernelKHR { kernel, work_dim: 1, global_work_size, ..default() })
    })
    .without_row("mutable_handle")
    .row(
        "mutable_handle",
        "`mutable_handle` is not NULL on a device without mutable dispatch",
        CL_INVALID_VALUE,
        |c, s| c.mutable_handle = s.allocate_list(&[null_mut()]),
    )
    .with_requirements(immutable.clone())
    .try_row(
        "argument_unset",
        "an argument of `kernel` is not set, on a device without mutable dispatch",
        CL_INVALID_KERNEL_ARGS,
        |c, s| set(&mut c.kernel, s.keep_alive(s.build_kernel(DISPATCH, "mark")?).raw()),
    )
    .with_requirements(immutable)
    .row("null_kernel", "`kernel` is NULL", CL_INVALID_KERNEL, |c, _| c.kernel = null_mut())
    .try_row(
        "other_context",
        "`kernel` and `command_buffer` are of different contexts",
        CL_INVALID_CONTEXT,
        |c, s| {
            let buffer = CommandBuffer::new(s.get_foreign_queue()?.context(), 0)?;
            set(&mut c.command_buffer, s.keep_alive(buffer).raw())
        },
    )
    .row("no_dimensions", "`work_dim` is 0", CL_INVALID_WORK_DIMENSION, |c, _| c.work_dim = 0)
    .row(
        "uneven_groups",
        "`local_work_size` does not divide `global_work_size` for an OpenCL C 1.x kernel",
        CL_INVALID_WORK_GROUP_SIZE,
        |c, s| c.local_work_size = s.allocate_list(&[2]),
    )
    .with_requirements(requirement::group_size(2))
}
register_negative_tests!(
    launch,
    spec: spec::api("clCommandNDRangeKernelKHR", V1_2),
    requires: [command_buffers(0), requirement::compiler()],
);
