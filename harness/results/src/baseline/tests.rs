use super::*;
use crate::{Record, Run, SubcaseRecord};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::assert_matches;

/// The start of a file that has full signatures and records no requirements.
const HEADER: &str = "# clvet-baseline: 3 signatures-only\n\n";

fn create_run(outcomes: &[(&str, Outcome)], is_whole_suite: bool) -> Run {
    let record = |(name, outcome): &(&str, Outcome)| Record {
        case: name.to_string(),
        subcases: vec![SubcaseRecord::new("", outcome.clone())],
        ..Record::default()
    };
    let mut run = Run { records: outcomes.iter().map(record).collect(), ..Run::default() };
    run.header.planned = outcomes.len() + usize::from(!is_whole_suite);
    run
}

fn create_outcome(status: Status) -> Outcome {
    Outcome { status, ..Outcome::default() }
}

fn create_failure(signature: &str) -> Outcome {
    Outcome::failed(signature.parse().unwrap(), "")
}

fn add_filter(mut run: Run) -> Run {
    run.header.selection.filters.push("a".into());
    run
}

fn update_text(text: &str, run: &Run) -> String {
    let mut baseline = Baseline::parse(text).unwrap();
    baseline.record(&Baseline::default(), run, |name| name == "listed");
    baseline.to_string()
}

#[test]
fn an_overlay_contains_only_what_differs_from_its_base() {
    let base = Baseline::parse("same,Fail\nfixed,Fail\nworse,Fail\n# unmet: old\n").unwrap();
    let outcomes = [
        ("same", create_outcome(Status::Fail)),
        ("fixed", create_outcome(Status::Pass)),
        ("worse", create_outcome(Status::Crash)),
        ("fine", create_outcome(Status::Pass)),
        ("a", Outcome::unmet("old")),
        ("b", Outcome::unmet("new")),
    ];
    let mut overlay = Baseline::parse("# why\nfixed,Pass\nsame,Crash\n").unwrap();
    overlay.record(&base, &create_run(&outcomes, true), |_| false);
    let text = "# clvet-baseline: 3\n\n# why\nfixed,Pass\n\nworse,Crash\n\n# unmet: new\n";
    assert_eq!(overlay.to_string(), text);
    let both = base.with_overlay(&overlay);
    assert!(outcomes.iter().all(|(name, outcome)| !both.classify(name, outcome).is_unexpected()));
}

#[test]
fn an_update_keeps_entries_under_their_comments_and_what_did_not_run() {
    let text =
        "# bug 1\nz,Fail # since May\nm,Fail\nfixed,Fail\n# bug 2\nunrun,Crash\n# unmet: old\n";
    let outcomes = [
        ("z", create_outcome(Status::Crash)),
        ("fixed", create_outcome(Status::Pass)),
        ("new", create_outcome(Status::Timeout)),
        ("listed", create_outcome(Status::Pass)),
        ("racy", Outcome { flaky: true, ..create_outcome(Status::Fail) }),
        ("half", Outcome::unmet("fp16")),
        ("m", create_outcome(Status::Fail)),
    ];
    assert_eq!(
        update_text(text, &create_run(&outcomes, false)),
        "# clvet-baseline: 3\n\n# bug 1\nm,Fail\nz,Crash, # since May\n\n# bug 2\nunrun,Crash\n\n\
         new,Timeout\n\n# unmet: fp16\n# unmet: old\n"
    );
    assert_eq!(
        update_text(text, &create_run(&outcomes, true)),
        "# clvet-baseline: 3\n\n# bug 1\nm,Fail\nz,Crash, # since May\n\n# bug 2\n\n\
         new,Timeout\n\n# unmet: fp16\n"
    );
}

#[test]
fn an_entry_that_a_skips_file_excluded_stays() {
    assert!(
        update_text("a,Crash\n", &create_run(&[("a", create_outcome(Status::Skip))], true))
            .contains("a,Crash")
    );
}

