//! Finds the output of the driver that a check compared. Cases copy outputs, so it is identified
//! by its address or its contents.

use crate::assertion::{Assertion, AssertionKind};
use crate::check::{self, FAILURE_COUNT};
use crate::trace::decode_words;
use crate::translate::{DriverOutput, Expression, OutputKind, Script};
use clvet_cl::format::{format_enum_3_0, parse_constants};
use clvet_core::failure_info::Mismatch;

/// Fewer bytes than this may be found anywhere by chance.
const MIN_UNIQUE_LENGTH: usize = 16;
/// How many earlier outputs with the same bytes are checked as well.
const MAX_ALTERNATIVE_COUNT: usize = 2;

fn find_occurrences(haystack: &[u8], needle: &[u8]) -> impl Iterator<Item = usize> {
    haystack
        .windows(needle.len().max(1))
        .enumerate()
        .filter(move |(_, candidate)| *candidate == needle)
        .map(|(index, _)| index)
}

fn get_single<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

/// The offset of `actual` in `driver_output`, if they are the same memory.
fn match_by_address(driver_output: &DriverOutput, address: u64, actual: &[u8]) -> Option<isize> {
    let shift = address.wrapping_sub(driver_output.address) as isize;
    let (output_bytes, actual_bytes) = (
        driver_output.bytes.get(shift.max(0) as usize..)?,
        actual.get(shift.min(0).unsigned_abs()..)?,
    );
    let len = output_bytes.len().min(actual_bytes.len());
    (len > 0 && output_bytes[..len] == actual_bytes[..len]).then_some(shift)
}

/// The offset of `actual` in `driver_output`, if one is a copy of the other or of a part of it.
fn match_by_contents(driver_output: &DriverOutput, actual: &[u8]) -> Option<isize> {
    if driver_output.bytes.starts_with(actual)
        && (driver_output.bytes.len() == actual.len() || actual.len() < MIN_UNIQUE_LENGTH)
    {
        return Some(0);
    }
    let find_enclosing = || {
        get_single(find_occurrences(actual, &driver_output.bytes))
            .filter(|_| driver_output.bytes.len() >= MIN_UNIQUE_LENGTH)
    };
    get_single(find_occurrences(&driver_output.bytes, actual))
        .map(|index| index as isize)
        .or_else(|| find_enclosing().map(|index| -(index as isize)))
}

/// Either output may be the one that the case checked, so the driver is only wrong if both are.
fn require_both(mut later: Assertion, earlier: Assertion) -> Assertion {
    let early_exit = format!(
        "if (!{FAILURE_COUNT}) _exit(0); /* The case may have checked a later copy. */\n{FAILURE_COUNT} = 0;\n"
    );
    for (index, checks) in earlier.checks {
        match later.checks.get_mut(&index).and_then(|later_checks| later_checks.first_mut()) {
            Some(first) => first.insert_str(0, &(checks.concat() + &early_exit)),
            None => {
                later.checks.insert(index, checks);
                later.early_exits.insert(index, early_exit.clone());
            }
        }
    }
    later.uses.extend(earlier.uses);
    later
}

/// Asserts `checks` after the step of `driver_output`. They also read `extra_uses`.
fn assert_output(
    kind: AssertionKind,
    driver_output: &DriverOutput,
    mut checks: Vec<String>,
    extra_uses: Vec<String>,
) -> Option<Assertion> {
    checks.first_mut()?.insert_str(0, &driver_output.guard);
    let uses = [driver_output.pointer.uses.clone(), extra_uses].concat();
    Some(Assertion::new(kind, driver_output.step, checks, uses))
}

/// Asserts that the latest capture of stdout is one of `accepted`.
pub fn assert_stdout(script: &Script, label: &str, accepted: &[Vec<u8>]) -> Option<Assertion> {
    let output = script.driver_outputs.iter().rfind(|output| output.kind == OutputKind::Stdout)?;
    let accepted = Vec::from_iter(accepted.iter().map(Vec::as_slice));
    let check = check::format_text_check(label, &output.pointer.code, &accepted);
    assert_output(AssertionKind::Results, output, vec![check], Vec::new())
}

