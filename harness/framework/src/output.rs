//! Buffers for kernels to write to: poisoned beforehand, and followed by guard bytes.

use crate::guard::{GUARD_BYTE_COUNT, check_guards};
use crate::{POISON, Test, TestError};
use bytemuck::Pod;
use clvet_cl::sys::*;
use clvet_cl::{Arg, Buffer, Kernel};

pub struct Output<T> {
    buffer: Buffer<T>,
    len: usize,
}

impl Test<'_> {
    /// A buffer of `len` poisoned elements that kernels may read and write.
    pub fn create_output_buffer<T: Pod>(&self, len: usize) -> Result<Output<T>, TestError> {
        self.create_output_buffer_with_flags(CL_MEM_READ_WRITE, len)
    }

    pub fn create_output_buffer_with_flags<T: Pod>(
        &self,
        flags: cl_mem_flags,
        len: usize,
    ) -> Result<Output<T>, TestError> {
        self.create_guarded_buffer(flags, len, &[])
    }

    /// A guarded buffer that starts out as `data`.
    pub fn create_inout_buffer<T: Pod>(&self, data: &[T]) -> Result<Output<T>, TestError> {
        self.create_guarded_buffer(CL_MEM_READ_WRITE, data.len(), data)
    }

    fn create_guarded_buffer<T: Pod>(
        &self,
        flags: cl_mem_flags,
        len: usize,
        start: &[T],
    ) -> Result<Output<T>, TestError> {
        let mut contents = vec![Output::poison(); len + GUARD_BYTE_COUNT.div_ceil(size_of::<T>())];
        contents[..start.len()].copy_from_slice(start);
        Ok(Output { buffer: Buffer::from_slice(self.queue(), flags, &contents)?, len })
    }
}

impl<T: Pod> Output<T> {
    /// The value of an element that nothing wrote.
    pub fn poison() -> T {
        bytemuck::pod_read_unaligned(&vec![POISON; size_of::<T>()])
    }

    /// The whole buffer, guard included.
    pub fn buffer(&self) -> &Buffer<T> {
        &self.buffer
    }

    /// The elements, once the guard is seen to be intact.
    pub fn read(&self) -> Result<Vec<T>, TestError> {
        self.strip_guard(self.buffer.read()?)
    }

    /// Like [`Output::read`], through a mapping.
    pub fn read_mapped(&self) -> Result<Vec<T>, TestError> {
        self.strip_guard(self.buffer.read_mapped()?)
    }

    fn strip_guard(&self, mut values: Vec<T>) -> Result<Vec<T>, TestError> {
        let bytes: &[u8] = bytemuck::cast_slice(&values);
        check_guards("the output buffer", bytes, Some(self.len * size_of::<T>()..bytes.len()))?;
        values.truncate(self.len);
        Ok(values)
    }
}

impl<T: Pod> Arg for Output<T> {
    fn set(&self, kernel: &Kernel, index: u32) -> clvet_cl::Result<()> {
        self.buffer.set(kernel, index)
    }
}
