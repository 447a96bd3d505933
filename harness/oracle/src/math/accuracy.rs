//! The accuracy that is required of one function.

use crate::float::{FloatFormat, FpConfig, Tolerance};

/// How a device, under given build options, must compute one function in one format.
#[derive(Clone, Copy, Debug)]
pub struct AccuracySpec {
    pub config: FpConfig,
    pub tolerance: Tolerance,
    /// If not, `tolerance` also applies to the finite results of edge cases, and a zero may have
    /// either sign.
    pub has_exact_edge_cases: bool,
}

impl AccuracySpec {
    /// For a full-profile device with all of IEEE 754.
    pub fn ieee(format: FloatFormat, tolerance: Tolerance) -> Self {
        Self { config: FpConfig::ieee(format), tolerance, has_exact_edge_cases: true }
    }
}
