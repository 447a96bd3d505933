//! Lets a user's kernel include files by relative paths, although its worker runs in a scratch
//! directory.

use std::env::{current_dir, set_current_dir};
use std::path::PathBuf;
use std::sync::OnceLock;

static BASE_DIRECTORY: OnceLock<PathBuf> = OnceLock::new();

/// Only the first call in a process has an effect.
pub fn set_base_directory(directory: PathBuf) {
    BASE_DIRECTORY.get_or_init(|| directory);
}

/// Calls `build` in the base directory, if `source` may include a file.
pub fn build_with_includes<T>(source: &str, build: impl FnOnce() -> T) -> T {
    let base_directory = BASE_DIRECTORY.get().filter(|_| source.contains("include"));
    let Some((base_directory, Ok(scratch_directory))) =
        base_directory.map(|directory| (directory, current_dir()))
    else {
        return build();
    };
    // If the directory is gone, the compiler reports the file that it cannot find.
    set_current_dir(base_directory).ok();
    let result = build();
    set_current_dir(scratch_directory).ok();
    result
}
