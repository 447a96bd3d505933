//! Identifies an entry point, and describes its signature.

use crate::entry_points::recording_entry_points;
use crate::sys::cl_icd_dispatch;
use std::mem::offset_of;

struct Signature {
    name: &'static str,
    parameters: &'static [(&'static str, &'static str)],
    return_type: &'static str,
}

macro_rules! define_entry {
    ($($name:ident($($arg:ident: $type:ty),*) $(-> $result:ty)?;)*) => {
        /// An entry point. The extension functions follow those of the core API.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[allow(non_camel_case_types)]
        pub enum Entry { $($name),* }

        const ENTRIES: &[Entry] = &[$(Entry::$name),*];

        static SIGNATURES: &[Signature] = &[$(Signature {
            name: stringify!($name),
            parameters: &[$((stringify!($arg), stringify!($type))),*],
            return_type: stringify!($($result)?),
        }),*];
    };
}

macro_rules! append_recording_entries {
    ($($list:tt)*) => { recording_entry_points!(define_entry $($list)*); };
}

macro_rules! append_extension_entries {
    ($($list:tt)*) => { crate::extension_entry_points!(append_recording_entries $($list)*); };
}
crate::entry_points!(append_extension_entries);

macro_rules! define_dispatch_offsets {
    ($($name:ident $parameters:tt $(-> $result:ty)?;)*) => {
        const DISPATCH_OFFSETS: &[usize] = &[$(offset_of!(cl_icd_dispatch, $name)),*];
    };
}
crate::entry_points!(define_dispatch_offsets);

impl Entry {
    /// The entry points of the core API, in the order of their discriminants.
    pub const CORE: &[Entry] = ENTRIES.split_at(DISPATCH_OFFSETS.len()).0;

    /// The number of entry points, core and extension.
    pub const COUNT: usize = ENTRIES.len();

    /// The entry point whose discriminant is `index`.
    pub fn from_index(index: usize) -> Option<Self> {
        ENTRIES.get(index).copied()
    }

    pub fn is_core(self) -> bool {
        (self as usize) < DISPATCH_OFFSETS.len()
    }

    pub fn name(self) -> &'static str {
        SIGNATURES[self as usize].name
    }

    /// The name and the Rust type of each parameter.
    pub fn parameters(self) -> &'static [(&'static str, &'static str)] {
        SIGNATURES[self as usize].parameters
    }

    /// The Rust type of the result, which is empty if there is none.
    pub fn return_type(self) -> &'static str {
        SIGNATURES[self as usize].return_type
    }

    /// The offset of a core entry point in a driver's dispatch table, in bytes.
    pub fn dispatch_offset(self) -> usize {
        DISPATCH_OFFSETS[self as usize]
    }
}
