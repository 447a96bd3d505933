//! Updates of each kind of argument, and of execution information.

use super::get_requirements;
use crate::extensions::{DISPATCH, FOLLOW, SCRAMBLE};
use clvet_cl::format::CommandBufferState;
use clvet_framework::extension::CommandBuffer;
use clvet_framework::extension::mutable_dispatch::*;
use clvet_framework::extension::requirements::mutable_dispatch;
use clvet_framework::memory::{Svm, SvmGranularity};
use clvet_framework::prelude::*;
use clvet_oracle::memory::scramble;

rules! {
    /// An update copies the `arg_size` bytes of a new argument before it returns, and the other
    /// arguments keep their values.
    MUTABLE_DISPATCH_VALUE_ARGUMENT: api("cl_mutable_dispatch_arg_khr", V1_2);
    /// After an update of a `local` argument, the kernel has the new `arg_size` bytes for it.
    MUTABLE_DISPATCH_LOCAL_ARGUMENT: api("cl_mutable_dispatch_arg_khr", V1_2);
    /// After an update of a buffer argument with a null `arg_value`, the kernel gets a null
    /// pointer.
    MUTABLE_DISPATCH_NULL_ARGUMENT: api("cl_mutable_dispatch_arg_khr", V1_2);
    /// A launch runs with its new buffer argument after the one that an update replaced is
    /// released.
    MUTABLE_DISPATCH_REPLACED_BUFFER: api("mutable-dispatch-kernel-argument-safe-usage", V1_2);
    /// After an update with `arg_svm_list`, the kernel gets the new SVM pointer, which may point
    /// into another allocation.
    MUTABLE_DISPATCH_SVM_ARGUMENT: api("cl_mutable_dispatch_config_khr", V2_0);
    /// After an update of `CL_KERNEL_EXEC_INFO_SVM_PTRS`, the kernel can access the newly listed
    /// allocation through a pointer in memory.
    MUTABLE_DISPATCH_EXEC_INFO: api("cl_mutable_dispatch_exec_info_khr", V2_0);
    /// A launch can be recorded with unset arguments: its command buffer is in the finalized state
    /// until updates have set them all, and then is executable and runs with them.
    MUTABLE_DISPATCH_LATE_ARGUMENTS: api("mutable-dispatch-kernel-argument-safe-usage", V1_2);
}

fn get_argument_requirements(
    extra: impl IntoIterator<Item = Requirement>,
) -> impl Iterator<Item = Requirement> {
    get_requirements(&[Field::Arguments]).into_iter().chain(extra)
}

/// Returns a finalised command buffer with one launch of `work_item_count` work-items, and the
/// launch's handle.
fn record_mutable_launch(
    t: &Test,
    kernel: &Kernel,
    work_item_count: usize,
) -> Result<(CommandBuffer, *mut c_void), TestError> {
    let buffer = CommandBuffer::new(t.context(), CL_COMMAND_BUFFER_MUTABLE_KHR)?;
    let handle =
        buffer.record_launch(kernel, Range::new([work_item_count]).local([1]), Some(&[]))?;
    buffer.finalize()?;
    Ok((buffer, handle))
}

fn values(t: &mut Test, index: cl_uint) -> TestResult {
    let (kernel, out) = (t.build_kernel(DISPATCH, "values")?, t.create_output_buffer::<u32>(14)?);
    kernel.set_args(&[&out, &1u8, &[2u32; 4], &[3u32; 9]])?;
    let (buffer, handle) = record_mutable_launch(t, &kernel, 1)?;
    let (mut expected, mut words) =
        ([&[1][..], &[2; 4], &[3; 9]].concat(), t.generate_random::<u32>(9));
    let (arg_size, word_range) = [(1, 0..1), (16, 1..5), (36, 5..14)][index as usize - 1].clone();
    expected[word_range.clone()].copy_from_slice(&words[..word_range.len()]);
    expected[0] = if index == 1 { words[0].to_ne_bytes()[0].into() } else { 1 };
    let new = [DispatchArg { arg_index: index, arg_size, arg_value: words.as_ptr().cast() }];
    // SAFETY: the value has at least `arg_size` bytes.
    unsafe { buffer.update(&mut [create_args_config(handle, &new)]) }?;
    words.fill(0);
    std::hint::black_box(&words);
    buffer.run()?;
    t.expect_eq("out of kernel values", &out.read()?, &expected)
}
register!(
    values,
    rule: MUTABLE_DISPATCH_VALUE_ARGUMENT,
    requires: get_argument_requirements([]),
    subcases: named([("uchar", 1), ("vector", 2), ("structure", 3)]),
);

