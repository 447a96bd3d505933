//! Classifies the parameters of entry points by name and type.

use clvet_cl::raw::Entry;

#[derive(Clone, Copy)]
pub struct Parameter {
    pub name: &'static str,
    /// The type without its pointers.
    pub base: &'static str,
    pub pointer_depth: usize,
    pub is_callback: bool,
    is_mutable: bool,
}

pub fn list_parameters(entry: Entry) -> impl Iterator<Item = Parameter> {
    entry.parameters().iter().map(|&(name, ty)| {
        let is_callback = ty.starts_with("Option");
        let base = if is_callback { "" } else { ty.rsplit(' ').next().unwrap_or(ty) };
        let pointer_depth = if is_callback { 0 } else { ty.matches('*').count() };
        Parameter { name, base, pointer_depth, is_callback, is_mutable: ty.contains("mut ") }
    })
}

/// The prefix of the names of variables of type `ty`, if that is an object type.
pub fn get_variable_prefix(ty: &str) -> Option<&'static str> {
    Some(match ty {
        "cl_platform_id" => "platform",
        "cl_device_id" => "device",
        "cl_context" => "context",
        "cl_command_queue" => "queue",
        "cl_mem" => "buffer",
        "cl_program" => "program",
        "cl_kernel" => "kernel",
        "cl_event" => "event",
        "cl_sampler" => "sampler",
        "cl_command_buffer_khr" => "command_buffer",
        "cl_mutable_command_khr" => "command",
        "cl_semaphore_khr" => "semaphore",
        _ => return None,
    })
}

impl Parameter {
    /// It points to something that the call fills in before it returns.
    pub fn is_output(self) -> bool {
        self.is_mutable
            && self.pointer_depth == 1
            && self.name != "queues"
            && (self.base != "c_void" || self.name == "param_value")
    }

    /// It points into the application's memory, a mapping or shared virtual memory.
    pub fn is_memory(self, entry: Entry) -> bool {
        let names = [
            "host_ptr",
            "ptr",
            "mapped_ptr",
            "svm_pointer",
            "svm_ptr",
            "dst_ptr",
            "src_ptr",
            "args",
        ];
        names.contains(&self.name)
            || matches!(
                entry,
                Entry::clSetKernelArgSVMPointer | Entry::clSetKernelArgMemPointerINTEL
            ) && self.pointer_depth == 1
    }

    /// The bytes of one element that it points to.
    pub fn element_size(self) -> usize {
        match self.base {
            _ if self.pointer_depth > 1 => size_of::<usize>(),
            "c_void" | "c_char" => 1,
            "cl_int" | "cl_uint" | "cl_sync_point_khr" => 4,
            "cl_image_desc" => size_of::<clvet_cl::sys::cl_image_desc>(),
            "cl_image_format" | "cl_ulong" | "cl_command_queue_properties" => 8,
            "cl_queue_properties"
            | "cl_mem_properties"
            | "cl_sampler_properties"
            | "cl_properties" => 8,
            _ => size_of::<usize>(),
        }
    }

    pub fn c_type(self) -> &'static str {
        if self.base == "usize" { "size_t" } else { self.base }
    }
}

pub fn is_query(entry: Entry) -> bool {
    entry.name().starts_with("clGet")
}

pub fn is_release(entry: Entry) -> bool {
    entry.name().starts_with("clRelease") || is_free(entry)
}

/// Whether `entry` allocates shared virtual memory or unified shared memory.
pub fn is_allocation(entry: Entry) -> bool {
    entry == Entry::clSVMAlloc || entry.name().ends_with("MemAllocINTEL")
}

pub fn is_free(entry: Entry) -> bool {
    matches!(entry, Entry::clSVMFree | Entry::clMemFreeINTEL | Entry::clMemBlockingFreeINTEL)
}

pub fn is_launch(entry: Entry) -> bool {
    matches!(
        entry,
        Entry::clEnqueueNDRangeKernel | Entry::clEnqueueTask | Entry::clCommandNDRangeKernelKHR
    )
}
