//! `--base-icd` and `--bisect`, on builds of a driver that differ in their faults.

use crate::{AFFECTED_SUBCASE, CLVET, UNAFFECTED_SUBCASE, create_faulty_sandbox};
use clvet_selftest::{ProcessOutput, Sandbox};

/// Builds `driver.c` to the library `$1`, whose entry points are those of PoCL.
const BUILD_SCRIPT: &str =
    r#"cc -shared -fPIC driver.c -o "$1" -Wl,--no-as-needed -l:libpocl.so.2"#;

/// The loader loads a driver before it initializes the fault layer.
fn write_driver_source(sandbox: &Sandbox, faults: &str) {
    let variable = clvet_faults::VARIABLE;
    let body = format!(r#"setenv("{variable}", "{faults}", 1);"#);
    let source = format!(
        "#include <stdlib.h>\n__attribute__((constructor)) static void select_faults(void) {{ {body} }}\n"
    );
    sandbox.write_file("driver.c", source);
}

fn run_shell(sandbox: &Sandbox, script: &str, arguments: &[&str]) -> ProcessOutput {
    let mut command = sandbox.create_command("sh");
    ProcessOutput::wait_for(command.args(["-c", script, "sh"]).args(arguments).spawn().unwrap())
}

/// Runs `arguments` on a driver with `faults`, against a base driver with `base_faults`.
fn compare(base_faults: &str, faults: &str, arguments: &str) -> ProcessOutput {
    let sandbox = create_faulty_sandbox("");
    for (library, faults) in [("old.so", base_faults), ("new.so", faults)] {
        write_driver_source(&sandbox, faults);
        run_shell(&sandbox, BUILD_SCRIPT, &[library]).assert_exit_code(0);
    }
    sandbox.run(&format!("--icd new.so --base-icd old.so {arguments}"))
}

#[test]
fn only_a_failure_that_the_base_driver_lacks_is_a_regression() {
    let subcases = format!("--exact {AFFECTED_SUBCASE} {UNAFFECTED_SUBCASE}");
    compare("crash", "crash", &subcases)
        .assert_exit_code(0)
        .assert_output_contains("1 passed; 0 failed; 1 known failure");
    compare("crash", "", &subcases).assert_exit_code(0).assert_output_contains("2 passed");
    compare("", "crash", &subcases)
        .assert_exit_code(1)
        .assert_output_contains("1 passed; 1 failed");
    compare("reads_garbage", "crash", &subcases)
        .assert_exit_code(1)
        .assert_output_contains("the known failure has changed");
}

#[test]
fn a_feature_that_only_the_base_driver_has_is_a_regression() {
    let filter = "workloads::transpose workloads::memcpy::write_buffer language::local_memory";
    compare("local_memory_lost", "local_memory_lost", filter).assert_exit_code(0);
    compare("", "local_memory_lost", filter)
        .assert_exit_code(1)
        .assert_output_contains("needs local memory of");
}

#[test]
fn an_abnormal_exit_is_compared_too() {
    let subcase = format!("--exact {AFFECTED_SUBCASE}");
    compare("crash_at_exit", "crash_at_exit", &subcase).assert_exit_code(0);
    compare("", "crash_at_exit", &subcase)
        .assert_exit_code(1)
        .assert_output_contains("worker::exit");
}

#[test]
fn a_base_driver_that_does_not_work_gives_no_verdict() {
    compare("no_devices", "", AFFECTED_SUBCASE)
        .assert_exit_code(3)
        .assert_output_contains("--base-icd");
}

/// The first commit that is tried has no verdict.
#[test]
fn git_bisect_finds_the_commit_of_a_regression() {
    let sandbox = create_faulty_sandbox("").with_env("GIT_CONFIG_GLOBAL", "/dev/null");
    let git = "git -c user.name=test -c user.email=test@example.org";
    run_shell(&sandbox, "git init -q", &[]).assert_exit_code(0);
    for (index, faults) in ["", "", "", "no_devices", "", "crash", "crash"].iter().enumerate() {
        write_driver_source(&sandbox, faults);
        let script = format!("git add driver.c && {git} commit -q --allow-empty -m commit_{index}");
        run_shell(&sandbox, &script, &[]).assert_exit_code(0);
    }
    sandbox.write_file(
        "step.sh",
        format!(r#"{BUILD_SCRIPT} && exec "$2" --icd "$1" --bisect --exact {AFFECTED_SUBCASE}"#),
    );
    let script = r#"git bisect start HEAD HEAD~6 && git bisect run sh step.sh driver.so "$1" && git bisect log"#;
    let log = run_shell(&sandbox, script, &[CLVET]).assert_exit_code(0).stdout;
    let find_commit =
        |prefix: &str| log.lines().find(|line| line.starts_with(prefix))?.rsplit(' ').next();
    assert_eq!(find_commit("# first bad commit"), Some("commit_5"), "{log}");
    assert_eq!(find_commit("# skip"), Some("commit_3"), "{log}");
}

#[test]
fn bisect_treats_an_improvement_as_good() {
    let sandbox = create_faulty_sandbox("");
    sandbox.write_file("known.csv", format!("{AFFECTED_SUBCASE},Crash\n"));
    let arguments = format!("--exact {AFFECTED_SUBCASE} --baseline known.csv");
    sandbox.run(&arguments).assert_exit_code(2);
    sandbox.run(&format!("{arguments} --bisect")).assert_exit_code(0);
}
