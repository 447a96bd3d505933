//! A user event that cannot leave a command blocked: it completes when it is dropped.

use crate::sys::*;
use crate::{Context, Event, Result, call, create};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Dereferences to its [`Event`].
#[derive(Debug)]
pub struct UserEvent {
    event: Event,
    is_set: AtomicBool,
}

impl UserEvent {
    pub fn new(context: &Context) -> Result<Self> {
        // SAFETY: the context is live, and the object is an event.
        let event =
            unsafe { Event::from_object(create!(Event, clCreateUserEvent(context.raw()))?) };
        Ok(Self { event, is_set: false.into() })
    }

    pub fn complete(&self) -> Result<()> {
        self.set_status(CL_COMPLETE)
    }

    /// A negative status fails the commands that wait for the event, which may leave the context
    /// unusable.
    pub fn set_status(&self, status: cl_int) -> Result<()> {
        // SAFETY: the event is live.
        unsafe { call!(clSetUserEventStatus(self.raw(), status)) }?;
        self.is_set.store(true, Relaxed);
        Ok(())
    }
}

impl std::ops::Deref for UserEvent {
    type Target = Event;

    fn deref(&self) -> &Event {
        &self.event
    }
}

impl Drop for UserEvent {
    fn drop(&mut self) {
        // The status may have been set through the raw handle.
        if !*self.is_set.get_mut() && self.get_status().map_or(true, |status| status > CL_COMPLETE)
        {
            self.complete().ok();
        }
    }
}
