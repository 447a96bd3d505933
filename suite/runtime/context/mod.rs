//! Contexts.

mod creation;
mod errors;
mod lifetime;

use clvet_framework::prelude::*;

/// The properties that select the device's platform, then `extra`, then the terminator.
fn list_context_properties(
    t: &Test,
    extra: &[cl_context_properties],
) -> Vec<cl_context_properties> {
    [&[CL_CONTEXT_PLATFORM, t.device().platform() as cl_context_properties], extra, &[0]].concat()
}
