//! Bugs in buffers and shared virtual memory.

use crate::Fault;
use crate::calls::*;
use clvet_cl::sys::*;
use std::ptr::null_mut;

pub const FAULTS: &[Fault] = &[
    Fault::new(
        "sub_buffer_origin_ignored",
        "buffer::commands::sub_buffer::device@write",
        ignore_sub_buffer_origin,
    ),
    Fault::new(
        "sub_buffer_flags_ignored",
        "buffer::sub_buffers::flags@read_write_host_any",
        ignore_sub_buffer_flags,
    ),
    Fault::new(
        "wide_fill_pattern_cut",
        "buffer::commands::fill::device@pattern_128",
        truncate_fill_pattern,
    ),
    Fault::new(
        "fill_pattern_read_late",
        "buffer::commands::held_back@fill",
        read_fill_pattern_late,
    ),
    Fault::new(
        "default_slice_pitch_ignores_rows",
        "rectangles::shapes::read@padded_rows",
        ignore_row_pitch,
    ),
    Fault::new(
        "interleaved_copy_refused",
        "rectangles::within_one_buffer@next_columns",
        reject_interleaved_copy,
    ),
    Fault::new("copy_offset_has_24_bits", "buffer::commands::large@copy_to", truncate_copy_offset),
    Fault::new(
        "write_map_loses_contents",
        "buffer::commands::whole::device@map_write",
        clear_write_mapping,
    ),
    Fault::new(
        "migration_loses_contents",
        "runtime::model::buffers::in_order@buffers",
        corrupt_migrated_buffer,
    ),
    Fault::new(
        "host_pointer_kept_by_copy",
        "buffer::creation::sizes@len_257",
        retain_copied_host_ptr,
    ),
    Fault::new(
        "destructor_runs_at_once",
        "buffer::lifetime::destructors@buffer",
        call_destructor_immediately,
    ),
    Fault::new(
        "overlong_write_cut_short",
        "errors::linear::write@offset_past_the_end",
        write_before_failing,
    ),
    Fault::new(
        "empty_buffer_has_wrong_code",
        "errors::creation::create@no_bytes",
        replace_empty_buffer_code,
    ),
    Fault::new(
        "svm_fill_skips_last_pattern",
        "svm::commands::fill::coarse@pattern_8",
        shorten_svm_fill,
    ),
    Fault::new(
        "svm_argument_rounded_down",
        "svm::commands::coarse@kernel_to",
        round_svm_argument_down,
    ),
    Fault::new(
        "query_flag_accepted_at_creation",
        "errors::creation::create@kernel_read_and_write",
        ignore_kernel_read_and_write,
    ),
    Fault::new(
        "svm_free_has_wrong_context_code",
        "svm::errors::free@other_context_event",
        replace_svm_free_context_code,
    ),
];

fn ignore_sub_buffer_origin() {
    // SAFETY: `buffer_create_info` is null or a region, and one that starts at zero is in bounds.
    clCreateSubBuffer::intercept(|mut call| unsafe {
        let region =
            call.buffer_create_info.cast::<[usize; 2]>().as_ref().map(|&[_, size]| [0, size]);
        if let Some(region) = &region {
            call.buffer_create_info = region.as_ptr().cast();
        }
        call.forward()
    });
}

fn ignore_sub_buffer_flags() {
    // SAFETY: a sub-buffer needs no flags.
    clCreateSubBuffer::intercept(|call| unsafe {
        clCreateSubBuffer { flags: 0, ..call }.forward()
    });
}

fn truncate_fill_pattern() {
    // SAFETY: the pattern only gets shorter.
    clEnqueueFillBuffer::intercept(|call| unsafe {
        clEnqueueFillBuffer { pattern_size: call.pattern_size.min(64), ..call }.forward()
    });
}

/// A fill that has to wait takes its first pattern from the memory of the caller when it runs.
fn read_fill_pattern_late() {
    // SAFETY: the write is of one pattern, inside the fill, and the case keeps the pattern
    // allocated.
    clEnqueueFillBuffer::intercept(|call| unsafe {
        let code = call.forward();
        if code == CL_SUCCESS && call.num_events_in_wait_list > 0 {
            let clEnqueueFillBuffer { command_queue, buffer, offset, pattern: ptr, .. } = call;
            let size = call.pattern_size;
            clEnqueueWriteBuffer { command_queue, buffer, offset, size, ptr, ..Default::default() }
                .forward();
        }
        code
    });
}

fn ignore_row_pitch() {
    // SAFETY: the region is three sizes, and a smaller pitch stays inside the buffer.
    clEnqueueReadBufferRect::intercept(|mut call| unsafe {
        if call.buffer_slice_pitch == 0 && !call.region.is_null() {
            call.buffer_row_pitch = *call.region;
        }
        call.forward()
    });
}

