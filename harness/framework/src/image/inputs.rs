//! Regions, pixels, colors and coordinates: edge cases first, then random ones.

use crate::image::{
    Channel, Color, Encoding, Format, ImageConfig, Pixels, Region, Sampling, Shape,
    decode_component, encode_component,
};
use crate::prelude::*;

/// The whole image, an interior region, its last pixel, and for each axis a slab that is cut along
/// that axis alone, which is where drivers merge rows or slices into one transfer.
pub fn generate_regions(shape: Shape) -> Vec<Region> {
    let (full_region, interior) = (shape.full_region(), get_interior_region(shape));
    let mut regions =
        vec![interior, Region { origin: shape.size.map(|size| size - 1), size: [1; 3] }];
    for axis in 0..shape.kind.axis_count() {
        let mut slab = full_region;
        (slab.origin[axis], slab.size[axis]) = (interior.origin[axis], interior.size[axis]);
        regions.push(slab);
    }
    regions.push(full_region);
    regions.dedup();
    regions
}

/// A region that touches no boundary, if `shape` is large enough.
pub fn get_interior_region(shape: Shape) -> Region {
    let origin = [0, 1, 2].map(|axis| (3 - axis).min(shape.size[axis] / 2));
    Region {
        origin,
        size: [0, 1, 2].map(|axis| ((shape.size[axis] - origin[axis]) * 2 / 3).max(1)),
    }
}

/// Pixels with every bit random.
pub fn generate_pixels(t: &Test, shape: Shape, format: Format) -> Pixels {
    let mut pixels = Pixels::zeroed(shape, format);
    t.split_rng().fill_bytes(&mut pixels.bytes);
    pixels
}

/// Generates the code of `channel` for pixel `index`. The first [`SWEEP_PIXEL_COUNT`] pixels cover
/// every code of a channel of at most 16 bits.
pub fn generate_code(random: &mut Random, index: usize, channel: Channel) -> u32 {
    let (max, sign) = (channel.mask(), 1u32 << (channel.bits - 1));
    let infinity = if channel.bits == 16 { 0x7c00 } else { 0x7f80_0000 };
    let normal = infinity & !(infinity << 1);
    let edges: [u32; EDGE_CODE_COUNT] = [
        0,
        1,
        max,
        max - 1,
        sign,
        sign - 1,
        sign + 1,
        sign + 2,
        infinity,
        infinity - 1,
        infinity + 1,
        infinity | sign,
        normal,
        normal - 1,
        normal | sign,
        (normal - 1) | sign,
    ];
    match index.checked_sub(edges.len()) {
        None => edges[(index + 5 * channel.component) % edges.len()],
        Some(_) if channel.bits > 16 => random.next_u64() as u32,
        Some(index) => {
            (index as u32).wrapping_mul(40_503).wrapping_add(12_345 * channel.component as u32)
        }
    }
}

const EDGE_CODE_COUNT: usize = 16;
pub const SWEEP_PIXEL_COUNT: usize = EDGE_CODE_COUNT + (1 << 16);

/// Makes floating-point channels finite and of similar magnitude, so that every pixel affects a
/// filtered result.
pub fn make_filterable(random: &mut Random, pixels: &mut Pixels) {
    if pixels.format.data_type.encoding() == Encoding::Float {
        pixels.encode(|_, channel| {
            encode_component(
                channel.float_format().scalar,
                200.0 * sample_unit_interval(random) - 100.0,
            )
        });
    }
}

/// Samples from [0, 1).
fn sample_unit_interval(random: &mut Random) -> f64 {
    random.random()
}

fn get_edge_values(channel: Channel) -> Vec<f64> {
    let (min, max) = channel.get_range();
    let magnitudes = match channel.encoding {
        Encoding::Int | Encoding::Uint => {
            return vec![
                0.0,
                1.0,
                -1.0,
                max,
                max - 1.0,
                max + 1.0,
                min,
                min - 1.0,
                2.0 * max + 2.0,
                65_536.0,
                2_147_483_648.0,
                1e10,
                -1e10,
            ];
        }
        Encoding::Float => vec![
            65_504.0,
            65_519.0,
            65_520.0,
            6.103_515_625e-5,
            6.1e-5,
            5.96e-8,
            2.99e-8,
            2049.0,
            2051.0,
        ],
        _ => vec![
            0.5,
            0.003_130_8,
            0.39 / max,
            0.61 / max,
            1.0 - 0.39 / max,
            1.0 - 0.61 / max,
            1.0 + 0.61 / max,
            2.0,
        ],
    };
    let common =
        [0.0, 1.0, 1e-40, f32::MIN_POSITIVE.into(), 1e10, f32::MAX.into(), f64::INFINITY, f64::NAN];
    common.into_iter().chain(magnitudes).flat_map(|value| [value, -value]).collect()
}

