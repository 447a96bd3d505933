//! Commands on images.

use clvet_cl::{EnqueueOptions, ImageRegion};
use clvet_framework::image::ImageType::*;
use clvet_framework::image::config::RGBA8;
use clvet_framework::image::fixtures::*;
use clvet_framework::image::{DataType, Format, Order};
use clvet_framework::negative::*;
use clvet_framework::prelude::*;

const REGION: [usize; 3] = [2, 2, 1];
const REGION_BYTES: usize = 16;

/// A command that has only the arguments common to all of them, and an image and origin for each
/// of `prefixes`.
fn create_call<C: Call + Default>(s: &CallFixture, prefixes: &[&str]) -> Result<C, TestError> {
    let mut call = C::default();
    *get_argument(&mut call, "command_queue") = s.queue().raw();
    *get_argument(&mut call, "region") = allocate_coordinates(s, REGION);
    for prefix in prefixes {
        *get_argument(&mut call, &format!("{prefix}image")) = create_large_image(s, RGBA8)?;
        *get_argument(&mut call, &format!("{prefix}origin")) = allocate_coordinates(s, [0; 3]);
    }
    Ok(call)
}

/// Creates the table of such a command. `complete_call` supplies its other arguments.
fn create_table<C: Call + Default>(
    prefixes: &'static [&'static str],
    complete_call: fn(C, &CallFixture) -> Result<C, TestError>,
) -> NegativeTestTable<C> {
    let table = NegativeTestTable::new(move |s| complete_call(create_call(s, prefixes)?, s))
        .enqueue_rows()
        .row("region_null", "`region` is NULL", CL_INVALID_VALUE, |c, _| {
            *get_argument(c, "region") = null::<usize>()
        })
        .since(V3_0);
    prefixes.iter().fold(table, |table, prefix| table.image_rows(prefix))
}

fn read_image() -> NegativeTestTable<clEnqueueReadImage> {
    create_table(&[""], |c, s| {
        Ok(clEnqueueReadImage { blocking_read: CL_TRUE, ptr: s.allocate_host(BUFFER_SIZE), ..c })
    })
    .row("ptr_null", "`ptr` is NULL", CL_INVALID_VALUE, |c, _| c.ptr = null_mut())
    .try_row(
        "slice_pitch_for_2d",
        "the slice pitch is not 0 for a 2D image",
        CL_INVALID_VALUE,
        |c, s| {
            c.slice_pitch = 64;
            set(&mut c.image, create_small_image(s, Image2d, 0)?)
        },
    )
    .since(V3_0)
    .try_row(
        "host_write_only",
        "`image` has CL_MEM_HOST_WRITE_ONLY",
        CL_INVALID_OPERATION,
        |c, s| set(&mut c.image, create_small_image(s, Image2d, CL_MEM_HOST_WRITE_ONLY)?),
    )
    .since(V1_2)
    .try_row("host_no_access", "`image` has CL_MEM_HOST_NO_ACCESS", CL_INVALID_OPERATION, |c, s| {
        set(&mut c.image, create_small_image(s, Image2d, CL_MEM_HOST_NO_ACCESS)?)
    })
    .since(V1_2)
}
register_negative_tests!(read_image, spec: spec::api("clEnqueueReadImage", V1_0), requires: [requirement::images()]);

fn write_image() -> NegativeTestTable<clEnqueueWriteImage> {
    create_table(&[""], |c, s| {
        Ok(clEnqueueWriteImage { blocking_write: CL_TRUE, ptr: s.allocate_host(BUFFER_SIZE), ..c })
    })
    .row("ptr_null", "`ptr` is NULL", CL_INVALID_VALUE, |c, _| c.ptr = null())
    .try_row(
        "slice_pitch_for_2d",
        "the slice pitch is not 0 for a 2D image",
        CL_INVALID_VALUE,
        |c, s| {
            c.input_slice_pitch = 64;
            set(&mut c.image, create_small_image(s, Image2d, 0)?)
        },
    )
    .since(V3_0)
    .try_row("host_read_only", "`image` has CL_MEM_HOST_READ_ONLY", CL_INVALID_OPERATION, |c, s| {
        set(&mut c.image, create_small_image(s, Image2d, CL_MEM_HOST_READ_ONLY)?)
    })
    .since(V1_2)
    .try_row("host_no_access", "`image` has CL_MEM_HOST_NO_ACCESS", CL_INVALID_OPERATION, |c, s| {
        set(&mut c.image, create_small_image(s, Image2d, CL_MEM_HOST_NO_ACCESS)?)
    })
    .since(V1_2)
}
register_negative_tests!(write_image, spec: spec::api("clEnqueueWriteImage", V1_0), requires: [requirement::images()]);

