//! The revisions of extensions. Those of experimental ones differ in their signatures.

use crate::sys::*;
use crate::{Device, Result, Version};
use std::fmt;

pub const COMMAND_BUFFER: &str = "cl_khr_command_buffer";
pub const MUTABLE_DISPATCH: &str = "cl_khr_command_buffer_mutable_dispatch";

/// Major, minor and patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Revision(pub u32, pub u32, pub u32);

impl Revision {
    /// The newest revision of that experimental extension whose specification this layer
    /// implements.
    pub const NEWEST_MUTABLE_DISPATCH: Self = Self(0, 9, 5);

    /// Decodes a `cl_version`.
    pub fn unpack(packed: u32) -> Self {
        let Version(major, minor) = Version::unpack(packed);
        Self(major, minor, packed & 0xfff)
    }

    /// The revision of `extension`, if `device` has it and can report revisions.
    pub fn query(device: &Device, extension: &str) -> Result<Option<Self>> {
        let reports_revisions =
            device.version() >= Version(3, 0) || device.has_extension("cl_khr_extended_versioning");
        if !reports_revisions || !device.has_extension(extension) {
            return Ok(None);
        }
        let entries = device.get_info(CL_DEVICE_EXTENSIONS_WITH_VERSION).read_name_versions()?;
        let entry = entries.into_iter().find(|(name, _)| name == extension);
        Ok(entry.map(|(_, packed)| Self::unpack(packed)))
    }

    /// The minimum revision of cl_khr_command_buffer that `device` has, if its signatures are
    /// known.
    pub fn query_command_buffer(device: &Device) -> Result<Option<Self>> {
        let (reported, mutable) =
            (Self::query(device, COMMAND_BUFFER)?, Self::query(device, MUTABLE_DISPATCH)?);
        Ok(reported.and_then(|reported| reported.identify(mutable)))
    }

    /// Revision 1.0.0 has the interface of 0.9.8, and a later 1.x is compatible with it. Some
    /// drivers report 1.0.0 as a default for an older interface: a revision of mutable dispatch
    /// before 0.9.4 shows that, because it defines simultaneous use in a way that 0.9.8 replaced.
    fn identify(self, mutable_dispatch: Option<Self>) -> Option<Self> {
        let is_known = (Self(0, 9, 0)..=Self(0, 9, 8)).contains(&self) || self.0 == 1;
        match (self, mutable_dispatch) {
            // These two revisions were published together.
            (Self(1, 0, 0), Some(Self(0, 9, 3))) => Some(Self(0, 9, 5)),
            (Self(1, 0, 0), Some(Self(0, 9, ..3))) => None,
            _ => is_known.then_some(self),
        }
    }

    /// Whether every function that records a command takes `properties`.
    pub fn has_command_properties(self) -> bool {
        self >= Self(0, 9, 5)
    }
}

impl fmt::Display for Revision {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}.{}", self.0, self.1, self.2)
    }
}

#[cfg(test)]
mod tests {
    use super::Revision;

    #[test]
    fn a_revision_with_known_signatures_is_identified() {
        let (old, ratified) = (Revision::unpack(0x9004), Revision::unpack(0x40_0000));
        assert_eq!(old.identify(None), Some(Revision(0, 9, 4)));
        assert!(!old.has_command_properties() && ratified.has_command_properties());
        for known in [ratified, Revision(1, 0, 1), Revision(1, 1, 0)] {
            for mutable in [None, Some(Revision(0, 9, 4)), Some(Revision(0, 9, 5)), Some(ratified)]
            {
                assert_eq!(known.identify(mutable), Some(known));
            }
        }
        for unknown in [Revision(0, 0, 0), Revision(0, 9, 9), Revision(2, 0, 0)] {
            assert_eq!(unknown.identify(Some(Revision(0, 9, 5))), None);
        }
    }

    #[test]
    fn an_old_mutable_dispatch_overrides_a_reported_1_0_0() {
        let reported = Revision(1, 0, 0);
        assert_eq!(reported.identify(Some(Revision(0, 9, 3))), Some(Revision(0, 9, 5)));
        assert_eq!(reported.identify(Some(Revision(0, 9, 2))), None);
    }
}
