//! On a device that is legal but minimal, the suite has no failure that the driver does not have.

use crate::{BASELINES, create_faulty_sandbox, create_sandbox};
use clvet_selftest::Sandbox;
use std::collections::{BTreeMap, BTreeSet};

/// Replaces [`SAMPLE`] with other filters and flags. `::` selects the whole suite.
const FILTERS_VARIABLE: &str = "CLVET_PROFILE_FILTERS";

/// Filters for cheap cases of each area that PoCL has. Most select the same subcases on every
/// profile, so that the driver compiles their programs once.
const SAMPLE: &str = "
    builtins::integer::abs_diff@i32_x4 builtins::integer::abs@i64_x4 builtins::math::acos::f32
    extensions::command_buffer::captures_the_kernel extensions::advertised::entry_points
    generated::kernel::seed_21
    images::create::blank images::errors::create::create_image_2d images::formats
    images::sample::border::image1d_array
    language::aggregates::local::optimized@wide_vector language::objects::optimized
    language::predefined::cl1_2 language::types::alignment@constant_i32
    runtime::buffer::creation runtime::context::lifetime runtime::device::consistency
    runtime::device::limits runtime::device::queries runtime::device::versions
    runtime::events::statuses::of_command runtime::kernels::ranges::chosen_local_size
    runtime::kernels::memory_arguments::buffers_are_aligned
    runtime::kernels::values::scalars_and_vectors@i64 runtime::platform
    runtime::programs::creation_errors::info runtime::queue::on_host::from_bits runtime::retaining
    runtime::svm::allocation::access
    workloads::histogram workloads::memcpy::use_host_ptr";

/// `generated` requires the full profile.
const EMBEDDED_AREAS: &str = "builtins extensions images language runtime workloads";
const ALL_AREAS: &str = "builtins extensions generated images language runtime workloads";

/// A valid kernel test that requires more than a profile has.
struct OversizedTest {
    /// Parts of the output of its failure.
    reasons: &'static [&'static str],
    /// More lines for `[config]` and `[test]`.
    config: &'static str,
    test: &'static str,
    /// The parameters after `out`, and the statements before the store to it.
    parameters: &'static str,
    body: &'static str,
}

const MINIMAL_TEST: OversizedTest =
    OversizedTest { reasons: &[], config: "", test: "", parameters: "", body: "" };

impl OversizedTest {
    fn format_file(&self) -> String {
        let Self { config, test, parameters, body, .. } = self;
        format!(
            "/*!\n[config]\nkernel_name: run\n{config}\n\
             [test]\nname: run\nglobal_size: 1\narg_out: 0 buffer int[1] 1\n{test}\n!*/\n\
             kernel void run(global int *out{parameters}) {{\n{body}\n*out = 1;\n}}\n"
        )
    }
}

fn run_kernel_tests(sandbox: Sandbox, tests: &[OversizedTest]) -> BTreeMap<String, String> {
    for (index, test) in tests.iter().enumerate() {
        sandbox.write_file(&format!("tests/test_{index}.cl"), test.format_file());
    }
    sandbox.run("--cases tests user:: --jobs 1 --no-baseline --output out");
    let records = sandbox.read_log("out/results.jsonl").into_iter();
    records
        .filter_map(|record| Some((record["case"].as_str()?.into(), record.to_string())))
        .collect()
}

