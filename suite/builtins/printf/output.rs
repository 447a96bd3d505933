//! `printf` as a function of a running kernel: its result, its order, and when its output arrives.

use clvet_framework::language::printf::has_full_buffer;
use clvet_framework::prelude::*;
use std::io::Write;

rules! {
    /// Each call of `printf` that a work-item executes writes its output once, in program order,
    /// also in loops, in called functions and in a program from a binary.
    PRINTF_WRITES_OUTPUT: c("table-printf", V1_2);
    /// A successful call of `printf` returns 0.
    PRINTF_RETURNS_ZERO: c("table-printf", V1_2);
    /// `printf` evaluates once each argument that its format does not use, and prints nothing for
    /// it.
    PRINTF_EVALUATES_EXCESS_ARGUMENTS: c("table-printf", V1_2);
    /// The format of `printf` may be any string in the constant address space that is known at
    /// compile time.
    PRINTF_CONSTANT_FORMAT: c("printf-format-string", V1_2);
    /// When a kernel completes, each character that its work-items printed has been written once,
    /// in any order.
    PRINTF_MANY_WORK_ITEMS: c("printf-output-synchronization", V1_2);
    /// The output of a kernel has been flushed when its event is complete.
    PRINTF_FLUSHED_ON_COMPLETION: c("printf-output-synchronization", V1_2);
    /// When `clFinish` returns, the output of each kernel of an in-order queue has been flushed
    /// once, in the order of completion.
    PRINTF_FLUSHED_BY_FINISH: c("printf-output-synchronization", V1_2);
}

const SOURCE: &str = kernel_file!("builtins/printf.cl");
const SINGLE_ITEM: Range =
    Range { dimensions: 1, global: [1; 3], local: Some([1; 3]), offset: None };

/// The branches of the kernel, in its order.
#[derive(Clone, Copy)]
enum Branch {
    Returns,
    Excess,
    Called,
    Loop,
    Divergent,
    NamedFormat,
}

type SubcaseBody = fn(&Test, &Kernel) -> TestResult;

fn output(t: &mut Test, body: SubcaseBody) -> TestResult {
    body(t, &t.build_kernel(SOURCE, "print")?)
}
register!(
    output,
    rule: PRINTF_WRITES_OUTPUT,
    requires: [requirement::compiler(), requirement::c_version(1, 2)],
    cost: 1000,
    subcases: named([
        ("returns_zero", returns_zero as SubcaseBody),
        ("excess_arguments_are_evaluated", excess_arguments_are_evaluated),
        ("in_called_functions", in_called_functions),
        ("in_a_loop", in_a_loop),
        ("in_many_work_items", in_many_work_items),
        ("named_format", named_format),
        ("from_a_binary", from_a_binary),
        ("flushed_when_complete", flushed_when_complete),
        ("flushed_by_finish", flushed_by_finish),
    ])
    .with_rule(&["returns_zero"], PRINTF_RETURNS_ZERO)
    .with_rule(&["excess_arguments_are_evaluated"], PRINTF_EVALUATES_EXCESS_ARGUMENTS)
    .with_rule(&["in_many_work_items"], PRINTF_MANY_WORK_ITEMS)
    .with_rule(&["named_format"], PRINTF_CONSTANT_FORMAT)
    .with_rule(&["flushed_when_complete"], PRINTF_FLUSHED_ON_COMPLETION)
    .with_rule(&["flushed_by_finish"], PRINTF_FLUSHED_BY_FINISH),
);

/// Returns the output of `branch`, and the buffer `results`, whose four elements are initially 1.
fn run_branch(
    t: &Test,
    kernel: &Kernel,
    range: Range,
    branch: Branch,
    value: i32,
) -> Result<(String, Vec<i32>), TestError> {
    let results = t.create_inout_buffer(&[1; 4])?;
    let actual = t.read_printf_output(|| {
        t.launch(kernel, range, &[&(branch as u32), &value, &results]).map(drop)
    })?;
    Ok((String::from_utf8_lossy(&actual).into(), results.read()?))
}

fn expect_output(
    t: &Test,
    kernel: &Kernel,
    branch: Branch,
    value: i32,
    expected: &str,
) -> TestResult {
    t.expect_value(
        "the output of printf",
        &*run_branch(t, kernel, SINGLE_ITEM, branch, value)?.0,
        expected,
    )
}

