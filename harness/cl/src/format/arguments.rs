//! Formats the arguments of a call, from the names and the types of its parameters.

use super::{format_enum, format_size, format_typed};
use crate::sys::*;
use clvet_core::decode_bits;
use std::ffi::CStr;
use std::ops::Range;

/// A longer array ends in `...`.
const MAX_ELEMENT_COUNT: usize = 16;
const MAX_LINE_LENGTH: usize = 100;
const POINTER_SIZE: usize = size_of::<usize>();

/// The memory that may be read to print an array, a struct or a string by value. Any other pointer
/// prints as its address.
#[derive(Clone, Copy)]
pub enum Readable<'a> {
    Nothing,
    /// These address ranges, and the strings, which are null or terminated.
    Ranges(&'a [Range<usize>]),
    /// Each input pointer is null or valid for the length that the other arguments give it.
    All,
}

struct Formatter<'a> {
    parameters: &'a [(&'a str, &'a str)],
    values: &'a [u64],
    readable: Readable<'a>,
}

/// # Safety
/// `argument` is an integer or a pointer, as every argument of an entry point is.
pub(crate) unsafe fn read_argument_bits(argument: &dyn std::any::Any) -> u64 {
    let address = std::ptr::from_ref(argument).cast();
    // SAFETY: such a value has no padding.
    clvet_core::decode_bits(unsafe { std::slice::from_raw_parts(address, size_of_val(argument)) })
}

/// Formats each of `values` as `name = value`. `parameters` has the names and the Rust types.
///
/// # Safety
/// `readable` is true of the pointers among `values`.
pub(crate) unsafe fn format_arguments(
    parameters: &[(&str, &str)],
    values: &[u64],
    readable: Readable,
) -> Vec<String> {
    let formatter = Formatter { parameters, values, readable };
    let format = |(index, &(name, type_name)): (usize, &(&str, &str))| {
        let type_name = if name == "param_name" { "cl_device_info" } else { type_name };
        let value = formatter.format_pointee(index);
        format!("{name} = {}", value.unwrap_or_else(|| format_scalar(type_name, values[index])))
    };
    parameters.iter().enumerate().map(format).collect()
}

/// Joins `arguments` with commas, on indented lines.
pub(crate) fn wrap_arguments(arguments: &[String]) -> String {
    let mut lines: Vec<String> = Vec::new();
    for argument in arguments {
        match lines.last_mut() {
            Some(line) if line.len() + argument.len() + 3 <= MAX_LINE_LENGTH => {
                line.extend([", ", argument]);
            }
            _ => lines.push(format!("  {argument}")),
        }
    }
    lines.join(",\n")
}

/// Whether `type_name` is a pointer, a callback or the handle of an object.
fn is_address(type_name: &str) -> bool {
    const HANDLES: &str = "cl_platform_id cl_device_id cl_context cl_command_queue cl_mem \
        cl_program cl_kernel cl_event cl_sampler cl_command_buffer_khr cl_mutable_command_khr \
        cl_semaphore_khr cl_mem_device_address_ext";
    type_name.contains('*') || HANDLES.split(' ').any(|handle| handle == type_name)
}

fn format_scalar(type_name: &str, bits: u64) -> String {
    match type_name {
        "u8" => format!("{bits:#04x}"),
        "usize" | "cl_uint" | "cl_ulong" | "cl_sync_point_khr" => format_size(bits),
        _ if is_address(type_name) && bits == 0 => "NULL".into(),
        _ if is_address(type_name) => format!("{bits:#x}"),
        _ => format_typed(type_name, bits).unwrap_or_else(|| format_enum(bits)),
    }
}

/// The type of the value that follows `key` in a property list.
fn get_property_type(key: u64) -> &'static str {
    let types: [(u64, _); _] = [
        (CL_CONTEXT_PLATFORM as u64, "cl_platform_id"),
        (CL_CONTEXT_INTEROP_USER_SYNC as u64, "cl_bool"),
        (CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN as u64, "cl_device_affinity_domain"),
        (CL_QUEUE_PROPERTIES.into(), "cl_command_queue_properties"),
        (CL_SAMPLER_NORMALIZED_COORDS.into(), "cl_bool"),
        (CL_SAMPLER_ADDRESSING_MODE.into(), "cl_addressing_mode"),
        (CL_SAMPLER_FILTER_MODE.into(), "cl_filter_mode"),
        (CL_COMMAND_BUFFER_FLAGS_KHR, "cl_command_buffer_flags_khr"),
        (CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR, "cl_mutable_dispatch_fields_khr"),
        (CL_SEMAPHORE_TYPE_KHR.into(), "cl_semaphore_type_khr"),
        (CL_MEM_ALLOC_FLAGS_INTEL, "cl_mem_alloc_flags_intel"),
    ];
    types.iter().find(|property| property.0 == key).map_or("cl_ulong", |property| property.1)
}

