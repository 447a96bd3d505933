//! Splitting a run, and merging it again.

use crate::{create_faulty_sandbox, create_sandbox};

const RUN: &str = "workloads::memcpy workloads::vec_io copy_buffer_row";

#[test]
fn each_case_is_in_exactly_one_shard() {
    let list = |shard: &str| {
        create_sandbox().run(&format!("--list --format terse {shard}")).assert_exit_code(0).stdout
    };
    let all: String = (1..=7).map(|index| list(&format!("--shard {index}/7"))).collect();
    let (whole, mut lines) = (list(""), all.lines().collect::<Vec<_>>());
    lines.sort_by_key(|line| line.strip_suffix(": test"));
    assert_eq!(lines, whole.lines().collect::<Vec<_>>());
}

#[test]
fn four_shards_merged_equal_the_whole_and_nothing_else_is_merged() {
    let sandbox = create_faulty_sandbox("write_drops_last_byte");
    sandbox
        .run(&format!("{RUN} --output whole --baseline whole.csv --update-baseline"))
        .assert_exit_code(0);
    let shard =
        |index: u32, arguments: &str| sandbox.run(&format!("{RUN} --shard {index}/4 {arguments}"));
    for index in 1..=4 {
        shard(index, &format!("--output shards/{index} --baseline parts.csv --update-baseline"))
            .assert_exit_code(0);
    }
    sandbox.run("report shards --output merged").assert_exit_code(1);
    assert_eq!(
        sandbox.read_statuses("merged/results.csv"),
        sandbox.read_statuses("whole/results.csv")
    );
    assert_eq!(sandbox.read_file("parts.csv"), sandbox.read_file("whole.csv"));
    sandbox.run("diff whole merged").assert_exit_code(0);
    sandbox.run("report shards --baseline whole.csv").assert_exit_code(0);

    let three = "report shards/1 shards/2 shards/3";
    sandbox.run(three).assert_exit_code(3).assert_output_contains("shard 4/4 is missing");
    for (arguments, property) in
        [("--seed 1", "seed"), ("--depth full", "depth"), ("--skip len_1", "selection")]
    {
        shard(4, &format!("{arguments} --output stray"));
        sandbox
            .run(&format!("{three} stray"))
            .assert_exit_code(3)
            .assert_output_contains(&format!("the {property} differs"));
    }
    sandbox.write_file(
        "stray/results.jsonl",
        sandbox.read_file("shards/4/results.jsonl").replacen("\"cases\":\"", "\"cases\":\"0", 1),
    );
    sandbox
        .run(&format!("{three} stray"))
        .assert_exit_code(3)
        .assert_output_contains("the suite version differs");
    let sandbox = sandbox.with_env(clvet_faults::VARIABLE, "other_version");
    sandbox.run(&format!("{RUN} --shard 4/4 --output stray")).assert_exit_code(0);
    sandbox
        .run(&format!("{three} stray"))
        .assert_exit_code(3)
        .assert_output_contains("the driver version differs");
}

#[test]
fn a_shard_with_no_case_is_clean_and_still_needed() {
    let sandbox = create_sandbox();
    for index in 1..=2 {
        sandbox
            .run(&format!("{} --shard {index}/2 --output out/{index}", crate::AFFECTED_SUBCASE))
            .assert_exit_code(0);
    }
    sandbox.run("report out").assert_exit_code(0).assert_output_contains("1 passed");
    sandbox.run("report out/1").assert_exit_code(3);
}
