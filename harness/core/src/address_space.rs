//! The address spaces of OpenCL C.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AddressSpace {
    Global,
    Local,
    Private,
    Constant,
    Generic,
}

impl AddressSpace {
    pub const ALL: [Self; 5] =
        [Self::Global, Self::Local, Self::Private, Self::Constant, Self::Generic];

    /// The qualifier in OpenCL C.
    pub fn qualifier(self) -> &'static str {
        ["global", "local", "private", "constant", "generic"][self as usize]
    }
}

/// As in OpenCL C.
impl fmt::Display for AddressSpace {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.qualifier())
    }
}