fn format_list(mut elements: Vec<String>, is_complete: bool) -> Option<String> {
    let has_elements = !elements.is_empty();
    elements.extend((!is_complete).then(|| "...".into()));
    has_elements.then(|| format!("{{{}}}", elements.join(", ")))
}

impl Formatter<'_> {
    fn get_value(&self, name: &str) -> Option<u64> {
        let index = self.parameters.iter().position(|parameter| parameter.0 == name)?;
        Some(self.values[index])
    }

    /// The integer of `size` bytes at `offset` from `address`, if it is readable.
    fn read(&self, address: usize, offset: usize, size: usize) -> Option<u64> {
        let (start, end) = (address.checked_add(offset)?, address.checked_add(offset + size)?);
        let is_readable = match self.readable {
            Readable::Nothing => false,
            Readable::Ranges(ranges) => {
                ranges.iter().any(|range| range.start <= address && end <= range.end)
            }
            Readable::All => true,
        };
        // SAFETY: the caller of `format_arguments` guarantees `self.readable`.
        is_readable
            .then(|| decode_bits(unsafe { std::slice::from_raw_parts(start as *const u8, size) }))
    }

    /// Formats what the argument with this `index` points to, if it is an input of known length.
    fn format_pointee(&self, index: usize) -> Option<String> {
        let ((name, type_name), address) = (self.parameters[index], self.values[index] as usize);
        // `stringify!` may put a space after `*`.
        let (mutability, pointee) = type_name.strip_prefix('*')?.trim_start().split_once(' ')?;
        let is_input = mutability == "const" || ["queues", "svm_pointers"].contains(&name);
        if !is_input || address == 0 || matches!(self.readable, Readable::Nothing) {
            return None;
        }
        let (element_type, count) = match (name, pointee) {
            // SAFETY: the caller of `format_arguments` guarantees that a string is terminated.
            (_, "c_char") => return Some(format!("{:?}", unsafe { CStr::from_ptr(address as _) })),
            (_, "cl_image_desc") => return self.format_image_desc(address),
            (_, "cl_image_format") => ("cl_channel_order", 2),
            _ if pointee.contains("_propert") => return self.format_properties(address, pointee),
            ("buffer_create_info", _) => ("usize", 2),
            ("pattern", _) => ("u8", self.get_value("pattern_size")?),
            ("arg_value", _) => ("u8", self.get_value("arg_size")?),
            ("spec_value", _) => ("u8", self.get_value("spec_size")?),
            _ if name == "region" || name.ends_with("origin") => (pointee, 3),
            _ if name.contains("_work_") => (pointee, self.get_value("work_dim")?.min(3)),
            _ if self.parameters[index.checked_sub(1)?].0.starts_with("num_") => {
                (pointee, self.values[index - 1])
            }
            _ => return None,
        };
        let size = match element_type {
            "u8" => 1,
            "cl_uint" | "cl_sync_point_khr" | "cl_channel_order" => 4,
            _ => POINTER_SIZE,
        };
        let elements: Vec<_> = (0..MAX_ELEMENT_COUNT.min(count as usize))
            .map_while(|element_index| self.read(address, element_index * size, size))
            .map(|bits| format_scalar(element_type, bits))
            .collect();
        let is_complete = elements.len() as u64 == count;
        format_list(elements, is_complete)
    }

    /// Formats the keys and values of a property list, up to the first key that is zero.
    fn format_properties(&self, address: usize, element_type: &str) -> Option<String> {
        let pointer_sized =
            ["cl_context_properties", "cl_device_partition_property", "cl_pipe_properties"];
        let size = if pointer_sized.contains(&element_type) { POINTER_SIZE } else { 8 };
        let has_counts = self.read(address, 0, size)? == CL_DEVICE_PARTITION_BY_COUNTS as u64;
        let (mut elements, mut key) = (Vec::new(), 0);
        for index in 0..MAX_ELEMENT_COUNT {
            let Some(bits) = self.read(address, index * size, size) else { break };
            let is_key = index % 2 == 0;
            elements.push(match is_key {
                _ if has_counts && index > 0 => format_size(bits),
                true => format_enum(bits),
                false => format_scalar(get_property_type(key), bits),
            });
            if is_key && bits == 0 {
                return format_list(elements, true);
            }
            key = bits;
        }
        format_list(elements, false)
    }

    /// Formats the members of a `cl_image_desc` that are not zero.
    fn format_image_desc(&self, address: usize) -> Option<String> {
        macro_rules! members {
            ($($name:ident: $type:ty),*) => {[$((
                stringify!($name),
                stringify!($type),
                self.read(address, std::mem::offset_of!(cl_image_desc, $name), size_of::<$type>())?,
            )),*]};
        }
        let members = members!(
            image_type: cl_mem_object_type, image_width: usize, image_height: usize,
            image_depth: usize, image_array_size: usize, image_row_pitch: usize,
            image_slice_pitch: usize, num_mip_levels: cl_uint, num_samples: cl_uint, buffer: cl_mem
        );
        let format = |(name, type_name, bits)| {
            (bits != 0 || name == "image_type")
                .then(|| format!(".{name} = {}", format_scalar(type_name, bits)))
        };
        format_list(members.into_iter().filter_map(format).collect(), true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::call::Call;
    use crate::structs::*;

    #[track_caller]
    fn assert_arguments_contain(mut call: impl Call, readable: Readable, expected: &str) {
        // SAFETY: each test passes a `readable` that is true of its pointers.
        let text = unsafe { <dyn Call>::format_arguments(&mut call, readable) };
        assert!(text.replace("\n  ", " ").contains(expected), "{text}");
    }

    #[test]
    fn arrays_structs_and_strings_print_by_value() {
        let (region, pattern) = ([0, 3, usize::MAX], [1u8, 0xab]);
        let call =
            clEnqueueMapImage { map_flags: 3, region: region.as_ptr(), ..Default::default() };
        let expected = "blocking_map = CL_FALSE, map_flags = CL_MAP_READ | CL_MAP_WRITE, \
                        origin = NULL, region = {0, 3, SIZE_MAX}";
        assert_arguments_contain(call, Readable::All, expected);

        let pattern = pattern.as_ptr().cast();
        let call = clCommandFillBufferKHR { pattern, pattern_size: 2, ..Default::default() };
        assert_arguments_contain(call, Readable::All, "pattern = {0x01, 0xab}, pattern_size = 2");

        let format = [CL_RGBA, CL_FLOAT];
        // SAFETY: every member is a number or a pointer.
        let mut desc: cl_image_desc = unsafe { std::mem::zeroed() };
        (desc.image_type, desc.image_width) = (CL_MEM_OBJECT_IMAGE1D, 7);
        let (image_format, image_desc) = (format.as_ptr().cast(), &raw const desc);
        let call = clCreateImage { image_format, image_desc, ..Default::default() };
        let expected = "image_format = {CL_RGBA, CL_FLOAT}, \
                        image_desc = {.image_type = CL_MEM_OBJECT_IMAGE1D, .image_width = 7}";
        assert_arguments_contain(call, Readable::All, expected);

        let call = clCreateKernel { kernel_name: c"add".as_ptr(), ..Default::default() };
        assert_arguments_contain(call, Readable::All, "kernel_name = \"add\"");
    }

    #[test]
    fn properties_and_param_names_print_as_constants() {
        let list = [CL_QUEUE_PROPERTIES.into(), CL_QUEUE_PROFILING_ENABLE, 0, 99];
        let call =
            clCreateCommandQueueWithProperties { properties: list.as_ptr(), ..Default::default() };
        let expected = "properties = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0}";
        assert_arguments_contain(call, Readable::All, expected);

        let call =
            clGetSemaphoreInfoKHR { param_name: CL_SEMAPHORE_TYPE_KHR, ..Default::default() };
        assert_arguments_contain(call, Readable::All, "param_name = CL_SEMAPHORE_TYPE_KHR");
    }

    #[test]
    fn no_read_leaves_the_readable_ranges() {
        let sizes = [4usize, 5, 6];
        let start = sizes.as_ptr() as usize;
        let readable = start..start + 2 * POINTER_SIZE;
        let call = clEnqueueNDRangeKernel {
            work_dim: 3,
            global_work_size: sizes.as_ptr(),
            local_work_size: 0x10 as *const usize,
            ..Default::default()
        };
        let expected = "global_work_size = {4, 5, ...}, local_work_size = 0x10";
        assert_arguments_contain(call, Readable::Ranges(&[readable]), expected);
    }
}
