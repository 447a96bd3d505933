//! Writes the memory map and the return addresses of a crashed or hung process to a file, in the
//! format of [`super::StackDump`].
//!
//! The heap may be corrupt or locked, so nothing allocates once a signal has arrived. A crashed
//! thread is unwound in a fork, so that a fault or a deadlock of the unwinder cannot change how the
//! process ends.

use super::signal_chain;
use super::stack_dump::{END_LINE, FRAME_TAG, THREAD_TAG};
use std::ffi::{CString, c_int, c_void};
use std::fs::{self, File};
use std::io::{self, Write};
use std::mem::{transmute, zeroed};
use std::os::fd::FromRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

const MAX_FRAME_COUNT: usize = 256;
/// The limit of each wait for another thread, and of the lifetime of a fork.
const RECORDING_TIMEOUT: Duration = Duration::from_secs(3);

type FrameCallback = unsafe extern "C" fn(*mut c_void, *mut c_void) -> c_int;
type Backtrace = unsafe extern "C" fn(FrameCallback, *mut c_void) -> c_int;
type GetAddress = unsafe extern "C" fn(*mut c_void, *mut c_int) -> usize;

struct Recorder {
    path: CString,
    pid: u32,
    /// `_Unwind_Backtrace` and `_Unwind_GetIPInfo`, which not every platform exports.
    unwinder: Option<(Backtrace, GetAddress)>,
}

static RECORDER: OnceLock<Recorder> = OnceLock::new();
/// A thread is recording its crash, or is about to end the process.
static IS_CRASHING: AtomicBool = AtomicBool::new(false);
static IS_EXIT_EXPECTED: AtomicBool = AtomicBool::new(false);
static CALLING_THREAD_ID: AtomicU32 = AtomicU32::new(0);
/// The file of [`record_all_threads`], and the number of threads that have written to it.
static HANG_FILE: OnceLock<File> = OnceLock::new();
static RECORDED_THREAD_COUNT: AtomicUsize = AtomicUsize::new(0);

/// Makes a crash or an unexpected exit of this process write its stack to `path`. It covers the
/// threads that start afterwards, if the executable has [`crate::interpose_signal_functions`].
pub fn install_stack_recorder(path: &Path) -> io::Result<()> {
    // SAFETY: the names are C strings, and the unwinder's ABI gives the functions these types.
    let unwinder = unsafe {
        let [backtrace, get_address] = [c"_Unwind_Backtrace", c"_Unwind_GetIPInfo"]
            .map(|name| libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()));
        transmute::<*mut c_void, Option<Backtrace>>(backtrace)
            .zip(transmute::<*mut c_void, Option<GetAddress>>(get_address))
    };
    let path = CString::new(path.as_os_str().as_bytes())?;
    RECORDER.get_or_init(|| Recorder { path, pid: std::process::id(), unwinder });
    // Valgrind prints the stack of a crash itself, and would report on a fork too.
    if !super::is_under_valgrind() {
        signal_chain::install();
        super::register_exit_handler(record_unexpected_exit);
    }
    Ok(())
}

/// Marks the calling thread as the one that makes the driver's calls.
pub fn mark_calling_thread() {
    CALLING_THREAD_ID.store(get_thread_id(), SeqCst);
}

/// Exits with `exit_code`, and records no stack.
pub fn exit_without_recording(exit_code: i32) -> ! {
    IS_EXIT_EXPECTED.store(true, SeqCst);
    std::process::exit(exit_code)
}

/// Blocks while another thread records its crash, so that the recording does not let this thread
/// report progress that it would not have made.
pub fn wait_for_crashing_thread() {
    wait_until(|| !IS_CRASHING.load(SeqCst));
}

