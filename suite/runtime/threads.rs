//! Calls from many threads at once. No two threads set arguments of one kernel object.

use super::events::MIX_SOURCE;
use super::programs::ANSWER_SOURCE;
use clvet_cl::format::ExecutionStatus;
use clvet_cl::{Result, UserEvent, call};
use clvet_framework::CallLog;
use clvet_framework::prelude::*;
use clvet_framework::runtime::{expect_stored_value, run_concurrently};
use clvet_oracle::graph::mix;

rules! {
    /// Threads may create, write, launch on and read their own buffers concurrently, each with its
    /// own kernel object.
    THREADS_OWN_KERNELS: api("_multiple_host_threads", V1_1);
    /// When threads enqueue one kernel object into one in-order queue concurrently, each launch
    /// runs once and alone.
    THREADS_SHARED_KERNEL: api("_multiple_host_threads", V1_1);
    /// Programs that threads build concurrently each get the code of their own options.
    THREADS_BUILDS: api("_multiple_host_threads", V1_1);
    /// Threads may each create, use and release a context concurrently.
    THREADS_CONTEXTS: api("_multiple_host_threads", V1_1);
    /// Each retain and release changes the reference count by 1, also when threads call them
    /// concurrently.
    THREADS_REFERENCE_COUNTS: api("_multiple_host_threads", V1_1);
    /// When threads wait for an event and register callbacks on it while it completes, each wait
    /// returns with the event complete, and each callback is called once.
    THREADS_EVENT_WAITERS: api("_multiple_host_threads", V1_1);
}

const THREAD_COUNT: usize = 8;
const ELEMENT_COUNT: usize = 64;

#[derive(Clone, Copy, Debug)]
enum Sharing {
    OneQueue,
    OwnQueues,
}

fn launches(t: &mut Test, sharing: Sharing) -> TestResult {
    let (program, shared) = (t.build_program(MIX_SOURCE, "")?, t.queue());
    let (data, round_count) = (
        t.generate_random::<u32>(THREAD_COUNT * ELEMENT_COUNT),
        t.depth().select(50u32, 500, 5000),
    );
    let results = run_concurrently(THREAD_COUNT, |thread_index| {
        let queue = match sharing {
            Sharing::OneQueue => shared.clone(),
            Sharing::OwnQueues => Queue::new(shared.context(), 0)?,
        };
        let (kernel, mut values) = (program.create_kernel("mix_in")?, vec![0u32; ELEMENT_COUNT]);
        for round in 0..round_count {
            let dst = Buffer::from_slice(&queue, CL_MEM_READ_WRITE, &values)?;
            let src = Buffer::new(&queue, CL_MEM_READ_ONLY, ELEMENT_COUNT)?;
            src.write(0, &data[thread_index * ELEMENT_COUNT..][..ELEMENT_COUNT])?;
            kernel.set_args(&[&dst, &src, &round])?;
            queue.enqueue_kernel(&kernel, Range::new([ELEMENT_COUNT]), &[])?;
            values = dst.read()?;
        }
        Ok(values)
    })?;
    let compute_expected = |&src: &u32| (0..round_count).fold(0, |dst, round| mix(dst, src, round));
    let expected: Vec<_> = data.iter().map(compute_expected).collect();
    t.expect_eq_with_inputs(
        "the buffer `to` of kernel mix_in",
        &results.concat(),
        &expected,
        |index| format!("thread {}", index / ELEMENT_COUNT),
    )
}
register!(
    launches,
    rule: THREADS_OWN_KERNELS,
    requires: [requirement::compiler()],
    subcases: variants([Sharing::OneQueue, Sharing::OwnQueues]),
);

fn one_kernel(t: &mut Test) -> TestResult {
    let (data, round_count) =
        (t.generate_random::<u32>(ELEMENT_COUNT), t.depth().select(100, 1000, 10_000));
    let (dst, src, queue) =
        (t.create_inout_buffer(&data)?, t.create_input_buffer(&data)?, t.queue());
    let kernel = t.build_kernel(MIX_SOURCE, "mix_in")?;
    kernel.set_args(&[&dst, &src, &1u32])?;
    run_concurrently(THREAD_COUNT, |_| {
        (0..round_count).try_for_each(|_| {
            queue.enqueue_kernel(&kernel, Range::new([ELEMENT_COUNT]), &[]).map(drop)
        })?;
        queue.finish()
    })?;
    let compute_expected =
        |&src: &u32| (0..THREAD_COUNT * round_count).fold(src, |dst, _| mix(dst, src, 1));
    t.expect_eq(
        "the buffer `to` of kernel mix_in",
        &dst.read()?,
        &data.iter().map(compute_expected).collect::<Vec<_>>(),
    )
}
register!(one_kernel, rule: THREADS_SHARED_KERNEL, requires: [requirement::compiler()]);

