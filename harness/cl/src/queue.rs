//! A command queue.

use crate::info::Query;
use crate::sys::*;
use crate::{
    Context, Device, Event, Kernel, Object, Range, Result, call, create, enqueue, heartbeat, query,
};
use std::ptr::null;

#[derive(Clone, Debug)]
pub struct Queue {
    object: Object,
    context: Context,
}

impl Queue {
    /// Uses the entry point that every version has.
    pub fn new(context: &Context, properties: cl_command_queue_properties) -> Result<Self> {
        let device = context.device().raw();
        // SAFETY: the context and its device are live, and the queue is created for them.
        unsafe {
            let object = create!(Queue, clCreateCommandQueue(context.raw(), device, properties))?;
            Ok(Self::from_object(object, context))
        }
    }

    /// # Safety
    /// `object` is a queue of `context` and its device.
    pub unsafe fn from_object(object: Object, context: &Context) -> Self {
        Self { object, context: context.clone() }
    }

    pub fn raw(&self) -> cl_command_queue {
        self.object.raw()
    }

    pub fn context(&self) -> &Context {
        &self.context
    }

    pub fn device(&self) -> &Device {
        self.context.device()
    }

    pub fn get_info(&self, param: cl_command_queue_info) -> Query<'_> {
        // SAFETY: the queue is live.
        unsafe { query!(clGetCommandQueueInfo(self.raw(), param)) }
    }

    /// Enqueues a kernel whose arguments are set, to run after the events in `wait_list`.
    pub fn enqueue_kernel(
        &self,
        kernel: &Kernel,
        range: Range,
        wait_list: &[&Event],
    ) -> Result<Event> {
        let get_pointer =
            |sizes: &Option<[usize; 3]>| sizes.as_ref().map_or(null(), |sizes| sizes.as_ptr());
        let (offset, global, local) =
            (get_pointer(&range.offset), range.global.as_ptr(), get_pointer(&range.local));
        heartbeat::add_work(range.count_work_items() as u64);
        // SAFETY: the objects are live, and each array holds three sizes.
        unsafe {
            enqueue!(
                clEnqueueNDRangeKernel(
                    self.raw(),
                    kernel.raw(),
                    range.dimensions,
                    offset,
                    global,
                    local
                ),
                wait_list
            )
        }
    }

    pub fn enqueue_task(&self, kernel: &Kernel, wait_list: &[&Event]) -> Result<Event> {
        // SAFETY: the queue and the kernel are live.
        unsafe { enqueue!(clEnqueueTask(self.raw(), kernel.raw()), wait_list) }
    }

    pub fn enqueue_marker(&self, wait_list: &[&Event]) -> Result<Event> {
        // SAFETY: the queue is live.
        unsafe { enqueue!(clEnqueueMarkerWithWaitList(self.raw()), wait_list) }
    }

    pub fn enqueue_barrier(&self, wait_list: &[&Event]) -> Result<Event> {
        // SAFETY: the queue is live.
        unsafe { enqueue!(clEnqueueBarrierWithWaitList(self.raw()), wait_list) }
    }

    pub fn flush(&self) -> Result<()> {
        // SAFETY: the queue is live.
        unsafe { call!(clFlush(self.raw())) }
    }

    pub fn finish(&self) -> Result<()> {
        // SAFETY: the queue is live.
        unsafe { call!(clFinish(self.raw())) }
    }
}
