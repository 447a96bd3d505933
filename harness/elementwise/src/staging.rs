//! Device memory that the host writes and reads without an extra copy: mapped if the device shares
//! the host's memory, and otherwise mirrored in pinned memory.

use clvet_cl::structs::clEnqueueMapBuffer;
use clvet_cl::sys::*;
use clvet_cl::{Buffer, Error, Event, Queue, Result, call, enqueue};
use std::ptr::{null, null_mut};

pub(crate) struct StagingBuffer {
    pub device: Buffer<u8>,
    mirror: Option<Buffer<u8>>,
    is_on_cpu: bool,
    /// Null while the device owns the memory.
    host: *mut u8,
    /// The last transfer, until it is waited for.
    pending: Option<Event>,
}

impl StagingBuffer {
    pub fn new(queue: &Queue, len: usize) -> Result<Self> {
        let info = |param| queue.device().get_info(param);
        let is_on_cpu = info(CL_DEVICE_TYPE).read_value::<u64>()? & CL_DEVICE_TYPE_CPU != 0;
        let shares_memory = is_on_cpu
            || info(CL_DEVICE_HOST_UNIFIED_MEMORY)
                .read_value::<cl_bool>()
                .is_ok_and(|value| value != 0);
        let pinned = Buffer::new(queue, CL_MEM_ALLOC_HOST_PTR, len)?;
        let (device, mirror) = match shares_memory {
            true => (pinned, None),
            false => (Buffer::new(queue, CL_MEM_READ_WRITE, len)?, Some(pinned)),
        };
        let mut staging_buffer =
            Self { device, mirror, is_on_cpu, host: null_mut(), pending: None };
        staging_buffer.map()?;
        Ok(staging_buffer)
    }

    fn get_mapped_buffer(&self) -> &Buffer<u8> {
        self.mirror.as_ref().unwrap_or(&self.device)
    }

    fn map(&mut self) -> Result<()> {
        let buffer = self.get_mapped_buffer();
        let (queue, memory, len) = (buffer.queue().raw(), buffer.raw(), buffer.len());
        let flags = CL_MAP_READ | CL_MAP_WRITE;
        let mut call = clEnqueueMapBuffer::new(
            queue,
            memory,
            CL_FALSE,
            flags,
            0,
            len,
            0,
            null(),
            null_mut(),
            null_mut(),
        );
        // SAFETY: the range is the whole buffer.
        let (host, event) = unsafe { Event::enqueue_map(&mut call, &[]) }?;
        if !host.cast::<u64>().is_aligned() {
            return Err(Error::malformed(
                "clEnqueueMapBuffer",
                format!("returned a misaligned pointer ({host:?})"),
            ));
        }
        (self.host, self.pending) = (host.cast(), Some(event));
        Ok(())
    }

    fn unmap(&mut self) -> Result<()> {
        let (host, buffer) =
            (std::mem::replace(&mut self.host, null_mut()), self.get_mapped_buffer());
        let (queue, memory) = (buffer.queue().raw(), buffer.raw());
        // SAFETY: `host` is this buffer's mapping, and nothing borrows it.
        unsafe { call!(clEnqueueUnmapMemObject(queue, memory, host.cast(), 0, null(), null_mut())) }
    }

    /// Waits for the transfers and returns the host's view. Not valid between `upload` and
    /// `download`.
    pub fn wait_for_host_view(&mut self) -> Result<&mut [u8]> {
        self.pending.take().map_or(Ok(()), |event| event.wait())?;
        assert!(!self.host.is_null());
        // SAFETY: the mapping holds the whole buffer, and no command uses it until `self` is
        // borrowed again.
        Ok(unsafe { std::slice::from_raw_parts_mut(self.host, self.device.len()) })
    }

    /// Whether the commands before the last [`StagingBuffer::download`] still run on the host's
    /// cores.
    pub fn occupies_host_cores(&self) -> bool {
        let is_unfinished =
            |event: &Event| event.get_status().is_ok_and(|status| status > CL_COMPLETE);
        self.is_on_cpu && self.pending.as_ref().is_some_and(is_unfinished)
    }

    /// Makes the memory available to later commands. The host has changed its first `changed_size`
    /// bytes.
    pub fn upload(&mut self, changed_size: usize) -> Result<()> {
        if self.mirror.is_none() {
            // Some drivers refuse to unmap what they have not finished mapping.
            self.wait_for_host_view()?;
            return self.unmap();
        }
        let (queue, to, from) = (self.device.queue().raw(), self.device.raw(), self.host.cast());
        if changed_size > 0 {
            // SAFETY: the mirror is as long as the buffer, and `wait_for_host_view` waits for the
            // transfer.
            self.pending = Some(unsafe {
                enqueue!(clEnqueueWriteBuffer(queue, to, CL_FALSE, 0, changed_size, from), &[])
            }?);
        }
        Ok(())
    }

    /// Starts to return the memory to the host. Commands have changed its first `changed_size`
    /// bytes.
    pub fn download(&mut self, changed_size: usize) -> Result<()> {
        if self.mirror.is_none() {
            return self.map();
        }
        let (queue, from, to) = (self.device.queue().raw(), self.device.raw(), self.host.cast());
        if changed_size > 0 {
            // SAFETY: the mirror is as long as the buffer, and `wait_for_host_view` waits for the
            // transfer.
            self.pending = Some(unsafe {
                enqueue!(clEnqueueReadBuffer(queue, from, CL_FALSE, 0, changed_size, to), &[])
            }?);
        }
        Ok(())
    }
}

impl Drop for StagingBuffer {
    fn drop(&mut self) {
        // The queue is in-order, so transfers complete first. An error surfaces when the queue is
        // finished.
        if !self.host.is_null() && self.unmap().is_ok() {
            let _ = self.device.queue().finish();
        }
    }
}
