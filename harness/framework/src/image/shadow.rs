//! An image on the device, with a host model of its pixels.

use crate::failure_info::{self, Mismatch};
use crate::image::{
    Color, HostImage, Image, ImageConfig, ImageDesc, ImageType, Padding, Pitches, Pixels, Writer,
    encode_component, inputs,
};
use crate::prelude::*;
use std::ptr::null_mut;
use std::rc::Rc;
use std::sync::Arc;

pub struct ShadowImage {
    pub image: Image,
    pub model: Pixels,
    /// The buffer that the image was created from.
    pub buffer: Option<Rc<Buffer<u8>>>,
    /// Null unless the image was created with `CL_MEM_USE_HOST_PTR`.
    pub host_ptr: *mut u8,
    /// The position in `image` of the model's first pixel, including the mipmap level.
    pub origin: [usize; 4],
    /// See [`ImageConfig::waits_for_user_event`].
    pub waits_for_user_event: bool,
}

impl ShadowImage {
    /// Creates an image of random bits.
    pub fn new(t: &Test, config: ImageConfig) -> Result<Self, TestError> {
        Self::with_contents(t, config, |_| ())
    }

    /// Creates an image of random bits that `encode` may modify first.
    pub fn with_contents(
        t: &Test,
        config: ImageConfig,
        encode: impl FnOnce(&mut Pixels),
    ) -> Result<Self, TestError> {
        let desc = ImageDesc::new(t, config)?;
        let mut model = inputs::generate_pixels(t, desc.shape, desc.format);
        encode(&mut model);
        let desc = ImageDesc { flags: desc.flags | CL_MEM_COPY_HOST_PTR, ..desc };
        Ok(Self {
            waits_for_user_event: config.waits_for_user_event,
            ..Self::from_host_ptr(t.queue(), desc, model)?
        })
    }

    /// Creates an image from a `host_ptr` that holds `model`. With `CL_MEM_COPY_HOST_PTR`, that
    /// memory is overwritten afterwards. For a 1D image buffer, `desc.flags` applies to the buffer.
    pub fn from_host_ptr(queue: &Queue, desc: ImageDesc, model: Pixels) -> Result<Self, TestError> {
        let uses_host_ptr = desc.flags & CL_MEM_USE_HOST_PTR != 0;
        let mut memory = HostImage::new(&model, desc.pitches, usize::from(!uses_host_ptr));
        let host_ptr = memory.as_mut_ptr();
        // SAFETY: `memory` holds the image, and with `CL_MEM_USE_HOST_PTR` it outlives the image.
        let mut shadow = unsafe {
            if desc.shape.kind == ImageType::Image1dBuffer {
                let buffer = Buffer::create(queue, desc.flags, desc.bytes(), host_ptr)?;
                let image = ImageDesc { flags: 0, pitches: Pitches::default(), ..desc }
                    .create_from_buffer(&buffer)?;
                Self { buffer: Some(buffer.into()), ..Self::from_image(image, model) }
            } else {
                Self::from_image(desc.create(queue, null_mut(), host_ptr)?, model)
            }
        };
        match (uses_host_ptr, &shadow.buffer) {
            (false, _) => memory.bytes.overwrite(),
            // The buffer outlives the image by a time that only the driver knows.
            (true, Some(_)) => _ = clvet_core::leak(memory),
            (true, None) => {
                // SAFETY: the image is live.
                unsafe { Arc::new(memory.bytes).keep_until_destroyed(shadow.image.raw()) }?
            }
        }
        shadow.host_ptr = if uses_host_ptr { host_ptr } else { null_mut() };
        Ok(shadow)
    }

    /// Wraps an `image` that already holds `model`.
    pub fn from_image(image: Image, model: Pixels) -> Self {
        Self {
            image,
            model,
            buffer: None,
            host_ptr: null_mut(),
            origin: [0; 4],
            waits_for_user_event: false,
        }
    }

    /// Models only the region of `image` at `origin` with the shape of `desc`, and writes random
    /// bits to that region.
    pub fn from_subregion(
        t: &Test,
        image: &Image,
        desc: ImageDesc,
        origin: [usize; 4],
    ) -> Result<Self, TestError> {
        let mut shadow = Self {
            origin,
            ..Self::from_image(image.clone(), Pixels::zeroed(desc.shape, desc.format))
        };
        shadow.write(t, desc.shape.full_region(), Padding::None)?;
        Ok(shadow)
    }

