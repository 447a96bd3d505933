//! What the user sees of a run: a progress bar on a terminal, and plain lines elsewhere.

use anstyle::{AnsiColor, Style};
use clvet_results::report::escape_unprintable;
use clvet_results::triage::{Failure, Grouper};
use clvet_results::{Exit, Gate, Header, Record, StatusCounts, SubcaseRecord, format_full_name};
use indicatif::{ProgressBar, ProgressStyle};
use std::fmt::Write as _;
use std::io::{IsTerminal, Write};
use std::time::Duration;

const SUCCESS_STYLE: Style = AnsiColor::Green.on_default();
const FAILURE_STYLE: Style = AnsiColor::Red.on_default().bold();
const WARNING_STYLE: Style = AnsiColor::Yellow.on_default();
/// How many improvements and skips of one case get their details, and how many more are named.
const MAX_DETAILED_SUBCASES: usize = 3;
/// How many items of any list are printed.
const MAX_LIST_ITEMS: usize = 20;

/// Ignores a write error, so that a closed pipe, as with `head`, loses no results.
pub fn print(text: &str) {
    anstream::stdout().write_all(text.as_bytes()).ok();
}

fn eprint(text: &str) {
    anstream::stderr().write_all(text.as_bytes()).ok();
}

pub fn print_error(error: &dyn std::fmt::Display) {
    eprint(&format!(
        "{FAILURE_STYLE}error:{FAILURE_STYLE:#} {}\n",
        escape_unprintable(&format!("{error:#}"))
    ));
}

pub fn print_notice(text: &str) {
    eprint(&format!("{WARNING_STYLE}note:{WARNING_STYLE:#} {}\n", escape_unprintable(text)));
}

/// Prints what a driver printed outside any case.
pub fn print_driver_output(text: &str) {
    eprint(&quote_lines(text));
}

/// Prefixes each line of external `text`, which also keeps a CI system from executing commands in
/// it.
fn quote_lines(text: &str) -> String {
    escape_unprintable(text).lines().map(|line| format!("    | {line}\n")).collect()
}

/// One item per line, truncated if there are many.
pub fn format_list<T: std::fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    let mut items = items.into_iter();
    let mut text: String =
        items.by_ref().take(MAX_LIST_ITEMS).map(|item| format!("    {item}\n")).collect();
    if let omitted_count @ 1.. = items.count() {
        writeln!(text, "    and {omitted_count} more").unwrap();
    }
    escape_unprintable(&text).into_owned()
}

/// The verdict on a `subject`, in the format of libtest's closing line.
pub fn format_result(
    subject: &str,
    status_counts: StatusCounts,
    exit: Exit,
    elapsed: Option<Duration>,
) -> String {
    let (style, label) = match exit {
        Exit::Clean => (SUCCESS_STYLE, "ok"),
        Exit::Improved => (WARNING_STYLE, "IMPROVED"),
        Exit::Failed => (FAILURE_STYLE, "FAILED"),
        Exit::Unfinished => (FAILURE_STYLE, "INCOMPLETE"),
    };
    let time = elapsed.map(|elapsed| format!("; finished in {:.2}s", elapsed.as_secs_f64()));
    format!(
        "\n{subject} result: {style}{label}{style:#}. {status_counts}{}\n\n",
        time.unwrap_or_default()
    )
}

#[derive(Clone, Copy)]
pub struct OutputOptions {
    /// libtest-mimic prints in a format of its own, so stdout is left to it.
    pub quiet: bool,
    pub verbose: bool,
}

impl OutputOptions {
    pub fn print(self, text: &str) {
        if self.quiet { eprint(text) } else { print(text) }
    }
}

/// Prints the cases of one device as they end.
pub struct Progress {
    options: OutputOptions,
    bar: Option<ProgressBar>,
    status_counts: StatusCounts,
    /// The failures that have been printed.
    grouper: Grouper,
}

impl Progress {
    pub fn new(options: OutputOptions, case_count: usize) -> Self {
        let is_interactive = std::io::stdout().is_terminal()
            && !options.quiet
            && crate::devices::read_variable("CI").is_none();
        let bar = is_interactive
            .then(|| ProgressBar::new(case_count as u64))
            .filter(|bar| !bar.is_hidden());
        if let Some(bar) = &bar {
            let style =
                ProgressStyle::with_template("{elapsed_precise} [{bar:20}] {pos}/{len} {wide_msg}");
            bar.set_style(style.expect("the template is valid").progress_chars("=> "));
            bar.enable_steady_tick(Duration::from_millis(500));
        }
        Self { options, bar, status_counts: StatusCounts::default(), grouper: Grouper::default() }
    }

