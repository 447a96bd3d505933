//! What callbacks report, from whichever thread and however late the driver calls them.

use crate::failure_info;
use std::sync::{Condvar, Mutex};
use std::time::Duration;

/// The timeout of a pending callback, in polls, so that it grows on a busy machine.
const MAX_POLL_COUNT: u32 = 1000;
const POLL_INTERVAL: Duration = Duration::from_millis(2);

pub struct CallLog<T> {
    calls: Mutex<Vec<T>>,
    call_added: Condvar,
}

impl<T: Clone> CallLog<T> {
    /// A log that is never freed, so that a call after the end of its case is safe.
    pub fn leak() -> &'static Self {
        clvet_core::leak(Self { calls: Mutex::default(), call_added: Condvar::new() })
    }

    pub fn push(&self, call: T) {
        self.calls.lock().unwrap().push(call);
        self.call_added.notify_all();
    }

    pub fn get_calls(&self) -> Vec<T> {
        failure_info::record_callbacks();
        self.calls.lock().unwrap().clone()
    }

    /// The calls, once there are `count` of them or some seconds have passed without one.
    pub fn wait_for_calls(&self, count: usize) -> Vec<T> {
        failure_info::record_callbacks();
        let (mut calls, mut poll_count) = (self.calls.lock().unwrap(), 0);
        while calls.len() < count && poll_count < MAX_POLL_COUNT {
            let before = calls.len();
            calls = self.call_added.wait_timeout(calls, POLL_INTERVAL).unwrap().0;
            poll_count = if calls.len() == before { poll_count + 1 } else { 0 };
        }
        calls.clone()
    }
}

/// Polls until `is_done`. The calls that it makes are no progress, so a condition that never holds
/// is a hang.
pub fn wait_until<E>(mut is_done: impl FnMut() -> Result<bool, E>) -> Result<(), E> {
    let _polling = clvet_cl::heartbeat::Polling::begin();
    while !is_done()? {
        std::thread::sleep(POLL_INTERVAL);
    }
    Ok(())
}
