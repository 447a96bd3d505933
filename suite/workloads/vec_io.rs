//! The kernels and paths of `clvet exec`: text in, a kernel in place, text out.

use clvet_framework::prelude::*;

rules! {
    /// A kernel built from source or from its binary runs once for each work-item of the range, and
    /// changes only the elements that it writes.
    WORKLOAD_ELEMENTWISE_LAUNCH: api("clEnqueueNDRangeKernel", V1_0);
}

pub const ADD_ONE: &str = kernel_file!("workloads/add_one.cl");
const ADD_HALVES: &str = kernel_file!("workloads/add_halves.cl");
const LENGTHS: [usize; 7] = [1, 3, 4, 31, 256, 257, 4099];

#[derive(Clone, Copy, Debug)]
enum Origin {
    Source,
    /// As with `--save-binary` and then `-b`.
    Binary,
}

/// The default kernel adds 1 to each number, also where work-items are left over.
fn add_one(t: &mut Test, origin: Origin, (len, local): (usize, usize)) -> TestResult {
    let values = generate_exact_floats(t, len);
    let expected: Vec<_> = values.iter().map(|value| value + 1.0).collect();
    check_exec(
        t,
        &create_kernel(t, ADD_ONE, origin)?,
        &values,
        (len.next_multiple_of(local), local),
        &expected,
    )
}
register!(
    add_one,
    rule: WORKLOAD_ELEMENTWISE_LAUNCH,
    requires: [requirement::compiler()],
    params: variants([Origin::Source, Origin::Binary]),
    subcases: numbered("len", LENGTHS).cross(numbered("local", [1, 4]).with_requirements(|&local| [requirement::group_size(local)])),
);

/// A launch over the first half adds the second half to it and leaves the rest alone.
fn add_halves(t: &mut Test, origin: Origin, half: usize) -> TestResult {
    let values = generate_exact_floats(t, 2 * half);
    let mut expected = values.clone();
    (0..half).for_each(|index| expected[index] += values[half + index]);
    check_exec(t, &create_kernel(t, ADD_HALVES, origin)?, &values, (half, 1), &expected)
}
register!(
    add_halves,
    rule: WORKLOAD_ELEMENTWISE_LAUNCH,
    requires: [requirement::compiler()],
    params: variants([Origin::Source, Origin::Binary]),
    subcases: numbered("half", LENGTHS),
);

/// Sixteenths that are small enough for every sum to be exact, in any rounding mode.
fn generate_exact_floats(t: &Test, len: usize) -> Vec<f32> {
    t.generate_random::<i16>(len)
        .into_iter()
        .map(|sixteenths| f32::from(sixteenths) / 16.0)
        .collect()
}

fn create_kernel(t: &Test, source: &str, origin: Origin) -> Result<Kernel, TestError> {
    let program = match origin {
        Origin::Source => t.build_program(source, "")?,
        Origin::Binary => {
            Program::from_binary(t.context(), &t.build_program(source, "")?.get_binary()?, "")?
        }
    };
    clvet_runner::exec::create_kernel(&program, None)
        .map_err(|error| TestError::mismatch(error.to_string()))
}

/// Takes `values` through text and `kernel`, as the command does.
fn check_exec(
    t: &Test,
    kernel: &Kernel,
    values: &[f32],
    (global, local): (usize, usize),
    expected: &[f32],
) -> TestResult {
    let text: String = values.iter().map(|value| format!("{value}\n")).collect();
    let parsed = clvet_runner::exec::parse_floats(&text).expect("Rust prints floats as numbers");
    let results = clvet_runner::exec::launch_kernel(t.queue(), kernel, parsed, global, local)?;
    t.expect_eq_with_inputs("`values`", &results, expected, |index| format!("{}", values[index]))
}
