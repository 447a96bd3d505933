//! Runs an external tool with a timeout.

use anyhow::{Context, Result, bail};
use std::borrow::Cow;
use std::io::{Read, Seek};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const POLL_INTERVAL: Duration = Duration::from_millis(2);
/// The first diagnostic is the most useful, and each subcase of a program stores the text.
const MAX_OUTPUT_BYTES: u64 = 1500;

pub fn get_file_name(path: &Path) -> Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}

/// Runs `command`, or kills it after `timeout`. Returns the start of its output, which an error
/// includes too.
pub fn run_tool(command: &mut Command, timeout: Duration) -> Result<String> {
    let path = Path::new(command.get_program()).to_owned();
    // A file, unlike a pipe, does not block the reader while a child of the tool keeps it open.
    let mut log = tempfile::tempfile().context("cannot create a temporary file")?;
    command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?);
    let mut child = command.spawn().with_context(|| format!("cannot start {}", path.display()))?;
    let start = Instant::now();
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break status;
        }
        if start.elapsed() > timeout {
            child.kill().and_then(|()| child.wait())?;
            bail!("{} did not finish in {:.1} s", get_file_name(&path), timeout.as_secs_f64());
        }
        // Keeps the supervisor from attributing this wait to the driver.
        clvet_cl::heartbeat::beat();
        std::thread::sleep(POLL_INTERVAL);
    };
    let mut bytes = Vec::new();
    log.rewind()?;
    log.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes)?;
    let text = String::from_utf8_lossy(&bytes).trim().to_owned();
    if !status.success() {
        bail!(
            "{} failed ({status}){}{text}",
            get_file_name(&path),
            if text.is_empty() { "" } else { ":\n" }
        );
    }
    Ok(text)
}
