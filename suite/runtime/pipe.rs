//! Pipes as objects of the API.

use super::buffer::errors::UNKNOWN_FLAG;
use clvet_cl::format::{Enum, MemFlags};
use clvet_cl::query;
use clvet_framework::memory::{MemoryFixtures, create_pipe};
use clvet_framework::negative::*;
use clvet_framework::platform::{InfoParam, OptionalFeature, param};
use clvet_framework::prelude::*;

rules! {
    /// A pipe can have any packet size up to `CL_DEVICE_PIPE_MAX_PACKET_SIZE`, and reports the
    /// packet size and the capacity of its creation.
    PIPE_SIZES: api("pipe-info-table", V2_0).query();
    /// `CL_MEM_FLAGS` of a pipe has the flags of its creation, and no others than
    /// `CL_MEM_READ_WRITE` and `CL_MEM_HOST_NO_ACCESS`.
    PIPE_FLAGS_QUERY: api("CL_MEM_FLAGS", V2_0).query();
    /// A pipe reports the type `CL_MEM_OBJECT_PIPE`, its context, no host pointer, no parent and an
    /// offset of 0.
    PIPE_MEMORY_QUERIES: api("mem-info-table", V2_0).query();
    /// `CL_PIPE_PROPERTIES` is empty for a pipe that was created without properties.
    PIPE_PROPERTIES_QUERY: api("CL_PIPE_PROPERTIES", V3_0).query();
    /// On a device without pipes, clCreatePipe returns `CL_INVALID_OPERATION` and clGetPipeInfo
    /// returns `CL_INVALID_MEM_OBJECT`.
    PIPE_UNSUPPORTED: api("_pipes_2", V3_0).validation();
}

const DEFAULT_FLAGS: cl_mem_flags = CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS;

fn sizes(t: &mut Test, (size, max_packets): (Option<u32>, u32)) -> TestResult {
    let size =
        size.map_or_else(|| t.device().get_info(CL_DEVICE_PIPE_MAX_PACKET_SIZE).read_value(), Ok)?;
    let pipe = create_pipe(t.context(), 0, size.min(1 << 20), max_packets)?;
    let raw = pipe.raw();
    // SAFETY: the pipe is live.
    let info = |param| unsafe { query!(clGetPipeInfo(raw, param)) };
    t.expect_query_value("CL_PIPE_PACKET_SIZE", info(CL_PIPE_PACKET_SIZE), size.min(1 << 20))?;
    t.expect_query_value("CL_PIPE_MAX_PACKETS", info(CL_PIPE_MAX_PACKETS), max_packets)
}
register!(
    sizes,
    rule: PIPE_SIZES,
    requires: [OptionalFeature::Pipes.requirement()],
    subcases: named([
        ("least", (Some(1), 1)),
        ("odd", (Some(7), 1021)),
        ("many", (Some(4), 65_537)),
        ("largest_packet", (None, 3)),
    ]),
    cost: 20,
);

fn flags(t: &mut Test, flags: cl_mem_flags) -> TestResult {
    let pipe = create_pipe(t.context(), flags, 4, 16)?;
    let raw = pipe.raw();
    // SAFETY: the pipe is live.
    let actual: u64 =
        t.query_value("CL_MEM_FLAGS", unsafe { query!(clGetMemObjectInfo(raw, CL_MEM_FLAGS)) })?;
    t.expect(actual & flags == flags && actual & !DEFAULT_FLAGS == 0, || {
        let [actual, min, max] = [actual, flags, DEFAULT_FLAGS].map(MemFlags);
        format!("CL_MEM_FLAGS is {actual}, expected at least {min} and at most {max}")
    })
}
register!(
    flags,
    rule: PIPE_FLAGS_QUERY,
    requires: [OptionalFeature::Pipes.requirement()],
    subcases: named([
        ("none", 0),
        ("read_write", CL_MEM_READ_WRITE),
        ("host_none", CL_MEM_HOST_NO_ACCESS),
        ("both", DEFAULT_FLAGS),
    ]),
    cost: 20,
);

fn queries(t: &mut Test, InfoParam { name, id }: InfoParam) -> TestResult {
    let pipe = create_pipe(t.context(), 0, 4, 16)?;
    let raw = pipe.raw();
    // SAFETY: the pipe is live.
    let (memory_query, pipe_query) =
        unsafe { (query!(clGetMemObjectInfo(raw, id)), query!(clGetPipeInfo(raw, id))) };
    match id {
        CL_MEM_TYPE => t.expect_query_value(name, memory_query, Enum(CL_MEM_OBJECT_PIPE)),
        CL_MEM_CONTEXT => t.expect_query_value(name, memory_query, t.context().raw() as usize),
        CL_PIPE_PROPERTIES => t.expect_value(name, t.query_info(name, pipe_query)?, Vec::new()),
        _ => t.expect_query_value(name, memory_query, 0usize),
    }
}
register!(
    queries,
    rule: PIPE_MEMORY_QUERIES,
    requires: [OptionalFeature::Pipes.requirement()],
    subcases: labelled(PARAMS, InfoParam::format_label)
        .with_requirements(|param| (param.id == CL_PIPE_PROPERTIES).then(|| requirement::version(3, 0)))
        .with_rules(|param| (param.id == CL_PIPE_PROPERTIES).then_some(PIPE_PROPERTIES_QUERY)),
    cost: 20,
);

