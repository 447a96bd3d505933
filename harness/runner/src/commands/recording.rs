//! Runs a subcase while its calls are recorded, for `clvet repro` and `clvet explain`.

use crate::cli::DeviceArgs;
use crate::protocol::Request;
use crate::selection::{self, SelectedCase};
use crate::supervisor::{
    CapturedOutput, CaseRunner, EXTENDED_SCALE, ExecutionListener, Launcher, Pool, TimeoutPolicy,
    stop,
};
use crate::via::{self, ViaArgs};
use crate::{Suite, devices};
use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use clvet_core::Rule;
use clvet_framework::{Case, Settings};
use clvet_repro::Trace;
use clvet_results::expectations::Expectations;
use clvet_results::hazards::Hazards;
use clvet_results::{Depth, DeviceInfo, Outcome, Selection, Status, USER_AREA};
use std::path::PathBuf;
use std::sync::Arc;

/// A subcase, and the settings of the run that it was in.
#[derive(Args)]
pub struct SubcaseArgs {
    /// The whole name of a subcase or a case, or a kernel test's file, such as a finding
    name: String,
    /// The depth of the run
    #[arg(long, default_value = "quick", value_parser = crate::cli::create_depth_parser())]
    depth: Depth,
    /// The seed of the run
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Run it even if it can crash the machine on this driver
    #[arg(long)]
    run_hazardous: bool,
    /// Add the kernel tests of this file or directory, named under user::
    #[arg(long, value_name = "PATH")]
    cases: Vec<PathBuf>,
    #[command(flatten)]
    devices: DeviceArgs,
    #[command(flatten)]
    program_format: ViaArgs,
}

pub struct RecordingSession {
    pub launcher: Launcher,
    pub device: DeviceInfo,
    /// The command that reruns a subcase, without its name.
    pub rerun_prefix: String,
    settings: Settings,
    /// Holds only the hazards.
    expectations: Arc<Expectations>,
}

pub struct Recording {
    /// That of a failure has a finding.
    pub outcome: Outcome,
    /// The subcase that `outcome` was reported for. `None` if a whole batch failed.
    pub reported_subcase: Option<usize>,
    pub trace: Trace,
}

/// The outcome of `target_subcase`, or with `None` that of the first subcase to fail.
#[derive(Default)]
struct FirstFailureListener {
    target_subcase: Option<usize>,
    outcome: Outcome,
    subcase: Option<usize>,
    /// The rule that a crash or a hang violates, if it is not that of the subcase.
    active_rule: Option<Rule>,
}

impl ExecutionListener for FirstFailureListener {
    /// Recording slows a case down.
    fn set_active_subcases(&mut self, _: Vec<usize>) -> TimeoutPolicy {
        TimeoutPolicy::with_scale(EXTENDED_SCALE)
    }

    fn set_active_rule(&mut self, rule: Option<Rule>) {
        self.active_rule = rule;
    }

    fn record_outcome(&mut self, subcase: usize, outcome: Outcome) {
        let has_passed = self.subcase.is_some() && self.outcome.status == Status::Pass;
        if self.target_subcase.is_none_or(|target| target == subcase)
            && !self.outcome.status.is_failure()
            && !(has_passed && outcome.status == Status::Skip)
        {
            (self.outcome, self.subcase) = (outcome, Some(subcase));
        }
    }
}

impl SubcaseArgs {
    fn is_file(&self) -> bool {
        self.name.contains(['/', '.'])
    }

    fn list_case_paths(&self) -> Vec<PathBuf> {
        if self.is_file() { vec![PathBuf::from(&self.name)] } else { self.cases.clone() }
    }

    /// The one case that the name selects.
    pub fn select_case(&self) -> Result<SelectedCase> {
        let is_file = self.is_file();
        let filter = if is_file { format!("{USER_AREA}::") } else { self.name.clone() };
        let registry = crate::load_registry(&self.list_case_paths())?;
        let selection =
            Selection { filters: vec![filter], exact: !is_file, ..Selection::default() };
        let mut selected = selection::select_cases(registry, &selection, "")?;
        selected.retain(|selected| !is_file || selected.case.definition.is_some());
        ensure!(selected.len() == 1, "{} holds {} tests: name one file", self.name, selected.len());
        Ok(selected.remove(0))
    }
}

