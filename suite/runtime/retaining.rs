//! Reference counts of programs, kernels and events.

use super::programs::ANSWER_SOURCE;
use clvet_cl::info::Query;
use clvet_cl::{UserEvent, call, create, enqueue, raw};
use clvet_framework::platform::{expect_null_rejected, expect_reference_counts};
use clvet_framework::prelude::*;
use std::ptr::null;

rules! {
    /// `clRetainProgram` adds 1 to `CL_PROGRAM_REFERENCE_COUNT`, and `clReleaseProgram` subtracts
    /// 1.
    RETAIN_PROGRAM: api("clRetainProgram", V1_0).query();
    /// `clRetainProgram` and `clReleaseProgram` return `CL_INVALID_PROGRAM` if `program` is NULL.
    RETAIN_NULL_PROGRAM: api("clRetainProgram", V1_0).validation();
    /// `clRetainKernel` adds 1 to `CL_KERNEL_REFERENCE_COUNT`, and `clReleaseKernel` subtracts 1.
    RETAIN_KERNEL: api("clRetainKernel", V1_0).query();
    /// `clRetainKernel` and `clReleaseKernel` return `CL_INVALID_KERNEL` if `kernel` is NULL.
    RETAIN_NULL_KERNEL: api("clRetainKernel", V1_0).validation();
    /// `clRetainEvent` adds 1 to `CL_EVENT_REFERENCE_COUNT`, and `clReleaseEvent` subtracts 1.
    RETAIN_EVENT: api("clRetainEvent", V1_0).query();
    /// `clRetainEvent` and `clReleaseEvent` return `CL_INVALID_EVENT` if `event` is NULL.
    RETAIN_NULL_EVENT: api("clRetainEvent", V1_0).validation();
    /// An enqueued kernel runs although the application has released the kernel and its program.
    RETAIN_WHILE_IN_USE: api("clReleaseKernel", V1_0);
}

/// A new object has one reference, each retain and release changes the count by one, and both
/// reject null with `invalid_code`, as `null_rule` requires.
///
/// # Safety
/// `object` is live, and `functions` retain and release its type.
unsafe fn expect_references<'a>(
    t: &Test,
    (object, create_query): (*mut c_void, impl Fn() -> Query<'a>),
    functions: [unsafe fn(*mut c_void) -> cl_int; 2],
    invalid_code: cl_int,
    null_rule: Rule,
) -> TestResult {
    // SAFETY: the caller guarantees `object` and `functions`.
    unsafe {
        expect_reference_counts(t, object, create_query(), functions, 1)?;
        t.check_rule(null_rule, || {
            expect_null_rejected(t, &create_query(), functions, invalid_code)
        })
    }
}

fn program(t: &mut Test) -> TestResult {
    let program = Program::create_with_source(t.context(), ANSWER_SOURCE)?;
    let object = (program.raw(), || program.get_info(CL_PROGRAM_REFERENCE_COUNT));
    // SAFETY: the program is live.
    unsafe {
        expect_references(
            t,
            object,
            [raw::clRetainProgram, raw::clReleaseProgram],
            CL_INVALID_PROGRAM,
            RETAIN_NULL_PROGRAM,
        )
    }
}
register!(program, rule: RETAIN_PROGRAM);

fn kernel(t: &mut Test) -> TestResult {
    let kernel = t.build_kernel(ANSWER_SOURCE, "answer")?;
    let object = (kernel.raw(), || kernel.get_info(CL_KERNEL_REFERENCE_COUNT));
    // SAFETY: the kernel is live.
    unsafe {
        expect_references(
            t,
            object,
            [raw::clRetainKernel, raw::clReleaseKernel],
            CL_INVALID_KERNEL,
            RETAIN_NULL_KERNEL,
        )
    }
}
register!(kernel, rule: RETAIN_KERNEL, requires: [requirement::compiler()]);

fn event(t: &mut Test) -> TestResult {
    let event = UserEvent::new(t.context())?;
    let object = (event.raw(), || event.get_info(CL_EVENT_REFERENCE_COUNT));
    // SAFETY: the event is live.
    unsafe {
        expect_references(
            t,
            object,
            [raw::clRetainEvent, raw::clReleaseEvent],
            CL_INVALID_EVENT,
            RETAIN_NULL_EVENT,
        )
    }
}
register!(event, rule: RETAIN_EVENT);

fn in_use(t: &mut Test) -> TestResult {
    let (program, out) =
        (Program::from_source(t.context(), ANSWER_SOURCE, "")?, t.create_output_buffer::<i32>(1)?);
    // SAFETY: the program is live, and the name is a C string.
    let kernel = unsafe { create!(Kernel, clCreateKernel(program.raw(), c"answer".as_ptr())) }?;
    drop(program);
    let (queue, buffer) = (t.queue().raw(), out.buffer().raw());
    // SAFETY: the objects are live, and the argument is one handle.
    let event = unsafe {
        let value = std::ptr::from_ref(&buffer).cast();
        call!(clSetKernelArg(kernel.raw(), 0, size_of::<cl_mem>(), value))?;
        enqueue!(clEnqueueNDRangeKernel(queue, kernel.raw(), 1, null(), &1, null()), &[])
    }?;
    drop(kernel);
    event.wait()?;
    t.expect_value("`out[0]` of kernel answer", out.read()?[0], 7)
}
register!(in_use, rule: RETAIN_WHILE_IN_USE, requires: [requirement::compiler()]);
