//! A report of a checker, which is a sanitizer or valgrind, and the failure that it causes.

use super::BoundedText;
use clvet_results::{FailureKind, Outcome, Signature};
use std::collections::BTreeSet;
use std::sync::Mutex;

clvet_framework::rules! {
    /// A sanitizer or valgrind finds no error in a process that uses the driver.
    CHECKER_REPORT: UNSPECIFIED;
}

/// How many reports one failure prints.
const MAX_PRINTED_COUNT: usize = 3;
const LEAK: &str = "memory leak";
/// A frame with one of these texts is in a checker's runtime library.
const RUNTIME_MARKERS: [&str; 9] = [
    "__interceptor_",
    "__asan",
    "libasan.",
    "libclang_rt.",
    "libsanitizer/",
    "libtsan.",
    "compiler-rt/",
    "vg_replace_",
    "vgpreload_",
];
/// The errors of a sanitizer that are signals.
const SIGNAL_ERRORS: [(&str, &str); 6] = [
    ("ABRT", "SIGABRT"),
    ("BUS", "SIGBUS"),
    ("FPE", "SIGFPE"),
    ("ILL", "SIGILL"),
    ("SEGV", "SIGSEGV"),
    ("stack-overflow", "SIGSEGV"),
];

#[derive(Clone, Debug)]
pub struct CheckerReport {
    /// The checker, the error and its function, in words that are the same in every run.
    summary: String,
    text: String,
    /// The report is about this signal, which ended the process.
    pub signal: Option<String>,
}

/// `line` from the sanitizer's name on, if it starts a report.
pub fn parse_sanitizer_heading(line: &str) -> Option<&str> {
    let (_, heading) = line.split_once("ERROR: ").or_else(|| line.split_once("WARNING: "))?;
    let (name, _) = heading.split_once(": ")?;
    (name.ends_with("Sanitizer") && !name.contains(' ')).then_some(heading)
}

/// `line` without `==PID== `, which may include a time stamp.
pub fn strip_valgrind_prefix(line: &str) -> Option<&str> {
    let (id, text) = line.strip_prefix("==")?.split_once("==")?;
    let is_id = !id.is_empty() && id.chars().all(|it| it.is_ascii_digit() || ":. ".contains(it));
    text.strip_prefix(' ').or(text.is_empty().then_some("")).filter(|_| is_id)
}

/// The part of `text` before the first of `separators`.
fn cut_at<'a>(text: &'a str, separators: &[&str]) -> &'a str {
    &text[..separators.iter().filter_map(|it| text.find(it)).min().unwrap_or(text.len())]
}

/// The text after the address of each frame of the first stack in `text`.
fn list_frames(text: &str) -> impl Iterator<Item = &str> {
    fn parse_frame(line: &str) -> Option<&str> {
        let (marker, frame) = line.strip_prefix(' ')?.trim_start().split_once(' ')?;
        let is_frame = marker.starts_with('#') || ["at", "by"].contains(&marker);
        let frame = if frame.starts_with("0x") { frame.split_once(' ')?.1 } else { frame };
        is_frame.then(|| frame.trim_start().trim_start_matches("in "))
    }
    text.lines().skip_while(|line| parse_frame(line).is_none()).map_while(parse_frame)
}

impl CheckerReport {
    fn new(checker: &str, error: &str, text: &str, signal: Option<&str>) -> Self {
        let is_outside_runtime =
            |frame: &&str| !RUNTIME_MARKERS.iter().any(|it| frame.contains(it));
        let frame = list_frames(text).find(is_outside_runtime).unwrap_or_default();
        let function =
            cut_at(frame.trim_start_matches("(anonymous namespace)::"), &["(", "<", " "]);
        // The order of leaks depends on their sizes.
        let summary = match function.trim_matches('?').is_empty() || error == LEAK {
            true => format!("{checker}: {error}"),
            false => format!("{checker}: {error} in {function}"),
        };
        Self { summary, text: text.trim_end().into(), signal: signal.map(String::from) }
    }

