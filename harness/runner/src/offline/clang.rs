//! The default compiler: clang makes LLVM bitcode, and llvm-spirv translates it.

use crate::offline::target::SPIRV_EXTENSIONS;
use crate::offline::tool;
use crate::offline::{BuildOptions, SOURCE_NAME, TRIVIAL_KERNEL, TargetDevice};
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

/// No kernel needs a later SPIR-V 1.x, and llvm-spirv 15 leaves variables out of the interfaces
/// of 1.4.
const MAX_SPIRV_MINOR_VERSION: u32 = 3;

/// The driver is under test, so it gets the code unoptimised. `-O0` would also forbid it to inline.
const UNOPTIMIZED_FLAGS: [&str; 5] =
    ["-O1", "-Xclang", "-disable-llvm-passes", "-Xclang", "-disable-lifetime-markers"];

/// Features that come with an extension, and so exist before OpenCL C 3.0 too.
const EXTENSION_FEATURES: [&str; 3] =
    ["__opencl_c_ext_", "__opencl_c_integer_dot_product_", "__opencl_c_kernel_clock_"];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Clang {
    clang_path: PathBuf,
    translator: PathBuf,
    supports_opencl_c_3_1: bool,
    /// The translator rejects the name of any other extension.
    supported_extensions: Vec<String>,
}

fn create_bitcode_command(
    clang_path: &Path,
    address_bits: u32,
    input: &Path,
    output: &Path,
) -> Command {
    let mut command = Command::new(clang_path);
    command.args(["-c", "-emit-llvm", "-fno-crash-diagnostics", "-x", "cl", "-target"]);
    command.arg(if address_bits == 32 { "spir" } else { "spir64" });
    command.arg(input).arg("-o").arg(output);
    command
}

fn is_identifier(name: &str) -> bool {
    name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

impl Clang {
    /// Checks that the two tools work together, and detects what they support.
    pub fn probe(clang_path: PathBuf, translator: PathBuf, timeout: Duration) -> Result<Self> {
        let directory = tempfile::tempdir().context("cannot create a temporary directory")?;
        let source = directory.path().join(SOURCE_NAME);
        let bitcode = source.with_extension("bc");
        crate::offline::write_file(&source, TRIVIAL_KERNEL)?;
        let compile = |flag| {
            tool::run_tool(
                create_bitcode_command(&clang_path, 64, &source, &bitcode).arg(flag),
                timeout,
            )
        };
        let translate = |extension: &str| {
            let flag = format!("--spirv-ext={extension}");
            tool::run_tool(Command::new(&translator).arg(flag).arg(&bitcode), timeout)
        };
        let supports_opencl_c_3_1 = compile("-cl-std=CL3.1").is_ok();
        compile("-cl-std=CL1.2").and_then(|_| translate("-all")).with_context(|| {
            format!(
                "{} and {} fail on a trivial kernel",
                clang_path.display(),
                translator.display()
            )
        })?;
        let names = SPIRV_EXTENSIONS.iter().map(|row| row.1.to_owned());
        let supported_extensions =
            names.filter(|name| translate(&format!("+{name}")).is_ok()).collect();
        Ok(Self { clang_path, translator, supports_opencl_c_3_1, supported_extensions })
    }

    pub fn compile(
        &self,
        target: &TargetDevice,
        options: &BuildOptions,
        input: &Path,
        output: &Path,
        timeout: Duration,
    ) -> Result<()> {
        let bitcode = output.with_extension("bc");
        let mut clang =
            create_bitcode_command(&self.clang_path, target.address_bits, input, &bitcode);
        tool::run_tool(clang.args(self.list_clang_flags(target, options)), timeout)?;

        let minor = target
            .list_spirv_minor_versions()
            .range(..=MAX_SPIRV_MINOR_VERSION)
            .next_back()
            .copied()
            .unwrap_or(0);
        let is_supported = |name: &&str| self.supported_extensions.iter().any(|it| it == name);
        let extensions = format_enabled_list(target.list_spirv_extensions().filter(is_supported));
        let mut translator = Command::new(&self.translator);
        translator.arg(format!("--spirv-max-version=1.{minor}"));
        translator.arg(format!("--spirv-ext={extensions}")).arg(&bitcode).arg("-o").arg(output);
        tool::run_tool(&mut translator, timeout).map(drop)
    }

    /// Makes clang's language and macros those of the device's own compiler.
    fn list_clang_flags(&self, target: &TargetDevice, options: &BuildOptions) -> Vec<String> {
        let has_option = |option: &str| options.words.iter().any(|word| word == option);
        let mut flags: Vec<String> = match has_option("-cl-opt-disable") {
            true => Vec::new(),
            false => UNOPTIMIZED_FLAGS.map(String::from).into(),
        };
        // Under `__SPIR__`, clang's header claims every extension and feature. Nothing inlines an
        // `inline` function here, so it needs a definition.
        flags.extend(["-U__SPIR__", "-fgnu89-inline"].map(String::from));
        if !has_option("-Werror") {
            flags.push("-w".into());
        }
        let mut define = |name: &str, value: Option<u32>| {
            flags.push(format!("-U{name}"));
            flags.extend(value.map(|value| format!("-D{name}={value}")));
        };
        let mut standard = options.standard.as_deref().unwrap_or("CL1.2");
        let has_features = standard.starts_with("CL3");
        // OpenCL C 3.1 is 3.0 with some extensions, which such a device lists.
        if standard == "CL3.1" && !self.supports_opencl_c_3_1 {
            standard = "CL3.0";
            define("__OPENCL_C_VERSION__", Some(310));
            define("CL_VERSION_3_1", Some(310));
        }
        define("__OPENCL_VERSION__", Some(target.version_number));
        define("__IMAGE_SUPPORT__", target.has_images.then_some(1));
        define("__EMBEDDED_PROFILE__", target.is_embedded.then_some(1));
        define("__ENDIAN_LITTLE__", target.is_little_endian.then_some(1));
        let features = target.features.iter().filter(|name| {
            has_features || EXTENSION_FEATURES.iter().any(|prefix| name.starts_with(prefix))
        });
        let names = target.extensions.iter().chain(features).map(String::as_str);
        let names: Vec<_> = names.filter(|name| is_identifier(name)).collect();
        // clang only defines the macros of those that it implements itself.
        names.iter().for_each(|name| define(name, Some(1)));
        flags.extend(["-Xclang".into(), format!("-cl-ext={}", format_enabled_list(names))]);
        flags.push(format!("-cl-std={standard}"));
        flags.extend(options.words.iter().cloned());
        flags
    }
}

/// A list that enables `names` and nothing else, in the syntax of both tools.
fn format_enabled_list<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    names.into_iter().fold("-all".into(), |list, name| list + ",+" + name)
}
