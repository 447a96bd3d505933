//! The local size that a driver suggests: core in OpenCL 3.1, and an extension before.

use super::ranges::RANGES;
use crate::runtime::programs::ANSWER_SOURCE;
use clvet_cl::raw::Entry;
use clvet_cl::{call, loader};
use clvet_framework::negative::*;
use clvet_framework::prelude::*;
use clvet_framework::runtime::nd_range::{create_record_buffer, expect_records};
use clvet_framework::runtime::{create_launchable_kernel, get_invalid_work_dim, get_size_max};

rules! {
    /// A driver of OpenCL 3.1 has the entry point clGetKernelSuggestedLocalWorkSize.
    KERNEL_SUGGESTED_SIZE_PRESENT: api("clGetKernelSuggestedLocalWorkSize", V3_1).query();
    /// The suggested local size is the one that a launch with the same kernel, arguments, offset
    /// and global size and a NULL `local_work_size` runs with.
    KERNEL_SUGGESTED_SIZE_MATCHES: api("clGetKernelSuggestedLocalWorkSizeKHR", V1_0).query();
}

fn is_dispatched(device: &Device) -> bool {
    // SAFETY: the device is live, and its version has the entry point.
    device.version() >= Version(3, 1)
        && unsafe {
            !loader::get_dispatch_address(Entry::clGetKernelSuggestedLocalWorkSize, device.raw())
                .is_null()
        }
}

fn core_entry_point() -> Requirement {
    Requirement::new("clGetKernelSuggestedLocalWorkSize", |device| Ok(is_dispatched(device)))
}

/// The other cases skip without the entry point.
fn is_present(t: &mut Test) -> TestResult {
    t.expect(is_dispatched(t.device()), || {
        "the dispatch table has null for clGetKernelSuggestedLocalWorkSize".into()
    })
}
register!(is_present, rule: KERNEL_SUGGESTED_SIZE_PRESENT, requires: [requirement::version(3, 1)]);

fn matches_the_launch(t: &mut Test, is_core: bool, range: Range) -> TestResult {
    let (kernel, out) = (t.build_kernel(RANGES, "record")?, create_record_buffer(t, range)?);
    kernel.set_args(&[&out])?;
    let (queue, offset) =
        (t.queue().raw(), range.offset.as_ref().map_or(null(), |offset| offset.as_ptr()));
    let (dimensions, global, mut suggested) = (range.dimensions, range.global.as_ptr(), [1; 3]);
    let (handle, local) = (kernel.raw(), suggested.as_mut_ptr());
    // SAFETY: the objects are live, and each array holds three sizes.
    unsafe {
        match is_core {
            true => call!(clGetKernelSuggestedLocalWorkSize(
                queue, handle, dimensions, offset, global, local
            )),
            false => call!(clGetKernelSuggestedLocalWorkSizeKHR(
                queue, handle, dimensions, offset, global, local
            )),
        }
    }?;
    t.expect_value("suggested_local_work_size", suggested, expect_records(t, &kernel, range, &out)?)
}
register!(
    matches_the_launch,
    rule: KERNEL_SUGGESTED_SIZE_MATCHES,
    requires: [requirement::compiler()],
    params: named([("core", true), ("khr", false)]).with_requirements(|&is_core| {
        let extension = requirement::extension("cl_khr_suggested_local_work_size");
        [if is_core { core_entry_point() } else { extension }]
    }),
    subcases: named([
        ("one_item", Range::new([1])),
        ("prime", Range::new([1021])),
        ("power_of_two", Range::new([1 << 15])),
        ("2d_offset", Range::new([96, 35]).offset([5, 1])),
        ("3d", Range::new([3, 22, 130])),
    ]),
);

/// The rows of the core function, or of the extension's.
pub fn create_negative_tests<C: Call + Default>() -> NegativeTestTable<C> {
    fn set_sizes(call: &mut (dyn Call + 'static), name: &str, sizes: *const usize) -> TestResult {
        set_argument(call, name, sizes)
    }
    NegativeTestTable::new(|s| {
        let mut call = C::default();
        set_argument(&mut call, "command_queue", s.queue().raw())?;
        set_argument(&mut call, "kernel", create_launchable_kernel(s, ANSWER_SOURCE, "answer")?)?;
        set_argument(&mut call, "work_dim", 2u32)?;
        set_sizes(&mut call, "global_work_size", s.allocate_list(&[2; 64]))?;
        set_argument(&mut call, "suggested", s.allocate_list(&[0usize; 64])).map(|()| call)
    })
    .null_row("null_queue", CL_INVALID_COMMAND_QUEUE)
    .try_row("null_kernel", "`kernel` is NULL", CL_INVALID_KERNEL, |c, _| {
        set_argument(c, "kernel", null_mut::<c_void>())
    })
    .try_row(
        "other_context",
        "`kernel` and `command_queue` are of different contexts",
        CL_INVALID_CONTEXT,
        |c, s| set_argument(c, "command_queue", s.get_foreign_queue()?.raw()),
    )
    .try_row(
        "argument_unset",
        "an argument of `kernel` is not set",
        CL_INVALID_KERNEL_ARGS,
        |c, s| {
            set_argument(c, "kernel", s.keep_alive(s.build_kernel(ANSWER_SOURCE, "answer")?).raw())
        },
    )
    .try_row("no_dimensions", "`work_dim` is 0", CL_INVALID_WORK_DIMENSION, |c, _| {
        set_argument(c, "work_dim", 0u32)
    })
    .try_row(
        "too_many_dimensions",
        "`work_dim` exceeds CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS",
        CL_INVALID_WORK_DIMENSION,
        |c, s| set_argument(c, "work_dim", get_invalid_work_dim(s.device())?),
    )
    .try_row(
        "offset_overflows",
        "a global offset plus its global size exceeds the device's `size_t`",
        CL_INVALID_GLOBAL_OFFSET,
        |c, s| set_sizes(c, "global_work_offset", s.allocate_list(&[0, get_size_max(s.device())?])),
    )
    .try_row("null_size", "`global_work_size` is NULL", CL_INVALID_GLOBAL_WORK_SIZE, |c, _| {
        set_sizes(c, "global_work_size", null())
    })
    .try_row("zero_size", "`global_work_size` holds 0", CL_INVALID_GLOBAL_WORK_SIZE, |c, s| {
        set_sizes(c, "global_work_size", s.allocate_list(&[2, 0]))
    })
    .try_row(
        "nowhere_for_the_answer",
        "`suggested_local_work_size` is NULL",
        CL_INVALID_VALUE,
        |c, _| set_argument(c, "suggested", null_mut::<usize>()),
    )
}

fn errors() -> NegativeTestTable<clGetKernelSuggestedLocalWorkSize> {
    create_negative_tests()
}
register_negative_tests!(
    errors,
    spec: spec::api("clGetKernelSuggestedLocalWorkSize", V3_1),
    requires: [core_entry_point(), requirement::compiler()],
);
