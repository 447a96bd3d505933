//! Several mappings at once. `commands` maps each kind of buffer with each flag.

use clvet_framework::memory::Mapping;
use clvet_framework::prelude::*;

rules! {
    /// Mappings for reading may overlap or repeat, commands may read the buffer meanwhile, and each
    /// mapping is valid until its own unmap.
    MAP_OVERLAPPING_READS: api("accessing-mapped-regions", V1_0);
    /// Adjacent regions may be mapped for writing at the same time, and the writes to each reach
    /// the buffer.
    MAP_ADJACENT_WRITES: api("accessing-mapped-regions", V1_2);
    /// Each map increments `CL_MEM_MAP_COUNT`, also for a region that is already mapped, and has an
    /// unmap that decrements it.
    MAP_COUNT: api("clEnqueueUnmapMemObject", V1_0).query();
    /// A mapping may be the `ptr` of a read or a write of another buffer.
    MAP_AS_HOST_MEMORY: api("accessing-mapped-regions", V1_2);
}

fn create_buffer(t: &Test, flags: cl_mem_flags, data: &[u8]) -> Result<Buffer<u8>, TestError> {
    Ok(match flags {
        CL_MEM_USE_HOST_PTR => Buffer::with_host_memory(t.queue(), 0, data.to_vec())?,
        _ => Buffer::from_slice(t.queue(), flags, data)?,
    })
}

fn host_ptr_flags() -> ParamSet<cl_mem_flags> {
    named([("plain", 0), ("alloc", CL_MEM_ALLOC_HOST_PTR), ("use", CL_MEM_USE_HOST_PTR)])
}

fn overlapping_reads(t: &mut Test, flags: cl_mem_flags) -> TestResult {
    let data = t.generate_random::<u8>(9000);
    let buffer = create_buffer(t, flags, &data)?;
    let mut mappings = Vec::new();
    for range in [0..100, 0..9000, 0..9000, 50..5000, 8999..9000] {
        mappings.push((Mapping::new(&buffer, CL_MAP_READ, range.clone())?, range));
    }
    t.expect_eq("clEnqueueReadBuffer of a mapped buffer", &buffer.read()?, &data)?;
    for index in [1, 0, 2, 0, 0] {
        for (mapping, range) in &mappings {
            t.expect_eq(
                &format!("the CL_MAP_READ mapping of bytes {range:?}"),
                &mapping.read(),
                &data[range.clone()],
            )?;
        }
        mappings.remove(index).0.unmap()?;
    }
    Ok(())
}
register!(overlapping_reads, rule: MAP_OVERLAPPING_READS, subcases: host_ptr_flags(), cost: 20);

fn adjacent_writes(t: &mut Test, flags: cl_mem_flags) -> TestResult {
    let (mut expected, new) = (t.generate_random::<u8>(9000), t.generate_random::<u8>(9000));
    let buffer = create_buffer(t, flags, &expected)?;
    let mut mappings = Vec::new();
    let write_flags = [CL_MAP_WRITE, CL_MAP_WRITE_INVALIDATE_REGION].into_iter().cycle();
    for (range, map_flags) in [3..10, 10..11, 11..4099, 4099..8191].into_iter().zip(write_flags) {
        let mapping = Mapping::new(&buffer, map_flags, range.clone())?;
        mapping.write(&new[range.clone()]);
        expected[range.clone()].copy_from_slice(&new[range]);
        mappings.push(mapping);
    }
    [2, 0, 1, 0].into_iter().try_for_each(|index| mappings.remove(index).unmap())?;
    t.expect_eq("the buffer after clEnqueueUnmapMemObject", &buffer.read()?, &expected)
}
register!(adjacent_writes, rule: MAP_ADJACENT_WRITES, subcases: host_ptr_flags(), cost: 20);

fn count(t: &mut Test, flags: cl_mem_flags) -> TestResult {
    let buffer = create_buffer(t, flags, &t.generate_random(256))?;
    let (count, mut counts) = (buffer.get_info(CL_MEM_MAP_COUNT), Vec::new());
    let mut mappings = Vec::new();
    for range in [0..64, 0..64, 100..200] {
        mappings.push(Mapping::new(&buffer, CL_MAP_READ, range)?);
        counts.push(count.read_value::<cl_uint>()?);
    }
    for mapping in mappings {
        mapping.unmap()?;
        t.queue().finish()?;
        counts.push(count.read_value()?);
    }
    t.expect_value("CL_MEM_MAP_COUNT after three maps and unmaps", &*counts, &[1, 2, 3, 2, 1, 0])
}
register!(count, rule: MAP_COUNT, subcases: host_ptr_flags(), cost: 20);

fn as_host_memory(t: &mut Test, flags: cl_mem_flags) -> TestResult {
    let (data, zeros) = (t.generate_random::<u8>(5000), vec![0; 5000]);
    let (staging, source, destination) = (
        create_buffer(t, flags, &zeros)?,
        t.create_input_buffer(&data)?,
        t.create_inout_buffer(&zeros)?,
    );
    let mapping = Mapping::new(&staging, CL_MAP_READ | CL_MAP_WRITE, 0..5000)?;
    // SAFETY: the mapping holds this many bytes, and outlives the two blocking transfers.
    let mapped = unsafe { std::slice::from_raw_parts_mut(mapping.raw().cast::<u8>(), 5000) };
    source.read_into(0, mapped)?;
    destination.buffer().write(0, mapped)?;
    mapping.unmap()?;
    t.expect_eq(
        "the buffer whose mapping was ptr of clEnqueueReadBuffer",
        &staging.read()?,
        &data,
    )?;
    t.expect_eq("the buffer after clEnqueueWriteBuffer from a mapping", &destination.read()?, &data)
}
register!(as_host_memory, rule: MAP_AS_HOST_MEMORY, subcases: host_ptr_flags(), cost: 20);
