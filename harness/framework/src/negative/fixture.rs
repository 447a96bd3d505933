//! Owns the memory and the objects of one call of a negative test, and its postconditions.

use crate::{Test, TestError, TestResult};
use clvet_cl::sys::*;
use clvet_cl::{Buffer, Queue, UserEvent};
use std::any::Any;
use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

/// The extra bytes of a host allocation, so that a wrongly accepted call stays in bounds.
const PADDING_SIZE: usize = 4096;

type Postcondition = Box<dyn FnOnce(&Test) -> TestResult>;
type Cleanup = Box<dyn FnOnce(bool) -> clvet_cl::Result<()>>;

/// Dereferences to the [`Test`]. Everything in it lives until the call has returned and the queue
/// is finished, so it must hold no user event that blocks a command.
pub struct CallFixture<'s, 't> {
    test: &'s Test<'t>,
    owned: RefCell<Vec<Rc<dyn Any>>>,
    /// The address ranges that stay readable while the fixture exists.
    pub(super) allocations: RefCell<Vec<Range<usize>>>,
    postconditions: RefCell<Vec<Postcondition>>,
    cleanups: RefCell<Vec<Cleanup>>,
}

impl<'t> std::ops::Deref for CallFixture<'_, 't> {
    type Target = Test<'t>;

    fn deref(&self) -> &Test<'t> {
        self.test
    }
}

impl<'s, 't> CallFixture<'s, 't> {
    pub(super) fn new(test: &'s Test<'t>) -> Self {
        Self {
            test,
            owned: Vec::new().into(),
            allocations: Vec::new().into(),
            postconditions: Vec::new().into(),
            cleanups: Vec::new().into(),
        }
    }

    /// Keeps `value` alive until the fixture is dropped.
    pub fn keep_alive<T: 'static>(&self, value: T) -> Rc<T> {
        let value = Rc::new(value);
        self.owned.borrow_mut().push(value.clone());
        self.record_allocation(&*value);
        value
    }

    fn record_allocation<T: ?Sized>(&self, value: &T) {
        let address = std::ptr::from_ref(value).cast::<u8>() as usize;
        self.allocations.borrow_mut().push(address..address + size_of_val(value));
    }

    fn allocate_cells<T: Copy + 'static>(&self, values: &[T]) -> Rc<Vec<Cell<T>>> {
        let cells = self.keep_alive(values.iter().copied().map(Cell::new).collect::<Vec<_>>());
        self.record_allocation(cells.as_slice());
        cells
    }

    /// A copy of `values` that the call may read and write.
    pub fn allocate_list<T: Copy + 'static>(&self, values: &[T]) -> *mut T {
        self.allocate_cells(values).as_ptr().cast_mut().cast()
    }

    /// Adds a check that must hold after the call was rejected. Its failure is advisory, unless
    /// `check` gives it a rule with [`TestError::with_rule`].
    pub fn add_postcondition(&self, check: impl FnOnce(&Test) -> TestResult + 'static) {
        self.postconditions.borrow_mut().push(Box::new(check));
    }

    /// Runs `cleanup` at the end, with whether the call succeeded.
    pub fn add_cleanup(&self, cleanup: impl FnOnce(bool) -> clvet_cl::Result<()> + 'static) {
        self.cleanups.borrow_mut().push(Box::new(cleanup));
    }

    /// `len` random bytes on the host, aligned for any type, that a rejected call must not change.
    pub fn allocate_host(&self, len: usize) -> *mut c_void {
        const ALIGNMENT: usize = 128;
        let expected = self.generate_random::<u8>(len + PADDING_SIZE + ALIGNMENT);
        let cells = self.allocate_cells(&expected);
        let start = cells.as_ptr().cast_mut();
        self.add_postcondition(move |t| {
            let actual: Vec<_> = cells.iter().map(Cell::get).collect();
            t.expect_eq("the host memory of the call (with its padding)", &actual, &expected)
        });
        start.wrapping_add(start.align_offset(ALIGNMENT)).cast()
    }

    /// A buffer of `len` random bytes that a rejected call must not change.
    pub fn create_buffer(&self, flags: cl_mem_flags, len: usize) -> Result<cl_mem, TestError> {
        Ok(self.create_buffer_on(self.queue(), flags, len)?.raw())
    }

    /// Like [`CallFixture::create_buffer`], in another context.
    pub fn create_foreign_buffer(&self, len: usize) -> Result<cl_mem, TestError> {
        Ok(self.create_buffer_on(self.get_foreign_queue()?, CL_MEM_READ_WRITE, len)?.raw())
    }

    /// Like [`CallFixture::create_buffer`], in the context of `queue`.
    pub fn create_buffer_on(
        &self,
        queue: &Queue,
        flags: cl_mem_flags,
        len: usize,
    ) -> Result<Rc<Buffer<u8>>, TestError> {
        let expected = self.generate_random::<u8>(len);
        let buffer = self.keep_alive(Buffer::from_slice(queue, flags, &expected)?);
        if flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS) == 0 {
            let buffer = buffer.clone();
            self.add_postcondition(move |t| {
                let label = format!("the contents of the cl_mem ({:?})", buffer.raw());
                t.expect_eq(&label, &buffer.read()?, &expected)
            });
        }
        Ok(buffer)
    }

    /// A user event with this `status`, in the context of `queue`.
    pub fn create_user_event(&self, queue: &Queue, status: cl_int) -> Result<cl_event, TestError> {
        let event = self.keep_alive(UserEvent::new(queue.context())?);
        event.set_status(status)?;
        Ok(event.raw())
    }

    /// A user event that another thread is about to fail. A call that blocks on it must return
    /// the same code whichever comes first. The delay only favours the call, because a driver that
    /// misses an earlier failure hangs, and one such row is enough to detect that.
    pub fn create_failing_event(&self) -> Result<cl_event, TestError> {
        let event = Arc::new(UserEvent::new(self.context())?);
        let raw = self.keep_alive(event.clone()).raw();
        let thread = std::thread::spawn(move || {
            std::thread::sleep(Duration::from_millis(100));
            event.set_status(-1)
        });
        self.add_cleanup(move |_| thread.join().expect("the thread only calls the driver"));
        Ok(raw)
    }

    pub(super) fn take_postconditions(&self) -> Vec<Postcondition> {
        self.postconditions.take()
    }

    pub(super) fn clean_up(&self, succeeded: bool) -> TestResult {
        Ok(self.cleanups.take().into_iter().rev().try_for_each(|cleanup| cleanup(succeeded))?)
    }
}

impl Drop for CallFixture<'_, '_> {
    fn drop(&mut self) {
        self.clean_up(false).ok();
        self.postconditions.take();
        while self.owned.get_mut().pop().is_some() {}
    }
}
