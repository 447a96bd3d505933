//! The harness's own cost: `cargo bench -p clvet-selftest`. It needs any one OpenCL device.
//!
//! This binary is also the suite that it measures: 5,000 empty cases of 10 subcases each.

use clvet_framework::prelude::*;
use clvet_runner::Suite;
use clvet_selftest::Sandbox;
use std::process::ExitCode;
use std::time::Instant;

const CASE_COUNT: usize = 5000;

register_table!(|registry| {
    Declare::new("", "empty", Rule::new("ANY", "Any.", spec::UNSPECIFIED))
        .params(numbered("case", 0..CASE_COUNT))
        .subcases(numbered("subcase", 0..10))
        .add(registry, |t, _, _| t.expect(true, String::new));
});

fn main() -> ExitCode {
    if !std::env::args().any(|argument| argument == "--bench") {
        return clvet_runner::main(&Suite::default());
    }
    let sandbox = Sandbox::new(std::env::current_exe().unwrap().to_str().unwrap())
        .with_env("CLVET_DEVICE", "0.0");
    let measure_min_seconds = |arguments: &str| {
        let measure_seconds = |_| {
            let start = Instant::now();
            sandbox.run(arguments).assert_exit_code(0);
            start.elapsed().as_secs_f64()
        };
        (0..3).map(measure_seconds).fold(f64::INFINITY, f64::min)
    };
    println!("--list of 50,000 subcases: {:.3} s", measure_min_seconds("--list"));
    let subcase_seconds = measure_min_seconds("--exact empty::case_0@subcase_0");
    println!("one subcase by name: {subcase_seconds:.3} s");
    let suite_seconds = measure_min_seconds("--jobs 1 --output out");
    println!(
        "a case of 10 subcases, with its log and reports: {:.3} ms",
        (suite_seconds - subcase_seconds) * 1e3 / CASE_COUNT as f64
    );

    // Ten shards of 50,000 results each, made by renaming the cases of that run.
    let log = sandbox.read_file("out/results.jsonl");
    for index in 1..=10 {
        let shard =
            log.replace("\"index\":1,\"count\":1", &format!("\"index\":{index},\"count\":10"));
        sandbox.write_file(
            &format!("shards/{index}/results.jsonl"),
            shard.replace("empty::", &format!("area_{index}::")),
        );
    }
    sandbox.write_file("known.csv", "# clvet-baseline: 1\n");
    let report = "report shards --baseline known.csv --output merged";
    println!("merging, gating and reporting 500,000 results: {:.2} s", measure_min_seconds(report));
    let mut child = sandbox.spawn(report);
    let mut peak_bytes = 0;
    while child.try_wait().unwrap().is_none() {
        peak_bytes = clvet_core::os::get_peak_resident_bytes(child.id()).unwrap_or(peak_bytes);
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    println!("  at a peak of {} kB", peak_bytes >> 10);
    ExitCode::SUCCESS
}
