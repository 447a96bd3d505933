//! Bugs in image transfers, conversions, samplers and validation.

use crate::Fault;
use crate::calls::*;
use crate::helpers::{prepend_source, replace_in_source, rewrite_source, write_param_value};
use clvet_cl::sys::*;
use std::ptr::null;

pub const FAULTS: &[Fault] = &[
    Fault {
        name: "formats_without_image_support",
        caught_by: "images::formats::none_without_images",
        install: || {
            crate::helpers::override_device_info(
                CL_DEVICE_IMAGE_SUPPORT,
                CL_FALSE.to_ne_bytes().to_vec(),
            )
        },
    },
    Fault {
        name: "image_creation_ignores_slice_pitch",
        caught_by: "images::create::copy_host_ptr::image3d@bytes_4_padded_slices",
        install: ignore_slice_pitch_at_creation,
    },
    Fault {
        name: "image_read_ignores_row_pitch",
        caught_by: "images::host::read::image2d@bytes_4_padded_rows",
        install: ignore_row_pitch_in_read,
    },
    Fault {
        name: "image_write_ignores_layer",
        caught_by: "images::host::write::image2d_array@rgba_float",
        install: ignore_layer_in_write,
    },
    Fault {
        name: "image_copy_swaps_origins",
        caught_by: "images::copy::same_image::image3d",
        install: swap_copy_origins,
    },
    Fault {
        name: "image_copy_offset_rounded_down",
        caught_by: "images::copy::to_buffer::image2d@odd_offset",
        install: round_copy_offset_down,
    },
    Fault {
        name: "image_fill_swaps_red_and_blue",
        caught_by: "images::host::fill::image2d@bgra_unorm_int8",
        install: swap_red_and_blue_in_fill,
    },
    Fault {
        name: "image_fill_ignores_wait_list",
        caught_by: "images::host::fill::image2d@after_event",
        install: ignore_wait_list_in_fill,
    },
    Fault {
        name: "image_map_reports_tight_rows",
        caught_by: "images::host::map::image2d@rgba_unorm_int8",
        install: report_packed_row_pitch,
    },
    Fault {
        name: "image_height_of_1d_is_one",
        caught_by: "images::queries::descriptor::image1d@height",
        install: report_height_one_for_1d,
    },
    Fault {
        name: "image_format_list_lacks_bgra",
        caught_by: "images::formats::required::image2d@read_only",
        install: remove_bgra_formats,
    },
    Fault {
        name: "image_overlap_has_wrong_code",
        caught_by: "images::errors::commands::copy_image@overlap_backward",
        install: replace_overlap_code,
    },
    Fault {
        name: "sampler_mirror_repeats",
        caught_by: "images::sample::nearest::image1d@rgba_float",
        install: || change_addressing(CL_ADDRESS_MIRRORED_REPEAT, CL_ADDRESS_REPEAT),
    },
    Fault {
        name: "sampler_has_no_border",
        caught_by: "images::sample::border::image1d@rgba_float",
        install: || change_addressing(CL_ADDRESS_CLAMP, CL_ADDRESS_CLAMP_TO_EDGE),
    },
    Fault {
        name: "sampler_position_has_four_bits",
        caught_by: "images::sample::linear::image1d@rgba_float",
        install: || replace_in_source("as_float4(at[i])", "rint(as_float4(at[i]) * 16) / 16"),
    },
    Fault {
        name: "declared_sampler_is_nearest",
        caught_by: "images::sample::declared_sampler::image1d@unnormalized_clamp_linear_float",
        install: || {
            prepend_source("#undef CLK_FILTER_LINEAR\n#define CLK_FILTER_LINEAR CLK_FILTER_NEAREST")
        },
    },
    Fault {
        name: "image_read_is_two_ulp_off",
        caught_by: "images::kernel::read::image1d@rgba_unorm_int16",
        install: add_two_ulp_to_reads,
    },
    Fault {
        name: "image_write_truncates",
        caught_by: "images::kernel::write::image1d@rgba_unorm_int8",
        install: || replace_in_source("as_float4(color)", "trunc(as_float4(color) * 255) / 255"),
    },
    Fault {
        name: "image_write_wraps",
        caught_by: "images::kernel::write_limits::image1d@rgba_signed_int16",
        install: || {
            replace_in_source("as_int4(color)", "convert_int4(convert_short4(as_int4(color)))")
        },
    },
    Fault {
        name: "image_height_is_width",
        caught_by: "images::kernel::query::image2d@read_only_color",
        install: || {
            prepend_source("#undef get_image_height\n#define get_image_height get_image_width")
        },
    },
];

