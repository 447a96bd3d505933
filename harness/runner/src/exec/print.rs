//! Prints floats as C's `%.6e` does.

use std::io::{self, Write};

pub fn print_floats(values: &[f32], out: &mut dyn Write) -> io::Result<()> {
    let mut text = Vec::new();
    for chunk in values.chunks(4096) {
        text.clear();
        chunk.iter().try_for_each(|&value| push_line(value, &mut text))?;
        out.write_all(&text)?;
    }
    out.flush()
}

/// The rounded digits and the decimal exponent, if double precision determines them.
/// Exact formatting is ten times slower.
fn round_to_seven_digits(value: f32) -> Option<(u32, i32)> {
    let binary_exponent = (f64::from(value).to_bits() >> 52) as i32 - 1023;
    // 1233 / 4096 is just below log10(2), so this is the decimal exponent or one less.
    let estimate = (binary_exponent * 1233) >> 12;
    [estimate, estimate + 1].into_iter().find_map(|exponent| {
        let scaled = f64::from(value) * 10f64.powi(6 - exponent) + 0.5;
        let (digits, fraction) = (scaled as u32, scaled - f64::from(scaled as u32));
        let is_determined =
            (1_000_001..10_000_000).contains(&digits) && (1e-4..1.0 - 1e-4).contains(&fraction);
        is_determined.then_some((digits, exponent))
    })
}

fn push_line(value: f32, text: &mut Vec<u8>) -> io::Result<()> {
    if value.is_sign_negative() {
        text.push(b'-');
    }
    if !value.is_finite() {
        return text.write_all(if value.is_nan() { b"nan\n" } else { b"inf\n" });
    }
    if let Some((digits, exponent)) = round_to_seven_digits(value.abs()) {
        let get_digit = |number: u32, power: u32| b'0' + (number / 10u32.pow(power) % 10) as u8;
        let (sign, magnitude) = (if exponent < 0 { b'-' } else { b'+' }, exponent.unsigned_abs());
        text.extend([get_digit(digits, 6), b'.']);
        text.extend([5, 4, 3, 2, 1, 0].map(|power| get_digit(digits, power)));
        return text.write_all(&[
            b'e',
            sign,
            get_digit(magnitude, 1),
            get_digit(magnitude, 0),
            b'\n',
        ]);
    }
    // Rust writes `1.000000e0`, where C gives the exponent a sign and two digits.
    let exponent = text.len() + "1.000000e".len();
    write!(text, "{:.6e}", value.abs())?;
    if text[exponent] != b'-' {
        text.insert(exponent, b'+');
    }
    if text.len() == exponent + 2 {
        text.insert(exponent + 1, b'0');
    }
    text.write_all(b"\n")
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    fn assert_matches_c(value: f32) {
        let mut actual = Vec::new();
        print_floats(&[value], &mut actual).unwrap();
        let expected = clvet_core::os::format_c_scientific(value.into()) + "\n";
        assert_eq!(str::from_utf8(&actual), Ok(&*expected));
    }

    #[test]
    fn ties_and_special_values_are_printed_as_in_c() {
        let ties = [1_000_000.5, 1_000_001.5, 10_000_005.0, 10_000_015.0, 100_000.25, 100_000.75];
        let special = [0.0, f32::MAX, 1e-45, f32::INFINITY, f32::NAN];
        ties.iter().chain(&special).flat_map(|&value| [value, -value]).for_each(assert_matches_c);
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 5000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_float_is_printed_as_in_c(bits: u32) {
            assert_matches_c(f32::from_bits(bits));
        }
    }
}
