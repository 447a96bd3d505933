//! The parameter sets of image cases. Each varies one field of an [`ImageConfig`].

use crate::image::{
    Addressing, DataType, Filter, Format, ImageType, Order, Padding, Sampling, Shape, constants,
    requirements,
};
use crate::prelude::*;
use std::sync::OnceLock;

/// A format that every device supports.
pub const RGBA8: Format = Format::new(Order::Rgba, DataType::Unorm8);

/// The access of kernels to an image. Cases of host commands use `ReadOnly`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    ReadOnly,
    WriteOnly,
    ReadWrite,
}

impl Access {
    pub const ALL: [Self; 3] = [Self::ReadOnly, Self::WriteOnly, Self::ReadWrite];

    /// The qualifier in OpenCL C.
    pub fn name(self) -> &'static str {
        ["read_only", "write_only", "read_write"][self as usize]
    }

    pub fn flags(self) -> cl_mem_flags {
        [CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY, CL_MEM_READ_WRITE][self as usize]
    }

    /// The `flags` argument of `clGetSupportedImageFormats` for this access.
    pub fn format_query_flags(self) -> cl_mem_flags {
        if self == Self::ReadWrite { CL_MEM_KERNEL_READ_AND_WRITE } else { self.flags() }
    }
}

/// The image of one subcase, and how it is accessed.
#[derive(Clone, Copy, Debug)]
pub struct ImageConfig {
    pub shape: Shape,
    pub format: Format,
    pub access: Access,
    /// The type of the colors that kernels read and write.
    pub scalar: Scalar,
    /// The layout of host memory.
    pub padding: Padding,
    /// Commands do not block, and wait for a user event.
    pub waits_for_user_event: bool,
}

impl ImageConfig {
    /// An image of about a thousand pixels, with a prime size along each axis.
    pub fn new(kind: ImageType, access: Access, format: Format) -> Self {
        let size = [[1021, 1, 1], [37, 29, 1], [13, 11, 7]][kind.axis_count() - 1];
        let (shape, scalar) = (kind.shape(size), format.scalar());
        Self { shape, format, access, scalar, padding: Padding::None, waits_for_user_event: false }
    }

    pub fn with_size(self, size: [usize; 3]) -> Self {
        Self { shape: self.shape.kind.shape(size), ..self }
    }

    pub fn requirements(&self) -> Vec<Requirement> {
        let kind = self.shape.kind;
        let mut requirements = requirements::image_access(kind, self.access);
        requirements.extend(requirement::scalar(self.scalar));
        requirements.extend(requirements::supported_format(kind, self.access, self.format));
        requirements
    }
}

/// The formats that are valid for an image of type `kind`.
pub fn iter_formats(kind: ImageType) -> impl Iterator<Item = Format> {
    Format::all()
        .into_iter()
        .filter(move |format| format.order != Order::Depth || kind.dimension_count() == 2)
}

/// Each of `formats`, labelled like `rgba_unorm_int8`.
pub fn selected_formats(
    kind: ImageType,
    access: Access,
    formats: impl IntoIterator<Item = Format>,
) -> ParamSet<ImageConfig> {
    labelled(formats, |format| format.label())
        .map(|format| ImageConfig::new(kind, access, format))
        .with_requirements(ImageConfig::requirements)
}

/// Every format.
pub fn formats(kind: ImageType, access: Access) -> ParamSet<ImageConfig> {
    // Each worker declares these when it starts, so the cases share one copy of the requirements.
    static CACHE: [[OnceLock<ParamSet<ImageConfig>>; 3]; 6] =
        [const { [const { OnceLock::new() }; 3] }; 6];
    CACHE[kind as usize][access as usize]
        .get_or_init(|| selected_formats(kind, access, iter_formats(kind)))
        .clone()
}

/// Every format, and again with `half` colors where those are defined, labelled like
/// `r_snorm_int8_as_half`.
pub fn formats_and_halves(kind: ImageType, access: Access) -> ParamSet<ImageConfig> {
    let has_halves =
        |&ImageConfig { format: Format { order, data_type, .. }, scalar, .. }: &ImageConfig| {
            scalar == Scalar::F32
                && (data_type != DataType::Float || access == Access::WriteOnly)
                && !order.is_srgb()
                && order != Order::Depth
        };
    let half = named([("as_half", Scalar::F16)]).with_requirements(|_| [requirement::fp16()]);
    let halves = formats(kind, access).filter(has_halves).cross(half);
    formats(kind, access).chain(halves.map(|(config, scalar)| ImageConfig { scalar, ..config }))
}

