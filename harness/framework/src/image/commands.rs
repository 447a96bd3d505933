//! The host commands on a [`ShadowImage`]. Each is applied to the device and to the model.

use crate::guard::check_guards;
use crate::image::shadow::{expect_pixels, format_image};
use crate::image::{
    Color, HostImage, Padding, Pitches, Pixels, Region, ShadowImage, Shape, Writer,
    encode_component, inputs,
};
use crate::memory::expect_command_type;
use crate::prelude::*;
use clvet_cl::format::{Enum, ExecutionStatus, MapFlags};
use clvet_cl::{EnqueueOptions, ImageRegion, Mapping, UserEvent, heartbeat};

rules! {
    /// An image command with an incomplete user event in its wait list is enqueued without
    /// blocking, and takes effect only after that event is complete.
    IMAGE_COMMAND_WAITS: api("clEnqueueWriteImage", V1_1);
    /// The event of an image command has the `CL_EVENT_COMMAND_TYPE` of its entry point.
    IMAGE_COMMAND_TYPE: api("event-command-type-table", V1_0).query();
}

impl ShadowImage {
    fn to_image_region(&self, region: Region) -> ImageRegion {
        let mut origin = self.origin;
        origin.iter_mut().zip(region.origin).for_each(|(origin, offset)| *origin += offset);
        ImageRegion { origin, region: region.size }
    }

    fn get_region_shape(&self, region: Region) -> Shape {
        Shape { size: region.size, ..self.model.shape }
    }

    /// Generates random pixels for `region`.
    fn generate_pixels(&self, t: &Test, region: Region) -> Pixels {
        inputs::generate_pixels(t, self.get_region_shape(region), self.model.format)
    }

    /// Runs a command to completion. A blocking command gets no additional wait.
    fn submit(
        &self,
        t: &Test,
        command_type: cl_command_type,
        region: Region,
        enqueue: &mut dyn FnMut(EnqueueOptions) -> clvet_cl::Result<Event>,
    ) -> TestResult {
        heartbeat::add_memory(self.model.bytes.len());
        let mut enqueue = |submission: EnqueueOptions| {
            enqueue(submission).map_err(|error| {
                // A rejected call enqueues no command, so the context remains usable.
                let is_rejected = matches!(
                    error.code(),
                    Some(CL_INVALID_VALUE | CL_INVALID_MEM_OBJECT | CL_MEM_COPY_OVERLAP)
                );
                let error = if is_rejected { TestError::mismatch(error) } else { error.into() };
                error.with_context(&format!("for {region} of {}", format_image(&self.model)))
            })
        };
        if !self.waits_for_user_event {
            let event = enqueue(EnqueueOptions { blocking: true, wait_list: &[] })?;
            let is_blocking = matches!(
                command_type,
                CL_COMMAND_READ_IMAGE | CL_COMMAND_WRITE_IMAGE | CL_COMMAND_MAP_IMAGE
            );
            return Ok(if is_blocking { Ok(()) } else { event.wait() }?);
        }
        let user_event = UserEvent::new(self.image.queue().context())?;
        // A call that blocks on `user_event` hangs, and that is attributed to the active rule.
        let outer_rule = t.set_active_rule(Some(IMAGE_COMMAND_WAITS));
        let event = enqueue(EnqueueOptions { blocking: false, wait_list: &[&user_event] });
        t.set_active_rule(outer_rule);
        let event = event?;
        let blocked_status = self.image.queue().flush().and_then(|()| event.get_status());
        user_event.complete()?;
        event.wait()?;
        let blocked_status = blocked_status?;
        t.expect(matches!(blocked_status, CL_QUEUED | CL_SUBMITTED), || {
            format!(
                "CL_EVENT_COMMAND_EXECUTION_STATUS of a {} is [{}], expected CL_QUEUED or \
                 CL_SUBMITTED while a user event in event_wait_list is CL_SUBMITTED",
                Enum(command_type),
                ExecutionStatus(blocked_status)
            )
        })
        .map_err(|error| error.with_rule(IMAGE_COMMAND_WAITS))?;
        t.check_rule(IMAGE_COMMAND_TYPE, || expect_command_type(t, &event, command_type))
    }

