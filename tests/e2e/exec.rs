//! `clvet exec`.

use crate::{create_faulty_sandbox, create_sandbox};

const ADD_HALVES: &str = include_str!("../../kernels/workloads/add_halves.cl");
const TWO_THREE_FOUR: &str = "2.000000e+00\n3.000000e+00\n4.000000e+00\n";

#[test]
fn the_default_kernel_adds_one_however_the_numbers_are_saved() {
    let utf16: Vec<u8> = "\u{feff}1\r\n2\r\n3".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for input in [&b"1 2 3"[..], b"1,2,3\n", "\u{feff}1\r\n\r\n2, 3,\r\n".as_bytes(), &utf16] {
        assert_eq!(
            create_sandbox().run_with_stdin("exec", input).assert_exit_code(0).stdout,
            TWO_THREE_FOUR
        );
    }
    assert_eq!(
        create_sandbox().run_with_stdin("exec -g 8 -l 4", "1 2 3").assert_exit_code(0).stdout,
        TWO_THREE_FOUR
    );
}

#[test]
fn a_kernel_runs_from_source_and_from_its_saved_binary() {
    let sandbox = create_sandbox();
    sandbox.write_file("halves.cl", format!("\u{feff}{}", ADD_HALVES.replace('\n', "\r\n")));
    sandbox.write_file("data.txt", "1 2 3 4");
    for arguments in ["--save-binary halves.bin halves.cl", "-b halves.bin"] {
        let stdout =
            sandbox.run(&format!("exec -g 2 {arguments} data.txt")).assert_exit_code(0).stdout;
        assert_eq!(stdout, "4.000000e+00\n6.000000e+00\n3.000000e+00\n4.000000e+00\n");
    }
    sandbox
        .run("exec -b halves.cl data.txt")
        .assert_exit_code(1)
        .assert_output_contains("no binary for this device");
}

#[test]
fn bad_input_is_named() {
    create_sandbox()
        .run_with_stdin("exec", "1\n\n2,5")
        .assert_exit_code(3)
        .assert_output_contains("stdin, line 3: \"2,5\" may be one number with a decimal comma");
    create_sandbox()
        .run_with_stdin("exec", "1,234,567.5")
        .assert_exit_code(3)
        .assert_output_contains("thousands separator");
    create_sandbox()
        .run_with_stdin("exec", "1\nx")
        .assert_exit_code(3)
        .assert_output_contains("line 2: \"x\" is not a number");
    create_sandbox()
        .run_with_stdin("exec", "\n")
        .assert_exit_code(3)
        .assert_output_contains("no numbers");
    create_sandbox()
        .run_with_stdin("exec -l 2", "1 2 3")
        .assert_exit_code(3)
        .assert_output_contains("not a multiple");
    create_sandbox()
        .run("exec absent.cl")
        .assert_exit_code(3)
        .assert_output_contains("cannot read absent.cl");
}

#[test]
fn a_bad_kernel_is_reported_as_what_it_is() {
    let sandbox = create_faulty_sandbox("crash");
    let run = |source: &str, arguments: &str| {
        sandbox.write_file("k.cl", source);
        sandbox.run_with_stdin(&format!("exec k.cl {arguments}"), "1")
    };
    run("kernel void k(global float *v) { v[0] = nonesuch; }", "")
        .assert_exit_code(1)
        .assert_output_contains("undeclared identifier 'nonesuch'");
    run("kernel void copy_ints(global float *v) {}", "")
        .assert_exit_code(1)
        .assert_output_contains("the kernel crashed");
    run("kernel void k() {}", "").assert_exit_code(1).assert_output_contains("has 0 parameters");
    let two = "kernel void a(global float *v) {} kernel void b(global float *v) { printf(\"hi\\n\"); *v = 5; }";
    run(two, "").assert_exit_code(1).assert_output_contains("--entry");
    assert_eq!(
        run(two, "--entry b").assert_exit_code(0).assert_output_contains("| hi").stdout,
        "5.000000e+00\n"
    );
}
