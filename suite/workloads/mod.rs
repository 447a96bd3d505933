//! Whole programs as users write them, each checked against a CPU reference.

mod copy_buffer_row;
mod fft;
mod histogram;
mod matrix_product;
mod memcpy;
mod radix_sort;
mod reduction;
mod rng_stream_transfer;
mod scan;
mod sha256;
mod stencil;
mod transpose;
pub mod vec_io;
