//! The functions, macros and dependencies of every extension that a device lists.

use clvet_cl::ext::{self, COMMAND_BUFFER, Revision};
use clvet_framework::extension::{find_defined_macros, requirements};
use clvet_framework::prelude::*;

rules! {
    /// `clGetExtensionFunctionAddressForPlatform` returns an address for each function of an
    /// extension that a device of the platform lists.
    EXTENSION_FUNCTION_ADDRESS: api("clGetExtensionFunctionAddressForPlatform", V1_2).query();
    /// A device that lists an extension also lists the extensions that it depends on.
    EXTENSION_DEPENDENCY: api("_extension_dependencies", V1_0).query();
    /// A device that lists an extension for OpenGL also lists cl_khr_gl_sharing, and any other
    /// extension that it depends on.
    EXTENSION_GL_DEPENDENCY: api("_extension_dependencies", V3_0).query();
    /// The compiler defines a macro with the name of each listed extension that adds to OpenCL C.
    EXTENSION_LANGUAGE_MACRO: c("preprocessor-directives-for-optional-extensions", V1_0);
    /// Each name in `CL_DEVICE_OPENCL_C_FEATURES` is a macro that the compiler defines for OpenCL C
    /// 3.0 or later.
    EXTENSION_LISTED_FEATURE_MACRO: c("features", V3_0);
}

/// A paragraph for each extension: its name, then its functions. It omits the functions for
/// Windows, and the functions of cl_khr_gl_sharing and cl_khr_icd that the loader exports.
const FUNCTIONS: &str = "
    cl_arm_import_memory clImportMemoryARM

    cl_arm_shared_virtual_memory clSVMAllocARM clSVMFreeARM clEnqueueSVMFreeARM
    clEnqueueSVMMemcpyARM clEnqueueSVMMemFillARM clEnqueueSVMMapARM clEnqueueSVMUnmapARM
    clSetKernelArgSVMPointerARM clSetKernelExecInfoARM

    cl_ext_buffer_device_address clSetKernelArgDevicePointerEXT

    cl_ext_device_fission clCreateSubDevicesEXT clRetainDeviceEXT clReleaseDeviceEXT

    cl_ext_image_requirements_info clGetImageRequirementsInfoEXT

    cl_ext_migrate_memobject clEnqueueMigrateMemObjectEXT

    cl_img_cancel_command clCancelCommandsIMG

    cl_img_generate_mipmap clEnqueueGenerateMipmapIMG

    cl_img_use_gralloc_ptr clEnqueueAcquireGrallocObjectsIMG clEnqueueReleaseGrallocObjectsIMG

    cl_intel_accelerator clCreateAcceleratorINTEL clGetAcceleratorInfoINTEL
    clRetainAcceleratorINTEL clReleaseAcceleratorINTEL

    cl_intel_create_buffer_with_properties clCreateBufferWithPropertiesINTEL

    cl_intel_program_scope_host_pipe clEnqueueReadHostPipeINTEL clEnqueueWriteHostPipeINTEL

    cl_intel_unified_shared_memory clHostMemAllocINTEL clDeviceMemAllocINTEL clSharedMemAllocINTEL
    clMemFreeINTEL clMemBlockingFreeINTEL clGetMemAllocInfoINTEL clSetKernelArgMemPointerINTEL
    clEnqueueMemFillINTEL clEnqueueMemcpyINTEL clEnqueueMemAdviseINTEL clEnqueueMigrateMemINTEL

    cl_intel_va_api_media_sharing clGetDeviceIDsFromVA_APIMediaAdapterINTEL
    clCreateFromVA_APIMediaSurfaceINTEL clEnqueueAcquireVA_APIMediaSurfacesINTEL
    clEnqueueReleaseVA_APIMediaSurfacesINTEL

    cl_khr_command_buffer clCreateCommandBufferKHR clFinalizeCommandBufferKHR
    clRetainCommandBufferKHR clReleaseCommandBufferKHR clEnqueueCommandBufferKHR
    clCommandBarrierWithWaitListKHR clCommandCopyBufferKHR clCommandCopyBufferRectKHR
    clCommandCopyBufferToImageKHR clCommandCopyImageKHR clCommandCopyImageToBufferKHR
    clCommandFillBufferKHR clCommandFillImageKHR clCommandNDRangeKernelKHR
    clGetCommandBufferInfoKHR clCommandSVMMemcpyKHR clCommandSVMMemFillKHR

    cl_khr_command_buffer_multi_device clRemapCommandBufferKHR

    cl_khr_command_buffer_mutable_dispatch clUpdateMutableCommandsKHR clGetMutableCommandInfoKHR

    cl_khr_cooperative_matrix clGetDeviceCooperativeMatrixInfoKHR

    cl_khr_create_command_queue clCreateCommandQueueWithPropertiesKHR

    cl_khr_egl_event clCreateEventFromEGLSyncKHR

    cl_khr_egl_image clCreateFromEGLImageKHR clEnqueueAcquireEGLObjectsKHR
    clEnqueueReleaseEGLObjectsKHR

    cl_khr_external_memory clEnqueueAcquireExternalMemObjectsKHR
    clEnqueueReleaseExternalMemObjectsKHR

    cl_khr_external_semaphore clGetSemaphoreHandleForTypeKHR

    cl_khr_external_semaphore_sync_fd clReImportSemaphoreSyncFdKHR

    cl_khr_gl_event clCreateEventFromGLsyncKHR

    cl_khr_gl_sharing clGetGLContextInfoKHR

    cl_khr_il_program clCreateProgramWithILKHR

    cl_khr_semaphore clCreateSemaphoreWithPropertiesKHR clEnqueueWaitSemaphoresKHR
    clEnqueueSignalSemaphoresKHR clGetSemaphoreInfoKHR clReleaseSemaphoreKHR clRetainSemaphoreKHR

    cl_khr_subgroups clGetKernelSubGroupInfoKHR

    cl_khr_suggested_local_work_size clGetKernelSuggestedLocalWorkSizeKHR

    cl_khr_terminate_context clTerminateContextKHR

    cl_khr_unified_svm clSVMAllocWithPropertiesKHR clSVMFreeWithPropertiesKHR
    clGetSVMPointerInfoKHR clGetSVMSuggestedTypeIndexKHR

    cl_pocl_content_size clSetContentSizeBufferPoCL

    cl_qcom_ext_host_ptr clGetDeviceImageInfoQCOM

    cl_qcom_perf_hint clSetPerfHintQCOM";

