//! The supervisor's handle to one worker.

use super::backtrace::attach_backtraces;
use super::call_class::{BETWEEN_CALLS, get_call_name, is_compiler_call};
use super::checker_report::{self, CheckerReport};
use super::host::Host;
use super::report_scanner::ReportScanner;
use super::timeouts::Instrumentation;
use super::watchdog::{POLL_INTERVAL, Watchdog};
use super::{BoundedText, TimeoutPolicy, WorkerError, stop};
use crate::protocol::{Reply, Request, STACK_FILE_NAME, send_message};
use clvet_cl::heartbeat::Heartbeat;
use clvet_core::os::{self, Channel, StackDump};
use clvet_results::{FailureKind, Outcome, Signature};
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

/// The timeout of a driver's exit handlers where their result is not checked.
const DROP_TIMEOUT: Duration = Duration::from_secs(2);
/// How long a worker gets to record its stacks.
const BACKTRACE_TIMEOUT: Duration = Duration::from_secs(4);
/// How long a sanitizer gets to finish a report, for which it reads debug information.
const REPORT_TIMEOUT: Duration = Duration::from_mins(1);
const AT_EXIT: &str = "at the exit of a worker";

pub struct Worker {
    host: Host,
    channel: BufReader<Channel>,
    /// The bytes of a reply whose newline has not arrived yet.
    partial_reply: Vec<u8>,
    heartbeat: Heartbeat,
    pub watchdog: Watchdog,
    scanner: ReportScanner,
    /// The reports of a checker that belong to no subcase. They fail the worker's exit.
    pub(super) unattributed_reports: Vec<CheckerReport>,
    /// The health check has caused a report, which the checker would not repeat for a subcase.
    pub(super) has_suppressed_errors: bool,
    /// The resident set size after the context was created.
    initial_resident_bytes: u64,
    /// The requests that the worker has run, with only the subcases that passed.
    pub(super) history: Vec<Request>,
    /// A subcase has failed in the worker, or may have corrupted its state.
    pub(super) has_failed: bool,
    scratch_directory: tempfile::TempDir,
}

impl Worker {
    pub(super) fn new(
        (host, channel): (Host, Channel),
        heartbeat: Heartbeat,
        scratch_directory: tempfile::TempDir,
        timeout: Duration,
    ) -> Self {
        Self {
            watchdog: Watchdog::new(host.get_pid(), timeout),
            host,
            channel: BufReader::new(channel),
            partial_reply: Vec::new(),
            heartbeat,
            scanner: ReportScanner::default(),
            unattributed_reports: Vec::new(),
            has_suppressed_errors: false,
            initial_resident_bytes: 0,
            history: Vec::new(),
            has_failed: false,
            scratch_directory,
        }
    }

