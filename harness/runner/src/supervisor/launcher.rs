//! Starts workers, each in a scratch directory, since drivers write files to their
//! working directory.

use super::host::Host;
use super::timeouts::Instrumentation;
use super::{RunError, Worker, Wrapper};
use crate::cli::DeviceArgs;
use crate::offline::Compiler;
use crate::protocol::{Request, WorkerArguments};
use anyhow::{Context, Result, ensure};
use clvet_cl::heartbeat::Heartbeat;
use clvet_core::os::{self, Channel, ChildProcess};
use clvet_results::environment::is_opencl_variable;
use clvet_results::{DeviceInfo, ProgramFormat};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Once;
use std::time::Duration;

const DEFAULT_TIMEOUT: Duration = Duration::from_mins(1);
/// A variable with one of these words in its name may hold paths.
const PATH_WORDS: [&str; 11] = [
    "DIR",
    "DIRS",
    "FILE",
    "FILENAMES",
    "FILES",
    "HOME",
    "LAYERS",
    "PATH",
    "PRELOAD",
    "TMPDIR",
    "VENDORS",
];
/// The variables that set the directories of drivers' kernel caches.
const CACHE_VARIABLES: [&str; 5] = [
    "CUDA_CACHE_PATH",
    "MESA_SHADER_CACHE_DIR",
    "NEO_CACHE_DIR",
    "POCL_CACHE_DIR",
    "XDG_CACHE_HOME",
];
/// Other variables whose paths need not exist yet.
const OUTPUT_VARIABLES: [&str; 2] = ["GCOV_PREFIX", "LLVM_PROFILE_FILE"];

#[derive(Clone)]
pub struct Launcher {
    pub icd: Option<PathBuf>,
    pub timeout: Duration,
    /// The user gave `timeout`, so it does not grow on a slow device.
    pub is_timeout_fixed: bool,
    pub program_format: ProgramFormat,
    /// For [`ProgramFormat::Spirv`].
    pub offline_compiler: Option<Compiler>,
    /// Where workers run, instead of their scratch directories.
    pub working_directory: Option<PathBuf>,
    /// A worker's driver keeps its kernel cache in the scratch directory.
    pub has_scratch_cache: bool,
    pub wrapper: Option<Wrapper>,
    /// Workers are threads of this process, and one runs at a time.
    pub is_in_process: bool,
}

/// `value` with each relative path in it made absolute, if it has one.
fn make_paths_absolute(name: &str, value: &OsStr, base_directory: &Path) -> Option<OsString> {
    let has_path_word = name.split('_').any(|word| PATH_WORDS.contains(&word));
    let is_output = CACHE_VARIABLES.contains(&name)
        || OUTPUT_VARIABLES.contains(&name)
        || is_opencl_variable(name) && name.ends_with("_DIR");
    // A bare word that names no file may be a library's name or an option.
    let is_relative_path = |item: &Path| {
        item.is_relative()
            && !item.as_os_str().is_empty()
            && (is_output
                || has_path_word && base_directory.join(item).exists()
                || is_opencl_variable(name) && (item.starts_with(".") || item.starts_with("..")))
    };
    let items = || std::env::split_paths(value);
    let resolve =
        |item: PathBuf| if is_relative_path(&item) { base_directory.join(item) } else { item };
    let has_relative_path = items().any(|item| is_relative_path(&item));
    has_relative_path.then(|| std::env::join_paths(items().map(resolve)).ok()).flatten()
}

impl Launcher {
    pub fn new(args: &DeviceArgs) -> Result<Self> {
        let canonicalize_icd =
            |icd: &PathBuf| icd.canonicalize().with_context(|| format!("--icd {}", icd.display()));
        if let Some(path) = &args.working_directory {
            ensure!(path.is_dir(), "--working-directory {}: not a directory", path.display());
        }
        Ok(Self {
            icd: args.icd.as_ref().map(canonicalize_icd).transpose()?,
            timeout: args.timeout.unwrap_or(DEFAULT_TIMEOUT),
            is_timeout_fixed: args.timeout.is_some(),
            program_format: ProgramFormat::Source,
            offline_compiler: None,
            working_directory: args.working_directory.clone(),
            has_scratch_cache: false,
            wrapper: args.wrapper.clone(),
            is_in_process: false,
        })
    }

    /// Sets the directory and the environment of a `command` that loads the driver.
    pub fn configure_command(&self, command: &mut Command, scratch_directory: &Path) {
        command.current_dir(self.working_directory.as_deref().unwrap_or(scratch_directory));
        self.configure_environment(command, scratch_directory);
    }

    fn configure_environment(&self, command: &mut Command, scratch_directory: &Path) {
        let base_directory = std::env::current_dir().unwrap_or_default();
        for (name, value) in std::env::vars_os() {
            let absolute = make_paths_absolute(&name.to_string_lossy(), &value, &base_directory);
            command.envs(absolute.map(|value| (name, value)));
        }
        command.envs(self.list_icd_variables());
        if self.has_scratch_cache {
            command.envs(CACHE_VARIABLES.map(|name| (name, scratch_directory)));
        }
    }

