//! Separate compilation: objects, embedded headers and libraries.

use super::{ANSWER_SOURCE, BUILD_LOG_HAS_ERROR};
use clvet_cl::format::format_code;
use clvet_framework::prelude::*;
use clvet_framework::runtime::requirements::linker;
use clvet_framework::runtime::{
    HeaderDirectory, compile_object, expect_build_status, expect_stored_value, get_error_code,
    label_options, link_programs,
};

rules! {
    /// Objects and libraries link in any order to an executable that has all their kernels and
    /// outlives them, in which external names resolve across objects and static names and macros
    /// stay with their own.
    LINK_RESOLVES_SYMBOLS: api("clLinkProgram", V1_2);
    /// A compiled object can be linked more than once, and each executable has the code of the last
    /// compilation before its link.
    LINK_KEEPS_INPUTS: api("clLinkProgram", V1_2);
    /// `#include` finds the embedded headers of its own compilation by their whole name, takes the
    /// first of several with one name, and prefers them to the files in a `-I` directory.
    COMPILE_EMBEDDED_HEADERS: api("clCompileProgram", V1_2);
    /// Compiling source with an `#error` returns `CL_COMPILE_PROGRAM_FAILURE` and sets the status
    /// `CL_BUILD_ERROR`.
    COMPILE_FAILURE_REPORTED: api("clCompileProgram", V1_2).validation();
    /// Linking an executable whose kernel calls an undefined function gives
    /// `CL_LINK_PROGRAM_FAILURE` and the status `CL_BUILD_ERROR`.
    LINK_FAILURE_REPORTED: api("clLinkProgram", V1_2).validation();
    /// A link with valid arguments returns a program even if it then fails, and that program has
    /// the status `CL_BUILD_ERROR` and a log.
    LINK_FAILURE_RETURNS_PROGRAM: api("clLinkProgram", V1_2).validation();
    /// A link with one of the standard program linking options gives a working executable.
    LINK_STANDARD_OPTIONS: api("program-linking-options", V1_2);
    /// A link with `-cl-no-signed-zeros`, spelled `-cl-no-signed-zeroes` before OpenCL 3.0, gives a
    /// working executable, also from a library with `-enable-link-options`.
    LINK_NO_SIGNED_ZEROS: api("program-linking-options", V3_0).decides_validity();
    /// `CL_PROGRAM_BUILD_OPTIONS` of a linked program has the options of its link.
    LINK_OPTIONS_REPORTED: api("CL_PROGRAM_BUILD_OPTIONS", V1_2).query();
}

/// The value that caller.cl and callee.cl store once they are linked.
pub const LINKED_VALUE: i32 = 3 * 5 + 200;

pub fn compile_caller(t: &Test) -> Result<Program, TestError> {
    compile_object(t, kernel_file!("runtime/programs/caller.cl"), "-D VALUE=3")
}

pub fn compile_callee(t: &Test) -> Result<Program, TestError> {
    compile_object(t, kernel_file!("runtime/programs/callee.cl"), "-D VALUE=5")
}

#[derive(Clone, Copy, Debug)]
enum LinkInputs {
    Objects,
    ObjectsReversed,
    ObjectAndLibrary,
    OneLibrary,
    LibraryOfLibraries,
    LibraryWithLinkOptions,
}

fn routes(t: &mut Test, link_inputs: LinkInputs) -> TestResult {
    let link_library = |inputs: &[&Program]| link_programs(t, inputs, "-create-library");
    let (caller, callee) = (compile_caller(t)?, compile_callee(t)?);
    let program = match link_inputs {
        LinkInputs::Objects => link_programs(t, &[&caller, &callee], ""),
        LinkInputs::ObjectsReversed => link_programs(t, &[&callee, &caller], ""),
        LinkInputs::ObjectAndLibrary => {
            link_programs(t, &[&caller, &link_library(&[&callee])?], "")
        }
        LinkInputs::OneLibrary => link_programs(t, &[&link_library(&[&caller, &callee])?], ""),
        LinkInputs::LibraryOfLibraries => link_programs(
            t,
            &[&link_library(&[&link_library(&[&caller])?, &link_library(&[&callee])?])?],
            "",
        ),
        LinkInputs::LibraryWithLinkOptions => {
            let library = link_programs(t, &[&callee], "-create-library -enable-link-options")?;
            link_programs(t, &[&caller, &library], "-cl-no-signed-zeros")
        }
    }?;
    drop((caller, callee));
    let mut names = program.get_kernel_names()?;
    names.sort();
    t.expect_value("the sorted CL_PROGRAM_KERNEL_NAMES", names.join(" "), "answer other".into())?;
    expect_stored_value(t, &program, LINKED_VALUE)
}
register!(
    routes,
    rule: LINK_RESOLVES_SYMBOLS,
    requires: [linker()],
    cost: 2000,
    subcases: variants([
        LinkInputs::Objects,
        LinkInputs::ObjectsReversed,
        LinkInputs::ObjectAndLibrary,
        LinkInputs::OneLibrary,
        LinkInputs::LibraryOfLibraries,
        LinkInputs::LibraryWithLinkOptions,
    ])
    .with_rule(&["library_with_link_options"], LINK_NO_SIGNED_ZEROS),
);

fn objects_are_reused(t: &mut Test) -> TestResult {
    let (caller, callee) = (compile_caller(t)?, compile_callee(t)?);
    let first = link_programs(t, &[&caller, &callee], "")?;
    callee.compile("-D VALUE=6", &[])?;
    let second = link_programs(t, &[&caller, &callee], "")?;
    expect_stored_value(t, &first, LINKED_VALUE)?;
    expect_stored_value(t, &second, 3 * 6 + 200)
}
register!(objects_are_reused, rule: LINK_KEEPS_INPUTS, requires: [linker()]);