fn local_memory(t: &mut Test) -> TestResult {
    const COUNT: u32 = 256;
    let (kernel, out) =
        (t.build_kernel(DISPATCH, "two_areas")?, t.create_output_buffer::<u32>(COUNT as usize)?);
    kernel.set_args(&[&out, &Local(4), &Local(4), &1u32])?;
    let (buffer, handle) = record_mutable_launch(t, &kernel, 1)?;
    buffer.run()?;
    let create_local_arg =
        |arg_index| DispatchArg { arg_index, arg_size: 4 * 256, arg_value: std::ptr::null() };
    let new = [create_local_arg(1), create_local_arg(2), create_arg(3, &COUNT)];
    // SAFETY: a local argument has no value.
    unsafe { buffer.update(&mut [create_args_config(handle, &new)]) }?;
    buffer.run()?;
    let expected: Vec<_> = (0..COUNT).map(|index| index << 16 | (3 * index + 1)).collect();
    t.expect_eq("out of kernel two_areas", &out.read()?, &expected)
}
register!(
    local_memory,
    rule: MUTABLE_DISPATCH_LOCAL_ARGUMENT,
    requires: get_argument_requirements([requirement::local_memory(4096)]),
);

fn null_buffer(t: &mut Test) -> TestResult {
    let fixture = DispatchFixture::new(t, DISPATCH, 1, &[])?;
    let new = [DispatchArg { arg_value: std::ptr::null(), ..create_arg(0, &0usize) }];
    // SAFETY: a buffer argument may be null.
    unsafe {
        fixture.command_buffer.update(&mut [create_args_config(fixture.launches[0].handle, &new)])
    }?;
    fixture.command_buffer.run()?;
    fixture.verify_grids(t, &[])
}
register!(
    null_buffer,
    rule: MUTABLE_DISPATCH_NULL_ARGUMENT,
    requires: get_argument_requirements([]),
);

fn replaced_buffer(t: &mut Test) -> TestResult {
    let (kernel, new) =
        (t.build_kernel(DISPATCH, "mark")?, t.create_output_buffer::<[u32; 4]>(GRID_LEN)?);
    let (old, mut expected) = (t.create_output_buffer::<[u32; 4]>(GRID_LEN)?, new.read()?);
    kernel.set_args(&[&old, &7u32])?;
    let (buffer, handle) = record_mutable_launch(t, &kernel, 3)?;
    buffer.run()?;
    // SAFETY: the value outlives the call.
    unsafe {
        buffer.update(&mut [create_args_config(handle, &[create_arg(0, &new.buffer().raw())])])
    }?;
    drop(old);
    buffer.run()?;
    simulate_mark(&mut expected, Range::new([3]).local([1]), 7);
    t.expect_eq("the new grid of kernel mark", &new.read()?, &expected)
}
register!(
    replaced_buffer,
    rule: MUTABLE_DISPATCH_REPLACED_BUFFER,
    requires: get_argument_requirements([]),
);

fn svm_pointer(t: &mut Test) -> TestResult {
    let (kernel, data) = (t.build_kernel(SCRAMBLE, "scramble")?, t.generate_random::<u8>(256));
    let [old, new] = [(); 2].map(|()| Svm::new(t.queue(), SvmGranularity::Coarse, 512));
    let (old, new, source) = (old?, new?, t.create_input_buffer(&data)?);
    [&old, &new].into_iter().try_for_each(|svm| svm.write(0, &[0; 512]))?;
    kernel.set_args(&[&source, &0u32, &source, &0u32, &9u8])?;
    old.set_as_kernel_arg(&kernel, 0, 0)?;
    let (buffer, handle) = record_mutable_launch(t, &kernel, 256)?;
    let pointer = DispatchArg { arg_index: 0, arg_size: 0, arg_value: new.get_pointer(256) };
    // SAFETY: the kernel stays inside the allocation.
    unsafe {
        buffer.update(&mut [DispatchConfig {
            num_svm_args: 1,
            arg_svm_list: &pointer,
            ..create_empty_config(handle)
        }])
    }?;
    buffer.run()?;
    t.expect_eq(
        "the new SVM argument of kernel scramble",
        &new.read()?,
        &[vec![0; 256], scramble(&data, 9)].concat(),
    )?;
    t.expect_eq("the replaced SVM argument of kernel scramble", &old.read()?, &[0; 512])
}
register!(
    svm_pointer,
    rule: MUTABLE_DISPATCH_SVM_ARGUMENT,
    requires: get_argument_requirements([SvmGranularity::Coarse.requirement()]),
);

