//! Bytes are counted with atomics, first in local memory and then in global memory.

use crate::language::{ATOMIC_LEGACY, ATOMIC_LEGACY_ACROSS_GROUPS};
use clvet_framework::prelude::*;

const GROUP_SIZE: usize = 48;
const GROUP_COUNT: usize = 13;
const BIN_COUNT: usize = 256;

#[derive(Clone, Copy, Debug)]
enum Bytes {
    Uniform,
    /// Most fall into a few bins.
    Skewed,
    /// Every work-item contends for the last bin.
    Equal,
}

fn histogram(t: &mut Test, (spread, len): (Bytes, usize)) -> TestResult {
    let byte = |bits: u32| match spread {
        Bytes::Uniform => bits as u8,
        Bytes::Skewed => bits.trailing_zeros() as u8 * 7,
        Bytes::Equal => u8::MAX,
    };
    let bytes: Vec<_> = t.generate_random(len).into_iter().map(byte).collect();
    let input = t.create_input_buffer(&bytes)?;
    let kernel = t.build_kernel(kernel_file!("workloads/histogram.cl"), "histogram")?;
    let mut expected = [0; BIN_COUNT];
    bytes.iter().for_each(|&byte| expected[usize::from(byte)] += 1);
    let verify_launch = |group_count: usize| {
        let bins = t.create_inout_buffer(&[0u32; BIN_COUNT])?;
        let range = Range::new([group_count * GROUP_SIZE]).local([GROUP_SIZE]);
        t.launch(&kernel, range, &[&bins, &input, &(len as u32)])?;
        t.expect_eq("`bins` (kernel histogram)", &bins.read()?, &expected)
    };
    verify_launch(1)?;
    t.check_rule(ATOMIC_LEGACY_ACROSS_GROUPS, || verify_launch(GROUP_COUNT))
}
register!(
    histogram,
    rule: ATOMIC_LEGACY,
    requires: [requirement::compiler(), requirement::group_size(GROUP_SIZE), requirement::local_memory(4 * BIN_COUNT as u64)],
    subcases: variants([Bytes::Uniform, Bytes::Skewed, Bytes::Equal])
        .cross(numbered("len", [1, 47, 49, 625, 4097, 65_537])),
);
