//! Kernels that read and write images, in the dialect of `kernels/images/dialect.cl`.

use crate::failure_info::{self, Mismatch};
use crate::image::shadow::format_image;
use crate::image::{
    Access, Color, ImageConfig, Order, PositionTolerance, ReadFunction, Sampling, ShadowImage,
    Texture, Writer, constants, decode_component, encode_component,
};
use crate::prelude::*;
use clvet_cl::format::{Bool, Enum};
use clvet_oracle::float::AcceptanceInterval;

rules! {
    /// A sampler with normalized coordinates or a linear filter locates its position to 1/128 of a
    /// pixel.
    IMAGE_SAMPLE_PRECISION: c("addressing-and-filter-modes", V1_0).open(
        "The precision of addressing and filtering is defined only for unnormalized coordinates \
         with the nearest filter.",
    );
}

/// The local size wherever the kernel allows it, because some drivers recompile for each.
const MAX_LOCAL_SIZE: usize = 16;

/// The type of the coordinates of a read with a sampler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CoordinateType {
    Float,
    Int,
}

/// A kernel for one [`ImageConfig`]. Configurations share a program unless they differ in type, in
/// access, in being depth images or in using `half`.
pub struct ImageKernel {
    kernel: Kernel,
    reader: ReadFunction,
    /// A power of two.
    pub local_size: usize,
}

impl ImageKernel {
    pub fn new(t: &Test, config: ImageConfig, source: &str, name: &str) -> Result<Self, TestError> {
        let needs_newest_c =
            config.format.order == Order::Depth || config.access == Access::ReadWrite;
        Self::with_options(
            t,
            config,
            source,
            name,
            &Self::format_build_options(t, config, needs_newest_c),
        )
    }

    pub fn with_options(
        t: &Test,
        config: ImageConfig,
        source: &str,
        name: &str,
        options: &str,
    ) -> Result<Self, TestError> {
        let (device, scalar) = (t.device(), config.scalar);
        let has_half_subnormals = scalar == Scalar::F16
            && device.get_info(CL_DEVICE_HALF_FP_CONFIG).read_value::<cl_bitfield>()?
                & CL_FP_DENORM
                != 0;
        let reader =
            ReadFunction { scalar, is_embedded: device.is_embedded()?, has_half_subnormals };
        let kernel = t.build_program(source, options)?.create_kernel(name)?;
        let local_size = 1 << kernel.get_max_group_size()?.clamp(1, MAX_LOCAL_SIZE).ilog2();
        Ok(Self { kernel, reader, local_size })
    }

    /// The build options that select the image type of `config` in the dialect.
    pub fn format_build_options(t: &Test, config: ImageConfig, use_newest_c: bool) -> String {
        let (kind, is_depth) = (config.shape.kind, config.format.order == Order::Depth);
        let mut options = vec![
            format!("-D IMAGE={}{}_t", kind.name(), if is_depth { "_depth" } else { "" }),
            format!("-D DIMENSIONS={} -D AXES={}", kind.dimension_count(), kind.axis_count()),
            format!("-D ACCESS={}", config.access.name()),
        ];
        options.extend(is_depth.then(|| "-D DEPTH".into()));
        options.extend((config.scalar == Scalar::F16).then(|| "-D HALF".into()));
        options.extend(use_newest_c.then(|| t.device().format_newest_c_option()));
        options.join(" ")
    }

    /// Runs a work-item for each of `coordinates`. The kernel's color buffer holds `written`,
    /// followed by `read_count` results for each work-item, which are returned.
    fn run(
        &self,
        t: &Test,
        coordinates: &[[u32; 4]],
        written: &[Color],
        read_count: usize,
        extra_args: &[&dyn Arg],
    ) -> Result<Vec<Color>, TestError> {
        let scalar = self.reader.scalar;
        let mut colors: Vec<_> = written
            .iter()
            .map(|color| color.map(|value| encode_component(scalar, value)))
            .collect();
        colors.resize(written.len() + read_count * coordinates.len(), Output::poison());
        let count = coordinates.len() as u32;
        let (colors, coordinates) =
            (t.create_inout_buffer(&colors)?, t.create_input_buffer(coordinates)?);
        let function_index = [Scalar::I32, Scalar::U32]
            .iter()
            .position(|&candidate| candidate == scalar)
            .map_or(0, |index| index as u32 + 1);
        let args =
            [&[&colors as &dyn Arg, &coordinates, &count, &function_index], extra_args].concat();
        t.launch(
            &self.kernel,
            Range::new([(count as usize).next_multiple_of(self.local_size)])
                .local([self.local_size]),
            &args,
        )?;
        Ok(colors.read()?[written.len()..]
            .iter()
            .map(|color| color.map(|bits| decode_component(scalar, bits)))
            .collect())
    }

