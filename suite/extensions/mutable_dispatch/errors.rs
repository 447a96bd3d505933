//! The errors of updating a launch, and of recording a mutable one.

use super::get_requirements;
use crate::extensions::DISPATCH;
use clvet_cl::ext::*;
use clvet_framework::extension::mutable_dispatch::*;
use clvet_framework::extension::{CommandBuffer, create_recording_queue};
use clvet_framework::negative::*;
use clvet_framework::prelude::*;

rules! {
    /// `clUpdateMutableCommandsKHR` fails if one of its configurations is invalid, and then keeps
    /// none of their changes.
    MUTABLE_DISPATCH_ATOMIC_UPDATE: api("clUpdateMutableCommandsKHR", V1_2).validation();
}

type Update = clUpdateMutableCommandsKHR;

const FIELDS: cl_properties = CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR;

/// Creates an update of the first launch that changes nothing.
fn create_empty_update(s: &CallFixture, fixture: &DispatchFixture) -> Update {
    Update {
        command_buffer: fixture.command_buffer.raw(),
        num_configs: 1,
        config_types: s.allocate_list(&[CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR; 2]),
        configs: s.allocate_list(
            &[s.allocate_list(&[create_empty_config(fixture.launches[0].handle)]); 2],
        ),
    }
}

/// Creates an empty update, with the postcondition that the launch runs as it was recorded.
fn create_checked_update(
    s: &CallFixture,
    properties: &[cl_properties],
) -> Result<Update, TestError> {
    let fixture = s.keep_alive(DispatchFixture::new(s, DISPATCH, 1, properties)?);
    let call = create_empty_update(s, &fixture);
    s.add_postcondition(move |t| fixture.run_and_verify(t));
    Ok(call)
}

fn get_first_config(call: &mut Update) -> &mut DispatchConfig {
    // SAFETY: the fixture owns the list and the configuration, and nothing else refers to them.
    unsafe { &mut **call.configs }
}

fn set_arg_list(call: &mut Update, s: &CallFixture, arg: DispatchArg) {
    (get_first_config(call).num_args, get_first_config(call).arg_list) =
        (1, s.allocate_list(&[arg]));
}

fn allocate_arg(s: &CallFixture, arg_index: cl_uint, arg_size: usize) -> DispatchArg {
    DispatchArg { arg_index, arg_size, arg_value: s.allocate_host(8) }
}

fn allocate_sizes(call: &mut Update, s: &CallFixture, sizes: [usize; 2]) -> *const usize {
    get_first_config(call).work_dim = 2;
    s.allocate_list(&sizes)
}

