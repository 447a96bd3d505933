//! Every command on every kind of buffer, at boundary offsets and sizes.

use super::{
    BUFFER_FILL, BUFFER_KERNEL_ACCESS, BUFFER_MIGRATE, BUFFER_WRITE, MEMORY_EVENT_QUERIES,
    SCRAMBLE, list_operations,
};
use clvet_framework::memory::{Operation, ShadowMemory, Storage, View};
use clvet_framework::prelude::*;

rules! {
    /// A blocking clEnqueueWriteBuffer is complete when it returns, so the next read gets its data
    /// even in an out-of-order queue.
    BUFFER_BLOCKING_WRITE: api("clEnqueueWriteBuffer", V2_2);
}

pub const LEN: usize = 4400;
/// Offsets and sizes: the whole buffer, single bytes at the ends, odd, aligned, and across a page.
const SPANS: [(usize, usize); 8] =
    [(0, LEN), (0, 1), (LEN - 1, 1), (1, 7), (33, 1021), (256, 128), (4090, 12), (303, 4097)];

/// Applies `operation` to each of `SPANS`, blocking and non-blocking, between kernels that use all
/// of `view`.
pub fn sweep_spans(shadow: &mut ShadowMemory, view: View, operation: Operation) -> TestResult {
    for (offset, len) in SPANS {
        for blocking in [false, true] {
            shadow.blocking = blocking;
            shadow.run_kernel(view.full_span(), view.full_span())?;
            operation.apply(shadow, view.span(offset, len))?;
        }
        shadow.run_kernel(view.full_span(), view.full_span())?;
        shadow.verify()?;
    }
    Ok(())
}

/// A command changes the bytes that it names and no others, for every kind of storage.
fn whole(t: &mut Test, storage: Storage, operation: Operation) -> TestResult {
    let mut shadow = ShadowMemory::new(t, SCRAMBLE);
    let buffer = shadow.allocate(storage, LEN)?;
    sweep_spans(&mut shadow, buffer, operation)
}
register!(
    whole,
    rule: BUFFER_KERNEL_ACCESS,
    requires: [requirement::compiler()],
    params: variants(Storage::BUFFERS),
    subcases: list_operations(Operation::all_for_buffers()),
);

/// A command on a sub-buffer affects the corresponding range of its parent.
fn sub_buffer(t: &mut Test, storage: Storage, operation: Operation) -> TestResult {
    let mut shadow = ShadowMemory::new(t, SCRAMBLE);
    let buffer = shadow.create_interior_sub_buffer(storage, LEN)?;
    sweep_spans(&mut shadow, buffer, operation)
}
register!(
    sub_buffer,
    rule: BUFFER_KERNEL_ACCESS,
    requires: [requirement::compiler()],
    params: variants([Storage::Device, Storage::AllocHostPtr, Storage::UseHostPtr]),
    subcases: list_operations(Operation::all_for_buffers()),
);

/// Sizes and offsets too large for 24 bits, a staging buffer or one chunk of a transfer.
fn large(t: &mut Test, operation: Operation) -> TestResult {
    let len = t.depth().select(17, 130, 130) << 20;
    t.require(requirement::allocation(len as u64 + 4096))?;
    let mut shadow = ShadowMemory::new(t, SCRAMBLE);
    let buffer = shadow.allocate(Storage::CopyHostPtr, len + 77)?;
    operation.apply(&mut shadow, buffer.span(13, len + 3))?;
    operation.apply(&mut shadow, buffer.span(len - 4099, 4133))?;
    shadow.verify()
}
register!(
    large,
    rule: BUFFER_WRITE,
    subcases: list_operations([
        Operation::Write,
        Operation::Fill,
        Operation::CopyTo,
        Operation::MapReadWrite,
        Operation::ReadRect,
        Operation::WriteRect,
        Operation::CopyRectTo,
    ]),
    cost: 1500,
);

/// The sizes of the scalar and vector types.
pub fn pattern_sizes() -> ParamSet<usize> {
    numbered("pattern", [1, 2, 4, 8, 16, 32, 64, 128])
        .with_requirements(|&size| (size == 128).then(requirement::int64))
}

/// Fills one pattern, a few and many, at offsets that only the pattern's size divides.
pub fn sweep_fills(shadow: &mut ShadowMemory, view: View, size: usize) -> TestResult {
    for (first, count) in [(0, 1), (1, 3), (3, view.len / size - 4), (view.len / size - 1, 1)] {
        shadow.fill(view.span(first * size, count * size), size)?;
        shadow.verify()?;
    }
    Ok(())
}

