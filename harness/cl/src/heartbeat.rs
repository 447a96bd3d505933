//! A worker's progress, in memory that its supervisor also maps: the active call and the amount of
//! enqueued work. It stays readable after a crash and needs no cooperation from a hung worker.

use crate::entry::Entry;
use clvet_core::os::{self, SharedMemory};
use std::io;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU8, AtomicU64, Ordering::Relaxed};

#[repr(C)]
struct SharedState {
    beat_count: AtomicU64,
    /// The `index` of the last [`enter`] plus 1, or 0 between calls.
    call_id: AtomicU64,
    work_item_count: AtomicU64,
    /// Nonzero during a [`Polling`].
    is_polling: AtomicU8,
    /// For each `call_id`, nonzero once that function has returned `CL_SUCCESS`.
    has_succeeded: [AtomicU8; Entry::COUNT + 1],
}

/// What a worker is executing in the driver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ActiveCall {
    Function(Entry),
    /// Any call during a [`Polling`].
    PollingLoop,
}

pub struct Heartbeat(SharedMemory);

/// The heartbeat that this process reports to, if it is a worker.
static INSTALLED: OnceLock<Heartbeat> = OnceLock::new();

impl Heartbeat {
    /// Allocates a heartbeat for a worker that is yet to start.
    pub fn new() -> io::Result<Self> {
        os::create_shared_memory(size_of::<SharedState>()).map(Self)
    }

    /// What the worker passes to [`Heartbeat::install`].
    pub fn shared_memory(&self) -> &SharedMemory {
        &self.0
    }

    /// Makes this process report to the heartbeat in `memory`.
    pub fn install(memory: SharedMemory) -> io::Result<()> {
        if memory.size() < size_of::<SharedState>() || INSTALLED.set(Self(memory)).is_err() {
            return Err(io::ErrorKind::InvalidInput.into());
        }
        Ok(())
    }

    fn get_state(&self) -> &SharedState {
        // SAFETY: the mapping is page-aligned, long enough, and only accessed through atomics.
        unsafe { &*self.0.as_ptr().cast() }
    }

    /// A counter that changes whenever the worker makes progress.
    pub fn get_beat_count(&self) -> u64 {
        self.get_state().beat_count.load(Relaxed)
    }

    /// The work that was reported since the last [`reset_work`], in simple work-items.
    pub fn get_work_item_count(&self) -> u64 {
        self.get_state().work_item_count.load(Relaxed)
    }

    /// `None` between driver calls.
    pub fn get_active_call(&self) -> Option<ActiveCall> {
        let state = self.get_state();
        if state.is_polling.load(Relaxed) != 0 {
            return Some(ActiveCall::PollingLoop);
        }
        let index = state.call_id.load(Relaxed).checked_sub(1)? as usize;
        Entry::from_index(index).map(ActiveCall::Function)
    }

    /// The active call, if its function has never returned `CL_SUCCESS` in this worker.
    pub fn get_unproven_call(&self) -> Option<ActiveCall> {
        let state = self.get_state();
        let has_succeeded = state.has_succeeded.get(state.call_id.load(Relaxed) as usize)?;
        self.get_active_call()
            .filter(|&call| call != ActiveCall::PollingLoop && has_succeeded.load(Relaxed) == 0)
    }
}

fn update_state(update: impl FnOnce(&SharedState)) {
    if let Some(heartbeat) = INSTALLED.get() {
        update(heartbeat.get_state());
    }
}

fn set_call_id(call_id: u64) {
    update_state(|state| {
        state.call_id.store(call_id, Relaxed);
        state.beat_count.fetch_add((state.is_polling.load(Relaxed) == 0).into(), Relaxed);
    });
}

/// Reports a call of the function whose [`Entry`] has the discriminant `index`.
pub(crate) fn enter(index: usize) {
    set_call_id(index as u64 + 1);
}

/// Reports that the function with this `index` has returned `code`.
pub(crate) fn leave(index: usize, code: i32) {
    if code == opencl_sys::CL_SUCCESS {
        update_state(|state| state.has_succeeded[index + 1].store(1, Relaxed));
    }
    beat();
}

/// Reports progress outside the driver. Every driver call reports its own.
pub fn beat() {
    set_call_id(0);
}

/// While this exists, the calls of the process count as one wait and not as progress.
pub struct Polling(());

impl Polling {
    pub fn begin() -> Self {
        beat();
        update_state(|state| state.is_polling.store(1, Relaxed));
        Self(())
    }
}

impl Drop for Polling {
    fn drop(&mut self) {
        update_state(|state| state.is_polling.store(0, Relaxed));
        beat();
    }
}

/// Reports that `work_item_count` simple work-items were enqueued.
pub fn add_work(work_item_count: u64) {
    update_state(|state| {
        state.work_item_count.fetch_add(work_item_count.min(1 << 32), Relaxed);
    });
}

/// Reports a program of `size` bytes as work, since a driver may compile it at its first launch.
pub fn add_code(size: usize) {
    add_work(size as u64 * 8);
}

/// Reports an allocation or a transfer of `size` bytes as work.
pub fn add_memory(size: usize) {
    add_work(size as u64 / 1024);
}

/// Sets the reported work to zero.
pub fn reset_work() {
    update_state(|state| state.work_item_count.store(0, Relaxed));
}