fn fill_image() -> NegativeTestTable<clEnqueueFillImage> {
    create_table(&[""], |c, s| {
        Ok(clEnqueueFillImage { fill_color: s.allocate_list(&[0.25f32; 4]).cast(), ..c })
    })
    .row("color_null", "`fill_color` is NULL", CL_INVALID_VALUE, |c, _| c.fill_color = null())
}
register_negative_tests!(fill_image, spec: spec::api("clEnqueueFillImage", V1_2), requires: [requirement::images()]);

fn copy_image() -> NegativeTestTable<clEnqueueCopyImage> {
    let mismatch = |order, data_type| {
        move |c: &mut clEnqueueCopyImage, s: &CallFixture| {
            set(&mut c.dst_image, create_large_image(s, Format::new(order, data_type))?)
        }
    };
    let overlap = |src_origin, dst_origin| {
        move |c: &mut clEnqueueCopyImage, s: &CallFixture| {
            (c.src_origin, c.dst_origin, c.region) = (
                allocate_coordinates(s, src_origin),
                allocate_coordinates(s, dst_origin),
                allocate_coordinates(s, [2; 3]),
            );
            set(&mut c.dst_image, c.src_image)
        }
    };
    create_table(&["src_", "dst_"], |c, _| Ok(c))
        .try_row(
            "other_data_type",
            "the images differ in their channel data type",
            CL_IMAGE_FORMAT_MISMATCH,
            mismatch(Order::Rgba, DataType::Uint8),
        )
        .try_row(
            "other_order",
            "the images differ in their channel order",
            CL_IMAGE_FORMAT_MISMATCH,
            mismatch(Order::Bgra, DataType::Unorm8),
        )
        .with_requirements(Requirement::new(
            "the full profile",
            |device| Ok(!device.is_embedded()?),
        ))
        .try_row(
            "same_region",
            "the source and the destination are the same region",
            CL_MEM_COPY_OVERLAP,
            overlap([0; 3], [0; 3]),
        )
        .try_row(
            "overlap_forward",
            "the destination overlaps the last pixel of the source",
            CL_MEM_COPY_OVERLAP,
            overlap([0; 3], [1; 3]),
        )
        .try_row(
            "overlap_backward",
            "the regions share one pixel of one image",
            CL_MEM_COPY_OVERLAP,
            overlap([3, 2, 3], [2, 3, 2]),
        )
}
register_negative_tests!(copy_image, spec: spec::api("clEnqueueCopyImage", V1_0), requires: [requirement::images()]);

