//! The errors of the calls that allocate and use shared virtual memory.

use crate::runtime::buffer::SCRAMBLE;
use crate::runtime::buffer::errors::UNKNOWN_FLAG;
use clvet_cl::{enqueue, raw};
use clvet_framework::memory::{MemoryFixtures, Svm, SvmGranularity};
use clvet_framework::negative::*;
use clvet_framework::prelude::*;

const LEN: usize = 768;

fn require_coarse_grain() -> [Requirement; 1] {
    [SvmGranularity::Coarse.requirement()]
}

fn alloc() -> NegativeTestTable<clSVMAlloc> {
    NegativeTestTable::new(|s| {
        Ok(clSVMAlloc { context: s.context().raw(), size: LEN, ..default() })
    })
    .row("null_context", "`context` is NULL", [], |c, _| c.context = null_mut())
    .row("no_bytes", "`size` is 0", [], |c, _| c.size = 0)
    .row("largest_size", "`size` is SIZE_MAX", [], |c, _| c.size = usize::MAX)
    .try_row("above_the_limit", "`size` exceeds CL_DEVICE_MAX_MEM_ALLOC_SIZE", [], |c, s| {
        let limit = s.device().get_info(CL_DEVICE_MAX_MEM_ALLOC_SIZE).read_value::<u64>()?;
        set(&mut c.size, usize::try_from(limit + 1).unwrap_or(usize::MAX))
    })
    .row("alignment_of_3", "`alignment` is 3", [], |c, _| c.alignment = 3)
    .row("alignment_of_96", "`alignment` is 96", [], |c, _| c.alignment = 96)
    .row("unknown_flag", "`flags` has an undefined bit", [], |c, _| c.flags = UNKNOWN_FLAG)
    .row("buffer_flag", "`flags` has CL_MEM_ALLOC_HOST_PTR", [], |c, _| {
        c.flags = CL_MEM_ALLOC_HOST_PTR
    })
    .row(
        "read_write_and_read_only",
        "`flags` has CL_MEM_READ_WRITE and CL_MEM_READ_ONLY",
        [],
        |c, _| c.flags = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY,
    )
    .row(
        "read_write_and_write_only",
        "`flags` has CL_MEM_READ_WRITE and CL_MEM_WRITE_ONLY",
        [],
        |c, _| c.flags = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY,
    )
    .row(
        "read_only_and_write_only",
        "`flags` has CL_MEM_READ_ONLY and CL_MEM_WRITE_ONLY",
        [],
        |c, _| c.flags = CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY,
    )
    .row(
        "atomics_without_fine_grain",
        "`flags` has CL_MEM_SVM_ATOMICS without CL_MEM_SVM_FINE_GRAIN_BUFFER",
        [],
        |c, _| c.flags = CL_MEM_SVM_ATOMICS,
    )
    .row(
        "unsupported_fine_grain",
        "the device lacks the fine-grained buffers that `flags` requests",
        [],
        |c, _| c.flags = SvmGranularity::Fine.flags(),
    )
    .with_requirements(SvmGranularity::Fine.inverse_requirement())
    .row(
        "unsupported_atomics",
        "the device lacks the SVM atomics that `flags` requests",
        [],
        |c, _| c.flags = SvmGranularity::Atomics.flags(),
    )
    .with_requirements(SvmGranularity::Atomics.inverse_requirement())
}
register_negative_tests!(alloc, spec: spec::api("clSVMAlloc", V2_0), requires: require_coarse_grain());

