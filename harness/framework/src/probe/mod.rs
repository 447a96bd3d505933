//! Probes: small pieces of OpenCL C whose results the host knows, fused into one program.
//!
//! A probe adds its code, inputs and expected results to a [`ProbeBuilder`]. It is a Rust function,
//! or a section of an annotated kernel file (see [`sections`]).

mod builder;
mod components;
mod program;
mod runner;
pub mod sections;
mod verify;

pub use builder::{Probe, ProbeBuilder, Variable, create_probe};
pub use components::{encode_components, format_typed_literal, sample_component, wrap_integer};
pub use runner::{BuildMode, ProbeRunner, get_kernel_requirement, run_probes};
