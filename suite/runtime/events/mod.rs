//! Events, and the order in which queues run their commands.
//!
//! A case checks the order by blocking a command with a user event, named `gate`. No other object
//! may be released while `gate` is incomplete, so a case declares it last.

mod callbacks;
mod errors;
mod failure;
mod fences;
mod graphs;
mod profiling;
mod statuses;
mod waiting;

use clvet_framework::prelude::*;

rules! {
    /// Once a wait for the event of a command has returned, the command has had its effect on
    /// memory.
    EVENT_COMMAND_EFFECT: api("_execution_model", V1_0);
}

/// The kernel `mix_in`, which combines two buffers as `clvet_oracle::graph::mix` does.
pub const MIX_SOURCE: &str = kernel_file!("runtime/events/mix.cl");
