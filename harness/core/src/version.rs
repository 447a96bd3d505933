//! A version of OpenCL or of OpenCL C.

use serde::{Deserialize, Serialize};
use std::fmt;

/// A major and a minor version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Version(pub u32, pub u32);

impl Version {
    /// Parses a version string such as `OpenCL 3.0 CUDA`, whose `prefix` is `OpenCL `.
    pub fn parse(text: &str, prefix: &str) -> Option<Self> {
        let (major, rest) = text.strip_prefix(prefix)?.split_once('.')?;
        let minor = rest.split(|c: char| !c.is_ascii_digit()).next()?;
        Some(Self(major.parse().ok()?, minor.parse().ok()?))
    }

    /// Decodes a `cl_version`.
    pub fn unpack(packed: u32) -> Self {
        Self(packed >> 22, packed >> 12 & 0x3ff)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}", self.0, self.1)
    }
}

impl TryFrom<String> for Version {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::parse(&text, "").ok_or("expected a version such as 3.0")
    }
}

impl From<Version> for String {
    fn from(version: Version) -> Self {
        version.to_string()
    }
}
