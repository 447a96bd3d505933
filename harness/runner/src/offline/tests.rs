//! The handling of tools, with shell scripts as mocks.

use crate::offline::module::*;
use crate::offline::*;
use proptest::prelude::*;
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

const TIMEOUT: Duration = Duration::from_mins(10);
const CAPABILITY: [u32; 2] = [2 << 16 | 17, 6];

/// A script cannot be run while another thread's new child still has it open for writing.
static SCRIPT_LOCK: Mutex<()> = Mutex::new(());

struct MockTools {
    directory: tempfile::TempDir,
    _guard: MutexGuard<'static, ()>,
}

impl MockTools {
    fn new() -> Self {
        let _guard = SCRIPT_LOCK.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let tools = Self { directory: tempfile::tempdir().unwrap(), _guard };
        fs::write(tools.get_path("good.spv"), encode_module(0, &CAPABILITY)).unwrap();
        tools.write_script("spirv-val", "");
        tools
    }

    fn get_path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    /// The script first adds its arguments to `NAME.log`, a line each.
    fn write_script(&self, name: &str, body: &str) {
        let text = format!("#!/bin/sh\nprintf '%s\\n' \"$@\" >>\"$0.log\"\n{body}\n");
        fs::write(self.get_path(name), text).unwrap();
        clvet_core::os::set_executable(&self.get_path(name)).unwrap();
    }

    /// A clang or a translator that supports neither OpenCL C 3.1 nor `SPV_KHR_subgroup_rotate`.
    fn write_llvm_tool(&self, name: &str, major: u32) {
        let body = format!(
            r#"case "$*" in --version) echo "LLVM version {major}.0.1";; *CL3.1*|*+SPV_KHR_subgroup_rotate*) exit 1;; esac
            for last; do :; done
            case "$last" in *.spv) cp "${{0%/*}}/good.spv" "$last";; esac"#
        );
        self.write_script(name, &body);
    }

    fn create_custom_compiler(&self, body: &str) -> Compiler {
        self.write_script("own", &format!("out=${{3#--output=}}; here=${{0%/*}}\n{body}"));
        Compiler::find(
            &ToolPaths { compiler: Some("own".into()), ..self.get_tool_paths() },
            TIMEOUT,
        )
        .unwrap()
    }

    fn get_tool_paths(&self) -> ToolPaths {
        ToolPaths { search_path: self.directory.path().into(), ..ToolPaths::default() }
    }

    fn take_log(&self, name: &str) -> Vec<String> {
        let path = self.get_path(&format!("{name}.log"));
        let text = fs::read_to_string(&path).unwrap();
        fs::remove_file(path).unwrap();
        text.lines().map(String::from).collect()
    }
}

fn encode_module(minor: u32, instructions: &[u32]) -> Vec<u8> {
    let header = [MAGIC, 1 << 16 | minor << 8, 0, 9, 0];
    header.iter().chain(instructions).flat_map(|word| word.to_ne_bytes()).collect()
}

fn create_target() -> TargetDevice {
    let names = |names: &[&str]| names.iter().map(|name| name.to_string()).collect();
    TargetDevice {
        name: "a \"$(device)\"\n".into(),
        version_number: 310,
        il_version: "SPIR-V_1.0 SPIR-V_1.2 other_1.4".into(),
        address_bits: 32,
        extensions: names(&["cl_khr_extended_bit_ops", "cl_khr_subgroup_rotate", "odd,+name"]),
        features: names(&["__opencl_c_pipes", "__opencl_c_integer_dot_product_input_4x8bit"]),
        ..TargetDevice::default()
    }
}

fn describe_found_tools(paths: &ToolPaths) -> String {
    Compiler::find(paths, TIMEOUT)
        .map_or_else(|e| format!("{e:#}"), |compiler| compiler.description)
}

fn compile(compiler: &Compiler, options: &str) -> Result<Vec<u8>> {
    compiler.compile(&create_target(), TRIVIAL_KERNEL, &BuildOptions::parse(options)?)
}

