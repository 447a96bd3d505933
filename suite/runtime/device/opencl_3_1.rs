//! What OpenCL 3.1 makes mandatory, and the contents of the queries that it adds.

use clvet_framework::platform::opencl_3_1::{MandatoryFeature, list_mandatory_features};
use clvet_framework::platform::spirv_queries::SpirvFeature::{self, Capability, Extension};
use clvet_framework::platform::{InfoParam, OptionalFeature, param};
use clvet_framework::prelude::*;
use clvet_framework::runtime::requirements::{not_custom, spirv_1_0};

rules! {
    /// A device of OpenCL 3.1 reports each feature that this version makes mandatory.
    DEVICE_3_1_FEATURES: api("_summary_of_changes_from_opencl_3_0_to_opencl_3_1", V3_1).query();
    /// The SPIR-V queries of a device list the capabilities and extensions that it must accept.
    DEVICE_SPIRV_LISTS: env("required-capabilities-1.0", V1_0).query();
    /// Each member of the acceleration properties of integer dot products is `CL_TRUE` or
    /// `CL_FALSE`.
    DEVICE_DOT_ACCELERATION: api("CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT", V3_1).query();
}

fn create_mandatory_rule(MandatoryFeature { label, description, .. }: &MandatoryFeature) -> Rule {
    let clause = match &**label {
        "opencl_c" => spec::api("CL_DEVICE_OPENCL_C_ALL_VERSIONS", V3_1),
        "sub_groups" | "opencl_c_subgroups" => spec::api("CL_DEVICE_MAX_NUM_SUB_GROUPS", V3_1),
        "packed_dot" | "opencl_c_integer_dot_product_input_4x8bit_packed" => {
            spec::api("CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES", V3_1)
        }
        "opencl_std" => spec::env("_extended_instruction_sets", V3_1),
        _ if label.starts_with("cl_khr_") => spec::api("required-opencl-extensions", V3_1),
        _ if label.starts_with("spirv_") => spec::api("CL_DEVICE_IL_VERSION", V3_1),
        _ if label.starts_with("groupnonuniformshuffle") => {
            spec::env("required-capabilities-1.3", V3_1)
        }
        _ => spec::env("required-capabilities-extensions", V3_1),
    };
    let text = format!("A device of OpenCL 3.1 reports {description}.");
    Rule::new(format!("DEVICE_3_1_FEATURE.{label}"), text, clause.query())
}

/// A device of OpenCL 3.1 has every feature that `clvet devices --missing-for 3.1` checks.
fn required(t: &mut Test, feature: MandatoryFeature) -> TestResult {
    t.expect(feature.is_supported(t.device())?, || {
        format!("the device lacks {}", feature.description)
    })
}
register!(
    required,
    rule: DEVICE_3_1_FEATURES,
    requires: [requirement::version(3, 1), not_custom()],
    subcases: labelled(list_mandatory_features(), |feature| feature.label.clone())
        .with_rules(create_mandatory_rule),
    cost: 20,
);

/// The rule for a `feature` that an OpenCL extension implies.
fn create_extension_rule(feature: &SpirvFeature) -> Option<Rule> {
    let (condition, anchor) = match feature.name() {
        "Float16" => ("cl_khr_fp16", "_cl_khr_fp16"),
        "Int64Atomics" => (
            "cl_khr_int64_base_atomics",
            "_cl_khr_int64_base_atomics_and_cl_khr_int64_extended_atomics",
        ),
        "DotProductInput4x8Bit" => ("dot products of 8-bit vectors", "_cl_khr_integer_dot_product"),
        "SPV_KHR_shader_clock" => ("cl_khr_kernel_clock", "_cl_khr_kernel_clock"),
        "SPV_KHR_linkonce_odr" => ("cl_khr_spirv_linkonce_odr", "_cl_khr_spirv_linkonce_odr"),
        _ => return None,
    };
    let text = format!("A device with SPIR-V and {condition} lists {feature}.");
    let id = format!("DEVICE_SPIRV_LISTS.{}", feature.name());
    Some(Rule::new(id, text, spec::env(anchor, V1_0).query()))
}

/// The SPIR-V features that a device must accept, each with the requirements that imply it.
fn list_implied_features() -> ParamSet<SpirvFeature> {
    let label_features = |requirements: &[Requirement], features: &[SpirvFeature]| {
        labelled(features.iter().copied(), |feature| feature.name().to_lowercase())
            .with_requirements(|_| requirements.to_vec())
    };
    let mandatory = [
        Capability("Addresses", 4),
        Capability("Linkage", 5),
        Capability("Kernel", 6),
        Capability("Vector16", 7),
        Capability("Float16Buffer", 8),
        Capability("Int16", 22),
        Capability("Int8", 39),
    ];
    let images = [
        Capability("ImageBasic", 13),
        Capability("LiteralSampler", 20),
        Capability("Sampled1D", 43),
        Capability("Image1D", 44),
        Capability("SampledBuffer", 46),
    ];
    let optional = [
        (requirement::int64(), Capability("Int64", 11)),
        (requirement::fp16(), Capability("Float16", 9)),
        (requirement::fp64(), Capability("Float64", 10)),
        (requirement::extension("cl_khr_int64_base_atomics"), Capability("Int64Atomics", 12)),
        (OptionalFeature::ReadWriteImages.requirement(), Capability("ImageReadWrite", 14)),
        (OptionalFeature::Pipes.requirement(), Capability("Pipes", 17)),
        (OptionalFeature::SubGroups.requirement(), Capability("Groups", 18)),
        (OptionalFeature::DeviceQueues.requirement(), Capability("DeviceEnqueue", 19)),
        (
            requirement::c2_feature("__opencl_c_generic_address_space"),
            Capability("GenericPointer", 38),
        ),
        (
            requirement::feature("__opencl_c_integer_dot_product_input_4x8bit"),
            Capability("DotProductInput4x8Bit", 6017),
        ),
        (requirement::extension("cl_khr_kernel_clock"), Extension("SPV_KHR_shader_clock")),
        (requirement::extension("cl_khr_spirv_linkonce_odr"), Extension("SPV_KHR_linkonce_odr")),
    ];
    let first =
        label_features(&[], &mandatory).chain(label_features(&[requirement::images()], &images));
    optional.into_iter().fold(first, |all, (requirement, feature)| {
        all.chain(label_features(&[requirement], &[feature]))
    })
}

fn spirv_lists(t: &mut Test, feature: SpirvFeature) -> TestResult {
    t.expect(feature.is_listed(t.device())?, || format!("the device lacks {feature}"))
}
register!(
    spirv_lists,
    rule: DEVICE_SPIRV_LISTS,
    requires: [
        requirement::version(3, 1).or(requirement::extension("cl_khr_spirv_queries")),
        spirv_1_0(),
    ],
    subcases: list_implied_features().with_rules(create_extension_rule),
    cost: 20,
);

fn dot_acceleration(t: &mut Test, param: InfoParam) -> TestResult {
    let members = t.device().get_info(param.id).read_value::<[cl_bool; 6]>()?;
    t.expect(members.iter().all(|&member| member <= CL_TRUE), || {
        format!("{} is {members:?}, expected only CL_FALSE and CL_TRUE", param.name)
    })
}
register!(
    dot_acceleration,
    rule: DEVICE_DOT_ACCELERATION,
    requires: [requirement::version(3, 1)],
    subcases: named([
        ("vectors", param!(CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT)),
        ("packed", param!(CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED)),
    ]),
    cost: 20,
);
