//! `clvet repro`: from the calls of a failing case to a C program that reproduces the failure.
//!
//! A worker [`record`]s calls, host memory and the operands of failed checks in a [`Trace`]. The
//! supervisor translates that into steps of C, finds the output that the failed check was about,
//! keeps the steps that lead to it, and runs the program to see that it fails in the same way.

mod assertion;
mod body;
mod check;
mod constants;
mod explain;
mod extension;
mod file;
mod helpers;
mod locate;
mod parameter;
mod prune;
pub mod record;
mod recurrence;
mod relevance;
mod slice;
mod text;
mod trace;
mod translate;
mod verify;

pub use assertion::{Failure, Symptom};
pub use explain::format_trace;
pub use file::{FileHeader, Reproducer};
pub use trace::Trace;
pub use verify::{RunResult, compile_and_run};

/// The programs that may reproduce `failure`, shortest first. The error says why there can be none.
pub fn create_reproducers(trace: &Trace, failure: &Failure) -> Result<Vec<Reproducer>, String> {
    let (events, failure_info) = trace.select_events(failure)?;
    let script = translate::translate_events(&events);
    script.unsupported_reason.clone().map_or(Ok(()), Err)?;
    let assertion = assertion::find_assertion(&script, failure, failure_info)?;
    let (mut reproducers, mut first_error) = (Vec::new(), None);
    for slice in slice::list_slices(&script, &assertion) {
        match Reproducer::new(&script, &assertion, &slice) {
            Ok(reproducer) if reproducers.contains(&reproducer) => {}
            Ok(reproducer) => reproducers.push(reproducer),
            Err(reason) => first_error = first_error.or(Some(reason)),
        }
    }
    first_error.filter(|_| reproducers.is_empty()).map_or(Ok(reproducers), Err)
}
