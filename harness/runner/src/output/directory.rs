//! One directory of results. Only what clvet wrote there is ever replaced or deleted.

use anyhow::{Context, Result, bail, ensure};
use clvet_results::log::{self, FILE_NAME, PREVIOUS_NAME};
use clvet_results::{files, stored};
use std::cell::OnceCell;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

/// Lists the hash and the name of each table and report that clvet has written in its directory.
const MANIFEST_NAME: &str = ".clvet-manifest";
/// The directory itself is not locked, since an update locks it if it holds a baseline.
const LOCK_NAME: &str = ".clvet-lock";
/// No report is larger, in MiB.
const MAX_REPORT_MIB: u64 = 2048;

fn format_manifest_line(name: &str, contents: &[u8]) -> String {
    format!("{:032x} {name}\n", xxhash_rust::xxh3::xxh3_128(contents))
}

/// What identifies the reports that clvet wrote in a directory.
enum Provenance {
    /// The text of the manifest.
    Manifest(String),
    /// There is a log but no manifest: earlier releases wrote none, and archives often omit hidden
    /// files.
    LogOnly,
    Unknown,
}

/// A directory that no other run writes to.
pub struct Directory {
    pub path: PathBuf,
    _lock: File,
}

impl Directory {
    pub fn lock(path: &Path) -> Result<Self> {
        let open = |()| File::options().create(true).append(true).open(path.join(LOCK_NAME));
        let lock = fs::create_dir_all(path).and_then(open);
        let lock = lock.with_context(|| format!("cannot use {} for output", path.display()))?;
        // Any other error means a file system without locks, which is accepted.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            bail!("another clvet is writing to {}: give each run its own --output", path.display());
        }
        Ok(Self { path: path.to_owned(), _lock: lock })
    }

    /// Reads what identifies the reports that clvet wrote here.
    fn read_provenance(&self) -> Provenance {
        if let Ok(manifest) = fs::read_to_string(self.path.join(MANIFEST_NAME)) {
            return Provenance::Manifest(manifest);
        }
        let has_log = [FILE_NAME, PREVIOUS_NAME].iter().any(|name| self.path.join(name).exists())
            || stored::find_device_logs(&self.path).is_ok_and(|logs| !logs.is_empty());
        if has_log { Provenance::LogOnly } else { Provenance::Unknown }
    }

    /// Whether the file `name` is an unmodified table or report of clvet. `provenance` is filled on
    /// first use, so that one operation reads it at most once.
    fn has_own_report(&self, name: &str, provenance: &OnceCell<Provenance>) -> bool {
        let path = self.path.join(name);
        if !clvet_results::report::list_file_names().any(|it| it == name) || !path.is_file() {
            return false;
        }
        let read_contents = || files::read_file(&path, MAX_REPORT_MIB);
        match provenance.get_or_init(|| self.read_provenance()) {
            Provenance::Manifest(manifest) => read_contents()
                .is_ok_and(|contents| manifest.contains(&format_manifest_line(name, &contents))),
            Provenance::LogOnly => read_contents().is_ok_and(|contents| {
                clvet_results::report::is_generated(name, &String::from_utf8_lossy(&contents))
            }),
            Provenance::Unknown => false,
        }
    }

    /// Deletes the tables and reports of an earlier run, which can be regenerated from its log,
    /// unless they are among `inputs`.
    pub fn remove_reports(&self, inputs: &[PathBuf]) -> Result<()> {
        let provenance = OnceCell::new();
        for name in clvet_results::report::list_file_names() {
            let path = self.path.join(name);
            if self.has_own_report(name, &provenance) && !contains_path(inputs, &path) {
                fs::remove_file(&path)
                    .with_context(|| format!("cannot remove {}", path.display()))?;
            }
        }
        Ok(())
    }

    /// Renames the log of an earlier run, if there is one.
    pub fn rotate_log(&self) -> Result<()> {
        let (path, previous) = (self.path.join(FILE_NAME), self.path.join(PREVIOUS_NAME));
        if log::read_header(&path).is_ok() {
            if log::read_header(&previous).is_err() {
                self.check_replaceable([PREVIOUS_NAME], &[])?;
            }
            fs::rename(&path, previous)
                .with_context(|| format!("cannot rename {}", path.display()))?;
        }
        Ok(())
    }

    /// Fails if writing one of the files `names` would replace a user's file or one of `inputs`.
    pub fn check_replaceable<'a>(
        &self,
        names: impl IntoIterator<Item = &'a str>,
        inputs: &[PathBuf],
    ) -> Result<()> {
        const HINT: &str = "move it, or choose another --output";
        let provenance = OnceCell::new();
        for name in names {
            let path = self.path.join(name);
            ensure!(
                !contains_path(inputs, &path),
                "{} is an input of this run, and its results would replace it: {HINT}",
                path.display()
            );
            ensure!(
                !path.is_file() || self.has_own_report(name, &provenance),
                "{} is not as an earlier run here wrote it, and would be replaced: {HINT}",
                path.display()
            );
        }
        Ok(())
    }

    /// Writes tables or reports, each with its name. The manifest comes first, so that a killed
    /// run leaves no file that it does not list.
    pub fn write_reports(&self, reports: &[(&str, Vec<u8>)]) -> Result<()> {
        let manifest: String =
            reports.iter().map(|(name, contents)| format_manifest_line(name, contents)).collect();
        let write = |name: &str, contents: &[u8]| {
            files::replace_file(&self.path.join(name), |out| Ok(out.write_all(contents)?))
        };
        write(MANIFEST_NAME, manifest.as_bytes())?;
        let mut results = Vec::new();
        for (name, contents) in reports {
            // The user may have created the file during the run.
            results.push(self.check_replaceable([*name], &[]).and_then(|()| write(name, contents)));
        }
        results.into_iter().collect()
    }
}

/// Whether `path`, which need not exist, resolves to the same file as one of `paths`.
fn contains_path(paths: &[PathBuf], path: &Path) -> bool {
    let path = files::resolve_path(path);
    paths.iter().any(|other| files::resolve_path(other) == path)
}
