//! The device, the suite and the options of a run.

use crate::triage::Failure;
use crate::{Class, Gate, GatePolicy, Record, SubcaseRecord, WORKER_EXIT};
use clvet_core::signature::SignatureFormat;
use clvet_core::{Depth, Outcome, ProgramFormat, Signature, Version};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::str::FromStr;

/// Shard `index` of `count`, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    pub index: u32,
    pub count: u32,
}

impl Shard {
    pub const MAX_COUNT: u32 = 10_000;

    pub fn is_valid(self) -> bool {
        (1..=self.count).contains(&self.index) && self.count <= Self::MAX_COUNT
    }
}

impl Default for Shard {
    fn default() -> Self {
        Self { index: 1, count: 1 }
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let shard = text.split_once('/').and_then(|(index, count)| {
            Some(Self { index: index.trim().parse().ok()?, count: count.trim().parse().ok()? })
        });
        let format_usage =
            || format!("write I/N, with I from 1 to N and N at most {}", Self::MAX_COUNT);
        shard.filter(|shard| shard.is_valid()).ok_or_else(format_usage)
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

/// A shared library. A rebuilt driver often keeps its version string, but not its hash.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Library {
    pub path: String,
    /// XXH3-128 of the file.
    pub hash: String,
}

/// A device and its driver.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct DeviceInfo {
    /// The platform's and the device's index, as in the selector `0.1`.
    pub index: (usize, usize),
    pub platform: String,
    pub platform_vendor: String,
    pub platform_version: String,
    pub icd_suffix: String,
    pub name: String,
    pub vendor: String,
    /// `cpu`, `gpu`, `accelerator` or `custom`. A device may report several.
    pub types: Vec<String>,
    pub version: String,
    pub driver_version: String,
    pub library: Library,
    /// The XXH3-128 hash of each other shared library that drivers load, by its file name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub dependencies: BTreeMap<String, String>,
    /// `CL_DEVICE_EXTENSIONS`, sorted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub extensions: Vec<String>,
}

impl DeviceInfo {
    /// `None` for a malformed `CL_DEVICE_VERSION`, with which no worker opens the device.
    pub fn parse_version(&self) -> Option<Version> {
        Version::parse(&self.version, "OpenCL ")
    }

    /// The properties that must be equal for two runs to be on the same driver. A CPU device is
    /// named after its host's processor, which varies within a pool of CI machines, so that name is
    /// omitted.
    pub(crate) fn list_properties(&self) -> [(&'static str, String); 5] {
        let model =
            if self.types == ["cpu"] { self.format_family_slug() } else { self.name.clone() };
        [
            ("platform", self.platform.clone()),
            ("platform version", self.platform_version.clone()),
            ("driver version", self.driver_version.clone()),
            ("device", model),
            ("driver library", self.library.hash.clone()),
        ]
    }
}

impl fmt::Display for DeviceInfo {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {} (driver {})", self.platform, self.name, self.driver_version)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SuiteId {
    pub version: String,
    /// A hash of every name and cost.
    pub cases: String,
    /// The latest revision in its [additions](crate::additions).
    #[serde(default)]
    pub revision: u32,
}

/// Which subcases the user selected, before sharding.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Selection {
    pub filters: Vec<String>,
    pub exact: bool,
    pub skip: Vec<String>,
    /// Only the subcases that exercise one of these extensions or entry points, if there are any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub extensions: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub entry_points: Vec<String>,
    /// Only the subcases that can fail in one of these classes. Empty for all.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub classes: BTreeSet<Class>,
    /// The patterns of the skips files and the hazards.
    pub skip_patterns: Vec<String>,
}

impl Selection {
    pub fn is_everything(&self) -> bool {
        let lists = [&self.filters, &self.skip, &self.extensions, &self.entry_points];
        lists.iter().all(|list| list.is_empty()) && self.classes.is_empty()
    }
}

/// The first line of `results.jsonl`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Header {
    pub format: u32,
    /// The revision of the messages that the signatures were made from.
    #[serde(
        default = "SignatureFormat::unstated",
        skip_serializing_if = "SignatureFormat::is_unstated"
    )]
    pub signature_format: SignatureFormat,
    pub suite: SuiteId,
    pub device: DeviceInfo,
    /// The device of `--base-icd`, whose failures were the expected ones.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base_device: Option<DeviceInfo>,
    /// The device's extensions that the suite has no case for, whatever was selected.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub untested_extensions: Vec<String>,
    pub loader: Library,
    pub seed: u64,
    pub depth: Depth,
    #[serde(default, skip_serializing_if = "ProgramFormat::is_source")]
    pub via: ProgramFormat,
    /// The tools of `--via spirv`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub offline_compiler: String,
    pub selection: Selection,
    #[serde(default, skip_serializing_if = "GatePolicy::is_default")]
    pub policy: GatePolicy,
    pub shard: Shard,
    /// How many cases the finished run has.
    pub planned: usize,
    /// How many devices the run has. Older logs do not record it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub device_count: Option<usize>,
    /// The start of the run, in milliseconds since the Unix epoch. Older logs do not record it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub start_time: Option<u64>,
    /// `clvet report` made the log from others.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub merged: bool,
    /// OpenCL-related variables only.
    pub environment: BTreeMap<String, String>,
    /// A shell command that reruns a subcase, once its name is appended.
    pub rerun: String,
}

