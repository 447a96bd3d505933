//! Which entry points, error pairs and builtins of the specification the suite exercises.
//!
//! Everything is counted from what the OpenCL layer observed in real runs. An item is written
//! `clFinish`, `clFinish CL_INVALID_COMMAND_QUEUE` or `sin`.

mod callers;
mod covered;
mod report;
mod specified;

pub use callers::Callers;
pub use covered::CoveredItems;
pub use report::Report;
pub use specified::find_builtin;

/// The lines of a data file, without comments and blank lines.
fn list_data_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'))
}
