//! The model against worked examples, and against the formulas of the specification in `f32`.

use super::convert::{linear_to_srgb, srgb_to_linear};
use super::*;
use crate::float::AcceptanceInterval;
use clvet_core::Scalar;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

const FLOAT: ReadFunction =
    ReadFunction { scalar: Scalar::F32, is_embedded: false, has_half_subnormals: true };

fn get_first_channel(order: Order, data_type: DataType) -> Channel {
    Format::new(order, data_type).channels()[0]
}

fn create_pixel(order: Order, data_type: DataType, bytes: &[u8]) -> Pixels {
    let shape = ImageType::Image1d.shape([1; 3]);
    Pixels::load(shape, Format::new(order, data_type), bytes, Pitches::default())
}

fn contains_color(interval: [AcceptanceInterval; 4], color: Color) -> bool {
    interval.iter().zip(color).all(|(interval, value)| interval.contains(value))
}

/// Every code that a write of `value` may store in a channel of at most 16 bits.
fn get_stored_codes(channel: Channel, value: f64, writer: Writer) -> Vec<u32> {
    let interval = channel.get_write_interval(value, writer);
    (0..=channel.mask()).filter(|&code| interval.contains(channel.decode(code))).collect()
}

#[test]
fn get_first_channels_map_to_components() {
    let reads_as = |order, data_type, bytes: &[u8], color| {
        contains_color(
            create_pixel(order, data_type, bytes).get_read_intervals([0; 3], FLOAT),
            color,
        )
    };
    assert!(reads_as(Order::Bgra, DataType::Uint8, &[1, 2, 3, 4], [3.0, 2.0, 1.0, 4.0]));
    assert!(reads_as(Order::Argb, DataType::Int8, &[1, 2, 3, 0xfc], [2.0, 3.0, -4.0, 1.0]));
    assert!(reads_as(Order::Ra, DataType::Uint8, &[7, 9], [7.0, 0.0, 0.0, 9.0]));
    assert!(reads_as(Order::Luminance, DataType::Snorm8, &[0x80], [-1.0, -1.0, -1.0, 1.0]));
    assert!(reads_as(Order::Intensity, DataType::Unorm8, &[0], [0.0; 4]));
    assert!(reads_as(
        Order::Rgb,
        DataType::Unorm565,
        &0x07e0u16.to_ne_bytes(),
        [0.0, 1.0, 0.0, 1.0]
    ));
    assert!(reads_as(
        Order::Rgb,
        DataType::Unorm555,
        &0xfc00u16.to_ne_bytes(),
        [1.0, 0.0, 0.0, 1.0]
    ));
    assert!(reads_as(
        Order::Rgba,
        DataType::Unorm101010A2,
        &0xffcu32.to_ne_bytes(),
        [0.0, 0.0, 1.0, 0.0]
    ));
    assert!(reads_as(
        Order::Abgr,
        DataType::UnormA2101010,
        &0x3ffu32.to_ne_bytes(),
        [1.0, 0.0, 0.0, 0.0]
    ));
    assert!(reads_as(Order::R, DataType::Uint10x6, &0x007fu16.to_ne_bytes(), [1.0, 0.0, 0.0, 1.0]));
}

#[test]
fn normalized_reads_have_one_and_a_half_ulp() {
    let unorm = get_first_channel(Order::R, DataType::Unorm8);
    let count_accepted = |reader| {
        let (interval, nearest) = (unorm.get_read_interval(85, reader), (1.0f32 / 3.0).to_bits());
        (nearest - 9..nearest + 9)
            .filter(|&bits| interval.contains(f32::from_bits(bits).into()))
            .count()
    };
    assert_eq!(
        (count_accepted(FLOAT), count_accepted(ReadFunction { is_embedded: true, ..FLOAT })),
        (3, 4)
    );
    assert!(!unorm.get_read_interval(255, FLOAT).contains(1.0f32.next_down().into()));
}

#[test]
fn writes_round_and_saturate() {
    let get_codes = |data_type, value| {
        get_stored_codes(get_first_channel(Order::R, data_type), value, Writer::Kernel)
    };
    assert_eq!(get_codes(DataType::Unorm8, 10.39 / 255.0), [10]);
    assert_eq!(get_codes(DataType::Unorm8, 10.41 / 255.0), [10, 11]);
    assert_eq!(get_codes(DataType::Unorm8, f64::NAN), [0]);
    assert_eq!(get_codes(DataType::Unorm16, f64::INFINITY), [0xffff]);
    assert_eq!(get_codes(DataType::Snorm8, -1.0), [0x81]);
    assert_eq!(get_codes(DataType::Snorm8, -2.0), [0x80, 0x81]);
    assert_eq!(get_codes(DataType::Int8, -129.0), [0x80]);
    assert_eq!(get_codes(DataType::Uint12x4, 4096.0), [0xfff]);
    assert_eq!(get_codes(DataType::Half, 1.0 + 0.75 / 1024.0), [0x3c00, 0x3c01]);
    assert_eq!(get_codes(DataType::Half, -1.0 - 0.25 / 1024.0), [0xbc00]);
    assert_eq!(get_codes(DataType::Half, 1e9), [0x7bff, 0x7c00]);
    assert_eq!(get_codes(DataType::Half, f64::NEG_INFINITY), [0xfc00]);
    assert_eq!(get_codes(DataType::Half, -0.0), [0x8000]);
    assert_eq!(get_codes(DataType::Half, decode_component(Scalar::F16, 3)), [0, 3, 0x8000]);
    assert_eq!(get_codes(DataType::Half, f64::NAN).len(), 2 * 1023);
}

