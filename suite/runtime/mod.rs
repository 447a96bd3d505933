//! The platform layer and the runtime: every entry point, and every error that can be provoked.

mod buffer;
mod context;
mod device;
mod events;
pub mod kernels;
mod model;
mod pipe;
mod platform;
mod programs;
mod queue;
mod retaining;
mod svm;
mod threads;
