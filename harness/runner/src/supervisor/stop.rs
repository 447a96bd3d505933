//! The process-wide request to stop: from a signal, `--fail-fast`, or an error that ends the run.

use clvet_results::Exit;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

static WAS_SIGNALLED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static WAS_REQUESTED: AtomicBool = AtomicBool::new(false);

/// Makes the first signal stop the run gracefully. A second one ends the process at once.
pub fn install_signal_handlers() -> std::io::Result<()> {
    clvet_core::os::register_interrupt_flag(&WAS_SIGNALLED, Exit::Unfinished.code().into())
}

pub fn request() {
    WAS_REQUESTED.store(true, Relaxed);
}

/// Undoes [`request`], so that the next device runs after one that is lost.
pub fn cancel_request() {
    WAS_REQUESTED.store(false, Relaxed);
}

pub fn was_signalled() -> bool {
    WAS_SIGNALLED.load(Relaxed)
}

/// Whether a signal or a [`request`] has arrived.
pub fn is_requested() -> bool {
    was_signalled() || WAS_REQUESTED.load(Relaxed)
}
