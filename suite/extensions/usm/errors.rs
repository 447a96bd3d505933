//! The errors of unified shared memory.

use super::extension;
use crate::extensions::{SCRAMBLE, UNKNOWN_FLAG, UNKNOWN_PROPERTY};
use clvet_cl::call;
use clvet_cl::ext::*;
use clvet_framework::extension::{Usm, UsmType};
use clvet_framework::negative::*;
use clvet_framework::prelude::*;

const FLAGS: cl_properties = CL_MEM_ALLOC_FLAGS_INTEL;
const ON_DEVICE: cl_properties = CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL;
const ON_HOST: cl_properties = CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL;

/// Allocates 1024 random bytes that a rejected call must not change.
fn allocate_checked(s: &CallFixture, usm_type: UsmType) -> Result<*mut c_void, TestError> {
    let expected = s.generate_random::<u8>(1024);
    let usm = s.keep_alive(Usm::from_bytes(s.queue(), usm_type, &expected)?);
    let start = usm.get_pointer(0);
    s.add_postcondition(move |t| {
        t.expect_eq("the contents of the USM allocation", &usm.read()?, &expected)
    });
    Ok(start)
}

/// The rows that the three allocating functions share. This one rejects the flags `placement`.
fn create_allocation_table<C: Call + Default>(placement: cl_properties) -> NegativeTestTable<C> {
    fn set_properties(call: &mut dyn Call, s: &CallFixture, list: &[cl_properties]) -> TestResult {
        set_argument(call, "properties", s.allocate_list(list).cast_const())
    }
    NegativeTestTable::new(|s| {
        let mut call = C::default();
        let erased_call: &mut dyn Call = &mut call;
        erased_call.set_if_present("device", s.device().raw());
        set_argument(erased_call, "context", s.context().raw())?;
        set_argument(erased_call, "size", 64usize).map(|()| call)
    })
    .null_row("null_context", CL_INVALID_CONTEXT)
    .try_row(
        "odd_alignment",
        "`alignment` is neither 0 nor a power of two",
        CL_INVALID_VALUE,
        |c, _| set_argument(c, "alignment", 24u32),
    )
    .try_row("empty", "`size` is 0", CL_INVALID_BUFFER_SIZE, |c, _| set_argument(c, "size", 0usize))
    .try_row(
        "too_large",
        "`size` exceeds `CL_DEVICE_MAX_MEM_ALLOC_SIZE`",
        CL_INVALID_BUFFER_SIZE,
        |c, s| {
            let max_size = s.device().get_info(CL_DEVICE_MAX_MEM_ALLOC_SIZE).read_value::<u64>()?;
            set_argument(c, "size", usize::try_from(max_size + 1).unwrap_or(usize::MAX))
        },
    )
    .try_row("unknown_property", "`properties` has an unknown name", CL_INVALID_PROPERTY, |c, s| {
        set_properties(c, s, &[UNKNOWN_PROPERTY, 1, 0])
    })
    .try_row(
        "unknown_flag",
        "`CL_MEM_ALLOC_FLAGS_INTEL` has an unknown bit",
        CL_INVALID_PROPERTY,
        |c, s| set_properties(c, s, &[FLAGS, UNKNOWN_FLAG, 0]),
    )
    .try_row("repeated_property", "`properties` has a name twice", CL_INVALID_PROPERTY, |c, s| {
        set_properties(c, s, &[FLAGS, 0, FLAGS, 0, 0])
    })
    .try_row(
        "placement",
        "the flags of initial placement are invalid for this type of allocation",
        CL_INVALID_PROPERTY,
        move |c, s| set_properties(c, s, &[FLAGS, placement, 0]),
    )
}

fn host() -> NegativeTestTable<clHostMemAllocINTEL> {
    create_allocation_table(ON_DEVICE)
}
register_negative_tests!(
    host,
    spec: spec::usm("_host_allocations", V1_0),
    requires: [extension(), UsmType::Host.requirement()],
    cost: 20,
);

