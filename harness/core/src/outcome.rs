//! The result of one execution of a subcase, as a worker reports it and the log stores it.

use crate::{Class, Finding, Signature};
use serde::{Deserialize, Serialize};

/// From best to worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    #[default]
    Pass,
    Skip,
    Fail,
    Timeout,
    Crash,
}

impl Status {
    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Pass | Self::Skip)
    }
}

/// The largest error of a numeric subcase. The field names are those of `results.jsonl`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Accuracy {
    /// `ulp`, or `absolute` or `relative`. Errors are finite: `f32::MAX` stands for unbounded.
    pub unit: String,
    pub worst: f32,
    /// The input with the largest error.
    pub input: String,
    /// `None` where the error is reported but has no limit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limit: Option<f32>,
    /// The largest error for each binary exponent of the first input, in ascending order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub curve: Vec<(i16, f32)>,
}

/// The stack of one or more threads.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ThreadBacktrace {
    /// Which threads have this stack, and their state.
    pub description: String,
    pub frames: Vec<String>,
}

/// The result of one execution of a subcase.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub status: Status,
    pub seconds: f32,
    /// Why it failed, or why it was skipped.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub detail: String,
    /// How it failed: one signature for each distinct failure of its attempts. Older results have
    /// none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub signatures: Vec<Signature>,
    /// The class and the rule of a failure. Older results have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub finding: Option<Box<Finding>>,
    /// Of the thread that crashed or hung, innermost frame first, each as `function (library)`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub backtrace: Vec<String>,
    /// For a hang, the other threads that were in the driver.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_threads: Vec<ThreadBacktrace>,
    /// The requirement that the device does not meet. A skip without one comes from a skips file or
    /// from the offline compiler.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unmet: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub accuracy: Option<Box<Accuracy>>,
    /// The failure did not recur in every attempt. The status is that of one that failed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub flaky: bool,
}

impl Outcome {
    pub fn failed(signature: Signature, detail: impl Into<String>) -> Self {
        let (status, signatures) = (signature.kind.status(), vec![signature]);
        Self { status, signatures, detail: detail.into(), ..Self::default() }
    }

    /// A skip that says nothing about the driver.
    pub fn skipped(reason: impl Into<String>) -> Self {
        Self { status: Status::Skip, detail: reason.into(), ..Self::default() }
    }

    pub fn unmet(requirement: impl Into<String>) -> Self {
        Self { status: Status::Skip, unmet: Some(requirement.into()), ..Self::default() }
    }

    /// The backtrace and the other threads, with a newline before each line.
    pub fn format_backtraces(&self) -> String {
        let others = self.other_threads.iter().map(|it| (&*it.description, &it.frames));
        let mut text = String::new();
        for (heading, frames) in [("backtrace", &self.backtrace)].into_iter().chain(others) {
            text.extend((!frames.is_empty()).then(|| format!("\n{heading}:")));
            text.extend(frames.iter().map(|frame| format!("\n  {frame}")));
        }
        text
    }

    pub fn get_class(&self) -> Option<Class> {
        self.finding.as_ref().map(|finding| finding.class)
    }

    pub fn is_advisory(&self) -> bool {
        self.get_class() == Some(Class::Advisory)
    }

    /// Whether the outcome depends on the device, unlike a skip that comes from a skips file or
    /// from the offline compiler.
    pub fn was_attempted(&self) -> bool {
        self.status != Status::Skip || self.unmet.is_some()
    }
}
