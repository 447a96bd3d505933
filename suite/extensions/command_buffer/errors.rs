//! The errors of creating, finalising, enqueuing and querying a command buffer.

use crate::extensions::{UNKNOWN_FLAG, UNKNOWN_PROPERTY};
use clvet_cl::ext::*;
use clvet_framework::extension::requirements::{
    command_buffers, command_buffers_from, query_unsupported_queue_properties,
    required_queue_property, unsupported_queue_property,
};
use clvet_framework::extension::{CommandBuffer, create_recording_queue};
use clvet_framework::negative::*;
use clvet_framework::prelude::*;

rules! {
    /// Retaining or releasing a null command buffer returns `CL_INVALID_COMMAND_BUFFER_KHR`.
    COMMAND_BUFFER_NULL_REFERENCE: api("clRetainCommandBufferKHR", V1_2).validation();
}

const INVALID: cl_int = CL_INVALID_COMMAND_BUFFER_KHR;
const INCOMPATIBLE: cl_int = CL_INCOMPATIBLE_COMMAND_QUEUE_KHR;
const FLAGS: cl_properties = CL_COMMAND_BUFFER_FLAGS_KHR;

pub fn create_recording_buffer(s: &CallFixture) -> Result<cl_command_buffer_khr, TestError> {
    Ok(s.keep_alive(CommandBuffer::new(s.context(), 0)?).raw())
}

pub fn create_finalized_buffer(s: &CallFixture) -> Result<cl_command_buffer_khr, TestError> {
    let buffer = s.keep_alive(CommandBuffer::new(s.context(), 0)?);
    buffer.finalize()?;
    Ok(buffer.raw())
}

pub fn create_queue_in(s: &CallFixture, context: &Context) -> Result<cl_command_queue, TestError> {
    Ok(s.keep_alive(create_recording_queue(context, 0)?).raw())
}

fn create() -> NegativeTestTable<clCreateCommandBufferKHR> {
    let one_device =
        Requirement::new("a device without cl_khr_command_buffer_multi_device", |device| {
            Ok(!device.has_extension("cl_khr_command_buffer_multi_device"))
        });
    // The specification has no code for an unknown name, so either code for a bad value is allowed.
    let unknown_name_codes = [CL_INVALID_VALUE, CL_INVALID_PROPERTY];
    NegativeTestTable::new(|s| {
        let queues =
            s.allocate_list(&[create_queue_in(s, s.context())?, create_queue_in(s, s.context())?]);
        Ok(clCreateCommandBufferKHR { num_queues: 1, queues, ..default() })
    })
    .row("no_queues", "`num_queues` is 0", CL_INVALID_VALUE, |c, _| c.num_queues = 0)
    .row(
        "two_queues",
        "`num_queues` is 2 without cl_khr_command_buffer_multi_device",
        CL_INVALID_VALUE,
        |c, _| c.num_queues = 2,
    )
    .with_requirements(one_device)
    .row("null_list", "`queues` is NULL", CL_INVALID_VALUE, |c, _| c.queues = null())
    .row("null_queue", "`queues` holds NULL", CL_INVALID_COMMAND_QUEUE, |c, s| {
        c.queues = s.allocate_list(&[null_mut()])
    })
    .row("unknown_property", "`properties` has an unknown name", unknown_name_codes, |c, s| {
        c.properties = s.allocate_list(&[UNKNOWN_PROPERTY, 1, 0])
    })
    .row(
        "unknown_flag",
        "`CL_COMMAND_BUFFER_FLAGS_KHR` has an unknown bit",
        unknown_name_codes,
        |c, s| c.properties = s.allocate_list(&[FLAGS, UNKNOWN_FLAG, 0]),
    )
    .row("repeated_property", "`properties` has a name twice", CL_INVALID_VALUE, |c, s| {
        c.properties = s.allocate_list(&[FLAGS, 0, FLAGS, 0, 0])
    })
}
register_negative_tests!(
    create,
    spec: spec::api("clCreateCommandBufferKHR", V1_2),
    requires: [command_buffers(0)],
    cost: 20,
);

fn counting(t: &mut Test, is_release: bool) -> TestResult {
    // SAFETY: a null handle is rejected.
    let code = unsafe {
        match is_release {
            true => clReleaseCommandBufferKHR::default().call(),
            false => clRetainCommandBufferKHR::default().call(),
        }
    };
    let name = if is_release { "clReleaseCommandBufferKHR" } else { "clRetainCommandBufferKHR" };
    t.expect_code(&format!("{name}(command_buffer = NULL)"), code, &[INVALID])
}
register!(
    counting,
    rule: COMMAND_BUFFER_NULL_REFERENCE,
    requires: [command_buffers(0)],
    subcases: named([("retain_null", false), ("release_null", true)]),
    cost: 20,
);

fn finalize() -> NegativeTestTable<clFinalizeCommandBufferKHR> {
    NegativeTestTable::new(|s| {
        Ok(clFinalizeCommandBufferKHR { command_buffer: create_recording_buffer(s)? })
    })
    .null_row("null_command_buffer", INVALID)
    .try_row("twice", "`command_buffer` is already finalised", CL_INVALID_OPERATION, |c, s| {
        set(&mut c.command_buffer, create_finalized_buffer(s)?)
    })
    .with_requirements(command_buffers(1))
}
register_negative_tests!(
    finalize,
    spec: spec::api("clFinalizeCommandBufferKHR", V1_2),
    requires: [command_buffers(0)],
    cost: 20,
);