#[test]
fn newest_tools_of_one_version_are_selected() {
    let tools = MockTools::new();
    assert!(
        describe_found_tools(&tools.get_tool_paths()).starts_with("no working clang or clang-N")
    );
    tools.write_llvm_tool("clang", 18);
    tools.write_llvm_tool("clang-format-19", 19);
    assert!(
        describe_found_tools(&tools.get_tool_paths())
            .starts_with("no working llvm-spirv or llvm-spirv-N")
    );
    tools.write_llvm_tool("llvm-spirv-9", 9);
    assert!(
        describe_found_tools(&tools.get_tool_paths())
            .starts_with("llvm-spirv 9.0.1 cannot read what clang 18.0.1")
    );
    tools.write_llvm_tool("llvm-spirv-19", 19);
    assert_eq!(
        describe_found_tools(&tools.get_tool_paths()),
        "clang 18.0.1, llvm-spirv 19.0.1, spirv-val"
    );
    fs::remove_file(tools.get_path("spirv-val")).unwrap();
    assert!(describe_found_tools(&tools.get_tool_paths()).starts_with("spirv-val is not in PATH"));
    for (name, major) in [("clang-9", 9), ("clang-15", 15), ("llvm-spirv", 15), ("spirv-val", 0)] {
        tools.write_llvm_tool(name, major);
    }
    tools.write_script("clang-19", "exit 127");
    assert_eq!(
        describe_found_tools(&tools.get_tool_paths()),
        "clang 15.0.1, llvm-spirv 15.0.1, spirv-val"
    );

    let explicit_clang =
        ToolPaths { clang: Some(tools.get_path("clang-9")), ..ToolPaths::default() };
    assert_eq!(describe_found_tools(&explicit_clang), "clang 9.0.1, llvm-spirv 9.0.1, spirv-val");
    let absent = ToolPaths { translator: Some("good.spv".into()), ..tools.get_tool_paths() };
    assert_eq!(describe_found_tools(&absent), "--llvm-spirv good.spv: there is no such program");
}

#[test]
fn tools_that_cannot_compile_are_rejected() {
    let tools = MockTools::new();
    tools.write_llvm_tool("clang", 15);
    tools.write_script("llvm-spirv", "echo LLVM version 15; [ $1 = --version ]");
    assert!(
        describe_found_tools(&tools.get_tool_paths())
            .contains("fail on a trivial kernel: llvm-spirv failed")
    );
}

#[test]
fn clang_flags_match_the_device() {
    let tools = MockTools::new();
    tools.write_llvm_tool("clang", 15);
    tools.write_llvm_tool("llvm-spirv", 15);
    let compiler = Compiler::find(&tools.get_tool_paths(), TIMEOUT).unwrap();
    let get_flags = |options| {
        _ = (tools.take_log("clang"), tools.take_log("llvm-spirv"));
        compile(&compiler, options).unwrap();
        let read = |name| fs::read_to_string(tools.get_path(name)).unwrap();
        read("clang.log") + &read("llvm-spirv.log")
    };
    let (old, new) = (get_flags("-D 'A=b c'"), get_flags("-cl-std=CL3.1"));
    let has_flag = |log: &str, flag: &str| log.lines().any(|line| line == flag);
    for flag in [
        "spir",
        "-cl-std=CL1.2",
        "-DA=b c",
        "-D__OPENCL_VERSION__=310",
        "-Dcl_khr_subgroup_rotate=1",
        "-cl-ext=-all,+cl_khr_extended_bit_ops,+cl_khr_subgroup_rotate,+__opencl_c_integer_dot_product_input_4x8bit",
        "--spirv-max-version=1.2",
        "--spirv-ext=-all,+SPV_KHR_bit_instructions",
    ] {
        assert!(has_flag(&old, flag), "{flag} is not in {old}");
    }
    assert!(!has_flag(&old, "-D__IMAGE_SUPPORT__=1") && !old.contains("pipes"));
    for flag in ["-cl-std=CL3.0", "-D__OPENCL_C_VERSION__=310", "-D__opencl_c_pipes=1"] {
        assert!(has_flag(&new, flag), "{flag} is not in {new}");
    }
}

