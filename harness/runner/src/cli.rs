//! The command line.

use clap::builder::{NonEmptyStringValueParser, PossibleValuesParser, TypedValueParser};
use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum};
use clvet_results::expectations::ExpectationSources;
use clvet_results::{Class, Depth, GatePolicy, Shard};
use std::path::{Path, PathBuf};
use std::time::Duration;

const MAX_JOB_COUNT: usize = 1024;

const EXIT_CODES: &str = "Exit codes: 0 clean; 1 failures or regressions; 2 only improvements \
                          over the baseline; 3 the run could not be started or finished.";

#[derive(Parser)]
#[command(args_conflicts_with_subcommands = true, disable_help_subcommand = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(Subcommand)]
pub enum Command {
    Run(Box<RunArgs>),
    /// List the platforms and devices, with a selector for each
    Devices {
        /// Show what each device still lacks for this version of OpenCL
        #[arg(long, value_name = "VERSION", value_parser = ["3.1"])]
        missing_for: Option<String>,
        #[command(flatten)]
        devices: DeviceArgs,
    },
    /// Run a kernel over a vector of floats, in place, and print the result
    Exec(ExecArgs),
    /// Try new random kernels for a while, and reduce and save those that fail
    Fuzz(FuzzArgs),
    /// Print a subcase's rule, requirements, kernel source, build options and calls
    Explain(crate::commands::recording::SubcaseArgs),
    /// Write a failure as a C program that needs nothing but OpenCL
    Repro(crate::commands::repro::ReproArgs),
    /// Merge stored results, gate the whole and write reports
    Report(ReportArgs),
    /// Group the failures of stored results by their likely cause
    Triage {
        /// Output directories of runs or shards, or a directory that holds them
        #[arg(required = true, value_name = "DIR")]
        runs: Vec<PathBuf>,
        #[arg(long, default_value = "text")]
        format: OutputFormat,
    },
    /// Show what changed between two stored runs
    Diff {
        before: PathBuf,
        after: PathBuf,
    },
    /// Show which entry points, error pairs and builtins the suite, or stored runs, exercise
    Coverage {
        #[arg(value_name = "DIR")]
        runs: Vec<PathBuf>,
        /// List each item that is exercised, with a case that does it
        #[arg(long)]
        list: bool,
        /// List the cases that call each entry point, adding those of the runs
        #[arg(long, conflicts_with = "list")]
        callers: bool,
    },
    /// List the rules that the cases check, with their links to the specification
    Rules {
        /// Only the rules whose identifier or text contains this
        #[arg(default_value = "", hide_default_value = true)]
        filter: String,
        #[arg(long, default_value = "text")]
        format: OutputFormat,
    },
    /// Print a completion script for a shell
    Completions {
        shell: clap_complete::Shell,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum OutputFormat {
    Text,
    Json,
}

#[derive(Args)]
pub struct RunArgs {
    #[command(flatten)]
    pub libtest: libtest_mimic::Arguments,
    #[arg(hide = true, value_name = "FILTER")]
    pub more_filters: Vec<String>,

    /// Run only the subcases that exercise this extension
    #[arg(long, value_name = "NAME")]
    pub extension: Vec<String>,
    /// Run only the cases that call this entry point
    #[arg(long, value_name = "NAME")]
    pub entry_point: Vec<String>,
    /// How many inputs to try
    #[arg(long, default_value = "quick", value_parser = create_depth_parser())]
    pub depth: Depth,
    /// Seeds the inputs
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// How many workers run at once [default: one per core]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<usize>,
    /// Stop at the first regression
    #[arg(long)]
    pub fail_fast: bool,
    /// Write results and reports to this directory
    #[arg(long, value_name = "DIR")]
    pub output: Option<PathBuf>,
    /// Continue the interrupted run in the output directory
    #[arg(long, requires = "output")]
    pub resume: bool,
    /// Run the I-th of N shards of equal cost, counting from 1
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,
    /// Skip the names that match a regular expression of this file
    #[arg(long, value_name = "FILE")]
    pub skips: Vec<PathBuf>,
    /// Also run the subcases that can crash the machine on this driver
    #[arg(long)]
    pub run_hazardous: bool,
    /// Add the kernel tests of this file or directory, named under user::
    #[arg(long, value_name = "PATH")]
    pub cases: Vec<PathBuf>,
    /// Load the driver into this process, for a debugger: no workers and no timeouts
    #[arg(long, conflicts_with_all = ["wrapper", "working_directory", "base_icd"])]
    pub in_process: bool,

    #[command(flatten)]
    pub devices: DeviceArgs,
    #[command(flatten)]
    pub program_format: crate::via::ViaArgs,
    #[command(flatten)]
    pub gate: GateArgs,
    /// Expect the failures that this driver library has too, instead of a baseline's
    #[arg(long, value_name = "LIBRARY", conflicts_with_all = ["baseline", "update_baseline"])]
    pub base_icd: Option<PathBuf>,
    /// Exit as `git bisect run` expects: 0 also for improvements, and 125 without a verdict
    #[arg(long)]
    bisect: bool,
}

impl RunArgs {
    pub fn get_sources(&self, suite: &crate::Suite) -> anyhow::Result<ExpectationSources> {
        let hazards = if self.run_hazardous { "" } else { suite.hazards };
        let sources = self
            .gate
            .get_sources(suite, suite.baseline.as_deref().filter(|_| self.base_icd.is_none()))?;
        Ok(ExpectationSources { skips: self.skips.clone(), hazards, ..sources })
    }
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Devices")]
pub struct DeviceArgs {
    /// Part of a platform's name, vendor or ICD suffix (pocl), a type (gpu), an index (0.1), or
    /// name: and part of a device's name [default: $CLVET_DEVICE, else every device]
    #[arg(long, value_name = "SELECTOR", value_parser = NonEmptyStringValueParser::new())]
    pub device: Vec<String>,
    /// Use this driver library instead of the installed ones
    #[arg(long, value_name = "LIBRARY")]
    pub icd: Option<PathBuf>,
    /// The longest time without progress; a small launch gets less [default: 60, and more on a
    /// slow device]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    pub timeout: Option<Duration>,
    /// Run the driver in this directory, to keep the files that it writes [default: a scratch
    /// directory]
    #[arg(long, value_name = "DIR")]
    pub working_directory: Option<PathBuf>,
    /// Start each worker through this command, such as 'valgrind -q'
    #[arg(long, value_name = "COMMAND")]
    pub wrapper: Option<crate::supervisor::Wrapper>,
}

#[derive(Args)]
#[command(next_help_heading = "Gate")]
pub struct GateArgs {
    /// The known failures: a file, or a directory with a file per driver
    #[arg(long, value_name = "PATH")]
    pub baseline: Option<PathBuf>,
    /// Expect no failure, even under `cargo test`
    #[arg(long, conflicts_with_all = ["baseline", "update_baseline"])]
    pub no_baseline: bool,
    /// Write the results to the baseline
    #[arg(long)]
    pub update_baseline: bool,
    /// Accept intermittent failures whose names match a regular expression of this file
    #[arg(long, value_name = "FILE")]
    pub flakes: Vec<PathBuf>,
    /// Run and gate only these classes, separated by commas; valid-program stands for the first four
    #[arg(long, value_name = "CLASS", value_delimiter = ',', value_parser = create_class_parser())]
    class: Vec<&'static [Class]>,
    /// Let advisory findings fail the gate too
    #[arg(long)]
    strict: bool,
}

impl GateArgs {
    pub fn get_policy(&self) -> GatePolicy {
        GatePolicy { classes: self.class.concat().into_iter().collect(), strict: self.strict }
    }

    pub fn list_paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.baseline.iter().chain(&self.flakes)
    }

    pub fn get_sources(
        &self,
        suite: &crate::Suite,
        default: Option<&Path>,
    ) -> anyhow::Result<ExpectationSources> {
        let baseline = self.baseline.as_deref().or(default).filter(|_| !self.no_baseline);
        let updating = self.update_baseline;
        anyhow::ensure!(baseline.is_some() || !updating, "--update-baseline needs --baseline PATH");
        Ok(ExpectationSources {
            baseline: baseline.map(PathBuf::from),
            is_default: self.baseline.is_none(),
            flakes: self.flakes.clone(),
            additions: suite.additions,
            updating,
            ..ExpectationSources::default()
        })
    }
}

#[derive(Args)]
pub struct ExecArgs {
    /// An OpenCL C file whose kernel takes a `global float *`, and optionally the count as a
    /// `uint` [default, or -: add 1]
    pub kernel: Option<PathBuf>,
    /// Numbers separated by spaces, commas or lines [default, or -: stdin]
    pub data: Option<PathBuf>,
    /// The global size [default: the count of numbers]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub global: Option<u32>,
    /// The local size
    #[arg(short, long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    pub local: u32,
    /// Read KERNEL as a saved binary
    #[arg(short, long, requires = "kernel")]
    pub binary: bool,
    /// Save the built program's binary
    #[arg(long, value_name = "FILE")]
    pub save_binary: Option<PathBuf>,
    /// The kernel to run, where the file has several
    #[arg(long, value_name = "NAME")]
    pub entry: Option<String>,
    #[command(flatten)]
    pub devices: DeviceArgs,
}

#[derive(Args)]
pub struct FuzzArgs {
    /// How long to run
    #[arg(long, value_name = "N", default_value = "10", value_parser = parse_minutes)]
    pub minutes: Duration,
    /// The first kernel's seed [default: from the clock]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Stop after this many kernels
    #[arg(long, value_name = "N", default_value_t = u64::MAX, hide_default_value = true)]
    pub kernels: u64,
    /// How many workers run at once [default: one per core]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<usize>,
    /// Where findings are saved
    #[arg(long, value_name = "DIR", default_value = "clvet-findings")]
    pub output: PathBuf,
    #[command(flatten)]
    pub devices: DeviceArgs,
}

#[derive(Args)]
pub struct ReportArgs {
    /// Output directories of runs or shards, or a directory that holds them
    #[arg(required = true, value_name = "DIR")]
    pub runs: Vec<PathBuf>,
    /// Write the merged results and reports to this directory
    #[arg(long, value_name = "DIR")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub gate: GateArgs,
}

pub fn create_depth_parser() -> impl TypedValueParser<Value = Depth> {
    let find_depth = |name: String| Depth::ALL.into_iter().find(|depth| depth.name() == name);
    PossibleValuesParser::new(Depth::ALL.map(Depth::name))
        .map(move |name| find_depth(name).unwrap_or_default())
}

fn create_class_parser() -> impl TypedValueParser<Value = &'static [Class]> {
    let names = Class::ALL.map(Class::name).into_iter().chain(["valid-program"]);
    PossibleValuesParser::new(names).map(|name| {
        let class = Class::ALL.chunks(1).find(|class| class[0].name() == name);
        class.unwrap_or(&Class::VALID_PROGRAM)
    })
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.1..=1e7).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("give a number of seconds from 0.1 to 10000000")
}

