//! The minimum limits and capabilities of a device.

use clvet_framework::platform::OptionalFeature::{self, *};
use clvet_framework::platform::{InfoParam, param};
use clvet_framework::prelude::*;
use clvet_framework::runtime::requirements::not_custom;

rules! {
    /// Each limit of a device is at least the minimum of its profile.
    DEVICE_MINIMUMS: api("device-queries-table", V1_0).query();
    /// A minimum that is given in KB or MB counts 1024 bytes to the KB and 1024 KB to the MB.
    DEVICE_MINIMUM_BINARY_UNITS: api("introduction-memory-sizes", V3_1).query();
    /// A limit of an optional feature is 0 on a device that lacks the feature.
    DEVICE_LIMIT_WITHOUT_FEATURE: api("opencl-3.0-backwards-compatibility", V3_0).query();
    /// Each limit of images and samplers is 0 on a device without images.
    DEVICE_LIMIT_WITHOUT_IMAGES: api("CL_DEVICE_MAX_READ_IMAGE_ARGS", V3_0).query();
    /// `CL_DEVICE_MAX_MEM_ALLOC_SIZE` is at least the smaller of 1 GB and a quarter of
    /// `CL_DEVICE_GLOBAL_MEM_SIZE`, and at least 32 MB, or 1 MB in the embedded profile.
    DEVICE_MAX_ALLOCATION: api("CL_DEVICE_MAX_MEM_ALLOC_SIZE", V1_0).query();
    /// `CL_DEVICE_MAX_WORK_ITEM_SIZES` has a size of at least 1 for each of
    /// `CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS`.
    DEVICE_WORK_ITEM_SIZES: api("CL_DEVICE_MAX_WORK_GROUP_SIZES", V1_0).query();
    /// Each set of capabilities includes the mandatory ones.
    DEVICE_CAPABILITIES: api("device-queries-table", V1_0).query();
}

const KB: u64 = 1 << 10;
const MB: u64 = 1 << 20;

/// A query, the feature that it belongs to, and its minimum in the full and the embedded profile.
type Limit = (InfoParam, Option<OptionalFeature>, u64, u64);

const LIMITS: &[Limit] = &[
    (param!(CL_DEVICE_MAX_COMPUTE_UNITS), None, 1, 1),
    (param!(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS), None, 3, 3),
    (param!(CL_DEVICE_MAX_WORK_GROUP_SIZE), None, 1, 1),
    (param!(CL_DEVICE_MAX_PARAMETER_SIZE), None, 1024, 256),
    (param!(CL_DEVICE_MEM_BASE_ADDR_ALIGN), None, 1024, 512),
    (param!(CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE), None, 128, 64),
    (param!(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE), None, 64 * KB, KB),
    (param!(CL_DEVICE_MAX_CONSTANT_ARGS), None, 8, 4),
    (param!(CL_DEVICE_LOCAL_MEM_SIZE), None, 32 * KB, KB),
    (param!(CL_DEVICE_PRINTF_BUFFER_SIZE), None, MB, KB),
    (param!(CL_DEVICE_COMPILER_AVAILABLE), None, 1, 0),
    (param!(CL_DEVICE_LINKER_AVAILABLE), None, 1, 0),
    (param!(CL_DEVICE_MAX_READ_IMAGE_ARGS), Some(Images), 128, 8),
    (param!(CL_DEVICE_MAX_WRITE_IMAGE_ARGS), Some(Images), 64, 8),
    (param!(CL_DEVICE_IMAGE2D_MAX_WIDTH), Some(Images), 16384, 2048),
    (param!(CL_DEVICE_IMAGE2D_MAX_HEIGHT), Some(Images), 16384, 2048),
    (param!(CL_DEVICE_IMAGE3D_MAX_WIDTH), Some(Images), 2048, 2048),
    (param!(CL_DEVICE_IMAGE3D_MAX_HEIGHT), Some(Images), 2048, 2048),
    (param!(CL_DEVICE_IMAGE3D_MAX_DEPTH), Some(Images), 2048, 2048),
    (param!(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE), Some(Images), 65536, 2048),
    (param!(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE), Some(Images), 2048, 256),
    (param!(CL_DEVICE_MAX_SAMPLERS), Some(Images), 16, 8),
    (param!(CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS), Some(ReadWriteImages), 64, 8),
    (param!(CL_DEVICE_MAX_PIPE_ARGS), Some(Pipes), 16, 16),
    (param!(CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS), Some(Pipes), 1, 1),
    (param!(CL_DEVICE_PIPE_MAX_PACKET_SIZE), Some(Pipes), 1024, 1024),
    (param!(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE), Some(GlobalVariables), 64 * KB, 64 * KB),
    (param!(CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE), Some(GlobalVariables), 0, 0),
    (param!(CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES), Some(DeviceQueues), 1, 1),
    (param!(CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE), Some(DeviceQueues), 16 * KB, 16 * KB),
    (param!(CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE), Some(DeviceQueues), 256 * KB, 64 * KB),
    (param!(CL_DEVICE_MAX_ON_DEVICE_QUEUES), Some(DeviceQueues), 1, 1),
    (param!(CL_DEVICE_MAX_ON_DEVICE_EVENTS), Some(DeviceQueues), 1024, 1024),
    (param!(CL_DEVICE_MAX_NUM_SUB_GROUPS), Some(SubGroups), 1, 1),
];