fn update() -> NegativeTestTable<Update> {
    NegativeTestTable::new(|s| create_checked_update(s, &[]))
        .null_row("null_command_buffer", CL_INVALID_COMMAND_BUFFER_KHR)
        .try_row(
            "not_finalized",
            "`command_buffer` is not finalised",
            CL_INVALID_OPERATION,
            |c, s| {
                let fixture = s.keep_alive(DispatchFixture::record(
                    s,
                    DISPATCH,
                    CL_COMMAND_BUFFER_MUTABLE_KHR,
                    1,
                    &[],
                )?);
                set(c, create_empty_update(s, &fixture))
            },
        )
        .try_row(
            "immutable",
            "`command_buffer` lacks `CL_COMMAND_BUFFER_MUTABLE_KHR`",
            CL_INVALID_OPERATION,
            |c, s| {
                let buffer = s.keep_alive(CommandBuffer::new(s.context(), 0)?);
                buffer.finalize()?;
                set(c, Update { command_buffer: buffer.raw(), ..default() })
            },
        )
        .row(
            "null_types",
            "`config_types` is NULL and `num_configs` is not 0",
            CL_INVALID_VALUE,
            |c, _| c.config_types = null(),
        )
        .row(
            "null_configs",
            "`configs` is NULL and `num_configs` is not 0",
            CL_INVALID_VALUE,
            |c, _| c.configs = null_mut(),
        )
        .row(
            "uncounted_configs",
            "`configs` is not NULL and `num_configs` is 0",
            CL_INVALID_VALUE,
            |c, _| c.num_configs = 0,
        )
        .row("unknown_type", "`config_types` holds an unknown type", CL_INVALID_VALUE, |c, s| {
            c.config_types = s.allocate_list(&[0x7fff_fff0])
        })
        .row("null_config", "`configs` holds NULL", CL_INVALID_VALUE, |c, s| {
            c.configs = s.allocate_list(&[null_mut()])
        })
        .row("null_command", "`command` is NULL", CL_INVALID_MUTABLE_COMMAND_KHR, |c, _| {
            get_first_config(c).command = null_mut()
        })
        .try_row(
            "foreign_command",
            "`command` is of another command buffer",
            CL_INVALID_MUTABLE_COMMAND_KHR,
            |c, s| {
                set(
                    &mut get_first_config(c).command,
                    s.keep_alive(DispatchFixture::new(s, DISPATCH, 1, &[])?).launches[0].handle,
                )
            },
        )
        .row(
            "other_dimensions",
            "`work_dim` is neither 0 nor the recorded one",
            CL_INVALID_OPERATION,
            |c, _| get_first_config(c).work_dim = 1,
        )
        .row(
            "null_arguments",
            "`arg_list` is NULL and `num_args` is not 0",
            CL_INVALID_VALUE,
            |c, _| get_first_config(c).num_args = 1,
        )
        .with_requirements(Field::Arguments.requirement())
        .row(
            "uncounted_arguments",
            "`arg_list` is not NULL and `num_args` is 0",
            CL_INVALID_VALUE,
            |c, s| get_first_config(c).arg_list = s.allocate_list(&[allocate_arg(s, 1, 4)]),
        )
        .row(
            "null_svm_arguments",
            "`arg_svm_list` is NULL and `num_svm_args` is not 0",
            CL_INVALID_VALUE,
            |c, _| get_first_config(c).num_svm_args = 1,
        )
        .with_requirements(Field::Arguments.requirement())
        .row(
            "null_exec_infos",
            "`exec_info_list` is NULL and `num_exec_infos` is not 0",
            CL_INVALID_VALUE,
            |c, _| get_first_config(c).num_exec_infos = 1,
        )
        .with_requirements(Field::ExecInfo.requirement())
        .row(
            "argument_index",
            "`arg_index` is past the last argument",
            CL_INVALID_ARG_INDEX,
            |c, s| set_arg_list(c, s, allocate_arg(s, 2, 4)),
        )
        .with_requirements(Field::Arguments.requirement())
        .row(
            "argument_size",
            "`arg_size` is not the size of the argument",
            CL_INVALID_ARG_SIZE,
            |c, s| set_arg_list(c, s, allocate_arg(s, 1, 8)),
        )
        .with_requirements(Field::Arguments.requirement())
        .row(
            "uneven_groups",
            "the new `global_work_size` makes the work-groups non-uniform",
            [CL_INVALID_OPERATION, CL_INVALID_WORK_GROUP_SIZE],
            |c, s| get_first_config(c).global_work_size = allocate_sizes(c, s, [5, 4]),
        )
        .with_requirements(Field::GlobalSize.requirement())
        .with_valid_call(|s| create_checked_update(s, &[FIELDS, 0, 0]))
        .row(
            "fixed_offset",
            "it sets an offset that is not updatable",
            CL_INVALID_OPERATION,
            |c, s| get_first_config(c).global_work_offset = allocate_sizes(c, s, [0, 0]),
        )
        .row(
            "fixed_global_size",
            "it sets a global size that is not updatable",
            CL_INVALID_OPERATION,
            |c, s| get_first_config(c).global_work_size = allocate_sizes(c, s, [2, 2]),
        )
        .row(
            "fixed_local_size",
            "it sets a local size that is not updatable",
            CL_INVALID_OPERATION,
            |c, s| get_first_config(c).local_work_size = allocate_sizes(c, s, [1, 1]),
        )
        .row(
            "fixed_arguments",
            "it sets arguments that are not updatable",
            CL_INVALID_OPERATION,
            |c, s| set_arg_list(c, s, allocate_arg(s, 1, 4)),
        )
}
register_negative_tests!(
    update,
    spec: spec::api("clUpdateMutableCommandsKHR", V1_2),
    requires: get_requirements(&[]),
);

