//! The `clGet...Info` convention. Sizes and terminators are checked, never repaired.

use crate::call::{Call, ReturnValue, execute};
use crate::error::{Error, Result};
use crate::format::Enum;
use crate::sys::{c_void, cl_int, cl_uint};
use bytemuck::Pod;
use std::cell::{RefCell, RefMut};
use std::marker::PhantomData;
use std::ptr::null_mut;

/// A larger `param_value_size_ret` is garbage.
const MAX_VALUE_SIZE: usize = 1 << 30;

/// One `param_name` of one object, to be read as the type that the specification gives it.
pub struct Query<'a> {
    call: RefCell<Box<dyn Call>>,
    object: PhantomData<&'a ()>,
}

/// Creates a [`Query`] from an entry point and all but its last three arguments. Needs an `unsafe`
/// block.
#[macro_export]
macro_rules! query {
    ($name:ident($($arg:expr),* $(,)?)) => {
        $crate::info::Query::new(Box::new($crate::structs::$name::new(
            $($arg,)* 0, std::ptr::null_mut(), std::ptr::null_mut(),
        )))
    };
}

impl Query<'_> {
    /// # Safety
    /// The arguments of `call`, other than the last three, stay valid while the query is used.
    pub unsafe fn new(call: Box<dyn Call>) -> Self {
        Self { call: call.into(), object: PhantomData }
    }

    pub fn entry_name(&self) -> &'static str {
        self.call.borrow().entry().name()
    }

    /// The `param_name`, which prints as its constant.
    pub fn param_name(&self) -> Enum {
        Enum(
            *self
                .call
                .borrow_mut()
                .find_argument::<cl_uint>("param_name")
                .expect("a query has one"),
        )
    }

    /// Sets the last three arguments. `None` passes a null pointer.
    fn prepare_call(
        &self,
        value: Option<&mut [u8]>,
        size_ret: Option<&mut usize>,
    ) -> RefMut<'_, dyn Call> {
        let (size, value): (usize, *mut c_void) =
            value.map_or((0, null_mut()), |value| (value.len(), value.as_mut_ptr().cast()));
        let mut call = RefMut::map(self.call.borrow_mut(), Box::as_mut);
        call.set_if_present("param_value_size", size);
        call.set_if_present("param_value", value);
        call.set_if_present(
            "param_value_size_ret",
            size_ret.map_or(null_mut(), std::ptr::from_mut),
        );
        call
    }

    /// Makes one call and returns the driver's code. `None` passes a null pointer.
    pub fn call_unchecked(&self, value: Option<&mut [u8]>, size_ret: Option<&mut usize>) -> cl_int {
        // SAFETY: the caller of `new` guarantees the other arguments.
        match unsafe { self.prepare_call(value, size_ret).call_unchecked() } {
            ReturnValue::Status(code) => code,
            _ => unreachable!("a query returns a status"),
        }
    }

    /// Makes one call that must succeed. `None` passes a null pointer.
    pub fn read_into(&self, value: Option<&mut [u8]>, size_ret: Option<&mut usize>) -> Result<()> {
        // SAFETY: the caller of `new` guarantees the other arguments.
        unsafe { execute(&mut *self.prepare_call(value, size_ret)) }
    }

    /// Reads a value of fixed size. Read handles and pointers as `usize`.
    pub fn read_value<T: Pod>(&self) -> Result<T> {
        let (mut value, mut size) = (T::zeroed(), 0);
        self.read_into(Some(bytemuck::bytes_of_mut(&mut value)), Some(&mut size))?;
        if size != size_of::<T>() {
            return Err(self.describe_wrong_size(size, "", size_of::<T>()));
        }
        Ok(value)
    }

    pub fn read_list<T: Pod>(&self) -> Result<Vec<T>> {
        let mut size = 0;
        self.read_into(None, Some(&mut size))?;
        if size % size_of::<T>() != 0 || size > MAX_VALUE_SIZE {
            return Err(self.describe_wrong_size(size, "an array of elements of ", size_of::<T>()));
        }
        let mut values = vec![T::zeroed(); size / size_of::<T>()];
        if size > 0 {
            self.read_into(Some(bytemuck::cast_slice_mut(&mut values)), None)?;
        }
        Ok(values)
    }

    /// Reads a string up to its terminator. A value of zero bytes is the empty string.
    pub fn read_string(&self) -> Result<String> {
        let bytes = self.read_list::<u8>()?;
        if !bytes.is_empty() && !bytes.contains(&0) {
            let message = format!("returned a string with no terminator for {}", self.param_name());
            return Err(Error::malformed(self.entry_name(), message));
        }
        Ok(decode_string(&bytes))
    }

    /// Reads the name and the version of each element of a `cl_name_version` array.
    pub fn read_name_versions(&self) -> Result<Vec<(String, u32)>> {
        let decode =
            |entry: &[u32; 17]| (decode_string(bytemuck::cast_slice(&entry[1..])), entry[0]);
        Ok(self.read_list()?.iter().map(decode).collect())
    }

    fn describe_wrong_size(&self, size: usize, shape: &str, expected_size: usize) -> Error {
        let param_name = self.param_name();
        let message = format!(
            "returned {size} bytes for {param_name}, expected {shape}{expected_size} bytes"
        );
        Error::malformed(self.entry_name(), message)
    }
}

/// Decodes `bytes` up to the first zero byte.
pub fn decode_string(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or(bytes)).into_owned()
}
