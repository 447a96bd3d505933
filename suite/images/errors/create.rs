//! Creating images.

use clvet_cl::format::MemFlags;
use clvet_framework::image::ImageType::*;
use clvet_framework::image::fixtures::*;
use clvet_framework::image::*;
use clvet_framework::negative::*;
use clvet_framework::prelude::*;

/// A format that is not valid is not supported either.
const INVALID_FORMAT_CODES: [cl_int; 2] =
    [CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, CL_IMAGE_FORMAT_NOT_SUPPORTED];
/// A size is part of the descriptor.
const INVALID_SIZE_CODES: [cl_int; 2] = [CL_INVALID_IMAGE_SIZE, CL_INVALID_IMAGE_DESCRIPTOR];
/// The descriptor's other rules have no specific code, so any applicable one is accepted.
const INVALID_DESC_CODES: [cl_int; 5] = [
    CL_INVALID_IMAGE_DESCRIPTOR,
    CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
    CL_INVALID_IMAGE_SIZE,
    CL_INVALID_MEM_OBJECT,
    CL_INVALID_VALUE,
];

const NO_CODE_REASON: &str =
    "The descriptor is invalid, but since v3.0.19 no error condition of the entry point covers it.";

const ROW_PITCH: usize = 4 * IMAGE_EXTENT;

fn add_flags(c: &mut dyn Call, flags: cl_mem_flags) {
    *get_argument::<cl_mem_flags>(c, "flags") |= flags;
}

fn set_format(c: &mut dyn Call, s: &CallFixture, format: [cl_uint; 2]) {
    *get_argument(c, "image_format") =
        s.allocate_list(&[constants::to_image_format(format)]).cast_const();
}

fn add_host_memory(c: &mut dyn Call, s: &CallFixture, flags: cl_mem_flags) {
    add_flags(c, flags);
    *get_argument(c, "host_ptr") = s.allocate_host(BUFFER_SIZE);
}

/// A call with a context, flags and a format.
fn create_call<C: Call + Default>(s: &CallFixture) -> C {
    let mut call = C::default();
    *get_argument(&mut call, "context") = s.context().raw();
    add_flags(&mut call, CL_MEM_READ_ONLY);
    set_format(&mut call, s, constants::get_format_pair(config::RGBA8));
    call
}

/// A valid format that the device does not list.
fn find_unsupported_format(queue: &Queue, kind: ImageType) -> clvet_cl::Result<Option<Format>> {
    let packed = Format::product(
        &[Order::Rgb, Order::Rgbx],
        &[DataType::Unorm565, DataType::Unorm555, DataType::Unorm101010],
    );
    let supported = queue
        .context()
        .get_image_formats(CL_MEM_READ_ONLY, constants::get_mem_object_type(kind))?;
    Ok(packed.into_iter().find(|&format| !supported.contains(&constants::get_format_pair(format))))
}

