//! The strings that a program is created from.

use super::ANSWER_SOURCE;
use clvet_cl::create;
use clvet_framework::prelude::*;
use clvet_framework::runtime::expect_stored_value;
use std::ptr::null;

rules! {
    /// A program reports and builds a copy of all its strings in order, each up to its length, or
    /// up to its terminator where the length is 0 or `lengths` is NULL.
    PROGRAM_SOURCE_STRINGS: api("clCreateProgramWithSource", V1_0);
}

#[derive(Clone, Copy, Debug)]
enum Strings {
    /// Terminated, with null for the lengths.
    NoLengths,
    /// Terminated, with lengths of zero. Some are empty.
    ZeroLengths,
    /// With lengths, and followed by text that does not belong to them.
    Unterminated,
    Alternating,
    OneForEachLetter,
}

fn strings_are_joined(t: &mut Test, form: Strings) -> TestResult {
    let chunk_size = if matches!(form, Strings::OneForEachLetter) { 1 } else { 13 };
    let (mut texts, mut lengths) = (Vec::new(), Vec::new());
    for (index, chunk) in ANSWER_SOURCE.as_bytes().chunks(chunk_size).enumerate() {
        let has_length = match form {
            Strings::NoLengths | Strings::ZeroLengths => false,
            Strings::Alternating => index % 2 == 0,
            Strings::Unterminated | Strings::OneForEachLetter => true,
        };
        texts.push([chunk, if has_length { b"@ not source\0" } else { b"\0" }].concat());
        lengths.push(if has_length { chunk.len() } else { 0 });
        if matches!(form, Strings::ZeroLengths) {
            texts.push(vec![0]);
            lengths.push(0);
        }
    }
    let mut strings: Vec<_> = texts.iter().map(|text| text.as_ptr().cast()).collect();
    let lengths = if matches!(form, Strings::NoLengths) { null() } else { lengths.as_ptr() };
    let (context, count) = (t.context(), strings.len() as cl_uint);
    // SAFETY: there are `count` strings, each terminated and at least as long as its length.
    let program = unsafe {
        let strings = strings.as_mut_ptr();
        let object =
            create!(Program, clCreateProgramWithSource(context.raw(), count, strings, lengths))?;
        Program::from_object(object, context)
    };
    texts.iter_mut().for_each(|text| text.fill(b'@'));
    let source = program.get_info(CL_PROGRAM_SOURCE).read_list::<u8>()?;
    let source = String::from_utf8_lossy(&source);
    t.expect_value("CL_PROGRAM_SOURCE", &*source, &format!("{ANSWER_SOURCE}\0"))?;
    program.build("")?;
    expect_stored_value(t, &program, 7)
}
register!(
    strings_are_joined,
    rule: PROGRAM_SOURCE_STRINGS,
    requires: [requirement::compiler()],
    subcases: variants([
        Strings::NoLengths,
        Strings::ZeroLengths,
        Strings::Unterminated,
        Strings::Alternating,
        Strings::OneForEachLetter,
    ]),
);

/// A long source is not truncated.
fn long(t: &mut Test) -> TestResult {
    let source = "// A line that only takes up room.\n".repeat(1 << 15) + ANSWER_SOURCE;
    let program = Program::create_with_source(t.context(), &source)?;
    t.expect_eq(
        "CL_PROGRAM_SOURCE",
        program.get_info(CL_PROGRAM_SOURCE).read_string()?.as_bytes(),
        source.as_bytes(),
    )?;
    program.build("")?;
    expect_stored_value(t, &program, 7)
}
register!(long, rule: PROGRAM_SOURCE_STRINGS, requires: [requirement::compiler()]);
