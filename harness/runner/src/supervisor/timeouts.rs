//! The timeout policy: how long a worker may make no progress, by the class of its active call, the
//! work that it has enqueued, and what is known of the subcase and the driver.

use super::call_class::{BETWEEN_CALLS, CallClass, classify_call, get_call_name};
use clvet_cl::heartbeat::{ActiveCall, Heartbeat};
use clvet_framework::Case;
use clvet_results::baseline::Baseline;
use clvet_results::expectations::Expectations;
use clvet_results::{ApiUsage, FailureKind, Status};
use std::collections::{HashMap, HashSet};

/// The base timeout, that of a command without work, is `--timeout` divided by this. No call of a
/// bounded class gets more base timeouts.
const MAX_BASE_TIMEOUT_COUNT: f64 = 12.0;
const MIN_BASE_TIMEOUT_SECONDS: f64 = 5.0;
/// Each this many enqueued work-items add one base timeout.
const WORK_ITEMS_PER_BASE_TIMEOUT: f64 = 16_384.0;
/// The [`TimeoutPolicy::scale`] for a subcase that may only be slow.
pub const EXTENDED_SCALE: f64 = 3.0;
/// A listed hang gets this fraction of the default timeout.
const LISTED_HANG_SCALE: f64 = 0.1;
const MAX_LISTED_HANG_SECONDS: f64 = 3.0;
/// An entry point that always hangs gets this fraction of the default timeout.
const HUNG_CALL_SCALE: f64 = 0.02;
/// An entry point that has hung this often, and never succeeded, counts as always hanging.
const MIN_HANG_COUNT: usize = 2;

/// How much slower a worker may be under a sanitizer, and under a wrapper such as valgrind.
const SANITIZER_SLOWDOWN: f64 = 5.0;
const WRAPPER_SLOWDOWN: f64 = 50.0;

/// Why the usual timeouts are too short for a worker.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Instrumentation {
    Sanitizer,
    Wrapper,
    /// The worker may be stopped at a breakpoint.
    Debugger,
}

/// Where a baseline or a flakes file expects the active subcases to hang.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum ListedHang {
    #[default]
    Nowhere,
    InCalls(Vec<String>),
    Anywhere,
}

impl ListedHang {
    /// Where `expectations` list a hang of all the `active` subcases of `case`.
    pub fn find(expectations: &Expectations, case: &Case, active: &[usize]) -> Self {
        let Expectations { baseline, flakes, .. } = expectations;
        let find_for_subcase = |index: usize| match case.format_subcase_name(index) {
            name if flakes.matches(&name) => Self::Anywhere,
            name => Self::find_in_baseline(baseline, &name),
        };
        // A timeout of several subcases may be attributed to the fused subcase.
        let fused = case.fused_index().filter(|_| active.len() > 1);
        let known_fused =
            fused.map(|index| Self::find_in_baseline(baseline, &case.format_subcase_name(index)));
        known_fused.filter(|hang| *hang != Self::Nowhere).unwrap_or_else(|| {
            let subcases = active.iter().copied().chain(fused);
            subcases.map(find_for_subcase).fold(Self::Anywhere, Self::intersect)
        })
    }

    fn find_in_baseline(baseline: &Baseline, name: &str) -> Self {
        let hangs = baseline.get_signatures(name).iter().filter(|it| it.kind == FailureKind::Hang);
        let calls: Vec<_> = hangs.map(|signature| signature.description().to_owned()).collect();
        match calls.is_empty() {
            false => Self::InCalls(calls),
            true if baseline.lists_status(name, Status::Timeout) => Self::Anywhere,
            true => Self::Nowhere,
        }
    }

    /// Where both expect a hang.
    fn intersect(self, other: Self) -> Self {
        match (self, other) {
            (Self::Anywhere, other) | (other, Self::Anywhere) => other,
            (Self::InCalls(mut calls), Self::InCalls(other)) => {
                calls.retain(|call| other.contains(call));
                Self::InCalls(calls)
            }
            _ => Self::Nowhere,
        }
    }

    fn includes_call(&self, call: &str) -> bool {
        match self {
            Self::Nowhere => false,
            Self::InCalls(calls) => calls.iter().any(|listed| listed == call),
            Self::Anywhere => true,
        }
    }
}

