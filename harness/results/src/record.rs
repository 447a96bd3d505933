//! The record of one case in the log.

use crate::{Gate, Signature, StatusCounts};
use crate::{Outcome, format_full_name, is_name_segment};
use clvet_core::signature::format_list;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SubcaseRecord {
    /// Empty in a case that has no subcases.
    pub label: String,
    pub gate: Gate,
    pub outcome: Outcome,
    /// The baseline's signatures, where the subcase failed in another way.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub known_signatures: Vec<Signature>,
    /// The status is `Warn`, and the baseline lists the failure.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_known_warning: bool,
    /// For a failure, the comment on its entry in the baseline.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub baseline_comment: String,
}

impl SubcaseRecord {
    /// A subcase whose gate is that of a run without a baseline.
    pub fn new(label: impl Into<String>, outcome: Outcome) -> Self {
        let gate = Gate::from_status(outcome.status, None);
        Self {
            label: label.into(),
            gate,
            outcome,
            known_signatures: Vec::new(),
            is_known_warning: false,
            baseline_comment: String::new(),
        }
    }

    /// The failure's detail and backtraces, or the reason for the skip.
    pub fn format_explanation(&self) -> String {
        self.format_reason() + &self.outcome.format_backtraces()
    }

    fn format_reason(&self) -> String {
        if !self.known_signatures.is_empty() {
            return format!(
                "the known failure has changed\n  before: {}\n  after:  {}\n{}",
                format_list(&self.known_signatures),
                format_list(&self.outcome.signatures),
                self.outcome.detail
            );
        }
        let Some(requirement) = &self.outcome.unmet else { return self.outcome.detail.clone() };
        match self.gate {
            Gate::Fail => format!(
                "needs {requirement}, which the baseline does not list as unmet: the driver lost a \
                 feature, or the baseline has not seen this case yet"
            ),
            _ => format!("needs {requirement}"),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub case: String,
    /// The URL of the case's rule. Older results have the heading of a section.
    pub spec: String,
    pub seconds: f32,
    pub subcases: Vec<SubcaseRecord>,
    /// The driver's stdout and stderr.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub output: String,
    #[serde(default)]
    pub observed: ApiUsage,
    /// For [`WORKER_EXIT`], the last cases that the worker ran.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub preceding_cases: Vec<String>,
}

/// The entry points and builtins that a case used.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ApiUsage {
    /// The entry points that the driver was called at, with the codes that it returned.
    pub calls: BTreeMap<String, BTreeSet<i32>>,
    /// The same for calls that the loader handled itself.
    pub loader_calls: BTreeMap<String, BTreeSet<i32>>,
    /// The builtins that its programs call.
    pub builtins: BTreeSet<String>,
}

impl ApiUsage {
    pub fn add(&mut self, other: Self) {
        for (calls, other_calls) in
            [(&mut self.calls, other.calls), (&mut self.loader_calls, other.loader_calls)]
        {
            other_calls
                .into_iter()
                .for_each(|(entry, codes)| calls.entry(entry).or_default().extend(codes));
        }
        self.builtins.extend(other.builtins);
    }
}

impl Record {
    pub fn format_subcase_name(&self, subcase: &SubcaseRecord) -> String {
        format_full_name(&self.case, &subcase.label)
    }

    /// The arguments of a rerun command that replace the name [`WORKER_EXIT`].
    pub fn format_rerun_arguments(&self) -> Option<String> {
        let cases = &self.preceding_cases;
        (!cases.is_empty()).then(|| format!("--jobs 1 {}", cases.join(" ")))
    }

    /// The class, the rule and the URL of the failure of `subcase`, on a labelled line each.
    pub fn format_citation(&self, subcase: &SubcaseRecord) -> String {
        match &subcase.outcome.finding {
            Some(finding) => finding.to_string(),
            None => format!("spec:  {}", self.spec),
        }
    }

    pub(crate) fn has_valid_names(&self) -> bool {
        let mut cases = self.preceding_cases.iter().chain([&self.case]);
        cases.all(|case| case.split("::").all(is_name_segment))
            && self
                .subcases
                .iter()
                .all(|subcase| subcase.label.is_empty() || is_name_segment(&subcase.label))
    }

    pub fn count_statuses(&self) -> StatusCounts {
        self.subcases.iter().map(|subcase| subcase.gate).collect()
    }

    /// The first segment of the case's name.
    pub fn get_area(&self) -> &str {
        self.case.split("::").next().unwrap_or_default()
    }
}

/// The name of the result of a worker's exit. It is not a case, and only some runs have a record of
/// it.
pub const WORKER_EXIT: &str = "worker::exit";