const PARAMS: [InfoParam; 6] = [
    param!(CL_MEM_TYPE),
    param!(CL_MEM_CONTEXT),
    param!(CL_MEM_HOST_PTR),
    param!(CL_MEM_ASSOCIATED_MEMOBJECT),
    param!(CL_MEM_OFFSET),
    param!(CL_PIPE_PROPERTIES),
];

fn unsupported(t: &mut Test) -> TestResult {
    let code = create_pipe(t.context(), 0, 4, 16).err().and_then(|error| error.code());
    t.expect_code("clCreatePipe", code.unwrap_or(CL_SUCCESS), &[CL_INVALID_OPERATION])?;
    let buffer = t.create_input_buffer(&[0u8; 64])?;
    let raw = buffer.raw();
    // SAFETY: the buffer is live.
    let code = unsafe { query!(clGetPipeInfo(raw, CL_PIPE_PACKET_SIZE)) }
        .call_unchecked(None, Some(&mut 0));
    t.expect_code("clGetPipeInfo", code, &[CL_INVALID_MEM_OBJECT])
}
register!(unsupported, rule: PIPE_UNSUPPORTED, requires: [OptionalFeature::Pipes.absence_requirement()], cost: 20);

fn create_errors() -> NegativeTestTable<clCreatePipe> {
    NegativeTestTable::new(|s| {
        let context = s.context().raw();
        Ok(clCreatePipe { context, pipe_packet_size: 4, pipe_max_packets: 16, ..default() })
    })
    .null_row("null_context", CL_INVALID_CONTEXT)
    .row("unknown_flag", "`flags` has an undefined bit", CL_INVALID_VALUE, |c, _| {
        c.flags = UNKNOWN_FLAG
    })
    .row("read_only", "`flags` is CL_MEM_READ_ONLY", CL_INVALID_VALUE, |c, _| {
        c.flags = CL_MEM_READ_ONLY
    })
    .row("write_only", "`flags` is CL_MEM_WRITE_ONLY", CL_INVALID_VALUE, |c, _| {
        c.flags = CL_MEM_WRITE_ONLY
    })
    .row(
        "kernel_read_and_write",
        "`flags` is CL_MEM_KERNEL_READ_AND_WRITE",
        CL_INVALID_VALUE,
        |c, _| c.flags = CL_MEM_KERNEL_READ_AND_WRITE,
    )
    .row("host_reads", "`flags` is CL_MEM_HOST_READ_ONLY", CL_INVALID_VALUE, |c, _| {
        c.flags = CL_MEM_HOST_READ_ONLY
    })
    .row("alloc_host_ptr", "`flags` is CL_MEM_ALLOC_HOST_PTR", CL_INVALID_VALUE, |c, _| {
        c.flags = CL_MEM_ALLOC_HOST_PTR
    })
    .row("properties", "`properties` is not NULL", CL_INVALID_VALUE, |c, s| {
        c.properties = s.allocate_list(&[0x7fff_fff0, 1, 0])
    })
    .row("empty_packets", "`pipe_packet_size` is 0", CL_INVALID_PIPE_SIZE, |c, _| {
        c.pipe_packet_size = 0
    })
    .row("no_packets", "`pipe_max_packets` is 0", CL_INVALID_PIPE_SIZE, |c, _| {
        c.pipe_max_packets = 0
    })
    .try_row(
        "packets_above_the_limit",
        "`pipe_packet_size` exceeds CL_DEVICE_PIPE_MAX_PACKET_SIZE",
        CL_INVALID_PIPE_SIZE,
        |c, s| {
            let limit = s.device().get_info(CL_DEVICE_PIPE_MAX_PACKET_SIZE).read_value::<u32>()?;
            set(&mut c.pipe_packet_size, limit.wrapping_add(1))
        },
    )
}
register_negative_tests!(create_errors, spec: spec::api("clCreatePipe", V2_0), requires: [OptionalFeature::Pipes.requirement()]);

fn query_errors() -> NegativeTestTable<clGetPipeInfo> {
    NegativeTestTable::new(|s| {
        Ok(clGetPipeInfo {
            pipe: s.create_small_pipe()?,
            param_name: CL_PIPE_PACKET_SIZE,
            ..default()
        })
    })
    .query_rows(CL_INVALID_MEM_OBJECT)
    .try_row("buffer", "`pipe` is a buffer", CL_INVALID_MEM_OBJECT, |c, s| {
        set(&mut c.pipe, s.create_buffer(0, 64)?)
    })
}
register_negative_tests!(query_errors, spec: spec::api("clGetPipeInfo", V2_0), requires: [OptionalFeature::Pipes.requirement()]);
