//! The memory that recorded commands access: buffers, images and SVM, all of one size.

use crate::memory::{Svm, SvmGranularity};
use crate::prelude::*;
use clvet_cl::{EnqueueOptions, Image, ImageRegion, Result};

/// The width and the height of an image, in pixels.
pub const IMAGE_SIDE: usize = 32;
pub const PIXEL_SIZE: usize = 4;
pub const RESOURCE_SIZE: usize = IMAGE_SIDE * IMAGE_SIDE * PIXEL_SIZE;

const FULL_REGION: ImageRegion =
    ImageRegion { origin: [0; 4], region: [IMAGE_SIDE, IMAGE_SIDE, 1] };
const BLOCKING: EnqueueOptions = EnqueueOptions { blocking: true, wait_list: &[] };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResourceKind {
    Buffer,
    Image,
    Svm,
}

pub enum Resource {
    Buffer(Buffer<u8>),
    Image(Image),
    Svm(Svm),
}

/// Creates a 32 by 32 image of the format `CL_RGBA`, `CL_UNSIGNED_INT8`.
pub fn create_small_image(queue: &Queue) -> Result<Image> {
    let format =
        cl_image_format { image_channel_order: CL_RGBA, image_channel_data_type: CL_UNSIGNED_INT8 };
    // SAFETY: a description may be all zeros, and there is no host pointer.
    unsafe {
        let description = cl_image_desc {
            image_type: CL_MEM_OBJECT_IMAGE2D,
            image_width: IMAGE_SIDE,
            image_height: IMAGE_SIDE,
            ..std::mem::zeroed()
        };
        Image::create(queue, CL_MEM_READ_ONLY, &format, &description, std::ptr::null_mut())
    }
}

impl Resource {
    pub fn new(queue: &Queue, kind: ResourceKind) -> Result<Self> {
        Ok(match kind {
            ResourceKind::Buffer => {
                Self::Buffer(Buffer::new(queue, CL_MEM_READ_WRITE, RESOURCE_SIZE)?)
            }
            ResourceKind::Image => Self::Image(create_small_image(queue)?),
            ResourceKind::Svm => Self::Svm(Svm::new(queue, SvmGranularity::Coarse, RESOURCE_SIZE)?),
        })
    }

    pub fn kind(&self) -> ResourceKind {
        match self {
            Self::Buffer(_) => ResourceKind::Buffer,
            Self::Image(_) => ResourceKind::Image,
            Self::Svm(_) => ResourceKind::Svm,
        }
    }

    /// The memory object, or the start of the allocation.
    pub fn raw(&self) -> *mut c_void {
        match self {
            Self::Buffer(buffer) => buffer.raw(),
            Self::Image(image) => image.raw(),
            Self::Svm(svm) => svm.get_pointer(0),
        }
    }

    pub fn set_as_argument(&self, kernel: &Kernel, index: u32) -> Result<()> {
        match self {
            Self::Svm(svm) => svm.set_as_kernel_arg(kernel, index, 0),
            _ => (self.raw() as usize).set(kernel, index),
        }
    }

    pub fn read(&self) -> Result<Vec<u8>> {
        match self {
            Self::Buffer(buffer) => buffer.read(),
            Self::Image(image) => {
                let mut bytes = vec![0; RESOURCE_SIZE];
                // SAFETY: the read blocks, and the vector holds the image.
                unsafe { image.read(FULL_REGION, [0; 2], bytes.as_mut_ptr(), BLOCKING) }?;
                Ok(bytes)
            }
            Self::Svm(svm) => svm.read(),
        }
    }

    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        assert_eq!(bytes.len(), RESOURCE_SIZE);
        match self {
            Self::Buffer(buffer) => buffer.write(0, bytes),
            // SAFETY: the write blocks, and the slice holds the image.
            Self::Image(image) => unsafe {
                image.write(FULL_REGION, [0; 2], bytes.as_ptr(), BLOCKING).map(drop)
            },
            Self::Svm(svm) => svm.write(0, bytes),
        }
    }
}