    /// The entry point that the worker is or was last in, if it has never succeeded in this worker.
    pub(super) fn get_unproven_call(&self) -> Option<&'static str> {
        self.heartbeat.get_unproven_call().map(get_call_name)
    }

    pub(super) fn reset_memory_growth(&mut self) {
        self.initial_resident_bytes = self.get_resident_bytes();
    }

    /// The growth of the resident set since [`Self::reset_memory_growth`], in bytes.
    pub(super) fn get_memory_growth(&self) -> u64 {
        self.get_resident_bytes().saturating_sub(self.initial_resident_bytes)
    }

    fn get_resident_bytes(&self) -> u64 {
        os::get_resident_bytes(self.host.get_pid()).unwrap_or(0)
    }

    /// Whether the worker has sent [`Reply::Instrumented`].
    pub(super) fn is_instrumented(&self) -> bool {
        self.scanner.is_enabled
    }

    /// A write fails only if the worker has died, which [`Self::receive_reply`] then reports.
    pub fn send_request(&mut self, request: &Request) {
        send_message(self.channel.get_ref(), request).ok();
    }

    /// Sends a `request` that has one reply. On an error, prints the driver's output and any
    /// backtrace.
    pub fn call(&mut self, request: &Request) -> Result<Reply, WorkerError> {
        let mut output = BoundedText::default();
        self.send_request(request);
        let result = self.receive_reply(&mut output);
        let reports = self.take_reports(&mut output);
        self.unattributed_reports.extend(reports);
        if !matches!(result, Ok(_) | Err(WorkerError::Interrupted)) {
            crate::terminal::print_driver_output(&output.into_text());
        }
        if let Err(WorkerError::Died(outcome)) = &result {
            crate::terminal::print_driver_output(outcome.format_backtraces().trim_start());
        }
        result
    }

    /// Waits for the next reply, and appends what the driver printed before it to `output`.
    pub fn receive_reply(&mut self, output: &mut BoundedText) -> Result<Reply, WorkerError> {
        self.watchdog.reset();
        loop {
            if self.channel.buffer().is_empty() && !self.poll_channel(output) {
                self.check_liveness(output)?;
                continue;
            }
            let bytes = self.channel.fill_buf().unwrap_or_default();
            let newline_index = bytes.iter().position(|&byte| byte == b'\n');
            let length = newline_index.map_or(bytes.len(), |index| index + 1);
            self.partial_reply.extend(&bytes[..length]);
            self.channel.consume(length);
            if newline_index.is_none() && length > 0 {
                continue;
            }
            let line = std::mem::take(&mut self.partial_reply);
            let Ok(reply) = serde_json::from_slice::<Result<Reply, String>>(&line) else {
                return Err(self.handle_crash(output));
            };
            if stop::is_requested() {
                return Err(WorkerError::Interrupted);
            }
            match reply {
                Ok(Reply::Instrumented) => {
                    self.scanner.is_enabled = true;
                    self.watchdog.instrumentation.get_or_insert(Instrumentation::Sanitizer);
                    continue;
                }
                Ok(Reply::ActiveSubcases(_) | Reply::SubcaseOutcome(..)) => {}
                _ => self.drain_output(output),
            }
            return reply.map_err(WorkerError::RequestFailed);
        }
    }

    /// Waits for at most one poll interval, and returns whether the channel is readable.
    fn poll_channel(&mut self, output: &mut BoundedText) -> bool {
        let (channel, timeout) = (self.channel.get_ref(), self.watchdog.get_poll_interval());
        self.host.poll(channel, timeout, |bytes| self.scanner.push(bytes, output))
    }

    fn drain_output(&mut self, output: &mut BoundedText) {
        self.host.drain_output(|bytes| self.scanner.push(bytes, output));
    }

    /// Appends the worker's output to `output` until `is_done`, for at most `timeout`.
    fn wait_until(
        &mut self,
        timeout: Duration,
        output: &mut BoundedText,
        is_done: impl Fn(&Self) -> bool,
    ) {
        let start = Instant::now();
        self.drain_output(output);
        while !is_done(self) && start.elapsed() < timeout && !stop::is_requested() {
            std::thread::sleep(Duration::from_millis(5));
            self.drain_output(output);
        }
    }

    /// The reports that a checker has printed since the last call.
    pub(super) fn take_reports(&mut self, output: &mut BoundedText) -> Vec<CheckerReport> {
        if self.is_instrumented() {
            self.wait_until(REPORT_TIMEOUT, output, |worker| {
                !worker.scanner.is_in_report() || worker.host.has_exited()
            });
            self.drain_output(output);
        }
        self.scanner.take_reports(output)
    }

    /// Kills the worker and its children, and appends their remaining output to `output`.
    pub(super) fn kill(&mut self, output: &mut BoundedText) -> Option<ExitStatus> {
        let status = self.host.kill();
        self.drain_output(output);
        status
    }

    /// Fails if a stop was requested, or if the worker has exited or exceeded its timeout.
    fn check_liveness(&mut self, output: &mut BoundedText) -> Result<(), WorkerError> {
        if stop::is_requested() {
            self.kill(output);
            return Err(WorkerError::Interrupted);
        }
        // A process that the driver forked may keep the channel open after the worker's exit.
        if self.host.has_exited() && !self.poll_channel(output) {
            return Err(self.handle_crash(output));
        }
        let Some(timeout) = self.watchdog.check_timeout(&self.heartbeat) else { return Ok(()) };
        let call = self.heartbeat.get_active_call().map_or(BETWEEN_CALLS, get_call_name);
        let hang = describe_hang(timeout, call, &self.format_location());
        Err(WorkerError::Died(self.handle_hang(hang, output).into()))
    }

    fn get_stack_path(&self) -> PathBuf {
        self.scratch_directory.path().join(STACK_FILE_NAME)
    }

    /// Waits until the worker's stacks are recorded, or no process is left to record them.
    fn wait_for_stacks(&mut self, output: &mut BoundedText) {
        self.wait_until(BACKTRACE_TIMEOUT, output, |worker| {
            worker.host.has_exited() && worker.channel.get_ref().poll(Duration::ZERO)
                || StackDump::read(&worker.get_stack_path()).is_some_and(|dump| dump.is_complete)
        });
    }

    /// Kills the worker, and adds its backtraces and any reports to `hang`.
    fn handle_hang(&mut self, mut hang: Outcome, output: &mut BoundedText) -> Outcome {
        let reports = self.take_reports(output);
        std::fs::remove_file(self.get_stack_path()).ok();
        self.send_request(&Request::RecordStacks);
        self.wait_for_stacks(output);
        self.kill(output);
        // The recording itself may cause reports.
        self.take_reports(output);
        hang.detail += &checker_report::format_reports(&reports);
        self.attach_backtraces(hang)
    }

    fn attach_backtraces(&self, mut outcome: Outcome) -> Outcome {
        if let Some(dump) = StackDump::read(&self.get_stack_path()) {
            attach_backtraces(&mut outcome, dump);
        }
        outcome
    }

    /// Kills what is left of a worker that has exited, once its backtrace is recorded.
    fn reap(&mut self, output: &mut BoundedText) -> Option<ExitStatus> {
        if self.get_stack_path().exists() {
            self.wait_for_stacks(output);
        }
        // A wrapper exits after its child.
        if self.watchdog.instrumentation.is_some() {
            self.wait_until(BACKTRACE_TIMEOUT, output, |worker| worker.host.has_exited());
        }
        self.kill(output)
    }

    fn handle_crash(&mut self, output: &mut BoundedText) -> WorkerError {
        let status = self.reap(output);
        // A signal that is sent to every process of a job may reach the worker first.
        if status.is_some_and(os::was_terminated_on_request) {
            std::thread::sleep(POLL_INTERVAL);
        }
        if stop::is_requested() {
            return WorkerError::Interrupted;
        }
        if self.watchdog.instrumentation == Some(Instrumentation::Wrapper)
            && !self.is_instrumented()
        {
            let status = format_status(status);
            return WorkerError::RequestFailed(format!(
                "the --wrapper command ended ({status}) without starting a worker"
            ));
        }
        let call = self.heartbeat.get_active_call().filter(|&call| is_compiler_call(call));
        let reports = self.take_reports(output);
        let crash =
            describe_crash(status, &reports, call.map(get_call_name), &self.format_location());
        WorkerError::Died(self.attach_backtraces(crash).into())
    }

    /// Requests an exit, and returns the timeout in seconds if the worker exceeds `short_timeout`,
    /// or else the whole timeout.
    fn wait_for_exit(
        &mut self,
        short_timeout: Option<Duration>,
        output: &mut BoundedText,
    ) -> Option<f64> {
        self.send_request(&Request::Quit);
        self.watchdog.policy = TimeoutPolicy::with_scale(f64::INFINITY);
        self.watchdog.shorten_timeout(short_timeout.unwrap_or(Duration::MAX));
        self.watchdog.reset();
        let mut expired_timeout = None;
        while !self.host.has_exited() && expired_timeout.is_none() && !stop::is_requested() {
            self.drain_output(output);
            std::thread::sleep(Duration::from_millis(1));
            expired_timeout = self.watchdog.check_timeout(&self.heartbeat);
        }
        expired_timeout
    }

    /// Requests an exit, and returns the failure if the worker does not exit cleanly within
    /// `short_timeout`, or else the whole timeout, or if it has reports that belong to no subcase.
    /// `None` if the worker has died already.
    pub fn shut_down(
        &mut self,
        short_timeout: Option<Duration>,
        output: &mut BoundedText,
    ) -> Option<Outcome> {
        if self.host.was_killed() || stop::is_requested() {
            return None;
        }
        if let Some(timeout) = self.wait_for_exit(short_timeout, output) {
            return Some(self.handle_hang(describe_hang(timeout, "exit", AT_EXIT), output));
        }
        let status = self.reap(output);
        if stop::is_requested() {
            return None;
        }
        let mut reports = std::mem::take(&mut self.unattributed_reports);
        reports.extend(self.take_reports(output));
        match status.is_some_and(|status| status.success()) {
            true => checker_report::create_failure(&reports, None),
            false => Some(self.attach_backtraces(describe_crash(status, &reports, None, AT_EXIT))),
        }
    }

    fn format_location(&self) -> String {
        let call = self.heartbeat.get_active_call();
        call.map_or(BETWEEN_CALLS.into(), |call| format!("in {}", get_call_name(call)))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let output = &mut BoundedText::default();
        if !self.host.was_killed() {
            if !stop::is_requested() {
                self.wait_for_exit(Some(DROP_TIMEOUT), output);
            }
            self.kill(output);
            let reports = self.take_reports(output);
            self.unattributed_reports.extend(reports);
        }
        checker_report::print_unattributed(&self.unattributed_reports);
    }
}

