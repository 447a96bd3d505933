//! The recorder, which runs in a worker.

mod commands;
mod dispatch;
mod extent;
mod memory;

use crate::parameter::is_query;
use crate::trace::{Call, Event, MAX_TRACE_MIB, Pointee, Return, Usage, decode_words};
use clvet_cl::raw::Entry;
use clvet_cl::sys::*;
use clvet_cl::{Device, Queue, hook};
use clvet_core::decode_bits;
use clvet_core::failure_info::FailureInfo;
use commands::Commands;
use extent::Images;
pub(crate) use extent::decode_image_desc;
use memory::{HostMemoryReader, MemoryTracker};
use std::any::Any;
use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::ThreadId;

/// Records every later call of this process in a new file. `queue` is the one that cases share.
pub fn start(path: &Path, queue: &Queue) -> io::Result<()> {
    let mut log = Log { file: File::create(path)?, data_size: 0 };
    let [platform, device, context, raw] =
        [queue.device().platform(), queue.device().raw(), queue.context().raw(), queue.raw()]
            .map(|object| object as u64);
    log.write(&Event::Start { platform, device, context, queue: raw });
    let state = State {
        log,
        reader: HostMemoryReader::new()?,
        thread: std::thread::current().id(),
        call_count: 0,
        active_calls: HashMap::new(),
        memory: MemoryTracker::default(),
        commands: Commands::default(),
        images: Images::default(),
        binary_sizes: HashMap::new(),
    };
    if !hook::install(Box::new(Recorder(Mutex::new(state)))) {
        return Err(io::Error::other("calls are being recorded already"));
    }
    // Cases also check the properties that were queried when the device was opened.
    // SAFETY: the device is live, and the result is not kept.
    unsafe { Device::new(queue.device().raw()) }.map_err(io::Error::other)?;
    hook::get_installed().inspect(|hook| hook.record_annotation(&Event::CaseStart));
    Ok(())
}

/// Marks the end of a subcase, if calls are being recorded.
pub fn record_subcase_end(subcase: usize) {
    if let Some(hook) = hook::get_installed() {
        hook.record_annotation(&Event::SubcaseEnd(subcase));
    }
}

/// Unbuffered, so that a crash loses nothing.
struct Log {
    file: File,
    /// The number of bytes of memory that it contains.
    data_size: usize,
}

impl Log {
    fn is_full(&self) -> bool {
        self.data_size > MAX_TRACE_MIB << 20
    }

    fn write(&mut self, event: &Event) {
        let mut line = serde_json::to_vec(event).expect("an event has only plain data");
        line.push(b'\n');
        self.file.write_all(&line).expect("cannot write the recording");
    }

    fn write_data(&mut self, len: usize, event: &Event) {
        if !self.is_full() {
            self.data_size += len + 64;
            self.write(if self.is_full() { &Event::Overflow } else { event });
        }
    }
}

struct Recorder(Mutex<State>);

struct State {
    log: Log,
    reader: HostMemoryReader,
    /// The thread that runs the case.
    thread: ThreadId,
    call_count: usize,
    /// The calls that have not returned.
    active_calls: HashMap<usize, Call>,
    memory: MemoryTracker,
    commands: Commands,
    images: Images,
    /// The last value of `CL_PROGRAM_BINARY_SIZES` for each program.
    binary_sizes: HashMap<u64, Vec<u64>>,
}

impl Recorder {
    fn lock_state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The bits of an argument or a result, which is a number, a pointer or nothing.
fn read_bits(value: &dyn Any) -> u64 {
    let start = std::ptr::from_ref(value).cast::<u8>();
    // SAFETY: numbers and pointers have no padding.
    decode_bits(unsafe { std::slice::from_raw_parts(start, size_of_val(value)) })
}

impl hook::CallHook for Recorder {
    fn accepts(&self, _: Entry) -> bool {
        true
    }

    unsafe fn enter(&self, entry: Entry, args: &[&dyn Any]) -> usize {
        let mut state = self.lock_state();
        state.call_count += 1;
        if !state.log.is_full() {
            state.enter(entry, args.iter().map(|&arg| read_bits(arg)).collect());
        }
        state.call_count
    }

    fn leave(&self, call: usize, result: &dyn Any, code: i32) {
        let mut state = self.lock_state();
        if let Some(call) = state.active_calls.remove(&call) {
            state.leave(&call, read_bits(result), code);
        }
    }

