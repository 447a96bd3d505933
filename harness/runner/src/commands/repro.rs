//! `clvet repro`: records a failing subcase, and writes the first program that reproduces it.

use super::recording::{Recording, RecordingSession, SubcaseArgs, format_skip_reason};
use crate::supervisor::{Launcher, stop};
use crate::{Suite, terminal};
use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::Args;
use clvet_framework::Case;
use clvet_repro::{Failure, FileHeader, Reproducer, Symptom};
use clvet_results::report::escape_unprintable;
use clvet_results::{Exit, Status, files};
use std::path::PathBuf;

/// The maximum timeout of a call in the reproducer of a hang.
const MAX_HANG_TIMEOUT_SECONDS: u64 = 20;

#[derive(Args)]
#[command(
    after_help = "Exit codes: 0 the file reproduces the failure; 1 it was written, but was not \
                  seen to reproduce it; 3 no file was written."
)]
pub struct ReproArgs {
    /// The file to write [default: the subcase's name, with .c]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    subcase: SubcaseArgs,
}

/// Records `subcase` alone, or with the rest of its case if it only fails there.
fn record_failure(
    session: &RecordingSession,
    case: &Case,
    subcase: usize,
) -> Result<(Symptom, Recording)> {
    let (name, device) = (case.format_subcase_name(subcase), &session.device);
    if let Some(reason) = session.find_hazard(case, subcase) {
        bail!("{name} is {reason}");
    }
    let mut recording = session.record_subcase(case, subcase)?;
    if recording.outcome.status == Status::Pass
        && case.is_batch()
        && case.runnable_subcases().len() > 1
        && case.fused_index() != Some(subcase)
    {
        recording = session.record_in_batch(case, subcase)?;
    }
    let symptom = match recording.outcome.status {
        Status::Pass => bail!("{name} passes on {device}, so there is nothing to reproduce"),
        Status::Skip => {
            bail!("{name} is skipped on {device}: {}", format_skip_reason(&recording.outcome))
        }
        Status::Fail => Symptom::WrongResult,
        Status::Crash => Symptom::Crash,
        Status::Timeout => Symptom::Hang,
    };
    Ok((symptom, recording))
}

/// The index of the first of `reproducers` that reproduces the failure, with its output. Otherwise
/// the index of the last, with a warning.
fn find_confirmed_reproducer(
    reproducers: &[Reproducer],
    heading: &FileHeader,
    launcher: &Launcher,
) -> Result<(usize, Result<String, String>)> {
    let mut warning = String::new();
    for (index, reproducer) in reproducers.iter().enumerate() {
        let source = reproducer.format_source(heading, None);
        let trial =
            clvet_repro::compile_and_run(&source, reproducer.symptom, |command, directory| {
                launcher.configure_command(command, directory);
            });
        ensure!(!stop::is_requested(), "interrupted");
        warning = match trial {
            Ok(trial) if reproducer.has_new_build_error(&trial.output, heading.detail) => continue,
            Ok(trial) if trial.reproduces => return Ok((index, Ok(trial.output))),
            Ok(trial) => format!(
                "this program did not show the failure when it was tried. It printed:\n{}",
                trial.output
            ),
            Err(error) => format!("this program could not be tried: {error:#}"),
        };
    }
    Ok((reproducers.len() - 1, Err(warning)))
}

pub fn write_reproducer(suite: &Suite, args: &ReproArgs) -> Result<Exit> {
    let selected = args.subcase.select_case()?;
    let session = RecordingSession::open(suite, &args.subcase)?;
    let (case, launcher, device) = (selected.case, &session.launcher, &session.device);
    let subcase = match selected.subcases[..] {
        [only] => only,
        _ => session
            .find_failing_subcase(&selected)?
            .with_context(|| format!("no subcase of {} fails on {device}", case.name))?,
    };
    let name = case.format_subcase_name(subcase);
    let (symptom, Recording { outcome, reported_subcase, trace }) =
        record_failure(&session, case, subcase)?;
    let failure = Failure { symptom, detail: outcome.detail, subcase: reported_subcase };
    let reproducers = clvet_repro::create_reproducers(&trace, &failure).map_err(|reason| {
        anyhow!("{name} fails, but cannot be replayed: {reason}. `clvet explain` lists its calls")
    })?;

    let max_seconds =
        if failure.symptom == Symptom::Hang { MAX_HANG_TIMEOUT_SECONDS } else { u64::MAX };
    let heading = FileHeader {
        name: &name,
        finding: outcome.finding.as_deref().context("the failure has no finding")?,
        platform: &device.platform,
        device: &device.name,
        device_index: device.index.1,
        driver_version: &device.driver_version,
        rerun: &format!("{} {name}", session.rerun_prefix),
        detail: &failure.detail,
        timeout_seconds: launcher.timeout.as_secs().clamp(1, max_seconds),
    };
    let (index, confirmation) = find_confirmed_reproducer(&reproducers, &heading, launcher)?;
    let source =
        reproducers[index].format_source(&heading, confirmation.as_ref().err().map(String::as_str));
    let path = args.output.clone().unwrap_or_else(|| {
        let file_name = format!("{}.c", name.replace("::", "-").replace('@', "-"));
        files::find_unused_path(file_name.as_ref(), source.as_bytes())
    });
    files::replace_file(&path, |out| Ok(out.write_all(source.as_bytes())?))?;

    let written = format!("wrote {} ({} lines)", path.display(), source.lines().count());
    if !reproducers[index].is_exact {
        terminal::print_notice(
            "only the case knows what is acceptable here, so the program checks whether the rejected values recur",
        );
    }
    match confirmation {
        Ok(output) => {
            terminal::print_driver_output(&output);
            terminal::print(&escape_unprintable(&format!(
                "{written}, which shows the failure of {name}\n"
            )));
            Ok(Exit::Clean)
        }
        Err(warning) => {
            terminal::print(&escape_unprintable(&format!(
                "{written}, but see the warning at its top\n"
            )));
            let (first, rest) = warning.split_once('\n').unwrap_or((&warning, ""));
            terminal::print_notice(first);
            terminal::print_driver_output(rest);
            Ok(Exit::Failed)
        }
    }
}
