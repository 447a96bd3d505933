//! A wrapper for each type of the API whose values print as `CL_` constants.

use super::{Table, format_enum, format_enum_of, format_flags_of, table};
use crate::sys::*;
use std::fmt;

/// A `cl_bitfield` in the specification, but 32 bits wide in opencl-sys.
#[allow(non_camel_case_types)]
type cl_kernel_arg_type_qualifier = cl_bitfield;

/// Defines a wrapper that has the layout of `$type`, and prints as `$format` does.
macro_rules! define_wrapper {
    ($(#[$doc:meta])* $name:ident($type:ty), $format:expr) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq)]
        #[repr(transparent)]
        pub struct $name(pub $type);

        // SAFETY: the wrapper is transparent, and holds an integer.
        unsafe impl bytemuck::Zeroable for $name {}
        // SAFETY: as above.
        unsafe impl bytemuck::Pod for $name {}

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str(&$format(self.0))
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }
    };
}

define_wrapper! {
    /// Any enumerant that [`format_enum`] names: a `param_name`, a command type, a memory object
    /// type, a channel order or type, an addressing or filter mode, or an argument's qualifier.
    Enum(cl_uint), |value: cl_uint| format_enum(value.into())
}

/// The constants of one type of the API.
pub(super) struct TypeInfo {
    pub name: &'static str,
    pub constants: Table,
    pub format: fn(u64) -> String,
}

macro_rules! define_types {
    ($($name:ident($type:ident), $format:ident { $($constant:ident)* })*) => {
        $(
            define_wrapper! {
                #[doc = concat!("A `", stringify!($type), "`.")]
                $name($type), |value: $type| $format($name::CONSTANTS, value as i64)
            }

            impl $name {
                const CONSTANTS: Table = table! { $($constant)* };
            }
        )*

        pub(super) static TYPES: &[TypeInfo] = &[$(TypeInfo {
            name: stringify!($type),
            constants: $name::CONSTANTS,
            format: |bits| $name(bits as $type).to_string(),
        }),*];
    };
}