    /// Expects each pixel in `written` to hold its converted color, and all others to be unchanged.
    /// Then updates the model with the codes that the device stored.
    pub fn verify_writes(
        &mut self,
        t: &Test,
        written: &[([usize; 3], Color)],
        writer: Writer,
    ) -> TestResult {
        let actual = self.read(t, self.model.shape.full_region(), Padding::None)?;
        let get_channels =
            |index: usize| actual.iter_write_intervals(written[index].0, written[index].1, writer);
        let is_correct =
            |index| get_channels(index).all(|(number, interval)| interval.contains(number));
        let wrong_indices = (0..written.len()).filter(|&index| !is_correct(index));
        let mismatches =
            wrong_indices.flat_map(|index| find_write_mismatches(&actual, written[index], writer));
        failure_info::record_mismatches(&actual.bytes, mismatches);
        t.expect_all(
            &format!("the pixels written to {}", format_image(&actual)),
            written.len(),
            is_correct,
            |index| {
                let (position, color) = written[index];
                let (numbers, accepted): (Vec<_>, Vec<_>) = get_channels(index)
                    .map(|(number, interval)| (number, interval.to_string()))
                    .unzip();
                format!(
                    "{color:?} at {position:?} was stored as {numbers:?}, expected [{}]",
                    accepted.join(", ")
                )
            },
        )?;
        written.iter().for_each(|&(position, _)| self.model.copy_pixel(&actual, position));
        expect_pixels(t, "the pixels that were not written", &actual, &self.model)
    }
}

/// For a reproducer: the acceptable codes of each unpacked channel of a written pixel.
fn find_write_mismatches(
    pixels: &Pixels,
    (position, color): ([usize; 3], Color),
    writer: Writer,
) -> Vec<Mismatch> {
    let (start, size) = (pixels.get_offset(position), pixels.format.bytes());
    let channels =
        pixels.channels().iter().zip(pixels.iter_write_intervals(position, color, writer));
    let mismatches = channels.filter_map(|(channel, (_, interval))| {
        let word = [Scalar::U8, Scalar::U16, Scalar::U32]
            .into_iter()
            .find(|word| word.bits() == channel.bits)?;
        let mut ones = vec![0; size];
        channel.set(&mut ones, u32::MAX);
        let offset = start + ones.iter().position(|&byte| byte != 0)?;
        let low_bits = [Scalar::F32, Scalar::I32, Scalar::U32]
            .map(|ty| encode_component(ty, interval.bounds().0));
        // The last three are -0 and the NaNs of a `float`.
        let hints = (0..1 << 16).chain(low_bits).chain([1 << 31, u32::MAX >> 1, u32::MAX]);
        let hints: Vec<_> = hints.map(u64::from).collect();
        let label = format!("component {} of {color:?}, stored at {position:?}", channel.component);
        let accepts = |code| interval.contains(channel.decode(code as u32));
        Some(Mismatch::search_accepted(label, offset, word, &hints, accepts))
    });
    mismatches.collect()
}

pub(crate) fn format_image(pixels: &Pixels) -> String {
    format!("an {} in {}", pixels.shape, pixels.format)
}

/// Expects the same code in every channel. Bits outside the channels may differ.
pub fn expect_pixels(t: &Test, label: &str, actual: &Pixels, expected: &Pixels) -> TestResult {
    let full_region = expected.shape.full_region();
    if actual.bytes == expected.bytes {
        t.record_checks(full_region.pixel_count() as u64);
        return Ok(());
    }
    let is_correct = |index| {
        actual
            .iter_codes(full_region.get_position(index))
            .eq(expected.iter_codes(full_region.get_position(index)))
    };
    let size = expected.format.bytes();
    let wrong_bytes =
        (0..expected.bytes.len()).filter(|&offset| actual.bytes[offset] != expected.bytes[offset]);
    let mismatches = wrong_bytes.map(|offset| {
        let (pixel, byte) = (&expected.bytes[offset / size * size..][..size], offset % size);
        let label =
            format!("byte {byte} of the pixel at {:?}", full_region.get_position(offset / size));
        Mismatch::search_accepted(label, offset, Scalar::U8, &[], |bits| {
            let mut other = pixel.to_vec();
            other[byte] = bits as u8;
            expected.channels().iter().all(|channel| channel.get(&other) == channel.get(pixel))
        })
    });
    failure_info::record_mismatches(&actual.bytes, mismatches);
    t.expect_all(
        &format!("{label}, as {}", format_image(expected)),
        full_region.pixel_count(),
        is_correct,
        |index| {
            let position = full_region.get_position(index);
            let [actual, expected] =
                [actual, expected].map(|pixels| pixels.iter_codes(position).collect::<Vec<_>>());
            format!(
                "the channels at {position:?} are {actual:x?}, expected {expected:x?} (hexadecimal)"
            )
        },
    )
}
