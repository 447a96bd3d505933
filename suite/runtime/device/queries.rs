//! Every query of a device, with the type of its value and the version that introduced it.

use clvet_cl::format::{LocalMemType, MemCacheType};
use clvet_framework::platform::{InfoParam, ParamType, param};
use clvet_framework::prelude::*;

rules! {
    /// Each query of a device returns a value of its type.
    DEVICE_QUERIES: api("clGetDeviceInfo", V1_0).query();
}

type Queries = &'static [(InfoParam, ParamType)];

const CACHE_TYPE: ParamType =
    ParamType::Enum(&[CL_NONE, CL_READ_ONLY_CACHE, CL_READ_WRITE_CACHE], |value| {
        MemCacheType(value).to_string()
    });
const LOCAL_MEM_TYPE: ParamType =
    ParamType::Enum(&[CL_NONE, CL_LOCAL, CL_GLOBAL], |value| LocalMemType(value).to_string());

const OPENCL_1_2: Queries = &[
    (param!(CL_DEVICE_TYPE), ParamType::ULONG),
    (param!(CL_DEVICE_PLATFORM), ParamType::SIZE),
    (param!(CL_DEVICE_NAME), ParamType::String),
    (param!(CL_DEVICE_VENDOR), ParamType::String),
    (param!(CL_DRIVER_VERSION), ParamType::String),
    (param!(CL_DEVICE_VERSION), ParamType::String),
    (param!(CL_DEVICE_OPENCL_C_VERSION), ParamType::String),
    (param!(CL_DEVICE_EXTENSIONS), ParamType::String),
    (param!(CL_DEVICE_BUILT_IN_KERNELS), ParamType::String),
    (param!(CL_DEVICE_PROFILE), ParamType::PROFILE),
    (param!(CL_DEVICE_VENDOR_ID), ParamType::UINT),
    (param!(CL_DEVICE_MAX_COMPUTE_UNITS), ParamType::UINT),
    (param!(CL_DEVICE_MAX_CLOCK_FREQUENCY), ParamType::UINT),
    (param!(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS), ParamType::UINT),
    (param!(CL_DEVICE_MAX_WORK_ITEM_SIZES), ParamType::SIZES),
    (param!(CL_DEVICE_MAX_WORK_GROUP_SIZE), ParamType::SIZE),
    (param!(CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR), ParamType::UINT),
    (param!(CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT), ParamType::UINT),
    (param!(CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT), ParamType::UINT),
    (param!(CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG), ParamType::UINT),
    (param!(CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT), ParamType::UINT),
    (param!(CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE), ParamType::UINT),
    (param!(CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF), ParamType::UINT),
    (param!(CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR), ParamType::UINT),
    (param!(CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT), ParamType::UINT),
    (param!(CL_DEVICE_NATIVE_VECTOR_WIDTH_INT), ParamType::UINT),
    (param!(CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG), ParamType::UINT),
    (param!(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT), ParamType::UINT),
    (param!(CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE), ParamType::UINT),
    (param!(CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF), ParamType::UINT),
    (param!(CL_DEVICE_ADDRESS_BITS), ParamType::Enum(&[32, 64], |bits| bits.to_string())),
    (param!(CL_DEVICE_MAX_MEM_ALLOC_SIZE), ParamType::ULONG),
    (param!(CL_DEVICE_IMAGE_SUPPORT), ParamType::BOOL),
    (param!(CL_DEVICE_MAX_READ_IMAGE_ARGS), ParamType::UINT),
    (param!(CL_DEVICE_MAX_WRITE_IMAGE_ARGS), ParamType::UINT),
    (param!(CL_DEVICE_MAX_SAMPLERS), ParamType::UINT),
    (param!(CL_DEVICE_IMAGE2D_MAX_WIDTH), ParamType::SIZE),
    (param!(CL_DEVICE_IMAGE2D_MAX_HEIGHT), ParamType::SIZE),
    (param!(CL_DEVICE_IMAGE3D_MAX_WIDTH), ParamType::SIZE),
    (param!(CL_DEVICE_IMAGE3D_MAX_HEIGHT), ParamType::SIZE),
    (param!(CL_DEVICE_IMAGE3D_MAX_DEPTH), ParamType::SIZE),
    (param!(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE), ParamType::SIZE),
    (param!(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE), ParamType::SIZE),
    (param!(CL_DEVICE_MAX_PARAMETER_SIZE), ParamType::SIZE),
    (param!(CL_DEVICE_MEM_BASE_ADDR_ALIGN), ParamType::UINT),
    (param!(CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE), ParamType::UINT),
    (param!(CL_DEVICE_SINGLE_FP_CONFIG), ParamType::ULONG),
    (param!(CL_DEVICE_DOUBLE_FP_CONFIG), ParamType::ULONG),
    (param!(CL_DEVICE_GLOBAL_MEM_CACHE_TYPE), CACHE_TYPE),
    (param!(CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE), ParamType::UINT),
    (param!(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE), ParamType::ULONG),
    (param!(CL_DEVICE_GLOBAL_MEM_SIZE), ParamType::ULONG),
    (param!(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE), ParamType::ULONG),
    (param!(CL_DEVICE_MAX_CONSTANT_ARGS), ParamType::UINT),
    (param!(CL_DEVICE_LOCAL_MEM_TYPE), LOCAL_MEM_TYPE),
    (param!(CL_DEVICE_LOCAL_MEM_SIZE), ParamType::ULONG),
    (param!(CL_DEVICE_ERROR_CORRECTION_SUPPORT), ParamType::BOOL),
    (param!(CL_DEVICE_HOST_UNIFIED_MEMORY), ParamType::BOOL),
    (param!(CL_DEVICE_ENDIAN_LITTLE), ParamType::BOOL),
    (param!(CL_DEVICE_AVAILABLE), ParamType::BOOL),
    (param!(CL_DEVICE_COMPILER_AVAILABLE), ParamType::BOOL),
    (param!(CL_DEVICE_LINKER_AVAILABLE), ParamType::BOOL),
    (param!(CL_DEVICE_PREFERRED_INTEROP_USER_SYNC), ParamType::BOOL),
    (param!(CL_DEVICE_PROFILING_TIMER_RESOLUTION), ParamType::SIZE),
    (param!(CL_DEVICE_PRINTF_BUFFER_SIZE), ParamType::SIZE),
    (param!(CL_DEVICE_EXECUTION_CAPABILITIES), ParamType::ULONG),
    (param!(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES), ParamType::ULONG),
    (param!(CL_DEVICE_PARENT_DEVICE), ParamType::SIZE),
    (param!(CL_DEVICE_PARTITION_MAX_SUB_DEVICES), ParamType::UINT),
    (param!(CL_DEVICE_PARTITION_PROPERTIES), ParamType::SIZES),
    (param!(CL_DEVICE_PARTITION_TYPE), ParamType::SIZES),
    (param!(CL_DEVICE_PARTITION_AFFINITY_DOMAIN), ParamType::ULONG),
    (param!(CL_DEVICE_REFERENCE_COUNT), ParamType::UINT),
];

