//! The worker's side of `clvet exec`, which calls the driver through opencl3.
//!
//! opencl3's destructors panic if a release fails, so no object is released. The worker exits after
//! one job.

use crate::exec::{check_parameter_count, select_kernel_name};
use crate::protocol::ExecJob;
use anyhow::{Context as _, Result};
use clvet_cl::discovery::{RootDevice, monitor_call};
use clvet_cl::includes::build_with_includes;
use clvet_cl::raw::Entry;
use opencl3::command_queue::CommandQueue;
use opencl3::context::{Context, context::CL_CONTEXT_PLATFORM};
use opencl3::device::Device;
use opencl3::kernel::Kernel;
use opencl3::memory::{Buffer, CL_MEM_COPY_HOST_PTR, CL_MEM_READ_WRITE, ClMem};
use opencl3::program::Program;
use opencl3::types::{CL_BLOCKING, cl_context_properties, cl_uint};
use std::fs;
use std::mem::ManuallyDrop;
use std::ptr::{null, null_mut};

/// [`monitor_call`] for a call that returns an object.
fn create_object<T>(
    entry: Entry,
    create: impl FnOnce() -> opencl3::Result<T>,
) -> clvet_cl::Result<ManuallyDrop<T>> {
    monitor_call(entry, create).map(ManuallyDrop::new)
}

pub struct ExecSession {
    context: ManuallyDrop<Context>,
    queue: ManuallyDrop<CommandQueue>,
}

impl ExecSession {
    pub fn new(device: &RootDevice) -> Result<Self> {
        let platform =
            monitor_call(Entry::clGetDeviceInfo, || Device::new(device.id()).platform())?;
        let properties = [CL_CONTEXT_PLATFORM, platform as cl_context_properties, 0];
        let context = create_object(Entry::clCreateContext, || {
            Context::from_devices(&[device.id()], &properties, None, null_mut())
        })?;
        // Every OpenCL version has `clCreateCommandQueue`.
        #[allow(deprecated)]
        let queue = create_object(Entry::clCreateCommandQueue, || {
            CommandQueue::create_default(&context, 0)
        })?;
        Ok(Self { context, queue })
    }

    pub fn run_job(&self, job: &ExecJob) -> Result<()> {
        // The cost of a user's kernel is unknown, so every call gets the whole timeout.
        clvet_cl::heartbeat::add_work(u64::MAX);
        let bytes = fs::read(&job.program_path)?;
        let program = if job.is_binary {
            self.build_binary(&bytes).context("KERNEL is no binary for this device and driver")?
        } else {
            let source = clvet_results::files::decode_text(&bytes);
            build_with_includes(&source, || self.build_source(&source))?
        };
        if let Some(path) = &job.binary_path {
            let binaries = monitor_call(Entry::clGetProgramInfo, || program.get_binaries())?;
            let binary = binaries.first().filter(|binary| !binary.is_empty());
            fs::write(path, binary.context("CL_PROGRAM_BINARY_SIZES is 0 for a built program")?)?;
        }
        // opencl3 queries into uninitialized memory, and PoCL writes no name list if it is empty.
        let kernel_count = monitor_call(Entry::clGetProgramInfo, || program.get_num_kernels())?;
        let names: Vec<_> = program.kernel_names().split([';', '\0']).take(kernel_count).collect();
        let name = select_kernel_name(&names, job.kernel_name.as_deref())?;
        let kernel = create_object(Entry::clCreateKernel, || Kernel::create(&program, name))?;
        let parameter_count = monitor_call(Entry::clGetKernelInfo, || kernel.num_args())?;
        check_parameter_count(name, parameter_count)?;
        let mut values: Vec<f32> = bytemuck::pod_collect_to_vec(&fs::read(&job.values_path)?);
        self.launch_kernel(&kernel, parameter_count, job, &mut values)?;
        Ok(fs::write(&job.values_path, bytemuck::cast_slice(&values))?)
    }

    fn build_source(&self, source: &str) -> clvet_cl::Result<ManuallyDrop<Program>> {
        // A length of 0 means a null-terminated string, and opencl3 appends no terminator.
        let nonempty_source = if source.is_empty() { "\n" } else { source };
        let program = create_object(Entry::clCreateProgramWithSource, || {
            Program::create_from_source(&self.context, nonempty_source)
        })?;
        self.build_program(program, source)
    }

    fn build_binary(&self, binary: &[u8]) -> clvet_cl::Result<ManuallyDrop<Program>> {
        // SAFETY: there is one device and one binary. opencl3 passes a list of several incorrectly.
        let program = create_object(Entry::clCreateProgramWithBinary, || unsafe {
            Program::create_from_binary(&self.context, self.context.devices(), &[binary])
        })?;
        self.build_program(program, "")
    }

    /// The error has the build log and `source`.
    fn build_program(
        &self,
        mut program: ManuallyDrop<Program>,
        source: &str,
    ) -> clvet_cl::Result<ManuallyDrop<Program>> {
        let devices = self.context.devices();
        let result = monitor_call(Entry::clBuildProgram, || program.build(devices, ""));
        let Some(code) = result.err().and_then(|error| error.code()) else { return Ok(program) };
        let log = monitor_call(Entry::clGetProgramBuildInfo, || program.get_build_log(devices[0]))
            .unwrap_or_else(|error| format!("(none: {error})"));
        Err(clvet_cl::Error::Build { code, options: String::new(), log, source: source.into() })
    }

    /// Runs `kernel` over `values` in place. Work-items past the last value get zeros.
    fn launch_kernel(
        &self,
        kernel: &Kernel,
        parameter_count: cl_uint,
        job: &ExecJob,
        values: &mut Vec<f32>,
    ) -> clvet_cl::Result<()> {
        let value_count = values.len();
        values.resize(value_count.max(job.global_size), 0.0);
        // SAFETY: the driver copies `values` during `clCreateBuffer`, the range has one dimension,
        // and the read blocks. The driver checks the size of each argument.
        unsafe {
            let buffer = create_object(Entry::clCreateBuffer, || {
                let flags = CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR;
                Buffer::<f32>::create(
                    &self.context,
                    flags,
                    values.len(),
                    values.as_mut_ptr().cast(),
                )
            })?;
            monitor_call(Entry::clSetKernelArg, || kernel.set_arg(0, &buffer.get()))?;
            if parameter_count == 2 {
                monitor_call(Entry::clSetKernelArg, || {
                    kernel.set_arg(1, &(value_count as cl_uint))
                })?;
            }
            let event = create_object(Entry::clEnqueueNDRangeKernel, || {
                let (global, local) = (&job.global_size, &job.local_size);
                self.queue.enqueue_nd_range_kernel(kernel.get(), 1, null(), global, local, &[])
            })?;
            monitor_call(Entry::clWaitForEvents, || event.wait())?;
            values.truncate(value_count);
            create_object(Entry::clEnqueueReadBuffer, || {
                self.queue.enqueue_read_buffer(&buffer, CL_BLOCKING, 0, values, &[])
            })?;
        }
        Ok(())
    }
}
