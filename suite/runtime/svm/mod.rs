//! Shared virtual memory.

mod allocation;
mod commands;
mod errors;
mod sharing;
mod unsupported;