const OPENCL_2_0: Queries = &[
    (param!(CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS), ParamType::UINT),
    (param!(CL_DEVICE_IMAGE_PITCH_ALIGNMENT), ParamType::UINT),
    (param!(CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT), ParamType::UINT),
    (param!(CL_DEVICE_MAX_PIPE_ARGS), ParamType::UINT),
    (param!(CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS), ParamType::UINT),
    (param!(CL_DEVICE_PIPE_MAX_PACKET_SIZE), ParamType::UINT),
    (param!(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE), ParamType::SIZE),
    (param!(CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE), ParamType::SIZE),
    (param!(CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES), ParamType::ULONG),
    (param!(CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE), ParamType::UINT),
    (param!(CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE), ParamType::UINT),
    (param!(CL_DEVICE_MAX_ON_DEVICE_QUEUES), ParamType::UINT),
    (param!(CL_DEVICE_MAX_ON_DEVICE_EVENTS), ParamType::UINT),
    (param!(CL_DEVICE_SVM_CAPABILITIES), ParamType::ULONG),
    (param!(CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT), ParamType::UINT),
    (param!(CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT), ParamType::UINT),
    (param!(CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT), ParamType::UINT),
];

const OPENCL_2_1: Queries = &[
    (param!(CL_DEVICE_IL_VERSION), ParamType::String),
    (param!(CL_DEVICE_MAX_NUM_SUB_GROUPS), ParamType::UINT),
    (param!(CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS), ParamType::BOOL),
];

