//! Finds a device's files in a baseline directory.
//!
//! A file is named `FAMILY-VERSION[-MODEL[-device-INDEX]][.FORMAT][.DEPTH].EXTENSION`. Each
//! optional field makes it an overlay, which holds only the differences from the files without that
//! field.

use crate::{Depth, Header};
use anyhow::{Context, Result};
use std::cmp::Reverse;
use std::path::{Path, PathBuf};

/// The scopes are the driver, the model and the single device.
pub const SCOPE_COUNT: usize = 3;
pub const BASELINE_EXTENSION: &str = "csv";

/// The sorted names of the files in `directory`, which need not exist.
pub fn list_file_names(directory: &Path) -> Result<Vec<String>> {
    if !directory.exists() {
        return Ok(Vec::new());
    }
    let entries = directory.read_dir();
    let entries = entries.with_context(|| format!("cannot read {}", directory.display()))?;
    let mut names: Vec<_> =
        entries.flatten().filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.sort();
    Ok(names)
}

/// The numeric version in a file name that starts with `family`.
fn parse_version<'a>(file_name: &'a str, family: &str) -> Option<&'a str> {
    let rest = file_name.strip_prefix(family)?.strip_prefix('-')?;
    let length = rest.find(|c: char| !c.is_ascii_digit() && c != '.')?;
    Some(rest[..length].trim_end_matches('.')).filter(|version| !version.is_empty())
}

/// The candidate that agrees with `version` in the most leading numbers, and then differs least in
/// the next one. Of two that are equally near, it is the older.
fn find_nearest<'a>(version: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let parse = |text: &str| -> Vec<u128> {
        text.split('.').map(|number| number.parse().unwrap_or(u128::MAX)).collect()
    };
    let own = parse(version);
    let (older, newer): (Vec<_>, Vec<_>) =
        candidates.map(|text| (parse(text), text)).partition(|(numbers, _)| *numbers <= own);
    let neighbors = older.into_iter().max().into_iter().chain(newer.into_iter().min());
    let nearest = neighbors.min_by_key(|(numbers, _)| {
        let shared = own.iter().zip(numbers).take_while(|(a, b)| a == b).count();
        let [own_number, other_number] =
            [&own, numbers].map(|it| it.get(shared).copied().unwrap_or(0));
        (Reverse(shared), own_number.abs_diff(other_number))
    });
    nearest.map(|(_, text)| text)
}

/// The files of one device, program format and depth, at one version of its driver.
#[derive(Clone)]
pub struct DeviceFiles<'a> {
    directory: &'a Path,
    header: &'a Header,
    pub version: String,
}

impl<'a> DeviceFiles<'a> {
    /// The files of the driver's own version, which need not exist.
    pub fn new(directory: &'a Path, header: &'a Header) -> Self {
        Self { directory, header, version: header.device.format_version_slug() }
    }

    /// These files if there is a baseline among them, or else those of the nearest version.
    pub fn find_nearest_version(&self) -> Result<Option<Self>> {
        if self.has_baseline() {
            return Ok(Some(self.clone()));
        }
        let (names, family) =
            (list_file_names(self.directory)?, self.header.device.format_family_slug());
        let with_version = |version: &str| Self { version: version.into(), ..self.clone() };
        let versions = names.iter().filter_map(|name| parse_version(name, &family));
        let versions = versions.filter(|version| with_version(version).has_baseline());
        Ok(find_nearest(&self.version, versions).map(with_version))
    }

    fn has_baseline(&self) -> bool {
        self.list_paths(BASELINE_EXTENSION).iter().any(|path| path.exists())
    }

    /// Every possible path, from the base to the last overlay. The last `SCOPE_COUNT` are those of
    /// the run's own program format and depth.
    pub fn list_paths(&self, extension: &str) -> Vec<PathBuf> {
        let Header { device, via, depth, .. } = self.header;
        let driver = device.format_driver_slug(&self.version);
        let model = format!("{driver}-{}", device.format_model_slug());
        let single = format!("{model}-device-{}", device.index.1);
        let stems: [_; SCOPE_COUNT] = [driver, model, single];
        let format_suffix = (!via.is_source()).then(|| via.name());
        let mut suffixes = vec![String::new()];
        for layer in format_suffix.into_iter().chain((*depth != Depth::Quick).then(|| depth.name()))
        {
            suffixes.push(format!("{}.{layer}", suffixes[suffixes.len() - 1]));
        }
        let names = suffixes
            .iter()
            .flat_map(|suffix| stems.iter().map(move |stem| format!("{stem}{suffix}.{extension}")));
        names.map(|name| self.directory.join(name)).collect()
    }

    /// Each file of this version, for any model, format and depth, and its path at `version`.
    pub fn list_renamed(&self, version: &str) -> Result<Vec<(PathBuf, PathBuf)>> {
        let device = &self.header.device;
        let (old, new) =
            (device.format_driver_slug(&self.version), device.format_driver_slug(version));
        let mut names = list_file_names(self.directory)?;
        names.retain(|name| {
            parse_version(name, &device.format_family_slug()) == Some(&self.version)
        });
        let pairs = names.iter().map(|name| [name.clone(), name.replacen(&old, &new, 1)]);
        Ok(pairs.map(|pair| pair.map(|name| self.directory.join(name)).into()).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_version_shares_the_most_leading_numbers() {
        let find =
            |version| find_nearest(version, ["3.1", "6.0", "7.1", "7.3", "10.0"].into_iter());
        for (version, expected) in [
            ("3.1.1", "3.1"),
            ("1.0", "3.1"),
            ("5.0", "6.0"),
            ("7.0", "7.1"),
            ("7.2", "7.1"),
            ("8.0", "7.3"),
            ("dev", "10.0"),
        ] {
            assert_eq!(find(version), Some(expected), "{version}");
        }
    }

    #[test]
    fn a_version_is_read_only_from_files_of_the_family() {
        let parse = |name| parse_version(name, "mesa-cpu");
        assert_eq!(parse("mesa-cpu-22.3.6.full.csv"), Some("22.3.6"));
        assert_eq!(parse("mesa-cpu-26.0-llvmpipe-19.1.csv"), Some("26.0"));
        assert_eq!([parse("mesa-zink-cpu-26.0.csv"), parse("mesa-cpu-notes.txt")], [None, None]);
    }
}
