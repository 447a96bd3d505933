//! The calls that every Unix has: processes, signals, shared libraries, descriptors and modes.

use super::Signal;
use memmap2::MmapRaw;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, WaitId, WaitIdOptions};
use rustix::stdio::{dup2_stdin, dup2_stdout};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use std::ffi::{CStr, OsStr, c_void};
use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, IsTerminal, PipeReader, Read, Write};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};
use tempfile::NamedTempFile;

/// A shared library that stays loaded for the life of the process.
#[derive(Clone, Copy)]
pub struct SharedLibrary(&'static libloading::Library);

impl SharedLibrary {
    /// Loads the library at `path` and runs its initializers. The error is the dynamic linker's.
    pub fn open(path: &Path) -> Result<Self, String> {
        // SAFETY: callers load an ICD loader or a driver, in a process that exists to run it.
        let library = unsafe { libloading::Library::new(path) }.map_err(format_linker_error)?;
        Ok(Self(crate::leak(library)))
    }

    /// The address of the exported symbol `name`. The error is the dynamic linker's.
    pub fn find_symbol(self, name: &str) -> Result<*mut c_void, String> {
        // SAFETY: the symbol is only read as an address.
        let symbol = unsafe { self.0.get::<*mut c_void>(name.as_bytes()) };
        symbol.map(|address| *address).map_err(format_linker_error)
    }
}

/// The message of `dlerror`, which libloading keeps as the source of `error`.
fn format_linker_error(error: libloading::Error) -> String {
    std::error::Error::source(&error).map_or(error.to_string(), ToString::to_string)
}

/// The canonical path of the shared library that is mapped at `address`.
#[allow(clippy::not_unsafe_ptr_arg_deref)]
pub fn find_library_containing(address: *mut c_void) -> Option<PathBuf> {
    // SAFETY: `dladdr` accepts any address, and on success `dli_fname` is a C string.
    let name = unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        let is_found = libc::dladdr(address, &mut info) != 0 && !info.dli_fname.is_null();
        is_found.then(|| CStr::from_ptr(info.dli_fname))?
    };
    fs::canonicalize(OsStr::from_bytes(name.to_bytes())).ok()
}

/// Page-aligned memory that a parent and its child both map.
pub struct SharedMemory {
    file: File,
    mapping: MmapRaw,
}

impl SharedMemory {
    pub(super) fn map(file: File) -> io::Result<Self> {
        Ok(Self { mapping: MmapRaw::map_raw(&file)?, file })
    }

    pub fn as_ptr(&self) -> *const u8 {
        self.mapping.as_ptr()
    }

    /// The size in bytes.
    pub fn size(&self) -> usize {
        self.mapping.len()
    }
}

/// One end of a bidirectional byte stream between a parent and its child.
pub struct Channel(UnixStream);

impl Channel {
    /// Both ends, for threads of one process.
    pub fn create_pair() -> io::Result<(Self, Self)> {
        UnixStream::pair().map(|(first, second)| (Self(first), Self(second)))
    }

    /// Waits for at most `timeout`, and returns whether this end is readable.
    pub fn poll(&self, timeout: Duration) -> bool {
        let mut fds = [PollFd::new(&self.0, PollFlags::IN)];
        poll(&mut fds, Timespec::try_from(timeout).ok().as_ref()).is_ok_and(|count| count > 0)
    }

    pub fn try_clone(&self) -> io::Result<Self> {
        self.0.try_clone().map(Self)
    }

    pub fn write_all(&self, bytes: &[u8]) -> io::Result<()> {
        (&self.0).write_all(bytes)
    }
}

