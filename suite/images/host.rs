//! Reading, writing, filling and mapping regions of an image from the host.

use super::{IMAGE_COPY, IMAGE_COPY_FROM_BUFFER, IMAGE_COPY_TO_BUFFER, copy};
use clvet_cl::format::MapFlags;
use clvet_framework::image::*;
use clvet_framework::prelude::*;

rules! {
    /// clEnqueueReadImage stores its region at `ptr` with any pitches that are large enough, the
    /// slice pitch separating the layers of an array, and writes no other byte.
    IMAGE_READ: api("clEnqueueReadImage", V1_0);
    /// clEnqueueWriteImage reads its region from `ptr` with any pitches that are large enough, the
    /// slice pitch separating the layers of an array, and changes no other pixel.
    IMAGE_WRITE: api("clEnqueueWriteImage", V1_0);
    /// clEnqueueFillImage stores a color that is in the range of the format as one of the two
    /// nearest codes in each channel of its region, and changes no other pixel.
    IMAGE_FILL: api("clEnqueueFillImage", V1_2);
    /// clEnqueueFillImage saturates a color that is outside the range of the format.
    IMAGE_FILL_SATURATES: api("clEnqueueFillImage", V1_2)
        .open("Saturation is specified only for write_image (OpenCL-Docs issue 171).");
    /// A mapping of an image holds its region at the returned pitches unless it invalidates it, and
    /// has stored the host's writes once it is unmapped.
    IMAGE_MAP: api("clEnqueueMapImage", V1_0);
    /// clEnqueueMapImage sets `image_row_pitch` for every image, and sets `image_slice_pitch` to 0
    /// for a 1D or a 2D image.
    IMAGE_MAP_PITCHES: api("clEnqueueMapImage", V1_0);
    /// An image with `CL_MEM_USE_HOST_PTR` is mapped at the position of the region in `host_ptr`,
    /// which then holds the current pixels.
    IMAGE_MAP_HOST_PTR: api("clEnqueueMapImage", V1_0);
}

fn with_paddings(kind: ImageType) -> ParamSet<ImageConfig> {
    config::for_commands(kind).chain(config::paddings(kind))
}

fn read(t: &mut Test, config: ImageConfig) -> TestResult {
    let shadow = ShadowImage::new(t, config)?;
    inputs::generate_regions(config.shape).into_iter().try_for_each(|region| {
        let actual = shadow.read(t, region, config.padding)?;
        expect_pixels(
            t,
            &format!("ptr of clEnqueueReadImage with {region}"),
            &actual,
            &shadow.model.crop(region),
        )
    })
}
register_per_type!(
    read,
    rule: IMAGE_READ,
    types: ImageType::ALL,
    subcases: with_paddings,
    cost: 100,
);

fn write(t: &mut Test, config: ImageConfig) -> TestResult {
    let mut shadow = ShadowImage::new(t, config)?;
    inputs::generate_regions(config.shape).into_iter().try_for_each(|region| {
        shadow.write(t, region, config.padding)?;
        shadow.verify(t, &format!("clEnqueueWriteImage with {region}"))
    })
}
register_per_type!(
    write,
    rule: IMAGE_WRITE,
    types: ImageType::ALL,
    subcases: with_paddings,
    cost: 100,
);

fn fill(t: &mut Test, config: ImageConfig) -> TestResult {
    let mut shadow = ShadowImage::new(t, config)?;
    let mut fills = inputs::generate_regions(config.shape)
        .into_iter()
        .zip(inputs::generate_in_range_colors(t, config));
    fills.try_for_each(|(region, color)| {
        shadow
            .fill(t, &[(region, color)])
            .map_err(|error| error.with_context(&format!("clEnqueueFillImage with {region}")))
    })
}
register_per_type!(
    fill,
    rule: IMAGE_FILL,
    types: ImageType::ALL,
    subcases: config::for_commands,
    cost: 200,
);

/// A NaN is used only for floating-point formats.
fn fill_limits(t: &mut Test, config: ImageConfig) -> TestResult {
    let has_nan = config.format.data_type.encoding() == Encoding::Float;
    let colors = inputs::generate_edge_colors(config)
        .into_iter()
        .map(|color| color.map(|value| if value.is_nan() && !has_nan { 0.0 } else { value }));
    let pixels =
        config.shape.full_region().iter_positions().map(|origin| Region { origin, size: [1; 3] });
    ShadowImage::new(t, config)?.fill(t, &pixels.zip(colors).collect::<Vec<_>>())
}
register!(
    fill_limits,
    rule: IMAGE_FILL_SATURATES,
    requires: [requirement::images()],
    subcases: config::formats(ImageType::Image2d, Access::ReadOnly),
    cost: 200,
);

const MAP_FLAGS: [cl_map_flags; 4] =
    [CL_MAP_READ, CL_MAP_WRITE, CL_MAP_READ | CL_MAP_WRITE, CL_MAP_WRITE_INVALIDATE_REGION];

