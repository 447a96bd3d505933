//! Copying, filling, migrating and freeing unified shared memory.

use super::{extension, get_max_type_size, revision_from};
use clvet_cl::ext::*;
use clvet_cl::format::{Enum, ExecutionStatus};
use clvet_cl::{UserEvent, call, execute};
use clvet_framework::extension::{DelayedEvent, Usm, UsmType};
use clvet_framework::memory::HostBytes;
use clvet_framework::negative::{Call, default, set_argument};
use clvet_framework::prelude::*;

rules! {
    /// `clEnqueueMemcpyINTEL` copies `size` bytes between any two types of memory, changes no other
    /// byte, and is complete on return if it blocks.
    USM_COPY: usm("_filling_and_copying_unified_shared_memory", V1_0);
    /// `clEnqueueMemFillINTEL` repeats a pattern of any valid size over exactly `size` bytes, and
    /// has copied the pattern when it returns.
    USM_FILL: usm("_filling_and_copying_unified_shared_memory", V1_0);
    /// `clEnqueueMigrateMemINTEL` succeeds for a range of a shared allocation, wherever that is
    /// located, and keeps its contents.
    USM_MIGRATE: usm("_unified_shared_memory_hints", V1_0);
    /// A command on unified memory completes only after the events in its wait list, and its event
    /// reports the command type of its function.
    USM_COMMAND_EVENTS: usm("_new_api_enums", V1_0);
    /// `clMemBlockingFreeINTEL` frees an allocation only after the enqueued commands that use it
    /// are complete.
    USM_BLOCKING_FREE: usm("_freeing_allocations", V1_0);
}

const LEN: usize = 70_000;

/// The types of a source or a destination. A copy requires no capability for system memory.
fn list_copy_types() -> ParamSet<UsmType> {
    UsmType::list_driver_allocated().chain(variants([UsmType::System]))
}

fn allocate_random(t: &Test, usm_type: UsmType) -> Result<(Usm, Vec<u8>), TestError> {
    let bytes = t.generate_random(LEN);
    Ok((Usm::from_bytes(t.queue(), usm_type, &bytes)?, bytes))
}

fn copy(t: &mut Test, (src_type, dst_type): (UsmType, UsmType)) -> TestResult {
    let ((source, bytes), (target, mut expected)) =
        (allocate_random(t, src_type)?, allocate_random(t, dst_type)?);
    let (mut random, command_queue) = (t.split_rng(), t.queue().raw());
    for (index, size) in BOUNDARY_LENGTHS.into_iter().enumerate() {
        let [src_offset, dst_offset] = [(); 2].map(|()| random.random_range(0..=LEN - size));
        let (src_ptr, dst_ptr, blocking) =
            (source.get_pointer(src_offset), target.get_pointer(dst_offset), index as cl_bool % 2);
        let call = clEnqueueMemcpyINTEL { command_queue, blocking, size, ..default() };
        // SAFETY: both sides hold `size` bytes until the copy is complete.
        unsafe { execute(&mut clEnqueueMemcpyINTEL { dst_ptr, src_ptr, ..call }) }?;
        if blocking == CL_FALSE {
            t.queue().finish()?;
        }
        expected[dst_offset..][..size].copy_from_slice(&bytes[src_offset..][..size]);
        let label = format!(
            "the destination of clEnqueueMemcpyINTEL \
             ({size} bytes from offset {src_offset} to {dst_offset})"
        );
        t.expect_eq(&label, &target.read()?, &expected)?;
    }
    t.expect_eq("the source of clEnqueueMemcpyINTEL", &source.read()?, &bytes)
}
register!(
    copy,
    rule: USM_COPY,
    requires: [extension()],
    subcases: list_copy_types().cross(named([("to", ())])).map(|(src_type, ())| src_type)
        .cross(list_copy_types()),
);

fn fill(t: &mut Test, usm_type: UsmType) -> TestResult {
    let ((usm, mut expected), mut random) = (allocate_random(t, usm_type)?, t.split_rng());
    for pattern_size in (0..=get_max_type_size(t)?.ilog2()).map(|power| 1 << power) {
        let (bytes, count) = (t.generate_random::<u8>(pattern_size), random.random_range(1..=300));
        let (pattern, size) = (HostBytes::new(&bytes, 0), count * pattern_size);
        let (offset, user_event) =
            (random.random_range(0..200) * pattern_size, UserEvent::new(t.context())?);
        let mut call = clEnqueueMemFillINTEL {
            command_queue: t.queue().raw(),
            dst_ptr: usm.get_pointer(offset),
            pattern: pattern.get_pointer(0),
            pattern_size,
            size,
            ..default()
        };
        // SAFETY: the range is inside the allocation.
        let event = unsafe { Event::enqueue(&mut call, &[&user_event]) }?;
        pattern.overwrite();
        user_event.complete()?;
        event.wait()?;
        expected[offset..][..size].copy_from_slice(&bytes.repeat(count));
        let label = format!(
            "the destination of clEnqueueMemFillINTEL \
             (offset {offset}, pattern_size = {pattern_size}, size = {size})"
        );
        t.expect_eq(&label, &usm.read()?, &expected)?;
    }
    Ok(())
}
register!(
    fill,
    rule: USM_FILL,
    requires: [extension()],
    subcases: UsmType::list_driver_allocated(),
);

