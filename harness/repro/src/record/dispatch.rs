//! Copies the nested structs that `clUpdateMutableCommandsKHR` takes.

use super::memory::HostMemoryReader;
use crate::trace::{DispatchArgument, DispatchConfig, decode_words};
use clvet_cl::sys::{cl_mutable_dispatch_arg_khr, cl_mutable_dispatch_config_khr};
use clvet_core::decode_bits;

const WORD_SIZE: usize = size_of::<usize>();
/// A count or a size above these is one that the driver should reject.
const MAX_ARGUMENT_COUNT: u64 = 256;
const MAX_VALUE_SIZE: u64 = 4096;

/// Reads `count` structs of arguments or of execution infos, which have the same layout.
fn read_argument_list(
    reader: &HostMemoryReader,
    address: u64,
    count: u64,
) -> Option<Vec<DispatchArgument>> {
    let size = size_of::<cl_mutable_dispatch_arg_khr>();
    let bytes = reader.read_bytes(address, count.min(MAX_ARGUMENT_COUNT) as usize * size);
    let decode_argument = |bytes: &[u8]| {
        let [size, pointer] = [1, 2].map(|index| decode_words(bytes, WORD_SIZE)[index]);
        let value =
            reader.read_bytes(pointer, size.clamp(WORD_SIZE as u64, MAX_VALUE_SIZE) as usize);
        DispatchArgument { id: decode_bits(&bytes[..4]), size, pointer, value }
    };
    (address != 0).then(|| bytes.chunks(size).map(decode_argument).collect())
}

/// Reads the `cl_mutable_dispatch_config_khr` at `address`.
pub fn read_config(reader: &HostMemoryReader, address: u64) -> DispatchConfig {
    let bytes = reader.read_bytes(address, size_of::<cl_mutable_dispatch_config_khr>());
    let (command, rest) = bytes.split_at(WORD_SIZE);
    let (counts, pointers) = (decode_words(&rest[..16], 4), decode_words(&rest[16..], WORD_SIZE));
    let read_sizes = |address: u64| {
        (address != 0).then(|| decode_words(&reader.read_bytes(address, 3 * WORD_SIZE), WORD_SIZE))
    };
    DispatchConfig {
        command: decode_bits(command),
        lists: [0, 1, 2].map(|index| read_argument_list(reader, pointers[index], counts[index])),
        sizes: [3, 4, 5].map(|index| read_sizes(pointers[index])),
        counts,
    }
}
