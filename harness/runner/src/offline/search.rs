//! Finds the tools. Distributions install them as `clang-15`, often with no plain name, and a
//! translator reads no bitcode newer than its own LLVM.

use crate::offline::tool;
use anyhow::{Context, Result, bail, ensure};
use clvet_core::os::is_executable;
use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

const INSTALL_HINT: &str = "Install clang and llvm-spirv of one LLVM version (Debian 12: apt install \
                      clang-15 llvm-spirv-15), or name them with --clang and --llvm-spirv, or \
                      another compiler with --spirv-compiler.";

/// The paths that the user gave. A name with no `/` is searched for in `search_path`.
#[derive(Clone, Debug, Default)]
pub struct ToolPaths {
    pub compiler: Option<PathBuf>,
    pub clang: Option<PathBuf>,
    pub translator: Option<PathBuf>,
    pub save_directory: Option<PathBuf>,
    /// The value of `PATH`.
    pub search_path: OsString,
}

/// A working clang or llvm-spirv.
#[derive(Clone)]
pub struct LlvmTool {
    pub path: PathBuf,
    version: String,
}

impl LlvmTool {
    fn query_version(path: PathBuf, timeout: Duration) -> Result<Self> {
        let text = tool::run_tool(Command::new(&path).arg("--version"), timeout)?;
        let suffix = text.split_once("version ").map_or("", |(_, suffix)| suffix);
        let version: String =
            suffix.chars().take_while(|&c| c.is_ascii_digit() || c == '.').collect();
        ensure!(!version.is_empty(), "{} --version names no version", path.display());
        Ok(Self { path, version })
    }

    fn get_major_version(&self) -> u32 {
        self.version.split('.').next().and_then(|major| major.parse().ok()).unwrap_or(0)
    }
}

impl fmt::Display for LlvmTool {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.version)
    }
}

impl ToolPaths {
    /// The directory of `sibling`, then those of the search path. Relative ones are excluded.
    fn list_directories(&self, sibling: Option<&Path>) -> impl Iterator<Item = PathBuf> {
        let listed = std::env::split_paths(&self.search_path).filter(|path| path.is_absolute());
        sibling.and_then(Path::parent).map(PathBuf::from).into_iter().chain(listed)
    }

    pub(crate) fn locate_program(&self, flag: &str, name: &Path) -> Result<PathBuf> {
        let found = if name.components().count() > 1 {
            std::path::absolute(name).ok().filter(|path| is_executable(path))
        } else {
            self.list_directories(None)
                .map(|directory| directory.join(name))
                .find(|path| is_executable(path))
        };
        found.with_context(|| format!("{flag} {}: there is no such program", name.display()))
    }

    pub(crate) fn find_validator(&self, sibling: &Path) -> Option<PathBuf> {
        let mut paths =
            self.list_directories(Some(sibling)).map(|directory| directory.join("spirv-val"));
        paths.find(|path| is_executable(path))
    }

    /// The working programs called `stem` or `stem-N`.
    fn list_installed(
        &self,
        stem: &str,
        sibling: Option<&Path>,
        timeout: Duration,
    ) -> Vec<LlvmTool> {
        let is_named = |path: &PathBuf| match tool::get_file_name(path).strip_prefix(stem) {
            Some("") => true,
            suffix => {
                suffix.and_then(|r| r.strip_prefix('-')).is_some_and(|n| n.parse::<u32>().is_ok())
            }
        };
        let entries =
            self.list_directories(sibling).flat_map(|directory| directory.read_dir()).flatten();
        let paths = entries.flatten().map(|entry| entry.path()).filter(is_named);
        paths.filter_map(|path| LlvmTool::query_version(path, timeout).ok()).collect()
    }

    /// clang and its translator: the newest two of one version, or else the closest.
    pub(crate) fn find_llvm_pair(&self, timeout: Duration) -> Result<(LlvmTool, LlvmTool)> {
        let locate_program = |flag, name: &Option<PathBuf>| {
            name.as_deref().map(|name| self.locate_program(flag, name)).transpose()
        };
        let clang = locate_program("--clang", &self.clang)?;
        let translator = locate_program("--llvm-spirv", &self.translator)?;
        let list_candidates = |stem, given_path: &Option<PathBuf>, other: &Option<PathBuf>| {
            let candidates = match given_path {
                Some(path) => vec![LlvmTool::query_version(path.clone(), timeout)?],
                None => self.list_installed(stem, other.as_deref(), timeout),
            };
            ensure!(
                !candidates.is_empty(),
                "no working {stem} or {stem}-N is in PATH\n{INSTALL_HINT}"
            );
            Ok(candidates)
        };
        let front_ends = list_candidates("clang", &clang, &translator)?;
        let back_ends = list_candidates("llvm-spirv", &translator, &clang)?;
        let pairs = front_ends
            .iter()
            .flat_map(|front_end| back_ends.iter().map(move |back_end| (front_end, back_end)));
        let best = pairs
            .filter(|(front_end, back_end)| {
                front_end.get_major_version() <= back_end.get_major_version()
            })
            .min_by_key(|(front_end, back_end)| {
                (
                    back_end.get_major_version() - front_end.get_major_version(),
                    std::cmp::Reverse(front_end.get_major_version()),
                )
            });
        match best {
            Some((front_end, back_end)) => Ok((front_end.clone(), back_end.clone())),
            None => bail!(
                "llvm-spirv {} cannot read what clang {} writes\n{INSTALL_HINT}",
                back_ends[0],
                front_ends[0]
            ),
        }
    }
}
