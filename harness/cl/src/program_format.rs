//! Builds programs from source in the [`ProgramFormat`] of this process.

use crate::sys::*;
use crate::{Context, Error, Program, Result, Version, observe};
use clvet_core::ProgramFormat;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Compiles source and options to a SPIR-V module and the options that remain for the driver.
pub type Compiler = dyn Fn(&str, &str) -> Result<(Vec<u8>, String)> + Send + Sync;

static SETTINGS: OnceLock<(ProgramFormat, Option<Box<Compiler>>)> = OnceLock::new();
static IS_ENABLED: AtomicBool = AtomicBool::new(true);

/// Selects the `format` of this process. Only the first call has an effect.
/// [`ProgramFormat::Spirv`] requires a `compiler`.
pub fn install(format: ProgramFormat, compiler: Option<Box<Compiler>>) {
    SETTINGS.get_or_init(|| (format, compiler));
}

/// While `is_enabled` is false, every thread passes source to the driver, whatever the format.
pub fn set_enabled(is_enabled: bool) {
    IS_ENABLED.store(is_enabled, Relaxed);
}

/// Work-groups are uniform in OpenCL C 1.x, but in a binary or a module only with this option.
fn get_uniform_option(context: &Context, options: &str) -> &'static str {
    let is_1_x = options.rsplit_once("-cl-std=").is_none_or(|(_, std)| std.starts_with("CL1"));
    let is_required = is_1_x && context.device().version() >= Version(2, 0);
    if is_required { " -cl-uniform-work-group-size" } else { "" }
}

impl Program {
    /// Builds OpenCL C, through a binary or SPIR-V if that is the [installed](install) format.
    pub fn from_source(context: &Context, source: &str, options: &str) -> Result<Self> {
        let uniform_option = get_uniform_option(context, options);
        let (format_name, result) = match SETTINGS.get().filter(|_| IS_ENABLED.load(Relaxed)) {
            // Only the binary of a program with one device can be read.
            Some((ProgramFormat::Binary, _))
                if context.get_info(CL_CONTEXT_DEVICES).read_list::<usize>()?.len() <= 1 =>
            {
                let options = format!("{options}{uniform_option}");
                let binary = Self::build_online(context, source, options.trim())?.get_binary()?;
                ("binary", Self::from_binary(context, &binary, options.trim()))
            }
            Some((ProgramFormat::Spirv, compiler)) => {
                let compile = compiler.as_ref().expect("SPIR-V is installed with a compiler");
                let (module, options) = compile(source, options)?;
                observe::record_source(source);
                let options = format!("{options}{uniform_option}");
                ("SPIR-V", Self::from_il(context, &module, options.trim()))
            }
            _ => return Self::build_online(context, source, options),
        };
        result.map_err(|error| match error {
            Error::Build { code, options, log, .. } => {
                let log = format!("(of the {format_name} that was made from the source)\n{log}");
                Error::Build { code, options, log, source: source.into() }
            }
            error => error,
        })
    }
}