impl Read for Channel {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

/// A child that leads its own process group, with its stdout and stderr captured.
pub struct ChildProcess {
    child: Child,
    /// `None` once the pipe is closed.
    output: Option<PipeReader>,
    was_killed: bool,
}

impl ChildProcess {
    /// Starts `command`, which must call [`connect_to_parent`] to get `shared_memory` and the other
    /// end of the returned channel.
    pub fn spawn(
        mut command: Command,
        shared_memory: &SharedMemory,
    ) -> io::Result<(Self, Channel)> {
        let (socket, child_socket) = UnixStream::pair()?;
        let (output, child_output) = io::pipe()?;
        rustix::io::ioctl_fionbio(&output, true)?;
        // The standard streams are the only descriptors that `Command` passes on.
        command.stdin(OwnedFd::from(child_socket)).stdout(shared_memory.file.try_clone()?);
        let child = command.stderr(child_output).process_group(0).spawn()?;
        Ok((Self { child, output: Some(output), was_killed: false }, Channel(socket)))
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn was_killed(&self) -> bool {
        self.was_killed
    }

    /// Waits until `channel` or the child's output is readable, for at most `timeout`. Passes any
    /// output to `on_output`, and returns whether `channel` is readable.
    pub fn poll(
        &mut self,
        channel: &Channel,
        timeout: Duration,
        on_output: impl FnMut(&[u8]),
    ) -> bool {
        let mut fds = vec![PollFd::new(&channel.0, PollFlags::IN)];
        fds.extend(self.output.as_ref().map(|pipe| PollFd::new(pipe, PollFlags::IN)));
        // `EINTR` is handled like an expired `timeout`.
        poll(&mut fds, Timespec::try_from(timeout).ok().as_ref()).ok();
        let is_ready = |index: usize| fds.get(index).is_some_and(|fd| !fd.revents().is_empty());
        let (is_channel_ready, is_output_ready) = (is_ready(0), is_ready(1));
        if is_output_ready {
            self.drain_output(on_output);
        }
        is_channel_ready
    }

    /// Passes the buffered output to `on_output`. Reads at most 1 MiB, the largest capacity of a
    /// pipe, since the child may never stop writing.
    pub fn drain_output(&mut self, mut on_output: impl FnMut(&[u8])) {
        let mut buffer = [0; 16 << 10];
        for _ in 0..64 {
            match self.output.as_mut().map(|pipe| pipe.read(&mut buffer)) {
                Some(Ok(0)) | None => return self.output = None,
                Some(Ok(length)) => on_output(&buffer[..length]),
                Some(Err(error)) if error.kind() == ErrorKind::Interrupted => {}
                Some(Err(_)) => return,
            }
        }
    }

    /// Does not reap the child, so that its process group ID stays reserved for [`Self::kill`].
    pub fn has_exited(&self) -> bool {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        let id = WaitId::Pid(Pid::from_child(&self.child));
        !matches!(rustix::process::waitid(id, options), Ok(None))
    }

    /// Sends `SIGKILL` to the process group, since drivers catch other signals, and returns the
    /// child's exit status. `None` if the child still runs after `timeout`.
    pub fn kill(&mut self, timeout: Duration) -> Option<ExitStatus> {
        if !std::mem::replace(&mut self.was_killed, true) {
            let group = Pid::from_child(&self.child);
            rustix::process::kill_process_group(group, rustix::process::Signal::KILL).ok();
        }
        let start = Instant::now();
        while !self.has_exited() && start.elapsed() < timeout {
            std::thread::sleep(Duration::from_millis(1));
        }
        self.child.try_wait().ok().flatten()
    }
}

unsafe extern "C" {
    #[link_name = "stdout"]
    static C_STDOUT: *mut libc::FILE;
}

/// Takes the channel and the memory that [`ChildProcess::spawn`] passed to this process.
///
/// Afterwards stdin is empty, and stdout goes to the parent with stderr. C's stdout becomes
/// line-buffered, so that a crash does not lose the last lines of a driver's output.
pub fn connect_to_parent() -> io::Result<(Channel, SharedMemory)> {
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    // Fails if stdin is not a socket.
    socket.peer_addr()?;
    let shared_memory = SharedMemory::map(io::stdout().as_fd().try_clone_to_owned()?.into())?;
    dup2_stdin(File::open("/dev/null")?)?;
    dup2_stdout(io::stderr())?;
    // SAFETY: the C library initializes `stdout` before `main`, and allocates the buffer itself.
    unsafe { libc::setvbuf(C_STDOUT, std::ptr::null_mut(), libc::_IOLBF, 0) };
    Ok((Channel(socket), shared_memory))
}

/// Kills this process and all that it has started.
pub fn kill_own_process_group() -> io::Result<()> {
    Ok(rustix::process::kill_current_process_group(rustix::process::Signal::KILL)?)
}

/// Sends `signal` to the process `pid`.
pub fn send_signal(pid: u32, signal: Signal) -> io::Result<()> {
    let signal = match signal {
        Signal::Interrupt => rustix::process::Signal::INT,
        Signal::Terminate => rustix::process::Signal::TERM,
        Signal::Kill => rustix::process::Signal::KILL,
    };
    let pid = i32::try_from(pid).ok().and_then(Pid::from_raw).ok_or(ErrorKind::InvalidInput)?;
    Ok(rustix::process::kill_process(pid, signal)?)
}

/// Makes a request to terminate this process set `flag` instead. A further Ctrl-C then exits at
/// once with `exit_code`.
pub fn register_interrupt_flag(flag: &Arc<AtomicBool>, exit_code: i32) -> io::Result<()> {
    // `nohup` ignores `SIGHUP`, which a handler would undo.
    let hangup = io::stdout().is_terminal().then_some(SIGHUP);
    signal_hook::flag::register_conditional_shutdown(SIGINT, exit_code, flag.clone())?;
    for signal in [SIGINT, SIGTERM].into_iter().chain(hangup) {
        signal_hook::flag::register(signal, flag.clone())?;
    }
    Ok(())
}

/// Whether `status` is from one of the signals that [`register_interrupt_flag`] handles.
pub fn was_terminated_on_request(status: ExitStatus) -> bool {
    matches!(status.signal(), Some(SIGHUP | SIGINT | SIGTERM))
}

/// The name of the signal that caused `status`, such as `SIGSEGV`. `None` after a normal exit.
pub fn get_signal_name(status: ExitStatus) -> Option<String> {
    let signal = status.signal()?;
    let name = signal_hook::low_level::signal_name(signal);
    Some(name.map_or(format!("signal_{signal}"), String::from))
}

/// Terminates this process with a segmentation fault, whatever handler is installed.
pub fn raise_segfault() {
    // SAFETY: the default action runs no code of this process.
    unsafe {
        libc::signal(libc::SIGSEGV, libc::SIG_DFL);
        libc::raise(libc::SIGSEGV);
    }
}

/// Exits with `exit_code` and runs no exit handler, so it is safe to call from one.
pub fn exit_immediately(exit_code: i32) -> ! {
    // SAFETY: `_exit` has no precondition.
    unsafe { libc::_exit(exit_code) }
}

/// Makes a normal exit of this process call `handler`.
pub fn register_exit_handler(handler: extern "C" fn()) {
    // SAFETY: the C library runs a shared library's handlers before it unloads that library.
    unsafe { libc::atexit(handler) };
}

/// Flushes the C library's stdout, which drivers print through.
pub fn flush_c_stdout() {
    // SAFETY: the C library initializes `stdout` before `main`.
    unsafe { libc::fflush(C_STDOUT) };
}

/// `value` as the C library's `%.6e` formats it. Tests use it as a reference.
pub fn format_c_scientific(value: f64) -> String {
    let mut bytes = [0u8; 32];
    // SAFETY: the format takes one double, and the size is that of `bytes`.
    let length =
        unsafe { libc::snprintf(bytes.as_mut_ptr().cast(), bytes.len(), c"%.6e".as_ptr(), value) };
    String::from_utf8_lossy(&bytes[..length as usize]).into_owned()
}

/// Redirects the stdout of this process, including C's, until it is dropped.
pub struct StdoutRedirection {
    original: OwnedFd,
}

impl StdoutRedirection {
    pub fn new(destination: &File) -> io::Result<Self> {
        flush_c_stdout();
        let original = io::stdout().as_fd().try_clone_to_owned()?;
        dup2_stdout(destination)?;
        Ok(Self { original })
    }
}

impl Drop for StdoutRedirection {
    fn drop(&mut self) {
        flush_c_stdout();
        dup2_stdout(&self.original).expect("both descriptors are open");
    }
}

/// Reads this process's memory through the kernel, so that an invalid address does not fault.
pub struct MemoryReader {
    scratch_file: File,
}

impl MemoryReader {
    pub fn new() -> io::Result<Self> {
        Ok(Self { scratch_file: tempfile::tempfile()? })
    }

