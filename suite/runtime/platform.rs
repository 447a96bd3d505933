//! Platforms, their lists of devices, and the addresses of extension functions.

use super::buffer::errors::UNKNOWN_FLAG;
use clvet_cl::format::DeviceType;
use clvet_cl::{call, raw};
use clvet_framework::negative::*;
use clvet_framework::platform::{
    InfoParam, ParamType, expect_numeric_version, expect_same_names, expect_version_string,
    find_absent_device_type, get_device_ids, has_device_type, param,
};
use clvet_framework::prelude::*;
use std::ffi::CStr;

rules! {
    /// Each query of a platform returns a value of its type.
    PLATFORM_QUERIES: api("clGetPlatformInfo", V1_0).query();
    /// `CL_PLATFORM_VERSION` starts with "OpenCL", a space, a released version and a space.
    PLATFORM_VERSION_FORMAT: api("CL_PLATFORM_VERSION", V1_0).query();
    /// `CL_PLATFORM_NUMERIC_VERSION` has the major and the minor number of `CL_PLATFORM_VERSION`.
    PLATFORM_NUMERIC_VERSION: api("CL_PLATFORM_NUMERIC_VERSION", V1_0).query();
    /// `CL_PLATFORM_EXTENSIONS_WITH_VERSION` has each name of `CL_PLATFORM_EXTENSIONS` once, and no
    /// other.
    PLATFORM_VERSIONED_EXTENSIONS: api("CL_PLATFORM_EXTENSIONS_WITH_VERSION", V3_0).query();
    /// `CL_PLATFORM_EXTENSIONS` lists each extension that all devices of the platform have.
    PLATFORM_COMMON_EXTENSIONS: api("CL_PLATFORM_EXTENSIONS", V1_0).query();
    /// `clGetPlatformIDs` counts all platforms, the device's among them, and writes as many as
    /// `num_entries` allows.
    PLATFORM_IDS: api("clGetPlatformIDs", V1_0).query();
    /// `clGetDeviceIDs` counts exactly the devices whose type has a bit of `device_type`, and
    /// writes as many as `num_entries` allows.
    PLATFORM_DEVICE_IDS: api("clGetDeviceIDs", V1_0).query();
    /// `clGetDeviceIDs` accepts `CL_DEVICE_TYPE_CUSTOM`, and lists the custom devices or returns
    /// `CL_DEVICE_NOT_FOUND`.
    PLATFORM_CUSTOM_DEVICE_IDS: api("CL_DEVICE_TYPE_CUSTOM", V1_2).query();
    /// `clGetDeviceIDs` lists exactly one of the platform's devices for `CL_DEVICE_TYPE_DEFAULT`.
    PLATFORM_DEFAULT_DEVICE: api("CL_DEVICE_TYPE_DEFAULT", V3_0).query();
    /// Each function of an extension that the device lists has an address on the device's platform.
    PLATFORM_EXTENSION_FUNCTION: api("clGetExtensionFunctionAddressForPlatform", V1_2).query();
    /// The address of an extension function that does not exist is NULL.
    PLATFORM_UNKNOWN_FUNCTION: api("clGetExtensionFunctionAddress", V1_0).query().open("The text says what NULL means, but also that an address does not prove that a function is supported.");
}

const QUERIES: [(InfoParam, ParamType, (u32, u32)); 8] = [
    (param!(CL_PLATFORM_PROFILE), ParamType::PROFILE, (1, 0)),
    (param!(CL_PLATFORM_VERSION), ParamType::String, (1, 0)),
    (param!(CL_PLATFORM_NAME), ParamType::String, (1, 0)),
    (param!(CL_PLATFORM_VENDOR), ParamType::String, (1, 0)),
    (param!(CL_PLATFORM_EXTENSIONS), ParamType::String, (1, 0)),
    (param!(CL_PLATFORM_HOST_TIMER_RESOLUTION), ParamType::ULONG, (2, 1)),
    (param!(CL_PLATFORM_NUMERIC_VERSION), ParamType::UINT, (3, 0)),
    (param!(CL_PLATFORM_EXTENSIONS_WITH_VERSION), ParamType::NAME_VERSIONS, (3, 0)),
];

