//! Keeps the crash handler ahead of the signal handlers that drivers install, and gives each thread
//! an alternate signal stack.
//!
//! The executable interposes `sigaction`, `signal` and `pthread_create`. After [`install`], an
//! action for a fatal signal is only stored, and the crash handler executes it. A driver therefore
//! observes the actions that it has set, and the process ends as it would without the handler.

use super::stack_recorder;
use libc::{SA_ONSTACK, SA_RESETHAND, SA_SIGINFO, SIG_DFL, SIG_IGN, sighandler_t, siginfo_t};
use std::cell::Cell;
use std::ffi::{CStr, c_int, c_void};
use std::mem::{transmute, zeroed};
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicI32, AtomicUsize, Ordering::SeqCst};
use std::sync::{LazyLock, OnceLock};

const FATAL_SIGNALS: [c_int; 7] = [
    libc::SIGABRT,
    libc::SIGBUS,
    libc::SIGFPE,
    libc::SIGILL,
    libc::SIGSEGV,
    libc::SIGSYS,
    libc::SIGTRAP,
];
/// Drivers' handlers run on this stack too. Only the pages that are used become resident.
const SIGNAL_STACK_BYTES: usize = 512 << 10;
/// A fault within this distance of a thread's stack limit counts as a stack overflow.
const OVERFLOW_DISTANCE: usize = 64 << 10;

type StartRoutine = unsafe extern "C-unwind" fn(*mut c_void) -> *mut c_void;
type Handler = unsafe extern "C-unwind" fn(c_int, *mut siginfo_t, *mut c_void);

/// Defines the interposed functions of the C library. Only the executable may invoke it.
#[macro_export]
macro_rules! interpose_signal_functions {
    () => {
        const _: () = {
            use std::ffi::{c_int, c_void};
            use $crate::os::interposed;

            #[unsafe(no_mangle)]
            unsafe extern "C" fn sigaction(
                number: c_int,
                action: *const c_void,
                old_action: *mut c_void,
            ) -> c_int {
                // SAFETY: the caller guarantees the preconditions of the C function.
                unsafe { interposed::set_action(number, action.cast(), old_action.cast()) }
            }

            #[unsafe(no_mangle)]
            unsafe extern "C" fn signal(number: c_int, handler: usize) -> usize {
                // SAFETY: as above.
                unsafe { interposed::set_handler(number, handler) }
            }

            #[unsafe(no_mangle)]
            unsafe extern "C" fn pthread_create(
                thread: *mut c_void,
                attributes: *const c_void,
                routine: unsafe extern "C-unwind" fn(*mut c_void) -> *mut c_void,
                argument: *mut c_void,
            ) -> c_int {
                // SAFETY: as above.
                unsafe { interposed::create_thread(thread, attributes, routine, argument) }
            }
        };
    };
}

/// The definitions that the interposed functions hide: the C library's, or a sanitizer's.
struct NextFunctions {
    sigaction: unsafe extern "C" fn(c_int, *const libc::sigaction, *mut libc::sigaction) -> c_int,
    signal: unsafe extern "C" fn(c_int, sighandler_t) -> sighandler_t,
    pthread_create:
        unsafe extern "C" fn(*mut c_void, *const c_void, StartRoutine, *mut c_void) -> c_int,
}

// SAFETY: each field has the type of the C function with its name.
static NEXT: LazyLock<NextFunctions> = LazyLock::new(|| unsafe {
    NextFunctions {
        sigaction: find_next_function(c"sigaction"),
        signal: find_next_function(c"signal"),
        pthread_create: find_next_function(c"pthread_create"),
    }
});

/// # Safety
/// `F` is the type of a pointer to the function `name`.
unsafe fn find_next_function<F>(name: &CStr) -> F {
    // SAFETY: `name` is a C string, and the caller guarantees `F`.
    unsafe {
        let address = libc::dlsym(libc::RTLD_NEXT, name.as_ptr());
        assert!(!address.is_null(), "the C library has no {name:?}");
        std::mem::transmute_copy(&address)
    }
}

/// The action that the process has set for a fatal signal. The kernel holds its mask.
struct ChainedAction {
    handler: AtomicUsize,
    flags: AtomicI32,
}

static CHAINED_ACTIONS: [ChainedAction; FATAL_SIGNALS.len()] =
    [const { ChainedAction { handler: AtomicUsize::new(SIG_DFL), flags: AtomicI32::new(0) } }; _];
/// The process that has called [`install`]. Its forks do not chain actions.
static INSTALLING_PID: OnceLock<u32> = OnceLock::new();
/// Its destructor unmaps a thread's signal stack.
static SIGNAL_STACK_KEY: OnceLock<libc::pthread_key_t> = OnceLock::new();

