//! Binaries of executables, objects and libraries, and invalid binaries.

use super::ANSWER_SOURCE;
use super::linking::{LINKED_VALUE, compile_callee, compile_caller};
use clvet_cl::format::BinaryType;
use clvet_cl::{Object, ObjectKind, raw};
use clvet_framework::prelude::*;
use clvet_framework::runtime::requirements::linker;
use clvet_framework::runtime::{
    build_for_all_devices, expect_stored_value, get_error_code, link_programs,
};

rules! {
    /// A program that is loaded from the binary of an executable builds with the original options
    /// or with none, also twice, and its kernel computes what the original does.
    BINARY_EXECUTABLE_RELOADS: api("clCreateProgramWithBinary", V1_0);
    /// The binary of a compiled object, a library or a linked executable can be loaded, and then
    /// links or builds to the same kernel as the original.
    BINARY_STAGE_RELOADS: api("clCreateProgramWithBinary", V1_2);
    /// `CL_PROGRAM_BINARY_TYPE` tells a compiled object, a library and an executable apart, also in
    /// a program that was loaded from the binary of one.
    BINARY_TYPE_OF_STAGE: api("CL_PROGRAM_BINARY_TYPE", V1_2).query();
    /// An invalid binary gives `CL_INVALID_BINARY` in `errcode_ret` and `binary_status` and no
    /// program, or else loads with `CL_SUCCESS` in both and then fails to build.
    BINARY_INVALID_REJECTED: api("clCreateProgramWithBinary", V1_0).validation();
    /// A binary that is truncated or all zeros fails to load or to build, unless it still has the
    /// kernel of the whole binary.
    BINARY_REMNANT_REJECTED: api("clCreateProgramWithBinary", V1_0).validation().open(
        "The format of a binary is implementation-defined, and in a text format these bytes may \
         be a valid, empty program.",
    );
}

fn expect_binary_type(
    t: &Test,
    label: &str,
    program: &Program,
    expected: cl_program_binary_type,
) -> TestResult {
    let label = format!("CL_PROGRAM_BINARY_TYPE of {label}");
    t.check_rule(BINARY_TYPE_OF_STAGE, || {
        t.expect_value(&label, BinaryType(program.get_binary_type()?), BinaryType(expected))
    })
}

#[derive(Clone, Copy, Debug)]
enum Reload {
    SameOptions,
    NullOptions,
    /// The binary of a program that was itself created from a binary.
    SecondGeneration,
    BuiltTwice,
}

fn executable(t: &mut Test, reload: Reload) -> TestResult {
    const OPTIONS: &str = "-D VALUE";
    let mut binary = Program::from_source(t.context(), ANSWER_SOURCE, OPTIONS)?.get_binary()?;
    if let Reload::SecondGeneration = reload {
        binary = Program::from_binary(t.context(), &binary, OPTIONS)?.get_binary()?;
    }
    let program = Program::create_with_binary(t.context(), &binary)?;
    binary.fill(0);
    match reload {
        Reload::NullOptions => build_for_all_devices(&program),
        Reload::BuiltTwice => program.build(OPTIONS).and_then(|()| program.build(OPTIONS)),
        Reload::SameOptions | Reload::SecondGeneration => program.build(OPTIONS),
    }?;
    expect_binary_type(t, "the built program", &program, CL_PROGRAM_BINARY_TYPE_EXECUTABLE)?;
    expect_stored_value(t, &program, 1)
}
register!(
    executable,
    rule: BINARY_EXECUTABLE_RELOADS,
    requires: [requirement::compiler()],
    cost: 1000,
    subcases: variants([
        Reload::SameOptions,
        Reload::NullOptions,
        Reload::SecondGeneration,
        Reload::BuiltTwice,
    ]),
);

#[derive(Clone, Copy, Debug)]
enum Stage {
    Object,
    Library,
    Linked,
}