/// Reports an overlap whenever the slice ranges of the two regions intersect.
fn reject_interleaved_copy() {
    // SAFETY: the origins and the region of a valid call are three sizes each.
    clEnqueueCopyBufferRect::intercept(|call| unsafe {
        let slice_distance = || (*call.src_origin.add(2)).abs_diff(*call.dst_origin.add(2));
        match call.src_buffer == call.dst_buffer && slice_distance() < *call.region.add(2) {
            true => CL_MEM_COPY_OVERLAP,
            false => call.forward(),
        }
    });
}

fn truncate_copy_offset() {
    // SAFETY: the offset only gets smaller.
    clEnqueueCopyBuffer::intercept(|call| unsafe {
        clEnqueueCopyBuffer { dst_offset: call.dst_offset & 0xff_ffff, ..call }.forward()
    });
}

fn clear_write_mapping() {
    // SAFETY: a blocking map that succeeded holds `size` bytes.
    clEnqueueMapBuffer::intercept(|call| unsafe {
        let mapped = clEnqueueMapBuffer { blocking_map: CL_TRUE, ..call }.forward();
        if !mapped.is_null() && call.map_flags == CL_MAP_WRITE {
            mapped.cast::<u8>().write_bytes(0, call.size);
        }
        mapped
    });
}

fn corrupt_migrated_buffer() {
    // SAFETY: the list of a valid call holds a buffer, which has a first byte.
    clEnqueueMigrateMemObjects::intercept(|call| unsafe {
        if call.flags == CL_MIGRATE_MEM_OBJECT_HOST {
            let (command_queue, buffer, pattern) =
                (call.command_queue, *call.mem_objects, c"".as_ptr().cast());
            clEnqueueFillBuffer {
                command_queue,
                buffer,
                pattern,
                pattern_size: 1,
                size: 1,
                ..Default::default()
            }
            .forward();
        }
        call.forward()
    });
}

fn retain_copied_host_ptr() {
    clCreateBuffer::intercept(|mut call| {
        if call.flags == CL_MEM_COPY_HOST_PTR {
            call.flags = CL_MEM_USE_HOST_PTR;
        }
        // SAFETY: using the memory after its owner has reused it is the bug.
        unsafe { call.forward() }
    });
}

fn call_destructor_immediately() {
    clSetMemObjectDestructorCallback::intercept(|call| {
        // SAFETY: the callback gets its own arguments, once.
        call.pfn_notify.inspect(|notify| unsafe { notify(call.memobj, call.user_data) });
        CL_SUCCESS
    });
}

/// A write that is out of bounds fails after its first half is written.
fn write_before_failing() {
    // SAFETY: the second write is a prefix of the first.
    clEnqueueWriteBuffer::intercept(|call| unsafe {
        let code = call.forward();
        if code == CL_INVALID_VALUE {
            clEnqueueWriteBuffer { size: call.size / 2, event: null_mut(), ..call }.forward();
        }
        code
    });
}

fn replace_empty_buffer_code() {
    // SAFETY: `errcode_ret` is null or writable.
    clCreateBuffer::intercept(|call| unsafe {
        let buffer = call.forward();
        if let Some(code) = call.errcode_ret.as_mut().filter(|_| call.size == 0) {
            *code = CL_INVALID_VALUE;
        }
        buffer
    });
}

fn shorten_svm_fill() {
    clEnqueueSVMMemFill::intercept(|mut call| {
        if call.size > 65_536 {
            call.size -= call.pattern_size;
        }
        // SAFETY: the fill only gets shorter.
        unsafe { call.forward() }
    });
}

fn round_svm_argument_down() {
    // SAFETY: allocations are aligned more than this, so the pointer stays inside its own.
    clSetKernelArgSVMPointer::intercept(|call| unsafe {
        let arg_value = call.arg_value.map_addr(|address| address & !3);
        clSetKernelArgSVMPointer { arg_value, ..call }.forward()
    });
}

fn ignore_kernel_read_and_write() {
    // SAFETY: the other arguments are the caller's own.
    clCreateBuffer::intercept(|call| unsafe {
        clCreateBuffer { flags: call.flags & !CL_MEM_KERNEL_READ_AND_WRITE, ..call }.forward()
    });
}

fn replace_svm_free_context_code() {
    // SAFETY: the arguments are the caller's own.
    clEnqueueSVMFree::intercept(|call| match unsafe { call.forward() } {
        CL_INVALID_CONTEXT => CL_INVALID_EVENT_WAIT_LIST,
        code => code,
    });
}
