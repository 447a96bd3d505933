//! The ways to create a context, and its queries.

use super::list_context_properties;
use clvet_cl::{Object, create, query};
use clvet_framework::platform::{DevicePair, PropertyList, create_shared_context, get_device_ids};
use clvet_framework::prelude::*;
use std::ptr::{null, null_mut};

rules! {
    /// `clCreateContext` creates a usable context that lists the given device, with or without
    /// `properties` and `pfn_notify`.
    CONTEXT_FROM_DEVICES: api("clCreateContext", V1_0);
    /// `clCreateContext` accepts the property `CL_CONTEXT_INTEROP_USER_SYNC`, and creates a usable
    /// context.
    CONTEXT_USER_SYNC: api("CL_CONTEXT_INTEROP_USER_SYNC", V1_2);
    /// `clCreateContext` accepts a device that `devices` has twice, and the context lists it once.
    CONTEXT_REPEATED_DEVICE: api("_footnotedef_11", V1_0);
    /// `clCreateContextFromType` creates a usable context of some or all of the devices that
    /// `clGetDeviceIDs` lists for `device_type`.
    CONTEXT_FROM_TYPE: api("clCreateContextFromType", V1_0);
    /// `CL_CONTEXT_DEVICES` lists the devices or sub-devices that the context was created with, and
    /// a queue on each reports that one.
    CONTEXT_DEVICES: api("CL_CONTEXT_DEVICES", V1_0).query();
    /// `CL_CONTEXT_NUM_DEVICES` is a `cl_uint` with the length of `CL_CONTEXT_DEVICES`.
    CONTEXT_NUM_DEVICES: api("CL_CONTEXT_NUM_DEVICES", V1_1).query();
    /// `CL_CONTEXT_PROPERTIES` returns the `properties` that the context was created with, and no
    /// property if that was NULL.
    CONTEXT_PROPERTIES: api("CL_CONTEXT_PROPERTIES", V1_0).query();
    /// `CL_CONTEXT_PROPERTIES` has a size of 0, without a terminator, if `properties` was NULL.
    CONTEXT_NULL_PROPERTIES: api("CL_CONTEXT_PROPERTIES", V3_0).query();
    /// The query `CL_CONTEXT_REFERENCE_COUNT` returns a `cl_uint`.
    CONTEXT_REFERENCE_COUNT_TYPE: api("CL_CONTEXT_REFERENCE_COUNT", V1_0).query();
}

extern "C" fn ignore_error(_: *const c_char, _: *const c_void, _: usize, _: *mut c_void) {}

/// Queries `CL_CONTEXT_DEVICES`, and expects `CL_CONTEXT_NUM_DEVICES` to match.
fn query_devices(t: &Test, context: cl_context) -> Result<Vec<cl_device_id>, TestError> {
    // SAFETY: the context is live.
    let info = |param| unsafe { query!(clGetContextInfo(context, param)) };
    let devices = t.query_list::<usize>("CL_CONTEXT_DEVICES", info(CL_CONTEXT_DEVICES))?;
    t.expect_query_value(
        "CL_CONTEXT_NUM_DEVICES",
        info(CL_CONTEXT_NUM_DEVICES),
        devices.len() as u32,
    )
    .map_err(|error| error.with_rule(CONTEXT_NUM_DEVICES))?;
    Ok(devices.into_iter().map(|id| id as cl_device_id).collect())
}

