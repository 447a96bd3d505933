//! The conversion rules: the acceptable results of reading a channel and of writing one.

use super::format::{Channel, Encoding};
use crate::float::{AcceptanceInterval, FloatFormat, ulp};
use clvet_core::Scalar;
use half::f16;
use std::sync::LazyLock;

/// The origin of a write, which determines its rounding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Writer {
    /// Within 0.6 of the scaled value; a `half` to nearest or toward zero.
    Kernel,
    /// A fill, whose precision is unspecified: to either of the two nearest codes.
    Host,
}

/// A `read_image*` builtin, and the properties of the device that relax its precision.
#[derive(Clone, Copy, Debug)]
pub struct ReadFunction {
    /// The component type of the result.
    pub scalar: Scalar,
    pub is_embedded: bool,
    /// The device's `half` arithmetic has subnormals.
    pub has_half_subnormals: bool,
}

/// The value of a color component of type `scalar` that has these `bits`.
pub fn decode_component(scalar: Scalar, bits: u32) -> f64 {
    match scalar.is_float() {
        true => scalar.decode_float(bits.into()),
        false => scalar.decode_integer(bits.into()) as i64 as f64,
    }
}

/// The bits of a `scalar` near `value`, or equal to `value` if that is representable.
pub fn encode_component(scalar: Scalar, value: f64) -> u32 {
    match scalar {
        Scalar::F16 => f16::from_f32(value as f32).to_bits().into(),
        Scalar::F32 => (value as f32).to_bits(),
        Scalar::I32 => value as i32 as u32,
        _ => value as u32,
    }
}

/// Computes `x` to the power `numerator / denominator`, for `x` in (0, 1]. Newton's method
/// converges to the root from above.
fn compute_power(x: f64, numerator: u32, denominator: u32) -> f64 {
    let raise = |x: f64, exponent: u32| (0..exponent).fold(1.0, |product, _| product * x);
    let (target, mut root) = (raise(x, numerator), 1.0);
    loop {
        let next = (f64::from(denominator - 1) * root + target / raise(root, denominator - 1))
            / f64::from(denominator);
        if next >= root {
            return root;
        }
        root = next;
    }
}

pub(super) fn srgb_to_linear(c: f64) -> f64 {
    if c <= 0.04045 { c / 12.92 } else { compute_power((c + 0.055) / 1.055, 12, 5) }
}

pub(super) fn linear_to_srgb(c: f64) -> f64 {
    if c < 0.0031308 { 12.92 * c } else { 1.055 * compute_power(c, 5, 12) - 0.055 }
}

/// The linear value halfway between each sRGB code and the next.
static SRGB_MIDPOINTS: LazyLock<[f64; 255]> =
    LazyLock::new(|| std::array::from_fn(|code| srgb_to_linear((code as f64 + 0.5) / 255.0)));

impl Channel {
    /// The format of a floating-point channel.
    pub fn float_format(self) -> FloatFormat {
        if self.bits == 16 { FloatFormat::HALF } else { FloatFormat::FLOAT }
    }

    /// The minimum and the maximum decoded value of an integer channel.
    pub fn get_range(self) -> (f64, f64) {
        let signed_max = f64::from(self.mask() >> 1);
        match self.encoding {
            Encoding::Snorm | Encoding::Int => (-signed_max - 1.0, signed_max),
            _ => (0.0, self.mask().into()),
        }
    }

    /// The integer or floating-point value of `code`, before normalization.
    pub fn decode(self, code: u32) -> f64 {
        let unused_bits = 32 - self.bits;
        match self.encoding {
            Encoding::Float => decode_component(self.float_format().scalar, code),
            Encoding::Snorm | Encoding::Int => ((code << unused_bits) as i32 >> unused_bits).into(),
            _ => code.into(),
        }
    }

    /// The acceptable results of reading `code` with `reader`.
    pub fn get_read_interval(self, code: u32, reader: ReadFunction) -> AcceptanceInterval {
        let (number, max) = (self.decode(code), self.get_range().1);
        let (normalized, is_half) = ((number / max).max(-1.0), reader.scalar == Scalar::F16);
        let may_flush_half = if is_half { !reader.has_half_subnormals } else { reader.is_embedded };
        match self.encoding {
            Encoding::Int | Encoding::Uint => AcceptanceInterval::Exactly(number),
            Encoding::Float => AcceptanceInterval::Exactly(number).or_zero(
                self.float_format().is_subnormal_value(number)
                    && (self.bits == 32 || may_flush_half),
            ),
            _ if normalized == 0.0 || normalized.abs() == 1.0 => {
                AcceptanceInterval::around(normalized, 0.0)
            }
            Encoding::Srgb => AcceptanceInterval::between(
                SRGB_MIDPOINTS[code as usize - 1],
                SRGB_MIDPOINTS[code as usize],
            ),
            // The precision of 16-bit packed types is unspecified: `code` must be recoverable.
            _ if matches!(self.bits, 5 | 6) => AcceptanceInterval::around(normalized, 0.5 / max),
            _ => {
                let ulps = if reader.is_embedded { 2.0 } else { 1.5 };
                let error = ulps * ulp(FloatFormat::of(reader.scalar), normalized);
                AcceptanceInterval::around(normalized, error).or_zero(
                    is_half && may_flush_half && FloatFormat::HALF.is_subnormal_value(normalized),
                )
            }
        }
    }

    /// The [decoded](Channel::decode) values that a write of `value` by `writer` may store.
    pub fn get_write_interval(self, value: f64, writer: Writer) -> AcceptanceInterval {
        let (min, max) = self.get_range();
        let error = if writer == Writer::Kernel { 0.6 } else { 1.0 - 1e-9 };
        let get_codes_near = |low: f64, high: f64| {
            AcceptanceInterval::between((low - error).ceil(), (high + error).floor())
        };
        match self.encoding {
            Encoding::Float if self.bits == 16 => get_half_write_interval(value, writer),
            Encoding::Float => AcceptanceInterval::Exactly(value)
                .or_zero(FloatFormat::FLOAT.is_subnormal_value(value)),
            Encoding::Int | Encoding::Uint => {
                AcceptanceInterval::around(value.clamp(min, max), 0.0)
            }
            _ if value.is_nan() => AcceptanceInterval::Exactly(0.0),
            Encoding::Srgb => {
                let scaled = linear_to_srgb(value.clamp(0.0, 1.0)) * max;
                get_codes_near(scaled, scaled)
            }
            Encoding::Unorm | Encoding::Snorm => {
                let scaled = (value * max).clamp(min, max);
                // The two lowest signed codes both mean -1.
                get_codes_near(scaled, scaled.max(-max))
            }
        }
    }
}

/// `value` rounded to `half` as `writer` may, or flushed to zero if it is subnormal.
fn get_half_write_interval(value: f64, writer: Writer) -> AcceptanceInterval {
    let nearest = f16::from_f32(value as f32);
    let (bits, magnitude) = (nearest.to_bits(), f64::from(nearest).abs());
    let toward_zero = bits - u16::from(magnitude > value.abs());
    let away_from_zero = bits + u16::from(magnitude < value.abs() && writer == Writer::Host);
    let [toward_zero, away_from_zero] =
        [toward_zero, away_from_zero].map(|bits| decode_component(Scalar::F16, bits.into()));
    let (low, high) =
        if value < 0.0 { (away_from_zero, toward_zero) } else { (toward_zero, away_from_zero) };
    AcceptanceInterval::Range { low, high, or_zero: FloatFormat::HALF.is_subnormal_value(value) }
}
