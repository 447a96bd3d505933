//! Memory objects for the calls of negative tests.

use crate::memory::{
    Mapping, Svm, SvmGranularity, create_pipe, create_sub_buffer, get_base_address_alignment,
};
use crate::negative::*;
use crate::prelude::*;
use clvet_cl::create;
use std::ops::Range;

/// The [`CallFixture`] keeps each object alive.
pub trait MemoryFixtures {
    /// Creates sub-buffers of one parent, which a rejected call must not modify. `ranges` are
    /// relative to an aligned origin at least 1024 bytes into the parent.
    fn create_sub_buffers<const N: usize>(
        &self,
        ranges: [Range<usize>; N],
    ) -> Result<[cl_mem; N], TestError>;

    /// Creates one such sub-buffer of `len` bytes. Its parent extends beyond both of its ends.
    fn create_interior_sub_buffer(&self, len: usize) -> Result<cl_mem, TestError>;

    /// Creates a 2D image of 1024 bytes.
    fn create_small_image(&self) -> Result<cl_mem, TestError>;

    fn create_small_pipe(&self) -> Result<cl_mem, TestError>;

    /// Creates a buffer of `len` bytes and maps its first half. If `call_unmaps` is set, a
    /// successful call under test unmaps it. Otherwise the mapping must remain valid.
    fn create_mapped_buffer(
        &self,
        len: usize,
        flags: cl_map_flags,
        call_unmaps: bool,
    ) -> Result<(cl_mem, *mut c_void), TestError>;

    /// Allocates `2 * len` random bytes of coarse-grained SVM, which a rejected call must not
    /// modify.
    fn allocate_svm(&self, len: usize) -> Result<*mut c_void, TestError>;
}

impl MemoryFixtures for CallFixture<'_, '_> {
    fn create_sub_buffers<const N: usize>(
        &self,
        ranges: [Range<usize>; N],
    ) -> Result<[cl_mem; N], TestError> {
        let margin = 1024usize.next_multiple_of(get_base_address_alignment(self.device())?);
        let end = ranges.iter().map(|range| range.end).max().unwrap_or(0);
        let parent = self.create_buffer_on(self.queue(), CL_MEM_READ_WRITE, end + 2 * margin)?;
        let mut handles = [null_mut(); N];
        for (handle, range) in handles.iter_mut().zip(ranges) {
            *handle = self
                .keep_alive(create_sub_buffer(
                    &parent,
                    0,
                    margin + range.start..margin + range.end,
                )?)
                .raw();
        }
        Ok(handles)
    }

    fn create_interior_sub_buffer(&self, len: usize) -> Result<cl_mem, TestError> {
        let range = 0..len;
        Ok(self.create_sub_buffers([range])?[0])
    }

    fn create_small_image(&self) -> Result<cl_mem, TestError> {
        let format = cl_image_format {
            image_channel_order: CL_RGBA,
            image_channel_data_type: CL_UNORM_INT8,
        };
        // SAFETY: all zeros is a valid `cl_image_desc`, and `host_ptr` is null.
        let image = unsafe {
            let image_desc = cl_image_desc {
                image_type: CL_MEM_OBJECT_IMAGE2D,
                image_width: 16,
                image_height: 16,
                ..std::mem::zeroed()
            };
            create!(
                Memory,
                clCreateImage(self.context().raw(), 0, &format, &image_desc, null_mut())
            )
        }?;
        Ok(self.keep_alive(image).raw())
    }

    fn create_small_pipe(&self) -> Result<cl_mem, TestError> {
        Ok(self.keep_alive(create_pipe(self.context(), 0, 16, 64)?).raw())
    }

    fn create_mapped_buffer(
        &self,
        len: usize,
        flags: cl_map_flags,
        call_unmaps: bool,
    ) -> Result<(cl_mem, *mut c_void), TestError> {
        let buffer =
            self.keep_alive(Buffer::from_slice(self.queue(), 0, &self.generate_random::<u8>(len))?);
        let mapping = Mapping::new(&buffer, flags, 0..len / 2)?;
        let pointer = mapping.raw();
        self.add_cleanup(move |succeeded| {
            if succeeded && call_unmaps {
                mapping.forget();
                return Ok(());
            }
            mapping.unmap()
        });
        Ok((buffer.raw(), pointer))
    }

    fn allocate_svm(&self, len: usize) -> Result<*mut c_void, TestError> {
        let (svm, initial_bytes) = (
            self.keep_alive(Svm::new(self.queue(), SvmGranularity::Coarse, 2 * len)?),
            self.generate_random(2 * len),
        );
        svm.write(0, &initial_bytes)?;
        let start = svm.get_pointer(0);
        self.add_postcondition(move |t| {
            t.expect_eq("the SVM allocation after the call", &svm.read()?, &initial_bytes)
        });
        Ok(start)
    }
}
