//! The one way to make a call that must succeed, of a core or an extension function.
//!
//! A call is a struct of [`calls`](crate::calls) or [`ext`](crate::ext). One function for each
//! calling convention fills in the arguments of that convention, and returns an [`Error`] that
//! lists every argument. Its macro takes the other arguments by position, instead of a struct.
//!
//! | The entry point returns | Function | Macro |
//! |---|---|---|
//! | a status | [`execute`] | [`call!`](crate::call!) |
//! | an object | [`Object::create`](crate::Object::create) | [`create!`](crate::create!) |
//! | another pointer | [`execute_for_pointer`] | |
//! | an event | [`Event::enqueue`](crate::Event::enqueue) | [`enqueue!`](crate::enqueue!) |
//! | a mapping and an event | [`Event::enqueue_map`](crate::Event::enqueue_map) | |
//! | a `param_value` | [`Query::new`](crate::info::Query::new) | [`query!`](crate::query!) |

use crate::entry::Entry;
use crate::error::{Error, Result};
use crate::format::{self, Readable};
use crate::sys::*;
use std::any::Any;
use std::fmt::{self, Debug};
use std::ptr::{null, null_mut};

/// The arguments of one call of any entry point.
pub trait Call: Any + Debug {
    fn entry(&self) -> Entry;

    /// The argument for the parameter with this `index`.
    fn get_argument(&mut self, index: usize) -> &mut dyn Any;

    /// Makes the call, and checks nothing.
    ///
    /// # Safety
    /// As for the function of this name in [`raw`](crate::raw).
    unsafe fn call_unchecked(&self) -> ReturnValue;
}

/// The return value of any entry point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReturnValue {
    Void,
    Status(cl_int),
    Pointer(*mut c_void),
}

impl From<()> for ReturnValue {
    fn from((): ()) -> Self {
        Self::Void
    }
}

impl From<cl_int> for ReturnValue {
    fn from(code: cl_int) -> Self {
        Self::Status(code)
    }
}

impl From<*mut c_void> for ReturnValue {
    fn from(pointer: *mut c_void) -> Self {
        Self::Pointer(pointer)
    }
}

impl dyn Call {
    /// The first argument of type `T` whose name starts with `prefix`.
    pub fn find_argument<T: Any>(&mut self, prefix: &str) -> Option<&mut T> {
        let index = self.find_parameter_index::<T>(prefix)?;
        self.get_argument(index).downcast_mut()
    }

    /// The index of the argument that [`find_argument`](Self::find_argument) returns.
    pub fn find_parameter_index<T: Any>(&mut self, prefix: &str) -> Option<usize> {
        let mut parameters = self.entry().parameters().iter().enumerate();
        parameters.position(|(index, (name, _))| {
            name.starts_with(prefix) && self.get_argument(index).is::<T>()
        })
    }

    /// Sets the first argument of type `T` whose name starts with `prefix`, if there is one.
    pub fn set_if_present<T: Any>(&mut self, prefix: &str, value: T) {
        if let Some(argument) = self.find_argument(prefix) {
            *argument = value;
        }
    }

    /// Formats each argument as `name = value`, on indented lines.
    ///
    /// # Safety
    /// `readable` is true of the pointers of the call.
    pub unsafe fn format_arguments(&mut self, readable: Readable) -> String {
        // SAFETY: the caller guarantees `readable`.
        format::wrap_arguments(&unsafe { self.list_arguments(readable) })
    }

    unsafe fn list_arguments(&mut self, readable: Readable) -> Vec<String> {
        let parameters = self.entry().parameters();
        // SAFETY: these are the arguments of an entry point.
        let read_bits = |index| unsafe { format::read_argument_bits(self.get_argument(index)) };
        let values: Vec<_> = (0..parameters.len()).map(read_bits).collect();
        // SAFETY: the caller guarantees `readable`.
        unsafe { format::format_arguments(parameters, &values, readable) }
    }

    /// Writes the call like C, with named arguments. It reads through no pointer.
    pub(crate) fn write_debug(&mut self, f: &mut fmt::Formatter) -> fmt::Result {
        // SAFETY: no pointer is read through.
        let arguments = unsafe { self.list_arguments(Readable::Nothing) };
        write!(f, "{}({})", self.entry().name(), arguments.join(", "))
    }
}

/// Makes a call that must return `CL_SUCCESS`.
///
/// # Safety
/// As for [`Call::call_unchecked`]. Each input pointer is null or valid for the length that the
/// other arguments give it, even if the driver is expected to reject the call.
pub unsafe fn execute(call: &mut dyn Call) -> Result<()> {
    // SAFETY: the caller guarantees the arguments.
    unsafe { execute_for_pointer(call) }.map(drop)
}

