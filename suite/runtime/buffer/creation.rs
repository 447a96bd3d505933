//! Creating buffers: flags, sizes, host pointers and queries.

use super::{SCRAMBLE, all_flags, expect_flags};
use clvet_cl::create;
use clvet_cl::format::{Bool, Enum, MemFlags};
use clvet_framework::memory::{
    HostBytes, ShadowMemory, Storage, create_sub_buffer, get_base_address_alignment,
};
use clvet_framework::platform::{InfoParam, param};
use clvet_framework::prelude::*;
use std::ptr::{null, null_mut};
use std::sync::Arc;

rules! {
    /// A buffer with any valid combination of flags allows fills, copies, and each kernel and host
    /// access that the flags do not forbid.
    BUFFER_FLAGS_ACCESS: api("memory-flags-table", V1_2);
    /// A buffer has the size of its creation, starts with the bytes that `host_ptr` had then if it
    /// has one, and a kernel reaches all of its bytes.
    BUFFER_INITIAL_CONTENTS: api("clCreateBuffer", V1_0);
    /// A read of an idle `CL_MEM_USE_HOST_PTR` buffer into its own `host_ptr` updates that memory,
    /// and a write from it updates the buffer.
    BUFFER_TRANSFER_WITH_HOST_PTR: api("clEnqueueWriteBufferRect", V1_0);
    /// clCreateBufferWithProperties creates a buffer with the bytes at `host_ptr` from a NULL or an
    /// empty property list.
    BUFFER_WITH_PROPERTIES: api("clCreateBufferWithProperties", V3_0);
    /// `CL_MEM_PROPERTIES` of a buffer is the property list of its creation, and is empty if there
    /// was none.
    BUFFER_PROPERTIES_QUERY: api("CL_MEM_PROPERTIES", V3_0).query();
    /// A new buffer and its sub-buffer report their type, flags, size, context, parent and origin,
    /// a map count of 0 and no SVM pointer, with the size conventions of clGetMemObjectInfo.
    BUFFER_QUERIES: api("mem-info-table", V1_1).query();
    /// `CL_MEM_HOST_PTR` is `host_ptr`, plus the origin for a sub-buffer, if the buffer has
    /// `CL_MEM_USE_HOST_PTR`, and is NULL otherwise.
    BUFFER_HOST_PTR_QUERY: api("CL_MEM_HOST_PTR", V1_1).query();
}

fn flags(t: &mut Test, flags: cl_mem_flags) -> TestResult {
    let mut shadow = ShadowMemory::new(t, SCRAMBLE);
    let (buffer, other) =
        (shadow.create_buffer(flags, 600)?, shadow.allocate(Storage::Device, 600)?);
    let allows = |forbidding_flags| flags & forbidding_flags == 0;
    if allows(CL_MEM_WRITE_ONLY) {
        shadow.run_kernel(buffer.span(0, 100), other.span(0, 100))?;
    }
    if allows(CL_MEM_READ_ONLY) {
        shadow.run_kernel(other.span(100, 100), buffer.span(100, 100))?;
    }
    if allows(CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS) {
        shadow.write(buffer.span(200, 50))?;
        shadow.map(buffer.span(250, 50), CL_MAP_WRITE_INVALIDATE_REGION)?;
    }
    if allows(CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS) {
        shadow.map(buffer.full_span(), CL_MAP_READ)?;
    }
    shadow.fill(buffer.span(300, 100), 4)?;
    shadow.copy(other.span(400, 100), buffer.span(400, 100))?;
    shadow.verify()?;
    expect_flags(t, shadow.get_buffer(buffer), flags)
}
register!(flags, rule: BUFFER_FLAGS_ACCESS, requires: [requirement::compiler()], subcases: all_flags());

fn sizes(t: &mut Test, len: usize) -> TestResult {
    let mut shadow = ShadowMemory::new(t, SCRAMBLE);
    for storage in Storage::BUFFERS {
        let buffer = shadow.allocate(storage, len)?;
        shadow.run_kernel(buffer.full_span(), buffer.full_span())?;
        t.expect_value(
            "CL_MEM_SIZE",
            shadow.get_buffer(buffer).get_info(CL_MEM_SIZE).read_value()?,
            len,
        )?;
    }
    shadow.verify()
}
register!(
    sizes,
    rule: BUFFER_INITIAL_CONTENTS,
    requires: [requirement::compiler()],
    subcases: numbered("len", BOUNDARY_LENGTHS),
);

#[derive(Clone, Copy, Debug)]
enum Update {
    Read,
    Write,
}

fn own_host_memory(t: &mut Test, update: Update) -> TestResult {
    let (old, new) = (t.generate_random::<u8>(4096), t.generate_random::<u8>(4096));
    let host = Arc::new(HostBytes::new(&old, 0));
    let (buffer, other) =
        (host.create_buffer(t.queue(), CL_MEM_READ_WRITE)?, t.create_inout_buffer(&new)?);
    let copy = |source: &Buffer<u8>, destination: &Buffer<u8>| {
        let (queue, source, destination) = (t.queue().raw(), source.raw(), destination.raw());
        // SAFETY: both buffers hold 4096 bytes.
        unsafe {
            clvet_cl::enqueue!(clEnqueueCopyBuffer(queue, source, destination, 0, 0, 4096), &[])
        }?
        .wait()
    };
    // SAFETY: the host memory holds 4096 bytes, and no command uses the buffer meanwhile.
    let get_host_slice =
        || unsafe { std::slice::from_raw_parts_mut(host.get_pointer(0).cast::<u8>(), 4096) };
    match update {
        Update::Read => {
            copy(other.buffer(), &buffer)?;
            buffer.read_into(100, &mut get_host_slice()[100..])?;
            t.expect_eq(
                "host_ptr after clEnqueueReadBuffer into host_ptr",
                &host.to_vec()[100..],
                &new[100..],
            )
        }
        Update::Write => {
            copy(&buffer, other.buffer())?;
            host.write(100, &new[100..]);
            buffer.write(100, &get_host_slice()[100..])?;
            copy(&buffer, other.buffer())?;
            t.expect_eq(
                "the buffer after clEnqueueWriteBuffer from host_ptr",
                &other.read()?,
                &[&old[..100], &new[100..]].concat(),
            )
        }
    }
}
register!(
    own_host_memory,
    rule: BUFFER_TRANSFER_WITH_HOST_PTR,
    subcases: variants([Update::Read, Update::Write]),
    cost: 20,
);

