//! cl_ext_float_atomics: its capabilities and macros, and its functions under contention.

mod values;

use crate::language::atomics::run_float_overloads;
use clvet_cl::format::Enum;
use clvet_framework::extension::find_defined_macros;
use clvet_framework::extension::requirements::capability;
use clvet_framework::groups;
use clvet_framework::language::atomics::{LARGE_GROUP_COUNT, ObjectSpace, SMALL_GROUP_COUNT};
use clvet_framework::ordering::Scope;
use clvet_framework::prelude::*;
use clvet_framework::source::format_kernel;
use clvet_oracle::serial::Update;

rules! {
    /// The atomic capabilities of `half`, `float` and `double` can each be queried as a bitfield.
    FLOAT_ATOMICS_CAPABILITIES:
        float_atomics("_modifications_to_the_opencl_api_specification", V2_0).query();
    /// A device has no atomic capability for a floating-point type that it lacks.
    FLOAT_ATOMICS_CAPABILITY_NEEDS_TYPE:
        float_atomics("_modifications_to_the_opencl_api_specification", V2_0).query().open(
        "The extension requires the type for a feature macro, and does not say so for a \
         capability."
    );
    /// A compiler that has the functions of a feature of cl_ext_float_atomics, for a device with
    /// that capability, defines the macro of the feature.
    FLOAT_ATOMICS_FEATURE_MACRO: c("features", V3_0);
    /// The macro of a feature is defined if and only if the device has its capability.
    FLOAT_ATOMICS_MACRO_MATCHES_CAPABILITY:
        float_atomics("_modifications_to_the_opencl_c_specification", V3_0).open(
        "The extension does not relate its feature macros to the capabilities of the device."
    );
    /// `CL_DEVICE_OPENCL_C_FEATURES` has a feature of cl_ext_float_atomics if and only if the
    /// compiler defines its macro.
    FLOAT_ATOMICS_FEATURE_LISTED: api("CL_DEVICE_OPENCL_C_FEATURES", V3_0).query();
    /// An atomic function on a floating-point object that work-items share takes effect
    /// indivisibly, and returns the value from immediately before it.
    FLOAT_ATOMICS_IN_GROUP: float_atomics("_modifications_to_the_opencl_c_specification", V2_0);
    /// With device scope, atomic functions on a floating-point object in global memory take effect
    /// indivisibly across work-groups.
    FLOAT_ATOMICS_ACROSS_GROUPS:
        float_atomics("_modifications_to_the_opencl_c_specification", V2_0);
}

const NAME: &str = "cl_ext_float_atomics";
const FLOATS: [Scalar; 3] = [Scalar::F16, Scalar::F32, Scalar::F64];
const UPDATES: [(&str, Update); 4] = [
    ("fetch_add", Update::Add),
    ("fetch_sub", Update::Sub),
    ("fetch_min", Update::Min),
    ("fetch_max", Update::Max),
];

/// The functions that share a capability and a macro. The value is the bit for global memory.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Family {
    LoadStore = 1,
    Add = 2,
    MinMax = 4,
}

#[derive(Clone, Copy)]
struct Feature {
    scalar: Scalar,
    is_local: bool,
    family: Family,
}

impl Feature {
    fn format_name(self) -> String {
        let space = if self.is_local { "local" } else { "global" };
        let family = match self.family {
            Family::LoadStore => "load_store",
            Family::Add => "add",
            Family::MinMax => "min_max",
        };
        format!("fp{}_{space}_atomic_{family}", self.scalar.bits())
    }

    fn format_macro_name(self) -> String {
        format!("__opencl_c_ext_{}", self.format_name())
    }

    fn requirement(self) -> Requirement {
        let bit = (self.family as cl_bitfield) << if self.is_local { 16 } else { 0 };
        capability(
            format!("the capability {}", self.format_name()),
            get_capabilities_param(self.scalar),
            bit,
        )
    }

    /// The features that have a macro: loads and stores of the wider types are in the core
    /// language.
    fn list_all() -> impl Iterator<Item = Self> {
        let families = [Family::LoadStore, Family::Add, Family::MinMax];
        let in_both_spaces =
            |(scalar, family)| [false, true].map(|is_local| Self { scalar, is_local, family });
        let pairs =
            FLOATS.into_iter().flat_map(move |scalar| families.map(|family| (scalar, family)));
        pairs
            .filter(|&(scalar, family)| family != Family::LoadStore || scalar == Scalar::F16)
            .flat_map(in_both_spaces)
    }
}

fn get_capabilities_param(scalar: Scalar) -> cl_device_info {
    match scalar {
        Scalar::F16 => CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT,
        Scalar::F32 => CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT,
        _ => CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT,
    }
}

fn get_common_requirements() -> [Requirement; 3] {
    [requirement::extension(NAME), requirement::compiler(), groups::memory_model()]
}

/// The requirements of `atomic_{key}` on `scalar` in `space`.
fn get_overload_requirements(key: &str, scalar: Scalar, space: ObjectSpace) -> Vec<Requirement> {
    let family = match key {
        "fetch_add" | "fetch_sub" => Family::Add,
        "fetch_min" | "fetch_max" => Family::MinMax,
        _ => Family::LoadStore,
    };
    let spaces = [false, true]
        .into_iter()
        .filter(|&is_local| space.is_generic() || is_local == space.is_local());
    let generic =
        space.is_generic().then(|| requirement::c2_feature("__opencl_c_generic_address_space"));
    let int64_atomics =
        ["cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics"].map(requirement::advertised);
    (spaces.map(|is_local| Feature { scalar, is_local, family }.requirement()))
        .chain(generic)
        .chain(int64_atomics.into_iter().filter(|_| scalar == Scalar::F64))
        .collect()
}

