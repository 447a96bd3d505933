//! A program for one device.

use crate::info::{Query, decode_string};
use crate::sys::*;
use crate::{
    Context, Error, Object, Result, call, check_code, create, heartbeat, observe, query, raw,
};
use std::ffi::CString;
use std::ptr::null_mut;

#[derive(Clone, Debug)]
pub struct Program {
    object: Object,
    context: Context,
}

impl Program {
    /// Creates a program from OpenCL C and builds it, whatever the program format.
    pub fn build_online(context: &Context, source: &str, options: &str) -> Result<Self> {
        let program = Self::create_with_source(context, source)?;
        program.build_with_listing(options, source)?;
        Ok(program)
    }

    /// Creates a program from OpenCL C.
    pub fn create_with_source(context: &Context, source: &str) -> Result<Self> {
        heartbeat::add_code(source.len());
        observe::record_source(source);
        // A length of zero means that the string ends in a zero byte.
        let mut string = if source.is_empty() { c"".as_ptr() } else { source.as_ptr().cast() };
        // SAFETY: there is one string, of the given length.
        unsafe {
            let object = create!(
                Program,
                clCreateProgramWithSource(context.raw(), 1, &mut string, &source.len())
            )?;
            Ok(Self::from_object(object, context))
        }
    }

    /// Creates a program from the `binary` of another program, and builds it.
    pub fn from_binary(context: &Context, binary: &[u8], options: &str) -> Result<Self> {
        heartbeat::add_code(binary.len());
        let (device, mut bytes, mut status) =
            (context.device().raw(), binary.as_ptr(), CL_INVALID_BINARY);
        // SAFETY: there is one device, with one binary of the given length and one status.
        let program = unsafe {
            let object = create!(
                Program,
                clCreateProgramWithBinary(
                    context.raw(),
                    1,
                    &device,
                    &binary.len(),
                    &mut bytes,
                    &mut status
                )
            )?;
            Self::from_object(object, context)
        };
        check_code("clCreateProgramWithBinary, in binary_status,", status)?;
        program.build(options)?;
        Ok(program)
    }

    /// Creates a program from an intermediate language, such as SPIR-V, and builds it.
    pub fn from_il(context: &Context, il: &[u8], options: &str) -> Result<Self> {
        let program = Self::create_with_il(context, il)?;
        program.build(options)?;
        Ok(program)
    }

    /// Creates a program from an intermediate language. Its specialisation constants can still be
    /// set.
    pub fn create_with_il(context: &Context, il: &[u8]) -> Result<Self> {
        heartbeat::add_code(il.len());
        let (pointer, length) = (il.as_ptr().cast(), il.len());
        // SAFETY: the module has the given length.
        unsafe {
            let object = create!(Program, clCreateProgramWithIL(context.raw(), pointer, length))?;
            Ok(Self::from_object(object, context))
        }
    }

    /// # Safety
    /// `object` is a program of `context`.
    pub unsafe fn from_object(object: Object, context: &Context) -> Self {
        Self { object, context: context.clone() }
    }

    pub fn build(&self, options: &str) -> Result<()> {
        self.build_with_listing(options, "")
    }

    /// Builds the program. A failure lists `source`.
    fn build_with_listing(&self, options: &str, source: &str) -> Result<()> {
        let c_options = CString::new(options).expect("build options have no zero byte");
        let device = self.context.device().raw();
        // SAFETY: the objects are live, and the options are a C string.
        let code = unsafe {
            raw::clBuildProgram(self.raw(), 1, &device, c_options.as_ptr(), None, null_mut())
        };
        if code == CL_SUCCESS {
            return Ok(());
        }
        let log = self.get_build_info(CL_PROGRAM_BUILD_LOG).read_list();
        let log =
            log.map_or_else(|error| format!("(none: {error})"), |bytes| decode_string(&bytes));
        Err(Error::Build { code, options: options.into(), log, source: source.into() })
    }

    pub fn raw(&self) -> cl_program {
        self.object.raw()
    }

    pub fn context(&self) -> &Context {
        &self.context
    }

    /// `CL_PROGRAM_BINARIES` writes through its value: use [`Program::get_binary`] for it.
    pub fn get_info(&self, param: cl_program_info) -> Query<'_> {
        assert_ne!(param, CL_PROGRAM_BINARIES);
        // SAFETY: the program is live.
        unsafe { query!(clGetProgramInfo(self.raw(), param)) }
    }

    pub fn get_build_info(&self, param: cl_program_build_info) -> Query<'_> {
        // SAFETY: the program and its device are live.
        unsafe { query!(clGetProgramBuildInfo(self.raw(), self.context.device().raw(), param)) }
    }

    /// The binary of a program that has one device.
    pub fn get_binary(&self) -> Result<Vec<u8>> {
        let mut binary = vec![0u8; self.get_info(CL_PROGRAM_BINARY_SIZES).read_value::<usize>()?];
        if binary.is_empty() {
            return Err(Error::malformed(
                "clGetProgramInfo",
                "returned 0 for CL_PROGRAM_BINARY_SIZES of a built program",
            ));
        }
        let mut list = [binary.as_mut_ptr()];
        let (size, value) = (size_of_val(&list), list.as_mut_ptr().cast());
        // SAFETY: the list holds one pointer to `CL_PROGRAM_BINARY_SIZES` bytes.
        unsafe {
            call!(clGetProgramInfo(self.raw(), CL_PROGRAM_BINARIES, size, value, null_mut()))
        }?;
        Ok(binary)
    }

    pub fn get_kernel_names(&self) -> Result<Vec<String>> {
        let names = self.get_info(CL_PROGRAM_KERNEL_NAMES).read_string()?;
        Ok(names.split(';').filter(|name| !name.is_empty()).map(String::from).collect())
    }
}
