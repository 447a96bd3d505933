//! Subcases that can hang or reboot the host on some family of drivers, at any version.

use crate::DeviceInfo;
use crate::files::enumerate_lines;
use crate::patterns::Patterns;
use anyhow::{Result, bail};

/// How the reason for skipping a hazardous subcase starts.
pub const HAZARD_PREFIX: &str = "hazardous on this driver";

#[derive(Debug, Default)]
pub struct Hazards(Vec<(Patterns, String)>);

impl Hazards {
    /// Reads the rows of `table` that apply to `device`. A row has a driver family, a pattern and a
    /// reason, separated by tabs.
    pub fn parse(table: &str, device: &DeviceInfo) -> Result<Self> {
        let mut hazards = Vec::new();
        for (line_number, line) in enumerate_lines(table) {
            let location = format!("line {line_number} of the hazards");
            match line.split('\t').collect::<Vec<_>>()[..] {
                _ if line.is_empty() || line.starts_with('#') => {}
                [family, ..] if family != device.format_family_slug() => {}
                [_, pattern, reason] => hazards.push((
                    Patterns::new([(pattern.to_owned(), location)].into())?,
                    format!("{HAZARD_PREFIX}: {reason}; --run-hazardous runs it"),
                )),
                _ => bail!("{location}: expected a family, a pattern and a reason"),
            }
        }
        Ok(Self(hazards))
    }

    pub fn find_reason(&self, name: &str) -> Option<&str> {
        let hazard = self.0.iter().find(|(patterns, _)| patterns.matches(name));
        hazard.map(|(_, reason)| reason.as_str())
    }

    pub fn patterns(&self) -> impl Iterator<Item = &str> {
        self.0.iter().flat_map(|(patterns, _)| patterns.texts())
    }
}
