//! Images with several levels of detail.

use super::samplers;
use clvet_framework::image::*;
use clvet_framework::prelude::*;

rules! {
    /// Each image command works on the mipmap level that its origin names, and on no other.
    MIPMAP_COMMANDS: api("image-mipmap-access", V1_2);
    /// get_image_num_mip_levels returns the `num_mip_levels` of the image.
    MIPMAP_LEVEL_COUNT: c("table-image-query", V1_2);
    /// `CL_IMAGE_NUM_MIP_LEVELS` is the `num_mip_levels` of the image.
    MIPMAP_LEVEL_COUNT_QUERY: api("CL_IMAGE_NUM_MIP_LEVELS", V1_2).query();
    /// read_image with a `lod` samples that mipmap level, or the last one if `lod` exceeds it.
    MIPMAP_READ: c("table-image-read", V1_2);
    /// read_image samples level 0 without a `lod` or with gradients of 0, and the last level with
    /// gradients that span the image many times.
    MIPMAP_IMPLICIT_LEVEL: c("table-image-read", V1_2)
        .open("The text gives no formula for the level of a read without a `lod`.");
    /// write_image with a `lod` stores the converted color in that mipmap level, and changes no
    /// other.
    MIPMAP_WRITE: c("table-image-write", V1_2);
}

const KERNELS: &str = image_kernel!("images/mipmaps.cl");

/// Creates a mipmapped image of random pixels, and returns a model of each level.
fn create_levels(t: &Test, config: ImageConfig) -> Result<Vec<ShadowImage>, TestError> {
    let desc = ImageDesc { level_count: config.shape.level_count(), ..ImageDesc::new(t, config)? };
    let (image, _) = desc.create_uninitialized(t.queue())?;
    let create_level = |level: usize| {
        let mut origin = [0; 4];
        origin[desc.shape.kind.axis_count()] = level;
        ShadowImage::from_subregion(
            t,
            &image,
            ImageDesc { shape: desc.shape.at_level(level), ..desc },
            origin,
        )
    };
    (0..desc.level_count).map(create_level).collect()
}

fn verify_levels(t: &Test, levels: &[ShadowImage]) -> TestResult {
    (0..).zip(levels).try_for_each(|(level, shadow)| {
        shadow.verify(t, &format!("all commands, at level {level}"))
    })
}

fn commands(t: &mut Test, config: ImageConfig) -> TestResult {
    let mut levels = create_levels(t, config)?;
    levels.iter_mut().try_for_each(|shadow| super::host::run_each_command(t, config, shadow))?;
    let source_levels = create_levels(t, config)?;
    for (shadow, smaller) in levels.iter_mut().zip(&source_levels[1..]) {
        shadow.copy(t, Some(smaller), smaller.model.shape.full_region(), [0; 3])?;
    }
    verify_levels(t, &levels)
}
register_per_type!(
    commands,
    rule: MIPMAP_COMMANDS,
    types: ImageType::SAMPLED,
    subcases: |kind| config::pixel_sizes(kind, Access::ReadOnly),
    requires: [requirements::mipmaps()],
);

fn formats(access: Access) -> impl Fn(ImageType) -> ParamSet<ImageConfig> {
    move |kind| {
        config::selected_formats(
            kind,
            access,
            Format::product(&[Order::R, Order::Rgba], &DataType::FULL_WORD),
        )
    }
}

fn count(t: &mut Test, config: ImageConfig) -> TestResult {
    let (levels, output) = (create_levels(t, config)?, t.create_output_buffer::<u32>(1)?);
    let (image, count) = (&levels[0].image, levels.len() as u32);
    t.expect_query_value("CL_IMAGE_NUM_MIP_LEVELS", image.get_info(CL_IMAGE_NUM_MIP_LEVELS), count)
        .map_err(|error| error.with_rule(MIPMAP_LEVEL_COUNT_QUERY))?;
    let kernel = t
        .build_program(KERNELS, &ImageKernel::format_build_options(t, config, true))?
        .create_kernel("count_levels")?;
    t.launch(&kernel, Range::new([1]), &[&output, image])?;
    t.expect_eq("get_image_num_mip_levels", &output.read()?, &[count])
}
register_per_type!(
    count,
    rule: MIPMAP_LEVEL_COUNT,
    types: ImageType::SAMPLED,
    subcases: |kind| config::single_rgba8(kind, "all_levels"),
    requires: [requirements::mipmaps(), requirement::compiler()],
);

fn sample(t: &mut Test, config: ImageConfig) -> TestResult {
    let (no_level, explicit_level, gradient) = (0u32, 1u32, 2u32);
    let kernel = ImageKernel::with_options(
        t,
        config,
        KERNELS,
        "sample",
        &ImageKernel::format_build_options(t, config, true),
    )?;
    let sampling =
        Sampling { normalized: true, addressing: Addressing::ClampToEdge, filter: Filter::Nearest };
    let (levels, sampler) = (create_levels(t, config)?, samplers::create_sampler(t, sampling)?);
    let last = levels.len() - 1;
    let explicit_lods = (0..=last + 2).map(|lod| (explicit_level, lod as f32, lod.min(last)));
    explicit_lods
        .chain([(no_level, 0.0, 0), (gradient, 0.0, 0), (gradient, 64.0, last)])
        .try_for_each(|(lod_mode, lod, level)| {
            let shadow = &levels[level];
            let (coordinates, mode) = (
                inputs::generate_coordinates(t, shadow.model.shape, sampling),
                (sampling, CoordinateType::Float),
            );
            let rule = if lod_mode == explicit_level { MIPMAP_READ } else { MIPMAP_IMPLICIT_LEVEL };
            t.check_rule(rule, || {
                kernel
                    .expect_samples(
                        t,
                        &kernel.create_texture(shadow),
                        mode,
                        &coordinates,
                        &[&shadow.image, &sampler, &lod_mode, &lod],
                    )
                    .map_err(|error| {
                        error.with_context(&format!(
                            "with lod mode {lod_mode} and lod = {lod}, which selects level {level}"
                        ))
                    })
            })
        })
}
register_per_type!(
    sample,
    rule: MIPMAP_READ,
    types: ImageType::SAMPLED,
    subcases: formats(Access::ReadOnly),
    requires: [requirements::mipmaps(), requirement::compiler()],
    cost: 300,
);

fn write(t: &mut Test, config: ImageConfig) -> TestResult {
    let source = image_kernel!("images/write_level.cl");
    let kernel = ImageKernel::with_options(
        t,
        config,
        source,
        "write_level",
        &ImageKernel::format_build_options(t, config, true),
    )?;
    let mut levels = create_levels(t, config)?;
    for (level, shadow) in (0i32..).zip(&mut levels) {
        kernel.expect_writes(t, shadow, inputs::generate_in_range_colors(t, config), &[&level])?;
    }
    verify_levels(t, &levels)
}
register_per_type!(
    write,
    rule: MIPMAP_WRITE,
    types: ImageType::SAMPLED,
    subcases: formats(Access::WriteOnly),
    requires: [requirement::extension("cl_khr_mipmap_image_writes"), requirement::compiler()],
    cost: 300,
);