fn format_status(status: Option<ExitStatus>) -> String {
    status.map_or("unknown".into(), |status| status.to_string())
}

/// `call` goes into the signature, and `timeout_seconds` and `location` into the message.
fn describe_hang(timeout_seconds: f64, call: &str, location: &str) -> Outcome {
    let detail = format!("no progress for {timeout_seconds:.1} s {location}");
    Outcome::failed(Signature::new(FailureKind::Hang, call), detail)
}

/// `call` goes into the signature, and `location` into the message. A signal that is among `reports`
/// gives the signature that it has without a checker. Other reports are the failure.
fn describe_crash(
    status: Option<ExitStatus>,
    reports: &[CheckerReport],
    call: Option<&str>,
    location: &str,
) -> Outcome {
    let reported_signal = reports.iter().find_map(|report| report.signal.clone());
    let format_exit_code = || Some(format!("exit_status_{}", status?.code()?));
    let cause = reported_signal.clone().or_else(|| status.and_then(os::get_signal_name));
    let cause = cause.or_else(format_exit_code).unwrap_or("unknown".into());
    let call = call.map(|call| format!(" in {call}")).unwrap_or_default();
    let status = format_status(status);
    let mut crash = Outcome::failed(
        Signature::new(FailureKind::Crash, &(cause + &call)),
        format!("the process ended ({status}) {location}"),
    );
    if reported_signal.is_some() {
        crash.detail += &checker_report::format_reports(reports);
        return crash;
    }
    checker_report::create_failure(reports, Some(&crash)).unwrap_or(crash)
}
