//! The model of an image: how pixels are laid out and encoded, and what sampling may return.
//!
//! Every value is an `f64`, which holds each `half`, `float`, `int` and `uint` exactly.

mod convert;
mod format;
mod pixels;
mod sample;
mod shape;
#[cfg(test)]
mod tests;

pub use convert::{ReadFunction, Writer, decode_component, encode_component};
pub use format::{Channel, Color, DataType, Encoding, Format, Order};
pub use pixels::Pixels;
pub use sample::{Addressing, Filter, PositionTolerance, Sampling, Texture};
pub use shape::{ImageType, Pitches, Region, Shape};
