//! Work-items copy a matrix column by column, with its shape passed in a buffer.

use clvet_framework::prelude::*;

rules! {
    /// After a kernel has copied each element once from a buffer created with
    /// `CL_MEM_COPY_HOST_PTR`, mapping or reading its buffers shows the original data and its
    /// writes.
    WORKLOAD_COPY_AND_MAP: api("clEnqueueMapBuffer", V1_0);
}

const GROUP_SIZE: usize = 16;
/// Rows and columns.
const SHAPES: [(usize, usize); 8] =
    [(2, 8192), (1, 1), (2, 15), (2, 17), (7, 251), (31, 1), (2, 8191), (3, 8193)];

#[derive(Clone, Copy, Debug)]
enum Items {
    PerColumn,
    /// All but the first row of work-items are surplus.
    PerElement,
}

/// Each element is copied exactly once, from a buffer whose host memory is freed.
fn copy_buffer_row(t: &mut Test, items: Items, (rows, columns): (usize, usize)) -> TestResult {
    let len = rows * columns;
    let data = t.generate_random::<u32>(len);
    let source = create_input_and_free_host(t, data.clone())?;
    let shape = create_input_and_free_host(t, vec![columns as u32, len as u32])?;
    let (copy, writes) =
        (t.create_output_buffer::<u32>(len)?, t.create_inout_buffer(&vec![0u32; len])?);
    let global = match items {
        Items::PerColumn => columns,
        Items::PerElement => len,
    };
    let kernel = t.build_kernel(kernel_file!("workloads/copy_buffer_row.cl"), "copy_rows")?;
    let range = Range::new([global.next_multiple_of(GROUP_SIZE)]).local([GROUP_SIZE]);
    t.launch(&kernel, range, &[&source, &copy, &shape, &writes])?;
    t.expect_eq("`from` (kernel copy_rows), mapped", &source.read_mapped()?, &data)?;
    t.expect_eq("`to` (kernel copy_rows), mapped", &copy.read_mapped()?, &data)?;
    t.expect_eq("`writes` (kernel copy_rows)", &writes.read()?, &vec![1; len])
}
register!(
    copy_buffer_row,
    rule: WORKLOAD_COPY_AND_MAP,
    requires: [requirement::compiler(), requirement::group_size(GROUP_SIZE)],
    params: variants([Items::PerColumn, Items::PerElement]),
    subcases: labelled(SHAPES, |(rows, columns)| format!("{rows}x{columns}")),
);

/// Overwrites `host` before it is freed, so that a driver which still reads it gives wrong values.
fn create_input_and_free_host(t: &Test, mut host: Vec<u32>) -> Result<Buffer<u32>, TestError> {
    let buffer = t.create_input_buffer(&host)?;
    host.fill(0);
    drop(std::hint::black_box(host));
    Ok(buffer)
}