#[test]
fn a_skip_is_a_regression_only_where_the_baseline_records_requirements() {
    let get_gate = |text, requirement| {
        Baseline::parse(text).unwrap().classify("a", &Outcome::unmet(requirement))
    };
    assert_eq!(get_gate("# clvet-baseline: 1", "fp64"), Gate::Fail);
    assert_eq!(get_gate("# unmet: fp16", "fp64"), Gate::Fail);
    assert_eq!(get_gate("a,Pass", "fp64"), Gate::Fail);
    assert_eq!(get_gate("# unmet: fp16", "fp16"), Gate::Skip);
    assert_eq!(get_gate("# clvet-baseline: 1\na,Skip", "fp64"), Gate::Skip);
    assert_eq!(get_gate("b,Fail", "fp64"), Gate::Skip);
    assert_eq!(get_gate("a,Fail", "fp64"), Gate::ImprovedToSkip);
}

#[test]
fn an_error_has_the_line_number() {
    let get_error = |text| Baseline::parse(text).unwrap_err();
    assert_eq!(get_error("a,Fail\n\na,Crash"), (3, "\"a\" is already listed as Fail".into()));
    assert_matches!(get_error("# c\ra Fail"), (2, text) if text.contains("a comma"));
    assert_matches!(get_error("a,Failed"), (1, text) if text.contains("\"Failed\" is not a status"));
    assert_matches!(get_error("# clvet-baseline: 4"), (1, text) if text.contains("formats 1 to 3"));
    assert_matches!(get_error("a,Fail\n\"b,Fail\nc,Fail"), (2, text) if text.contains("quoted cell"));
    assert_matches!(get_error("a,Fail,,crash: [1]"), (1, text) if text.contains("not a signature"));
    assert_matches!(get_error("a,Fail\nb;Fail"), (2, text) if text.contains("a comma"));
}

#[test]
fn an_entry_without_a_signature_is_compared_by_status_until_an_update_adds_one() {
    let (known, other) =
        (create_failure("wrong-result: x [1/9 wrong]"), create_failure("build-failure: y"));
    assert_eq!(Baseline::parse("a,Fail").unwrap().classify("a", &other), Gate::ExpectedFail);
    let text = update_text("a,Fail", &create_run(&[("a", known.clone())], false));
    assert_eq!(text, format!("{HEADER}a,Fail,,wrong-result: x [1/9 wrong]\n"));
    let baseline = Baseline::parse(&text).unwrap();
    let gates = [known, create_outcome(Status::Fail), other]
        .map(|outcome| baseline.classify("a", &outcome));
    assert_eq!(gates, [Gate::ExpectedFail, Gate::ExpectedFail, Gate::Fail]);
}

#[test]
fn an_update_rewrites_a_signature_only_if_it_has_clearly_changed() {
    let format_line = |count| format!("{HEADER}a,Fail,,wrong-result: x [{count}/999 wrong]\n");
    for (count, expected_count) in [(110, 100), (90, 100), (10, 10), (500, 500)] {
        let outcome = create_failure(&format!("wrong-result: x [{count}/999 wrong]"));
        assert_eq!(
            update_text(&format_line(100), &create_run(&[("a", outcome)], false)),
            format_line(expected_count)
        );
    }
}

#[test]
fn a_listed_flake_only_gains_signatures() {
    let text = format!("{HEADER}listed,Fail,,wrong-result: x\n");
    let update = |outcome| update_text(&text, &create_run(&[("listed", outcome)], false));
    assert_eq!(update(create_outcome(Status::Pass)), text);
    assert_eq!(update(Outcome { flaky: true, ..create_failure("hang: y") }), text);
    assert_eq!(
        update(create_failure("hang: y")),
        format!("{HEADER}listed,Fail,,wrong-result: x,hang: y\n")
    );
}

#[test]
fn a_filtered_update_changes_no_verdict_outside_its_filter() {
    for text in ["z,Fail\n", "# clvet-baseline: 1\n# unmet: fp16\n"] {
        let skip = Outcome::unmet("fp64");
        let before = Baseline::parse(text).unwrap();
        let after = Baseline::parse(&update_text(
            text,
            &add_filter(create_run(&[("a", skip.clone())], true)),
        ))
        .unwrap();
        assert_eq!(after.classify("a", &skip), Gate::Skip);
        for other in ["fp16", "fp64", "images"].map(Outcome::unmet) {
            assert_eq!(after.classify("b", &other), before.classify("b", &other), "{text}");
        }
    }
}