fn all_or_nothing(t: &mut Test) -> TestResult {
    let fixture = DispatchFixture::new(t, DISPATCH, 2, &[])?;
    let (valid, invalid) = ([create_arg(1, &55u32)], [create_arg(2, &55u32)]);
    let mut configs = [(0, &valid), (1, &invalid)]
        .map(|(index, args)| create_args_config(fixture.launches[index].handle, args));
    // SAFETY: the values outlive the call.
    let result = unsafe { fixture.command_buffer.update(&mut configs) };
    t.expect(result.is_err(), || {
        "clUpdateMutableCommandsKHR succeeded with arg_index past the last argument".into()
    })?;
    fixture
        .run_and_verify(t)
        .map_err(|error| error.with_context("after clUpdateMutableCommandsKHR failed"))
}
register!(
    all_or_nothing,
    rule: MUTABLE_DISPATCH_ATOMIC_UPDATE,
    requires: get_requirements(&[Field::Arguments]),
);

fn record() -> NegativeTestTable<clCommandNDRangeKernelKHR> {
    const NO_MORE_GROUPS: cl_properties = CL_MUTABLE_DISPATCH_ASSERT_NO_ADDITIONAL_WORK_GROUPS_KHR;
    fn create_launch_call(
        s: &CallFixture,
        properties: &[cl_properties],
    ) -> Result<clCommandNDRangeKernelKHR, TestError> {
        let kernel = s.keep_alive(DispatchFixture::new(s, DISPATCH, 1, &[])?).kernel.raw();
        let buffer = s.keep_alive(CommandBuffer::with_queue(
            &create_recording_queue(s.context(), 0)?,
            properties,
        )?);
        Ok(clCommandNDRangeKernelKHR {
            command_buffer: buffer.raw(),
            kernel,
            work_dim: 1,
            global_work_size: s.allocate_list(&[4]),
            local_work_size: s.allocate_list(&[2]),
            mutable_handle: s.allocate_list(&[null_mut()]),
            ..default()
        })
    }
    let [flags, mutable] = [CL_COMMAND_BUFFER_FLAGS_KHR, CL_COMMAND_BUFFER_MUTABLE_KHR];
    NegativeTestTable::new(move |s| {
        let properties = s.allocate_list(&[CL_MUTABLE_DISPATCH_ASSERTS_KHR, NO_MORE_GROUPS, 0]);
        Ok(clCommandNDRangeKernelKHR { properties, ..create_launch_call(s, &[flags, mutable, 0])? })
    })
    .row(
        "assertion_without_local_size",
        "`local_work_size` is NULL and `properties` asserts no more work-groups",
        CL_INVALID_VALUE,
        |c, _| c.local_work_size = null(),
    )
    .try_row(
        "unsupported_field",
        "`properties` makes a field updatable that the device cannot update",
        CL_INVALID_OPERATION,
        |c, s| {
            let param = CL_DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR;
            let unsupported_fields =
                !s.device().get_info(param).read_value::<cl_bitfield>()? & 0x1f;
            if unsupported_fields == 0 {
                return Err(TestError::unsupported("a field that is not mutable"));
            }
            set(&mut c.properties, s.allocate_list(&[FIELDS, unsupported_fields, 0]))
        },
    )
    .with_valid_call(move |s| {
        create_launch_call(
            s,
            &[flags, mutable, CL_COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS_KHR, NO_MORE_GROUPS, 0],
        )
    })
    .row(
        "shared_assertion_without_local_size",
        "`local_work_size` is NULL and `command_buffer` asserts no more work-groups",
        CL_INVALID_VALUE,
        |c, _| c.local_work_size = null(),
    )
}
register_negative_tests!(
    record,
    spec: spec::api("clCommandNDRangeKernelKHR", V1_2),
    requires: get_requirements(&[]),
);
