//! Every case has a rule that a reader can look up.

use crate::create_sandbox;
use serde_json::Value;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

const REGISTRY_URL: &str = "https://registry.khronos.org/";
/// The rules that no specification states.
const UNSPECIFIED_RULES: [&str; 3] = ["CHECKER_REPORT", "KERNEL_TEST_FILE", "PROCESS_EXIT"];
const MAX_TEXT_LENGTH: usize = 300;

/// The identifier, the text and the URL of each rule that is declared or that a subcase has.
fn list_rules() -> Vec<[String; 3]> {
    let sandbox = create_sandbox().with_env("OPENCL_DYLIB_PATH", "/no/driver/is/needed");
    let listing = sandbox.run("rules --format json").assert_exit_code(0).stdout;
    let rules: Vec<Value> = serde_json::from_str(&listing).unwrap();
    let get_fields =
        |rule: &Value| ["rule", "text", "url"].map(|key| rule[key].as_str().unwrap().into());
    rules.iter().map(get_fields).collect()
}

/// A case without any rule does not compile, so this rejects the placeholders that would.
#[test]
fn every_rule_has_one_identifier_one_sentence_and_an_anchor() {
    let (mut identifiers, mut errors) = (HashSet::new(), Vec::new());
    for [identifier, text, url] in list_rules() {
        let is_word = |word: &str| {
            !word.is_empty() && word.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_')
        };
        let has_anchor = url.split_once('#').is_some_and(|(_, anchor)| !anchor.is_empty());
        let checks = [
            (identifier.split('.').all(is_word), "the identifier is not words between dots"),
            (identifiers.insert(identifier.clone()), "the identifier is that of another rule too"),
            (text.ends_with('.') && text.split(' ').count() >= 3, "the text is not a sentence"),
            (text.len() <= MAX_TEXT_LENGTH, "the text is too long"),
            (
                url.starts_with(REGISTRY_URL) && has_anchor
                    || UNSPECIFIED_RULES.contains(&&*identifier),
                "the URL is no anchor in the registry",
            ),
        ];
        let failed = checks.iter().filter(|(is_met, _)| !is_met);
        errors.extend(failed.map(|(_, message)| format!("{identifier}: {message}")));
    }
    assert!(errors.is_empty(), "{}", errors.join("\n"));
}

#[test]
#[ignore = "needs the published HTML in SPECIFICATION_DIRECTORY"]
fn every_anchor_is_in_the_published_html() {
    let directory = PathBuf::from(std::env::var_os("SPECIFICATION_DIRECTORY").unwrap());
    let read_anchors = |path: &str| -> HashSet<String> {
        let html = std::fs::read_to_string(directory.join(path))
            .unwrap_or_else(|error| panic!("{path}: {error}"));
        html.split(" id=\"")
            .skip(1)
            .filter_map(|rest| Some(rest.split_once('"')?.0.into()))
            .collect()
    };
    let (mut anchors_by_path, mut missing) = (HashMap::new(), Vec::new());
    for [identifier, _, url] in list_rules() {
        let Some((path, anchor)) = url.trim_start_matches(REGISTRY_URL).split_once('#') else {
            continue;
        };
        if !anchors_by_path
            .entry(path.to_owned())
            .or_insert_with(|| read_anchors(path))
            .contains(anchor)
        {
            missing.push(format!("{identifier}: {url}"));
        }
    }
    assert!(missing.is_empty() && !anchors_by_path.is_empty(), "{}", missing.join("\n"));
}

#[test]
fn a_filter_lists_the_rules_that_mention_it() {
    let sandbox = create_sandbox();
    let listing = sandbox.run("rules clCreateBuffer.no_bytes").assert_exit_code(0).stdout;
    assert!(
        listing.starts_with("clCreateBuffer.no_bytes (validation, from OpenCL 1.0)\n"),
        "{listing}"
    );
    assert!(listing.ends_with("OpenCL_API.html#clCreateBuffer\n"), "{listing}");
    sandbox.run("rules no_such_rule").assert_exit_code(3);
}
