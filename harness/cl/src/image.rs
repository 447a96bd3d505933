//! An image, with its commands on the queue that it was created for.

use crate::calls::clEnqueueMapImage;
use crate::info::Query;
use crate::sys::*;
use crate::{Arg, Buffer, Context, Event, Kernel, Object, Queue, Result};
use crate::{call, create, enqueue, query};
use std::ptr::null_mut;

#[derive(Clone, Debug)]
pub struct Image {
    object: Object,
    queue: Queue,
}

/// The `origin` and `region` of a command. `origin[3]` is for a mipmap level.
#[derive(Clone, Copy, Debug)]
pub struct ImageRegion {
    pub origin: [usize; 4],
    pub region: [usize; 3],
}

/// How a command is enqueued. Only transfers and maps can block.
#[derive(Clone, Copy)]
pub struct EnqueueOptions<'a> {
    pub blocking: bool,
    pub wait_list: &'a [&'a Event],
}

/// The outputs of `clEnqueueMapImage`. A pitch that it did not set is `usize::MAX`.
#[derive(Clone, Copy, Debug)]
pub struct Mapping {
    pub start: *mut u8,
    pub row_pitch: usize,
    pub slice_pitch: usize,
}

impl Context {
    /// The channel order and data type of each format that supports `flags` and `image_type`.
    pub fn get_image_formats(
        &self,
        flags: cl_mem_flags,
        image_type: cl_mem_object_type,
    ) -> Result<Vec<[cl_uint; 2]>> {
        let (context, mut count) = (self.raw(), 0);
        // SAFETY: the context is live, and the list has capacity for `count` formats.
        unsafe {
            call!(clGetSupportedImageFormats(
                context,
                flags,
                image_type,
                0,
                null_mut(),
                &mut count
            ))?;
            let mut formats = vec![[0; 2]; count as usize];
            if count > 0 {
                let list = formats.as_mut_ptr().cast();
                call!(clGetSupportedImageFormats(
                    context,
                    flags,
                    image_type,
                    count,
                    list,
                    null_mut()
                ))?;
            }
            Ok(formats)
        }
    }
}

impl Image {
    /// # Safety
    /// `host` is null, or holds the image for as long as `flags` require. The memory object of
    /// `description` is null or live.
    pub unsafe fn create(
        queue: &Queue,
        flags: cl_mem_flags,
        format: &cl_image_format,
        description: &cl_image_desc,
        host: *mut u8,
    ) -> Result<Self> {
        let context = queue.context().raw();
        // SAFETY: the context is live, and the caller guarantees the rest.
        unsafe {
            let object =
                create!(Memory, clCreateImage(context, flags, format, description, host.cast()))?;
            Ok(Self::from_object(object, queue))
        }
    }

    /// # Safety
    /// `object` is an image in the context of `queue`.
    pub unsafe fn from_object(object: Object, queue: &Queue) -> Self {
        Self { object, queue: queue.clone() }
    }

    pub fn raw(&self) -> cl_mem {
        self.object.raw()
    }

    pub fn queue(&self) -> &Queue {
        &self.queue
    }