fn builds(t: &mut Test) -> TestResult {
    let (context, value) = (t.context(), |thread_index: usize| 100 + thread_index as i32 / 2);
    let programs = run_concurrently(4, |thread_index| {
        Program::from_source(context, ANSWER_SOURCE, &format!("-D VALUE={}", value(thread_index)))
    })?;
    (0..programs.len()).try_for_each(|thread_index| {
        expect_stored_value(t, &programs[thread_index], value(thread_index))
    })
}
register!(builds, rule: THREADS_BUILDS, requires: [requirement::compiler()], cost: 1000);

fn contexts(t: &mut Test) -> TestResult {
    let (device, data) = (t.device(), t.generate_random::<u32>(3 * ELEMENT_COUNT));
    let results = run_concurrently(3, |thread_index| {
        let queue = Queue::new(&Context::new(device)?, 0)?;
        Buffer::from_slice(
            &queue,
            CL_MEM_READ_WRITE,
            &data[thread_index * ELEMENT_COUNT..][..ELEMENT_COUNT],
        )?
        .read()
    })?;
    t.expect_eq("clEnqueueReadBuffer in each thread's context", &results.concat(), &data)
}
register!(contexts, rule: THREADS_CONTEXTS);

fn reference_counts(t: &mut Test) -> TestResult {
    let (buffer, event) = (t.create_input_buffer(&[0u8])?, UserEvent::new(t.context())?);
    let query_counts = || -> Result<[u32; 2]> {
        Ok([
            buffer.get_info(CL_MEM_REFERENCE_COUNT).read_value()?,
            event.get_info(CL_EVENT_REFERENCE_COUNT).read_value()?,
        ])
    };
    let (initial_counts, round_count) = (query_counts()?, t.depth().select(2000, 20_000, 200_000));
    // SAFETY: the objects are live.
    let retain =
        || unsafe { call!(clRetainMemObject(buffer.raw())).and(call!(clRetainEvent(event.raw()))) };
    // SAFETY: each release follows a retain that was checked.
    let release = || unsafe {
        call!(clReleaseMemObject(buffer.raw())).and(call!(clReleaseEvent(event.raw())))
    };
    run_concurrently(THREAD_COUNT, |_| (0..round_count).try_for_each(|_| retain()))?;
    let retained = initial_counts.map(|count| count + THREAD_COUNT as u32 * round_count);
    t.expect_value(
        "the pair of CL_MEM_REFERENCE_COUNT and CL_EVENT_REFERENCE_COUNT after retains",
        query_counts()?,
        retained,
    )?;
    run_concurrently(THREAD_COUNT, |_| (0..round_count).try_for_each(|_| release()))?;
    t.expect_value(
        "the pair of CL_MEM_REFERENCE_COUNT and CL_EVENT_REFERENCE_COUNT after releases",
        query_counts()?,
        initial_counts,
    )
}
register!(reference_counts, rule: THREADS_REFERENCE_COUNTS);

fn waiters(t: &mut Test) -> TestResult {
    for _ in 0..t.depth().select(30, 300, 3000) {
        let (gate, calls) = (UserEvent::new(t.context())?, CallLog::leak());
        let event = t.queue().enqueue_marker(&[&gate])?;
        t.queue().flush()?;
        let statuses = run_concurrently(THREAD_COUNT, |thread_index| {
            let registered = event.set_callback(CL_COMPLETE, move |_, _| calls.push(thread_index));
            if thread_index == THREAD_COUNT / 2 {
                gate.complete()?;
            }
            registered.and_then(|()| event.wait()).and_then(|()| event.get_status())
        })?;
        let statuses: Vec<_> = statuses.into_iter().map(ExecutionStatus).collect();
        let label = "CL_EVENT_COMMAND_EXECUTION_STATUS in each thread after clWaitForEvents";
        t.expect_eq(label, &statuses, &[ExecutionStatus(CL_COMPLETE); THREAD_COUNT])?;
        let mut indices = calls.wait_for_calls(THREAD_COUNT);
        indices.sort();
        t.expect_eq(
            "the sorted user_data of the clSetEventCallback callbacks",
            &indices,
            &Vec::from_iter(0..THREAD_COUNT),
        )?;
    }
    Ok(())
}
register!(waiters, rule: THREADS_EVENT_WAITERS);
