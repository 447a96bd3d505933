//! The profile without images, and the image limits of the embedded profile.

use super::compiler::LanguageFeature;
use super::queries::{decode_integer, limit_device_info, read_info};
use super::{refuse_call, refuse_creation};
use crate::calls::*;
use clvet_cl::sys::*;

/// The minimum of each count of read-only images, write-only images and samplers.
pub const MAX_ARGUMENT_COUNT: usize = 8;
const MAX_EXTENT: usize = 2048;
const MAX_ARRAY_SIZE: usize = 256;

const EMBEDDED_LIMITS: [(cl_device_info, usize); 11] = [
    (CL_DEVICE_MAX_READ_IMAGE_ARGS, MAX_ARGUMENT_COUNT),
    (CL_DEVICE_MAX_WRITE_IMAGE_ARGS, MAX_ARGUMENT_COUNT),
    (CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS, MAX_ARGUMENT_COUNT),
    (CL_DEVICE_MAX_SAMPLERS, MAX_ARGUMENT_COUNT),
    (CL_DEVICE_IMAGE2D_MAX_WIDTH, MAX_EXTENT),
    (CL_DEVICE_IMAGE2D_MAX_HEIGHT, MAX_EXTENT),
    (CL_DEVICE_IMAGE3D_MAX_WIDTH, MAX_EXTENT),
    (CL_DEVICE_IMAGE3D_MAX_HEIGHT, MAX_EXTENT),
    (CL_DEVICE_IMAGE3D_MAX_DEPTH, MAX_EXTENT),
    (CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, MAX_EXTENT),
    (CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, MAX_ARRAY_SIZE),
];

fn is_embedded_format(format: &cl_image_format) -> bool {
    format.image_channel_order == CL_RGBA
        && matches!(
            format.image_channel_data_type,
            CL_UNORM_INT8 | CL_UNORM_INT16 | CL_SIGNED_INT8..=CL_FLOAT
        )
}

/// Removes the formats that do not satisfy `is_supported` from `clGetSupportedImageFormats`.
fn filter_formats(is_supported: fn(&cl_image_format) -> bool) {
    // SAFETY: the arguments are the caller's own, and `formats` has `count` entries.
    clGetSupportedImageFormats::intercept(move |call| unsafe {
        let (mut count, mut formats) = (0, [std::mem::zeroed(); 1024]);
        if call.num_entries == 0 && !call.image_formats.is_null() {
            return CL_INVALID_VALUE;
        }
        let query = clGetSupportedImageFormats {
            num_entries: formats.len() as cl_uint,
            image_formats: formats.as_mut_ptr(),
            num_image_formats: &mut count,
            ..call
        };
        let code = query.forward();
        if code != CL_SUCCESS {
            return code;
        }
        let formats: Vec<_> =
            formats.into_iter().take(count as usize).filter(is_supported).collect();
        if !call.image_formats.is_null() {
            let count = formats.len().min(call.num_entries as usize);
            call.image_formats.copy_from(formats.as_ptr(), count);
        }
        if let Some(num_image_formats) = call.num_image_formats.as_mut() {
            *num_image_formats = formats.len() as cl_uint;
        }
        CL_SUCCESS
    });
}

/// Releases an `image` that exceeds the embedded limits, and returns the error instead.
unsafe fn check_image(
    image: cl_mem,
    format: *const cl_image_format,
    errcode_ret: *mut cl_int,
) -> cl_mem {
    if image.is_null() {
        return image;
    }
    // SAFETY: the driver has accepted `format`, and the caller guarantees `errcode_ret`.
    unsafe {
        let get_size = |param_name| {
            let query = clGetImageInfo { image, param_name, ..Default::default() };
            decode_integer(&read_info!(query).unwrap_or_default())
        };
        let extents = [CL_IMAGE_WIDTH, CL_IMAGE_HEIGHT, CL_IMAGE_DEPTH].map(get_size);
        let (code, reason) = if extents.iter().any(|&extent| extent > MAX_EXTENT as u64)
            || get_size(CL_IMAGE_ARRAY_SIZE) > MAX_ARRAY_SIZE as u64
        {
            (CL_INVALID_IMAGE_SIZE, "the image exceeds a CL_DEVICE_IMAGE* limit")
        } else if !is_embedded_format(&*format) {
            (CL_IMAGE_FORMAT_NOT_SUPPORTED, "clGetSupportedImageFormats does not list image_format")
        } else {
            return image;
        };
        clReleaseMemObject { memobj: image }.forward();
        refuse_creation(errcode_ret, code, reason)
    }
}

pub fn limit_images() {
    limit_device_info(EMBEDDED_LIMITS.map(|(param_name, limit)| (param_name, limit as u64)));
    filter_formats(is_embedded_format);
    macro_rules! check_results {
        ($($entry:ident)*) => {$(
            // SAFETY: the arguments are the caller's own.
            $entry::intercept(|call| unsafe {
                check_image(call.forward(), call.image_format, call.errcode_ret)
            });
        )*};
    }
    check_results!(clCreateImage clCreateImageWithProperties clCreateImage2D clCreateImage3D);
}

pub fn remove_images() {
    const REASON: &str = "CL_DEVICE_IMAGE_SUPPORT is CL_FALSE";
    let others = [
        CL_DEVICE_IMAGE_SUPPORT,
        CL_DEVICE_IMAGE_PITCH_ALIGNMENT,
        CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT,
    ];
    let param_names = EMBEDDED_LIMITS.map(|limit| limit.0).into_iter().chain(others);
    limit_device_info(param_names.map(|param_name| (param_name, 0)));
    filter_formats(|_| false);
    let types = "sampler_t image1d_t image1d_array_t image1d_buffer_t image2d_t image2d_array_t \
        image2d_depth_t image2d_array_depth_t image3d_t";
    let feature = LanguageFeature {
        macros: &[
            "__IMAGE_SUPPORT__",
            "__opencl_c_images",
            "__opencl_c_3d_image_writes",
            "__opencl_c_read_write_images",
            "cl_khr_3d_image_writes",
            "cl_khr_depth_images",
            "cl_khr_image2d_from_buffer",
            "cl_khr_mipmap_image",
            "cl_khr_mipmap_image_writes",
            "cl_khr_srgb_image_writes",
        ],
        identifiers: types.split_whitespace().map(String::from).collect(),
        is_literal: |_| false,
    };
    feature.remove();
    macro_rules! refuse_creations {
        ($($entry:ident)*) => {$(
            // SAFETY: `errcode_ret` is the caller's own.
            $entry::intercept(|call| unsafe {
                refuse_creation(call.errcode_ret, CL_INVALID_OPERATION, REASON)
            });
        )*};
    }
    refuse_creations!(
        clCreateImage clCreateImageWithProperties clCreateImage2D clCreateImage3D
        clCreateSampler clCreateSamplerWithProperties clEnqueueMapImage
    );
    macro_rules! refuse_commands {
        ($($entry:ident)*) => {$($entry::intercept(|_| refuse_call(CL_INVALID_OPERATION, REASON));)*};
    }
    refuse_commands!(
        clEnqueueReadImage clEnqueueWriteImage clEnqueueFillImage clEnqueueCopyImage
        clEnqueueCopyImageToBuffer clEnqueueCopyBufferToImage
    );
}