/// The limits whose minimum every version gives in KB or MB.
const LIMITS_IN_UNITS: [cl_device_info; 6] = [
    CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE,
    CL_DEVICE_LOCAL_MEM_SIZE,
    CL_DEVICE_PRINTF_BUFFER_SIZE,
    CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE,
    CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE,
    CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE,
];

/// The earlier value of a minimum that OpenCL 2.0 raised.
fn get_minimum_before_2_0(param: InfoParam, embedded: bool) -> Option<u64> {
    match param.id {
        CL_DEVICE_MAX_WRITE_IMAGE_ARGS => Some(if embedded { 1 } else { 8 }),
        CL_DEVICE_IMAGE2D_MAX_WIDTH | CL_DEVICE_IMAGE2D_MAX_HEIGHT if !embedded => Some(8192),
        CL_DEVICE_IMAGE3D_MAX_WIDTH..=CL_DEVICE_IMAGE3D_MAX_DEPTH if embedded => Some(0),
        _ => None,
    }
}

fn create_minimum_rule(&(param, feature, full, embedded): &Limit) -> Rule {
    let format_minimum =
        |minimum: u64, is_embedded| match get_minimum_before_2_0(param, is_embedded) {
            Some(earlier_minimum) => format!("{minimum} ({earlier_minimum} before OpenCL 2.0)"),
            None => minimum.to_string(),
        };
    let text = format!(
        "`{}` is at least {} in the full profile and {} in the embedded profile{}.",
        param.name,
        format_minimum(full, false),
        format_minimum(embedded, true),
        if feature.is_some() { ", if the device has the feature" } else { "" }
    );
    param.create_rule(
        "DEVICE_MINIMUM",
        text,
        feature.map_or(V1_0, OptionalFeature::first_version).max(V1_2),
    )
}

fn minimum(t: &mut Test, (param, feature, full, embedded): Limit) -> TestResult {
    let (device, name, is_embedded) = (t.device(), param.name, t.device().is_embedded()?);
    let value = param.query_unsigned(device)?;
    if !feature.map_or(Ok(true), |feature| feature.is_supported(device))? {
        let rule = if feature == Some(Images) {
            DEVICE_LIMIT_WITHOUT_IMAGES
        } else {
            DEVICE_LIMIT_WITHOUT_FEATURE
        };
        return t
            .expect_value(&format!("{name} of a device without the feature"), value, 0)
            .map_err(|error| error.with_rule(rule));
    }
    let earlier_minimum =
        get_minimum_before_2_0(param, is_embedded).filter(|_| device.version().0 < 2);
    let min = earlier_minimum.unwrap_or(if is_embedded { embedded } else { full });
    let result = t.expect(value >= min, || format!("{name} is {value}, expected at least {min}"));
    let decimal_min = if min >= MB { min / MB * 1_000_000 } else { min / KB * 1000 };
    match LIMITS_IN_UNITS.contains(&param.id) && value >= decimal_min {
        true => result.map_err(|error| error.with_rule(DEVICE_MINIMUM_BINARY_UNITS)),
        false => result,
    }
}
register!(
    minimum,
    rule: DEVICE_MINIMUMS,
    requires: [not_custom()],
    subcases: labelled(LIMITS.iter().copied(), |limit| limit.0.format_label()).with_requirements(|limit| {
        let version = limit.1.map(OptionalFeature::first_version);
        version.map(|Version(major, minor)| requirement::version(major, minor))
    })
    .with_rules(create_minimum_rule),
    cost: 20,
);

fn allocation(t: &mut Test) -> TestResult {
    let global_size = param!(CL_DEVICE_GLOBAL_MEM_SIZE).query_unsigned(t.device())?;
    let max_alloc_size = param!(CL_DEVICE_MAX_MEM_ALLOC_SIZE).query_unsigned(t.device())?;
    let min =
        (global_size / 4).clamp(if t.device().is_embedded()? { MB } else { 32 * MB }, 1024 * MB);
    t.expect(max_alloc_size >= min, || {
        format!(
            "CL_DEVICE_MAX_MEM_ALLOC_SIZE is {max_alloc_size}, expected at least {min} \
             (CL_DEVICE_GLOBAL_MEM_SIZE = {global_size})"
        )
    })
}
register!(allocation, rule: DEVICE_MAX_ALLOCATION, requires: [not_custom()], cost: 20);