thread_local! {
    /// The lowest address of this thread's stack, or 0 if that is unknown.
    static STACK_LIMIT: Cell<usize> = const { Cell::new(0) };
    /// The address of this thread's signal stack, if it would have none without this module.
    static ADDED_SIGNAL_STACK: Cell<Option<usize>> = const { Cell::new(None) };
}

/// Installs the crash handler, ahead of the current actions.
pub(super) fn install() {
    INSTALLING_PID.get_or_init(std::process::id);
    // SAFETY: the pointers are to local variables, and each action is the one already set.
    unsafe {
        let mut key = 0;
        if libc::pthread_key_create(&mut key, Some(free_signal_stack)) == 0 {
            SIGNAL_STACK_KEY.get_or_init(|| key);
        }
        for signal in FATAL_SIGNALS {
            let mut action = zeroed();
            set_action(signal, null(), &mut action);
            set_action(signal, &action, null_mut());
        }
    }
}

fn is_installed() -> bool {
    INSTALLING_PID.get() == Some(&std::process::id())
}

fn find_chained_action(signal: c_int) -> Option<&'static ChainedAction> {
    FATAL_SIGNALS.iter().position(|&fatal| fatal == signal).map(|index| &CHAINED_ACTIONS[index])
}

/// Sets the kernel's action for `signal`, bypassing the chain.
pub(super) fn set_kernel_handler(signal: c_int, handler: sighandler_t) {
    // SAFETY: callers pass `SIG_DFL` or a function that takes a signal number.
    unsafe {
        let action = libc::sigaction { sa_sigaction: handler, sa_flags: SA_ONSTACK, ..zeroed() };
        (NEXT.sigaction)(signal, &action, null_mut());
    }
}

/// # Safety
/// That of `sigaction`.
pub unsafe fn set_action(
    signal: c_int,
    action: *const libc::sigaction,
    old_action: *mut libc::sigaction,
) -> c_int {
    let crash_handler = handle_fatal_signal as Handler as sighandler_t;
    // SAFETY: the caller guarantees that each pointer is null or valid.
    unsafe {
        let Some(chained) = find_chained_action(signal) else {
            return (NEXT.sigaction)(signal, action, old_action);
        };
        let (old_handler, old_flags) = (chained.handler.load(SeqCst), chained.flags.load(SeqCst));
        let mut action = action.as_ref().copied();
        // An ignored signal must stay ignored across `exec`.
        if let Some(action) = action.as_mut().filter(|_| is_installed())
            && ![SIG_IGN, crash_handler].contains(&action.sa_sigaction)
        {
            chained.flags.store(action.sa_flags, SeqCst);
            chained.handler.store(action.sa_sigaction, SeqCst);
            action.sa_sigaction = crash_handler;
            action.sa_flags = action.sa_flags & !SA_RESETHAND | SA_SIGINFO | SA_ONSTACK;
        }
        let action = action.as_ref().map_or(null(), std::ptr::from_ref);
        let result = (NEXT.sigaction)(signal, action, old_action);
        if let Some(old) = old_action.as_mut().filter(|old| old.sa_sigaction == crash_handler) {
            (old.sa_sigaction, old.sa_flags) = (old_handler, old_flags);
        }
        result
    }
}

/// # Safety
/// That of `signal`.
pub unsafe fn set_handler(signal: c_int, handler: sighandler_t) -> sighandler_t {
    // SAFETY: the caller guarantees `handler`, and the pointers are to local variables.
    unsafe {
        if find_chained_action(signal).is_none() || handler == libc::SIG_ERR {
            return (NEXT.signal)(signal, handler);
        }
        let action =
            libc::sigaction { sa_sigaction: handler, sa_flags: libc::SA_RESTART, ..zeroed() };
        let mut old_action = zeroed();
        set_action(signal, &action, &mut old_action);
        old_action.sa_sigaction
    }
}

unsafe extern "C-unwind" fn handle_fatal_signal(
    signal: c_int,
    info: *mut siginfo_t,
    context: *mut c_void,
) {
    let Some(chained) = find_chained_action(signal) else { return };
    let (handler, flags) = (chained.handler.load(SeqCst), chained.flags.load(SeqCst));
    // SAFETY: the kernel passes `info` and `context`, and `handler` was set for this signal. The C
    // calling conventions let a handler without `SA_SIGINFO` ignore the last two arguments.
    unsafe {
        let is_fault = signal == libc::SIGSEGV && info.as_ref().is_some_and(|it| it.si_code > 0);
        let fault_address = is_fault.then(|| (*info).si_addr().addr());
        let is_overflow = fault_address.is_some_and(|address| {
            STACK_LIMIT.get() != 0 && address.abs_diff(STACK_LIMIT.get()) < OVERFLOW_DISTANCE
        });
        // Without this module, the kernel would have had no stack to run `handler` on.
        let is_undeliverable = is_overflow
            && (flags & SA_ONSTACK == 0 || ADDED_SIGNAL_STACK.get() == Some(get_signal_stack()));
        let is_fatal = handler == SIG_DFL || is_undeliverable;
        // If `handler` returns, `abort` resets the action by a call that is not interposed.
        if is_installed() && (is_fatal || signal == libc::SIGABRT) {
            stack_recorder::record_crash(fault_address.map(|address| (address, context)), is_fatal);
        }
        if is_fatal {
            set_kernel_handler(signal, SIG_DFL);
            libc::raise(signal);
            return;
        }
        if flags & SA_RESETHAND != 0 {
            chained.handler.store(SIG_DFL, SeqCst);
        }
        transmute::<sighandler_t, Handler>(handler)(signal, info, context);
    }
}

