//! Finds the logs in a directory, and rejects those that are not of the latest run there.

use crate::log::{self, FILE_NAME};
use crate::{Header, Run};
use anyhow::{Context, Result, bail, ensure};
use std::path::{Path, PathBuf};

/// A run creates this file in its output directory first, and removes it once its log is written.
pub const NOT_STARTED_NAME: &str = "results.not-started";

/// The log of one device, and its path.
pub struct StoredLog {
    pub path: PathBuf,
    pub header: Header,
}

impl StoredLog {
    fn find_in(directory: &Path) -> Result<Option<Self>> {
        let path = directory.join(FILE_NAME);
        let header = path.exists().then(|| log::read_header(&path)).transpose()?;
        Ok(header.map(|header| Self { path, header }))
    }

    /// Milliseconds since the Unix epoch. Older logs do not record it.
    fn get_start_time(&self) -> u64 {
        let get_modified = || {
            let modified = self.path.metadata().and_then(|metadata| metadata.modified()).ok()?;
            Some(modified.duration_since(std::time::UNIX_EPOCH).ok()?.as_millis() as u64)
        };
        self.header.start_time.or_else(get_modified).unwrap_or(0)
    }
}

fn list_subdirectories(directory: &Path) -> Result<Vec<PathBuf>> {
    let entries = directory.read_dir();
    let entries = entries.with_context(|| format!("cannot read {}", directory.display()))?;
    let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    paths.retain(|path| path.is_dir());
    paths.sort();
    Ok(paths)
}

/// The logs that a run on several devices wrote into subdirectories of `directory`.
pub fn find_device_logs(directory: &Path) -> Result<Vec<StoredLog>> {
    let is_device_log = |StoredLog { path, header }: &StoredLog| {
        let (platform_index, device_index) = header.device.index;
        let prefix =
            format!("{platform_index}.{device_index}-{}-", header.device.format_platform_slug());
        let name = path.parent().and_then(Path::file_name).unwrap_or_default();
        header.device_count != Some(1) && name.to_string_lossy().starts_with(&prefix)
    };
    let subdirectories = list_subdirectories(directory)?;
    let logs = subdirectories.iter().filter_map(|path| StoredLog::find_in(path).ok().flatten());
    Ok(logs.filter(is_device_log).collect())
}

/// The logs of the run that had `directory` as its `--output`.
fn find_own_logs(directory: &Path) -> Result<Vec<StoredLog>> {
    let marker = directory.join(NOT_STARTED_NAME);
    ensure!(
        !marker.exists(),
        "the latest run in {} did not start, so any results there are stale\nRun it again, or \
         delete {} to read them anyway.",
        directory.display(),
        marker.display()
    );
    let mut logs = find_device_logs(directory)?;
    if let Some(expected) = logs.iter().filter_map(|log| log.header.device_count).max() {
        let (count, directory) = (logs.len(), directory.display());
        ensure!(
            count >= expected,
            "{directory} has the logs of only {count} of {expected} devices"
        );
    }
    logs.extend(StoredLog::find_in(directory)?);
    Ok(logs)
}

/// The logs of the run in `directory`, or else those of the runs in its subdirectories.
fn find_logs(directory: &Path) -> Result<Vec<StoredLog>> {
    let own = find_own_logs(directory)?;
    let mut others = list_subdirectories(directory)?;
    others.retain(|path| own.iter().all(|log| log.path.parent() != Some(path)));
    let own_time = own.iter().map(StoredLog::get_start_time).min();
    let is_merged = own.iter().all(|log| log.header.merged);
    let mut nested = Vec::new();
    for path in others {
        match find_own_logs(&path) {
            Ok(logs) => nested.extend(logs),
            Err(error) if is_merged => return Err(error),
            Err(_) => {}
        }
    }
    match nested.iter().find(|log| Some(log.get_start_time()) > own_time) {
        None => Ok(own),
        Some(_) if is_merged => Ok(nested),
        Some(newer) => bail!(
            "{} is older than {}: name the log files or the subdirectories that you mean",
            own[0].path.display(),
            newer.path.display()
        ),
    }
}

/// Reads the log at `path`, or those of the latest runs in that directory.
pub fn read_all(path: &Path) -> Result<Vec<(PathBuf, Run)>> {
    let paths = match path.is_file() {
        true => vec![path.to_owned()],
        false => find_logs(path)?.into_iter().map(|log| log.path).collect(),
    };
    ensure!(!paths.is_empty(), "no {FILE_NAME} in {} or its subdirectories", path.display());
    paths.into_iter().map(|path| log::read(&path).map(|run| (path, run))).collect()
}
