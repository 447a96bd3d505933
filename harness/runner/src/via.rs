//! `--via`: its flags, and the checks that precede the first case.

use crate::cli::DeviceArgs;
use crate::offline::{Compiler, ToolPaths};
use crate::protocol::Request;
use crate::supervisor::Launcher;
use anyhow::{Context, Result, ensure};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clvet_results::{DeviceInfo, ProgramFormat};
use std::path::PathBuf;
use std::time::Duration;

#[derive(Args)]
#[command(next_help_heading = "Program format")]
pub struct ViaArgs {
    /// Load kernels as source, as the driver's own binaries, or as SPIR-V compiled offline
    #[arg(long, default_value = "source", value_parser = create_format_parser())]
    pub via: ProgramFormat,
    /// The front end for --via spirv [default: the newest clang or clang-N with a translator]
    #[arg(long, value_name = "PROGRAM")]
    clang: Option<PathBuf>,
    /// The translator for --via spirv [default: the llvm-spirv or llvm-spirv-N that suits clang]
    #[arg(long, value_name = "PROGRAM")]
    llvm_spirv: Option<PathBuf>,
    /// Compile with this instead; it is called like the Khronos CTS's cl_offline_compiler
    #[arg(long, value_name = "PROGRAM", conflicts_with_all = ["clang", "llvm_spirv"])]
    spirv_compiler: Option<PathBuf>,
    /// Keep each module of --via spirv in this directory, with its source
    #[arg(long, value_name = "DIR")]
    save_spirv: Option<PathBuf>,
}

fn create_format_parser() -> impl TypedValueParser<Value = ProgramFormat> {
    PossibleValuesParser::new(ProgramFormat::ALL.map(ProgramFormat::name)).map(|name| {
        ProgramFormat::ALL.into_iter().find(|format| format.name() == name).unwrap_or_default()
    })
}

impl ViaArgs {
    fn list_tool_flags(&self) -> [(&'static str, &Option<PathBuf>); 3] {
        [
            ("--clang", &self.clang),
            ("--llvm-spirv", &self.llvm_spirv),
            ("--spirv-compiler", &self.spirv_compiler),
        ]
    }

    /// The flags that a rerun needs, each with its value if it has one.
    pub fn list_rerun_flags(&self) -> impl Iterator<Item = (&'static str, Option<String>)> {
        let to_string = |path: &PathBuf| path.to_string_lossy().into_owned();
        let tools = self.list_tool_flags().map(|(flag, path)| (flag, path.as_ref().map(to_string)));
        [("--via", (!self.via.is_source()).then(|| self.via.name().into()))]
            .into_iter()
            .chain(tools)
    }

    /// A launcher whose workers load programs in this format.
    pub fn create_launcher(&self, devices: &DeviceArgs) -> Result<Launcher> {
        let launcher = Launcher::new(devices)?;
        let offline_compiler = self.find_offline_compiler(launcher.timeout)?;
        Ok(Launcher { program_format: self.via, offline_compiler, ..launcher })
    }

    /// The compiler for `--via spirv`. Each call of one of its tools may take `timeout`.
    fn find_offline_compiler(&self, timeout: Duration) -> Result<Option<Compiler>> {
        if self.via != ProgramFormat::Spirv {
            let save_flag = ("--save-spirv", &self.save_spirv);
            for (flag, value) in self.list_tool_flags().into_iter().chain([save_flag]) {
                ensure!(value.is_none(), "{flag} needs --via spirv");
            }
            return Ok(None);
        }
        let paths = ToolPaths {
            compiler: self.spirv_compiler.clone(),
            clang: self.clang.clone(),
            translator: self.llvm_spirv.clone(),
            save_directory: self.save_spirv.as_ref().map(std::path::absolute).transpose()?,
            search_path: std::env::var_os("PATH").unwrap_or_default(),
        };
        Compiler::find(&paths, timeout).map(Some).context("--via spirv lacks a tool")
    }
}

/// With `--via spirv`, checks that `device` accepts SPIR-V and that the compiler can target it.
pub fn check_offline_compiler(launcher: &Launcher, device: &DeviceInfo) -> Result<()> {
    if let Some(compiler) = &launcher.offline_compiler {
        let request = Request::CheckOfflineCompiler(compiler.clone());
        let result = launcher.open_device(device)?.call(&request);
        result.with_context(|| format!("cannot use --via spirv on {device}"))?;
    }
    Ok(())
}
