//! cl_khr_command_buffer: recording commands, and running them repeatedly.

mod errors;
mod queries;
mod recording_errors;
mod submission;

use super::{DISPATCH, SCRAMBLE};
use clvet_framework::extension::mutable_dispatch::{GRID_LEN, simulate_mark};
use clvet_framework::extension::requirements::{
    capability, command_buffers, out_of_order_recording,
};
use clvet_framework::extension::{
    Command, CommandBuffer, Order, ShadowCommandBuffer, create_recording_queue,
};
use clvet_framework::prelude::*;

rules! {
    /// At each submission, a recorded command has the effect of its `clEnqueue` function, with the
    /// arguments that it was recorded with, on the current contents of memory.
    COMMAND_BUFFER_COMMAND: api("_recording_commands_to_a_command_buffer", V1_2);
    /// Recorded commands take effect in the order that an in-order queue, their sync points or
    /// recorded barriers give them.
    COMMAND_BUFFER_ORDER: api("_command_buffers", V1_2);
    /// A command buffer can hold 1000 commands.
    COMMAND_BUFFER_CAPACITY: api("cl_khr_command_buffer", V1_2).decides_validity().open(
        "The specification guarantees no minimum number of commands in a command buffer."
    );
    /// A recorded launch runs with its `work_dim`, `global_work_offset`, `global_work_size` and
    /// `local_work_size`.
    COMMAND_BUFFER_LAUNCH_RANGE: api("clCommandNDRangeKernelKHR", V1_2);
    /// A recorded launch keeps the arguments that its kernel had when it was recorded, whatever
    /// `clSetKernelArg` sets later.
    COMMAND_BUFFER_CAPTURES_ARGUMENTS: api("clCommandNDRangeKernelKHR", V1_2);
    /// A recorded command still runs after the application has released its kernel, or the buffers
    /// that it copies.
    COMMAND_BUFFER_RETAINS: api("_command_buffers", V1_2);
    /// A recorded command still runs after the application has released its kernel, or the buffers
    /// that it copies.
    COMMAND_BUFFER_RETAINS_BEFORE_0_9_3: api("_command_buffers", V1_2).decides_validity().open(
        "A command buffer retains the objects of its commands from revision 0.9.3 of \
         cl_khr_command_buffer, and the device has an earlier one."
    );
    /// On a device with the capability, a recorded kernel prints once at each submission, and not
    /// when it is recorded.
    COMMAND_BUFFER_PRINTF: api("CL_COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR", V1_2);
}

/// The rule that a command buffer retains its objects, for the revision of the device.
fn select_retention_rule(t: &Test) -> Result<Rule, TestError> {
    let is_required = t.is_supported(command_buffers(3))?;
    Ok(if is_required { COMMAND_BUFFER_RETAINS } else { COMMAND_BUFFER_RETAINS_BEFORE_0_9_3 })
}

/// Records `commands` in `buffer`, and finalises it.
fn record_commands<'b, 't>(
    t: &'b Test<'t>,
    buffer: CommandBuffer,
    order: Order,
    commands: &[Command],
) -> Result<ShadowCommandBuffer<'b, 't>, TestError> {
    let mut shadow = ShadowCommandBuffer::new(t, SCRAMBLE, buffer, order);
    commands.iter().try_for_each(|&command| shadow.record(command))?;
    shadow.finalize()?;
    Ok(shadow)
}

fn commands(t: &mut Test, command: Command) -> TestResult {
    (0..t.depth().select(4, 64, 64)).try_for_each(|_| {
        let mut shadow =
            record_commands(t, CommandBuffer::new(t.context(), 0)?, Order::Queue, &[command])?;
        (0..2).try_for_each(|_| shadow.run_and_verify())
    })
}
register!(
    commands,
    rule: COMMAND_BUFFER_COMMAND,
    requires: [command_buffers(0)],
    subcases: variants([Command::ON_BUFFERS, Command::ON_IMAGES, Command::ON_SVM].concat())
        .with_requirements(|command| command.get_requirements()),
);

fn sequences(t: &mut Test, order: Order, kinds: &[Command]) -> TestResult {
    let properties = if order == Order::Queue { 0 } else { CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE };
    let (queue, mut random) = (create_recording_queue(t.context(), properties)?, t.split_rng());
    (0..t.depth().select(3, 100, 100)).try_for_each(|_| {
        let mut commands = kinds.repeat(6);
        random.shuffle(&mut commands);
        let mut shadow =
            record_commands(t, CommandBuffer::with_queue(&queue, &[])?, order, &commands)?;
        (0..3).try_for_each(|_| shadow.run_and_verify())
    })
}
register!(
    sequences,
    rule: COMMAND_BUFFER_ORDER,
    requires: [command_buffers(0)],
    params: variants([Order::Queue, Order::SyncPoints, Order::Barriers, Order::ListingBarriers])
        .with_requirements(|&order| (order != Order::Queue).then(out_of_order_recording)),
    subcases: named([
        ("buffers", Command::ON_BUFFERS),
        ("images", Command::ON_IMAGES),
        ("svm", Command::ON_SVM),
    ])
    .with_requirements(|kinds| {
        kinds.iter().flat_map(|kind| kind.get_requirements()).collect::<Vec<_>>()
    }),
);

