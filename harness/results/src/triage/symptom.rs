//! What a failure looks like, apart from the parameters of its subcase.

use super::Failure;
use crate::FailureKind;
use std::collections::BTreeSet;

/// Frames that contain one of these are shared by unrelated crashes.
const GENERIC_FRAMES: [&str; 7] =
    ["libc.so", "libpthread", "libstdc++", "libgcc", "(clvet", "... (", "(no code"];
const GENERATED_CODE: &str = "(generated code)";
/// How many frames identify where a crash happened.
const ORIGIN_FRAME_COUNT: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    Crash,
    Hang,
    BuildFailure,
    FailedCall,
    /// A call returned another code than the expected one.
    WrongCode,
    /// The message is only the name of a builtin.
    WrongBuiltin,
    WrongValue,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symptom<'a> {
    pub effect: Effect,
    /// The signal, the codes, the builtin or the words of the check.
    pub text: String,
    /// The entry point, or an empty string.
    pub call: &'a str,
    /// The frames or the driver's assertion that locate a crash or a hang.
    pub origin: Option<String>,
}

pub fn split_words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
}

/// Whether `word` is a number, a width such as `x4`, or a type such as `f32`.
pub fn is_type_or_size(word: &str) -> bool {
    word.strip_prefix(['x', 'i', 'u', 'f']).unwrap_or(word).parse::<u64>().is_ok()
}

fn is_entry_point(word: &str) -> bool {
    word.strip_prefix("cl").is_some_and(|rest| rest.starts_with(char::is_uppercase))
}

/// The code that the last call in `words` returned, and the words after it.
fn find_returned_code<'a, 'w>(words: &'w [&'a str]) -> Option<(&'a str, &'w [&'a str])> {
    let index = words.iter().rposition(|word| ["returned", "succeeded"].contains(word))?;
    let code = if words[index] == "succeeded" { "CL_SUCCESS" } else { words.get(index + 1)? };
    (code.starts_with("CL_") || code.starts_with("UNKNOWN_ERROR")).then(|| (code, &words[index..]))
}

/// All conversions share one implementation, and so do the widths of a load or a store.
fn get_builtin_family(name: &str) -> &str {
    match name.split_once('_') {
        Some((family @ ("convert" | "as"), _)) => family,
        _ if name.starts_with("vload") || name.starts_with("vstore") => {
            name.trim_end_matches(char::is_numeric)
        }
        _ => name,
    }
}

fn find_origin(failure: Failure) -> Option<String> {
    let outcome = &failure.subcase.outcome;
    let is_specific = |frame: &&String| !GENERIC_FRAMES.iter().any(|it| frame.contains(it));
    // Below a kernel's own frames are only those that run every kernel.
    let frames = outcome.backtrace.iter().take_while(|frame| !frame.contains(GENERATED_CODE));
    let frames = frames.filter(is_specific).take(ORIGIN_FRAME_COUNT);
    let frames: Vec<_> = frames.map(String::as_str).collect();
    // The output is that of the whole case, so only a single message can be attributed.
    let is_assertion = |line: &&str| line.contains("Assertion") || line.starts_with("LLVM ERROR");
    let assertions: BTreeSet<_> = failure.record.output.lines().filter(is_assertion).collect();
    match assertions.first() {
        Some(line) if assertions.len() == 1 && outcome.detail.contains("SIGABRT") => {
            Some(line.to_string())
        }
        _ => (!frames.is_empty()).then(|| frames.join(" < ")),
    }
}

impl<'a> Symptom<'a> {
    pub fn new(failure: Failure<'a>) -> Self {
        let (outcome, kind) = (&failure.subcase.outcome, failure.get_kind());
        let message = failure.get_message();
        let description = outcome.signatures.first().map_or(message, |it| it.description());
        let words: Vec<_> = description.split_whitespace().collect();
        let mut calls = words.iter().copied().filter(|word| is_entry_point(word));
        let returned = find_returned_code(&words);
        let code = returned.map_or("", |(code, _)| code);
        let expected_code = returned
            .and_then(|(_, rest)| rest.iter().skip_while(|word| **word != "expected").nth(1));
        let (effect, text, call) = match (kind, expected_code) {
            (FailureKind::Crash | FailureKind::Hang, _) => {
                let call =
                    split_words(message).find(|word| is_entry_point(word)).unwrap_or_default();
                let (effect, text) = match kind {
                    FailureKind::Crash => {
                        (Effect::Crash, words.first().copied().unwrap_or_default())
                    }
                    _ => (Effect::Hang, ""),
                };
                return Self { effect, text: text.into(), call, origin: find_origin(failure) };
            }
            (FailureKind::BuildFailure, _) => {
                (Effect::BuildFailure, code.into(), calls.next_back())
            }
            (FailureKind::FailedCall, _) => (Effect::FailedCall, code.into(), calls.next_back()),
            (_, Some(expected)) => {
                (Effect::WrongCode, format!("{code}, expected {expected}"), calls.next())
            }
            _ if words.len() == 1 => {
                (Effect::WrongBuiltin, get_builtin_family(words[0]).into(), None)
            }
            _ => (Effect::WrongValue, remove_parameters(&words, &failure.format_name()), None),
        };
        Self { effect, text, call: call.unwrap_or_default(), origin: None }
    }
}

/// `words` without constants, numbers, and what repeats the subcase's `name`.
fn remove_parameters(words: &[&str], name: &str) -> String {
    let name_words: Vec<_> = split_words(name).collect();
    let is_parameter = |word: &str| {
        word.starts_with("CL_")
            || word == "N"
            || word.contains(char::is_numeric)
            || split_words(&word.to_lowercase()).all(|it| name_words.contains(&it))
    };
    words.iter().copied().filter(|word| !is_parameter(word)).collect::<Vec<_>>().join(" ")
}
