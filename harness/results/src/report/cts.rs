//! The results file of the Khronos CTS, for scripts that read one.

use crate::{Gate, Run, Status};
use anyhow::Result;
use serde::Serialize;
use std::collections::BTreeMap;
use std::io::Write;

/// Over several devices, the maximum applies.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
enum CtsResult {
    Skip,
    Pass,
    Fail,
}

#[derive(Serialize)]
struct File {
    cmd: &'static str,
    args: String,
    results: BTreeMap<String, CtsResult>,
}

/// The CTS knows no baseline, so a known failure is a failure here. It has no warning either,
/// so an advisory finding is a pass.
pub fn write(runs: &[Run], out: &mut dyn Write) -> Result<()> {
    let mut results = BTreeMap::new();
    for (record, subcase) in runs.iter().flat_map(Run::subcases) {
        let result = match subcase.outcome.status {
            Status::Pass => CtsResult::Pass,
            _ if subcase.gate == Gate::Warn && subcase.outcome.is_advisory() => CtsResult::Pass,
            Status::Skip => CtsResult::Skip,
            _ => CtsResult::Fail,
        };
        let entry = results.entry(record.format_subcase_name(subcase)).or_insert(result);
        *entry = result.max(*entry);
    }
    let args = runs.first().map(|run| run.header.selection.filters.join(" ")).unwrap_or_default();
    serde_json::to_writer_pretty(&mut *out, &File { cmd: "clvet", args, results })?;
    Ok(writeln!(out)?)
}