#[test]
fn an_overlay_records_a_requirement_that_only_its_device_meets() {
    let (base, mut overlay) = (Baseline::parse("# unmet: fp64").unwrap(), Baseline::default());
    overlay.record(&base, &create_run(&[("a", create_outcome(Status::Pass))], true), |_| false);
    let both = base.with_overlay(&Baseline::parse(&overlay.to_string()).unwrap());
    assert_eq!(both.classify("a", &Outcome::unmet("fp64")), Gate::Fail);
}

#[test]
fn a_file_saved_by_a_spreadsheet_reads_like_the_original() {
    let original = "# clvet-baseline: 3\n\n# why: C, \"Math\"\na@x,Fail,,crash: SIGSEGV # note\nb,Crash\n\n\
                    # unmet: x, y\n";
    for delimiter in [",", ";", "\t"] {
        let saved = "Test name|Status||\r\n# clvet-baseline: 3|||\r\n|||\r\n\
                     \"# why: C\"|\" \"\"Math\"\"\"||\r\n\"a@x\"|\"Fail\"||\"crash: SIGSEGV # note\"\r\n\
                     b|Crash|0.5|\r\n|||\r\n# unmet: x| y||\r\n";
        assert_eq!(Baseline::parse(&saved.replace('|', delimiter)).unwrap().to_string(), original);
    }
}

#[test]
fn a_header_row_may_reorder_the_columns_and_an_update_keeps_further_ones_as_comments() {
    let saved = "sep=;\nBug;Test result;Test name\nticket 7;fail;a\n";
    assert_eq!(Baseline::parse(saved).unwrap().to_string(), "a,Fail, # ticket 7\n");
}

#[test]
fn a_typed_comment_stays_whole() {
    let text = "# see \"A\",\"B,\n# and C;\na,Fail, # x,\n";
    assert_eq!(Baseline::parse(text).unwrap().to_string(), text);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn padded_text_reads_like_clean_text(
        rows in prop::collection::btree_map("[a-z_:@]{1,12}", prop::sample::select(&["Fail", "Crash", "Timeout"][..]), 0..8),
        pad in "[ \t]{0,2}",
        end in "\n|\r\n|\r",
    ) {
        let clean: String = rows.iter().map(|(name, status)| format!("{name},{status}\n")).collect();
        let padded = rows.iter().rev().map(|(name, status)| format!("{pad}{name}{pad},{pad}{}{pad}", status.to_uppercase()));
        let padded = format!("\u{feff}{}", padded.collect::<Vec<_>>().join(&end));
        prop_assert_eq!(Baseline::parse(&files::decode_text(padded.as_bytes())).unwrap().to_string(), clean);
    }

    #[test]
    fn what_is_written_reads_back_unchanged(text in "((#[ a-c#,]{0,4}|[a-f],Fail(,,crash: x)?( #x)?|# unmet: [ab]|)\n){0,12}") {
        let written = Baseline::parse(&text).unwrap().to_string();
        prop_assert_eq!(Baseline::parse(&written).unwrap().to_string(), written);
    }

    #[test]
    fn a_run_is_as_expected_after_its_update(statuses in prop::collection::vec(0..5usize, 6), old in "([a-f],Crash\n){0,4}") {
        let outcomes = [create_outcome(Status::Pass), create_outcome(Status::Fail), create_outcome(Status::Crash), create_outcome(Status::Timeout), Outcome::unmet("x")];
        let named: Vec<_> = ["a", "b", "c", "d", "e", "f"].into_iter().zip(statuses.iter().map(|&i| outcomes[i].clone())).collect();
        let baseline = Baseline::parse(&update_text(&old, &create_run(&named, false))).unwrap();
        prop_assert!(named.iter().all(|(name, outcome)| !baseline.classify(name, outcome).is_unexpected()));
    }
}

#[test]
fn format_1_is_read_whole() {
    let path =
        Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/formats/baseline-1.csv"));
    let baseline = Baseline::read(path).unwrap();
    assert_eq!(baseline.get_expected_gate("runtime::event::callback@lost"), Some(Gate::Timeout));
    assert_eq!(baseline.classify("a", &Outcome::unmet("system SVM")), Gate::Skip);
    let text = std::fs::read_to_string(path).unwrap();
    let migrated = text.replace("baseline: 1", "baseline: 3").replace("Fail #", "Fail, #");
    assert_eq!(baseline.to_string(), migrated);
}

