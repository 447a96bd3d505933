//! Creating images, with and without host memory, through each entry point.

use clvet_cl::create;
use clvet_cl::format::{Enum, MemFlags};
use clvet_framework::image::*;
use clvet_framework::prelude::*;

rules! {
    /// An image with `CL_MEM_COPY_HOST_PTR` starts with the pixels that `host_ptr` held at its
    /// creation, at the row and slice pitch of the descriptor.
    IMAGE_COPY_HOST_PTR: api("cl_image_desc", V1_2);
    /// An image with `CL_MEM_USE_HOST_PTR` starts with the pixels at `host_ptr`, at the row and
    /// slice pitch of the descriptor.
    IMAGE_USE_HOST_PTR: api("cl_image_desc", V1_2);
    /// An image without `host_ptr` can have any kernel access, and keeps the pixels that the host
    /// writes to it.
    IMAGE_WITHOUT_HOST_PTR: api("clCreateImage", V1_2);
    /// Each entry point for images creates the same image from the same arguments, and ignores the
    /// sizes that the image type does not have.
    IMAGE_ENTRY_POINTS: api("_creating_image_objects", V1_2);
    /// An image reports the type, the flags and the property list of its creation.
    IMAGE_CREATION_QUERIES: api("mem-info-table", V1_0).query();
}

/// The layouts that host memory may have when an image is created from it.
pub fn layouts(kind: ImageType) -> ParamSet<ImageConfig> {
    let has_pitches = kind != ImageType::Image1dBuffer;
    let padded = config::paddings(kind)
        .filter(|config| has_pitches && config.padding != Padding::RaggedSlices);
    config::pixel_sizes(kind, Access::ReadOnly).chain(padded)
}

fn sizes_and_layouts(kind: ImageType) -> ParamSet<ImageConfig> {
    config::sizes(kind, Access::ReadOnly).chain(layouts(kind))
}

fn check_creation_from_host_ptr(t: &Test, config: ImageConfig, flag: cl_mem_flags) -> TestResult {
    let desc = ImageDesc::with_host_memory(t, config, flag)?;
    let shadow = ShadowImage::from_host_ptr(
        t.queue(),
        desc,
        inputs::generate_pixels(t, desc.shape, desc.format),
    )?;
    shadow.verify(t, &format!("clCreateImage with {:?}", desc.pitches))
}

fn copy_host_ptr(t: &mut Test, config: ImageConfig) -> TestResult {
    check_creation_from_host_ptr(t, config, CL_MEM_COPY_HOST_PTR)?;
    check_creation_from_host_ptr(t, config, CL_MEM_COPY_HOST_PTR | CL_MEM_ALLOC_HOST_PTR)
}
register_per_type!(
    copy_host_ptr,
    rule: IMAGE_COPY_HOST_PTR,
    types: ImageType::ALL,
    subcases: sizes_and_layouts,
    cost: 100,
);

fn use_host_ptr(t: &mut Test, config: ImageConfig) -> TestResult {
    check_creation_from_host_ptr(t, config, CL_MEM_USE_HOST_PTR)
}
register_per_type!(
    use_host_ptr,
    rule: IMAGE_USE_HOST_PTR,
    types: ImageType::ALL,
    subcases: formats_sizes_and_layouts,
    cost: 100,
);

fn formats_sizes_and_layouts(kind: ImageType) -> ParamSet<ImageConfig> {
    config::formats(kind, Access::ReadOnly).chain(sizes_and_layouts(kind))
}

fn blank(t: &mut Test, (config, flags): (ImageConfig, cl_mem_flags)) -> TestResult {
    let desc = ImageDesc { flags, ..ImageDesc::new(t, config)? };
    let (image, _buffer) = desc.create_uninitialized(t.queue())?;
    let actual = image.get_memory_info(CL_MEM_FLAGS).read_value::<cl_mem_flags>()?;
    t.expect(actual == flags || flags == 0 && actual == CL_MEM_READ_WRITE, || {
        format!("CL_MEM_FLAGS is {}, expected {}", MemFlags(actual), MemFlags(flags))
    })
    .map_err(|error| error.with_rule(IMAGE_CREATION_QUERIES))?;
    ShadowImage::from_subregion(t, &image, desc, [0; 4])?.verify(t, "clEnqueueWriteImage")
}
register_per_type!(blank, rule: IMAGE_WITHOUT_HOST_PTR, types: ImageType::SAMPLED, subcases: usages);

fn usages(kind: ImageType) -> ParamSet<(ImageConfig, cl_mem_flags)> {
    named([
        ("default", (Access::WriteOnly, 0)),
        ("read_write", (Access::WriteOnly, CL_MEM_READ_WRITE)),
        ("write_only", (Access::WriteOnly, CL_MEM_WRITE_ONLY)),
        ("read_only", (Access::ReadOnly, CL_MEM_READ_ONLY)),
        ("alloc_host_ptr", (Access::ReadOnly, CL_MEM_READ_ONLY | CL_MEM_ALLOC_HOST_PTR)),
    ])
    .map(|(access, flags)| (ImageConfig::new(kind, access, config::RGBA8), flags))
    .with_requirements(|(config, _)| config.requirements())
}

