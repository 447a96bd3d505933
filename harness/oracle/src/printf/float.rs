//! The conversions `a`, `e`, `f` and `g`.

use super::conversion::Conversion;
use super::pattern::{ANY_DIGIT, Pattern};
use crate::float::{Dyadic, FloatFormat};
use clvet_core::Scalar;
use std::cmp::Ordering;

/// Decimal digits after this many are unspecified. C99 only recommends that they be exact.
const EXACT_DIGIT_COUNT: usize = f64::DIGITS as usize;
/// No double has more significant decimal digits.
const MAX_DIGIT_COUNT: usize = 767;

pub fn create_pattern(conversion: &Conversion, scalar: Scalar, bits: u64) -> Pattern {
    let float_format = FloatFormat::of(scalar);
    let (value, min_exponent) = (float_format.decode(bits), float_format.min_exponent());
    if value.is_nan() {
        return create_nan_pattern(conversion);
    }
    let (sign, magnitude) = (conversion.get_sign(value.is_sign_negative()), value.abs());
    let (base, texts) = match conversion.specifier.to_ascii_lowercase() {
        _ if value.is_infinite() => ("", vec!["inf".into(), "infinity".into()]),
        'a' => ("0x", format_hexadecimal(conversion, magnitude, min_exponent)),
        style => ("", format_decimal(conversion, style, magnitude)),
    };
    let format =
        |text: &String| conversion.format_number(&[sign, base].concat(), text, value.is_finite());
    Pattern::Choice(texts.iter().map(format).collect())
}