impl RecordingSession {
    pub fn open(suite: &Suite, args: &SubcaseArgs) -> Result<Self> {
        stop::install_signal_handlers()?;
        let launcher = args.program_format.create_launcher(&args.devices)?;
        let inventory = devices::query_inventory(&launcher, false)?;
        let selected_devices = devices::select_devices(&inventory, &args.devices)?;
        let [device] = &selected_devices[..] else {
            let listing =
                devices::format_listing(&inventory, |device| selected_devices.contains(device));
            bail!("choose one device with --device:\n{}", listing.trim_end());
        };
        via::check_offline_compiler(&launcher, device)?;
        let settings = Settings { seed: args.seed, depth: args.depth };
        let hazards = Hazards::parse(if args.run_hazardous { "" } else { suite.hazards }, device)?;
        let expectations =
            Arc::new(Expectations { hazards: hazards.into(), ..Expectations::default() });
        let rerun_prefix = super::header::format_rerun_prefix(
            suite,
            settings,
            &args.program_format,
            &args.list_case_paths(),
            &launcher,
            &inventory,
            device,
        );
        Ok(Self { launcher, device: device.clone(), rerun_prefix, settings, expectations })
    }

    /// Runs the subcases of `selected`, and returns the first that fails.
    pub fn find_failing_subcase(&self, selected: &SelectedCase) -> Result<Option<usize>> {
        let pool = Pool::new(&self.launcher, &self.device);
        let record =
            CaseRunner::new(pool, self.settings, self.expectations.clone()).run_case(selected)?;
        let failed = record.subcases.iter().find(|subcase| subcase.outcome.status.is_failure());
        let labels = &selected.case.labels;
        Ok(failed.and_then(|failed| labels.iter().position(|label| *label == failed.label)))
    }

    /// Why `subcase` must not run on the device.
    pub fn find_hazard(&self, case: &Case, subcase: usize) -> Option<String> {
        let reason = self.expectations.find_skip_reason(&case.format_subcase_name(subcase));
        reason.map(|reason| reason.to_string())
    }

    /// Records `subcase` alone. The fused subcase of a batch is all of its other subcases.
    pub fn record_subcase(&self, case: &Case, subcase: usize) -> Result<Recording> {
        match case.fused_index() == Some(subcase) {
            true => self.record_in_batch(case, subcase),
            false => self.record_calls(case, &[subcase], subcase),
        }
    }

    /// Records `subcase` with the rest of its case.
    pub fn record_in_batch(&self, case: &Case, subcase: usize) -> Result<Recording> {
        let is_safe = |&index: &usize| self.find_hazard(case, index).is_none();
        self.record_calls(case, &Vec::from_iter(case.runnable_subcases().filter(is_safe)), subcase)
    }

    /// Runs `subcases` in a new worker, for the outcome of `subcase`.
    fn record_calls(&self, case: &Case, subcases: &[usize], subcase: usize) -> Result<Recording> {
        let directory = tempfile::tempdir().context("cannot create a temporary directory")?;
        let path = directory.path().join("trace");
        let mut worker = self.launcher.open_device(&self.device)?;
        worker.call(&Request::StartRecording(path.clone()))?;
        let target_subcase = (case.fused_index() != Some(subcase)).then_some(subcase);
        let mut first = FirstFailureListener { target_subcase, ..FirstFailureListener::default() };
        let request = Request::run(case, subcases, self.settings);
        let batch_failure =
            worker.execute(&request, &mut CapturedOutput::default(), &mut first)?.failure;
        drop(worker);
        // A failure of the whole batch may belong to another subcase.
        let is_attributable =
            !first.outcome.status.is_failure() && (target_subcase.is_none() || subcases.len() == 1);
        let (mut outcome, reported_subcase) = batch_failure
            .filter(|_| is_attributable)
            .map_or((first.outcome, first.subcase), |outcome| (outcome, None));
        if let (None, Some(signature)) = (&outcome.finding, outcome.signatures.first()) {
            let rule = first.active_rule.as_ref().unwrap_or(case.get_rule(subcase));
            let version = self.device.parse_version().unwrap_or(rule.clause.since);
            outcome.finding = Some(Box::new(rule.create_finding(signature.kind, version)));
        }
        let trace = Trace::read(&path).context("cannot read the recording")?;
        Ok(Recording { outcome, reported_subcase, trace })
    }
}

/// Why a subcase with this `outcome` was skipped.
pub fn format_skip_reason(outcome: &Outcome) -> String {
    let unmet = outcome.unmet.as_ref();
    unmet.map_or(outcome.detail.clone(), |requirement| format!("it requires {requirement}"))
}
