//! deqp-runner's `name,Status,seconds`, with a row for each subcase.

use crate::{Gate, Run};
use anyhow::Result;
use std::io::Write;

pub fn write_results(run: &Run, out: &mut dyn Write) -> Result<()> {
    write_rows(run, out, |_| true)
}

/// The rows that fail the gate.
pub fn write_failures(run: &Run, out: &mut dyn Write) -> Result<()> {
    write_rows(run, out, Gate::is_unexpected)
}

/// Whether `line` has the form of a row.
pub fn is_row(line: &str) -> bool {
    matches!(line.split(',').collect::<Vec<_>>()[..], [_, status, seconds]
        if Gate::parse(status).is_some() && seconds.parse::<f32>().is_ok())
}

/// Names need no quoting, since the registry and the log reader validate them.
fn write_rows(run: &Run, out: &mut dyn Write, is_included: fn(Gate) -> bool) -> Result<()> {
    for (record, subcase) in run.subcases().filter(|(_, subcase)| is_included(subcase.gate)) {
        writeln!(
            out,
            "{},{},{:.6}",
            record.format_subcase_name(subcase),
            subcase.gate,
            subcase.outcome.seconds
        )?;
    }
    Ok(())
}