// State 2 of a command buffer has no name here, because its meaning depends on the revision.
define_types! {
    Bool(cl_bool), format_enum_of { CL_FALSE CL_TRUE }
    ExecutionStatus(cl_int), format_enum_of { CL_COMPLETE CL_RUNNING CL_SUBMITTED CL_QUEUED }
    BuildStatus(cl_build_status), format_enum_of {
        CL_BUILD_SUCCESS CL_BUILD_NONE CL_BUILD_ERROR CL_BUILD_IN_PROGRESS
    }
    BinaryType(cl_program_binary_type), format_enum_of {
        CL_PROGRAM_BINARY_TYPE_NONE CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT
        CL_PROGRAM_BINARY_TYPE_LIBRARY CL_PROGRAM_BINARY_TYPE_EXECUTABLE
    }
    MemCacheType(cl_device_mem_cache_type), format_enum_of {
        CL_NONE CL_READ_ONLY_CACHE CL_READ_WRITE_CACHE
    }
    LocalMemType(cl_device_local_mem_type), format_enum_of { CL_NONE CL_LOCAL CL_GLOBAL }
    CommandBufferState(cl_command_buffer_state_khr), format_enum_of {
        CL_COMMAND_BUFFER_STATE_RECORDING_KHR CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR
    }
    SemaphoreType(cl_semaphore_type_khr), format_enum_of { CL_SEMAPHORE_TYPE_BINARY_KHR }
    MemFlags(cl_mem_flags), format_flags_of {
        CL_MEM_READ_WRITE CL_MEM_WRITE_ONLY CL_MEM_READ_ONLY CL_MEM_USE_HOST_PTR
        CL_MEM_ALLOC_HOST_PTR CL_MEM_COPY_HOST_PTR CL_MEM_HOST_WRITE_ONLY CL_MEM_HOST_READ_ONLY
        CL_MEM_HOST_NO_ACCESS CL_MEM_SVM_FINE_GRAIN_BUFFER CL_MEM_SVM_ATOMICS
        CL_MEM_KERNEL_READ_AND_WRITE
    }
    MapFlags(cl_map_flags), format_flags_of {
        CL_MAP_READ CL_MAP_WRITE CL_MAP_WRITE_INVALIDATE_REGION
    }
    MigrationFlags(cl_mem_migration_flags), format_flags_of {
        CL_MIGRATE_MEM_OBJECT_HOST CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED
    }
    QueueProperties(cl_command_queue_properties), format_flags_of {
        CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE CL_QUEUE_PROFILING_ENABLE CL_QUEUE_ON_DEVICE
        CL_QUEUE_ON_DEVICE_DEFAULT
    }
    DeviceType(cl_device_type), format_flags_of {
        CL_DEVICE_TYPE_ALL CL_DEVICE_TYPE_DEFAULT CL_DEVICE_TYPE_CPU CL_DEVICE_TYPE_GPU
        CL_DEVICE_TYPE_ACCELERATOR CL_DEVICE_TYPE_CUSTOM
    }
    FpConfigFlags(cl_device_fp_config), format_flags_of {
        CL_FP_DENORM CL_FP_INF_NAN CL_FP_ROUND_TO_NEAREST CL_FP_ROUND_TO_ZERO CL_FP_ROUND_TO_INF
        CL_FP_FMA CL_FP_SOFT_FLOAT CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT
    }
    ExecCapabilities(cl_device_exec_capabilities), format_flags_of {
        CL_EXEC_KERNEL CL_EXEC_NATIVE_KERNEL
    }
    AffinityDomain(cl_device_affinity_domain), format_flags_of {
        CL_DEVICE_AFFINITY_DOMAIN_NUMA CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE
        CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE
        CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE
    }
    SvmCapabilities(cl_device_svm_capabilities), format_flags_of {
        CL_DEVICE_SVM_COARSE_GRAIN_BUFFER CL_DEVICE_SVM_FINE_GRAIN_BUFFER
        CL_DEVICE_SVM_FINE_GRAIN_SYSTEM CL_DEVICE_SVM_ATOMICS
    }
    AtomicCapabilities(cl_device_atomic_capabilities), format_flags_of {
        CL_DEVICE_ATOMIC_ORDER_RELAXED CL_DEVICE_ATOMIC_ORDER_ACQ_REL CL_DEVICE_ATOMIC_ORDER_SEQ_CST
        CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP
        CL_DEVICE_ATOMIC_SCOPE_DEVICE CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES
    }
    DeviceEnqueueCapabilities(cl_device_device_enqueue_capabilities), format_flags_of {
        CL_DEVICE_QUEUE_SUPPORTED CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT
    }
    TypeQualifier(cl_kernel_arg_type_qualifier), format_flags_of {
        CL_KERNEL_ARG_TYPE_NONE CL_KERNEL_ARG_TYPE_CONST CL_KERNEL_ARG_TYPE_RESTRICT
        CL_KERNEL_ARG_TYPE_VOLATILE CL_KERNEL_ARG_TYPE_PIPE
    }
    DotProductCapabilities(cl_device_integer_dot_product_capabilities_khr), format_flags_of {
        CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR
        CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR
    }
    ClockCapabilities(cl_device_kernel_clock_capabilities_khr), format_flags_of {
        CL_DEVICE_KERNEL_CLOCK_SCOPE_DEVICE_KHR CL_DEVICE_KERNEL_CLOCK_SCOPE_WORK_GROUP_KHR
        CL_DEVICE_KERNEL_CLOCK_SCOPE_SUB_GROUP_KHR
    }
    CommandBufferFlags(cl_command_buffer_flags_khr), format_flags_of {
        CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR CL_COMMAND_BUFFER_MUTABLE_KHR
        CL_COMMAND_BUFFER_DEVICE_SIDE_SYNC_KHR
    }
    MutableDispatchFields(cl_mutable_dispatch_fields_khr), format_flags_of {
        CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR
        CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR CL_MUTABLE_DISPATCH_ARGUMENTS_KHR
        CL_MUTABLE_DISPATCH_EXEC_INFO_KHR
    }
    UsmCapabilities(cl_device_unified_shared_memory_capabilities_intel), format_flags_of {
        CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL
        CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL
        CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL
    }
    UsmAllocFlags(cl_mem_alloc_flags_intel), format_flags_of {
        CL_MEM_ALLOC_WRITE_COMBINED_INTEL CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL
        CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL
    }
}