/// # Safety
/// That of `pthread_create`.
pub unsafe fn create_thread(
    thread: *mut c_void,
    attributes: *const c_void,
    routine: StartRoutine,
    argument: *mut c_void,
) -> c_int {
    // SAFETY: the caller guarantees the arguments, and a started thread owns `start`.
    unsafe {
        if !is_installed() {
            return (NEXT.pthread_create)(thread, attributes, routine, argument);
        }
        let start = Box::into_raw(Box::new((routine, argument)));
        let result = (NEXT.pthread_create)(thread, attributes, start_thread, start.cast());
        if result != 0 {
            drop(Box::from_raw(start));
        }
        result
    }
}

/// `pthread_exit` unwinds through this frame, so it holds no value with a destructor.
unsafe extern "C-unwind" fn start_thread(start: *mut c_void) -> *mut c_void {
    // SAFETY: `start` comes from `create_thread`.
    unsafe {
        let (routine, argument) = *Box::from_raw(start.cast::<(StartRoutine, *mut c_void)>());
        prepare_thread(routine);
        routine(argument)
    }
}

fn prepare_thread(routine: StartRoutine) {
    unsafe extern "C" {
        static __executable_start: u8;
        static etext: u8;
    }
    stack_recorder::unblock_signal(stack_recorder::get_recording_signal());
    let own_code = (&raw const __executable_start).addr()..(&raw const etext).addr();
    // Rust's runtime gives its own threads a signal stack.
    let is_rust_thread = own_code.contains(&(routine as usize));
    ADDED_SIGNAL_STACK.set(create_signal_stack().filter(|_| !is_rust_thread));
    // SAFETY: the pointers are to local variables, and `attributes` is initialized before its use.
    unsafe {
        let (mut attributes, mut limit, mut size) = (zeroed(), null_mut(), 0);
        if libc::pthread_getattr_np(libc::pthread_self(), &mut attributes) == 0 {
            libc::pthread_attr_getstack(&attributes, &mut limit, &mut size);
            libc::pthread_attr_destroy(&mut attributes);
            STACK_LIMIT.set(limit.addr());
        }
    }
}

/// The address of this thread's signal stack, or 0 if it has none.
fn get_signal_stack() -> usize {
    // SAFETY: the call only writes to `stack`.
    let stack = unsafe {
        let mut stack: libc::stack_t = zeroed();
        libc::sigaltstack(null(), &mut stack);
        stack
    };
    if stack.ss_flags & libc::SS_DISABLE == 0 { stack.ss_sp.addr() } else { 0 }
}

/// Gives this thread a signal stack unless it has one, and returns the new stack's address.
fn create_signal_stack() -> Option<usize> {
    let key = *SIGNAL_STACK_KEY.get().filter(|_| get_signal_stack() == 0)?;
    let protection = libc::PROT_READ | libc::PROT_WRITE;
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE | libc::MAP_STACK;
    // SAFETY: the mapping is new, and `free_signal_stack` disables it before it unmaps it.
    unsafe {
        let ss_sp = libc::mmap(null_mut(), SIGNAL_STACK_BYTES, protection, flags, -1, 0);
        if ss_sp == libc::MAP_FAILED {
            return None;
        }
        // The first page is a guard, for the next mapping may be another thread's stack.
        libc::mprotect(ss_sp, 1, libc::PROT_NONE);
        let stack = libc::stack_t { ss_sp, ss_flags: 0, ss_size: SIGNAL_STACK_BYTES };
        libc::sigaltstack(&stack, null_mut());
        libc::pthread_setspecific(key, ss_sp);
        Some(ss_sp.addr())
    }
}

unsafe extern "C" fn free_signal_stack(ss_sp: *mut c_void) {
    let disabled = libc::stack_t { ss_sp, ss_flags: libc::SS_DISABLE, ss_size: SIGNAL_STACK_BYTES };
    // SAFETY: `ss_sp` comes from `create_signal_stack`, and is no longer in use when it is unmapped.
    unsafe {
        if get_signal_stack() != ss_sp.addr() || libc::sigaltstack(&disabled, null_mut()) == 0 {
            libc::munmap(ss_sp, SIGNAL_STACK_BYTES);
        }
    }
}