fn queries(t: &mut Test, (param, param_type, _): (InfoParam, ParamType, (u32, u32))) -> TestResult {
    param_type.expect_type(t, param.name, t.device().get_platform_info(param.id))
}
register!(
    queries,
    rule: PLATFORM_QUERIES,
    subcases: labelled(QUERIES, |query| query.0.format_label())
        .with_requirements(|&(.., (major, minor))| [requirement::version(major, minor)])
        .with_rules(|&(param, param_type, (major, minor))| {
            param_type.create_rule("PLATFORM_QUERY", param, Version(major, minor))
        }),
    cost: 20,
);

fn version(t: &mut Test) -> TestResult {
    let info = |param| t.device().get_platform_info(param);
    let version =
        expect_version_string(t, "CL_PLATFORM_VERSION", info(CL_PLATFORM_VERSION), "OpenCL ")?;
    expect_numeric_version(
        t,
        "CL_PLATFORM_NUMERIC_VERSION",
        info(CL_PLATFORM_NUMERIC_VERSION),
        version,
    )
    .map_err(|error| error.with_rule(PLATFORM_NUMERIC_VERSION))
}
register!(version, rule: PLATFORM_VERSION_FORMAT, cost: 20);

fn extensions_with_versions(t: &mut Test) -> TestResult {
    let plain = t.device().get_platform_info(CL_PLATFORM_EXTENSIONS).read_string()?;
    let versioned =
        t.device().get_platform_info(CL_PLATFORM_EXTENSIONS_WITH_VERSION).read_name_versions()?;
    expect_same_names(t, plain.split_whitespace(), versioned.into_iter().map(|(name, _)| name))
        .map_err(|error| {
            error.with_context("CL_PLATFORM_EXTENSIONS_WITH_VERSION against CL_PLATFORM_EXTENSIONS")
        })
}
register!(extensions_with_versions, rule: PLATFORM_VERSIONED_EXTENSIONS, requires: [requirement::version(3, 0)], cost: 20);

fn common_extensions(t: &mut Test) -> TestResult {
    let listed = t.device().get_platform_info(CL_PLATFORM_EXTENSIONS).read_string()?;
    let mut missing = t.device().extensions().clone();
    missing.retain(|name| !listed.split_whitespace().any(|listed| listed == name));
    for id in get_device_ids(t.device(), CL_DEVICE_TYPE_ALL)? {
        // SAFETY: root devices are never released.
        let device = unsafe { Device::new(id) }?;
        missing.retain(|name| device.has_extension(name));
    }
    t.expect(missing.is_empty(), || format!("CL_PLATFORM_EXTENSIONS lacks {missing:?}"))
}
register!(common_extensions, rule: PLATFORM_COMMON_EXTENSIONS, cost: 20);

/// Expects `list`, which calls `entry_point`, to count all IDs and to write at most `num_entries`.
/// Returns the IDs.
fn expect_id_list(
    t: &Test,
    entry_point: &str,
    list: impl Fn(cl_uint, *mut *mut c_void, *mut cl_uint) -> clvet_cl::Result<()>,
) -> Result<Vec<*mut c_void>, TestError> {
    let mut count = 0;
    list(0, null_mut(), &mut count)?;
    let mut all_ids = vec![null_mut(); count as usize + 2];
    for num_entries in [1, count + 1] {
        let mut total_count = 0;
        list(num_entries, all_ids.as_mut_ptr(), &mut total_count)?;
        t.expect_value(
            &format!("the total count from {entry_point} (num_entries = {num_entries})"),
            total_count,
            count,
        )?;
        let written_count = all_ids.iter().filter(|id| !id.is_null()).count() as cl_uint;
        t.expect_value(
            &format!("the number of IDs that {entry_point} wrote (num_entries = {num_entries})"),
            written_count,
            num_entries.min(count),
        )?;
    }
    all_ids.truncate(count as usize);
    Ok(all_ids)
}

