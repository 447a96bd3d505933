//! Creates, builds, compiles and links programs, and checks the value that their kernel stores.

use crate::platform::{DevicePair, create_shared_context};
use crate::prelude::*;
use crate::wait_until;
use clvet_cl::format::BuildStatus;
use clvet_cl::{call, create};
use std::ptr::{null, null_mut};

/// Launches the kernel `answer` of `program`, and expects it to store `expected`.
pub fn expect_stored_value(t: &Test, program: &Program, expected: i32) -> TestResult {
    let out = t.create_output_buffer::<i32>(1)?;
    t.launch(&program.create_kernel("answer")?, Range::new([1]), &[&out])?;
    t.expect_value("`out[0]` of kernel answer", out.read()?[0], expected)
}

pub fn expect_build_status(t: &Test, program: &Program, expected: cl_build_status) -> TestResult {
    let actual = BuildStatus(program.get_build_status()?);
    t.expect_value("CL_PROGRAM_BUILD_STATUS", actual, BuildStatus(expected))
}

/// The error code of `result`, or `CL_SUCCESS`. An error that has no code is returned as it is.
pub fn get_error_code<T>(result: clvet_cl::Result<T>) -> Result<cl_int, TestError> {
    match result {
        Ok(_) => Ok(CL_SUCCESS),
        Err(error) => error.code().ok_or_else(|| error.into()),
    }
}

/// Returns the error code of `clBuildProgram`, which is retried on `CL_INVALID_OPERATION`: a
/// completed command may retain its kernel briefly, and an attached kernel forbids a build.
pub fn rebuild_program(program: &Program, options: &str) -> Result<cl_int, TestError> {
    let mut code = CL_SUCCESS;
    wait_until(|| {
        code = get_error_code(program.build(options))?;
        Ok::<_, TestError>(code != CL_INVALID_OPERATION)
    })?;
    Ok(code)
}

/// Calls `clBuildProgram` with null for `device_list` and `options`.
pub fn build_for_all_devices(program: &Program) -> clvet_cl::Result<()> {
    // SAFETY: `program` is live, and all other arguments are optional.
    unsafe { call!(clBuildProgram(program.raw(), 0, null(), null(), None, null_mut())) }
}

/// Compiles `source` to an object in the shared context.
pub fn compile_object(t: &Test, source: &str, options: &str) -> Result<Program, TestError> {
    let program = Program::create_with_source(t.context(), source)?;
    program.compile(options, &[])?;
    Ok(program)
}

pub fn link_programs(t: &Test, inputs: &[&Program], options: &str) -> Result<Program, TestError> {
    Ok(Program::link(t.context(), inputs, options)?)
}

/// Assembles the SPIR-V text `assembly` to the words of a module for `device`.
pub fn assemble_module(device: &Device, assembly: &str) -> Result<Vec<u32>, TestError> {
    Ok(crate::spirv::assemble_for(device, assembly)?.words)
}

/// Creates one program of `source` in a new context of two devices. Returns a wrapper of it for
/// each device, whose [`Program::build`] builds for that device only.
pub fn create_shared_program(
    t: &Test,
    pair: DevicePair,
    source: &str,
) -> Result<[Program; 2], TestError> {
    let contexts = create_shared_context(&pair.get_devices(t.device())?)?;
    let (context, mut string) = (contexts[0].raw(), source.as_ptr().cast());
    // SAFETY: there is one string of the given length, and `contexts` all wrap `context`.
    unsafe {
        let object =
            create!(Program, clCreateProgramWithSource(context, 1, &mut string, &source.len()))?;
        Ok([0, 1].map(|index| Program::from_object(object.clone(), &contexts[index])))
    }
}

pub fn get_built_in_kernel_names(device: &Device) -> clvet_cl::Result<Vec<String>> {
    Ok(split_kernel_names(&device.get_info(CL_DEVICE_BUILT_IN_KERNELS).read_string()?))
}

fn split_kernel_names(list: &str) -> Vec<String> {
    list.split(';').map(str::trim).filter(|name| !name.is_empty()).map(String::from).collect()
}

/// Labels build options like `cl_mad_enable`. Each requires the OpenCL version beside it.
pub fn label_options(options: &[(&'static str, Version)]) -> ParamSet<&'static str> {
    labelled(options.iter().copied(), |(option, _)| option[1..].replace('-', "_"))
        .with_requirements(|&(_, Version(major, minor))| [requirement::version(major, minor)])
        .map(|(option, _)| option)
}

#[cfg(test)]
mod tests {
    use super::*;
    use clvet_cl::{Error, check_code};

    #[test]
    fn only_an_error_without_a_code_is_propagated() {
        assert_eq!(get_error_code(Ok(())).unwrap(), CL_SUCCESS);
        let rejected = check_code("clBuildProgram", CL_INVALID_VALUE);
        assert_eq!(get_error_code(rejected).unwrap(), CL_INVALID_VALUE);
        let malformed = Error::malformed("clLinkProgram", "returned NULL");
        assert!(get_error_code::<()>(Err(malformed)).is_err());
    }

    #[test]
    fn kernel_names_are_trimmed_and_never_empty() {
        assert_eq!(split_kernel_names("a.b; c;"), ["a.b", "c"]);
        assert!(split_kernel_names(" ").is_empty());
    }

    #[test]
    fn an_option_has_a_label_and_a_required_version() {
        let params = label_options(&[("-cl-no-subgroup-ifp", Version(2, 1))]).0;
        assert_eq!(
            (&*params[0].label, params[0].value),
            ("cl_no_subgroup_ifp", "-cl-no-subgroup-ifp")
        );
        assert_eq!(params[0].requirements[0].name(), requirement::version(2, 1).name());
    }
}
