//! `--update-baseline`: chooses the file that records each device, and writes it.

use super::directory::{BASELINE_EXTENSION, DeviceFiles, SCOPE_COUNT};
use super::{ExpectationSources, Expectations};
use crate::baseline::Baseline;
use crate::{Run, files};
use anyhow::{Context, Result, bail};
use clvet_core::signature::SignatureFormat;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

/// The new contents of the files that an update changes.
#[derive(Default)]
struct Changes(BTreeMap<PathBuf, Baseline>);

impl Changes {
    fn read(&self, path: &Path) -> Result<Baseline> {
        match self.0.get(path) {
            Some(changed) => Ok(changed.clone()),
            None if path.exists() => Baseline::read(path),
            None => Ok(Baseline::default()),
        }
    }

    fn read_layers(&self, paths: &[PathBuf]) -> Result<Baseline> {
        paths
            .iter()
            .try_fold(Baseline::default(), |all, path| Ok(all.with_overlay(&self.read(path)?)))
    }
}

/// One run, with the baseline files that apply to it, from the base to the last overlay.
struct Target<'a> {
    run: &'a Run,
    expectations: &'a Expectations,
    paths: Vec<PathBuf>,
    /// The index of the file that records the run, unless another device's run is recorded there.
    first_index: usize,
}

impl Target<'_> {
    /// The name of a repeatable result that `baseline` does not expect.
    fn find_unexpected(&self, baseline: &Baseline) -> Option<String> {
        self.run.list_outcomes(SignatureFormat::CURRENT).find_map(|(name, outcome)| {
            let gate = self.expectations.classify_with_baseline(baseline, &name, &outcome);
            (gate.is_unexpected() && !outcome.flaky).then_some(name)
        })
    }
}

/// Starts a new version of a driver as a copy of the nearest one, which stays as it is.
fn copy_nearest_version(own: &DeviceFiles) -> Result<()> {
    let nearest = own.find_nearest_version()?.filter(|nearest| nearest.version != own.version);
    let pairs = nearest.map(|nearest| nearest.list_renamed(&own.version)).transpose()?;
    for (from, to) in pairs.iter().flatten().filter(|(from, to)| from.is_file() && !to.exists()) {
        let bytes = files::read_file(from, files::MAX_LIST_MIB)?;
        files::replace_file(to, |out| Ok(out.write_all(&bytes)?))?;
    }
    Ok(())
}

/// Records each run in the baseline of `sources`, and returns the paths that were written. Shards
/// may do this at the same time.
pub fn update_baselines(
    sources: &ExpectationSources,
    runs: &[(&Run, &Expectations)],
) -> Result<Vec<PathBuf>> {
    let Some(path) = sources.baseline.as_ref().filter(|_| !runs.is_empty()) else {
        return Ok(Vec::new());
    };
    let directory = sources.get_baseline_directory().unwrap_or(files::get_parent(path));
    let lock = fs::create_dir_all(directory).and_then(|()| File::open(directory));
    let lock = lock.with_context(|| format!("cannot write {}", path.display()))?;
    // Some network file systems lock no directories; each file is still replaced atomically.
    let _ = lock.lock();

    let mut targets = Vec::new();
    for &(run, expectations) in runs {
        let (mut paths, mut first_index) = (vec![path.clone()], 0);
        if sources.get_baseline_directory().is_some() {
            let own = DeviceFiles::new(directory, &run.header);
            copy_nearest_version(&own)?;
            paths = own.list_paths(BASELINE_EXTENSION);
            let existing = paths.iter().enumerate().filter(|(_, path)| path.exists());
            let narrowest_scope = existing.map(|(index, _)| index % SCOPE_COUNT).max();
            first_index = paths.len() - SCOPE_COUNT + narrowest_scope.unwrap_or(0);
        }
        targets.push(Target { run, expectations, paths, first_index });
    }
    // A base is recorded before its overlays.
    targets.sort_by_key(|target| target.first_index);

    let mut changes = Changes::default();
    for (target_index, target) in targets.iter().enumerate() {
        let Target { run, expectations, paths, first_index } = target;
        let is_shared = |path| targets[..target_index].iter().any(|it| it.paths.contains(path));
        let index = (*first_index..paths.len()).find(|&index| !is_shared(&paths[index]));
        let index = index.unwrap_or(paths.len() - 1);
        let (base, mut own) = (changes.read_layers(&paths[..index])?, changes.read(&paths[index])?);
        own.record(&base, run, |name| expectations.flakes.matches(name));
        if index == *first_index || paths[index].exists() || !own.is_empty() {
            changes.0.insert(paths[index].clone(), own);
        }
    }
    for target in targets.iter().filter(|_| runs.len() > 1) {
        if let Some(name) = target.find_unexpected(&changes.read_layers(&target.paths)?) {
            bail!(
                "{} cannot record all devices, since {name} differs between them: give \
                 --baseline a directory, or update one device at a time into a file of its own",
                path.display()
            );
        }
    }
    for (path, baseline) in &changes.0 {
        files::replace_file(path, |out| Ok(write!(out, "{baseline}")?))?;
    }
    Ok(changes.0.into_keys().collect())
}
