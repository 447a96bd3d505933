//! Values in failure messages.
//!
//! Bit patterns are in brackets, so that they are no part of a [`Signature`](crate::Signature).

use crate::Scalar;
use bytemuck::Pod;
use std::any::Any;
use std::fmt::Debug;

/// Formats the `scalar` that has these `bits` as its value and its bit pattern.
///
/// ```
/// use clvet_core::{Scalar, format_value};
///
/// assert_eq!(format_value(Scalar::I8, 0xff), "-1 [0xff]");
/// assert_eq!(format_value(Scalar::F32, 0x3fc0_0000), "1.5 [0x3fc00000]");
/// ```
pub fn format_value(scalar: Scalar, bits: u64) -> String {
    let bits = bits & scalar.mask();
    let value = match scalar {
        Scalar::F64 => format!("{:?}", scalar.decode_float(bits)),
        Scalar::F16 | Scalar::F32 => format!("{:?}", scalar.decode_float(bits) as f32),
        _ => scalar.decode_integer(bits).to_string(),
    };
    format!("{value} [{bits:#0digit_count$x}]", digit_count = 2 + 2 * scalar.bytes())
}

/// Formats a host value: a scalar as [`format_value`] does, and anything else with `Debug`.
pub fn format_pod<T: Pod + Debug>(value: &T) -> String {
    match find_scalar_type(value) {
        Some(scalar) => format_value(scalar, decode_bits(bytemuck::bytes_of(value))),
        None => format!("{value:?}"),
    }
}

fn find_scalar_type(value: &dyn Any) -> Option<Scalar> {
    let matches = [
        value.is::<i8>(),
        value.is::<u8>(),
        value.is::<i16>(),
        value.is::<u16>(),
        value.is::<i32>(),
        value.is::<u32>(),
        value.is::<i64>(),
        value.is::<u64>(),
        value.is::<half::f16>(),
        value.is::<f32>(),
        value.is::<f64>(),
    ];
    matches.iter().position(|&is_match| is_match).map(|index| Scalar::ALL[index])
}

/// Reads up to eight `bytes` as an unsigned integer, in the host's byte order.
pub fn decode_bits(bytes: &[u8]) -> u64 {
    let push = |bits, &byte: &u8| bits << 8 | u64::from(byte);
    match cfg!(target_endian = "little") {
        true => bytes.iter().rfold(0, push),
        false => bytes.iter().fold(0, push),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn host_scalars_have_their_bits_and_aggregates_do_not() {
        assert_eq!(format_pod(&-2i16), "-2 [0xfffe]");
        assert_eq!(format_pod(&half::f16::ONE), "1.0 [0x3c00]");
        assert_eq!(format_pod(&-0.0f64), "-0.0 [0x8000000000000000]");
        assert_eq!(format_pod(&[1u8, 2]), "[1, 2]");
    }
}
