//! Queries, extensions and feature macros that must agree with each other.

use clvet_cl::format::DeviceType;
use clvet_framework::platform::{InfoParam, PropertyList, param};
use clvet_framework::prelude::*;

/// A condition on what a device reports.
#[derive(Clone, Copy)]
enum Condition {
    Extension(&'static str),
    /// A feature macro, less its `__opencl_c_`.
    Feature(&'static str),
    NonZero(InfoParam),
    Bit(InfoParam, u64),
    FullProfile,
}
use Condition::*;

rules! {
    /// A device lists a feature of OpenCL C exactly when its API reports it.
    DEVICE_FEATURES: api("opencl-3.0-backwards-compatibility", V3_0).query();
    /// A device that reports a feature also reports those that it depends on.
    DEVICE_IMPLICATIONS: api("device-queries-table", V1_0).query();
    /// The pitch alignment and the base address alignment of a 2D image from a buffer are powers of
    /// two.
    DEVICE_IMAGE_ALIGNMENT: api("CL_DEVICE_IMAGE_PITCH_ALIGNMENT", V2_0).query();
    /// `CL_DEVICE_TYPE` is one type, and not `CL_DEVICE_TYPE_DEFAULT`.
    DEVICE_SINGLE_TYPE: api("CL_DEVICE_TYPE", V3_0).query();
    /// `CL_DEVICE_VENDOR_ID` is a PCI vendor ID of 16 bits, or one of the Khronos vendor IDs, which
    /// start at 0x10000.
    DEVICE_VENDOR_ID: api("CL_DEVICE_VENDOR_ID", V3_0).query();
    /// `CL_DEVICE_PARENT_DEVICE` of a root device is NULL.
    DEVICE_ROOT_HAS_NO_PARENT: api("CL_DEVICE_PARENT_DEVICE", V1_2).query();
    /// `CL_DEVICE_PARTITION_TYPE` of a root device is empty, or only a terminator.
    DEVICE_ROOT_PARTITION_TYPE: api("CL_DEVICE_PARTITION_TYPE", V1_2).query();
    /// `CL_DEVICE_PARTITION_MAX_SUB_DEVICES` is at most `CL_DEVICE_MAX_COMPUTE_UNITS`.
    DEVICE_MAX_SUB_DEVICES: api("CL_DEVICE_PARTITION_MAX_SUB_DEVICES", V1_2).query();
}

impl Condition {
    /// Whether the condition is true, and a description of what the device reports.
    fn evaluate(self, device: &Device) -> clvet_cl::Result<(bool, String)> {
        let describe_listing = |is_listed, name: &str| {
            (is_listed, format!("{name} is {}listed", if is_listed { "" } else { "not " }))
        };
        Ok(match self {
            Extension(name) => describe_listing(device.has_extension(name), name),
            Feature(name) => {
                let name = format!("__opencl_c_{name}");
                describe_listing(device.features().contains(&name), &name)
            }
            NonZero(param) => param
                .query_unsigned(device)
                .map(|value| (value != 0, format!("{} is {value}", param.name)))?,
            Bit(param, bit) => {
                let is_set = param.query_unsigned(device)? & bit != 0;
                let verb = if is_set { "has" } else { "lacks" };
                (is_set, format!("{} {verb} {}", param.name, param.format_flags(bit)))
            }
            FullProfile => describe_listing(!device.is_embedded()?, "FULL_PROFILE"),
        })
    }

    /// The condition as a clause of a rule's text.
    fn format_statement(self) -> String {
        match self {
            Extension(name) => format!("the device lists `{name}`"),
            Feature(name) => format!("the device lists `__opencl_c_{name}`"),
            NonZero(param) => format!("`{}` is not 0", param.name),
            Bit(param, bit) => format!("`{}` has `{}`", param.name, param.format_flags(bit)),
            FullProfile => "the device has the full profile".into(),
        }
    }

    fn list_requirements(self) -> Vec<Requirement> {
        let get_version_requirement = |param: InfoParam| match param.id {
            ..=CL_DEVICE_PRINTF_BUFFER_SIZE => requirement::version(1, 2),
            CL_DEVICE_IMAGE_PITCH_ALIGNMENT..=CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT => {
                requirement::version(2, 0)
            }
            CL_DEVICE_IL_VERSION..=CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS => {
                requirement::version(2, 1)
            }
            CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES => {
                requirement::extension("cl_khr_integer_dot_product")
            }
            _ => requirement::version(3, 0),
        };
        match self {
            Feature(_) => vec![requirement::version(3, 0), requirement::compiler()],
            NonZero(param) | Bit(param, _) => vec![get_version_requirement(param)],
            Extension(_) | FullProfile => Vec::new(),
        }
    }
}

const MEMORY: InfoParam = param!(CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES);
const FENCE: InfoParam = param!(CL_DEVICE_ATOMIC_FENCE_CAPABILITIES);
const ENQUEUE: InfoParam = param!(CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES);
const DOT: InfoParam = param!(CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES);
const ACQ_REL: u64 = CL_DEVICE_ATOMIC_ORDER_ACQ_REL;
const SEQ_CST: u64 = CL_DEVICE_ATOMIC_ORDER_SEQ_CST;
const DEVICE: u64 = CL_DEVICE_ATOMIC_SCOPE_DEVICE;
const ALL_DEVICES: u64 = CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES;
const FP16: Condition = Extension("cl_khr_fp16");
const FP64: Condition = Extension("cl_khr_fp64");
const GENERIC: Condition = NonZero(param!(CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT));
const IMAGES: Condition = NonZero(param!(CL_DEVICE_IMAGE_SUPPORT));
const PIPES: Condition = NonZero(param!(CL_DEVICE_PIPE_SUPPORT));
const QUEUES: Condition = Bit(ENQUEUE, CL_DEVICE_QUEUE_SUPPORTED);
const SUB_GROUPS: Condition = NonZero(param!(CL_DEVICE_MAX_NUM_SUB_GROUPS));
const VARIABLES: Condition = NonZero(param!(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE));
const PROGRESS: Condition = NonZero(param!(CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS));
const FROM_BUFFER: Condition = Extension("cl_khr_image2d_from_buffer");
const READ_WRITE: Condition = NonZero(param!(CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS));

/// Each feature macro, and the API query that must agree with it.
const FEATURES: &[(&str, Condition)] = &[
    ("3d_image_writes", Extension("cl_khr_3d_image_writes")),
    ("atomic_order_acq_rel", Bit(MEMORY, ACQ_REL)),
    ("atomic_order_seq_cst", Bit(MEMORY, SEQ_CST)),
    ("atomic_scope_all_devices", Bit(MEMORY, ALL_DEVICES)),
    ("atomic_scope_device", Bit(MEMORY, DEVICE)),
    ("device_enqueue", QUEUES),
    ("fp64", FP64),
    ("generic_address_space", GENERIC),
    ("images", IMAGES),
    ("integer_dot_product_input_4x8bit", Bit(DOT, CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT)),
    (
        "integer_dot_product_input_4x8bit_packed",
        Bit(DOT, CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED),
    ),
    ("pipes", PIPES),
    ("program_scope_global_variables", VARIABLES),
    ("read_write_images", READ_WRITE),
    ("subgroups", SUB_GROUPS),
    (
        "work_group_collective_functions",
        NonZero(param!(CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT)),
    ),
];

fn create_feature_rule(&(name, condition): &(&'static str, Condition)) -> Rule {
    let anchor = match name {
        "3d_image_writes" => "_3d_image_writes",
        "device_enqueue" => "_device_side_enqueue",
        "fp64" | "images" => "_language_features_that_were_already_optional",
        "generic_address_space" => "_generic_address_space",
        "pipes" => "_pipes_2",
        "program_scope_global_variables" => "_program_scope_global_variables",
        "read_write_images" => "_read_write_images",
        "subgroups" => "_sub_groups",
        "work_group_collective_functions" => "_work_group_collective_functions",
        _ if name.starts_with("atomic_") => "_memory_consistency_model",
        _ => "CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES",
    };
    let text = format!(
        "`CL_DEVICE_OPENCL_C_FEATURES` has `__opencl_c_{name}` exactly when {}.",
        condition.format_statement()
    );
    Rule::new(format!("DEVICE_FEATURE.{name}"), text, spec::api(anchor, V3_0).query())
}

fn features(t: &mut Test, (name, condition): (&'static str, Condition)) -> TestResult {
    let (is_listed, feature_description) = Feature(name).evaluate(t.device())?;
    let (is_reported, query_description) = condition.evaluate(t.device())?;
    t.expect(is_listed == is_reported, || format!("{feature_description}, but {query_description}"))
}
register!(
    features,
    rule: DEVICE_FEATURES,
    requires: Feature("").list_requirements(),
    subcases: labelled(FEATURES.iter().copied(), |row| row.0.into())
        .with_requirements(|row| row.1.list_requirements())
        .with_rules(create_feature_rule),
    cost: 20,
);

const IMPLICATIONS: &[(&str, Condition, Condition)] = &[
    (
        "compiler_has_linker",
        NonZero(param!(CL_DEVICE_COMPILER_AVAILABLE)),
        NonZero(param!(CL_DEVICE_LINKER_AVAILABLE)),
    ),
    ("full_profile_has_int64", FullProfile, Feature("int64")),
    ("double_config_has_extension", NonZero(param!(CL_DEVICE_DOUBLE_FP_CONFIG)), FP64),
    (
        "preferred_double_has_extension",
        NonZero(param!(CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE)),
        FP64,
    ),
    ("native_double_has_extension", NonZero(param!(CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE)), FP64),
    ("preferred_half_has_extension", NonZero(param!(CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF)), FP16),
    ("native_half_has_extension", NonZero(param!(CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF)), FP16),
    (
        "pitch_alignment_has_extension",
        NonZero(param!(CL_DEVICE_IMAGE_PITCH_ALIGNMENT)),
        FROM_BUFFER,
    ),
    (
        "base_alignment_has_extension",
        NonZero(param!(CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT)),
        FROM_BUFFER,
    ),
    ("read_write_images_have_images", READ_WRITE, IMAGES),
    ("image_writes_have_images", Feature("3d_image_writes"), IMAGES),
    ("pipes_have_generic", PIPES, GENERIC),
    ("queues_have_generic", QUEUES, GENERIC),
    ("queues_have_variables", Feature("device_enqueue"), Feature("program_scope_global_variables")),
    ("replaceable_default_has_queues", Bit(ENQUEUE, CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT), QUEUES),
    ("progress_has_sub_groups", PROGRESS, SUB_GROUPS),
    ("sub_group_extension_has_progress", Extension("cl_khr_subgroups"), PROGRESS),
    ("memory_seq_cst_has_acq_rel", Bit(MEMORY, SEQ_CST), Bit(MEMORY, ACQ_REL)),
    ("memory_all_devices_has_device", Bit(MEMORY, ALL_DEVICES), Bit(MEMORY, DEVICE)),
    ("fence_all_devices_has_device", Bit(FENCE, ALL_DEVICES), Bit(FENCE, DEVICE)),
];

fn create_implication_rule(&(label, first, second): &(&str, Condition, Condition)) -> Rule {
    let clause = match (label, first) {
        ("compiler_has_linker", _) => spec::api("CL_DEVICE_LINKER_AVAILABLE", V1_2),
        ("double_config_has_extension", _) => spec::api("required-opencl-extensions", V1_2),
        ("sub_group_extension_has_progress", _) => {
            spec::api("CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS", V2_1)
        }
        ("read_write_images_have_images", _) => spec::c("features", V3_0),
        // The requirements of a row include the version that has its query.
        (_, NonZero(param) | Bit(param, _)) => spec::api(param.name, V1_2),
        _ => spec::c("features", V3_0),
    };
    let text = format!("If {}, then {}.", first.format_statement(), second.format_statement());
    Rule::new(format!("DEVICE_IMPLICATION.{label}"), text, clause.query())
}

fn implications(t: &mut Test, (_, first, second): (&str, Condition, Condition)) -> TestResult {
    let (has_first, first_description) = first.evaluate(t.device())?;
    let (has_second, second_description) = second.evaluate(t.device())?;
    t.expect(!has_first || has_second, || format!("{first_description}, but {second_description}"))
}
register!(
    implications,
    rule: DEVICE_IMPLICATIONS,
    subcases: labelled(IMPLICATIONS.iter().copied(), |row| row.0.into())
        .with_requirements(|row| [row.1.list_requirements(), row.2.list_requirements()].concat())
        .with_rules(create_implication_rule),
    cost: 20,
);

fn image_alignment(t: &mut Test, param: InfoParam) -> TestResult {
    let value = param.query_unsigned(t.device())?;
    t.expect(value.is_power_of_two(), || {
        format!("{} is {value}, expected a power of two", param.name)
    })
}
register!(
    image_alignment,
    rule: DEVICE_IMAGE_ALIGNMENT,
    requires: [requirement::extension("cl_khr_image2d_from_buffer")],
    subcases: labelled(
        [param!(CL_DEVICE_IMAGE_PITCH_ALIGNMENT), param!(CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT)],
        InfoParam::format_label,
    ),
    cost: 20,
);

fn single_type(t: &mut Test) -> TestResult {
    let device_type = param!(CL_DEVICE_TYPE).query_unsigned(t.device())?;
    t.expect(device_type.is_power_of_two() && device_type != CL_DEVICE_TYPE_DEFAULT, || {
        format!(
            "CL_DEVICE_TYPE is {}, expected one bit other than CL_DEVICE_TYPE_DEFAULT",
            DeviceType(device_type)
        )
    })
}
register!(single_type, rule: DEVICE_SINGLE_TYPE, requires: [requirement::version(3, 0)], cost: 20);

fn vendor_id(t: &mut Test) -> TestResult {
    let id = param!(CL_DEVICE_VENDOR_ID).query_unsigned(t.device())?;
    t.expect((1..0x2_0000).contains(&id), || {
        format!("CL_DEVICE_VENDOR_ID is {id:#x}, expected a PCI or a Khronos ID")
    })
}
register!(vendor_id, rule: DEVICE_VENDOR_ID, requires: [requirement::version(3, 0)], cost: 20);

fn root(t: &mut Test) -> TestResult {
    let device = t.device();
    t.expect_query_value(
        "CL_DEVICE_PARENT_DEVICE",
        device.get_info(CL_DEVICE_PARENT_DEVICE),
        0usize,
    )?;
    let partition = device.get_info(CL_DEVICE_PARTITION_TYPE).read_list::<isize>()?;
    t.expect(partition.first().is_none_or(|&first| first == 0), || {
        format!(
            "CL_DEVICE_PARTITION_TYPE is {:?}, expected [] or [0]",
            PropertyList::from(&*partition)
        )
    })
    .map_err(|error| error.with_rule(DEVICE_ROOT_PARTITION_TYPE))?;
    let max_sub_device_count =
        param!(CL_DEVICE_PARTITION_MAX_SUB_DEVICES).query_unsigned(device)?;
    let unit_count = param!(CL_DEVICE_MAX_COMPUTE_UNITS).query_unsigned(device)?;
    t.expect(max_sub_device_count <= unit_count, || {
        format!(
            "CL_DEVICE_PARTITION_MAX_SUB_DEVICES is {max_sub_device_count}, expected at most \
             CL_DEVICE_MAX_COMPUTE_UNITS ({unit_count})"
        )
    })
    .map_err(|error| error.with_rule(DEVICE_MAX_SUB_DEVICES))
}
register!(root, rule: DEVICE_ROOT_HAS_NO_PARENT, cost: 20);
