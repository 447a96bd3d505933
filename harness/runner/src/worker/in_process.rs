//! `--in-process`: a worker as a thread of the supervisor, where a debugger sees the driver.

use super::{Connection, STACK_BYTES, read_requests, serve_requests};
use anyhow::{Context, Result};
use clvet_core::os::{self, Channel};
use clvet_results::Exit;
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread::JoinHandle;

/// `main` has returned, so the exit code is the run's.
static IS_RUN_FINISHED: AtomicBool = AtomicBool::new(false);

/// Starts a worker thread, and returns it with the supervisor's end of its channel.
pub fn spawn_thread() -> Result<(JoinHandle<()>, Channel)> {
    static REGISTRATION: Once = Once::new();
    REGISTRATION.call_once(|| os::register_exit_handler(reject_early_exit));
    let (supervisor_channel, channel) = Channel::create_pair()?;
    let requests = read_requests(channel.try_clone()?).map_while(Result::ok);
    let builder = std::thread::Builder::new().name("clvet-worker".into()).stack_size(STACK_BYTES);
    let thread = builder.spawn(move || {
        let connection = Connection::new(channel, requests, false);
        let state = serve_requests(&connection);
        // The release of a context may block after a failure, and nothing would time it out.
        if connection.has_failed.get() {
            clvet_core::leak(state.target);
        } else {
            drop(state);
            clvet_cl::take_release_failure();
        }
    });
    Ok((thread.context("cannot start a worker thread")?, supervisor_channel))
}

pub fn mark_run_finished() {
    IS_RUN_FINISHED.store(true, SeqCst);
}

/// A driver that calls `exit(0)` must not make the run pass.
extern "C" fn reject_early_exit() {
    if !IS_RUN_FINISHED.load(SeqCst) {
        crate::terminal::print_error(&"the driver or a case called exit() under --in-process");
        os::exit_immediately(crate::get_exit_code(Exit::Unfinished).into());
    }
}
