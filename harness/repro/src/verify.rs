//! Compiles a reproducer and runs it.

use crate::Symptom;
use anyhow::{Context, Result, ensure};
use std::path::Path;
use std::process::{Command, Stdio};

/// A failure that depends on timing gets this many runs.
const MAX_RUN_COUNT: usize = 3;

/// The result of the last run.
pub struct RunResult {
    /// It failed as the case did.
    pub reproduces: bool,
    /// The last lines of its stdout and stderr.
    pub output: String,
}

fn get_last_lines(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes);
    let lines: Vec<_> = text.lines().collect();
    lines[lines.len().saturating_sub(16)..].join("\n")
}

/// Uses the compiler that `CC` names, or `cc`.
/// `configure` gets the command that runs the program, and a scratch directory.
pub fn compile_and_run(
    source: &str,
    symptom: Symptom,
    configure: impl Fn(&mut Command, &Path),
) -> Result<RunResult> {
    let directory = tempfile::tempdir().context("cannot create a temporary directory")?;
    let [file, program, log] = ["repro.c", "repro", "log"].map(|name| directory.path().join(name));
    std::fs::write(&file, source).with_context(|| format!("cannot write {}", file.display()))?;
    let compiler =
        std::env::var("CC").ok().filter(|name| !name.trim().is_empty()).unwrap_or("cc".into());
    let mut words = compiler.split_whitespace();
    let mut compile = Command::new(words.next().expect("CC is not blank"));
    let compiled = compile.args(words).arg(&file).arg("-o").arg(&program).arg("-lOpenCL").output();
    let compiled = compiled.with_context(|| format!("cannot run the C compiler {compiler}"))?;
    ensure!(compiled.status.success(), "{compiler} failed:\n{}", get_last_lines(&compiled.stderr));

    let last_line = match symptom {
        Symptom::WrongResult => "FAIL: a wrong answer",
        Symptom::Crash => "FAIL: a crash",
        Symptom::Hang => "FAIL: a hang",
    };
    let run = || {
        // A file, since a process that the driver has started could hold a pipe open.
        let output = std::fs::File::create(&log)?;
        let mut command = Command::new(&program);
        command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output);
        configure(&mut command, directory.path());
        let status = command.status().context("cannot run the program")?;
        let output = get_last_lines(&std::fs::read(&log)?);
        anyhow::Ok(RunResult {
            reproduces: status.code() == Some(1) && output.ends_with(last_line),
            output,
        })
    };
    let mut trial = run()?;
    for _ in 1..MAX_RUN_COUNT {
        if !trial.reproduces && trial.output.ends_with("PASS") {
            trial = run()?;
        }
    }
    Ok(trial)
}