/// Adds the rows that every entry point has, for an image of type `kind`.
fn add_common_rows<C: Call + Default>(
    table: NegativeTestTable<C>,
    kind: ImageType,
) -> NegativeTestTable<C> {
    table
        .null_row("null_context", CL_INVALID_CONTEXT)
        .row("unknown_flag", "`flags` has an undefined bit", CL_INVALID_VALUE, |c, _| {
            add_flags(c, 1 << 15)
        })
        .row(
            "read_only_and_write_only",
            "`flags` has CL_MEM_READ_ONLY and CL_MEM_WRITE_ONLY",
            CL_INVALID_VALUE,
            |c, _| add_flags(c, CL_MEM_WRITE_ONLY),
        )
        .row(
            "read_only_and_read_write",
            "`flags` has CL_MEM_READ_ONLY and CL_MEM_READ_WRITE",
            CL_INVALID_VALUE,
            |c, _| add_flags(c, CL_MEM_READ_WRITE),
        )
        .row(
            "kernel_read_and_write",
            "`flags` is CL_MEM_KERNEL_READ_AND_WRITE",
            CL_INVALID_VALUE,
            |c, _| *get_argument(c, "flags") = CL_MEM_KERNEL_READ_AND_WRITE,
        )
        .since(V3_1)
        .row(
            "two_host_accesses",
            "`flags` has CL_MEM_HOST_READ_ONLY and CL_MEM_HOST_NO_ACCESS",
            CL_INVALID_VALUE,
            |c, _| add_flags(c, CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS),
        )
        .since(V1_2)
        .row(
            "use_and_copy",
            "`flags` has CL_MEM_USE_HOST_PTR and CL_MEM_COPY_HOST_PTR",
            CL_INVALID_VALUE,
            |c, s| add_host_memory(c, s, CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR),
        )
        .row(
            "use_and_alloc",
            "`flags` has CL_MEM_USE_HOST_PTR and CL_MEM_ALLOC_HOST_PTR",
            CL_INVALID_VALUE,
            |c, s| add_host_memory(c, s, CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR),
        )
        .row(
            "use_without_host_ptr",
            "`host_ptr` is NULL with CL_MEM_USE_HOST_PTR",
            CL_INVALID_HOST_PTR,
            |c, _| add_flags(c, CL_MEM_USE_HOST_PTR),
        )
        .with_advisory_codes(CL_INVALID_VALUE)
        .row(
            "copy_without_host_ptr",
            "`host_ptr` is NULL with CL_MEM_COPY_HOST_PTR",
            CL_INVALID_HOST_PTR,
            |c, _| add_flags(c, CL_MEM_COPY_HOST_PTR),
        )
        .with_advisory_codes(CL_INVALID_VALUE)
        .row(
            "host_ptr_without_flag",
            "`host_ptr` is not NULL and no flag uses or copies it",
            CL_INVALID_HOST_PTR,
            |c, s| add_host_memory(c, s, 0),
        )
        .row("format_null", "`image_format` is NULL", CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, |c, _| {
            *get_argument(c, "image_format") = null::<cl_image_format>()
        })
        .row("unknown_order", "the channel order is undefined", INVALID_FORMAT_CODES, |c, s| {
            set_format(c, s, [CL_FLOAT, CL_UNORM_INT8])
        })
        .row(
            "unknown_data_type",
            "the channel data type is undefined",
            INVALID_FORMAT_CODES,
            |c, s| set_format(c, s, [CL_RGBA, CL_RGBA]),
        )
        .row(
            "packed_type_of_other_order",
            "the format is CL_RGBA with CL_UNORM_SHORT_565",
            INVALID_FORMAT_CODES,
            |c, s| set_format(c, s, [CL_RGBA, CL_UNORM_SHORT_565]),
        )
        .try_row(
            "unlisted_format",
            "clGetSupportedImageFormats does not list the format",
            CL_IMAGE_FORMAT_NOT_SUPPORTED,
            move |c, s| {
                set_format(
                    c,
                    s,
                    constants::get_format_pair(
                        find_unsupported_format(s.queue(), kind)?
                            .expect("the row requires an unsupported format"),
                    ),
                );
                Ok(())
            },
        )
        .with_requirements(Requirement::with_queue(
            format!("a packed format that {} lacks", kind.name()),
            move |queue| Ok(find_unsupported_format(queue, kind)?.is_some()),
        ))
}

fn get_size_limit(s: &CallFixture, kind: ImageType, axis: usize) -> Result<usize, TestError> {
    Ok(s.device().get_info(constants::get_axis_limit_param(kind, axis)).read_value()?)
}

/// Adds rows in which each size is 0 or exceeds its limit. `resize` sets the sizes of the call.
fn add_size_rows<C: Call + Default>(
    mut table: NegativeTestTable<C>,
    kind: ImageType,
    allowed: impl Codes + Copy,
    resize: fn(&mut C, &CallFixture, Shape) -> TestResult,
) -> NegativeTestTable<C> {
    for axis in 0..kind.axis_count() {
        for violation in ["zero", "too_large"] {
            let label =
                format!("{}_{}_{violation}", kind.name(), constants::get_axis_name(kind, axis));
            let field = constants::get_axis_name(kind, axis);
            let defect = if violation == "zero" { "is 0" } else { "exceeds the device's limit" };
            let condition = format!("`image_{field}` of an {} {defect}", kind.name());
            table = table.try_row(&label, &condition, allowed, move |c, s| {
                let mut shape = kind.shape([IMAGE_EXTENT; 3]);
                shape.size[axis] = if violation == "zero" {
                    0
                } else {
                    get_size_limit(s, kind, axis)?.saturating_add(1)
                };
                resize(c, s, shape)
            });
            table = requirements::image_access(kind, Access::ReadOnly)
                .into_iter()
                .fold(table, NegativeTestTable::with_requirements);
        }
    }
    table
}