fn exec_info(t: &mut Test) -> TestResult {
    let [old, new] = [(); 2].map(|()| Svm::new(t.queue(), SvmGranularity::Coarse, 4));
    let (old, new, kernel) = (old?, new?, t.build_kernel(FOLLOW, "follow")?);
    let (addresses, seen) =
        (t.create_input_buffer(&[new.get_pointer(0) as u64])?, t.create_output_buffer::<u32>(1)?);
    new.write(0, &77u32.to_ne_bytes())?;
    kernel.set_args(&[&addresses, &seen])?;
    kernel.set_exec_info(CL_KERNEL_EXEC_INFO_SVM_PTRS, &[old.get_pointer(0) as usize])?;
    let ((buffer, handle), pointer) = (record_mutable_launch(t, &kernel, 1)?, new.get_pointer(0));
    let info = cl_mutable_dispatch_exec_info_khr {
        param_name: CL_KERNEL_EXEC_INFO_SVM_PTRS,
        param_value_size: size_of_val(&pointer),
        param_value: (&raw const pointer).cast(),
    };
    // SAFETY: the value has `param_value_size` bytes.
    unsafe {
        buffer.update(&mut [DispatchConfig {
            num_exec_infos: 1,
            exec_info_list: &info,
            ..create_empty_config(handle)
        }])
    }?;
    buffer.run()?;
    t.expect_eq("seen of kernel follow", &seen.read()?, &[77])?;
    t.expect_eq(
        "the SVM allocation that kernel follow wrote",
        &new.read()?,
        &(!77u32).to_ne_bytes(),
    )
}
register!(
    exec_info,
    rule: MUTABLE_DISPATCH_EXEC_INFO,
    requires: get_requirements(&[Field::ExecInfo])
        .into_iter().chain([SvmGranularity::Coarse.requirement(), requirement::int64()]),
);

fn set_late(t: &mut Test) -> TestResult {
    let (kernel, grid) =
        (t.build_kernel(DISPATCH, "mark")?, t.create_output_buffer::<[u32; 4]>(GRID_LEN)?);
    let buffer = CommandBuffer::new(t.context(), CL_COMMAND_BUFFER_MUTABLE_KHR)?;
    let properties = [CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR, Field::Arguments.to_flag(), 0];
    let (range, mut expected) = (Range::new([3]).local([1]), grid.read()?);
    let handle = buffer.record_launch(&kernel, range, Some(&properties))?;
    buffer.finalize()?;
    let (memory, get_state) =
        (grid.buffer().raw(), || buffer.get_info(CL_COMMAND_BUFFER_STATE_KHR));
    for new in [create_arg(0, &memory), create_arg(1, &7u32)] {
        let expected = CommandBufferState(CL_COMMAND_BUFFER_STATE_FINALIZED_KHR);
        t.expect_query_value(
            "CL_COMMAND_BUFFER_STATE_KHR with an unset argument",
            get_state(),
            expected,
        )?;
        // SAFETY: the value outlives the call.
        unsafe { buffer.update(&mut [create_args_config(handle, &[new])]) }?;
    }
    let executable = CommandBufferState(CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR);
    t.expect_query_value(
        "CL_COMMAND_BUFFER_STATE_KHR with all arguments set",
        get_state(),
        executable,
    )?;
    buffer.run()?;
    simulate_mark(&mut expected, range, 7);
    t.expect_eq("grid of kernel mark", &grid.read()?, &expected)
}
register!(
    set_late,
    rule: MUTABLE_DISPATCH_LATE_ARGUMENTS,
    requires: get_argument_requirements([mutable_dispatch(5)]),
);
