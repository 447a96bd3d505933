//! Images that are as large along one axis as the device allows.

use super::host::run_each_command;
use super::kernel::read_then_write;
use clvet_framework::image::*;
use clvet_framework::prelude::*;

rules! {
    /// An image can be as long along one axis as the device reports, and copies, maps, fills and
    /// kernels access the right pixels at both ends and in the middle.
    IMAGE_MAXIMUM_SIZE: api("cl_image_desc", V1_2);
}

/// On a longer axis, only this many pixels at each end and in the middle are used.
const WINDOW_SIZE: usize = 1 << 12;

fn largest(t: &mut Test, (axis, config): (usize, ImageConfig)) -> TestResult {
    let (kind, mut size) = (config.shape.kind, [3, 2, 2]);
    let max_alloc_size =
        t.device().get_info(CL_DEVICE_MAX_MEM_ALLOC_SIZE).read_value::<u64>()? as usize;
    let limit =
        t.device().get_info(constants::get_axis_limit_param(kind, axis)).read_value::<usize>()?;
    // Only an image buffer can be longer than an allocation, or than a kernel's coordinates.
    size[axis] = limit
        .min(
            max_alloc_size.min(t.depth().select(1 << 29, usize::MAX, usize::MAX))
                / config.format.bytes(),
        )
        .min(i32::MAX as usize);
    let desc = ImageDesc { flags: CL_MEM_READ_WRITE, ..ImageDesc::new(t, config.with_size(size))? };
    let (image, _buffer) = desc.create_uninitialized(t.queue())?;
    let (len, window) = (size[axis], WINDOW_SIZE.min(size[axis] / 3));
    size[axis] = window;
    let window_desc = ImageDesc { shape: kind.shape(size), ..desc };
    let mut shadows = Vec::new();
    for start in [0, (len - window) / 2, len - window] {
        shadows.push(ShadowImage::from_subregion(
            t,
            &image,
            window_desc,
            std::array::from_fn(|index| if index == axis { start } else { 0 }),
        )?);
    }
    for shadow in &mut shadows {
        let context = format!("at origin = {:?} of an {}", shadow.origin, desc.shape);
        run_each_command(t, config, shadow)
            .and_then(|()| read_then_write(t, config, shadow))
            .map_err(|error| error.with_context(&context))?;
    }
    shadows.iter().try_for_each(|shadow| shadow.verify(t, "commands on other regions"))
}
register_per_type!(
    largest,
    rule: IMAGE_MAXIMUM_SIZE,
    types: ImageType::ALL,
    subcases: axes,
    requires: [requirement::compiler()],
    cost: 300,
);

fn axes(kind: ImageType) -> ParamSet<(usize, ImageConfig)> {
    let configs = config::pixel_sizes(kind, Access::ReadOnly)
        .filter(|config| matches!(config.format.bytes(), 1 | 16))
        .with_requirements(|config| {
            ImageConfig { access: Access::WriteOnly, ..*config }.requirements()
        });
    labelled(0..kind.axis_count(), |&axis| constants::get_axis_name(kind, axis).into())
        .cross(configs)
}
