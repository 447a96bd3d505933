//! JUnit XML: a suite for each device and area, and a test case for each case.
//!
//! CI systems cannot load a hundred thousand entries, so a subcase only has one of its own where it
//! fails the gate.

use crate::report::{escape_unprintable, format_short_name};
use crate::{Gate, Header, Record, Run, StatusCounts, SubcaseRecord};
use anyhow::Result;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use std::io::Write;
use std::time::Duration;

/// How many subcases of one case have an entry of their own.
const MAX_ENTRIES_PER_CASE: usize = 20;

pub fn write(runs: &[Run], out: &mut dyn Write) -> Result<()> {
    let mut report = Report::new("clvet");
    for (index, run) in runs.iter().enumerate() {
        let device = format_short_name(runs, index);
        let start_suite = |area: &str| {
            let mut suite = TestSuite::new(format!("{device}: {area}"));
            suite.add_property(("device", &*escape_unprintable(&run.header.device.to_string())));
            suite
        };
        for records in run.records.chunk_by(|a, b| a.get_area() == b.get_area()) {
            let mut suite = start_suite(records[0].get_area());
            for mut case in records.iter().flat_map(|record| list_entries(&run.header, record)) {
                case.set_classname(format!("{device}.{}", records[0].get_area()));
                suite.add_test_case(case);
            }
            report.add_test_suite(suite);
        }
        if !run.is_finished() {
            let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
            status.set_message(format!(
                "only {} of {} cases have a result",
                run.count_cases(),
                run.header.planned
            ));
            let mut suite = start_suite("run");
            suite.add_test_case(TestCase::new("the run finished", status));
            report.add_test_suite(suite);
        }
    }
    Ok(report.serialize(out)?)
}

fn list_entries(header: &Header, record: &Record) -> Vec<TestCase> {
    let (unexpected, expected): (Vec<_>, Vec<_>) =
        record.subcases.iter().partition(|subcase| subcase.gate.is_unexpected());
    let (listed, unlisted) = unexpected.split_at(unexpected.len().min(MAX_ENTRIES_PER_CASE));
    let mut entries: Vec<_> =
        listed.iter().map(|subcase| create_failure_entry(header, record, subcase)).collect();
    if let Some(first) = entries.first_mut().filter(|_| !record.output.is_empty()) {
        first.set_system_out(&*escape_unprintable(&record.output));
    }
    let status_counts: StatusCounts = expected.iter().map(|subcase| subcase.gate).collect();
    let mut status = match () {
        _ if !unlisted.is_empty() => TestCaseStatus::non_success(NonSuccessKind::Failure),
        _ if expected.is_empty() => return entries,
        _ if status_counts.passed > 0 => TestCaseStatus::success(),
        _ => TestCaseStatus::skipped(),
    };
    status.set_message(match (unlisted.len(), status_counts.known + status_counts.warned) {
        (0, 0) => escape_unprintable(&expected[0].format_explanation()).into_owned(),
        (0, _) => status_counts.to_string(),
        (unlisted_count, _) => {
            format!("{unlisted_count} more subcases are not as expected; failures.csv lists them")
        }
    });
    entries.push(set_duration(TestCase::new(&record.case, status), record.seconds));
    entries
}

fn create_failure_entry(header: &Header, record: &Record, subcase: &SubcaseRecord) -> TestCase {
    let (name, explanation) = (record.format_subcase_name(subcase), subcase.format_explanation());
    let kind = if matches!(subcase.gate, Gate::Crash | Gate::Timeout) {
        NonSuccessKind::Error
    } else {
        NonSuccessKind::Failure
    };
    let description = format!(
        "{explanation}\n{}\nrerun: {}",
        record.format_citation(subcase),
        header.format_rerun_command(record, subcase)
    );
    let mut status = TestCaseStatus::non_success(kind);
    status
        .set_type(subcase.gate.name())
        .set_description(&*escape_unprintable(description.trim_start()));
    status.set_message(&*escape_unprintable(
        explanation.lines().next().unwrap_or(subcase.gate.name()),
    ));
    set_duration(TestCase::new(name, status), subcase.outcome.seconds)
}

fn set_duration(mut case: TestCase, seconds: f32) -> TestCase {
    case.set_time(Duration::try_from_secs_f32(seconds).unwrap_or_default());
    case
}
