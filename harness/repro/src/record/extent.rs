//! The size of the memory behind each pointer of a call.

use super::memory::HostMemoryReader;
use crate::parameter::Parameter;
use crate::trace::{Call, MAX_BLOCK_SIZE, Pointee, Return, decode_words};
use clvet_cl::raw::Entry;
use clvet_cl::sys::*;
use clvet_core::decode_bits;
use std::collections::HashMap;

/// No list is longer. A count above it is one that the driver should reject.
const MAX_LIST_LENGTH: u64 = 1 << 16;

/// The number of elements that `parameter`, a pointer to plain data, points to.
fn count_elements(call: &Call, parameter: Parameter) -> u64 {
    let get_list_length = |names: &[&str]| call.get_first_of(names).min(MAX_LIST_LENGTH);
    let get_byte_count =
        |name| Some(call.get(name)).filter(|&size| size <= MAX_BLOCK_SIZE as u64).unwrap_or(0);
    match parameter.name {
        "platforms" | "image_formats" => get_list_length(&["num_entries"]),
        "devices" | "device_list" | "out_devices" | "binary_status" | "binaries" | "lengths"
        | "strings" => get_list_length(&["num_entries", "num_devices", "count"]),
        "kernels" => get_list_length(&["num_kernels"]),
        "event_list" | "event_wait_list" => {
            get_list_length(&["num_events", "num_events_in_wait_list"])
        }
        "mem_objects" | "mem_list" | "args_mem_loc" => get_list_length(&["num_mem_objects"]),
        "input_headers" | "header_include_names" => get_list_length(&["num_input_headers"]),
        "input_programs" => get_list_length(&["num_input_programs"]),
        "svm_pointers" | "sizes" => get_list_length(&["num_svm_pointers"]),
        "queues" => get_list_length(&["num_queues"]),
        "sync_point_wait_list" => get_list_length(&["num_sync_points_in_wait_list"]),
        "sema_objects" | "sema_payload_list" => get_list_length(&["num_sema_objects"]),
        "configs" | "config_types" => get_list_length(&["num_configs"]),
        "param_value" => get_byte_count("param_value_size"),
        // An object may be passed with the wrong size.
        "arg_value" => get_byte_count("arg_size").max(size_of::<usize>() as u64),
        "pattern" => get_byte_count("pattern_size"),
        "il" => get_byte_count("length"),
        "spec_value" => get_byte_count("spec_size"),
        "input_value" => get_byte_count("input_value_size"),
        "fill_color" => 16,
        "buffer_create_info" => size_of::<cl_buffer_region>() as u64,
        name if name.ends_with("origin") || name == "region" => 3,
        name if name.contains("_work_") => call.get("work_dim").clamp(1, 4),
        _ => 1,
    }
}

/// The number of elements of a property `list`, with its terminators.
fn count_properties(list: &[u64]) -> usize {
    let is_counts = list[0] == CL_DEVICE_PARTITION_BY_COUNTS as u64;
    let is_handle_list = |&key: &u64| key == u64::from(CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR);
    let mut keys = list.iter().step_by(2).take_while(|&&key| key != 0);
    if keys.any(is_handle_list) {
        // The nested list has a terminator of its own, which more properties may follow.
        let mut ends = (0..list.len()).filter(|&index| list[index] == 0);
        return ends.nth(1).map_or(list.len(), |index| index + 1);
    }
    let mut ends = (0..list.len()).step_by(if is_counts { 1 } else { 2 });
    ends.find(|&index| list[index] == 0)
        .map_or(list.len(), |index| index + 1 + usize::from(is_counts))
}

