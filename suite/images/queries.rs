//! The queries of an image on the host.

use clvet_cl::format::Enum;
use clvet_cl::info::Query;
use clvet_framework::image::*;
use clvet_framework::prelude::*;

rules! {
    /// clGetImageInfo returns the size of the query's type, ignores a NULL `param_value` or
    /// `param_value_size_ret`, fills a large enough `param_value`, and rejects a smaller one.
    IMAGE_QUERY_CONVENTION: api("clGetImageInfo", V1_0).query();
    /// `CL_IMAGE_FORMAT` is the format of the image's creation, and `CL_IMAGE_ELEMENT_SIZE` is the
    /// size of a pixel in it.
    IMAGE_FORMAT_QUERIES: api("CL_IMAGE_FORMAT", V1_0).query();
    /// An image reports the sizes, buffer, level count and sample count of its descriptor, with 0
    /// for each size that its type does not have.
    IMAGE_DESCRIPTOR_QUERIES: api("image-info-table", V1_2).query();
    /// An image reports its type, context and `host_ptr`, a size that holds its pixels, an offset
    /// of 0, and no parent unless it has one.
    IMAGE_MEMORY_QUERIES: api("mem-info-table", V1_2).query();
    /// `CL_MEM_ASSOCIATED_MEMOBJECT` of an image is the buffer or the image that it was created
    /// from.
    pub IMAGE_PARENT_QUERY: api("CL_MEM_ASSOCIATED_MEMOBJECT", V2_0).query();
    /// An image reports each nonzero pitch of its descriptor, and otherwise the tightly packed
    /// pitch, with a slice pitch of 0 for a type without slices.
    IMAGE_PITCH_QUERIES: api("CL_IMAGE_ROW_PITCH", V3_0).query();
}

fn convention(t: &mut Test, (param, size): (cl_image_info, usize)) -> TestResult {
    let shadow =
        ShadowImage::new(t, ImageConfig::new(ImageType::Image2d, Access::ReadOnly, config::RGBA8))?;
    let label = Enum(param).to_string();
    t.expect_value(
        &format!("param_value_size_ret of {label}"),
        t.query_info(&label, shadow.image.get_info(param))?.len(),
        size,
    )
}
register!(
    convention,
    rule: IMAGE_QUERY_CONVENTION,
    requires: [requirement::images()],
    subcases: named([
        ("format", (CL_IMAGE_FORMAT, size_of::<cl_image_format>())),
        ("element_size", (CL_IMAGE_ELEMENT_SIZE, size_of::<usize>())),
        ("row_pitch", (CL_IMAGE_ROW_PITCH, size_of::<usize>())),
        ("slice_pitch", (CL_IMAGE_SLICE_PITCH, size_of::<usize>())),
        ("width", (CL_IMAGE_WIDTH, size_of::<usize>())),
        ("height", (CL_IMAGE_HEIGHT, size_of::<usize>())),
        ("depth", (CL_IMAGE_DEPTH, size_of::<usize>())),
        ("array_size", (CL_IMAGE_ARRAY_SIZE, size_of::<usize>())),
        ("buffer", (CL_IMAGE_BUFFER, size_of::<cl_mem>())),
        ("mip_levels", (CL_IMAGE_NUM_MIP_LEVELS, size_of::<cl_uint>())),
        ("samples", (CL_IMAGE_NUM_SAMPLES, size_of::<cl_uint>())),
    ]),
);

fn format(t: &mut Test, ImageConfig { format, access, .. }: ImageConfig) -> TestResult {
    for kind in ImageType::ALL {
        if requirements::is_format_supported(t.queue(), kind, access, format)? {
            let ShadowImage { image, model, .. } =
                &ShadowImage::new(t, ImageConfig::new(kind, access, format))?;
            let format_label = |query: &str| format!("{query} of an {}", kind.name());
            t.expect_value(
                &format_label("CL_IMAGE_FORMAT"),
                image.get_info(CL_IMAGE_FORMAT).read_value()?,
                constants::get_format_pair(format).map(Enum),
            )?;
            let size = image.get_info(CL_IMAGE_ELEMENT_SIZE).read_value()?;
            t.expect_value(&format_label("CL_IMAGE_ELEMENT_SIZE"), size, model.format.bytes())?;
        }
    }
    Ok(())
}
register!(
    format,
    rule: IMAGE_FORMAT_QUERIES,
    requires: [requirement::images()],
    subcases: config::formats(ImageType::Image2d, Access::ReadOnly),
    cost: 100,
);

#[derive(Clone, Copy, Debug)]
enum Property {
    Width,
    Height,
    Depth,
    ArraySize,
    Buffer,
    MipLevels,
    Samples,
    MemType,
    MemSize,
    MemHostPtr,
    MemContext,
    MemAssociated,
    MemOffset,
}

fn expect_info<T>(t: &Test, param: cl_uint, query: Query, expected: T) -> TestResult
where
    T: bytemuck::Pod + PartialEq + std::fmt::Debug,
{
    t.expect_value(&Enum(param).to_string(), query.read_value()?, expected)
}