/// Sets `image_desc` to that of a small image of type `kind`, modified by `mutate`.
fn set_image_desc(
    c: &mut dyn Call,
    s: &CallFixture,
    kind: ImageType,
    mutate: impl FnOnce(&mut cl_image_desc),
) -> TestResult {
    let parent = if kind == Image1dBuffer { s.create_buffer(0, ROW_PITCH)? } else { null_mut() };
    let mut image_desc = create_small_desc(s, kind)?.to_image_desc(parent);
    mutate(&mut image_desc);
    set(get_argument(c, "image_desc"), s.allocate_list(&[image_desc]).cast_const())
}

/// The table of an entry point that takes a descriptor, with the size rows of these types.
fn create_desc_table<C: Call + Default>(kinds: &[ImageType]) -> NegativeTestTable<C> {
    let table = NegativeTestTable::new(|s| {
        let mut call = create_call(s);
        set_image_desc(&mut call, s, Image2d, |_| ()).map(|()| call)
    });
    let table = add_common_rows(table, Image2d)
        .row("descriptor_null", "`image_desc` is NULL", INVALID_DESC_CODES, |c, _| {
            *get_argument(c, "image_desc") = null::<cl_image_desc>()
        })
        .open(NO_CODE_REASON);
    kinds.iter().fold(table, |table, &kind| {
        add_size_rows(table, kind, INVALID_SIZE_CODES, |c, s, shape| {
            set_image_desc(c, s, shape.kind, |d| {
                [d.image_width, d.image_height, d.image_depth, d.image_array_size] = shape.extents()
            })
        })
    })
}

/// Rows for an image of a buffer.
fn add_parent_rows<C: Call + Default>(mut table: NegativeTestTable<C>) -> NegativeTestTable<C> {
    let conflicts = [
        ("read_of_write_only", CL_MEM_WRITE_ONLY, CL_MEM_READ_ONLY),
        ("read_write_of_write_only", CL_MEM_WRITE_ONLY, CL_MEM_READ_WRITE),
        ("write_of_read_only", CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY),
        ("read_write_of_read_only", CL_MEM_READ_ONLY, CL_MEM_READ_WRITE),
        ("host_read_of_host_write_only", CL_MEM_HOST_WRITE_ONLY, CL_MEM_HOST_READ_ONLY),
        ("host_write_of_host_read_only", CL_MEM_HOST_READ_ONLY, CL_MEM_HOST_WRITE_ONLY),
        ("host_read_of_host_no_access", CL_MEM_HOST_NO_ACCESS, CL_MEM_HOST_READ_ONLY),
        ("host_write_of_host_no_access", CL_MEM_HOST_NO_ACCESS, CL_MEM_HOST_WRITE_ONLY),
        ("alloc_host_ptr_of_buffer", 0, CL_MEM_ALLOC_HOST_PTR),
        ("use_host_ptr_of_buffer", 0, CL_MEM_USE_HOST_PTR),
        ("copy_host_ptr_of_buffer", 0, CL_MEM_COPY_HOST_PTR),
    ];
    for (label, parent_flags, flags) in conflicts {
        table = table.try_row(
            label,
            &format!(
                "`flags` is {} for an image of a buffer with flags = {}",
                MemFlags(flags),
                MemFlags(parent_flags)
            ),
            CL_INVALID_VALUE,
            move |c, s| {
                *get_argument(c, "flags") = flags;
                if flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR) != 0 {
                    add_host_memory(c, s, 0);
                }
                let parent = s.create_buffer(parent_flags, ROW_PITCH)?;
                set_image_desc(c, s, Image1dBuffer, |d| d.buffer = parent)
            },
        );
    }
    let allowed = [CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, CL_INVALID_IMAGE_DESCRIPTOR];
    table
        .try_row(
            "misaligned_row_pitch",
            "the row pitch of an image of a buffer violates CL_DEVICE_IMAGE_PITCH_ALIGNMENT",
            allowed,
            |c, s| set_image2d_from_buffer(c, s, ROW_PITCH + 4),
        )
        .with_requirements(requirements::image2d_from_buffer())
        .with_requirements(requirements::without_extension("cl_ext_image_requirements_info"))
        .with_requirements(Requirement::new("rows aligned to several pixels", |device| {
            Ok(device.get_info(CL_DEVICE_IMAGE_PITCH_ALIGNMENT).read_value::<cl_uint>()? > 1)
        }))
}

fn set_image2d_from_buffer(c: &mut dyn Call, s: &CallFixture, row_pitch: usize) -> TestResult {
    let parent = s.create_buffer(0, BUFFER_SIZE)?;
    set_image_desc(c, s, Image2d, |d| (d.buffer, d.image_row_pitch) = (parent, row_pitch))
}

