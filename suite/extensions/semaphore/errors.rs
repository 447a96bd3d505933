//! The errors of semaphores.

use super::{device_lists, extension};
use crate::extensions::UNKNOWN_PROPERTY;
use clvet_cl::ext::*;
use clvet_framework::extension::Semaphore;
use clvet_framework::negative::*;
use clvet_framework::prelude::*;

rules! {
    /// Retaining or releasing a null semaphore returns `CL_INVALID_SEMAPHORE_KHR`.
    SEMAPHORE_NULL_REFERENCE: api("_retaining_and_releasing_semaphores", V1_2).validation();
}

const INVALID: cl_int = CL_INVALID_SEMAPHORE_KHR;

fn create() -> NegativeTestTable<clCreateSemaphoreWithPropertiesKHR> {
    const TYPE: cl_properties = Semaphore::TYPE;
    fn allocate_binary_properties(
        s: &CallFixture,
        extra: &[cl_properties],
    ) -> *const cl_properties {
        s.allocate_list(&[&[TYPE, Semaphore::BINARY], extra, &[0]].concat())
    }
    NegativeTestTable::new(|s| {
        let (context, sema_props) = (s.context().raw(), allocate_binary_properties(s, &[]));
        Ok(clCreateSemaphoreWithPropertiesKHR { context, sema_props, ..default() })
    })
    .null_row("null_context", CL_INVALID_CONTEXT)
    .row("null_properties", "`sema_props` is NULL", CL_INVALID_VALUE, |c, _| c.sema_props = null())
    .row("no_type", "`sema_props` lacks `CL_SEMAPHORE_TYPE_KHR`", CL_INVALID_VALUE, |c, s| {
        c.sema_props = s.allocate_list(&[0])
    })
    // The first text of revision 0.9.0 also allowed `CL_INVALID_VALUE` for an invalid property.
    .row("unknown_type", "the type is unknown", CL_INVALID_PROPERTY, |c, s| {
        c.sema_props = s.allocate_list(&[TYPE, 0x7fff_fff0, 0])
    })
    .with_requirements(device_lists())
    .row("unknown_property", "`sema_props` has an unknown name", CL_INVALID_PROPERTY, |c, s| {
        c.sema_props = allocate_binary_properties(s, &[UNKNOWN_PROPERTY, 1])
    })
    .with_requirements(device_lists())
    .row("repeated_property", "`sema_props` has a name twice", CL_INVALID_PROPERTY, |c, s| {
        c.sema_props = allocate_binary_properties(s, &[TYPE, Semaphore::BINARY])
    })
    .with_requirements(device_lists())
    .row("no_device", "the list of devices is empty", CL_INVALID_DEVICE, |c, s| {
        c.sema_props = allocate_binary_properties(s, &[Semaphore::DEVICES, 0])
    })
    .with_requirements(device_lists())
}
register_negative_tests!(
    create,
    spec: spec::api("clCreateSemaphoreWithPropertiesKHR", V1_2),
    requires: [extension()],
    cost: 20,
);

/// The table of a wait, whose semaphore is signalled, or of a signal, whose semaphore is not.
fn create_table<C: Call + Default>(is_wait: bool) -> NegativeTestTable<C> {
    let allocate_semaphore_list = move |s: &CallFixture, queue: &Queue| {
        let semaphores = s.keep_alive([Semaphore::new(queue.context())?]);
        if is_wait {
            Semaphore::enqueue_signal(&*semaphores, queue, &[])?.wait()?;
        }
        let list = s.allocate_list(&[semaphores[0].raw()]).cast_const();
        let get_payload =
            move || semaphores[0].get_info(CL_SEMAPHORE_PAYLOAD_KHR).read_value::<u64>();
        let expected = get_payload()?;
        s.add_postcondition(move |t| {
            t.expect_value("CL_SEMAPHORE_PAYLOAD_KHR", get_payload()?, expected)
        });
        Ok::<_, TestError>(list)
    };
    NegativeTestTable::new(move |s| {
        let mut call = C::default();
        set_argument(&mut call, "command_queue", s.queue().raw())?;
        set_argument(&mut call, "num_sema_objects", 1u32)?;
        set_argument(&mut call, "sema_objects", allocate_semaphore_list(s, s.queue())?)
            .map(|()| call)
    })
    .enqueue_rows()
    .try_row("no_semaphores", "`num_sema_objects` is 0", CL_INVALID_VALUE, |c, _| {
        set_argument(c, "num_sema_objects", 0u32)
    })
    .try_row("null_semaphore", "`sema_objects` holds NULL", INVALID, |c, s| {
        set_argument(c, "sema_objects", s.allocate_list(&[null_mut::<c_void>()]).cast_const())
    })
    .try_row(
        "other_context",
        "`sema_objects` holds a semaphore of another context",
        CL_INVALID_CONTEXT,
        move |c, s| {
            set_argument(c, "sema_objects", allocate_semaphore_list(s, s.get_foreign_queue()?)?)
        },
    )
}

fn wait() -> NegativeTestTable<clEnqueueWaitSemaphoresKHR> {
    create_table(true)
}
register_negative_tests!(
    wait,
    spec: spec::api("clEnqueueWaitSemaphoresKHR", V1_2),
    requires: [extension()],
    cost: 20,
);

fn signal() -> NegativeTestTable<clEnqueueSignalSemaphoresKHR> {
    create_table(false)
}
register_negative_tests!(
    signal,
    spec: spec::api("clEnqueueSignalSemaphoresKHR", V1_2),
    requires: [extension()],
    cost: 20,
);

fn counting(t: &mut Test, is_release: bool) -> TestResult {
    // SAFETY: a null handle is rejected.
    let code = unsafe {
        match is_release {
            true => clReleaseSemaphoreKHR::default().call(),
            false => clRetainSemaphoreKHR::default().call(),
        }
    };
    let name = if is_release { "clReleaseSemaphoreKHR" } else { "clRetainSemaphoreKHR" };
    t.expect_code(&format!("{name}(sema_object = NULL)"), code, &[INVALID])
}
register!(
    counting,
    rule: SEMAPHORE_NULL_REFERENCE,
    requires: [extension()],
    subcases: named([("retain_null", false), ("release_null", true)]),
    cost: 20,
);

fn query() -> NegativeTestTable<clGetSemaphoreInfoKHR> {
    NegativeTestTable::new(|s| {
        let sema_object = s.keep_alive(Semaphore::new(s.context())?).raw();
        Ok(clGetSemaphoreInfoKHR { sema_object, param_name: CL_SEMAPHORE_TYPE_KHR, ..default() })
    })
    .query_rows(INVALID)
}
register_negative_tests!(
    query,
    spec: spec::api("clGetSemaphoreInfoKHR", V1_2),
    requires: [extension()],
    cost: 20,
);
