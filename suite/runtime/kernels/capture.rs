//! When arguments are captured, and which kernel object they belong to.

use super::ARGUMENTS;
use clvet_cl::UserEvent;
use clvet_framework::prelude::*;
use clvet_framework::runtime::clone_kernel;

rules! {
    /// clSetKernelArg copies the value, so a later change to the memory at `arg_value` has no
    /// effect.
    KERNEL_ARG_COPIED: api("clSetKernelArg", V1_0);
    /// A launch uses the arguments that were set when it was enqueued, even if they change before
    /// it runs.
    KERNEL_ARG_CAPTURED_AT_ENQUEUE: api("clSetKernelArg", V1_0);
    /// Arguments may be set in any order, and each keeps its value until it is set again on the
    /// same kernel object.
    KERNEL_ARG_PERSISTS: api("clSetKernelArg", V1_0);
    /// A clone starts with the arguments of its source and a reference count of 1, and from then on
    /// neither kernel affects the arguments or the lifetime of the other.
    KERNEL_CLONE_INDEPENDENT: api("clCloneKernel", V2_1);
    /// A clone has every argument that was set on its source, including structs, local sizes and
    /// NULL buffers.
    KERNEL_CLONE_KEEPS_ARGUMENTS: api("clCloneKernel", V2_1);
    /// An argument that was not set on the source is not set on the clone, whose launch returns
    /// `CL_INVALID_KERNEL_ARGS`.
    KERNEL_CLONE_UNSET_ARGUMENT: api("clCloneKernel", V2_1).validation();
}

fn when_set(t: &mut Test) -> TestResult {
    let (kernel, out, mut value) =
        (t.build_kernel(ARGUMENTS, "put")?, t.create_output_buffer::<u32>(1)?, 5u32);
    kernel.set_args(&[&out, &0u32, &value])?;
    *std::hint::black_box(&mut value) = 6;
    t.launch(&kernel, Range::new([1]), &[])?;
    std::hint::black_box(&value);
    t.expect_eq("`out` of kernel put", &out.read()?, &[5])
}
register!(when_set, rule: KERNEL_ARG_COPIED, requires: [requirement::compiler()]);

fn when_enqueued(t: &mut Test) -> TestResult {
    const LAUNCH_COUNT: usize = 200;
    let (kernel, values) =
        (t.build_kernel(ARGUMENTS, "put")?, t.generate_random::<u32>(LAUNCH_COUNT));
    let outputs = [
        t.create_output_buffer::<u32>(LAUNCH_COUNT / 2)?,
        t.create_output_buffer(LAUNCH_COUNT / 2)?,
    ];
    let gate = UserEvent::new(t.context())?;
    for (index, value) in values.iter().enumerate() {
        kernel.set_args(&[&outputs[index % 2], &(index as u32 / 2), value])?;
        t.queue().enqueue_kernel(&kernel, Range::new([1]), &[&gate])?;
    }
    kernel.set_args(&[&outputs[0], &0u32, &0u32])?;
    gate.complete()?;
    outputs.iter().enumerate().try_for_each(|(output_index, out)| {
        let expected: Vec<_> = values[output_index..].iter().step_by(2).copied().collect();
        t.expect_eq(&format!("`out` buffer {output_index} of kernel put"), &out.read()?, &expected)
    })
}
register!(when_enqueued, rule: KERNEL_ARG_CAPTURED_AT_ENQUEUE, requires: [requirement::compiler()]);

fn until_changed(t: &mut Test) -> TestResult {
    let (kernel, out) = (t.build_kernel(ARGUMENTS, "put")?, t.create_output_buffer::<u32>(3)?);
    9u32.set(&kernel, 2)?;
    out.set(&kernel, 0)?;
    for index in 0..3u32 {
        index.set(&kernel, 1)?;
        t.launch(&kernel, Range::new([1]), &[])?;
    }
    t.expect_eq("`out` of kernel put", &out.read()?, &[9; 3])
}
register!(until_changed, rule: KERNEL_ARG_PERSISTS, requires: [requirement::compiler()]);

