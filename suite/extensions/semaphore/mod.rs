//! cl_khr_semaphore: binary semaphores between queues.
//!
//! An enqueue of a wait or a signal may block, so a signal is always enqueued before its wait, and
//! only an event that another thread completes delays one.

mod errors;

use super::SCRAMBLE;
use clvet_cl::ext::*;
use clvet_cl::format::{Enum, ExecutionStatus, SemaphoreType};
use clvet_framework::extension::requirements::revisions;
use clvet_framework::extension::{DelayedEvent, Semaphore};
use clvet_framework::platform::{OptionalFeature, expect_reference_counts, second_root_device};
use clvet_framework::prelude::*;
use clvet_oracle::memory::scramble;
use std::slice::from_ref;

rules! {
    /// The semaphore types of a device and of its platform can be queried, and those of the device
    /// include the binary type and all those of the platform.
    SEMAPHORE_TYPES: api("CL_DEVICE_SEMAPHORE_TYPES_KHR", V1_2).query();
    /// A device with cl_khr_semaphore reports at least the binary semaphore type.
    SEMAPHORE_TYPES_OF_EACH_DEVICE: api("CL_DEVICE_SEMAPHORE_TYPES_KHR", V1_2).query().open(
        "Only one device of a platform has to report a semaphore type, and the platform has \
         another device."
    );
    /// A new binary semaphore reports its context, its type, its device, the properties that it was
    /// created with, and the payload 0.
    SEMAPHORE_QUERIES: api("semaphore-info-table", V1_2).query();
    /// The reference count of a semaphore starts at 1, and each retain or release changes it by 1.
    SEMAPHORE_REFERENCE_COUNT: api("CL_SEMAPHORE_REFERENCE_COUNT_KHR", V1_2).query();
    /// A binary semaphore can be signalled and waited for repeatedly.
    SEMAPHORE_REUSE: api("clEnqueueWaitSemaphoresKHR", V1_2);
    /// The event of a signal has the type `CL_COMMAND_SEMAPHORE_SIGNAL_KHR`, and that of a wait
    /// `CL_COMMAND_SEMAPHORE_WAIT_KHR`.
    SEMAPHORE_COMMAND_TYPE: api("CL_COMMAND_SEMAPHORE_WAIT_KHR", V1_2).query();
    /// `CL_SEMAPHORE_PAYLOAD_KHR` of a binary semaphore is 1 once the event of its signal is
    /// complete.
    SEMAPHORE_PAYLOAD_AFTER_SIGNAL: api("CL_SEMAPHORE_PAYLOAD_KHR", V1_2).query();
    /// `CL_SEMAPHORE_PAYLOAD_KHR` of a binary semaphore is 0 once the event of its wait is
    /// complete.
    SEMAPHORE_PAYLOAD_AFTER_WAIT: api("CL_SEMAPHORE_PAYLOAD_KHR", V1_2).query().open(
        "The specification says that a semaphore can be signalled again after a wait, but not \
         that the wait makes it unsignalled."
    );
    /// A wait completes only after the events in its wait list and the signals of all its
    /// semaphores, even if the application has released these, and a signal only after its own wait
    /// list.
    SEMAPHORE_WAITS: api("clEnqueueWaitSemaphoresKHR", V1_2);
    /// A command that follows the wait for a semaphore sees the writes of the commands in another
    /// queue that its signal followed.
    SEMAPHORE_ORDERS_QUEUES: api("clEnqueueWaitSemaphoresKHR", V1_2);
}

const NAME: &str = "cl_khr_semaphore";

const BINARY: SemaphoreType = SemaphoreType(CL_SEMAPHORE_TYPE_BINARY_KHR);

/// Every revision so far has the same signatures.
fn extension() -> Requirement {
    revisions(NAME, Revision(0, 9, 0)..Revision(2, 0, 0))
}

/// `CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR` was added in 0.9.1.
fn device_lists() -> Requirement {
    revisions(NAME, Revision(0, 9, 1)..Revision(2, 0, 0))
}

