//! Device memory with a host model: allocation, submission of commands, and comparison.

use crate::memory::{
    HostBytes, Span, Storage, Svm, SvmGranularity, View, create_sub_buffer, expect_command_type,
    get_base_address_alignment,
};
use crate::prelude::*;
use clvet_cl::calls::Call;
use clvet_cl::format::{Enum, ExecutionStatus, MemFlags};
use clvet_cl::{Object, ObjectKind, UserEvent, execute_for_pointer};
use std::collections::HashMap;
use std::ptr::null_mut;
use std::sync::Arc;

/// The driver object or address of a [`View`].
enum Handle {
    Buffer(Buffer<u8>),
    Svm(SvmGranularity, *mut c_void),
}

/// One allocation, which any number of views share.
pub(crate) struct BackingStore {
    model: Vec<u8>,
    /// The `host_ptr` of a buffer with `CL_MEM_USE_HOST_PTR`.
    pub host_ptr: Option<Arc<HostBytes>>,
    /// The view of the whole allocation.
    pub root: View,
    is_host_readable: bool,
    _svm: Option<Svm>,
}

/// Host memory that a command uses, and its expected contents once the command is complete.
pub(crate) struct Transfer {
    pub label: String,
    pub host: HostBytes,
    pub expected: Vec<u8>,
}

/// Buffers and SVM allocations with a host model of their bytes. Commands take effect in the order
/// of submission, on whichever queue.
pub struct ShadowMemory<'b, 't> {
    pub(crate) t: &'b Test<'t>,
    /// The value of the `blocking_*` parameter, for the commands that have one.
    pub blocking: bool,
    /// The index of the queue that gets the next command.
    pub queue_index: usize,
    pub(crate) queues: Vec<Queue>,
    /// The key is the queue index, and whether the arguments are SVM pointers.
    pub(crate) kernels: HashMap<(usize, bool), Kernel>,
    /// The list arguments of migrations. The specification does not say when they may be reused.
    pub(crate) migration_lists: Vec<Vec<usize>>,
    pub(crate) kernel_source: &'b str,
    handles: Vec<Handle>,
    pub(crate) stores: Vec<BackingStore>,
    pub(crate) transfers: Vec<Transfer>,
    /// Whether each command waits for the event of the previous one.
    chains_events: bool,
    events: Vec<(cl_command_type, Event)>,
    /// The user event that blocks commands, and the index in `events` of the first blocked one.
    blocker: Option<(UserEvent, usize)>,
    /// A line for each view, for failure messages.
    view_descriptions: Vec<String>,
    /// A line for each command since the last verification, for failure messages.
    command_log: Vec<String>,
}

impl<'b, 't> ShadowMemory<'b, 't> {
    /// Uses the shared queue, and no events. `kernel_source` defines the kernel `scramble`.
    pub fn new(t: &'b Test<'t>, kernel_source: &'b str) -> Self {
        let mut memory = Self::with_queues(t, kernel_source, vec![t.queue().clone()]);
        memory.chains_events = false;
        memory
    }

    /// Uses `queues`, which are in one context, and orders the commands by events.
    pub fn with_queues(t: &'b Test<'t>, kernel_source: &'b str, queues: Vec<Queue>) -> Self {
        Self {
            t,
            blocking: false,
            queue_index: 0,
            kernels: HashMap::new(),
            migration_lists: Vec::new(),
            queues,
            kernel_source,
            handles: Vec::new(),
            stores: Vec::new(),
            transfers: Vec::new(),
            chains_events: true,
            events: Vec::new(),
            blocker: None,
            view_descriptions: Vec::new(),
            command_log: Vec::new(),
        }
    }

    pub(crate) fn queue(&self) -> &Queue {
        &self.queues[self.queue_index]
    }

    fn add_view(
        &mut self,
        store_index: usize,
        origin: usize,
        len: usize,
        handle: Handle,
        description: &str,
    ) -> View {
        let view = View { id: self.handles.len(), store_index, origin, len };
        self.handles.push(handle);
        self.view_descriptions.push(format!("{view} is {len} bytes of {description}"));
        view
    }

