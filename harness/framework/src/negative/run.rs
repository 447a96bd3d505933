//! Runs one row of a negative test table: the valid call, then the invalid one.

use super::{Call, CallFixture, Row};
use crate::failure_info::{self, FailureInfo};
use crate::spec::Rule;
use crate::{Test, TestError, TestResult, rules};
use clvet_cl::format::Readable;
use clvet_cl::raw::{self, Entry};
use clvet_cl::sys::*;
use clvet_cl::{Error, Event, Object, ObjectKind, ReturnValue, call, enqueue, loader};
use std::ptr::null_mut;

rules! {
    /// An invalid call returns the code of the argument that is invalid, and not that of a
    /// condition which only follows from it.
    ERROR_CODE_OF_INVALID_ARGUMENT: api("introduction-error-codes", V1_0).validation().open(
        "The call arguably meets the condition of the returned code too, and a driver may return \
         the code of any condition that is met.",
    );
    /// An enqueue call that returns an error stores no event in `event`.
    ERROR_CREATES_NO_EVENT: api("clEnqueueWriteBuffer", V3_0).validation();
    /// An enqueue call of an extension that returns an error stores no event in `event`.
    ERROR_CREATES_NO_EVENT_IN_EXTENSION: api("clEnqueueWriteBuffer", V3_0).validation()
        .open("The core entry points state it, but the text of this extension does not.");
    /// A call that returns an error leaves the objects, mappings and host memory of its arguments
    /// as they were.
    ERROR_HAS_NO_EFFECT: api("introduction-error-codes", V1_0).validation()
        .open("No general rule says that a call which returns an error has no effect.");
    /// clLinkProgram returns NULL if an invalid argument keeps the link from beginning.
    LINK_REJECTED_RETURNS_NULL: api("clLinkProgram", V1_2).validation().open(
        "Whether a link that cannot begin may return a program is disputed in OpenCL-Docs issue \
         1075.",
    );
}

/// The value of `errcode_ret` until the driver sets it.
const UNSET: cl_int = 0x5eed;

/// The outputs of a call.
struct CallOutput {
    /// `None` for an entry point that has no code.
    code: Option<cl_int>,
    /// `None` for an entry point that returns no pointer.
    pointer: Option<*mut c_void>,
    event: cl_event,
}

impl CallOutput {
    fn has_pointer(&self) -> bool {
        self.pointer.is_some_and(|pointer| !pointer.is_null())
    }

    fn is_success(&self) -> bool {
        self.code.map_or(self.has_pointer(), |code| code == CL_SUCCESS)
    }
}

/// A call whose `event` and `errcode_ret` point into a [`CallFixture`].
struct PreparedCall {
    call: Box<dyn Call>,
    event: *mut cl_event,
    errcode_ret: Option<*mut cl_int>,
}

impl Row {
    pub const RUN: fn(&mut Test, Row) -> TestResult = |t, row| {
        t.check_rule(Rule::clone(&t.case.rule), || {
            row.run_valid_call(t).map_err(|error| error.with_context("in the valid call"))
        })?;
        match row.fails_command {
            true => t.run_in_new_context(|t| row.run_invalid_call(t)),
            false => row.run_invalid_call(t),
        }
    };

    fn prepare_call(&self, fixture: &CallFixture) -> Result<PreparedCall, TestError> {
        let mut call = (self.create_call)(fixture)?;
        let event = fixture.allocate_list(&[null_mut()]);
        call.set_if_present("event", event);
        let errcode_ret = call.find_argument::<*mut cl_int>("errcode_ret").map(|argument| {
            *argument = fixture.allocate_list(&[UNSET]);
            *argument
        });
        Ok(PreparedCall { call, event, errcode_ret })
    }

    fn run_valid_call(&self, t: &Test) -> TestResult {
        let fixture = CallFixture::new(t);
        let mut valid = self.prepare_call(&fixture)?;
        let (output, name) = (valid.invoke(), valid.call.entry().name());
        if let Some(code) = output.code.filter(|&code| code != CL_SUCCESS) {
            let arguments = valid.format_arguments(&fixture);
            return Err(Error::Code { call: name, code, arguments }.into());
        }
        t.expect(output.pointer != Some(null_mut()), || format!("{name} returned NULL"))
            .map_err(|error| error.append_lines(&valid.format_arguments(&fixture)))?;
        valid.release_output(&output)?;
        t.queue().finish()?;
        fixture.clean_up(true)
    }

