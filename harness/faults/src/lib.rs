//! A loader layer that makes a good driver misbehave, so that tests can prove that cases fail.
//!
//! `OPENCL_LAYERS` names the library, and `CLVET_FAULT` the faults, separated by commas. The
//! device [`profiles`] are selected like faults.

pub mod areas;
mod calls;
mod extension_calls;
mod helpers;
mod layer;
pub mod profiles;

/// The environment variable that selects the faults.
pub const VARIABLE: &str = "CLVET_FAULT";

/// One realistic bug.
pub struct Fault {
    pub name: &'static str,
    /// Filters, separated by spaces. The cases of each must report a regression at the default depth.
    pub caught_by: &'static str,
    /// Intercepts the calls that the bug is in.
    pub install: fn(),
}

impl Fault {
    const fn new(name: &'static str, caught_by: &'static str, install: fn()) -> Self {
        Self { name, caught_by, install }
    }

    /// A fault that a test of the harness selects by name, and that no case has to detect.
    const fn for_harness(name: &'static str, install: fn()) -> Self {
        Self::new(name, "", install)
    }
}
