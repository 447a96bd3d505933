//! Random number streams made on the host are continued by work-items.

use clvet_framework::prelude::*;
use clvet_oracle::mrg31k3p::{self, State};

rules! {
    /// A kernel copies whole structs between a buffer and private memory, and its integer
    /// arithmetic on their members is exact.
    WORKLOAD_STRUCT_ARRAY: c("global-or-global", V1_0);
    /// A single-precision sum is correctly rounded: to nearest, or toward zero on an embedded
    /// device without `CL_FP_ROUND_TO_NEAREST`.
    WORKLOAD_SUM_ROUNDING: c("table-ulp-float-math", V1_0);
    /// After a wait, a profiled launch is `CL_COMPLETE`, and its times of being queued, submitted,
    /// started and ended do not decrease.
    WORKLOAD_PROFILING_ORDER: api("event-profiling-info-table", V1_0);
}

fn rng_stream_transfer(t: &mut Test, count: usize) -> TestResult {
    let streams: Vec<_> = mrg31k3p::generate_streams().take(count).collect();
    let input = t.create_input_buffer(&streams)?;
    let sums =
        t.create_output_buffer_with_flags::<f32>(CL_MEM_WRITE_ONLY | CL_MEM_HOST_READ_ONLY, count)?;
    let (outputs, states) =
        (t.create_output_buffer::<[u32; 2]>(count)?, t.create_output_buffer::<State>(count)?);
    let kernel = t.build_kernel(kernel_file!("workloads/rng_stream_transfer.cl"), "draw_twice")?;
    let profiled = Queue::new(t.context(), CL_QUEUE_PROFILING_ENABLE)?;
    let event =
        t.launch_on(&profiled, &kernel, Range::new([count]), &[&input, &sums, &outputs, &states])?;

    let mut final_states: Vec<_> = streams.iter().map(|stream| stream.current).collect();
    let pairs: Vec<_> =
        final_states.iter_mut().map(|state| [state.next_output(), state.next_output()]).collect();
    let stream = |index: usize| format!("{:?}", streams[index].current);
    t.expect_eq_with_inputs("`draws` (kernel draw_twice)", &outputs.read()?, &pairs, stream)?;
    t.expect_eq_with_inputs(
        "`states` (kernel draw_twice)",
        &states.read()?,
        &final_states,
        stream,
    )?;
    t.check_rule(WORKLOAD_SUM_ROUNDING, || check_sums(t, &sums.read()?, &pairs))?;
    t.check_rule(WORKLOAD_PROFILING_ORDER, || check_times(t, &event))
}
register!(
    rng_stream_transfer,
    rule: WORKLOAD_STRUCT_ARRAY,
    requires: [requirement::compiler()],
    cost: 1000,
    subcases: numbered("streams", [8, 1, 7, 255, 257, 65_536]),
);

fn check_sums(t: &Test, sums: &[f32], pairs: &[[u32; 2]]) -> TestResult {
    let config =
        t.device().get_info(CL_DEVICE_SINGLE_FP_CONFIG).read_value::<cl_device_fp_config>()?;
    let rounded = |pair: &[u32; 2]| {
        let exact: f64 =
            pair.iter().map(|&output| f64::from(mrg31k3p::convert_to_uniform(output))).sum();
        let truncates = config & CL_FP_ROUND_TO_NEAREST == 0 && f64::from(exact as f32) > exact;
        if truncates { (exact as f32).next_down() } else { exact as f32 }
    };
    let expected: Vec<_> = pairs.iter().map(rounded).collect();
    t.expect_eq_with_inputs("`sums` (kernel draw_twice)", sums, &expected, |index| {
        format!("the outputs {:?}", pairs[index])
    })
}

fn check_times(t: &Test, event: &Event) -> TestResult {
    t.expect_value(
        "CL_EVENT_COMMAND_EXECUTION_STATUS after clWaitForEvents",
        event.get_status()?,
        CL_COMPLETE,
    )?;
    let steps = [
        CL_PROFILING_COMMAND_QUEUED,
        CL_PROFILING_COMMAND_SUBMIT,
        CL_PROFILING_COMMAND_START,
        CL_PROFILING_COMMAND_END,
    ];
    let times = steps
        .iter()
        .map(|&step| event.get_profiling_info(step).read_value())
        .collect::<Result<Vec<u64>, _>>()?;
    t.expect(times.is_sorted(), || {
        format!("CL_PROFILING_COMMAND_QUEUED, _SUBMIT, _START and _END are not in rising order: {times:?}")
    })
}
