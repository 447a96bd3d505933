//! Extensions: that a device provides what it advertises, and the behaviour of the larger ones.

mod advertised;
mod byte_stores;
mod command_buffer;
mod device_address;
mod extended_versioning;
mod float_atomics;
mod identifiers;
mod kernel_clock;
mod mutable_dispatch;
mod semaphore;
mod suggested_size;
mod usm;

use clvet_framework::prelude::*;

const SCRAMBLE: &str = kernel_file!("runtime/memory/scramble.cl");
const FOLLOW: &str = kernel_file!("extensions/follow.cl");
const DISPATCH: &str = kernel_file!("extensions/dispatch.cl");

/// A property name in a range that no specification or vendor has been assigned.
const UNKNOWN_PROPERTY: cl_properties = 0x7fff_fff0;
const UNKNOWN_FLAG: cl_bitfield = 1 << 62;

/// Launches the `kernel` named `follow`, and expects it to load `expected` from `addresses`.
fn expect_indirect_loads(
    t: &Test,
    kernel: &Kernel,
    addresses: &[u64],
    expected: &[u32],
) -> TestResult {
    let addresses = t.create_input_buffer(addresses)?;
    let seen = t.create_output_buffer::<u32>(expected.len())?;
    t.launch(kernel, Range::new([expected.len()]).local([1]), &[&addresses, &seen])?;
    t.expect_eq("seen of kernel follow", &seen.read()?, expected)
}

/// Expects the first argument of the kernel `address_of`, which `set_argument` sets, to be
/// `expected`.
fn expect_address_in_kernel(
    t: &Test,
    set_argument: impl Fn(&Kernel) -> clvet_cl::Result<()>,
    expected: u64,
) -> TestResult {
    let (kernel, address) =
        (t.build_kernel(FOLLOW, "address_of")?, t.create_output_buffer::<u64>(1)?);
    set_argument(&kernel)?;
    address.set(&kernel, 1)?;
    t.launch(&kernel, Range::new([1]).local([1]), &[])?;
    t.expect_value("argument pointer of kernel address_of", address.read()?[0], expected)
}
