//! What OpenCL 3.1 makes mandatory, as far as a device's queries report it. One table is used by
//! the case for 3.1 devices and `clvet devices --missing-for 3.1`.

use crate::platform::spirv_queries::SpirvFeature::{self, Capability, Extension, InstructionSet};
use crate::prelude::*;
use clvet_cl::Result;
use std::sync::Arc;

/// The extensions that became core, and that a device still has to list.
pub const PROMOTED_EXTENSIONS: &[&str] = &[
    "cl_khr_device_uuid",
    "cl_khr_extended_bit_ops",
    "cl_khr_integer_dot_product",
    "cl_khr_spirv_queries",
    "cl_khr_subgroup_extended_types",
    "cl_khr_subgroup_rotate",
    "cl_khr_subgroup_shuffle",
    "cl_khr_subgroup_shuffle_relative",
    "cl_khr_suggested_local_work_size",
];

const SPIRV_FEATURES: [SpirvFeature; 10] = [
    InstructionSet("OpenCL.std"),
    Extension("SPV_KHR_bit_instructions"),
    Extension("SPV_KHR_integer_dot_product"),
    Extension("SPV_KHR_subgroup_rotate"),
    Capability("BitInstructions", 6025),
    Capability("DotProduct", 6019),
    Capability("DotProductInput4x8BitPacked", 6018),
    Capability("GroupNonUniformRotateKHR", 6026),
    Capability("GroupNonUniformShuffle", 65),
    Capability("GroupNonUniformShuffleRelative", 66),
];

/// The mandatory features that no query reports. Cases check them by using them.
pub const UNQUERYABLE_FEATURES: [&str; 4] = [
    "the entry point clGetKernelSuggestedLocalWorkSize",
    "local arguments of size zero",
    "atomics and fences that synchronise although their scopes differ",
    "the length modifiers z and t of printf",
];

type Check = dyn Fn(&Device) -> Result<bool> + Send + Sync;

#[derive(Clone)]
pub struct MandatoryFeature {
    pub label: String,
    /// Follows the word "lacks".
    pub description: String,
    check: Arc<Check>,
}

impl MandatoryFeature {
    fn new(
        name: &str,
        description: impl Into<String>,
        check: impl Fn(&Device) -> Result<bool> + Send + Sync + 'static,
    ) -> Self {
        let label = name.trim_start_matches('_').to_lowercase().replace('.', "_");
        Self { label, description: description.into(), check: Arc::new(check) }
    }

    /// Exempts a device without a compiler, for a feature of OpenCL C.
    fn require_only_with_compiler(self) -> Self {
        let check = move |device: &Device| {
            let has_compiler =
                device.get_info(CL_DEVICE_COMPILER_AVAILABLE).read_value::<cl_bool>()? != 0;
            Ok(!has_compiler || (self.check)(device)?)
        };
        Self { check: Arc::new(check), label: self.label, description: self.description }
    }

    pub fn is_supported(&self, device: &Device) -> Result<bool> {
        (self.check)(device)
    }
}

/// No check makes a query that the device's version and extensions do not define.
pub fn list_mandatory_features() -> Vec<MandatoryFeature> {
    let mut features = vec![
        MandatoryFeature::new("opencl_c", "OpenCL C 3.1", |device| {
            Ok(device.c_versions().contains(&Version(3, 1)))
        })
        .require_only_with_compiler(),
        MandatoryFeature::new(
            "sub_groups",
            "sub-groups (CL_DEVICE_MAX_NUM_SUB_GROUPS)",
            |device| {
                Ok(device.version() >= Version(2, 1)
                    && device.get_info(CL_DEVICE_MAX_NUM_SUB_GROUPS).read_value::<cl_uint>()? > 0)
            },
        ),
        MandatoryFeature::new(
            "packed_dot",
            "CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED",
            |device| {
                let bits = || {
                    device.get_info(CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES).read_value::<u64>()
                };
                Ok(has_promoted_extension(device, "cl_khr_integer_dot_product")
                    && bits()? & CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED != 0)
            },
        )
        .require_only_with_compiler(),
    ];
    features.extend(
        ["__opencl_c_subgroups", "__opencl_c_integer_dot_product_input_4x8bit_packed"].map(
            |name| {
                let is_listed = move |device: &Device| Ok(device.features().contains(name));
                MandatoryFeature::new(name, format!("the feature {name}"), is_listed)
                    .require_only_with_compiler()
            },
        ),
    );
    features.extend(PROMOTED_EXTENSIONS.iter().map(|&name| {
        MandatoryFeature::new(name, name, move |device| Ok(device.has_extension(name)))
    }));
    features.extend((0..=4).map(|minor| {
        let (description, name) = (format!("SPIR-V 1.{minor}"), format!("SPIR-V_1.{minor}"));
        MandatoryFeature::new(&format!("spirv_1_{minor}"), description, move |device| {
            let listed = || device.get_info(CL_DEVICE_IL_VERSION).read_string();
            Ok(device.version() >= Version(2, 1) && listed()?.split(' ').any(|entry| entry == name))
        })
    }));
    features.extend(SPIRV_FEATURES.map(|feature| {
        MandatoryFeature::new(feature.name(), feature.to_string(), move |device| {
            Ok(has_promoted_extension(device, "cl_khr_spirv_queries")
                && feature.is_listed(device)?)
        })
    }));
    features
}

fn has_promoted_extension(device: &Device, extension: &str) -> bool {
    device.version() >= Version(3, 1) || device.has_extension(extension)
}

/// One line for each mandatory feature that `device` lacks.
pub fn list_missing_features(device: &Device) -> Vec<String> {
    let describe_if_missing = |feature: MandatoryFeature| match feature.is_supported(device) {
        Ok(is_supported) => (!is_supported).then_some(feature.description),
        Err(error) => Some(format!("{}: {error}", feature.description)),
    };
    let version_line =
        (device.version() < Version(3, 0)).then(|| "all that OpenCL 3.0 requires".into());
    let feature_lines = list_mandatory_features().into_iter().filter_map(describe_if_missing);
    version_line.into_iter().chain(feature_lines).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    #[test]
    fn labels_are_unique_and_valid_in_subcase_names() {
        let features = list_mandatory_features();
        let labels = BTreeSet::from_iter(features.iter().map(|feature| &*feature.label));
        assert_eq!(labels.len(), features.len());
        assert!(labels.contains("opencl_std") && labels.contains("opencl_c_subgroups"));
        let is_valid = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_');
        assert!(labels.iter().all(|label| label.bytes().all(is_valid)));
    }
}