/// The value of `code`, offset by `fraction` of the distance to the adjacent code.
fn get_in_range_value(code: u32, fraction: f64, channel: Channel) -> f64 {
    let code = code & channel.mask();
    let number = channel.decode(code);
    match channel.encoding {
        Encoding::Int | Encoding::Uint => number,
        Encoding::Float if channel.bits == 32 => number,
        Encoding::Float => number + fraction * (channel.decode(code ^ 1) - number),
        _ => ((number + fraction.copysign(number)) / channel.get_range().1).clamp(-1.0, 1.0),
    }
}

/// Creates a color of type `scalar` whose components are `get_value(channel)`. Components that
/// share a channel are equal, because the specification does not say which of them is stored.
fn create_color(
    format: Format,
    channels: &[Channel],
    scalar: Scalar,
    mut get_value: impl FnMut(Channel) -> f64,
) -> Color {
    let mut color = [0, 1, 2, 3].map(|component| {
        let stored_channel = channels.iter().find(|channel| channel.component == component);
        let mut channel = *stored_channel.unwrap_or(&channels[0]);
        channel.component = component;
        decode_component(scalar, encode_component(scalar, get_value(channel)))
    });
    let red = color[0];
    color[..format.order.replica_count()].fill(red);
    color
}

/// Colors at and beyond the limits of the format, with each such value in each component.
pub fn generate_edge_colors(ImageConfig { format, scalar, .. }: ImageConfig) -> Vec<Color> {
    let channels = format.channels();
    let get_color = |index: usize| {
        create_color(format, &channels, scalar, |channel| {
            let edges = get_edge_values(channel);
            edges[(index + 7 * channel.component) % edges.len()]
        })
    };
    (0..get_edge_values(channels[0]).len()).map(get_color).collect()
}

/// Colors within the range of the format. They follow the codes of [`generate_code`], and lie on
/// them, between them, and just outside the interval in which either rounding is acceptable.
pub fn generate_in_range_colors(
    t: &Test,
    config: ImageConfig,
) -> impl Iterator<Item = Color> + use<> {
    const FRACTIONS: [f64; 5] = [0.0, 0.39, 0.61, 0.5, 0.9];
    let ImageConfig { format, scalar, .. } = config;
    let (channels, mut random) = (format.channels(), t.split_rng());
    (EDGE_CODE_COUNT..).map(move |index| {
        create_color(format, &channels, scalar, |channel| {
            let fraction = FRACTIONS[(index + channel.component) % FRACTIONS.len()];
            get_in_range_value(generate_code(&mut random, index, channel), fraction, channel)
        })
    })
}

/// Positions along an axis, in pixels, on and around its ends and those of its repetitions.
fn get_edge_positions(size: usize, sampling: Sampling) -> Vec<f64> {
    let size = size as f64;
    let near = [-1.0, 0.0, 1.0, (size / 2.0).floor(), size - 1.0, size, size + 1.0];
    let far = [-37.0, -2.0, -1.0, 2.0, 3.0, 100.0].map(|periods| periods * size);
    let get_neighbors = |base: f64| {
        let below = f64::from((base as f32).next_down()).min(base - 1e-7);
        [base - 0.05, below, base, base + 0.05, base + 0.25, base + 0.5, base + 0.75]
    };
    let huge = [16_777_216.0, 2_147_483_520.0, -2_147_483_648.0]
        .into_iter()
        .filter(|_| sampling.is_exact());
    near.into_iter().chain(far).flat_map(get_neighbors).chain(huge).collect()
}