fn of_stage(t: &mut Test, stage: Stage) -> TestResult {
    let (caller, callee) = (compile_caller(t)?, compile_callee(t)?);
    let (saved, binary_type) = match stage {
        Stage::Object => (callee, CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT),
        Stage::Library => {
            (link_programs(t, &[&callee], "-create-library")?, CL_PROGRAM_BINARY_TYPE_LIBRARY)
        }
        Stage::Linked => {
            (link_programs(t, &[&caller, &callee], "")?, CL_PROGRAM_BINARY_TYPE_EXECUTABLE)
        }
    };
    expect_binary_type(t, "the saved program", &saved, binary_type)?;
    let loaded = Program::create_with_binary(t.context(), &saved.get_binary()?)?;
    if let Stage::Linked = stage {
        loaded.build("")?;
        return expect_stored_value(t, &loaded, LINKED_VALUE);
    }
    expect_binary_type(t, "the loaded program", &loaded, binary_type)?;
    expect_stored_value(t, &link_programs(t, &[&caller, &loaded], "")?, LINKED_VALUE)
}
register!(
    of_stage,
    rule: BINARY_STAGE_RELOADS,
    requires: [linker()],
    cost: 1000,
    subcases: variants([Stage::Object, Stage::Library, Stage::Linked]),
);

#[derive(Clone, Copy, Debug)]
enum Corruption {
    Text,
    Zeros,
    OneByte,
    Inverted,
    FirstHalf,
}

fn damaged(t: &mut Test, corruption: Corruption) -> TestResult {
    let valid = t.build_program(ANSWER_SOURCE, "")?.get_binary()?;
    let binary = match corruption {
        Corruption::Text => {
            b"This sentence, long as it may be, is no program for any device.".to_vec()
        }
        Corruption::Zeros => vec![0; valid.len()],
        Corruption::OneByte => valid[..1].to_vec(),
        Corruption::Inverted => valid.iter().map(|byte| !byte).collect(),
        Corruption::FirstHalf => valid[..valid.len() / 2].to_vec(),
    };
    let (context, device, length) = (t.context(), t.device().raw(), binary.len());
    let (mut bytes, mut status, mut code) = (binary.as_ptr(), 1, 1);
    // SAFETY: there is one device, with one binary of the given length and one status.
    let program = unsafe {
        let created = raw::clCreateProgramWithBinary(
            context.raw(),
            1,
            &device,
            &length,
            &mut bytes,
            &mut status,
            &mut code,
        );
        Object::adopt(ObjectKind::Program, "clCreateProgramWithBinary", created)
            .map(|object| Program::from_object(object, context))
    };
    t.expect_code("clCreateProgramWithBinary", code, &[CL_INVALID_BINARY, CL_SUCCESS])?;
    t.expect_code("binary_status", status, &[code])?;
    if code != CL_SUCCESS {
        return t.expect(program.is_err(), || {
            "clCreateProgramWithBinary returned a program with an error code, expected NULL".into()
        });
    }
    let program = program?;
    let code = get_error_code(program.build(""))?;
    let expect_rejected =
        || t.expect_code("clBuildProgram", code, &[CL_INVALID_BINARY, CL_BUILD_PROGRAM_FAILURE]);
    match (code, corruption) {
        // The driver may not use the missing half.
        (CL_SUCCESS, Corruption::FirstHalf) => {
            t.check_rule(BINARY_REMNANT_REJECTED, || expect_stored_value(t, &program, 7))
        }
        (CL_SUCCESS, Corruption::OneByte | Corruption::Zeros) => {
            t.check_rule(BINARY_REMNANT_REJECTED, expect_rejected)
        }
        _ => expect_rejected(),
    }
}
register!(
    damaged,
    rule: BINARY_INVALID_REJECTED,
    requires: [requirement::compiler()],
    isolated: true,
    subcases: variants([
        Corruption::Text,
        Corruption::Zeros,
        Corruption::OneByte,
        Corruption::Inverted,
        Corruption::FirstHalf,
    ]),
);
