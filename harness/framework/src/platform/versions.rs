//! Checks of the version strings of platforms and devices.

use crate::prelude::*;
use clvet_cl::info::Query;

/// Every released version of OpenCL.
pub const VERSIONS: [Version; 8] = [
    Version(1, 0),
    Version(1, 1),
    Version(1, 2),
    Version(2, 0),
    Version(2, 1),
    Version(2, 2),
    Version(3, 0),
    Version(3, 1),
];

/// Expects `query`, whose `param_name` is `name`, to return a string that starts with `prefix`, one
/// of [`VERSIONS`] and a space. Returns that version.
pub fn expect_version_string(
    t: &Test,
    name: &str,
    query: Query,
    prefix: &str,
) -> Result<Version, TestError> {
    let string = query.read_string()?;
    t.record_checks(1);
    parse_version(&string, prefix).ok_or_else(|| {
        TestError::mismatch(format!("{name} is {string:?}, expected the prefix \"{prefix}X.Y \""))
    })
}

fn parse_version(string: &str, prefix: &str) -> Option<Version> {
    VERSIONS.into_iter().find(|version| string.starts_with(&format!("{prefix}{version} ")))
}

/// From OpenCL 3.0 on, expects `query`, whose `param_name` is `name`, to return the major and the
/// minor number of `version`.
pub fn expect_numeric_version(t: &Test, name: &str, query: Query, version: Version) -> TestResult {
    if version < Version(3, 0) {
        return Ok(());
    }
    t.expect_value(name, Version::unpack(query.read_value()?), version)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_is_released_and_followed_by_a_space() {
        assert_eq!(parse_version("OpenCL C 1.2 PoCL", "OpenCL C "), Some(Version(1, 2)));
        assert_eq!(parse_version("OpenCL 3.0 ", "OpenCL "), Some(Version(3, 0)));
        for invalid in ["OpenCL 3.0", "OpenCL 1.3 ", "OpenCL 1.20 ", "OpenCL C 1.2 "] {
            assert_eq!(parse_version(invalid, "OpenCL "), None, "{invalid}");
        }
    }
}