fn map(t: &mut Test, config: ImageConfig) -> TestResult {
    let mut shadow = ShadowImage::new(t, config)?;
    let interior = MAP_FLAGS.map(|flags| (inputs::get_interior_region(config.shape), flags));
    let others = inputs::generate_regions(config.shape)
        .into_iter()
        .zip(MAP_FLAGS.into_iter().cycle())
        .skip(1);
    interior.into_iter().chain(others).try_for_each(|(region, flags)| {
        shadow.map(t, region, flags)?;
        shadow
            .verify(t, &format!("clEnqueueMapImage with {region}, map_flags = {}", MapFlags(flags)))
    })
}
register_per_type!(
    map,
    rule: IMAGE_MAP,
    types: ImageType::ALL,
    subcases: config::for_commands,
    cost: 200,
);

fn map_pitches(t: &mut Test, kind: ImageType) -> TestResult {
    let config = ImageConfig::new(kind, Access::ReadOnly, config::RGBA8);
    let mapping = ShadowImage::new(t, config)?.map(
        t,
        inputs::get_interior_region(config.shape),
        CL_MAP_READ,
    )?;
    t.expect(mapping.row_pitch != usize::MAX, || {
        "clEnqueueMapImage did not set image_row_pitch".into()
    })?;
    match kind {
        // The rule names only the other two types.
        ImageType::Image1dBuffer => Ok(()),
        _ => t.expect_value("image_slice_pitch", mapping.slice_pitch, 0),
    }
}
register!(
    map_pitches,
    rule: IMAGE_MAP_PITCHES,
    requires: [requirement::images()],
    subcases: labelled(ImageType::ALL, |kind| kind.name().into()).filter(|kind| !kind.has_slices()),
);

fn map_host_memory(t: &mut Test, config: ImageConfig) -> TestResult {
    let desc = ImageDesc::with_host_memory(t, config, CL_MEM_USE_HOST_PTR)?;
    let mut shadow = ShadowImage::from_host_ptr(
        t.queue(),
        desc,
        inputs::generate_pixels(t, desc.shape, desc.format),
    )?;
    for region in inputs::generate_regions(desc.shape) {
        shadow.write(t, region, Padding::None)?;
        let mapping = shadow.map(t, region, CL_MAP_READ | CL_MAP_WRITE)?;
        let offset = (mapping.start as isize).wrapping_sub(shadow.host_ptr as isize);
        let expected = desc.pitches.get_offset(desc.shape, desc.format.bytes(), region.origin);
        t.expect_value(
            &format!("the offset from host_ptr of clEnqueueMapImage with {region}"),
            offset,
            expected as isize,
        )?;
        shadow.verify(t, &format!("clEnqueueMapImage with {region}"))?;
    }
    Ok(())
}
register_per_type!(
    map_host_memory,
    rule: IMAGE_MAP_HOST_PTR,
    types: ImageType::SAMPLED,
    subcases: super::create::layouts,
    cost: 100,
);

type Command = fn(&mut Test, ImageConfig) -> TestResult;

/// Each command works on an image buffer of every listed format.
fn image_buffer_formats(t: &mut Test, command: Command) -> TestResult {
    config::query_supported(t, ImageType::Image1dBuffer, Access::ReadOnly)?
        .into_iter()
        .try_for_each(|config| {
            command(t, config).map_err(|error| error.with_context(&format!("in {}", config.format)))
        })
}
register!(
    image_buffer_formats,
    rule: IMAGE_READ,
    requires: [requirement::images()],
    subcases: named([
        ("read", read as Command),
        ("write", write),
        ("fill", fill),
        ("map", map),
        ("copy", copy::same_type),
        ("to_buffer", |t, config| copy::to_buffer(t, (config, 48))),
        ("from_buffer", |t, config| copy::from_buffer(t, (config, 48))),
    ])
    .with_rule(&["write"], IMAGE_WRITE)
    .with_rule(&["fill"], IMAGE_FILL)
    .with_rule(&["map"], IMAGE_MAP)
    .with_rule(&["copy"], IMAGE_COPY)
    .with_rule(&["to_buffer"], IMAGE_COPY_TO_BUFFER)
    .with_rule(&["from_buffer"], IMAGE_COPY_FROM_BUFFER),
    cost: 500,
);

/// Copies to and from a buffer, maps and fills `shadow`, and verifies the results.
pub fn run_each_command(t: &Test, config: ImageConfig, shadow: &mut ShadowImage) -> TestResult {
    let (full_region, interior) =
        (shadow.model.shape.full_region(), inputs::get_interior_region(shadow.model.shape));
    expect_pixels(
        t,
        "dst_buffer of clEnqueueCopyImageToBuffer",
        &shadow.copy_to_buffer(t, full_region, 0)?,
        &shadow.model,
    )?;
    shadow.copy_from_buffer(t, interior, 0)?;
    shadow.map(t, full_region, CL_MAP_READ | CL_MAP_WRITE)?;
    inputs::generate_in_range_colors(t, config)
        .take(2)
        .try_for_each(|color| shadow.fill(t, &[(interior, color)]))
}
