//! Runs a suite's binary as its users do, for end-to-end tests.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

/// Inherited environment variables that would change a test's result.
const CLEARED_VARIABLES: [&str; 7] = [
    "CLVET_DEVICE",
    "CL_DEVICE_TYPE",
    "CL_PLATFORM_INDEX",
    "CL_DEVICE_INDEX",
    "CL_CONFORMANCE_RESULTS_FILENAME",
    "NEXTEST",
    "CLICOLOR_FORCE",
];

/// A temporary working directory and an environment in which to run a binary.
pub struct Sandbox {
    binary: PathBuf,
    directory: tempfile::TempDir,
    environment: BTreeMap<String, std::ffi::OsString>,
}

/// The exit code and the output of a process.
pub struct ProcessOutput {
    /// `None` after a signal.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    /// Runs use PoCL, unless their arguments or environment select another device.
    pub fn new(binary: &str) -> Self {
        let sandbox = Self {
            binary: binary.into(),
            directory: tempfile::tempdir().unwrap(),
            environment: BTreeMap::new(),
        };
        sandbox.with_env("CLVET_DEVICE", "pocl")
    }

    pub fn with_env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.set_env(name, value);
        self
    }

    pub fn set_env(&mut self, name: &str, value: impl AsRef<OsStr>) {
        self.environment.insert(name.into(), value.as_ref().into());
    }

    pub fn get_path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.directory.path().join(name)
    }

    pub fn write_file(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.get_path(name).parent().unwrap()).unwrap();
        std::fs::write(self.get_path(name), contents).unwrap();
    }

    #[track_caller]
    pub fn read_file(&self, name: &str) -> String {
        std::fs::read_to_string(self.get_path(name))
            .unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// The status of each row of a results.csv or failures.csv.
    #[track_caller]
    pub fn read_statuses(&self, name: &str) -> BTreeMap<String, String> {
        let parse_row = |line: &str| {
            let fields: Vec<_> = line.split(',').collect();
            assert!(fields.len() == 3 && fields[2].parse::<f32>().is_ok(), "{line}");
            (fields[0].to_owned(), fields[1].to_owned())
        };
        self.read_file(name).lines().map(parse_row).collect()
    }

    /// The lines of a results.jsonl.
    pub fn read_log(&self, name: &str) -> Vec<serde_json::Value> {
        self.read_file(name).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// `program` in this directory and environment, with its three streams piped.
    pub fn create_command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        for name in CLEARED_VARIABLES {
            command.env_remove(name);
        }
        command.current_dir(&self.directory).envs(&self.environment);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// `arguments` are separated by spaces.
    pub fn spawn(&self, arguments: &str) -> Child {
        self.create_command(&self.binary).args(arguments.split_whitespace()).spawn().unwrap()
    }

    pub fn run(&self, arguments: &str) -> ProcessOutput {
        self.run_with_stdin(arguments, "")
    }

    pub fn run_with_stdin(&self, arguments: &str, stdin: impl AsRef<[u8]>) -> ProcessOutput {
        let mut child = self.spawn(arguments);
        // A run with invalid arguments may exit before it reads stdin.
        child.stdin.take().unwrap().write_all(stdin.as_ref()).ok();
        ProcessOutput::wait_for(child)
    }
}

impl ProcessOutput {
    pub fn wait_for(child: Child) -> Self {
        let output = child.wait_with_output().unwrap();
        let decode = |bytes| String::from_utf8(bytes).expect("the output is UTF-8");
        Self {
            code: output.status.code(),
            stdout: decode(output.stdout),
            stderr: decode(output.stderr),
        }
    }

    #[track_caller]
    pub fn assert_exit_code(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\n{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn assert_output_contains(self, text: &str) -> Self {
        let output = format!("{}{}", self.stdout, self.stderr);
        assert!(output.contains(text), "{text:?} is not in:\n{output}");
        self
    }
}

/// Compiles the examples of the guide.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/writing-cases.md")]
struct WritingCases;
