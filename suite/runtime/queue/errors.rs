//! The errors of creating, retaining, releasing and querying queues.

use super::{OUT_OF_ORDER, PROPERTIES, SIZE};
use crate::runtime::buffer::errors::UNKNOWN_FLAG;
use clvet_cl::ObjectKind;
use clvet_framework::negative::*;
use clvet_framework::platform::{
    BalancedReferences, DEVICE_QUEUE, DevicePair, OptionalFeature, create_queue_with_properties,
    get_foreign_device, param,
};
use clvet_framework::prelude::*;

/// An invalid on-device property may also be rejected as unsupported, if on-device queues are.
const INVALID_OR_UNSUPPORTED: [cl_int; 2] = [CL_INVALID_VALUE, CL_INVALID_QUEUE_PROPERTIES];

/// Adds the rows for the arguments `context` and `device`.
fn add_owner_rows<C: Call + Default>(
    table: NegativeTestTable<C>,
    device: fn(&mut C) -> &mut cl_device_id,
) -> NegativeTestTable<C> {
    let foreign_devices =
        [("other_root_device", DevicePair::RootDevices), ("sub_device", DevicePair::SubDevices)];
    let table = table.null_row("null_context", CL_INVALID_CONTEXT).try_row(
        "null_device",
        "`device` is NULL",
        CL_INVALID_DEVICE,
        move |c, _| set(device(c), null_mut()),
    );
    foreign_devices.into_iter().fold(table, |table, (label, pair)| {
        table
            .try_row(label, "`device` is not in `context`", CL_INVALID_DEVICE, move |c, s| {
                set(device(c), get_foreign_device(s, pair)?)
            })
            .with_requirements(pair.requirement())
    })
}

fn create() -> NegativeTestTable<clCreateCommandQueue> {
    let table = NegativeTestTable::new(|s| {
        Ok(clCreateCommandQueue {
            context: s.context().raw(),
            device: s.device().raw(),
            ..default()
        })
    });
    add_owner_rows(table, |c| &mut c.device)
        .row("unknown_property", "`properties` has an unknown bit", CL_INVALID_VALUE, |c, _| {
            c.properties = UNKNOWN_FLAG
        })
        .row(
            "on_device",
            "`properties` has `CL_QUEUE_ON_DEVICE`",
            INVALID_OR_UNSUPPORTED,
            |c, _| c.properties = DEVICE_QUEUE,
        )
        .row(
            "unsupported_order",
            "`properties` selects out-of-order execution and the device lacks it",
            CL_INVALID_QUEUE_PROPERTIES,
            |c, _| c.properties = OUT_OF_ORDER,
        )
        .with_requirements(OptionalFeature::OutOfOrderQueues.absence_requirement())
}
register_negative_tests!(create, spec: spec::api("clCreateCommandQueue", V1_0), cost: 50);

fn create_with_properties() -> NegativeTestTable<clCreateCommandQueueWithProperties> {
    let table = NegativeTestTable::new(|s| {
        Ok(clCreateCommandQueueWithProperties {
            context: s.context().raw(),
            device: s.device().raw(),
            ..default()
        })
    });
    add_owner_rows(table, |c| &mut c.device)
        .row("unknown_name", "`properties` has an unknown name", CL_INVALID_VALUE, |c, s| {
            c.properties = s.allocate_list(&[0x7fff_fff0, 1, 0])
        })
        .row(
            "unknown_property",
            "`CL_QUEUE_PROPERTIES` has an unknown bit",
            CL_INVALID_VALUE,
            |c, s| c.properties = s.allocate_list(&[PROPERTIES, UNKNOWN_FLAG, 0]),
        )
        .row(
            "size_on_host",
            "a host queue is given `CL_QUEUE_SIZE`",
            INVALID_OR_UNSUPPORTED,
            |c, s| c.properties = s.allocate_list(&[SIZE, 16384, 0]),
        )
        .row(
            "in_order_on_device",
            "an on-device queue is not out of order",
            INVALID_OR_UNSUPPORTED,
            |c, s| c.properties = s.allocate_list(&[PROPERTIES, CL_QUEUE_ON_DEVICE, 0]),
        )
        .row(
            "default_on_host",
            "`CL_QUEUE_ON_DEVICE_DEFAULT` is set without `CL_QUEUE_ON_DEVICE`",
            INVALID_OR_UNSUPPORTED,
            |c, s| c.properties = s.allocate_list(&[PROPERTIES, CL_QUEUE_ON_DEVICE_DEFAULT, 0]),
        )
        .try_row(
            "size_above_the_limit",
            "`CL_QUEUE_SIZE` exceeds `CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE`",
            INVALID_OR_UNSUPPORTED,
            |c, s| {
                let size =
                    param!(CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE).query_unsigned(s.device())? + 1;
                set(&mut c.properties, s.allocate_list(&[PROPERTIES, DEVICE_QUEUE, SIZE, size, 0]))
            },
        )
        .with_requirements(OptionalFeature::DeviceQueues.requirement())
        .row(
            "unsupported_order",
            "`properties` selects out-of-order execution and the device lacks it",
            CL_INVALID_QUEUE_PROPERTIES,
            |c, s| c.properties = s.allocate_list(&[PROPERTIES, OUT_OF_ORDER, 0]),
        )
        .with_requirements(OptionalFeature::OutOfOrderQueues.absence_requirement())
        .row(
            "unsupported_on_device",
            "`CL_QUEUE_ON_DEVICE` is set and the device has no on-device queues",
            CL_INVALID_QUEUE_PROPERTIES,
            |c, s| c.properties = s.allocate_list(&[PROPERTIES, DEVICE_QUEUE, 0]),
        )
        .with_requirements(OptionalFeature::DeviceQueues.absence_requirement())
}
register_negative_tests!(create_with_properties, spec: spec::api("clCreateCommandQueueWithProperties", V2_0), requires: [requirement::version(2, 0)], cost: 50);

