//! How many inputs a run uses.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Depth {
    #[default]
    Quick,
    Full,
    Exhaustive,
}

impl Depth {
    pub const ALL: [Self; 3] = [Self::Quick, Self::Full, Self::Exhaustive];

    pub fn name(self) -> &'static str {
        self.select("quick", "full", "exhaustive")
    }

    /// The one of `quick`, `full` and `exhaustive` that belongs to this depth.
    pub fn select<T>(self, quick: T, full: T, exhaustive: T) -> T {
        match self {
            Self::Quick => quick,
            Self::Full => full,
            Self::Exhaustive => exhaustive,
        }
    }
}
