//! Geometry. Sizes and positions have three axes, of which an array's layer is the last in use.

use std::fmt;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ImageType {
    Image1d,
    Image1dBuffer,
    Image1dArray,
    Image2d,
    Image2dArray,
    Image3d,
}

use ImageType::*;

impl ImageType {
    pub const ALL: [Self; 6] =
        [Image1d, Image1dBuffer, Image1dArray, Image2d, Image2dArray, Image3d];
    /// The types with storage of their own, which are also those that samplers apply to.
    pub const SAMPLED: [Self; 5] = [Image1d, Image1dArray, Image2d, Image2dArray, Image3d];
    pub const ARRAYS: [Self; 2] = [Image1dArray, Image2dArray];

    /// The name in OpenCL C, without `_t`.
    pub fn name(self) -> &'static str {
        ["image1d", "image1d_buffer", "image1d_array", "image2d", "image2d_array", "image3d"]
            [self as usize]
    }

    /// The number of axes that are addressed and filtered.
    pub fn dimension_count(self) -> usize {
        match self {
            Image1d | Image1dBuffer | Image1dArray => 1,
            Image2d | Image2dArray => 2,
            Image3d => 3,
        }
    }

    pub fn is_array(self) -> bool {
        Self::ARRAYS.contains(&self)
    }

    /// The number of dimensions, plus one for the layers of an array.
    pub fn axis_count(self) -> usize {
        self.dimension_count() + usize::from(self.is_array())
    }

    pub fn has_slices(self) -> bool {
        self.is_array() || self == Image3d
    }

    /// The shape of this type with `size`, which is 1 along each axis that the type lacks.
    pub fn shape(self, mut size: [usize; 3]) -> Shape {
        size[self.axis_count()..].fill(1);
        Shape { kind: self, size }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub kind: ImageType,
    pub size: [usize; 3],
}

impl Shape {
    pub fn full_region(self) -> Region {
        Region { origin: [0; 3], size: self.size }
    }

    /// The shape of a mipmap level. Layers are not halved.
    pub fn at_level(mut self, level: usize) -> Self {
        for size in &mut self.size[..self.kind.dimension_count()] {
            *size = (*size >> level).max(1);
        }
        self
    }

    /// The number of mipmap levels down to a single pixel.
    pub fn level_count(self) -> usize {
        self.size[..self.kind.dimension_count()]
            .iter()
            .fold(1, |max, size| max.max(size.ilog2() as usize + 1))
    }

    /// Width, height, depth and array size, each 0 where the type has none.
    pub fn extents(self) -> [usize; 4] {
        let (mut extents, dimensions) = ([0; 4], self.kind.dimension_count());
        extents[..dimensions].copy_from_slice(&self.size[..dimensions]);
        if self.kind.is_array() {
            extents[3] = self.size[dimensions];
        }
        extents
    }

    /// The number of rows in one slice.
    pub fn row_count(self) -> usize {
        self.extents()[1].max(1)
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} of {:?}", self.kind.name(), &self.size[..self.kind.axis_count()])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    pub origin: [usize; 3],
    pub size: [usize; 3],
}

impl Region {
    pub fn pixel_count(self) -> usize {
        self.size.iter().product()
    }

    /// The position of pixel `index`. The first axis varies fastest.
    pub fn get_position(self, index: usize) -> [usize; 3] {
        let ([x, y, z], [width, height, _]) = (self.origin, self.size);
        [x + index % width, y + index / width % height, z + index / width / height]
    }

    pub fn iter_positions(self) -> impl Iterator<Item = [usize; 3]> {
        (0..self.pixel_count()).map(move |index| self.get_position(index))
    }
}

impl fmt::Display for Region {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "origin = {:?}, region = {:?}", self.origin, self.size)
    }
}

/// The row pitch and the slice pitch in bytes. A pitch of 0 means tightly packed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pitches {
    pub row: usize,
    pub slice: usize,
}

impl Pitches {
    /// Replaces each 0 with the tightly packed pitch. A type without slices has a slice pitch of 0.
    pub fn resolve(self, shape: Shape, pixel_bytes: usize) -> Self {
        let row = if self.row == 0 { shape.size[0] * pixel_bytes } else { self.row };
        let slice = if self.slice == 0 { row * shape.row_count() } else { self.slice };
        Self { row, slice: if shape.kind.has_slices() { slice } else { 0 } }
    }

    /// The bytes from one pixel to the next along each axis.
    pub fn get_strides(self, shape: Shape, pixel_bytes: usize) -> [usize; 3] {
        let Self { row, slice } = self.resolve(shape, pixel_bytes);
        [pixel_bytes, if shape.kind == Image1dArray { slice } else { row }, slice]
    }

    /// The byte range of each row, in ascending order.
    pub fn iter_rows(self, shape: Shape, pixel_bytes: usize) -> impl Iterator<Item = Range<usize>> {
        let [_, row_stride, slice_stride] = self.get_strides(shape, pixel_bytes);
        let [width, height, depth] = shape.size;
        (0..height * depth).map(move |index| {
            let start = index % height * row_stride + index / height * slice_stride;
            start..start + width * pixel_bytes
        })
    }

    /// The byte offset of the pixel at `position`.
    pub fn get_offset(self, shape: Shape, pixel_bytes: usize, position: [usize; 3]) -> usize {
        self.get_strides(shape, pixel_bytes)
            .iter()
            .zip(position)
            .map(|(stride, index)| stride * index)
            .sum()
    }

    /// The size of the image, including the padding of its last row or slice.
    pub fn bytes(self, shape: Shape, pixel_bytes: usize) -> usize {
        let Self { row, slice } = self.resolve(shape, pixel_bytes);
        (row * shape.row_count()).max(slice * shape.size[shape.kind.axis_count() - 1])
    }
}