    pub fn report_record(&mut self, header: &Header, record: &Record) {
        if self.options.quiet {
            return;
        }
        record.subcases.iter().for_each(|subcase| self.status_counts.add(subcase.gate));
        let details =
            format_details(header, record, (!self.options.verbose).then_some(&mut self.grouper));
        let text = format!("test {} ... {}\n{details}", record.case, format_verdict(record));
        let Some(bar) = &self.bar else { return print(&text) };
        if !details.is_empty() {
            bar.suspend(|| print(&text));
        }
        bar.set_message(self.status_counts.to_string());
        bar.inc(1);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}

fn format_verdict(record: &Record) -> String {
    let status_counts = record.count_statuses();
    let (style, label) = match status_counts.get_exit() {
        _ if status_counts.is_all_skipped() => {
            let reason =
                record.subcases.first().map(SubcaseRecord::format_explanation).unwrap_or_default();
            return format!(
                "{WARNING_STYLE}skipped{WARNING_STYLE:#}, {}",
                escape_unprintable(&reason)
            );
        }
        Exit::Clean if status_counts.known > 0 => (WARNING_STYLE, "as expected"),
        Exit::Clean if status_counts.warned > 0 => (WARNING_STYLE, "ok"),
        Exit::Clean => (SUCCESS_STYLE, "ok"),
        Exit::Improved => (WARNING_STYLE, "IMPROVED"),
        _ => (FAILURE_STYLE, "FAILED"),
    };
    let counts = if status_counts.passed == status_counts.total() {
        String::new()
    } else {
        format!(" ({status_counts})")
    };
    format!("{style}{label}{style:#}{counts}")
}

/// The subcases of `record` that did not pass. With `grouper`, only the notable ones are printed,
/// and a failure gets its details only if it is the first of its group there.
pub fn format_details(
    header: &Header,
    record: &Record,
    mut grouper: Option<&mut Grouper>,
) -> String {
    let is_verbose = grouper.is_none();
    let is_reported = |subcase: &&SubcaseRecord| {
        header.is_notable(subcase) || is_verbose && subcase.gate != Gate::Pass
    };
    let mut other_count = 0;
    let (detailed, remaining): (Vec<_>, Vec<_>) =
        record.subcases.iter().filter(is_reported).partition(|subcase| {
            match (&mut grouper, Failure::new(record, subcase)) {
                (None, _) => true,
                (Some(grouper), Some(failure)) => grouper.add_failure(failure),
                (Some(_), None) => {
                    other_count += 1;
                    other_count <= MAX_DETAILED_SUBCASES
                }
            }
        });
    let mut text: String =
        detailed.iter().map(|subcase| format_subcase(header, record, subcase)).collect();
    if !remaining.is_empty() {
        let format_item = |subcase: &&SubcaseRecord| {
            format_full_name(&format!("{} ", subcase.gate), &subcase.label)
        };
        let mut items: Vec<_> =
            remaining.iter().take(MAX_DETAILED_SUBCASES).map(format_item).collect();
        items.extend(
            (remaining.len() > items.len())
                .then(|| format!("and {} more", remaining.len() - items.len())),
        );
        writeln!(text, "  as above: {}", items.join(", ").trim_end()).unwrap();
    }
    if !record.output.is_empty() && (is_verbose || !detailed.is_empty()) {
        write!(text, "  driver output:\n{}", quote_lines(&record.output)).unwrap();
    }
    text
}

fn format_subcase(header: &Header, record: &Record, subcase: &SubcaseRecord) -> String {
    let style = if subcase.gate.is_regression() { FAILURE_STYLE } else { WARNING_STYLE };
    let (name, explanation) =
        (record.format_subcase_name(subcase), quote_lines(&subcase.format_explanation()));
    let mut text =
        format!("  {style}{}{style:#} {}\n{explanation}", subcase.gate, escape_unprintable(&name));
    if subcase.outcome.status.is_failure() {
        let rerun = header.format_rerun_command(record, subcase);
        let lines = format!("{}\nrerun: {rerun}", record.format_citation(subcase));
        text.extend(escape_unprintable(&lines).lines().map(|line| format!("    {line}\n")));
    }
    text
}
