//! Reads with a sampler: addressing, filtering, the border and the layers of an array.

use super::samplers;
use clvet_framework::image::*;
use clvet_framework::prelude::*;

rules! {
    /// A read with the nearest filter returns the converted pixel that the coordinates and the
    /// addressing mode select, with 0 for a missing color and 1 for a missing alpha.
    IMAGE_SAMPLE_NEAREST: c("addressing-and-filter-modes", V1_0);
    /// A read with the linear filter returns the weighted sum of the converted pixels that the
    /// coordinates and the addressing mode select.
    IMAGE_SAMPLE_LINEAR: c("addressing-and-filter-modes", V1_0);
    /// `CLK_ADDRESS_CLAMP` samples the converted pixels inside the image and a black border
    /// outside, whose alpha is 1 for `CL_R`, `CL_RG`, `CL_RGB` and `CL_LUMINANCE` and 0 for the
    /// other color orders.
    IMAGE_SAMPLE_BORDER: c("determining-the-border-color-or-value", V1_0);
    /// A sampler that the host passes to a kernel applies its coordinate, addressing and filter
    /// modes.
    IMAGE_HOST_SAMPLER: c("addressing-and-filter-modes", V1_0);
    /// A sampler that is declared at program scope or in a kernel applies its coordinate,
    /// addressing and filter modes.
    IMAGE_DECLARED_SAMPLER: c("samplers", V1_0);
    /// A sampler rounds the layer coordinate to the nearest integer and clamps it, whatever its
    /// addressing and filter modes.
    IMAGE_SAMPLE_LAYER: c("selecting-an-image-from-an-image-array", V1_2);
    /// A sampler with normalized coordinates rounds and clamps the layer coordinate, and does not
    /// scale it.
    IMAGE_SAMPLE_LAYER_UNNORMALIZED: c("image-coordinates", V2_0);
    /// A layer coordinate that is halfway between two layers selects the even one.
    IMAGE_SAMPLE_LAYER_TIE: c("selecting-an-image-from-an-image-array", V1_2);
}

const SAMPLE: &str = image_kernel!("images/sample.cl");

/// A sampler, and the type of the coordinates that are used with it.
type Mode = (Sampling, CoordinateType);

fn create_filterable_image(t: &Test, config: ImageConfig) -> Result<ShadowImage, TestError> {
    ShadowImage::with_contents(t, config, |pixels| {
        inputs::make_filterable(&mut t.split_rng(), pixels)
    })
}

/// Samples one image with each sampler for which `is_selected` holds.
fn sample_with(t: &Test, config: ImageConfig, is_selected: fn(&Sampling) -> bool) -> TestResult {
    let (kernel, shadow) = (
        ImageKernel::new(t, config, SAMPLE, "sample")?,
        create_filterable_image(t, config.with_size([13, 6, 5]))?,
    );
    let texture = kernel.create_texture(&shadow);
    let can_filter = config.scalar.is_float()
        && requirements::linear_filter(config.format)
            .map_or(Ok(true), |requirement| t.is_supported(requirement))?;
    for sampling in Sampling::all()
        .into_iter()
        .filter(is_selected)
        .filter(|mode| can_filter || mode.filter == Filter::Nearest)
    {
        let (sampler, coordinates) = (
            samplers::create_sampler(t, sampling)?,
            inputs::generate_coordinates(t, shadow.model.shape, sampling),
        );
        for kind in [CoordinateType::Float, CoordinateType::Int]
            .into_iter()
            .take(1 + usize::from(sampling.is_exact()))
        {
            kernel.expect_samples(
                t,
                &texture,
                (sampling, kind),
                &coordinates,
                &[&shadow.image, &sampler],
            )?;
        }
    }
    Ok(())
}

fn formats(kind: ImageType) -> ParamSet<ImageConfig> {
    config::formats_and_rgba_halves(kind, Access::ReadOnly)
}

