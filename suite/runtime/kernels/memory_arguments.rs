//! Arguments that point to global, constant and local memory.

use super::{ARGUMENTS, KERNEL_ARG_LIMITS};
use clvet_framework::prelude::*;
use clvet_framework::runtime::{NullArgument, build_storing_kernel, get_max_argument_count};

rules! {
    /// A global or constant pointer is NULL if `arg_value` is NULL or points to NULL, even if a
    /// buffer was set before.
    KERNEL_ARG_NULL_BUFFER: api("clSetKernelArg", V1_0);
    /// Two pointer arguments that are set to one buffer address the same memory.
    KERNEL_ARG_ALIASED_BUFFER: api("clSetKernelArg", V1_0);
    /// A kernel sees a buffer whose memory the driver allocated at an address that is aligned for
    /// `long16`, or for `int16` in the embedded profile.
    KERNEL_ARG_BUFFER_ALIGNED: c("alignment-of-types", V1_0);
    /// Each local argument has the size that was last set, is aligned for its type, and shares no
    /// byte with another one or with a local variable.
    KERNEL_ARG_LOCAL_MEMORY: api("clSetKernelArg", V1_0);
    /// A local argument may have the size 0, and then leaves the other local arguments aligned and
    /// disjoint.
    KERNEL_ARG_EMPTY_LOCAL: api("clSetKernelArg", V3_1);
    /// clSetKernelArg does not change the reference count of a buffer.
    KERNEL_ARG_NOT_RETAINED: api("clSetKernelArg", V1_0).query();
}

fn null_buffers(t: &mut Test, points_to_null: bool) -> TestResult {
    let (kernel, out, buffer) = (
        t.build_kernel(ARGUMENTS, "are_null")?,
        t.create_output_buffer::<u32>(2)?,
        t.create_input_buffer(&[0u32])?,
    );
    let null: &dyn Arg = if points_to_null { &0usize } else { &NullArgument };
    for (args, expected) in
        [([null, &buffer], [1, 0]), ([&buffer, null], [0, 1]), ([null, null], [1, 1])]
    {
        t.launch(&kernel, Range::new([1]), &[&out, args[0], args[1]])?;
        t.expect_eq(
            "`out` of kernel are_null (the global and the constant pointer)",
            &out.read()?,
            &expected,
        )?;
    }
    Ok(())
}
register!(
    null_buffers,
    rule: KERNEL_ARG_NULL_BUFFER,
    requires: [requirement::compiler()],
    subcases: named([("null_value", false), ("pointer_to_null", true)]),
);

fn same_buffer_twice(t: &mut Test) -> TestResult {
    let out = t.create_output_buffer::<u32>(2)?;
    t.launch(&t.build_kernel(ARGUMENTS, "aliased")?, Range::new([1]), &[&out, &out])?;
    t.expect_eq("the buffer that is both arguments of kernel aliased", &out.read()?, &[3, 3])
}
register!(same_buffer_twice, rule: KERNEL_ARG_ALIASED_BUFFER, requires: [requirement::compiler()]);

/// A kernel may take as many buffers as it may have arguments, or constant arguments.
fn most_buffers(t: &mut Test, is_constant: bool) -> TestResult {
    let mut count = get_max_argument_count(t)? - 1;
    if is_constant {
        count = count
            .min(t.device().get_info(CL_DEVICE_MAX_CONSTANT_ARGS).read_value::<u32>()? as usize);
    }
    let declaration = if is_constant { "constant uint *{}" } else { "global const uint *{}" };
    let (kernel, values) =
        (build_storing_kernel(t, count, declaration, "*{}")?, t.generate_random::<u32>(count));
    let buffers = values
        .iter()
        .map(|&value| t.create_input_buffer(&[value]))
        .collect::<Result<Vec<_>, _>>()?;
    let out = t.create_output_buffer::<u32>(count)?;
    let args: Vec<_> =
        [&out as &dyn Arg].into_iter().chain(buffers.iter().map(|buffer| buffer as _)).collect();
    t.launch(&kernel, Range::new([1]), &args)?;
    t.expect_eq("`out` of kernel store", &out.read()?, &values)
}
register!(
    most_buffers,
    rule: KERNEL_ARG_LIMITS,
    requires: [requirement::compiler()],
    cost: 1000,
    subcases: named([("global", false), ("constant", true)]),
);

