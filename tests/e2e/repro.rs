//! `clvet repro`, whose programs compile, fail under their fault and pass without it, and
//! `clvet explain`.

use crate::{AFFECTED_SUBCASE, create_faulty_sandbox, create_sandbox};
use clvet_selftest::{ProcessOutput, Sandbox};

/// Compiles `out.c`, and runs it in `sandbox`, which may have a fault, and on the plain driver.
fn build_and_run(sandbox: &Sandbox) -> [ProcessOutput; 2] {
    let flags = ["-Wall", "-Wno-unused-variable", "-Werror", "out.c", "-o", "out", "-lOpenCL"];
    ProcessOutput::wait_for(sandbox.create_command("cc").args(flags).spawn().unwrap())
        .assert_exit_code(0);
    let program = sandbox.get_path("out");
    [sandbox, &create_sandbox()].map(|it| {
        ProcessOutput::wait_for(it.create_command(&program).arg("Portable").spawn().unwrap())
    })
}

/// Gives the program, which must print `expected_output` under the fault.
#[track_caller]
fn assert_reproduces(fault: &str, name: &str, expected_output: &str) -> String {
    let sandbox = create_faulty_sandbox(fault);
    sandbox
        .run(&format!("repro {name} -o out.c"))
        .assert_exit_code(0)
        .assert_output_contains("which shows the failure");
    let [bad, good] = build_and_run(&sandbox);
    bad.assert_exit_code(1).assert_output_contains(expected_output);
    good.assert_exit_code(0).assert_output_contains("PASS");
    sandbox.read_file("out.c")
}

#[test]
fn wrong_values_are_shown_with_the_rule_and_the_rerun_command() {
    let source =
        assert_reproduces("write_drops_last_byte", AFFECTED_SUBCASE, "element 6\n  expected: ");
    for line in
        [" * rule:  WORKLOAD_", " * spec:  https://", &format!("--exact {AFFECTED_SUBCASE}")]
    {
        assert!(source.contains(line), "{line} is missing from:\n{source}");
    }
}

#[test]
fn a_numeric_case_keeps_a_few_inputs_and_their_acceptable_range() {
    let fault = "exp_just_over_its_limit_in_a_narrow_range";
    let source = assert_reproduces(fault, "builtins::math::exp::f32@accuracy_x4", "] to ");
    assert!(source.lines().count() < 100, "{source}");
    let name = "builtins::integer::mad_sat@i16_x8";
    let source = assert_reproduces("mad_sat_saturates_the_product", name, "mad_sat(");
    assert!(source.contains("*result = mad_sat(x0, x1, x2);"), "{source}");
    assert_reproduces(
        "modf_stores_floor",
        "builtins::math::modf::f32@local_accuracy_x2",
        "*p of modf(",
    );
    assert_reproduces(
        "folded_rint_rounds_ties_away",
        "builtins::math::rint::f32@folded_x4",
        "rint(",
    );
}

#[test]
fn a_wrong_code_is_shown_without_the_valid_call() {
    let name = "runtime::buffer::errors::creation::create@no_bytes";
    let source =
        assert_reproduces("empty_buffer_has_wrong_code", name, "expected: CL_INVALID_BUFFER_SIZE");
    assert_eq!(source.matches("= clCreateBuffer(").count(), 1);
    assert!(source.lines().count() <= 60, "{source}");
}

#[test]
fn wrong_query_values_are_printed() {
    let name = "runtime::device::queries@printf_buffer_size";
    assert_reproduces("size_query_has_32_bits", name, "expected: 8 (0x8)\n  actual:   4 (0x4)");
    let name = "images::queries::descriptor::image1d@height";
    assert!(
        assert_reproduces("image_height_of_1d_is_one", name, "actual:   1")
            .contains("CL_IMAGE_HEIGHT")
    );
}

#[test]
fn images_shared_memory_and_binaries_are_replayed() {
    let name = "images::host::read::image2d@bytes_4_padded_rows";
    assert_reproduces("image_read_ignores_row_pitch", name, "FAIL: a wrong answer");
    let name = "runtime::svm::commands::fill::coarse@pattern_8";
    assert_reproduces("svm_fill_skips_last_pattern", name, "expected: ");
    let source =
        assert_reproduces("barrier_dropped", "workloads::transpose::from_binary", "expected: ");
    assert!(source.contains("allocate_binaries(program"));
}

#[test]
fn wrong_bytes_that_are_right_somewhere_else_do_not_fail_a_good_driver() {
    let name = "runtime::buffer::rectangles::shapes::read@padded_rows";
    assert_reproduces("default_slice_pitch_ignores_rows", name, "the rectangle read");
}

