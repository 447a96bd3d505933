//! The idle workers of one device. A context can take seconds to create, so workers are reused.

use super::exits::ExitMonitor;
use super::{Launcher, RunError, Worker};
use clvet_results::DeviceInfo;
use std::sync::Mutex;

/// A worker whose resident memory has grown by this many bytes is replaced, so that a driver's
/// leaks do not accumulate over a long run.
const MAX_MEMORY_GROWTH: u64 = 512 << 20;
/// A worker with a scratch cache is replaced after this many requests, which deletes the cache.
const MAX_CACHED_REQUESTS: usize = 100;

pub struct Pool {
    pub(super) launcher: Launcher,
    pub(super) device: DeviceInfo,
    idle_workers: Mutex<Vec<Worker>>,
    pub(super) exit_monitor: ExitMonitor,
}

impl Pool {
    pub fn new(launcher: &Launcher, device: &DeviceInfo) -> Self {
        let (idle_workers, exit_monitor) = Default::default();
        Self { launcher: launcher.clone(), device: device.clone(), idle_workers, exit_monitor }
    }

    /// With `is_fresh`, the worker has run nothing yet. It then replaces an idle one, so that the
    /// number of workers does not grow.
    pub fn acquire_worker(&self, is_fresh: bool) -> Result<Worker, RunError> {
        let idle_worker = self.idle_workers.lock().unwrap().pop();
        match idle_worker {
            Some(worker) if !is_fresh => return Ok(worker),
            Some(worker) => self.retire_worker(worker),
            None => {}
        }
        self.launcher.open_device(&self.device)
    }

    /// Makes `worker` available again, or retires it if it has used too much memory or disk, or
    /// if a checker would miss errors in it.
    pub fn release_worker(&self, worker: Worker) {
        let has_full_cache =
            self.launcher.has_scratch_cache && worker.history.len() >= MAX_CACHED_REQUESTS;
        let has_grown = worker.get_memory_growth() >= MAX_MEMORY_GROWTH;
        if has_full_cache || has_grown || worker.has_suppressed_errors {
            self.retire_worker(worker);
        } else {
            self.idle_workers.lock().unwrap().push(worker);
        }
    }

    pub fn retire_worker(&self, worker: Worker) {
        self.exit_monitor.retire_worker(worker);
    }

    pub fn retire_idle_workers(&self) {
        let idle_workers = std::mem::take(&mut *self.idle_workers.lock().unwrap());
        std::thread::scope(|scope| {
            idle_workers
                .into_iter()
                .for_each(|worker| drop(scope.spawn(|| self.retire_worker(worker))))
        });
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.retire_idle_workers();
    }
}
