//! The kernels have no race and no bad access under Oclgrind, at sizes that it runs quickly.

use crate::{create_faulty_sandbox, create_sandbox, find_oclgrind};
use clvet_selftest::Sandbox;

/// What Oclgrind can run: it has OpenCL C 1.2, and stops on some uses of `switch`.
const FILTERS: &str = "
    memcpy::write_buffer@len_33 copy_buffer_row::per_element@2x17 transpose::from_source@33x31
    rng_stream_transfer@streams_7 vec_io::add_halves::source workloads::fft@len_33
    histogram@skewed_len_625 matrix_product@7x9x17 radix_sort@len_65 group_37@len_257
    workloads::scan@len_257 sha256@messages_17 stencil@17x3
    shuffle::i16 vload::f32 vstore::u8 vload_half@aligned_local_x3_edges
    f32_rtz@aligned_global_x3_exact printf::text integer::mad_sat@i32_x3
    convert::f32::i32@sat_x3_edges math::frexp::f32@local_edges_x3
    language::barriers language::async_copies language::atomics language::local_memory
    language::scalars language::operators language::objects language::pointers language::calls
    language::types language::aggregates generated::kernel::seed_11@ generated::kernel::seed_19@
    --skip across_groups --skip private_data --skip most";

/// The cases in which Oclgrind reported an error. Its verdicts are left aside: it has wrong
/// results of its own.
fn list_reported_errors(sandbox: Sandbox, arguments: &str) -> Vec<String> {
    let icd = find_oclgrind();
    let sandbox = sandbox.with_env("OCLGRIND_DATA_RACES", "1");
    let run = sandbox
        .run(&format!("{arguments} --icd {icd} --device oclgrind --timeout 600 --output out"));
    assert!(matches!(run.code, Some(0 | 1)), "{}{}", run.stdout, run.stderr);
    let markers =
        ["data race", "Invalid read", "Invalid write", "Unaligned", "divergence", "FATAL"];
    let report = |record: &serde_json::Value| {
        let output = record["output"].as_str()?;
        markers
            .iter()
            .any(|marker| output.contains(marker))
            .then(|| format!("{}: {output:.600}", record["case"]))
    };
    sandbox.read_log("out/results.jsonl").iter().filter_map(report).collect()
}

#[test]
fn kernels_are_clean() {
    let reports = list_reported_errors(create_sandbox(), FILTERS);
    assert!(reports.is_empty(), "{}", reports.join("\n"));
}

#[test]
fn a_race_would_be_seen() {
    assert_eq!(
        list_reported_errors(
            create_faulty_sandbox("barrier_dropped"),
            "transpose::from_source@33x31"
        )
        .len(),
        1
    );
}
