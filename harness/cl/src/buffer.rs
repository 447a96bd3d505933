//! A buffer of plain values, with blocking transfers on the queue that it was created for.

use crate::calls::clEnqueueMapBuffer;
use crate::info::Query;
use crate::sys::*;
use crate::{Arg, Kernel, Object, Queue, Result, execute_for_pointer, heartbeat};
use crate::{call, create, enqueue, query};
use bytemuck::Pod;
use std::marker::PhantomData;
use std::ptr::{null, null_mut};

#[derive(Debug)]
pub struct Buffer<T> {
    object: Object,
    queue: Queue,
    len: usize,
    element: PhantomData<T>,
}

impl<T: Pod> Buffer<T> {
    /// A buffer with undefined contents.
    pub fn new(queue: &Queue, flags: cl_mem_flags, len: usize) -> Result<Self> {
        // SAFETY: there is no host pointer.
        unsafe { Self::create(queue, flags, len, null_mut()) }
    }

    /// A buffer created with `CL_MEM_COPY_HOST_PTR`.
    pub fn from_slice(queue: &Queue, flags: cl_mem_flags, data: &[T]) -> Result<Self> {
        let flags = flags | CL_MEM_COPY_HOST_PTR;
        // SAFETY: the driver only reads `data`, and only during the call.
        unsafe { Self::create(queue, flags, data.len(), data.as_ptr().cast_mut()) }
    }

    /// A buffer created with `CL_MEM_USE_HOST_PTR`. `data` is freed when the driver destroys it.
    pub fn with_host_memory(queue: &Queue, flags: cl_mem_flags, mut data: Vec<T>) -> Result<Self> {
        unsafe extern "C" fn free<T>(_: cl_mem, data: *mut c_void) {
            // SAFETY: this is the box created below, and the driver calls back once.
            drop(unsafe { Box::from_raw(data.cast::<Vec<T>>()) });
        }
        let flags = flags | CL_MEM_USE_HOST_PTR;
        // SAFETY: the memory lives until the destructor callback, or forever if setting it fails.
        unsafe {
            let buffer = Self::create(queue, flags, data.len(), data.as_mut_ptr())?;
            let data = Box::into_raw(Box::new(data)).cast();
            call!(clSetMemObjectDestructorCallback(buffer.raw(), Some(free::<T>), data))?;
            Ok(buffer)
        }
    }

    /// # Safety
    /// `host` is null, or holds `len` elements for as long as `flags` require.
    pub unsafe fn create(
        queue: &Queue,
        flags: cl_mem_flags,
        len: usize,
        host: *mut T,
    ) -> Result<Self> {
        let size = len * size_of::<T>();
        heartbeat::add_memory(size);
        // SAFETY: the context is live, and the caller guarantees `host`.
        unsafe {
            let object =
                create!(Memory, clCreateBuffer(queue.context().raw(), flags, size, host.cast()))?;
            Ok(Self::from_object(object, queue, len))
        }
    }

    /// # Safety
    /// `object` is a buffer of at least `len` elements in the context of `queue`.
    pub unsafe fn from_object(object: Object, queue: &Queue, len: usize) -> Self {
        Self { object, queue: queue.clone(), len, element: PhantomData }
    }

    pub fn raw(&self) -> cl_mem {
        self.object.raw()
    }

    pub fn queue(&self) -> &Queue {
        &self.queue
    }

    /// The number of elements, which is never zero.
    #[allow(clippy::len_without_is_empty)]
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn get_info(&self, param: cl_mem_info) -> Query<'_> {
        // SAFETY: the buffer is live.
        unsafe { query!(clGetMemObjectInfo(self.raw(), param)) }
    }

    pub fn read(&self) -> Result<Vec<T>> {
        let mut values = bytemuck::zeroed_vec(self.len);
        self.read_into(0, &mut values)?;
        Ok(values)
    }

    /// Reads starting at the element with index `start`.
    pub fn read_into(&self, start: usize, values: &mut [T]) -> Result<()> {
        let (queue, offset, size) = (self.queue.raw(), start * size_of::<T>(), size_of_val(values));
        let ptr = values.as_mut_ptr().cast();
        // SAFETY: the read blocks, and `values` holds `size` bytes.
        unsafe {
            call!(clEnqueueReadBuffer(
                queue,
                self.raw(),
                CL_TRUE,
                offset,
                size,
                ptr,
                0,
                null(),
                null_mut()
            ))
        }
    }

    /// Writes starting at the element with index `start`.
    pub fn write(&self, start: usize, values: &[T]) -> Result<()> {
        let (queue, offset, size) = (self.queue.raw(), start * size_of::<T>(), size_of_val(values));
        let ptr = values.as_ptr().cast();
        // SAFETY: the write blocks, and `values` holds `size` bytes.
        unsafe {
            call!(clEnqueueWriteBuffer(
                queue,
                self.raw(),
                CL_TRUE,
                offset,
                size,
                ptr,
                0,
                null(),
                null_mut()
            ))
        }
    }

    /// Reads the whole buffer through a mapping.
    pub fn read_mapped(&self) -> Result<Vec<T>> {
        let (queue, size, mut errcode) = (self.queue.raw(), self.len * size_of::<T>(), CL_SUCCESS);
        let mut map = clEnqueueMapBuffer {
            command_queue: queue,
            buffer: self.raw(),
            blocking_map: CL_TRUE,
            map_flags: CL_MAP_READ,
            size,
            errcode_ret: &raw mut errcode,
            ..Default::default()
        };
        // SAFETY: the map blocks, and a mapping holds `size` bytes until it is unmapped.
        unsafe {
            let mapped = execute_for_pointer(&mut map)?;
            let values =
                bytemuck::pod_collect_to_vec(std::slice::from_raw_parts(mapped.cast::<u8>(), size));
            enqueue!(clEnqueueUnmapMemObject(queue, self.raw(), mapped), &[])?.wait()?;
            Ok(values)
        }
    }
}

impl<T: Pod> Arg for Buffer<T> {
    fn set(&self, kernel: &Kernel, index: u32) -> Result<()> {
        (self.raw() as usize).set(kernel, index)
    }
}
