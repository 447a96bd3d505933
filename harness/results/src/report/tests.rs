//! Every format, from the stored results of format 1. Later releases must still read that file.

use super::*;
use crate::{Exit, Status, log};

fn read_stored_run() -> Run {
    log::read(
        concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/formats/results-1.jsonl").as_ref(),
    )
    .unwrap()
}

fn render_text<T: ?Sized>(format: WriteFn<T>, input: &T) -> String {
    let mut bytes = Vec::new();
    format(input, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

#[test]
fn tables_match_their_snapshots() {
    insta::assert_snapshot!("results", render_text(tables::write_results, &read_stored_run()));
    insta::assert_snapshot!("failures", render_text(tables::write_failures, &read_stored_run()));
}

#[test]
fn reports_match_their_snapshots() {
    insta::assert_snapshot!("junit", render_text(junit::write, &[read_stored_run()][..]));
    insta::assert_snapshot!("markdown", render_text(markdown::write, &[read_stored_run()][..]));
    insta::assert_snapshot!("cts", render_text(cts::write, &[read_stored_run()][..]));
}

#[test]
fn an_unfinished_run_is_reported_as_an_error() {
    let mut run = read_stored_run();
    run.records.retain(|record| record.count_statuses().get_exit() == Exit::Clean);
    let runs = [run];
    assert!(
        render_text(junit::write, &runs[..])
            .contains("<error message=\"only 1 of 3 cases have a result\"")
    );
    assert!(render_text(markdown::write, &runs[..]).contains("**incomplete**"));
}

#[test]
fn driver_text_cannot_leave_the_data_of_the_page() {
    let page = render_text(html::write, &[read_stored_run()][..]);
    let (_, rest) = page.split_once("type=\"application/json\">").unwrap();
    let (data, rest) = rest.split_once('<').unwrap();
    assert!(rest.starts_with("/script>"));
    let data: serde_json::Value = serde_json::from_str(data).unwrap();
    let case = &data["devices"][0]["cases"][1];
    assert!(case["output"].as_str().unwrap().starts_with("</script><!-- ]]> \\u{1b}[31m\\u{0}"));
    assert_eq!(
        data["devices"][0]["cases"][0]["accuracy"][0][1]["curve"][1],
        serde_json::json!([3, 4.5])
    );
}

#[test]
fn untested_extensions_are_named_as_text() {
    let mut run = read_stored_run();
    run.header.untested_extensions = vec!["cl_a".into(), "<b>`\u{202e}".into()];
    let runs = [run];
    let summary = render_text(markdown::write, &runs[..]);
    assert!(summary.ends_with("does not test: `cl_a`, `<b>  u{202e}`.\n"), "{summary}");
    let page = render_text(html::write, &runs[..]);
    assert!(page.contains(r#""untested":["cl_a","\u003cb>`\\u{202e}"]"#));
}

#[test]
fn a_difference_compares_signatures() {
    let with_count = |count: u32| {
        let mut run = read_stored_run();
        let signature = format!("wrong-result: sin [{count}/999 wrong]").parse().unwrap();
        run.records[0].subcases[0].outcome.signatures = vec![signature];
        run
    };
    for (count, expected) in [(110, Exit::Clean), (900, Exit::Failed), (5, Exit::Improved)] {
        assert_eq!(Difference::between(&with_count(100), &with_count(count)).exit(), expected);
    }
    assert_eq!(Difference::between(&read_stored_run(), &with_count(900)).exit(), Exit::Clean);
}

#[test]
fn a_difference_between_releases_compares_partial_signatures() {
    let create_run = |format, signature: &str| {
        let mut run = read_stored_run();
        run.header.signature_format = clvet_core::signature::SignatureFormat(format);
        run.records[0].subcases[0].outcome.signatures = vec![signature.parse().unwrap()];
        run
    };
    let old = create_run(2, "wrong-result: the value of CL_A [100/999 wrong]");
    for (format, signature, expected) in [
        (3, "wrong-result: CL_A of clGetX [100/999 wrong]", [Exit::Clean, Exit::Clean]),
        (3, "wrong-result: CL_A of clGetX [900/999 wrong]", [Exit::Failed, Exit::Improved]),
        (3, "wrong-result: CL_B of clGetX [100/999 wrong]", [Exit::Failed, Exit::Failed]),
        (2, "wrong-result: the size of CL_A [100/999 wrong]", [Exit::Failed, Exit::Failed]),
    ] {
        let new = create_run(format, signature);
        let differences = [Difference::between(&old, &new), Difference::between(&new, &old)];
        assert_eq!(differences.map(|difference| difference.exit()), expected, "{signature}");
        assert_eq!(old.header.find_conflict(&new.header).is_some(), format == 3);
    }
}

#[test]
fn each_generated_file_is_recognized_and_other_text_is_not() {
    let files =
        [render_tables(&read_stored_run()).unwrap(), render_reports(&[read_stored_run()]).unwrap()]
            .concat();
    for (name, contents) in files {
        assert!(is_generated(name, str::from_utf8(&contents).unwrap()), "{name}");
        assert!(!is_generated(name, "## clvet\nnotes,Fail\n"), "{name}");
    }
}

#[test]
fn a_difference_ranks_changes() {
    let (before, mut after) = (read_stored_run(), read_stored_run());
    assert_eq!(Difference::between(&before, &after).exit(), Exit::Clean);
    after.records[0].subcases[0].outcome.status = Status::Pass;
    assert_eq!(Difference::between(&before, &after).exit(), Exit::Improved);
    after.records[0].subcases[1].outcome.status = Status::Skip;
    after.records[1].subcases[0].label = "renamed".into();
    after.header.seed = 8;
    let difference = Difference::between(&before, &after);
    assert_eq!(difference.exit(), Exit::Failed);
    insta::assert_snapshot!("diff", difference.to_string());
}
