//! The output directory: a log and tables for each device, and reports on them all.

mod directory;

use crate::devices::read_variable;
use anyhow::{Context, Result, bail};
use clvet_results::log::{self, FILE_NAME, Writer};
use clvet_results::stored::{self, NOT_STARTED_NAME};
use clvet_results::{Header, Run, files};
use directory::Directory;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

pub struct OutputDirectory {
    root: Directory,
    /// One for each device, where there are several.
    subdirectories: Vec<Directory>,
    /// The logs of an earlier run in subdirectories, as of the last scan.
    device_log_paths: Vec<PathBuf>,
    /// The files that the run reads, which may be in this directory.
    inputs: Vec<PathBuf>,
    is_resuming: bool,
}

/// Milliseconds since the Unix epoch, for [`Header::start_time`].
pub fn get_current_time() -> Option<u64> {
    std::time::UNIX_EPOCH.elapsed().ok().map(|time| time.as_millis() as u64)
}

impl OutputDirectory {
    pub fn lock(path: &Path, inputs: Vec<PathBuf>, is_resuming: bool) -> Result<Self> {
        let (subdirectories, device_log_paths) = Default::default();
        Ok(Self {
            root: Directory::lock(path)?,
            subdirectories,
            device_log_paths,
            inputs,
            is_resuming,
        })
    }

    /// Marks an earlier run's results as stale. A run does this first, so that they cannot be
    /// mistaken for its own if it fails to start.
    pub fn invalidate(&mut self) -> Result<()> {
        let text = b"The latest run in this directory did not start. Any results here are stale.\n";
        files::replace_file(
            &self.root.path.join(NOT_STARTED_NAME),
            |out| Ok(out.write_all(text)?),
        )?;
        self.scan_device_logs()?;
        self.clear_earlier_run(|_| self.is_resuming)
    }

    fn scan_device_logs(&mut self) -> Result<()> {
        let logs = stored::find_device_logs(&self.root.path)?;
        self.device_log_paths = logs.into_iter().map(|log| log.path).collect();
        Ok(())
    }

    /// Removes the reports of the earlier run, and renames each of its logs unless `keeps_log`
    /// holds for its directory.
    fn clear_earlier_run(&self, keeps_log: impl Fn(&Path) -> bool) -> Result<()> {
        let clear = |directory: &Directory| {
            directory.remove_reports(&self.inputs)?;
            if keeps_log(&directory.path) { Ok(()) } else { directory.rotate_log() }
        };
        clear(&self.root)?;
        for path in self.device_log_paths.iter().map(|path| files::get_parent(path)) {
            match self.subdirectories.iter().find(|directory| directory.path == path) {
                Some(directory) => clear(directory)?,
                None => clear(&Directory::lock(path)?)?,
            }
        }
        Ok(())
    }

    fn get_directory(&self, device_index: usize) -> &Directory {
        self.subdirectories.get(device_index).unwrap_or(&self.root)
    }

    /// Chooses each run's directory. When resuming, gives it the records that it has there.
    pub fn prepare_runs(&mut self, runs: &mut [Run]) -> Result<()> {
        let mut names = HashSet::new();
        for run in runs.iter().filter(|_| runs.len() > 1) {
            // Runs from different machines may have the same index and driver.
            let base_name = run.header.device.format_directory_name();
            let numbered = (2..).map(|number| format!("{base_name}-{number}"));
            let name = [base_name.clone()]
                .into_iter()
                .chain(numbered)
                .find(|name| names.insert(name.clone()));
            let path = self.root.path.join(name.unwrap_or_default());
            self.subdirectories.push(Directory::lock(&path)?);
        }
        self.scan_device_logs()?;
        let device_count = runs.len();
        for (device_index, run) in runs.iter_mut().enumerate() {
            run.header.device_count = Some(device_count);
            let directory = self.get_directory(device_index);
            let path = directory.path.join(FILE_NAME);
            let has_own_log = match device_count {
                1 => log::read_header(&path).is_ok(),
                _ => self.device_log_paths.contains(&path),
            };
            if !has_own_log {
                directory.check_replaceable([FILE_NAME], &self.inputs)?;
            } else if self.is_resuming {
                run.records = read_interrupted_run(&path, &run.header)?.records;
            }
            directory.check_replaceable(clvet_results::report::list_table_names(), &self.inputs)?;
        }
        self.root.check_replaceable(clvet_results::report::list_report_names(), &self.inputs)
    }

    /// Writes the logs of `runs`, and opens them for more records. Call [`Self::prepare_runs`]
    /// first.
    pub fn open_logs(&self, runs: &[Run]) -> Result<Vec<Writer>> {
        let is_used =
            |path: &Path| (0..runs.len()).any(|index| self.get_directory(index).path == path);
        self.clear_earlier_run(|path| self.is_resuming && is_used(path))?;
        let write = |(index, run)| log::write(&self.get_directory(index).path, run);
        let logs = runs.iter().enumerate().map(write).collect::<Result<_>>()?;
        let marker = self.root.path.join(NOT_STARTED_NAME);
        if marker.exists() {
            let removed = std::fs::remove_file(&marker);
            removed.with_context(|| format!("cannot remove {}", marker.display()))?;
        }
        Ok(logs)
    }

    pub fn write_reports(&self, runs: &[Run]) -> Result<()> {
        let mut reports = clvet_results::report::render_reports(runs)?;
        for (device_index, run) in runs.iter().enumerate() {
            let tables = clvet_results::report::render_tables(run)?;
            match self.subdirectories.get(device_index) {
                Some(directory) => directory.write_reports(&tables)?,
                None => reports.extend(tables),
            }
        }
        self.root.write_reports(&reports)
    }
}

/// The run in the log at `path`, if the run of `header` can continue it.
fn read_interrupted_run(path: &Path, header: &Header) -> Result<Run> {
    let stored = log::read(path)?;
    let shard = stored.header.shard;
    let other_shard = (shard != header.shard).then(|| format!("it is shard {shard}"));
    if let Some(conflict) = stored.header.find_conflict(header).or(other_shard) {
        bail!("cannot resume the run in {}, as {conflict}", files::get_parent(path).display());
    }
    Ok(stored)
}

/// Writes the results file of the Khronos CTS, if its environment variable is set.
pub fn write_cts_results(runs: &[Run]) -> Result<()> {
    read_variable("CL_CONFORMANCE_RESULTS_FILENAME")
        .map_or(Ok(()), |path| clvet_results::report::write_cts_json(path.as_ref(), runs))
}