fn parse_minutes(text: &str) -> Result<Duration, &'static str> {
    let minutes = text.parse::<f64>().ok().filter(|minutes| (0.01..=1e6).contains(minutes));
    minutes
        .map(|minutes| Duration::from_secs_f64(60.0 * minutes))
        .ok_or("give a number from 0.01 to 1000000")
}

/// The number of workers, given the flag's value.
pub fn resolve_job_count(flag_value: Option<usize>) -> anyhow::Result<usize> {
    let count_cores =
        || std::thread::available_parallelism().map_or(1, usize::from).min(MAX_JOB_COUNT);
    let jobs = flag_value.unwrap_or_else(count_cores);
    anyhow::ensure!(
        (1..=MAX_JOB_COUNT).contains(&jobs),
        "--jobs takes a number from 1 to {MAX_JOB_COUNT}"
    );
    Ok(jobs)
}

/// The parser, with libtest's flags described as they work here.
pub fn create_parser(version: &'static str) -> clap::Command {
    let about = "Tests OpenCL drivers against the specification";
    let root =
        adapt_libtest(Cli::command(), about).name("clvet").bin_name("clvet").version(version);
    let root = root.override_usage("clvet [run] [FILTER]... [OPTIONS]\n       clvet <COMMAND>");
    root.mut_subcommand("run", |run| adapt_libtest(run, "Run cases (the default)"))
}

