//! The thin OpenCL layer. Every driver call of a case passes through [`raw`], which returns the
//! driver's result unchanged and records the call. [`execute`] and its relatives check the result.
//! The wrappers, such as [`Buffer`], own objects and add no behaviour.

mod buffer;
mod call;
pub mod calls;
mod context;
mod device;
pub mod discovery;
mod entry;
mod entry_points;
mod error;
mod event;
pub mod ext;
pub mod format;
pub mod heartbeat;
pub mod hook;
pub mod icd;
mod image;
pub mod includes;
pub mod info;
mod kernel;
pub mod loader;
mod object;
pub mod observe;
mod program;
pub mod program_format;
mod queue;
pub mod raw;
mod recent_calls;
mod sampler;
mod stages;
#[doc(hidden)]
pub mod structs;
pub mod sys;
mod user_event;

pub use buffer::Buffer;
pub use call::{ReturnValue, as_ptr_or_null, execute, execute_for_pointer};
pub use clvet_core::Version;
pub use context::Context;
pub use device::Device;
pub use error::{Error, NOT_COMPILED, Result, check_code};
pub use event::Event;
pub use format::{format_code, get_code_name};
pub use image::{EnqueueOptions, Image, ImageRegion, Mapping};
pub use kernel::{Arg, Kernel, Local, Range};
pub use object::{Object, ObjectKind, take_release_failure};
pub use program::Program;
pub use queue::Queue;
pub use recent_calls::format_recent_arguments;
pub use sampler::Sampler;
pub use user_event::UserEvent;
