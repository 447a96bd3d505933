//! The requirements of image cases.

use crate::image::{Access, Encoding, Format, ImageType, constants};
use crate::prelude::*;
use clvet_cl::Result;

pub fn is_format_supported(
    queue: &Queue,
    kind: ImageType,
    access: Access,
    format: Format,
) -> Result<bool> {
    let supported = queue
        .context()
        .get_image_formats(access.format_query_flags(), constants::get_mem_object_type(kind))?;
    Ok(supported.contains(&constants::get_format_pair(format)))
}

/// The requirements for `access` to an image of type `kind`, in any format.
pub fn image_access(kind: ImageType, access: Access) -> Vec<Requirement> {
    let full_profile_or = |name: &str, is_supported: fn(&Device) -> Result<bool>| {
        Requirement::new(name, move |device| Ok(!device.is_embedded()? || is_supported(device)?))
    };
    let type_requirement = match (kind, access) {
        (ImageType::Image3d, Access::ReadOnly) => Some(full_profile_or("3D images", |device| {
            Ok(device.get_info(CL_DEVICE_IMAGE3D_MAX_WIDTH).read_value::<usize>()? > 0)
        })),
        (ImageType::Image3d, _) => Some(requirement::extension("cl_khr_3d_image_writes")),
        (ImageType::Image2dArray, Access::WriteOnly | Access::ReadWrite) => {
            Some(full_profile_or("writes to 2D image arrays", |device| {
                Ok(device.has_extension("cles_khr_2d_image_array_writes"))
            }))
        }
        _ => None,
    };
    let access_requirement = (access == Access::ReadWrite)
        .then(|| requirement::c2_feature("__opencl_c_read_write_images"));
    access_requirement.into_iter().chain(type_requirement).collect()
}

/// Requires that `clGetSupportedImageFormats` returns `format` for `kind` and `access`. Baselines
/// record unmet requirements, so the first one covers all usages of a format that the device lacks.
pub fn supported_format(kind: ImageType, access: Access, format: Format) -> Vec<Requirement> {
    let label = format.label();
    let for_any_usage = Requirement::with_queue(["images of ", &label].concat(), move |queue| {
        let usages =
            ImageType::ALL.map(|kind| [(kind, Access::ReadOnly), (kind, Access::WriteOnly)]);
        usages.into_iter().flatten().try_fold(false, |found, (kind, access)| {
            Ok(found || is_format_supported(queue, kind, access, format)?)
        })
    });
    let name = [access.name(), " ", kind.name(), " of ", &label].concat();
    let for_this_usage = Requirement::with_queue(name, move |queue| {
        is_format_supported(queue, kind, access, format)
    });
    let writes_srgb = format.order.is_srgb() && access != Access::ReadOnly;
    let extension = writes_srgb.then(|| requirement::extension("cl_khr_srgb_image_writes"));
    [for_any_usage].into_iter().chain(extension).chain([for_this_usage]).collect()
}

/// The requirement for `CL_FILTER_LINEAR` on `format`, if there is one.
pub fn linear_filter(format: Format) -> Option<Requirement> {
    (format.data_type.encoding() == Encoding::Float).then(|| {
        Requirement::new("linear filters of floating-point images", |device| {
            Ok(!device.is_embedded()?)
        })
    })
}

pub fn no_images() -> Requirement {
    Requirement::new("a device without images", |device| {
        Ok(device.get_info(CL_DEVICE_IMAGE_SUPPORT).read_value::<cl_bool>()? == CL_FALSE)
    })
}

pub fn image2d_from_buffer() -> Requirement {
    requirement::extension("cl_khr_image2d_from_buffer")
}

pub fn mipmaps() -> Requirement {
    requirement::extension("cl_khr_mipmap_image")
}

pub fn without_extension(name: &'static str) -> Requirement {
    Requirement::new(format!("a device without {name}"), move |device| {
        Ok(!device.has_extension(name))
    })
}
