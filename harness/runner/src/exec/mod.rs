//! What `clvet exec` shares with the `workloads::vec_io` cases: parsing and printing numbers, and
//! selecting a kernel.

mod kernel;
mod launch;
mod parse;
mod print;

pub(crate) use kernel::{check_parameter_count, select_kernel_name};
pub use launch::{create_kernel, launch_kernel};
pub use parse::{MAX_NUMBER_COUNT, parse_floats};
pub use print::print_floats;
