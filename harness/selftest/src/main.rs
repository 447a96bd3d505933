//! A suite whose cases end in every way that a case can, without needing a faulty driver.

use clvet_framework::prelude::*;
use clvet_runner::Suite;
use std::time::Duration;

fn main() -> std::process::ExitCode {
    clvet_runner::main(&Suite { command: "selftest", ..Suite::default() })
}

rules! {
    /// The sum is right.
    BINDING: api("clFinish", V1_0);
    /// The sum is exact.
    OPEN: api("clFinish", V1_0).open("The text does not say how it is rounded.");
    /// The sum is right in a later version.
    NEWER: api("clFinish", Version(99, 0));
    /// The query returns the sum.
    QUERY: api("clGetDeviceInfo", V1_0).query();
    /// An invalid sum is rejected.
    INVALID: api("clFinish", V1_0).validation();
    /// An invalid sum is rejected in a later version.
    NEWER_INVALID: api("clFinish", Version(99, 0)).validation();
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Behavior {
    Passes,
    IsWrong,
    Panics,
    ChecksNothing,
    Aborts,
    Exits,
    IsUnsupported,
    Overruns,
    PassesAfterwards,
}

fn run_behavior(t: &mut Test, behavior: Behavior) -> TestResult {
    match behavior {
        Behavior::Passes | Behavior::PassesAfterwards => t.expect_eq("constant", &[1], &[1]),
        Behavior::IsWrong => {
            t.expect_eq_with_inputs("sum", &[1.5f32, 2.0, -0.0], &[1.5, 3.0, 0.0], |index| {
                format!("x = {index}")
            })
        }
        Behavior::Panics => panic!("on purpose"),
        Behavior::ChecksNothing => Ok(()),
        Behavior::Aborts => std::process::abort(),
        Behavior::Exits => std::process::exit(0),
        Behavior::IsUnsupported => t.require(requirement::extension("cl_no_such_thing")),
        Behavior::Overruns => {
            let output = t.create_output_buffer::<u32>(3)?;
            output.buffer().write(3, &[0])?;
            t.expect_eq("output", &output.read()?, &[Output::poison(); 3])
        }
    }
}

fn declare_case(name: &str) -> Declare {
    Declare::new("", name, BINDING)
}

/// Fails under `rule`, and then goes on with `behavior` under the rule of its case.
fn fail_and_continue(t: &mut Test, (rule, behavior): (Rule, Behavior)) -> TestResult {
    t.check_rule(rule, || t.expect(false, || "the first check fails".into()))?;
    run_behavior(t, behavior)
}

register_table!(|registry| {
    use Behavior::*;
    let rules = [
        ("open", OPEN),
        ("newer", NEWER),
        ("query", QUERY),
        ("invalid", INVALID),
        ("newer_invalid", NEWER_INVALID),
    ];
    declare_case("classes")
        .params(named(rules).with_rules(Rule::clone))
        .subcases(variants([IsWrong, Aborts, Overruns, Panics]))
        .add(registry, |t, _, behavior| run_behavior(t, behavior));
    let subcases =
        [("passes", (OPEN, Passes)), ("fails", (OPEN, IsWrong)), ("stops", (QUERY, Aborts))];
    declare_case("several_rules").subcases(named(subcases)).add(registry, fail_and_continue);
    declare_case("similar")
        .subcases(numbered("rtn", 0..40))
        .add(registry, |t, number: i32| t.expect_value("the count", number, -1));
    declare_case("crash_in_scope")
        .add(registry, |t| t.check_rule(NEWER_INVALID, || std::process::abort()));
});

/// Subcase 7 has `behavior`, alone or together with subcase 8.
fn run_batch_case(t: &mut Test, behavior: Behavior, subcases: &[Subcase<usize>]) -> TestResult {
    println!("program of {}", subcases.len());
    let has_subcase = |number| subcases.iter().any(|subcase| **subcase == number);
    match behavior {
        Behavior::Aborts if has_subcase(7) => std::process::abort(),
        Behavior::Panics if has_subcase(7) => {
            drop(t.build_program("kernel void k() { syntax error }", "")?)
        }
        Behavior::Exits if has_subcase(7) && has_subcase(8) => std::process::exit(0),
        _ => {}
    }
    t.verify_subcases(subcases, |t, _, subcase| {
        let is_wrong = **subcase == 7
            && (behavior == Behavior::IsWrong || behavior == Behavior::Overruns && has_subcase(8));
        t.expect(!is_wrong, || "subcase 7 is wrong".into())
    })
}

register_table!(|registry| {
    use Behavior::*;
    let behaviors = [
        Passes,
        IsWrong,
        Panics,
        ChecksNothing,
        Aborts,
        Exits,
        IsUnsupported,
        Overruns,
        PassesAfterwards,
    ];
    declare_case("each").subcases(variants(behaviors)).add(registry, run_behavior);
    let batches = [
        ("passing", Passes),
        ("subcase_wrong", IsWrong),
        ("subcase_crashes", Aborts),
        ("subcase_unbuildable", Panics),
        ("pair_crashes", Exits),
        ("pair_wrong", Overruns),
    ];
    declare_case("batch")
        .params(named(batches))
        .batch(numbered("p", 0..20))
        .add(registry, run_batch_case);
    declare_case("inapplicable")
        .requires([requirement::version(99, 0)])
        .add(registry, |t| run_behavior(t, Aborts));
    declare_case("plain").add(registry, |t| run_behavior(t, Passes));
    declare_case("inputs").subcases(numbered("n", 0..2)).add(registry, |t, n| {
        println!("{n} sampled {:?}", t.generate_random::<u64>(1));
        run_behavior(t, Passes)
    });
    declare_case("leaks").params(numbered("n", 0..3)).add(registry, |t, _| {
        std::mem::forget(std::hint::black_box(vec![1u8; 300 << 20]));
        println!("{}", std::process::id());
        run_behavior(t, Passes)
    });
    declare_case("steady").add(registry, |t| {
        (0..30).try_for_each(|_| {
            std::thread::sleep(Duration::from_millis(100));
            run_behavior(t, Passes)
        })
    });
    declare_case("polls").add(registry, |t| {
        clvet_framework::wait_until(|| t.queue().finish().map(|()| false))?;
        run_behavior(t, Passes)
    });
    declare_case("sleeps").params(numbered("n", 0..12)).add(registry, |t, _| {
        std::thread::sleep(Duration::from_millis(25));
        run_behavior(t, Passes)
    });
    // Starts a child, as a driver starts a linker, and waits for the file `go`.
    declare_case("waits").cost(1).add(registry, |t| {
        let child = std::process::Command::new("sleep").arg("600").spawn().unwrap().id();
        std::fs::write("pids.new", format!("{} {child}", std::process::id())).unwrap();
        std::fs::rename("pids.new", "pids").unwrap();
        while !std::fs::exists("go").unwrap() {
            std::thread::sleep(Duration::from_millis(10));
        }
        run_behavior(t, Passes)
    });
});

fn create_buffer(t: &mut Test, size: usize) -> TestResult {
    Buffer::<u8>::new(t.queue(), CL_MEM_READ_WRITE, size)?;
    run_behavior(t, Behavior::Passes)
}

// The layer of the debugging tests has its bugs at the size 13.
register_table!(|registry| {
    let list_sizes = || numbered("size", 12..15);
    declare_case("buffers::serial").subcases(list_sizes()).add(registry, create_buffer);
    declare_case("buffers::fused").batch(list_sizes()).add(registry, |t, subcases| {
        subcases.iter().try_for_each(|size| create_buffer(t, **size))?;
        t.verify_subcases(subcases, |t, _, _| run_behavior(t, Behavior::Passes))
    });
    declare_case("pauses").add(registry, |t| {
        std::thread::sleep(Duration::from_secs(1));
        run_behavior(t, Behavior::Passes)
    });
});
