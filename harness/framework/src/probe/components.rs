//! The components of a probe's values. Each is an integer, also in a floating-point type.

use clvet_core::{LiteralStyle, Random, Scalar, Type, decode_bits, format_literal};
use clvet_oracle::elements::Elements;
use clvet_oracle::float::FloatFormat;
use rand::Rng;

/// Converts `value` to `scalar` with wraparound. For a floating-point type it is unchanged.
pub fn wrap_integer(scalar: Scalar, value: i128) -> i128 {
    if scalar.is_float() { value } else { scalar.decode_integer(value as u64) }
}

/// Samples any value of an integer type, or an integer that every floating-point type represents.
pub fn sample_component(scalar: Scalar, random: &mut Random) -> i128 {
    let bits = i128::from(random.next_u64());
    if scalar.is_float() { bits % 4095 - 2047 } else { wrap_integer(scalar, bits) }
}

/// The bits of `value` as a `scalar`.
pub(crate) fn encode_component(scalar: Scalar, value: i128) -> u64 {
    if scalar.is_float() {
        FloatFormat::of(scalar).encode(value as f64)
    } else {
        value as u64 & scalar.mask()
    }
}

/// The bytes of `components` in memory.
pub fn encode_components(scalar: Scalar, components: &[i128]) -> Vec<u8> {
    let bits: Vec<_> = components.iter().map(|&value| encode_component(scalar, value)).collect();
    Elements::new(scalar, &bits).bytes
}

/// The bits of the component at the start of `bytes`. Negative zero becomes positive zero.
pub(crate) fn decode_component(scalar: Scalar, bytes: &[u8]) -> u64 {
    let bits = decode_bits(&bytes[..scalar.bytes()]);
    if scalar.is_float() && bits == 1 << (scalar.bits() - 1) { 0 } else { bits }
}

/// Formats a constant expression of type `ty`.
pub fn format_typed_literal(ty: Type, components: &[i128]) -> String {
    let format_component = |&value: &i128| {
        format_literal(ty.scalar, encode_component(ty.scalar, value), LiteralStyle::Cast)
    };
    let list = Vec::from_iter(components.iter().map(format_component)).join(", ");
    if ty.width == 1 { format!("({list})") } else { format!("({ty})({list})") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn components_round_trip_through_memory() {
        for scalar in Scalar::ALL {
            for value in [-1000, -1, 0, 1, 255, 2047].map(|value| wrap_integer(scalar, value)) {
                let bits = decode_component(scalar, &encode_components(scalar, &[value, 7]));
                let decoded = match scalar.is_float() {
                    true => scalar.decode_float(bits) as i128,
                    false => scalar.decode_integer(bits),
                };
                assert_eq!(decoded, value, "{scalar}");
            }
        }
    }

    #[test]
    fn integers_wrap_and_literals_name_their_type() {
        assert_eq!((wrap_integer(Scalar::I8, 200), wrap_integer(Scalar::U16, -1)), (-56, 65_535));
        let uint2 = Scalar::U32.times(2);
        assert_eq!(format_typed_literal(uint2, &[1, 2]), "(uint2)((uint)1u, (uint)2u)");
        assert_eq!(format_typed_literal(Scalar::I8.times(1), &[-1]), "((char)-1)");
    }
}
