//! The assertion by which a reproducer detects a failure.

use crate::parameter::is_release;
use crate::translate::Script;
use crate::{check, locate, recurrence, text};
use clvet_cl::raw::Entry;
use clvet_cl::sys::*;
use clvet_core::failure_info::FailureInfo;
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symptom {
    WrongResult,
    Crash,
    Hang,
}

pub struct Failure {
    pub symptom: Symptom,
    pub detail: String,
    /// The index of the failed subcase. `None` if a whole batch failed.
    pub subcase: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AssertionKind {
    /// The last call must return one of the allowed codes.
    Status,
    /// Results in memory must be acceptable.
    Results,
    /// A query or another output must have a value.
    Value,
    /// The program must run to completion.
    Completion,
    /// Only the case knows what is acceptable. The outputs that it rejected must not recur.
    Recurrence,
}

pub struct Assertion {
    pub kind: AssertionKind,
    pub symptom: Symptom,
    /// The last call is valid.
    pub expects_success: bool,
    /// The index of the last step.
    pub end: usize,
    /// The checks that follow a step, by its index. Unless the kind is `Recurrence`, the first of
    /// each list suffices to show the failure.
    pub checks: BTreeMap<usize, Vec<String>>,
    /// The statements after those checks that end the program if they have passed.
    pub early_exits: BTreeMap<usize, String>,
    /// The variables that `checks` read.
    pub uses: Vec<String>,
}

impl Assertion {
    /// `uses` are the variables that `checks` read.
    pub fn new(kind: AssertionKind, end: usize, checks: Vec<String>, uses: Vec<String>) -> Self {
        let (checks, early_exits) = ([(end, checks)].into(), BTreeMap::new());
        Self {
            kind,
            symptom: Symptom::WrongResult,
            expects_success: true,
            end,
            checks,
            early_exits,
            uses,
        }
    }

    /// Whether it knows the acceptable values.
    pub fn is_exact(&self) -> bool {
        self.kind != AssertionKind::Recurrence
    }
}

pub fn find_assertion(
    script: &Script,
    failure: &Failure,
    failure_info: Option<&FailureInfo>,
) -> Result<Assertion, String> {
    if failure.symptom != Symptom::WrongResult {
        return assert_completion(script, failure.symptom);
    }
    let exact = match failure_info {
        Some(FailureInfo::Code { label, actual, allowed }) => {
            assert_status(script, label, *actual, allowed)
        }
        Some(FailureInfo::Value { label, size, actual, expected })
            if script.unobserved_reason.is_none() =>
        {
            locate::assert_value(script, label, *size, actual, expected)
                .or_else(|| locate::assert_fields(script, label, actual, expected))
        }
        Some(FailureInfo::Bytes { address, actual, mismatches }) => {
            locate::assert_results(script, *address, actual, mismatches)?
        }
        Some(FailureInfo::Stdout { label, accepted }) => {
            locate::assert_stdout(script, label, accepted)
        }
        _ => assert_success(script, &failure.detail),
    };
    exact.map_or_else(|| recurrence::create_assertion(script), Ok)
}

fn assert_completion(script: &Script, symptom: Symptom) -> Result<Assertion, String> {
    let end = script.steps.len().checked_sub(1).ok_or("the case made no OpenCL call")?;
    let count = |entry| {
        script
            .steps
            .iter()
            .filter(|step| step.entry() == Some(entry) && step.code() == Some(0))
            .count()
    };
    // A command may be what fails, but none can complete while it waits for a user event.
    let can_finish = count(Entry::clCreateUserEvent) <= count(Entry::clSetUserEventStatus);
    let has_commands = script.steps.iter().any(crate::slice::is_command);
    let checks = Vec::from_iter((can_finish && has_commands).then(|| "clFinish(queue);\n".into()));
    Ok(Assertion { symptom, ..Assertion::new(AssertionKind::Completion, end, checks, Vec::new()) })
}

/// Asserts the status of the latest call that returned `actual`, among those of the entry point
/// that `label` names.
fn assert_status(script: &Script, label: &str, actual: i32, allowed: &[i32]) -> Option<Assertion> {
    let is_named = |entry: Entry| text::contains_identifier(label, entry.name());
    let names_entry_point = (0..Entry::COUNT).filter_map(Entry::from_index).any(is_named);
    let is_candidate = |entry| match names_entry_point {
        true => is_named(entry),
        false => actual != CL_SUCCESS || !is_release(entry) && entry != Entry::clFinish,
    };
    let end = script
        .steps
        .iter()
        .rposition(|step| step.code() == Some(actual) && step.entry().is_some_and(is_candidate))?;
    let statement = script.steps[end].statement.as_ref()?;
    let name = statement.call.entry().name();
    let check = match &statement.result {
        Some((_, result)) if statement.call.get("errcode_ret") == 0 => {
            let expected = u8::from(allowed.contains(&CL_SUCCESS));
            let label = format!("whether {name} returns a pointer");
            check::format_number_check(
                &label,
                &format!("({result} != NULL)"),
                &expected.to_string(),
            )
        }
        _ => check::format_code_check(name, actual, allowed),
    };
    let assertion = Assertion::new(AssertionKind::Status, end, vec![check], Vec::new());
    Some(Assertion { expects_success: allowed.contains(&CL_SUCCESS), ..assertion })
}

/// Asserts the success of the failed call that `detail` names.
fn assert_success(script: &Script, detail: &str) -> Option<Assertion> {
    script.steps.iter().rev().find_map(|step| {
        let (name, code) = (step.entry()?.name(), step.code().filter(|&code| code != CL_SUCCESS)?);
        let messages = [
            format!("{name} returned {}", clvet_cl::format_code(code)),
            format!("{name} did not set errcode_ret"),
        ];
        messages
            .iter()
            .any(|message| detail.contains(message))
            .then(|| assert_status(script, name, code, &[CL_SUCCESS]))?
    })
}
