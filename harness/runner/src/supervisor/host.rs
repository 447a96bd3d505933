//! What a worker runs in: a child process, or with `--in-process` a thread of this one.

use clvet_core::os::{Channel, ChildProcess};
use std::process::ExitStatus;
use std::thread::JoinHandle;
use std::time::Duration;

/// A process that is blocked in a kernel driver never exits, so the run continues after this time.
const KILL_TIMEOUT: Duration = Duration::from_secs(10);

pub enum Host {
    Process(ChildProcess),
    /// `None` once it has been joined or detached. Its output is not captured.
    Thread(Option<JoinHandle<()>>),
}

impl Host {
    pub fn get_pid(&self) -> u32 {
        match self {
            Self::Process(process) => process.id(),
            Self::Thread(_) => std::process::id(),
        }
    }

    /// See [`ChildProcess::poll`].
    pub fn poll(
        &mut self,
        channel: &Channel,
        timeout: Duration,
        on_output: impl FnMut(&[u8]),
    ) -> bool {
        match self {
            Self::Process(process) => process.poll(channel, timeout, on_output),
            Self::Thread(_) => channel.poll(timeout),
        }
    }

    pub fn drain_output(&mut self, on_output: impl FnMut(&[u8])) {
        if let Self::Process(process) = self {
            process.drain_output(on_output);
        }
    }

    pub fn has_exited(&self) -> bool {
        match self {
            Self::Process(process) => process.has_exited(),
            Self::Thread(thread) => thread.as_ref().is_none_or(JoinHandle::is_finished),
        }
    }

    pub fn was_killed(&self) -> bool {
        match self {
            Self::Process(process) => process.was_killed(),
            Self::Thread(thread) => thread.is_none(),
        }
    }

    /// Returns the exit status, if there is one. A thread that still runs is detached.
    pub fn kill(&mut self) -> Option<ExitStatus> {
        match self {
            Self::Process(process) => process.kill(KILL_TIMEOUT),
            Self::Thread(thread) => {
                let result = thread.take().filter(JoinHandle::is_finished)?.join();
                result.ok().map(|()| ExitStatus::default())
            }
        }
    }
}
