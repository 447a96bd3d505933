//! The form in which a run passes its programs to the driver.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ProgramFormat {
    #[default]
    Source,
    Binary,
    Spirv,
}

impl ProgramFormat {
    pub const ALL: [Self; 3] = [Self::Source, Self::Binary, Self::Spirv];

    pub fn name(self) -> &'static str {
        ["source", "binary", "spirv"][self as usize]
    }

    pub fn is_source(&self) -> bool {
        *self == Self::Source
    }
}
