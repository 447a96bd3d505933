//! Allocations of shared virtual memory.

use crate::memory::Allocation;
use crate::platform::OptionalFeature;
use crate::prelude::*;
use clvet_cl::format::MemFlags;
use clvet_cl::{Error, Result, call, enqueue, raw};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SvmGranularity {
    Coarse,
    Fine,
    Atomics,
    System,
}

impl SvmGranularity {
    pub fn param_set() -> ParamSet<Self> {
        variants([Self::Coarse, Self::Fine, Self::Atomics, Self::System])
            .with_requirements(|granularity| [granularity.requirement()])
    }

    /// The granularities that `clSVMAlloc` can allocate.
    pub fn buffer_param_set() -> ParamSet<Self> {
        Self::param_set().filter(|&granularity| granularity != Self::System)
    }

    pub fn is_supported(self, device: &Device) -> Result<bool> {
        let capabilities = match self {
            Self::Coarse => CL_DEVICE_SVM_COARSE_GRAIN_BUFFER,
            Self::Fine => CL_DEVICE_SVM_FINE_GRAIN_BUFFER,
            Self::Atomics => CL_DEVICE_SVM_FINE_GRAIN_BUFFER | CL_DEVICE_SVM_ATOMICS,
            Self::System => CL_DEVICE_SVM_FINE_GRAIN_SYSTEM,
        };
        Ok(OptionalFeature::Svm.is_supported(device)?
            && device.get_info(CL_DEVICE_SVM_CAPABILITIES).read_value::<cl_bitfield>()?
                & capabilities
                == capabilities)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Coarse => "coarse-grained SVM buffers",
            Self::Fine => "fine-grained SVM buffers",
            Self::Atomics => "fine-grained SVM buffers with atomics",
            Self::System => "fine-grained system SVM",
        }
    }

    pub fn requirement(self) -> Requirement {
        Requirement::new(self.name(), move |device| self.is_supported(device))
    }

    /// Requires that the device does not support this granularity.
    pub fn inverse_requirement(self) -> Requirement {
        Requirement::new(format!("a device without {}", self.name()), move |device| {
            Ok(!self.is_supported(device)?)
        })
    }

    pub fn flags(self) -> cl_svm_mem_flags {
        match self {
            Self::Coarse | Self::System => 0,
            Self::Fine => CL_MEM_SVM_FINE_GRAIN_BUFFER,
            Self::Atomics => CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS,
        }
    }
}

/// An SVM allocation. System SVM comes from the host's allocator.
pub struct Svm(Allocation);

impl Svm {
    pub fn new(queue: &Queue, granularity: SvmGranularity, len: usize) -> Result<Self> {
        if granularity != SvmGranularity::System {
            return Self::with_flags(queue, CL_MEM_READ_WRITE | granularity.flags(), len, 0);
        }
        Ok(Self(Allocation::from_host(queue, len)))
    }

    pub fn with_flags(
        queue: &Queue,
        flags: cl_svm_mem_flags,
        len: usize,
        alignment: cl_uint,
    ) -> Result<Self> {
        // SAFETY: the context is live.
        let start = unsafe { raw::clSVMAlloc(queue.context().raw(), flags, len, alignment) };
        if start.is_null() {
            let arguments =
                format!("flags = {}, size = {len}, alignment = {alignment}", MemFlags(flags));
            return Err(Error::malformed("clSVMAlloc", format!("returned NULL for {arguments}")));
        }
        // SAFETY: `start` is a new allocation, and is freed in the context that allocated it.
        Ok(Self(unsafe {
            Allocation::from_driver(queue, start, len, |queue, start| {
                raw::clSVMFree(queue.context().raw(), start)
            })
        }))
    }

    /// See [`Allocation::into_raw`].
    pub fn into_raw(self) -> *mut c_void {
        self.0.into_raw()
    }

    pub fn read(&self) -> Result<Vec<u8>> {
        let mut bytes = vec![0u8; self.len];
        self.copy(bytes.as_mut_ptr().cast(), self.get_pointer(0), self.len)?;
        Ok(bytes)
    }

    pub fn write(&self, offset: usize, bytes: &[u8]) -> Result<()> {
        assert!(offset + bytes.len() <= self.len);
        self.copy(self.get_pointer(offset), bytes.as_ptr().cast(), bytes.len())
    }

    fn copy(&self, dst_ptr: *mut c_void, src_ptr: *const c_void, len: usize) -> Result<()> {
        // SAFETY: the copy blocks, and both pointers are valid for `len` bytes.
        unsafe {
            enqueue!(clEnqueueSVMMemcpy(self.queue.raw(), CL_TRUE, dst_ptr, src_ptr, len), &[])
        }?
        .wait()
    }

    /// Sets argument `index` of `kernel` to the address of byte `offset`.
    pub fn set_as_kernel_arg(&self, kernel: &Kernel, index: u32, offset: usize) -> Result<()> {
        // SAFETY: the kernel is live, and the pointer is inside the allocation.
        unsafe { call!(clSetKernelArgSVMPointer(kernel.raw(), index, self.get_pointer(offset))) }
    }
}

impl std::ops::Deref for Svm {
    type Target = Allocation;

    fn deref(&self) -> &Allocation {
        &self.0
    }
}