    /// `text` starts with the result of [`parse_sanitizer_heading`].
    pub fn parse_sanitizer(text: &str) -> Option<Self> {
        let (checker, rest) = text.split_once(": ")?;
        let error = cut_at(rest, &["\n", " on ", " (", ":"]);
        let signal = SIGNAL_ERRORS.iter().find(|(name, _)| *name == error).map(|(_, it)| *it);
        if !error.ends_with("leaks") {
            return Some(Self::new(checker, error, text, signal));
        }
        // Direct leaks come first, and the indirect ones follow from them.
        let Some((direct_leaks, _)) =
            text.split_once("\nIndirect leak").filter(|_| text.contains("\nDirect leak"))
        else {
            return Some(Self::new(checker, LEAK, text, None));
        };
        let summary = text.lines().next_back()?;
        Some(Self::new(checker, LEAK, &format!("{direct_leaks}\n{summary}"), None))
    }

    /// `text` is a message of UndefinedBehaviorSanitizer.
    pub fn parse_runtime_error(text: &str) -> Option<Self> {
        let (location, message) = text.split_once(": runtime error: ")?;
        let (file, error) = (location.rsplit('/').next()?, cut_at(message, &["\n", ":"]));
        let summary = format!("UndefinedBehaviorSanitizer: {error} in {}", cut_at(file, &[":"]));
        Some(Self { summary, text: text.into(), signal: None })
    }

    /// `None` if the paragraph `text`, without its prefixes, is not about an error.
    pub fn parse_valgrind(text: &str) -> Option<Self> {
        list_frames(text).next()?;
        let is_context = |line: &str| line.starts_with("Thread ") && line.ends_with(':');
        let heading = text.lines().find(|line| !is_context(line) && !line.starts_with("--"))?;
        if let Some(rest) = heading.strip_prefix("Process terminating with default action") {
            let signal = cut_at(rest.split_once('(')?.1, &[")"]);
            return Some(Self::new("valgrind", signal, text, Some(signal)));
        }
        if heading.contains(" in loss record ") {
            let is_leak = heading.contains("definitely lost");
            return is_leak.then(|| Self::new("valgrind", LEAK, text, None));
        }
        let is_notice = heading.starts_with("Warning") || heading.ends_with(" was created");
        // The dynamic linker's `strncmp` reads whole words, which valgrind may not suppress.
        let is_linker_overread = heading.starts_with("Invalid read")
            && list_frames(text).take(2).any(|frame| frame.starts_with("is_dst "));
        (!is_notice && !is_linker_overread).then(|| Self::new("valgrind", heading, text, None))
    }

    pub fn create_signature(&self) -> Signature {
        Signature::new(FailureKind::WrongResult, &self.summary)
    }
}

/// The text of the first of `reports`, with a newline before each.
pub fn format_reports(reports: &[CheckerReport]) -> String {
    let (printed, omitted) = reports.split_at(reports.len().min(MAX_PRINTED_COUNT));
    // The report of a signal is the last, and has the backtrace.
    let printed = printed.iter().chain(omitted.iter().filter(|report| report.signal.is_some()));
    let mut text: String = printed.map(|report| format!("\n{}", report.text)).collect();
    text.extend((!omitted.is_empty()).then_some("\n[more reports omitted]"));
    BoundedText::truncate(text)
}

/// The failure that `reports` cause, if there are any. `other` is what the outcome would have been
/// without them.
pub fn create_failure(reports: &[CheckerReport], other: Option<&Outcome>) -> Option<Outcome> {
    let first = reports.first()?;
    let mut failure = Outcome::failed(first.create_signature(), &first.summary);
    failure.detail += &format_reports(reports);
    failure.finding = Some(Box::new(CHECKER_REPORT.create_binding_finding(FailureKind::Crash)));
    if let Some(other) = other.filter(|other| other.status.is_failure()) {
        failure.detail += &format!("\nalso: {}", other.detail);
        failure.backtrace.clone_from(&other.backtrace);
    }
    Some(failure)
}

/// Prints those of `reports` that no result holds, each once in a run. Leaks are omitted, since the
/// exits of the workers that run cases have them too.
pub fn print_unattributed(reports: &[CheckerReport]) {
    static PRINTED_SUMMARIES: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let mut printed = PRINTED_SUMMARIES.lock().unwrap();
    for report in reports.iter().filter(|report| !report.summary.ends_with(LEAK)) {
        if printed.insert(report.create_signature().to_string()) {
            crate::terminal::print_notice("this report belongs to no subcase:");
            crate::terminal::print_driver_output(&report.text);
        }
    }
}
