//! The `CL_` constants that correspond to the types of the image model.

use crate::image::{Addressing, DataType, Filter, Format, ImageType, Order, Sampling};
use crate::prelude::*;

pub fn get_mem_object_type(kind: ImageType) -> cl_mem_object_type {
    match kind {
        ImageType::Image1d => CL_MEM_OBJECT_IMAGE1D,
        ImageType::Image1dBuffer => CL_MEM_OBJECT_IMAGE1D_BUFFER,
        ImageType::Image1dArray => CL_MEM_OBJECT_IMAGE1D_ARRAY,
        ImageType::Image2d => CL_MEM_OBJECT_IMAGE2D,
        ImageType::Image2dArray => CL_MEM_OBJECT_IMAGE2D_ARRAY,
        ImageType::Image3d => CL_MEM_OBJECT_IMAGE3D,
    }
}

/// The field of `cl_image_desc` that holds the size along `axis`, without `image_`.
pub fn get_axis_name(kind: ImageType, axis: usize) -> &'static str {
    if axis == kind.dimension_count() { "array_size" } else { ["width", "height", "depth"][axis] }
}

/// The device query for the maximum size along `axis`.
pub fn get_axis_limit_param(kind: ImageType, axis: usize) -> cl_device_info {
    match (kind, axis) {
        _ if axis == kind.dimension_count() => CL_DEVICE_IMAGE_MAX_ARRAY_SIZE,
        (ImageType::Image1dBuffer, _) => CL_DEVICE_IMAGE_MAX_BUFFER_SIZE,
        (ImageType::Image3d, 0) => CL_DEVICE_IMAGE3D_MAX_WIDTH,
        (ImageType::Image3d, 1) => CL_DEVICE_IMAGE3D_MAX_HEIGHT,
        (_, 0) => CL_DEVICE_IMAGE2D_MAX_WIDTH,
        (_, 1) => CL_DEVICE_IMAGE2D_MAX_HEIGHT,
        _ => CL_DEVICE_IMAGE3D_MAX_DEPTH,
    }
}

/// The channel order and the channel data type.
pub fn get_format_pair(format: Format) -> [cl_uint; 2] {
    [get_channel_order(format.order), get_channel_type(format.data_type)]
}

pub fn to_image_format(
    [image_channel_order, image_channel_data_type]: [cl_uint; 2],
) -> cl_image_format {
    cl_image_format { image_channel_order, image_channel_data_type }
}

fn get_channel_order(order: Order) -> cl_channel_order {
    match order {
        Order::R => CL_R,
        Order::A => CL_A,
        Order::Rg => CL_RG,
        Order::Ra => CL_RA,
        Order::Rgba => CL_RGBA,
        Order::Bgra => CL_BGRA,
        Order::Argb => CL_ARGB,
        Order::Abgr => CL_ABGR,
        Order::Intensity => CL_INTENSITY,
        Order::Luminance => CL_LUMINANCE,
        Order::Rx => CL_Rx,
        Order::Rgx => CL_RGx,
        Order::Rgb => CL_RGB,
        Order::Rgbx => CL_RGBx,
        Order::Srgb => CL_sRGB,
        Order::Srgbx => CL_sRGBx,
        Order::Srgba => CL_sRGBA,
        Order::Sbgra => CL_sBGRA,
        Order::Depth => CL_DEPTH,
    }
}

fn get_channel_type(data_type: DataType) -> cl_channel_type {
    match data_type {
        DataType::Unorm8 => CL_UNORM_INT8,
        DataType::Unorm16 => CL_UNORM_INT16,
        DataType::Snorm8 => CL_SNORM_INT8,
        DataType::Snorm16 => CL_SNORM_INT16,
        DataType::Int8 => CL_SIGNED_INT8,
        DataType::Int16 => CL_SIGNED_INT16,
        DataType::Int32 => CL_SIGNED_INT32,
        DataType::Uint8 => CL_UNSIGNED_INT8,
        DataType::Uint16 => CL_UNSIGNED_INT16,
        DataType::Uint32 => CL_UNSIGNED_INT32,
        DataType::Half => CL_HALF_FLOAT,
        DataType::Float => CL_FLOAT,
        DataType::Unorm565 => CL_UNORM_SHORT_565,
        DataType::Unorm555 => CL_UNORM_SHORT_555,
        DataType::Unorm101010 => CL_UNORM_INT_101010,
        DataType::Unorm101010A2 => CL_UNORM_INT_101010_2,
        DataType::UnormA2101010 => CL_UNORM_INT_2_101010_EXT,
        DataType::Unorm10x6 => CL_UNORM_INT10X6_EXT,
        DataType::Unorm12x4 => CL_UNORM_INT12X4_EXT,
        DataType::Unorm14x2 => CL_UNORM_INT14X2_EXT,
        DataType::Uint10x6 => CL_UNSIGNED_INT10X6_EXT,
        DataType::Uint12x4 => CL_UNSIGNED_INT12X4_EXT,
        DataType::Uint14x2 => CL_UNSIGNED_INT14X2_EXT,
    }
}

/// The names of a sampler's three properties, each with its value.
pub fn get_sampler_properties(sampling: Sampling) -> [[cl_uint; 2]; 3] {
    let addressing = match sampling.addressing {
        Addressing::None => CL_ADDRESS_NONE,
        Addressing::ClampToEdge => CL_ADDRESS_CLAMP_TO_EDGE,
        Addressing::Clamp => CL_ADDRESS_CLAMP,
        Addressing::Repeat => CL_ADDRESS_REPEAT,
        Addressing::MirroredRepeat => CL_ADDRESS_MIRRORED_REPEAT,
    };
    let filter =
        if sampling.filter == Filter::Linear { CL_FILTER_LINEAR } else { CL_FILTER_NEAREST };
    [
        [CL_SAMPLER_NORMALIZED_COORDS, sampling.normalized.into()],
        [CL_SAMPLER_ADDRESSING_MODE, addressing],
        [CL_SAMPLER_FILTER_MODE, filter],
    ]
}

/// Flattens `pairs` into a zero-terminated property list.
pub fn to_property_list(pairs: &[[cl_uint; 2]]) -> Vec<cl_properties> {
    pairs.iter().flatten().chain(&[0]).map(|&word| word.into()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use clvet_cl::format::Enum;

    #[test]
    fn format_constants_have_the_names_that_the_model_prints() {
        // `Enum` has no names for the data types of extensions.
        let is_core = |format: &Format| !format.data_type.name().ends_with("_EXT");
        for format in Format::all().into_iter().filter(is_core) {
            let [order, data_type] = get_format_pair(format).map(Enum);
            assert_eq!(format!("{order} {data_type}"), format.to_string());
        }
    }
}
