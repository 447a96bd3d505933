//! The properties of a device that the offline compiler needs.

use std::collections::BTreeSet;

/// An extension of OpenCL, and the extension of SPIR-V that a device with it must accept.
pub(crate) const SPIRV_EXTENSIONS: [(&str, &str); 11] = [
    ("cl_khr_extended_bit_ops", "SPV_KHR_bit_instructions"),
    ("cl_khr_expect_assume", "SPV_KHR_expect_assume"),
    ("cl_khr_integer_dot_product", "SPV_KHR_integer_dot_product"),
    ("cl_khr_kernel_clock", "SPV_KHR_shader_clock"),
    ("cl_khr_spirv_linkonce_odr", "SPV_KHR_linkonce_odr"),
    ("cl_khr_spirv_no_integer_wrap_decoration", "SPV_KHR_no_integer_wrap_decoration"),
    ("cl_khr_subgroup_rotate", "SPV_KHR_subgroup_rotate"),
    ("cl_khr_work_group_uniform_arithmetic", "SPV_KHR_uniform_group_instructions"),
    ("cl_ext_float_atomics", "SPV_EXT_shader_atomic_float_add"),
    ("cl_ext_float_atomics", "SPV_EXT_shader_atomic_float_min_max"),
    ("cl_intel_spirv_subgroups", "SPV_INTEL_subgroups"),
];

/// The values of the device queries with these names.
#[derive(Clone, Debug, Default)]
pub struct TargetDevice {
    pub name: String,
    pub version: String,
    /// As `__OPENCL_VERSION__` has it.
    pub version_number: u32,
    pub il_version: String,
    pub address_bits: u32,
    pub has_images: bool,
    pub is_embedded: bool,
    pub is_little_endian: bool,
    pub extensions: BTreeSet<String>,
    pub features: BTreeSet<String>,
}

impl TargetDevice {
    /// The `x` of each SPIR-V `1.x` that the device accepts.
    pub fn list_spirv_minor_versions(&self) -> BTreeSet<u32> {
        let names = self.il_version.split_whitespace();
        names.filter_map(|name| name.strip_prefix("SPIR-V_1.")?.parse().ok()).collect()
    }

    pub(crate) fn list_spirv_extensions(&self) -> impl Iterator<Item = &'static str> {
        SPIRV_EXTENSIONS.iter().filter(|row| self.extensions.contains(row.0)).map(|row| row.1)
    }

    /// The file of `--cl-device-info`. Scripts may source it, so values hold nothing that a shell
    /// would expand.
    pub(crate) fn format_device_info(&self) -> String {
        let quote = |text: &str| {
            let is_literal = |c: char| !c.is_control() && !"\"$`\\".contains(c);
            format!("\"{}\"", text.replace(|c| !is_literal(c), "_"))
        };
        let list = |names: &BTreeSet<String>| quote(&Vec::from_iter(names.clone()).join(" "));
        let variables = [
            ("ADDRESS_BITS", self.address_bits.to_string()),
            ("EXTENSIONS", list(&self.extensions)),
            ("IL_VERSION", quote(&self.il_version)),
            ("VERSION", quote(&self.version)),
            ("IMAGE_SUPPORT", u8::from(self.has_images).to_string()),
            ("NAME", quote(&self.name)),
            ("OPENCL_C_FEATURES", list(&self.features)),
        ];
        variables.iter().map(|(name, value)| format!("CL_DEVICE_{name}={value}\n")).collect()
    }
}