fn platform_ids(t: &mut Test) -> TestResult {
    // SAFETY: `list` has `num_entries` elements.
    let all_ids = expect_id_list(t, "clGetPlatformIDs", |num_entries, list, count| unsafe {
        call!(clGetPlatformIDs(num_entries, list, count))
    })?;
    let platform = t.device().platform();
    t.expect(all_ids.contains(&platform), || {
        format!(
            "CL_DEVICE_PLATFORM is {platform:?}, expected one of {all_ids:?} from clGetPlatformIDs"
        )
    })
}
register!(platform_ids, rule: PLATFORM_IDS, cost: 20);

fn devices_by_type(t: &mut Test, device_type: cl_device_type) -> TestResult {
    let platform = t.device().platform();
    // SAFETY: `list` has `num_entries` elements.
    let mut all_ids = expect_id_list(t, "clGetDeviceIDs", |num_entries, list, count| unsafe {
        call!(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, num_entries, list, count))
    })?;
    let mut actual = get_device_ids(t.device(), device_type)?;
    // Earlier specifications exclude custom devices from `CL_DEVICE_TYPE_ALL`.
    all_ids.extend(actual.iter().filter(|_| device_type == CL_DEVICE_TYPE_CUSTOM));
    // SAFETY: root devices are never released.
    all_ids.retain(|&id| unsafe { has_device_type(id, device_type) }.unwrap_or(false));
    [&mut all_ids, &mut actual].into_iter().for_each(|ids| ids.sort());
    all_ids.dedup();
    t.expect_value(
        &format!("the list from clGetDeviceIDs for {}", DeviceType(device_type)),
        actual,
        all_ids,
    )
}
register!(
    devices_by_type,
    rule: PLATFORM_DEVICE_IDS,
    subcases: named([
        ("cpu", CL_DEVICE_TYPE_CPU),
        ("gpu", CL_DEVICE_TYPE_GPU),
        ("accelerator", CL_DEVICE_TYPE_ACCELERATOR),
        ("custom", CL_DEVICE_TYPE_CUSTOM),
        ("cpu_or_gpu", CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU),
    ])
    .with_rule(&["custom"], PLATFORM_CUSTOM_DEVICE_IDS),
    cost: 20,
);

fn default_device(t: &mut Test) -> TestResult {
    let (default, all_ids) = (
        get_device_ids(t.device(), CL_DEVICE_TYPE_DEFAULT)?,
        get_device_ids(t.device(), CL_DEVICE_TYPE_ALL)?,
    );
    t.expect(matches!(&*default, [one] if all_ids.contains(one)), || {
        format!(
            "clGetDeviceIDs lists {default:?} for CL_DEVICE_TYPE_DEFAULT, expected one of \
             {all_ids:?}"
        )
    })
}
register!(default_device, rule: PLATFORM_DEFAULT_DEVICE, cost: 20);

const FUNCTIONS: [(&str, &[&CStr]); 10] = [
    ("cl_ext_buffer_device_address", &[c"clSetKernelArgDevicePointerEXT"]),
    (
        "cl_ext_device_fission",
        &[c"clCreateSubDevicesEXT", c"clRetainDeviceEXT", c"clReleaseDeviceEXT"],
    ),
    ("cl_khr_command_buffer", &[c"clCreateCommandBufferKHR", c"clEnqueueCommandBufferKHR"]),
    ("cl_khr_create_command_queue", &[c"clCreateCommandQueueWithPropertiesKHR"]),
    (
        "cl_khr_external_memory",
        &[c"clEnqueueAcquireExternalMemObjectsKHR", c"clEnqueueReleaseExternalMemObjectsKHR"],
    ),
    ("cl_khr_il_program", &[c"clCreateProgramWithILKHR"]),
    ("cl_khr_semaphore", &[c"clCreateSemaphoreWithPropertiesKHR", c"clEnqueueWaitSemaphoresKHR"]),
    ("cl_khr_subgroups", &[c"clGetKernelSubGroupInfoKHR"]),
    ("cl_khr_suggested_local_work_size", &[c"clGetKernelSuggestedLocalWorkSizeKHR"]),
    ("cl_khr_terminate_context", &[c"clTerminateContextKHR"]),
];