#[test]
fn fills_round_either_way() {
    let get_codes = |data_type, value| {
        get_stored_codes(get_first_channel(Order::R, data_type), value, Writer::Host)
    };
    assert_eq!(get_codes(DataType::Unorm8, 10.01 / 255.0), [10, 11]);
    assert_eq!(get_codes(DataType::Unorm8, 1.0), [255]);
    assert_eq!(get_codes(DataType::Half, -1.0 - 0.25 / 1024.0), [0xbc00, 0xbc01]);
    assert_eq!(get_codes(DataType::Half, 1.0), [0x3c00]);
}

#[test]
fn srgb_matches_known_values_and_has_linear_alpha() {
    assert!((srgb_to_linear(0.5) - 0.214_041_140_482_232_55).abs() < 1e-15);
    assert!((linear_to_srgb(0.5) - 0.735_356_983_052_449_5).abs() < 1e-15);
    let color = create_pixel(Order::Sbgra, DataType::Unorm8, &[255, 188, 0, 51])
        .get_read_intervals([0; 3], FLOAT);
    assert!(contains_color(color, [0.0, 0.503, 1.0, 0.2]) && !color[1].contains(0.506));
}

#[test]
fn position_tolerance_widens_only_inexact_samplers() {
    let (shape, format) =
        (ImageType::Image1d.shape([2, 1, 1]), Format::new(Order::R, DataType::Uint8));
    let texture = Texture::new(&Pixels::load(shape, format, &[5, 6], Pitches::default()), FLOAT);
    let count_colors = |normalized, x| {
        let sampling =
            Sampling { normalized, addressing: Addressing::Clamp, filter: Filter::Nearest };
        [PositionTolerance::Typical, PositionTolerance::Maximum]
            .map(|tolerance| texture.sample(sampling, [x, 0.0, 0.0], tolerance).unwrap().len())
    };
    assert_eq!(count_colors(true, 0.475), [1, 2]);
    assert_eq!(count_colors(true, 0.4), [1, 1]);
    assert_eq!(count_colors(false, 0.95), [1, 1]);
}

#[test]
fn layers_round_to_even_and_the_border_follows_the_order() {
    let shape = ImageType::Image1dArray.shape([1, 4, 1]);
    let sample = |order, position| {
        let pixels = Pixels::load(
            shape,
            Format::new(order, DataType::Uint8),
            &[5, 6, 7, 8],
            Pitches::default(),
        );
        let clamp =
            Sampling { normalized: false, addressing: Addressing::Clamp, filter: Filter::Nearest };
        Texture::new(&pixels, FLOAT).sample(clamp, position, PositionTolerance::Typical).unwrap()[0]
            .map(|interval| interval.bounds().0)
    };
    let layers =
        [-3.0, 0.5, 0.6, 1.5, 2.5, 9.0].map(|layer| sample(Order::R, [0.0, layer, 0.0])[0]);
    assert_eq!(layers, [5.0, 5.0, 6.0, 7.0, 7.0, 8.0]);
    assert_eq!(sample(Order::R, [-0.001, 0.0, 0.0]), [0.0, 0.0, 0.0, 1.0]);
    assert_eq!(sample(Order::Rx, [1.0, 0.0, 0.0]), [0.0; 4]);
}

#[test]
fn levels_halve_all_but_layers() {
    let shape = ImageType::Image2dArray.shape([13, 3, 5]);
    assert_eq!(
        (shape.level_count(), shape.at_level(2).size, shape.extents()),
        (4, [3, 1, 5], [13, 3, 0, 5])
    );
}

/// The two pixels along one axis and the weight of the second, step by step for each mode.
fn compute_reference_taps(sampling: Sampling, s: f32, size: i32) -> ([i32; 2], f32) {
    let u = match sampling.addressing {
        Addressing::Repeat => (s - s.floor()) * size as f32,
        Addressing::MirroredRepeat => (s - 2.0 * (0.5 * s).round_ties_even()).abs() * size as f32,
        _ if sampling.normalized => s * size as f32,
        _ => s,
    };
    let is_linear = sampling.filter == Filter::Linear;
    let u = if is_linear { u - 0.5 } else { u };
    let pixels = [u.floor() as i32, u.floor() as i32 + 1].map(|i| match sampling.addressing {
        Addressing::Repeat => (i + size) % size,
        Addressing::ClampToEdge | Addressing::MirroredRepeat => i.clamp(0, size - 1),
        _ => i,
    });
    (pixels, if is_linear { u - u.floor() } else { 0.0 })
}

