//! Runs one generated kernel, and classifies its failure.

use crate::supervisor::{AttemptOptions, CaseRunner, RunError};
use anyhow::Result;
use clvet_framework::Definition;
use clvet_fuzz::Sample;
use clvet_results::{FailureKind, Outcome, Status};

/// Any worker and a short timeout, since reducing a hang runs dozens of kernels that hang. A
/// timeout under these options may be spurious.
pub const FAST_ATTEMPT: AttemptOptions =
    AttemptOptions { needs_fresh_worker: false, timeout_scale: Some(0.15) };
/// A fresh worker, and the timeout that `--cases` would give.
pub const CONFIRMING_ATTEMPT: AttemptOptions =
    AttemptOptions { needs_fresh_worker: true, timeout_scale: Some(1.0) };

/// The properties of a failure that a reduction must preserve.
#[derive(Clone, Debug, PartialEq)]
pub struct FailureClass {
    /// The start of the name of the group's directory.
    pub kind_name: &'static str,
    /// The end of the driver's abort message, as part of a directory name.
    pub abort_slug: Option<String>,
}

pub struct Trial {
    pub status: Status,
    pub failure_class: Option<FailureClass>,
    /// The first lines of the failure's message.
    pub detail: String,
}

impl Trial {
    /// `None` if a stop was requested first.
    pub fn run(
        runner: &CaseRunner,
        sample: &Sample,
        build_options: &str,
        attempt_options: AttemptOptions,
    ) -> Result<Option<Self>> {
        let definition = Definition {
            path: "generated.cl".into(),
            text: sample.render_test_file(build_options, ""),
        };
        let registry = crate::create_file_registry("generated", definition)?;
        let result = runner.run_first_subcase(&registry.cases()[0], attempt_options);
        let result = RunError::allow_interruption(result)?;
        Ok(result.map(|(outcome, output)| Self::from_outcome(&outcome, &output)))
    }

    fn from_outcome(outcome: &Outcome, driver_output: &str) -> Self {
        let Outcome { status, detail, signatures, .. } = outcome;
        let kind_name = signatures.first().map(|signature| match signature.kind {
            FailureKind::Crash => "crash",
            FailureKind::Hang => "hang",
            FailureKind::BuildFailure => "unbuildable",
            FailureKind::FailedCall => "error",
            FailureKind::WrongResult => "wrong",
        });
        let last_line = driver_output.trim_end().lines().next_back();
        let abort_message = last_line.filter(|_| detail.contains("SIGABRT"));
        let abort_slug = abort_message.and_then(format_abort_slug);
        let lines: Vec<_> = detail.lines().take(6).chain(abort_message).collect();
        Self {
            status: *status,
            failure_class: kind_name.map(|kind_name| FailureClass { kind_name, abort_slug }),
            detail: lines.join("\n"),
        }
    }
}

/// The last words of `message`, without those that have digits: addresses and the names of values
/// change with the kernel.
fn format_abort_slug(message: &str) -> Option<String> {
    let is_stable =
        |word: &&str| (1..=20).contains(&word.len()) && !word.contains(|c: char| c.is_numeric());
    let words: Vec<_> =
        message.split(|c: char| !c.is_ascii_alphanumeric()).filter(is_stable).collect();
    let slug = words[words.len().saturating_sub(7)..].join("_").to_ascii_lowercase();
    (!slug.is_empty()).then_some(slug)
}

#[cfg(test)]
mod tests {
    use super::*;
    use clvet_results::Signature;

    #[test]
    fn abort_is_classified_by_its_message() {
        let get_slug = |signal, output| {
            let outcome = Outcome::failed(Signature::new(FailureKind::Crash, signal), signal);
            Trial::from_outcome(&outcome, output).failure_class.unwrap().abort_slug
        };
        let output = "1 warning generated.\n../a.cc:12: No value for %v7 at 0x1f.\n\n";
        assert_eq!(get_slug("SIGABRT", output).unwrap(), "a_cc_no_value_for_at");
        assert_eq!([get_slug("SIGSEGV", output), get_slug("SIGABRT", "42")], [None, None]);
    }
}