/// Every format, and those of the order RGBA again with colors of `half`.
pub fn formats_and_rgba_halves(kind: ImageType, access: Access) -> ParamSet<ImageConfig> {
    formats_and_halves(kind, access)
        .filter(|config| config.scalar != Scalar::F16 || config.format.order == Order::Rgba)
}

/// A format for each size of pixel, labelled like `bytes_4`.
pub fn pixel_sizes(kind: ImageType, access: Access) -> ParamSet<ImageConfig> {
    let formats = [
        Format::product(&[Order::R], &[DataType::Unorm8, DataType::Unorm16]),
        Format::product(&[Order::Rgba], &[DataType::Uint8, DataType::Uint16, DataType::Uint32]),
    ];
    labelled(formats.concat(), |format| format!("bytes_{}", format.bytes()))
        .map(|format| ImageConfig::new(kind, access, format))
        .with_requirements(ImageConfig::requirements)
}

/// Sizes at which tiling and alignment change, for each size of pixel.
pub fn sizes(kind: ImageType, access: Access) -> ParamSet<ImageConfig> {
    let sizes = [
        ("single", [1, 1, 1]),
        ("narrow", [1, 67, 3]),
        ("flat", [67, 1, 2]),
        ("aligned", [64, 16, 4]),
        ("wide", [257, 3, 2]),
    ];
    let sizes = named(sizes).filter(|&size| kind.axis_count() > 1 || size != [1, 67, 3]);
    pixel_sizes(kind, access).cross(sizes).map(|(config, size)| config.with_size(size))
}

/// Each layout of host memory that the type has, for each size of pixel.
pub fn paddings(kind: ImageType) -> ParamSet<ImageConfig> {
    let paddings = variants(Padding::ALL).filter(|padding| padding.applies_to(kind));
    pixel_sizes(kind, Access::ReadOnly)
        .cross(paddings)
        .map(|(config, padding)| ImageConfig { padding, ..config })
}

/// One configuration, named `label`, with a format that every device supports.
pub fn single_rgba8(kind: ImageType, label: &str) -> ParamSet<ImageConfig> {
    named([(label, ImageConfig::new(kind, Access::ReadOnly, RGBA8))])
        .with_requirements(ImageConfig::requirements)
}

/// The subcases of every command: each format, boundary sizes, and a wait for a user event. A 1D
/// image buffer stores raw bytes, so one format of each pixel size represents all.
pub fn for_commands(kind: ImageType) -> ParamSet<ImageConfig> {
    let blocked = single_rgba8(kind, "after_event")
        .map(|config| ImageConfig { waits_for_user_event: true, ..config });
    match kind {
        ImageType::Image1dBuffer => pixel_sizes(kind, Access::ReadOnly).chain(blocked),
        _ => formats(kind, Access::ReadOnly).chain(sizes(kind, Access::ReadOnly)).chain(blocked),
    }
}

/// A configuration for each supported format, for a subcase that iterates over all of them.
pub fn query_supported(
    t: &Test,
    kind: ImageType,
    access: Access,
) -> Result<Vec<ImageConfig>, TestError> {
    let supported = t
        .context()
        .get_image_formats(access.format_query_flags(), constants::get_mem_object_type(kind))?;
    let formats = iter_formats(kind)
        .filter(|&format| supported.contains(&constants::get_format_pair(format)));
    Ok(formats.map(|format| ImageConfig::new(kind, access, format)).collect())
}

/// Every sampler, labelled like `normalized_clamp_linear`.
pub fn samplings() -> ParamSet<Sampling> {
    use Addressing::*;
    named([("unnormalized", false), ("normalized", true)])
        .cross(variants([None, ClampToEdge, Clamp, Repeat, MirroredRepeat]))
        .cross(variants([Filter::Nearest, Filter::Linear]))
        .map(|((normalized, addressing), filter)| Sampling { normalized, addressing, filter })
        .filter(|sampling| Sampling::all().contains(sampling))
}