fn free() -> NegativeTestTable<clEnqueueSVMFree> {
    NegativeTestTable::new(|s| {
        let (context, memory) =
            (s.context().raw(), Svm::new(s.queue(), SvmGranularity::Coarse, LEN)?.into_raw());
        s.add_cleanup(move |succeeded| {
            // SAFETY: a rejected call has not freed the allocation.
            unsafe { raw::clSVMFree(context, if succeeded { null_mut() } else { memory }) };
            Ok(())
        });
        let (command_queue, svm_pointers) = (s.queue().raw(), s.allocate_list(&[memory]));
        Ok(clEnqueueSVMFree { command_queue, num_svm_pointers: 1, svm_pointers, ..default() })
    })
    .enqueue_rows()
    .select_row("other_context_event")
    .since(V3_1)
    .row(
        "uncounted_list",
        "`svm_pointers` is not NULL and its count is 0",
        CL_INVALID_VALUE,
        |c, _| c.num_svm_pointers = 0,
    )
    .row(
        "null_list",
        "`svm_pointers` is NULL and its count is not 0",
        CL_INVALID_VALUE,
        |c, _| c.svm_pointers = null_mut(),
    )
}
register_negative_tests!(free, spec: spec::api("clEnqueueSVMFree", V2_0), requires: require_coarse_grain());

fn copy() -> NegativeTestTable<clEnqueueSVMMemcpy> {
    NegativeTestTable::new(|s| {
        let (command_queue, src_ptr) = (s.queue().raw(), s.allocate_svm(LEN)?);
        let dst_ptr = src_ptr.wrapping_byte_add(LEN);
        Ok(clEnqueueSVMMemcpy { command_queue, dst_ptr, src_ptr, size: LEN, ..default() })
    })
    .enqueue_rows()
    .row("null_source", "`src_ptr` is NULL", CL_INVALID_VALUE, |c, _| c.src_ptr = null())
    .row("null_target", "`dst_ptr` is NULL", CL_INVALID_VALUE, |c, _| c.dst_ptr = null_mut())
    .row("onto_itself", "`src_ptr` equals `dst_ptr`", CL_MEM_COPY_OVERLAP, |c, _| {
        c.src_ptr = c.dst_ptr
    })
    .row(
        "overlap_at_the_end",
        "the destination overlaps the last byte of the source",
        CL_MEM_COPY_OVERLAP,
        |c, _| c.src_ptr = c.src_ptr.wrapping_byte_add(1),
    )
    .row(
        "overlap_at_the_start",
        "the source overlaps the last byte of the destination",
        CL_MEM_COPY_OVERLAP,
        |c, _| (c.src_ptr, c.dst_ptr) = (c.dst_ptr.wrapping_byte_sub(1), c.src_ptr.cast_mut()),
    )
}
register_negative_tests!(copy, spec: spec::api("clEnqueueSVMMemcpy", V2_0), requires: require_coarse_grain());

fn fill() -> NegativeTestTable<clEnqueueSVMMemFill> {
    NegativeTestTable::new(|s| {
        let (command_queue, svm_ptr, pattern) =
            (s.queue().raw(), s.allocate_svm(LEN)?, s.allocate_host(256));
        // A multiple of every pattern size below, so that only `pattern_size` is invalid.
        let svm_ptr = svm_ptr.map_addr(|address| address.next_multiple_of(LEN));
        Ok(clEnqueueSVMMemFill {
            command_queue,
            svm_ptr,
            pattern,
            pattern_size: 4,
            size: LEN,
            ..default()
        })
    })
    .enqueue_rows()
    .row("null_pointer", "`svm_ptr` is NULL", CL_INVALID_VALUE, |c, _| c.svm_ptr = null_mut())
    .row(
        "unaligned_pointer",
        "`svm_ptr` is not aligned to `pattern_size`",
        CL_INVALID_VALUE,
        |c, _| c.svm_ptr = c.svm_ptr.wrapping_byte_add(2),
    )
    .row("null_pattern", "`pattern` is NULL", CL_INVALID_VALUE, |c, _| c.pattern = null())
    .row("pattern_of_0", "`pattern_size` is 0", CL_INVALID_VALUE, |c, _| c.pattern_size = 0)
    .row("pattern_of_12", "`pattern_size` is 12", CL_INVALID_VALUE, |c, _| c.pattern_size = 12)
    .row("pattern_of_256", "`pattern_size` is 256", CL_INVALID_VALUE, |c, _| c.pattern_size = 256)
    .row(
        "size_between_patterns",
        "`size` is not a multiple of `pattern_size`",
        CL_INVALID_VALUE,
        |c, _| c.size -= 2,
    )
}
register_negative_tests!(fill, spec: spec::api("clEnqueueSVMMemFill", V2_0), requires: require_coarse_grain());

