//! Native kernels: host functions that run as commands.

use clvet_cl::{UserEvent, enqueue};
use clvet_framework::CallLog;
use clvet_framework::negative::*;
use clvet_framework::prelude::*;
use clvet_framework::runtime::create_small_image;
use clvet_framework::runtime::native_kernel::enqueue_copy;
use clvet_framework::runtime::requirements::{native_kernels, no_native_kernels};

rules! {
    /// A native kernel gets a pointer to the current contents of each buffer at the matching
    /// address in `args_mem_loc`, and later commands see what it writes there.
    NATIVE_KERNEL_BUFFERS: api("clEnqueueNativeKernel", V1_0);
    /// A native kernel runs once, on a copy of `args` that was made when it was enqueued.
    NATIVE_KERNEL_ARGUMENTS_COPIED: api("clEnqueueNativeKernel", V1_0);
    /// clEnqueueNativeKernel returns `CL_INVALID_OPERATION` on a device without
    /// `CL_EXEC_NATIVE_KERNEL`.
    NATIVE_KERNEL_UNSUPPORTED: api("clEnqueueNativeKernel", V1_0).validation();
}

fn sees_buffers(t: &mut Test, reversed: bool) -> TestResult {
    let data = t.generate_random::<u32>(65_537);
    let create_buffer = || Buffer::<u32>::new(t.queue(), CL_MEM_READ_WRITE, data.len());
    let mut chain = [create_buffer()?, create_buffer()?, create_buffer()?];
    if reversed {
        chain.reverse();
    }
    chain[0].write(0, &data)?;
    enqueue_copy(t.queue(), &chain[1], &chain[0], &[])?;
    enqueue_copy(t.queue(), &chain[2], &chain[1], &[])?;
    t.expect_eq(
        "the last buffer after two copies by clEnqueueNativeKernel",
        &chain[2].read()?,
        &data,
    )
}
register!(
    sees_buffers,
    rule: NATIVE_KERNEL_BUFFERS,
    requires: [native_kernels()],
    subcases: named([("older_to_newer", false), ("newer_to_older", true)]),
);

fn arguments_are_copied(t: &mut Test) -> TestResult {
    type Arguments = (&'static CallLog<[u32; 300]>, [u32; 300]);
    unsafe extern "C" fn log_arguments(args: *mut c_void) {
        // SAFETY: the arguments are an `Arguments`.
        let (calls, words) = unsafe { args.cast::<Arguments>().read_unaligned() };
        calls.push(words);
    }
    let (calls, words) = (CallLog::leak(), t.generate_random::<[u32; 300]>(1)[0]);
    let args = std::ptr::from_mut(clvet_core::leak::<Arguments>((calls, words)));
    let (queue, size, gate) =
        (t.queue().raw(), size_of::<Arguments>(), UserEvent::new(t.context())?);
    // SAFETY: the arguments have the given size, and are never freed.
    unsafe {
        enqueue!(
            clEnqueueNativeKernel(
                queue,
                Some(log_arguments),
                args.cast(),
                size,
                0,
                null(),
                null_mut()
            ),
            &[&gate]
        )?;
        (*args).1.fill(0);
    }
    gate.complete()?;
    t.queue().finish()?;
    t.expect_eq("args of every call of user_func", calls.get_calls().as_flattened(), &words)
}
register!(arguments_are_copied, rule: NATIVE_KERNEL_ARGUMENTS_COPIED, requires: [native_kernels()]);

extern "C" fn do_nothing(_: *mut c_void) {}

fn create_minimal_call(queue: &Queue) -> clEnqueueNativeKernel {
    clEnqueueNativeKernel { command_queue: queue.raw(), user_func: Some(do_nothing), ..default() }
}

fn unsupported(t: &mut Test) -> TestResult {
    // SAFETY: the queue is live, and the function takes no arguments.
    let code = unsafe { create_minimal_call(t.queue()).call() };
    t.expect_code("clEnqueueNativeKernel", code, &[CL_INVALID_OPERATION])
}
register!(
    unsupported,
    rule: NATIVE_KERNEL_UNSUPPORTED,
    requires: [no_native_kernels()],
);

fn errors() -> NegativeTestTable<clEnqueueNativeKernel> {
    fn create_call_with_memory(s: &CallFixture, memory: cl_mem) -> clEnqueueNativeKernel {
        let args = s.allocate_list(&[memory]);
        clEnqueueNativeKernel {
            args: args.cast(),
            cb_args: size_of::<cl_mem>(),
            num_mem_objects: 1,
            mem_list: s.allocate_list(&[memory]),
            args_mem_loc: s.allocate_list(&[args.cast_const().cast()]),
            ..create_minimal_call(s.queue())
        }
    }
    NegativeTestTable::new(|s| Ok(create_minimal_call(s.queue())))
        .enqueue_rows()
        .row("null_function", "`user_func` is NULL", CL_INVALID_VALUE, |c, _| c.user_func = None)
        .row(
            "size_without_arguments",
            "`args` is NULL and `cb_args` is not 0",
            CL_INVALID_VALUE,
            |c, _| c.cb_args = 4,
        )
        .row(
            "arguments_without_size",
            "`args` is not NULL and `cb_args` is 0",
            CL_INVALID_VALUE,
            |c, s| c.args = s.allocate_host(4),
        )
        .with_valid_call(|s| Ok(create_call_with_memory(s, s.create_buffer(0, 64)?)))
        .row(
            "buffers_without_arguments",
            "`args` is NULL and `num_mem_objects` is not 0",
            CL_INVALID_VALUE,
            |c, _| (c.args, c.cb_args) = (null_mut(), 0),
        )
        .row(
            "null_buffer_list",
            "`mem_list` is NULL and its count is not 0",
            CL_INVALID_VALUE,
            |c, _| c.mem_list = null(),
        )
        .row(
            "null_places",
            "`args_mem_loc` is NULL and its count is not 0",
            CL_INVALID_VALUE,
            |c, _| c.args_mem_loc = null_mut(),
        )
        .row(
            "uncounted_buffers",
            "`mem_list` is not NULL and its count is 0",
            CL_INVALID_VALUE,
            |c, _| (c.num_mem_objects, c.args_mem_loc) = (0, null_mut()),
        )
        .row(
            "uncounted_places",
            "`args_mem_loc` is not NULL and its count is 0",
            CL_INVALID_VALUE,
            |c, _| (c.num_mem_objects, c.mem_list) = (0, null()),
        )
        .try_row("image", "`mem_list` holds an image", CL_INVALID_MEM_OBJECT, |c, s| {
            let image =
                s.keep_alive(create_small_image(s.context(), 0, CL_MEM_OBJECT_IMAGE2D)?).raw();
            let event = c.event;
            set(c, clEnqueueNativeKernel { event, ..create_call_with_memory(s, image) })
        })
        .with_requirements(requirement::images())
}
register_negative_tests!(
    errors,
    spec: spec::api("clEnqueueNativeKernel", V1_0),
    requires: [native_kernels()],
);