/// A line for each extension: its name, then those that it depends on.
const DEPENDENCIES: &str = "\
    cl_ext_image_from_buffer cl_ext_image_requirements_info
    cl_khr_command_buffer_multi_device cl_khr_command_buffer
    cl_khr_command_buffer_mutable_dispatch cl_khr_command_buffer
    cl_khr_external_memory_android_hardware_buffer cl_khr_external_memory
    cl_khr_external_memory_dma_buf cl_khr_external_memory
    cl_khr_external_memory_opaque_fd cl_khr_external_memory
    cl_khr_external_semaphore cl_khr_semaphore
    cl_khr_external_semaphore_opaque_fd cl_khr_semaphore cl_khr_external_semaphore
    cl_khr_external_semaphore_sync_fd cl_khr_semaphore cl_khr_external_semaphore
    cl_khr_gl_depth_images cl_khr_gl_sharing
    cl_khr_gl_event cl_khr_gl_sharing
    cl_khr_gl_msaa_sharing cl_khr_gl_sharing cl_khr_gl_depth_images
    cl_khr_mipmap_image_writes cl_khr_mipmap_image";

/// The extensions that add to the language, beyond those of `language::predefined::extensions`.
const LANGUAGE_EXTENSIONS: &str = "cl_ext_float_atomics cl_img_bitwise_ops cl_img_matrix_multiply
    cl_img_memory_management cl_intel_bfloat16_conversions cl_intel_required_subgroup_size
    cl_intel_split_work_group_barrier cl_intel_subgroup_2d_block_io
    cl_intel_subgroup_buffer_prefetch cl_intel_subgroup_local_block_io
    cl_intel_subgroup_matrix_multiply_accumulate cl_intel_subgroup_matrix_multiply_accumulate_tf32
    cl_intel_subgroup_split_matrix_multiply_accumulate cl_intel_subgroups cl_intel_subgroups_char
    cl_intel_subgroups_long cl_intel_subgroups_short cl_khr_select_fprounding_mode
    cl_khr_subgroup_named_barrier";

fn parse_entry(text: &'static str) -> (&'static str, Vec<&'static str>) {
    let mut words = text.split_whitespace();
    (words.next().expect("an entry starts with a name"), words.collect())
}