    fn run_invalid_call(&self, t: &Test) -> TestResult {
        let fixture = CallFixture::new(t);
        let mut invalid = self.prepare_call(&fixture)?;
        (self.mutate_call)(&mut *invalid.call, &fixture)?;
        let entry = invalid.call.entry();
        if entry.is_core() && !loader::is_exported(entry) && invalid.get_handle("").is_null() {
            return Err(TestError::unsupported(format!("a loader that exports {}", entry.name())));
        }
        let arguments =
            format!("arguments of {}:\n{}", entry.name(), invalid.format_arguments(&fixture));
        let output = invalid.invoke();
        if !output.is_success() {
            self.verify_rejection(&fixture, &mut invalid, &output, &arguments)
        } else if output.code.is_some_and(|code| self.allowed_codes.contains(&code)) {
            t.record_checks(1);
            invalid.release_output(&output)?;
            t.queue().finish()?;
            fixture.clean_up(true)
        } else {
            Err(self.report_acceptance(fixture, entry).append_lines(&arguments))
        }
    }

    fn record_wrong_code(&self, name: &str, actual: cl_int) {
        let allowed = self.allowed_codes.clone();
        failure_info::record(|| FailureInfo::Code { label: name.into(), actual, allowed });
    }

    /// The failure of an invalid call that succeeded. The driver may still use `fixture`, so it
    /// leaks.
    fn report_acceptance(&self, fixture: CallFixture, entry: Entry) -> TestError {
        let name = entry.name();
        self.record_wrong_code(name, CL_SUCCESS);
        failure_info::record(|| FailureInfo::Failed(format!("{name} succeeded")));
        fixture.queue().finish().ok();
        if self.fails_command {
            fixture.clean_up(false).ok();
        }
        clvet_core::leak(fixture);
        let message = format!("{name} succeeded, expected {}", self.format_allowed_results());
        // An invalid memory object or context only leaks. The effect of any other call is unknown,
        // so the worker is retired.
        match entry.return_type() {
            "cl_mem" | "cl_context" => TestError::mismatch(message),
            _ => TestError::fatal(message),
        }
    }

    /// Expects an allowed code, no object, no event, and the postconditions of `fixture`. Each
    /// failure lists `arguments`.
    fn verify_rejection(
        &self,
        fixture: &CallFixture,
        invalid: &mut PreparedCall,
        output: &CallOutput,
        arguments: &str,
    ) -> TestResult {
        let (t, entry): (&Test, _) = (fixture, invalid.call.entry());
        let name = entry.name();
        // A `rule` of `None` is that of the row.
        let verify = |rule: Option<Rule>, result: TestResult| {
            let result = result.map_err(|error| error.append_lines(arguments));
            match rule {
                Some(rule) if result.is_err() => t.check_rule(rule, || result),
                _ => result,
            }
        };
        let finish_result = t.queue().finish();
        if let Some(code) = output.code {
            let rule =
                self.advisory_codes.contains(&code).then_some(ERROR_CODE_OF_INVALID_ARGUMENT);
            verify(rule, self.expect_allowed_code(t, name, code))?;
        }
        // A link that fails may return a program, to hold its log.
        if output.code == Some(CL_LINK_PROGRAM_FAILURE) {
            return verify(None, invalid.release_output(output));
        }
        let null_rule = || (entry == Entry::clLinkProgram).then_some(LINK_REJECTED_RETURNS_NULL);
        let format_message = || format!("{name} failed but did not return NULL");
        verify(null_rule(), t.expect(!output.has_pointer(), format_message))?;
        if self.fails_command || output.has_pointer() {
            return verify(
                None,
                fixture.clean_up(false).and_then(|()| invalid.release_output(output)),
            );
        }
        if let Some(errcode_ret) = invalid.call.find_argument::<*mut cl_int>("errcode_ret") {
            *errcode_ret = null_mut();
            let format_message = || format!("{name} did not return NULL when errcode_ret was NULL");
            verify(null_rule(), t.expect(!invalid.invoke().has_pointer(), format_message))?;
        }
        let event_rule = if entry.is_core() {
            ERROR_CREATES_NO_EVENT
        } else {
            ERROR_CREATES_NO_EVENT_IN_EXTENSION
        };
        let format_message = || format!("{name} failed but returned an event");
        verify(Some(event_rule), t.expect(output.event.is_null(), format_message))?;
        verify(Some(ERROR_HAS_NO_EFFECT), finish_result.map_err(TestError::from))?;
        let add_context = |error: TestError| {
            error.with_context(&format!("after {name} failed")).append_lines(arguments)
        };
        for postcondition in fixture.take_postconditions() {
            t.check_rule(ERROR_HAS_NO_EFFECT, || postcondition(t).map_err(add_context))?;
        }
        t.check_rule(ERROR_HAS_NO_EFFECT, || fixture.clean_up(false).map_err(add_context))
    }