    /// The `len` bytes at `address`, with zeros from the first unreadable page on.
    pub fn read_bytes(&self, address: usize, len: usize) -> Vec<u8> {
        const PAGE_SIZE: usize = 4096;
        let copy_range = |offset: usize, len: usize| {
            let (file, source) = (self.scratch_file.as_raw_fd(), address.wrapping_add(offset));
            // SAFETY: the kernel only reads `source`, and rejects an address that is not mapped.
            unsafe { libc::pwrite(file, source as *const c_void, len, offset as _) == len as isize }
        };
        let mut copied_len = if copy_range(0, len) { len } else { 0 };
        while copied_len < len {
            let page_offset = address.wrapping_add(copied_len) % PAGE_SIZE;
            let chunk_len = (PAGE_SIZE - page_offset).min(len - copied_len);
            if !copy_range(copied_len, chunk_len) {
                break;
            }
            copied_len += chunk_len;
        }
        let mut bytes = vec![0; len];
        let result = self.scratch_file.read_exact_at(&mut bytes[..copied_len], 0);
        result.expect("`copied_len` bytes were just written");
        bytes
    }
}

/// Creates a file in `directory` whose name starts with `prefix`. It has the permissions of
/// `File::create`, where a temporary file's default is private.
pub fn create_temporary_file(directory: &Path, prefix: &str) -> io::Result<NamedTempFile> {
    let permissions = Permissions::from_mode(0o666);
    tempfile::Builder::new().prefix(prefix).permissions(permissions).tempfile_in(directory)
}

/// The contents of the executable or library at `path`, which are read on demand.
pub fn map_file(path: &Path) -> io::Result<impl std::ops::Deref<Target = [u8]> + use<>> {
    // SAFETY: linkers and package managers replace such a file, and do not modify it.
    unsafe { memmap2::Mmap::map(&File::open(path)?) }
}

/// Whether `path` is a file with an execute permission.
pub fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|data| data.is_file() && data.permissions().mode() & 0o111 != 0)
}

/// Lets every user read and execute the file at `path`.
pub fn set_executable(path: &Path) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(0o755))
}

/// Creates a symbolic link at `link` that points to `target`.
pub fn create_symlink(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}