fn nearest(t: &mut Test, config: ImageConfig) -> TestResult {
    sample_with(t, config, |mode| {
        mode.filter == Filter::Nearest && mode.addressing != Addressing::Clamp
    })
}
register_per_type!(
    nearest,
    rule: IMAGE_SAMPLE_NEAREST,
    types: ImageType::SAMPLED,
    subcases: formats,
    requires: [requirement::compiler()],
    cost: 1200,
);

fn linear(t: &mut Test, config: ImageConfig) -> TestResult {
    sample_with(t, config, |mode| {
        mode.filter == Filter::Linear && mode.addressing != Addressing::Clamp
    })
}
register_per_type!(
    linear,
    rule: IMAGE_SAMPLE_LINEAR,
    types: ImageType::SAMPLED,
    subcases: filterable_formats,
    requires: [requirement::compiler()],
    cost: 300,
);

fn filterable_formats(kind: ImageType) -> ParamSet<ImageConfig> {
    formats(kind)
        .filter(|config| config.scalar.is_float())
        .with_requirements(|config| requirements::linear_filter(config.format))
}

fn border(t: &mut Test, config: ImageConfig) -> TestResult {
    sample_with(t, config, |mode| mode.addressing == Addressing::Clamp)
}
register_per_type!(
    border,
    rule: IMAGE_SAMPLE_BORDER,
    types: ImageType::SAMPLED,
    subcases: formats,
    requires: [requirement::compiler()],
    cost: 300,
);

/// Each sampler, with each type of coordinate and of color that it is defined for.
fn modes(kind: ImageType) -> ParamSet<(Mode, ImageConfig)> {
    let int = config::samplings()
        .filter(|sampling| sampling.is_exact())
        .cross(named([("at_int", CoordinateType::Int)]));
    let colors = named([
        ("float", DataType::Float),
        ("unorm", DataType::Unorm8),
        ("int", DataType::Int16),
        ("uint", DataType::Uint32),
    ])
    .map(|data_type| ImageConfig::new(kind, Access::ReadOnly, Format::new(Order::Rgba, data_type)))
    .with_requirements(ImageConfig::requirements);
    let is_linear = |((sampling, _), _): &(Mode, ImageConfig)| sampling.filter == Filter::Linear;
    let modes = config::samplings().map(|sampling| (sampling, CoordinateType::Float)).chain(int);
    modes
        .cross(colors)
        .filter(|subcase| !is_linear(subcase) || subcase.1.scalar.is_float())
        .with_requirements(|subcase| {
            requirements::linear_filter(subcase.1.format).filter(|_| is_linear(subcase))
        })
}

/// Samples images of odd sizes, of powers of two and of one pixel. `sampler` is the last argument.
fn sample_sizes(
    t: &Test,
    kernel: &ImageKernel,
    (mode, config): (Mode, ImageConfig),
    sampler: &dyn Arg,
) -> TestResult {
    [config.shape.size, [16, 4, 2], [1; 3]].into_iter().try_for_each(|size| {
        let shadow = create_filterable_image(t, config.with_size(size))?;
        let coordinates = inputs::generate_coordinates(t, shadow.model.shape, mode.0);
        kernel.expect_samples(
            t,
            &kernel.create_texture(&shadow),
            mode,
            &coordinates,
            &[&shadow.image, sampler],
        )
    })
}

/// The sampler is created by the newest entry point that the device has.
fn host_sampler(t: &mut Test, (mode, config): (Mode, ImageConfig)) -> TestResult {
    let sampler = match t.device().version() {
        Version(1, _) => samplers::create_sampler(t, mode.0)?,
        _ => Sampler::with_properties(
            t.context(),
            &constants::to_property_list(&constants::get_sampler_properties(mode.0)),
        )?,
    };
    sample_sizes(t, &ImageKernel::new(t, config, SAMPLE, "sample")?, (mode, config), &sampler)
}
register_per_type!(
    host_sampler,
    rule: IMAGE_HOST_SAMPLER,
    types: ImageType::SAMPLED,
    subcases: modes,
    requires: [requirement::compiler()],
    cost: 300,
);