/// A snapshot of a worker's heartbeat.
#[derive(Clone, Copy)]
pub struct CallState {
    call: Option<ActiveCall>,
    /// `call` has never succeeded in this worker.
    is_unproven: bool,
    work_item_count: u64,
}

impl CallState {
    pub fn read(heartbeat: &Heartbeat) -> Self {
        let call = heartbeat.get_active_call();
        let is_unproven = call.is_some() && heartbeat.get_unproven_call() == call;
        Self { call, is_unproven, work_item_count: heartbeat.get_work_item_count() }
    }

    /// The timeout of `call` in base timeouts, which is infinite if its class is unbounded.
    fn count_base_timeouts(self) -> f64 {
        let work_count = self.work_item_count as f64 / WORK_ITEMS_PER_BASE_TIMEOUT;
        match classify_call(self.call) {
            CallClass::Command => (1.0 + work_count).min(MAX_BASE_TIMEOUT_COUNT),
            CallClass::DeviceSetup => MAX_BASE_TIMEOUT_COUNT,
            CallClass::Unbounded => f64::INFINITY,
        }
    }
}

#[derive(Clone, Debug)]
pub struct TimeoutPolicy {
    /// Multiplies the default timeout of a call, up to `--timeout`.
    pub scale: f64,
    /// Multiplies every timeout, including `--timeout`, on a slow device.
    pub slowdown: f64,
    pub listed_hang: ListedHang,
    /// The entry points that always hang.
    pub hung_calls: Vec<&'static str>,
}

/// The timeouts of one call, in seconds without progress.
pub struct Timeouts {
    /// Without a [`TimeoutPolicy`].
    pub default: f64,
    pub effective: f64,
    /// Also counts the time spent waiting for a core.
    pub wall_clock: f64,
}

impl Timeouts {
    /// These timeouts under `instrumentation`. None exceeds a `fixed_seconds` that the user gave,
    /// and under a wrapper, whose cost is unknown, each is that long.
    pub fn extend(self, instrumentation: Instrumentation, fixed_seconds: Option<f64>) -> Self {
        let (slowdown, max_seconds) = match (instrumentation, fixed_seconds) {
            (Instrumentation::Debugger, _) => (f64::INFINITY, None),
            (Instrumentation::Wrapper, Some(_)) => (f64::INFINITY, fixed_seconds),
            (Instrumentation::Wrapper, None) => (WRAPPER_SLOWDOWN, None),
            (Instrumentation::Sanitizer, _) => (SANITIZER_SLOWDOWN, fixed_seconds),
        };
        let extend = |seconds: f64| (seconds * slowdown).min(max_seconds.unwrap_or(f64::INFINITY));
        Self {
            default: extend(self.default),
            effective: extend(self.effective),
            wall_clock: self.wall_clock * slowdown,
        }
    }
}

impl TimeoutPolicy {
    pub fn with_scale(scale: f64) -> Self {
        Self { scale, slowdown: 1.0, listed_hang: ListedHang::Nowhere, hung_calls: Vec::new() }
    }

    pub fn is_shortened(&self) -> bool {
        self.scale < 1.0 || self.listed_hang != ListedHang::Nowhere
    }

    /// `max_seconds` is the value of `--timeout`.
    pub fn compute_timeouts(&self, state: CallState, max_seconds: f64) -> Timeouts {
        let base_seconds = (max_seconds / MAX_BASE_TIMEOUT_COUNT).max(MIN_BASE_TIMEOUT_SECONDS);
        let uncapped = base_seconds * state.count_base_timeouts();
        let default = uncapped.min(max_seconds);
        let mut effective = (uncapped * self.scale).min(max_seconds) * self.slowdown;
        let mut wall_clock = f64::INFINITY;
        let call_name = state.call.map_or(BETWEEN_CALLS, get_call_name);
        if self.listed_hang.includes_call(call_name) {
            // A hung driver's threads may spin, and so wait for a core most of the time.
            wall_clock = 2.0 * MAX_LISTED_HANG_SECONDS;
            effective = effective.min(uncapped * LISTED_HANG_SCALE).min(MAX_LISTED_HANG_SECONDS);
        }
        if state.is_unproven && self.hung_calls.contains(&call_name) {
            effective = effective.min(default * HUNG_CALL_SCALE);
        }
        Timeouts { default, effective, wall_clock }
    }
}

