//! Buffer objects.

pub mod commands;
mod creation;
pub mod errors;
mod lifetime;
mod mapping;
mod rectangles;
mod sub_buffers;

use clvet_cl::format::MemFlags;
use clvet_framework::memory::Operation;
use clvet_framework::prelude::*;

rules! {
    /// clEnqueueReadBuffer stores the current bytes of its region at `ptr`, and changes no other
    /// memory.
    BUFFER_READ: api("clEnqueueReadBuffer", V1_0);
    /// clEnqueueWriteBuffer stores the bytes at `ptr` in its region, and changes no other memory.
    BUFFER_WRITE: api("clEnqueueWriteBuffer", V1_0);
    /// clEnqueueFillBuffer repeats the pattern that it was called with through its region, and
    /// changes no other memory.
    BUFFER_FILL: api("clEnqueueFillBuffer", V1_2);
    /// clEnqueueCopyBuffer copies between regions that do not overlap, and changes no other memory.
    BUFFER_COPY: api("clEnqueueCopyBuffer", V1_0);
    /// A mapping of a buffer is in its `host_ptr` if it uses one, holds the current bytes unless it
    /// invalidates them, and has stored the host's writes once it is unmapped.
    BUFFER_MAP: api("clEnqueueMapBuffer", V1_0);
    /// A kernel reads what earlier commands stored in a buffer or a sub-buffer, and later commands
    /// read what the kernel stored.
    BUFFER_KERNEL_ACCESS: api("_memory_objects", V1_0);
    /// A buffer or a sub-buffer stays usable after a migration, and keeps its contents unless the
    /// flags make them undefined.
    BUFFER_MIGRATE: api("clEnqueueMigrateMemObjects", V1_2);
    /// clEnqueueReadBufferRect transfers each row of a region whose bytes are all in the buffer, at
    /// the given origins and pitches, and changes no other memory.
    BUFFER_READ_RECT: api("clEnqueueReadBufferRect", V1_1);
    /// clEnqueueWriteBufferRect transfers each row of a region whose bytes are all in the buffer,
    /// at the given origins and pitches, and changes no other memory.
    BUFFER_WRITE_RECT: api("clEnqueueWriteBufferRect", V1_1);
    /// clEnqueueCopyBufferRect copies each row of a region whose bytes are all in both buffers, at
    /// the given origins and pitches, and changes no other memory.
    BUFFER_COPY_RECT: api("clEnqueueCopyBufferRect", V1_1);
    /// `CL_MEM_FLAGS` of a buffer has the flags of its creation, and that of a sub-buffer also has
    /// those that it inherits.
    BUFFER_FLAGS_QUERY: api("CL_MEM_FLAGS", V1_0).query();
    /// The event of a buffer or SVM command has the `CL_EVENT_COMMAND_TYPE` of its entry point, and
    /// is `CL_COMPLETE` after clFinish.
    pub MEMORY_EVENT_QUERIES: api("CL_EVENT_COMMAND_TYPE", V1_0).query();
}

/// The kernel of every `ShadowMemory`.
pub const SCRAMBLE: &str = kernel_file!("runtime/memory/scramble.cl");

const KERNEL_ACCESS: [(&str, cl_mem_flags); 4] = [
    ("default", 0),
    ("read_write", CL_MEM_READ_WRITE),
    ("read_only", CL_MEM_READ_ONLY),
    ("write_only", CL_MEM_WRITE_ONLY),
];
const HOST_ACCESS: [(&str, cl_mem_flags); 4] = [
    ("host_any", 0),
    ("host_reads", CL_MEM_HOST_READ_ONLY),
    ("host_writes", CL_MEM_HOST_WRITE_ONLY),
    ("host_none", CL_MEM_HOST_NO_ACCESS),
];
const HOST_POINTER: [(&str, cl_mem_flags); 5] = [
    ("plain", 0),
    ("use", CL_MEM_USE_HOST_PTR),
    ("alloc", CL_MEM_ALLOC_HOST_PTR),
    ("copy", CL_MEM_COPY_HOST_PTR),
    ("alloc_copy", CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR),
];

/// The rule of `operation` on a buffer.
fn get_operation_rule(operation: &Operation) -> Rule {
    use Operation::*;
    match operation {
        Read => BUFFER_READ,
        Write => BUFFER_WRITE,
        Fill => BUFFER_FILL,
        CopyFrom | CopyTo | CopyWithin => BUFFER_COPY,
        MapRead | MapWrite | MapReadWrite | MapInvalidate | HostAccess => BUFFER_MAP,
        KernelFrom | KernelTo => BUFFER_KERNEL_ACCESS,
        Migrate | MigrateToHost | MigrateUndefined => BUFFER_MIGRATE,
        ReadRect => BUFFER_READ_RECT,
        WriteRect => BUFFER_WRITE_RECT,
        CopyRectFrom | CopyRectTo => BUFFER_COPY_RECT,
    }
}

/// Each of `operations`, with its rule.
fn list_operations(operations: impl IntoIterator<Item = Operation>) -> ParamSet<Operation> {
    variants(operations).with_rules(get_operation_rule)
}

/// Every valid combination of flags.
fn all_flags() -> ParamSet<cl_mem_flags> {
    let product = named(KERNEL_ACCESS).cross(named(HOST_ACCESS)).cross(named(HOST_POINTER));
    product.map(|((kernel, host), pointer)| kernel | host | pointer)
}

/// Expects `CL_MEM_FLAGS` to be `flags`, with or without the default `CL_MEM_READ_WRITE`.
fn expect_flags(t: &Test, buffer: &Buffer<u8>, flags: cl_mem_flags) -> TestResult {
    let actual = buffer.get_info(CL_MEM_FLAGS).read_value::<cl_mem_flags>()?;
    let is_default = flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY) == 0;
    t.expect(actual == flags || is_default && actual == flags | CL_MEM_READ_WRITE, || {
        format!("CL_MEM_FLAGS is {}, expected {}", MemFlags(actual), MemFlags(flags))
    })
    .map_err(|error| error.with_rule(BUFFER_FLAGS_QUERY))
}