fn declared_sampler(
    t: &mut Test,
    (mode @ (sampling, _), config): (Mode, ImageConfig),
) -> TestResult {
    let name = if sampling.normalized { "normalized" } else { "unnormalized" };
    let kernel = ImageKernel::new(t, config, image_kernel!("images/declared.cl"), name)?;
    sample_sizes(
        t,
        &kernel,
        (mode, config),
        &(2 * sampling.addressing as u32 + sampling.filter as u32),
    )
}
register_per_type!(
    declared_sampler,
    rule: IMAGE_DECLARED_SAMPLER,
    types: ImageType::SAMPLED,
    subcases: modes,
    requires: [requirement::compiler(), require_16_samplers()],
    cost: 2000,
);

fn require_16_samplers() -> Requirement {
    Requirement::new("16 samplers", |device| {
        Ok(device.get_info(CL_DEVICE_MAX_SAMPLERS).read_value::<cl_uint>()? >= 16)
    })
}

/// Samples the middle of each of these layers of an array of five.
fn sample_layers(
    t: &Test,
    (mode @ (sampling, _), config): (Mode, ImageConfig),
    layers: &[f64],
) -> TestResult {
    let (kernel, shadow) = (
        ImageKernel::new(t, config, SAMPLE, "sample")?,
        ShadowImage::new(t, config.with_size([5; 3]))?,
    );
    let coordinates = layers.iter().map(|&layer| {
        let mut coordinates = [if sampling.normalized { 0.5 } else { 2.5 }; 3];
        coordinates[config.shape.kind.dimension_count()] = layer;
        coordinates
    });
    let sampler = samplers::create_sampler(t, sampling)?;
    kernel.expect_samples(
        t,
        &kernel.create_texture(&shadow),
        mode,
        &coordinates.collect::<Vec<_>>(),
        &[&shadow.image, &sampler],
    )
}

fn layer_modes(kind: ImageType) -> ParamSet<(Mode, ImageConfig)> {
    modes(kind)
        .filter(|(_, config)| {
            matches!(config.format.data_type, DataType::Unorm8 | DataType::Uint32)
        })
        .with_rules(|((sampling, _), _)| {
            sampling.normalized.then_some(IMAGE_SAMPLE_LAYER_UNNORMALIZED)
        })
}

fn layer(t: &mut Test, subcase: (Mode, ImageConfig)) -> TestResult {
    let steps =
        (-3..9).flat_map(|layer| [0.0, 0.25, 0.49, 0.51].map(|step| f64::from(layer) + step));
    sample_layers(t, subcase, &steps.chain([-1000.0, 1000.0, 65_536.0]).collect::<Vec<_>>())
}
register_per_type!(
    layer,
    rule: IMAGE_SAMPLE_LAYER,
    types: ImageType::ARRAYS,
    subcases: layer_modes,
    requires: [requirement::compiler()],
    cost: 200,
);

fn layer_tie(t: &mut Test, subcase: (Mode, ImageConfig)) -> TestResult {
    sample_layers(t, subcase, &[-0.5, 0.5, 1.5, 2.5, 3.5, 4.5])
}
register_per_type!(
    layer_tie,
    rule: IMAGE_SAMPLE_LAYER_TIE,
    types: ImageType::ARRAYS,
    subcases: tie_modes,
    requires: [requirement::compiler()],
    cost: 100,
);

fn tie_modes(kind: ImageType) -> ParamSet<(Mode, ImageConfig)> {
    layer_modes(kind).filter(|&((sampling, coordinates), _)| {
        !sampling.normalized
            && sampling.addressing == Addressing::ClampToEdge
            && coordinates == CoordinateType::Float
    })
}