/// Asserts that each of `tests` passes on the driver, and fails on `profile` for its reasons.
fn assert_enforced(profile: &str, tests: &[OversizedTest]) {
    let controls = run_kernel_tests(create_sandbox(), tests);
    let records = run_kernel_tests(create_faulty_sandbox(profile), tests);
    for (index, test) in tests.iter().enumerate() {
        let name = format!("user::test_{index}");
        let (control, record) = (&controls[&name], &records[&name]);
        assert!(control.contains(r#""status":"pass""#), "{control}");
        let is_refused = record.contains(r#""status":"fail""#)
            && test.reasons.iter().all(|reason| record.contains(reason));
        assert!(is_refused, "expected a failure with {:?}: {record}", test.reasons);
    }
}

/// Copies PoCL's baselines to `baselines`, in the form that accepts a skip for any reason.
fn write_baselines(sandbox: &Sandbox) {
    for entry in std::fs::read_dir(BASELINES).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if name.starts_with("pocl-") {
            let text = std::fs::read_to_string(entry.path()).unwrap();
            let lines = text.lines().filter(|line| !line.starts_with("# unmet:"));
            let lines = lines.map(|line| match line.starts_with("# clvet-baseline:") {
                true => format!("{line} signatures-only\n"),
                false => format!("{line}\n"),
            });
            sandbox.write_file(&format!("baselines/{name}"), String::from_iter(lines));
        }
    }
}

/// Asserts that the baseline lists each subcase that fails on `profiles`, and that a subcase passes
/// in each of `areas`.
fn assert_no_new_failures(profiles: &str, areas: &str) {
    let custom_filters = std::env::var(FILTERS_VARIABLE).ok();
    let sandbox = create_faulty_sandbox(profiles);
    write_baselines(&sandbox);
    let filters = custom_filters.as_deref().unwrap_or(SAMPLE);
    // Each worker takes time to start, and the tests already run in parallel.
    let jobs = if custom_filters.is_some() { "" } else { "--jobs 1" };
    let output = sandbox.run(&format!("{filters} {jobs} --output out --baseline baselines"));
    assert!(matches!(output.code, Some(0..=2)), "{}{}", output.stdout, output.stderr);

    let (mut failures, mut passing_areas) = (Vec::new(), BTreeSet::new());
    for record in sandbox.read_log("out/results.jsonl") {
        let Some(case) = record["case"].as_str() else { continue };
        for subcase in record["subcases"].as_array().unwrap() {
            let (outcome, gate) = (&subcase["outcome"], subcase["gate"].as_str().unwrap());
            if outcome["status"] == "pass" {
                passing_areas.insert(case.split("::").next().unwrap().to_owned());
            }
            // A smaller limit may change the signature of a known failure.
            let is_known =
                subcase["known_signatures"].is_array() || subcase["is_known_warning"] == true;
            let is_failure =
                matches!(gate, "Fail" | "Crash" | "Timeout" | "Flake" | "Missing" | "Warn");
            if is_failure && !is_known {
                let (label, detail) = (&subcase["label"], &outcome["detail"]);
                failures.push(format!("{case} {label}: {gate} {detail} {}", record["output"]));
            }
        }
    }
    assert!(failures.is_empty(), "new failures on {profiles}:\n{}", failures.join("\n"));
    assert!(!passing_areas.is_empty(), "no subcase passed");
    for area in areas.split_whitespace().filter(|_| custom_filters.is_none()) {
        assert!(passing_areas.contains(area), "no subcase of {area} passed");
    }
}

#[test]
fn embedded_device_has_no_new_failures() {
    assert_enforced(
        "embedded",
        &[
            OversizedTest {
                reasons: &["CL_DEVICE_LOCAL_MEM_SIZE is 1024, but the kernel uses 1028"],
                test: "arg_in: 1 buffer int[257] NULL",
                parameters: ", local int *scratch",
                ..MINIMAL_TEST
            },
            OversizedTest {
                reasons: &["CL_DEVICE_LOCAL_MEM_SIZE is 1024, but the kernel uses 1028"],
                body: "volatile local int scratch[257]; scratch[*out & 255] = 0;",
                ..MINIMAL_TEST
            },
            OversizedTest {
                reasons: &["CL_DEVICE_MAX_CONSTANT_ARGS is 4, but the kernel uses 5"],
                test: "arg_in: 1 buffer int[1] 0\narg_in: 2 buffer int[1] 0",
                parameters: ", constant int *a, constant int *b",
                body: "constant int c = 1; constant int d = 2; constant int e = 3;",
                ..MINIMAL_TEST
            },
            OversizedTest {
                reasons: &["CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE is 1024"],
                test: "arg_in: 1 buffer int[257] repeat 0",
                parameters: ", constant int *table",
                ..MINIMAL_TEST
            },
            OversizedTest {
                reasons: &["CL_DEVICE_MAX_PARAMETER_SIZE is 256"],
                test: "arg_in: 1 long16 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0\n\
                       arg_in: 2 long16 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0",
                parameters: ", long16 a, long16 b",
                ..MINIMAL_TEST
            },
        ],
    );
    assert_no_new_failures("embedded", EMBEDDED_AREAS);
}

#[test]
fn no_int64_device_has_no_new_failures() {
    let reasons = &["unsupported_ulong2", "unsupported_1UL", "'is_embedded'"];
    let body = "ulong2 x; *out = 1UL;\n\
                #if __EMBEDDED_PROFILE__ && !defined(cles_khr_int64)\nis_embedded;\n#endif";
    assert_enforced("no_int64", &[OversizedTest { reasons, body, ..MINIMAL_TEST }]);
    assert_no_new_failures("no_int64", EMBEDDED_AREAS);
}

#[test]
fn no_fp64_device_has_no_new_failures() {
    let body = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable";
    assert_enforced(
        "no_fp64",
        &[
            OversizedTest { reasons: &["unsupported_double"], body: "double x;", ..MINIMAL_TEST },
            OversizedTest { reasons: &["unsupported_cl_khr_fp64"], body, ..MINIMAL_TEST },
        ],
    );
    assert_no_new_failures("no_fp64", ALL_AREAS);
}

#[test]
fn no_images_device_has_no_new_failures() {
    let body = "const sampler_t sampler = CLK_FILTER_NEAREST;";
    assert_enforced(
        "no_images",
        &[OversizedTest { reasons: &["unsupported_sampler_t"], body, ..MINIMAL_TEST }],
    );
    assert_no_new_failures("no_images", ALL_AREAS);
}

#[test]
fn group_size_1_device_has_no_new_failures() {
    let sandbox = create_faulty_sandbox("group_size_1");
    sandbox.write_file(
        "tests/sizes.cl",
        "/*!\n[config]\nkernel_name: run\nglobal_size: 2\n\
         [test]\nname: chosen\narg_out: 0 buffer int[2] 1 1\n!*/\n\
         kernel void run(global int *out) { out[get_global_id(0)] = get_local_size(0); }\n",
    );
    sandbox
        .run("--cases tests user:: --no-baseline")
        .assert_exit_code(0)
        .assert_output_contains("1 passed");
    let output = sandbox.run_with_stdin("exec -l 2", "1 2");
    output.assert_exit_code(1).assert_output_contains("CL_INVALID_WORK_GROUP_SIZE");
    assert_no_new_failures("group_size_1", "builtins extensions images language runtime workloads");
}

#[test]
fn opencl_1_2_device_has_no_new_failures() {
    assert_enforced(
        "opencl_1_2",
        &[
            OversizedTest {
                reasons: &["are not supported"],
                config: "build_options: -cl-std=CL3.0",
                ..MINIMAL_TEST
            },
            OversizedTest {
                reasons: &[": is old"],
                body: "#if __OPENCL_VERSION__ == 120\n#error is old\n#endif",
                ..MINIMAL_TEST
            },
        ],
    );
    assert_no_new_failures("opencl_1_2", ALL_AREAS);
}

#[test]
fn no_compiler_device_has_no_new_failures() {
    let output = create_faulty_sandbox("no_compiler").run_with_stdin("exec", "1");
    output.assert_exit_code(1).assert_output_contains("CL_COMPILER_NOT_AVAILABLE");
    assert_no_new_failures("no_compiler", "images runtime");
}

#[test]
fn combined_profiles_have_no_new_failures() {
    let profiles = "no_int64,no_images,group_size_1,opencl_1_2";
    assert_no_new_failures(profiles, "builtins language runtime workloads");
}