/// Many buffers of different sizes are alive at once, since one may be aligned by chance.
fn buffers_are_aligned(t: &mut Test, (name, flags): (&str, cl_mem_flags)) -> TestResult {
    const BUFFER_COUNT: usize = 48;
    let kernel = t.build_kernel(kernel_file!("runtime/kernels/aligned.cl"), name)?;
    let (out, mut buffers) = (t.create_output_buffer::<u32>(BUFFER_COUNT)?, Vec::new());
    let max_len = t.device().get_info(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE).read_value::<u64>()?;
    let len =
        |index: usize| (128 + 7 * index * index).min(max_len.try_into().unwrap_or(usize::MAX));
    let mut bytes = vec![0u8; 1 + len(BUFFER_COUNT)];
    let is_copied = flags & CL_MEM_COPY_HOST_PTR != 0;
    let host = if is_copied { bytes[1..].as_mut_ptr().cast() } else { std::ptr::null_mut() };
    for index in 0..BUFFER_COUNT {
        // SAFETY: the host memory is only copied, and is as long as the longest buffer.
        let buffer = unsafe { Buffer::<u8>::create(t.queue(), flags, len(index), host) }?;
        t.launch(&kernel, Range::new([1]), &[&out, &(index as u32), &buffer])?;
        buffers.push(buffer);
    }
    t.expect_eq_with_inputs(
        &format!("`out` of kernel {name} (the address modulo the size of the type)"),
        &out.read()?,
        &[0; BUFFER_COUNT],
        |index| format!("a buffer of {} bytes", len(index)),
    )
}
register!(
    buffers_are_aligned,
    rule: KERNEL_ARG_BUFFER_ALIGNED,
    requires: [requirement::compiler()],
    subcases: named([("global", "in_global"), ("constant", "in_constant")]).cross(named([
        ("plain", CL_MEM_READ_ONLY),
        ("allocated_on_host", CL_MEM_ALLOC_HOST_PTR),
        ("copied", CL_MEM_COPY_HOST_PTR),
    ])),
);

fn local_areas(t: &mut Test, sizes: &[(u32, u32)]) -> TestResult {
    let (kernel, out) = (t.build_kernel(ARGUMENTS, "areas")?, t.create_output_buffer::<u32>(2)?);
    let local_mem_size =
        t.device().get_info(CL_DEVICE_LOCAL_MEM_SIZE).read_value::<u64>()?.min(1 << 22) as u32;
    for &(byte_count, word_count) in sizes {
        // The remainder is for the other arguments, their alignment and the driver's own use.
        let word_count =
            word_count.min((local_mem_size / 8 * 7).saturating_sub(byte_count + 256) / 4).max(1);
        let (first, last) = (Local(byte_count as usize), Local(4 * word_count as usize));
        t.launch(
            &kernel,
            Range::new([1]),
            &[&out, &first, &byte_count, &Local(64), &last, &word_count],
        )?;
        let label = format!(
            "`out` of kernel areas (byte_count = {byte_count}, word_count = {word_count}) as \
             [overwritten elements, misalignment]"
        );
        t.expect_eq(&label, &out.read()?, &[0, 0])?;
    }
    Ok(())
}
register!(
    local_areas,
    rule: KERNEL_ARG_LOCAL_MEMORY,
    requires: [requirement::compiler()],
    subcases: named::<&[(u32, u32)]>([
        ("odd_sizes", &[(1, 1), (3, 7), (65, 3), (127, 33)][..]),
        ("growing_and_shrinking", &[(1, 1), (301, 99), (2, 5), (333, 1)]),
        ("most_of_local_memory", &[(5, u32::MAX)]),
    ]),
);

fn empty_local(t: &mut Test) -> TestResult {
    let out = t.create_output_buffer::<u32>(1)?;
    t.launch(&t.build_kernel(ARGUMENTS, "unused_local")?, Range::new([1]), &[&out, &Local(0)])?;
    t.expect_eq("`out` of kernel unused_local", &out.read()?, &[1])
}
register!(
    empty_local,
    rule: KERNEL_ARG_EMPTY_LOCAL,
    requires: [requirement::version(3, 1), requirement::compiler()],
);

fn empty_local_among_others(t: &mut Test, sizes: &[(u32, u32)]) -> TestResult {
    let (kernel, out) = (t.build_kernel(ARGUMENTS, "areas")?, t.create_output_buffer::<u32>(2)?);
    sizes.iter().try_for_each(|&(byte_count, word_count)| {
        let (first, last) = (Local(byte_count as usize), Local(4 * word_count as usize));
        t.launch(
            &kernel,
            Range::new([1]),
            &[&out, &first, &byte_count, &Local(64), &last, &word_count],
        )?;
        let label = format!(
            "`out` of kernel areas (byte_count = {byte_count}, word_count = {word_count}) as \
             [overwritten elements, misalignment]"
        );
        t.expect_eq(&label, &out.read()?, &[0, 0])
    })
}
register!(
    empty_local_among_others,
    rule: KERNEL_ARG_EMPTY_LOCAL,
    requires: [requirement::version(3, 1), requirement::compiler()],
    subcases: named::<&[(u32, u32)]>([
        ("first", &[(0, 7)][..]),
        ("last", &[(3, 0)]),
        ("emptied_and_refilled", &[(65, 33), (0, 0), (127, 9)]),
    ]),
);

fn are_not_retained(t: &mut Test) -> TestResult {
    let (kernel, buffer) = (t.build_kernel(ARGUMENTS, "put")?, t.create_input_buffer(&[0u32])?);
    let initial_count = buffer.get_info(CL_MEM_REFERENCE_COUNT).read_value::<u32>()?;
    kernel.set_args(&[&buffer])?;
    t.expect_value(
        "CL_MEM_REFERENCE_COUNT after clSetKernelArg",
        buffer.get_info(CL_MEM_REFERENCE_COUNT).read_value()?,
        initial_count,
    )
}
register!(are_not_retained, rule: KERNEL_ARG_NOT_RETAINED, requires: [requirement::compiler()]);