fn types(t: &mut Test) -> TestResult {
    let device_types = t.query_list::<SemaphoreType>(
        "CL_DEVICE_SEMAPHORE_TYPES_KHR",
        t.device().get_info(CL_DEVICE_SEMAPHORE_TYPES_KHR),
    )?;
    let query = t.device().get_platform_info(CL_PLATFORM_SEMAPHORE_TYPES_KHR);
    let platform_types = t.query_list::<SemaphoreType>("CL_PLATFORM_SEMAPHORE_TYPES_KHR", query)?;
    let has_all = platform_types.iter().chain([&BINARY]).all(|kind| device_types.contains(kind));
    let is_open = device_types.is_empty() && t.is_supported(second_root_device())?;
    let rule = if is_open { SEMAPHORE_TYPES_OF_EACH_DEVICE } else { SEMAPHORE_TYPES };
    t.expect(has_all, || {
        format!(
            "CL_DEVICE_SEMAPHORE_TYPES_KHR is {device_types:?}, expected {BINARY} and all of \
             CL_PLATFORM_SEMAPHORE_TYPES_KHR {platform_types:?}"
        )
    })
    .map_err(|error| error.with_rule(rule))
}
register!(types, rule: SEMAPHORE_TYPES, requires: [extension()], cost: 20);

fn queries(t: &mut Test, has_device_list: bool) -> TestResult {
    let device = t.device().raw() as usize;
    let list = if has_device_list { &[Semaphore::DEVICES, device as u64, 0][..] } else { &[] };
    let properties = [&[Semaphore::TYPE, Semaphore::BINARY], list, &[0]].concat();
    let semaphore = Semaphore::with_properties(t.context(), &properties)?;
    t.expect_query_value(
        "CL_SEMAPHORE_CONTEXT_KHR",
        semaphore.get_info(CL_SEMAPHORE_CONTEXT_KHR),
        t.context().raw() as usize,
    )?;
    t.expect_query_value(
        "CL_SEMAPHORE_TYPE_KHR",
        semaphore.get_info(CL_SEMAPHORE_TYPE_KHR),
        BINARY,
    )?;
    t.expect_query_value(
        "CL_SEMAPHORE_PAYLOAD_KHR",
        semaphore.get_info(CL_SEMAPHORE_PAYLOAD_KHR),
        0u64,
    )?;
    if has_device_list {
        t.expect_query_value(
            "CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR",
            semaphore.get_info(CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR),
            device,
        )?;
    }
    let actual = t.query_list(
        "CL_SEMAPHORE_PROPERTIES_KHR",
        semaphore.get_info(CL_SEMAPHORE_PROPERTIES_KHR),
    )?;
    t.expect_value("CL_SEMAPHORE_PROPERTIES_KHR", actual, properties)
}
register!(
    queries,
    rule: SEMAPHORE_QUERIES,
    requires: [extension()],
    subcases: named([("plain", false), ("with_device", true)])
        .with_requirements(|has_device_list| has_device_list.then(device_lists)),
    cost: 20,
);

fn references(t: &mut Test) -> TestResult {
    let semaphore = Semaphore::new(t.context())?;
    let count = semaphore.get_info(CL_SEMAPHORE_REFERENCE_COUNT_KHR);
    // SAFETY: the semaphore is live, and these are its functions.
    unsafe {
        let retain = |sema_object| clRetainSemaphoreKHR { sema_object }.call();
        let release = |sema_object| clReleaseSemaphoreKHR { sema_object }.call();
        expect_reference_counts(t, semaphore.raw(), count, [retain, release], 1)
    }
}
register!(references, rule: SEMAPHORE_REFERENCE_COUNT, requires: [extension()], cost: 20);

fn signal_and_wait(t: &mut Test) -> TestResult {
    let semaphores = [Semaphore::new(t.context())?];
    let expect_result = |event: Event, command_type: cl_command_type, payload: u64| {
        event.wait()?;
        t.check_rule(SEMAPHORE_COMMAND_TYPE, || {
            let query = event.get_info(CL_EVENT_COMMAND_TYPE);
            t.expect_query_value("CL_EVENT_COMMAND_TYPE", query, Enum(command_type))
        })?;
        let rule = if payload == 0 {
            SEMAPHORE_PAYLOAD_AFTER_WAIT
        } else {
            SEMAPHORE_PAYLOAD_AFTER_SIGNAL
        };
        t.check_rule(rule, || {
            let query = semaphores[0].get_info(CL_SEMAPHORE_PAYLOAD_KHR);
            t.expect_query_value("CL_SEMAPHORE_PAYLOAD_KHR", query, payload)
        })
    };
    (0..3).try_for_each(|_| {
        expect_result(
            Semaphore::enqueue_signal(&semaphores, t.queue(), &[])?,
            CL_COMMAND_SEMAPHORE_SIGNAL_KHR,
            1,
        )?;
        expect_result(
            Semaphore::enqueue_wait(&semaphores, t.queue(), &[])?,
            CL_COMMAND_SEMAPHORE_WAIT_KHR,
            0,
        )
    })
}
register!(signal_and_wait, rule: SEMAPHORE_REUSE, requires: [extension()], cost: 20);