/// Copies what the arguments point to, other than blocks of memory.
pub fn read_arguments(call: &mut Call, reader: &HostMemoryReader) {
    for (index, parameter) in call.parameters() {
        let (address, size) = (call.values[index], parameter.element_size());
        let is_opaque = parameter.is_memory(call.entry()) || parameter.name == "user_data";
        if parameter.pointer_depth == 0 || address == 0 || is_opaque {
            continue;
        }
        let len = match parameter.name {
            "properties" | "sampler_properties" | "sema_props" => {
                count_properties(&decode_words(&reader.read_bytes(address, 128 * size), size))
            }
            _ => count_elements(call, parameter) as usize,
        };
        let bytes = reader.read_bytes(address, len * size);
        let pointee = match (parameter.base, parameter.pointer_depth) {
            ("c_char", 1) => Pointee::Bytes(reader.read_c_string(address)),
            ("c_char" | "u8", 2) => {
                let lengths =
                    decode_words(&reader.read_bytes(call.get("lengths"), len * size), size);
                let read_string = |(address, len): (u64, u64)| match len {
                    0 if parameter.base == "c_char" => reader.read_c_string(address),
                    _ => reader.read_bytes(address, (len as usize).min(MAX_BLOCK_SIZE)),
                };
                let strings = decode_words(&bytes, size).into_iter().zip(lengths);
                Pointee::Strings(
                    strings.map(|string| (string.0 != 0).then(|| read_string(string))).collect(),
                )
            }
            ("cl_mutable_dispatch_config_khr", _) => {
                let read =
                    |address| (address != 0).then(|| super::dispatch::read_config(reader, address));
                Pointee::DispatchConfigs(decode_words(&bytes, size).into_iter().map(read).collect())
            }
            _ => Pointee::Bytes(bytes),
        };
        call.pointees.insert(index, pointee);
    }
}

#[derive(Clone, Copy, Default)]
struct Layout {
    pixel: u64,
    /// Its layers are counted like rows, but lie a slice apart.
    is_1d_array: bool,
}

/// The images that were created, for the size of a transfer.
#[derive(Default)]
pub struct Images(HashMap<u64, Layout>);

#[allow(non_upper_case_globals, reason = "the names are the API's")]
fn get_pixel_size(format: &[u64]) -> u64 {
    let &[order, type_enum] = format else { return 0 };
    let channels = match order as cl_uint {
        CL_R | CL_A | CL_INTENSITY | CL_LUMINANCE | CL_DEPTH => 1,
        CL_RG | CL_RA | CL_Rx => 2,
        CL_RGB | CL_RGx | CL_sRGB => 3,
        _ => 4,
    };
    match type_enum as cl_uint {
        CL_UNORM_SHORT_565 | CL_UNORM_SHORT_555 => 2,
        CL_SNORM_INT8 | CL_UNORM_INT8 | CL_SIGNED_INT8 | CL_UNSIGNED_INT8 => channels,
        CL_SNORM_INT16 | CL_UNORM_INT16 | CL_SIGNED_INT16 | CL_UNSIGNED_INT16 | CL_HALF_FLOAT => {
            2 * channels
        }
        CL_SIGNED_INT32 | CL_UNSIGNED_INT32 | CL_FLOAT => 4 * channels,
        _ => 4,
    }
}

/// The fields of a `cl_image_desc`, in order.
pub fn decode_image_desc(bytes: &[u8]) -> Option<[u64; 10]> {
    let word = size_of::<usize>();
    let (sizes, rest) = bytes.get(word..)?.split_at_checked(6 * word)?;
    let fields = [
        decode_words(&bytes[..4], 4),
        decode_words(sizes, word),
        decode_words(&rest[..8], 4),
        decode_words(&rest[8..], word),
    ];
    fields.concat().try_into().ok()
}

/// The bytes from the start of memory to the end of a box. A pitch of zero means tightly packed.
fn compute_span(origin: [u64; 3], [width, height, depth]: [u64; 3], row: u64, slice: u64) -> usize {
    let row = if row == 0 { width } else { row };
    let slice = if slice == 0 { row.saturating_mul(height) } else { slice };
    let last = |first: u64, count: u64, pitch: u64| {
        first.saturating_add(count.max(1) - 1).saturating_mul(pitch)
    };
    let terms = [origin[0], width, last(origin[1], height, row), last(origin[2], depth, slice)];
    terms.into_iter().fold(0, u64::saturating_add).try_into().unwrap_or(usize::MAX)
}

impl Layout {
    fn from_call(call: &Call) -> Self {
        let type_enum =
            decode_image_desc(call.get_bytes("image_desc")).map_or(0, |fields| fields[0]);
        let pixel = get_pixel_size(&decode_words(call.get_bytes("image_format"), 4));
        Self { pixel, is_1d_array: type_enum == u64::from(CL_MEM_OBJECT_IMAGE1D_ARRAY) }
    }

