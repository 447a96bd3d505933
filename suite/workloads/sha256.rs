//! Each work-item hashes a message of its own, and no two neighbours' are equally long.

use clvet_framework::prelude::*;
use clvet_oracle::sha256;

rules! {
    /// Unsigned arithmetic, `rotate` and `bitselect` are exact in each work-item, so a kernel that
    /// implements SHA-256 yields the digest of its message.
    WORKLOAD_INTEGER_ARITHMETIC: c("table-builtin-functions", V1_0);
}

const GROUP_SIZE: usize = 16;

/// The lengths take every value below 193, so they meet each way to pad a last block.
fn sha256(t: &mut Test, count: usize) -> TestResult {
    let messages: Vec<_> =
        (0..count).map(|index| t.generate_random::<u8>((55 + 71 * index) % 193)).collect();
    let mut bounds = vec![0];
    messages.iter().for_each(|text| bounds.push(bounds[bounds.len() - 1] + text.len() as u32));
    let (bytes, bounds) =
        (t.create_input_buffer(&messages.concat())?, t.create_input_buffer(&bounds)?);
    let (rounds, digests) =
        (t.create_input_buffer(&sha256::ROUNDS)?, t.create_output_buffer::<[u32; 8]>(count)?);
    let kernel = t.build_kernel(kernel_file!("workloads/sha256.cl"), "sha256")?;
    let range = Range::new([count.next_multiple_of(GROUP_SIZE)]).local([GROUP_SIZE]);
    let count = count as u32;
    t.launch(&kernel, range, &[&digests, &bytes, &bounds, &count, &sha256::INITIAL, &rounds])?;
    let expected: Vec<_> = messages.iter().map(|message| sha256::compute_digest(message)).collect();
    t.expect_eq_with_inputs("`digests` (kernel sha256)", &digests.read()?, &expected, |index| {
        format!("the bytes {:02x?}", messages[index])
    })
}
register!(
    sha256,
    rule: WORKLOAD_INTEGER_ARITHMETIC,
    requires: [requirement::compiler(), requirement::group_size(GROUP_SIZE)],
    subcases: numbered("messages", [1, 15, 17, 193, 4097]),
);