    fn expect_allowed_code(&self, t: &Test, name: &str, code: cl_int) -> TestResult {
        t.expect(code != UNSET, || {
            self.record_wrong_code(name, UNSET);
            format!("{name} did not set errcode_ret")
        })?;
        t.expect_code_without_arguments(name, code, &self.allowed_codes)
    }
}

impl PreparedCall {
    fn invoke(&self) -> CallOutput {
        // SAFETY: the table guarantees its arguments, and the fixture owns `event` and
        // `errcode_ret`.
        unsafe {
            let (code, pointer) = match self.call.call_unchecked() {
                ReturnValue::Void => (None, None),
                ReturnValue::Status(code) => (Some(code), None),
                ReturnValue::Pointer(pointer) => {
                    (self.errcode_ret.map(|code| *code), Some(pointer))
                }
            };
            CallOutput { code, pointer, event: *self.event }
        }
    }

    /// A row may pass an invalid or short pointer, so only the memory of `fixture` is read.
    fn format_arguments(&mut self, fixture: &CallFixture) -> String {
        // SAFETY: `fixture` keeps its allocations alive, and the table guarantees its strings.
        unsafe { self.call.format_arguments(Readable::Ranges(&fixture.allocations.borrow())) }
    }

    /// The first handle whose parameter name starts with `prefix`, or null.
    fn get_handle(&mut self, prefix: &str) -> *mut c_void {
        self.call.find_argument(prefix).copied().unwrap_or(null_mut())
    }

    /// Releases the event of `output`, and its object, mapping or allocation.
    fn release_output(&mut self, output: &CallOutput) -> TestResult {
        let (entry, owner) = (self.call.entry(), self.get_handle(""));
        // SAFETY: the call returned these, and nothing else releases them.
        unsafe {
            if !output.event.is_null() {
                let event = Object::adopt(ObjectKind::Event, entry.name(), output.event)?;
                if output.is_success() {
                    Event::from_object(event).wait()?;
                }
            }
            let Some(pointer) = output.pointer.filter(|pointer| !pointer.is_null()) else {
                return Ok(());
            };
            if let Some(kind) = get_object_kind(entry) {
                Object::adopt(kind, entry.name(), pointer)?;
            }
            match entry {
                Entry::clSVMAlloc => raw::clSVMFree(owner, pointer),
                Entry::clEnqueueMapBuffer | Entry::clEnqueueMapImage => {
                    let name = if entry == Entry::clEnqueueMapImage { "image" } else { "buffer" };
                    let memory = self.get_handle(name);
                    enqueue!(clEnqueueUnmapMemObject(owner, memory, pointer), &[])?.wait()?;
                }
                Entry::clCreateCommandBufferKHR => call!(clReleaseCommandBufferKHR(pointer))?,
                Entry::clCreateSemaphoreWithPropertiesKHR => call!(clReleaseSemaphoreKHR(pointer))?,
                Entry::clHostMemAllocINTEL
                | Entry::clDeviceMemAllocINTEL
                | Entry::clSharedMemAllocINTEL => call!(clMemFreeINTEL(owner, pointer))?,
                _ => {}
            }
        }
        Ok(())
    }
}

/// The kind of the core object that `entry` returns, if it returns one.
fn get_object_kind(entry: Entry) -> Option<ObjectKind> {
    Some(match entry.return_type() {
        "cl_command_queue" => ObjectKind::Queue,
        "cl_context" => ObjectKind::Context,
        "cl_event" => ObjectKind::Event,
        "cl_kernel" => ObjectKind::Kernel,
        "cl_mem" => ObjectKind::Memory,
        "cl_program" => ObjectKind::Program,
        "cl_sampler" => ObjectKind::Sampler,
        _ => return None,
    })
}