fn migrate(t: &mut Test, flags: cl_mem_migration_flags) -> TestResult {
    let (usm, bytes) = allocate_random(t, UsmType::Shared)?;
    for size in [LEN, 5000] {
        let (command_queue, ptr) = (t.queue().raw(), usm.get_pointer(0));
        // SAFETY: the range is inside the allocation.
        unsafe {
            execute(&mut clEnqueueMigrateMemINTEL { command_queue, ptr, size, flags, ..default() })
        }?;
        t.queue().finish()?;
        t.expect_eq("the allocation after clEnqueueMigrateMemINTEL", &usm.read()?, &bytes)?;
    }
    Ok(())
}
register!(
    migrate,
    rule: USM_MIGRATE,
    requires: [extension(), UsmType::Shared.requirement()],
    subcases: named([("to_host", CL_MIGRATE_MEM_OBJECT_HOST), ("to_device", 0)])
        .with_requirements(|&flags| (flags == 0).then(|| revision_from(2))),
    cost: 20,
);

fn events(t: &mut Test, command_type: cl_command_type) -> TestResult {
    let ((usm, _), pattern) = (allocate_random(t, UsmType::Shared)?, [0u8; 4]);
    let (ptr, size, flags) = (usm.get_pointer(0), 64, CL_MIGRATE_MEM_OBJECT_HOST);
    let mut call: Box<dyn Call> = match command_type {
        CL_COMMAND_MEMCPY_INTEL => Box::new(clEnqueueMemcpyINTEL {
            dst_ptr: ptr,
            src_ptr: usm.get_pointer(64),
            size,
            ..default()
        }),
        CL_COMMAND_MEMFILL_INTEL => {
            let call = clEnqueueMemFillINTEL { dst_ptr: ptr, pattern_size: 4, size, ..default() };
            Box::new(clEnqueueMemFillINTEL { pattern: pattern.as_ptr().cast(), ..call })
        }
        CL_COMMAND_MIGRATEMEM_INTEL => {
            Box::new(clEnqueueMigrateMemINTEL { ptr, size, flags, ..default() })
        }
        _ => Box::new(clEnqueueMemAdviseINTEL { ptr, size, ..default() }),
    };
    set_argument(&mut *call, "command_queue", t.queue().raw())?;
    let delayed_event = DelayedEvent::new(t.context())?;
    // SAFETY: the ranges are inside the allocation.
    let event = match unsafe { Event::enqueue(&mut *call, &[&delayed_event]) } {
        // The specification defines no `advice`, so a device may reject even 0.
        Err(clvet_cl::Error::Code { code: CL_INVALID_VALUE, .. })
            if command_type == CL_COMMAND_MEMADVISE_INTEL =>
        {
            return Err(TestError::unsupported("advice about memory"));
        }
        event => event?,
    };
    event.wait()?;
    let label = "CL_EVENT_COMMAND_EXECUTION_STATUS of event_wait_list[0] of a completed command";
    t.expect_value(
        label,
        ExecutionStatus(delayed_event.get_status()?),
        ExecutionStatus(CL_COMPLETE),
    )?;
    t.expect_query_value(
        "CL_EVENT_COMMAND_TYPE",
        event.get_info(CL_EVENT_COMMAND_TYPE),
        Enum(command_type),
    )
}
register!(
    events,
    rule: USM_COMMAND_EVENTS,
    requires: [extension(), UsmType::Shared.requirement()],
    subcases: named([
        ("copy", CL_COMMAND_MEMCPY_INTEL),
        ("fill", CL_COMMAND_MEMFILL_INTEL),
        ("migrate", CL_COMMAND_MIGRATEMEM_INTEL),
        ("advise", CL_COMMAND_MEMADVISE_INTEL),
    ]),
);

fn blocking_free(t: &mut Test, usm_type: UsmType) -> TestResult {
    let ((source, bytes), (target, _)) =
        (allocate_random(t, usm_type)?, allocate_random(t, UsmType::System)?);
    let (src_ptr, dst_ptr) = (source.into_raw(), target.get_pointer(0));
    let (command_queue, delayed_event) = (t.queue().raw(), DelayedEvent::new(t.context())?);
    let mut call = clEnqueueMemcpyINTEL { command_queue, dst_ptr, src_ptr, size: LEN, ..default() };
    // SAFETY: both sides hold `size` bytes, and this is the only free of the source.
    unsafe {
        Event::enqueue(&mut call, &[&delayed_event])?;
        t.queue().flush()?;
        call!(clMemBlockingFreeINTEL(t.context().raw(), src_ptr))?;
    }
    let label =
        "CL_EVENT_COMMAND_EXECUTION_STATUS of the copy's dependency after clMemBlockingFreeINTEL";
    t.expect_value(
        label,
        ExecutionStatus(delayed_event.get_status()?),
        ExecutionStatus(CL_COMPLETE),
    )?;
    t.queue().finish()?;
    t.expect_eq("the destination of clEnqueueMemcpyINTEL", &target.read()?, &bytes)
}
register!(
    blocking_free,
    rule: USM_BLOCKING_FREE,
    requires: [extension()],
    subcases: UsmType::list_driver_allocated(),
);
