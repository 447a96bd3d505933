//! The signatures of the extension functions that cases call.

/// Passes to the macro `$consumer` the extension functions whose parameters are the same in every
/// supported revision.
#[macro_export]
macro_rules! extension_entry_points {
    ($consumer:ident $($prefix:tt)*) => {
        $consumer! {
            $($prefix)*
            clCreateCommandBufferKHR(num_queues: cl_uint, queues: *const cl_command_queue,
                properties: *const cl_properties,
                errcode_ret: *mut cl_int) -> cl_command_buffer_khr;
            clFinalizeCommandBufferKHR(command_buffer: cl_command_buffer_khr) -> cl_int;
            clRetainCommandBufferKHR(command_buffer: cl_command_buffer_khr) -> cl_int;
            clReleaseCommandBufferKHR(command_buffer: cl_command_buffer_khr) -> cl_int;
            clEnqueueCommandBufferKHR(num_queues: cl_uint, queues: *mut cl_command_queue,
                command_buffer: cl_command_buffer_khr, num_events_in_wait_list: cl_uint,
                event_wait_list: *const cl_event, event: *mut cl_event) -> cl_int;
            clGetCommandBufferInfoKHR(command_buffer: cl_command_buffer_khr, param_name: cl_uint,
                param_value_size: usize, param_value: *mut c_void,
                param_value_size_ret: *mut usize) -> cl_int;
            clCommandNDRangeKernelKHR(command_buffer: cl_command_buffer_khr,
                command_queue: cl_command_queue, properties: *const cl_properties,
                kernel: cl_kernel, work_dim: cl_uint, global_work_offset: *const usize,
                global_work_size: *const usize, local_work_size: *const usize,
                num_sync_points_in_wait_list: cl_uint,
                sync_point_wait_list: *const cl_sync_point_khr, sync_point: *mut cl_sync_point_khr,
                mutable_handle: *mut cl_mutable_command_khr) -> cl_int;
            clUpdateMutableCommandsKHR(command_buffer: cl_command_buffer_khr, num_configs: cl_uint,
                config_types: *const cl_uint,
                configs: *mut *mut cl_mutable_dispatch_config_khr) -> cl_int;
            clGetMutableCommandInfoKHR(command: cl_mutable_command_khr, param_name: cl_uint,
                param_value_size: usize, param_value: *mut c_void,
                param_value_size_ret: *mut usize) -> cl_int;
            clCreateSemaphoreWithPropertiesKHR(context: cl_context,
                sema_props: *const cl_properties, errcode_ret: *mut cl_int) -> cl_semaphore_khr;
            clEnqueueWaitSemaphoresKHR(command_queue: cl_command_queue, num_sema_objects: cl_uint,
                sema_objects: *const cl_semaphore_khr, sema_payload_list: *const cl_ulong,
                num_events_in_wait_list: cl_uint, event_wait_list: *const cl_event,
                event: *mut cl_event) -> cl_int;
            clEnqueueSignalSemaphoresKHR(command_queue: cl_command_queue, num_sema_objects: cl_uint,
                sema_objects: *const cl_semaphore_khr, sema_payload_list: *const cl_ulong,
                num_events_in_wait_list: cl_uint, event_wait_list: *const cl_event,
                event: *mut cl_event) -> cl_int;
            clGetSemaphoreInfoKHR(sema_object: cl_semaphore_khr, param_name: cl_uint,
                param_value_size: usize, param_value: *mut c_void,
                param_value_size_ret: *mut usize) -> cl_int;
            clRetainSemaphoreKHR(sema_object: cl_semaphore_khr) -> cl_int;
            clReleaseSemaphoreKHR(sema_object: cl_semaphore_khr) -> cl_int;
            clSetKernelArgDevicePointerEXT(kernel: cl_kernel, arg_index: cl_uint,
                arg_value: cl_mem_device_address_ext) -> cl_int;
            clGetKernelSuggestedLocalWorkSizeKHR(command_queue: cl_command_queue, kernel: cl_kernel,
                work_dim: cl_uint, global_work_offset: *const usize, global_work_size: *const usize,
                suggested_local_work_size: *mut usize) -> cl_int;
            clHostMemAllocINTEL(context: cl_context, properties: *const cl_properties, size: usize,
                alignment: cl_uint, errcode_ret: *mut cl_int) -> *mut c_void;
            clDeviceMemAllocINTEL(context: cl_context, device: cl_device_id,
                properties: *const cl_properties, size: usize, alignment: cl_uint,
                errcode_ret: *mut cl_int) -> *mut c_void;
            clSharedMemAllocINTEL(context: cl_context, device: cl_device_id,
                properties: *const cl_properties, size: usize, alignment: cl_uint,
                errcode_ret: *mut cl_int) -> *mut c_void;
            clMemFreeINTEL(context: cl_context, ptr: *mut c_void) -> cl_int;
            clMemBlockingFreeINTEL(context: cl_context, ptr: *mut c_void) -> cl_int;
            clGetMemAllocInfoINTEL(context: cl_context, ptr: *mut c_void, param_name: cl_uint,
                param_value_size: usize, param_value: *mut c_void,
                param_value_size_ret: *mut usize) -> cl_int;
            clSetKernelArgMemPointerINTEL(kernel: cl_kernel, arg_index: cl_uint,
                arg_value: *mut c_void) -> cl_int;
            clEnqueueMemFillINTEL(command_queue: cl_command_queue, dst_ptr: *mut c_void,
                pattern: *const c_void, pattern_size: usize, size: usize,
                num_events_in_wait_list: cl_uint, event_wait_list: *const cl_event,
                event: *mut cl_event) -> cl_int;
            clEnqueueMemcpyINTEL(command_queue: cl_command_queue, blocking: cl_bool,
                dst_ptr: *mut c_void, src_ptr: *mut c_void, size: usize,
                num_events_in_wait_list: cl_uint, event_wait_list: *const cl_event,
                event: *mut cl_event) -> cl_int;
            clEnqueueMigrateMemINTEL(command_queue: cl_command_queue, ptr: *mut c_void, size: usize,
                flags: cl_mem_migration_flags, num_events_in_wait_list: cl_uint,
                event_wait_list: *const cl_event, event: *mut cl_event) -> cl_int;
            clEnqueueMemAdviseINTEL(command_queue: cl_command_queue, ptr: *mut c_void, size: usize,
                advice: cl_uint, num_events_in_wait_list: cl_uint,
                event_wait_list: *const cl_event, event: *mut cl_event) -> cl_int;
        }
    };
}

