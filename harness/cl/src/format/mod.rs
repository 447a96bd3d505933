//! Formats the values of the API as `CL_` constants, for failure messages and reproducers.
//!
//! Each wrapper, such as [`ExecutionStatus`] or [`MemFlags`], is `Pod`, compares like its integer,
//! and prints constants with both `Display` and `Debug`:
//!
//! ```
//! use clvet_cl::format::{Enum, ExecutionStatus, MemFlags};
//! use clvet_cl::sys::*;
//!
//! assert_eq!(format!("{:?}", ExecutionStatus(CL_RUNNING)), "CL_RUNNING");
//! assert_eq!(MemFlags(5).to_string(), "CL_MEM_READ_WRITE | CL_MEM_READ_ONLY");
//! assert_eq!(Enum(CL_COMMAND_MARKER).to_string(), "CL_COMMAND_MARKER");
//! ```

mod arguments;
mod enumerants;
mod types;

pub use arguments::Readable;
pub(crate) use arguments::{format_arguments, read_argument_bits, wrap_arguments};
pub use types::*;

use crate::sys::cl_int;

/// The name and the value of each constant.
type Table = &'static [(&'static str, i64)];

macro_rules! table {
    ($($name:ident)*) => { &[$((stringify!($name), $name as i64)),*] };
}
use table;

fn find_name(table: Table, value: i64) -> Option<&'static str> {
    table.iter().find(|constant| constant.1 == value).map(|constant| constant.0)
}

fn format_enum_of(table: Table, value: i64) -> String {
    find_name(table, value).map_or_else(|| value.to_string(), String::from)
}

/// Joins the names of the flags in `bits`. Bits that have no name come last, in hexadecimal.
fn format_flags_of(table: Table, mut bits: i64) -> String {
    if bits == 0 {
        return format_enum_of(table, 0);
    }
    let mut terms = Vec::new();
    for &(name, mask) in table {
        if mask != 0 && bits & mask == mask {
            terms.push(name.to_owned());
            bits ^= mask;
        }
    }
    terms.extend((bits != 0).then(|| format!("{bits:#x}")));
    terms.join(" | ")
}

/// Formats an enumerant whose value is unique in the API: see [`Enum`]. A `value` without a name
/// prints as a number.
pub fn format_enum(value: u64) -> String {
    find_name(enumerants::OTHER, value as i64).map_or_else(|| format_enum_3_0(value), String::from)
}

/// Like [`format_enum`], with only the names that the C headers of OpenCL 3.0 define.
pub fn format_enum_3_0(value: u64) -> String {
    match find_name(enumerants::OPENCL_3_0, value as i64) {
        Some(name) => name.into(),
        None if value < 10 => value.to_string(),
        None => format!("{value:#x}"),
    }
}

/// Formats `bits` as the C type `type_name`, if that is the type of a wrapper other than [`Enum`].
/// A `cl_int` is an execution status, as every parameter of that type is.
pub fn format_typed(type_name: &str, bits: u64) -> Option<String> {
    let type_name = if type_name == "cl_svm_mem_flags" { "cl_mem_flags" } else { type_name };
    TYPES.iter().find(|info| info.name == type_name).map(|info| (info.format)(bits))
}

/// Formats a size or a count as a C expression: relative to `SIZE_MAX` if it is near it.
pub fn format_size(size: u64) -> String {
    match (usize::MAX as u64).saturating_sub(size) {
        0 => "SIZE_MAX".into(),
        distance @ ..0x10_0000 => format!("SIZE_MAX - {distance}"),
        _ if size >= 1 << 31 => format!("{size:#x}"),
        _ => size.to_string(),
    }
}

/// The name of an error code, such as `CL_INVALID_VALUE`.
pub fn get_code_name(code: cl_int) -> &'static str {
    opencl3::error_codes::error_text(code)
}

/// Formats an error code with its value, such as `CL_INVALID_VALUE (-30)`.
pub fn format_code(code: cl_int) -> String {
    format!("{} ({code})", get_code_name(code))
}

/// The value that a wrapper printed as `text`: constants and numbers, joined by `|`.
pub fn parse_constants(text: &str) -> Option<i64> {
    let parse_term = |term: &str| {
        let tables = TYPES.iter().map(|info| info.constants);
        let mut constants = tables.chain([enumerants::OPENCL_3_0, enumerants::OTHER]).flatten();
        match (constants.find(|constant| constant.0 == term), term.strip_prefix("0x")) {
            (Some(constant), _) => Some(constant.1),
            (None, Some(digits)) => u64::from_str_radix(digits, 16).ok().map(u64::cast_signed),
            (None, None) => term.parse().ok(),
        }
    };
    text.split('|').try_fold(0, |bits, term| Some(bits | parse_term(term.trim())?))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sys::*;

    #[test]
    fn values_print_as_constants_and_parse_back() {
        for (text, expected_text, value) in [
            (MemFlags(4 | 1 << 40).to_string(), "CL_MEM_READ_ONLY | 0x10000000000", 4 | 1 << 40),
            (MemFlags(0).to_string(), "0", 0),
            (TypeQualifier(0).to_string(), "CL_KERNEL_ARG_TYPE_NONE", 0),
            (DeviceType(CL_DEVICE_TYPE_ALL).to_string(), "CL_DEVICE_TYPE_ALL", 0xffff_ffff),
            (BuildStatus(CL_BUILD_ERROR).to_string(), "CL_BUILD_ERROR", -2),
            (Enum(CL_MEM_SIZE).to_string(), "CL_MEM_SIZE", 0x1102),
            (Enum(0x7fff_fff0).to_string(), "0x7ffffff0", 0x7fff_fff0),
            (format_typed("cl_int", u32::MAX.into()).unwrap(), "-1", -1),
            (format_typed("cl_svm_mem_flags", 1 << 11).unwrap(), "CL_MEM_SVM_ATOMICS", 1 << 11),
        ] {
            assert_eq!((&*text, parse_constants(&text)), (expected_text, Some(value)));
        }
        assert_eq!(parse_constants("CL_MEM_READ_ONLY | CL_UNDEFINED"), None);
        assert_eq!(format_size(usize::MAX as u64 - 3), "SIZE_MAX - 3");
    }

    #[test]
    fn an_extension_enumerant_has_no_name_in_opencl_3_0() {
        let value = CL_SEMAPHORE_TYPE_KHR.into();
        assert_eq!(format_enum(value), "CL_SEMAPHORE_TYPE_KHR");
        assert_eq!(format_enum_3_0(value), "0x203d");
    }

    #[test]
    fn each_enumerant_has_one_name() {
        for &(name, value) in enumerants::OPENCL_3_0.iter().chain(enumerants::OTHER) {
            assert_eq!(format_enum(value as u64), name);
        }
    }
}