/// Unmaps `pointer` after the call under test, if whether it succeeded equals `mapped_on_success`.
fn add_unmap_cleanup(s: &CallFixture, mapped_on_success: bool, pointer: *mut c_void) {
    let queue = s.queue().raw();
    s.add_cleanup(move |succeeded| match succeeded == mapped_on_success {
        // SAFETY: in this case `pointer` is mapped.
        true => unsafe { enqueue!(clEnqueueSVMUnmap(queue, pointer), &[]) }?.wait(),
        false => Ok(()),
    });
}

fn map() -> NegativeTestTable<clEnqueueSVMMap> {
    NegativeTestTable::new(|s| {
        let (command_queue, svm_ptr) = (s.queue().raw(), s.allocate_svm(LEN)?);
        add_unmap_cleanup(s, true, svm_ptr);
        Ok(clEnqueueSVMMap { command_queue, flags: CL_MAP_READ, svm_ptr, size: LEN, ..default() })
    })
    .enqueue_rows()
    .row("null_pointer", "`svm_ptr` is NULL", CL_INVALID_VALUE, |c, _| c.svm_ptr = null_mut())
    .row("no_bytes", "`size` is 0", CL_INVALID_VALUE, |c, _| c.size = 0)
    .row("unknown_flag", "`flags` has an undefined bit", CL_INVALID_VALUE, |c, _| {
        c.flags |= UNKNOWN_FLAG
    })
    .row(
        "read_and_invalidate",
        "`flags` has CL_MAP_READ and CL_MAP_WRITE_INVALIDATE_REGION",
        CL_INVALID_VALUE,
        |c, _| c.flags |= CL_MAP_WRITE_INVALIDATE_REGION,
    )
}
register_negative_tests!(map, spec: spec::api("clEnqueueSVMMap", V2_0), requires: require_coarse_grain());

fn unmap() -> NegativeTestTable<clEnqueueSVMUnmap> {
    NegativeTestTable::new(|s| {
        let (queue, svm_ptr) = (s.queue().raw(), s.allocate_svm(LEN)?);
        // SAFETY: the allocation holds this many bytes.
        unsafe { enqueue!(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, svm_ptr, LEN), &[]) }?;
        add_unmap_cleanup(s, false, svm_ptr);
        Ok(clEnqueueSVMUnmap { command_queue: queue, svm_ptr, ..default() })
    })
    .enqueue_rows()
    .row("null_pointer", "`svm_ptr` is NULL", CL_INVALID_VALUE, |c, _| c.svm_ptr = null_mut())
}
register_negative_tests!(unmap, spec: spec::api("clEnqueueSVMUnmap", V2_0), requires: require_coarse_grain());

fn migrate() -> NegativeTestTable<clEnqueueSVMMigrateMem> {
    NegativeTestTable::new(|s| {
        let (svm_pointers, sizes) =
            (s.allocate_list(&[s.allocate_svm(LEN)?.cast_const()]), s.allocate_list(&[2 * LEN]));
        let command_queue = s.queue().raw();
        Ok(clEnqueueSVMMigrateMem {
            command_queue,
            num_svm_pointers: 1,
            svm_pointers,
            sizes,
            ..default()
        })
    })
    .enqueue_rows()
    .row("no_pointers", "`num_svm_pointers` is 0", CL_INVALID_VALUE, |c, _| c.num_svm_pointers = 0)
    .row("null_list", "`svm_pointers` is NULL and its count is not 0", CL_INVALID_VALUE, |c, _| {
        c.svm_pointers = null_mut()
    })
    .row("unknown_flag", "`flags` has an undefined bit", CL_INVALID_VALUE, |c, _| {
        c.flags = UNKNOWN_FLAG
    })
    .since(V3_1)
    .row("past_the_end", "a range ends outside its allocation", CL_INVALID_VALUE, |c, s| {
        c.sizes = s.allocate_list(&[2 * LEN + 1])
    })
    .row(
        "host_pointer",
        "a range is not in an allocation of clSVMAlloc",
        CL_INVALID_VALUE,
        |c, s| c.svm_pointers = s.allocate_list(&[s.allocate_host(2 * LEN).cast_const()]),
    )
}
register_negative_tests!(migrate, spec: spec::api("clEnqueueSVMMigrateMem", V2_1), requires: [SvmGranularity::Coarse.requirement(), requirement::version(2, 1)]);

