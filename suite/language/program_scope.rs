//! Variables in the global address space live as long as their program, and belong to it alone.

use clvet_framework::prelude::*;
use clvet_framework::probe::{encode_components, sample_component};

rules! {
    /// A program-scope variable is initialized once, and keeps its value, also a pointer, between
    /// the launches of all kernels of its program on any queue of the device.
    GLOBAL_VARIABLE_PERSISTS: c("global-or-global", V2_0);
    /// Each program object has its own, newly initialized program-scope variables, also if it was
    /// created from the source or binary of another.
    GLOBAL_VARIABLE_PER_PROGRAM: c("global-or-global", V2_0);
    /// A program-scope variable of up to `CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE` bytes starts as zero
    /// and keeps its contents between launches.
    GLOBAL_VARIABLE_MAX_SIZE: api("CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE", V2_0);
}

const SOURCE: &str = kernel_file!("language/persistent.cl");

fn list_requirements() -> [Requirement; 2] {
    [requirement::compiler(), requirement::c2_feature("__opencl_c_program_scope_global_variables")]
}

/// A launch reads the value that the previous one stored, also through a new kernel object.
fn persist(t: &mut Test, scalar: Scalar, subcases: &[Subcase<usize>]) -> TestResult {
    let kernels: String =
        subcases.iter().map(|subcase| format!("KEEP({})\n", scalar.times(**subcase))).collect();
    let source = [scalar.pragma(), kernel_file!("language/keep.cl"), &kernels].concat();
    let program = t.build_program(&source, &t.device().format_newest_c_option())?;
    t.run_subcases(subcases, |t, subcase| {
        let (ty, mut random) = (scalar.times(**subcase), t.create_rng(subcase.label));
        let (used_size, mut expected) = (ty.width * scalar.bytes(), vec![0; ty.bytes()]);
        for launch in 0..3 {
            let components: Vec<_> =
                (0..ty.slots()).map(|_| sample_component(scalar, &mut random)).collect();
            let (stored, exchange) = (
                encode_components(scalar, &components),
                program.create_kernel(&format!("exchange_{ty}"))?,
            );
            let buffer = t.create_inout_buffer(&stored)?;
            t.launch(&exchange, Range::new([1]), &[&buffer])?;
            t.expect_eq(
                &format!("the program-scope {ty} before launch {launch}"),
                &buffer.read()?[..used_size],
                &expected[..used_size],
            )?;
            expected = stored;
        }
        Ok(())
    })
}
register!(
    persist,
    rule: GLOBAL_VARIABLE_PERSISTS,
    requires: list_requirements(),
    params: scalars(Scalar::ALL),
    batch: widths(),
);

fn build_counter_program(t: &Test) -> Result<Program, TestError> {
    Ok(Program::from_source(t.context(), SOURCE, &t.device().format_newest_c_option())?)
}

fn increment_counter(t: &Test, program: &Program, queue: &Queue, item_count: usize) -> TestResult {
    t.launch_on(queue, &program.create_kernel("count_up")?, Range::new([item_count]), &[]).map(drop)
}

/// Expects the counter to be its initial value plus `added`.
fn expect_count(t: &Test, program: &Program, label: &str, added: u32) -> TestResult {
    let count = t.create_output_buffer::<u32>(1)?;
    t.launch(&program.create_kernel("report")?, Range::new([1]), &[&count])?;
    t.expect_value(label, count.read()?[0], 1000 + added)
}

fn shared(t: &mut Test) -> TestResult {
    let (program, other_queue) = (build_counter_program(t)?, Queue::new(t.context(), 0)?);
    for (queue, item_count) in [(t.queue(), 1), (&other_queue, 777), (t.queue(), 4096)] {
        increment_counter(t, &program, queue, item_count)?;
    }
    expect_count(t, &program, "the variable counter", 1 + 777 + 4096)
}
register!(shared, rule: GLOBAL_VARIABLE_PERSISTS, requires: list_requirements());

fn separate(t: &mut Test, from_binary: bool) -> TestResult {
    let first = build_counter_program(t)?;
    increment_counter(t, &first, t.queue(), 5)?;
    let second = match from_binary {
        true => Program::from_binary(
            t.context(),
            &first.get_binary()?,
            &t.device().format_newest_c_option(),
        )?,
        false => build_counter_program(t)?,
    };
    increment_counter(t, &second, t.queue(), 70)?;
    expect_count(t, &first, "the variable counter of the first program", 5)?;
    drop(first);
    expect_count(t, &second, "the variable counter of the second program", 70)
}
register!(
    separate,
    rule: GLOBAL_VARIABLE_PER_PROGRAM,
    requires: list_requirements(),
    subcases: named([("from_source", false), ("from_binary", true)]),
);

/// A pointer to a variable that one kernel stores is valid in another kernel.
fn stored_pointer(t: &mut Test) -> TestResult {
    let (program, value) = (build_counter_program(t)?, t.create_output_buffer::<u32>(1)?);
    t.launch(&program.create_kernel("point_at")?, Range::new([1]), &[&2u32])?;
    t.launch(&program.create_kernel("follow")?, Range::new([1]), &[&value])?;
    t.expect_value("*chosen in kernel follow", value.read()?[0], 32)
}
register!(stored_pointer, rule: GLOBAL_VARIABLE_PERSISTS, requires: list_requirements());

fn largest(t: &mut Test) -> TestResult {
    let max_size = t.device().get_info(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE).read_value::<usize>()?;
    let len = max_size.clamp(4, 1 << 20) / 4;
    let source = format!("#define LENGTH {len}\n{}", kernel_file!("language/largest_variable.cl"));
    let exchange = t
        .build_program(&source, &t.device().format_newest_c_option())?
        .create_kernel("exchange")?;
    let data = t.generate_random::<u32>(len);
    let buffer = t.create_inout_buffer(&data)?;
    for (label, expected) in [
        ("the initial contents of the program-scope array", &vec![0; len]),
        ("the contents of the program-scope array in the second launch", &data),
    ] {
        t.launch(&exchange, Range::new([len]), &[&buffer])?;
        t.expect_eq(label, &buffer.read()?, expected)?;
    }
    Ok(())
}
register!(largest, rule: GLOBAL_VARIABLE_MAX_SIZE, requires: list_requirements());
