//! The worker: the only process that loads a driver.

mod connection;
mod exec;
mod health;
pub mod in_process;
pub mod installed;
mod inventory;
mod libraries;
mod observed;
mod program_format;

use crate::protocol::{Reply, Request, STACK_FILE_NAME, WorkerArguments};
use crate::supervisor::BoundedText;
use anyhow::{Context, Result, bail};
use clvet_cl::heartbeat::Heartbeat;
use clvet_core::Rule;
use clvet_core::os;
use clvet_framework::{Case, Definition, Observer, Registry, Settings, Target};
use clvet_results::{Depth, Exit, Outcome};
use connection::{Connection, read_requests};
use exec::ExecSession;
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::{LazyLock, mpsc};

/// Drivers compile on the calling thread, so its stack is larger than any default limit.
const STACK_BYTES: usize = 64 << 20;

/// The libraries that were loaded before any driver.
static INITIAL_LIBRARIES: LazyLock<BTreeSet<PathBuf>> = LazyLock::new(os::list_loaded_libraries);
/// The supervisor has validated the same registry, so a worker starts without that cost.
static REGISTRY: LazyLock<Registry> = LazyLock::new(|| Registry::gather().finish());

/// The `main` of a worker process. This thread reads requests, and a second one serves them.
pub fn main() -> Result<Exit> {
    const USAGE_ERROR: &str = "a worker can only be started by its supervisor";
    let arguments = WorkerArguments::parse(std::env::args_os().skip(2)).context(USAGE_ERROR)?;
    let channel = os::connect_to_parent()
        .and_then(|(channel, memory)| Heartbeat::install(memory).map(|()| channel))
        .context(USAGE_ERROR)?;
    if let Ok(directory) = std::env::current_dir() {
        clvet_cl::includes::set_base_directory(directory);
    }
    std::env::set_current_dir(&arguments.working_directory)
        .with_context(|| format!("cannot enter {}", arguments.working_directory.display()))?;
    // SAFETY: this is the only thread so far.
    unsafe { os::stop_preloading_sanitizers() };
    os::install_stack_recorder(&arguments.scratch_directory.join(STACK_FILE_NAME))?;
    let (sender, requests) = mpsc::channel();
    let reply_channel = channel.try_clone()?;
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        os::mark_calling_thread();
        let connection = Connection::new(reply_channel, requests.into_iter(), true);
        connection.announce_instrumentation(arguments.is_wrapped);
        // The state is not dropped, so the process exits with its context.
        let result = catch_unwind(AssertUnwindSafe(|| serve_requests(&connection)));
        os::exit_without_recording(i32::from(clvet_core::leak(result).is_err()));
    })?;
    for request in read_requests(channel) {
        match request? {
            Request::RecordStacks => os::record_all_threads(),
            request => drop(sender.send(request)),
        }
    }
    // The supervisor has exited, so end the driver and any process that it has started.
    os::kill_own_process_group()?;
    Ok(Exit::Unfinished)
}

/// Returns after [`Request::Quit`].
fn serve_requests(connection: &Connection) -> WorkerState<'_> {
    LazyLock::force(&INITIAL_LIBRARIES);
    let mut state = WorkerState { connection, target: None, exec_session: None };
    while let Some(request) = connection.receive_request() {
        let loads_driver = matches!(
            request,
            Request::Inventory { .. } | Request::Open { .. } | Request::OpenForExec(_)
        );
        let reply = state.handle_request(request);
        os::flush_c_stdout();
        if loads_driver {
            connection.announce_instrumentation(false);
        }
        connection.send_reply(reply);
    }
    state
}

struct WorkerState<'a> {
    connection: &'a Connection,
    target: Option<Target>,
    exec_session: Option<ExecSession>,
}