    /// The coordinates of `pixels` in the image. The driver must ignore the fourth component.
    fn get_integer_coordinates(
        shadow: &ShadowImage,
        pixels: impl Iterator<Item = [usize; 3]>,
    ) -> Vec<[u32; 4]> {
        let mut origin = shadow.origin;
        origin[shadow.model.shape.kind.axis_count()..].fill(0);
        let [left, top, front, _] = origin;
        pixels
            .map(|[x, y, z]| [left + x, top + y, front + z, 77].map(|value| value as u32))
            .collect()
    }

    /// Reads every pixel without a sampler.
    pub fn expect_reads(&self, t: &Test, shadow: &ShadowImage) -> TestResult {
        let pixels: Vec<_> = shadow.model.shape.full_region().iter_positions().collect();
        let results = self.run(
            t,
            &Self::get_integer_coordinates(shadow, pixels.iter().copied()),
            &[],
            1,
            &[&shadow.image],
        )?;
        self.expect_pixels(t, shadow, &pixels, &results)
    }

    /// Expects `results` to be the colors that the model has at the positions `pixels`.
    pub fn expect_pixels(
        &self,
        t: &Test,
        shadow: &ShadowImage,
        pixels: &[[usize; 3]],
        results: &[Color],
    ) -> TestResult {
        let accepted = |index: usize| shadow.model.get_read_intervals(pixels[index], self.reader);
        let label =
            format!("{} colors read from {}", self.reader.scalar, format_image(&shadow.model));
        self.record_mismatches(results, |index| {
            (format!("{:?}", pixels[index]), vec![accepted(index)])
        });
        t.expect_all(
            &label,
            pixels.len(),
            |index| contains_color(&accepted(index), results[index]),
            |index| {
                let (position, result) = (pixels[index], results[index]);
                let codes: Vec<_> = shadow.model.iter_codes(position).collect();
                format!(
                    "the channels {codes:x?} (hexadecimal) at {position:?} were read as \
                     {result:?}, expected {}",
                    format_intervals(&accepted(index))
                )
            },
        )
    }

    /// Records the wrong components of `results` for a reproducer. `describe_result` returns the
    /// coordinates of a result and its acceptable colors.
    fn record_mismatches(
        &self,
        results: &[Color],
        describe_result: impl Fn(usize) -> (String, Vec<[AcceptanceInterval; 4]>),
    ) {
        if !failure_info::is_recording() {
            return;
        }
        let scalar = self.reader.scalar;
        let bits: Vec<_> =
            results.iter().flatten().map(|&value| encode_component(scalar, value)).collect();
        let mismatches = (0..bits.len()).filter_map(|index| {
            let ((coordinates, colors), component) = (describe_result(index / 4), index % 4);
            let accepts = |bits| {
                let value = decode_component(scalar, bits as u32);
                colors.iter().any(|color| color[component].contains(value))
            };
            let bounds =
                colors.iter().flat_map(|color| <[f64; 2]>::from(color[component].bounds()));
            let bounds = bounds.map(|bound| u64::from(encode_component(scalar, bound)));
            let hints: Vec<_> =
                bounds.flat_map(|bound| [bound, bound + 1, bound.wrapping_sub(1)]).collect();
            let label = format!("component {component} of the color at {coordinates}");
            (!accepts(bits[index].into()))
                .then(|| Mismatch::search_accepted(label, 4 * index, scalar, &hints, accepts))
        });
        failure_info::record_mismatches(bytemuck::cast_slice(&bits), mismatches);
    }

