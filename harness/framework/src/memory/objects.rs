//! Memory objects, mappings and their commands' events, without a host model.

use crate::memory::SvmGranularity;
use crate::memory::host::{read_bytes, write_bytes};
use crate::prelude::*;
use clvet_cl::calls::clEnqueueMapBuffer;
use clvet_cl::format::Enum;
use clvet_cl::{Object, Result, create, enqueue, execute_for_pointer};

/// How the backing store of a [`View`](crate::memory::View) is allocated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Device,
    CopyHostPtr,
    AllocHostPtr,
    UseHostPtr,
    UseUnalignedHostPtr,
    Svm(SvmGranularity),
}

impl Storage {
    pub const BUFFERS: [Self; 5] = [
        Self::Device,
        Self::CopyHostPtr,
        Self::AllocHostPtr,
        Self::UseHostPtr,
        Self::UseUnalignedHostPtr,
    ];
}

/// `CL_DEVICE_MEM_BASE_ADDR_ALIGN` in bytes: the alignment of a sub-buffer's origin.
pub fn get_base_address_alignment(device: &Device) -> Result<usize> {
    Ok((device.get_info(CL_DEVICE_MEM_BASE_ADDR_ALIGN).read_value::<cl_uint>()? as usize / 8)
        .max(1))
}

pub fn create_sub_buffer(
    parent: &Buffer<u8>,
    flags: cl_mem_flags,
    region: std::ops::Range<usize>,
) -> Result<Buffer<u8>> {
    let region = cl_buffer_region { origin: region.start, size: region.len() };
    let (create_type, info) = (CL_BUFFER_CREATE_TYPE_REGION, std::ptr::from_ref(&region).cast());
    // SAFETY: `info` points to `region`, and the sub-buffer has `region.size` bytes.
    unsafe {
        let object = create!(Memory, clCreateSubBuffer(parent.raw(), flags, create_type, info))?;
        Ok(Buffer::from_object(object, parent.queue(), region.size))
    }
}

pub fn create_pipe(
    context: &Context,
    flags: cl_mem_flags,
    packet_size: u32,
    max_packets: u32,
) -> Result<Object> {
    // SAFETY: the context is live, and there are no properties.
    unsafe {
        create!(
            Memory,
            clCreatePipe(context.raw(), flags, packet_size, max_packets, std::ptr::null())
        )
    }
}

/// Expects `CL_EVENT_COMMAND_TYPE` of `event` to be `expected`.
pub fn expect_command_type(t: &Test, event: &Event, expected: cl_command_type) -> TestResult {
    t.expect_value(
        "CL_EVENT_COMMAND_TYPE",
        event.get_info(CL_EVENT_COMMAND_TYPE).read_value()?,
        Enum(expected),
    )
}

/// A mapped range of a buffer, which is unmapped when dropped.
pub struct Mapping {
    queue: Queue,
    buffer: cl_mem,
    start: *mut c_void,
    len: usize,
}

impl Mapping {
    /// Maps `range` of `buffer`, which must outlive the mapping, and waits.
    pub fn new(
        buffer: &Buffer<u8>,
        map_flags: cl_map_flags,
        range: std::ops::Range<usize>,
    ) -> Result<Self> {
        let (queue, buffer, mut code) = (buffer.queue(), buffer.raw(), CL_SUCCESS);
        let mut call = clEnqueueMapBuffer {
            command_queue: queue.raw(),
            buffer,
            blocking_map: CL_TRUE,
            map_flags,
            offset: range.start,
            size: range.len(),
            errcode_ret: &mut code,
            ..Default::default()
        };
        // SAFETY: the objects are live, and there is no wait list.
        let start = unsafe { execute_for_pointer(&mut call) }?;
        Ok(Self { queue: queue.clone(), buffer, start, len: range.len() })
    }

    pub fn raw(&self) -> *mut c_void {
        self.start
    }

    pub fn read(&self) -> Vec<u8> {
        // SAFETY: the mapping has `len` bytes.
        unsafe { read_bytes(self.start, self.len) }
    }

    pub fn write(&self, bytes: &[u8]) {
        assert_eq!(bytes.len(), self.len);
        // SAFETY: the mapping has `len` bytes.
        unsafe { write_bytes(self.start, bytes) }
    }

    /// Unmaps and waits.
    pub fn unmap(mut self) -> Result<()> {
        self.unmap_once()
    }

    /// Leaves unmapping to the caller.
    pub fn forget(mut self) {
        self.start = std::ptr::null_mut();
    }

    fn unmap_once(&mut self) -> Result<()> {
        let (start, buffer) = (std::mem::take(&mut self.start), self.buffer);
        if start.is_null() {
            return Ok(());
        }
        // SAFETY: `start` is a mapping of `buffer`, and is unmapped once.
        unsafe { enqueue!(clEnqueueUnmapMemObject(self.queue.raw(), buffer, start), &[]) }?.wait()
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        self.unmap_once().ok();
    }
}