fn extension_functions(t: &mut Test, (_, functions): (&str, &[&CStr])) -> TestResult {
    functions.iter().try_for_each(|name| {
        // SAFETY: the name is a C string.
        let address = unsafe {
            raw::clGetExtensionFunctionAddressForPlatform(t.device().platform(), name.as_ptr())
        };
        t.expect(!address.is_null(), || {
            format!("clGetExtensionFunctionAddressForPlatform returned NULL for {name:?}")
        })
    })
}
register!(
    extension_functions,
    rule: PLATFORM_EXTENSION_FUNCTION,
    subcases: labelled(FUNCTIONS, |row| row.0.into())
        .with_requirements(|row| [requirement::advertised(row.0)]),
    cost: 20,
);

fn unknown_function(t: &mut Test, name: &CStr) -> TestResult {
    // SAFETY: the name is a C string.
    let addresses = unsafe {
        let for_platform =
            raw::clGetExtensionFunctionAddressForPlatform(t.device().platform(), name.as_ptr());
        [for_platform, raw::clGetExtensionFunctionAddress(name.as_ptr())]
    };
    t.expect_value(
        &format!(
            "the pair of clGetExtensionFunctionAddressForPlatform and \
             clGetExtensionFunctionAddress for {name:?}"
        ),
        addresses,
        [null_mut(); 2],
    )
}
register!(
    unknown_function,
    rule: PLATFORM_UNKNOWN_FUNCTION,
    subcases: named([
        ("khr", c"clNoSuchFunctionKHR"),
        ("longer", c"clIcdGetPlatformIDsKHRx"),
        ("prefix", c"cl"),
        ("empty", c""),
    ]),
    cost: 20,
);

fn platform_ids_errors() -> NegativeTestTable<clGetPlatformIDs> {
    NegativeTestTable::new(|s| {
        Ok(clGetPlatformIDs {
            num_entries: 1,
            platforms: s.allocate_list(&[null_mut(); 64]),
            ..default()
        })
    })
    .row("no_room", "`num_entries` is 0 and `platforms` is not NULL", CL_INVALID_VALUE, |c, _| {
        c.num_entries = 0
    })
    .row(
        "nothing_asked",
        "`platforms` and `num_platforms` are NULL",
        CL_INVALID_VALUE,
        |c, _| c.platforms = null_mut(),
    )
}
register_negative_tests!(platform_ids_errors, spec: spec::api("clGetPlatformIDs", V1_0), cost: 20);

fn query_errors() -> NegativeTestTable<clGetPlatformInfo> {
    NegativeTestTable::new(|s| {
        Ok(clGetPlatformInfo {
            platform: s.device().platform(),
            param_name: CL_PLATFORM_VERSION,
            ..default()
        })
    })
    .query_rows(CL_INVALID_PLATFORM)
    .without_row("null_object")
}
register_negative_tests!(query_errors, spec: spec::api("clGetPlatformInfo", V1_0), cost: 20);

fn device_ids_errors() -> NegativeTestTable<clGetDeviceIDs> {
    NegativeTestTable::new(|s| {
        let (platform, devices) = (s.device().platform(), s.allocate_list(&[null_mut(); 64]));
        Ok(clGetDeviceIDs {
            platform,
            device_type: CL_DEVICE_TYPE_ALL,
            num_entries: 1,
            devices,
            ..default()
        })
    })
    .row("no_type", "`device_type` is 0", CL_INVALID_DEVICE_TYPE, |c, _| c.device_type = 0)
    .row(
        "unknown_type",
        "`device_type` has a bit that names no type",
        CL_INVALID_DEVICE_TYPE,
        |c, _| c.device_type = UNKNOWN_FLAG,
    )
    .try_row(
        "absent_type",
        "the platform has no device of `device_type`",
        CL_DEVICE_NOT_FOUND,
        |c, s| set(&mut c.device_type, find_absent_device_type(s)?),
    )
    .row("no_room", "`num_entries` is 0 and `devices` is not NULL", CL_INVALID_VALUE, |c, _| {
        c.num_entries = 0
    })
    .row("nothing_asked", "`devices` and `num_devices` are NULL", CL_INVALID_VALUE, |c, _| {
        c.devices = null_mut()
    })
}
register_negative_tests!(device_ids_errors, spec: spec::api("clGetDeviceIDs", V1_0), cost: 20);