#[derive(Clone, Copy, Debug)]
enum Headers {
    Nested,
    FirstOfOneName,
    BeforeFolders,
    ChangedBetweenCompiles,
}

fn embedded_headers(t: &mut Test, headers: Headers) -> TestResult {
    let create_program = |source| Program::create_with_source(t.context(), source);
    let (expected_header, other_header) =
        (create_program("#define VALUE 21\n")?, create_program("#define VALUE 22\n")?);
    let program = create_program(ANSWER_SOURCE)?;
    match headers {
        Headers::Nested => {
            let outer = create_program("#include <sub/folder/inner.h>\n")?;
            let header_list = [
                ("inner.h", &other_header),
                ("sub/folder/inner.h", &expected_header),
                ("value.h", &outer),
            ];
            program.compile("-D HEADER", &header_list)
        }
        Headers::FirstOfOneName => program
            .compile("-D HEADER", &[("value.h", &expected_header), ("value.h", &other_header)]),
        Headers::BeforeFolders => {
            let directory = HeaderDirectory::new("clvet", 22);
            program.compile(
                &format!("-D HEADER {}", directory.format_option()),
                &[("value.h", &expected_header)],
            )
        }
        Headers::ChangedBetweenCompiles => {
            create_program(ANSWER_SOURCE)?.compile("-D HEADER", &[("value.h", &other_header)])?;
            program.compile("-D HEADER", &[("value.h", &expected_header)])
        }
    }?;
    expect_stored_value(t, &link_programs(t, &[&program], "")?, 21)
}
register!(
    embedded_headers,
    rule: COMPILE_EMBEDDED_HEADERS,
    requires: [linker()],
    cost: 1000,
    subcases: variants([
        Headers::Nested,
        Headers::FirstOfOneName,
        Headers::BeforeFolders,
        Headers::ChangedBetweenCompiles,
    ]),
);

fn failed_compile(t: &mut Test) -> TestResult {
    let program = Program::create_with_source(t.context(), ANSWER_SOURCE)?;
    let code = get_error_code(program.compile("-D BROKEN", &[]))?;
    t.expect_code("clCompileProgram", code, &[CL_COMPILE_PROGRAM_FAILURE])?;
    expect_build_status(t, &program, CL_BUILD_ERROR)?;
    let log = program.get_build_log()?;
    t.check_rule(BUILD_LOG_HAS_ERROR, || {
        t.expect(log.contains("broken_on_purpose"), || {
            format!("CL_PROGRAM_BUILD_LOG is {log:?}, expected the #error message")
        })
    })
}
register!(failed_compile, rule: COMPILE_FAILURE_REPORTED, requires: [linker()]);

fn failed_link(t: &mut Test) -> TestResult {
    let caller = compile_caller(t)?;
    // SAFETY: there is no callback.
    let (code, program) =
        unsafe { Program::try_link(t.context(), &[&caller], "", None, std::ptr::null_mut()) };
    t.expect_code("clLinkProgram with an undefined function", code, &[CL_LINK_PROGRAM_FAILURE])?;
    let Some(program) = program else { return Ok(()) };
    expect_build_status(t, &program, CL_BUILD_ERROR)
}
register!(failed_link, rule: LINK_FAILURE_REPORTED, requires: [linker()]);

fn failed_link_gives_program(t: &mut Test, with_callback: bool) -> TestResult {
    extern "C" fn ignore_completion(_: cl_program, _: *mut c_void) {}
    let (caller, notify) = (compile_caller(t)?, with_callback.then_some(ignore_completion as _));
    // SAFETY: the callback uses nothing.
    let (code, program) =
        unsafe { Program::try_link(t.context(), &[&caller], "", notify, std::ptr::null_mut()) };
    let Some(program) = program else {
        return t.expect(false, || {
            format!(
                "clLinkProgram with an undefined function returned NULL and {}, expected a program",
                format_code(code)
            )
        });
    };
    clvet_framework::wait_until(|| {
        program.get_build_status().map(|status| status == CL_BUILD_ERROR)
    })?;
    expect_build_status(t, &program, CL_BUILD_ERROR)?;
    Ok(program.get_build_log().map(drop)?)
}
register!(
    failed_link_gives_program,
    rule: LINK_FAILURE_RETURNS_PROGRAM,
    requires: [linker()],
    subcases: named([("blocking", false), ("with_callback", true)]),
);

fn standard_options(t: &mut Test, option: &str) -> TestResult {
    let program = link_programs(t, &[&compile_object(t, ANSWER_SOURCE, "")?], option)?;
    t.check_rule(LINK_OPTIONS_REPORTED, || {
        let reported = program.get_build_info(CL_PROGRAM_BUILD_OPTIONS).read_string()?;
        t.expect_value("CL_PROGRAM_BUILD_OPTIONS", reported.trim(), option)
    })?;
    expect_stored_value(t, &program, 7)
}
register!(
    standard_options,
    rule: LINK_STANDARD_OPTIONS,
    requires: [linker()],
    cost: 1000,
    subcases: label_options(&[
        ("-cl-denorms-are-zero", Version(1, 2)),
        ("-cl-no-signed-zeros", Version(1, 2)),
        ("-cl-unsafe-math-optimizations", Version(1, 2)),
        ("-cl-finite-math-only", Version(1, 2)),
        ("-cl-fast-relaxed-math", Version(1, 2)),
        ("-cl-no-subgroup-ifp", Version(2, 1)),
    ])
    .with_rule(&["cl_no_signed_zeros"], LINK_NO_SIGNED_ZEROS),
);