impl WorkerState<'_> {
    fn handle_request(&mut self, request: Request) -> Result<Reply> {
        Ok(match request {
            Request::Inventory { icd, with_hashes } => {
                Reply::Inventory(inventory::query_inventory(icd.as_deref(), with_hashes)?)
            }
            Request::Open { device, program_format, offline_compiler } => {
                let device = inventory::find_device(&device)?.open()?;
                program_format::install(program_format, offline_compiler, &device)?;
                self.target = Some(Target::new(&device)?);
                Reply::Ready
            }
            Request::CheckOfflineCompiler(compiler) => {
                program_format::check_compiler(&compiler, self.get_target()?.queue().device())?;
                Reply::Ready
            }
            Request::ListMissingFor31 => {
                Reply::Missing(clvet_framework::platform::opencl_3_1::list_missing_features(
                    self.get_target()?.queue().device(),
                ))
            }
            Request::Run { case, file, subcases, seed, depth } => {
                let parse_file =
                    |(path, text)| crate::create_file_registry(&case, Definition { path, text });
                let file_registry = file.map(parse_file).transpose()?;
                let registry = file_registry.as_ref().unwrap_or_else(|| &REGISTRY);
                let case = registry.find(&case).with_context(|| format!("no case {case}"))?;
                self.execute_case(case, Settings { seed, depth }, &subcases)?
            }
            Request::CheckDevice => {
                let settings = Settings { seed: 0, depth: Depth::Quick };
                let registry = health::create_registry();
                self.execute_case(&registry.cases()[0], settings, &health::LAUNCHES)?
            }
            Request::HashLibraries { loads_compiler } => {
                let context = self.get_target()?.queue().context();
                if loads_compiler {
                    clvet_cl::Program::build_online(context, health::SOURCE, "").ok();
                }
                Reply::Libraries(libraries::hash_loaded_libraries(&INITIAL_LIBRARIES)?)
            }
            Request::StartRecording(path) => {
                clvet_repro::record::start(&path, self.get_target()?.queue())?;
                Reply::Ready
            }
            Request::FindUnmet => {
                let (cases, target) = (REGISTRY.cases(), self.get_target()?);
                let find_unmet = |case: &Case| {
                    let unmet = case
                        .runnable_subcases()
                        .map(|subcase| target.find_unmet(case.get_requirements(subcase)));
                    (case.name.clone(), unmet.map(|result| result.ok().flatten()).collect())
                };
                Reply::Unmet(cases.iter().map(find_unmet).collect())
            }
            Request::OpenForExec(device) => {
                let device = inventory::find_device(&device)?;
                self.exec_session = Some(ExecSession::new(&device)?);
                Reply::Ready
            }
            Request::Exec(job) => {
                self.exec_session.as_ref().context("no device is open")?.run_job(&job)?;
                Reply::Ready
            }
            Request::Continue | Request::RecordStacks | Request::Quit => {
                bail!("unexpected request")
            }
        })
    }

    fn execute_case(&self, case: &Case, settings: Settings, subcases: &[usize]) -> Result<Reply> {
        // Discards the calls that were made outside any case.
        clvet_cl::observe::take_observations();
        let mut observer = ChannelObserver(self.connection);
        let result = case.execute(self.get_target()?, settings, subcases, &mut observer);
        Ok(Reply::Done {
            failure: result.failure.map(truncate_detail),
            must_retire_worker: result.must_retire_worker,
            observed: observed::take_observed(),
        })
    }

    fn get_target(&self) -> Result<&Target> {
        self.target.as_ref().context("no device is open")
    }
}

fn truncate_detail(outcome: Outcome) -> Outcome {
    Outcome { detail: BoundedText::truncate(outcome.detail), ..outcome }
}

/// Forwards the progress of a case to the supervisor.
struct ChannelObserver<'a>(&'a Connection);

impl Observer for ChannelObserver<'_> {
    fn set_active_subcases(&mut self, subcases: &[usize]) {
        self.0.send_boundary(Reply::ActiveSubcases(subcases.to_vec()));
    }

    fn set_active_rule(&mut self, rule: Option<&Rule>) {
        self.0.send_reply(Ok(Reply::ActiveRule(rule.cloned())));
    }

    fn report_outcome(&mut self, subcase: usize, outcome: Outcome) {
        clvet_repro::record::record_subcase_end(subcase);
        let mut outcome = truncate_detail(outcome);
        if let Some(accuracy) = &mut outcome.accuracy {
            // JSON has no infinity and no NaN.
            let errors = accuracy.curve.iter_mut().map(|(_, error)| error);
            errors
                .chain([&mut accuracy.worst])
                .for_each(|error| *error = error.abs().min(f32::MAX));
        }
        self.0.send_boundary(Reply::SubcaseOutcome(subcase, outcome, observed::take_observed()));
    }
}
