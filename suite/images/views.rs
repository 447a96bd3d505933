//! Images that share their memory with a buffer or with another image.

use super::READ;
use super::kernel::read_then_write;
use super::queries::IMAGE_PARENT_QUERY;
use clvet_cl::format::MemFlags;
use clvet_framework::image::*;
use clvet_framework::memory::{create_sub_buffer, get_base_address_alignment};
use clvet_framework::prelude::*;

rules! {
    /// An image that is created from a buffer has that buffer's bytes as its pixels, for kernels
    /// and for commands, and each sees later writes to the other.
    IMAGE_OF_BUFFER: api("cl_image_desc", V1_2);
    /// An image can be created from a sub-buffer, and shares the bytes of the parent from the
    /// origin of the sub-buffer on.
    IMAGE_OF_SUB_BUFFER: api("cl_image_desc", V1_2);
    /// An image without host access flags inherits those of its buffer, so a read or a write that
    /// they forbid returns `CL_INVALID_OPERATION`.
    IMAGE_INHERITS_HOST_ACCESS: api("clCreateImageWithProperties", V1_2).validation();
    /// A 2D image can be created from one with a compatible channel order, and reads the current
    /// bits of that image in its own order.
    IMAGE_OF_IMAGE: api("compatibile-image-channel-orders-table", V2_0);
}

const BUFFER_BACKED_TYPES: [ImageType; 2] = [ImageType::Image1dBuffer, ImageType::Image2d];

fn with_buffer_requirements(configs: ParamSet<ImageConfig>) -> ParamSet<ImageConfig> {
    configs
        .with_requirements(|config| {
            (config.shape.kind == ImageType::Image2d).then(requirements::image2d_from_buffer)
        })
        .with_requirements(|config| {
            ImageConfig { access: Access::WriteOnly, ..*config }.requirements()
        })
}

/// Describes an image in a buffer. The rows of a 2D image are padded to the device's pitch
/// alignment.
fn create_buffer_desc(t: &Test, config: ImageConfig) -> Result<ImageDesc, TestError> {
    let mut desc = ImageDesc { flags: CL_MEM_READ_WRITE, ..ImageDesc::new(t, config)? };
    if desc.shape.kind == ImageType::Image2d {
        let pitch_alignment =
            t.device().get_info(CL_DEVICE_IMAGE_PITCH_ALIGNMENT).read_value::<cl_uint>()?.max(1);
        desc.pitches.row = (desc.shape.size[0] + 1).next_multiple_of(pitch_alignment as usize)
            * desc.format.bytes();
    }
    Ok(desc)
}

/// Writes to `buffer` reach the image, and those to the image reach `parent` from `offset` on.
fn expect_shared(
    t: &Test,
    config: ImageConfig,
    desc: ImageDesc,
    buffer: &Buffer<u8>,
    (parent, offset): (&Buffer<u8>, usize),
) -> TestResult {
    let load = |bytes: &[u8]| Pixels::load(desc.shape, desc.format, &bytes[offset..], desc.pitches);
    let (image, bytes) = (desc.create_from_buffer(buffer)?, t.generate_random::<u8>(parent.len()));
    parent.write(0, &bytes)?;
    let mut shadow = ShadowImage::from_image(image, load(&bytes));
    shadow.verify(t, "clEnqueueWriteBuffer on the image's buffer")?;
    read_then_write(t, config, &mut shadow)?;
    expect_pixels(
        t,
        "the image's buffer after the kernel write_pixels",
        &load(&parent.read()?),
        &shadow.model,
    )?;
    shadow.write(t, inputs::get_interior_region(desc.shape), Padding::None)?;
    expect_pixels(
        t,
        "the image's buffer after clEnqueueWriteImage",
        &load(&parent.read()?),
        &shadow.model,
    )
}

fn of_buffer(t: &mut Test, config: ImageConfig) -> TestResult {
    let desc = create_buffer_desc(t, config)?;
    let buffer = Buffer::new(t.queue(), CL_MEM_READ_WRITE, desc.bytes())?;
    expect_shared(t, config, desc, &buffer, (&buffer, 0))
}
register_per_type!(
    of_buffer,
    rule: IMAGE_OF_BUFFER,
    types: BUFFER_BACKED_TYPES,
    subcases: color_formats,
    requires: [requirement::compiler()],
    cost: 300,
);

fn color_formats(kind: ImageType) -> ParamSet<ImageConfig> {
    with_buffer_requirements(
        config::formats(kind, Access::ReadOnly)
            .filter(|config| config.format.order != Order::Depth),
    )
}