fn shape_strategy() -> impl Strategy<Value = Shape> {
    (select(&ImageType::ALL[..]), [1..6usize, 1..6, 1..6]).prop_map(|(kind, size)| kind.shape(size))
}

fn create_numbered_pixels(shape: Shape, format: Format) -> Pixels {
    let mut pixels = Pixels::zeroed(shape, format);
    pixels.encode(|index, channel| (index * 37 + channel.component) as u32);
    pixels
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        cases: 2000,
        ..ProptestConfig::default()
    })]

    #[test]
    fn get_first_channels_do_not_overlap(format in select(Format::all()), codes: [u32; 4]) {
        let mut pixels = Pixels::zeroed(ImageType::Image1d.shape([1; 3]), format);
        pixels.encode(|_, channel| codes[channel.component]);
        let expected =
            pixels.channels().iter().map(|channel| codes[channel.component] & channel.mask());
        prop_assert!(pixels.iter_codes([0; 3]).eq(expected));
    }

    #[test]
    fn read_result_may_be_stored_as_the_same_code(format in select(Format::all()), code: u32) {
        for channel in format.channels() {
            let code = code & channel.mask();
            let read = channel.get_read_interval(code, FLOAT);
            for value in [read.bounds().0, read.bounds().1] {
                let is_min_snorm = channel.encoding == Encoding::Snorm && value == -1.0;
                let stored = channel.get_write_interval(value, Writer::Kernel);
                prop_assert!(is_min_snorm || stored.contains(channel.decode(code)));
            }
        }
    }

    #[test]
    fn pitched_memory_holds_each_pixel_at_its_offset(
        shape in shape_strategy(),
        gaps in [0..3usize, 0..3],
    ) {
        let pixels = create_numbered_pixels(shape, Format::new(Order::R, DataType::Uint16));
        let row = 2 * (shape.size[0] + gaps[0]);
        let pitches = Pitches { row, slice: row * (shape.row_count() + gaps[1]) };
        let mut memory = vec![0xff; pitches.bytes(shape, 2)];
        pixels.store(&mut memory, pitches);
        for position in shape.full_region().iter_positions() {
            let code = pixels.channels()[0].get(&memory[pitches.get_offset(shape, 2, position)..]);
            prop_assert!(pixels.iter_codes(position).eq([code]));
        }
        prop_assert_eq!(Pixels::load(shape, pixels.format, &memory, pitches), pixels);
    }

    #[test]
    fn paste_replaces_only_its_region(shape in shape_strategy(), first: usize) {
        let source = create_numbered_pixels(shape, Format::new(Order::Rg, DataType::Uint16));
        let origin = shape.full_region().get_position(first % shape.full_region().pixel_count());
        let size = [0, 1, 2].map(|axis| (shape.size[axis] - origin[axis]).div_ceil(2));
        let region = Region { origin, size };
        let zeroed = Pixels::zeroed(shape, source.format);
        let mut target = zeroed.clone();
        target.paste(origin, source.crop(region));
        for position in shape.full_region().iter_positions() {
            let is_inside = region.iter_positions().any(|inside| inside == position);
            let expected = if is_inside { &source } else { &zeroed };
            prop_assert!(target.iter_codes(position).eq(expected.iter_codes(position)));
        }
    }

    #[test]
    fn sampling_intervals_are_narrow_and_contain_the_reference(
        sampling in select(Sampling::all()),
        size in [1..6usize, 1..6, 1..6],
        eighths in [-24..48i32, -24..48, -24..48],
        perturbation in select(&[0.0f32, 1e-6, -1e-6, 0.03][..]),
    ) {
        let format = Format::new(Order::A, DataType::Unorm8);
        let pixels = create_numbered_pixels(ImageType::Image3d.shape(size), format);
        let position = eighths.map(|eighths| eighths as f32 / 8.0 + perturbation);
        let taps = [0, 1, 2]
            .map(|axis| compute_reference_taps(sampling, position[axis], size[axis] as i32));
        let corner = |corner: usize| {
            let get_index = |axis: usize| taps[axis].0[corner >> axis & 1] as usize;
            let weight =
                |axis: usize| [1.0 - taps[axis].1, taps[axis].1][corner >> axis & 1];
            let inside = (0..3).all(|axis| get_index(axis) < size[axis]);
            let code = if inside { pixels.iter_codes([0, 1, 2].map(get_index)).sum() } else { 0 };
            code as f32 / 255.0 * weight(0) * weight(1) * weight(2)
        };
        let alpha = f64::from((0..8).map(corner).sum::<f32>());
        match Texture::new(&pixels, FLOAT).sample(sampling, position.map(f64::from), PositionTolerance::Typical) {
            None => prop_assert_eq!(sampling.addressing, Addressing::None),
            Some(colors) => {
                let expected = [0.0, 0.0, 0.0, alpha];
                prop_assert!(colors.iter().any(|&color| contains_color(color, expected)));
                let bounds = colors.iter().map(|color| color[3].bounds());
                prop_assert!(bounds.map(|(low, high)| high - low).all(|width| width < 0.06));
                prop_assert!(colors.len() == 1 || !sampling.is_exact() && perturbation != 0.03);
            }
        }
    }
}
