//! The contents of an image, and the transfers that move them.

use super::convert::{ReadFunction, Writer};
use super::format::{Channel, Color, Format};
use super::shape::{Pitches, Region, Shape};
use crate::float::AcceptanceInterval;

#[derive(Clone, Debug, PartialEq)]
pub struct Pixels {
    pub shape: Shape,
    pub format: Format,
    /// Tightly packed.
    pub bytes: Vec<u8>,
    channels: Vec<Channel>,
}

impl Pixels {
    pub fn zeroed(shape: Shape, format: Format) -> Self {
        let bytes = vec![0; shape.full_region().pixel_count() * format.bytes()];
        Self { shape, format, bytes, channels: format.channels() }
    }

    /// Loads the pixels from `memory`, which has these `pitches`.
    pub fn load(shape: Shape, format: Format, memory: &[u8], pitches: Pitches) -> Self {
        let mut pixels = Self::zeroed(shape, format);
        let rows = pixels.bytes.chunks_mut(shape.size[0] * format.bytes());
        for (row, range) in rows.zip(pitches.iter_rows(shape, format.bytes())) {
            row.copy_from_slice(&memory[range]);
        }
        pixels
    }

    /// Stores the pixels in `memory` with these `pitches`. The padding is not modified.
    pub fn store(&self, memory: &mut [u8], pitches: Pitches) {
        let rows = self.bytes.chunks(self.shape.size[0] * self.format.bytes());
        for (row, range) in rows.zip(pitches.iter_rows(self.shape, self.format.bytes())) {
            memory[range].copy_from_slice(row);
        }
    }

    fn pitches(&self) -> Pitches {
        Pitches::default().resolve(self.shape, self.format.bytes())
    }

    /// The offset in `bytes` of the pixel at this position.
    pub fn get_offset(&self, [x, y, z]: [usize; 3]) -> usize {
        let [width, height, _] = self.shape.size;
        ((z * height + y) * width + x) * self.format.bytes()
    }

    /// Returns a copy of `region`.
    pub fn crop(&self, region: Region) -> Self {
        let shape = Shape { size: region.size, ..self.shape };
        Self::load(
            shape,
            self.format,
            &self.bytes[self.get_offset(region.origin)..],
            self.pitches(),
        )
    }

    /// Overwrites the region at `origin` with `pixels`, which may come from an image of another
    /// type.
    pub fn paste(&mut self, origin: [usize; 3], mut pixels: Self) {
        let (start, pitches) = (self.get_offset(origin), self.pitches());
        pixels.shape.kind = self.shape.kind;
        pixels.store(&mut self.bytes[start..], pitches);
    }

    /// Copies the pixel at `position` from `source`, which has the same shape.
    pub fn copy_pixel(&mut self, source: &Self, position: [usize; 3]) {
        let bytes = self.get_offset(position)..self.get_offset(position) + self.format.bytes();
        self.bytes[bytes.clone()].copy_from_slice(&source.bytes[bytes]);
    }

    pub fn channels(&self) -> &[Channel] {
        &self.channels
    }

    /// The code of each channel, in memory order. Undefined bits belong to no channel.
    pub fn iter_codes(&self, position: [usize; 3]) -> impl Iterator<Item = u32> {
        let pixel = &self.bytes[self.get_offset(position)..];
        self.channels.iter().map(|channel| channel.get(pixel))
    }

    /// Sets each channel of each pixel to `get_code(pixel_index, channel)`.
    pub fn encode(&mut self, mut get_code: impl FnMut(usize, Channel) -> u32) {
        for (index, pixel) in self.bytes.chunks_mut(self.format.bytes()).enumerate() {
            self.channels.iter().for_each(|&channel| channel.set(pixel, get_code(index, channel)));
        }
    }

    /// The acceptable components of a read of the pixel at `position`.
    pub fn get_read_intervals(
        &self,
        position: [usize; 3],
        reader: ReadFunction,
    ) -> [AcceptanceInterval; 4] {
        let mut color = [0.0, 0.0, 0.0, 1.0].map(|value| AcceptanceInterval::around(value, 0.0));
        for (channel, code) in self.channels.iter().zip(self.iter_codes(position)) {
            color[channel.component..][..self.format.order.replica_count()]
                .fill(channel.get_read_interval(code, reader));
        }
        color
    }

    /// For each channel of the pixel at `position`: its decoded value, and the values that a write
    /// of `color` may store.
    pub fn iter_write_intervals(
        &self,
        position: [usize; 3],
        color: Color,
        writer: Writer,
    ) -> impl Iterator<Item = (f64, AcceptanceInterval)> {
        let get_pair = move |(channel, code): (&Channel, u32)| {
            (channel.decode(code), channel.get_write_interval(color[channel.component], writer))
        };
        self.channels.iter().zip(self.iter_codes(position)).map(get_pair)
    }
}
