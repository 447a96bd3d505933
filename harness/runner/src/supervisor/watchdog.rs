//! Detects that a worker has exceeded its timeout without progress.

use super::timeouts::{CallState, Instrumentation, TimeoutPolicy};
use clvet_cl::heartbeat::Heartbeat;
use clvet_core::os;
use std::collections::HashMap;
use std::time::{Duration, Instant};

/// How often the heartbeat of a worker that sends no reply is checked.
pub const POLL_INTERVAL: Duration = Duration::from_millis(100);
/// The interval if an entry point always hangs, whose timeout is close to [`POLL_INTERVAL`].
const SHORT_POLL_INTERVAL: Duration = Duration::from_millis(20);

pub struct Watchdog {
    pid: u32,
    timeout_seconds: f64,
    pub policy: TimeoutPolicy,
    pub(super) instrumentation: Option<Instrumentation>,
    /// The value of `--timeout` in seconds, if the user gave it.
    pub(super) fixed_seconds: Option<f64>,
    /// A call exceeded the timeout that it has without `policy`.
    pub was_slow: bool,
    beat_count: u64,
    last_check_time: Instant,
    seconds_since_progress: f64,
    /// The run queue delay of each thread, at the first and the last check since the last progress.
    run_queue_delays: HashMap<u64, [Duration; 2]>,
}

impl Watchdog {
    pub fn new(pid: u32, timeout: Duration) -> Self {
        Self {
            pid,
            timeout_seconds: timeout.as_secs_f64(),
            policy: TimeoutPolicy::with_scale(1.0),
            instrumentation: None,
            fixed_seconds: None,
            was_slow: false,
            beat_count: 0,
            last_check_time: Instant::now(),
            seconds_since_progress: 0.0,
            run_queue_delays: HashMap::new(),
        }
    }

    pub fn get_poll_interval(&self) -> Duration {
        if self.policy.hung_calls.is_empty() { POLL_INTERVAL } else { SHORT_POLL_INTERVAL }
    }

    pub fn shorten_timeout(&mut self, timeout: Duration) {
        self.timeout_seconds = self.timeout_seconds.min(timeout.as_secs_f64());
    }

    pub fn reset(&mut self) {
        (self.last_check_time, self.seconds_since_progress) = (Instant::now(), 0.0);
        self.run_queue_delays.clear();
    }

    /// Returns the timeout of the active call in seconds, if the worker has now exceeded it.
    pub fn check_timeout(&mut self, heartbeat: &Heartbeat) -> Option<f64> {
        let elapsed = self.last_check_time.elapsed();
        if std::mem::replace(&mut self.beat_count, heartbeat.get_beat_count()) != self.beat_count {
            self.reset();
            return None;
        }
        if elapsed < self.get_poll_interval() {
            return None;
        }
        self.last_check_time = Instant::now();
        // Time in which this process was suspended, or the worker had no core, is not the driver's.
        self.seconds_since_progress += elapsed.min(10 * POLL_INTERVAL).as_secs_f64();
        let wall_seconds = self.seconds_since_progress;
        let stalled_seconds =
            (wall_seconds - self.measure_run_queue_delay()).max(wall_seconds / 50.0);

        let mut timeouts =
            self.policy.compute_timeouts(CallState::read(heartbeat), self.timeout_seconds);
        if let Some(instrumentation) = self.instrumentation {
            timeouts = timeouts.extend(instrumentation, self.fixed_seconds);
        }
        self.was_slow |= stalled_seconds > timeouts.default;
        let has_expired =
            stalled_seconds > timeouts.effective || wall_seconds > timeouts.wall_clock;
        has_expired.then_some(timeouts.effective)
    }

    /// The maximum time in seconds that a thread of the worker has waited for a core since the last
    /// progress. A wait is counted only when it ends, which under load is many checks later.
    fn measure_run_queue_delay(&mut self) -> f64 {
        for (thread_id, delay) in os::list_run_queue_delays(self.pid) {
            self.run_queue_delays.entry(thread_id).or_insert([delay; 2])[1] = delay;
        }
        let delays =
            self.run_queue_delays.values().map(|&[first, last]| last.saturating_sub(first));
        delays.max().unwrap_or_default().as_secs_f64()
    }
}