fn device() -> NegativeTestTable<clDeviceMemAllocINTEL> {
    create_allocation_table::<clDeviceMemAllocINTEL>(ON_HOST).row(
        "null_device",
        "`device` is NULL",
        CL_INVALID_DEVICE,
        |c, _| c.device = null_mut(),
    )
}
register_negative_tests!(
    device,
    spec: spec::usm("_device_allocations", V1_0),
    requires: [extension()],
    cost: 20,
);

fn shared() -> NegativeTestTable<clSharedMemAllocINTEL> {
    create_allocation_table(ON_DEVICE | ON_HOST)
}
register_negative_tests!(
    shared,
    spec: spec::usm("_shared_allocations", V1_0),
    requires: [extension(), UsmType::Shared.requirement()],
    cost: 20,
);

fn create_free_table<C: Call + Default>() -> NegativeTestTable<C> {
    NegativeTestTable::new(|s| {
        let (mut call, context) = (C::default(), s.context().raw());
        let ptr = Usm::new(s.queue(), UsmType::Device, &[], 256, 0)?.into_raw();
        // SAFETY: the call under test did not free the allocation.
        s.add_cleanup(move |is_freed| unsafe {
            if is_freed { Ok(()) } else { call!(clMemFreeINTEL(context, ptr)) }
        });
        set_argument(&mut call, "context", context)?;
        set_argument(&mut call, "ptr", ptr).map(|()| call)
    })
    .null_row("null_context", CL_INVALID_CONTEXT)
    .try_row("host_memory", "`ptr` is not unified memory", CL_INVALID_VALUE, |c, s| {
        set_argument(c, "ptr", s.allocate_host(64))
    })
    .try_row(
        "inside_an_allocation",
        "`ptr` is not the start of its allocation",
        CL_INVALID_VALUE,
        |c, s| set_argument(c, "ptr", allocate_checked(s, UsmType::Device)?.wrapping_byte_add(128)),
    )
}

fn free() -> NegativeTestTable<clMemFreeINTEL> {
    create_free_table()
}
register_negative_tests!(
    free,
    spec: spec::usm("_freeing_allocations", V1_0),
    requires: [extension()],
    cost: 20,
);

fn blocking_free() -> NegativeTestTable<clMemBlockingFreeINTEL> {
    create_free_table()
}
register_negative_tests!(
    blocking_free,
    spec: spec::usm("_freeing_allocations", V1_0),
    requires: [extension()],
    cost: 20,
);

fn query() -> NegativeTestTable<clGetMemAllocInfoINTEL> {
    NegativeTestTable::new(|s| {
        let (context, ptr) = (s.context().raw(), allocate_checked(s, UsmType::Device)?);
        Ok(clGetMemAllocInfoINTEL {
            context,
            ptr,
            param_name: CL_MEM_ALLOC_SIZE_INTEL,
            ..default()
        })
    })
    .query_rows(CL_INVALID_CONTEXT)
}
register_negative_tests!(
    query,
    spec: spec::usm("_unified_shared_memory_queries", V1_0),
    requires: [extension()],
    cost: 20,
);

fn argument() -> NegativeTestTable<clSetKernelArgMemPointerINTEL> {
    NegativeTestTable::new(|s| {
        let arg_value = allocate_checked(s, UsmType::Device)?;
        let kernel = s.keep_alive(s.build_kernel(SCRAMBLE, "scramble")?).raw();
        Ok(clSetKernelArgMemPointerINTEL { kernel, arg_index: 0, arg_value })
    })
    .null_row("null_kernel", CL_INVALID_KERNEL)
    .row(
        "index_past_the_end",
        "`arg_index` is past the last argument",
        CL_INVALID_ARG_INDEX,
        |c, _| c.arg_index = 5,
    )
}
register_negative_tests!(
    argument,
    spec: spec::usm("_using_unified_shared_memory_with_kernels", V1_0),
    requires: [extension(), requirement::compiler()],
);