fn ignore_slice_pitch_at_creation() {
    // SAFETY: a descriptor is null or valid, and the image only reads less host memory.
    clCreateImage::intercept(|call| unsafe {
        let packed_desc =
            call.image_desc.as_ref().map(|&desc| cl_image_desc { image_slice_pitch: 0, ..desc });
        clCreateImage { image_desc: packed_desc.as_ref().map_or(null(), |desc| desc), ..call }
            .forward()
    });
}

fn ignore_row_pitch_in_read() {
    // SAFETY: the rows only occupy less memory.
    clEnqueueReadImage::intercept(|call| unsafe {
        clEnqueueReadImage { row_pitch: 0, ..call }.forward()
    });
}

fn ignore_layer_in_write() {
    // SAFETY: an origin is three numbers, and the region stays inside the image.
    clEnqueueWriteImage::intercept(|call| unsafe {
        let origin = [*call.origin, *call.origin.add(1), 0];
        clEnqueueWriteImage { origin: origin.as_ptr(), ..call }.forward()
    });
}

fn swap_copy_origins() {
    // SAFETY: the driver checks the regions.
    clEnqueueCopyImage::intercept(|call| unsafe {
        clEnqueueCopyImage { src_origin: call.dst_origin, dst_origin: call.src_origin, ..call }
            .forward()
    });
}

fn round_copy_offset_down() {
    // SAFETY: the copy stays inside the buffer.
    clEnqueueCopyImageToBuffer::intercept(|call| unsafe {
        clEnqueueCopyImageToBuffer { dst_offset: call.dst_offset & !3, ..call }.forward()
    });
}

fn swap_red_and_blue_in_fill() {
    // SAFETY: the colour of a fill has four components.
    clEnqueueFillImage::intercept(|call| unsafe {
        let mut color = call.fill_color.cast::<[u32; 4]>().read_unaligned();
        color.swap(0, 2);
        clEnqueueFillImage { fill_color: color.as_ptr().cast(), ..call }.forward()
    });
}

fn ignore_wait_list_in_fill() {
    // SAFETY: the arguments are the caller's own, less the events.
    clEnqueueFillImage::intercept(|call| unsafe {
        let code =
            clEnqueueFillImage { num_events_in_wait_list: 0, event_wait_list: null(), ..call }
                .forward();
        clFinish { command_queue: call.command_queue }.forward();
        code
    });
}

fn report_packed_row_pitch() {
    // SAFETY: a map that succeeded has a `region` and a writable `image_row_pitch`.
    clEnqueueMapImage::intercept(|call| unsafe {
        let mapped = call.forward();
        if !mapped.is_null() {
            *call.image_row_pitch = (*call.image_row_pitch).min(4 * *call.region);
        }
        mapped
    });
}

fn report_height_one_for_1d() {
    // SAFETY: a query that succeeded wrote a size to its value, if it has one.
    clGetImageInfo::intercept(|call| unsafe {
        let code = call.forward();
        let height = call.param_value.cast::<usize>();
        if code == CL_SUCCESS && call.param_name == CL_IMAGE_HEIGHT && !height.is_null() {
            let height = height.read_unaligned().max(1).to_ne_bytes();
            return write_param_value(
                &height,
                call.param_value_size,
                call.param_value,
                call.param_value_size_ret,
            );
        }
        code
    });
}

fn remove_bgra_formats() {
    // SAFETY: `image_formats` has capacity for `num_entries` formats.
    clGetSupportedImageFormats::intercept(|call| unsafe {
        let code = call.forward();
        if code == CL_SUCCESS && !call.image_formats.is_null() {
            let formats =
                std::slice::from_raw_parts_mut(call.image_formats, call.num_entries as usize);
            for format in formats.iter_mut().filter(|format| format.image_channel_order == CL_BGRA)
            {
                format.image_channel_order = CL_ARGB;
            }
        }
        code
    });
}

fn replace_overlap_code() {
    // SAFETY: the arguments are the caller's own.
    clEnqueueCopyImage::intercept(|call| match unsafe { call.forward() } {
        CL_MEM_COPY_OVERLAP => CL_INVALID_VALUE,
        code => code,
    });
}

fn change_addressing(from: cl_addressing_mode, to: cl_addressing_mode) {
    clCreateSampler::intercept(move |mut call| {
        if call.addressing_mode == from {
            call.addressing_mode = to;
        }
        // SAFETY: the other arguments are the caller's own.
        unsafe { call.forward() }
    });
}

/// Leaves 0 and 1 unchanged, since they must be exact.
fn add_two_ulp_to_reads() {
    const ADD_TWO_ULP: &str = "float4 add_two_ulp(float4 c) {
        return c > 0.0f && c < 1.0f ? as_float4(as_int4(c) + 2) : c;
    }\n";
    rewrite_source(|source| {
        ADD_TWO_ULP.to_owned()
            + &source.replace("(read_imagef arguments)", "(add_two_ulp(read_imagef arguments))")
    });
}