    /// Reads `region` into host memory with this `padding`.
    pub fn read(&self, t: &Test, region: Region, padding: Padding) -> Result<Pixels, TestError> {
        let (shape, format) = (self.get_region_shape(region), self.model.format);
        let pitches @ Pitches { row, slice } = padding.get_pitches(shape, format.bytes());
        let mut memory = HostImage::poisoned(shape, format, pitches, 1);
        let (image_region, ptr) = (self.to_image_region(region), memory.as_mut_ptr());
        // SAFETY: `memory` is large enough for `region`, and outlives the command.
        self.submit(t, CL_COMMAND_READ_IMAGE, region, &mut |submission| unsafe {
            self.image.read(image_region, [row, slice], ptr, submission)
        })?;
        t.record_checks(1);
        memory.read("ptr").map_err(|error| {
            error.with_context(&format!("clEnqueueReadImage with {region} and {pitches:?}"))
        })
    }

    /// Expects the whole image to match the model. `last_action` names what preceded the check.
    pub fn verify(&self, t: &Test, last_action: &str) -> TestResult {
        let actual = self.read(t, self.model.shape.full_region(), Padding::None)?;
        expect_pixels(t, &format!("the image after {last_action}"), &actual, &self.model)
    }

    /// Writes random pixels to `region`, and overwrites their host memory as soon as that is
    /// allowed.
    pub fn write(&mut self, t: &Test, region: Region, padding: Padding) -> TestResult {
        let pixels = self.generate_pixels(t, region);
        let pitches @ Pitches { row, slice } =
            padding.get_pitches(pixels.shape, pixels.format.bytes());
        let mut memory = HostImage::new(&pixels, pitches, 1);
        let (image_region, ptr) = (self.to_image_region(region), memory.as_mut_ptr());
        // SAFETY: `memory` holds `region`, and outlives the command.
        self.submit(t, CL_COMMAND_WRITE_IMAGE, region, &mut |submission| unsafe {
            self.image.write(image_region, [row, slice], ptr, submission)
        })?;
        memory.bytes.overwrite();
        self.model.paste(region.origin, pixels);
        Ok(())
    }

    /// Fills each region of `fills`, which are disjoint, with its color, and verifies the whole
    /// image.
    pub fn fill(&mut self, t: &Test, fills: &[(Region, Color)]) -> TestResult {
        let mut written = Vec::new();
        for &(region, color) in fills {
            let bits = color.map(|value| encode_component(self.model.format.scalar(), value));
            self.submit(t, CL_COMMAND_FILL_IMAGE, region, &mut |submission| {
                self.image.fill(self.to_image_region(region), &bits, submission)
            })?;
            written.extend(region.iter_positions().map(|position| (position, color)));
        }
        self.verify_writes(t, &written, Writer::Host)
    }

    /// Copies `src_region` of `source`, or else of this image, to `dst_origin`.
    pub fn copy(
        &mut self,
        t: &Test,
        source: Option<&ShadowImage>,
        src_region: Region,
        dst_origin: [usize; 3],
    ) -> TestResult {
        let source = source.unwrap_or(self);
        let dst_region = Region { origin: dst_origin, ..src_region };
        let src_origin = source.to_image_region(src_region).origin;
        self.submit(t, CL_COMMAND_COPY_IMAGE, dst_region, &mut |submission| {
            self.image.copy_from(
                self.to_image_region(dst_region),
                &source.image,
                src_origin,
                submission,
            )
        })?;
        let pixels = source.model.crop(src_region);
        self.model.paste(dst_origin, pixels);
        Ok(())
    }

    /// Copies `region` to `offset` in a new buffer, whose other bytes must not change, and returns
    /// the copied pixels.
    pub fn copy_to_buffer(
        &self,
        t: &Test,
        region: Region,
        offset: usize,
    ) -> Result<Pixels, TestError> {
        let (shape, format) = (self.get_region_shape(region), self.model.format);
        let buffer =
            t.create_output_buffer::<u8>(offset + region.pixel_count() * format.bytes())?;
        self.submit(t, CL_COMMAND_COPY_IMAGE_TO_BUFFER, region, &mut |submission| {
            self.image.copy_to_buffer(
                self.to_image_region(region),
                buffer.buffer(),
                offset,
                submission,
            )
        })?;
        let bytes = buffer.read()?;
        t.record_checks(offset as u64);
        check_guards("dst_buffer of clEnqueueCopyImageToBuffer", &bytes, Some(0..offset))?;
        Ok(Pixels::load(shape, format, &bytes[offset..], Pitches::default()))
    }