    /// Allocates `len` bytes with random contents.
    pub fn allocate(&mut self, storage: Storage, len: usize) -> Result<View, TestError> {
        match storage {
            Storage::Device => self.create_buffer(CL_MEM_READ_WRITE, len),
            Storage::CopyHostPtr => self.create_buffer(CL_MEM_COPY_HOST_PTR, len),
            Storage::AllocHostPtr => self.create_buffer(CL_MEM_ALLOC_HOST_PTR, len),
            Storage::UseHostPtr => self.create_buffer(CL_MEM_USE_HOST_PTR, len),
            Storage::UseUnalignedHostPtr => {
                self.create_misaligned_buffer(CL_MEM_USE_HOST_PTR, len, 1)
            }
            Storage::Svm(granularity) => self.allocate_svm(granularity, len),
        }
    }

    fn allocate_svm(&mut self, granularity: SvmGranularity, len: usize) -> Result<View, TestError> {
        let svm = Svm::new(self.queue(), granularity, len)?;
        let handle = Handle::Svm(granularity, svm.get_pointer(0));
        let root = self.add_view(self.stores.len(), 0, len, handle, granularity.name());
        self.stores.push(BackingStore {
            model: vec![0; len],
            host_ptr: None,
            root,
            is_host_readable: true,
            _svm: Some(svm),
        });
        self.write(root.full_span())?;
        Ok(root)
    }

    /// Creates a buffer, and initialises it with random bytes in a way that `flags` allows.
    pub fn create_buffer(&mut self, flags: cl_mem_flags, len: usize) -> Result<View, TestError> {
        self.create_misaligned_buffer(flags, len, 0)
    }

