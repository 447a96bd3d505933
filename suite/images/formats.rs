//! The lists of supported formats.

use clvet_cl::call;
use clvet_cl::format::{Enum, MemFlags};
use clvet_framework::guard::check_guards;
use clvet_framework::image::*;
use clvet_framework::prelude::*;

rules! {
    /// clGetSupportedImageFormats lists every format that the device's version, profile and
    /// extensions require for the image type and the access.
    IMAGE_REQUIRED_FORMATS: api("minimum-list-of-supported-image-formats", V1_0).query();
    /// clGetSupportedImageFormats writes at most `num_entries` formats, and `num_image_formats`
    /// counts all supported formats whatever `num_entries` is.
    IMAGE_FORMAT_COUNT: api("clGetSupportedImageFormats", V1_0).query();
    /// A device without read-write images lists no format for `CL_MEM_KERNEL_READ_AND_WRITE`.
    IMAGE_NO_READ_WRITE_FORMATS: api("_read_write_images", V3_0).query();
    /// A device without 3D image writes lists no writable format for 3D images.
    IMAGE_NO_3D_WRITE_FORMATS: api("_3d_image_writes", V3_0).query();
    /// On a device without images, clGetSupportedImageFormats succeeds and lists no format, for
    /// each image type and access.
    IMAGE_NO_FORMATS: api("clGetSupportedImageFormats", V3_1).query().decides_validity();
}

fn accesses(kind: ImageType) -> ParamSet<(ImageType, Access)> {
    variants(Access::ALL)
        .map(|access| (kind, access))
        .with_requirements(|&(kind, access)| requirements::image_access(kind, access))
}

fn get_required_formats(
    device: &Device,
    kind: ImageType,
    access: Access,
) -> Result<Vec<Format>, TestError> {
    let get_types_except = |excluded: &[DataType]| -> Vec<_> {
        DataType::FULL_WORD.into_iter().filter(|data_type| !excluded.contains(data_type)).collect()
    };
    let (is_embedded, is_version_2) = (device.is_embedded()?, device.version().0 == 2);
    let mut formats = match access {
        Access::ReadWrite if is_embedded => return Err(TestError::unsupported("the full profile")),
        Access::ReadWrite => {
            let types = get_types_except(&[DataType::Unorm16, DataType::Snorm8, DataType::Snorm16]);
            return Ok(Format::product(&[Order::R, Order::Rgba], &types));
        }
        _ if is_version_2 && !is_embedded => {
            Format::product(&[Order::R, Order::Rg, Order::Rgba], &DataType::FULL_WORD)
        }
        _ => Format::product(
            &[Order::Rgba],
            &get_types_except(&[DataType::Snorm8, DataType::Snorm16]),
        ),
    };
    if !is_embedded {
        formats.push(Format::new(Order::Bgra, DataType::Unorm8));
        if kind.dimension_count() == 2
            && (is_version_2 || device.has_extension("cl_khr_depth_images"))
        {
            formats.extend(Format::product(&[Order::Depth], &[DataType::Unorm16, DataType::Float]));
        }
        if is_version_2 && access == Access::ReadOnly && kind != ImageType::Image1dBuffer {
            formats.push(Format::new(Order::Srgba, DataType::Unorm8));
        }
    }
    Ok(formats)
}

fn required(t: &mut Test, (kind, access): (ImageType, Access)) -> TestResult {
    let required = get_required_formats(t.device(), kind, access)?;
    let supported = t
        .context()
        .get_image_formats(access.format_query_flags(), constants::get_mem_object_type(kind))?;
    let is_supported =
        |index: usize| supported.contains(&constants::get_format_pair(required[index]));
    t.expect_all(
        "the required formats in clGetSupportedImageFormats",
        required.len(),
        is_supported,
        |index| format!("{} is not listed", required[index]),
    )
}
register_per_type!(
    required,
    rule: IMAGE_REQUIRED_FORMATS,
    types: ImageType::ALL,
    subcases: accesses,
    cost: 10,
);