/// Adds the rows of a copy between a buffer and an image. `buffer` and `image` are the prefixes of
/// their parameters.
fn add_buffer_rows<C: Call + Default>(
    table: NegativeTestTable<C>,
    buffer: &'static str,
    image: &'static str,
) -> NegativeTestTable<C> {
    let set_buffer =
        move |c: &mut C, value: cl_mem| set(get_argument(c, &format!("{buffer}buffer")), value);
    let set_offset =
        move |c: &mut C, value: usize| set(get_argument(c, &format!("{buffer}offset")), value);
    table
        .try_row(
            "buffer_null",
            &format!("`{buffer}buffer` is NULL"),
            CL_INVALID_MEM_OBJECT,
            move |c, _| set_buffer(c, null_mut()),
        )
        .try_row(
            "buffer_is_image",
            &format!("`{buffer}buffer` is an image"),
            CL_INVALID_MEM_OBJECT,
            move |c, s| set_buffer(c, create_large_image(s, RGBA8)?),
        )
        .with_advisory_codes(CL_INVALID_VALUE)
        .try_row(
            "buffer_of_other_context",
            &format!("`{buffer}buffer` is of another context"),
            CL_INVALID_CONTEXT,
            move |c, s| set_buffer(c, s.create_foreign_buffer(BUFFER_SIZE)?),
        )
        .try_row(
            "buffer_too_small",
            "the buffer is smaller than the region",
            CL_INVALID_VALUE,
            move |c, s| set_buffer(c, s.create_buffer(0, REGION_BYTES - 1)?),
        )
        .try_row(
            "past_the_buffer",
            "the region ends outside the buffer",
            CL_INVALID_VALUE,
            move |c, _| set_offset(c, BUFFER_SIZE - REGION_BYTES + 4),
        )
        .try_row(
            "offset_wraps",
            "the end of the region in the buffer overflows size_t",
            CL_INVALID_VALUE,
            move |c, _| set_offset(c, usize::MAX - 3),
        )
        .try_row(
            "buffer_of_the_image",
            "the image is a 1D image buffer of the same buffer",
            CL_INVALID_MEM_OBJECT,
            move |c, s| {
                let shadow =
                    create_checked_image(s, s.queue(), create_small_desc(s, Image1dBuffer)?)?;
                *get_argument(c, &format!("{image}image")) = shadow.image.raw();
                *get_argument(c, "region") = allocate_coordinates(s, [1; 3]);
                set_offset(c, 8)?;
                set_buffer(c, shadow.buffer.as_ref().map_or(null_mut(), |buffer| buffer.raw()))
            },
        )
        .since(V1_2)
}

fn copy_image_to_buffer() -> NegativeTestTable<clEnqueueCopyImageToBuffer> {
    let table = create_table(&["src_"], |c, s| {
        Ok(clEnqueueCopyImageToBuffer { dst_buffer: s.create_buffer(0, BUFFER_SIZE)?, ..c })
    });
    add_buffer_rows(table, "dst_", "src_")
}
register_negative_tests!(copy_image_to_buffer, spec: spec::api("clEnqueueCopyImageToBuffer", V1_0), requires: [requirement::images()]);

fn copy_buffer_to_image() -> NegativeTestTable<clEnqueueCopyBufferToImage> {
    let table = create_table(&["dst_"], |c, s| {
        Ok(clEnqueueCopyBufferToImage { src_buffer: s.create_buffer(0, BUFFER_SIZE)?, ..c })
    });
    add_buffer_rows(table, "src_", "dst_")
}
register_negative_tests!(copy_buffer_to_image, spec: spec::api("clEnqueueCopyBufferToImage", V1_0), requires: [requirement::images()]);

