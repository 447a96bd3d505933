//! cl_khr_byte_addressable_store.

use clvet_framework::groups;
use clvet_framework::prelude::*;

rules! {
    /// A store of 8 or 16 bits to local or global memory leaves the other bytes of its 32-bit word
    /// to the work-items that write them.
    BYTE_STORE_KEEPS_WORD: c("cl_khr_byte_addressable_store", V1_0);
}

const NAME: &str = "cl_khr_byte_addressable_store";

fn byte_stores(t: &mut Test, (name, element_size): (&str, usize)) -> TestResult {
    let source = kernel_file!("extensions/byte_stores.cl").replace("TYPE", name);
    let kernel = t.build_kernel(&source, "reverse")?;
    let (local_size, group_count) = (groups::fit_local_size(t, &kernel, &[63])?[0], 101);
    let data = t.generate_random::<u8>(group_count * local_size * element_size);
    let (input, output) =
        (t.create_input_buffer(&data)?, t.create_output_buffer::<u8>(data.len())?);
    t.launch(
        &kernel,
        Range::new([group_count * local_size]).local([local_size]),
        &[&output, &input],
    )?;
    let reversed = data
        .chunks(local_size * element_size)
        .flat_map(|tile| tile.rchunks(element_size).flatten());
    t.expect_eq(
        "buffer to of kernel reverse",
        &output.read()?,
        &reversed.copied().collect::<Vec<_>>(),
    )
}
register!(
    byte_stores,
    rule: BYTE_STORE_KEEPS_WORD,
    requires: [requirement::extension(NAME), requirement::compiler()],
    subcases: labelled([("uchar", 1), ("uchar2", 2), ("ushort", 2)], |&(name, _)| name.into()),
);