/// Like [`execute`], and returns the pointer that the call returns, which must not be null. A null
/// `errcode_ret` is replaced for the call. The result is null if the call returns no pointer.
///
/// # Safety
/// As for [`execute`].
pub unsafe fn execute_for_pointer(call: &mut dyn Call) -> Result<*mut c_void> {
    const UNSET: cl_int = CL_SUCCESS + 1;
    let (entry, mut local_errcode) = (call.entry(), UNSET);
    let has_errcode = entry.parameters().last().is_some_and(|(name, _)| *name == "errcode_ret");
    let given =
        has_errcode.then(|| call.find_argument::<*mut cl_int>("errcode_ret").copied()).flatten();
    let errcode_ret =
        given.map(|given| if given.is_null() { &raw mut local_errcode } else { given });
    if let Some(errcode_ret) = errcode_ret {
        call.set_if_present("errcode_ret", errcode_ret);
    }
    // SAFETY: the caller guarantees the arguments, and `errcode_ret` is initialised.
    let result = unsafe {
        let (code, pointer) = match call.call_unchecked() {
            ReturnValue::Void => (CL_SUCCESS, None),
            ReturnValue::Status(code) => (code, None),
            ReturnValue::Pointer(pointer) => {
                (errcode_ret.map_or(CL_SUCCESS, |errcode_ret| *errcode_ret), Some(pointer))
            }
        };
        match code {
            CL_SUCCESS if pointer != Some(null_mut()) => Ok(pointer.unwrap_or_default()),
            CL_SUCCESS => Err(describe_malformed(call, "reported success but returned NULL")),
            UNSET if has_errcode => Err(describe_malformed(call, "did not set errcode_ret")),
            _ => Err(describe_failure(call, code)),
        }
    };
    if let Some(given) = given {
        call.set_if_present("errcode_ret", given);
    }
    result
}

/// The error of a `call` that returned `code`. Its pointers are valid, as for [`execute`].
#[cold]
pub(crate) unsafe fn describe_failure(call: &mut dyn Call, code: cl_int) -> Error {
    // SAFETY: the caller guarantees the pointers.
    let arguments = unsafe { call.format_arguments(Readable::All) };
    Error::Code { call: call.entry().name(), code, arguments }
}

#[cold]
unsafe fn describe_malformed(call: &mut dyn Call, message: &str) -> Error {
    // SAFETY: the caller of `execute` guarantees the pointers.
    let arguments = unsafe { call.format_arguments(Readable::All) };
    Error::malformed(call.entry().name(), format!("{message}\n{arguments}"))
}

/// The pointer that passes `list` as an argument: null if `list` is empty.
pub fn as_ptr_or_null<T>(list: &[T]) -> *const T {
    if list.is_empty() { null() } else { list.as_ptr() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::structs::clCreateBuffer;

    /// A `clCreateBuffer` that sets `errcode_ret` to `code`, if any, and returns `address`.
    #[derive(Debug)]
    struct MockCall {
        arguments: clCreateBuffer,
        code: Option<cl_int>,
        address: usize,
    }

    impl Call for MockCall {
        fn entry(&self) -> Entry {
            Entry::clCreateBuffer
        }

        fn get_argument(&mut self, index: usize) -> &mut dyn Any {
            self.arguments.get_argument(index)
        }

        unsafe fn call_unchecked(&self) -> ReturnValue {
            if let Some(code) = self.code {
                // SAFETY: `execute_for_pointer` provides `errcode_ret`.
                unsafe { *self.arguments.errcode_ret = code };
            }
            ReturnValue::Pointer(self.address as *mut c_void)
        }
    }

    fn execute_mock(code: Option<cl_int>, address: usize) -> std::result::Result<usize, String> {
        let arguments = clCreateBuffer { flags: 5, size: 64, ..Default::default() };
        let mut call = MockCall { arguments, code, address };
        // SAFETY: every pointer is null.
        let result = unsafe { execute_for_pointer(&mut call) };
        assert!(call.arguments.errcode_ret.is_null());
        result.map(|pointer| pointer as usize).map_err(|error| error.to_string())
    }

    #[test]
    fn a_failed_call_lists_its_arguments_below_the_code() {
        let message = execute_mock(Some(CL_INVALID_VALUE), 0).unwrap_err();
        let expected = "clCreateBuffer returned CL_INVALID_VALUE (-30)\n  context = NULL, \
                        flags = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY, size = 64, host_ptr = NULL,";
        assert!(message.starts_with(expected), "{message}");
    }

    #[test]
    fn success_requires_both_a_code_and_a_pointer() {
        assert_eq!(execute_mock(Some(CL_SUCCESS), 8), Ok(8));
        assert!(execute_mock(None, 8).unwrap_err().contains("did not set errcode_ret\n"));
        assert!(execute_mock(Some(CL_SUCCESS), 0).unwrap_err().contains("returned NULL\n"));
    }
}