/// `None` for results that the case rearranged, and an error for those that no call returned.
pub fn assert_results(
    script: &Script,
    address: u64,
    actual: &[u8],
    mismatches: &[Mismatch],
) -> Result<Option<Assertion>, String> {
    let check_count = std::cell::Cell::new(0);
    let assertion = |driver_output: &DriverOutput, shift: isize| {
        let range_checks = mismatches.iter().filter_map(|mismatch| {
            let index = mismatch
                .offset
                .checked_add_signed(shift)
                .filter(|index| index + mismatch.size <= driver_output.bytes.len())?;
            check_count.update(|count| count + 1);
            let pointer = driver_output.pointer.clone().add_offset(index);
            Some(check::format_range_check(
                mismatch,
                &pointer,
                &format!("bits{}", check_count.get()),
            ))
        });
        assert_output(AssertionKind::Results, driver_output, range_checks.collect(), Vec::new())
    };
    let is_late = |driver_output: &&DriverOutput| driver_output.kind == OutputKind::LateMemory;
    let regular_outputs = script.driver_outputs.iter().rev().filter(|driver_output| {
        !is_late(driver_output) && driver_output.kind != OutputKind::Output
    });
    let driver_outputs =
        || regular_outputs.clone().chain(script.driver_outputs.iter().rev().filter(is_late));
    let mut found = driver_outputs().filter_map(|driver_output| {
        let shift = match_by_address(driver_output, address, actual);
        Some((
            driver_output,
            shift.is_some(),
            assertion(driver_output, shift.or_else(|| match_by_contents(driver_output, actual))?)?,
        ))
    });
    let located = found.next().map(|(first, is_certain, assertion)| {
        let is_other = |driver_output: &DriverOutput| {
            !is_certain
                && !is_late(&driver_output)
                && driver_output.pointer.code != first.pointer.code
        };
        found
            .filter(|(driver_output, ..)| is_other(driver_output))
            .take(MAX_ALTERNATIVE_COUNT)
            .fold(assertion, |all, (.., one)| require_both(all, one))
    });
    let Mismatch { offset, size, .. } = mismatches[0];
    let start = offset.min(actual.len().saturating_sub(4));
    let sample = &actual[start..actual.len().min(start + size.max(4))];
    match located.is_some()
        || regular_outputs
            .clone()
            .any(|driver_output| find_occurrences(&driver_output.bytes, sample).next().is_some())
    {
        true => Ok(located),
        false => Err(
            "the wrong values are in memory that was passed to no call, or the case computed them"
                .into(),
        ),
    }
}

/// Parses the `Debug` text of a number, a pointer, `CL_` constants or a list of them.
fn parse_numbers(text: &str) -> Option<Vec<i128>> {
    let number = |word: &str| {
        word.strip_prefix("0x")
            .map_or(word.parse(), |digits| i128::from_str_radix(digits, 16))
            .ok()
            .or_else(|| parse_constants(word).map(i128::from))
    };
    match text.strip_circumfix('[', ']') {
        Some("") => Some(Vec::new()),
        Some(items) => items.split(", ").map(number).collect(),
        None => Some(vec![number(text)?]),
    }
}

/// Parses the `Debug` text of a string, up to a zero byte.
fn parse_string(text: &str) -> Option<String> {
    let plain: String = serde_json::from_str(&text.replace("\\0\"", "\"")).ok()?;
    Some(plain)
}

fn truncate_bits(number: i128, size: usize) -> u64 {
    number as u64 & u64::MAX >> (64 - 8 * size)
}

/// Asserts a struct, a tuple or a list of numbers, each of which one of the latest queries returned, in order.
pub fn assert_fields(
    script: &Script,
    label: &str,
    actual: &str,
    expected: &str,
) -> Option<Assertion> {
    let parse_fields = |text: &str| -> Option<Vec<i128>> {
        let fields =
            text.split_once(['{', '(', '['])?.1.trim_end_matches([' ', '}', ')', ']']).split(", ");
        fields
            .map(|field| get_single(parse_numbers(field.rsplit(": ").next()?)?.into_iter()))
            .collect()
    };
    let (actual, expected) = parse_fields(actual).zip(parse_fields(expected))?;
    let get_param_name = |output: &DriverOutput| {
        script.steps[output.step]
            .statement
            .as_ref()
            .map(|statement| statement.call.get("param_name"))
    };
    let values =
        script.driver_outputs.iter().rev().filter(|output| output.kind == OutputKind::Value);
    let all_outputs = Vec::from_iter(values);
    // A case may query each field several times.
    let mut distinct_outputs = all_outputs.clone();
    distinct_outputs.dedup_by_key(|output| get_param_name(output));
    let has_fields = |outputs: &&[&DriverOutput]| {
        outputs.iter().rev().zip(&actual).all(|(output, &field)| {
            [4, 8].contains(&output.bytes.len())
                && i128::from(clvet_core::decode_bits(&output.bytes)) == field
        })
    };
    let candidates = [&distinct_outputs, &all_outputs].map(|outputs| outputs.get(..actual.len()));
    let outputs = candidates.into_iter().flatten().find(has_fields)?;
    let index = actual.iter().zip(&expected).position(|(actual, expected)| actual != expected)?;
    let output = outputs[actual.len() - 1 - index];
    let load = check::format_load(&output.pointer.code, output.bytes.len(), false);
    let check = check::format_number_check(
        &format!("element {index} of {label}"),
        &load,
        &expected[index].to_string(),
    );
    assert_output(AssertionKind::Value, output, vec![check], Vec::new())
}