#[test]
fn printf_is_compared_with_its_expected_output() {
    let name = "builtins::printf::text@percent_between";
    let source = assert_reproduces("printf_doubles_percent_signs", name, "expected: \"");
    assert!(
        source.contains("kernel void print(void)") && !source.contains("RECURRENCE"),
        "{source}"
    );
}

#[test]
fn extension_calls_are_replayed() {
    let name = "extensions::command_buffer::ranges@2d_offset";
    let source = assert_reproduces("recorded_launch_loses_offset", name, "FAIL: a wrong answer");
    assert!(source.contains("= clCommandNDRangeKernelKHR(command_buffer1"), "{source}");
}

#[test]
fn engines_and_sequences_of_queries_give_expected_values() {
    for (fault, name) in [
        ("shuffle_clamps_its_mask", "builtins::shuffle::u32@shuffle_x4_to_x4_loaded"),
        ("vload4_assumes_alignment", "builtins::load_store::vload::f32@local_x4"),
        ("group_id_has_16_bits", "language::work_items::many_groups::y@group_id_literal"),
        ("printf_ignores_hh", "builtins::printf::integers@x_hh"),
        ("queue_release_leaks", "runtime::queue::on_host::references"),
    ] {
        assert!(!assert_reproduces(fault, name, "  expected: ").contains("RECURRENCE"), "{name}");
    }
}

#[test]
fn only_the_failing_kernel_and_its_dependencies_remain() {
    let sandbox = create_faulty_sandbox("do_loop_ends_early");
    sandbox.write_file(
        "kernels.cl",
        "/*!\n[config]\n[test]\nkernel_name: k\nglobal_size: 1\narg_out: 0 buffer int[1] 3\n!*/\n\
         #define LIMIT 3\nint unused_function() { return 1; }\n\
         int count() { int i = 0; do {} while (++i < LIMIT); return i; }\n\
         kernel void unused_kernel(global int *out) { *out = unused_function(); }\n\
         kernel void k(global int *out) { *out = count(); }\n",
    );
    sandbox.run("repro kernels.cl -o out.c").assert_exit_code(0);
    let [bad, good] = build_and_run(&sandbox);
    bad.assert_exit_code(1);
    good.assert_exit_code(0);
    let source = sandbox.read_file("out.c");
    for absent in ["unused_", "clRelease", "clWaitForEvents"] {
        assert!(!source.contains(absent), "{absent} is in:\n{source}");
    }
}

#[test]
fn a_crash_exits_with_1_in_the_reproducer_of_a_wrong_result() {
    let source =
        assert_reproduces("write_drops_last_byte", AFFECTED_SUBCASE, "FAIL: a wrong answer");
    let sandbox = create_faulty_sandbox("crash");
    sandbox.write_file("out.c", &source);
    let [crashing, _] = build_and_run(&sandbox);
    crashing.assert_exit_code(1).assert_output_contains("FAIL: a crash");
    let mut command = sandbox.create_command(sandbox.get_path("out"));
    ProcessOutput::wait_for(command.arg("no such platform").spawn().unwrap())
        .assert_exit_code(2)
        .assert_output_contains("UNKNOWN");
}

#[test]
fn explain_prints_the_rule_the_source_the_calls_and_the_result() {
    let command = format!("explain {AFFECTED_SUBCASE}");
    let mut passing = create_sandbox().run(&command).assert_exit_code(0);
    for text in [
        "https://registry.khronos.org/OpenCL/",
        "Requirements:\n    a compiler\n",
        "Source of program1:\n    kernel void copy_ints(",
        "Build options of program1 (clBuildProgram):\n    none\n",
        "clEnqueueWriteBuffer(command_queue = queue, buffer = buffer1, blocking_write = CL_TRUE",
        "):\n    passed\n",
    ] {
        passing = passing.assert_output_contains(text);
    }
    create_faulty_sandbox("write_drops_last_byte")
        .run(&command)
        .assert_exit_code(0)
        .assert_output_contains("    failed: ")
        .assert_output_contains("class: wrong-result");
    create_faulty_sandbox("crash")
        .run(&command)
        .assert_output_contains(") did not return\n")
        .assert_output_contains("    crashed: ");
}

#[test]
fn explain_prints_build_options_and_calls_from_other_threads() {
    let sandbox = create_sandbox();
    sandbox
        .run("explain builtins::relaxed::denorms_are_zero::f64@pow_x1")
        .assert_output_contains("(clBuildProgram):\n    -cl-denorms-are-zero\n");
    sandbox
        .run("explain runtime::threads::reference_counts")
        .assert_exit_code(0)
        .assert_output_contains("another thread or a callback calls clRetain");
}

