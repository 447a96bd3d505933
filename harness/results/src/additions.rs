//! The revision of the suite that added each case or subcase.

use anyhow::{Context, Result};
use std::collections::HashMap;

#[derive(Debug, Default)]
pub struct Additions(HashMap<&'static str, u32>);

impl Additions {
    /// Reads lines of the form `revision: name`, and comments.
    pub fn parse(table: &'static str) -> Result<Self> {
        let parse_row = |line: &'static str| {
            let row = line
                .split_once(": ")
                .and_then(|(revision, name)| Some((name, revision.parse().ok()?)));
            row.with_context(|| format!("{line:?} in the additions is not `revision: name`"))
        };
        let rows = table.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
        rows.map(parse_row).collect::<Result<_>>().map(Self)
    }

    pub fn get_latest_revision(&self) -> u32 {
        self.0.values().copied().max().unwrap_or(0)
    }

    /// The revision that added the subcase `name`, or 0 for one that is not listed.
    pub fn get_revision(&self, name: &str) -> u32 {
        let case = name.split('@').next().unwrap_or(name);
        self.0.get(name).or(self.0.get(case)).copied().unwrap_or(0)
    }
}
