//! cl_khr_command_buffer_mutable_dispatch: changing a recorded launch between runs.

mod arguments;
mod errors;
mod queries;

use super::DISPATCH;
use clvet_cl::UserEvent;
use clvet_framework::extension::mutable_dispatch::{DispatchFixture, Field};
use clvet_framework::extension::requirements::{mutable_dispatch, simultaneous_use};
use clvet_framework::prelude::*;

rules! {
    /// An update changes the offset, the size or the arguments that it gives, for all later
    /// submissions, and leaves the other fields of the launch as they are.
    MUTABLE_DISPATCH_UPDATE: api("cl_mutable_dispatch_config_khr", V1_2);
    /// Updates of several fields and launches accumulate, and a launch recorded without properties
    /// can be updated in every field that the device supports.
    MUTABLE_DISPATCH_SEQUENCE: api("clUpdateMutableCommandsKHR", V1_2);
    /// An update does not change the arguments of the kernel object that was recorded.
    MUTABLE_DISPATCH_LEAVES_KERNEL: api("mutable-commands", V1_2);
    /// An update applies only to later submissions, so an incomplete one keeps its arguments.
    MUTABLE_DISPATCH_WHILE_PENDING: api("clUpdateMutableCommandsKHR", V1_2);
}

fn get_requirements(fields: &[Field]) -> Vec<Requirement> {
    let common = [mutable_dispatch(0), requirement::compiler(), requirement::group_size(4)];
    common.into_iter().chain(fields.iter().map(|field| field.requirement())).collect()
}

fn update(t: &mut Test, field: Field) -> TestResult {
    let properties = [CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR, field.to_flag(), 0];
    let (mut fixture, mut random) =
        (DispatchFixture::new(t, DISPATCH, 1, &properties)?, t.split_rng());
    (1..=4).try_for_each(|update_index| {
        fixture.update_launches(&[0], &[field], &mut random)?;
        let result = fixture.run_and_verify(t).and_then(|()| fixture.run_and_verify(t));
        result.map_err(|error| error.with_context(&format!("after update {update_index}")))
    })
}
register!(
    update,
    rule: MUTABLE_DISPATCH_UPDATE,
    requires: get_requirements(&[]),
    subcases: variants(Field::OF_MARK).with_requirements(|field| [field.requirement()]),
);

fn sequence(t: &mut Test) -> TestResult {
    let (mut fixture, mut random, mut fields) =
        (DispatchFixture::new(t, DISPATCH, 3, &[])?, t.split_rng(), Vec::new());
    for field in Field::OF_MARK {
        fields.extend(t.is_supported(field.requirement())?.then_some(field));
    }
    if fields.is_empty() {
        return Err(TestError::unsupported("a mutable field"));
    }
    let mut indices = [0, 1, 2];
    (0..t.depth().select(24, 500, 500)).try_for_each(|update_index| {
        random.shuffle(&mut indices);
        random.shuffle(&mut fields);
        let (indices, fields) = (
            &indices[..random.random_range(1..=3)],
            &fields[..random.random_range(1..=fields.len())],
        );
        fixture.update_launches(indices, fields, &mut random)?;
        let context =
            format!("after update {update_index} ({fields:?} of the launches {indices:?})");
        if update_index % 3 == 0 {
            Ok(())
        } else {
            fixture.run_and_verify(t).map_err(|error| error.with_context(&context))
        }
    })
}
register!(sequence, rule: MUTABLE_DISPATCH_SEQUENCE, requires: get_requirements(&[]));

fn leaves_the_kernel(t: &mut Test) -> TestResult {
    let mut fixture = DispatchFixture::new(t, DISPATCH, 1, &[])?;
    let recorded = fixture.launches[0];
    fixture.update_launches(&[0], &[Field::Arguments], &mut t.split_rng())?;
    t.launch(&fixture.kernel, recorded.range, &[])?;
    fixture.verify_grids(t, &[recorded])
}
register!(
    leaves_the_kernel,
    rule: MUTABLE_DISPATCH_LEAVES_KERNEL,
    requires: get_requirements(&[Field::Arguments]),
);

fn while_pending(t: &mut Test) -> TestResult {
    let flags = CL_COMMAND_BUFFER_MUTABLE_KHR | CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR;
    let mut fixture = DispatchFixture::record(t, DISPATCH, flags, 1, &[])?;
    let (first, user_event) = (fixture.launches[0], UserEvent::new(t.context())?);
    fixture.command_buffer.finalize()?;
    fixture.command_buffer.enqueue(None, &[&user_event])?;
    fixture.update_launches(&[0], &[Field::Arguments], &mut t.split_rng())?;
    fixture.command_buffer.enqueue(None, &[])?;
    user_event.complete()?;
    fixture.command_buffer.queue().finish()?;
    fixture.verify_grids(t, &[first, fixture.launches[0]])
}
register!(
    while_pending,
    rule: MUTABLE_DISPATCH_WHILE_PENDING,
    requires: get_requirements(&[Field::Arguments]).into_iter().chain([simultaneous_use()]),
);
