//! When a memory object is destroyed.

use clvet_cl::raw::{clReleaseMemObject, clRetainMemObject, clSetMemObjectDestructorCallback};
use clvet_cl::{call, enqueue, query};
use clvet_framework::memory::{HostBytes, create_pipe, create_sub_buffer};
use clvet_framework::platform::{DestructorLog, OptionalFeature, expect_reference_counts};
use clvet_framework::prelude::*;
use std::any::Any;
use std::sync::Arc;

rules! {
    /// Each retain adds 1 to `CL_MEM_REFERENCE_COUNT`, and each release subtracts 1.
    MEMORY_REFERENCE_COUNT: api("clRetainMemObject", V1_0).query();
    /// The destructor callbacks of a memory object run after its last release, once each, in the
    /// reverse order of registration.
    MEMORY_DESTRUCTOR_CALLBACKS: api("clSetMemObjectDestructorCallback", V1_1);
    /// A released buffer is destroyed when its last sub-buffer is, and not before.
    SUB_BUFFER_RETAINS_PARENT: api("clReleaseMemObject", V1_1);
    /// A released buffer is destroyed once the enqueued commands that use it are complete, and not
    /// before.
    MEMORY_RETAINED_BY_COMMANDS: api("clReleaseMemObject", V1_1);
}

#[derive(Clone, Copy, Debug)]
enum MemoryKind {
    Buffer,
    SubBuffer,
    Pipe,
}

impl MemoryKind {
    fn param_set() -> ParamSet<Self> {
        variants([Self::Buffer, Self::SubBuffer, Self::Pipe]).with_requirements(|kind| {
            matches!(kind, Self::Pipe).then(|| OptionalFeature::Pipes.requirement())
        })
    }

    /// Creates an object, and returns its handle and its owner.
    fn create(self, t: &Test) -> Result<(cl_mem, Box<dyn Any>), TestError> {
        let buffer = Buffer::<u8>::new(t.queue(), CL_MEM_READ_WRITE, 64)?;
        Ok(match self {
            Self::Buffer => (buffer.raw(), Box::new(buffer)),
            Self::SubBuffer => {
                let sub = create_sub_buffer(&buffer, 0, 0..32)?;
                (sub.raw(), Box::new((sub, buffer)))
            }
            Self::Pipe => {
                let pipe = create_pipe(t.context(), 0, 4, 16)?;
                (pipe.raw(), Box::new(pipe))
            }
        })
    }
}

fn references(t: &mut Test, kind: MemoryKind) -> TestResult {
    let (memory, _owner) = kind.create(t)?;
    // SAFETY: the owner keeps the object alive.
    unsafe {
        let count = query!(clGetMemObjectInfo(memory, CL_MEM_REFERENCE_COUNT));
        expect_reference_counts(t, memory, count, [clRetainMemObject, clReleaseMemObject], 1)
    }
}
register!(references, rule: MEMORY_REFERENCE_COUNT, subcases: MemoryKind::param_set(), cost: 20);

fn destructors(t: &mut Test, kind: MemoryKind) -> TestResult {
    let ((memory, owner), log) = (kind.create(t)?, DestructorLog::default());
    // SAFETY: the object is live until the release that matches the retain.
    unsafe {
        (1..=3).try_for_each(|number| {
            log.register_callback(clSetMemObjectDestructorCallback, memory, number)
        })?;
        call!(clRetainMemObject(memory))?;
        drop(owner);
        log.expect_calls(t, "while a reference remains", &[])?;
        call!(clReleaseMemObject(memory))?;
    }
    log.expect_calls(t, "after the last clReleaseMemObject", &[3, 2, 1])
}
register!(destructors, rule: MEMORY_DESTRUCTOR_CALLBACKS, subcases: MemoryKind::param_set(), cost: 20);

fn parent_outlives_its_release(t: &mut Test) -> TestResult {
    let (data, log) = (t.generate_random::<u8>(300), DestructorLog::default());
    let parent = Arc::new(HostBytes::new(&data, 0)).create_buffer(t.queue(), CL_MEM_READ_WRITE)?;
    let sub = create_sub_buffer(&parent, 0, 0..200)?;
    // SAFETY: the buffer is live.
    unsafe { log.register_callback(clSetMemObjectDestructorCallback, parent.raw(), 1) }?;
    drop(parent);
    t.expect_eq("the sub-buffer of a released buffer", &sub.read()?, &data[..200])?;
    log.expect_calls(t, "while the sub-buffer exists", &[])?;
    drop(sub);
    t.queue().finish()?;
    log.expect_calls(t, "after the release of the sub-buffer", &[1])
}
register!(parent_outlives_its_release, rule: SUB_BUFFER_RETAINS_PARENT, cost: 20);

/// The `host_ptr` of the source is overwritten when that buffer is destroyed.
fn commands_outlive_a_release(t: &mut Test) -> TestResult {
    const LEN: usize = 1 << 20;
    let (data, log, destination) = (
        t.generate_random::<u8>(LEN),
        DestructorLog::default(),
        t.create_output_buffer::<u8>(LEN)?,
    );
    let source = Arc::new(HostBytes::new(&data, 0)).create_buffer(t.queue(), CL_MEM_READ_ONLY)?;
    let (queue, src_buffer, dst_buffer) =
        (t.queue().raw(), source.raw(), destination.buffer().raw());
    // SAFETY: both buffers are live and hold `LEN` bytes.
    unsafe {
        log.register_callback(clSetMemObjectDestructorCallback, src_buffer, 1)?;
        for _ in 0..16 {
            enqueue!(clEnqueueCopyBuffer(queue, src_buffer, dst_buffer, 0, 0, LEN), &[])?;
        }
    }
    drop(source);
    t.expect_eq(
        "dst_buffer of clEnqueueCopyBuffer from a released src_buffer",
        &destination.read()?,
        &data,
    )?;
    t.queue().finish()?;
    log.expect_calls(t, "after clFinish", &[1])
}
register!(commands_outlive_a_release, rule: MEMORY_RETAINED_BY_COMMANDS, cost: 50);
