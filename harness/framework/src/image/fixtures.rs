//! Images for negative tests, and the rows that all image commands share.

use crate::image::config::RGBA8;
use crate::image::{
    Access, Format, ImageConfig, ImageDesc, ImageType, ShadowImage, constants, inputs, requirements,
};
use crate::negative::*;
use crate::prelude::*;
use std::any::Any;
use std::rc::Rc;

/// The size of a small image along each of its axes.
pub const IMAGE_EXTENT: usize = 4;
/// More bytes than any region of a negative test covers.
pub const BUFFER_SIZE: usize = 4096;

/// The codes of conditions on the size and the format of an image, which a buffer has neither of.
const IMAGE_PROPERTY_CODES: [cl_int; 4] = [
    CL_INVALID_VALUE,
    CL_INVALID_IMAGE_SIZE,
    CL_IMAGE_FORMAT_MISMATCH,
    CL_IMAGE_FORMAT_NOT_SUPPORTED,
];

pub fn create_small_desc(s: &CallFixture, kind: ImageType) -> Result<ImageDesc, TestError> {
    ImageDesc::new(s, ImageConfig::new(kind, Access::ReadOnly, RGBA8).with_size([IMAGE_EXTENT; 3]))
}

/// Creates an image of random pixels that a rejected call must not modify. Its `host_ptr` has
/// guards, so that a driver which accepts an out-of-bounds region corrupts no other memory.
pub fn create_checked_image(
    s: &CallFixture,
    queue: &Queue,
    desc: ImageDesc,
) -> Result<Rc<ShadowImage>, TestError> {
    let desc = ImageDesc { flags: desc.flags | CL_MEM_USE_HOST_PTR, ..desc };
    let shadow = s.keep_alive(ShadowImage::from_host_ptr(
        queue,
        desc,
        inputs::generate_pixels(s, desc.shape, desc.format),
    )?);
    if desc.flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS) == 0 {
        let shadow = shadow.clone();
        s.add_postcondition(move |t| shadow.verify(t, "the call"));
    }
    Ok(shadow)
}

pub fn create_small_image(
    s: &CallFixture,
    kind: ImageType,
    flags: cl_mem_flags,
) -> Result<cl_mem, TestError> {
    let desc = create_small_desc(s, kind)?;
    Ok(create_checked_image(s, s.queue(), ImageDesc { flags: desc.flags | flags, ..desc })?
        .image
        .raw())
}

/// Creates an image in which every region of a negative test is in bounds.
pub fn create_large_image(s: &CallFixture, format: Format) -> Result<cl_mem, TestError> {
    let config = ImageConfig::new(ImageType::Image2dArray, Access::ReadOnly, format)
        .with_size([2 * IMAGE_EXTENT; 3]);
    Ok(create_checked_image(s, s.queue(), ImageDesc::new(s, config)?)?.image.raw())
}

/// Allocates an `origin` or a `region`, with a fourth element for drivers that read a mipmap level.
pub fn allocate_coordinates(s: &CallFixture, [x, y, z]: [usize; 3]) -> *const usize {
    s.allocate_list(&[x, y, z, 0])
}

/// The argument whose name starts with `name`.
pub fn get_argument<'a, T: Any>(call: &'a mut dyn Call, name: &str) -> &'a mut T {
    call.find_argument(name).unwrap_or_else(|| panic!("the call has no parameter `{name}`"))
}

/// An origin and a region that violate one rule for an image of type `kind`.
struct InvalidRegion {
    label: String,
    /// What is invalid, worded to follow "if".
    condition: String,
    kind: ImageType,
    origin: [usize; 3],
    region: [usize; 3],
}

