//! The embedded profile, with the minimum of each limit.
//!
//! Three reports are not enforced, because that takes a change to the generated code or to the
//! driver: the absence of `CL_FP_INF_NAN` and of `CL_FP_DENORM`, and the size of the `printf` buffer.

use super::compiler::{COMPILER_FAILURES, define_macro, refuse_options};
use super::declarations::{KernelDeclaration, find_kernels, is_constant_qualifier};
use super::launches::{Launch, check_launches};
use super::queries::*;
use super::{images, refuse_call, refuse_creation};
use crate::calls::*;
use crate::helpers::get_kernel_name;
use clvet_cl::sys::*;
use std::collections::BTreeMap;
use std::ptr::null_mut;
use std::sync::{Mutex, Once};

const LOCAL_MEM_SIZE: usize = 1024;
const MAX_CONSTANT_ARGS: usize = 4;
const MAX_CONSTANT_BUFFER_SIZE: usize = 1024;
const MAX_PARAMETER_SIZE: usize = 256;
const MAX_MEM_ALLOC_SIZE: usize = 32 << 20;

#[derive(Default)]
struct Arguments {
    constant_indices: Vec<cl_uint>,
    /// For each index, the size of the argument and of the `constant` buffer that it refers to.
    sizes: BTreeMap<cl_uint, [usize; 2]>,
}

/// By the address of the kernel.
static ARGUMENTS: Mutex<BTreeMap<usize, Arguments>> = Mutex::new(BTreeMap::new());

fn check_limit(param_name: &str, limit: usize, usage: usize) -> Result<(), String> {
    if usage <= limit {
        return Ok(());
    }
    Err(format!("{param_name} is {limit}, but the kernel uses {usage}"))
}

unsafe fn check_local_memory(kernel: cl_kernel) -> Result<(), String> {
    // SAFETY: the caller guarantees that `kernel` is valid or null.
    let usage = decode_integer(&unsafe { get_work_group_info(kernel, CL_KERNEL_LOCAL_MEM_SIZE) });
    check_limit("CL_DEVICE_LOCAL_MEM_SIZE", LOCAL_MEM_SIZE, usage as usize)
}

/// An implementation may count each `constant` variable as an argument, and this one does.
fn check_declaration(kernel: &KernelDeclaration) -> Result<(), String> {
    let count_parameters = |has_token: &dyn Fn(&str) -> bool| {
        kernel
            .parameters
            .iter()
            .filter(|tokens| tokens.iter().any(|token| has_token(token)))
            .count()
    };
    let constant_count = count_parameters(&is_constant_qualifier) + kernel.constant_sizes.len();
    check_limit("CL_DEVICE_MAX_CONSTANT_ARGS", MAX_CONSTANT_ARGS, constant_count)?;
    let constant_size = kernel.constant_sizes.iter().copied().max().unwrap_or(0);
    check_limit("CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE", MAX_CONSTANT_BUFFER_SIZE, constant_size)?;
    let image_count =
        count_parameters(&|token| token.starts_with("image") && token.ends_with("_t"));
    let write_count =
        count_parameters(&|token| token.ends_with("write_only") || token.ends_with("read_write"));
    let counts = [
        ("CL_DEVICE_MAX_READ_IMAGE_ARGS", image_count.saturating_sub(write_count)),
        ("CL_DEVICE_MAX_WRITE_IMAGE_ARGS", write_count),
        ("CL_DEVICE_MAX_SAMPLERS", count_parameters(&|token| token == "sampler_t")),
    ];
    counts
        .iter()
        .try_for_each(|&(name, count)| check_limit(name, images::MAX_ARGUMENT_COUNT, count))
}

/// Checks each kernel of a built `program`, whether or not it will be launched.
unsafe fn check_program(program: cl_program) -> Result<(), String> {
    // SAFETY: the caller guarantees `program`, and `kernels` has `count` entries.
    unsafe {
        let source = get_program_source(program);
        if !["local", "constant", "image"].iter().any(|name| source.contains(name)) {
            return Ok(());
        }
        let (mut count, declarations) = (0, find_kernels(&source));
        let call = clCreateKernelsInProgram { program, ..Default::default() };
        clCreateKernelsInProgram { num_kernels_ret: &mut count, ..call }.forward();
        let mut kernels = vec![null_mut(); count as usize];
        clCreateKernelsInProgram { num_kernels: count, kernels: kernels.as_mut_ptr(), ..call }
            .forward();
        let mut result = Ok(());
        for kernel in kernels.into_iter().filter(|kernel| !kernel.is_null()) {
            let name = get_kernel_name(kernel);
            let declaration = declarations.iter().find(|declaration| declaration.name == name);
            let checked =
                check_local_memory(kernel).and(declaration.map_or(Ok(()), check_declaration));
            result = result.and(checked.map_err(|reason| format!("{reason} (kernel {name})")));
            clReleaseKernel { kernel }.forward();
        }
        result
    }
}

unsafe fn find_constant_indices(kernel: cl_kernel) -> Vec<cl_uint> {
    // SAFETY: the caller guarantees `kernel`.
    let (source, name) = unsafe { (get_kernel_source(kernel), get_kernel_name(kernel)) };
    let declarations = if source.contains("constant") { find_kernels(&source) } else { Vec::new() };
    let declaration = declarations.into_iter().find(|declaration| declaration.name == name);
    let parameters = (0..).zip(declaration.map_or_default(|declaration| declaration.parameters));
    let parameters =
        parameters.filter(|(_, tokens)| tokens.iter().copied().any(is_constant_qualifier));
    parameters.map(|(index, _)| index).collect()
}

