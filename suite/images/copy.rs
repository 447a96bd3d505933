//! Copies between images, and between images and buffers.

use super::{IMAGE_COPY, IMAGE_COPY_FROM_BUFFER, IMAGE_COPY_TO_BUFFER};
use clvet_framework::image::*;
use clvet_framework::prelude::*;

/// Copies regions that fit both images, alternately from the far corner of `source` to near the
/// origin of `destination`, and from near the origin to the far corner.
fn copy_regions(t: &Test, source: ImageConfig, destination: ImageConfig) -> TestResult {
    let (source, mut destination) =
        (ShadowImage::new(t, source)?, ShadowImage::new(t, destination)?);
    let (src_shape, dst_shape) = (source.model.shape, destination.model.shape);
    let mut common = Shape {
        size: [0, 1, 2].map(|axis| src_shape.size[axis].min(dst_shape.size[axis])),
        ..src_shape
    };
    // The specification does not equate the layers of a 1D array with the rows of another image.
    if (src_shape.kind == ImageType::Image1dArray) != (dst_shape.kind == ImageType::Image1dArray) {
        common.size[1] = 1;
    }
    for (index, region) in inputs::generate_regions(common).into_iter().enumerate() {
        let get_far_origin =
            |shape: Shape| [0, 1, 2].map(|axis| shape.size[axis] - region.size[axis]);
        let (src_origin, origin) = if index % 2 == 0 {
            (get_far_origin(src_shape), region.origin)
        } else {
            (region.origin, get_far_origin(dst_shape))
        };
        let region = Region { origin: src_origin, ..region };
        destination.copy(t, Some(&source), region, origin)?;
        destination.verify(
            t,
            &format!(
                "clEnqueueCopyImage to dst_origin = {origin:?} from {region} of an {src_shape}"
            ),
        )?;
    }
    source.verify(t, "use as src_image of clEnqueueCopyImage")
}

pub fn same_type(t: &mut Test, config: ImageConfig) -> TestResult {
    copy_regions(t, config, config.with_size(config.shape.size.map(|size| size + 2)))
}
register_per_type!(
    same_type,
    rule: IMAGE_COPY,
    types: ImageType::ALL,
    subcases: config::for_commands,
    cost: 100,
);

/// Any type may be copied to any other, in regions that both have, for each size of pixel.
fn other_type(t: &mut Test, (src_type, dst_type): (ImageType, ImageType)) -> TestResult {
    let destinations = config::query_supported(t, dst_type, Access::ReadOnly)?;
    let mut tested_sizes = std::collections::HashSet::new();
    for source in config::query_supported(t, src_type, Access::ReadOnly)? {
        let destination =
            destinations.iter().find(|destination| destination.format == source.format);
        if let Some(&destination) =
            destination.filter(|_| tested_sizes.insert(source.format.bytes()))
        {
            copy_regions(t, source, destination)?;
        }
    }
    Ok(())
}
register_per_type!(
    other_type,
    rule: IMAGE_COPY,
    types: ImageType::ALL,
    subcases: other_types,
    cost: 100,
);

fn other_types(src_type: ImageType) -> ParamSet<(ImageType, ImageType)> {
    labelled(ImageType::ALL, |dst_type| format!("to_{}", dst_type.name()))
        .filter(|&dst_type| dst_type != src_type)
        .with_requirements(|&dst_type| {
            [src_type, dst_type]
                .map(|kind| requirements::image_access(kind, Access::ReadOnly))
                .concat()
        })
        .map(|dst_type| (src_type, dst_type))
}

/// Regions of one image do not overlap if they are apart along any one axis, even if they touch.
fn same_image(t: &mut Test, config: ImageConfig) -> TestResult {
    let mut shadow = ShadowImage::new(t, config)?;
    for axis in 0..config.shape.kind.axis_count() {
        let (mut src_region, mut origin) = (config.shape.full_region(), [0; 3]);
        src_region.size[axis] /= 2;
        origin[axis] = src_region.size[axis];
        shadow.copy(t, None, src_region, origin)?;
        shadow.verify(
            t,
            &format!("clEnqueueCopyImage to dst_origin = {origin:?} from {src_region}"),
        )?;
    }
    Ok(())
}
register_per_type!(
    same_image,
    rule: IMAGE_COPY,
    types: ImageType::ALL,
    subcases: |kind| config::single_rgba8(kind, "halves"),
);

/// Each configuration with an offset of whole pixels, and one with an odd offset.
fn with_offsets(kind: ImageType) -> ParamSet<(ImageConfig, usize)> {
    let odd_offset = config::single_rgba8(kind, "odd_offset").map(|config| (config, 13));
    config::for_commands(kind).map(|config| (config, 48)).chain(odd_offset)
}

pub fn to_buffer(t: &mut Test, (config, offset): (ImageConfig, usize)) -> TestResult {
    let shadow = ShadowImage::new(t, config)?;
    inputs::generate_regions(config.shape)
        .into_iter()
        .zip([offset, 0].into_iter().cycle())
        .try_for_each(|(region, offset)| {
            let actual = shadow.copy_to_buffer(t, region, offset)?;
            expect_pixels(
                t,
                &format!(
                    "dst_buffer of clEnqueueCopyImageToBuffer with {region}, dst_offset = {offset}"
                ),
                &actual,
                &shadow.model.crop(region),
            )
        })
}
register_per_type!(
    to_buffer,
    rule: IMAGE_COPY_TO_BUFFER,
    types: ImageType::ALL,
    subcases: with_offsets,
    cost: 100,
);

pub fn from_buffer(t: &mut Test, (config, offset): (ImageConfig, usize)) -> TestResult {
    let mut shadow = ShadowImage::new(t, config)?;
    inputs::generate_regions(config.shape)
        .into_iter()
        .zip([offset, 0].into_iter().cycle())
        .try_for_each(|(region, offset)| {
            shadow.copy_from_buffer(t, region, offset)?;
            shadow.verify(
                t,
                &format!("clEnqueueCopyBufferToImage with src_offset = {offset}, {region}"),
            )
        })
}
register_per_type!(
    from_buffer,
    rule: IMAGE_COPY_FROM_BUFFER,
    types: ImageType::ALL,
    subcases: with_offsets,
    cost: 100,
);