    /// Copies random pixels to `region`, from `offset` in a buffer that ends with them.
    pub fn copy_from_buffer(&mut self, t: &Test, region: Region, offset: usize) -> TestResult {
        let pixels = self.generate_pixels(t, region);
        let buffer =
            t.create_input_buffer(&[&t.generate_random(offset), &pixels.bytes[..]].concat())?;
        self.submit(t, CL_COMMAND_COPY_BUFFER_TO_IMAGE, region, &mut |submission| {
            self.image.copy_from_buffer(self.to_image_region(region), &buffer, offset, submission)
        })?;
        self.model.paste(region.origin, pixels);
        Ok(())
    }

    /// Maps `region`, verifies and overwrites it as `flags` allows, and unmaps it. The pointer in
    /// the returned mapping is no longer valid.
    pub fn map(
        &mut self,
        t: &Test,
        region: Region,
        flags: cl_map_flags,
    ) -> Result<Mapping, TestError> {
        let mut mapped = None;
        self.submit(t, CL_COMMAND_MAP_IMAGE, region, &mut |submission| {
            let (mapping, event) =
                self.image.map(self.to_image_region(region), flags, submission)?;
            mapped = Some(mapping);
            Ok(event)
        })?;
        let mapping = mapped.expect("the command succeeded");
        let result = self.access_mapping(t, region, flags, mapping);
        // SAFETY: the mapping is of this image, and its memory is not used again.
        self.submit(t, CL_COMMAND_UNMAP_MEM_OBJECT, region, &mut |submission| unsafe {
            self.image.unmap(mapping, submission)
        })?;
        result.map(|()| mapping).map_err(|error| {
            error.with_context(&format!(
                "clEnqueueMapImage with {region}, map_flags = {}",
                MapFlags(flags)
            ))
        })
    }

    fn access_mapping(
        &mut self,
        t: &Test,
        region: Region,
        flags: cl_map_flags,
        mapping: Mapping,
    ) -> TestResult {
        /// Exceeds any plausible pitch of a test image.
        const MAX_PITCH: usize = 1 << 40;
        let (shape, format) = (self.get_region_shape(region), self.model.format);
        let slice = if shape.kind.has_slices() { mapping.slice_pitch } else { 0 };
        let (pitches, row_bytes) =
            (Pitches { row: mapping.row_pitch, slice }, shape.size[0] * format.bytes());
        let slice_bytes = if shape.kind.dimension_count() == 1 {
            row_bytes
        } else {
            pitches.row.saturating_mul(shape.row_count())
        };
        // A 1D image has no second row, so its row pitch is not used.
        let are_pitches_valid = (shape.kind.dimension_count() == 1
            || (row_bytes..MAX_PITCH).contains(&pitches.row))
            && (!shape.kind.has_slices() || (slice_bytes..MAX_PITCH).contains(&slice));
        t.expect(are_pitches_valid, || {
            let row = pitches.row;
            let values = format!("image_row_pitch = {row} and image_slice_pitch = {slice}");
            format!("{values} are invalid for an {shape} in {format}")
        })?;
        let pitches =
            if shape.kind.dimension_count() == 1 { Pitches { row: 0, slice } } else { pitches };
        let len = pitches.get_offset(shape, format.bytes(), shape.size.map(|size| size - 1))
            + format.bytes();
        // SAFETY: the driver has mapped `region` with these pitches.
        let memory = unsafe { std::slice::from_raw_parts_mut(mapping.start, len) };
        if flags != CL_MAP_WRITE_INVALIDATE_REGION {
            let actual = Pixels::load(shape, format, memory, pitches);
            expect_pixels(
                t,
                &format!("the mapping with {pitches:?}"),
                &actual,
                &self.model.crop(region),
            )?;
        }
        if flags != CL_MAP_READ {
            let pixels = self.generate_pixels(t, region);
            pixels.store(memory, pitches);
            self.model.paste(region.origin, pixels);
        }
        Ok(())
    }
}