/// The dependency of a wait that is delayed.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Dependency {
    /// The only signal, through its wait list.
    Signal,
    /// One of several signals, which come from queues of their own.
    FirstSignal,
    LastSignal,
    /// An event in its own wait list.
    Event,
    /// The only signal, of a semaphore that is released meanwhile.
    SignalAfterRelease,
}

fn waits_for(t: &mut Test, dependency: Dependency) -> TestResult {
    let count =
        if matches!(dependency, Dependency::FirstSignal | Dependency::LastSignal) { 3 } else { 1 };
    let mut semaphores =
        (0..count).map(|_| Semaphore::new(t.context())).collect::<Result<Vec<_>, _>>()?;
    let queues = (0..count).map(|_| Queue::new(t.context(), 0)).collect::<Result<Vec<_>, _>>()?;
    let delayed_event = DelayedEvent::new(t.context())?;
    let get_wait_list = |is_delayed| if is_delayed { vec![&*delayed_event] } else { Vec::new() };
    for (index, (semaphore, queue)) in semaphores.iter().zip(&queues).enumerate() {
        let is_delayed = dependency != Dependency::Event
            && index == if dependency == Dependency::LastSignal { 2 } else { 0 };
        Semaphore::enqueue_signal(from_ref(semaphore), queue, &get_wait_list(is_delayed))?;
    }
    let wait_event = Semaphore::enqueue_wait(
        &semaphores,
        t.queue(),
        &get_wait_list(dependency == Dependency::Event),
    )?;
    semaphores.retain(|_| dependency != Dependency::SignalAfterRelease);
    wait_event.wait()?;
    let status = delayed_event.get_status()?;
    queues.iter().try_for_each(Queue::finish)?;
    let label = "CL_EVENT_COMMAND_EXECUTION_STATUS of a dependency of the completed \
                 clEnqueueWaitSemaphoresKHR";
    t.expect_value(label, ExecutionStatus(status), ExecutionStatus(CL_COMPLETE))
}
register!(
    waits_for,
    rule: SEMAPHORE_WAITS,
    requires: [extension()],
    subcases: variants([
        Dependency::Signal,
        Dependency::FirstSignal,
        Dependency::LastSignal,
        Dependency::Event,
        Dependency::SignalAfterRelease,
    ]),
);

/// Two queues alternately write one buffer, with only semaphores between them.
fn relay(t: &mut Test, properties: cl_command_queue_properties) -> TestResult {
    let mut expected = t.generate_random::<u8>(4096);
    let (data, kernel) = (t.create_inout_buffer(&expected)?, t.build_kernel(SCRAMBLE, "scramble")?);
    let queues = [Queue::new(t.context(), properties)?, Queue::new(t.context(), properties)?];
    let create_pair =
        || Ok::<_, TestError>([Semaphore::new(t.context())?, Semaphore::new(t.context())?]);
    let (semaphores, delayed_event) =
        ([create_pair()?, create_pair()?], DelayedEvent::new(t.context())?);
    let mut last = Event::clone(&delayed_event);
    for step in 0..8u8 {
        let (current, next) = (usize::from(step % 2), usize::from(1 - step % 2));
        kernel.set_args(&[&data, &0u32, &data, &0u32, &step])?;
        let launch =
            queues[current].enqueue_kernel(&kernel, Range::new([4096]).local([1]), &[&last])?;
        let wait_list = if properties == 0 { vec![] } else { vec![&launch] };
        Semaphore::enqueue_signal(&semaphores[current], &queues[current], &wait_list)?;
        // A semaphore's second wait must follow its first, even on an out-of-order queue.
        if properties != 0 {
            queues[next].enqueue_barrier(&[])?;
        }
        last = Semaphore::enqueue_wait(&semaphores[current], &queues[next], &[])?;
        expected = scramble(&expected, step);
    }
    queues.iter().try_for_each(Queue::finish)?;
    t.expect_eq("buffer to of kernel scramble", &data.read()?, &expected)
}
register!(
    relay,
    rule: SEMAPHORE_ORDERS_QUEUES,
    requires: [extension(), requirement::compiler()],
    subcases: named([("in_order", 0), ("out_of_order", CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)])
        .with_requirements(|&properties| {
            (properties != 0).then(|| OptionalFeature::OutOfOrderQueues.requirement())
        }),
);
