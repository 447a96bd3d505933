//! Everything that is expected of one device: its baseline, flakes, skips and hazards.

mod directory;
#[cfg(test)]
mod tests;
mod update;

use crate::additions::Additions;
use crate::baseline::Baseline;
use crate::hazards::Hazards;
use crate::patterns::Patterns;
use crate::{Gate, GatePolicy, Header, Outcome, Run, Status, SubcaseRecord};
use anyhow::{Result, ensure};
use clvet_core::signature::SignatureFormat;
use directory::{BASELINE_EXTENSION, DeviceFiles};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use update::update_baselines;

/// Where expectations come from.
#[derive(Clone, Debug, Default)]
pub struct ExpectationSources {
    /// A file, or a directory with files for each driver.
    pub baseline: Option<PathBuf>,
    /// The user did not name `baseline`, so it need not have anything for the driver.
    pub is_default: bool,
    pub flakes: Vec<PathBuf>,
    pub skips: Vec<PathBuf>,
    /// The table that [`Hazards::parse`] reads.
    pub hazards: &'static str,
    /// The table that [`Additions::parse`] reads.
    pub additions: &'static str,
    /// The baseline is about to be written, so it need not exist.
    pub updating: bool,
}

impl ExpectationSources {
    pub fn get_baseline_directory(&self) -> Option<&Path> {
        let ends_in_slash = |path: &Path| path.as_os_str().as_encoded_bytes().ends_with(b"/");
        let path = self.baseline.as_deref();
        path.filter(|path| path.is_dir() || self.updating && ends_in_slash(path))
    }

