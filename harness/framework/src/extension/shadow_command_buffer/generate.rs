//! Generates random arguments for each [`Command`], with its effect on the host model.

use super::model::{Effect, Source, create_linear_layout};
use super::resource::{IMAGE_SIDE, PIXEL_SIZE, RESOURCE_SIZE, ResourceKind};
use super::{Command, ShadowCommandBuffer};
use crate::memory::{Layout, Region};
use crate::negative::{Call, default};
use crate::prelude::*;
use clvet_cl::ext::*;
use clvet_cl::heartbeat;

type GeneratedCommand = (Effect, Box<dyn Call>);

/// Samples a size that makes commands overlap often, and two offsets: all multiples of `unit`.
fn sample_span(random: &mut Random, unit: usize) -> [usize; 3] {
    let unit_count = RESOURCE_SIZE / unit;
    let size = random.random_range(unit_count / 4..=unit_count);
    let max_offset = unit_count - size;
    [size, random.random_range(0..=max_offset), random.random_range(0..=max_offset)]
        .map(|count| count * unit)
}

/// Samples the region of a rectangular copy, and the layouts of its source and its destination.
fn sample_rectangles(random: &mut Random) -> (Region, [Layout; 2]) {
    // With its padding and origin, a layout has at most 5 slices of 16 rows of 48 bytes.
    let region = [40, 12, 4].map(|max| random.random_range(max / 2..=max));
    let layouts = [(); 2].map(|()| {
        let origin = [5, 3, 2].map(|bound| random.random_range(0..bound));
        let row_pitch = region[0] + origin[0] + random.random_range(0..5);
        Layout::new(origin, row_pitch, row_pitch * (region[1] + 2 + random.random_range(0..3)))
    });
    (region, layouts)
}

/// Samples the origin of `pixel_region` in an image, and returns it with its layout in bytes.
fn sample_image_origin(random: &mut Random, pixel_region: Region) -> ([usize; 3], Layout) {
    let [x, y] = [0, 1].map(|axis| random.random_range(0..=IMAGE_SIDE - pixel_region[axis]));
    ([x, y, 0], Layout::new([x * PIXEL_SIZE, y, 0], IMAGE_SIDE * PIXEL_SIZE, RESOURCE_SIZE))
}

fn create_linear_effect(source: Source, dst_index: usize, offset: usize, size: usize) -> Effect {
    Effect { source, dst_index, dst_layout: create_linear_layout(offset), region: [size, 1, 1] }
}

impl ShadowCommandBuffer<'_, '_> {
    pub(super) fn generate_command(
        &mut self,
        command: Command,
    ) -> Result<GeneratedCommand, TestError> {
        use Command::*;
        let (src_kind, dst_kind) = match command {
            Fill | Copy | CopyRect | Kernel => (ResourceKind::Buffer, ResourceKind::Buffer),
            FillImage | CopyImage => (ResourceKind::Image, ResourceKind::Image),
            BufferToImage => (ResourceKind::Buffer, ResourceKind::Image),
            ImageToBuffer => (ResourceKind::Image, ResourceKind::Buffer),
            SvmFill | SvmCopy | SvmKernel => (ResourceKind::Svm, ResourceKind::Svm),
        };
        let dst_index = self.choose_resource(dst_kind, None)?;
        let src_index = self.choose_resource(src_kind, Some(dst_index))?;
        Ok(match command {
            Fill | SvmFill => self.generate_fill(command, dst_index),
            Copy | SvmCopy => self.generate_copy(command, src_index, dst_index),
            CopyRect => self.generate_copy_rect(src_index, dst_index),
            Kernel | SvmKernel => self.generate_launch(src_index, dst_index)?,
            _ => self.generate_image_command(command, src_index, dst_index),
        })
    }

    fn get_handle(&self, resource_index: usize) -> *mut c_void {
        self.resources[resource_index].raw()
    }

