//! A kernel, its arguments and the range that it runs over.

use crate::info::Query;
use crate::sys::*;
use crate::{Object, Program, Result, call, create, query};
use bytemuck::Pod;
use std::ffi::CString;

#[derive(Debug)]
pub struct Kernel {
    object: Object,
    program: Program,
}

/// A kernel argument: a [`Buffer`](crate::Buffer), [`Local`] memory, or a plain value.
pub trait Arg {
    fn set(&self, kernel: &Kernel, index: u32) -> Result<()>;
}

/// A local memory argument, with its size in bytes.
pub struct Local(pub usize);

impl<T: Pod> Arg for T {
    fn set(&self, kernel: &Kernel, index: u32) -> Result<()> {
        let value = std::ptr::from_ref(self).cast();
        // SAFETY: the pointer is to a value of the given size.
        unsafe { call!(clSetKernelArg(kernel.raw(), index, size_of::<T>(), value)) }
    }
}

/// A memory object, sampler or device queue.
impl Arg for Object {
    fn set(&self, kernel: &Kernel, index: u32) -> Result<()> {
        (self.raw() as usize).set(kernel, index)
    }
}

impl Arg for Local {
    fn set(&self, kernel: &Kernel, index: u32) -> Result<()> {
        // SAFETY: local arguments take a size and no value.
        unsafe { call!(clSetKernelArg(kernel.raw(), index, self.0, std::ptr::null())) }
    }
}

impl Program {
    pub fn create_kernel(&self, name: &str) -> Result<Kernel> {
        let name = CString::new(name).expect("kernel names have no zero byte");
        // SAFETY: the program is live, and the name is a C string.
        unsafe {
            let object = create!(Kernel, clCreateKernel(self.raw(), name.as_ptr()))?;
            Ok(Kernel::from_object(object, self))
        }
    }
}

impl Kernel {
    /// # Safety
    /// `object` is a kernel of `program`.
    pub unsafe fn from_object(object: Object, program: &Program) -> Self {
        Self { object, program: program.clone() }
    }

    pub fn raw(&self) -> cl_kernel {
        self.object.raw()
    }

    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Sets the arguments in order, starting at index 0.
    pub fn set_args(&self, args: &[&dyn Arg]) -> Result<()> {
        (0..).zip(args).try_for_each(|(index, arg)| arg.set(self, index))
    }

    pub fn set_exec_info<T: Pod>(&self, param: cl_kernel_exec_info, values: &[T]) -> Result<()> {
        let (size, value) = (size_of_val(values), values.as_ptr().cast());
        // SAFETY: the kernel is live, and `value` has `size` bytes.
        unsafe { call!(clSetKernelExecInfo(self.raw(), param, size, value)) }
    }

    pub fn get_info(&self, param: cl_kernel_info) -> Query<'_> {
        // SAFETY: the kernel is live.
        unsafe { query!(clGetKernelInfo(self.raw(), param)) }
    }

    pub fn get_work_group_info(&self, param: cl_kernel_work_group_info) -> Query<'_> {
        let device = self.program.context().device().raw();
        // SAFETY: the kernel and its device are live.
        unsafe { query!(clGetKernelWorkGroupInfo(self.raw(), device, param)) }
    }

    /// Reads `CL_KERNEL_WORK_GROUP_SIZE`.
    pub fn get_max_group_size(&self) -> Result<usize> {
        self.get_work_group_info(CL_KERNEL_WORK_GROUP_SIZE).read_value()
    }
}

/// An NDRange. Sizes past its dimensions are 1, and offsets 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub dimensions: u32,
    pub global: [usize; 3],
    /// `None` lets the driver choose.
    pub local: Option<[usize; 3]>,
    pub offset: Option<[usize; 3]>,
}

fn pad_to_3d(values: &[usize], padding: usize) -> [usize; 3] {
    let mut padded = [padding; 3];
    padded[..values.len()].copy_from_slice(values);
    padded
}

impl Range {
    /// A range with one to three global sizes.
    pub fn new(global: impl AsRef<[usize]>) -> Self {
        let global = global.as_ref();
        Self {
            dimensions: global.len() as u32,
            global: pad_to_3d(global, 1),
            local: None,
            offset: None,
        }
    }

    pub fn local(self, local: impl AsRef<[usize]>) -> Self {
        Self { local: Some(pad_to_3d(local.as_ref(), 1)), ..self }
    }

    pub fn offset(self, offset: impl AsRef<[usize]>) -> Self {
        Self { offset: Some(pad_to_3d(offset.as_ref(), 0)), ..self }
    }

    /// The number of work-items.
    pub fn count_work_items(&self) -> usize {
        self.global.iter().fold(1, |count, &size| count.saturating_mul(size))
    }
}
