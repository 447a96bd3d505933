//! Kernel tests that are files instead of Rust, in piglit's format for OpenCL programs.
//!
//! `docs/kernel-tests.md` describes the format. Users' files, generated kernels and the fuzzer's
//! findings all run through here.

mod argument;
mod declare;
mod number;
mod parse;
mod run;
#[cfg(test)]
mod tests;

pub use declare::{declare, declare_path};
pub use parse::parse;

use crate::prelude::*;
use argument::Argument;
use std::collections::BTreeMap;

#[derive(Clone, Debug, PartialEq)]
enum Code {
    Source(String),
    Binary(Vec<u8>),
}

/// One test file.
#[derive(Clone, Debug)]
pub struct KernelTest {
    code: Code,
    build_options: String,
    expect_build_fail: bool,
    /// The lowest and the highest version of OpenCL C that it is written for.
    c_versions: (Version, Version),
    /// Each is the name of a requirement, and its condition.
    conditions: Vec<(String, Condition)>,
    launches: Vec<Launch>,
}

#[derive(Clone, Debug)]
enum Condition {
    Images,
    DeviceExtension(String),
    PlatformExtension(String),
    DeviceName(regex::Regex),
    PlatformName(regex::Regex),
}

/// One `[test]` section.
#[derive(Clone, Debug, Default, PartialEq)]
struct Launch {
    name: String,
    line: usize,
    kernel: String,
    expect_fail: bool,
    dimensions: usize,
    global: Vec<usize>,
    local: Option<Vec<usize>>,
    offset: Option<Vec<usize>>,
    inputs: BTreeMap<u32, Argument>,
    outputs: BTreeMap<u32, Argument>,
}
