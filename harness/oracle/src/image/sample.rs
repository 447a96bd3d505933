//! Addressing and filtering.

use super::convert::ReadFunction;
use super::format::{Channel, Encoding, Order};
use super::pixels::Pixels;
use super::shape::Shape;
use crate::float::{AcceptanceInterval, FloatFormat, ulp};
use clvet_core::Scalar;

/// The acceptable error of a position, where its precision is unspecified.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PositionTolerance {
    /// 1/128 of a pixel. Texture units keep 8 bits of fraction, and may lose one of them to
    /// truncation or to products of weights.
    Typical,
    /// 1/8 of a pixel. A larger error comes from a wrong formula, and not from rounding.
    Maximum,
}

impl PositionTolerance {
    fn to_pixels(self) -> f64 {
        match self {
            Self::Typical => 1.0 / 128.0,
            Self::Maximum => 1.0 / 8.0,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Addressing {
    None,
    ClampToEdge,
    Clamp,
    Repeat,
    MirroredRepeat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filter {
    Nearest,
    Linear,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampling {
    pub normalized: bool,
    pub addressing: Addressing,
    pub filter: Filter,
}

impl Sampling {
    /// Every sampler with defined results: the repeat modes require normalized coordinates.
    pub fn all() -> Vec<Self> {
        use Addressing::*;
        let modes = [None, ClampToEdge, Clamp, Repeat, MirroredRepeat];
        let mut all = Vec::new();
        for (normalized, modes) in [(false, &modes[..3]), (true, &modes[..])] {
            for &addressing in modes {
                all.extend([Filter::Nearest, Filter::Linear].map(|filter| Self {
                    normalized,
                    addressing,
                    filter,
                }));
            }
        }
        all
    }

    /// Whether pixels are located with no loss of precision. Only these take integer coordinates.
    pub fn is_exact(self) -> bool {
        !self.normalized && self.filter == Filter::Nearest
    }

    /// Returns `coordinate` in pixels, and its maximum error.
    fn scale_coordinate(
        self,
        coordinate: f64,
        size: usize,
        tolerance: PositionTolerance,
    ) -> (f64, f64) {
        let scaled = if self.normalized { coordinate * size as f64 } else { coordinate };
        (
            scaled,
            if self.is_exact() {
                0.0
            } else {
                tolerance.to_pixels() + 4.0 * ulp(FloatFormat::FLOAT, scaled)
            },
        )
    }

    /// The pixels along one axis that may contribute at `coordinate`, each with its exact weight. A
    /// pixel of `None` is the border. Returns `None` if the result is undefined.
    fn get_taps(
        self,
        coordinate: f64,
        size: usize,
        tolerance: PositionTolerance,
    ) -> Option<Vec<(Option<usize>, f64)>> {
        let is_linear = self.filter == Filter::Linear;
        let (scaled, error) = self.scale_coordinate(coordinate, size, tolerance);
        let position = if is_linear { scaled - 0.5 } else { scaled };
        let first = (position - error).floor() as i64;
        let last = (position + error).floor() as i64 + i64::from(is_linear);
        let size = size as i64;
        let get_tap = |index: i64| {
            let inside = (0..size).contains(&index).then_some(index);
            let pixel = match self.addressing {
                Addressing::None => Some(inside?),
                Addressing::ClampToEdge => Some(index.clamp(0, size - 1)),
                Addressing::Clamp => inside,
                Addressing::Repeat => Some(index.rem_euclid(size)),
                Addressing::MirroredRepeat => {
                    Some(index.rem_euclid(2 * size).min((-1 - index).rem_euclid(2 * size)))
                }
            };
            Some((
                pixel.map(|pixel| pixel as usize),
                (1.0 - (position - index as f64).abs()).max(0.0),
            ))
        };
        (first..=last).map(get_tap).collect()
    }
}

/// The acceptable color of each pixel of an image, for one read function.
pub struct Texture {
    shape: Shape,
    colors: Vec<[AcceptanceInterval; 4]>,
    border: [AcceptanceInterval; 4],
    channels: Vec<Channel>,
    scalar: Scalar,
}

impl Texture {
    pub fn new(pixels: &Pixels, reader: ReadFunction) -> Self {
        let alpha = match pixels.format.order {
            Order::R | Order::Rg | Order::Rgb | Order::Luminance | Order::Depth => {
                AcceptanceInterval::Exactly(1.0)
            }
            // The specification gives this order no border color.
            Order::Srgb => AcceptanceInterval::between(0.0, 1.0),
            _ => AcceptanceInterval::around(0.0, 0.0),
        };
        let black = AcceptanceInterval::around(0.0, 0.0);
        Self {
            shape: pixels.shape,
            colors: pixels
                .shape
                .full_region()
                .iter_positions()
                .map(|position| pixels.get_read_intervals(position, reader))
                .collect(),
            border: [black, black, black, alpha],
            channels: pixels.channels().to_vec(),
            scalar: reader.scalar,
        }
    }

    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// The colors of which a read at `coordinates` must return one, or `None` if the result is
    /// undefined. A linear filter requires finite pixels.
    pub fn sample(
        &self,
        sampling: Sampling,
        coordinates: [f64; 3],
        tolerance: PositionTolerance,
    ) -> Option<Vec<[AcceptanceInterval; 4]>> {
        let Shape { kind, size } = self.shape;
        let get_axis_taps = |axis: usize| {
            if axis < kind.dimension_count() {
                return sampling.get_taps(coordinates[axis], size[axis], tolerance);
            }
            // A layer, or an axis that the type lacks, whose size is 1.
            Some(vec![(
                Some((coordinates[axis].round_ties_even() as usize).min(size[axis] - 1)),
                1.0,
            )])
        };
        let (xs, ys, zs) = (get_axis_taps(0)?, get_axis_taps(1)?, get_axis_taps(2)?);
        let mut taps = Vec::with_capacity(xs.len() * ys.len() * zs.len());
        for &(z, c) in &zs {
            for &(y, b) in &ys {
                for &(x, a) in &xs {
                    let index = x.zip(y).zip(z).map(|((x, y), z)| (z * size[1] + y) * size[0] + x);
                    taps.push((index.map_or(&self.border, |index| &self.colors[index]), a * b * c));
                }
            }
        }
        Some(match sampling.filter {
            Filter::Nearest => taps.iter().map(|&(color, _)| *color).collect(),
            Filter::Linear => {
                let error = (0..kind.dimension_count())
                    .map(|axis| {
                        sampling.scale_coordinate(coordinates[axis], size[axis], tolerance).1
                    })
                    .sum();
                vec![std::array::from_fn(|component| self.blend(&taps, component, error))]
            }
        })
    }

    /// The weighted sum of `component`, widened by the effects of a position `error` and of
    /// rounding.
    fn blend(
        &self,
        taps: &[(&[AcceptanceInterval; 4], f64)],
        component: usize,
        error: f64,
    ) -> AcceptanceInterval {
        let (mut low, mut high, mut min, mut max) = (0.0, 0.0, f64::MAX, f64::MIN);
        for (color, weight) in taps {
            let (tap_low, tap_high) = color[component].bounds();
            (low, high) = (low + weight * tap_low, high + weight * tap_high);
            (min, max) = (min.min(tap_low), max.max(tap_high));
        }
        let (position_error, max_magnitude) = (error * (max - min), max.max(-min));
        let channel = self.channels.iter().find(|channel| channel.component == component);
        let channel = channel.unwrap_or(&self.channels[0]);
        // A filter may work at the precision of the format, and rounds once for each pixel.
        let step = match channel.encoding {
            Encoding::Float => ulp(channel.float_format(), max_magnitude),
            _ => 1.0 / channel.get_range().1,
        };
        let format =
            if self.scalar == Scalar::F16 { FloatFormat::HALF } else { FloatFormat::FLOAT };
        let rounding = step + taps.len() as f64 * ulp(format, max_magnitude);
        AcceptanceInterval::between(
            (low - position_error).max(min) - rounding,
            (high + position_error).min(max) + rounding,
        )
    }
}