    fn record_annotation(&self, annotation: &dyn Any) {
        let State { log, memory, reader, .. } = &mut *self.lock_state();
        if let Some(event) = annotation.downcast_ref() {
            log.write(event);
        }
        let Some(failure_info) = annotation.downcast_ref::<FailureInfo>() else { return };
        match failure_info {
            FailureInfo::Diagnostic(true) => {
                (log.data_size, *memory) = (0, memory.create_successor())
            }
            FailureInfo::Bytes { .. } => memory.log_final_contents(reader, log),
            _ => {}
        }
        log.write(&Event::FailureInfo(failure_info.clone()));
    }
}

impl State {
    fn enter(&mut self, entry: Entry, values: Vec<u64>) {
        let is_nested = self.active_calls.values().any(|call| !call.is_off_thread);
        let is_off_thread = is_nested || std::thread::current().id() != self.thread;
        let (id, pointees) = (self.call_count, BTreeMap::new());
        let mut call = Call { id, entry: entry as usize, values, pointees, is_off_thread };
        extent::read_arguments(&mut call, &self.reader);
        if !is_off_thread {
            self.memory.log_changes(&self.commands, true, &self.reader, &mut self.log);
            self.resolve_pointers(&mut call);
        }
        let get_size = |pointee: &Pointee| match pointee {
            Pointee::Bytes(bytes) => bytes.len(),
            Pointee::Strings(strings) => strings.iter().flatten().map(Vec::len).sum(),
            _ => 0,
        };
        self.log
            .write_data(call.pointees.values().map(get_size).sum(), &Event::Enter(call.clone()));
        self.active_calls.insert(id, call);
    }

    /// Finds or adds the block of each pointer to memory.
    fn resolve_pointers(&mut self, call: &mut Call) {
        let (entry, id) = (call.entry(), call.id);
        let len = self.images.compute_host_extent(call);
        let uses_host_ptr = call.get("flags") & CL_MEM_USE_HOST_PTR != 0;
        let is_read = entry.name().starts_with("clEnqueueRead");
        for (index, parameter) in
            call.parameters().filter(|&(index, _)| call.values[index] != 0).collect::<Vec<_>>()
        {
            let mut locate = |address, len, usage| {
                self.memory.resolve_pointer(address, len, usage, id, &self.reader, &mut self.log)
            };
            let is_list = ["svm_pointers", "args_mem_loc"].contains(&parameter.name)
                || entry == Entry::clSetKernelExecInfo
                    && parameter.pointer_depth == 1
                    && [CL_KERNEL_EXEC_INFO_SVM_PTRS, CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL]
                        .contains(&(call.get("param_name") as cl_uint));
            if parameter.is_memory(entry) {
                let usage = match parameter.name {
                    "host_ptr" if uses_host_ptr => Usage::HostPtr,
                    "dst_ptr" | "svm_ptr" => Usage::Target,
                    "ptr" if is_read => Usage::Target,
                    _ => Usage::Source,
                };
                call.pointees
                    .insert(index, Pointee::Location(locate(call.values[index], len, usage)));
            } else if is_list {
                let convert = |address| (address != 0).then(|| locate(address, 0, Usage::Source));
                let locations = call.get_list(parameter.name).into_iter().map(convert).collect();
                call.pointees.insert(index, Pointee::Locations(locations));
            }
        }
    }

    fn leave(&mut self, call: &Call, result: u64, code: i32) {
        let output = |(index, parameter): (usize, crate::parameter::Parameter)| match call
            .pointees
            .get(&index)
        {
            Some(Pointee::Bytes(initial_value)) if parameter.is_output() => {
                Some((index, self.reader.read_bytes(call.values[index], initial_value.len())))
            }
            _ => None,
        };
        let outputs: BTreeMap<_, _> = call.parameters().filter_map(output).collect();
        let mut returned = Return { call: call.id, result, code, outputs, binaries: Vec::new() };
        if call.entry() == Entry::clGetProgramInfo && code == CL_SUCCESS {
            returned.binaries = self.read_binaries(call, &returned);
        }
        let len = returned.outputs.values().chain(&returned.binaries).map(Vec::len).sum();
        self.log.write_data(len, &Event::Leave(returned.clone()));
        if code == CL_SUCCESS {
            self.images.record_call(call, result);
            self.commands.record_call(call, &returned);
        }
        if call.is_off_thread {
            return;
        }
        let mapped = self.images.compute_mapped_extent(call, &returned);
        self.memory.update_lifetimes(call, &returned, mapped, &mut self.log);
        if !is_query(call.entry()) || call.entry() == Entry::clGetEventInfo {
            self.memory.log_changes(&self.commands, false, &self.reader, &mut self.log);
        }
    }

    fn read_binaries(&mut self, call: &Call, returned: &Return) -> Vec<Vec<u8>> {
        let param_value = decode_words(returned.output(call, "param_value"), size_of::<usize>());
        let sizes = self.binary_sizes.entry(call.get("program")).or_default();
        match call.get("param_name") as cl_uint {
            CL_PROGRAM_BINARY_SIZES if !param_value.is_empty() => *sizes = param_value,
            CL_PROGRAM_BINARIES => {
                let convert = param_value.iter().zip(&*sizes);
                return convert
                    .map(|(&address, &len)| self.reader.read_bytes(address, len as usize))
                    .collect();
            }
            _ => {}
        }
        Vec::new()
    }
}
