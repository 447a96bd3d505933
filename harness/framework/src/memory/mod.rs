//! Buffers and shared virtual memory (SVM), and the host memory that commands use.
//!
//! [`ShadowMemory`] applies each command both to the device and to a host model, and its `verify`
//! compares the two. [`HostBytes`] is the guarded host memory of every shadow object.

mod allocation;
mod commands;
mod fixtures;
mod host;
mod objects;
mod operation;
mod rectangles;
mod sequence;
mod shadow;
mod svm;
mod view;

pub use allocation::Allocation;
pub use clvet_oracle::memory::{Layout, Region};
pub use fixtures::MemoryFixtures;
pub use host::HostBytes;
pub(crate) use host::PAGE_SIZE;
pub use objects::{
    Mapping, Storage, create_pipe, create_sub_buffer, expect_command_type,
    get_base_address_alignment,
};
pub use operation::Operation;
pub use shadow::ShadowMemory;
pub use svm::{Svm, SvmGranularity};
pub use view::{Span, View};
