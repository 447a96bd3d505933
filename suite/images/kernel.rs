//! Kernels that read and write single pixels, and query an image.

use super::{READ, WRITE};
use clvet_framework::image::*;
use clvet_framework::prelude::*;

rules! {
    /// read_image without a sampler returns normalized channels within 1.5 ulp (2 in the embedded
    /// profile), sRGB within half a step, other channels exactly, and 0 for a missing color and 1
    /// for a missing alpha.
    IMAGE_KERNEL_READ: c("conversion-rules", V1_2);
    /// write_image stores normalized channels within 0.6 of a step, `half` rounded to nearest or
    /// toward zero, and other channels exactly, and changes no other pixel.
    IMAGE_KERNEL_WRITE: c("conversion-rules", V1_0);
    /// write_image saturates a value that is outside the range of an integer or normalized channel,
    /// keeps infinities and NaNs in a floating-point channel, and stores a NaN as 0 in an sRGB
    /// channel.
    IMAGE_KERNEL_WRITE_LIMITS: c("conversion-rules", V1_0);
    /// write_image stores a NaN as 0 in a normalized channel, as the saturated conversion that
    /// defines it does.
    IMAGE_KERNEL_WRITE_NAN:
        c("converting-floating-point-values-to-normalized-integer-channel-data-types", V3_1);
    /// A kernel reads a 565 or 555 channel within half a step, and writes it saturated and within
    /// 0.6 of a step.
    IMAGE_KERNEL_PACKED_PRECISION:
        c("conversion-rules-for-normalized-integer-channel-data-types", V1_0)
        .open("The conversion rules do not cover CL_UNORM_SHORT_565 and CL_UNORM_SHORT_555.");
    /// A kernel reads and writes the pixels of a `CL_MEM_USE_HOST_PTR` image that has the row and
    /// slice pitch of its descriptor.
    IMAGE_KERNEL_PITCHES: api("cl_image_desc", V1_2);
    /// A work-item reads the converted pixel of a read_write image, and after a
    /// `CLK_IMAGE_MEM_FENCE` fence reads what it wrote.
    IMAGE_FENCE: c("reading-and-writing-to-the-same-image-in-a-kernel", V2_0);
    /// A work-item reads the converted pixel of a read_write image, and after a
    /// `CLK_IMAGE_MEM_FENCE` barrier reads what another work-item of its group wrote.
    IMAGE_BARRIER: c("reading-and-writing-to-the-same-image-in-a-kernel", V2_0);
    /// The get_image functions return the sizes, the channel order and the channel data type of the
    /// image.
    IMAGE_KERNEL_QUERIES: c("table-image-query", V1_0);
}

fn formats_and_sizes(access: Access) -> impl Fn(ImageType) -> ParamSet<ImageConfig> {
    move |kind| list_formats(kind, access).chain(config::sizes(kind, access))
}

fn list_formats(kind: ImageType, access: Access) -> ParamSet<ImageConfig> {
    config::formats_and_halves(kind, access).with_rules(|config| {
        matches!(config.format.data_type, DataType::Unorm565 | DataType::Unorm555)
            .then_some(IMAGE_KERNEL_PACKED_PRECISION)
    })
}

/// The number of images to test. Together they cover every 16-bit code above the quick depth, and
/// always for 2D RGBA images.
fn get_round_count(t: &Test, config: ImageConfig) -> usize {
    let pixel_count = config.shape.full_region().pixel_count();
    let is_common = config.shape.kind == ImageType::Image2d && config.format.order == Order::Rgba;
    let sweep_count = if pixel_count < 1000 {
        1
    } else {
        inputs::SWEEP_PIXEL_COUNT.div_ceil(pixel_count * 6 / 7)
    };
    let is_16_bit = config.format.channels()[0].bits == 16 && config.scalar.is_float();
    t.depth().select(
        if is_common && is_16_bit { sweep_count } else { 1 },
        sweep_count,
        16 * sweep_count,
    )
}

fn read(t: &mut Test, config: ImageConfig) -> TestResult {
    let (kernel, mut random) = (ImageKernel::new(t, config, READ, "read_pixels")?, t.split_rng());
    (0..get_round_count(t, config)).try_for_each(|round| {
        let first_index = round * config.shape.full_region().pixel_count();
        let shadow = ShadowImage::with_contents(t, config, |pixels| {
            pixels.encode(|index, channel| {
                inputs::generate_code(&mut random, first_index + index, channel)
            });
        })?;
        kernel.expect_reads(t, &shadow)
    })
}
register_per_type!(
    read,
    rule: IMAGE_KERNEL_READ,
    types: ImageType::ALL,
    subcases: formats_and_sizes(Access::ReadOnly),
    requires: [requirement::compiler()],
    cost: 700,
);

