//! The queries of a mutable command.

use super::get_requirements;
use crate::extensions::DISPATCH;
use clvet_cl::ext::clGetMutableCommandInfoKHR;
use clvet_cl::format::Enum;
use clvet_cl::info::Query;
use clvet_cl::query;
use clvet_framework::extension::mutable_dispatch::{DispatchFixture, Field};
use clvet_framework::negative::*;
use clvet_framework::prelude::*;

rules! {
    /// A recorded launch reports its queue, its command buffer, its kernel, its `work_dim` and the
    /// type `CL_COMMAND_NDRANGE_KERNEL`.
    MUTABLE_COMMAND_QUERIES: api("mutable-command-info-table", V1_2).query();
    /// A command reports exactly the `properties` that it was recorded with, and no bytes if that
    /// was NULL.
    MUTABLE_COMMAND_PROPERTIES_QUERY: api("CL_MUTABLE_COMMAND_PROPERTIES_ARRAY_KHR", V1_2).query();
    /// A launch reports its offset, global size and local size as `work_dim` values each: those of
    /// its last update, or else the recorded ones.
    MUTABLE_COMMAND_RANGE_QUERIES: api("CL_MUTABLE_DISPATCH_GLOBAL_WORK_OFFSET_KHR", V1_2).query();
}

fn get_info(fixture: &DispatchFixture, param_name: cl_mutable_command_info_khr) -> Query<'_> {
    let command = fixture.launches[0].handle;
    // SAFETY: the handle lives as long as its command buffer.
    unsafe { query!(clGetMutableCommandInfoKHR(command, param_name)) }
}

#[derive(Clone, Copy, Debug)]
enum Property {
    Queue,
    CommandBuffer,
    Kernel,
    Type,
    Dimensions,
}

fn origin(t: &mut Test, property: Property) -> TestResult {
    let fixture = DispatchFixture::new(t, DISPATCH, 1, &[])?;
    let param = match property {
        Property::Queue => CL_MUTABLE_COMMAND_COMMAND_QUEUE_KHR,
        Property::CommandBuffer => CL_MUTABLE_COMMAND_COMMAND_BUFFER_KHR,
        Property::Kernel => CL_MUTABLE_DISPATCH_KERNEL_KHR,
        Property::Type => CL_MUTABLE_COMMAND_COMMAND_TYPE_KHR,
        Property::Dimensions => CL_MUTABLE_DISPATCH_DIMENSIONS_KHR,
    };
    let (label, query) = (&Enum(param).to_string(), get_info(&fixture, param));
    let handle = match property {
        Property::Queue => fixture.command_buffer.queue().raw(),
        Property::CommandBuffer => fixture.command_buffer.raw(),
        Property::Kernel => fixture.kernel.raw(),
        Property::Type => {
            return t.expect_query_value(label, query, Enum(CL_COMMAND_NDRANGE_KERNEL));
        }
        Property::Dimensions => return t.expect_query_value(label, query, 2u32),
    };
    t.expect_query_value(label, query, handle as usize)
}
register!(
    origin,
    rule: MUTABLE_COMMAND_QUERIES,
    requires: get_requirements(&[]),
    subcases: variants([
        Property::Queue,
        Property::CommandBuffer,
        Property::Kernel,
        Property::Type,
        Property::Dimensions,
    ]),
);

fn properties(t: &mut Test, given: &[cl_properties]) -> TestResult {
    let fixture = DispatchFixture::new(t, DISPATCH, 1, given)?;
    let query = get_info(&fixture, CL_MUTABLE_COMMAND_PROPERTIES_ARRAY_KHR);
    let label = "CL_MUTABLE_COMMAND_PROPERTIES_ARRAY_KHR";
    t.expect_value(label, &*t.query_list::<cl_properties>(label, query)?, given)
}
register!(
    properties,
    rule: MUTABLE_COMMAND_PROPERTIES_QUERY,
    requires: get_requirements(&[]),
    subcases: named([
        ("null", &[][..]),
        ("fields", &[CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR, 0, 0]),
    ]),
);

fn range(t: &mut Test, field: Field) -> TestResult {
    let mut fixture = DispatchFixture::new(t, DISPATCH, 1, &[])?;
    let expect_sizes = |fixture: &DispatchFixture, when: &str| {
        let range = fixture.launches[0].range;
        let (param, sizes) = match field {
            Field::Offset => (CL_MUTABLE_DISPATCH_GLOBAL_WORK_OFFSET_KHR, range.offset),
            Field::GlobalSize => (CL_MUTABLE_DISPATCH_GLOBAL_WORK_SIZE_KHR, Some(range.global)),
            _ => (CL_MUTABLE_DISPATCH_LOCAL_WORK_SIZE_KHR, range.local),
        };
        let [x, y, _] = sizes.unwrap_or_default();
        t.expect_query_value(&format!("{} {when}", Enum(param)), get_info(fixture, param), [x, y])
    };
    expect_sizes(&fixture, "as recorded")?;
    if t.is_supported(field.requirement())? {
        fixture.update_launches(&[0], &[field], &mut t.split_rng())?;
        expect_sizes(&fixture, "after an update")?;
    }
    Ok(())
}
register!(
    range,
    rule: MUTABLE_COMMAND_RANGE_QUERIES,
    requires: get_requirements(&[]),
    subcases: variants([Field::Offset, Field::GlobalSize, Field::LocalSize]),
);

fn errors() -> NegativeTestTable<clGetMutableCommandInfoKHR> {
    NegativeTestTable::new(|s| {
        let command = s.keep_alive(DispatchFixture::new(s, DISPATCH, 1, &[])?).launches[0].handle;
        let param_name = CL_MUTABLE_DISPATCH_DIMENSIONS_KHR;
        Ok(clGetMutableCommandInfoKHR { command, param_name, ..default() })
    })
    .query_rows(CL_INVALID_MUTABLE_COMMAND_KHR)
}
register_negative_tests!(
    errors,
    spec: spec::api("clGetMutableCommandInfoKHR", V1_2),
    requires: get_requirements(&[]),
);