#[test]
fn format_2_is_read_whole_with_partial_signatures() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/formats/baseline-2.csv");
    let baseline = Baseline::read(path.as_ref()).unwrap();
    let (old_text, new_text) = (std::fs::read_to_string(path).unwrap(), baseline.to_string());
    let remove_signatures = |text: &str| -> Vec<String> {
        text.lines().skip(1).map(|line| line.split(",,").next().unwrap().into()).collect()
    };
    assert_eq!(remove_signatures(&new_text), remove_signatures(&old_text));
    assert_eq!(Baseline::parse(&new_text).unwrap().to_string(), new_text);
    for (entry, cells) in old_text.lines().filter_map(|line| line.split_once(",,")) {
        let name = entry.split(',').next().unwrap();
        let migrated: Vec<_> =
            cells.split(',').map(|cell| cell.parse::<Signature>().unwrap().to_partial()).collect();
        assert_eq!(baseline.get_signatures(name), migrated);
    }
    let get_gate = |signature| {
        baseline.classify("builtins::math::sinpi::f32@edges_x1", &create_failure(signature))
    };
    assert_eq!(
        get_gate("wrong-result: out of sinpi [835/6048 wrong] [error 1.2]"),
        Gate::ExpectedFail
    );
    assert_eq!(get_gate("wrong-result: out of sinpi [835/6048 wrong] [error 99]"), Gate::Fail);
    assert_eq!(
        get_gate("build-failure: clBuildProgram returned CL_BUILD_PROGRAM_FAILURE"),
        Gate::Fail
    );
}

#[test]
fn only_a_file_of_format_3_has_full_signatures() {
    for (text, expected) in [
        ("a,Fail,,wrong-result: x", true),
        ("# clvet-baseline: 2\na,Fail,,wrong-result: x", true),
        ("a,Fail,,wrong-result: x\n# clvet-baseline: 3", false),
        ("# clvet-baseline: 3\na,Fail,,wrong-result: *", true),
    ] {
        assert_eq!(
            Baseline::parse(text).unwrap().get_signatures("a")[0].is_partial(),
            expected,
            "{text}"
        );
    }
    let baseline = Baseline::parse(&format!("{HEADER}a,Fail,,wrong-result: x")).unwrap();
    assert!(!baseline.get_signatures("a")[0].is_partial());
    assert_eq!(baseline.classify("b", &Outcome::unmet("fp64")), Gate::Skip);
}

#[test]
fn an_update_completes_only_the_partial_signatures_that_it_saw() {
    let old_text = "a,Fail,,wrong-result: x [100/999 wrong]\n\
                    hosts,Fail,,wrong-result: x [100/999 wrong],wrong-result: x [500/999 wrong]\n\
                    listed,Fail,,wrong-result: x,wrong-result: y,hang: clFinish\n\
                    unrun,Fail,,failed-call: clFlush gave CL_A\n";
    let outcome = create_failure("wrong-result: z [110/999 wrong]");
    let results =
        add_filter(create_run(&["a", "hosts", "listed"].map(|name| (name, outcome.clone())), true));
    let new_text = update_text(old_text, &results);
    let expected = "a,Fail,,wrong-result: z [100/999 wrong]\n\
                    hosts,Fail,,wrong-result: z [100/999 wrong],wrong-result: * [500/999 wrong]\n\
                    listed,Fail,,wrong-result: *,wrong-result: z [110/999 wrong],hang: * clFinish\n\
                    unrun,Fail,,failed-call: * clFlush CL_A\n";
    assert_eq!(new_text, [HEADER, expected].concat());
    assert_eq!(update_text(&new_text, &results), new_text);
}

#[test]
fn results_with_older_messages_are_compared_and_recorded_as_partial() {
    let text = format!("{HEADER}a,Fail,,wrong-result: new CL_A\nb,Fail,,wrong-result: new CL_B\n");
    let mut results =
        create_run(&["a", "b"].map(|name| (name, create_failure("wrong-result: old CL_A"))), false);
    results.header.signature_format = clvet_core::signature::SignatureFormat::unstated();
    assert_eq!(update_text(&text, &results), text.replace("new CL_B", "* CL_A"));
    let baseline = Baseline::parse(&text).unwrap();
    crate::expectations::Expectations { baseline, ..Default::default() }.classify_run(&mut results);
    let gates: Vec<_> = results.subcases().map(|(_, subcase)| subcase.gate).collect();
    assert_eq!(gates, [Gate::ExpectedFail, Gate::Fail]);
}
