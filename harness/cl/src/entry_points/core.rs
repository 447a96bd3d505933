//! The signatures of the core API.

/// Passes the C signature of every core entry point to the macro `$consumer`.
#[macro_export]
macro_rules! entry_points {
    ($consumer:ident $($prefix:tt)*) => {
        $consumer! {
            $($prefix)*
            clGetPlatformIDs(num_entries: cl_uint, platforms: *mut cl_platform_id,
                num_platforms: *mut cl_uint) -> cl_int;
            clGetPlatformInfo(platform: cl_platform_id, param_name: cl_platform_info,
                param_value_size: usize, param_value: *mut c_void,
                param_value_size_ret: *mut usize) -> cl_int;
            clGetDeviceIDs(platform: cl_platform_id, device_type: cl_device_type,
                num_entries: cl_uint, devices: *mut cl_device_id,
                num_devices: *mut cl_uint) -> cl_int;
            clGetDeviceInfo(device: cl_device_id, param_name: cl_device_info,
                param_value_size: usize, param_value: *mut c_void,
                param_value_size_ret: *mut usize) -> cl_int;
            clCreateContext(properties: *const cl_context_properties, num_devices: cl_uint,
                devices: *const cl_device_id, pfn_notify: Option<unsafe extern "C" fn(*const c_char,
                *const c_void, usize, *mut c_void)>, user_data: *mut c_void,
                errcode_ret: *mut cl_int) -> cl_context;
            clCreateContextFromType(properties: *const cl_context_properties,
                device_type: cl_device_type, pfn_notify: Option<unsafe extern "C" fn(*const c_char,
                *const c_void, usize, *mut c_void)>, user_data: *mut c_void,
                errcode_ret: *mut cl_int) -> cl_context;
            clRetainContext(context: cl_context) -> cl_int;
            clReleaseContext(context: cl_context) -> cl_int;
            clGetContextInfo(context: cl_context, param_name: cl_context_info,
                param_value_size: usize, param_value: *mut c_void,
                param_value_size_ret: *mut usize) -> cl_int;
            clRetainCommandQueue(command_queue: cl_command_queue) -> cl_int;
            clReleaseCommandQueue(command_queue: cl_command_queue) -> cl_int;
            clGetCommandQueueInfo(command_queue: cl_command_queue,
                param_name: cl_command_queue_info, param_value_size: usize,
                param_value: *mut c_void, param_value_size_ret: *mut usize) -> cl_int;
            clCreateBuffer(context: cl_context, flags: cl_mem_flags, size: usize,
                host_ptr: *mut c_void, errcode_ret: *mut cl_int) -> cl_mem;
            clRetainMemObject(memobj: cl_mem) -> cl_int;
            clReleaseMemObject(memobj: cl_mem) -> cl_int;
            clGetSupportedImageFormats(context: cl_context, flags: cl_mem_flags,
                image_type: cl_mem_object_type, num_entries: cl_uint,
                image_formats: *mut cl_image_format, num_image_formats: *mut cl_uint) -> cl_int;
            clGetMemObjectInfo(memobj: cl_mem, param_name: cl_mem_info, param_value_size: usize,
                param_value: *mut c_void, param_value_size_ret: *mut usize) -> cl_int;
            clGetImageInfo(image: cl_mem, param_name: cl_image_info, param_value_size: usize,
                param_value: *mut c_void, param_value_size_ret: *mut usize) -> cl_int;
            clRetainSampler(sampler: cl_sampler) -> cl_int;
            clReleaseSampler(sampler: cl_sampler) -> cl_int;
            clGetSamplerInfo(sampler: cl_sampler, param_name: cl_sampler_info,
                param_value_size: usize, param_value: *mut c_void,
                param_value_size_ret: *mut usize) -> cl_int;
            clCreateProgramWithSource(context: cl_context, count: cl_uint,
                strings: *mut *const c_char, lengths: *const usize,
                errcode_ret: *mut cl_int) -> cl_program;
            clCreateProgramWithBinary(context: cl_context, num_devices: cl_uint,
                device_list: *const cl_device_id, lengths: *const usize, binaries: *mut *const u8,
                binary_status: *mut cl_int, errcode_ret: *mut cl_int) -> cl_program;
            clRetainProgram(program: cl_program) -> cl_int;
            clReleaseProgram(program: cl_program) -> cl_int;
            clBuildProgram(program: cl_program, num_devices: cl_uint,
                device_list: *const cl_device_id, options: *const c_char,
                pfn_notify: Option<unsafe extern "C" fn(cl_program, *mut c_void)>,
                user_data: *mut c_void) -> cl_int;
            clGetProgramInfo(program: cl_program, param_name: cl_program_info,
                param_value_size: usize, param_value: *mut c_void,
                param_value_size_ret: *mut usize) -> cl_int;
            clGetProgramBuildInfo(program: cl_program, device: cl_device_id,
                param_name: cl_program_build_info, param_value_size: usize,
                param_value: *mut c_void, param_value_size_ret: *mut usize) -> cl_int;
            clCreateKernel(program: cl_program, kernel_name: *const c_char,
                errcode_ret: *mut cl_int) -> cl_kernel;
            clCreateKernelsInProgram(program: cl_program, num_kernels: cl_uint,
                kernels: *mut cl_kernel, num_kernels_ret: *mut cl_uint) -> cl_int;
            clRetainKernel(kernel: cl_kernel) -> cl_int;
            clReleaseKernel(kernel: cl_kernel) -> cl_int;
            clSetKernelArg(kernel: cl_kernel, arg_index: cl_uint, arg_size: usize,
                arg_value: *const c_void) -> cl_int;
            clGetKernelInfo(kernel: cl_kernel, param_name: cl_kernel_info, param_value_size: usize,
                param_value: *mut c_void, param_value_size_ret: *mut usize) -> cl_int;
            clGetKernelWorkGroupInfo(kernel: cl_kernel, device: cl_device_id,
                param_name: cl_kernel_work_group_info, param_value_size: usize,
                param_value: *mut c_void, param_value_size_ret: *mut usize) -> cl_int;
            clWaitForEvents(num_events: cl_uint, event_list: *const cl_event) -> cl_int;
            clGetEventInfo(event: cl_event, param_name: cl_event_info, param_value_size: usize,
                param_value: *mut c_void, param_value_size_ret: *mut usize) -> cl_int;
            clRetainEvent(event: cl_event) -> cl_int;
            clReleaseEvent(event: cl_event) -> cl_int;
            clGetEventProfilingInfo(event: cl_event, param_name: cl_profiling_info,
                param_value_size: usize, param_value: *mut c_void,
                param_value_size_ret: *mut usize) -> cl_int;
            clFlush(command_queue: cl_command_queue) -> cl_int;
            clFinish(command_queue: cl_command_queue) -> cl_int;
            clEnqueueReadBuffer(command_queue: cl_command_queue, buffer: cl_mem,
                blocking_read: cl_bool, offset: usize, size: usize, ptr: *mut c_void,
                num_events_in_wait_list: cl_uint, event_wait_list: *const cl_event,
                event: *mut cl_event) -> cl_int;
            clEnqueueWriteBuffer(command_queue: cl_command_queue, buffer: cl_mem,
                blocking_write: cl_bool, offset: usize, size: usize, ptr: *const c_void,
                num_events_in_wait_list: cl_uint, event_wait_list: *const cl_event,
                event: *mut cl_event) -> cl_int;
            clEnqueueCopyBuffer(command_queue: cl_command_queue, src_buffer: cl_mem,
                dst_buffer: cl_mem, src_offset: usize, dst_offset: usize, size: usize,
                num_events_in_wait_list: cl_uint, event_wait_list: *const cl_event,
                event: *mut cl_event) -> cl_int;
            clEnqueueReadImage(command_queue: cl_command_queue, image: cl_mem,
                blocking_read: cl_bool, origin: *const usize, region: *const usize,
                row_pitch: usize, slice_pitch: usize, ptr: *mut c_void,
                num_events_in_wait_list: cl_uint, event_wait_list: *const cl_event,
                event: *mut cl_event) -> cl_int;
            clEnqueueWriteImage(command_queue: cl_command_queue, image: cl_mem,
                blocking_write: cl_bool, origin: *const usize, region: *const usize,
                input_row_pitch: usize, input_slice_pitch: usize, ptr: *const c_void,
                num_events_in_wait_list: cl_uint, event_wait_list: *const cl_event,
                event: *mut cl_event) -> cl_int;
            clEnqueueCopyImage(command_queue: cl_command_queue, src_image: cl_mem,
                dst_image: cl_mem, src_origin: *const usize, dst_origin: *const usize,
                region: *const usize, num_events_in_wait_list: cl_uint,
                event_wait_list: *const cl_event, event: *mut cl_event) -> cl_int;
            clEnqueueCopyImageToBuffer(command_queue: cl_command_queue, src_image: cl_mem,
                dst_buffer: cl_mem, src_origin: *const usize, region: *const usize,
                dst_offset: usize, num_events_in_wait_list: cl_uint,
                event_wait_list: *const cl_event, event: *mut cl_event) -> cl_int;
            clEnqueueCopyBufferToImage(command_queue: cl_command_queue, src_buffer: cl_mem,
                dst_image: cl_mem, src_offset: usize, dst_origin: *const usize,
                region: *const usize, num_events_in_wait_list: cl_uint,
                event_wait_list: *const cl_event, event: *mut cl_event) -> cl_int;
            clEnqueueMapBuffer(command_queue: cl_command_queue, buffer: cl_mem,
                blocking_map: cl_bool, map_flags: cl_map_flags, offset: usize, size: usize,
                num_events_in_wait_list: cl_uint, event_wait_list: *const cl_event,
                event: *mut cl_event, errcode_ret: *mut cl_int) -> *mut c_void;
            clEnqueueMapImage(command_queue: cl_command_queue, image: cl_mem, blocking_map: cl_bool,
                map_flags: cl_map_flags, origin: *const usize, region: *const usize,
                image_row_pitch: *mut usize, image_slice_pitch: *mut usize,
                num_events_in_wait_list: cl_uint, event_wait_list: *const cl_event,
                event: *mut cl_event, errcode_ret: *mut cl_int) -> *mut c_void;
            clEnqueueUnmapMemObject(command_queue: cl_command_queue, memobj: cl_mem,
                mapped_ptr: *mut c_void, num_events_in_wait_list: cl_uint,
                event_wait_list: *const cl_event, event: *mut cl_event) -> cl_int;
            clEnqueueNDRangeKernel(command_queue: cl_command_queue, kernel: cl_kernel,
                work_dim: cl_uint, global_work_offset: *const usize, global_work_size: *const usize,
                local_work_size: *const usize, num_events_in_wait_list: cl_uint,
                event_wait_list: *const cl_event, event: *mut cl_event) -> cl_int;
            clEnqueueNativeKernel(command_queue: cl_command_queue,
                user_func: Option<unsafe extern "C" fn(*mut c_void)>, args: *mut c_void,
                cb_args: usize, num_mem_objects: cl_uint, mem_list: *const cl_mem,
                args_mem_loc: *mut *const c_void, num_events_in_wait_list: cl_uint,
                event_wait_list: *const cl_event, event: *mut cl_event) -> cl_int;
            clSetCommandQueueProperty(command_queue: cl_command_queue,
                properties: cl_command_queue_properties, enable: cl_bool,
                old_properties: *mut cl_command_queue_properties) -> cl_int;
            clCreateImage2D(context: cl_context, flags: cl_mem_flags,
                image_format: *const cl_image_format, image_width: usize, image_height: usize,
                image_row_pitch: usize, host_ptr: *mut c_void, errcode_ret: *mut cl_int) -> cl_mem;
            clCreateImage3D(context: cl_context, flags: cl_mem_flags,
                image_format: *const cl_image_format, image_width: usize, image_height: usize,
                image_depth: usize, image_row_pitch: usize, image_slice_pitch: usize,
                host_ptr: *mut c_void, errcode_ret: *mut cl_int) -> cl_mem;
            clEnqueueMarker(command_queue: cl_command_queue, event: *mut cl_event) -> cl_int;
            clEnqueueWaitForEvents(command_queue: cl_command_queue, num_events: cl_uint,
                event_list: *const cl_event) -> cl_int;
            clEnqueueBarrier(command_queue: cl_command_queue) -> cl_int;
            clUnloadCompiler() -> cl_int;
            clGetExtensionFunctionAddress(func_name: *const c_char) -> *mut c_void;
            clCreateCommandQueue(context: cl_context, device: cl_device_id,
                properties: cl_command_queue_properties,
                errcode_ret: *mut cl_int) -> cl_command_queue;
            clCreateSampler(context: cl_context, normalized_coords: cl_bool,
                addressing_mode: cl_addressing_mode, filter_mode: cl_filter_mode,
                errcode_ret: *mut cl_int) -> cl_sampler;
            clEnqueueTask(command_queue: cl_command_queue, kernel: cl_kernel,
                num_events_in_wait_list: cl_uint, event_wait_list: *const cl_event,
                event: *mut cl_event) -> cl_int;
            clCreateSubBuffer(buffer: cl_mem, flags: cl_mem_flags,
                buffer_create_type: cl_buffer_create_type, buffer_create_info: *const c_void,
                errcode_ret: *mut cl_int) -> cl_mem;
            clSetMemObjectDestructorCallback(memobj: cl_mem,
                pfn_notify: Option<unsafe extern "C" fn(cl_mem, *mut c_void)>,
                user_data: *mut c_void) -> cl_int;
            clCreateUserEvent(context: cl_context, errcode_ret: *mut cl_int) -> cl_event;
            clSetUserEventStatus(event: cl_event, execution_status: cl_int) -> cl_int;
            clSetEventCallback(event: cl_event, command_exec_callback_type: cl_int,
                pfn_notify: Option<unsafe extern "C" fn(cl_event, cl_int, *mut c_void)>,
                user_data: *mut c_void) -> cl_int;
            clEnqueueReadBufferRect(command_queue: cl_command_queue, buffer: cl_mem,
                blocking_read: cl_bool, buffer_origin: *const usize, host_origin: *const usize,
                region: *const usize, buffer_row_pitch: usize, buffer_slice_pitch: usize,
                host_row_pitch: usize, host_slice_pitch: usize, ptr: *mut c_void,
                num_events_in_wait_list: cl_uint, event_wait_list: *const cl_event,
                event: *mut cl_event) -> cl_int;
            clEnqueueWriteBufferRect(command_queue: cl_command_queue, buffer: cl_mem,
                blocking_write: cl_bool, buffer_origin: *const usize, host_origin: *const usize,
                region: *const usize, buffer_row_pitch: usize, buffer_slice_pitch: usize,
                host_row_pitch: usize, host_slice_pitch: usize, ptr: *const c_void,
                num_events_in_wait_list: cl_uint, event_wait_list: *const cl_event,
                event: *mut cl_event) -> cl_int;
            clEnqueueCopyBufferRect(command_queue: cl_command_queue, src_buffer: cl_mem,
                dst_buffer: cl_mem, src_origin: *const usize, dst_origin: *const usize,
                region: *const usize, src_row_pitch: usize, src_slice_pitch: usize,
                dst_row_pitch: usize, dst_slice_pitch: usize, num_events_in_wait_list: cl_uint,
                event_wait_list: *const cl_event, event: *mut cl_event) -> cl_int;
            clCreateSubDevices(in_device: cl_device_id,
                properties: *const cl_device_partition_property, num_devices: cl_uint,
                out_devices: *mut cl_device_id, num_devices_ret: *mut cl_uint) -> cl_int;
            clRetainDevice(device: cl_device_id) -> cl_int;
            clReleaseDevice(device: cl_device_id) -> cl_int;
            clCreateImage(context: cl_context, flags: cl_mem_flags,
                image_format: *const cl_image_format, image_desc: *const cl_image_desc,
                host_ptr: *mut c_void, errcode_ret: *mut cl_int) -> cl_mem;
            clCreateProgramWithBuiltInKernels(context: cl_context, num_devices: cl_uint,
                device_list: *const cl_device_id, kernel_names: *const c_char,
                errcode_ret: *mut cl_int) -> cl_program;
            clCompileProgram(program: cl_program, num_devices: cl_uint,
                device_list: *const cl_device_id, options: *const c_char,
                num_input_headers: cl_uint, input_headers: *const cl_program,
                header_include_names: *mut *const c_char,
                pfn_notify: Option<unsafe extern "C" fn(cl_program, *mut c_void)>,
                user_data: *mut c_void) -> cl_int;
            clLinkProgram(context: cl_context, num_devices: cl_uint,
                device_list: *const cl_device_id, options: *const c_char,
                num_input_programs: cl_uint, input_programs: *const cl_program,
                pfn_notify: Option<unsafe extern "C" fn(cl_program, *mut c_void)>,
                user_data: *mut c_void, errcode_ret: *mut cl_int) -> cl_program;
            clUnloadPlatformCompiler(platform: cl_platform_id) -> cl_int;
            clGetKernelArgInfo(kernel: cl_kernel, arg_index: cl_uint,
                param_name: cl_kernel_arg_info, param_value_size: usize, param_value: *mut c_void,
                param_value_size_ret: *mut usize) -> cl_int;
            clEnqueueFillBuffer(command_queue: cl_command_queue, buffer: cl_mem,
                pattern: *const c_void, pattern_size: usize, offset: usize, size: usize,
                num_events_in_wait_list: cl_uint, event_wait_list: *const cl_event,
                event: *mut cl_event) -> cl_int;
            clEnqueueFillImage(command_queue: cl_command_queue, image: cl_mem,
                fill_color: *const c_void, origin: *const usize, region: *const usize,
                num_events_in_wait_list: cl_uint, event_wait_list: *const cl_event,
                event: *mut cl_event) -> cl_int;
            clEnqueueMigrateMemObjects(command_queue: cl_command_queue, num_mem_objects: cl_uint,
                mem_objects: *const cl_mem, flags: cl_mem_migration_flags,
                num_events_in_wait_list: cl_uint, event_wait_list: *const cl_event,
                event: *mut cl_event) -> cl_int;
            clEnqueueMarkerWithWaitList(command_queue: cl_command_queue,
                num_events_in_wait_list: cl_uint, event_wait_list: *const cl_event,
                event: *mut cl_event) -> cl_int;
            clEnqueueBarrierWithWaitList(command_queue: cl_command_queue,
                num_events_in_wait_list: cl_uint, event_wait_list: *const cl_event,
                event: *mut cl_event) -> cl_int;
            clGetExtensionFunctionAddressForPlatform(platform: cl_platform_id,
                func_name: *const c_char) -> *mut c_void;
            clCreateCommandQueueWithProperties(context: cl_context, device: cl_device_id,
                properties: *const cl_queue_properties,
                errcode_ret: *mut cl_int) -> cl_command_queue;
            clCreatePipe(context: cl_context, flags: cl_mem_flags, pipe_packet_size: cl_uint,
                pipe_max_packets: cl_uint, properties: *const cl_pipe_properties,
                errcode_ret: *mut cl_int) -> cl_mem;
            clGetPipeInfo(pipe: cl_mem, param_name: cl_pipe_info, param_value_size: usize,
                param_value: *mut c_void, param_value_size_ret: *mut usize) -> cl_int;
            clSVMAlloc(context: cl_context, flags: cl_svm_mem_flags, size: usize,
                alignment: cl_uint) -> *mut c_void;
            clSVMFree(context: cl_context, svm_pointer: *mut c_void);
            clCreateSamplerWithProperties(context: cl_context,
                sampler_properties: *const cl_sampler_properties,
                errcode_ret: *mut cl_int) -> cl_sampler;
            clSetKernelArgSVMPointer(kernel: cl_kernel, arg_index: cl_uint,
                arg_value: *const c_void) -> cl_int;
            clSetKernelExecInfo(kernel: cl_kernel, param_name: cl_kernel_exec_info,
                param_value_size: usize, param_value: *const c_void) -> cl_int;
            clEnqueueSVMFree(command_queue: cl_command_queue, num_svm_pointers: cl_uint,
                svm_pointers: *mut *mut c_void,
                pfn_free_func: Option<unsafe extern "C" fn(cl_command_queue, cl_uint,
                *mut *mut c_void, *mut c_void)>, user_data: *mut c_void,
                num_events_in_wait_list: cl_uint, event_wait_list: *const cl_event,
                event: *mut cl_event) -> cl_int;
            clEnqueueSVMMemcpy(command_queue: cl_command_queue, blocking_copy: cl_bool,
                dst_ptr: *mut c_void, src_ptr: *const c_void, size: usize,
                num_events_in_wait_list: cl_uint, event_wait_list: *const cl_event,
                event: *mut cl_event) -> cl_int;
            clEnqueueSVMMemFill(command_queue: cl_command_queue, svm_ptr: *mut c_void,
                pattern: *const c_void, pattern_size: usize, size: usize,
                num_events_in_wait_list: cl_uint, event_wait_list: *const cl_event,
                event: *mut cl_event) -> cl_int;
            clEnqueueSVMMap(command_queue: cl_command_queue, blocking_map: cl_bool,
                flags: cl_map_flags, svm_ptr: *mut c_void, size: usize,
                num_events_in_wait_list: cl_uint, event_wait_list: *const cl_event,
                event: *mut cl_event) -> cl_int;
            clEnqueueSVMUnmap(command_queue: cl_command_queue, svm_ptr: *mut c_void,
                num_events_in_wait_list: cl_uint, event_wait_list: *const cl_event,
                event: *mut cl_event) -> cl_int;
            clSetDefaultDeviceCommandQueue(context: cl_context, device: cl_device_id,
                command_queue: cl_command_queue) -> cl_int;
            clGetDeviceAndHostTimer(device: cl_device_id, device_timestamp: *mut cl_ulong,
                host_timestamp: *mut cl_ulong) -> cl_int;
            clGetHostTimer(device: cl_device_id, host_timestamp: *mut cl_ulong) -> cl_int;
            clCreateProgramWithIL(context: cl_context, il: *const c_void, length: usize,
                errcode_ret: *mut cl_int) -> cl_program;
            clCloneKernel(source_kernel: cl_kernel, errcode_ret: *mut cl_int) -> cl_kernel;
            clGetKernelSubGroupInfo(kernel: cl_kernel, device: cl_device_id,
                param_name: cl_kernel_sub_group_info, input_value_size: usize,
                input_value: *const c_void, param_value_size: usize, param_value: *mut c_void,
                param_value_size_ret: *mut usize) -> cl_int;
            clEnqueueSVMMigrateMem(command_queue: cl_command_queue, num_svm_pointers: cl_uint,
                svm_pointers: *mut *const c_void, sizes: *const usize,
                flags: cl_mem_migration_flags, num_events_in_wait_list: cl_uint,
                event_wait_list: *const cl_event, event: *mut cl_event) -> cl_int;
            clSetProgramSpecializationConstant(program: cl_program, spec_id: cl_uint,
                spec_size: usize, spec_value: *const c_void) -> cl_int;
            clSetProgramReleaseCallback(program: cl_program,
                pfn_notify: Option<unsafe extern "C" fn(cl_program, *mut c_void)>,
                user_data: *mut c_void) -> cl_int;
            clSetContextDestructorCallback(context: cl_context,
                pfn_notify: Option<unsafe extern "C" fn(cl_context, *mut c_void)>,
                user_data: *mut c_void) -> cl_int;
            clCreateBufferWithProperties(context: cl_context, properties: *const cl_mem_properties,
                flags: cl_mem_flags, size: usize, host_ptr: *mut c_void,
                errcode_ret: *mut cl_int) -> cl_mem;
            clCreateImageWithProperties(context: cl_context, properties: *const cl_mem_properties,
                flags: cl_mem_flags, image_format: *const cl_image_format,
                image_desc: *const cl_image_desc, host_ptr: *mut c_void,
                errcode_ret: *mut cl_int) -> cl_mem;
            clGetKernelSuggestedLocalWorkSize(command_queue: cl_command_queue, kernel: cl_kernel,
                work_dim: cl_uint, global_work_offset: *const usize, global_work_size: *const usize,
                suggested_local_work_size: *mut usize) -> cl_int;
        }
    };
}