/// Passes to the macro `$consumer` the functions that record a command and gained the third
/// parameter, `properties`, in revision 0.9.5 of cl_khr_command_buffer.
macro_rules! recording_entry_points {
    (@expand $consumer:ident [$($prefix:tt)*] $($name:ident($($arg:ident: $type:ty),*);)*) => {
        $consumer! {
            $($prefix)*
            $($name(command_buffer: cl_command_buffer_khr, command_queue: cl_command_queue,
                properties: *const cl_properties, $($arg: $type,)*
                num_sync_points_in_wait_list: cl_uint,
                sync_point_wait_list: *const cl_sync_point_khr, sync_point: *mut cl_sync_point_khr,
                mutable_handle: *mut cl_mutable_command_khr) -> cl_int;)*
        }
    };
    ($consumer:ident $($prefix:tt)*) => {
        $crate::entry_points::recording_entry_points! {
            @expand $consumer [$($prefix)*]
            clCommandBarrierWithWaitListKHR();
            clCommandCopyBufferKHR(src_buffer: cl_mem, dst_buffer: cl_mem, src_offset: usize,
                dst_offset: usize, size: usize);
            clCommandCopyBufferRectKHR(src_buffer: cl_mem, dst_buffer: cl_mem,
                src_origin: *const usize, dst_origin: *const usize, region: *const usize,
                src_row_pitch: usize, src_slice_pitch: usize, dst_row_pitch: usize,
                dst_slice_pitch: usize);
            clCommandCopyBufferToImageKHR(src_buffer: cl_mem, dst_image: cl_mem, src_offset: usize,
                dst_origin: *const usize, region: *const usize);
            clCommandCopyImageKHR(src_image: cl_mem, dst_image: cl_mem, src_origin: *const usize,
                dst_origin: *const usize, region: *const usize);
            clCommandCopyImageToBufferKHR(src_image: cl_mem, dst_buffer: cl_mem,
                src_origin: *const usize, region: *const usize, dst_offset: usize);
            clCommandFillBufferKHR(buffer: cl_mem, pattern: *const c_void, pattern_size: usize,
                offset: usize, size: usize);
            clCommandFillImageKHR(image: cl_mem, fill_color: *const c_void, origin: *const usize,
                region: *const usize);
            clCommandSVMMemcpyKHR(dst_ptr: *mut c_void, src_ptr: *mut c_void, size: usize);
            clCommandSVMMemFillKHR(svm_ptr: *mut c_void, pattern: *const c_void,
                pattern_size: usize, size: usize);
        }
    };
}
pub(crate) use recording_entry_points;
