//! `clvet fuzz`: runs new generated kernels, and reduces, groups and saves those that fail.

mod backlog;
mod finding;
mod trial;

use crate::cli::{self, FuzzArgs};
use crate::protocol::{Reply, Request};
use crate::supervisor::{CaseRunner, Launcher, Pool, WorkerError, stop};
use crate::{Suite, devices, terminal};
use anyhow::{Context, Result, bail, ensure};
use backlog::Backlog;
use clvet_framework::Settings;
use clvet_fuzz::Sample;
use clvet_results::report::escape_unprintable;
use clvet_results::{Depth, DeviceInfo, Exit, Status};
use finding::Finding;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Instant, SystemTime};
use trial::{FAST_ATTEMPT, Trial};

struct Campaign<'a> {
    args: &'a FuzzArgs,
    device: &'a DeviceInfo,
    runner: CaseRunner,
    first_seed: u64,
    deadline: Instant,
    started_count: AtomicU64,
    checked_count: AtomicU64,
    backlog: Mutex<Backlog<Finding>>,
    /// For each group, the path of each finding, with its number of lines.
    groups: Mutex<BTreeMap<String, BTreeMap<PathBuf, usize>>>,
    /// The file of each finding, by its group and its seed.
    saved_paths: Mutex<BTreeMap<(String, u64), PathBuf>>,
}

pub fn run_campaign(suite: &Suite, args: &FuzzArgs) -> Result<Exit> {
    let job_count = cli::resolve_job_count(args.jobs)?;
    // No kernel is built twice, so a persistent cache would only fill the disk.
    let launcher = Launcher { has_scratch_cache: true, ..Launcher::new(&args.devices)? };
    stop::install_signal_handlers()?;
    let inventory = devices::query_inventory(&launcher, false)?;
    let device = &devices::select_devices(&inventory, &args.devices)?[0];
    let Reply::Unmet(unmet) = launcher.open_device(device)?.call(&Request::FindUnmet)? else {
        bail!(WorkerError::UnexpectedReply);
    };
    let is_supported = !unmet.iter().any(|(case, requirements)| {
        case.starts_with("generated::") && requirements.iter().all(Option::is_some)
    });
    ensure!(
        is_supported,
        "this device cannot run generated kernels: `{} generated::` says why",
        suite.command
    );
    std::fs::create_dir_all(&args.output)
        .with_context(|| format!("cannot use {} for output", args.output.display()))?;
    let read_clock = || SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_micros() as u64);
    let settings = Settings { seed: 0, depth: Depth::Quick };
    let start = Instant::now();
    let campaign = Campaign {
        args,
        device,
        runner: CaseRunner::new(Pool::new(&launcher, device), settings, Default::default()),
        first_seed: args.seed.unwrap_or_else(read_clock),
        deadline: start + args.minutes,
        started_count: 0.into(),
        checked_count: 0.into(),
        backlog: Mutex::new(Backlog::new()),
        groups: Mutex::default(),
        saved_paths: Mutex::default(),
    };
    terminal::print(&escape_unprintable(&format!(
        "fuzzing {device} from seed {}\n",
        campaign.first_seed
    )));
    let result = std::thread::scope(|scope| {
        let threads: Vec<_> = (0..job_count)
            .map(|_| scope.spawn(|| campaign.run_job().inspect_err(|_| stop::request())))
            .collect();
        threads
            .into_iter()
            .try_for_each(|thread| thread.join().expect("the generator makes valid kernels"))
    });

    let (checked_count, groups) =
        (campaign.checked_count.load(Relaxed), campaign.groups.lock().unwrap());
    let rate = checked_count as f64 * 60.0 / start.elapsed().as_secs_f64();
    let mut text = format!(
        "\n{checked_count} kernels checked, {rate:.0} a minute; groups of findings: {}\n",
        groups.len()
    );
    for (group, findings) in groups.iter() {
        let (path, line_count) = findings
            .iter()
            .min_by_key(|(_, line_count)| **line_count)
            .expect("a group has a finding");
        text += &format!(
            "  {group}: {}, the shortest of {line_count} lines in {}\n",
            findings.len(),
            path.display()
        );
    }
    if !groups.is_empty() {
        let words = [
            "--device",
            &devices::format_selector(&inventory, device),
            "--cases",
            &args.output.to_string_lossy(),
            "user::",
        ];
        text += &format!("rerun: {} {}\n", suite.command, shlex::try_join(words)?);
    }
    terminal::print(&escape_unprintable(&text));
    let has_abnormal_exits = report_abnormal_exits(&campaign.runner);
    result?;
    ensure!(checked_count > 0, "no kernel could be run on this device");
    Ok(if groups.is_empty() && !has_abnormal_exits { Exit::Clean } else { Exit::Failed })
}

/// Shuts the workers down, and prints the first of their abnormal exits. Returns whether there is
/// one.
fn report_abnormal_exits(runner: &CaseRunner) -> bool {
    let exits = runner.take_conclusive_exits();
    let Some(first) = exits.first() else { return false };
    let (count, detail) = (exits.len(), &first.outcome.detail);
    terminal::print(&escape_unprintable(&format!(
        "abnormal exits of workers: {count}, such as: {detail}\n"
    )));
    terminal::print_driver_output(&first.output);
    true
}

impl Campaign<'_> {
    fn run_job(&self) -> Result<()> {
        let mut is_search_over = false;
        while Instant::now() < self.deadline && !stop::is_requested() {
            let (start, pending) =
                (Instant::now(), self.backlog.lock().unwrap().take_failure(is_search_over));
            if let Some(finding) = pending {
                self.reduce_finding(&finding)?;
                self.backlog.lock().unwrap().reduction_time += start.elapsed();
            } else if is_search_over {
                break;
            } else {
                let kernel_index = self.started_count.fetch_add(1, Relaxed);
                is_search_over = kernel_index >= self.args.kernels;
                if !is_search_over {
                    self.check_kernel(self.first_seed.wrapping_add(kernel_index))?;
                    self.backlog.lock().unwrap().search_time += start.elapsed();
                }
            }
        }
        Ok(())
    }

    /// Runs a kernel with and without optimisation, until its first failure.
    fn check_kernel(&self, seed: u64) -> Result<()> {
        let sample = Sample::generate(seed);
        for options in ["", "-cl-opt-disable"] {
            let Some(trial) = Trial::run(&self.runner, &sample, options, FAST_ATTEMPT)? else {
                break;
            };
            let is_counted = options.is_empty() && trial.status != Status::Skip;
            self.checked_count.fetch_add(is_counted.into(), Relaxed);
            if let Some(failure_class) = trial.failure_class.clone()
                && self.confirm_finding(
                    Finding { seed, options, failure_class },
                    &sample,
                    &trial,
                )?
            {
                break;
            }
        }
        Ok(())
    }
}
