//! What `--device`, `CLVET_DEVICE` and the variables of the Khronos CTS mean.

use crate::protocol::Inventory;
use anyhow::{Context, Result, ensure};
use clvet_results::DeviceInfo;
use std::fmt;

const DEVICE_TYPES: [&str; 4] = ["cpu", "gpu", "accelerator", "custom"];

pub struct Selector {
    /// As messages print the selector.
    description: String,
    rule: Rule,
}

enum Rule {
    Index(usize, Option<usize>),
    Type(String),
    DeviceName(String),
    /// A device's name is never searched for a bare word: the name of a CPU device has the
    /// processor's vendor, whatever the driver's vendor is.
    Platform(String),
    /// The n-th device of a type on one platform.
    Cts {
        platform: Option<usize>,
        device_type: Option<String>,
        device_index: usize,
    },
}

impl Selector {
    pub fn parse(input: &str) -> Result<Self> {
        let text = input.trim().to_lowercase();
        let pair = text.split_once('.').and_then(|(p, d)| p.parse().ok().zip(d.parse().ok()));
        let rule = match (text.strip_prefix("name:"), pair, text.parse()) {
            (Some(name), ..) => Rule::DeviceName(name.trim().into()),
            (_, Some((platform, device)), _) => Rule::Index(platform, Some(device)),
            (.., Ok(platform)) => Rule::Index(platform, None),
            _ if DEVICE_TYPES.contains(&text.as_str()) => Rule::Type(text),
            _ => Rule::Platform(text),
        };
        let is_blank = matches!(&rule, Rule::DeviceName(substring) | Rule::Platform(substring) if substring.is_empty());
        ensure!(!is_blank, "the device selector {input:?} names nothing");
        Ok(Self { description: format!("{input:?}"), rule })
    }

    pub fn from_cts_variables(
        read_variable: impl Fn(&str) -> Option<String>,
    ) -> Result<Option<Self>> {
        let names = ["CL_DEVICE_TYPE", "CL_PLATFORM_INDEX", "CL_DEVICE_INDEX"];
        let assignments: Vec<_> = names
            .iter()
            .filter_map(|name| Some(format!("{name}={}", read_variable(name)?)))
            .collect();
        if assignments.is_empty() {
            return Ok(None);
        }
        let parse_index = |name: &str| {
            let parse = |text: String| {
                text.parse().with_context(|| format!("{name}={text} is not an index"))
            };
            read_variable(name).map(parse).transpose()
        };
        let device_type = read_variable(names[0])
            .map(|device_type| device_type.to_lowercase().replace("cl_device_type_", ""));
        let device_type =
            device_type.filter(|device_type| device_type != "default" && device_type != "all");
        ensure!(
            device_type.as_deref().is_none_or(|device_type| DEVICE_TYPES.contains(&device_type)),
            "{} is none of {}, default and all",
            assignments[0],
            DEVICE_TYPES.join(", ")
        );
        let rule = Rule::Cts {
            platform: parse_index(names[1])?,
            device_type,
            device_index: parse_index(names[2])?.unwrap_or(0),
        };
        Ok(Some(Self { description: assignments.join(" "), rule }))
    }

    /// Whether the selector matches only the platform of `info`.
    pub fn matches_platform(&self, info: &DeviceInfo) -> bool {
        match &self.rule {
            Rule::Index(platform, _) | Rule::Cts { platform: Some(platform), .. } => {
                *platform == info.index.0
            }
            Rule::Platform(substring) => [&info.platform, &info.platform_vendor, &info.icd_suffix]
                .iter()
                .any(|text| text.to_lowercase().contains(substring)),
            _ => false,
        }
    }

    /// Whether it selects devices of any platform by their type.
    pub fn is_by_type(&self) -> bool {
        matches!(self.rule, Rule::Type(_))
    }

    /// Whether it may mean a device of a driver that has no platform, of which only `name` is
    /// known. Such a driver also shifts the indices of the others.
    pub fn may_select_driver(&self, name: &str) -> bool {
        match &self.rule {
            Rule::Platform(substring) => name.to_lowercase().contains(substring),
            Rule::DeviceName(_) => false,
            Rule::Index(..) | Rule::Type(_) | Rule::Cts { .. } => true,
        }
    }

    /// For a selector by type, whether the baseline in `file_name` may be for that type.
    pub fn selects_type_of(&self, file_name: Option<&str>) -> Option<bool> {
        match &self.rule {
            Rule::Type(device_type)
            | Rule::Cts { platform: None, device_type: Some(device_type), .. } => {
                Some(file_name.is_none_or(|name| name.contains(&format!("-{device_type}-"))))
            }
            _ => None,
        }
    }