/// Returns whether `condition` became true within [`RECORDING_TIMEOUT`].
fn wait_until(condition: impl Fn() -> bool) -> bool {
    let mut start = None;
    while !condition() {
        if start.get_or_insert_with(Instant::now).elapsed() > RECORDING_TIMEOUT {
            return false;
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    true
}

extern "C" fn record_unexpected_exit() {
    if IS_EXIT_EXPECTED.load(SeqCst) {
        wait_for_crashing_thread();
    } else {
        // SAFETY: there is no context.
        unsafe { record_crash(None, false) };
    }
}

/// Records the calling thread in a fork, and does not wait for it. `fault` has the address and the
/// context of a segmentation fault. With `is_fatal`, the caller ends the process next.
///
/// # Safety
/// The context in `fault` is that of the running signal handler.
pub(super) unsafe fn record_crash(fault: Option<(usize, *mut c_void)>, is_fatal: bool) {
    let Some(recorder) = RECORDER.get().filter(|it| it.pid == std::process::id()) else { return };
    if !wait_until(|| !IS_CRASHING.swap(true, SeqCst)) {
        return;
    }
    // SAFETY: the fork only calls async-signal-safe functions and the unwinder. The system call
    // runs no `pthread_atfork` handler, which would lock the heap.
    unsafe {
        if let Some(file) = recorder.create_file()
            && libc::syscall(libc::SYS_clone, libc::SIGCHLD, 0usize, 0usize, 0usize, 0usize) == 0
        {
            signal_chain::set_kernel_handler(libc::SIGALRM, libc::SIG_DFL);
            unblock_signal(libc::SIGALRM);
            libc::alarm(RECORDING_TIMEOUT.as_secs() as u32);
            copy_memory_map(&file);
            // A fault of the unwinder must leave no core file.
            libc::prctl(libc::PR_SET_DUMPABLE, 0usize);
            write_line(&file, format_args!("{THREAD_TAG} {} 1 1 ", get_thread_id()));
            let bad_target = fault.filter(|&(address, context)| skip_bad_call(address, context));
            recorder.write_frames(&file, bad_target.map(|(address, _)| address));
            write_line(&file, format_args!("{END_LINE}"));
            libc::syscall(libc::SYS_exit_group, 0);
        }
    }
    IS_CRASHING.store(is_fatal, SeqCst);
}

/// If the thread of `context` has called `address`, which holds no code, makes `context` that of the
/// caller and returns true. The unwinder would otherwise fault at `address`.
#[allow(unused_variables)]
unsafe fn skip_bad_call(address: usize, context: *mut c_void) -> bool {
    // SAFETY: the caller guarantees `context`, and a call has just stored its return address.
    unsafe {
        let machine = &mut (*context.cast::<libc::ucontext_t>()).uc_mcontext;
        #[cfg(target_arch = "x86_64")]
        if machine.gregs[libc::REG_RIP as usize] as usize == address {
            let stack_pointer = machine.gregs[libc::REG_RSP as usize];
            machine.gregs[libc::REG_RIP as usize] = *(stack_pointer as *const i64) - 1;
            machine.gregs[libc::REG_RSP as usize] += 8;
            return true;
        }
        #[cfg(target_arch = "aarch64")]
        if machine.pc as usize == address {
            machine.pc = machine.regs[30] - 4;
            return true;
        }
    }
    false
}

/// Records every other thread of this process. They stay suspended, so the process must end next.
pub fn record_all_threads() {
    let Some((recorder, file)) = RECORDER.get().and_then(|it| Some((it, it.create_file()?))) else {
        return;
    };
    let (file, signal) = (HANG_FILE.get_or_init(|| file), get_recording_signal());
    copy_memory_map(file);
    let threads = fs::read_dir("/proc/self/task").into_iter().flatten().flatten();
    let ids = threads.filter_map(|thread| thread.file_name().to_str()?.parse().ok());
    let mut ids: Vec<u32> = ids.filter(|&id| id != get_thread_id()).collect();
    ids.retain(|&id| describe_thread(file, id, signal).is_some());
    signal_chain::set_kernel_handler(signal, record_and_suspend as extern "C" fn(c_int) as usize);
    // SAFETY: `signal` has a handler.
    let send =
        |&&id: &&u32| unsafe { libc::syscall(libc::SYS_tgkill, recorder.pid, id, signal) == 0 };
    let signalled_count = ids.iter().filter(send).count();
    wait_until(|| RECORDED_THREAD_COUNT.load(SeqCst) >= signalled_count);
    write_line(file, format_args!("{END_LINE}"));
}

/// Writes the state and the name of the thread `id`. `None` if it cannot receive `signal`.
fn describe_thread(file: &File, id: u32, signal: c_int) -> Option<()> {
    let status = fs::read(format!("/proc/self/task/{id}/status")).ok()?;
    let status = String::from_utf8_lossy(&status);
    let read_field = |key| status.lines().find_map(|line| line.strip_prefix(key)).map(str::trim);
    let blocked_signals = u128::from_str_radix(read_field("SigBlk:")?, 16).ok()?;
    // Valgrind blocks the signals of a running thread, and polls for them.
    if blocked_signals >> (signal - 1) & 1 == 1 && !super::is_under_valgrind() {
        return None;
    }
    let is_caller = u8::from(id == CALLING_THREAD_ID.load(SeqCst));
    let is_running = u8::from(read_field("State:")?.starts_with('R'));
    let name = read_field("Name:")?;
    write_line(file, format_args!("{THREAD_TAG} {id} {is_caller} {is_running} {name}"));
    Some(())
}

extern "C" fn record_and_suspend(_: c_int) {
    if let Some((recorder, file)) = RECORDER.get().zip(HANG_FILE.get()) {
        recorder.write_frames(file, None);
    }
    RECORDED_THREAD_COUNT.fetch_add(1, SeqCst);
    loop {
        std::thread::sleep(RECORDING_TIMEOUT);
    }
}

/// The signal of [`record_all_threads`]. Valgrind reserves the last real-time signal.
pub(super) fn get_recording_signal() -> c_int {
    libc::SIGRTMAX() - 3
}

pub(super) fn unblock_signal(signal: c_int) {
    // SAFETY: the pointers are to a local variable.
    unsafe {
        let mut set = zeroed();
        libc::sigaddset(&mut set, signal);
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &set, std::ptr::null_mut());
    }
}

fn get_thread_id() -> u32 {
    // SAFETY: `gettid` has no precondition.
    unsafe { libc::syscall(libc::SYS_gettid) as u32 }
}

/// Appends `line` with one system call, since several threads write to `file`.
fn write_line(mut file: &File, line: std::fmt::Arguments) {
    let mut buffer = io::Cursor::new([0; 128]);
    if writeln!(buffer, "{line}").is_ok() {
        file.write_all(&buffer.get_ref()[..buffer.position() as usize]).ok();
    }
}

fn copy_memory_map(mut file: &File) {
    let Ok(maps) = rustix::fs::open(c"/proc/self/maps", rustix::fs::OFlags::RDONLY, 0.into())
    else {
        return;
    };
    let mut buffer = [0u8; 1024];
    while let Ok(length @ 1..) = rustix::io::read(&maps, &mut buffer) {
        file.write_all(&buffer[..length]).ok();
    }
}

/// The state of [`Recorder::write_frames`].
struct FrameWriter<'a> {
    file: &'a File,
    get_address: GetAddress,
    bad_target: Option<usize>,
    frame_count: usize,
}