fn fill() -> NegativeTestTable<clEnqueueMemFillINTEL> {
    NegativeTestTable::new(|s| {
        let (command_queue, dst_ptr) = (s.queue().raw(), allocate_checked(s, UsmType::Device)?);
        let call = clEnqueueMemFillINTEL { command_queue, dst_ptr, size: 48, ..default() };
        Ok(clEnqueueMemFillINTEL { pattern: s.allocate_host(256), pattern_size: 4, ..call })
    })
    .enqueue_rows()
    .row("null_target", "`dst_ptr` is NULL", CL_INVALID_VALUE, |c, _| c.dst_ptr = null_mut())
    .row(
        "unaligned_target",
        "`dst_ptr` is not aligned to `pattern_size`",
        CL_INVALID_VALUE,
        |c, _| c.dst_ptr = c.dst_ptr.wrapping_byte_add(2),
    )
    .row("null_pattern", "`pattern` is NULL", CL_INVALID_VALUE, |c, _| c.pattern = null())
    .row("empty_pattern", "`pattern_size` is 0", CL_INVALID_VALUE, |c, _| c.pattern_size = 0)
    .row("pattern_of_three", "`pattern_size` is 3", CL_INVALID_VALUE, |c, _| c.pattern_size = 3)
    .row(
        "long_pattern",
        "`pattern_size` exceeds the size of the largest type",
        CL_INVALID_VALUE,
        |c, _| (c.pattern_size, c.size) = (256, 256),
    )
    .row(
        "partial_pattern",
        "`size` is not a multiple of `pattern_size`",
        CL_INVALID_VALUE,
        |c, _| c.size = 6,
    )
}
register_negative_tests!(
    fill,
    spec: spec::usm("_filling_and_copying_unified_shared_memory", V1_0),
    requires: [extension()],
    cost: 20,
);

fn copy() -> NegativeTestTable<clEnqueueMemcpyINTEL> {
    NegativeTestTable::new(|s| {
        let (dst_ptr, src_ptr) =
            (allocate_checked(s, UsmType::Device)?, allocate_checked(s, UsmType::Device)?);
        let command_queue = s.queue().raw();
        Ok(clEnqueueMemcpyINTEL { command_queue, dst_ptr, src_ptr, size: 64, ..default() })
    })
    .enqueue_rows()
    .row("null_target", "`dst_ptr` is NULL", CL_INVALID_VALUE, |c, _| c.dst_ptr = null_mut())
    .row("null_source", "`src_ptr` is NULL", CL_INVALID_VALUE, |c, _| c.src_ptr = null_mut())
    .row(
        "overlap_above",
        "the destination starts inside the source",
        CL_MEM_COPY_OVERLAP,
        |c, _| c.dst_ptr = c.src_ptr.wrapping_byte_add(63),
    )
    .row(
        "overlap_below",
        "the source starts inside the destination",
        CL_MEM_COPY_OVERLAP,
        |c, _| c.src_ptr = c.dst_ptr.wrapping_byte_add(63),
    )
}
register_negative_tests!(
    copy,
    spec: spec::usm("_filling_and_copying_unified_shared_memory", V1_0),
    requires: [extension()],
);

fn migrate() -> NegativeTestTable<clEnqueueMigrateMemINTEL> {
    NegativeTestTable::new(|s| {
        let (command_queue, ptr) = (s.queue().raw(), allocate_checked(s, UsmType::Shared)?);
        let flags = CL_MIGRATE_MEM_OBJECT_HOST;
        Ok(clEnqueueMigrateMemINTEL { command_queue, ptr, size: 64, flags, ..default() })
    })
    .enqueue_rows()
    .row("unknown_flag", "`flags` has an unknown bit", CL_INVALID_VALUE, |c, _| {
        c.flags |= UNKNOWN_FLAG
    })
}
register_negative_tests!(
    migrate,
    spec: spec::usm("_unified_shared_memory_hints", V1_0),
    requires: [extension(), UsmType::Shared.requirement()],
    cost: 20,
);
