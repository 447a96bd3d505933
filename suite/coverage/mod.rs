//! What `clvet coverage` knows of the suite. docs/coverage.md says how to bring it up to date.

/// What the cases were seen to reach, over all the drivers that they were measured on.
pub const REACHED: &str = include_str!("reached.txt");

/// The cases that were seen to call each entry point.
pub const CALLERS: &str = include_str!("callers.txt");

/// Why the rest is not reached.
pub const GAPS: &str = concat!(
    include_str!("gaps/drivers.txt"),
    include_str!("gaps/images.txt"),
    include_str!("gaps/programs-and-events.txt"),
    include_str!("gaps/runtime_memory.txt"),
);
