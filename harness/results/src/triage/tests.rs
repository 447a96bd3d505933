//! Grouping and summaries, on failures that are written as `name rule signature`.

use super::*;
use crate::testing::create_failure;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const ROWS: [&str; 11] = [
    "builtins::convert::f32@rtn_x4 CONVERT.f32 wrong-result: convert_int4_rtn",
    "builtins::convert::f64@sat_rtn_x1 CONVERT.f64 wrong-result: convert_long_sat_rtn",
    "builtins::convert::f32@rtn_x1 CONVERT.f32 wrong-result: convert_int_rtn",
    "builtins::math::sin::f32@edges_x1 EDGES.sin.f32 wrong-result: sin",
    "builtins::math::exp::f32@edges_x1 EDGES.exp.f32 wrong-result: exp",
    "runtime::errors::read@null_event clRead.null_event wrong-result: clRead returned CL_A expected CL_B",
    "runtime::errors::fill@null_event clFill.null_event wrong-result: clFill returned CL_A expected CL_B",
    "runtime::errors::fill@no_bytes clFill.no_bytes wrong-result: clFill succeeded expected CL_B",
    "language::loops@nested LOOPS crash: SIGSEGV",
    "workloads::scan@len_7 SCAN crash: SIGSEGV",
    "workloads::fft@radix_2 FFT crash: SIGSEGV",
];

fn create_run(rows: &[&str]) -> Run {
    let create_record = |row: &&str| {
        let [name, rule, signature] = row.splitn(3, ' ').collect::<Vec<_>>()[..] else {
            panic!("{row}")
        };
        let (case, label) = name.split_once('@').unwrap();
        let class = match rule {
            _ if rule.starts_with("cl") => Class::Validation,
            _ if signature.starts_with("crash") => Class::Crash,
            _ => Class::WrongResult,
        };
        let mut outcome = create_failure(class, signature);
        outcome.finding.as_mut().unwrap().rule = rule.into();
        if class == Class::Crash {
            let function = if rule == "FFT" { "lower_select" } else { "split_loop" };
            outcome.backtrace =
                vec!["memcpy (libc.so.6)".into(), format!("{function} (libdriver.so)")];
            // Only the frames are to link these.
            outcome.detail = format!("the process ended in cl{rule}");
        }
        let subcases = vec![SubcaseRecord::new(label, outcome)];
        Record { case: case.into(), subcases, ..Record::default() }
    };
    Run { records: rows.iter().map(create_record).collect(), ..Run::default() }
}

fn format_groups(run: &Run) -> Vec<String> {
    let format_group = |group: &Group| {
        let (count, simplest) = (group.failures.len(), group.get_simplest().format_name());
        format!("{} {count} {simplest} | {}", group.class, group.summary)
    };
    group_failures(run, |_| true).iter().map(format_group).collect()
}

#[test]
fn failures_are_grouped_by_builtin_by_label_and_by_frames() {
    insta::assert_snapshot!("groups", format_groups(&create_run(&ROWS)).join("\n"));
}

#[test]
fn a_short_list_has_each_class() {
    let run = create_run(&ROWS);
    let groups = group_failures(&run, |_| true);
    let classes: Vec<_> =
        select_for_display(&groups, 3).into_iter().map(|index| groups[index].class).collect();
    assert_eq!(classes, [Class::WrongResult, Class::Crash, Class::Validation]);
}

#[test]
fn a_summary_is_one_printable_line() {
    let mut run = create_run(&["a@b RULE wrong-result: the value"]);
    run.records[0].subcases[0].outcome.detail = "the name is \u{1b}[31m\tred\nsecond line".into();
    assert_eq!(group_failures(&run, |_| true)[0].summary, "the name is \\u{1b}[31m red");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn the_order_of_the_results_does_not_matter(rows in Just(ROWS.to_vec()).prop_shuffle()) {
        prop_assert_eq!(format_groups(&create_run(&rows)), format_groups(&create_run(&ROWS)));
    }
}
