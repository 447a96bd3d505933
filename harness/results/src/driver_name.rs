//! The names of a device and its driver in the names of files.

use crate::DeviceInfo;

/// Backends that report the version strings of their driver's default backend: the driver's ICD
/// suffix, the start of the device's name, and the name of the backend. All are in lower case.
const BACKENDS: [[&str; 3]; 3] =
    [["mesa", "zink", "zink"], ["pocl", "basic", "basic"], ["pocl", "cpu-minimal", "basic"]];

/// Lower-case letters, digits and dots, with one `-` for each run of anything else.
fn slugify(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '.');
    let words = words.map(|word| word.trim_matches('.')).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_ascii_lowercase().chars().take(64).collect()
}

impl DeviceInfo {
    /// Names the platform, as in `pocl`.
    pub fn format_platform_slug(&self) -> String {
        slugify(if self.icd_suffix.is_empty() { &self.platform } else { &self.icd_suffix })
    }

    /// Empty for a driver's default backend. A platform that drives the hardware of other vendors
    /// has a backend for each of them.
    fn find_backend(&self) -> String {
        let (platform, name) = (self.format_platform_slug(), slugify(&self.name));
        let listed = BACKENDS.iter().find(|row| platform == row[0] && name.starts_with(row[1]));
        if let Some([.., backend]) = listed {
            return backend.to_string();
        }
        let vendor = slugify(&self.vendor);
        let vendor = vendor.split(['-', '.']).next().unwrap_or_default();
        let is_own_vendor = [&self.platform, &self.platform_vendor]
            .iter()
            .any(|text| text.to_lowercase().contains(vendor));
        let is_host = self.types.iter().any(|name| name == "cpu");
        if is_own_vendor || is_host { String::new() } else { vendor.to_owned() }
    }

    /// Names the driver whatever its version, as in `pocl-cpu` or `mesa-zink-gpu`.
    pub fn format_family_slug(&self) -> String {
        let device_type = self.types.first().map_or("device", String::as_str);
        slugify(&format!("{} {} {device_type}", self.format_platform_slug(), self.find_backend()))
    }

    /// The driver's version without a packager's suffix, as in `3.1`.
    pub fn format_version_slug(&self) -> String {
        let mut numbers = self.driver_version.split(|c: char| !c.is_ascii_digit() && c != '.');
        let number = numbers.find(|number| number.contains(|c: char| c.is_ascii_digit()));
        slugify(number.unwrap_or(&self.driver_version))
    }

    /// Names the driver at `version`, as in `pocl-cpu-3.1`.
    pub fn format_driver_slug(&self, version: &str) -> String {
        slugify(&format!("{} {version}", self.format_family_slug()))
    }

    pub fn format_own_driver_slug(&self) -> String {
        self.format_driver_slug(&self.format_version_slug())
    }

    pub fn format_model_slug(&self) -> String {
        slugify(&self.name)
    }

    /// Names the device among those of one machine.
    pub fn format_directory_name(&self) -> String {
        format!("{}.{}-{}", self.index.0, self.index.1, self.format_own_driver_slug())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn get_slug([suffix, version, device_type, name, vendor]: [&str; 5]) -> String {
        let device = DeviceInfo {
            icd_suffix: suffix.into(),
            platform_vendor: "Example, Inc.".into(),
            driver_version: version.into(),
            types: vec![device_type.into()],
            name: name.into(),
            vendor: vendor.into(),
            ..DeviceInfo::default()
        };
        device.format_own_driver_slug()
    }

    #[test]
    fn a_slug_names_the_upstream_version_and_is_a_plain_file_name() {
        assert_eq!(get_slug(["POCL", "3.1+debian", "cpu", "pthread", "AMD"]), "pocl-cpu-3.1");
        assert_eq!(get_slug(["oclg", "Oclgrind 21.10", "cpu", "", ""]), "oclg-cpu-21.10");
        assert_eq!(get_slug(["../../x\n", "dev/..", "cpu", "", ""]), "x-cpu-dev");
    }

    #[test]
    fn backends_with_the_same_version_get_different_slugs() {
        assert_eq!(get_slug(["MESA", "26.0", "cpu", "llvmpipe", "Mesa"]), "mesa-cpu-26.0");
        assert_eq!(get_slug(["MESA", "26.0", "cpu", "zink (llvmpipe)", ""]), "mesa-zink-cpu-26.0");
        assert_eq!(get_slug(["MESA", "26.0", "gpu", "Arc", "Intel(R)"]), "mesa-intel-gpu-26.0");
        assert_eq!(get_slug(["EX", "1", "gpu", "X100", "Example Inc"]), "ex-gpu-1");
    }
}
