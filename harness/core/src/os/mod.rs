//! The only code that calls the operating system. No signature here has a platform's type in it,
//! so a port adds a module that exports the same names.
//!
//! `unix` has what POSIX specifies, and `linux` what needs procfs or `memfd_create`.
//! `signal_chain`, `stack_recorder` and `stack_dump` produce backtraces on Linux.

mod linux;
mod signal_chain;
mod stack_dump;
mod stack_recorder;
mod unix;

// Shared libraries.
pub use linux::{ICD_VENDOR_DIRECTORY, OPENCL_LOADER_NAME, list_loaded_libraries};
pub use unix::{SharedLibrary, find_library_containing};

// Worker processes.
pub use linux::{create_self_command, create_shared_memory, find_own_executable};
pub use unix::{Channel, ChildProcess, SharedMemory, connect_to_parent, kill_own_process_group};

// Backtraces and memory checkers.
pub use linux::{
    find_debug_file, is_c_library, is_sanitizer_loaded, is_under_valgrind,
    stop_preloading_sanitizers,
};
pub use stack_dump::{CodeLocation, RecordedThread, StackDump};
pub use stack_recorder::{
    exit_without_recording, install_stack_recorder, mark_calling_thread, record_all_threads,
    wait_for_crashing_thread,
};

/// What [`crate::interpose_signal_functions`] expands to.
#[doc(hidden)]
pub mod interposed {
    pub use super::signal_chain::{create_thread, set_action, set_handler};
}

// Process statistics.
pub use linux::{
    get_peak_resident_bytes, get_resident_bytes, is_process_running, list_run_queue_delays,
};

// Signals and process exit.
pub use unix::{
    exit_immediately, get_signal_name, raise_segfault, register_exit_handler,
    register_interrupt_flag, send_signal, was_terminated_on_request,
};

// Files, standard streams and memory.
pub use linux::get_pipe_path;
pub use unix::{
    MemoryReader, StdoutRedirection, create_symlink, create_temporary_file, flush_c_stdout,
    format_c_scientific, is_executable, map_file, set_executable,
};

/// A signal for [`send_signal`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    /// What Ctrl-C sends.
    Interrupt,
    /// What a job scheduler sends to request an exit.
    Terminate,
    /// Cannot be caught.
    Kill,
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::io::Read;
    use std::process::Command;
    use std::time::Duration;

    fn spawn_shell(script: &str) -> (ChildProcess, Channel) {
        let mut command = Command::new("sh");
        command.args(["-c", script]);
        ChildProcess::spawn(command, &create_shared_memory(8).unwrap()).unwrap()
    }

    #[test]
    fn child_output_is_separate_from_its_channel() {
        let (mut child, mut channel) = spawn_shell("echo output >&2; echo reply >&0");
        let (mut reply, mut output) = (String::new(), Vec::new());
        channel.read_to_string(&mut reply).unwrap();
        child.drain_output(|bytes| output.extend_from_slice(bytes));
        assert_eq!((&*reply, &*output), ("reply\n", &b"output\n"[..]));
        child.kill(Duration::from_mins(1));
    }

    #[test]
    fn killed_child_reports_its_signal() {
        let (mut child, _channel) = spawn_shell("read line");
        assert!(is_process_running(child.id()) && !child.has_exited());
        let status = child.kill(Duration::from_mins(1)).unwrap();
        assert_eq!(get_signal_name(status).unwrap(), "SIGKILL");
        assert!(!was_terminated_on_request(status) && !is_process_running(child.id()));
    }

    #[test]
    fn unmapped_memory_reads_as_zeros() {
        let (reader, bytes) = (MemoryReader::new().unwrap(), [1u8, 2, 3]);
        assert_eq!(reader.read_bytes(bytes.as_ptr() as usize, 3), bytes);
        assert_eq!(reader.read_bytes(8, 5000), [0; 5000]);
    }

    #[test]
    fn symbol_resolves_to_a_loaded_library() {
        let library = SharedLibrary::open("libm.so.6".as_ref()).unwrap();
        let path = find_library_containing(library.find_symbol("cos").unwrap()).unwrap();
        assert!(list_loaded_libraries().contains(&path));
        assert!(library.find_symbol("no_such_symbol").is_err());
    }
}
