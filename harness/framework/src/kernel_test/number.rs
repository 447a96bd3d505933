//! Parses the numbers of a test file, and compares results with them.

use crate::prelude::Scalar;
use clvet_core::files::format_excerpt;
use clvet_oracle::float::{FloatFormat, Tolerance};
use half::f16;

fn split_sign(token: &str) -> (bool, &str) {
    token
        .strip_prefix('-')
        .map_or((false, token.strip_prefix('+').unwrap_or(token)), |rest| (true, rest))
}

fn strip_hex_prefix(token: &str) -> Option<&str> {
    token.strip_prefix("0x").or(token.strip_prefix("0X"))
}

pub fn parse_integer(token: &str) -> Option<i128> {
    let (is_negative, digits) = split_sign(token);
    let magnitude = match digits {
        "true" => 1,
        "false" => 0,
        _ => strip_hex_prefix(digits)
            .map_or(digits.parse(), |hex| u64::from_str_radix(hex, 16))
            .ok()?,
    };
    Some(if is_negative { -i128::from(magnitude) } else { magnitude.into() })
}

/// Parses a decimal or hexadecimal floating-point number, `inf` or `nan`.
pub fn parse_float(token: &str) -> Option<f64> {
    let (is_negative, rest) = split_sign(token);
    let Some(hex) = strip_hex_prefix(rest) else { return token.parse().ok() };
    let (digits, exponent) = hex.split_once(['p', 'P']).unwrap_or((hex, "0"));
    let (integer_digits, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let significand = u128::from_str_radix(&[integer_digits, fraction].concat(), 16).ok()? as f64;
    let exponent = i32::from(exponent.parse::<i16>().ok()?) - 4 * fraction.len().min(99) as i32;
    // In two steps, because the full power of two may underflow when the product does not.
    let magnitude = if significand == 0.0 {
        0.0
    } else {
        significand * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2)
    };
    Some(if is_negative { -magnitude } else { magnitude })
}

/// Parses `token` to the bits of a `scalar`. An integer that does not fit wraps, as in C.
pub fn parse_bits(token: &str, scalar: Scalar) -> Result<u64, String> {
    let bits = match scalar {
        Scalar::F16 => parse_float(token).map(|x| f16::from_f64(x).to_bits().into()),
        Scalar::F32 => token
            .parse()
            .ok()
            .or_else(|| parse_float(token).map(|x| x as f32))
            .map(|x| x.to_bits().into()),
        Scalar::F64 => parse_float(token).map(f64::to_bits),
        _ => parse_integer(token).map(|n| n as u64 & scalar.mask()),
    };
    bits.ok_or_else(|| format!("{} is not a value of type {scalar}", format_excerpt(token)))
}

/// Whether the `scalar` with the bits `actual` is within `tolerance` of the one with the bits
/// `expected`. Floats are compared by value: the zeros are equal, and so are all NaNs.
pub fn is_within(tolerance: Tolerance, scalar: Scalar, actual: u64, expected: u64) -> bool {
    if scalar.is_float() {
        let interval =
            tolerance.to_interval(FloatFormat::of(scalar), scalar.decode_float(expected));
        return interval.contains(scalar.decode_float(actual));
    }
    // The ulp of an integer is 1.
    let (ulps, absolute) = tolerance.to_bounds();
    (scalar.decode_integer(actual) - scalar.decode_integer(expected)).abs()
        <= ulps.max(absolute) as i128
}
