//! End-to-end tests of the `clvet` binary, on PoCL and the fault layer.

mod baseline_directory;
mod case_list;
mod command_line;
mod compare;
mod coverage;
mod devices;
mod exec;
mod extensions;
mod faults;
mod first_run;
mod formats;
mod gate;
mod health;
mod isolation;
mod kernel_tests;
mod loaders;
mod profiles;
mod repro;
mod rules;
mod selection;
mod shards;
mod signatures;
mod simulator;
mod spirv;
mod stale_results;
mod user_files;
mod via;

use clvet_faults::areas::harness::MARKER_VARIABLE;
use clvet_selftest::Sandbox;
use serde_json::Value;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

const CLVET: &str = env!("CARGO_BIN_EXE_clvet");
const BASELINES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/baselines");

/// A subcase that the faults of the harness affect, and one that they do not.
const AFFECTED_SUBCASE: &str = "workloads::memcpy::write_buffer@len_7";
const UNAFFECTED_SUBCASE: &str = "workloads::rng_stream_transfer@streams_8";

/// What `POCL_DEVICES` calls the default device.
static POCL_DEVICE: LazyLock<&str> = LazyLock::new(|| {
    let listing = create_sandbox().run("devices --device pocl").assert_exit_code(0).stdout;
    if listing.contains(": pthread") { "pthread" } else { "cpu" }
});

/// The path of Oclgrind's ICD.
fn find_oclgrind() -> String {
    let files = Command::new("dpkg").args(["--listfiles", "oclgrind"]).output().unwrap().stdout;
    let icd = str::from_utf8(&files).unwrap().lines().find(|file| file.ends_with("rt-icd.so"));
    icd.expect("Oclgrind is installed").to_owned()
}

fn create_sandbox() -> Sandbox {
    Sandbox::new(CLVET)
}

/// Only Cargo knows where it puts a library, and it says so when asked to build it.
fn build_layer() -> PathBuf {
    let built = Command::new(env!("CARGO"))
        .args(["build", "--locked", "--package=clvet-faults", "--message-format=json"])
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .output()
        .unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    let messages = serde_json::Deserializer::from_slice(&built.stdout).into_iter::<Value>();
    let files = messages.filter_map(|message| message.unwrap()["filenames"].as_array().cloned());
    let mut files = files.flatten().map(|file| PathBuf::from(file.as_str().unwrap()));
    files.find(|file| file.ends_with("libclvet_faults.so")).expect("the layer is a library")
}

fn create_faulty_sandbox(faults: &str) -> Sandbox {
    static LAYER: LazyLock<PathBuf> = LazyLock::new(build_layer);
    let sandbox = create_sandbox()
        .with_env("OPENCL_LAYERS", &*LAYER)
        .with_env(clvet_faults::VARIABLE, faults);
    let marker = sandbox.get_path("marker");
    sandbox.with_env(MARKER_VARIABLE, marker)
}
