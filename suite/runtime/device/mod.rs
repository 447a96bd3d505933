//! Devices.

mod consistency;
mod errors;
mod limits;
mod opencl_3_1;
mod partition;
mod queries;
mod timers;
pub mod versions;
