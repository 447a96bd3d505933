//! Makes a worker load its programs in the format of `--via`.

use crate::offline::{BuildOptions, Compiler, TRIVIAL_KERNEL, TargetDevice};
use anyhow::{Context, Result, ensure};
use clvet_cl::sys::*;
use clvet_cl::{Device, Error, Version, program_format};
use clvet_core::ProgramFormat;

/// [`ProgramFormat::Spirv`] needs an `offline_compiler`.
pub fn install(
    format: ProgramFormat,
    offline_compiler: Option<Compiler>,
    device: &Device,
) -> Result<()> {
    let compile = offline_compiler.map(|compiler| bind_compiler(compiler, device)).transpose()?;
    program_format::install(format, compile);
    Ok(())
}

/// A function that calls `compiler` for `device`.
fn bind_compiler(compiler: Compiler, device: &Device) -> Result<Box<program_format::Compiler>> {
    let target = query_target_device(device)?;
    Ok(Box::new(move |source: &str, options: &str| {
        let result = BuildOptions::parse(options).and_then(|options| {
            Ok((compiler.compile(&target, source, &options)?, options.to_driver_options()))
        });
        result.map_err(|error| Error::Offline(format!("{error:#}")))
    }))
}

/// Compiles one kernel for `device`. The driver does not get the module: cases report its failures.
pub fn check_compiler(compiler: &Compiler, device: &Device) -> Result<()> {
    let target = query_target_device(device)?;
    ensure!(
        !target.list_spirv_minor_versions().is_empty(),
        "the device takes no SPIR-V through clCreateProgramWithIL; choose another with --device"
    );
    let result = compiler.compile(&target, TRIVIAL_KERNEL, &BuildOptions::default());
    result.map(drop).context("the compiler fails on a trivial kernel")
}

fn query_target_device(device: &Device) -> Result<TargetDevice> {
    let query_string = |param_name| device.get_info(param_name).read_string();
    let query_uint = |param_name| device.get_info(param_name).read_value::<cl_uint>();
    let version @ Version(major, minor) = device.version();
    Ok(TargetDevice {
        name: query_string(CL_DEVICE_NAME)?,
        version: query_string(CL_DEVICE_VERSION)?,
        version_number: 100 * major + 10 * minor,
        il_version: if version >= Version(2, 1) {
            query_string(CL_DEVICE_IL_VERSION)?
        } else {
            String::new()
        },
        address_bits: query_uint(CL_DEVICE_ADDRESS_BITS)?,
        has_images: query_uint(CL_DEVICE_IMAGE_SUPPORT)? != 0,
        is_embedded: device.is_embedded()?,
        is_little_endian: query_uint(CL_DEVICE_ENDIAN_LITTLE)? != 0,
        extensions: device.extensions().clone(),
        features: device.features().clone(),
    })
}