    pub fn find_devices<'a>(&self, inventory: &'a Inventory) -> Vec<&'a DeviceInfo> {
        let matches =
            inventory.platforms.iter().flat_map(|platform| &platform.devices).filter(|device| {
                match &self.rule {
                    Rule::Index(_, index) => {
                        self.matches_platform(device)
                            && index.is_none_or(|index| index == device.index.1)
                    }
                    Rule::Type(device_type) => device.types.contains(device_type),
                    Rule::DeviceName(substring) => device.name.to_lowercase().contains(substring),
                    Rule::Platform(_) => self.matches_platform(device),
                    Rule::Cts { platform, device_type, .. } => {
                        (platform.is_none() || self.matches_platform(device))
                            && device_type
                                .as_ref()
                                .is_none_or(|device_type| device.types.contains(device_type))
                    }
                }
            });
        let matches: Vec<_> = matches.collect();
        match self.rule {
            Rule::Cts { device_index, .. } => matches
                .get(device_index)
                .filter(|device| device.index.0 == matches[0].index.0)
                .copied()
                .into_iter()
                .collect(),
            _ => matches,
        }
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.description)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::Platform;

    fn create_inventory() -> Inventory {
        let platform =
            |platform_index, [platform, vendor, suffix]: [&str; 3], devices: &[(&str, &str)]| {
                let (platform, platform_vendor, icd_suffix) =
                    (platform.into(), vendor.into(), suffix.into());
                let info =
                    DeviceInfo { platform, platform_vendor, icd_suffix, ..DeviceInfo::default() };
                let device = |(index, (name, device_type)): (usize, &(&str, &str))| DeviceInfo {
                    index: (platform_index, index),
                    name: name.to_string(),
                    types: vec![device_type.to_string()],
                    ..info.clone()
                };
                Platform {
                    devices: devices.iter().enumerate().map(device).collect(),
                    info,
                    error: None,
                }
            };
        let platforms = vec![
            platform(
                0,
                ["Portable Computing Language", "The pocl project", "POCL"],
                &[("pthread-Intel(R) Xeon", "cpu")],
            ),
            platform(
                1,
                ["NVIDIA CUDA", "NVIDIA Corporation", "NV"],
                &[("H100", "gpu"), ("H200", "gpu")],
            ),
        ];
        Inventory { platforms, ..Inventory::default() }
    }

    fn find_indices(selector: Selector) -> Vec<(usize, usize)> {
        selector.find_devices(&create_inventory()).iter().map(|device| device.index).collect()
    }

    #[test]
    fn each_selector_form_matches_its_devices() {
        let find = |text| find_indices(Selector::parse(text).unwrap());
        assert_eq!(find("PoCL"), [(0, 0)]);
        for text in ["nvidia", "GPU", "1"] {
            assert_eq!(find(text), [(1, 0), (1, 1)]);
        }
        assert_eq!(find("1.1"), [(1, 1)]);
        assert_eq!(find("name:xeon"), [(0, 0)]);
        assert_eq!(find("0.1"), []);
        assert!(Selector::parse("name: ").is_err());
    }

    #[test]
    fn bare_word_never_matches_a_device_name() {
        assert_eq!(find_indices(Selector::parse("intel").unwrap()), []);
    }

    #[test]
    fn formatted_selector_matches_only_its_device() {
        let inventory = create_inventory();
        let devices = inventory.platforms.iter().flat_map(|platform| &platform.devices);
        let selectors: Vec<_> =
            devices.map(|device| crate::devices::format_selector(&inventory, device)).collect();
        assert_eq!(selectors, ["pocl", "1.0", "1.1"]);
    }

    #[test]
    fn cts_variables_select_one_device() {
        let parse_variables = |assignments: &[(&str, &str)]| {
            Selector::from_cts_variables(|name| {
                assignments.iter().find(|(key, _)| *key == name).map(|(_, value)| value.to_string())
            })
        };
        let find = |assignments| find_indices(parse_variables(assignments).unwrap().unwrap());
        assert!(parse_variables(&[]).unwrap().is_none());
        assert_eq!(find(&[("CL_DEVICE_TYPE", "CL_DEVICE_TYPE_GPU")]), [(1, 0)]);
        assert_eq!(find(&[("CL_PLATFORM_INDEX", "1"), ("CL_DEVICE_INDEX", "1")]), [(1, 1)]);
        assert_eq!(find(&[("CL_DEVICE_INDEX", "1")]), []);
        assert_eq!(find(&[("CL_PLATFORM_INDEX", "0"), ("CL_DEVICE_TYPE", "gpu")]), []);
        assert!(
            parse_variables(&[("CL_DEVICE_TYPE", "fpga")]).is_err()
                && parse_variables(&[("CL_DEVICE_INDEX", "x")]).is_err()
        );
    }
}