fn long(t: &mut Test) -> TestResult {
    let commands = [Command::Fill, Command::Copy].repeat(500);
    t.extend_timeout();
    let result = record_commands(t, CommandBuffer::new(t.context(), 0)?, Order::Queue, &commands);
    // A failed call is fatal, and a wrong value is not.
    let mut shadow = result.map_err(|error| match error {
        TestError::Fatal(_) => error.with_rule(COMMAND_BUFFER_CAPACITY),
        _ => error,
    })?;
    shadow.run_and_verify()
}
register!(long, rule: COMMAND_BUFFER_ORDER, requires: [command_buffers(0)]);

fn ranges(t: &mut Test, range: Range) -> TestResult {
    let (kernel, grid) =
        (t.build_kernel(DISPATCH, "mark")?, t.create_output_buffer::<[u32; 4]>(GRID_LEN)?);
    let (buffer, mut expected) = (CommandBuffer::new(t.context(), 0)?, grid.read()?);
    kernel.set_args(&[&grid, &7u32])?;
    buffer.record_launch(&kernel, range, None)?;
    buffer.finalize()?;
    buffer.run()?;
    simulate_mark(&mut expected, range, 7);
    t.expect_eq("grid of kernel mark", &grid.read()?, &expected)
}
register!(
    ranges,
    rule: COMMAND_BUFFER_LAUNCH_RANGE,
    requires: [command_buffers(0), requirement::compiler(), requirement::group_size(4)],
    subcases: named([
        ("1d", Range::new([12]).local([2])),
        ("2d_offset", Range::new([6, 5]).local([2, 1]).offset([3, 7])),
        ("3d_offset", Range::new([4, 3, 3]).local([2, 1, 1]).offset([1, 2, 1])),
    ]),
);

/// Revisions before 0.9.2 leave the effect of new arguments unspecified.
fn captures_the_kernel(t: &mut Test, is_released: bool) -> TestResult {
    let (kernel, grid) =
        (t.build_kernel(DISPATCH, "mark")?, t.create_output_buffer::<[u32; 4]>(GRID_LEN)?);
    let (buffer, mut expected) = (CommandBuffer::new(t.context(), 0)?, grid.read()?);
    for index in 0u32..if is_released { 1 } else { 3 } {
        let range = Range::new([4]).local([1]).offset([4 * index as usize]);
        kernel.set_args(&[&grid, &index])?;
        buffer.record_launch(&kernel, range, None)?;
        simulate_mark(&mut expected, range, index);
    }
    let rule =
        if is_released { select_retention_rule(t)? } else { COMMAND_BUFFER_CAPTURES_ARGUMENTS };
    t.check_rule(rule, || {
        let retained_kernel = (!is_released).then_some(kernel);
        buffer.finalize()?;
        retained_kernel.iter().try_for_each(|kernel| 99u32.set(kernel, 1))?;
        buffer.run()?;
        t.expect_eq("grid of kernel mark", &grid.read()?, &expected)
    })
}
register!(
    captures_the_kernel,
    rule: COMMAND_BUFFER_CAPTURES_ARGUMENTS,
    requires: [command_buffers(0), requirement::compiler()],
    subcases: named([("new_arguments", false), ("released", true)])
        .with_rule(&["released"], COMMAND_BUFFER_RETAINS)
        .with_requirements(|&is_released| (!is_released).then(|| command_buffers(2))),
);

fn prints(t: &mut Test) -> TestResult {
    let (kernel, number) = (
        t.build_kernel(kernel_file!("extensions/print.cl"), "print")?,
        t.create_input_buffer(&[0u32])?,
    );
    let buffer = CommandBuffer::new(t.context(), 0)?;
    kernel.set_args(&[&number])?;
    let printed = t.read_printf_output(|| {
        buffer.record_launch(&kernel, Range::new([1]), None)?;
        buffer.finalize()?;
        [17, 4].into_iter().try_for_each(|value| {
            number.write(0, &[value])?;
            t.queue().finish()?;
            Ok(buffer.run()?)
        })
    })?;
    t.expect_value(
        "the printf output of kernel print",
        &*String::from_utf8_lossy(&printed),
        "17\n4\n",
    )
}
register!(
    prints,
    rule: COMMAND_BUFFER_PRINTF,
    requires: [
        command_buffers(0),
        requirement::compiler(),
        capability(
            "printf in command buffers",
            CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR,
            CL_COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR,
        ),
    ],
);
