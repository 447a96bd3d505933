//! Every SPIR-V module of the suite is valid. The tests require `spirv-val`, and no driver.

#[path = "../../suite/spirv/mod.rs"]
mod cases;

use clvet_selftest::ProcessOutput;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

/// The errors of the assembler and the validator, for both address widths.
fn validate_module(text: &str) -> Vec<String> {
    let mut errors = Vec::new();
    for address_bits in [32, 64] {
        let module = match clvet_framework::spirv::assemble(text, address_bits) {
            Ok(module) => module,
            Err(message) => return vec![message],
        };
        // The validator's OpenCL environments end at SPIR-V 1.2, and allow no extension.
        let extended = ["OpExtension", "OpCapability Int64Atomics", "OpCapability Float16"];
        let is_core = module.minor_version <= 2 && !extended.iter().any(|line| text.contains(line));
        let opencl = is_core.then(|| "opencl2.2".to_owned());
        for environment in [format!("spv1.{}", module.minor_version)].into_iter().chain(opencl) {
            let mut command = Command::new("spirv-val");
            command
                .args(["--target-env", &environment, "-"])
                .stdin(Stdio::piped())
                .stderr(Stdio::piped());
            let mut child = command.spawn().expect("spirv-tools is installed");
            child.stdin.take().unwrap().write_all(bytemuck::cast_slice(&module.words)).unwrap();
            let run = ProcessOutput::wait_for(child);
            errors.extend(
                (run.code != Some(0))
                    .then(|| format!("{environment}, {address_bits} bits: {}", run.stderr)),
            );
        }
    }
    errors
}

/// The name and the text of each `.spirv` file under `directory`.
fn read_spirv_files(directory: &Path) -> Vec<(String, String)> {
    let paths = directory.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let texts = paths.flat_map(|path| match path.extension() {
        None => read_spirv_files(&path),
        Some(extension) if extension == "spirv" => {
            vec![(path.display().to_string(), std::fs::read_to_string(&path).unwrap())]
        }
        _ => Vec::new(),
    });
    texts.collect()
}

#[test]
fn every_module_is_valid() {
    let mut modules = read_spirv_files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("kernels"));
    assert!(!modules.is_empty());
    for case in cases::define_cases() {
        modules.extend(
            case.generate_assembly().into_iter().map(|text| (case.name().to_owned(), text)),
        );
    }
    let invalid = modules
        .iter()
        .filter_map(|(name, text)| Some(format!("{name}: {}", validate_module(text).first()?)));
    let invalid: Vec<_> = invalid.collect();
    assert!(invalid.is_empty(), "{}", invalid.join("\n"));
}

#[test]
fn an_invalid_module_is_rejected() {
    let module = |body| {
        format!(
            "OpEntryPoint Kernel %k \"k\"\n%k = OpFunction void None\n{body}\nOpReturn\nOpFunctionEnd"
        )
    };
    assert!(validate_module(&module("OpIAdd uint #1 #1")).is_empty());
    assert!(!validate_module(&module("OpIAdd uint #1 float:1")).is_empty());
}

#[test]
fn all_of_opencl_std_is_used() {
    let texts: String = cases::define_cases().flat_map(|case| case.generate_assembly()).collect();
    let unused = clvet_framework::spirv::list_opencl_std_names()
        .filter(|name| !texts.contains(&format!("std.{name} ")));
    assert_eq!(unused.collect::<Vec<_>>(), [""; 0]);
}