fn fill(t: &mut Test, (storage, is_sub_buffer): (Storage, bool), size: usize) -> TestResult {
    let mut shadow = ShadowMemory::new(t, SCRAMBLE);
    let buffer = match is_sub_buffer {
        true => shadow.create_interior_sub_buffer(storage, 70_016)?,
        false => shadow.allocate(storage, 70_016)?,
    };
    sweep_fills(&mut shadow, buffer, size)
}
register!(
    fill,
    rule: BUFFER_FILL,
    params: variants([Storage::Device, Storage::UseHostPtr, Storage::UseUnalignedHostPtr])
        .map(|storage| (storage, false))
        .chain(named([("sub_buffer", (Storage::Device, true))])),
    subcases: pattern_sizes(),
    cost: 50,
);

/// Enqueues `operation` between other commands, all blocked until the last one is enqueued.
pub fn run_blocked(
    shadow: &mut ShadowMemory,
    [view, other]: [View; 2],
    operation: Operation,
) -> TestResult {
    shadow.block_commands()?;
    shadow.write(view.full_span())?;
    operation.apply_with(shadow, view.span(64, 1024), other.span(0, 1024))?;
    shadow.read(view.full_span())?;
    shadow.write(other.span(0, 512))?;
    shadow.verify()
}

/// A blocked command uses the pattern, origins and region that it was enqueued with, and the data
/// that earlier commands wrote.
fn held_back(t: &mut Test, operation: Operation) -> TestResult {
    let mut shadow = ShadowMemory::with_queues(t, SCRAMBLE, vec![t.queue().clone()]);
    let views = [shadow.allocate(Storage::Device, LEN)?, shadow.allocate(Storage::Device, LEN)?];
    run_blocked(&mut shadow, views, operation)
}
register!(
    held_back,
    rule: BUFFER_KERNEL_ACCESS,
    requires: [requirement::compiler()],
    subcases: list_operations(Operation::all_for_buffers()).filter(|operation| !operation.is_synchronous()),
);

fn blocking_write(t: &mut Test) -> TestResult {
    let queue = Queue::new(t.context(), CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)?;
    let buffer = Buffer::new(&queue, CL_MEM_READ_WRITE, 257)?;
    (0..200).try_for_each(|_| {
        let data = t.generate_random::<u8>(257);
        buffer.write(0, &data)?;
        t.expect_eq(
            "clEnqueueReadBuffer after a blocking clEnqueueWriteBuffer",
            &buffer.read()?,
            &data,
        )
    })
}
register!(
    blocking_write,
    rule: BUFFER_BLOCKING_WRITE,
    requires: [clvet_framework::platform::OptionalFeature::OutOfOrderQueues.requirement()],
    cost: 50,
);

/// Several objects migrate at once, in either direction, and keep their contents.
fn migrate_several(t: &mut Test, flags: cl_mem_migration_flags) -> TestResult {
    let mut shadow = ShadowMemory::new(t, SCRAMBLE);
    let mut spans = vec![shadow.create_interior_sub_buffer(Storage::Device, 100)?.full_span()];
    for storage in Storage::BUFFERS {
        spans.push(shadow.allocate(storage, 1021)?.full_span());
    }
    for flags in [flags, flags, flags ^ CL_MIGRATE_MEM_OBJECT_HOST] {
        shadow.migrate(&spans, flags)?;
        spans.iter().try_for_each(|&span| shadow.run_kernel(span, span))?;
    }
    shadow.verify()
}
register!(
    migrate_several,
    rule: BUFFER_MIGRATE,
    requires: [requirement::compiler()],
    subcases: named([("to_device", 0), ("to_host", CL_MIGRATE_MEM_OBJECT_HOST)]),
);

fn event_type(t: &mut Test, operation: Operation) -> TestResult {
    let mut shadow = ShadowMemory::with_queues(t, SCRAMBLE, vec![t.queue().clone()]);
    let buffer = shadow.allocate(Storage::CopyHostPtr, 256)?;
    operation.apply(&mut shadow, buffer.span(0, 128))?;
    shadow.expect_events()
}
register!(
    event_type,
    rule: MEMORY_EVENT_QUERIES,
    subcases: variants([
        Operation::Read,
        Operation::Write,
        Operation::Fill,
        Operation::CopyWithin,
        Operation::MapRead,
        Operation::Migrate,
        Operation::ReadRect,
        Operation::WriteRect,
        Operation::CopyRectTo,
    ]),
    cost: 20,
);