fn of_sub_buffer(t: &mut Test, config: ImageConfig) -> TestResult {
    let desc = create_buffer_desc(t, config)?;
    let origin = get_base_address_alignment(t.device())?.max(1 << 16);
    let parent = Buffer::new(t.queue(), CL_MEM_READ_WRITE, origin + desc.bytes())?;
    let buffer = create_sub_buffer(&parent, 0, origin..parent.len())?;
    expect_shared(t, config, desc, &buffer, (&parent, origin))
}
register_per_type!(
    of_sub_buffer,
    rule: IMAGE_OF_SUB_BUFFER,
    types: BUFFER_BACKED_TYPES,
    subcases: |kind| with_buffer_requirements(config::pixel_sizes(kind, Access::ReadOnly)),
    requires: [requirement::compiler()],
    cost: 200,
);

fn inherits_host_access(t: &mut Test, (config, flags): (ImageConfig, cl_mem_flags)) -> TestResult {
    let desc = create_buffer_desc(t, config)?;
    let buffer = Buffer::new(t.queue(), flags, desc.bytes())?;
    let shadow = ShadowImage::from_image(
        desc.create_from_buffer(&buffer)?,
        Pixels::zeroed(desc.shape, desc.format),
    );
    let mut memory = HostImage::poisoned(desc.shape, desc.format, Pitches::default(), 0);
    let (pixel, submission) = (
        clvet_cl::ImageRegion { origin: [0; 4], region: [1; 3] },
        clvet_cl::EnqueueOptions { blocking: true, wait_list: &[] },
    );
    // SAFETY: the command blocks, and `memory` holds a pixel.
    let result = unsafe {
        match flags {
            CL_MEM_HOST_READ_ONLY => {
                shadow.image.write(pixel, [0; 2], memory.as_mut_ptr(), submission)
            }
            _ => shadow.image.read(pixel, [0; 2], memory.as_mut_ptr(), submission),
        }
    };
    let code = result.err().and_then(|error| error.code()).unwrap_or(CL_SUCCESS);
    let entry =
        if flags == CL_MEM_HOST_READ_ONLY { "clEnqueueWriteImage" } else { "clEnqueueReadImage" };
    let label = format!("{entry} on an image of a buffer with {}", MemFlags(flags));
    t.expect_code(&label, code, &[CL_INVALID_OPERATION])
}
register_per_type!(
    inherits_host_access,
    rule: IMAGE_INHERITS_HOST_ACCESS,
    types: BUFFER_BACKED_TYPES,
    subcases: host_accesses,
    cost: 10,
);

fn host_accesses(kind: ImageType) -> ParamSet<(ImageConfig, cl_mem_flags)> {
    let flags = [
        ("read_only", CL_MEM_HOST_READ_ONLY),
        ("write_only", CL_MEM_HOST_WRITE_ONLY),
        ("no_access", CL_MEM_HOST_NO_ACCESS),
    ];
    with_buffer_requirements(config::single_rgba8(kind, "host")).cross(named(flags))
}

fn of_image(t: &mut Test, (view, parent): (ImageConfig, ImageConfig)) -> TestResult {
    let mut parent = ShadowImage::new(t, parent)?;
    let desc = ImageDesc::new(t, view)?;
    let image = desc.create_from_image(&parent.image)?;
    t.expect_query_value(
        "CL_MEM_ASSOCIATED_MEMOBJECT",
        image.get_memory_info(CL_MEM_ASSOCIATED_MEMOBJECT),
        parent.image.raw() as usize,
    )
    .map_err(|error| error.with_rule(IMAGE_PARENT_QUERY))?;
    parent.write(t, inputs::get_interior_region(desc.shape), Padding::None)?;
    let shadow = ShadowImage::from_image(
        image,
        Pixels::load(desc.shape, desc.format, &parent.model.bytes, Pitches::default()),
    );
    shadow.verify(t, "clEnqueueWriteImage on the parent image")?;
    ImageKernel::new(t, view, READ, "read_pixels")?.expect_reads(t, &shadow)
}
register!(
    of_image,
    rule: IMAGE_OF_IMAGE,
    requires: [requirement::images(), requirement::compiler(), requirement::version(2, 0), requirements::image2d_from_buffer()],
    subcases: compatible_orders(),
);

fn compatible_orders() -> ParamSet<(ImageConfig, ImageConfig)> {
    use Order::*;
    let linear = [(Srgba, Rgba), (Rgba, Srgba), (Sbgra, Bgra), (Bgra, Sbgra)]
        .map(|orders| (orders, DataType::Unorm8));
    let depth = [DataType::Unorm16, DataType::Float].map(|data_type| ((Depth, R), data_type));
    let config = |order, data_type| {
        ImageConfig::new(ImageType::Image2d, Access::ReadOnly, Format::new(order, data_type))
    };
    let pairs = linear
        .into_iter()
        .chain(depth)
        .map(|((view, parent), data_type)| (config(view, data_type), config(parent, data_type)));
    labelled(pairs, |(view, _)| view.format.label())
        .with_requirements(|(view, parent)| [view.requirements(), parent.requirements()].concat())
}