/// Records the sizes of an argument that the driver has accepted.
unsafe fn record_argument(call: clSetKernelArg) {
    let mut kernels = ARGUMENTS.lock().unwrap();
    // SAFETY: the kernel is valid, and the value of a `constant` argument is null or a `cl_mem`.
    unsafe {
        let arguments = kernels.entry(call.kernel as usize).or_insert_with(|| Arguments {
            constant_indices: find_constant_indices(call.kernel),
            ..Default::default()
        });
        let sizes = if call.arg_value.is_null() {
            [size_of::<usize>(), 0]
        } else if arguments.constant_indices.contains(&call.arg_index) {
            let (memobj, param_name) =
                (call.arg_value.cast::<cl_mem>().read_unaligned(), CL_MEM_SIZE);
            let size = read_info!(clGetMemObjectInfo { memobj, param_name, ..Default::default() });
            [call.arg_size, decode_integer(&size.unwrap_or_default()) as usize]
        } else {
            [call.arg_size, 0]
        };
        arguments.sizes.insert(call.arg_index, sizes);
    }
}

fn check_arguments(launch: &Launch) -> Result<(), String> {
    // SAFETY: `kernel` is an argument of the running call.
    unsafe { check_local_memory(launch.kernel) }?;
    let kernels = ARGUMENTS.lock().unwrap();
    let Some(Arguments { sizes, .. }) = kernels.get(&(launch.kernel as usize)) else {
        return Ok(());
    };
    let parameter_size = sizes.values().map(|sizes| sizes[0]).sum();
    check_limit("CL_DEVICE_MAX_PARAMETER_SIZE", MAX_PARAMETER_SIZE, parameter_size)?;
    let buffer_size = sizes.values().map(|sizes| sizes[1]).max().unwrap_or(0);
    check_limit("CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE", MAX_CONSTANT_BUFFER_SIZE, buffer_size)
}

fn limit_kernels() {
    // SAFETY: the arguments are the caller's own.
    clBuildProgram::intercept(|call| unsafe {
        match call.forward() {
            CL_SUCCESS if call.pfn_notify.is_none() => match check_program(call.program) {
                Ok(()) => CL_SUCCESS,
                Err(reason) => refuse_call(CL_BUILD_PROGRAM_FAILURE, &reason),
            },
            code => code,
        }
    });
    // SAFETY: the arguments are the caller's own.
    clSetKernelArg::intercept(|call| unsafe {
        let code = call.forward();
        if code == CL_SUCCESS {
            record_argument(call);
        }
        code
    });
    clReleaseKernel::intercept(|call| {
        ARGUMENTS.lock().unwrap().remove(&(call.kernel as usize));
        // SAFETY: the argument is the caller's own.
        unsafe { call.forward() }
    });
    check_launches(|launch| {
        check_arguments(launch).map_err(|reason| (CL_OUT_OF_RESOURCES, reason))
    });
}

fn limit_allocations() {
    const REASON: &str = "size exceeds CL_DEVICE_MAX_MEM_ALLOC_SIZE";
    macro_rules! limit_buffers {
        ($($entry:ident)*) => {$(
            // SAFETY: the arguments are the caller's own.
            $entry::intercept(|call| unsafe {
                match call.size {
                    ..=MAX_MEM_ALLOC_SIZE => call.forward(),
                    _ => refuse_creation(call.errcode_ret, CL_INVALID_BUFFER_SIZE, REASON),
                }
            });
        )*};
    }
    limit_buffers!(clCreateBuffer clCreateBufferWithProperties);
    // SAFETY: the arguments are the caller's own.
    clSVMAlloc::intercept(|call| unsafe {
        match call.size {
            ..=MAX_MEM_ALLOC_SIZE => call.forward(),
            _ => refuse_creation(null_mut(), CL_INVALID_BUFFER_SIZE, REASON),
        }
    });
}

pub fn install() {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        set_platform_string(CL_PLATFORM_PROFILE, "EMBEDDED_PROFILE");
        set_device_string(CL_DEVICE_PROFILE, "EMBEDDED_PROFILE");
        define_macro("__EMBEDDED_PROFILE__", "1");
        list_extension("cles_khr_int64");
        define_macro("cles_khr_int64", "1");
        let limits = [
            (CL_DEVICE_LOCAL_MEM_SIZE, LOCAL_MEM_SIZE),
            (CL_DEVICE_MAX_CONSTANT_ARGS, MAX_CONSTANT_ARGS),
            (CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, MAX_CONSTANT_BUFFER_SIZE),
            (CL_DEVICE_MAX_PARAMETER_SIZE, MAX_PARAMETER_SIZE),
            (CL_DEVICE_MAX_MEM_ALLOC_SIZE, MAX_MEM_ALLOC_SIZE),
            (CL_DEVICE_GLOBAL_MEM_SIZE, 4 * MAX_MEM_ALLOC_SIZE),
            (CL_DEVICE_PRINTF_BUFFER_SIZE, 1024),
        ];
        limit_device_info(limits.map(|(param_name, limit)| (param_name, limit as u64)));
        transform_device_info(CL_DEVICE_SINGLE_FP_CONFIG, |_| {
            CL_FP_ROUND_TO_NEAREST.to_ne_bytes().to_vec()
        });
        refuse_options(COMPILER_FAILURES, |options| {
            options.contains("-cl-fp32-correctly-rounded-divide-sqrt")
        });
        limit_kernels();
        limit_allocations();
        images::limit_images();
    });
}