#[test]
fn custom_compiler_gets_the_source_the_device_and_the_options() {
    let tools = MockTools::new();
    let compiler = tools.create_custom_compiler(
        r#". "${4#--cl-device-info=}"; cp "$here/good.spv" "$out"
        { echo "$CL_DEVICE_NAME $CL_DEVICE_ADDRESS_BITS"; cat "${2#--source=}"; } >"$here/seen""#,
    );
    assert_eq!(compile(&compiler, "-D A -cl-std=CL2.0 -g").unwrap(), encode_module(0, &CAPABILITY));
    assert_eq!(tools.take_log("own")[4..], ["--", "-cl-std=CL2.0", "-DA"]);
    let received = fs::read_to_string(tools.get_path("seen")).unwrap();
    assert_eq!(received, format!("a __(device)__ 32\n{TRIVIAL_KERNEL}"));
}

#[test]
fn each_compiler_failure_has_its_message() {
    let tools = MockTools::new();
    let get_error =
        |body| format!("{:#}", compile(&tools.create_custom_compiler(body), "").unwrap_err());
    assert_eq!(get_error("echo no >&2; exit 4"), "own failed (exit status: 4):\nno");
    assert!(get_error("kill -9 $$").contains("SIGKILL"));
    assert!(get_error("true").contains("wrote no module"));
    assert!(get_error("echo text >$out").contains("not SPIR-V"));
    let hung = compile(
        &Compiler { timeout: Duration::ZERO, ..tools.create_custom_compiler("exec sleep 600") },
        "",
    );
    assert!(hung.unwrap_err().to_string().starts_with("own did not finish"));
    tools.write_script("spirv-val", "echo invalid; exit 1");
    assert!(get_error("cp $here/good.spv $out").starts_with("spirv-val failed"));
}

#[test]
fn modules_that_a_driver_may_reject_are_rejected() {
    let get_error = |minor, words: &[u32]| {
        check_module(&encode_module(minor, words), &create_target())
            .err()
            .map(|e| e.to_string())
            .unwrap_or_default()
    };
    assert_eq!(get_error(2, &CAPABILITY), "");
    assert!(get_error(1, &CAPABILITY).contains("SPIR-V 1.1, which the device does not list"));
    assert!(
        get_error(0, &[0]).contains("malformed")
            && get_error(0, &CAPABILITY[..1]).contains("malformed")
    );
    let import = [5 << 16 | OP_DECORATE, 7, LINKAGE_ATTRIBUTES, u32::from(b'f'), IMPORT];
    assert_eq!(get_error(0, &import), "");
    let called = [&import[..], &[4 << 16 | OP_FUNCTION_CALL, 1, 8, 7]].concat();
    assert!(get_error(0, &called).contains("a call to f,"));
}

#[test]
fn only_the_specified_options_reach_the_compiler() {
    let text = "-D A=1 -I 'a b' -w -cl-std=CL3.0 -cl-mad-enable -Xclang -load @file -D -o";
    let options = BuildOptions::parse(text).unwrap();
    let expected = ["-cl-std=CL3.0", "-DA=1", "-Ia b", "-w", "-cl-mad-enable", "-D-o"];
    assert_eq!(options.to_compiler_arguments(), expected);
    assert_eq!(options.to_driver_options(), "-cl-std=CL3.0 -cl-mad-enable -Xclang -load @file");
    assert!(["-D", "-I ''", "-D 'open"].iter().all(|text| BuildOptions::parse(text).is_err()));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn truncated_instruction_is_rejected(
        instructions in prop::collection::vec((0u32..80, prop::collection::vec(2u32..50, 1..6)), 1..20),
    ) {
        let encode = |(opcode, operands): &(u32, Vec<u32>)| {
            [&[(operands.len() as u32 + 1) << 16 | opcode], &operands[..]].concat()
        };
        let words: Vec<_> = instructions.iter().flat_map(encode).collect();
        prop_assert!(check_module(&encode_module(0, &words), &create_target()).is_ok());
        prop_assert!(check_module(&encode_module(0, &words[..words.len() - 1]), &create_target()).is_err());
    }
}