fn create_kernel(s: &CallFixture) -> Result<cl_kernel, TestError> {
    Ok(s.keep_alive(s.build_kernel(SCRAMBLE, "scramble")?).raw())
}

fn set_argument() -> NegativeTestTable<clSetKernelArgSVMPointer> {
    NegativeTestTable::new(|s| {
        Ok(clSetKernelArgSVMPointer {
            arg_value: s.allocate_svm(LEN)?,
            kernel: create_kernel(s)?,
            arg_index: 0,
        })
    })
    .null_row("null_kernel", CL_INVALID_KERNEL)
    .row(
        "index_past_the_end",
        "the kernel has no argument `arg_index`",
        CL_INVALID_ARG_INDEX,
        |c, _| c.arg_index = 5,
    )
    .row(
        "not_a_pointer",
        "the argument `arg_index` is a scalar",
        [CL_INVALID_ARG_VALUE, CL_INVALID_ARG_INDEX],
        |c, _| c.arg_index = 1,
    )
}
register_negative_tests!(set_argument, spec: spec::api("clSetKernelArgSVMPointer", V2_0), requires: [SvmGranularity::Coarse.requirement(), requirement::compiler()]);

fn set_exec_info() -> NegativeTestTable<clSetKernelExecInfo> {
    let create_call = |s: &CallFixture, param_name, param_value_size, param_value| {
        Ok(clSetKernelExecInfo {
            kernel: create_kernel(s)?,
            param_name,
            param_value_size,
            param_value,
        })
    };
    let allocate_bool =
        |s: &CallFixture, value: cl_bool| s.allocate_list(&[value; 2]).cast_const().cast();
    NegativeTestTable::new(move |s| {
        create_call(
            s,
            CL_KERNEL_EXEC_INFO_SVM_PTRS,
            size_of::<usize>(),
            s.allocate_list(&[s.allocate_svm(LEN)?; 2]).cast_const().cast(),
        )
    })
    .null_row("null_kernel", CL_INVALID_KERNEL)
    .row("unknown_name", "`param_name` is undefined", CL_INVALID_VALUE, |c, _| {
        c.param_name = 0x7fff_fff0
    })
    .row("null_value", "`param_value` is NULL and its size is not 0", CL_INVALID_VALUE, |c, _| {
        c.param_value = null()
    })
    .row(
        "size_between_pointers",
        "the size of a list of SVM pointers is not a multiple of the pointer size",
        CL_INVALID_VALUE,
        |c, _| c.param_value_size += 1,
    )
    .with_valid_call(move |s| {
        create_call(s, CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, 4, allocate_bool(s, CL_FALSE))
    })
    .row("short_flag", "`param_value_size` is 1 for a cl_bool", CL_INVALID_VALUE, |c, _| {
        c.param_value_size = 1
    })
    .try_row(
        "unsupported_system_svm",
        "it enables fine-grained system SVM, which the device lacks",
        CL_INVALID_OPERATION,
        move |c, s| set(&mut c.param_value, allocate_bool(s, CL_TRUE)),
    )
    .with_requirements(SvmGranularity::System.inverse_requirement())
}
register_negative_tests!(set_exec_info, spec: spec::api("clSetKernelExecInfo", V2_0), requires: [SvmGranularity::Coarse.requirement(), requirement::compiler()]);