/// The sign of a NaN is unspecified, and a sequence of characters in parentheses may follow it.
fn create_nan_pattern(conversion: &Conversion) -> Pattern {
    let signed =
        |is_negative| conversion.format_number(conversion.get_sign(is_negative), "nan", false);
    let payload = Pattern::Repeat(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let bracketed =
        Pattern::Sequence(vec![Pattern::from_text("("), payload, Pattern::from_text(")")]);
    Pattern::Sequence(vec![
        Pattern::Choice(vec![signed(false), signed(true)]),
        Pattern::Choice(vec![Pattern::from_text(""), bracketed]),
    ])
}

/// Significant digits, of which the first has the weight 10^`exponent`. Zeros follow them.
#[derive(Clone)]
struct Decimal {
    digits: Vec<u8>,
    exponent: i32,
}

impl Decimal {
    fn exact(value: f64) -> Self {
        let text = format!("{value:.MAX_DIGIT_COUNT$e}");
        let (digits, exponent) = text.split_once('e').unwrap();
        let digits = digits.replace('.', "").trim_end_matches('0').into();
        Self { digits, exponent: exponent.parse().unwrap() }
    }

    /// The nearest number with `digit_count` digits, or both at a tie. If `digit_count` exceeds
    /// [`EXACT_DIGIT_COUNT`], both neighbours with that many digits.
    fn round_to_digits(&self, digit_count: i32) -> Vec<Self> {
        let Ok(digit_count) = usize::try_from(digit_count) else {
            return vec![Self { digits: Vec::new(), exponent: 0 }];
        };
        let exact_count = digit_count.min(EXACT_DIGIT_COUNT);
        let Some((head, tail)) =
            self.digits.split_at_checked(exact_count).filter(|(_, t)| !t.is_empty())
        else {
            return vec![self.clone()];
        };
        let (down, mut up) =
            (Self { digits: head.into(), ..*self }, Self { digits: head.into(), ..*self });
        match up.digits.iter().rposition(|&digit| digit != b'9') {
            Some(index) => {
                up.digits[index] += 1;
                up.digits[index + 1..].fill(b'0');
            }
            None => up = Self { digits: vec![b'1'], exponent: self.exponent + 1 },
        }
        let is_even = head.last().is_none_or(|digit| digit % 2 == 0);
        match tail.cmp(b"5") {
            _ if digit_count > exact_count => {
                [down, up].map(|neighbour| neighbour.with_unspecified_digits(digit_count)).into()
            }
            Ordering::Less => vec![down],
            Ordering::Greater => vec![up],
            Ordering::Equal if is_even => vec![down, up],
            Ordering::Equal => vec![up, down],
        }
    }

    fn with_unspecified_digits(mut self, digit_count: usize) -> Self {
        self.digits.resize(EXACT_DIGIT_COUNT, b'0');
        self.digits.resize(digit_count + 1, ANY_DIGIT);
        self
    }

    /// The digits with the weights from 10^`high` down to 10^`low`.
    fn format_digits(&self, high: i32, low: i32) -> String {
        let digit = |power: i32| {
            let index = usize::try_from(self.exponent - power).ok();
            char::from(*index.and_then(|index| self.digits.get(index)).unwrap_or(&b'0'))
        };
        (low..=high).rev().map(digit).collect()
    }
}

fn join_with_point(conversion: &Conversion, integer_part: &str, fraction: &str) -> String {
    let point = if fraction.is_empty() && !conversion.has_flag('#') { "" } else { "." };
    [integer_part, point, fraction].concat()
}

fn format_decimal(conversion: &Conversion, style: char, magnitude: f64) -> Vec<String> {
    let (exact, precision) = (Decimal::exact(magnitude), conversion.precision.unwrap_or(6) as i32);
    let digit_count = match style {
        'f' => exact.exponent + 1 + precision,
        'e' => 1 + precision,
        _ => precision.max(1),
    };
    let format = |number: Decimal| {
        let exponent = number.exponent;
        let is_fixed = style == 'f' || style == 'g' && (-4..digit_count).contains(&exponent);
        let (first, unit) = if is_fixed { (exponent.max(0), 0) } else { (exponent, exponent) };
        let last = if style == 'f' { -precision } else { exponent + 1 - digit_count };
        let (integer_part, fraction) =
            (number.format_digits(first, unit), number.format_digits(unit - 1, last));
        let suffix = if is_fixed { String::new() } else { format!("e{exponent:+03}") };
        // `g` drops trailing zeros, and an unspecified digit may be zero.
        let min_fraction_len = match style == 'g' && !conversion.has_flag('#') {
            true => fraction.trim_end_matches(['0', ANY_DIGIT.into()]).len(),
            false => fraction.len(),
        };
        let lengths = min_fraction_len..=fraction.trim_end_matches('0').len().max(min_fraction_len);
        Vec::from_iter(
            lengths
                .map(|len| join_with_point(conversion, &integer_part, &fraction[..len]) + &suffix),
        )
    };
    exact.round_to_digits(digit_count).into_iter().flat_map(format).collect()
}

/// The first digit may be any nonzero digit, so four exponents are acceptable. For a subnormal
/// number it may also be zero.
fn format_hexadecimal(conversion: &Conversion, magnitude: f64, min_exponent: i32) -> Vec<String> {
    /// With this many digits after the point, every double is exact.
    const MAX_FRACTION_DIGIT_COUNT: usize = 15;
    let Dyadic { magnitude, exponent: scale, .. } = FloatFormat::DOUBLE.split(magnitude.to_bits());
    let mantissa = u128::from(magnitude);
    let top_exponent = mantissa.checked_ilog2().map(|bit| bit as i32 + scale);
    let exponents = match top_exponent {
        None => vec![0],
        Some(top_exponent) => {
            (top_exponent - 3..=top_exponent).rev().chain(top_exponent + 1..=min_exponent).collect()
        }
    };
    let digits = conversion
        .precision
        .map_or(MAX_FRACTION_DIGIT_COUNT, |precision| precision.min(MAX_FRACTION_DIGIT_COUNT));
    let mut texts = Vec::new();
    for exponent in exponents {
        // The value in units of the last digit, with 64 bits after the point.
        let fixed = match mantissa {
            0 => 0,
            _ => mantissa << (scale - exponent + 4 * digits as i32 + 64),
        };
        let (down, remainder) = (fixed >> 64, fixed as u64);
        let is_up = remainder > 1 << 63 || remainder == 1 << 63 && down % 2 == 1;
        let mut representations = vec![(down + u128::from(is_up), exponent)];
        // A carry may be shifted back.
        if is_up && (down + 1).is_power_of_two() && down >> (4 * digits) != 0 {
            representations.push((1 << (4 * digits), top_exponent.unwrap() + 1));
        }
        for (units, exponent) in representations {
            let hex_digits = format!("{units:0len$x}", len = digits + 1);
            let (integer_part, fraction) = hex_digits.split_at(hex_digits.len() - digits);
            let trimmed = fraction.trim_end_matches('0');
            let lengths = conversion
                .precision
                .map_or(trimmed.len()..=MAX_FRACTION_DIGIT_COUNT + 1, |len| len..=len);
            for len in lengths.filter(|_| integer_part.len() == 1) {
                let number =
                    join_with_point(conversion, integer_part, &format!("{trimmed:0<len$}"));
                texts.push(format!("{number}p{exponent:+}"));
            }
        }
    }
    texts
}
