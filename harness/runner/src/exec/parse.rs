//! Parses a list of numbers that are separated by lines, spaces or commas.

use clvet_results::files::{enumerate_lines, format_excerpt};

pub const MAX_NUMBER_COUNT: usize = 1 << 28;

/// On failure, returns the number of the invalid line and a message.
pub fn parse_floats(text: &str) -> Result<Vec<f32>, (usize, String)> {
    let mut numbers = Vec::new();
    for (line_number, line) in enumerate_lines(text) {
        parse_line(line, &mut numbers).map_err(|message| (line_number, message))?;
    }
    Ok(numbers)
}

fn parse_line(line: &str, numbers: &mut Vec<f32>) -> Result<(), String> {
    // Spreadsheets pad short rows with commas.
    let line = line.trim_end_matches(|c: char| c == ',' || c.is_whitespace());
    if line.contains(',') {
        if let Some(word) = line.split_whitespace().find(|word| may_be_one_number(word)) {
            return Err(format!(
                "{} may be one number with a decimal comma or a thousands separator. Write \
                 decimals with a point, and put a space after a comma between two numbers",
                format_excerpt(word)
            ));
        }
        if line.split(',').any(|field| field.trim().is_empty()) {
            return Err("a number is missing before a comma".into());
        }
    }
    for word in line.split(|c: char| c == ',' || c.is_whitespace()).filter(|word| !word.is_empty())
    {
        let value: f32 =
            word.parse().map_err(|_| format!("{} is not a number", format_excerpt(word)))?;
        if value.is_infinite() && word.contains(|c: char| c.is_ascii_digit()) {
            return Err(format!("{} is too large for a float", format_excerpt(word)));
        }
        if numbers.len() == MAX_NUMBER_COUNT {
            return Err(format!("there are more numbers than the limit of {MAX_NUMBER_COUNT}"));
        }
        numbers.push(value);
    }
    Ok(())
}

/// Whether some locale writes a single number this way: `1,5`, `1.234,5`, `1,234.5`, `1,000,000`.
fn may_be_one_number(word: &str) -> bool {
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let is_grouped = |text: &str, separator: char| {
        let mut groups = text.split(separator);
        let is_first =
            |first: &str| is_digits(first) && first.len() <= 3 && !first.starts_with('0');
        groups.next().is_some_and(is_first)
            && groups.all(|group| is_digits(group) && group.len() == 3)
    };
    let word = word.trim_matches(',').trim_start_matches(['+', '-']);
    let Some((before, after)) = word.split_once(',') else { return false };
    let integer_part = word.split(['.', 'e', 'E']).next().unwrap_or(word);
    let fraction = after.split(['e', 'E']).next().unwrap_or(after);
    let has_decimal_comma = !after.contains(',') && is_digits(fraction);
    has_decimal_comma && (is_digits(before) || is_grouped(before, '.'))
        || integer_part.contains(',') && is_grouped(integer_part, ',')
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    #[test]
    fn all_separators_are_accepted() {
        for text in
            ["1 2 3", "1,2,3", "1, 2, 3,", "1.0,2.0\r\n\r\n,,\n+3e0", "\t1 ,2\r3\n", "1.,2 3"]
        {
            assert_eq!(parse_floats(text), Ok(vec![1.0, 2.0, 3.0]), "{text:?}");
        }
        assert_eq!(
            parse_floats("100, 200, 300 -inf"),
            Ok(vec![100.0, 200.0, 300.0, f32::NEG_INFINITY])
        );
    }

    #[test]
    fn ambiguous_text_is_rejected_with_its_line_number() {
        let is_rejected = |text: &str, expected| matches!(parse_floats(&format!("0\n{text}")), Err((2, message)) if message.contains(expected));
        for text in [
            "1,5",
            "-1,5 2,5",
            "1,5, 2,5",
            "1,5e3",
            "1.234,5",
            "1,234.5",
            "1,000,000",
            "-1,234,567.5",
            "100,200,300",
        ] {
            assert!(is_rejected(text, "decimal comma"), "{text}");
        }
        assert!(
            is_rejected("1, ,2", "missing")
                && is_rejected(",5", "missing")
                && is_rejected("1e39", "too large")
        );
        assert!(
            is_rejected("1;2", "\"1;2\" is not a number") && is_rejected("0x10", "not a number")
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn layout_does_not_change_the_numbers(items in prop::collection::vec((any::<f32>(), " |\t|, |\n|\r\n|,\n|\n\n"), 0..20)) {
            let text: String = items.iter().map(|(value, separator)| format!("{value:e}{separator}")).collect();
            prop_assert_eq!(parse_floats(&text).unwrap(), items.iter().map(|(value, _)| *value).collect::<Vec<_>>());
        }

        #[test]
        fn any_text_gives_numbers_or_a_valid_line_number(text in "[-+0-9.,eE \né]{0,24}") {
            prop_assert!(parse_floats(&text).err().is_none_or(|(line, _)| line <= text.lines().count()));
        }
    }
}