/// Expects the context to return its properties, and to store data through a queue on `device`.
fn expect_usable(t: &Test, object: Object, device: cl_device_id, expected: &[isize]) -> TestResult {
    // SAFETY: the device is a root device of the context.
    let context = unsafe { Context::from_object(object, &Device::new(device)?) };
    t.check_rule(CONTEXT_PROPERTIES, || {
        let query = context.get_info(CL_CONTEXT_PROPERTIES);
        let actual = t.query_list::<isize>("CL_CONTEXT_PROPERTIES", query)?;
        let is_only_terminator = expected.is_empty() && actual == [0];
        let rule = if is_only_terminator { CONTEXT_NULL_PROPERTIES } else { CONTEXT_PROPERTIES };
        t.expect_value("CL_CONTEXT_PROPERTIES", PropertyList::from(&*actual), expected.into())
            .map_err(|error| error.with_rule(rule))
    })?;
    t.query_value::<cl_uint>(
        "CL_CONTEXT_REFERENCE_COUNT",
        context.get_info(CL_CONTEXT_REFERENCE_COUNT),
    )
    .map_err(|error| error.with_rule(CONTEXT_REFERENCE_COUNT_TYPE))?;
    let data = t.generate_random::<u8>(257);
    let actual = Buffer::from_slice(&Queue::new(&context, 0)?, 0, &data)?.read()?;
    t.expect_eq("clEnqueueReadBuffer in the new context", &actual, &data)
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum CreationOption {
    Platform,
    NullProperties,
    UserSync,
    Callback,
    RepeatedDevice,
}

fn from_devices(t: &mut Test, option: CreationOption) -> TestResult {
    let properties = match option {
        CreationOption::NullProperties => Vec::new(),
        CreationOption::UserSync => {
            list_context_properties(t, &[CL_CONTEXT_INTEROP_USER_SYNC, CL_FALSE as isize])
        }
        _ => list_context_properties(t, &[]),
    };
    let list = if properties.is_empty() { null() } else { properties.as_ptr() };
    let (devices, count) =
        ([t.device().raw(); 2], 1 + u32::from(option == CreationOption::RepeatedDevice));
    let callback = (option == CreationOption::Callback).then_some(ignore_error as _);
    let user_data = if callback.is_some() { devices[0] } else { null_mut() };
    // SAFETY: the list is null or terminated, and the callback uses nothing.
    let context = unsafe {
        create!(Context, clCreateContext(list, count, devices.as_ptr(), callback, user_data))
    }?;
    t.expect_value("CL_CONTEXT_DEVICES", &*query_devices(t, context.raw())?, &devices[..1])?;
    expect_usable(t, context, devices[0], &properties)
}
register!(
    from_devices,
    rule: CONTEXT_FROM_DEVICES,
    subcases: variants([
        CreationOption::Platform,
        CreationOption::NullProperties,
        CreationOption::UserSync,
        CreationOption::Callback,
        CreationOption::RepeatedDevice,
    ])
    .with_rule(&["user_sync"], CONTEXT_USER_SYNC)
    .with_rule(&["repeated_device"], CONTEXT_REPEATED_DEVICE),
);

fn from_type(t: &mut Test, device_type: Option<cl_device_type>) -> TestResult {
    let own_type = t.device().get_info(CL_DEVICE_TYPE).read_value::<cl_device_type>()?
        & !CL_DEVICE_TYPE_DEFAULT;
    let (device_type, properties) =
        (device_type.unwrap_or(own_type), list_context_properties(t, &[]));
    // SAFETY: the list is terminated.
    let context = unsafe {
        create!(
            Context,
            clCreateContextFromType(properties.as_ptr(), device_type, None, null_mut())
        )
    }?;
    let (devices, matching) =
        (query_devices(t, context.raw())?, get_device_ids(t.device(), device_type)?);
    t.expect(!devices.is_empty() && devices.iter().all(|id| matching.contains(id)), || {
        format!(
            "CL_CONTEXT_DEVICES is {devices:?}, expected some of {matching:?} from clGetDeviceIDs"
        )
    })?;
    let device = devices.iter().find(|&&id| id == t.device().raw()).unwrap_or(&devices[0]);
    expect_usable(t, context, *device, &properties)
}
register!(
    from_type,
    rule: CONTEXT_FROM_TYPE,
    subcases: named([
        ("own", None),
        ("default", Some(CL_DEVICE_TYPE_DEFAULT)),
        ("all", Some(CL_DEVICE_TYPE_ALL)),
    ]),
);

fn several_devices(t: &mut Test, pair: DevicePair) -> TestResult {
    let devices = pair.get_devices(t.device())?;
    let contexts = create_shared_context(&devices)?;
    let mut expected: Vec<_> = devices.iter().map(Device::raw).collect();
    for (context, &device) in contexts.iter().zip(&expected) {
        t.expect_query_value(
            "CL_QUEUE_DEVICE",
            Queue::new(context, 0)?.get_info(CL_QUEUE_DEVICE),
            device as usize,
        )?;
    }
    let mut listed = query_devices(t, contexts[0].raw())?;
    [&mut listed, &mut expected].into_iter().for_each(|ids| ids.sort());
    t.expect_value("CL_CONTEXT_DEVICES", listed, expected)
}
register!(several_devices, rule: CONTEXT_DEVICES, subcases: DevicePair::list_all());
