//! Callbacks at the end of a build, a compilation, a link and a program's lifetime.

use super::ANSWER_SOURCE;
use super::linking::{compile_callee, compile_caller};
use clvet_cl::format::BuildStatus;
use clvet_cl::{calls::*, query, raw};
use clvet_framework::prelude::*;
use clvet_framework::runtime::requirements::linker;
use clvet_framework::{CallLog, wait_until};
use std::ptr::from_ref;

rules! {
    /// A build calls its `pfn_notify` once, with the program, whether it succeeds or fails.
    BUILD_CALLBACK_CALLED: api("clBuildProgram", V1_0);
    /// A compilation calls its `pfn_notify` once, with the program, whether it succeeds or fails.
    COMPILE_CALLBACK_CALLED: api("clCompileProgram", V1_2);
    /// A link calls its `pfn_notify` once, with the new program, whether it succeeds or fails.
    LINK_CALLBACK_CALLED: api("clLinkProgram", V1_2);
    /// Inside the `pfn_notify` of a build, a compilation or a link, `CL_PROGRAM_BUILD_STATUS`
    /// already is `CL_BUILD_SUCCESS` or `CL_BUILD_ERROR`, as the result demands.
    BUILD_CALLBACK_SEES_STATUS: api("clBuildProgram", V3_0);
    /// Release callbacks run in reverse order of registration once the program is released, and
    /// only from OpenCL 3.0 on may registering one return `CL_INVALID_OPERATION`.
    PROGRAM_RELEASE_CALLBACKS: api("clSetProgramReleaseCallback", V2_2);
}

/// The `user_data` of the callback.
struct UserData {
    device: usize,
    /// The program, and the status that it had during the call.
    calls: &'static CallLog<(usize, Option<BuildStatus>)>,
}

unsafe extern "C" fn log_status(program: cl_program, data: *mut c_void) {
    // SAFETY: the data is a leaked `UserData`, and the program is live during its callback.
    unsafe {
        let UserData { device, calls } = *data.cast::<UserData>();
        let device = device as cl_device_id;
        let status =
            query!(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_STATUS)).read_value();
        calls.push((program as usize, status.ok()));
    }
}

#[derive(Clone, Copy, Debug)]
enum Stage {
    Build,
    Compile,
    Link,
}

fn when_done(t: &mut Test, (stage, succeeds): (Stage, bool)) -> TestResult {
    let log: &UserData =
        clvet_core::leak(UserData { device: t.device().raw() as usize, calls: CallLog::leak() });
    let (pfn_notify, user_data) = (Some(log_status as _), from_ref(log).cast_mut().cast());
    let source = Program::create_with_source(t.context(), ANSWER_SOURCE)?;
    let (program, options) = (source.raw(), if succeeds { c"" } else { c"-D BROKEN" }.as_ptr());
    let inputs =
        if let Stage::Link = stage { vec![compile_caller(t)?, compile_callee(t)?] } else { vec![] };
    // SAFETY: the objects are live, and the callback gets the `user_data` that it expects.
    let ((code, result_program), failure) = unsafe {
        match stage {
            Stage::Build => {
                let call = clBuildProgram {
                    program,
                    options,
                    pfn_notify,
                    user_data,
                    ..Default::default()
                };
                ((call.call(), Some(source)), CL_BUILD_PROGRAM_FAILURE)
            }
            Stage::Compile => {
                let call = clCompileProgram {
                    program,
                    options,
                    pfn_notify,
                    user_data,
                    ..Default::default()
                };
                ((call.call(), Some(source)), CL_COMPILE_PROGRAM_FAILURE)
            }
            Stage::Link => {
                let inputs: Vec<_> = inputs.iter().take(if succeeds { 2 } else { 1 }).collect();
                (
                    Program::try_link(t.context(), &inputs, "", pfn_notify, user_data),
                    CL_LINK_PROGRAM_FAILURE,
                )
            }
        }
    };
    let entry_point = ["clBuildProgram", "clCompileProgram", "clLinkProgram"][stage as usize];
    t.expect_code(entry_point, code, &[CL_SUCCESS, failure][..if succeeds { 1 } else { 2 }])?;
    // A failed link that returns no program is reported by `linking::failed_link_gives_program`.
    let Some(result_program) = result_program else {
        return t.expect_code("clLinkProgram that returned NULL", code, &[failure]);
    };
    let is_final = |status| ![CL_BUILD_NONE, CL_BUILD_IN_PROGRESS].contains(&status);
    wait_until(|| {
        result_program
            .get_build_status()
            .map(|status| is_final(status) || !log.calls.get_calls().is_empty())
    })?;
    let status = if succeeds { CL_BUILD_SUCCESS } else { CL_BUILD_ERROR };
    let expected = vec![(result_program.raw() as usize, Some(BuildStatus(status)))];
    let calls = log.calls.wait_for_calls(1);
    let is_called_once = matches!(calls[..], [(program, _)] if program == expected[0].0);
    let label = "the list of pfn_notify calls with their program and CL_PROGRAM_BUILD_STATUS";
    let expect_calls = || t.expect_value(label, calls, expected);
    if is_called_once {
        t.check_rule(BUILD_CALLBACK_SEES_STATUS, expect_calls)
    } else {
        expect_calls()
    }
}
register!(
    when_done,
    rule: BUILD_CALLBACK_CALLED,
    requires: [linker()],
    subcases: variants([Stage::Build, Stage::Compile, Stage::Link])
        .with_rule(&["compile"], COMPILE_CALLBACK_CALLED)
        .with_rule(&["link"], LINK_CALLBACK_CALLED)
        .cross(named([("succeeds", true), ("fails", false)])),
);

fn on_release(t: &mut Test) -> TestResult {
    type ReleaseData = (&'static CallLog<usize>, usize);
    unsafe extern "C" fn log_release(_: cl_program, data: *mut c_void) {
        // SAFETY: the data is a leaked `ReleaseData`.
        let (calls, id) = unsafe { *data.cast::<ReleaseData>() };
        calls.push(id);
    }
    let (program, calls) =
        (Program::create_with_source(t.context(), ANSWER_SOURCE)?, CallLog::leak());
    for id in 0..3 {
        let data = std::ptr::from_mut(clvet_core::leak::<ReleaseData>((calls, id))).cast();
        // SAFETY: the program is live, and the callback gets the `user_data` that it expects.
        let code =
            unsafe { raw::clSetProgramReleaseCallback(program.raw(), Some(log_release), data) };
        if code != CL_SUCCESS && id == 0 && t.device().version() > Version(2, 2) {
            return t.expect_code("clSetProgramReleaseCallback", code, &[CL_INVALID_OPERATION]);
        }
        t.expect_code("clSetProgramReleaseCallback", code, &[CL_SUCCESS])?;
    }
    t.expect_value(
        "the list of release callbacks before clReleaseProgram",
        calls.get_calls(),
        vec![],
    )?;
    drop(program);
    t.expect_value(
        "the list of release callbacks after clReleaseProgram",
        calls.wait_for_calls(3),
        vec![2, 1, 0],
    )
}
register!(
    on_release,
    rule: PROGRAM_RELEASE_CALLBACKS,
    requires: [requirement::version(2, 2)],
);