fn write(t: &mut Test, config: ImageConfig) -> TestResult {
    let (kernel, mut shadow) =
        (ImageKernel::new(t, config, WRITE, "write_pixels")?, ShadowImage::new(t, config)?);
    let mut colors = inputs::generate_in_range_colors(t, config);
    (0..get_round_count(t, config))
        .try_for_each(|_| kernel.expect_writes(t, &mut shadow, &mut colors, &[]))
}
register_per_type!(
    write,
    rule: IMAGE_KERNEL_WRITE,
    types: ImageType::ALL,
    subcases: formats_and_sizes(Access::WriteOnly),
    requires: [requirement::compiler()],
    cost: 700,
);

fn write_limits(t: &mut Test, config: ImageConfig) -> TestResult {
    let (kernel, mut shadow) =
        (ImageKernel::new(t, config, WRITE, "write_pixels")?, ShadowImage::new(t, config)?);
    let colors = inputs::generate_edge_colors(config);
    let mut expect_writes =
        |colors: &[Color]| kernel.expect_writes(t, &mut shadow, colors.iter().copied(), &[]);
    if !matches!(config.format.data_type.encoding(), Encoding::Unorm | Encoding::Snorm) {
        return expect_writes(&colors);
    }
    let mut without_nans = colors.clone();
    let first_linear_component = if config.format.order.is_srgb() { 3 } else { 0 };
    let values = without_nans.iter_mut().flat_map(|color| &mut color[first_linear_component..]);
    values.filter(|value| value.is_nan()).for_each(|value| *value = 0.0);
    expect_writes(&without_nans)?;
    t.check_rule(IMAGE_KERNEL_WRITE_NAN, || expect_writes(&colors))
}
register_per_type!(
    write_limits,
    rule: IMAGE_KERNEL_WRITE_LIMITS,
    types: ImageType::ALL,
    subcases: |kind| list_formats(kind, Access::WriteOnly),
    requires: [requirement::compiler()],
    cost: 200,
);

fn pitched(t: &mut Test, config: ImageConfig) -> TestResult {
    let desc =
        ImageDesc { flags: CL_MEM_USE_HOST_PTR, ..ImageDesc::with_host_memory(t, config, 0)? };
    let mut shadow = ShadowImage::from_host_ptr(
        t.queue(),
        desc,
        inputs::generate_pixels(t, desc.shape, desc.format),
    )?;
    read_then_write(t, config, &mut shadow)
}
register_per_type!(
    pitched,
    rule: IMAGE_KERNEL_PITCHES,
    types: ImageType::ALL,
    subcases: writable_layouts,
    requires: [requirement::compiler()],
    cost: 200,
);

fn writable_layouts(kind: ImageType) -> ParamSet<ImageConfig> {
    super::create::layouts(kind).with_requirements(|config| {
        ImageConfig { access: Access::WriteOnly, ..*config }.requirements()
    })
}

/// Reads every pixel of `shadow` with one kernel, and writes most pixels with another.
pub fn read_then_write(t: &Test, config: ImageConfig, shadow: &mut ShadowImage) -> TestResult {
    ImageKernel::new(t, ImageConfig { access: Access::ReadOnly, ..config }, READ, "read_pixels")?
        .expect_reads(t, shadow)?;
    let writer = ImageKernel::new(
        t,
        ImageConfig { access: Access::WriteOnly, ..config },
        WRITE,
        "write_pixels",
    )?;
    writer.expect_writes(t, shadow, inputs::generate_in_range_colors(t, config), &[])
}

/// The kernel reads each pixel, writes it and reads it again. It needs work-groups of
/// `min_local_size`.
fn read_write_read(
    t: &Test,
    config: ImageConfig,
    source: &str,
    min_local_size: usize,
) -> TestResult {
    let (kernel, mut shadow) =
        (ImageKernel::new(t, config, source, "read_write_read")?, ShadowImage::new(t, config)?);
    if kernel.local_size < min_local_size {
        return Err(TestError::unsupported(format!(
            "a kernel with work-groups of {min_local_size}x1x1"
        )));
    }
    let pixels: Vec<_> = config.shape.full_region().iter_positions().collect();
    let written: Vec<_> =
        pixels.iter().copied().zip(inputs::generate_in_range_colors(t, config)).collect();
    let results = kernel.write(t, &shadow, &written, 2, &[])?;
    let (before, after) = results.split_at(pixels.len());
    kernel
        .expect_pixels(t, &shadow, &pixels, before)
        .map_err(|error| error.with_context("before the write"))?;
    shadow.verify_writes(t, &written, Writer::Kernel)?;
    kernel
        .expect_pixels(t, &shadow, &pixels, after)
        .map_err(|error| error.with_context("after the write"))
}

