//! Constant expressions of OpenCL C.
//!
//! Compiler bugs depend on the spelling of a constant, so each style is fixed once it is released.

use crate::Scalar;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LiteralStyle {
    /// A reinterpreted integer, which can express any bits: `as_float((uint)0x3fc00000u)`.
    BitCast,
    /// A finite `float` or `double` in hexadecimal, `(0x1.8p0f)`, and all else as `BitCast`.
    HexFloat,
    /// A whole number with a cast to its type: `(uint)7u`, `(float)-3`.
    Cast,
    /// Decimal, with a cast only where the type has no suffix: `7u`, `1.5f`, `(short)-3`.
    Decimal,
}

/// Formats a constant expression of type `scalar` whose value has these `bits`.
pub fn format_literal(scalar: Scalar, bits: u64, style: LiteralStyle) -> String {
    let bits = bits & scalar.mask();
    let integer = || match scalar.is_float() {
        true => scalar.decode_float(bits) as i128,
        false => scalar.decode_integer(bits),
    };
    let is_finite = || scalar.decode_float(bits).is_finite();
    let suffix = match scalar {
        Scalar::U32 => "u",
        Scalar::U64 => "ul",
        _ => "",
    };
    match (style, scalar) {
        (LiteralStyle::HexFloat, Scalar::F32) if is_finite() => format_hex_float(scalar, bits, "f"),
        (LiteralStyle::HexFloat, Scalar::F64) if is_finite() => format_hex_float(scalar, bits, ""),
        (LiteralStyle::BitCast | LiteralStyle::HexFloat, _) => {
            let suffix = if scalar.bytes() == 8 { "ul" } else { "u" };
            format!("as_{scalar}(({}){bits:#x}{suffix})", scalar.unsigned())
        }
        (LiteralStyle::Decimal, Scalar::F16) => format!("(half){:?}f", scalar.decode_float(bits)),
        (LiteralStyle::Decimal, Scalar::F32) => format!("{:?}f", f32::from_bits(bits as u32)),
        (LiteralStyle::Decimal, Scalar::F64) => format!("{:?}", f64::from_bits(bits)),
        (LiteralStyle::Decimal, Scalar::I32) if integer() == i32::MIN.into() => "INT_MIN".into(),
        (LiteralStyle::Decimal, Scalar::I64) if integer() == i64::MIN.into() => "LONG_MIN".into(),
        (LiteralStyle::Decimal, Scalar::I64) => format!("{}l", integer()),
        (LiteralStyle::Decimal, Scalar::I32 | Scalar::U32 | Scalar::U64) => {
            format!("{}{suffix}", integer())
        }
        (LiteralStyle::Decimal | LiteralStyle::Cast, _) => {
            format!("({scalar}){}{suffix}", integer())
        }
    }
}

fn format_hex_float(scalar: Scalar, bits: u64, suffix: &str) -> String {
    let fraction_bits = if scalar == Scalar::F32 { 23 } else { 52 };
    let exponent_mask = (scalar.mask() >> 1 >> fraction_bits) as i64;
    let biased_exponent = (bits >> fraction_bits) as i64 & exponent_mask;
    let sign = if bits >> (scalar.bits() - 1) == 1 { "-" } else { "" };
    let (leading_digit, exponent) =
        (biased_exponent.min(1), biased_exponent.max(1) - exponent_mask / 2);
    let digits = format!("{:013x}", (bits % (1 << fraction_bits)) << (52 - fraction_bits));
    format!("({sign}0x{leading_digit}.{}p{exponent}{suffix})", digits.trim_end_matches('0'))
}

#[cfg(test)]
mod tests {
    use super::LiteralStyle::*;
    use super::*;
    use crate::Scalar::*;

    #[test]
    fn each_style_has_a_fixed_spelling() {
        let rows = [
            (I8, u64::MAX, BitCast, "as_char((uchar)0xffu)"),
            (F64, 1, BitCast, "as_double((ulong)0x1ul)"),
            (F32, 0xbf40_0000, HexFloat, "(-0x1.8p-1f)"),
            (F32, 1, HexFloat, "(0x0.000002p-126f)"),
            (F64, 1 << 63, HexFloat, "(-0x0.p-1022)"),
            (F32, 0x7f80_0000, HexFloat, "as_float((uint)0x7f800000u)"),
            (U32, 1, Cast, "(uint)1u"),
            (F16, 0xc200, Cast, "(half)-3"),
            (I16, 0xfffd, Decimal, "(short)-3"),
            (I32, 1 << 31, Decimal, "INT_MIN"),
            (I64, u64::MAX, Decimal, "-1l"),
            (F32, 0x3fc0_0000, Decimal, "1.5f"),
        ];
        for (scalar, bits, style, expected) in rows {
            assert_eq!(format_literal(scalar, bits, style), expected);
        }
    }
}
