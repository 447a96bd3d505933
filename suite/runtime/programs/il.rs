//! Programs from an intermediate language, and their specialisation constants.

use super::{ANSWER_SPIRV, BYTE_ID, FLAG_ID, NUMBER_ID};
use clvet_cl::call;
use clvet_framework::prelude::*;
use clvet_framework::runtime::requirements::{linker, spirv_1_0};
use clvet_framework::runtime::{
    assemble_module, expect_stored_value, link_programs, rebuild_program,
};

rules! {
    /// A program keeps a copy of its SPIR-V module, and gives a working kernel through a build,
    /// through a compilation and a link, and through its binary.
    PROGRAM_IL_BUILDS: api("clCreateProgramWithIL", V2_1);
    /// `-D`, `-w` and `-cl-std` are accepted for a SPIR-V program, and have no effect on it.
    PROGRAM_IL_IGNORES_OPTIONS: api("preprocessor-options", V2_1);
    /// Each build gives a specialization constant the value that was last set for it, or else its
    /// default, and any nonzero byte makes a Boolean constant true.
    SPECIALIZATION_AT_BUILD: api("clSetProgramSpecializationConstant", V2_2);
    /// A compiled object has the specialization constants that were set before its
    /// clCompileProgram, and a value that is set later affects only the next compilation, not a
    /// link.
    SPECIALIZATION_AT_COMPILE: api("clSetProgramSpecializationConstant", V3_1);
}

#[derive(Clone, Copy, Debug)]
enum BuildPath {
    Build,
    /// Preprocessor options and embedded headers have no effect on a module.
    IgnoredOptions,
    CompileAndLink,
    ThroughBinary,
}

fn routes(t: &mut Test, path: BuildPath) -> TestResult {
    let mut words = assemble_module(t.device(), ANSWER_SPIRV)?;
    let mut program = Program::create_with_spirv(t.context(), &words)?;
    words.fill(0);
    match path {
        BuildPath::Build => program.build("")?,
        BuildPath::IgnoredOptions => program.build("-D VALUE=1 -w -cl-std=CL1.2")?,
        BuildPath::CompileAndLink => {
            program.compile(
                "",
                &[("value.h", &Program::create_with_source(t.context(), "#error")?)],
            )?;
            program = link_programs(t, &[&program], "")?;
        }
        BuildPath::ThroughBinary => {
            program.build("")?;
            program = Program::from_binary(t.context(), &program.get_binary()?, "")?;
        }
    }
    expect_stored_value(t, &program, 7)
}
register!(
    routes,
    rule: PROGRAM_IL_BUILDS,
    requires: [spirv_1_0(), linker()],
    subcases: variants([
        BuildPath::Build,
        BuildPath::IgnoredOptions,
        BuildPath::CompileAndLink,
        BuildPath::ThroughBinary,
    ])
    .with_rule(&["ignored_options"], PROGRAM_IL_IGNORES_OPTIONS),
);

/// Constants to set before a build, and the value that the kernel then stores.
type Round = (&'static [(cl_uint, u32)], i32);

const ROUNDS: [(&str, &[Round]); 6] = [
    ("number", &[(&[(NUMBER_ID, 0x1234_5678)], 0x1234_5678)]),
    ("byte", &[(&[(BYTE_ID, 200)], 207)]),
    ("flag_1", &[(&[(FLAG_ID, 1)], 1007)]),
    ("flag_2", &[(&[(FLAG_ID, 2)], 1007)]),
    ("last_value_wins", &[(&[(NUMBER_ID, 1), (FLAG_ID, 1), (NUMBER_ID, 2), (FLAG_ID, 0)], 2)]),
    (
        "kept_and_changed_for_a_rebuild",
        &[(&[(NUMBER_ID, 1), (BYTE_ID, 2)], 3), (&[(BYTE_ID, 4)], 5)],
    ),
];

/// Sets each constant from memory that is then overwritten.
fn set_constants(program: &Program, constants: &[(cl_uint, u32)]) -> TestResult {
    for &(id, value) in constants {
        let mut bytes =
            if id == NUMBER_ID { value.to_ne_bytes().to_vec() } else { vec![value as u8] };
        let (size, start) = (bytes.len(), bytes.as_ptr().cast());
        // SAFETY: the value has the given size.
        unsafe { call!(clSetProgramSpecializationConstant(program.raw(), id, size, start)) }?;
        bytes.fill(0xff);
        std::hint::black_box(&bytes);
    }
    Ok(())
}

fn specialisation(t: &mut Test, rounds: &[Round]) -> TestResult {
    let program =
        Program::create_with_spirv(t.context(), &assemble_module(t.device(), ANSWER_SPIRV)?)?;
    for &(constants, expected) in rounds {
        set_constants(&program, constants)?;
        t.expect_code("clBuildProgram", rebuild_program(&program, "")?, &[CL_SUCCESS])?;
        expect_stored_value(t, &program, expected)?;
    }
    Ok(())
}
register!(
    specialisation,
    rule: SPECIALIZATION_AT_BUILD,
    requires: [requirement::version(2, 2), spirv_1_0(), requirement::compiler()],
    subcases: named(ROUNDS),
);

/// What happens between a compilation with specialisation constants and the final link.
#[derive(Clone, Copy, Debug)]
enum AfterCompile {
    Link,
    CreateLibrary,
    ReloadBinary,
    SetConstant,
    SetConstantAndRecompile,
}

fn specialisation_at_compile(t: &mut Test, step: AfterCompile) -> TestResult {
    let mut program =
        Program::create_with_spirv(t.context(), &assemble_module(t.device(), ANSWER_SPIRV)?)?;
    set_constants(&program, &[(NUMBER_ID, 30), (BYTE_ID, 4), (FLAG_ID, 1)])?;
    program.compile("", &[])?;
    let mut expected = 1034;
    match step {
        AfterCompile::Link => {}
        AfterCompile::CreateLibrary => program = link_programs(t, &[&program], "-create-library")?,
        AfterCompile::ReloadBinary => {
            program = Program::create_with_binary(t.context(), &program.get_binary()?)?;
        }
        AfterCompile::SetConstant => set_constants(&program, &[(NUMBER_ID, 50)])?,
        AfterCompile::SetConstantAndRecompile => {
            set_constants(&program, &[(NUMBER_ID, 50)])?;
            program.compile("", &[])?;
            expected = 1054;
        }
    }
    expect_stored_value(t, &link_programs(t, &[&program], "")?, expected)
}
register!(
    specialisation_at_compile,
    rule: SPECIALIZATION_AT_COMPILE,
    requires: [requirement::version(2, 2), spirv_1_0(), linker()],
    subcases: variants([
        AfterCompile::Link,
        AfterCompile::CreateLibrary,
        AfterCompile::ReloadBinary,
        AfterCompile::SetConstant,
        AfterCompile::SetConstantAndRecompile,
    ]),
);
