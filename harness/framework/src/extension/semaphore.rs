//! A semaphore of cl_khr_semaphore.

use crate::prelude::*;
use clvet_cl::ext::clCreateSemaphoreWithPropertiesKHR;
use clvet_cl::info::Query;
use clvet_cl::{Result, enqueue, execute_for_pointer, query, raw};
use std::ptr::{null, null_mut};

/// Released when dropped.
pub struct Semaphore(cl_semaphore_khr);

impl Semaphore {
    pub const TYPE: cl_properties = CL_SEMAPHORE_TYPE_KHR as cl_properties;
    pub const BINARY: cl_properties = CL_SEMAPHORE_TYPE_BINARY_KHR as cl_properties;
    pub const DEVICES: cl_properties = CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR as cl_properties;

    /// Creates a binary semaphore.
    pub fn new(context: &Context) -> Result<Self> {
        Self::with_properties(context, &[Self::TYPE, Self::BINARY, 0])
    }

    /// `properties` ends in zero.
    pub fn with_properties(context: &Context, properties: &[cl_properties]) -> Result<Self> {
        assert_eq!(properties.last(), Some(&0));
        let mut call =
            clCreateSemaphoreWithPropertiesKHR::new(context.raw(), properties.as_ptr(), null_mut());
        // SAFETY: the context is live, and `properties` is terminated.
        unsafe { execute_for_pointer(&mut call) }.map(Self)
    }

    pub fn raw(&self) -> cl_semaphore_khr {
        self.0
    }

    pub fn get_info(&self, param_name: cl_semaphore_info_khr) -> Query<'_> {
        // SAFETY: the semaphore is live.
        unsafe { query!(clGetSemaphoreInfoKHR(self.0, param_name)) }
    }

    /// Enqueues one command that signals all `semaphores`, and flushes `queue`.
    pub fn enqueue_signal(
        semaphores: &[Self],
        queue: &Queue,
        wait_list: &[&Event],
    ) -> Result<Event> {
        let handles: Vec<_> = semaphores.iter().map(Self::raw).collect();
        let (count, list) = (handles.len() as cl_uint, handles.as_ptr());
        // SAFETY: the objects are live, and `list` holds `count` handles.
        let event = unsafe {
            enqueue!(clEnqueueSignalSemaphoresKHR(queue.raw(), count, list, null()), wait_list)
        }?;
        queue.flush().map(|()| event)
    }

    /// Enqueues one command that waits for all `semaphores`, and flushes `queue`.
    pub fn enqueue_wait(semaphores: &[Self], queue: &Queue, wait_list: &[&Event]) -> Result<Event> {
        let handles: Vec<_> = semaphores.iter().map(Self::raw).collect();
        let (count, list) = (handles.len() as cl_uint, handles.as_ptr());
        // SAFETY: the objects are live, and `list` holds `count` handles.
        let event = unsafe {
            enqueue!(clEnqueueWaitSemaphoresKHR(queue.raw(), count, list, null()), wait_list)
        }?;
        queue.flush().map(|()| event)
    }
}

impl Drop for Semaphore {
    fn drop(&mut self) {
        // SAFETY: this is the only release of the reference.
        unsafe { raw::clReleaseSemaphoreKHR(self.0) };
    }
}
