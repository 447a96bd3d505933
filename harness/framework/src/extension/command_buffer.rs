//! A command buffer of cl_khr_command_buffer, with a queue of its own.

use crate::negative::{Call, default, null_mut, set_argument};
use crate::prelude::*;
use crate::wait_until;
use clvet_cl::ext::*;
use clvet_cl::info::Query;
use clvet_cl::{Result, as_ptr_or_null, execute, execute_for_pointer, heartbeat, raw};
use clvet_cl::{call, enqueue, query};

/// Creates a queue with `properties`, and those that command buffers require.
pub fn create_recording_queue(context: &Context, properties: cl_bitfield) -> Result<Queue> {
    let required =
        context.device().get_info(CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR);
    Queue::new(context, properties | required.read_value::<cl_bitfield>()?)
}

/// Released when dropped, which must happen before the arguments of its kernels are dropped.
pub struct CommandBuffer {
    raw: cl_command_buffer_khr,
    queue: Queue,
}

impl CommandBuffer {
    /// `CL_COMMAND_BUFFER_STATE_PENDING_KHR`, which revision 0.9.8 removed.
    pub const PENDING: cl_command_buffer_state_khr = 2;

    /// Creates a command buffer for a new in-order queue. If `flags` is 0, `properties` is null.
    pub fn new(context: &Context, flags: cl_command_buffer_flags_khr) -> Result<Self> {
        let properties = [CL_COMMAND_BUFFER_FLAGS_KHR, flags, 0];
        let queue = create_recording_queue(context, 0)?;
        Self::with_queue(&queue, if flags == 0 { &[] } else { &properties })
    }

    /// `properties` is empty or ends in zero.
    pub fn with_queue(queue: &Queue, properties: &[cl_properties]) -> Result<Self> {
        assert!(properties.last().is_none_or(|&last| last == 0));
        let (queues, properties) = (&queue.raw(), as_ptr_or_null(properties));
        let mut call = clCreateCommandBufferKHR { num_queues: 1, queues, properties, ..default() };
        // SAFETY: the queue is live, and `properties` is null or terminated.
        Ok(Self { raw: unsafe { execute_for_pointer(&mut call) }?, queue: queue.clone() })
    }

    pub fn raw(&self) -> cl_command_buffer_khr {
        self.raw
    }

    pub fn queue(&self) -> &Queue {
        &self.queue
    }

    pub fn get_info(&self, param_name: cl_command_buffer_info_khr) -> Query<'_> {
        // SAFETY: the command buffer is live.
        unsafe { query!(clGetCommandBufferInfoKHR(self.raw, param_name)) }
    }

    /// Records a command that waits for the sync points in `wait_list`, and returns its own.
    ///
    /// # Safety
    /// The other arguments of `call` are valid.
    pub unsafe fn record(
        &self,
        call: &mut dyn Call,
        wait_list: &[cl_sync_point_khr],
    ) -> std::result::Result<cl_sync_point_khr, TestError> {
        let mut sync_point = cl_sync_point_khr::MAX;
        set_argument(call, "command_buffer", self.raw)?;
        set_argument(call, "num_sync_points_in_wait_list", wait_list.len() as cl_uint)?;
        set_argument(call, "sync_point_wait_list", as_ptr_or_null(wait_list))?;
        set_argument(call, "sync_point", &raw mut sync_point)?;
        // SAFETY: the caller guarantees the other arguments.
        unsafe { execute(call) }?;
        Ok(sync_point)
    }

    /// Records a launch of `kernel`. With `properties`, which is empty or ends in zero, the launch
    /// is mutable, and the result is its handle.
    pub fn record_launch(
        &self,
        kernel: &Kernel,
        range: Range,
        properties: Option<&[cl_properties]>,
    ) -> Result<cl_mutable_command_khr> {
        let mut handle = null_mut();
        heartbeat::add_work(range.count_work_items() as u64);
        let mut call = clCommandNDRangeKernelKHR {
            command_buffer: self.raw,
            properties: as_ptr_or_null(properties.unwrap_or_default()),
            kernel: kernel.raw(),
            work_dim: range.dimensions,
            global_work_offset: as_ptr_or_null(range.offset.as_slice()).cast(),
            global_work_size: range.global.as_ptr(),
            local_work_size: as_ptr_or_null(range.local.as_slice()).cast(),
            mutable_handle: if properties.is_some() { &mut handle } else { null_mut() },
            ..default()
        };
        // SAFETY: the objects are live, and each array holds three sizes.
        unsafe { execute(&mut call) }?;
        Ok(handle)
    }

    pub fn finalize(&self) -> Result<()> {
        // SAFETY: the command buffer is live.
        unsafe { call!(clFinalizeCommandBufferKHR(self.raw)) }
    }

    /// Enqueues the command buffer on `queue`. `None` passes no list of queues.
    pub fn enqueue(&self, queue: Option<&Queue>, wait_list: &[&Event]) -> Result<Event> {
        let handle = queue.map(Queue::raw);
        let (count, queues) =
            (queue.is_some().into(), as_ptr_or_null(handle.as_slice()).cast_mut());
        // SAFETY: the objects are live, and `queues` holds `count` handles.
        unsafe { enqueue!(clEnqueueCommandBufferKHR(count, queues, self.raw), wait_list) }
    }

    /// Enqueues the command buffer without an event, and finishes its queue.
    pub fn run(&self) -> Result<()> {
        let mut call = clEnqueueCommandBufferKHR { command_buffer: self.raw, ..default() };
        // SAFETY: the command buffer is live.
        unsafe { execute(&mut call) }?;
        self.queue.finish()?;
        // A driver that leaves the pending state late fails `state_after_a_run`, and no other case.
        wait_until(|| self.get_state().map(|state| state != Self::PENDING))
    }

    pub fn get_state(&self) -> Result<cl_command_buffer_state_khr> {
        self.get_info(CL_COMMAND_BUFFER_STATE_KHR).read_value()
    }

    /// Applies `configs` in one call of `clUpdateMutableCommandsKHR`.
    ///
    /// # Safety
    /// The pointers in `configs` are valid.
    pub unsafe fn update(&self, configs: &mut [cl_mutable_dispatch_config_khr]) -> Result<()> {
        let types = vec![CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR; configs.len()];
        let mut configs: Vec<_> = configs.iter_mut().map(std::ptr::from_mut).collect();
        let (count, configs) = (configs.len() as cl_uint, configs.as_mut_ptr());
        // SAFETY: both lists have `count` elements, and the caller guarantees the rest.
        unsafe { call!(clUpdateMutableCommandsKHR(self.raw, count, types.as_ptr(), configs)) }
    }

    /// Releases the command buffer without waiting for its pending submissions.
    pub fn release(mut self) -> Result<()> {
        // SAFETY: this is the only release of the reference.
        unsafe { call!(clReleaseCommandBufferKHR(std::mem::take(&mut self.raw))) }
    }
}

impl Drop for CommandBuffer {
    fn drop(&mut self) {
        if !self.raw.is_null() && self.queue.finish().is_ok() {
            // SAFETY: this is the only release of the reference.
            unsafe { raw::clReleaseCommandBufferKHR(self.raw) };
        }
    }
}