    pub fn get_info(&self, param: cl_image_info) -> Query<'_> {
        // SAFETY: the image is live.
        unsafe { query!(clGetImageInfo(self.raw(), param)) }
    }

    pub fn get_memory_info(&self, param: cl_mem_info) -> Query<'_> {
        // SAFETY: the image is live.
        unsafe { query!(clGetMemObjectInfo(self.raw(), param)) }
    }

    /// # Safety
    /// `destination` can hold the region with these pitches until the command ends.
    pub unsafe fn read(
        &self,
        image_region: ImageRegion,
        [row_pitch, slice_pitch]: [usize; 2],
        destination: *mut u8,
        options: EnqueueOptions,
    ) -> Result<Event> {
        let (queue, blocking) = (self.queue.raw(), options.blocking.into());
        let (origin, region) = (image_region.origin.as_ptr(), image_region.region.as_ptr());
        // SAFETY: the objects are live, and the caller guarantees the memory.
        unsafe {
            enqueue!(
                clEnqueueReadImage(
                    queue,
                    self.raw(),
                    blocking,
                    origin,
                    region,
                    row_pitch,
                    slice_pitch,
                    destination.cast()
                ),
                options.wait_list
            )
        }
    }

    /// # Safety
    /// `source` holds the region with these pitches until the command ends.
    pub unsafe fn write(
        &self,
        image_region: ImageRegion,
        [row_pitch, slice_pitch]: [usize; 2],
        source: *const u8,
        options: EnqueueOptions,
    ) -> Result<Event> {
        let (queue, blocking) = (self.queue.raw(), options.blocking.into());
        let (origin, region) = (image_region.origin.as_ptr(), image_region.region.as_ptr());
        // SAFETY: the objects are live, and the caller guarantees the memory.
        unsafe {
            enqueue!(
                clEnqueueWriteImage(
                    queue,
                    self.raw(),
                    blocking,
                    origin,
                    region,
                    row_pitch,
                    slice_pitch,
                    source.cast()
                ),
                options.wait_list
            )
        }
    }

    /// `color` holds the bits of each component.
    pub fn fill(
        &self,
        image_region: ImageRegion,
        color: &[u32; 4],
        options: EnqueueOptions,
    ) -> Result<Event> {
        let (color, origin, region) =
            (color.as_ptr().cast(), image_region.origin.as_ptr(), image_region.region.as_ptr());
        // SAFETY: the objects are live, and each array has the required length.
        unsafe {
            enqueue!(
                clEnqueueFillImage(self.queue.raw(), self.raw(), color, origin, region),
                options.wait_list
            )
        }
    }

    /// Copies the region of `destination` from `src_origin` in `source`.
    pub fn copy_from(
        &self,
        destination: ImageRegion,
        source: &Image,
        src_origin: [usize; 4],
        options: EnqueueOptions,
    ) -> Result<Event> {
        let (src_origin, origin, region) =
            (src_origin.as_ptr(), destination.origin.as_ptr(), destination.region.as_ptr());
        // SAFETY: the objects are live, and each array has the required length.
        unsafe {
            enqueue!(
                clEnqueueCopyImage(
                    self.queue.raw(),
                    source.raw(),
                    self.raw(),
                    src_origin,
                    origin,
                    region
                ),
                options.wait_list
            )
        }
    }

    pub fn copy_to_buffer(
        &self,
        source: ImageRegion,
        buffer: &Buffer<u8>,
        offset: usize,
        options: EnqueueOptions,
    ) -> Result<Event> {
        let (queue, origin, region) =
            (self.queue.raw(), source.origin.as_ptr(), source.region.as_ptr());
        // SAFETY: the objects are live, and each array has the required length.
        unsafe {
            enqueue!(
                clEnqueueCopyImageToBuffer(queue, self.raw(), buffer.raw(), origin, region, offset),
                options.wait_list
            )
        }
    }

    pub fn copy_from_buffer(
        &self,
        destination: ImageRegion,
        buffer: &Buffer<u8>,
        offset: usize,
        options: EnqueueOptions,
    ) -> Result<Event> {
        let (queue, origin, region) =
            (self.queue.raw(), destination.origin.as_ptr(), destination.region.as_ptr());
        // SAFETY: the objects are live, and each array has the required length.
        unsafe {
            enqueue!(
                clEnqueueCopyBufferToImage(queue, buffer.raw(), self.raw(), offset, origin, region),
                options.wait_list
            )
        }
    }

    pub fn map(
        &self,
        image_region: ImageRegion,
        flags: cl_map_flags,
        options: EnqueueOptions,
    ) -> Result<(Mapping, Event)> {
        let (mut row_pitch, mut slice_pitch) = (usize::MAX, usize::MAX);
        let mut call = clEnqueueMapImage {
            command_queue: self.queue.raw(),
            image: self.raw(),
            blocking_map: options.blocking.into(),
            map_flags: flags,
            origin: image_region.origin.as_ptr(),
            region: image_region.region.as_ptr(),
            image_row_pitch: &raw mut row_pitch,
            image_slice_pitch: &raw mut slice_pitch,
            ..Default::default()
        };
        // SAFETY: the objects are live, and each pointer is to a value of its type.
        let (start, event) = unsafe { Event::enqueue_map(&mut call, options.wait_list) }?;
        Ok((Mapping { start: start.cast(), row_pitch, slice_pitch }, event))
    }

    /// # Safety
    /// `mapping` is of this image, and is not used again.
    pub unsafe fn unmap(&self, mapping: Mapping, options: EnqueueOptions) -> Result<Event> {
        // SAFETY: the objects are live, and the caller guarantees the mapping.
        unsafe {
            enqueue!(
                clEnqueueUnmapMemObject(self.queue.raw(), self.raw(), mapping.start.cast()),
                options.wait_list
            )
        }
    }
}

impl Arg for Image {
    fn set(&self, kernel: &Kernel, index: u32) -> Result<()> {
        self.object.set(kernel, index)
    }
}
