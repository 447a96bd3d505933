//! Compiles OpenCL C to SPIR-V with external tools. Nothing here calls a driver, and no error of
//! this module is a driver's fault.

mod clang;
mod module;
mod options;
mod search;
mod target;
#[cfg(test)]
mod tests;
mod tool;

pub use options::BuildOptions;
pub use search::ToolPaths;
pub use target::TargetDevice;

use anyhow::{Context, Result};
use clang::Clang;
use serde::{Deserialize, Serialize};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use xxhash_rust::xxh3::xxh3_64;

const SOURCE_NAME: &str = "program.cl";
const MODULE_NAME: &str = "program.spv";
const DEVICE_INFO_NAME: &str = "device.txt";

/// A program that every compiler must accept, for every device.
pub const TRIVIAL_KERNEL: &str =
    "kernel void trial(global int *out) { out[get_global_id(0)] = 1; }\n";

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Tools {
    Clang(Clang),
    /// A program with the command line of the Khronos CTS's `cl_offline_compiler`.
    Custom(PathBuf),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Compiler {
    tools: Tools,
    validator: PathBuf,
    /// The directory that gets a copy of each module, with its source.
    save_directory: Option<PathBuf>,
    /// For each call of a tool.
    timeout: Duration,
    /// Names the tools, without saying where they are installed.
    pub description: String,
}

impl Compiler {
    /// Finds the tools, or reports which is missing.
    pub fn find(paths: &ToolPaths, timeout: Duration) -> Result<Self> {
        let (tools, mut description, validator) = if let Some(name) = &paths.compiler {
            let path = paths.locate_program("--spirv-compiler", name)?;
            let bytes =
                fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
            let description = format!("{} ({:016x})", tool::get_file_name(&path), xxh3_64(&bytes));
            (Tools::Custom(path.clone()), description, paths.find_validator(&path))
        } else {
            let (clang, translator) = paths.find_llvm_pair(timeout)?;
            let description = format!("clang {clang}, llvm-spirv {translator}");
            let validator = paths.find_validator(&translator.path);
            (
                Tools::Clang(Clang::probe(clang.path, translator.path, timeout)?),
                description,
                validator,
            )
        };
        let validator = validator.context(
            "spirv-val is not in PATH, and an invalid module must not count as a driver's failure\n\
             Install it (Debian and Ubuntu: apt install spirv-tools).",
        )?;
        description += ", spirv-val";
        if let Some(save_directory) = &paths.save_directory {
            fs::create_dir_all(save_directory)
                .with_context(|| format!("cannot create {}", save_directory.display()))?;
        }
        Ok(Self {
            tools,
            validator,
            save_directory: paths.save_directory.clone(),
            timeout,
            description,
        })
    }

    /// A module that `target` must accept, as far as that can be checked.
    pub fn compile(
        &self,
        target: &TargetDevice,
        source: &str,
        options: &BuildOptions,
    ) -> Result<Vec<u8>> {
        let timeout = self.timeout;
        let directory = tempfile::tempdir().context("cannot create a temporary directory")?;
        let (input, output) =
            (directory.path().join(SOURCE_NAME), directory.path().join(MODULE_NAME));
        write_file(&input, source)?;
        match &self.tools {
            Tools::Clang(clang) => clang.compile(target, options, &input, &output, timeout)?,
            Tools::Custom(program) => {
                let device = directory.path().join(DEVICE_INFO_NAME);
                write_file(&device, target.format_device_info())?;
                let mut command = Command::new(program);
                command.arg("--mode=spir-v");
                for (flag, path) in
                    [("source", &input), ("output", &output), ("cl-device-info", &device)]
                {
                    command.arg(format!("--{flag}={}", path.display()));
                }
                tool::run_tool(command.arg("--").args(options.to_compiler_arguments()), timeout)?;
            }
        }
        let bytes = fs::read(&output).context("the compiler succeeded, but wrote no module")?;
        if let Some(save_directory) = &self.save_directory {
            let text = format!("{source}\n// options: {:?}\n", options.to_compiler_arguments());
            let stem = save_directory.join(format!("{:016x}", xxh3_64(text.as_bytes())));
            write_file(&stem.with_extension("cl"), text)?;
            write_file(&stem.with_extension("spv"), &bytes)?;
        }
        module::check_module(&bytes, target)?;
        tool::run_tool(Command::new(&self.validator).arg(&output), timeout)?;
        Ok(bytes)
    }
}

fn write_file(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    fs::write(path, contents).with_context(|| format!("cannot write {}", path.display()))
}