static EMPTY_PROPERTIES: [cl_mem_properties; 1] = [0];

#[derive(Clone, Copy, Debug)]
enum EntryPoint {
    /// `clCreateImage2D` or `clCreateImage3D`.
    Deprecated,
    NullProperties,
    EmptyProperties,
    /// `clCreateImage`, with arbitrary values in the sizes that the type does not use.
    UnusedSizes,
}

fn entry_points(t: &mut Test, (entry, config): (EntryPoint, ImageConfig)) -> TestResult {
    let desc = ImageDesc::with_host_memory(t, config, CL_MEM_COPY_HOST_PTR)?;
    let model = inputs::generate_pixels(t, desc.shape, desc.format);
    let image = create_image_with(t, entry, desc, &mut HostImage::new(&model, desc.pitches, 1))?;
    t.expect_value(
        "CL_MEM_TYPE",
        image.get_memory_info(CL_MEM_TYPE).read_value()?,
        Enum(constants::get_mem_object_type(desc.shape.kind)),
    )
    .map_err(|error| error.with_rule(IMAGE_CREATION_QUERIES))?;
    if t.device().version() >= Version(3, 0) {
        let expected: &[cl_mem_properties] =
            if matches!(entry, EntryPoint::EmptyProperties) { &EMPTY_PROPERTIES } else { &[] };
        t.expect_eq(
            "CL_MEM_PROPERTIES",
            &image.get_memory_info(CL_MEM_PROPERTIES).read_list()?,
            expected,
        )
        .map_err(|error| error.with_rule(IMAGE_CREATION_QUERIES))?;
    }
    ShadowImage::from_image(image, model).verify(t, "creation with CL_MEM_COPY_HOST_PTR")
}
register_per_type!(entry_points, rule: IMAGE_ENTRY_POINTS, types: ImageType::SAMPLED, subcases: entries);

fn entries(kind: ImageType) -> ParamSet<(EntryPoint, ImageConfig)> {
    let has_deprecated = matches!(kind, ImageType::Image2d | ImageType::Image3d);
    let entries = variants([
        EntryPoint::Deprecated,
        EntryPoint::NullProperties,
        EntryPoint::EmptyProperties,
        EntryPoint::UnusedSizes,
    ])
    .filter(|entry| has_deprecated || !matches!(entry, EntryPoint::Deprecated))
    .with_requirements(|entry| {
        matches!(entry, EntryPoint::NullProperties | EntryPoint::EmptyProperties)
            .then(|| requirement::version(3, 0))
    });
    let padding =
        if kind == ImageType::Image3d { Padding::PaddedRowsAndSlices } else { Padding::PaddedRows };
    let padded = config::single_rgba8(kind, "padded")
        .map(|config| ImageConfig { padding, ..config })
        .filter(|_| has_deprecated);
    entries.cross(config::single_rgba8(kind, "tight").chain(padded))
}

fn create_image_with(
    t: &Test,
    entry: EntryPoint,
    desc: ImageDesc,
    memory: &mut HostImage,
) -> Result<Image, TestError> {
    let (context, flags, format) = (t.context().raw(), desc.flags, &desc.to_image_format());
    let (mut image_desc, host_ptr) =
        (desc.to_image_desc(std::ptr::null_mut()), memory.as_mut_ptr().cast());
    let ([width, height, depth], Pitches { row, slice }) = (desc.shape.size, desc.pitches);
    // SAFETY: `memory` holds the image, and is only copied.
    unsafe {
        let object = match entry {
            EntryPoint::Deprecated if depth == 1 => {
                create!(
                    Memory,
                    clCreateImage2D(context, flags, format, width, height, row, host_ptr)
                )
            }
            EntryPoint::Deprecated => create!(
                Memory,
                clCreateImage3D(context, flags, format, width, height, depth, row, slice, host_ptr)
            ),
            EntryPoint::NullProperties | EntryPoint::EmptyProperties => {
                let is_null = matches!(entry, EntryPoint::NullProperties);
                let properties = if is_null { std::ptr::null() } else { EMPTY_PROPERTIES.as_ptr() };
                create!(
                    Memory,
                    clCreateImageWithProperties(
                        context,
                        properties,
                        flags,
                        format,
                        &image_desc,
                        host_ptr
                    )
                )
            }
            EntryPoint::UnusedSizes => {
                let sizes = [
                    &mut image_desc.image_height,
                    &mut image_desc.image_depth,
                    &mut image_desc.image_array_size,
                ];
                sizes.into_iter().filter(|size| **size == 0).for_each(|size| *size = 2);
                create!(Memory, clCreateImage(context, flags, format, &image_desc, host_ptr))
            }
        }?;
        Ok(Image::from_object(object, t.queue()))
    }
}