fn fence(t: &mut Test, config: ImageConfig) -> TestResult {
    read_write_read(t, config, image_kernel!("images/fence.cl"), 1)
}
register_per_type!(
    fence,
    rule: IMAGE_FENCE,
    types: ImageType::ALL,
    subcases: |kind| config::formats_and_rgba_halves(kind, Access::ReadWrite),
    requires: [requirement::compiler(), requirement::c2_feature("__opencl_c_read_write_images"), work_item_fences()],
    cost: 900,
);

fn work_item_fences() -> Requirement {
    Requirement::new("fences of work-item scope", |device| {
        let capabilities =
            || device.get_info(CL_DEVICE_ATOMIC_FENCE_CAPABILITIES).read_value::<cl_bitfield>();
        Ok(device.version() < Version(3, 0)
            || capabilities()? & CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM != 0)
    })
}

fn barrier(t: &mut Test, config: ImageConfig) -> TestResult {
    read_write_read(t, config, image_kernel!("images/barrier.cl"), 2)
}
register_per_type!(
    barrier,
    rule: IMAGE_BARRIER,
    types: [ImageType::Image2d],
    subcases: |kind| config::formats(kind, Access::ReadWrite),
    requires: [requirement::compiler(), requirement::group_size(2)],
    cost: 900,
);

/// Whether the device's OpenCL C has constants for the format.
fn has_c_constants(device: &Device, Format { order, data_type, .. }: Format) -> bool {
    let has_version = |major| device.c_versions().last() >= Some(&Version(major, 0));
    let has_order =
        has_version(2) || !(order.is_srgb() || matches!(order, Order::Abgr | Order::Depth));
    has_order
        && match data_type {
            DataType::Unorm101010A2 => has_version(3),
            DataType::UnormA2101010 => {
                device.features().contains("__opencl_c_ext_image_unorm_int_2_101010")
            }
            _ if DataType::PARTIAL_WORD.contains(&data_type) => {
                device.features().contains("__opencl_c_ext_image_unsigned_10x6_12x4_14x2")
            }
            _ => true,
        }
}

fn query(t: &mut Test, config: ImageConfig) -> TestResult {
    let kind = config.shape.kind;
    let has_same_type =
        |format: Format| (format.order == Order::Depth) == (config.format.order == Order::Depth);
    let supported =
        config::query_supported(t, kind, config.access)?.into_iter().map(|config| config.format);
    let formats: Vec<_> = supported
        .filter(|&format| has_same_type(format) && has_c_constants(t.device(), format))
        .collect();
    let names: Vec<_> = formats
        .iter()
        .map(|format| format!("CLK_{}, CLK_{}", format.order.name(), format.data_type.name()))
        .collect();
    let source =
        format!("#define FORMATS {}\n{}", names.join(", "), image_kernel!("images/query.cl"));
    let kernel = t
        .build_program(&source, &ImageKernel::format_build_options(t, config, true))?
        .create_kernel("query")?;
    (0u32..).zip(formats).try_for_each(|(index, format)| {
        let config = ImageConfig { format, ..config }
            .with_size([3, 5, 7].map(|size| size + index as usize % 4));
        let (shadow, results) = (ShadowImage::new(t, config)?, t.create_output_buffer::<u32>(12)?);
        t.launch(&kernel, Range::new([1]).local([1]), &[&results, &shadow.image, &index])?;
        let (results, sizes) = (results.read()?, config.shape.extents().map(|size| size as u32));
        let dim =
            if kind.dimension_count() > 1 { [sizes[0], sizes[1], sizes[2], 0] } else { [0; 4] };
        t.expect_value(
            "get_image_width, get_image_height, get_image_depth and get_image_array_size",
            &results[..4],
            &sizes,
        )?;
        t.expect_value("get_image_dim", &results[4..8], &dim)?;
        t.expect_value(
            &format!("get_image_channel_order and get_image_channel_data_type of {format}"),
            &results[8..10],
            &results[10..],
        )
    })
}
register_per_type!(
    query,
    rule: IMAGE_KERNEL_QUERIES,
    types: ImageType::ALL,
    subcases: query_configs,
    requires: [requirement::compiler()],
    cost: 700,
);

fn query_configs(kind: ImageType) -> ParamSet<ImageConfig> {
    let formats =
        named([("color", config::RGBA8), ("depth", Format::new(Order::Depth, DataType::Float))])
            .filter(|format| format.order != Order::Depth || kind.dimension_count() == 2)
            .with_requirements(|format| {
                (format.order == Order::Depth)
                    .then(|| requirement::c_version(2, 0).or(requirement::c_version(3, 0)))
            });
    variants(Access::ALL)
        .cross(formats)
        .map(|(access, format)| ImageConfig::new(kind, access, format))
        .with_requirements(ImageConfig::requirements)
}
