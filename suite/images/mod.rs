//! Images and samplers, checked against one model. `docs/areas/images.md` lists the acceptable
//! results.

/// A file under `kernels/`, after the macros that image kernels are written with.
macro_rules! image_kernel {
    ($path:literal) => {
        concat!(kernel_file!("images/dialect.cl"), kernel_file!($path))
    };
}

mod copy;
mod create;
mod errors;
mod formats;
mod host;
mod kernel;
mod largest;
mod mipmaps;
mod queries;
mod sample;
mod samplers;
mod views;

use clvet_framework::prelude::*;

rules! {
    /// clEnqueueCopyImage copies a region between images of one format and of any types, or between
    /// disjoint regions of one image, and changes no other pixel.
    IMAGE_COPY: api("clEnqueueCopyImage", V1_0);
    /// clEnqueueCopyImageToBuffer stores any region of the image tightly packed at `dst_offset`,
    /// and changes no other byte.
    IMAGE_COPY_TO_BUFFER: api("clEnqueueCopyImageToBuffer", V1_0);
    /// clEnqueueCopyBufferToImage stores the tightly packed pixels at `src_offset` in any region of
    /// the image, and changes no other pixel.
    IMAGE_COPY_FROM_BUFFER: api("clEnqueueCopyBufferToImage", V1_0);
}

const READ: &str = image_kernel!("images/read.cl");
const WRITE: &str = image_kernel!("images/write.cl");
