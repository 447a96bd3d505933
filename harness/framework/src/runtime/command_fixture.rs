//! One small command with the memory that it accesses, for cases that choose its queue and its wait
//! list and then check when it ran.

use super::command::{Command, Contents, SALT};
use super::{expect_blocked, native_kernel};
use crate::prelude::*;
use clvet_cl::calls::clEnqueueMapBuffer;
use clvet_cl::format::Enum;
use clvet_cl::{UserEvent, enqueue};
use std::cell::{Cell, RefCell};
use std::ptr::{from_ref, null_mut};

const ELEMENT_COUNT: usize = 64;
const BYTE_COUNT: usize = ELEMENT_COUNT * size_of::<u32>();

/// A command that is ready to be enqueued. It reads `src_buffer` or `host`, and writes `dst_buffer`
/// or `host`.
///
/// Its expected effect is computed from the contents at execution time, which
/// [`CommandFixture::randomize_buffers`] changes after the enqueue.
pub struct CommandFixture {
    command: Command,
    dst_buffer: Buffer<u32>,
    src_buffer: Buffer<u32>,
    /// Only map and unmap commands access it, so that nothing writes to mapped memory.
    mapped_buffer: Buffer<u32>,
    mapped_ptr: Cell<*mut c_void>,
    kernel: Option<Kernel>,
    /// Never freed: a command may outlive a case that fails.
    host: &'static [Cell<u32>],
    /// The contents before the command runs.
    initial: RefCell<Contents>,
}

impl CommandFixture {
    /// `source` defines the kernel `mix_in`, which computes [`clvet_oracle::graph::mix`].
    pub fn new(t: &Test, source: &str, command: Command) -> Result<Self, TestError> {
        let [dst_buffer, src_buffer, host] = [(); 3].map(|()| t.generate_random(ELEMENT_COUNT));
        let initial = Contents { dst_buffer, src_buffer, host };
        let create_buffer = |data: &[u32]| Buffer::from_slice(t.queue(), CL_MEM_READ_WRITE, data);
        let mut fixture = Self {
            command,
            src_buffer: create_buffer(&initial.src_buffer)?,
            dst_buffer: create_buffer(&initial.dst_buffer)?,
            mapped_buffer: create_buffer(&initial.host)?,
            mapped_ptr: Cell::new(null_mut()),
            kernel: None,
            host: Cell::from_mut(&mut clvet_core::leak(initial.host.clone())[..])
                .as_slice_of_cells(),
            initial: initial.into(),
        };
        match command {
            Command::Kernel | Command::EmptyKernel | Command::Task => {
                let kernel = fixture.kernel.insert(t.build_kernel(source, "mix_in")?);
                kernel.set_args(&[&fixture.dst_buffer, &fixture.src_buffer, &SALT])?;
            }
            Command::Unmap => fixture.enqueue_map(t.queue(), &[])?.wait()?,
            _ => {}
        }
        Ok(fixture)
    }

    /// Writes new contents to both buffers through the shared queue. A command that has run too
    /// early then has the wrong effect, and one that is about to run too early has had time to.
    pub fn randomize_buffers(&self, t: &Test) -> TestResult {
        let Contents { dst_buffer, src_buffer, .. } = &mut *self.initial.borrow_mut();
        for (buffer, data) in [(&self.dst_buffer, dst_buffer), (&self.src_buffer, src_buffer)] {
            *data = t.generate_random(ELEMENT_COUNT);
            buffer.write(0, data)?;
        }
        Ok(t.queue().finish()?)
    }

    fn enqueue_map(&self, queue: &Queue, wait_list: &[&Event]) -> clvet_cl::Result<Event> {
        let mut call = clEnqueueMapBuffer {
            command_queue: queue.raw(),
            buffer: self.mapped_buffer.raw(),
            map_flags: CL_MAP_READ,
            size: BYTE_COUNT,
            ..Default::default()
        };
        // SAFETY: the objects are live, and the range is the whole buffer.
        let (mapped_ptr, event) = unsafe { Event::enqueue_map(&mut call, wait_list) }?;
        self.mapped_ptr.set(mapped_ptr);
        Ok(event)
    }

    fn enqueue_unmap(&self, queue: &Queue, wait_list: &[&Event]) -> clvet_cl::Result<Event> {
        let (queue, buffer) = (queue.raw(), self.mapped_buffer.raw());
        // SAFETY: `mapped_ptr` is a mapping of `buffer`.
        unsafe {
            enqueue!(clEnqueueUnmapMemObject(queue, buffer, self.mapped_ptr.get()), wait_list)
        }
    }

