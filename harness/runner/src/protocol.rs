//! The messages between supervisor and worker, as one JSON value per line.
//!
//! The supervisor sends a [`Request`]. The worker sends a `Result<Reply, String>`, whose error is
//! the reason why the request failed.

use crate::offline::Compiler;
use clvet_core::Rule;
use clvet_core::os::Channel;
use clvet_framework::{Case, Settings};
use clvet_results::{ApiUsage, Depth, DeviceInfo, Library, Outcome, ProgramFormat};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::PathBuf;

/// A worker's first argument.
pub const WORKER_FLAG: &str = "--internal-worker";
const WRAPPED_FLAG: &str = "--wrapped";
/// The file in a worker's scratch directory in which it records its stacks.
pub const STACK_FILE_NAME: &str = ".clvet-stacks";

/// The command line of a worker process.
pub struct WorkerArguments {
    pub scratch_directory: PathBuf,
    pub working_directory: PathBuf,
    /// The worker runs under `--wrapper`.
    pub is_wrapped: bool,
}

impl WorkerArguments {
    pub fn to_words(&self) -> impl Iterator<Item = &OsStr> {
        let directories = [&self.scratch_directory, &self.working_directory].map(AsRef::as_ref);
        let last_word = self.is_wrapped.then_some(WRAPPED_FLAG.as_ref());
        [WORKER_FLAG.as_ref()].into_iter().chain(directories).chain(last_word)
    }

    /// `words` are those after [`WORKER_FLAG`].
    pub fn parse(mut words: impl Iterator<Item = OsString>) -> Option<Self> {
        Some(Self {
            scratch_directory: words.next()?.into(),
            working_directory: words.next()?.into(),
            is_wrapped: words.next().is_some_and(|word| word == WRAPPED_FLAG),
        })
    }
}

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Reply: `Inventory`. `icd` is the driver that the user named.
    Inventory {
        icd: Option<PathBuf>,
        with_hashes: bool,
    },
    /// Creates the context that cases use. Reply: `Ready`.
    Open {
        device: Box<DeviceInfo>,
        program_format: ProgramFormat,
        /// For [`ProgramFormat::Spirv`].
        offline_compiler: Option<Compiler>,
    },
    /// Reply: `Ready`, if this compiler can produce SPIR-V that the device accepts.
    CheckOfflineCompiler(Compiler),
    /// Reply: `Missing`, with what the device lacks for OpenCL 3.1.
    ListMissingFor31,
    /// Replies: any number of `ActiveSubcases`, `ActiveRule` and `SubcaseOutcome`, then `Done`.
    Run {
        case: String,
        /// The path and the text of the kernel test file that defines the case, if one does.
        file: Option<(PathBuf, String)>,
        subcases: Vec<usize>,
        seed: u64,
        depth: Depth,
    },
    /// Runs a trivial kernel. Replies as for `Run`.
    CheckDevice,
    /// Reply: `Libraries`. With `loads_compiler`, a program is built first.
    HashLibraries {
        loads_compiler: bool,
    },
    /// Records every later call in this file. Reply: `Ready`.
    StartRecording(PathBuf),
    /// Reply: `Unmet`.
    FindUnmet,
    /// Creates the context that `Exec` uses. Reply: `Ready`.
    OpenForExec(Box<DeviceInfo>),
    /// Reply: `Ready`.
    Exec(ExecJob),
    /// Lets an instrumented worker go on after `ActiveSubcases` or `SubcaseOutcome`. No reply.
    Continue,
    /// Makes a hung worker write its stacks to [`STACK_FILE_NAME`]. No reply.
    RecordStacks,
    Quit,
}

impl Request {
    pub fn run(case: &Case, subcases: &[usize], settings: Settings) -> Self {
        let file = case.definition.as_ref().map(|file| {
            (std::path::absolute(&file.path).unwrap_or(file.path.clone()), file.text.clone())
        });
        let (case, subcases) = (case.name.clone(), subcases.to_vec());
        Self::Run { case, file, subcases, seed: settings.seed, depth: settings.depth }
    }

    /// This `Run` request with only `subcases`. `None` for another request, or for no subcases.
    pub fn with_subcases(&self, mut subcases: Vec<usize>) -> Option<Self> {
        let &Self::Run { ref case, ref file, seed, depth, .. } = self else { return None };
        subcases.sort_unstable();
        let (case, file) = (case.clone(), file.clone());
        (!subcases.is_empty()).then_some(Self::Run { case, file, subcases, seed, depth })
    }

    pub fn into_case_name(self) -> Option<String> {
        if let Self::Run { case, .. } = self { Some(case) } else { None }
    }
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    Inventory(Inventory),
    Ready,
    /// The worker runs under a wrapper or a sanitizer. It is sent once, before any other reply to
    /// a request.
    Instrumented,
    /// For each case, the first declared requirement of each subcase that the device does not meet.
    Unmet(BTreeMap<String, Vec<Option<String>>>),
    Missing(Vec<String>),
    /// Hashes by file name.
    Libraries(BTreeMap<String, String>),
    ActiveSubcases(Vec<usize>),
    /// The rule that a crash or a hang now violates, if it is not that of the subcase.
    ActiveRule(Option<Rule>),
    /// With the calls observed since the last reply, so that a later crash does not lose them.
    SubcaseOutcome(usize, Outcome, ApiUsage),
    /// The fields of an `ExecutionResult`, and the remaining observed calls.
    Done {
        failure: Option<Outcome>,
        must_retire_worker: bool,
        observed: ApiUsage,
    },
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Inventory {
    pub loader: Library,
    pub platforms: Vec<Platform>,
    pub absent_drivers: Vec<AbsentDriver>,
}

/// An installed driver that has no platform in the inventory.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AbsentDriver {
    /// Its `.icd` file and its library.
    pub name: String,
    /// Why it does not load. `None` if it loads and has no platform.
    pub error: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Platform {
    /// Only the platform's fields are set.
    pub info: DeviceInfo,
    pub devices: Vec<DeviceInfo>,
    /// The error of `clGetDeviceIDs`.
    pub error: Option<String>,
}

/// The paths are in a temporary directory of the supervisor.
#[derive(Serialize, Deserialize)]
pub struct ExecJob {
    pub program_path: PathBuf,
    pub is_binary: bool,
    /// Holds floats in the host's byte order, which the worker overwrites with the results.
    pub values_path: PathBuf,
    /// Where to save the program's binary.
    pub binary_path: Option<PathBuf>,
    pub kernel_name: Option<String>,
    pub global_size: usize,
    pub local_size: usize,
}

pub fn send_message(channel: &Channel, message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    channel.write_all(&line)
}
