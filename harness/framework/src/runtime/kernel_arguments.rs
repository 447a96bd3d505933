//! Kernel arguments of any size, and kernels with as many arguments as a device allows.

use crate::prelude::*;
use crate::source::format_kernel;
use clvet_cl::call;

/// An argument of any size that is passed by value.
pub struct ByteArgument<'a>(pub &'a [u8]);

impl Arg for ByteArgument<'_> {
    fn set(&self, kernel: &Kernel, index: u32) -> clvet_cl::Result<()> {
        // SAFETY: `arg_value` points to `arg_size` bytes.
        unsafe { call!(clSetKernelArg(kernel.raw(), index, self.0.len(), self.0.as_ptr().cast())) }
    }
}

/// A null buffer that is passed as a null `arg_value`.
pub struct NullArgument;

impl Arg for NullArgument {
    fn set(&self, kernel: &Kernel, index: u32) -> clvet_cl::Result<()> {
        // SAFETY: `arg_value` may be null for a buffer argument.
        unsafe { call!(clSetKernelArg(kernel.raw(), index, size_of::<cl_mem>(), std::ptr::null())) }
    }
}

/// Random bytes that form normal floating-point numbers of every size, which a device must
/// preserve.
pub fn generate_normal_bytes(t: &Test, len: usize) -> Vec<u8> {
    t.generate_random::<u8>(len).into_iter().map(normalize_byte).collect()
}

/// Makes the seven low bits of `byte` neither all zeros nor all ones in an exponent field.
fn normalize_byte(byte: u8) -> u8 {
    (byte & 0x80) | (0x20 + (byte & 0x3f))
}

pub fn get_max_parameter_size(t: &Test) -> Result<usize, TestError> {
    Ok(t.device().get_info(CL_DEVICE_MAX_PARAMETER_SIZE).read_value()?)
}

/// How many arguments of up to eight bytes every kernel may have.
pub fn get_max_argument_count(t: &Test) -> Result<usize, TestError> {
    Ok((get_max_parameter_size(t)? / 8).clamp(2, 255))
}

/// Builds the kernel `store`, which has `count` arguments after `out` and stores each to `out`.
/// `declaration` declares one and `expression` reads it, with `{}` in place of its name.
pub fn build_storing_kernel(
    t: &Test,
    count: usize,
    declaration: &str,
    expression: &str,
) -> Result<Kernel, TestError> {
    t.build_kernel(&format_storing_kernel(count, declaration, expression), "store")
}

fn format_storing_kernel(count: usize, declaration: &str, expression: &str) -> String {
    let (mut parameters, mut body) = (String::from("global uint *out"), String::new());
    for index in 0..count {
        let name = format!("a{index}");
        parameters += &format!(",\n  {}", declaration.replace("{}", &name));
        body += &format!("  out[{index}] = {};\n", expression.replace("{}", &name));
    }
    format_kernel("store", &parameters, &body)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn normalized_bytes_form_normal_numbers_of_every_size() {
        for high in (0..=255).map(normalize_byte) {
            for low in [0, 0x3f, 0x80, 0xff].map(normalize_byte) {
                assert!(half::f16::from_be_bytes([high, low]).is_normal());
                assert!(f32::from_be_bytes([high, low, low, low]).is_normal());
                assert!(f64::from_be_bytes([high, low, low, low, low, low, low, low]).is_normal());
            }
        }
    }

    #[test]
    fn the_storing_kernel_stores_each_argument() {
        assert_eq!(
            format_storing_kernel(2, "constant uint *{}", "*{}"),
            "kernel void store(global uint *out,\n  constant uint *a0,\n  constant uint *a1) {\n  \
             out[0] = *a0;\n  out[1] = *a1;\n}\n"
        );
    }
}
