//! Allocations of unified shared memory.

use crate::extension::requirements;
use crate::memory::Allocation;
use crate::negative::Call;
use crate::prelude::*;
use clvet_cl::ext::*;
use clvet_cl::info::Query;
use clvet_cl::{Result, as_ptr_or_null, call, enqueue, execute_for_pointer, query};

/// The type of an allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UsmType {
    Host,
    Device,
    Shared,
    /// Memory from the host's allocator.
    System,
}

impl UsmType {
    pub const ALL: [Self; 4] = [Self::Host, Self::Device, Self::Shared, Self::System];

    /// Every type, with the requirement that kernels can access it.
    pub fn list_all() -> ParamSet<Self> {
        variants(Self::ALL).with_requirements(|usm_type| [usm_type.requirement()])
    }

    /// The types that the driver allocates.
    pub fn list_driver_allocated() -> ParamSet<Self> {
        Self::list_all().filter(|&usm_type| usm_type != Self::System)
    }

    /// The `param_name` of the capabilities of this type.
    pub fn get_capabilities_param(self) -> cl_device_info {
        match self {
            Self::Host => CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL,
            Self::Device => CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL,
            Self::Shared => CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL,
            Self::System => CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL,
        }
    }

    pub fn requirement(self) -> Requirement {
        let name = format!("unified {self:?} allocations").to_lowercase();
        requirements::capability(
            name,
            self.get_capabilities_param(),
            CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL,
        )
    }
}

pub struct Usm {
    usm_type: UsmType,
    memory: Allocation,
}

impl Usm {
    pub fn from_bytes(queue: &Queue, usm_type: UsmType, bytes: &[u8]) -> Result<Self> {
        let usm = Self::new(queue, usm_type, &[], bytes.len(), 0)?;
        usm.write(bytes).map(|()| usm)
    }

    /// `properties` is empty or ends in zero.
    pub fn new(
        queue: &Queue,
        usm_type: UsmType,
        properties: &[cl_properties],
        size: usize,
        alignment: cl_uint,
    ) -> Result<Self> {
        assert!(properties.last().is_none_or(|&last| last == 0));
        let (context, device) = (queue.context().raw(), queue.device().raw());
        let properties = as_ptr_or_null(properties);
        let errcode_ret = std::ptr::null_mut();
        let call: &mut dyn Call = match usm_type {
            UsmType::Host => {
                &mut clHostMemAllocINTEL { context, properties, size, alignment, errcode_ret }
            }
            UsmType::Device => &mut clDeviceMemAllocINTEL {
                context,
                device,
                properties,
                size,
                alignment,
                errcode_ret,
            },
            UsmType::Shared => &mut clSharedMemAllocINTEL {
                context,
                device,
                properties,
                size,
                alignment,
                errcode_ret,
            },
            UsmType::System => {
                return Ok(Self { usm_type, memory: Allocation::from_host(queue, size) });
            }
        };
        // SAFETY: the objects are live, the list is terminated, and the new pointer is freed in
        // the context that allocated it.
        let memory = unsafe {
            Allocation::from_driver(queue, execute_for_pointer(call)?, size, |queue, ptr| {
                clMemFreeINTEL { context: queue.context().raw(), ptr }.call();
            })
        };
        Ok(Self { usm_type, memory })
    }

    /// See [`Allocation::into_raw`].
    pub fn into_raw(self) -> *mut c_void {
        self.memory.into_raw()
    }

    /// Queries the address at `offset`.
    pub fn get_info(&self, offset: usize, param_name: cl_mem_info_intel) -> Query<'_> {
        let (context, ptr) = (self.queue.context().raw(), self.get_pointer(offset));
        // SAFETY: the context is live.
        unsafe { query!(clGetMemAllocInfoINTEL(context, ptr, param_name)) }
    }

    /// No command may be using the memory.
    pub fn read(&self) -> Result<Vec<u8>> {
        let mut bytes = vec![0u8; self.len];
        self.copy(bytes.as_mut_ptr().cast(), self.get_pointer(0))?;
        Ok(bytes)
    }

    /// No command may be using the memory.
    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        assert_eq!(bytes.len(), self.len);
        self.copy(self.get_pointer(0), bytes.as_ptr().cast_mut().cast())
    }

    /// Copies on the host, unless this is a device allocation.
    fn copy(&self, dst_ptr: *mut c_void, src_ptr: *mut c_void) -> Result<()> {
        let (command_queue, size) = (self.queue.raw(), self.len);
        // SAFETY: both sides hold `size` bytes until the copy is complete.
        unsafe {
            if self.usm_type != UsmType::Device {
                dst_ptr.copy_from(src_ptr, size);
                return Ok(());
            }
            enqueue!(clEnqueueMemcpyINTEL(command_queue, CL_FALSE, dst_ptr, src_ptr, size), &[])?
                .wait()
        }
    }

    /// Sets the address at `offset` as argument `arg_index` of `kernel`.
    pub fn set_as_argument(&self, kernel: &Kernel, arg_index: u32, offset: usize) -> Result<()> {
        let (kernel, arg_value) = (kernel.raw(), self.get_pointer(offset));
        // SAFETY: the kernel is live, and the pointer is inside the allocation.
        unsafe { call!(clSetKernelArgMemPointerINTEL(kernel, arg_index, arg_value)) }
    }
}

impl std::ops::Deref for Usm {
    type Target = Allocation;

    fn deref(&self) -> &Allocation {
        &self.memory
    }
}
