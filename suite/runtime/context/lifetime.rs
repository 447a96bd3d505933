//! When a context is destroyed.

use clvet_cl::calls::clEnqueueReadBuffer;
use clvet_cl::raw::{clReleaseContext, clRetainContext, clSetContextDestructorCallback};
use clvet_cl::{Object, call, create, execute};
use clvet_framework::platform::{DestructorLog, expect_reference_counts};
use clvet_framework::prelude::*;
use std::ptr::null_mut;

rules! {
    /// `clRetainContext` adds 1 to `CL_CONTEXT_REFERENCE_COUNT`, and `clReleaseContext` subtracts
    /// 1.
    CONTEXT_REFERENCES: api("clRetainContext", V1_0).query();
    /// The destructor callbacks of a context are called with that context, once each and newest
    /// first, when it and all its objects have been released.
    CONTEXT_DESTRUCTORS: api("clSetContextDestructorCallback", V3_0);
    /// A queue and a buffer remain usable after the application has released their context.
    CONTEXT_OUTLIVES_RELEASE: api("clReleaseContext", V1_0);
}

fn references(t: &mut Test) -> TestResult {
    let context = Context::new(t.device())?;
    let count = context.get_info(CL_CONTEXT_REFERENCE_COUNT);
    // SAFETY: the context is live.
    unsafe {
        expect_reference_counts(t, context.raw(), count, [clRetainContext, clReleaseContext], 1)
    }
}
register!(references, rule: CONTEXT_REFERENCES);

/// The last object that keeps a context alive.
#[derive(Clone, Copy, Debug)]
enum Retainer {
    Reference,
    Queue,
    Buffer,
    Event,
    Program,
}

impl Retainer {
    fn create(self, context: &Context) -> clvet_cl::Result<Object> {
        let (raw, device, mut source) = (context.raw(), context.device().raw(), c" ".as_ptr());
        // SAFETY: the context is live, and the source is one C string.
        unsafe {
            match self {
                Self::Reference => {
                    call!(clRetainContext(raw))?;
                    Object::adopt(clvet_cl::ObjectKind::Context, "clRetainContext", raw)
                }
                Self::Queue => create!(Queue, clCreateCommandQueue(raw, device, 0)),
                Self::Buffer => create!(Memory, clCreateBuffer(raw, 0, 64, null_mut())),
                Self::Event => {
                    let event = create!(Event, clCreateUserEvent(raw))?;
                    call!(clSetUserEventStatus(event.raw(), CL_COMPLETE)).map(|()| event)
                }
                Self::Program => create!(
                    Program,
                    clCreateProgramWithSource(raw, 1, &mut source, std::ptr::null())
                ),
            }
        }
    }
}

fn destructors(t: &mut Test, retainer: Retainer) -> TestResult {
    let (context, log) = (Context::new(t.device())?, DestructorLog::default());
    for id in 1..=3 {
        // SAFETY: the context is live.
        unsafe { log.register_callback(clSetContextDestructorCallback, context.raw(), id) }?;
    }
    let object = retainer.create(&context)?;
    // Any release may now be the one that destroys a context, which can take seconds.
    t.extend_timeout();
    drop(context);
    log.expect_calls(t, "while an object references the context", &[])?;
    drop(object);
    log.expect_calls(t, "after the last release", &[3, 2, 1])
}
register!(
    destructors,
    rule: CONTEXT_DESTRUCTORS,
    requires: [requirement::version(3, 0)],
    subcases: variants([
        Retainer::Reference,
        Retainer::Queue,
        Retainer::Buffer,
        Retainer::Event,
        Retainer::Program,
    ]),
);

fn objects_outlive_a_release(t: &mut Test) -> TestResult {
    let (context, mut data, mut copy) =
        (Context::new(t.device())?, t.generate_random::<u8>(257), [0u8; 257]);
    let (queue, flags, host) =
        (Retainer::Queue.create(&context)?, CL_MEM_COPY_HOST_PTR, data.as_mut_ptr().cast());
    // SAFETY: `data`, `buffer` and `copy` have the same size, and the read blocks.
    unsafe {
        let buffer = create!(Memory, clCreateBuffer(context.raw(), flags, 257, host))?;
        drop(context);
        t.extend_timeout();
        let mut read = clEnqueueReadBuffer {
            command_queue: queue.raw(),
            buffer: buffer.raw(),
            blocking_read: CL_TRUE,
            size: 257,
            ptr: copy.as_mut_ptr().cast(),
            ..Default::default()
        };
        execute(&mut read)?;
    }
    t.expect_eq("clEnqueueReadBuffer after clReleaseContext", &copy, &data)
}
register!(objects_outlive_a_release, rule: CONTEXT_OUTLIVES_RELEASE);
