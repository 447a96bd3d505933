//! Filters, usage errors and help.

use crate::create_sandbox;

fn list_names(arguments: &str) -> Vec<String> {
    let stdout = create_sandbox().run(&format!("{arguments} --list")).assert_exit_code(0).stdout;
    stdout
        .lines()
        .map(|line| line.trim_start_matches("workloads::").trim_end_matches(": test").into())
        .collect()
}

#[test]
fn filters_combine_down_to_one_subcase() {
    assert_eq!(
        list_names(
            "run workloads::transpose rng_stream_transfer --skip from_binary --format terse"
        ),
        ["rng_stream_transfer", "transpose::from_source", "transpose::from_spirv"]
    );
    assert_eq!(
        list_names("transpose::from_source@1x"),
        ["transpose::from_source@1x1", "transpose::from_source@1x257"]
    );
    assert_eq!(
        list_names("--exact workloads::memcpy::write_buffer@len_1"),
        ["memcpy::write_buffer@len_1"]
    );
    assert_eq!(
        list_names(
            "--exact workloads::transpose::from_source --skip workloads::transpose::from_source@1x1"
        )
        .len(),
        6
    );
}

#[test]
fn a_filter_that_matches_nothing_suggests_names() {
    create_sandbox()
        .run("memcpy transpsoe")
        .assert_exit_code(3)
        .assert_output_contains("no case matches \"transpsoe\"")
        .assert_output_contains("workloads::transpose::from_source");
    create_sandbox()
        .run("--exact transpose")
        .assert_exit_code(3)
        .assert_output_contains("workloads::transpose::from_binary");
    create_sandbox()
        .run("transpose::from_source@4096x265")
        .assert_exit_code(3)
        .assert_output_contains("are:\n  workloads::transpose::from_source@4096x256");
    create_sandbox()
        .run("transpose --skip transpose")
        .assert_exit_code(3)
        .assert_output_contains("nothing to run");
}

#[test]
fn bad_usage_exits_3() {
    for arguments in [
        "--bogus",
        "--jobs 0",
        "--test-threads 0",
        "--depth deep",
        "--shard 0/2",
        "--timeout 0",
        "--resume",
        "--update-baseline",
        "--ignored",
    ] {
        create_sandbox().run(arguments).assert_exit_code(3).assert_output_contains("error:");
    }
}

#[test]
fn no_area_is_named_like_a_subcommand() {
    let help = create_sandbox().run("--help").assert_exit_code(0).stdout;
    insta::assert_snapshot!("help", help);
    let cases = create_sandbox().run("--list --format terse").stdout;
    assert!(
        cases
            .lines()
            .all(|line| !help.contains(&format!("\n  {} ", line.split(':').next().unwrap())))
    );
}

#[test]
fn a_closed_pipe_is_no_panic() {
    let mut child = create_sandbox().spawn("--list");
    drop(child.stdout.take());
    assert_eq!(clvet_selftest::ProcessOutput::wait_for(child).assert_exit_code(0).stderr, "");
}

#[test]
fn a_closed_stdout_loses_no_report() {
    for format in ["pretty", "terse", "json"] {
        let sandbox = create_sandbox();
        let mut child =
            sandbox.spawn(&format!("{} --format {format} --output out", crate::AFFECTED_SUBCASE));
        drop(child.stdout.take());
        clvet_selftest::ProcessOutput::wait_for(child).assert_exit_code(0);
        assert_eq!(sandbox.read_statuses("out/results.csv")[crate::AFFECTED_SUBCASE], "Pass");
    }
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish"] {
        create_sandbox()
            .run(&format!("completions {shell}"))
            .assert_exit_code(0)
            .assert_output_contains("update-baseline");
    }
}