/// The row for a device that cannot create a 2D image from a buffer.
fn add_unsupported_image2d_row<C: Call + Default>(
    table: NegativeTestTable<C>,
) -> NegativeTestTable<C> {
    table
        .try_row(
            "image2d_of_buffer",
            "the device cannot create a 2D image from a buffer and `mem_object` is one",
            CL_INVALID_OPERATION,
            |c, s| set_image2d_from_buffer(c, s, 0),
        )
        .since(V3_0)
        .with_requirements(requirement::version(3, 0))
        .with_requirements(requirements::without_extension("cl_khr_image2d_from_buffer"))
}

fn create_image() -> NegativeTestTable<clCreateImage> {
    let with_desc = |kind, mutate: fn(&mut cl_image_desc)| {
        move |c: &mut clCreateImage, s: &CallFixture| set_image_desc(c, s, kind, mutate)
    };
    let with_pitches = |kind, row, slice| {
        move |c: &mut clCreateImage, s: &CallFixture| {
            add_host_memory(c, s, CL_MEM_COPY_HOST_PTR);
            set_image_desc(c, s, kind, |d| (d.image_row_pitch, d.image_slice_pitch) = (row, slice))
        }
    };
    add_unsupported_image2d_row(add_parent_rows(create_desc_table(&ImageType::ALL)))
        .try_row(
            "type_is_buffer",
            "`image_type` is CL_MEM_OBJECT_BUFFER",
            INVALID_DESC_CODES,
            with_desc(Image2d, |d| d.image_type = CL_MEM_OBJECT_BUFFER),
        )
        .open(NO_CODE_REASON)
        .try_row(
            "samples",
            "`num_samples` is not 0",
            INVALID_DESC_CODES,
            with_desc(Image2d, |d| d.num_samples = 2),
        )
        .open(NO_CODE_REASON)
        .try_row(
            "levels",
            "`num_mip_levels` is not 0 on a device without mipmaps",
            INVALID_DESC_CODES,
            with_desc(Image2d, |d| d.num_mip_levels = 2),
        )
        .open(NO_CODE_REASON)
        .with_requirements(requirements::without_extension("cl_khr_mipmap_image"))
        .try_row(
            "row_pitch_without_host_ptr",
            "`image_row_pitch` is not 0 and `host_ptr` is NULL",
            INVALID_DESC_CODES,
            with_desc(Image2d, |d| d.image_row_pitch = ROW_PITCH),
        )
        .open(NO_CODE_REASON)
        .try_row(
            "slice_pitch_without_host_ptr",
            "`image_slice_pitch` is not 0 and `host_ptr` is NULL",
            INVALID_DESC_CODES,
            with_desc(Image2dArray, |d| d.image_slice_pitch = ROW_PITCH * IMAGE_EXTENT),
        )
        .open(NO_CODE_REASON)
        .try_row(
            "row_pitch_short",
            "`image_row_pitch` is less than a row",
            INVALID_DESC_CODES,
            with_pitches(Image2d, ROW_PITCH - 4, 0),
        )
        .open(NO_CODE_REASON)
        .try_row(
            "row_pitch_splits_pixel",
            "`image_row_pitch` is not a multiple of the pixel size",
            INVALID_DESC_CODES,
            with_pitches(Image2d, ROW_PITCH + 2, 0),
        )
        .open(NO_CODE_REASON)
        .try_row(
            "slice_pitch_short",
            "`image_slice_pitch` is less than a slice",
            INVALID_DESC_CODES,
            with_pitches(Image2dArray, ROW_PITCH, ROW_PITCH * (IMAGE_EXTENT - 1)),
        )
        .open(NO_CODE_REASON)
        .try_row(
            "slice_pitch_splits_row",
            "`image_slice_pitch` is not a multiple of the row pitch",
            INVALID_DESC_CODES,
            with_pitches(Image2dArray, ROW_PITCH, ROW_PITCH * IMAGE_EXTENT + 4),
        )
        .open(NO_CODE_REASON)
        .try_row(
            "buffer_too_small",
            "a 1D image buffer is larger than its buffer",
            INVALID_DESC_CODES,
            with_desc(Image1dBuffer, |d| d.image_width += 1),
        )
        .open(NO_CODE_REASON)
}
register_negative_tests!(create_image, spec: spec::api("clCreateImage", V1_2), requires: [requirement::images()]);