    /// Enqueues the command without blocking, and flushes the queue.
    pub fn enqueue(&self, queue: &Queue, wait_list: &[&Event]) -> Result<Event, TestError> {
        let (raw_queue, dst, src) = (queue.raw(), self.dst_buffer.raw(), self.src_buffer.raw());
        let host = self.host.as_ptr().cast_mut().cast();
        let (origin, region) = ([0usize; 3], [BYTE_COUNT / 4, 2, 2]);
        let (zero, region, pattern) = (origin.as_ptr(), region.as_ptr(), from_ref(&SALT).cast());
        let kernel = || self.kernel.as_ref().expect("a launch has a kernel");
        // SAFETY: the objects are live, and each buffer and `host` have `BYTE_COUNT` bytes.
        let event = unsafe {
            match self.command {
                Command::Write => enqueue!(
                    clEnqueueWriteBuffer(raw_queue, dst, 0, 0, BYTE_COUNT, host),
                    wait_list
                ),
                Command::Read => {
                    enqueue!(clEnqueueReadBuffer(raw_queue, src, 0, 0, BYTE_COUNT, host), wait_list)
                }
                Command::Copy => {
                    enqueue!(clEnqueueCopyBuffer(raw_queue, src, dst, 0, 0, BYTE_COUNT), wait_list)
                }
                Command::WriteRect => enqueue!(
                    clEnqueueWriteBufferRect(
                        raw_queue, dst, 0, zero, zero, region, 0, 0, 0, 0, host
                    ),
                    wait_list
                ),
                Command::ReadRect => enqueue!(
                    clEnqueueReadBufferRect(
                        raw_queue, src, 0, zero, zero, region, 0, 0, 0, 0, host
                    ),
                    wait_list
                ),
                Command::CopyRect => enqueue!(
                    clEnqueueCopyBufferRect(raw_queue, src, dst, zero, zero, region, 0, 0, 0, 0),
                    wait_list
                ),
                Command::Fill => enqueue!(
                    clEnqueueFillBuffer(raw_queue, dst, pattern, 4, 0, BYTE_COUNT),
                    wait_list
                ),
                Command::Map => self.enqueue_map(queue, wait_list),
                Command::Unmap => self.enqueue_unmap(queue, wait_list),
                Command::Migrate => {
                    enqueue!(clEnqueueMigrateMemObjects(raw_queue, 1, &dst, 0), wait_list)
                }
                Command::Kernel => {
                    queue.enqueue_kernel(kernel(), Range::new([ELEMENT_COUNT]), wait_list)
                }
                Command::EmptyKernel => queue.enqueue_kernel(kernel(), Range::new([0]), wait_list),
                Command::Task => queue.enqueue_task(kernel(), wait_list),
                Command::Native => native_kernel::enqueue_copy(
                    queue,
                    &self.dst_buffer,
                    &self.src_buffer,
                    wait_list,
                ),
                Command::Marker => queue.enqueue_marker(wait_list),
                Command::Barrier => queue.enqueue_barrier(wait_list),
            }
        }?;
        queue.flush()?;
        Ok(event)
    }

    /// Expects the effect of the completed command on the latest contents, and no other change.
    pub fn expect_effect(&self, t: &Test) -> TestResult {
        let mut expected = self.initial.borrow().clone();
        self.command.apply_to(&mut expected);
        if self.command == Command::Map {
            let mapped_ptr = self.mapped_ptr.get().cast::<[u32; ELEMENT_COUNT]>();
            t.expect(!mapped_ptr.is_null(), || "clEnqueueMapBuffer returned NULL".into())?;
            // SAFETY: the map command is complete, and covers `ELEMENT_COUNT` elements.
            let mapped = unsafe { mapped_ptr.read_unaligned() };
            self.enqueue_unmap(t.queue(), &[])?.wait()?;
            t.expect_eq("the region that clEnqueueMapBuffer mapped", &mapped, &expected.host)?;
        }
        t.expect_eq(&self.format_label("host memory"), &self.read_host(), &expected.host)?;
        t.expect_eq(
            &self.format_label("dst_buffer"),
            &self.dst_buffer.read()?,
            &expected.dst_buffer,
        )
    }

    /// Expects the command, whose event is `event`, to stay blocked until this completes `gate`,
    /// and then to have its effect.
    pub fn expect_waits_for(&self, t: &Test, gate: &UserEvent, event: &Event) -> TestResult {
        self.randomize_buffers(t)?;
        expect_blocked(t, "the dependent command", event)?;
        gate.complete()?;
        event.wait()?;
        self.expect_effect(t)
    }

    /// Expects the initial contents in host memory. It makes no call to the driver.
    pub fn expect_host_unchanged(&self, t: &Test) -> TestResult {
        let label = self.format_label("host memory");
        t.expect_eq(&label, &self.read_host(), &self.initial.borrow().host)
    }

    fn format_label(&self, memory_name: &str) -> String {
        format!("{memory_name} of {}", Enum(self.command.get_command_type()))
    }

    fn read_host(&self) -> Vec<u32> {
        self.host.iter().map(Cell::get).collect()
    }
}
