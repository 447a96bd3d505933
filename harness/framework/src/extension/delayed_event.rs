//! A user event that completes after 50 ms, even while the caller is blocked.

use crate::prelude::*;
use clvet_cl::{Result, UserEvent};
use std::thread::JoinHandle;
use std::time::Duration;

/// Another thread completes it. A conforming driver gives the same results for any delay: it
/// only gives a command that ignores the event the time to run too early.
pub struct DelayedEvent {
    event: Event,
    thread: Option<JoinHandle<()>>,
}

impl DelayedEvent {
    pub fn new(context: &Context) -> Result<Self> {
        let user_event = UserEvent::new(context)?;
        let event = Event::clone(&user_event);
        let thread = std::thread::spawn(move || {
            std::thread::sleep(Duration::from_millis(50));
            drop(user_event);
        });
        Ok(Self { event, thread: Some(thread) })
    }
}

impl std::ops::Deref for DelayedEvent {
    type Target = Event;

    fn deref(&self) -> &Event {
        &self.event
    }
}

impl Drop for DelayedEvent {
    fn drop(&mut self) {
        self.thread.take().map(JoinHandle::join);
    }
}