fn adapt_libtest(command: clap::Command, about: &'static str) -> clap::Command {
    let help_texts = [
        ("filter", "Run the cases and subcases whose names contain one of these"),
        ("exact", "Match filters against whole names"),
        ("skip", "Skip the names that contain FILTER"),
        ("list", "List the selected subcases; with --format terse, the cases"),
        ("show_output", "Also show known failures, reasons for skips, and all driver output"),
        ("format", "terse and json are libtest's formats, with a result per case"),
        ("color", "When to use colour"),
    ];
    let hidden_ids = [
        "include_ignored",
        "ignored",
        "test",
        "bench",
        "nocapture",
        "unstable_flags",
        "test_threads",
        "logfile",
        "quiet",
    ];
    let command =
        help_texts.iter().fold(command, |c, (id, help)| c.mut_arg(id, |arg| arg.help(help)));
    hidden_ids
        .iter()
        .fold(command, |command, id| command.mut_arg(id, |arg| arg.hide(true)))
        .mut_arg("nocapture", |arg| arg.alias("no-capture"))
        .mut_arg("color", |arg| arg.hide_possible_values(true))
        .mut_arg("format", |arg| arg.hide_possible_values(true))
        .mut_arg("filter", |arg| arg.index(1))
        .mut_arg("more_filters", |arg| arg.index(2))
        .about(about)
        .long_about(None)
        .help_template("{about}\n\n{usage-heading} {usage}\n\n{all-args}{after-help}")
        .disable_version_flag(false)
        .after_help(EXIT_CODES)
}