const OPENCL_3_0: Queries = &[
    (param!(CL_DEVICE_NUMERIC_VERSION), ParamType::UINT),
    (param!(CL_DEVICE_EXTENSIONS_WITH_VERSION), ParamType::NAME_VERSIONS),
    (param!(CL_DEVICE_ILS_WITH_VERSION), ParamType::NAME_VERSIONS),
    (param!(CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION), ParamType::NAME_VERSIONS),
    (param!(CL_DEVICE_OPENCL_C_ALL_VERSIONS), ParamType::NAME_VERSIONS),
    (param!(CL_DEVICE_OPENCL_C_FEATURES), ParamType::NAME_VERSIONS),
    (param!(CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES), ParamType::ULONG),
    (param!(CL_DEVICE_ATOMIC_FENCE_CAPABILITIES), ParamType::ULONG),
    (param!(CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES), ParamType::ULONG),
    (param!(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT), ParamType::BOOL),
    (param!(CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT), ParamType::BOOL),
    (param!(CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT), ParamType::BOOL),
    (param!(CL_DEVICE_PIPE_SUPPORT), ParamType::BOOL),
    (param!(CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE), ParamType::SIZE),
    (param!(CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED), ParamType::String),
];

const OPENCL_3_1: Queries = &[
    (param!(CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT), ParamType::Bytes(24)),
    (
        param!(CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED),
        ParamType::Bytes(24),
    ),
];

const IDENTIFIERS: Queries = &[
    (param!(CL_DEVICE_UUID), ParamType::Bytes(16)),
    (param!(CL_DRIVER_UUID), ParamType::Bytes(16)),
    (param!(CL_DEVICE_LUID_VALID), ParamType::BOOL),
    (param!(CL_DEVICE_LUID), ParamType::Bytes(8)),
    (param!(CL_DEVICE_NODE_MASK), ParamType::UINT),
];

const DOT_PRODUCT: Queries =
    &[(param!(CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES), ParamType::ULONG)];

const SPIRV: Queries = &[
    (param!(CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS), ParamType::SIZES),
    (param!(CL_DEVICE_SPIRV_EXTENSIONS), ParamType::SIZES),
    (param!(CL_DEVICE_SPIRV_CAPABILITIES), ParamType::List(4)),
];

fn list_queries() -> ParamSet<(InfoParam, ParamType)> {
    let promoted = |extension| requirement::version(3, 1).or(requirement::extension(extension));
    let groups = [
        (OPENCL_1_2, requirement::version(1, 2), V1_2),
        (OPENCL_2_0, requirement::version(2, 0), V2_0),
        (OPENCL_2_1, requirement::version(2, 1), V2_1),
        (OPENCL_3_0, requirement::version(3, 0), V3_0),
        (OPENCL_3_1, requirement::version(3, 1), V3_1),
        (IDENTIFIERS, promoted("cl_khr_device_uuid"), V1_0),
        (DOT_PRODUCT, promoted("cl_khr_integer_dot_product"), V1_0),
        (SPIRV, promoted("cl_khr_spirv_queries"), V1_0),
    ];
    let label_queries = |(queries, requirement, since): (Queries, Requirement, Version)| {
        labelled(queries.iter().copied(), |query| query.0.format_label())
            .with_requirements(|_| [requirement.clone()])
            .with_rules(|&(param, param_type)| param_type.create_rule("DEVICE_QUERY", param, since))
    };
    groups.into_iter().map(label_queries).reduce(ParamSet::chain).expect("groups is not empty")
}

fn queries(t: &mut Test, (param, param_type): (InfoParam, ParamType)) -> TestResult {
    param_type.expect_type(t, param.name, t.device().get_info(param.id))
}
register!(queries, rule: DEVICE_QUERIES, subcases: list_queries(), cost: 50);
