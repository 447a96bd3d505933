//! Values of the API as C expressions, with only the constants that the OpenCL 3.0 headers define.

use clvet_cl::format::{format_enum_3_0, format_size, format_typed, get_code_name};
use clvet_cl::sys::CL_MAX_SIZE_RESTRICTION_EXCEEDED;

pub fn format_code_constant(code: i32) -> String {
    let name = get_code_name(code);
    let is_defined =
        (CL_MAX_SIZE_RESTRICTION_EXCEEDED..=0).contains(&code) && name.starts_with("CL_");
    if is_defined { name.into() } else { code.to_string() }
}

/// Formats `bits` as a value of the API's type `type_name`.
pub fn format_argument(type_name: &str, bits: u64) -> String {
    match type_name {
        "usize" | "cl_uint" | "cl_ulong" => format_size(bits),
        _ => format_typed(type_name, bits).unwrap_or_else(|| format_enum_3_0(bits)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use clvet_cl::sys::*;

    #[test]
    fn values_are_c_expressions() {
        let expressions = [
            format_argument("cl_mem_flags", CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR | 1 << 40),
            format_argument("cl_device_type", CL_DEVICE_TYPE_ALL),
            format_argument("cl_mem_info", CL_MEM_SIZE.into()),
            format_argument("cl_int", u32::MAX.into()),
            format_argument("usize", u64::MAX - 3),
            format_code_constant(CL_INVALID_VALUE),
            format_code_constant(-1001),
        ];
        let expected = "CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR | 0x10000000000, CL_DEVICE_TYPE_ALL, \
                        CL_MEM_SIZE, -1, SIZE_MAX - 3, CL_INVALID_VALUE, -1001";
        assert_eq!(expressions.join(", "), expected);
    }
}
