//! Confirms, reduces and saves a kernel that failed.

use super::Campaign;
use super::trial::{CONFIRMING_ATTEMPT, FAST_ATTEMPT, FailureClass, Trial};
use crate::terminal;
use anyhow::{Context, Result};
use clvet_fuzz::Sample;
use clvet_results::report::escape_unprintable;
use clvet_results::{Status, files};
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// The maximum number of kernels that one reduction runs.
const MAX_REDUCTION_TRIALS: usize = 1000;
/// How long a reduction may continue past the end of the campaign.
const REDUCTION_GRACE_PERIOD: Duration = Duration::from_mins(1);
const UNREDUCED_GROUP: &str = "unreduced";

/// A generated kernel that has failed.
pub struct Finding {
    pub seed: u64,
    pub options: &'static str,
    pub failure_class: FailureClass,
}

impl Campaign<'_> {
    /// Puts a failure that repeats into the backlog. Returns false if the kernel was only slow.
    pub fn confirm_finding(
        &self,
        finding: Finding,
        sample: &Sample,
        first_trial: &Trial,
    ) -> Result<bool> {
        // Saved first, so that an error or an interruption does not lose it.
        self.save_finding(UNREDUCED_GROUP, &finding, sample, first_trial)?;
        let confirmation = Trial::run(&self.runner, sample, finding.options, CONFIRMING_ATTEMPT)?;
        let Some(confirmation) = confirmation else { return Ok(true) };
        match confirmation.failure_class.clone() {
            Some(failure_class) => {
                self.save_finding(UNREDUCED_GROUP, &finding, sample, &confirmation)?;
                let barriers =
                    sample.list_features().into_iter().find(|word| word.contains("barrier"));
                let kind = format!("{failure_class:?} {} {barriers:?}", finding.options);
                self.backlog
                    .lock()
                    .unwrap()
                    .add_failure(kind, Finding { failure_class, ..finding });
            }
            None if first_trial.status == Status::Timeout => {
                return self.remove_unreduced(&finding).map(|()| false);
            }
            None => self.move_to_group(
                &["intermittent", finding.failure_class.kind_name],
                &finding,
                sample,
                first_trial,
            )?,
        }
        Ok(true)
    }

    /// Saves the smallest kernel that has the failure class in a fresh worker too.
    pub fn reduce_finding(&self, finding: &Finding) -> Result<()> {
        let run =
            |sample: &Sample, attempt_options| {
                let trial = Trial::run(&self.runner, sample, finding.options, attempt_options)?;
                anyhow::Ok(trial.map(|trial| {
                    (trial.failure_class.as_ref() == Some(&finding.failure_class), trial)
                }))
            };
        let (mut steps, mut trial_count, mut is_finished, mut error) = (Vec::new(), 0, true, None);
        Sample::generate(finding.seed).reduce(&mut |candidate| {
            trial_count += 1;
            let has_time = trial_count <= MAX_REDUCTION_TRIALS
                && Instant::now() < self.deadline + REDUCTION_GRACE_PERIOD;
            let result = has_time.then(|| run(candidate, FAST_ATTEMPT)).and_then(|result| {
                result.unwrap_or_else(|trial_error| error.replace(trial_error).and(None))
            });
            is_finished = result.is_some();
            let (reproduces, _) = result?;
            steps.extend(reproduces.then(|| candidate.clone()));
            Some(reproduces)
        });
        error.map_or(Ok(()), Err)?;
        // A step may have failed by chance or from the short timeout, so backtrack with a doubling
        // stride.
        let mut stride = 1;
        while let Some(sample) = steps.pop() {
            let Some((reproduces, trial)) = run(&sample, CONFIRMING_ATTEMPT)? else { break };
            if reproduces {
                let traits = match &finding.failure_class.abort_slug {
                    _ if !is_finished => vec!["partly_reduced"],
                    Some(slug) => vec![slug.as_str()],
                    None => sample.list_features(),
                };
                let words = [vec![finding.failure_class.kind_name], traits].concat();
                return self.move_to_group(&words, finding, &sample, &trial);
            }
            steps.truncate(steps.len().saturating_sub(stride));
            (stride, is_finished) = (2 * stride, false);
        }
        Ok(())
    }

    /// Moves a finding into the group with these words in its name.
    fn move_to_group(
        &self,
        words: &[&str],
        finding: &Finding,
        sample: &Sample,
        trial: &Trial,
    ) -> Result<()> {
        let (group, line_count) = (words.join("-"), sample.render_source().lines().count());
        let path = self.save_finding(&group, finding, sample, trial)?;
        let message =
            format!("seed {}: {group}, {line_count} lines: {}\n", finding.seed, path.display());
        terminal::print(&escape_unprintable(&message));
        self.remove_unreduced(finding)
    }

    /// The file that this campaign has saved `finding` to in `group`.
    fn find_saved_path(&self, group: &str, finding: &Finding) -> Option<PathBuf> {
        self.saved_paths.lock().unwrap().get(&(group.to_owned(), finding.seed)).cloned()
    }

    fn save_finding(
        &self,
        group: &str,
        finding: &Finding,
        sample: &Sample,
        trial: &Trial,
    ) -> Result<PathBuf> {
        let directory = self.args.output.join(group);
        std::fs::create_dir_all(&directory)
            .with_context(|| format!("cannot create {}", directory.display()))?;
        let comment = format!("Seed {} on {}\n{}", finding.seed, self.device, trial.detail);
        let text = sample.render_test_file(finding.options, &escape_unprintable(&comment));
        // A file of an earlier campaign may have been edited since.
        let path = self.find_saved_path(group, finding).unwrap_or_else(|| {
            files::find_unused_path(
                &directory.join(format!("seed_{}.cl", finding.seed)),
                text.as_bytes(),
            )
        });
        self.saved_paths.lock().unwrap().insert((group.into(), finding.seed), path.clone());
        files::replace_file(&path, |out| Ok(out.write_all(text.as_bytes())?))?;
        let line_count = sample.render_source().lines().count();
        self.groups
            .lock()
            .unwrap()
            .entry(group.into())
            .or_default()
            .insert(path.clone(), line_count);
        Ok(path)
    }

    fn remove_unreduced(&self, finding: &Finding) -> Result<()> {
        let saved =
            self.saved_paths.lock().unwrap().remove(&(UNREDUCED_GROUP.into(), finding.seed));
        let (Some(path), mut groups) = (saved, self.groups.lock().unwrap()) else { return Ok(()) };
        groups.entry(UNREDUCED_GROUP.into()).or_default().remove(&path);
        groups.retain(|_, findings| !findings.is_empty());
        std::fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))
    }
}