fn descriptor(t: &mut Test, (kind, property): (ImageType, Property)) -> TestResult {
    let desc = ImageDesc::with_host_memory(
        t,
        ImageConfig::new(kind, Access::ReadOnly, config::RGBA8),
        CL_MEM_USE_HOST_PTR,
    )?;
    let shadow = ShadowImage::from_host_ptr(
        t.queue(),
        desc,
        inputs::generate_pixels(t, desc.shape, desc.format),
    )?;
    let image = &shadow.image;
    let parent = shadow.buffer.as_ref().map_or(0, |buffer| buffer.raw() as usize);
    let [width, height, depth, array_size] = desc.shape.extents();
    let expect_size =
        |param, expected: usize| expect_info(t, param, image.get_info(param), expected);
    let expect_zero = |param| expect_info(t, param, image.get_info(param), 0u32);
    let expect_memory_info =
        |param, expected: usize| expect_info(t, param, image.get_memory_info(param), expected);
    match property {
        Property::Width => expect_size(CL_IMAGE_WIDTH, width),
        Property::Height => expect_size(CL_IMAGE_HEIGHT, height),
        Property::Depth => expect_size(CL_IMAGE_DEPTH, depth),
        Property::ArraySize => expect_size(CL_IMAGE_ARRAY_SIZE, array_size),
        Property::Buffer => expect_size(CL_IMAGE_BUFFER, parent),
        Property::MipLevels => expect_zero(CL_IMAGE_NUM_MIP_LEVELS),
        Property::Samples => expect_zero(CL_IMAGE_NUM_SAMPLES),
        Property::MemType => {
            let expected = Enum(constants::get_mem_object_type(kind));
            expect_info(t, CL_MEM_TYPE, image.get_memory_info(CL_MEM_TYPE), expected)
        }
        Property::MemHostPtr => expect_memory_info(CL_MEM_HOST_PTR, shadow.host_ptr as usize),
        Property::MemContext => expect_memory_info(CL_MEM_CONTEXT, t.context().raw() as usize),
        Property::MemAssociated => expect_memory_info(CL_MEM_ASSOCIATED_MEMOBJECT, parent),
        Property::MemOffset => expect_memory_info(CL_MEM_OFFSET, 0),
        Property::MemSize => {
            let (size, min_size) = (
                image.get_memory_info(CL_MEM_SIZE).read_value::<usize>()?,
                shadow.model.bytes.len(),
            );
            t.expect(size >= min_size, || {
                format!("CL_MEM_SIZE is {size}, expected at least {min_size}")
            })
        }
    }
}
register_per_type!(descriptor, rule: IMAGE_DESCRIPTOR_QUERIES, types: ImageType::ALL, subcases: properties, cost: 10);

fn properties(kind: ImageType) -> ParamSet<(ImageType, Property)> {
    use Property::*;
    variants([
        Width,
        Height,
        Depth,
        ArraySize,
        Buffer,
        MipLevels,
        Samples,
        MemType,
        MemSize,
        MemHostPtr,
        MemContext,
        MemAssociated,
        MemOffset,
    ])
    // The specification does not say whether an image reports the `host_ptr` of its buffer.
    .filter(|property| kind != ImageType::Image1dBuffer || !matches!(property, MemHostPtr))
    .with_rules(|property| match property {
        MemAssociated if kind == ImageType::Image1dBuffer => Some(IMAGE_PARENT_QUERY),
        MemType | MemSize | MemHostPtr | MemContext | MemAssociated | MemOffset => {
            Some(IMAGE_MEMORY_QUERIES)
        }
        _ => None,
    })
    .map(|property| (kind, property))
    .with_requirements(|_| requirements::image_access(kind, Access::ReadOnly))
}

fn expect_pitches(t: &Test, image: &Image, desc: ImageDesc) -> TestResult {
    let row = image.get_info(CL_IMAGE_ROW_PITCH).read_value()?;
    let slice = image.get_info(CL_IMAGE_SLICE_PITCH).read_value()?;
    let label = format!(
        "CL_IMAGE_ROW_PITCH and CL_IMAGE_SLICE_PITCH of an {} created with {:?}",
        desc.shape, desc.pitches
    );
    t.expect_value(
        &label,
        Pitches { row, slice },
        desc.pitches.resolve(desc.shape, desc.format.bytes()),
    )
}

fn pitches(t: &mut Test, (flag, config): (cl_mem_flags, ImageConfig)) -> TestResult {
    let desc = ImageDesc::with_host_memory(t, config, flag)?;
    let shadow = ShadowImage::from_host_ptr(
        t.queue(),
        desc,
        inputs::generate_pixels(t, desc.shape, desc.format),
    )?;
    expect_pitches(t, &shadow.image, desc)
}
register_per_type!(
    pitches,
    rule: IMAGE_PITCH_QUERIES,
    types: ImageType::ALL,
    subcases: host_layouts,
    cost: 10,
);

fn host_layouts(kind: ImageType) -> ParamSet<(cl_mem_flags, ImageConfig)> {
    let layouts = super::create::layouts(kind).filter(|config| config.format.bytes() == 4);
    named([("copied", CL_MEM_COPY_HOST_PTR), ("used", CL_MEM_USE_HOST_PTR)]).cross(layouts)
}

fn default_pitches(t: &mut Test, config: ImageConfig) -> TestResult {
    let desc = ImageDesc::new(t, config)?;
    let (image, _buffer) = desc.create_uninitialized(t.queue())?;
    expect_pitches(t, &image, desc)
}
register_per_type!(
    default_pitches,
    rule: IMAGE_PITCH_QUERIES,
    types: ImageType::ALL,
    subcases: smallest_and_largest_pixels,
    cost: 10,
);

fn smallest_and_largest_pixels(kind: ImageType) -> ParamSet<ImageConfig> {
    config::pixel_sizes(kind, Access::ReadOnly)
        .filter(|config| [1, 16].contains(&config.format.bytes()))
}