/// Floating-point coordinates: each edge position of each axis with the other axes in range, then
/// random combinations. Layers are integers in range, and 0 with normalized coordinates, so that a
/// driver which scales layers fails only the cases about layers.
pub fn generate_coordinates(t: &Test, shape: Shape, sampling: Sampling) -> Vec<[f64; 3]> {
    let (mut random, dimension_count) = (t.split_rng(), shape.kind.dimension_count());
    let edges: Vec<_> = shape.size[..dimension_count]
        .iter()
        .map(|&size| get_edge_positions(size, sampling))
        .collect();
    let count = edges.iter().map(Vec::len).sum::<usize>() + t.depth().select(64, 4096, 65_536);
    let mut fixed = edges
        .iter()
        .enumerate()
        .flat_map(|(axis, edges)| edges.iter().map(move |&edge| (axis, edge)));
    let mut sample_coordinate = |fixed: Option<(usize, f64)>, axis: usize| {
        let size = shape.size[axis];
        let position = match fixed {
            _ if axis >= dimension_count && sampling.normalized => return 0.0,
            _ if axis >= dimension_count => return random.random_range(0..size) as f64,
            Some((edge_axis, edge)) if edge_axis == axis => edge,
            None if random.random_range(0..3) == 0 => *edges[axis].choose(&mut random).unwrap(),
            _ => sample_unit_interval(&mut random) * size as f64,
        };
        f64::from(if sampling.normalized { position / size as f64 } else { position } as f32)
    };
    (0..count)
        .map(|_| fixed.next())
        .map(|fixed| [0, 1, 2].map(|axis| sample_coordinate(fixed, axis)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::image::{Access, DataType, ImageType, Order};

    #[test]
    fn regions_are_non_empty_and_in_bounds() {
        for kind in ImageType::ALL {
            for shape in
                [[1, 1, 1], [1, 67, 3], [2, 2, 2], [13, 11, 7]].map(|size| kind.shape(size))
            {
                let regions = generate_regions(shape);
                assert_eq!(regions.last(), Some(&shape.full_region()));
                for region @ Region { origin, size } in regions {
                    let fits = |axis: usize| origin[axis] + size[axis] <= shape.size[axis];
                    assert!(region.pixel_count() > 0 && (0..3).all(fits), "{region} of {shape}");
                }
            }
        }
    }

    #[test]
    fn interior_region_touches_no_boundary() {
        let Region { origin, size } = get_interior_region(ImageType::Image3d.shape([13, 11, 7]));
        assert_eq!((origin, size), ([3, 2, 1], [6, 6, 4]));
    }

    #[test]
    fn sweep_covers_every_16_bit_code() {
        let mut random = Random::new(0, "sweep");
        for channel in Format::new(Order::Rg, DataType::Unorm16).channels() {
            let mut is_covered = vec![false; 1 << 16];
            for index in 0..SWEEP_PIXEL_COUNT {
                is_covered[(generate_code(&mut random, index, channel) & 0xffff) as usize] = true;
            }
            assert!(!is_covered.contains(&false));
        }
    }

    #[test]
    fn unit_interval_sample_is_the_high_53_bits_of_one_word() {
        let (mut random, mut reference) = (Random::new(0, "unit"), Random::new(0, "unit"));
        for _ in 0..10 {
            let expected = (reference.next_u64() >> 11) as f64 / (1u64 << 53) as f64;
            assert_eq!(sample_unit_interval(&mut random), expected);
        }
    }

    #[test]
    fn edge_colors_exceed_the_range_and_replicate_shared_channels() {
        let format = Format::new(Order::Luminance, DataType::Int8);
        let config = ImageConfig::new(ImageType::Image2d, Access::WriteOnly, format);
        let colors = generate_edge_colors(config);
        assert!(colors.iter().all(|&[red, green, blue, _]| red == green && red == blue));
        for value in [127.0, 128.0, -128.0, -129.0] {
            assert!(colors.iter().any(|color| color[0] == value), "{value}");
        }
    }

    #[test]
    fn filterable_pixels_are_finite() {
        let format = Format::new(Order::R, DataType::Half);
        let mut pixels = Pixels::zeroed(ImageType::Image1d.shape([50, 1, 1]), format);
        pixels.bytes.fill(0xff);
        make_filterable(&mut Random::new(0, "filterable"), &mut pixels);
        let channel = pixels.channels()[0];
        assert!(
            pixels.bytes.chunks(2).all(|pixel| channel.decode(channel.get(pixel)).abs() <= 100.0)
        );
    }
}