/// Two objects of one kernel function each have their own arguments.
fn per_object(t: &mut Test) -> TestResult {
    let (first, second) = (t.build_kernel(ARGUMENTS, "put")?, t.build_kernel(ARGUMENTS, "put")?);
    let out = t.create_output_buffer::<u32>(2)?;
    first.set_args(&[&out, &0u32, &10u32])?;
    t.launch(&second, Range::new([1]), &[&out, &1u32, &11u32])?;
    t.launch(&first, Range::new([1]), &[])?;
    t.expect_eq("`out` of kernel put", &out.read()?, &[10, 11])
}
register!(per_object, rule: KERNEL_ARG_PERSISTS, requires: [requirement::compiler()]);

fn clones_are_independent(t: &mut Test) -> TestResult {
    let (source, out) = (t.build_kernel(ARGUMENTS, "put")?, t.create_output_buffer::<u32>(3)?);
    source.set_args(&[&out, &0u32, &10u32])?;
    let (unchanged, changed) = (clone_kernel(&source)?, clone_kernel(&source)?);
    for kernel in [&source, &unchanged] {
        t.expect_value(
            "CL_KERNEL_REFERENCE_COUNT",
            kernel.get_info(CL_KERNEL_REFERENCE_COUNT).read_value()?,
            1u32,
        )?;
    }
    1u32.set(&changed, 1)?;
    t.launch(&source, Range::new([1]), &[&out, &2u32, &12u32])?;
    drop(source);
    t.launch(&unchanged, Range::new([1]), &[])?;
    t.launch(&changed, Range::new([1]), &[])?;
    t.expect_eq("`out` of kernel put", &out.read()?, &[10, 10, 12])
}
register!(
    clones_are_independent,
    rule: KERNEL_CLONE_INDEPENDENT,
    requires: [requirement::version(2, 1), requirement::compiler()],
);

#[derive(Clone, Copy, Debug)]
enum ArgumentKind {
    Struct,
    LocalSizes,
    NullBuffer,
}

/// A clone of a clone is ready to launch with every kind of argument.
fn clones_keep(t: &mut Test, kind: ArgumentKind) -> TestResult {
    let (out, buffer) = (t.create_output_buffer::<u32>(2)?, t.create_input_buffer(&[0u32])?);
    let (name, args, expected): (_, &[&dyn Arg], _) = match kind {
        ArgumentKind::Struct => {
            ("modify", &[&out, &10u32, &[1u32, 2, 3, 4]], [20, Output::poison()])
        }
        ArgumentKind::LocalSizes => {
            ("areas", &[&out, &Local(99), &99u32, &Local(64), &Local(40), &10u32], [0, 0])
        }
        ArgumentKind::NullBuffer => ("are_null", &[&out, &0usize, &buffer], [1, 0]),
    };
    let source = t.build_kernel(ARGUMENTS, name)?;
    source.set_args(args)?;
    let clone = clone_kernel(&clone_kernel(&source)?)?;
    drop(source);
    t.launch(&clone, Range::new([1]), &[])?;
    t.expect_eq(&format!("`out` of a clone of kernel {name}"), &out.read()?, &expected)
}
register!(
    clones_keep,
    rule: KERNEL_CLONE_KEEPS_ARGUMENTS,
    requires: [requirement::version(2, 1), requirement::compiler()],
    subcases: variants([ArgumentKind::Struct, ArgumentKind::LocalSizes, ArgumentKind::NullBuffer]),
);

fn clones_of_unready(t: &mut Test) -> TestResult {
    let (source, out) = (t.build_kernel(ARGUMENTS, "put")?, t.create_output_buffer::<u32>(1)?);
    source.set_args(&[&out, &0u32])?;
    let clone = clone_kernel(&source)?;
    t.check_rule(KERNEL_CLONE_UNSET_ARGUMENT, || {
        let code = t
            .queue()
            .enqueue_kernel(&clone, Range::new([1]), &[])
            .err()
            .and_then(|error| error.code());
        t.expect_code(
            "clEnqueueNDRangeKernel",
            code.unwrap_or(CL_SUCCESS),
            &[CL_INVALID_KERNEL_ARGS],
        )
    })?;
    7u32.set(&clone, 2)?;
    t.launch(&clone, Range::new([1]), &[])?;
    t.expect_eq("`out` of kernel put", &out.read()?, &[7])
}
register!(
    clones_of_unready,
    rule: KERNEL_CLONE_KEEPS_ARGUMENTS,
    requires: [requirement::version(2, 1), requirement::compiler()],
);