#[test]
fn explain_prints_the_rule_and_the_requirements_of_a_skipped_subcase() {
    let sandbox = create_sandbox();
    sandbox
        .run("explain extensions::kernel_clock::advances@device")
        .assert_exit_code(0)
        .assert_output_contains("https://registry.khronos.org/OpenCL/")
        .assert_output_contains("Requirements:\n    cl_khr_kernel_clock\n")
        .assert_output_contains("skipped: it requires cl_khr_kernel_clock");
    sandbox
        .run("explain no::such::case")
        .assert_exit_code(3)
        .assert_output_contains("no case matches");
}

#[test]
fn crashes_and_hangs_end_in_exit_code_1() {
    assert_reproduces("crash", AFFECTED_SUBCASE, "Segmentation fault\nFAIL: a crash");
    assert_reproduces("hang", &format!("{AFFECTED_SUBCASE} --timeout 3"), "FAIL: a hang");
}

#[test]
fn a_finding_is_named_by_its_file() {
    let sandbox = create_faulty_sandbox("do_loop_ends_early");
    sandbox.write_file(
        "found/loop.cl",
        "/*!\n[config]\n[test]\nkernel_name: k\nglobal_size: 1\narg_out: 0 buffer int[1] 3\n!*/\n\
         kernel void k(global int *out) { int i = 0; do {} while (++i < 3); *out = i; }",
    );
    sandbox.run("repro found/loop.cl -o out.c").assert_exit_code(0);
    let [bad, good] = build_and_run(&sandbox);
    bad.assert_exit_code(1)
        .assert_output_contains("expected: 3 [0x00000003]\n  actual:   2 [0x00000002]");
    good.assert_exit_code(0);
}

#[test]
fn a_failed_build_is_shown_and_its_text_stays_text() {
    let sandbox = create_faulty_sandbox("barrier_dropped");
    sandbox.write_file(
        "odd */ \"name.cl",
        "/*!\n[config]\n[test]\nname: */ #error \"\nkernel_name: k\nglobal_size: 1\n\
         arg_out: 0 buffer int[1] 7\n!*/\n// \"); exit(0); %n ??/ \\n \u{e9}\n\
         kernel void k(global int *out) { *out = */ \"%s\" ; }",
    );
    let mut command = sandbox.create_command(crate::CLVET);
    ProcessOutput::wait_for(
        command.args(["repro", "./odd */ \"name.cl", "-o", "out.c"]).spawn().unwrap(),
    )
    .assert_exit_code(0);
    let [bad, _] = build_and_run(&sandbox);
    bad.assert_exit_code(1)
        .assert_output_contains("build log:")
        .assert_output_contains("actual:   CL_BUILD_PROGRAM_FAILURE");
}

#[test]
fn a_failure_that_cannot_be_replayed_gets_a_reason_and_no_file() {
    for (fault, name, reason) in [
        ("retain_lost_off_the_first_thread", "runtime::threads::reference_counts", "second thread"),
        ("destructor_runs_at_once", "runtime::buffer::lifetime::destructors@buffer", "callbacks"),
        (
            "atomic_add_returns_new_value",
            "language::atomics::legacy::atomic@add_u32_global",
            "no expected values",
        ),
        ("empty_buffer_has_wrong_code", AFFECTED_SUBCASE, "nothing to reproduce"),
        ("crash", "workloads::memcpy::write", "no case matches"),
    ] {
        let sandbox = create_faulty_sandbox(fault);
        sandbox
            .run(&format!("repro {name} -o out.c"))
            .assert_exit_code(3)
            .assert_output_contains(reason);
        assert!(!sandbox.get_path("out.c").exists());
    }
}

#[test]
fn a_program_that_was_not_seen_to_fail_says_so() {
    let once = create_faulty_sandbox("crash_once");
    let without_compiler = create_faulty_sandbox("crash").with_env("CC", "no-such-compiler");
    for (sandbox, warning) in
        [(once, "did not show the failure"), (without_compiler, "could not be tried")]
    {
        sandbox
            .run(&format!("repro {AFFECTED_SUBCASE}"))
            .assert_exit_code(1)
            .assert_output_contains(warning);
        let source = sandbox.read_file("workloads-memcpy-write_buffer-len_7.c");
        assert!(source.starts_with(&format!("/*\n * WARNING: this program {warning}")));
    }
}