fn set_default() -> NegativeTestTable<clSetDefaultDeviceCommandQueue> {
    let table = NegativeTestTable::new(|s| {
        let queue = s.keep_alive(create_queue_with_properties(
            &Context::new(s.device())?,
            &[PROPERTIES, DEVICE_QUEUE, 0],
        )?);
        let (context, device) = (queue.context().raw(), s.device().raw());
        Ok(clSetDefaultDeviceCommandQueue { context, device, command_queue: queue.raw() })
    });
    table
        .null_row("null_context", CL_INVALID_CONTEXT)
        .row("null_device", "`device` is NULL", CL_INVALID_DEVICE, |c, _| c.device = null_mut())
        .row("null_queue", "`command_queue` is NULL", CL_INVALID_COMMAND_QUEUE, |c, _| c.command_queue = null_mut())
        .try_row("host_queue", "`command_queue` is a host queue", CL_INVALID_COMMAND_QUEUE, |c, s| {
            // SAFETY: the context is live, and has the device.
            let queue =
                unsafe { clvet_cl::create!(Queue, clCreateCommandQueue(c.context, c.device, 0)) }?;
            set(&mut c.command_queue, s.keep_alive(queue).raw())
        })
        .open("The text asks for a valid queue of the device, and does not say that a host queue is none.")
}
register_negative_tests!(set_default, spec: spec::api("clSetDefaultDeviceCommandQueue", V2_1), requires: [OptionalFeature::ReplaceableDefaultQueue.requirement()]);

fn query() -> NegativeTestTable<clGetCommandQueueInfo> {
    NegativeTestTable::new(|s| {
        Ok(clGetCommandQueueInfo {
            command_queue: s.queue().raw(),
            param_name: CL_QUEUE_CONTEXT,
            ..default()
        })
    })
    .query_rows(CL_INVALID_COMMAND_QUEUE)
    .row(
        "size_of_a_host_queue",
        "`CL_QUEUE_SIZE` is queried from a host queue",
        CL_INVALID_COMMAND_QUEUE,
        |c, _| c.param_name = CL_QUEUE_SIZE,
    )
    .since(V3_0)
    .with_requirements(requirement::version(2, 0))
}
register_negative_tests!(query, spec: spec::api("clGetCommandQueueInfo", V1_0), cost: 20);

fn retain() -> NegativeTestTable<clRetainCommandQueue> {
    NegativeTestTable::new(|s| {
        Ok(clRetainCommandQueue {
            command_queue: s.prepare_retain(ObjectKind::Queue, s.queue().raw()),
        })
    })
    .null_row("null_queue", CL_INVALID_COMMAND_QUEUE)
}
register_negative_tests!(retain, spec: spec::api("clRetainCommandQueue", V1_0), cost: 20);

fn release() -> NegativeTestTable<clReleaseCommandQueue> {
    NegativeTestTable::new(|s| {
        Ok(clReleaseCommandQueue {
            command_queue: s.prepare_release(ObjectKind::Queue, s.queue().raw())?,
        })
    })
    .null_row("null_queue", CL_INVALID_COMMAND_QUEUE)
}
register_negative_tests!(release, spec: spec::api("clReleaseCommandQueue", V1_0), cost: 20);
