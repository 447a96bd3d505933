//! Classifies driver calls by how long they may take.

use clvet_cl::heartbeat::ActiveCall;
use clvet_cl::raw::Entry;

/// How a signature or a message describes a worker that is in no call.
pub const BETWEEN_CALLS: &str = "between driver calls";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallClass {
    /// Returns at once, or waits for the work that is enqueued.
    Command,
    /// May initialize or shut down a device.
    DeviceSetup,
    /// May run the compiler or wait for it. Code on the host has this class too.
    Unbounded,
}

/// The name of `call` in signatures and messages.
pub fn get_call_name(call: ActiveCall) -> &'static str {
    match call {
        ActiveCall::Function(entry) => entry.name(),
        ActiveCall::PollingLoop => "a polling loop",
    }
}

/// The class of `call`, which is `None` between driver calls.
pub fn classify_call(call: Option<ActiveCall>) -> CallClass {
    match call {
        Some(ActiveCall::Function(entry)) => classify_entry(entry),
        Some(ActiveCall::PollingLoop) | None => CallClass::Unbounded,
    }
}

/// `Entry` includes the extension functions. So far all of them are commands.
fn classify_entry(entry: Entry) -> CallClass {
    use Entry::*;
    match entry {
        clGetPlatformIDs
        | clGetDeviceIDs
        | clCreateContext
        | clCreateContextFromType
        | clReleaseContext
        | clCreateCommandQueue
        | clCreateCommandQueueWithProperties
        | clSetCommandQueueProperty
        | clSetDefaultDeviceCommandQueue
        | clReleaseCommandQueue => CallClass::DeviceSetup,
        // A program may hold the last reference to its context.
        clReleaseProgram => CallClass::DeviceSetup,
        clCreateProgramWithSource
        | clCreateProgramWithBinary
        | clCreateProgramWithBuiltInKernels
        | clCreateProgramWithIL
        | clBuildProgram
        | clCompileProgram
        | clLinkProgram
        | clUnloadCompiler
        | clUnloadPlatformCompiler => CallClass::Unbounded,
        // A driver may defer code generation until one of these.
        clCreateKernel | clCreateKernelsInProgram | clGetProgramInfo => CallClass::Unbounded,
        // These may wait for the program's lock during an asynchronous build.
        clGetProgramBuildInfo
        | clRetainProgram
        | clSetProgramReleaseCallback
        | clSetProgramSpecializationConstant => CallClass::Unbounded,
        _ => CallClass::Command,
    }
}

/// Whether a crash during `call` is the compiler's. During any other call, it may come from one of
/// the driver's own threads.
pub fn is_compiler_call(call: ActiveCall) -> bool {
    use Entry::*;
    matches!(call, ActiveCall::Function(clBuildProgram | clCompileProgram | clLinkProgram))
}