fn list_is_bounded(t: &mut Test, (kind, access): (ImageType, Access)) -> TestResult {
    let (context, flags, image_type) =
        (t.context().raw(), access.format_query_flags(), constants::get_mem_object_type(kind));
    let supported = t.context().get_image_formats(flags, image_type)?;
    for num_entries in [1, supported.len().max(2) - 1, supported.len() + 3] {
        let (mut list, mut count) =
            (vec![Output::<[u32; 2]>::poison(); supported.len() + 8], u32::MAX);
        let formats = list.as_mut_ptr().cast();
        // SAFETY: `list` has more than `num_entries` elements.
        unsafe {
            call!(clGetSupportedImageFormats(
                context,
                flags,
                image_type,
                num_entries as u32,
                formats,
                &mut count
            ))
        }?;
        let call = format!("clGetSupportedImageFormats with num_entries = {num_entries}");
        t.expect_value(&format!("num_image_formats of {call}"), count as usize, supported.len())?;
        let label = format!("image_formats of {call}");
        let is_supported = |index: usize| supported.contains(&list[index]);
        t.expect_all(&label, num_entries.min(supported.len()), is_supported, |index| {
            format!("got {:?}, expected a format of the full list", list[index].map(Enum))
        })?;
        let bytes: &[u8] = bytemuck::cast_slice(&list);
        check_guards(&label, bytes, Some(num_entries * size_of::<cl_image_format>()..bytes.len()))?;
    }
    Ok(())
}
register_per_type!(
    list_is_bounded,
    rule: IMAGE_FORMAT_COUNT,
    types: [ImageType::Image2d],
    subcases: accesses,
    cost: 10,
);

fn none_without_feature(t: &mut Test, (kind, flags): (ImageType, cl_mem_flags)) -> TestResult {
    t.expect_value(
        "num_image_formats of clGetSupportedImageFormats",
        t.context().get_image_formats(flags, constants::get_mem_object_type(kind))?.len(),
        0,
    )
}
register!(
    none_without_feature,
    rule: IMAGE_NO_READ_WRITE_FORMATS,
    requires: [requirement::images(), requirement::version(3, 0), requirement::compiler()],
    subcases: optional_writes().with_rule(&["3d_image_writes"], IMAGE_NO_3D_WRITE_FORMATS),
);

fn optional_writes() -> ParamSet<(ImageType, cl_mem_flags)> {
    named([
        ("read_write_images", (ImageType::Image2d, CL_MEM_KERNEL_READ_AND_WRITE)),
        ("3d_image_writes", (ImageType::Image3d, CL_MEM_WRITE_ONLY)),
    ])
    .with_requirements(|&(kind, _)| {
        let feature = if kind == ImageType::Image3d {
            "__opencl_c_3d_image_writes"
        } else {
            "__opencl_c_read_write_images"
        };
        [Requirement::new(format!("a device without {feature}"), move |device| {
            Ok(!device.features().contains(feature))
        })]
    })
}

fn none_without_images(t: &mut Test, kind: ImageType) -> TestResult {
    let (context, image_type) = (t.context().raw(), constants::get_mem_object_type(kind));
    let read_and_write = (t.device().version() >= V2_0).then_some(CL_MEM_KERNEL_READ_AND_WRITE);
    for flags in Access::ALL.map(Access::flags).into_iter().chain(read_and_write) {
        let (mut list, mut count) = ([Output::<[u32; 2]>::poison(); 4], u32::MAX);
        for (num_entries, formats) in [(0, std::ptr::null_mut()), (4, list.as_mut_ptr().cast())] {
            // SAFETY: `formats` has `num_entries` elements.
            unsafe {
                call!(clGetSupportedImageFormats(
                    context,
                    flags,
                    image_type,
                    num_entries,
                    formats,
                    &mut count
                ))
            }?;
            let label = format!(
                "num_image_formats of clGetSupportedImageFormats [flags = {}, num_entries = {num_entries}]",
                MemFlags(flags)
            );
            t.expect_value(&label, std::mem::replace(&mut count, u32::MAX), 0)?;
        }
    }
    Ok(())
}
register!(
    none_without_images,
    rule: IMAGE_NO_FORMATS,
    requires: [requirements::no_images()],
    subcases: labelled(ImageType::ALL, |kind| kind.name().into()),
    cost: 10,
);