    /// The names of the baseline files in the directory. `None` if there is no directory.
    pub fn list_baseline_names(&self) -> Result<Option<Vec<String>>> {
        let names = self.get_baseline_directory().map(directory::list_file_names).transpose()?;
        let is_baseline =
            |name: &String| Path::new(name).extension() == Some(BASELINE_EXTENSION.as_ref());
        Ok(names.map(|names| names.into_iter().filter(is_baseline).collect()))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Expectations {
    /// The baseline files that were read, from the base to the last overlay.
    pub paths: Vec<PathBuf>,
    /// The version of those files, if it is not the driver's.
    pub fallback_version: Option<String>,
    pub baseline: Baseline,
    pub flakes: Arc<Patterns>,
    pub skips: Arc<Patterns>,
    pub hazards: Arc<Hazards>,
    pub additions: Arc<Additions>,
    pub policy: GatePolicy,
    /// `baseline` is what another driver did, so no improvement on it has to be recorded.
    pub has_base_driver: bool,
    /// The results are about to be recorded.
    pub updating: bool,
}

impl Expectations {
    pub fn read(sources: &ExpectationSources, header: &Header) -> Result<Self> {
        let (mut flakes, mut skips) = (sources.flakes.clone(), sources.skips.clone());
        let mut paths = Vec::from_iter(sources.baseline.clone());
        let mut fallback_version = None;
        if let Some(directory) = sources.get_baseline_directory() {
            let own = DeviceFiles::new(directory, header);
            let nearest = own.find_nearest_version()?;
            ensure!(
                nearest.is_some() || sources.is_default || sources.updating,
                "{} has no baseline for {}: expected {}, or that name with another version\n\
                 Record one with --update-baseline, or choose another device with --device.",
                directory.display(),
                header.device,
                own.list_paths(BASELINE_EXTENSION)[0].display(),
            );
            let nearest = nearest.unwrap_or(own.clone());
            let find_existing = |extension| {
                let pairs =
                    own.list_paths(extension).into_iter().zip(nearest.list_paths(extension));
                pairs.filter_map(|(own, nearest)| [own, nearest].into_iter().find(|it| it.exists()))
            };
            paths = find_existing(BASELINE_EXTENSION).collect();
            flakes.extend(find_existing("flakes"));
            skips.extend(find_existing("skips"));
            fallback_version = Some(nearest.version).filter(|version| *version != own.version);
        } else if sources.updating {
            paths.retain(|path| path.exists());
        }
        let mut baseline = Baseline::default();
        for path in &paths {
            baseline = baseline.with_overlay(&Baseline::read(path)?);
        }
        Ok(Self {
            paths,
            fallback_version,
            baseline,
            flakes: Patterns::read(&flakes)?.into(),
            skips: Patterns::read(&skips)?.into(),
            hazards: Hazards::parse(sources.hazards, &header.device)?.into(),
            has_base_driver: header.base_device.is_some(),
            additions: Additions::parse(sources.additions)?.into(),
            policy: header.policy.clone(),
            updating: sources.updating,
        })
    }

    pub fn with_baseline(&self, baseline: Baseline) -> Self {
        Self { baseline, ..self.clone() }
    }

    /// The reason why the subcase `name` must not run, if there is one.
    pub fn find_skip_reason(&self, name: &str) -> Option<&str> {
        let listed = || self.skips.matches(name).then_some("listed in a skips file");
        self.hazards.find_reason(name).or_else(listed)
    }

    pub fn classify(&self, name: &str, outcome: &Outcome) -> Gate {
        self.classify_with_baseline(&self.baseline, name, outcome)
    }

    fn classify_with_baseline(&self, baseline: &Baseline, name: &str, outcome: &Outcome) -> Gate {
        let gate = match outcome {
            _ if !outcome.was_attempted() => Gate::Skip,
            Outcome { status: Status::Skip, .. } if self.is_newer_than(baseline, name) => {
                Gate::Skip
            }
            _ if self.policy.is_warning(outcome) => Gate::Warn,
            Outcome { flaky: true, .. } => Gate::Flake,
            _ => match baseline.classify(name, outcome) {
                gate if !(self.has_base_driver && gate.is_improvement()) => gate,
                Gate::ImprovedToFail => Gate::ExpectedFail,
                _ => Gate::from_status(outcome.status, None),
            },
        };
        self.apply_flake_list(name, outcome, gate)
    }

    /// Whether the subcase `name` did not exist when `baseline` recorded the unmet requirements.
    fn is_newer_than(&self, baseline: &Baseline, name: &str) -> bool {
        self.additions.get_revision(name) > baseline.suite_revision
            && baseline.get_expected_gate(name).is_none()
    }

    /// Whether `outcome` is a failure that the baseline does not list, even if only a warning.
    pub fn is_new_failure(&self, name: &str, outcome: &Outcome) -> bool {
        outcome.status.is_failure()
            && match self.classify(name, outcome) {
                Gate::Warn => !self.baseline.lists_failure(name, outcome),
                gate => gate.is_unexpected(),
            }
    }

    /// Whether `outcome` is unexpected, or is a failure whose signature an update has yet to add.
    /// A fresh worker may fail in another way than a used one, so both ways are recorded.
    pub fn needs_confirmation(&self, name: &str, outcome: &Outcome) -> bool {
        let lacks_signature = || self.baseline.get_signatures(name).is_empty();
        self.classify(name, outcome).is_unexpected()
            || self.updating && outcome.status.is_failure() && lacks_signature()
    }

    /// A flakes file accepts an intermittent failure, and a known failure that is absent.
    fn apply_flake_list(&self, name: &str, outcome: &Outcome, gate: Gate) -> Gate {
        let is_absent = gate.is_improvement() && outcome.status != Status::Fail;
        if (gate == Gate::Flake || is_absent) && self.flakes.matches(name) {
            Gate::KnownFlake
        } else {
            gate
        }
    }

    /// Sets the gate of `subcase`, and the known signatures that its failure differs from.
    pub fn classify_subcase(&self, name: &str, subcase: &mut SubcaseRecord) {
        self.set_gate(name, subcase, self.classify(name, &subcase.outcome));
    }

    fn set_gate(&self, name: &str, subcase: &mut SubcaseRecord, gate: Gate) {
        subcase.gate = gate;
        let has_changed = subcase.gate.is_unexpected() && subcase.outcome.status.is_failure();
        let has_changed = has_changed && self.baseline.get_expected_gate(name) != Some(Gate::Warn);
        let known = if has_changed { self.baseline.get_signatures(name) } else { &[] };
        subcase.known_signatures = known.to_vec();
        let is_failure = subcase.outcome.status.is_failure();
        subcase.baseline_comment =
            if is_failure { self.baseline.format_comment(name) } else { String::new() };
        subcase.is_known_warning =
            gate == Gate::Warn && self.baseline.lists_failure(name, &subcase.outcome);
    }

    /// Sets the gates of the stored results in `run` again.
    pub fn classify_run(&self, run: &mut Run) {
        let header = run.header.clone();
        visit_subcases(run, |name, subcase| {
            let outcome = header.migrate_outcome(&subcase.outcome, SignatureFormat::CURRENT);
            let gate = self.classify(name, &outcome);
            self.set_gate(name, subcase, gate);
        });
    }

    /// Applies only the policy and the flakes to the gates that `run` already has.
    pub fn adjust_gates(&self, run: &mut Run) {
        visit_subcases(run, |name, subcase| {
            let SubcaseRecord { gate, outcome, is_known_warning, .. } = subcase;
            match (*gate == Gate::Warn, self.policy.is_warning(outcome)) {
                (false, true) => (*gate, *is_known_warning) = (Gate::Warn, gate.is_known()),
                (true, false) if *is_known_warning && !outcome.is_advisory() => {
                    (*gate, *is_known_warning) = (Gate::ExpectedFail, false);
                }
                (true, false) => (*gate, *is_known_warning) = (self.classify(name, outcome), false),
                _ => {}
            }
            subcase.gate = self.apply_flake_list(name, &subcase.outcome, subcase.gate);
        });
    }
}

fn visit_subcases(run: &mut Run, visit: impl Fn(&str, &mut SubcaseRecord)) {
    for record in &mut run.records {
        for subcase in &mut record.subcases {
            visit(&crate::format_full_name(&record.case, &subcase.label), subcase);
        }
    }
}