/// Creates a queue with the required properties, and one that command buffers do not support.
fn create_unsupported_queue(s: &CallFixture) -> Result<Queue, TestError> {
    Ok(create_recording_queue(s.context(), query_unsupported_queue_properties(s.device())?)?)
}

/// Replaces the command buffer of `call` with one that is created with `queue`.
fn set_default_queue(
    call: &mut clEnqueueCommandBufferKHR,
    s: &CallFixture,
    queue: &Queue,
) -> TestResult {
    let buffer = s.keep_alive(CommandBuffer::with_queue(queue, &[])?);
    buffer.finalize()?;
    set(&mut call.command_buffer, buffer.raw())
}

fn enqueue() -> NegativeTestTable<clEnqueueCommandBufferKHR> {
    fn set_queues(
        c: &mut clEnqueueCommandBufferKHR,
        s: &CallFixture,
        queues: &[cl_command_queue],
    ) -> TestResult {
        set(&mut c.num_queues, queues.len() as cl_uint)
            .and(set(&mut c.queues, s.allocate_list(queues)))
    }
    // Before 0.9.7, a queue in another context was also an incompatible one.
    let other_context_codes = [CL_INVALID_CONTEXT, INCOMPATIBLE];
    let ratified = command_buffers_from(Revision(1, 0, 0));
    NegativeTestTable::new(|s| {
        Ok(clEnqueueCommandBufferKHR { command_buffer: create_finalized_buffer(s)?, ..default() })
    })
    .enqueue_rows()
    .without_row("null_queue")
    .null_row("null_command_buffer", INVALID)
    .try_row("not_finalized", "`command_buffer` is not finalised", CL_INVALID_OPERATION, |c, s| {
        set(&mut c.command_buffer, create_recording_buffer(s)?)
    })
    .row(
        "null_queue_list",
        "`queues` is NULL and `num_queues` is not 0",
        CL_INVALID_VALUE,
        |c, _| c.num_queues = 1,
    )
    .try_row(
        "uncounted_queue_list",
        "`queues` is not NULL and `num_queues` is 0",
        CL_INVALID_VALUE,
        |c, s| set(&mut c.queues, s.allocate_list(&[create_queue_in(s, s.context())?])),
    )
    .try_row(
        "two_queues",
        "`num_queues` differs from that of the creation of `command_buffer`",
        CL_INVALID_VALUE,
        |c, s| {
            set_queues(c, s, &[create_queue_in(s, s.context())?, create_queue_in(s, s.context())?])
        },
    )
    .try_row("null_queue", "`queues` holds NULL", CL_INVALID_COMMAND_QUEUE, |c, s| {
        set_queues(c, s, &[null_mut()])
    })
    .try_row(
        "other_context_queue",
        "`queues` holds a queue of another context",
        other_context_codes,
        |c, s| set_queues(c, s, &[create_queue_in(s, s.get_foreign_queue()?.context())?]),
    )
    .try_row(
        "unsupported_property",
        "`queues` holds a queue with a property that command buffers do not support",
        INCOMPATIBLE,
        |c, s| set_queues(c, s, &[s.keep_alive(create_unsupported_queue(s)?).raw()]),
    )
    .with_requirements(command_buffers(7))
    .with_requirements(unsupported_queue_property())
    .try_row(
        "missing_property",
        "`queues` holds a queue that lacks a property that command buffers require",
        INCOMPATIBLE,
        |c, s| set_queues(c, s, &[s.keep_alive(Queue::new(s.context(), 0)?).raw()]),
    )
    .with_requirements(command_buffers(7))
    .with_requirements(required_queue_property())
    .try_row(
        "default_queue_unsupported_property",
        "`queues` is NULL and the queue of `command_buffer` has an unsupported property",
        INCOMPATIBLE,
        |c, s| set_default_queue(c, s, &create_unsupported_queue(s)?),
    )
    .with_requirements(ratified.clone())
    .with_requirements(unsupported_queue_property())
    .try_row(
        "default_queue_missing_property",
        "`queues` is NULL and the queue of `command_buffer` lacks a required property",
        INCOMPATIBLE,
        |c, s| set_default_queue(c, s, &Queue::new(s.context(), 0)?),
    )
    .with_requirements(ratified)
    .with_requirements(required_queue_property())
}
register_negative_tests!(
    enqueue,
    spec: spec::api("clEnqueueCommandBufferKHR", V1_2),
    requires: [command_buffers(0)],
    cost: 20,
);

fn query() -> NegativeTestTable<clGetCommandBufferInfoKHR> {
    NegativeTestTable::new(|s| {
        let (command_buffer, param_name) =
            (create_recording_buffer(s)?, CL_COMMAND_BUFFER_STATE_KHR);
        Ok(clGetCommandBufferInfoKHR { command_buffer, param_name, ..default() })
    })
    .query_rows(INVALID)
}
register_negative_tests!(
    query,
    spec: spec::api("clGetCommandBufferInfoKHR", V1_2),
    requires: [command_buffers(0)],
    cost: 20,
);