fn capabilities(t: &mut Test, scalar: Scalar) -> TestResult {
    let label = Enum(get_capabilities_param(scalar)).to_string();
    let bits =
        t.query_value::<cl_bitfield>(&label, t.device().get_info(get_capabilities_param(scalar)))?;
    let has_type =
        requirement::scalar(scalar).map_or(Ok(true), |requirement| t.is_supported(requirement))?;
    t.expect(has_type || bits == 0, || {
        format!("{label} is {bits:#x}, but the device lacks {}", scalar.c_name())
    })
    .map_err(|error| error.with_rule(FLOAT_ATOMICS_CAPABILITY_NEEDS_TYPE))
}
register!(
    capabilities,
    rule: FLOAT_ATOMICS_CAPABILITIES,
    requires: [requirement::extension(NAME)],
    subcases: labelled(FLOATS, |scalar| scalar.label().into()),
    cost: 20,
);

fn is_defined(t: &Test, feature: Feature) -> Result<bool, TestError> {
    let names: Vec<_> = Feature::list_all().map(Feature::format_macro_name).collect();
    let defined = find_defined_macros(t, &names.iter().map(String::as_str).collect::<Vec<_>>())?;
    Ok(names.into_iter().zip(defined).any(|pair| pair == (feature.format_macro_name(), true)))
}

/// Whether a call of one function of `feature` compiles.
fn has_function(t: &Test, Feature { scalar, is_local, family }: Feature) -> bool {
    let (name, space) = (scalar.c_name(), if is_local { "local" } else { "global" });
    let key = match family {
        Family::LoadStore => "exchange",
        Family::Add => "fetch_add",
        Family::MinMax => "fetch_min",
    };
    let parameters = format!("volatile {space} atomic_{name} *object, global {name} *value");
    let body = format!(
        "  *value = atomic_{key}_explicit(object, *value, memory_order_relaxed, \
         memory_scope_work_group);\n"
    );
    let source = [scalar.pragma(), &format_kernel("call", &parameters, &body)].concat();
    t.build_program(&source, &t.device().format_newest_c_option()).is_ok()
}

fn macros(t: &mut Test, feature: Feature) -> TestResult {
    let label = format!("the preprocessor condition `defined {}`", feature.format_macro_name());
    let is_capable = t.is_supported(feature.requirement())?;
    t.expect_value(&label, is_defined(t, feature)?, is_capable).map_err(|error| {
        match is_capable && has_function(t, feature) {
            true => error,
            false => error.with_rule(FLOAT_ATOMICS_MACRO_MATCHES_CAPABILITY),
        }
    })
}
register!(
    macros,
    rule: FLOAT_ATOMICS_FEATURE_MACRO,
    requires: get_common_requirements().into_iter().chain([requirement::c_version(3, 0)]),
    subcases: labelled(Feature::list_all(), |feature| feature.format_name()),
);

fn features(t: &mut Test, feature: Feature) -> TestResult {
    let name = feature.format_macro_name();
    let label = format!("the presence of {name} in CL_DEVICE_OPENCL_C_FEATURES");
    t.expect_value(&label, t.device().features().contains(&name), is_defined(t, feature)?)
}
register!(
    features,
    rule: FLOAT_ATOMICS_FEATURE_LISTED,
    requires: get_common_requirements().into_iter().chain([requirement::version(3, 0)]),
    subcases: labelled(Feature::list_all(), |feature| feature.format_name()),
);

register_table!(|registry| {
    for key in UPDATES.map(|(key, _)| key).into_iter().chain(["load", "store", "exchange"]) {
        let types =
            scalars(FLOATS).filter(|&scalar| key.starts_with("fetch") || scalar == Scalar::F16);
        let overloads = (types.cross(variants(ObjectSpace::ALL)))
            .with_requirements(|&(scalar, space)| get_overload_requirements(key, scalar, space));
        Declare::new(module_path!(), key, FLOAT_ATOMICS_IN_GROUP)
            .requires(get_common_requirements())
            .cost(1000)
            .batch(overloads.map(|(scalar, space)| (key, scalar, space)))
            .add(registry, |t, subcases| run_float_overloads(t, subcases, SMALL_GROUP_COUNT));
    }
});

fn across_groups(
    t: &mut Test,
    subcases: &[Subcase<(&'static str, Scalar, ObjectSpace)>],
) -> TestResult {
    run_float_overloads(t, subcases, LARGE_GROUP_COUNT)
}
register!(
    across_groups,
    rule: FLOAT_ATOMICS_ACROSS_GROUPS,
    requires: get_common_requirements().into_iter().chain(Scope::Device.requirement()),
    batch: labelled(UPDATES.map(|(key, _)| key), |key| key.to_string())
        .cross(scalars([Scalar::F32, Scalar::F64]))
        .map(|(key, scalar)| (key, scalar, ObjectSpace::GLOBAL))
        .with_requirements(|&(key, scalar, space)| get_overload_requirements(key, scalar, space)),
    cost: 1000,
);