fn work_item_sizes(t: &mut Test) -> TestResult {
    let sizes = t.device().get_info(CL_DEVICE_MAX_WORK_ITEM_SIZES).read_list::<usize>()?;
    let dimensions = param!(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS).query_unsigned(t.device())?;
    t.expect(sizes.len() as u64 == dimensions && !sizes.contains(&0), || {
        format!(
            "CL_DEVICE_MAX_WORK_ITEM_SIZES is {sizes:?}, expected {dimensions} sizes above zero"
        )
    })
}
register!(work_item_sizes, rule: DEVICE_WORK_ITEM_SIZES, cost: 20);

const CAPABILITIES: [InfoParam; 8] = [
    param!(CL_DEVICE_SINGLE_FP_CONFIG),
    param!(CL_DEVICE_DOUBLE_FP_CONFIG),
    param!(CL_DEVICE_EXECUTION_CAPABILITIES),
    param!(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES),
    param!(CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES),
    param!(CL_DEVICE_SVM_CAPABILITIES),
    param!(CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES),
    param!(CL_DEVICE_ATOMIC_FENCE_CAPABILITIES),
];

fn create_capability_rule(param: &InfoParam) -> Rule {
    let (mandatory, since) = match param.id {
        CL_DEVICE_SINGLE_FP_CONFIG => (
            "rounding to nearest and `CL_FP_INF_NAN`, or in the embedded profile rounding to nearest or to zero",
            V1_0,
        ),
        CL_DEVICE_DOUBLE_FP_CONFIG => (
            "rounding to nearest, `CL_FP_INF_NAN`, `CL_FP_FMA` and `CL_FP_DENORM`, and before OpenCL 2.0 \
             all rounding modes, if the device has double precision",
            V1_0,
        ),
        CL_DEVICE_EXECUTION_CAPABILITIES => ("`CL_EXEC_KERNEL`", V1_0),
        CL_DEVICE_QUEUE_ON_HOST_PROPERTIES => ("`CL_QUEUE_PROFILING_ENABLE`", V1_0),
        CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES => {
            ("profiling and out-of-order execution, if the device has on-device queues", V2_0)
        }
        CL_DEVICE_SVM_CAPABILITIES => ("coarse-grain buffers on a device of OpenCL 2", V2_0),
        CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES => {
            ("the relaxed order and the work-group scope", V3_0)
        }
        _ => ("the relaxed and acquire-release orders and the work-group scope", V3_0),
    };
    param.create_rule("DEVICE_CAPABILITY", format!("`{}` includes {mandatory}.", param.name), since)
}

fn capabilities(t: &mut Test, param: InfoParam) -> TestResult {
    const IEEE: u64 = CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN;
    const ATOMIC: u64 = CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP;
    let (device, bits) = (t.device(), param.query_unsigned(t.device())?);
    let mandatory = match param.id {
        CL_DEVICE_SINGLE_FP_CONFIG if !device.is_embedded()? => IEEE,
        CL_DEVICE_SINGLE_FP_CONFIG if bits & CL_FP_ROUND_TO_ZERO != 0 => CL_FP_ROUND_TO_ZERO,
        CL_DEVICE_SINGLE_FP_CONFIG => CL_FP_ROUND_TO_NEAREST,
        CL_DEVICE_DOUBLE_FP_CONFIG if device.version().0 >= 2 => IEEE | CL_FP_FMA | CL_FP_DENORM,
        CL_DEVICE_DOUBLE_FP_CONFIG => {
            IEEE | CL_FP_FMA | CL_FP_DENORM | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF
        }
        CL_DEVICE_EXECUTION_CAPABILITIES => CL_EXEC_KERNEL,
        CL_DEVICE_QUEUE_ON_HOST_PROPERTIES => CL_QUEUE_PROFILING_ENABLE,
        CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES => {
            CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE
        }
        CL_DEVICE_SVM_CAPABILITIES => CL_DEVICE_SVM_COARSE_GRAIN_BUFFER,
        CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES => ATOMIC,
        _ => ATOMIC | CL_DEVICE_ATOMIC_ORDER_ACQ_REL,
    };
    t.expect(bits & mandatory == mandatory, || {
        let (missing, actual) = (param.format_flags(mandatory & !bits), param.format_flags(bits));
        format!("{} lacks {missing} (actual = {actual})", param.name)
    })
}
register!(
    capabilities,
    rule: DEVICE_CAPABILITIES,
    requires: [not_custom()],
    subcases: labelled(CAPABILITIES, InfoParam::format_label).with_requirements(|param| match param.id {
        CL_DEVICE_DOUBLE_FP_CONFIG => Some(requirement::fp64()),
        CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES => Some(DeviceQueues.requirement()),
        CL_DEVICE_SVM_CAPABILITIES => {
            Some(Requirement::new("OpenCL 2", |device| Ok(device.version().0 == 2)))
        }
        CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES | CL_DEVICE_ATOMIC_FENCE_CAPABILITIES => {
            Some(requirement::version(3, 0))
        }
        _ => None,
    })
    .with_rules(create_capability_rule),
    cost: 20,
);
