//! Users' baselines store the names of cases and subcases, so each name is in a snapshot.

use crate::create_sandbox;
use std::collections::BTreeMap;

const SNAPSHOT_DIRECTORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/e2e/cases");

/// Formats the cases that have the same labels as one block: their names, then the labels.
fn format_blocks(labels_by_case: &BTreeMap<&str, Vec<&str>>) -> String {
    let mut cases_by_labels = BTreeMap::<_, Vec<_>>::new();
    for (&case, labels) in labels_by_case {
        cases_by_labels.entry(labels).or_default().push(case);
    }
    let format_block = |(labels, cases): (&Vec<&str>, Vec<&str>)| {
        let labels = labels.iter().filter(|label| !label.is_empty());
        cases.join("\n") + &labels.map(|label| format!("\n@{label}")).collect::<String>()
    };
    let mut blocks: Vec<_> = cases_by_labels.into_iter().map(format_block).collect();
    blocks.sort();
    blocks.join("\n\n")
}

/// There is a snapshot for each group, such as `workloads::memcpy`.
#[test]
fn names_match_their_snapshots() {
    let listing = create_sandbox()
        .with_env("OPENCL_DYLIB_PATH", "/no/driver/is/needed")
        .run("--list")
        .assert_exit_code(0)
        .stdout;
    let mut groups = BTreeMap::<String, BTreeMap<&str, Vec<&str>>>::new();
    for name in listing.lines().map(|line| line.strip_suffix(": test").unwrap()) {
        let (case, label) = name.split_once('@').unwrap_or((name, ""));
        let group = case.split("::").take(2).collect::<Vec<_>>().join(".");
        groups.entry(group).or_default().entry(case).or_default().push(label);
    }
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path(SNAPSHOT_DIRECTORY);
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    let _settings_guard = settings.bind_to_scope();
    for (group, labels_by_case) in &groups {
        insta::assert_snapshot!(group.as_str(), format_blocks(labels_by_case));
    }
    for entry in std::fs::read_dir(SNAPSHOT_DIRECTORY).unwrap() {
        let file_name = entry.unwrap().file_name();
        let group = file_name.to_str().unwrap().strip_suffix(".snap");
        assert!(
            group.is_none_or(|group| groups.contains_key(group)),
            "the cases of {file_name:?} no longer exist"
        );
    }
}

#[test]
fn every_addition_names_a_case_or_a_subcase() {
    let rows =
        include_str!("../../suite/additions.txt").lines().filter(|line| !line.starts_with('#'));
    let names: Vec<_> = rows.map(|line| line.split_once(": ").unwrap().1).collect();
    create_sandbox().run(&format!("--list --exact {}", names.join(" "))).assert_exit_code(0);
}