fn create_image_with_properties() -> NegativeTestTable<clCreateImageWithProperties> {
    add_unsupported_image2d_row(create_desc_table::<clCreateImageWithProperties>(&[Image2d])).row(
        "unknown_property",
        "`properties` has an undefined name",
        CL_INVALID_PROPERTY,
        |c, s| c.properties = s.allocate_list(&[0x7fff_fff0, 1, 0]),
    )
}
register_negative_tests!(
    create_image_with_properties,
    spec: spec::api("clCreateImageWithProperties", V3_0),
    requires: [requirement::images(), requirement::version(3, 0)],
);

fn create_image_2d() -> NegativeTestTable<clCreateImage2D> {
    let with_pitches = |row| {
        move |c: &mut clCreateImage2D, s: &CallFixture| {
            add_host_memory(c, s, CL_MEM_COPY_HOST_PTR);
            set(&mut c.image_row_pitch, row)
        }
    };
    let table = NegativeTestTable::new(|s| {
        Ok(clCreateImage2D {
            image_width: IMAGE_EXTENT,
            image_height: IMAGE_EXTENT,
            ..create_call(s)
        })
    });
    add_size_rows(add_common_rows(table, Image2d), Image2d, CL_INVALID_IMAGE_SIZE, |c, _, shape| {
        [c.image_width, c.image_height, _] = shape.size;
        Ok(())
    })
    .row(
        "row_pitch_without_host_ptr",
        "`image_row_pitch` is not 0 and `host_ptr` is NULL",
        CL_INVALID_IMAGE_SIZE,
        |c, _| c.image_row_pitch = ROW_PITCH,
    )
    .try_row(
        "row_pitch_short",
        "`image_row_pitch` is less than a row",
        CL_INVALID_IMAGE_SIZE,
        with_pitches(ROW_PITCH - 4),
    )
    .try_row(
        "row_pitch_splits_pixel",
        "`image_row_pitch` is not a multiple of the pixel size",
        CL_INVALID_IMAGE_SIZE,
        with_pitches(ROW_PITCH + 2),
    )
}
register_negative_tests!(create_image_2d, spec: spec::api("clCreateImage2D", V1_0), requires: [requirement::images()]);

fn create_image_3d() -> NegativeTestTable<clCreateImage3D> {
    let with_pitches = |row, slice| {
        move |c: &mut clCreateImage3D, s: &CallFixture| {
            add_host_memory(c, s, CL_MEM_COPY_HOST_PTR);
            c.image_row_pitch = row;
            set(&mut c.image_slice_pitch, slice)
        }
    };
    let table = NegativeTestTable::new(|s| {
        Ok(clCreateImage3D {
            image_width: IMAGE_EXTENT,
            image_height: IMAGE_EXTENT,
            image_depth: IMAGE_EXTENT,
            ..create_call(s)
        })
    });
    add_size_rows(add_common_rows(table, Image3d), Image3d, CL_INVALID_IMAGE_SIZE, |c, _, shape| {
        [c.image_width, c.image_height, c.image_depth] = shape.size;
        Ok(())
    })
    .row("depth_one", "`image_depth` is 1", CL_INVALID_IMAGE_SIZE, |c, _| c.image_depth = 1)
    .row(
        "slice_pitch_without_host_ptr",
        "`image_slice_pitch` is not 0 and `host_ptr` is NULL",
        CL_INVALID_IMAGE_SIZE,
        |c, _| c.image_slice_pitch = ROW_PITCH * IMAGE_EXTENT,
    )
    .try_row(
        "row_pitch_short",
        "`image_row_pitch` is less than a row",
        CL_INVALID_IMAGE_SIZE,
        with_pitches(ROW_PITCH - 4, 0),
    )
    .try_row(
        "slice_pitch_short",
        "`image_slice_pitch` is less than a slice",
        CL_INVALID_IMAGE_SIZE,
        with_pitches(ROW_PITCH, ROW_PITCH * (IMAGE_EXTENT - 1)),
    )
    .try_row(
        "slice_pitch_splits_row",
        "`image_slice_pitch` is not a multiple of the row pitch",
        CL_INVALID_IMAGE_SIZE,
        with_pitches(ROW_PITCH, ROW_PITCH * IMAGE_EXTENT + 4),
    )
}
register_negative_tests!(
    create_image_3d,
    spec: spec::api("clCreateImage3D", V1_0),
    requires: [requirement::images()],
    requires: requirements::image_access(Image3d, Access::ReadOnly),
);
