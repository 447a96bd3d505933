//! What the entry points do on a device without shared virtual memory.

use crate::runtime::buffer::SCRAMBLE;
use clvet_cl::raw::{self, Entry};
use clvet_framework::memory::HostBytes;
use clvet_framework::negative::*;
use clvet_framework::platform::OptionalFeature;
use clvet_framework::prelude::*;

rules! {
    /// On a device without SVM, clSVMAlloc returns NULL, clSVMFree does nothing, and the other SVM
    /// entry points return `CL_INVALID_OPERATION`.
    SVM_UNSUPPORTED: api("_shared_virtual_memory_2", V3_0).validation();
}

const ENTRIES: [(&str, Entry); 9] = [
    ("alloc", Entry::clSVMAlloc),
    ("free", Entry::clEnqueueSVMFree),
    ("copy", Entry::clEnqueueSVMMemcpy),
    ("fill", Entry::clEnqueueSVMMemFill),
    ("map", Entry::clEnqueueSVMMap),
    ("unmap", Entry::clEnqueueSVMUnmap),
    ("migrate", Entry::clEnqueueSVMMigrateMem),
    ("argument", Entry::clSetKernelArgSVMPointer),
    ("exec_info", Entry::clSetKernelExecInfo),
];

extern "C" fn ignore_free(_: cl_command_queue, _: cl_uint, _: *mut *mut c_void, _: *mut c_void) {}

fn unsupported(t: &mut Test, entry: Entry) -> TestResult {
    let (host, context, queue) = (HostBytes::poisoned(128, 0), t.context().raw(), t.queue().raw());
    let (pointer, mut list, no_list, no_event) =
        (host.get_pointer(0), [host.get_pointer(0)], null(), null_mut());
    let (list, build_kernel) = (list.as_mut_ptr(), || t.build_kernel(SCRAMBLE, "scramble"));
    // SAFETY: each pointer is to host memory that outlives the commands, should any be accepted.
    let code = unsafe {
        match entry {
            Entry::clSVMAlloc => {
                raw::clSVMFree(context, null_mut());
                return t.expect_value(
                    "the result of clSVMAlloc",
                    raw::clSVMAlloc(context, 0, 64, 0),
                    null_mut(),
                );
            }
            Entry::clEnqueueSVMFree => raw::clEnqueueSVMFree(
                queue,
                1,
                list,
                Some(ignore_free),
                pointer,
                0,
                no_list,
                no_event,
            ),
            Entry::clEnqueueSVMMemcpy => raw::clEnqueueSVMMemcpy(
                queue,
                CL_TRUE,
                pointer,
                host.get_pointer(64),
                64,
                0,
                no_list,
                no_event,
            ),
            Entry::clEnqueueSVMMemFill => raw::clEnqueueSVMMemFill(
                queue,
                pointer,
                host.get_pointer(64),
                4,
                64,
                0,
                no_list,
                no_event,
            ),
            Entry::clEnqueueSVMMap => {
                raw::clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, pointer, 64, 0, no_list, no_event)
            }
            Entry::clEnqueueSVMUnmap => {
                raw::clEnqueueSVMUnmap(queue, pointer, 0, no_list, no_event)
            }
            Entry::clEnqueueSVMMigrateMem => {
                raw::clEnqueueSVMMigrateMem(queue, 1, list.cast(), null(), 0, 0, no_list, no_event)
            }
            Entry::clSetKernelArgSVMPointer => {
                raw::clSetKernelArgSVMPointer(build_kernel()?.raw(), 0, pointer)
            }
            _ => raw::clSetKernelExecInfo(
                build_kernel()?.raw(),
                CL_KERNEL_EXEC_INFO_SVM_PTRS,
                size_of_val(&pointer),
                list.cast(),
            ),
        }
    };
    t.queue().finish()?;
    t.expect_code(entry.name(), code, &[CL_INVALID_OPERATION])
}
register!(
    unsupported,
    rule: SVM_UNSUPPORTED,
    requires: [OptionalFeature::Svm.absence_requirement()],
    subcases: named(ENTRIES).with_requirements(|entry| {
        matches!(entry, Entry::clSetKernelArgSVMPointer | Entry::clSetKernelExecInfo)
            .then(requirement::compiler)
    }),
);