/// The revision that `function` requires, if its extension's first revision lacked it.
fn get_revision_requirement(function: &str) -> Option<Requirement> {
    let require_revision = |extension, min_revision: Revision| {
        Requirement::new(format!("{function} in the device's revision"), move |device| {
            Ok(Revision::query(device, extension)? >= Some(min_revision))
        })
    };
    match function {
        "clCommandSVMMemcpyKHR" | "clCommandSVMMemFillKHR" => {
            Some(requirements::command_buffers(4))
        }
        "clReImportSemaphoreSyncFdKHR" => {
            Some(require_revision("cl_khr_external_semaphore_sync_fd", Revision(1, 0, 0)))
        }
        "clSetKernelArgDevicePointerEXT" => {
            Some(require_revision("cl_ext_buffer_device_address", Revision(1, 0, 0)))
        }
        _ => None,
    }
}

fn list_functions() -> ParamSet<&'static str> {
    let entries = FUNCTIONS.split("\n\n").map(parse_entry);
    let pairs =
        entries.flat_map(|(extension, names)| names.into_iter().map(move |name| (extension, name)));
    labelled(pairs, |(_, function)| function.to_lowercase())
        .with_requirements(|&(extension, function)| {
            let is_svm = extension == COMMAND_BUFFER && function.contains("SVM");
            let version = is_svm.then(|| requirement::version(2, 0));
            [requirement::advertised(extension)]
                .into_iter()
                .chain(get_revision_requirement(function))
                .chain(version)
        })
        .map(|(_, function)| function)
}

fn entry_points(t: &mut Test, function: &str) -> TestResult {
    let address = ext::get_function_address(t.device(), function);
    t.expect(!address.is_null(), || {
        format!("clGetExtensionFunctionAddressForPlatform returned NULL for {function}")
    })
}
register!(
    entry_points,
    rule: EXTENSION_FUNCTION_ADDRESS,
    subcases: list_functions(),
    cost: 20,
);

fn dependencies(t: &mut Test, (name, dependencies): (&str, Vec<&str>)) -> TestResult {
    dependencies.iter().try_for_each(|dependency| {
        t.expect(t.device().has_extension(dependency), || {
            format!("CL_DEVICE_EXTENSIONS has {name} but not its dependency {dependency}")
        })
    })
}
register!(
    dependencies,
    rule: EXTENSION_DEPENDENCY,
    subcases: labelled(DEPENDENCIES.lines().map(parse_entry), |row| row.0.into())
        .with_rules(|row| row.0.starts_with("cl_khr_gl_").then_some(EXTENSION_GL_DEPENDENCY))
        .with_requirements(|row| [requirement::advertised(row.0)]),
    cost: 20,
);

fn macros(t: &mut Test, name: &str) -> TestResult {
    let names: Vec<_> = LANGUAGE_EXTENSIONS.split_whitespace().collect();
    let is_defined =
        names.iter().zip(find_defined_macros(t, &names)?).any(|pair| pair == (&name, true));
    t.expect(is_defined, || {
        format!("CL_DEVICE_EXTENSIONS has {name}, but the macro is not defined")
    })
}
register!(
    macros,
    rule: EXTENSION_LANGUAGE_MACRO,
    requires: [requirement::compiler()],
    subcases: labelled(LANGUAGE_EXTENSIONS.split_whitespace(), |name| name.to_string())
        .with_requirements(|name| [requirement::advertised(name)]),
);

fn feature_macros(t: &mut Test) -> TestResult {
    let names: Vec<_> = t.device().features().iter().map(String::as_str).collect();
    for name in &names {
        let has_identifier_characters = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        t.expect(
            has_identifier_characters && name.starts_with(|c: char| !c.is_ascii_digit()),
            || format!("CL_DEVICE_OPENCL_C_FEATURES has {name:?}, which is not an identifier"),
        )?;
    }
    if names.is_empty() {
        return Err(TestError::unsupported("an optional feature of OpenCL C"));
    }
    let defined = find_defined_macros(t, &names)?;
    t.expect_all(
        "the macros of CL_DEVICE_OPENCL_C_FEATURES",
        names.len(),
        |index| defined[index],
        |index| format!("{} is not defined", names[index]),
    )
}
register!(
    feature_macros,
    rule: EXTENSION_LISTED_FEATURE_MACRO,
    requires: [requirement::version(3, 0), requirement::compiler()],
);
