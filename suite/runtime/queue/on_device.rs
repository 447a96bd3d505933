//! On-device queues, and the default one. Each case that creates one has a context of its own.

use super::{PROPERTIES, SIZE, expect_queue_info};
use clvet_cl::{call, raw};
use clvet_framework::platform::{
    DEVICE_QUEUE, OptionalFeature, create_queue_with_properties, param,
};
use clvet_framework::prelude::*;

rules! {
    /// An on-device queue can be created, and has the `CL_QUEUE_SIZE` that was given, or else
    /// `CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE`.
    QUEUE_ON_DEVICE_SIZE: api("CL_QUEUE_SIZE", V2_0);
    /// Creating the default on-device queue again returns the existing one, and adds 1 to its
    /// reference count.
    QUEUE_SINGLE_DEFAULT: api("_footnotedef_15", V2_0);
    /// `CL_QUEUE_DEVICE_DEFAULT` of each queue is the current default on-device queue, which
    /// `clSetDefaultDeviceCommandQueue` replaces.
    QUEUE_REPLACE_DEFAULT: api("clSetDefaultDeviceCommandQueue", V2_1);
    /// `CL_QUEUE_DEVICE_DEFAULT` is a `cl_command_queue` that is NULL on a device without on-device
    /// queues.
    QUEUE_NO_DEFAULT: api("_device_side_enqueue", V3_0).query();
    /// `clSetDefaultDeviceCommandQueue` returns `CL_INVALID_OPERATION` if the device has no
    /// replaceable default on-device queue.
    QUEUE_IRREPLACEABLE_DEFAULT: api("clSetDefaultDeviceCommandQueue", V3_0).validation();
}

const DEFAULT: cl_command_queue_properties = DEVICE_QUEUE | CL_QUEUE_ON_DEVICE_DEFAULT;

fn creation(t: &mut Test, (bits, has_size): (cl_command_queue_properties, bool)) -> TestResult {
    let preferred_size =
        param!(CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE).query_unsigned(t.device())?;
    let size = if has_size { preferred_size / 2 } else { preferred_size };
    let list =
        if has_size { vec![SIZE, size, PROPERTIES, bits, 0] } else { vec![PROPERTIES, bits, 0] };
    let queue = create_queue_with_properties(&Context::new(t.device())?, &list)?;
    t.expect_query_value("CL_QUEUE_SIZE", queue.get_info(CL_QUEUE_SIZE), size as cl_uint)?;
    expect_queue_info(t, &queue, bits, &list)
}
register!(
    creation,
    rule: QUEUE_ON_DEVICE_SIZE,
    requires: [OptionalFeature::DeviceQueues.requirement()],
    subcases: named([
        ("plain", DEVICE_QUEUE),
        ("profiling", DEVICE_QUEUE | CL_QUEUE_PROFILING_ENABLE),
        ("default", DEFAULT),
    ])
    .cross(named([("preferred_size", false), ("given_size", true)])),
);

fn one_default(t: &mut Test) -> TestResult {
    let context = Context::new(t.device())?;
    let first = create_queue_with_properties(&context, &[PROPERTIES, DEFAULT, 0])?;
    let initial_count = first.get_info(CL_QUEUE_REFERENCE_COUNT).read_value::<cl_uint>()?;
    let second = create_queue_with_properties(&context, &[PROPERTIES, DEFAULT, 0])?;
    t.expect_value("the second CL_QUEUE_ON_DEVICE_DEFAULT queue", second.raw(), first.raw())?;
    t.expect_value(
        "CL_QUEUE_REFERENCE_COUNT",
        first.get_info(CL_QUEUE_REFERENCE_COUNT).read_value()?,
        initial_count + 1,
    )
}
register!(one_default, rule: QUEUE_SINGLE_DEFAULT, requires: [OptionalFeature::DeviceQueues.requirement()]);

fn expect_default_queue(t: &Test, queue: &Queue, expected: cl_command_queue) -> TestResult {
    t.expect_query_value(
        "CL_QUEUE_DEVICE_DEFAULT",
        queue.get_info(CL_QUEUE_DEVICE_DEFAULT),
        expected as usize,
    )
}

fn replace_default(t: &mut Test) -> TestResult {
    let host_queue = t.create_isolated_queue(0)?;
    let first = create_queue_with_properties(host_queue.context(), &[PROPERTIES, DEFAULT, 0])?;
    [&host_queue, &first]
        .into_iter()
        .try_for_each(|queue| expect_default_queue(t, queue, first.raw()))?;
    let next = match param!(CL_DEVICE_MAX_ON_DEVICE_QUEUES).query_unsigned(t.device())? {
        1 => first.clone(),
        _ => create_queue_with_properties(host_queue.context(), &[PROPERTIES, DEVICE_QUEUE, 0])?,
    };
    for default in [&next, &first] {
        // SAFETY: the objects are live.
        unsafe {
            call!(clSetDefaultDeviceCommandQueue(
                host_queue.context().raw(),
                t.device().raw(),
                default.raw()
            ))
        }?;
        [&host_queue, &first, &next]
            .into_iter()
            .try_for_each(|queue| expect_default_queue(t, queue, default.raw()))?;
    }
    Ok(())
}
register!(replace_default, rule: QUEUE_REPLACE_DEFAULT, requires: [OptionalFeature::ReplaceableDefaultQueue.requirement()]);

fn no_default(t: &mut Test) -> TestResult {
    expect_default_queue(t, t.queue(), std::ptr::null_mut())
}
register!(no_default, rule: QUEUE_NO_DEFAULT, requires: [OptionalFeature::DeviceQueues.absence_requirement()], cost: 20);

fn irreplaceable(t: &mut Test) -> TestResult {
    let queue = match t.is_supported(OptionalFeature::DeviceQueues.requirement())? {
        true => create_queue_with_properties(
            &Context::new(t.device())?,
            &[PROPERTIES, DEVICE_QUEUE, 0],
        )?,
        false => t.queue().clone(),
    };
    // SAFETY: the objects are live.
    let code = unsafe {
        raw::clSetDefaultDeviceCommandQueue(queue.context().raw(), t.device().raw(), queue.raw())
    };
    t.expect_code("clSetDefaultDeviceCommandQueue", code, &[CL_INVALID_OPERATION])
}
register!(
    irreplaceable,
    rule: QUEUE_IRREPLACEABLE_DEFAULT,
    requires: [OptionalFeature::ReplaceableDefaultQueue.absence_requirement()],
    cost: 20,
);