fn map_image() -> NegativeTestTable<clEnqueueMapImage> {
    let with_forbidden_map = |flags, map_flags| {
        move |c: &mut clEnqueueMapImage, s: &CallFixture| {
            c.map_flags = map_flags;
            set(&mut c.image, create_small_image(s, Image2d, flags)?)
        }
    };
    let no_slice_pitch = |kind| {
        move |c: &mut clEnqueueMapImage, s: &CallFixture| {
            c.image_slice_pitch = null_mut();
            set(&mut c.image, create_small_image(s, kind, 0)?)
        }
    };
    let table = create_table(&[""], |c, s| {
        let (image_row_pitch, image_slice_pitch) = (s.allocate_list(&[0]), s.allocate_list(&[0]));
        Ok(clEnqueueMapImage {
            blocking_map: CL_TRUE,
            map_flags: CL_MAP_READ,
            image_row_pitch,
            image_slice_pitch,
            ..c
        })
    })
    .row("unknown_flag", "`map_flags` has an undefined bit", CL_INVALID_VALUE, |c, _| {
        c.map_flags |= 1 << 29
    })
    .row(
        "read_and_invalidate",
        "`map_flags` has CL_MAP_READ and CL_MAP_WRITE_INVALIDATE_REGION",
        CL_INVALID_VALUE,
        |c, _| c.map_flags |= CL_MAP_WRITE_INVALIDATE_REGION,
    )
    .since(V1_2)
    .row("row_pitch_null", "`image_row_pitch` is NULL", CL_INVALID_VALUE, |c, _| {
        c.image_row_pitch = null_mut()
    })
    .try_row(
        "read_host_write_only",
        "it maps a CL_MEM_HOST_WRITE_ONLY image with CL_MAP_READ",
        CL_INVALID_OPERATION,
        with_forbidden_map(CL_MEM_HOST_WRITE_ONLY, CL_MAP_READ),
    )
    .since(V1_2)
    .try_row(
        "read_host_no_access",
        "it maps a CL_MEM_HOST_NO_ACCESS image with CL_MAP_READ",
        CL_INVALID_OPERATION,
        with_forbidden_map(CL_MEM_HOST_NO_ACCESS, CL_MAP_READ),
    )
    .since(V1_2)
    .try_row(
        "write_host_read_only",
        "it maps a CL_MEM_HOST_READ_ONLY image with CL_MAP_WRITE",
        CL_INVALID_OPERATION,
        with_forbidden_map(CL_MEM_HOST_READ_ONLY, CL_MAP_WRITE),
    )
    .since(V1_2)
    .try_row(
        "write_host_no_access",
        "it maps a CL_MEM_HOST_NO_ACCESS image with CL_MAP_WRITE",
        CL_INVALID_OPERATION,
        with_forbidden_map(CL_MEM_HOST_NO_ACCESS, CL_MAP_WRITE),
    )
    .since(V1_2)
    .try_row(
        "invalidate_host_read_only",
        "it maps a CL_MEM_HOST_READ_ONLY image with CL_MAP_WRITE_INVALIDATE_REGION",
        CL_INVALID_OPERATION,
        with_forbidden_map(CL_MEM_HOST_READ_ONLY, CL_MAP_WRITE_INVALIDATE_REGION),
    )
    .since(V1_2)
    .try_row(
        "overlapping_writes",
        "two mappings for writing would overlap",
        CL_INVALID_OPERATION,
        map_twice,
    )
    .since(V1_2)
    .try_row(
        "image1d_array_slice_pitch_null",
        "`image_slice_pitch` is NULL for a 1D image array",
        CL_INVALID_VALUE,
        no_slice_pitch(Image1dArray),
    )
    .since(V1_2)
    .try_row(
        "image2d_array_slice_pitch_null",
        "`image_slice_pitch` is NULL for a 2D image array",
        CL_INVALID_VALUE,
        no_slice_pitch(Image2dArray),
    )
    .since(V1_2)
    .try_row(
        "image3d_slice_pitch_null",
        "`image_slice_pitch` is NULL for a 3D image",
        CL_INVALID_VALUE,
        no_slice_pitch(Image3d),
    );
    clvet_framework::image::requirements::image_access(
        Image3d,
        clvet_framework::image::Access::ReadOnly,
    )
    .into_iter()
    .fold(table, NegativeTestTable::with_requirements)
}
register_negative_tests!(map_image, spec: spec::api("clEnqueueMapImage", V1_0), requires: [requirement::images()]);

/// Makes `c` map for writing a region that shares a pixel with an existing write mapping.
fn map_twice(c: &mut clEnqueueMapImage, s: &CallFixture) -> TestResult {
    const BLOCKING: EnqueueOptions = EnqueueOptions { blocking: true, wait_list: &[] };
    let (image, _) = create_small_desc(s, Image2d)?.create_uninitialized(s.queue())?;
    let (mapping, _) =
        image.map(ImageRegion { origin: [1, 1, 0, 0], region: REGION }, CL_MAP_WRITE, BLOCKING)?;
    (c.image, c.map_flags) = (image.raw(), CL_MAP_WRITE);
    // SAFETY: the mapping is of this image, and is never used.
    s.add_cleanup(move |_| unsafe { image.unmap(mapping, BLOCKING) }?.wait());
    Ok(())
}
