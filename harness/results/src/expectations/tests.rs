//! The gate and the baseline's update for advisory findings, and for new subcases.

use super::*;
use crate::testing::create_failure;
use crate::{Class, Record};

const SIGNATURE: &str = "wrong-result: x";

fn create_expectations(entries: &str, strict: bool) -> Expectations {
    let baseline = Baseline::parse(&format!("# clvet-baseline: 3\n{entries}")).unwrap();
    let policy = GatePolicy { strict, ..GatePolicy::default() };
    Expectations { baseline, policy, ..Expectations::default() }
}

fn classify(entries: &str, strict: bool, outcome: &Outcome) -> Gate {
    create_expectations(entries, strict).classify("a", outcome)
}

fn update(entries: &str, strict: bool, outcome: Outcome) -> String {
    let Expectations { mut baseline, policy, .. } = create_expectations(entries, strict);
    let subcases = vec![SubcaseRecord::new("", outcome)];
    let records = vec![Record { case: "a".into(), subcases, ..Record::default() }];
    let run = Run { header: Header { policy, ..Header::default() }, records };
    baseline.record(&Baseline::default(), &run, |_| false);
    baseline.to_string().lines().filter(|line| !line.starts_with('#')).collect()
}

#[test]
fn an_advisory_finding_is_a_warning_whatever_the_baseline_lists() {
    let advisory = create_failure(Class::Advisory, SIGNATURE);
    for entries in ["", "a,Fail", "a,Fail,,wrong-result: y", "a,Crash", "a,Warn,,wrong-result: x"] {
        assert_eq!(classify(entries, false, &advisory), Gate::Warn, "{entries}");
    }
    assert_eq!(classify("", false, &Outcome { flaky: true, ..advisory }), Gate::Warn);
}

#[test]
fn strict_accepts_only_an_advisory_finding_that_is_listed_as_a_failure() {
    let advisory = create_failure(Class::Advisory, SIGNATURE);
    assert_eq!(classify("", true, &advisory), Gate::Fail);
    assert_eq!(classify("a,Warn,,wrong-result: x", true, &advisory), Gate::Fail);
    assert_eq!(classify("a,Fail,,wrong-result: x", true, &advisory), Gate::ExpectedFail);
}

#[test]
fn a_listed_warning_masks_no_binding_failure_and_may_be_absent() {
    let entry = "a,Warn,,wrong-result: x";
    assert_eq!(classify(entry, false, &create_failure(Class::WrongResult, SIGNATURE)), Gate::Fail);
    assert_eq!(classify(entry, false, &Outcome::default()), Gate::Pass);
}

#[test]
fn an_update_records_whether_a_failure_is_advisory() {
    let [fail, warn] = ["a,Fail,,wrong-result: x", "a,Warn,,wrong-result: x"];
    for entries in ["", fail, warn] {
        let update_with = |strict, class| update(entries, strict, create_failure(class, SIGNATURE));
        assert_eq!(update_with(false, Class::Advisory), warn);
        assert_eq!(update_with(true, Class::Advisory), fail);
        assert_eq!(update_with(false, Class::WrongResult), fail);
        assert_eq!(update(entries, false, Outcome::default()), "");
    }
}

#[test]
fn a_subcase_that_is_newer_than_the_baseline_has_lost_no_feature() {
    let list_gates = |directive: &str| {
        let additions = Additions::parse("# comment\n1: a\n2: b@new\n").unwrap().into();
        let expectations = Expectations { additions, ..create_expectations(directive, false) };
        ["a@x", "b@new", "b@old"].map(|name| expectations.classify(name, &Outcome::unmet("fp16")))
    };
    assert_eq!(list_gates(""), [Gate::Skip, Gate::Skip, Gate::Fail]);
    assert_eq!(list_gates("# suite-revision: 1"), [Gate::Fail, Gate::Skip, Gate::Fail]);
    assert_eq!(list_gates("# suite-revision: 2"), [Gate::Fail; 3]);
}
