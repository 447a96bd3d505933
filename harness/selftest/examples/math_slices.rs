//! For `benches/math-host-share.sh`: the math engine on 2^24 inputs of each function, which are a
//! sample of those of the exhaustive depth. The cases are `slice::<function>::<type>`.

use clvet_core::AddressSpace;
use clvet_elementwise::math::{OverloadVariant, TypedFunction};
use clvet_elementwise::{BLOCK_LEN, Check, Inputs, inputs};
use clvet_framework::prelude::*;
use clvet_oracle::float::FloatFormat;
use clvet_oracle::math::{AccuracySpec, list_functions};
use clvet_runner::Suite;
use std::sync::Arc;

const INPUT_COUNT: u64 = 1 << 24;
/// The number of consecutive inputs in each range of a sweep.
const RANGE_LEN: u64 = 16 * BLOCK_LEN as u64;

/// Evenly spaced ranges of a sweep, or the first of the samples.
fn create_slice(typed_function: TypedFunction) -> Arc<dyn Inputs> {
    let all_inputs = typed_function.create_samples(Depth::Exhaustive);
    let stride = if typed_function.is_swept(Depth::Exhaustive) {
        all_inputs.lane_count() / INPUT_COUNT
    } else {
        1
    };
    inputs::from_fn(INPUT_COUNT, move |start, random, args| {
        all_inputs.fill(start / RANGE_LEN * RANGE_LEN * stride + start % RANGE_LEN, random, args);
    })
}

fn run_slice(
    t: &mut Test,
    typed_function: TypedFunction,
    subcases: &[Subcase<usize>],
) -> TestResult {
    let TypedFunction { function, .. } = typed_function;
    // The CTS stores a second result in global memory, and ignores the sign of a zero.
    let variant = if function.results.len() == 2 {
        OverloadVariant::Pointer(AddressSpace::Global)
    } else {
        OverloadVariant::Uniform
    };
    let verifier = typed_function.create_verifier(AccuracySpec {
        has_exact_edge_cases: false,
        ..typed_function.query_accuracy_spec(t)?
    });
    let inputs = create_slice(typed_function);
    clvet_elementwise::run(t, subcases, |&width| {
        Check::new(typed_function.create_overload(variant, width), &inputs, &verifier)
            .with_options(typed_function.get_build_options())
    })
}

register_table!(|registry| {
    for function in list_functions() {
        let formats =
            function.formats.iter().copied().filter(|&format| format != FloatFormat::HALF);
        Declare::new("bench::slice", &function.name, Rule::new("ANY", "Any.", spec::UNSPECIFIED))
            .params(labelled(formats, |format| format.scalar.label().into()))
            .batch(widths())
            .add(registry, move |t, format, subcases| {
                run_slice(t, TypedFunction { function, format }, subcases)
            });
    }
});

fn main() -> std::process::ExitCode {
    clvet_runner::main(&Suite::default())
}