fn list_invalid_regions() -> Vec<InvalidRegion> {
    let create_row = |kind: ImageType, axis: usize, violation: &str, start: usize, len: usize| {
        let (mut origin, mut region) = ([0; 3], [1; 3]);
        (origin[axis], region[axis]) = (start, len);
        let label = format!("{}_{violation}", kind.name());
        let condition = format!(
            "the origin is {origin:?} and `region` is {region:?} in an {} of size {IMAGE_EXTENT}",
            kind.name()
        );
        InvalidRegion { label, condition, kind, origin, region }
    };
    let mut rows = vec![create_row(ImageType::Image2d, 0, "origin_wraps", usize::MAX, 2)];
    for axis in 0..3 {
        rows.push(create_row(ImageType::Image2dArray, axis, &format!("region_{axis}_zero"), 0, 0));
        for kind in ImageType::ALL {
            if axis < kind.axis_count() {
                rows.push(create_row(
                    kind,
                    axis,
                    &format!("past_{}", constants::get_axis_name(kind, axis)),
                    IMAGE_EXTENT - 1,
                    2,
                ));
            } else {
                rows.push(create_row(kind, axis, &format!("origin_{axis}_not_zero"), 1, 1));
                rows.push(create_row(kind, axis, &format!("region_{axis}_not_one"), 0, 2));
            }
        }
    }
    rows
}

pub trait ImageRows {
    /// The rows for the arguments `image` and `origin` with this `prefix`, and for `region`.
    fn image_rows(self, prefix: &'static str) -> Self;
}

impl<C: Call + Default> ImageRows for NegativeTestTable<C> {
    fn image_rows(mut self, prefix: &'static str) -> Self {
        let add_prefix = move |suffix: &str| [prefix, suffix].concat();
        let set_image =
            move |c: &mut C, image: cl_mem| set(get_argument(c, &add_prefix("image")), image);
        let set_origin = move |c: &mut C, origin: *const usize| {
            set(get_argument(c, &add_prefix("origin")), origin)
        };
        for InvalidRegion { label: suffix, condition, kind, origin, region } in
            list_invalid_regions()
        {
            let mutate = move |c: &mut C, s: &CallFixture| {
                *get_argument(c, "region") = allocate_coordinates(s, region);
                set_origin(c, allocate_coordinates(s, origin))?;
                set_image(c, create_small_image(s, kind, 0)?)
            };
            // On a device with mipmaps, the first element after the axes is the level.
            self = match origin.get(kind.axis_count()) {
                Some(1) => self.try_row(
                    &add_prefix(&suffix),
                    &condition,
                    [CL_INVALID_VALUE, CL_INVALID_MIP_LEVEL],
                    mutate,
                ),
                _ => self.try_row(&add_prefix(&suffix), &condition, CL_INVALID_VALUE, mutate),
            };
            self = requirements::image_access(kind, Access::ReadOnly)
                .into_iter()
                .fold(self.since(V1_2), Self::with_requirements);
        }
        self.try_row(
            &add_prefix("origin_null"),
            &format!("`{prefix}origin` is NULL"),
            CL_INVALID_VALUE,
            move |c, _| set_origin(c, null()),
        )
        .since(V3_0)
        .try_row(
            &add_prefix("image_null"),
            &format!("`{prefix}image` is NULL"),
            CL_INVALID_MEM_OBJECT,
            move |c, _| set_image(c, null_mut()),
        )
        .try_row(
            &add_prefix("image_is_buffer"),
            &format!("`{prefix}image` is a buffer"),
            CL_INVALID_MEM_OBJECT,
            move |c, s| set_image(c, s.create_buffer(0, BUFFER_SIZE)?),
        )
        .with_advisory_codes(IMAGE_PROPERTY_CODES)
        .try_row(
            &add_prefix("image_of_other_context"),
            &format!("`{prefix}image` is of another context"),
            CL_INVALID_CONTEXT,
            move |c, s| {
                set_image(
                    c,
                    create_checked_image(
                        s,
                        s.get_foreign_queue()?,
                        create_small_desc(s, ImageType::Image2d)?,
                    )?
                    .image
                    .raw(),
                )
            },
        )
        .try_row(
            &add_prefix("level_missing"),
            &format!("`{prefix}origin` names a level that the image lacks"),
            CL_INVALID_MIP_LEVEL,
            move |c, s| {
                let (image, _) =
                    ImageDesc { level_count: 2, ..create_small_desc(s, ImageType::Image2d)? }
                        .create_uninitialized(s.queue())?;
                *get_argument(c, "region") = allocate_coordinates(s, [1; 3]);
                set_origin(c, allocate_coordinates(s, [0, 0, 2]))?;
                set_image(c, s.keep_alive(image).raw())
            },
        )
        .since(V1_2)
        .with_advisory_codes(CL_INVALID_VALUE)
        .with_requirements(requirements::mipmaps())
    }
}