    /// `host_ptr`, if `flags` requires one, is `misalignment` bytes after a page boundary.
    fn create_misaligned_buffer(
        &mut self,
        flags: cl_mem_flags,
        len: usize,
        misalignment: usize,
    ) -> Result<View, TestError> {
        let (model, mut host_ptr) = (self.t.generate_random::<u8>(len), None);
        let buffer = if flags & CL_MEM_USE_HOST_PTR != 0 {
            let host = host_ptr.insert(Arc::new(HostBytes::new(&model, misalignment)));
            host.create_buffer(self.queue(), flags)?
        } else if flags & CL_MEM_COPY_HOST_PTR != 0 {
            let host = HostBytes::new(&model, misalignment);
            // SAFETY: `host` has `len` bytes, and outlives the call.
            let buffer =
                unsafe { Buffer::create(self.queue(), flags, len, host.get_pointer(0).cast()) };
            host.overwrite();
            buffer?
        } else {
            Buffer::new(self.queue(), flags, len)?
        };
        let description = format!("a buffer with flags = {}", MemFlags(flags));
        let root = self.add_view(self.stores.len(), 0, len, Handle::Buffer(buffer), &description);
        let is_host_readable = flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS) == 0;
        self.stores.push(BackingStore { model, host_ptr, root, is_host_readable, _svm: None });
        match flags {
            _ if flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR) != 0 => {}
            _ if flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS) != 0 => {
                let staging = self.allocate(Storage::CopyHostPtr, len)?;
                self.copy(staging.full_span(), root.full_span())?;
            }
            _ => self.write(root.full_span())?,
        }
        Ok(root)
    }

    /// The alignment in bytes that a sub-buffer's origin must have for the devices of all queues.
    pub fn get_alignment(&self) -> Result<usize, TestError> {
        self.queues
            .iter()
            .try_fold(1, |max, queue| Ok(max.max(get_base_address_alignment(queue.device())?)))
    }

    pub fn create_sub_buffer(&mut self, span: Span) -> Result<View, TestError> {
        let buffer = create_sub_buffer(self.get_buffer(span.view), 0, span.get_store_range())?;
        let (handle, description) = (Handle::Buffer(buffer), format!("a sub-buffer at {span}"));
        Ok(self.add_view(span.view.store_index, span.offset, span.len, handle, &description))
    }

    /// Creates a sub-buffer of `len` bytes in the middle of a new buffer.
    pub fn create_interior_sub_buffer(
        &mut self,
        storage: Storage,
        len: usize,
    ) -> Result<View, TestError> {
        let origin = 3 * self.get_alignment()?;
        let parent = self.allocate(storage, origin + len + origin + 1)?;
        self.create_sub_buffer(parent.span(origin, len))
    }

    /// Creates a buffer whose `host_ptr` is the SVM allocation `svm`.
    pub fn create_buffer_from_svm(&mut self, svm: View) -> Result<View, TestError> {
        self.wait()?;
        let start =
            self.get_svm_pointer(svm.full_span()).expect("`svm` is an SVM allocation").cast();
        // SAFETY: the allocation is freed after the buffer is released.
        let buffer = unsafe { Buffer::create(self.queue(), CL_MEM_USE_HOST_PTR, svm.len, start) }?;
        let description = format!("a buffer with host_ptr = {svm}");
        Ok(self.add_view(svm.store_index, 0, svm.len, Handle::Buffer(buffer), &description))
    }

    pub fn get_buffer(&self, view: View) -> &Buffer<u8> {
        match &self.handles[view.id] {
            Handle::Buffer(buffer) => buffer,
            Handle::Svm(..) => panic!("{view} is not a buffer"),
        }
    }

    /// The address of `span`, or `None` if its view is a buffer.
    pub(crate) fn get_svm_pointer(&self, span: Span) -> Option<*mut c_void> {
        match self.handles[span.view.id] {
            Handle::Svm(_, start) => Some(start.wrapping_byte_add(span.offset)),
            Handle::Buffer(_) => None,
        }
    }

    pub(crate) fn get_granularity(&self, view: View) -> Option<SvmGranularity> {
        match self.handles[view.id] {
            Handle::Svm(granularity, _) => Some(granularity),
            Handle::Buffer(_) => None,
        }
    }

    pub(crate) fn get_model(&mut self, span: Span) -> &mut [u8] {
        &mut self.stores[span.view.store_index].model[span.get_store_range()]
    }

    /// The offset from a page boundary of the host memory of the current command.
    pub(crate) fn get_misalignment(&self) -> usize {
        [0, 1, 4, 0, 67][self.command_log.len() % 5]
    }

    pub(crate) fn record_command(&mut self, mut description: String) {
        if self.queues.len() > 1 {
            description += &format!(" on queue {}", self.queue_index);
        }
        if self.blocking {
            description += " (blocking)";
        }
        self.command_log.push(description);
    }

    /// Makes the next command, and so all later ones, wait for a user event until the next
    /// `verify`. None of them may block or map. Panics unless commands are ordered by events.
    pub fn block_commands(&mut self) -> TestResult {
        self.wait()?;
        assert!(self.chains_events);
        self.blocker = Some((UserEvent::new(self.queue().context())?, self.events.len()));
        Ok(())
    }

    /// Sets the queue, blocking flag, wait list, `event` and `errcode_ret` of `call`, and invokes
    /// it. Returns the pointer that it returns, or else null.
    ///
    /// # Safety
    /// The other arguments are valid until the command is complete.
    pub(crate) unsafe fn submit(
        &mut self,
        command_type: cl_command_type,
        call: &mut (dyn Call + 'static),
    ) -> Result<*mut c_void, TestError> {
        let previous = self.events.last().map(|(_, event)| event).into_iter();
        let blocker = self.blocker.as_ref().filter(|(_, first)| *first == self.events.len());
        let wait_list: Vec<_> =
            previous.chain(blocker.map(|(event, _)| &**event)).map(Event::raw).collect();
        let (name, mut event, mut code) = (call.entry().name(), null_mut(), CL_SUCCESS);
        call.set_if_present("command_queue", self.queue().raw());
        call.set_if_present("blocking", cl_bool::from(self.blocking));
        call.set_if_present("errcode_ret", &raw mut code);
        if !wait_list.is_empty() {
            call.set_if_present("num_events_in_wait_list", wait_list.len() as cl_uint);
            call.set_if_present("event_wait_list", wait_list.as_ptr());
        }
        if self.chains_events {
            call.set_if_present::<*mut cl_event>("event", &raw mut event);
        }
        // SAFETY: the caller guarantees the arguments that are not set here.
        let pointer =
            unsafe { execute_for_pointer(call) }.map_err(|error| self.append_log(error.into()))?;
        if self.chains_events {
            // SAFETY: the command was enqueued, so `event` is its event.
            let event =
                unsafe { Event::from_object(Object::adopt(ObjectKind::Event, name, event)?) };
            self.events.push((command_type, event));
            self.queue().flush()?;
        }
        Ok(pointer)
    }

    /// Unblocks the commands, and waits for all of them.
    pub(crate) fn wait(&mut self) -> TestResult {
        if let Some((user_event, first_index)) = self.blocker.take() {
            for (command_type, event) in &self.events[first_index..] {
                let status = event.get_status()?;
                let format_message = || {
                    format!(
                        "CL_EVENT_COMMAND_EXECUTION_STATUS of a {} is {} while a user event that \
                         the command depends on is CL_SUBMITTED",
                        Enum(*command_type),
                        ExecutionStatus(status)
                    )
                };
                let result = self.t.expect(status > CL_COMPLETE, format_message);
                result.map_err(|error| self.append_log(error))?;
            }
            user_event.complete()?;
        }
        let result = match self.events.last() {
            Some((_, event)) => event.wait(),
            None => self.queue().finish(),
        };
        result.map_err(|error| self.append_log(error.into()))
    }

    /// Appends the views and the recent commands to `error`.
    pub(crate) fn append_log(&self, error: TestError) -> TestError {
        let (views, commands) =
            (self.view_descriptions.join("\n  "), self.command_log.join("\n  "));
        error.append_lines(&format!("where\n  {views}\nafter\n  {commands}"))
    }

    pub(crate) fn verify_transfer(
        &self,
        Transfer { label, host, expected }: &Transfer,
    ) -> TestResult {
        let result = self.t.expect_eq(label, &host.to_vec(), expected);
        result.and_then(|()| host.check_guards(label, [])).map_err(|error| self.append_log(error))
    }

    /// Expects every transfer so far, and every byte of every backing store, to match the model.
    pub fn verify(&mut self) -> TestResult {
        self.wait()?;
        for store_index in 0..self.stores.len() {
            let BackingStore { mut root, is_host_readable, .. } = self.stores[store_index];
            if !is_host_readable {
                let staging = self.allocate(Storage::CopyHostPtr, root.len)?;
                self.copy(root.full_span(), staging.full_span())?;
                root = staging;
            }
            self.read(root.full_span())?;
        }
        self.wait()?;
        for transfer in std::mem::take(&mut self.transfers) {
            self.verify_transfer(&transfer)?;
        }
        for BackingStore { host_ptr, root, .. } in &self.stores {
            if let Some(host) = host_ptr {
                let result = host.check_guards(&format!("host_ptr of {root}"), []);
                result.map_err(|error| self.append_log(error))?;
            }
        }
        self.command_log.clear();
        Ok(())
    }

    /// Expects the event of each command to have the command's type and to be `CL_COMPLETE`.
    pub fn expect_events(&mut self) -> TestResult {
        self.wait()?;
        self.queues.iter().try_for_each(Queue::finish)?;
        self.events.iter().try_for_each(|&(command_type, ref event)| {
            expect_command_type(self.t, event, command_type)?;
            let status = event.get_status()?;
            self.t.expect(status == CL_COMPLETE, || {
                format!(
                    "CL_EVENT_COMMAND_EXECUTION_STATUS of a {} is [{}] after clFinish, expected \
                     CL_COMPLETE",
                    Enum(command_type),
                    ExecutionStatus(status)
                )
            })
        })
    }
}

impl Drop for ShadowMemory<'_, '_> {
    /// Commands finish before their memory is freed, and sub-buffers are released before parents.
    fn drop(&mut self) {
        self.blocker.take();
        self.queues.iter().for_each(|queue| drop(queue.finish()));
        self.events.clear();
        self.kernels.clear();
        while self.handles.pop().is_some() {}
    }
}