    fn compute_span(self, [width, height, depth]: [u64; 3], row: u64, slice: u64) -> usize {
        let (height, depth) = if self.is_1d_array { (1, height) } else { (height, depth) };
        compute_span([0; 3], [width.saturating_mul(self.pixel), height, depth], row, slice)
    }
}

impl Images {
    pub fn record_call(&mut self, call: &Call, result: u64) {
        if call.find_parameter_index("image_format").is_some() {
            self.0.insert(result, Layout::from_call(call));
        }
    }

    fn compute_region_span(&self, call: &Call, row: u64, slice: u64) -> usize {
        let layout = self.0.get(&call.get("image")).copied().unwrap_or_default();
        layout.compute_span(call.get_list("region").try_into().unwrap_or_default(), row, slice)
    }

    /// The size of the host memory that a call may read or write.
    pub fn compute_host_extent(&self, call: &Call) -> usize {
        let get_triple = |name| call.get_list(name).try_into().unwrap_or_default();
        let row = call.get_first_of(&[
            "row_pitch",
            "input_row_pitch",
            "host_row_pitch",
            "image_row_pitch",
        ]);
        let slice = call.get_first_of(&[
            "slice_pitch",
            "input_slice_pitch",
            "host_slice_pitch",
            "image_slice_pitch",
        ]);
        match call.entry() {
            Entry::clEnqueueReadImage | Entry::clEnqueueWriteImage => {
                self.compute_region_span(call, row, slice)
            }
            Entry::clEnqueueReadBufferRect | Entry::clEnqueueWriteBufferRect => {
                compute_span(get_triple("host_origin"), get_triple("region"), row, slice)
            }
            Entry::clCreateImage2D | Entry::clCreateImage3D => {
                let size =
                    ["image_width", "image_height", "image_depth"].map(|name| call.get(name));
                Layout::from_call(call).compute_span(size, row, slice)
            }
            Entry::clCreateImage | Entry::clCreateImageWithProperties => {
                let [type_enum, width, height, depth, layers, row, slice, ..] =
                    decode_image_desc(call.get_bytes("image_desc")).unwrap_or_default();
                let size = match type_enum as cl_uint {
                    CL_MEM_OBJECT_IMAGE1D_ARRAY => [width, layers, 1],
                    CL_MEM_OBJECT_IMAGE2D => [width, height, 1],
                    CL_MEM_OBJECT_IMAGE2D_ARRAY => [width, height, layers],
                    CL_MEM_OBJECT_IMAGE3D => [width, height, depth],
                    _ => [width, 1, 1],
                };
                Layout::from_call(call).compute_span(size, row, slice)
            }
            _ => call.get_first_of(&["size", "cb_args"]) as usize,
        }
    }

    pub fn compute_mapped_extent(&self, call: &Call, returned: &Return) -> usize {
        let pitch = |name| decode_bits(returned.output(call, name));
        match call.entry() {
            Entry::clEnqueueMapImage => {
                self.compute_region_span(call, pitch("image_row_pitch"), pitch("image_slice_pitch"))
            }
            _ => call.get("size") as usize,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_box_ends_with_its_last_byte() {
        assert_eq!(compute_span([0; 3], [4, 3, 2], 0, 0), 24);
        assert_eq!(compute_span([1, 1, 1], [4, 3, 2], 10, 100), 200 + 30 + 5);
        assert_eq!(compute_span([0, u64::MAX, 0], [4, 3, 2], 0, 0), usize::MAX);
        assert_eq!(Layout { pixel: 4, is_1d_array: true }.compute_span([2, 3, 1], 8, 100), 208);
    }

    #[test]
    fn a_list_of_properties_ends_with_its_terminators() {
        assert_eq!(count_properties(&[0, 7]), 1);
        assert_eq!(count_properties(&[CL_QUEUE_PROPERTIES.into(), 0, 0, 7]), 3);
        assert_eq!(count_properties(&[CL_DEVICE_PARTITION_BY_COUNTS as u64, 1, 1, 0, 0, 7]), 5);
    }
}
