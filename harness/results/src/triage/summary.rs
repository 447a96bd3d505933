//! One line that names what the failures of a group share.

use super::Failure;
use super::links::format_rule_family;
use super::symptom::{Effect, Symptom, split_words};
use crate::report::escape_unprintable;

/// The maximum number of characters that a summary quotes from a message.
const MAX_EXCERPT_LENGTH: usize = 90;
/// A longer list ends in a count.
const MAX_LISTED_COUNT: usize = 3;

/// `items` without repetitions, in their order.
fn list_distinct<T: Clone + Eq + std::hash::Hash>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut seen = std::collections::HashSet::new();
    items.filter(|item| seen.insert(item.clone())).collect()
}

fn format_list<'a>(items: impl Iterator<Item = &'a str>) -> String {
    let items = list_distinct(items.filter(|item| !item.is_empty()));
    match items.len() {
        0..=MAX_LISTED_COUNT => items.join(", "),
        count => format!(
            "{} and {} more",
            items[..MAX_LISTED_COUNT - 1].join(", "),
            count - MAX_LISTED_COUNT + 1
        ),
    }
}

fn format_excerpt(text: &str) -> String {
    let line = text.lines().next().unwrap_or_default();
    let mut excerpt: String = line.chars().take(MAX_EXCERPT_LENGTH).collect();
    if excerpt.len() < line.len() {
        excerpt += "...";
    }
    escape_unprintable(&excerpt).replace('\t', " ")
}

fn format_effect(failures: &[Failure]) -> String {
    let symptoms: Vec<_> = failures.iter().map(|failure| Symptom::new(*failure)).collect();
    let calls = format_list(symptoms.iter().map(|symptom| symptom.call));
    let texts = format_list(symptoms.iter().map(|symptom| &*symptom.text));
    let location = if calls.is_empty() { String::new() } else { format!(" in {calls}") };
    let origin = match &list_distinct(symptoms.iter().map(|symptom| &symptom.origin))[..] {
        [Some(origin)] => format!(" at {}", format_excerpt(origin)),
        _ => String::new(),
    };
    match symptoms[0].effect {
        Effect::Crash => format!("{texts}{location}{origin}"),
        Effect::Hang => format!("no progress{location}{origin}"),
        Effect::BuildFailure | Effect::FailedCall | Effect::WrongCode => {
            format!("{calls} returned {texts}")
        }
        Effect::WrongBuiltin => format!("wrong results of {texts}"),
        Effect::WrongValue => {
            let rules: Vec<_> =
                failures.iter().map(|it| format_rule_family(it.get_rule())).collect();
            match failures {
                [only] => format_excerpt(only.get_message()),
                _ => format!("violates {}", format_list(rules.iter().map(String::as_str))),
            }
        }
    }
}

/// The words that each of `lists` has, in the order of the first.
fn list_shared_words<'a>(mut lists: impl Iterator<Item = Vec<&'a str>>) -> Vec<&'a str> {
    let mut shared = lists.next().unwrap_or_default();
    lists.for_each(|words| shared.retain(|word| words.contains(word)));
    shared
}

/// A pattern for the names of `failures`, such as `builtins::convert::*@*rtn*`.
fn format_pattern(failures: &[Failure]) -> String {
    let cases = list_distinct(failures.iter().map(|failure| &*failure.record.case));
    let shared = list_shared_words(cases.iter().map(|case| case.split("::").collect()));
    let mut segments: Vec<_> =
        cases[0].split("::").map(|it| if shared.contains(&it) { it } else { "*" }).collect();
    segments.dedup_by(|a, b| *a == "*" && *b == "*");
    let labels = list_distinct(failures.iter().map(|failure| &*failure.subcase.label));
    let words = list_shared_words(labels.iter().map(|label| split_words(label).collect()));
    let label = match (&labels[..], &words[..]) {
        ([""], _) | ([_, _, ..], []) => String::new(),
        ([only], _) => format!("@{only}"),
        _ => format!("@*{}*", words.join("*")),
    };
    segments.join("::") + &label
}

pub fn format_summary(failures: &[Failure]) -> String {
    match failures {
        [_] => format_effect(failures),
        _ => format!("{}: {}", format_pattern(failures), format_effect(failures)),
    }
}