    fn generate_fill(&mut self, command: Command, dst_index: usize) -> GeneratedCommand {
        let pattern_size = 1 << self.random.random_range(0..7);
        let [size, offset, _] = sample_span(&mut self.random, pattern_size);
        let bytes = self.random.generate_vec(pattern_size);
        let (buffer, pattern) =
            (self.get_handle(dst_index), self.allocate_argument::<u8>(&bytes).cast());
        let call: Box<dyn Call> = if command == Command::Fill {
            let call = clCommandFillBufferKHR { buffer, pattern, pattern_size, ..default() };
            Box::new(clCommandFillBufferKHR { offset, size, ..call })
        } else {
            let svm_ptr = buffer.wrapping_byte_add(offset);
            Box::new(clCommandSVMMemFillKHR { svm_ptr, pattern, pattern_size, size, ..default() })
        };
        (create_linear_effect(Source::Pattern(bytes), dst_index, offset, size), call)
    }

    fn generate_copy(
        &mut self,
        command: Command,
        src_index: usize,
        dst_index: usize,
    ) -> GeneratedCommand {
        let [size, src_offset, dst_offset] = sample_span(&mut self.random, 1);
        let (src_buffer, dst_buffer) = (self.get_handle(src_index), self.get_handle(dst_index));
        let call: Box<dyn Call> = if command == Command::Copy {
            let call = clCommandCopyBufferKHR { src_buffer, dst_buffer, size, ..default() };
            Box::new(clCommandCopyBufferKHR { src_offset, dst_offset, ..call })
        } else {
            let src_ptr = src_buffer.wrapping_byte_add(src_offset);
            let dst_ptr = dst_buffer.wrapping_byte_add(dst_offset);
            Box::new(clCommandSVMMemcpyKHR { dst_ptr, src_ptr, size, ..default() })
        };
        let source = Source::Copied(src_index, create_linear_layout(src_offset));
        (create_linear_effect(source, dst_index, dst_offset, size), call)
    }

    fn generate_copy_rect(&mut self, src_index: usize, dst_index: usize) -> GeneratedCommand {
        let (region, [src_layout, dst_layout]) = sample_rectangles(&mut self.random);
        let call = clCommandCopyBufferRectKHR {
            src_buffer: self.get_handle(src_index),
            dst_buffer: self.get_handle(dst_index),
            src_origin: self.allocate_argument(&src_layout.origin),
            dst_origin: self.allocate_argument(&dst_layout.origin),
            region: self.allocate_argument(&region),
            src_row_pitch: src_layout.row_pitch,
            src_slice_pitch: src_layout.slice_pitch,
            dst_row_pitch: dst_layout.row_pitch,
            dst_slice_pitch: dst_layout.slice_pitch,
            ..default()
        };
        let source = Source::Copied(src_index, src_layout);
        (Effect { source, dst_index, dst_layout, region }, Box::new(call))
    }

    /// Each launch has its own kernel, so that a driver that reads arguments late stays in bounds.
    fn generate_launch(
        &mut self,
        src_index: usize,
        dst_index: usize,
    ) -> Result<GeneratedCommand, TestError> {
        let [size, src_offset, dst_offset] = sample_span(&mut self.random, 1);
        let key = self.random.next_u64() as u8;
        let kernel = self.t.build_kernel(self.kernel_source, "scramble")?;
        for (arg_index, index, offset) in [(0, dst_index, dst_offset), (2, src_index, src_offset)] {
            self.resources[index].set_as_argument(&kernel, arg_index)?;
            (offset as u32).set(&kernel, arg_index + 1)?;
        }
        key.set(&kernel, 4)?;
        heartbeat::add_work(size as u64);
        // The local size is constant, because some drivers compile again for each.
        let call = clCommandNDRangeKernelKHR {
            kernel: kernel.raw(),
            work_dim: 1,
            global_work_size: self.allocate_argument(&[size]),
            local_work_size: self.allocate_argument(&[1]),
            ..default()
        };
        self.kernels.push(kernel);
        let source = Source::Scrambled(src_index, create_linear_layout(src_offset), key);
        Ok((create_linear_effect(source, dst_index, dst_offset, size), Box::new(call)))
    }

