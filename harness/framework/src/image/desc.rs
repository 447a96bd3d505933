//! The arguments of `clCreateImage`, and the images created from them.

use crate::image::{Format, Image, ImageConfig, ImageType, Pitches, Shape, constants};
use crate::prelude::*;
use clvet_cl::heartbeat;
use std::ptr::null_mut;

#[derive(Clone, Copy, Debug)]
pub struct ImageDesc {
    pub shape: Shape,
    pub format: Format,
    pub flags: cl_mem_flags,
    pub pitches: Pitches,
    pub level_count: usize,
}

impl ImageDesc {
    /// Without host memory. Queries `CL_IMAGE_ELEMENT_SIZE` if the format has an ignored channel,
    /// which may or may not occupy a word.
    pub fn new(t: &Test, config: ImageConfig) -> Result<Self, TestError> {
        let ImageConfig { shape, format, access, .. } = config;
        let mut desc = Self {
            shape,
            format,
            flags: access.flags(),
            pitches: Pitches::default(),
            level_count: 0,
        };
        if format.may_be_padded() {
            let padded = Format { padded: true, ..format };
            let (image, _) = Self { shape: shape.kind.shape([2; 3]), format: padded, ..desc }
                .create_uninitialized(t.queue())?;
            desc.format.padded =
                image.get_info(CL_IMAGE_ELEMENT_SIZE).read_value::<usize>()? != format.bytes();
        }
        Ok(desc)
    }

    /// With the pitches of `config.padding`, and with `flag` added to the flags.
    pub fn with_host_memory(
        t: &Test,
        config: ImageConfig,
        flag: cl_mem_flags,
    ) -> Result<Self, TestError> {
        let desc = Self::new(t, config)?;
        let pitches = config.padding.get_pitches(desc.shape, desc.format.bytes());
        Ok(Self { flags: desc.flags | flag, pitches, ..desc })
    }

    pub fn to_image_format(&self) -> cl_image_format {
        constants::to_image_format(constants::get_format_pair(self.format))
    }

    pub fn to_image_desc(&self, parent: cl_mem) -> cl_image_desc {
        let [image_width, image_height, image_depth, image_array_size] = self.shape.extents();
        cl_image_desc {
            image_type: constants::get_mem_object_type(self.shape.kind),
            image_width,
            image_height,
            image_depth,
            image_array_size,
            image_row_pitch: self.pitches.row,
            image_slice_pitch: self.pitches.slice,
            num_mip_levels: self.level_count as cl_uint,
            num_samples: 0,
            buffer: parent,
        }
    }

    /// The size of the image in memory, including padding.
    pub fn bytes(&self) -> usize {
        self.pitches.bytes(self.shape, self.format.bytes())
    }

    /// # Safety
    /// As for [`Image::create`].
    pub(crate) unsafe fn create(
        &self,
        queue: &Queue,
        parent: cl_mem,
        host_ptr: *mut u8,
    ) -> clvet_cl::Result<Image> {
        heartbeat::add_memory(self.bytes());
        // SAFETY: the caller guarantees `parent` and `host_ptr`.
        unsafe {
            Image::create(
                queue,
                self.flags,
                &self.to_image_format(),
                &self.to_image_desc(parent),
                host_ptr,
            )
        }
    }

    /// Creates an image with undefined contents, and its buffer if it is a 1D image buffer.
    pub fn create_uninitialized(
        &self,
        queue: &Queue,
    ) -> clvet_cl::Result<(Image, Option<Buffer<u8>>)> {
        let is_buffer = self.shape.kind == ImageType::Image1dBuffer;
        let buffer = is_buffer.then(|| Buffer::new(queue, self.flags, self.bytes())).transpose()?;
        // SAFETY: the buffer is live, and `host_ptr` is null.
        let image = unsafe {
            self.create(queue, buffer.as_ref().map_or(null_mut(), Buffer::raw), null_mut())
        }?;
        Ok((image, buffer))
    }

    /// Creates an image that shares the memory of `buffer`.
    pub fn create_from_buffer(&self, buffer: &Buffer<u8>) -> clvet_cl::Result<Image> {
        // SAFETY: the buffer is live, and `host_ptr` is null.
        unsafe { self.create(buffer.queue(), buffer.raw(), null_mut()) }
    }

    /// Creates an image that shares the memory of `image`.
    pub fn create_from_image(&self, image: &Image) -> clvet_cl::Result<Image> {
        // SAFETY: the image is live, and `host_ptr` is null.
        unsafe { self.create(image.queue(), image.raw(), null_mut()) }
    }
}