fn with_properties(t: &mut Test, properties: &[cl_mem_properties]) -> TestResult {
    let (mut data, context) = (t.generate_random::<u8>(257), t.context().raw());
    let list = if properties.is_empty() { null() } else { properties.as_ptr() };
    let (flags, host) = (CL_MEM_COPY_HOST_PTR, data.as_mut_ptr().cast());
    // SAFETY: the list is null or terminated, and the data has the buffer's size.
    let buffer = unsafe {
        let object =
            create!(Memory, clCreateBufferWithProperties(context, list, flags, 257, host))?;
        Buffer::<u8>::from_object(object, t.queue(), 257)
    };
    t.expect_eq("the buffer from clCreateBufferWithProperties", &buffer.read()?, &data)?;
    t.check_rule(BUFFER_PROPERTIES_QUERY, || {
        let actual = t.query_list("CL_MEM_PROPERTIES", buffer.get_info(CL_MEM_PROPERTIES))?;
        t.expect_value("CL_MEM_PROPERTIES", &*actual, properties)
    })
}
register!(
    with_properties,
    rule: BUFFER_WITH_PROPERTIES,
    requires: [requirement::version(3, 0)],
    subcases: named([("null", &[][..]), ("empty", &[0][..])]),
    cost: 20,
);

fn queries(t: &mut Test, flags: cl_mem_flags, InfoParam { name, id }: InfoParam) -> TestResult {
    let origin = 2 * get_base_address_alignment(t.device())?;
    let (len, host) = (origin + 100, Arc::new(HostBytes::poisoned(origin + 100, 0)));
    let buffer = match flags & CL_MEM_USE_HOST_PTR {
        0 if flags & CL_MEM_COPY_HOST_PTR != 0 => {
            Buffer::from_slice(t.queue(), flags, &host.to_vec())?
        }
        0 => Buffer::new(t.queue(), flags, len)?,
        _ => host.create_buffer(t.queue(), flags)?,
    };
    let sub = create_sub_buffer(&buffer, 0, origin..origin + 99)?;
    for (memory, offset, len, parent) in
        [(&buffer, 0, len, null_mut()), (&sub, origin, 99, buffer.raw())]
    {
        let label = &format!("{name} of a {}", if offset == 0 { "buffer" } else { "sub-buffer" });
        let host_ptr =
            if flags & CL_MEM_USE_HOST_PTR == 0 { null_mut() } else { host.get_pointer(offset) };
        let query = memory.get_info(id);
        match id {
            CL_MEM_TYPE => t.expect_query_value(label, query, Enum(CL_MEM_OBJECT_BUFFER)),
            CL_MEM_FLAGS => t.expect_query_value(label, query, MemFlags(flags)),
            CL_MEM_SIZE => t.expect_query_value(label, query, len),
            CL_MEM_HOST_PTR => t.expect_query_value(label, query, host_ptr as usize),
            CL_MEM_MAP_COUNT => t.expect_query_value(label, query, 0u32),
            CL_MEM_REFERENCE_COUNT => t.query_value::<cl_uint>(label, query).map(drop),
            CL_MEM_CONTEXT => t.expect_query_value(label, query, t.context().raw() as usize),
            CL_MEM_ASSOCIATED_MEMOBJECT => t.expect_query_value(label, query, parent as usize),
            CL_MEM_OFFSET => t.expect_query_value(label, query, offset),
            CL_MEM_USES_SVM_POINTER => t.expect_query_value(label, query, Bool(CL_FALSE)),
            _ => t.expect_value(label, t.query_info(label, query)?, Vec::new()),
        }?;
    }
    Ok(())
}
register!(
    queries,
    rule: BUFFER_QUERIES,
    params: named(super::HOST_POINTER).map(|flags| flags | CL_MEM_READ_ONLY),
    subcases: labelled(PARAMS, InfoParam::format_label).with_requirements(|param| match param.id {
        CL_MEM_USES_SVM_POINTER => Some(requirement::version(2, 0)),
        CL_MEM_PROPERTIES => Some(requirement::version(3, 0)),
        _ => None,
    })
    .with_rule(&["mem_host_ptr"], BUFFER_HOST_PTR_QUERY)
    .with_rule(&["mem_properties"], BUFFER_PROPERTIES_QUERY),
    cost: 20,
);

const PARAMS: [InfoParam; 11] = [
    param!(CL_MEM_TYPE),
    param!(CL_MEM_FLAGS),
    param!(CL_MEM_SIZE),
    param!(CL_MEM_HOST_PTR),
    param!(CL_MEM_MAP_COUNT),
    param!(CL_MEM_REFERENCE_COUNT),
    param!(CL_MEM_CONTEXT),
    param!(CL_MEM_ASSOCIATED_MEMOBJECT),
    param!(CL_MEM_OFFSET),
    param!(CL_MEM_USES_SVM_POINTER),
    param!(CL_MEM_PROPERTIES),
];
