//! The stages of creating a program, one call each: loading, compiling and linking.

use crate::call::describe_failure;
use crate::calls::clLinkProgram;
use crate::sys::*;
use crate::{Context, Error, Object, ObjectKind, Program, Result, call, create, heartbeat};
use std::ffi::CString;
use std::ptr::{null, null_mut};

fn to_c_string(text: &str) -> CString {
    CString::new(text).expect("options and names have no zero byte")
}

impl Program {
    /// Creates a program from a binary of any type, and does not build it.
    pub fn create_with_binary(context: &Context, binary: &[u8]) -> Result<Self> {
        heartbeat::add_code(binary.len());
        let (device, length, mut bytes) = (context.device().raw(), binary.len(), binary.as_ptr());
        // SAFETY: there is one device, with one binary of the given length.
        unsafe {
            let object = create!(
                Program,
                clCreateProgramWithBinary(
                    context.raw(),
                    1,
                    &device,
                    &length,
                    &mut bytes,
                    null_mut()
                )
            )?;
            Ok(Self::from_object(object, context))
        }
    }

    /// Creates a program from an intermediate language, and does not build it.
    pub fn create_with_spirv(context: &Context, words: &[u32]) -> Result<Self> {
        Self::create_with_il(context, bytemuck::cast_slice(words))
    }

    /// Creates a program from names that are separated by semicolons.
    pub fn create_with_built_in_kernels(context: &Context, names: &str) -> Result<Self> {
        let (device, names) = (context.device().raw(), to_c_string(names));
        // SAFETY: there is one device, and the names are a C string.
        unsafe {
            let object = create!(
                Program,
                clCreateProgramWithBuiltInKernels(context.raw(), 1, &device, names.as_ptr())
            )?;
            Ok(Self::from_object(object, context))
        }
    }

    /// Compiles for every device of the program. `headers` are include names with their programs.
    pub fn compile(&self, options: &str, headers: &[(&str, &Program)]) -> Result<()> {
        let names: Vec<_> = headers.iter().map(|(name, _)| to_c_string(name)).collect();
        let mut names: Vec<_> = names.iter().map(|name| name.as_ptr()).collect();
        let programs: Vec<_> = headers.iter().map(|(_, header)| header.raw()).collect();
        let (count, options) = (headers.len() as cl_uint, to_c_string(options));
        let (programs, names) =
            if count == 0 { (null(), null_mut()) } else { (programs.as_ptr(), names.as_mut_ptr()) };
        // SAFETY: both lists hold `count` entries, and the strings are C strings.
        unsafe {
            call!(clCompileProgram(
                self.raw(),
                0,
                null(),
                options.as_ptr(),
                count,
                programs,
                names,
                None,
                null_mut()
            ))
        }
    }

    /// Links for every device of the context.
    pub fn link(context: &Context, inputs: &[&Program], options: &str) -> Result<Self> {
        let inputs: Vec<_> = inputs.iter().map(|input| input.raw()).collect();
        let (count, options) = (inputs.len() as cl_uint, to_c_string(options));
        // SAFETY: there is no callback, and `inputs` holds `count` live programs.
        unsafe {
            let mut call = clLinkProgram {
                context: context.raw(),
                options: options.as_ptr(),
                num_input_programs: count,
                input_programs: inputs.as_ptr(),
                ..Default::default()
            };
            match Self::call_link(context, &mut call) {
                (CL_SUCCESS, Some(program)) => Ok(program),
                (CL_SUCCESS, None) => {
                    Err(Error::malformed("clLinkProgram", "reported success but returned NULL"))
                }
                (code, _) => Err(describe_failure(&mut call, code)),
            }
        }
    }

    /// Links, and returns the code and the program. A failed link may return a program too.
    ///
    /// # Safety
    /// `notify` may be called with `user_data`, from any thread.
    pub unsafe fn try_link(
        context: &Context,
        inputs: &[&Program],
        options: &str,
        notify: Option<unsafe extern "C" fn(cl_program, *mut c_void)>,
        user_data: *mut c_void,
    ) -> (cl_int, Option<Self>) {
        let inputs: Vec<_> = inputs.iter().map(|input| input.raw()).collect();
        let options = to_c_string(options);
        let mut call = clLinkProgram {
            context: context.raw(),
            options: options.as_ptr(),
            num_input_programs: inputs.len() as cl_uint,
            input_programs: inputs.as_ptr(),
            pfn_notify: notify,
            user_data,
            ..Default::default()
        };
        // SAFETY: `inputs` holds live programs, and the caller guarantees the callback.
        unsafe { Self::call_link(context, &mut call) }
    }

    /// Makes `call`, and owns the program that it returns even if it fails.
    unsafe fn call_link(context: &Context, call: &mut clLinkProgram) -> (cl_int, Option<Self>) {
        let mut code = CL_SUCCESS + 1;
        call.errcode_ret = &raw mut code;
        // SAFETY: the caller guarantees the arguments, and the result is a new reference or null.
        unsafe {
            let object = Object::adopt(ObjectKind::Program, "clLinkProgram", call.call()).ok();
            (code, object.map(|object| Self::from_object(object, context)))
        }
    }

    pub fn get_build_status(&self) -> Result<cl_build_status> {
        self.get_build_info(CL_PROGRAM_BUILD_STATUS).read_value()
    }

    pub fn get_binary_type(&self) -> Result<cl_program_binary_type> {
        self.get_build_info(CL_PROGRAM_BINARY_TYPE).read_value()
    }

    pub fn get_build_log(&self) -> Result<String> {
        self.get_build_info(CL_PROGRAM_BUILD_LOG).read_string()
    }
}
