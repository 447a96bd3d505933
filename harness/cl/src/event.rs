//! An event, and the calls that return one.

use crate::call::{Call, as_ptr_or_null, execute_for_pointer};
use crate::info::Query;
use crate::sys::*;
use crate::{Object, ObjectKind, Result, call, query};
use std::ptr::null_mut;

#[derive(Clone, Debug)]
pub struct Event(Object);

impl Event {
    /// Enqueues `call` with `wait_list`, and owns the event that it returns.
    ///
    /// # Safety
    /// As for [`execute`](crate::execute), for the arguments other than the wait list and `event`.
    pub unsafe fn enqueue(call: &mut dyn Call, wait_list: &[&Event]) -> Result<Self> {
        // SAFETY: the caller guarantees the arguments.
        unsafe { Self::enqueue_map(call, wait_list) }.map(|(_, event)| event)
    }

    /// Like [`Event::enqueue`], and also returns the mapped pointer, which must not be null.
    ///
    /// # Safety
    /// As for [`Event::enqueue`].
    pub unsafe fn enqueue_map(
        call: &mut dyn Call,
        wait_list: &[&Event],
    ) -> Result<(*mut c_void, Self)> {
        let handles: Vec<_> = wait_list.iter().map(|event| event.raw()).collect();
        let mut event: cl_event = null_mut();
        call.set_if_present("num_events_in_wait_list", handles.len() as cl_uint);
        call.set_if_present("event_wait_list", as_ptr_or_null(&handles));
        call.set_if_present("event", &raw mut event);
        // SAFETY: the caller guarantees the other arguments, and `event` is a new reference.
        unsafe {
            let pointer = execute_for_pointer(call)?;
            Ok((pointer, Self(Object::adopt(ObjectKind::Event, call.entry().name(), event)?)))
        }
    }

    /// # Safety
    /// `object` is an event.
    pub unsafe fn from_object(object: Object) -> Self {
        Self(object)
    }

    pub fn raw(&self) -> cl_event {
        self.0.raw()
    }

    pub fn wait(&self) -> Result<()> {
        // SAFETY: the list holds one live event.
        unsafe { call!(clWaitForEvents(1, &self.raw())) }
    }

    pub fn get_info(&self, param: cl_event_info) -> Query<'_> {
        // SAFETY: the event is live.
        unsafe { query!(clGetEventInfo(self.raw(), param)) }
    }

    pub fn get_status(&self) -> Result<cl_int> {
        self.get_info(CL_EVENT_COMMAND_EXECUTION_STATUS).read_value()
    }

    pub fn get_profiling_info(&self, param: cl_profiling_info) -> Query<'_> {
        // SAFETY: the event is live.
        unsafe { query!(clGetEventProfilingInfo(self.raw(), param)) }
    }

    /// Registers `callback` for `status`. It is never freed: a driver may wrongly call it twice.
    pub fn set_callback(
        &self,
        status: cl_int,
        callback: impl Fn(cl_event, cl_int) + Send + Sync + 'static,
    ) -> Result<()> {
        type Callback = Box<dyn Fn(cl_event, cl_int) + Send + Sync>;
        unsafe extern "C" fn run_callback(event: cl_event, status: cl_int, user_data: *mut c_void) {
            // SAFETY: `user_data` is the box that is leaked below.
            unsafe { (*user_data.cast::<Callback>())(event, status) }
        }
        let user_data = std::ptr::from_mut(clvet_core::leak(Box::new(callback) as Callback)).cast();
        // SAFETY: the event is live, and `user_data` is never freed.
        unsafe { call!(clSetEventCallback(self.raw(), status, Some(run_callback), user_data)) }
    }
}

/// [Enqueues](Event::enqueue) a command, given all but its last three arguments and a wait list.
/// Needs an `unsafe` block.
#[macro_export]
macro_rules! enqueue {
    ($name:ident($($arg:expr),* $(,)?), $wait_list:expr) => {
        $crate::Event::enqueue(
            &mut $crate::structs::$name::new($($arg,)* 0, std::ptr::null(), std::ptr::null_mut()),
            $wait_list,
        )
    };
}