/// Asserts a value that the latest query, read or capture returned unchanged.
pub fn assert_value(
    script: &Script,
    label: &str,
    size: usize,
    actual: &str,
    expected: &str,
) -> Option<Assertion> {
    let printed = script
        .driver_outputs
        .iter()
        .rfind(|driver_output| driver_output.kind == OutputKind::Stdout);
    let is_value = |driver_output: &&DriverOutput| {
        matches!(driver_output.kind, OutputKind::Value | OutputKind::Memory)
    };
    if let Some((actual, expected)) = parse_string(actual).zip(parse_string(expected)) {
        let driver_output = printed.or(script.driver_outputs.iter().rfind(is_value))?;
        let (recorded, pointer) =
            (clvet_cl::info::decode_string(&driver_output.bytes), &driver_output.pointer.code);
        let check = match printed {
            Some(_) => check::format_text_check(label, pointer, &[expected.as_bytes()]),
            None => {
                let trimmed = format!("copy_trimmed((char *){pointer})");
                check::format_text_check(label, &trimmed, &[expected.trim().as_bytes()])
            }
        };
        let is_visible = printed.is_some() || recorded.trim() != expected.trim();
        return ((recorded == actual || recorded.trim() == actual) && is_visible).then(|| {
            assert_output(AssertionKind::Value, driver_output, vec![check], Vec::new())
        })?;
    }
    let is_list = actual.starts_with('[');
    let (actual, expected) =
        parse_numbers(actual).zip(parse_numbers(expected)).filter(|_| printed.is_none())?;
    let is_size = |driver_output: &&DriverOutput| driver_output.pointer.code.starts_with("&size");
    let checks_size = (label.starts_with("the size of") || label.contains("param_value_size_ret"))
        && script.driver_outputs.iter().rev().take(3).any(|driver_output| is_size(&driver_output));
    let driver_output = if checks_size {
        script.driver_outputs.iter().rfind(is_size)
    } else {
        script.driver_outputs.iter().rfind(is_value)
    }?;
    let (size, offset) = match driver_output.kind {
        _ if is_list => (
            driver_output
                .bytes
                .len()
                .checked_div(actual.len())
                .filter(|size| size * actual.len() == driver_output.bytes.len())?,
            0,
        ),
        OutputKind::Memory if size <= 8 => {
            let all = decode_words(&driver_output.bytes, size);
            (
                size,
                size * get_single(
                    (0..all.len()).filter(|&index| all[index] == truncate_bits(actual[0], size)),
                )?,
            )
        }
        _ => (driver_output.bytes.len(), 0),
    };
    let is_comparable = [1, 2, 4, 8].contains(&size) && actual.len() == expected.len();
    // Cases sort lists of objects, so their order says nothing.
    if !is_comparable || is_list && driver_output.words.is_some() {
        return None;
    }
    let (mut checks, mut uses) = (Vec::new(), Vec::new());
    for (index, (&actual, &expected)) in actual.iter().zip(&expected).enumerate() {
        let recorded = decode_words(&driver_output.bytes[offset + index * size..], size)[0];
        (recorded == truncate_bits(actual, size)).then_some(())?;
        if actual == expected {
            continue;
        }
        let object = script
            .scope
            .resolve_word(expected as u64)
            .map(|expression| expression.map(|code| format!("(size_t)({code})")));
        let is_signed = actual < 0 || expected < 0;
        let plain = if (0x900..0x1300).contains(&expected) && label.contains("TYPE") {
            format_enum_3_0(expected as u64)
        } else if expected > i64::MAX.into() {
            format!("{expected:#x}")
        } else {
            expected.to_string()
        };
        let (expected, pointer) = (
            object.unwrap_or(Expression::constant(plain)),
            driver_output.pointer.clone().add_offset(offset + index * size).code,
        );
        let load = check::format_load(&pointer, size, is_signed);
        checks.push(check::format_number_check(label, &load, &expected.code));
        uses.extend(expected.uses);
    }
    assert_output(AssertionKind::Value, driver_output, checks, uses)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_output(bytes: &[u8]) -> DriverOutput {
        let (pointer, guard) = (Expression::default(), String::new());
        DriverOutput {
            step: 0,
            kind: OutputKind::Memory,
            pointer,
            address: 1000,
            bytes: bytes.into(),
            guard,
            words: None,
        }
    }

    #[test]
    fn a_copy_is_found_only_if_it_is_unique() {
        let bytes: Vec<u8> = (0..40).chain([7; 40]).collect();
        assert_eq!(match_by_contents(&create_output(&bytes), &bytes[20..50]), Some(20));
        assert_eq!(match_by_contents(&create_output(&bytes[10..30]), &bytes), Some(-10));
        assert_eq!(match_by_contents(&create_output(&bytes), &[7; 20]), None);
        assert_eq!(match_by_address(&create_output(&bytes), 1050, &[7; 20]), Some(50));
        assert_eq!(match_by_address(&create_output(&bytes), 1000, &[7; 20]), None);
    }

    #[test]
    fn values_are_read_back_from_their_debug_text() {
        assert_eq!(parse_numbers(&format!("{:?}", [-1, 20])), Some(vec![-1, 20]));
        assert_eq!(parse_numbers("0x1f").zip(parse_numbers("[]")), Some((vec![31], vec![])));
        assert_eq!(parse_numbers("Ok(7)"), None);
        assert_eq!(parse_numbers("CL_MEM_READ_WRITE | CL_MEM_READ_ONLY"), Some(vec![5]));
        assert_eq!(parse_string(&format!("{:?}", "a\n\"b\"\0")).as_deref(), Some("a\n\"b\""));
    }
}