    /// Writes each color of `written` to its position, and returns `read_count` results for each.
    pub fn write(
        &self,
        t: &Test,
        shadow: &ShadowImage,
        written: &[([usize; 3], Color)],
        read_count: usize,
        extra_args: &[&dyn Arg],
    ) -> Result<Vec<Color>, TestError> {
        let positions = written.iter().map(|&(position, _)| position);
        let coordinates = Self::get_integer_coordinates(shadow, positions);
        let colors: Vec<_> = written.iter().map(|&(_, color)| color).collect();
        self.run(
            t,
            &coordinates,
            &colors,
            read_count,
            &[&[&shadow.image as &dyn Arg], extra_args].concat(),
        )
    }

    /// Writes the next `colors` to six of every seven pixels, and verifies the whole image.
    pub fn expect_writes(
        &self,
        t: &Test,
        shadow: &mut ShadowImage,
        colors: impl Iterator<Item = Color>,
        extra_args: &[&dyn Arg],
    ) -> TestResult {
        let full_region = shadow.model.shape.full_region();
        let pixels = (0..full_region.pixel_count())
            .filter(|index| index % 7 != 5)
            .map(|index| full_region.get_position(index));
        let written: Vec<_> = pixels.zip(colors).collect();
        self.write(t, shadow, &written, 0, extra_args)?;
        shadow.verify_writes(t, &written, Writer::Kernel)
    }

    pub fn create_texture(&self, shadow: &ShadowImage) -> Texture {
        Texture::new(&shadow.model, self.reader)
    }

    /// Samples at those of `coordinates` that have a defined result. `args` follow the common
    /// arguments and the coordinate type. Errors within [`PositionTolerance::Maximum`] are advisory.
    pub fn expect_samples(
        &self,
        t: &Test,
        texture: &Texture,
        (sampling, kind): (Sampling, CoordinateType),
        coordinates: &[[f64; 3]],
        args: &[&dyn Arg],
    ) -> TestResult {
        let scalar = if kind == CoordinateType::Int { Scalar::I32 } else { Scalar::F32 };
        let round = |value| decode_component(scalar, encode_component(scalar, value));
        let (points, accepted): (Vec<_>, Vec<_>) = coordinates
            .iter()
            .map(|point| point.map(round))
            .filter_map(|point| {
                Some((point, texture.sample(sampling, point, PositionTolerance::Typical)?))
            })
            .unzip();
        if points.is_empty() {
            return Ok(());
        }
        let encode = |value| encode_component(scalar, value);
        let bits: Vec<_> = points.iter().map(|&[x, y, z]| [x, y, z, 77.0].map(encode)).collect();
        let results =
            self.run(t, &bits, &[], 1, &[&[&(kind as u32) as &dyn Arg], args].concat())?;
        let is_correct = |index: usize| {
            accepted[index].iter().any(|interval| contains_color(interval, results[index]))
        };
        let [[_, normalized], [_, addressing], [_, filter]] =
            constants::get_sampler_properties(sampling);
        let sampler = format!(
            "normalized_coords = {}, addressing_mode = {}, filter_mode = {}",
            Bool(normalized),
            Enum(addressing),
            Enum(filter)
        );
        let label = format!(
            "{} colors sampled from an {} with the sampler [{sampler}]",
            self.reader.scalar,
            texture.shape()
        );
        self.record_mismatches(&results, |index| {
            (format!("{:?}", points[index]), accepted[index].to_vec())
        });
        let result = t.expect_all(&label, points.len(), is_correct, |index| {
            let accepted: Vec<_> = accepted[index].iter().map(format_intervals).collect();
            let point = &points[index][..texture.shape().kind.axis_count()];
            format!(
                "{scalar} coordinates {point:?} returned {:?}, expected {}",
                results[index],
                accepted.join(" or ")
            )
        });
        let is_approximate = |index: usize| {
            texture.sample(sampling, points[index], PositionTolerance::Maximum).is_none_or(
                |colors| colors.iter().any(|interval| contains_color(interval, results[index])),
            )
        };
        match result.is_err()
            && (0..points.len()).all(|index| is_correct(index) || is_approximate(index))
        {
            true => t.check_rule(IMAGE_SAMPLE_PRECISION, || result),
            false => result,
        }
    }
}

fn contains_color(accepted: &[AcceptanceInterval; 4], color: Color) -> bool {
    accepted.iter().zip(color).all(|(interval, value)| interval.contains(value))
}

fn format_intervals(accepted: &[AcceptanceInterval; 4]) -> String {
    format!("[{}]", accepted.map(|interval| interval.to_string()).join(", "))
}