/// Learns which entry points of one device always hang, so that a run does not wait a whole timeout
/// for each subcase that calls one.
#[derive(Default)]
pub struct CallHistory {
    hang_counts: HashMap<&'static str, usize>,
    succeeded: HashSet<String>,
}

impl CallHistory {
    pub fn record_hang(&mut self, call: &'static str) {
        *self.hang_counts.entry(call).or_default() += 1;
    }

    pub fn record_successes(&mut self, observed: &ApiUsage) {
        for (call, codes) in &observed.calls {
            if codes.contains(&clvet_cl::sys::CL_SUCCESS) && !self.succeeded.contains(call) {
                self.succeeded.insert(call.clone());
            }
        }
    }

    pub fn list_hung_calls(&self) -> Vec<&'static str> {
        let repeated = self.hang_counts.iter().filter(|(_, count)| **count >= MIN_HANG_COUNT);
        repeated.map(|(call, _)| *call).filter(|call| !self.succeeded.contains(*call)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use clvet_cl::raw::Entry;

    /// The effective timeout of an unproven call of `entry`, with `--timeout 60`.
    fn compute_timeout(policy: &TimeoutPolicy, entry: Entry, work_item_count: u64) -> f64 {
        let state = CallState {
            call: Some(ActiveCall::Function(entry)),
            is_unproven: true,
            work_item_count,
        };
        policy.compute_timeouts(state, 60.0).effective
    }

    #[test]
    fn timeout_depends_on_call_class_and_work() {
        let policy = TimeoutPolicy::with_scale(1.0);
        let timeouts =
            [0, 16_384, 1 << 32].map(|count| compute_timeout(&policy, Entry::clFinish, count));
        assert_eq!(timeouts, [5.0, 10.0, 60.0]);
        assert_eq!(compute_timeout(&policy, Entry::clGetContextInfo, 0), 5.0);
        assert_eq!(compute_timeout(&policy, Entry::clCreateContext, 0), 60.0);
    }

    #[test]
    fn instrumentation_extends_timeouts_up_to_a_fixed_one() {
        use Instrumentation::*;
        let extend = |instrumentation| {
            let create = || Timeouts { default: 5.0, effective: 5.0, wall_clock: 6.0 };
            [None, Some(10.0), Some(99.0)].map(|it| create().extend(instrumentation, it).effective)
        };
        assert_eq!(extend(Sanitizer), [25.0, 10.0, 25.0]);
        assert_eq!(extend(Wrapper), [250.0, 10.0, 99.0]);
        assert_eq!(extend(Debugger), [f64::INFINITY; 3]);
    }

    #[test]
    fn scale_does_not_shorten_a_build() {
        let policy = TimeoutPolicy::with_scale(0.5);
        assert_eq!(compute_timeout(&policy, Entry::clReleaseProgram, 0), 30.0);
        assert_eq!(compute_timeout(&policy, Entry::clBuildProgram, 0), 60.0);
    }

    #[test]
    fn listed_hang_and_hung_call_shorten_only_their_entry_point() {
        let policy = TimeoutPolicy {
            listed_hang: ListedHang::InCalls(vec!["clFinish".into()]),
            hung_calls: vec!["clFlush"],
            ..TimeoutPolicy::with_scale(1.0)
        };
        let entries = [Entry::clFinish, Entry::clFlush, Entry::clWaitForEvents];
        assert_eq!(entries.map(|entry| compute_timeout(&policy, entry, 0)), [0.5, 0.1, 5.0]);
    }

    #[test]
    fn call_counts_as_hung_from_its_second_hang_until_it_succeeds() {
        let mut history = CallHistory::default();
        let observe = |code| ApiUsage {
            calls: [("clFinish".into(), [code].into())].into(),
            ..ApiUsage::default()
        };
        history.record_hang("clFinish");
        assert!(history.list_hung_calls().is_empty());
        history.record_hang("clFinish");
        history.record_successes(&observe(-36));
        assert_eq!(history.list_hung_calls(), ["clFinish"]);
        history.record_successes(&observe(0));
        assert!(history.list_hung_calls().is_empty());
    }
}
