//! The errors of creating, retaining, releasing and querying contexts.

use super::list_context_properties;
use crate::runtime::buffer::errors::UNKNOWN_FLAG;
use clvet_cl::ObjectKind;
use clvet_framework::negative::*;
use clvet_framework::platform::{BalancedReferences, find_absent_device_type, ignore_destruction};
use clvet_framework::prelude::*;

/// The rows of both entry points that create a context.
macro_rules! add_creation_rows {
    ($table:expr) => {
        $table
            .row(
                "data_without_callback",
                "`pfn_notify` is NULL and `user_data` is not",
                CL_INVALID_VALUE,
                |c, s| c.user_data = s.allocate_host(1),
            )
            .row(
                "unknown_property",
                "`properties` has an unknown name",
                CL_INVALID_PROPERTY,
                |c, s| {
                    c.properties = s.allocate_list(&list_context_properties(s, &[0x7fff_fff0, 1]))
                },
            )
            .since(V1_1)
            .row(
                "repeated_property",
                "`properties` has a name twice",
                CL_INVALID_PROPERTY,
                |c, s| {
                    c.properties = s.allocate_list(&list_context_properties(
                        s,
                        &list_context_properties(s, &[])[..2],
                    ))
                },
            )
            .since(V1_1)
            .row(
                "user_sync_not_boolean",
                "`CL_CONTEXT_INTEROP_USER_SYNC` is not a `cl_bool`",
                CL_INVALID_PROPERTY,
                |c, s| {
                    c.properties = s.allocate_list(&list_context_properties(
                        s,
                        &[CL_CONTEXT_INTEROP_USER_SYNC, isize::MAX],
                    ))
                },
            )
            .since(V1_2)
            .row(
                "null_platform",
                "`CL_CONTEXT_PLATFORM` is NULL",
                [CL_INVALID_PLATFORM, CL_INVALID_PROPERTY],
                |c, s| c.properties = s.allocate_list(&[CL_CONTEXT_PLATFORM, 0, 0]),
            )
    };
}

fn create() -> NegativeTestTable<clCreateContext> {
    let table = NegativeTestTable::new(|s| {
        let (properties, devices) = (
            s.allocate_list(&list_context_properties(s, &[])),
            s.allocate_list(&[s.device().raw(), null_mut()]),
        );
        Ok(clCreateContext { properties, num_devices: 1, devices, ..default() })
    });
    add_creation_rows!(table)
        .row("no_devices", "`num_devices` is 0", CL_INVALID_VALUE, |c, _| c.num_devices = 0)
        .row("null_list", "`devices` is NULL", CL_INVALID_VALUE, |c, _| c.devices = null())
        .row("null_device", "`devices[0]` is NULL", CL_INVALID_DEVICE, |c, s| {
            c.devices = s.allocate_list(&[null_mut()])
        })
        .row("null_second_device", "`devices[1]` is NULL", CL_INVALID_DEVICE, |c, _| {
            c.num_devices = 2
        })
}
register_negative_tests!(create, spec: spec::api("clCreateContext", V1_0));

fn create_from_type() -> NegativeTestTable<clCreateContextFromType> {
    let table = NegativeTestTable::new(|s| {
        let properties = s.allocate_list(&list_context_properties(s, &[]));
        Ok(clCreateContextFromType { properties, device_type: CL_DEVICE_TYPE_DEFAULT, ..default() })
    });
    add_creation_rows!(table)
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
            [CL_DEVICE_NOT_FOUND, CL_DEVICE_NOT_AVAILABLE],
            |c, s| set(&mut c.device_type, find_absent_device_type(s)?),
        )
}
register_negative_tests!(create_from_type, spec: spec::api("clCreateContextFromType", V1_0));

fn query() -> NegativeTestTable<clGetContextInfo> {
    NegativeTestTable::new(|s| {
        Ok(clGetContextInfo {
            context: s.context().raw(),
            param_name: CL_CONTEXT_DEVICES,
            ..default()
        })
    })
    .query_rows(CL_INVALID_CONTEXT)
}
register_negative_tests!(query, spec: spec::api("clGetContextInfo", V1_0), cost: 20);

fn retain() -> NegativeTestTable<clRetainContext> {
    NegativeTestTable::new(|s| {
        Ok(clRetainContext { context: s.prepare_retain(ObjectKind::Context, s.context().raw()) })
    })
    .null_row("null_context", CL_INVALID_CONTEXT)
}
register_negative_tests!(retain, spec: spec::api("clRetainContext", V1_0), cost: 20);

fn release() -> NegativeTestTable<clReleaseContext> {
    NegativeTestTable::new(|s| {
        Ok(clReleaseContext { context: s.prepare_release(ObjectKind::Context, s.context().raw())? })
    })
    .null_row("null_context", CL_INVALID_CONTEXT)
}
register_negative_tests!(release, spec: spec::api("clReleaseContext", V1_0), cost: 20);

fn set_destructor() -> NegativeTestTable<clSetContextDestructorCallback> {
    NegativeTestTable::new(|s| {
        let (context, pfn_notify) =
            (s.get_foreign_queue()?.context().raw(), Some(ignore_destruction as _));
        Ok(clSetContextDestructorCallback { context, pfn_notify, ..default() })
    })
    .null_row("null_context", CL_INVALID_CONTEXT)
    .row("null_callback", "`pfn_notify` is NULL", CL_INVALID_VALUE, |c, _| c.pfn_notify = None)
}
register_negative_tests!(set_destructor, spec: spec::api("clSetContextDestructorCallback", V3_0), requires: [requirement::version(3, 0)], cost: 20);
