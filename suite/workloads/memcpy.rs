//! One work-item copies a buffer of ints, however that buffer was filled.

use clvet_framework::prelude::*;

rules! {
    /// A kernel reads the data that its buffer received through `CL_MEM_COPY_HOST_PTR`,
    /// `CL_MEM_USE_HOST_PTR` or `clEnqueueWriteBuffer`.
    WORKLOAD_KERNEL_READS_HOST_DATA: api("clCreateBuffer", V1_0);
}

#[derive(Clone, Copy, Debug)]
enum Fill {
    CopyHostPtr,
    UseHostPtr,
    WriteBuffer,
}

fn memcpy(t: &mut Test, fill: Fill, len: usize) -> TestResult {
    let data = t.generate_random::<i32>(len);
    let source = match fill {
        Fill::CopyHostPtr => t.create_input_buffer(&data)?,
        Fill::UseHostPtr => Buffer::with_host_memory(t.queue(), CL_MEM_READ_ONLY, data.clone())?,
        Fill::WriteBuffer => {
            // Every byte starts wrong, so that one which is not written cannot be right by chance.
            let buffer =
                t.create_input_buffer(&data.iter().map(|value| !value).collect::<Vec<_>>())?;
            buffer.write(0, &data)?;
            buffer
        }
    };
    let copy = t.create_output_buffer::<i32>(len)?;
    let kernel = t.build_kernel(kernel_file!("workloads/memcpy.cl"), "copy_ints")?;
    t.launch(&kernel, Range::new([1]).local([1]), &[&copy, &source, &(len as i32)])?;
    t.expect_eq("`to` (kernel copy_ints)", &copy.read()?, &data)
}
register!(
    memcpy,
    rule: WORKLOAD_KERNEL_READS_HOST_DATA,
    requires: [requirement::compiler()],
    params: variants([Fill::CopyHostPtr, Fill::UseHostPtr, Fill::WriteBuffer]),
    subcases: numbered("len", BOUNDARY_LENGTHS.into_iter().chain([1024])),
);