    /// The variables that make the loader use `--icd`.
    fn list_icd_variables(&self) -> impl Iterator<Item = (&str, &PathBuf)> {
        // ocl-icd takes a library from the first, and Khronos's loader from the second.
        // ocl-icd 2.3.5 reads both, and the inventory omits the repeated platform.
        self.icd.iter().flat_map(|icd| [("OCL_ICD_VENDORS", icd), ("OCL_ICD_FILENAMES", icd)])
    }

    pub fn spawn_worker(&self) -> Result<Worker> {
        let scratch_directory = tempfile::TempDir::with_prefix("clvet-worker-")
            .context("cannot create a scratch directory for a worker in TMPDIR")?;
        let heartbeat = Heartbeat::new().context("cannot allocate a worker's shared memory")?;
        let (host, instrumentation) = if self.is_in_process {
            (self.spawn_thread()?, Some(Instrumentation::Debugger))
        } else {
            let host = self.spawn_process(scratch_directory.path(), &heartbeat)?;
            (host, self.wrapper.is_some().then_some(Instrumentation::Wrapper))
        };
        let mut worker = Worker::new(host, heartbeat, scratch_directory, self.timeout);
        worker.watchdog.instrumentation = instrumentation;
        worker.watchdog.fixed_seconds = self.is_timeout_fixed.then_some(self.timeout.as_secs_f64());
        Ok(worker)
    }

    /// The process starts in the current directory, to which the paths in the options of a wrapper
    /// or a sanitizer are relative.
    fn spawn_process(
        &self,
        scratch_directory: &Path,
        heartbeat: &Heartbeat,
    ) -> Result<(Host, Channel)> {
        let (mut command, description) = match &self.wrapper {
            Some(wrapper) => (wrapper.create_command(), format!("--wrapper '{wrapper}'")),
            None => (os::create_self_command("clvet"), "a worker".into()),
        };
        let arguments = WorkerArguments {
            scratch_directory: std::path::absolute(scratch_directory)?,
            working_directory: self.working_directory.clone().unwrap_or(scratch_directory.into()),
            is_wrapped: self.wrapper.is_some(),
        };
        command.args(arguments.to_words());
        self.configure_environment(&mut command, scratch_directory);
        let (process, channel) = ChildProcess::spawn(command, heartbeat.shared_memory())
            .with_context(|| format!("cannot start {description}"))?;
        Ok((Host::Process(process), channel))
    }

    fn spawn_thread(&self) -> Result<(Host, Channel)> {
        static CONFIGURATION: Once = Once::new();
        // SAFETY: the first worker lists the devices, before any other thread exists.
        CONFIGURATION.call_once(|| unsafe {
            self.list_icd_variables().for_each(|(name, value)| std::env::set_var(name, value));
            os::stop_preloading_sanitizers();
        });
        let (thread, channel) = crate::worker::in_process::spawn_thread()?;
        Ok((Host::Thread(Some(thread)), channel))
    }

    /// Starts a worker with the context that cases use on `device`.
    pub fn open_device(&self, device: &DeviceInfo) -> Result<Worker, RunError> {
        let request = Request::Open {
            device: Box::new(device.clone()),
            program_format: self.program_format,
            offline_compiler: self.offline_compiler.clone(),
        };
        self.spawn_with_context(device, &request)
    }

    /// Starts a worker with the context that `clvet exec` uses on `device`.
    pub fn open_device_for_exec(&self, device: &DeviceInfo) -> Result<Worker, RunError> {
        self.spawn_with_context(device, &Request::OpenForExec(Box::new(device.clone())))
    }

    /// What the driver prints during `request` belongs to no case.
    fn spawn_with_context(
        &self,
        device: &DeviceInfo,
        request: &Request,
    ) -> Result<Worker, RunError> {
        let mut worker = self.spawn_worker()?;
        worker
            .call(request)
            .map_err(|error| RunError::OpenFailed(device.to_string(), error.into()))?;
        worker.reset_memory_growth();
        Ok(worker)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_relative_paths_in_variables_become_absolute() {
        let base = Path::new(env!("CARGO_MANIFEST_DIR"));
        for (name, value, expected) in [
            ("LD_LIBRARY_PATH", "/lib:src", Some("/lib:BASE/src")),
            ("POCL_CACHE_DIR", "absent", Some("BASE/absent")),
            ("OCLGRIND_LOG", "./log", Some("BASE/./log")),
            ("OPENCL_DYLIB_PATH", "libOpenCL.so.1", None),
            ("POCL_DEVICES", "src", None),
            ("POCL_CACHE_DIR", "", None),
        ] {
            let expected = expected.map(|it| it.replace("BASE", base.to_str().unwrap()).into());
            assert_eq!(make_paths_absolute(name, value.as_ref(), base), expected, "{name}");
        }
    }
}
