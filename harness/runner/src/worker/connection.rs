//! A worker's end of the protocol.

use crate::protocol::{Reply, Request, send_message};
use anyhow::Result;
use clvet_core::os::{self, Channel};
use std::cell::{Cell, RefCell};
use std::io::{BufRead, BufReader};

pub struct Connection {
    channel: Channel,
    requests: RefCell<Box<dyn Iterator<Item = Request>>>,
    /// A checker may print reports that the supervisor captures.
    may_be_instrumented: bool,
    /// [`Reply::Instrumented`] was sent.
    is_instrumented: Cell<bool>,
    /// A reply has reported a failure.
    pub has_failed: Cell<bool>,
}

/// The requests that arrive on `channel`, until the supervisor closes it.
pub fn read_requests(channel: Channel) -> impl Iterator<Item = serde_json::Result<Request>> {
    BufReader::new(channel).lines().map_while(Result::ok).map(|line| serde_json::from_str(&line))
}

impl Connection {
    pub fn new(
        channel: Channel,
        requests: impl Iterator<Item = Request> + 'static,
        may_be_instrumented: bool,
    ) -> Self {
        let (is_instrumented, has_failed) = Default::default();
        let requests = RefCell::new(Box::new(requests) as Box<_>);
        Self { channel, requests, may_be_instrumented, is_instrumented, has_failed }
    }

    /// `None` after [`Request::Quit`].
    pub fn receive_request(&self) -> Option<Request> {
        self.requests.borrow_mut().next().filter(|request| !matches!(request, Request::Quit))
    }

    /// Sends [`Reply::Instrumented`] once, if `is_wrapped` or if a checker is loaded by now.
    pub fn announce_instrumentation(&self, is_wrapped: bool) {
        if self.may_be_instrumented
            && !self.is_instrumented.get()
            && (is_wrapped || os::is_under_valgrind() || os::is_sanitizer_loaded())
        {
            self.is_instrumented.set(true);
            self.send_reply(Ok(Reply::Instrumented));
        }
    }

    /// A write fails only if the supervisor has exited, which the reader of the requests handles.
    pub fn send_reply(&self, reply: Result<Reply>) {
        os::wait_for_crashing_thread();
        let has_failed = match &reply {
            Ok(Reply::SubcaseOutcome(_, outcome, _)) => outcome.status.is_failure(),
            Ok(Reply::Done { failure, must_retire_worker, .. }) => {
                failure.is_some() || *must_retire_worker
            }
            _ => false,
        };
        self.has_failed.update(|had_failed| had_failed || has_failed);
        send_message(&self.channel, &reply.map_err(|error| format!("{error:#}"))).ok();
    }

    /// Sends a `reply` that is a boundary between subcases. Under a checker, it then waits until
    /// the supervisor has read the output before that boundary.
    pub fn send_boundary(&self, reply: Reply) {
        self.send_reply(Ok(reply));
        if self.is_instrumented.get() && self.receive_request().is_none() {
            os::exit_without_recording(0);
        }
    }
}