    fn generate_image_command(
        &mut self,
        command: Command,
        src_index: usize,
        dst_index: usize,
    ) -> GeneratedCommand {
        let [width, height] =
            [(); 2].map(|()| self.random.random_range(IMAGE_SIDE / 4..=IMAGE_SIDE));
        let pixel_region = [width, height, 1];
        let [(src_origin, src_layout), (dst_origin, dst_layout)] = [(); 2].map(|()| {
            let (origin, layout) = sample_image_origin(&mut self.random, pixel_region);
            (self.allocate_argument(&origin), layout)
        });
        let offset =
            PIXEL_SIZE * self.random.random_range(0..=IMAGE_SIDE * IMAGE_SIDE - width * height);
        let (src, dst) = (self.get_handle(src_index), self.get_handle(dst_index));
        let (region, buffer_layout) =
            (self.allocate_argument(&pixel_region), create_linear_layout(offset));
        let (source, dst_layout, call): (_, _, Box<dyn Call>) = match command {
            Command::FillImage => {
                let color = self.random.generate_vec::<u8>(PIXEL_SIZE);
                let channels: Vec<u32> = color.iter().map(|&channel| channel.into()).collect();
                let (fill_color, origin) = (self.allocate_argument(&channels).cast(), dst_origin);
                let call =
                    clCommandFillImageKHR { image: dst, fill_color, origin, region, ..default() };
                (Source::Pattern(color), dst_layout, Box::new(call))
            }
            Command::CopyImage => {
                let call = clCommandCopyImageKHR { src_origin, dst_origin, region, ..default() };
                let call = clCommandCopyImageKHR { src_image: src, dst_image: dst, ..call };
                (Source::Copied(src_index, src_layout), dst_layout, Box::new(call))
            }
            Command::BufferToImage => {
                let call = clCommandCopyBufferToImageKHR {
                    src_buffer: src,
                    dst_image: dst,
                    src_offset: offset,
                    dst_origin,
                    region,
                    ..default()
                };
                (Source::Copied(src_index, buffer_layout), dst_layout, Box::new(call))
            }
            _ => {
                let call = clCommandCopyImageToBufferKHR {
                    src_image: src,
                    dst_buffer: dst,
                    src_origin,
                    region,
                    dst_offset: offset,
                    ..default()
                };
                (Source::Copied(src_index, src_layout), buffer_layout, Box::new(call))
            }
        };
        (Effect { source, dst_index, dst_layout, region: [width * PIXEL_SIZE, height, 1] }, call)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The offset that follows the last byte of `region`.
    fn compute_end_offset(layout: Layout, region: Region) -> usize {
        let [x, y, z] = [0, 1, 2].map(|axis| layout.origin[axis] + region[axis]);
        x + (y - 1) * layout.row_pitch + (z - 1) * layout.slice_pitch
    }

    #[test]
    fn sampled_arguments_are_valid_for_a_resource() {
        let mut random = Random::new(1, "");
        for unit in [1, 4, 64].repeat(1000) {
            let [size, offsets @ ..] = sample_span(&mut random, unit);
            assert!(size > 0 && size.is_multiple_of(unit));
            for offset in offsets {
                assert!(offset.is_multiple_of(unit) && offset + size <= RESOURCE_SIZE);
            }
            let (region, layouts) = sample_rectangles(&mut random);
            for layout in layouts {
                assert!(layout.row_pitch >= region[0]);
                assert!(layout.slice_pitch >= region[1] * layout.row_pitch);
                assert!(layout.slice_pitch.is_multiple_of(layout.row_pitch));
                assert!(compute_end_offset(layout, region) <= RESOURCE_SIZE);
            }
            let ([x, y, _], layout) = sample_image_origin(&mut random, [9, 20, 1]);
            assert!(x + 9 <= IMAGE_SIDE && y + 20 <= IMAGE_SIDE);
            assert_eq!(compute_end_offset(layout, [1; 3]) - 1, (y * IMAGE_SIDE + x) * PIXEL_SIZE);
        }
    }
}