impl Recorder {
    /// Replaces the file, to which the fork of an earlier signal may still write.
    fn create_file(&self) -> Option<File> {
        let flags = libc::O_WRONLY | libc::O_CREAT | libc::O_APPEND | libc::O_CLOEXEC;
        // SAFETY: `path` is a C string, and the descriptor is new.
        unsafe {
            libc::unlink(self.path.as_ptr());
            let descriptor = libc::open(self.path.as_ptr(), flags, 0o600);
            (descriptor >= 0).then(|| File::from_raw_fd(descriptor))
        }
    }

    /// Writes each frame of the calling thread as it is found, since the next may be corrupt.
    /// `bad_target` is the address that [`skip_bad_call`] has removed from the stack.
    fn write_frames(&self, file: &File, bad_target: Option<usize>) {
        let Some((backtrace, get_address)) = self.unwinder else { return };
        let mut writer = FrameWriter { file, get_address, bad_target, frame_count: 0 };
        // SAFETY: `write_frame` receives `writer` during the call.
        unsafe { backtrace(write_frame, (&raw mut writer).cast()) };
    }
}

/// Returns nonzero to stop the unwinder.
unsafe extern "C" fn write_frame(context: *mut c_void, writer: *mut c_void) -> c_int {
    let mut is_interrupted = 0;
    // SAFETY: the unwinder passes its context, and the argument of `write_frames`.
    let (address, writer) = unsafe {
        let writer = &mut *writer.cast::<FrameWriter>();
        ((writer.get_address)(context, &mut is_interrupted), writer)
    };
    let (file, id) = (writer.file, get_thread_id());
    let write = |address: usize, is_interrupted: c_int| {
        write_line(file, format_args!("{FRAME_TAG} {id} {address:x} {is_interrupted}"));
    };
    if let Some(target) = writer.bad_target.take_if(|_| is_interrupted != 0) {
        write(target, 1);
        write(address, 0);
    } else if address != 0 {
        // A return address may belong to the next line or function.
        write(address - usize::from(is_interrupted == 0), is_interrupted);
    }
    writer.frame_count += 1;
    c_int::from(writer.frame_count >= MAX_FRAME_COUNT)
}
