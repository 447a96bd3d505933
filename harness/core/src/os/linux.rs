//! The calls that are specific to Linux: procfs, `memfd_create`, and the paths of the ICD loader.

use super::SharedMemory;
use rustix::fs::{MemfdFlags, memfd_create};
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, PipeWriter, Write};
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

/// The name under which the dynamic linker finds the system's ICD loader.
pub const OPENCL_LOADER_NAME: &str = "libOpenCL.so.1";
/// The directory in which the ICD loader looks for `.icd` files by default.
pub const ICD_VENDOR_DIRECTORY: &str = "/etc/OpenCL/vendors";
/// How the file names of sanitizers' runtime libraries start.
const SANITIZER_PREFIXES: [&str; 6] =
    ["libasan.", "libhwasan.", "liblsan.", "libtsan.", "libubsan.", "libclang_rt."];

/// A command that starts the running executable, even after a rebuild has replaced its file.
/// Process listings show it as `process_name`.
pub fn create_self_command(process_name: &str) -> Command {
    let mut command = Command::new("/proc/self/exe");
    command.arg0(process_name);
    command
}

/// A path by which another process can start the running executable, even after a rebuild has
/// replaced its file.
pub fn find_own_executable() -> PathBuf {
    let path = std::env::current_exe().ok().filter(|path| path.is_file());
    path.unwrap_or_else(|| format!("/proc/{}/exe", std::process::id()).into())
}

/// Allocates `len` zeroed bytes that a child process can map too.
pub fn create_shared_memory(len: usize) -> io::Result<SharedMemory> {
    let mut file = File::from(memfd_create("clvet", MemfdFlags::CLOEXEC)?);
    file.write_all(&vec![0; len])?;
    SharedMemory::map(file)
}

/// A path by which this process can open `writer` again.
pub fn get_pipe_path(writer: &PipeWriter) -> String {
    format!("/proc/self/fd/{}", writer.as_raw_fd())
}

/// The files that this process has mapped as executable.
pub fn list_loaded_libraries() -> BTreeSet<PathBuf> {
    let maps = fs::read("/proc/self/maps").unwrap_or_default();
    let parse_path = |line: &str| {
        let is_code = line.split(' ').nth(1)?.contains('x');
        Some(PathBuf::from(&line[line.find('/')?..])).filter(|path| is_code && path.is_file())
    };
    String::from_utf8_lossy(&maps).lines().filter_map(parse_path).collect()
}

fn has_name_prefix(path: &Path, prefixes: &[&str]) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    prefixes.iter().any(|prefix| name.starts_with(prefix))
}

/// Whether this process has loaded the runtime library of a sanitizer.
pub fn is_sanitizer_loaded() -> bool {
    list_loaded_libraries().iter().any(|path| has_name_prefix(path, &SANITIZER_PREFIXES))
}

/// Keeps preloaded sanitizers out of the programs that this process starts. A driver's linker would
/// otherwise fail on its own leaks.
///
/// # Safety
/// No other thread accesses the environment.
pub unsafe fn stop_preloading_sanitizers() {
    let Ok(libraries) = std::env::var("LD_PRELOAD") else { return };
    let mut libraries: Vec<_> = libraries.split([' ', ':']).collect();
    libraries.retain(|path| !has_name_prefix(path.as_ref(), &SANITIZER_PREFIXES));
    // SAFETY: the caller guarantees exclusive access.
    unsafe { std::env::set_var("LD_PRELOAD", libraries.join(":")) };
}

/// Whether this process runs under valgrind.
pub fn is_under_valgrind() -> bool {
    std::env::var("LD_PRELOAD").is_ok_and(|libraries| libraries.contains("vgpreload_core"))
}

/// Whether `path` is a part of the C library.
pub fn is_c_library(path: &Path) -> bool {
    has_name_prefix(path, &["libc.so", "libc-2.", "libpthread", "ld-musl"])
}

/// The installed file with the debug information of the library that has `build_id`.
pub fn find_debug_file(build_id: &[u8]) -> Option<PathBuf> {
    let (first, rest) = build_id.split_first()?;
    let rest: String = rest.iter().map(|byte| format!("{byte:02x}")).collect();
    let path = PathBuf::from(format!("/usr/lib/debug/.build-id/{first:02x}/{rest}.debug"));
    path.is_file().then_some(path)
}

/// Whether the process `pid` exists and is not a zombie.
pub fn is_process_running(pid: u32) -> bool {
    fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
}

/// The resident set size of the process `pid`, or `None` if it has exited.
pub fn get_resident_bytes(pid: u32) -> Option<u64> {
    read_status_bytes(pid, "VmRSS:")
}

/// The largest resident set size of the process `pid` so far, or `None` if it has exited.
pub fn get_peak_resident_bytes(pid: u32) -> Option<u64> {
    read_status_bytes(pid, "VmHWM:")
}

fn read_status_bytes(pid: u32, key: &str) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let kibibytes: u64 = status.split_once(key)?.1.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes << 10)
}

/// The ID of each thread of the process `pid`, with the total time that it has waited for a core.
/// A wait is counted only when it ends.
pub fn list_run_queue_delays(pid: u32) -> Vec<(u64, Duration)> {
    let read_delay = |thread: fs::DirEntry| {
        let statistics = fs::read_to_string(thread.path().join("schedstat")).ok()?;
        let nanoseconds = statistics.split(' ').nth(1)?.parse().ok()?;
        Some((thread.file_name().to_str()?.parse().ok()?, Duration::from_nanos(nanoseconds)))
    };
    let threads = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten();
    threads.flatten().filter_map(read_delay).collect()
}