impl Header {
    /// Whether the run is of every case: it has one shard, and no filter.
    pub fn selects_whole_suite(&self) -> bool {
        self.shard.count == 1 && self.selection.is_everything()
    }

    /// `outcome` of this run, with signatures that compare with those in `format`.
    pub(crate) fn migrate_outcome<'a>(
        &self,
        outcome: &'a Outcome,
        format: SignatureFormat,
    ) -> Cow<'a, Outcome> {
        if self.signature_format == format || outcome.signatures.is_empty() {
            return Cow::Borrowed(outcome);
        }
        let signatures = outcome.signatures.iter().map(Signature::to_partial).collect();
        Cow::Owned(Outcome { signatures, ..outcome.clone() })
    }

    /// Describes the first difference that keeps results with the header `other` out of this run.
    pub fn find_conflict(&self, other: &Self) -> Option<String> {
        let list_properties = |header: &Self| {
            let run = [
                ("suite version", format!("{} ({})", header.suite.version, header.suite.cases)),
                (
                    "base driver",
                    header.base_device.as_ref().map_or("none".into(), |it| it.library.hash.clone()),
                ),
                ("seed", header.seed.to_string()),
                ("depth", header.depth.name().to_owned()),
                ("program format (--via)", header.via.name().to_owned()),
                ("offline compiler", header.offline_compiler.clone()),
                ("selection", serde_json::json!(header.selection).to_string()),
                ("gate (--class, --strict)", serde_json::json!(header.policy).to_string()),
                ("number of shards", header.shard.count.to_string()),
                ("signature format (of the clvet release)", header.signature_format.0.to_string()),
            ];
            header.device.list_properties().into_iter().chain(run)
        };
        if let Some(((property, left), (_, right))) =
            list_properties(self).zip(list_properties(other)).find(|(a, b)| a != b)
        {
            return Some(format!("the {property} differs: {left} against {right}"));
        }
        // A library that only one run has belongs to another driver that is installed there.
        let rebuilt = self.device.dependencies.iter().find(|(name, hash)| {
            other.device.dependencies.get(*name).is_some_and(|other_hash| other_hash != *hash)
        });
        let rebuilt = rebuilt.map(|(name, _)| format!("the library {name} differs"));
        rebuilt
            .or_else(|| crate::environment::find_difference(&self.environment, &other.environment))
    }

    /// Whether a report explains `subcase`: it is unexpected, or a warning of a selected class. A
    /// known warning is explained only if `--class` names its class.
    pub fn is_notable(&self, subcase: &SubcaseRecord) -> bool {
        let GatePolicy { classes, .. } = &self.policy;
        match subcase.outcome.get_class().filter(|_| subcase.gate == Gate::Warn) {
            Some(_) if classes.is_empty() => !subcase.is_known_warning,
            Some(class) => classes.contains(&class),
            None => subcase.gate.is_unexpected(),
        }
    }

    /// The subcommands that lead from `failure` to its cause, each with its command line. There are
    /// none for a worker's exit.
    pub fn list_debug_commands(&self, failure: Failure) -> Vec<(&'static str, String)> {
        let options_start = [" --icd ", " --wrapper ", " --device "]
            .iter()
            .filter_map(|flag| self.rerun.find(flag))
            .min();
        let Some(options_start) = options_start.filter(|_| failure.record.case != WORKER_EXIT)
        else {
            return Vec::new();
        };
        let (program, mut options) = self.rerun.split_at(options_start);
        // These flags end the command, and belong to a run alone.
        for flag in [" --strict", " --exact", " --no-baseline"] {
            options = options.strip_suffix(flag).unwrap_or(options);
        }
        let name = failure.format_name();
        ["explain", "repro"]
            .map(|command| (command, format!("{program} {command} {name}{options}")))
            .into()
    }

    /// The command that reruns `subcase` of `record`.
    pub fn format_rerun_command(&self, record: &Record, subcase: &SubcaseRecord) -> String {
        let arguments = record.format_rerun_arguments();
        format!(
            "{} {}",
            self.rerun,
            arguments.unwrap_or_else(|| record.format_subcase_name(subcase))
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shards_count_from_one() {
        assert_eq!("2/4".parse(), Ok(Shard { index: 2, count: 4 }));
        for bad in ["0/4", "5/4", "1/0", "1", "a/b", "1/10001"] {
            assert!(bad.parse::<Shard>().is_err(), "{bad}");
        }
    }
}