fn returns_zero(t: &Test, kernel: &Kernel) -> TestResult {
    let (_, results) = run_branch(t, kernel, SINGLE_ITEM, Branch::Returns, 7)?;
    let calls = ["plain text", "one argument", "three arguments", "an empty format"];
    t.expect_eq_with_inputs("the return values of printf", &results, &[0; 4], |index| {
        calls[index].into()
    })
}

fn excess_arguments_are_evaluated(t: &Test, kernel: &Kernel) -> TestResult {
    let (actual, counters) = run_branch(t, kernel, SINGLE_ITEM, Branch::Excess, 7)?;
    t.expect_eq(
        "buffer results (incremented by the arguments of printf)",
        &counters,
        &[2, 2, 1, 1],
    )?;
    t.expect_value("the output of printf", &*actual, "outer 7\ninner 8\n1\n")
}

fn in_called_functions(t: &Test, kernel: &Kernel) -> TestResult {
    expect_output(t, kernel, Branch::Called, 7, "inner 7\nouter 7\ninner 8\nkernel 9\n")
}

/// A work-item's output is in program order, and none is lost before the buffer is full.
fn in_a_loop(t: &Test, kernel: &Kernel) -> TestResult {
    let count = if has_full_buffer(t)? { 1500 } else { 8 };
    let (actual, _) = run_branch(t, kernel, SINGLE_ITEM, Branch::Loop, count)?;
    let lines: Vec<_> = actual.split_inclusive('\n').collect();
    t.expect_value("the number of lines that printf wrote", lines.len(), count as usize)?;
    let describe = |index| format!("got {:?}, expected \"{index}\\n\"", lines[index]);
    t.expect_all(
        "the lines that printf wrote",
        lines.len(),
        |index| lines[index] == format!("{index}\n"),
        describe,
    )
}

/// Work-items' output may be interleaved in any way, so only the number of each character is known.
fn in_many_work_items(t: &Test, kernel: &Kernel) -> TestResult {
    let item_count = if has_full_buffer(t)? { 336 } else { 6 };
    let (actual, _) = run_branch(t, kernel, Range::new([item_count]), Branch::Divergent, 0)?;
    let text = |id: usize| match id % 3 {
        0 => format!("a{id}\n"),
        _ => (0..id % 4).map(|i| format!("b{:x}\n", id + i)).collect(),
    };
    let counts = |text: &str| {
        let mut counts = [0u32; 256];
        text.bytes().for_each(|byte| counts[usize::from(byte)] += 1);
        counts
    };
    let expected = counts(&String::from_iter((0..item_count).map(text)));
    t.expect_eq_with_inputs(
        "the count of each character that printf wrote",
        &counts(&actual),
        &expected,
        |index| format!("'{}'", (index as u8).escape_ascii()),
    )
}

fn named_format(t: &Test, kernel: &Kernel) -> TestResult {
    expect_output(t, kernel, Branch::NamedFormat, 7, "named 7\n")
}

/// A program's binary includes its format strings.
fn from_a_binary(t: &Test, kernel: &Kernel) -> TestResult {
    let program = Program::from_binary(t.context(), &kernel.program().get_binary()?, "")?;
    in_called_functions(t, &program.create_kernel("print")?)
}

/// The output is flushed once the launch's event is complete, before anything finishes the queue.
fn flushed_when_complete(t: &Test, kernel: &Kernel) -> TestResult {
    let results = t.create_inout_buffer(&[1; 4])?;
    let actual = t.read_printf_output(|| {
        t.launch(kernel, SINGLE_ITEM, &[&(Branch::Loop as u32), &2, &results])?;
        clvet_core::os::flush_c_stdout();
        writeln!(std::io::stdout(), "the host").map_err(|error| TestError::fatal(error.to_string()))
    })?;
    t.expect_value("the output of printf", &*String::from_utf8_lossy(&actual), "0\n1\nthe host\n")
}

fn flushed_by_finish(t: &Test, kernel: &Kernel) -> TestResult {
    let results = t.create_inout_buffer(&[1; 4])?;
    let actual = t.read_printf_output(|| {
        for count in [3, 0, 1, 2] {
            kernel.set_args(&[&(Branch::Loop as u32), &count, &results])?;
            t.queue().enqueue_kernel(kernel, SINGLE_ITEM, &[])?;
        }
        Ok(())
    })?;
    t.expect_value("the output of printf", &*String::from_utf8_lossy(&actual), "0\n1\n2\n0\n0\n1\n")
}
