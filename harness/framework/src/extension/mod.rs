//! Support for the cases of extensions: object wrappers, host models, and requirements on
//! revisions.

mod command_buffer;
mod delayed_event;
mod macros;
pub mod mutable_dispatch;
pub mod requirements;
mod semaphore;
mod shadow_command_buffer;
mod usm;

pub use command_buffer::{CommandBuffer, create_recording_queue};
pub use delayed_event::DelayedEvent;
pub use macros::find_defined_macros;
pub use semaphore::Semaphore;
pub use shadow_command_buffer::{Command, Order, ShadowCommandBuffer, create_small_image};
pub use usm::{Usm, UsmType};
