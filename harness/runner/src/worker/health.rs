//! The trivial kernel of the health check, which tests whether a device still works and times it.

use clvet_framework::prelude::*;

rules! {
    /// A device runs a trivial kernel, whatever has failed before.
    CHECK_DEVICE: api("clEnqueueNDRangeKernel", V1_0);
}

pub const SOURCE: &str = "kernel void check_device(global uint *x) { x[get_global_id(0)] += 1; }";

const ITEM_COUNT: u32 = 1024;
/// Each launch is a subcase, and so has its own time. The first includes the build.
pub const LAUNCHES: [usize; 4] = [0, 1, 2, 3];

fn check_device(t: &mut Test, _: usize) -> TestResult {
    let (has_compiler, input) =
        (t.is_supported(requirement::compiler())?, Vec::from_iter(0..ITEM_COUNT));
    let buffer = Buffer::from_slice(t.queue(), CL_MEM_READ_WRITE, &input)?;
    if has_compiler {
        t.launch(&t.build_kernel(SOURCE, "check_device")?, Range::new([input.len()]), &[&buffer])?;
    }
    let expected: Vec<_> = input.iter().map(|x| x + u32::from(has_compiler)).collect();
    t.expect_eq("x (kernel check_device)", &buffer.read()?, &expected)
}

/// A registry whose only case is the check.
pub fn create_registry() -> Registry {
    let mut registry = Registry::default();
    let case = Declare::new("", "check_device", CHECK_DEVICE).as_source(true);
    case.subcases(numbered("launch", LAUNCHES)).add(&mut registry, check_device);
    registry
}
